"""The index of the current release: synchronizing it, searching it, and purging deleted content from it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path

import msgspec
from xxhash import xxh3_128_hexdigest

from docweir.document.published import PublishedChunk
from docweir.document.status import FileStatus
from docweir.errors import LakeError
from docweir.retrieval.embeddings.embedder import CachedEmbedder
from docweir.retrieval.entries import ChunkPartition, TitledChunks, iter_passages_to_embed
from docweir.retrieval.hits import Hit
from docweir.retrieval.index import VECTOR_CACHE_FILE, Query, get_index_root, lock_index, open_index
from docweir.retrieval.sync import SyncResult
from docweir.settings.model import Settings
from docweir.storage.data_directory import DataDirectory
from docweir.storage.releases.store import Release, ReleaseStore
from docweir.utils.hashing import compute_digest

_decode_chunks = msgspec.json.Decoder(PublishedChunk).decode_lines


def get_current_index_directory(data: DataDirectory) -> Path:
    """Return the directory of the current release's index."""
    return get_index_root(data) / "current"


def sync_index(data: DataDirectory, settings: Settings) -> SyncResult:
    """Synchronize the index with the current release, under the index lock."""
    with lock_index(data):
        return _sync_without_lock(data, settings)


def sync_existing_index(data: DataDirectory, settings: Settings) -> None:
    """Synchronize the index after a rollback. If it is neither configured nor built, the first search builds it."""
    if settings.index.store or get_current_index_directory(data).exists():
        sync_index(data, settings).raise_on_mismatch()


def search_mirrored_release(
    data: DataDirectory, settings: Settings, release: Release, query: Query, limit: int, on_sync: Callable[[], object]
) -> list[Hit] | None:
    """Search `release`. If the index is of another one, call `on_sync` and synchronize it first.

    Return None if `release` is no longer current, since `query.scope` may not be valid for its successor.
    """
    partitions, directory = list_partitions(release), get_current_index_directory(data)
    with open_index(data, settings, directory) as index:
        hits = next(index.search([query], limit)) if index.is_current(partitions) else None
    if hits is None:
        on_sync()
        with lock_index(data), open_index(data, settings, directory) as index:
            if ReleaseStore(data.out).get_current() != release:
                return None
            index.sync(partitions).raise_on_mismatch()
            hits = next(index.search([query], limit))
    return hits if ReleaseStore(data.out).get_current() == release else None


def purge_index(data: DataDirectory, settings: Settings) -> None:
    """Delete the text and vector of every chunk that is not in the current release. No chunk is embedded again."""
    if not settings.index.store and not get_index_root(data).exists():
        return
    with lock_index(data):
        # LanceDB keeps the terms of deleted rows in old versions and index files, so only a rebuild removes them.
        for directory in filter(Path.is_dir, list(get_index_root(data).iterdir())):
            shutil.rmtree(directory)
        _prune_vector_cache(data, settings)
        if settings.index.store:
            _sync_without_lock(data, settings).raise_on_mismatch()
        if settings.index.store == "postgres":
            from docweir.retrieval.backends.postgres import open_postgres

            with open_postgres(settings.index, owner=str(data.root)) as backend:
                backend.vacuum_table()


def _sync_without_lock(data: DataDirectory, settings: Settings) -> SyncResult:
    with open_index(data, settings, get_current_index_directory(data)) as index:
        return index.sync(list_partitions(ReleaseStore(data.out).get_current()))


def _prune_vector_cache(data: DataDirectory, settings: Settings) -> None:
    if settings.index.embeddings:
        partitions = list_partitions(ReleaseStore(data.out).get_current())
        with closing(CachedEmbedder(settings.index, get_index_root(data) / VECTOR_CACHE_FILE)) as embedder:
            embedder.retain_passages(iter_passages_to_embed(partitions, settings))
    else:
        for file in get_index_root(data).glob(f"{VECTOR_CACHE_FILE}*"):
            file.unlink()


def list_partitions(release: Release | None) -> list[ChunkPartition]:
    """Return the partitions of `release`, each of which loads its chunks on demand."""
    if release is None:
        return []
    return [
        ChunkPartition(prefix, compute_digest(part.digest, part.checksum), partial(_load_partition, release, prefix))
        for prefix, part in release.manifest.parts.items()
    ]


def _load_partition(release: Release, prefix: str) -> Iterator[TitledChunks]:
    import polars as pl

    part = release.manifest.parts[prefix]
    jsonl = release.chunks.read_part(part)
    if xxh3_128_hexdigest(jsonl) != part.checksum:
        raise LakeError(f"release {release.id} is damaged: see `docweir verify`")
    files = release.files.filter(pl.col("doc_id").str.starts_with(prefix), status=FileStatus.PUBLISHED)
    titles = dict(files.select("doc_id", "own_title").iter_rows())
    for doc_id, chunks in groupby(_decode_chunks(jsonl), lambda chunk: chunk.doc_id):
        yield TitledChunks(titles[doc_id], list(chunks))
