"""Counts the documents that a run adds, changes and removes."""

import polars as pl

from docweir.document.status import FileStatus
from docweir.quality.metrics import STATUS, Metrics

_CONTENT_COLUMNS = ["source", "chunks", "chunks_checksum", "metadata"]


def count_document_changes(files: pl.DataFrame, previous_files: pl.DataFrame | None) -> Metrics:
    """Compare two `files` tables of releases. A document is changed if it was edited or moved, or has other chunks."""
    current = _select_documents(files)
    previous = current.clear() if previous_files is None else _select_documents(previous_files)
    # Releases of docweir 0.1.0 have neither `chunks_checksum` nor `metadata`.
    compared_columns = ["document", *(name for name in _CONTENT_COLUMNS if name in previous.columns)]
    modified_count = (
        current.join(previous, on="document", how="semi")
        .join(previous, on=compared_columns, how="anti", nulls_equal=True)
        .height
    )
    added, removed = (
        # Several paths can be equal once masked, so each new document at a path replaces only one earlier document.
        documents.join(other_documents, on="document", how="anti").with_columns(
            occurrence=pl.int_range(pl.len()).over("source")
        )
        for documents, other_documents in ((current, previous), (previous, current))
    )
    edited_count = added.join(removed, on=["source", "occurrence"], how="semi").height
    return {
        "docs_added": added.height - edited_count,
        "docs_changed": edited_count + modified_count,
        "docs_removed": removed.height - edited_count,
    }


def _select_documents(files: pl.DataFrame) -> pl.DataFrame:
    """Return the published files, keyed by `document`. A table that is typed but not chunked has no doc_id."""
    return files.filter(STATUS == FileStatus.PUBLISHED).with_columns(document=pl.coalesce("doc_id", "file_hash"))
