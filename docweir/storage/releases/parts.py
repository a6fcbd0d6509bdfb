"""Writes one partition of a release, or reuses it from the previous release."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl
from xxhash import xxh3_128_hexdigest

from docweir.document.metadata import Metadata, encode_metadata
from docweir.document.published import PublishedChunk, PublishedRemoval
from docweir.storage.releases import schemas
from docweir.storage.releases.integrity import is_unmodified
from docweir.storage.releases.store import Release
from docweir.utils.hashing import compute_file_checksum

encode_jsonl = msgspec.json.Encoder().encode_lines


class PublishedDocument(msgspec.Struct, frozen=True):
    """A row of `documents/`."""

    doc_id: str
    title: str
    source: str
    text: str
    file_hash: str
    format: str | None
    tenant: str | None
    labels: list[str] | None
    pages: int | None
    removals: list[PublishedRemoval]
    metadata: Metadata | None = None


class PartPlan(NamedTuple):
    """A partition to publish. `load` is called only if the partition cannot be reused."""

    prefix: str
    digest: str  # see `ReleasePartition`
    load: Callable[[], Iterable[tuple[PublishedDocument, list[PublishedChunk]]]]  # in order of `doc_id`


class WrittenPart(NamedTuple):
    """A partition whose Parquet files are written, with its lines for `chunks.jsonl`."""

    jsonl: bytes
    checksum: str  # of `jsonl`
    file_checksums: dict[str, str]  # by path in the release


def write_part(plan: PartPlan, directory: Path, previous: Release | None) -> WrittenPart:
    """Create the Parquet files of a partition in `directory`, reusing those of `previous` if they are equal."""
    names = [f"{dataset}/part-{plan.prefix}.parquet" for dataset in ("chunks", "documents")]
    if previous and (reused := _reuse_part(plan, names, directory, previous)):
        return reused
    documents = list(plan.load())
    jsonl = _write_parquet([chunk for _, chunks in documents for chunk in chunks], schemas.CHUNKS, directory / names[0])
    _write_parquet([document for document, _ in documents], schemas.DOCUMENTS, directory / names[1])
    return WrittenPart(
        jsonl, xxh3_128_hexdigest(jsonl), {name: compute_file_checksum(directory / name) for name in names}
    )


def link_or_copy(source: str | Path, destination: str | Path) -> None:
    """Create `destination` as a hard link to `source`, or as a copy on a file system without hard links."""
    Path(destination).parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, destination)
    except OSError:
        shutil.copyfile(source, destination)


def _reuse_part(plan: PartPlan, names: list[str], directory: Path, previous: Release) -> WrittenPart | None:
    """Link the partition from `previous`. Return None if it differs or is damaged, so that damage never spreads."""
    part = previous.manifest.parts.get(plan.prefix)
    if not part or part.digest != plan.digest or not is_unmodified(previous, names):
        return None
    jsonl = previous.chunks.read_part(part)
    if xxh3_128_hexdigest(jsonl) != part.checksum:
        return None
    for name in names:
        link_or_copy(previous.directory / name, directory / name)
    return WrittenPart(jsonl, part.checksum, {name: previous.manifest.checksums[name] for name in names})


def _write_parquet(records: Sequence[PublishedChunk | PublishedDocument], schema: pl.Schema, file: Path) -> bytes:
    """Write `records` as Parquet with `metadata` as JSON text, and return them as JSON Lines.

    Polars parses JSON faster than it converts Python objects, and releases the GIL.
    """
    jsonl = encode_jsonl(records)
    rows = pl.read_ndjson(jsonl, schema=schema) if jsonl else pl.DataFrame(schema=schema)
    metadata = pl.Series("metadata", [encode_metadata(record.metadata) for record in records], pl.String)
    rows.with_columns(metadata).write_parquet(file, compression="snappy", statistics=False)
    return jsonl
