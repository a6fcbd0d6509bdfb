"""A search index: a backend combined with an optional embedding model."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from docweir.document.status import Asset
from docweir.errors import ConfigError
from docweir.retrieval.backends.base import IndexBackend, SearchScope, Vector
from docweir.retrieval.documents import DocumentIndex, open_document_index
from docweir.retrieval.embeddings.embedder import CachedEmbedder
from docweir.retrieval.entries import ChunkPartition
from docweir.retrieval.hits import Hit
from docweir.retrieval.ranking import Candidates, combine_scores, retrieve_candidates, select_hits
from docweir.retrieval.sync import Synchronizer, SyncResult, compute_index_version
from docweir.retrieval.terms import tokenize_query
from docweir.settings.index import IndexSettings
from docweir.settings.model import Settings
from docweir.storage.data_directory import DataDirectory

VECTOR_CACHE_FILE = "vectors.sqlite"
DOCUMENT_INDEX_FILE = "documents.sqlite"
MAX_SCORED_DOCUMENTS = 200
# The chunks of this many best documents are retrieved separately, since chunks of others may match more terms.
MAX_SEARCHED_DOCUMENTS = 5


class Query(NamedTuple):
    """The text to search for, and the chunks among which to search."""

    text: str
    scope: SearchScope = SearchScope()


@dataclass(frozen=True)
class SearchIndex:
    """An open index, for full-text search and, with an `embedder`, vector search."""

    backend: IndexBackend
    documents: DocumentIndex
    embedder: CachedEmbedder | None
    settings: Settings
    directory: Path

    def is_current(self, partitions: Sequence[ChunkPartition]) -> bool:
        """Return True if the last sync was of `partitions`. It reads no rows, so every search can call it."""
        version = compute_index_version(partitions, self.settings)
        return self.backend.get_version() == version and self.documents.is_current(partitions)

    def sync(self, partitions: Sequence[ChunkPartition]) -> SyncResult:
        """Make the index contain exactly the chunks of `partitions`."""
        synchronizer = Synchronizer(self.backend, self.embedder, self.settings, self.directory / "tallies.json")
        result = synchronizer.sync_partitions(partitions)
        self.documents.sync(partitions)
        return result

    def search(self, queries: Sequence[Query], limit: int) -> Iterator[list[Hit]]:
        """Yield up to `limit` hits for each query, best first."""
        embedder = self.embedder if self.backend.get_dimensions() else None
        vectors = embedder.embed_queries([query.text for query in queries]) if embedder else []
        for query_index, (text, scope) in enumerate(queries):
            terms = tokenize_query(text)
            document_scores = self.documents.search(terms, scope, MAX_SCORED_DOCUMENTS) if terms else {}
            scopes = [scope]
            if best_doc_ids := frozenset(list(document_scores)[:MAX_SEARCHED_DOCUMENTS]):
                scopes.append(SearchScope(scope.tenants, best_doc_ids))
            by_terms = self._retrieve_by_terms(terms, scopes, limit)
            by_vector = self._retrieve_by_vector(vectors[query_index], scope, limit) if vectors else {}
            yield select_hits(combine_scores(by_terms, document_scores, by_vector), limit)

    def _retrieve_by_terms(self, terms: list[str], scopes: list[SearchScope], limit: int) -> Candidates:
        candidates: Candidates = {}
        for scope in scopes if terms else ():
            candidates |= retrieve_candidates(partial(self.backend.search_terms, " ".join(terms), scope), limit)
        return candidates

    def _retrieve_by_vector(self, vector: Vector, scope: SearchScope, limit: int) -> Candidates:
        return retrieve_candidates(partial(self.backend.search_vector, vector, scope), limit)


def get_index_root(data: DataDirectory) -> Path:
    """Return the directory that contains all indexes of `data` and their shared vector cache."""
    return data.lake / Asset.SEARCH_INDEX


def lock_index(data: DataDirectory) -> AbstractContextManager[object]:
    """Return the lock for writing an index. It is separate from the lake's lock, so a search never waits for a run."""
    from filelock import FileLock

    data.restrict_access()
    get_index_root(data).mkdir(exist_ok=True)
    return FileLock(get_index_root(data) / "lock")


@contextmanager
def open_index(data: DataDirectory, settings: Settings, directory: Path) -> Iterator[SearchIndex]:
    """Open the index whose local files are in `directory`, with the backend that `index.store` names."""
    require_libraries(settings.index)
    data.restrict_access()
    cache_file = get_index_root(data) / VECTOR_CACHE_FILE
    with (
        _open_backend(data, settings.index, directory) as backend,
        open_document_index(directory / DOCUMENT_INDEX_FILE) as documents,
        closing(CachedEmbedder(settings.index, cache_file)) if settings.index.embeddings else nullcontext() as embedder,
    ):
        yield SearchIndex(backend, documents, embedder, settings, directory)


def require_libraries(settings: IndexSettings) -> None:
    """Raise ConfigError if a library that the backend or the embedding model needs is not installed."""
    for library in ["psycopg", "pgvector"] if settings.store == "postgres" else ["lancedb"]:
        _require_library(library)
    require_embedding_libraries(settings)


def require_embedding_libraries(settings: IndexSettings) -> None:
    """Raise ConfigError if a library that the embedding model needs is not installed."""
    if settings.embeddings == "local":
        _require_library("fastembed")


def _require_library(name: str) -> None:
    if find_spec(name) is None:
        raise ConfigError(f'search requires {name}: install the extra `index`, as in pip install ".[index]"')


def _open_backend(
    data: DataDirectory, settings: IndexSettings, directory: Path
) -> AbstractContextManager[IndexBackend]:
    if settings.store == "postgres":
        from docweir.retrieval.backends.postgres import open_postgres

        return open_postgres(settings, owner=str(data.root))
    from docweir.retrieval.backends.lance import open_lance

    return open_lance(directory / "lancedb")
