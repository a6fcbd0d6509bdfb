"""Assemble the documents, chunks and file list of a release from the final catalog and the lake."""

import hashlib
from collections.abc import Iterator
from functools import partial

import polars as pl

from docweir.document import Removal
from docweir.document.metadata import decode_metadata, encode_metadata, merge_metadata
from docweir.document.published import (
    DocumentIdentity,
    PublishedChunk,
    resolve_title,
    to_published_chunks,
    to_published_removal,
)
from docweir.document.status import FileStatus
from docweir.quality.metrics import IS_AVAILABLE
from docweir.stages.chunks.stage import load_chunks
from docweir.stages.context import RunContext
from docweir.stages.normalized_docs.stage import load_texts
from docweir.storage.releases.parts import PartPlan, PublishedDocument
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.hashing import compute_digest

# A partition costs milliseconds however small it is, and is held in memory however large. A corpus up to this size
# has 16 partitions, and a larger one 256.
MAX_SMALL_CORPUS_CHARS = 30_000_000
# A partition is shared with the previous release if these columns are unchanged for all of its documents.
_PARTITION_CONTENT_COLUMNS = [
    *("doc_id", "source", "format", "tenant", "labels", "pages", "metadata"),
    *("document_checksum", "chunks_checksum", "dropped_chunks"),
]
_FILES_COLUMNS = [
    *("source", "file_hash", "status", "reason", "doc_id", "replaces", "stage", "size", "format", "encoding"),
    *("replacement_chars", "text_layer", "pages", "unread_pages", "chunks", "near_duplicate_of"),
    *("tenant", "labels", "own_title", "chunks_checksum", "parent", "metadata"),
]


def plan_partitions(context: RunContext, files: pl.DataFrame) -> list[PartPlan]:
    """Group the published documents by doc_id prefix. Each plan has a digest, and loads its documents on demand."""
    dropped_chunks = pl.when(context.settings.dedup.drop_repeated_chunks).then("repeated_chunks")
    documents = files.filter(pl.col("status") == FileStatus.PUBLISHED, pl.col("chunks_checksum").is_not_null())
    documents = documents.with_columns(dropped_chunks=dropped_chunks, metadata=merge_metadata_columns(documents)).sort(
        "doc_id"
    )
    documents = documents.select(
        *_PARTITION_CONTENT_COLUMNS, "file_hash", "title", "chars", "document_recipe", "chunk_recipe"
    )
    prefix_length = 1 if documents["chars"].sum() <= MAX_SMALL_CORPUS_CHARS else 2
    documents = documents.with_columns(
        prefix=pl.col("doc_id").str.head(prefix_length),
        row_hash=documents.select(_PARTITION_CONTENT_COLUMNS).hash_rows(),
    )
    # A release with no documents has one empty partition, from which readers learn the columns.
    partitions = documents.partition_by("prefix", as_dict=True) or {("0",): documents}
    fingerprint = compute_contents_fingerprint()
    return [
        PartPlan(
            str(prefix),
            compute_digest(fingerprint, rows["row_hash"].bitwise_xor()),
            partial(_load_partition, context, rows),
        )
        for (prefix,), rows in partitions.items()
    ]


def compute_contents_fingerprint() -> str:
    """Return the fingerprint of the code that writes a release."""
    return compute_fingerprint([__name__], ["polars"])


def create_files_table(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Return the release's dataset `files`."""
    files = files.with_columns(
        doc_id=pl.when(IS_AVAILABLE).then("kept_id"),
        chunks=pl.col("chunk_lengths").list.len(),
        own_title=pl.when(IS_AVAILABLE).then("title"),
        metadata=pl.when(IS_AVAILABLE).then(merge_metadata_columns(files)),
    )
    if context.baseline is None:
        return files.with_columns(replaces=pl.lit(None, pl.String)).select(_FILES_COLUMNS)
    # Paths that are equal once masked cannot be distinguished, so they replace nothing.
    previous = context.baseline.files.unique("source", keep="none").select(
        "source", "replaces", previous_hash="file_hash", previous_id="doc_id", previous_tenant="tenant"
    )
    files = files.join(previous, on="source", how="left", maintain_order="left")
    is_edited = pl.col("file_hash").ne_missing(pl.col("previous_hash"))
    replaces = pl.when(is_edited).then(pl.coalesce("previous_id", "replaces")).otherwise("replaces")
    is_same_file = pl.col("source").is_unique() & pl.col("tenant").eq_missing(pl.col("previous_tenant"))
    return files.with_columns(replaces=pl.when(is_same_file).then(replaces)).select(_FILES_COLUMNS)


def merge_metadata_columns(files: pl.DataFrame) -> pl.Series:
    """Return each file's metadata as JSON: its own, updated with that from the rules and its sidecar."""
    indices = files["path_metadata"].is_not_null().arg_true()
    layers = files[indices].select("own_metadata", "path_metadata").iter_rows()
    merged = [encode_metadata(merge_metadata(*map(decode_metadata, pair))) for pair in layers]
    return files["own_metadata"].clone().scatter(indices, pl.Series(merged, dtype=pl.String))


def compute_input_sha256(files: pl.DataFrame) -> str:
    """Return the SHA-256 of the input's listing as `sha256sum` prints it, in order of path."""
    listing = files.select(pl.format("{}  {}\n", "file_hash", "source").str.join()).item()
    return hashlib.sha256(listing.encode()).hexdigest()


def _load_partition(
    context: RunContext, rows: pl.DataFrame
) -> Iterator[tuple[PublishedDocument, list[PublishedChunk]]]:
    contents = rows.iter_rows(named=True), load_texts(context, rows), load_chunks(context, rows)
    for row, stored, stored_chunks in zip(*contents, strict=True):
        title, metadata = resolve_title(row["title"], row["source"]), decode_metadata(row["metadata"])
        identity = DocumentIdentity(row["doc_id"], title, row["source"], row["tenant"], row["labels"], metadata)
        chunks, removals = to_published_chunks(stored_chunks, identity), stored.removals
        if dropped := {index: chunks[index] for index in row["dropped_chunks"] or ()}:
            removals += [
                Removal("drop_repeated_chunks", each.text, each.page_start, each.char_start)
                for each in dropped.values()
            ]
            chunks = [chunk for index, chunk in enumerate(chunks) if index not in dropped]
        document = PublishedDocument(
            **identity._asdict(),
            text=stored.text,
            file_hash=row["file_hash"],
            format=row["format"],
            pages=row["pages"] or None,
            removals=[*map(to_published_removal, removals)],
        )
        yield document, chunks
