"""Decide which documents are not published, and describe what is missing from the others.

Both follow from stored counts, so a new `quality.document_garbage` or a verdict on a whole file recomputes nothing.
"""

import polars as pl

from docweir.document.status import Asset, FileStatus
from docweir.settings.model import Settings
from docweir.stages.context import RunContext
from docweir.stages.normalized_docs.image_merge import MAX_LISTED_PAGES
from docweir.stages.per_file import map_settings, set_terminal_status

# One or two invalid characters do not quarantine a document, however short it is.
MIN_GARBAGE_CHARS = 3


def quarantine_documents(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Add the column `note`, and set the status of documents that are rejected, garbled or empty."""
    verdicts = context.decisions.group_verdicts_by_file()
    file_verdicts = {file_hash: by_page[None].verdict for file_hash, by_page in verdicts.items() if None in by_page}
    is_accepted, is_rejected = (
        pl.col("file_hash").is_in([file_hash for file_hash, verdict in file_verdicts.items() if verdict == expected])
        for expected in ("accept", "reject")
    )
    garbled_count, max_ratio = pl.col("garbled_chars"), context.settings.quality.document_garbage
    is_garbled = (garbled_count >= MIN_GARBAGE_CHARS) & (garbled_count > pl.col("chars") * max_ratio)
    garbled_reason = pl.format(
        "{} of its {} characters are garbage: the encoding or font may be wrong", "garbage_chars", "chars"
    )
    is_empty, note = pl.col("chars") == 0, pl.col("note")
    empty_scan_reason = pl.when(pl.col("recognised_pages") > 0).then(pl.lit("OCR found no text in it"))

    # The first rule that matches a file decides its status.
    rules: list[tuple[pl.Expr, FileStatus, pl.Expr | str]] = [
        (is_rejected, FileStatus.SKIPPED, "rejected in review"),
        (pl.col("encoding_issue").is_not_null() & ~is_accepted, FileStatus.REVIEW, pl.col("encoding_issue")),
        (is_garbled & ~is_accepted, FileStatus.REVIEW, garbled_reason),
        (is_empty & (_has_pages("unread_pages") | _has_pages("review_pages")), FileStatus.REVIEW, note),
        (is_empty & _has_pages("rejected_pages"), FileStatus.SKIPPED, note),
        (is_empty, FileStatus.EMPTY, pl.coalesce(note, empty_scan_reason, pl.lit("it contains no text"))),
    ]
    files = files.with_columns(note=_build_note(context, files)).drop("notes")
    for condition, status, reason in rules:
        files = set_terminal_status(files, condition, status, reason, Asset.NORMALIZED_DOCS)
    return files


def _build_note(context: RunContext, files: pl.DataFrame) -> pl.Expr:
    """Return what was not read of each file, or null if it is complete."""
    ocr_advice = map_settings(context, files, _get_ocr_advice)
    notes = [
        pl.format("pages not read because they need OCR: {} ({})", _format_pages("unread_pages"), ocr_advice),
        pl.format("pages withheld for low OCR confidence: {} (see `docweir review`)", _format_pages("review_pages")),
        pl.format("pages rejected in review: {}", _format_pages("rejected_pages")),
        pl.when(pl.col("garbage_chars") > 0).then(pl.format("invalid characters: {} of {}", "garbage_chars", "chars")),
        pl.col("notes").list.join("; ").replace("", None),
    ]
    return pl.concat_str(notes, separator="; ", ignore_nulls=True).replace("", None)


def _get_ocr_advice(settings: Settings) -> str:
    if settings.ocr.is_active:
        return "it could not read them; `docweir review --correct` takes their text"
    return settings.ocr.activation_hint


def _has_pages(column: str) -> pl.Expr:
    return pl.col(column).list.len() > 0


def _format_pages(column: str) -> pl.Expr:
    """Return the page numbers in `column` as `1, 2 and 30 more`, or null if there are none."""
    pages = pl.col(column).list
    listed = pages.head(MAX_LISTED_PAGES).cast(pl.List(pl.String)).list.join(", ")
    remainder = pl.when(pages.len() > MAX_LISTED_PAGES).then(pl.format(" and {} more", pages.len() - MAX_LISTED_PAGES))
    return pl.when(_has_pages(column)).then(pl.concat_str(listed, remainder, ignore_nulls=True))
