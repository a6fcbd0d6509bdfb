"""Selection of the embedding model, and the SQLite cache that prevents embedding a passage twice."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from xxhash import xxh3_128_digest

from docweir.retrieval.backends.base import SearchError, Vector
from docweir.settings.index import IndexSettings
from docweir.utils.hashing import compute_digest
from docweir.utils.sqlite_files import open_rebuildable_database

_FLOAT32_BYTES = 4
_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS vectors (model TEXT, passage BLOB, vector BLOB, PRIMARY KEY (model, passage));
"""


def compute_model_digest(settings: IndexSettings) -> str:
    """Return a digest that identifies the model.

    The name is not enough: two servers can use one name for different models, and local files can be replaced.
    """
    if settings.embeddings == "endpoint":
        return compute_digest(settings.endpoint, settings.model)
    files = sorted(Path(settings.model).rglob("*.onnx")) if Path(settings.model).is_absolute() else []
    return compute_digest(
        settings.model, settings.pooling, [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    )


class CachedEmbedder:
    """An embedding model with a cache. The model is loaded, or the endpoint called, only for uncached text."""

    def __init__(self, settings: IndexSettings, cache_file: Path) -> None:
        self.settings = settings
        self.embedded_count = 0  # passages that were not cached
        self._cache_file = cache_file
        self._model_digest = compute_model_digest(settings)

    def close(self) -> None:
        """Close the cache if it was opened."""
        if "_cache" in vars(self):
            self._cache.close()

    def get_dimensions(self) -> int | None:
        """Return the length of the model's vectors, or None if none is cached yet."""
        row = self._cache.execute("SELECT vector FROM vectors WHERE model = ?", [self._model_digest]).fetchone()
        return len(row[0]) // _FLOAT32_BYTES if row else None

    def embed_queries(self, queries: Sequence[str]) -> list[Vector]:
        """Return a vector for each query. Queries are not cached."""
        return self._embed_texts([self.settings.query_prefix + query for query in queries])

    def embed_passages(self, passages: Sequence[str]) -> list[Vector]:
        """Return a vector for each passage, from the cache where possible."""
        import numpy as np

        self.fill_cache(passages)
        return [np.frombuffer(self._read_cached_vector(passage) or b"", np.float32) for passage in passages]

    def fill_cache(self, passages: Iterable[str]) -> None:
        """Embed the uncached passages. Each batch is committed separately, so a failure loses no earlier work."""
        missing = (passage for passage in passages if self._read_cached_vector(passage) is None)
        while batch := list(dict.fromkeys(islice(missing, self.settings.batch_size * self.settings.concurrency))):
            vectors = self._embed_texts([self.settings.passage_prefix + passage for passage in batch])
            if len(dimensions := {*map(len, vectors), self.get_dimensions() or len(vectors[0])}) > 1:
                raise SearchError(
                    f"index.model={self.settings.model} returned vectors of different dimensions: "
                    f"{sorted(dimensions)}. If the name now refers to another model, delete {self._cache_file.parent}"
                )
            rows = [
                (self._model_digest, self._hash_passage(passage), vector.tobytes())
                for passage, vector in zip(batch, vectors, strict=True)
            ]
            with self._cache:
                self._cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            self.embedded_count += len(batch)

    def retain_passages(self, passages: Iterable[str]) -> None:
        """Delete every cached vector except this model's vectors of `passages`, and rewrite the file."""
        with self._cache as cache:
            cache.execute("CREATE TEMP TABLE kept (passage BLOB PRIMARY KEY)")
            cache.executemany("INSERT OR IGNORE INTO kept VALUES (?)", ([self._hash_passage(p)] for p in passages))
            cache.execute("DELETE FROM vectors WHERE model != ? OR passage NOT IN kept", [self._model_digest])
            cache.execute("DROP TABLE kept")
        cache.execute("VACUUM")

    def _hash_passage(self, passage: str) -> bytes:
        return xxh3_128_digest((self.settings.passage_prefix + passage).encode())

    def _read_cached_vector(self, passage: str) -> bytes | None:
        row = self._cache.execute(
            "SELECT vector FROM vectors WHERE model = ? AND passage = ?",
            [self._model_digest, self._hash_passage(passage)],
        ).fetchone()
        return row[0] if row else None

    @cached_property
    def _embed_texts(self) -> Callable[[Sequence[str]], list[Vector]]:
        if self.settings.embeddings == "endpoint":
            from docweir.retrieval.embeddings.endpoint import EmbeddingClient

            return EmbeddingClient(self.settings).embed_texts
        from docweir.retrieval.embeddings.local_model import embed_locally

        return partial(embed_locally, self.settings)

    @cached_property
    def _cache(self) -> sqlite3.Connection:
        return open_rebuildable_database(self._cache_file, _SCHEMA)
