"""A full-text index of whole documents, by path, title and opening. It is an SQLite file, whichever backend is used.

A question often names its document, as in "the 2023 lease of Acme", and the chunk that answers it does not.
"""

import posixpath
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from docweir.retrieval.backends.base import SearchScope
from docweir.retrieval.entries import ChunkPartition, TitledChunks
from docweir.retrieval.terms import add_term_parts, tokenize_text
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.path_patterns import normalize_name
from docweir.utils.sqlite_files import open_rebuildable_database

OPENING_CHARS = 500  # about the text of a cover page; a longer opening matches many questions by chance
NAME_WEIGHT = 2  # of a term in the path or the title, relative to one in the opening
_ROW_ID_DIGITS = 15  # of a doc_id. They fit a signed 64-bit integer, so a partition is a range of row ids.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS partitions (prefix TEXT PRIMARY KEY, version TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS documents
        USING fts5(name, opening, doc_id UNINDEXED, tenant UNINDEXED, tokenize = 'porter ascii');
"""
_INSERT_SQL = "INSERT OR REPLACE INTO documents (rowid, name, opening, doc_id, tenant) VALUES (?, ?, ?, ?, ?)"
_SEARCH_SQL = f"""
    SELECT doc_id, tenant, -rank FROM documents WHERE documents MATCH ? AND rank MATCH 'bm25({NAME_WEIGHT}, 1)'
    ORDER BY rank
"""


@contextmanager
def open_document_index(file: Path) -> Iterator["DocumentIndex"]:
    """Open the index in `file`. If the file is missing or corrupt, the index is empty."""
    with closing(open_rebuildable_database(file, _SCHEMA)) as connection:
        yield DocumentIndex(connection)


class DocumentIndex:
    """One row for each document. It is updated by partition, in one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def is_current(self, partitions: Sequence[ChunkPartition]) -> bool:
        """Return True if the last sync was of `partitions`."""
        return self._read_versions() == _compute_versions(partitions)

    def sync(self, partitions: Sequence[ChunkPartition]) -> None:
        """Replace the rows of each partition that has changed."""
        stored, expected = self._read_versions(), _compute_versions(partitions)
        with self._connection as connection:
            for prefix, _ in stored.items() - expected.items():
                id_range = [int(prefix.ljust(_ROW_ID_DIGITS, digit), 16) for digit in "0f"]
                connection.execute("DELETE FROM documents WHERE rowid BETWEEN ? AND ?", id_range)
                connection.execute("DELETE FROM partitions WHERE prefix = ?", [prefix])
            for prefix, _, load_documents in partitions:
                if stored.get(prefix) != expected[prefix]:
                    connection.executemany(
                        _INSERT_SQL,
                        (_build_row(document) for document in load_documents() if document.chunks),
                    )
                    connection.execute("INSERT INTO partitions VALUES (?, ?)", [prefix, expected[prefix]])

    def search(self, terms: list[str], scope: SearchScope, limit: int) -> dict[str, float]:
        """Map the ids of the best `limit` documents in `scope` to their BM25 scores, best first."""
        query = " OR ".join(f'"{term}"' for term in dict.fromkeys(add_term_parts(terms)))
        with closing(self._connection.execute(_SEARCH_SQL, [query])) as rows:
            return dict(
                islice(((doc_id, score) for doc_id, tenant, score in rows if scope.includes(doc_id, tenant)), limit)
            )

    def _read_versions(self) -> dict[str, str]:
        return dict(self._connection.execute("SELECT prefix, version FROM partitions"))


def _compute_versions(partitions: Sequence[ChunkPartition]) -> dict[str, str]:
    fingerprint = compute_fingerprint([__name__])
    return {partition.prefix: f"{fingerprint}-{partition.version}" for partition in partitions}


def _build_row(document: TitledChunks) -> tuple[int, str, str, str, str | None]:
    first, opening = document.chunks[0], ""
    for chunk in document.chunks:
        if len(opening := f"{opening}\n{chunk.text}") >= OPENING_CHARS:
            break
    name = f"{normalize_name(posixpath.splitext(first.source)[0])}\n{document.title or ''}"
    name_terms, opening_terms = (
        " ".join(add_term_parts(tokenize_text(text).split())) for text in (name, opening[:OPENING_CHARS])
    )
    return int(first.doc_id[:_ROW_ID_DIGITS], 16), name_terms, opening_terms, first.doc_id, first.tenant
