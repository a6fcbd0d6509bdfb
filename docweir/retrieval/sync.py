"""Synchronization of a backend with a set of chunks.

The writes are determined by comparing the backend's rows with the chunks, never from a change log. The result is
therefore correct from any starting state: after a crash, a skipped release, a rollback or an external write.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor
from pathlib import Path

from docweir.retrieval.backends.base import IndexBackend, IndexRow, PartitionChecksum, RowMetadata, SearchError
from docweir.retrieval.embeddings.embedder import CachedEmbedder
from docweir.retrieval.entries import (
    ChunkPartition,
    IndexEntry,
    build_entries,
    compute_entries_fingerprint,
    iter_passages_to_embed,
)
from docweir.retrieval.terms import tokenize_text
from docweir.settings.model import Settings
from docweir.utils.cache_files import load_cached_value, save_cached_value
from docweir.utils.hashing import compute_digest


@dataclass
class SyncResult:
    """The counts of one sync."""

    rows: int = 0  # in the backend afterwards
    upserted: int = 0
    updated: int = 0  # rows whose metadata alone changed
    deleted: int = 0
    embedded: int = 0
    mismatched_partition_count: int = 0  # partitions whose checksum still differs after the last write

    def raise_on_mismatch(self) -> None:
        """Raise SearchError if the backend still differs from the chunks."""
        if self.mismatched_partition_count:
            raise SearchError(
                f"the index differs from the release in {self.mismatched_partition_count} partition(s) after a sync: "
                "another process writes to it"
            )


def compute_index_version(partitions: Sequence[ChunkPartition], settings: Settings) -> str:
    """Return a digest that identifies the index of `partitions` under `settings`."""
    return compute_digest(
        compute_entries_fingerprint(settings), [(partition.prefix, partition.version) for partition in partitions]
    )


class Synchronizer:
    """One sync of a backend.

    `cache_file` stores the expected checksum of each partition version, so that an unchanged partition is not loaded.
    """

    def __init__(
        self, backend: IndexBackend, embedder: CachedEmbedder | None, settings: Settings, cache_file: Path
    ) -> None:
        self._backend, self._embedder, self._settings, self._cache_file = backend, embedder, settings, cache_file
        self._fingerprint = compute_entries_fingerprint(settings)
        self._expected = load_cached_value(cache_file, self._fingerprint, dict[str, PartitionChecksum]) or {}
        self._result = SyncResult()

    def sync_partitions(self, partitions: Sequence[ChunkPartition]) -> SyncResult:
        """Write the differences to the backend, verify its checksums, and record its version if they all match."""
        prefix_length = len(partitions[0].prefix) if partitions else 1
        stored = self._prepare_backend(partitions, self._backend.compute_partition_checksums(prefix_length))
        stale, orphaned_prefixes = self._find_stale(partitions, stored), _find_orphaned_prefixes(partitions, stored)
        if stale or orphaned_prefixes:
            self._backend.set_version(None)
            obsolete_ids = [
                chunk_id
                for partition in stale
                for chunk_id in self._write_partition(partition, is_new=partition.prefix not in stored)
            ]
            obsolete_ids += [
                chunk_id for prefix in orphaned_prefixes for chunk_id in self._backend.read_row_checksums(prefix)
            ]
            # Deletes come last, so that a concurrent search always finds some version of an edited document.
            if obsolete_ids:
                self._backend.delete_rows(obsolete_ids)
            self._result.deleted = len(obsolete_ids)
            cache = {key: self._expected[key] for key in map(_get_cache_key, partitions)}
            save_cached_value(self._cache_file, self._fingerprint, cache)
            stored = self._backend.compute_partition_checksums(prefix_length)
            stale, orphaned_prefixes = self._find_stale(partitions, stored), _find_orphaned_prefixes(partitions, stored)

        self._result.rows = sum(checksum.row_count for checksum in stored.values())
        self._result.embedded = self._embedder.embedded_count if self._embedder else 0
        self._result.mismatched_partition_count = len(stale) + len(orphaned_prefixes)
        version = compute_index_version(partitions, self._settings)
        if not self._result.mismatched_partition_count and self._backend.get_version() != version:
            self._backend.optimize_table()
            self._backend.set_version(version)
        return self._result

    def _prepare_backend(
        self, partitions: Sequence[ChunkPartition], stored: dict[str, PartitionChecksum]
    ) -> dict[str, PartitionChecksum]:
        """Embed the stale partitions, create the table unless a compatible one exists, and return its checksums.

        Embedding is slow and can fail, so it finishes before the backend is modified.
        """
        dimensions: int | None = 0
        if self._embedder:
            self._embedder.fill_cache(iter_passages_to_embed(self._find_stale(partitions, stored), self._settings))
            dimensions = self._embedder.get_dimensions()
        stored_dimensions = self._backend.get_dimensions()
        if stored_dimensions is not None and dimensions in (None, stored_dimensions):
            return stored
        self._backend.create_table(dimensions or 0)
        return {}

    def _find_stale(
        self, partitions: Sequence[ChunkPartition], stored: dict[str, PartitionChecksum]
    ) -> list[ChunkPartition]:
        return [
            partition
            for partition in partitions
            if self._expected.get(_get_cache_key(partition)) != stored.get(partition.prefix, PartitionChecksum())
        ]

    def _write_partition(self, partition: ChunkPartition, *, is_new: bool) -> Iterable[str]:
        """Write the partition's new and changed rows, and return the ids that only the backend has."""
        entries = list(build_entries(partition, self._settings))
        checksum = reduce(xor, (entry.checksums.checksum for entry in entries), 0)
        self._expected[_get_cache_key(partition)] = PartitionChecksum(len(entries), checksum)
        stored_rows = {} if is_new else self._backend.read_row_checksums(partition.prefix)
        upserts, updates = [], []
        for entry in entries:
            stored = stored_rows.pop(entry.chunk_id, None)
            if stored is None or stored.content != entry.checksums.content:
                upserts.append(entry)
            elif stored != entry.checksums:
                updates.append(RowMetadata(entry.chunk_id, entry.checksums.checksum, entry.chunk_json))
        if upserts:
            self._backend.upsert_rows(self._build_rows(upserts), all_new=is_new)
        if updates:
            self._backend.update_metadata(updates)
        self._result.upserted += len(upserts)
        self._result.updated += len(updates)
        return stored_rows

    def _build_rows(self, entries: list[IndexEntry]) -> list[IndexRow]:
        passages = [entry.passage for entry in entries if entry.has_vector]
        vectors = iter(self._embedder.embed_passages(passages) if self._embedder else ())
        return [
            IndexRow(
                chunk_id=entry.chunk_id,
                checksum=entry.checksums.checksum,
                chunk=entry.chunk_json,
                content=entry.checksums.content,
                tenant=entry.tenant,
                terms=tokenize_text(entry.passage),
                vector=next(vectors) if entry.has_vector else None,
            )
            for entry in entries
        ]


def _get_cache_key(partition: ChunkPartition) -> str:
    return f"{partition.prefix}-{partition.version}"


def _find_orphaned_prefixes(partitions: Sequence[ChunkPartition], stored: dict[str, PartitionChecksum]) -> list[str]:
    return sorted(stored.keys() - {partition.prefix for partition in partitions})
