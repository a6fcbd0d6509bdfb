"""The feed of changes that keeps another store equal to the current release."""

from collections.abc import Iterator
from contextlib import closing, nullcontext

import msgspec
from msgspec import UNSET, Struct, UnsetType

from docweir.document.published import parse_doc_id
from docweir.errors import ConfigError
from docweir.retrieval.embeddings.embedder import CachedEmbedder
from docweir.retrieval.entries import build_entries, use_local_store
from docweir.retrieval.index import VECTOR_CACHE_FILE, get_index_root, require_embedding_libraries
from docweir.retrieval.mirror import list_partitions
from docweir.settings.model import Settings
from docweir.storage.data_directory import DataDirectory
from docweir.storage.releases.store import ReleaseStore
from docweir.storage.releases.tombstones import list_changes_since


class FeedEntry(Struct, frozen=True, gc=False):
    """A line of `docweir changes --with-chunks`. A delete has no chunk and no vector."""

    op: str
    chunk_id: str
    doc_id: str
    release: str  # the id to pass as `--since` once the whole feed is applied
    chunk: msgspec.Raw | UnsetType = UNSET  # the line of chunks.jsonl
    vector: list[float] | UnsetType | None = UNSET  # None for a `local_only` chunk if the model is an endpoint


def iter_feed(data: DataDirectory, settings: Settings, since: str | None, *, with_vectors: bool) -> Iterator[FeedEntry]:
    """Yield the upserts, then the deletes, that lead from the release `since`, or from nothing, to the current one."""
    if with_vectors and not settings.index.embeddings:
        raise ConfigError("--with-vectors requires index.embeddings in the config")
    release_store = ReleaseStore(data.out)
    release = release_store.get_release()
    changes = list(list_changes_since(release_store, since, release))
    upserted_ids = {change.chunk_id for change in changes if change.op == "upsert"}
    partitions = list_partitions(release)
    changed_prefixes = {chunk_id[: len(partitions[0].prefix)] for chunk_id in upserted_ids}
    with closing(_create_embedder(data, settings)) if with_vectors else nullcontext() as embedder:
        for partition in (each for each in partitions if each.prefix in changed_prefixes):
            entries = [
                each for each in build_entries(partition, use_local_store(settings)) if each.chunk_id in upserted_ids
            ]
            passages = [entry.passage for entry in entries if entry.has_vector]
            vectors = iter(embedder.embed_passages(passages) if embedder else ())
            for entry in entries:
                vector = (next(vectors).tolist() if entry.has_vector else None) if embedder else UNSET
                doc_id = parse_doc_id(entry.chunk_id)
                yield FeedEntry("upsert", entry.chunk_id, doc_id, release.id, msgspec.Raw(entry.chunk_json), vector)
    yield from (FeedEntry(each.op, each.chunk_id, each.doc_id, release.id) for each in changes if each.op == "delete")


def _create_embedder(data: DataDirectory, settings: Settings) -> CachedEmbedder:
    require_embedding_libraries(settings.index)
    data.restrict_access()
    return CachedEmbedder(settings.index, get_index_root(data) / VECTOR_CACHE_FILE)
