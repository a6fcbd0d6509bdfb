"""Conversion of published chunks to index entries."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from docweir.document.published import PublishedChunk
from docweir.retrieval.backends.base import RowChecksums
from docweir.retrieval.embeddings.embedder import compute_model_digest
from docweir.settings.model import Settings
from docweir.sources.access import LOCAL_ONLY, resolve_access
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.hashing import compute_digest


class TitledChunks(NamedTuple):
    """The chunks of one document, and its title unless that was derived from the file name."""

    title: str | None
    chunks: list[PublishedChunk]


class ChunkPartition(NamedTuple):
    """The documents whose ids start with `prefix`. Only one partition at a time is loaded into memory."""

    prefix: str
    version: str  # changes whenever its chunks change
    load: Callable[[], Iterable[TitledChunks]]


class IndexEntry(NamedTuple):
    """One chunk, ready to be compared with a backend's row, tokenized and embedded."""

    chunk_id: str
    tenant: str | None
    chunk_json: str
    passage: str  # the text that is searched and embedded
    has_vector: bool
    checksums: RowChecksums


def compute_entries_fingerprint(settings: Settings) -> str:
    """Return a fingerprint of everything that determines the index entries, except the chunks."""
    return compute_digest(_compute_content_fingerprint(settings), settings.index.store == "postgres", settings.access)


def build_entries(partition: ChunkPartition, settings: Settings) -> Iterator[IndexEntry]:
    """Yield an entry for each chunk of `partition`. `local_only` chunks go neither to PostgreSQL nor to an endpoint.

    Every server counts as remote, whatever its address, since a local port can be a tunnel.
    """
    index, seed = settings.index, int(_compute_content_fingerprint(settings), 16)
    for title, chunks in partition.load():
        is_local_only = bool(chunks) and _is_local_only(chunks[0], settings)
        if is_local_only and index.store == "postgres":
            continue
        has_vector = index.embeddings == "local" or (index.embeddings == "endpoint" and not is_local_only)
        for chunk in chunks:
            chunk_json, passage = msgspec.json.encode(chunk), _build_passage(chunk, title)
            content_checksum = _compute_int64_hash(passage.encode(), seed ^ has_vector)
            checksums = RowChecksums(_compute_int64_hash(chunk_json, content_checksum), content_checksum)
            yield IndexEntry(chunk.chunk_id, chunk.tenant, chunk_json.decode(), passage, has_vector, checksums)


def iter_passages_to_embed(partitions: Iterable[ChunkPartition], settings: Settings) -> Iterator[str]:
    """Return an iterator over the passages of `partitions` that get a vector."""
    return (
        entry.passage for partition in partitions for entry in build_entries(partition, settings) if entry.has_vector
    )


def use_local_store(settings: Settings) -> Settings:
    """Return the settings with LanceDB as the store, which receives every chunk."""
    return settings.model_copy(update={"index": settings.index.model_copy(update={"store": "lancedb"})})


def _build_passage(chunk: PublishedChunk, title: str | None) -> str:
    """Prefix the chunk's text with its title and section. The file name is omitted, so a rename needs no embedding."""
    headings = [] if chunk.section == chunk.title else [chunk.section]
    if title and not chunk.section.startswith(f"{title} > "):
        headings.insert(0, title)
    return f"{' > '.join(headings)}\n{chunk.text}" if headings else chunk.text


def _is_local_only(chunk: PublishedChunk, settings: Settings) -> bool:
    """Check the current access rules too: after a rollback or a held run, the release can be older than the label."""
    return LOCAL_ONLY in [*(chunk.labels or ()), *(resolve_access(chunk.source, settings.access).labels or ())]


def _compute_content_fingerprint(settings: Settings) -> str:
    """Return a fingerprint of the tokenizer and the embedding model."""
    model = [compute_model_digest(settings.index), settings.index.passage_prefix] if settings.index.embeddings else []
    return compute_digest(compute_fingerprint(["docweir.retrieval.terms"]), model)


def _compute_int64_hash(data: bytes, seed: int) -> int:
    return xxh3_64_intdigest(data, seed) >> 1  # 63 bits fit a signed 64-bit column
