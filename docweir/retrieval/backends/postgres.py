"""The server backend: a PostgreSQL table, with pgvector for the vectors."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pgvector
import psycopg
from psycopg import sql

from docweir.errors import ConfigError
from docweir.retrieval.backends.base import (
    IndexRow,
    PartitionChecksum,
    RowChecksums,
    RowMetadata,
    ScoredChunk,
    SearchError,
    SearchScope,
    Vector,
)
from docweir.settings.index import IndexSettings

# The limits of pgvector's HNSW index. Above them, the search is exhaustive.
MAX_HNSW_DIMENSIONS = 2000
MAX_HNSW_CANDIDATES = 1000

# Planner statistics are disabled because they would retain samples of the text, including deleted text.
_CREATE_TABLE_SQL = """
    DROP TABLE IF EXISTS {table};
    CREATE TABLE {table} (
        chunk_id text COLLATE "C", checksum bigint NOT NULL, chunk json NOT NULL, content bigint NOT NULL,
        tenant text, terms tsvector NOT NULL, PRIMARY KEY (chunk_id) INCLUDE (checksum)
    );
    ALTER TABLE {table} ALTER terms SET STATISTICS 0, ALTER chunk SET STATISTICS 0;
    CREATE INDEX ON {table} (tenant)
"""
# BM25 with the customary k1 = 1.2 and b = 0.75, since PostgreSQL's own ranking ignores how rare a word is.
# `setweight` with `ts_filter` is the only way to extract the query's words from a row without unnesting all its words.
_SEARCH_TERMS_SQL = """
    WITH query AS (
        SELECT array_agg(lexeme) AS words, string_agg(quote_literal(lexeme), '|')::tsquery AS any_word
        FROM unnest(to_tsvector('english', %(terms)s))
    ), candidates AS MATERIALIZED (
        SELECT chunk_id, length(terms) AS size,
            ts_filter(setweight(terms, 'A', (SELECT words FROM query)), '{{a}}') AS words
        FROM {table} WHERE terms @@ (SELECT any_word FROM query) AND {tenant_filter}
    ), matches AS (
        SELECT chunk_id, size, cardinality(positions) AS frequency, count(*) OVER (PARTITION BY lexeme) AS chunk_count
        FROM candidates, unnest(words)
    ), best AS (
        SELECT chunk_id, sum(
            ln((total + 1) / (chunk_count + 0.5)) * 2.2 * frequency
            / (frequency + 1.2 * (0.25 + 0.75 * size / mean_size))
        ) AS score
        FROM matches, (SELECT count(*)::float AS total FROM {table} WHERE {tenant_filter}) AS corpus,
            (SELECT avg(size)::float AS mean_size FROM candidates) AS sizes
        WHERE {document_filter} GROUP BY chunk_id ORDER BY score DESC, chunk_id LIMIT %(limit)s
    )
    SELECT chunk::text, score FROM best JOIN {table} USING (chunk_id)
"""
_SEARCH_VECTOR_SQL = """
    SELECT chunk::text, -(vector <=> %(vector)s::vector) AS score FROM {table}
    WHERE vector IS NOT NULL AND {tenant_filter} AND {document_filter} ORDER BY {order} LIMIT %(limit)s
"""


@contextmanager
def open_postgres(settings: IndexSettings, owner: str) -> Iterator["PostgresBackend"]:
    """Connect to the server, and convert psycopg's errors to SearchError. `owner` is the data directory's path."""
    if not (url := os.environ.get(settings.url_env)):
        raise ConfigError(f"index.store=postgres requires a connection string in the variable {settings.url_env}")
    try:
        psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # its message quotes the connection string, including the password
        raise ConfigError(f"{settings.url_env} must have the form postgresql://user:password@host/database") from None
    try:
        with psycopg.connect(
            url,
            autocommit=True,
            connect_timeout=max(2, round(settings.timeout_seconds)),
            client_encoding="utf8",
            prepare_threshold=None,  # a prepared statement would be planned without knowing the search terms
        ) as connection:
            yield PostgresBackend(connection, settings.table, owner)
    except psycopg.Error as error:
        raise SearchError(f"PostgreSQL ({settings.url_env}): {error.diag.message_primary or error}") from None


class PostgresBackend:
    """An `IndexBackend` on PostgreSQL. The table's properties are JSON in its comment, so they are dropped with it."""

    def __init__(self, connection: psycopg.Connection[Any], table_name: str, owner: str) -> None:
        self._connection = connection
        self._table_name = table_name
        self._owner = owner

    def compute_partition_checksums(self, prefix_length: int) -> dict[str, PartitionChecksum]:
        """Summarize the rows by id prefix, on the server."""
        if not self._read_properties():
            return {}
        rows = self._execute_sql(
            "SELECT left(chunk_id, %s), count(*), bit_xor(checksum) FROM {table} GROUP BY 1", [prefix_length]
        )
        return {prefix: PartitionChecksum(row_count, checksum) for prefix, row_count, checksum in rows}

    def read_row_checksums(self, prefix: str) -> dict[str, RowChecksums]:
        """Map each id that starts with `prefix` to its row's checksums."""
        rows = self._execute_sql(
            "SELECT chunk_id, checksum, content FROM {table} WHERE chunk_id LIKE %s", [f"{prefix}%"]
        )
        return {chunk_id: RowChecksums(checksum, content) for chunk_id, checksum, content in rows}

    def get_dimensions(self) -> int | None:
        """Return the length of the vectors from the table's properties."""
        return self._read_properties().get("dimensions")

    def create_table(self, dimensions: int) -> None:
        """Replace the table with an empty one. Raise ConfigError if it has another owner."""
        self._read_properties()  # checks the owner
        with self._connection.transaction():
            self._execute_sql(_CREATE_TABLE_SQL)
            if dimensions:
                self._execute_sql("CREATE EXTENSION IF NOT EXISTS vector")
                self._execute_sql(
                    f"ALTER TABLE {{table}} ADD vector vector({dimensions}), ALTER vector SET STATISTICS 0"
                )
            self._write_properties({"docweir": self._owner, "dimensions": dimensions})

    def upsert_rows(self, rows: Sequence[IndexRow], *, all_new: bool) -> None:
        """Insert or replace the rows in one transaction."""
        expressions = {"terms": "to_tsvector('english', %s)", "vector": "%s::vector"}
        names = IndexRow._fields if self.get_dimensions() else IndexRow._fields[:-1]
        statement = f"""
            INSERT INTO {{table}} ({", ".join(names)}) VALUES ({", ".join(expressions.get(n, "%s") for n in names)})
            ON CONFLICT (chunk_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in names[1:])}
        """
        self._execute_batch(statement, [(*row[:-1], _format_vector(row.vector))[: len(names)] for row in rows])

    def update_metadata(self, rows: Sequence[RowMetadata]) -> None:
        """Update the rows' metadata in one transaction."""
        self._execute_batch(
            "UPDATE {table} SET checksum = %s, chunk = %s WHERE chunk_id = %s",
            [(row.checksum, row.chunk, row.chunk_id) for row in rows],
        )

    def delete_rows(self, chunk_ids: Sequence[str]) -> None:
        """Delete the rows with these ids."""
        self._execute_sql("DELETE FROM {table} WHERE chunk_id = ANY(%s)", [list(chunk_ids)])

    def optimize_table(self) -> None:
        """Create the indexes after the first load, which is much faster than maintaining them during it."""
        if (properties := self._read_properties()).get("indexed"):
            return
        with self._connection.transaction():
            self._execute_sql("CREATE INDEX ON {table} USING gin (terms)")
            if 0 < properties["dimensions"] <= MAX_HNSW_DIMENSIONS:
                self._execute_sql("CREATE INDEX ON {table} USING hnsw (vector vector_cosine_ops)")
            self._execute_sql("ANALYZE {table}")
            self._write_properties(properties | {"indexed": True})

    def get_version(self) -> str | None:
        """Return the version from the table's properties."""
        return self._read_properties().get("stamp")

    def set_version(self, version: str | None) -> None:
        """Store `version` in the table's properties."""
        self._write_properties(self._read_properties() | {"stamp": version})

    def search_terms(self, terms: str, scope: SearchScope, limit: int) -> list[ScoredChunk]:
        """Return the best rows by BM25."""
        return self._run_search(_SEARCH_TERMS_SQL, scope, {"terms": terms, "limit": limit})

    def search_vector(self, vector: Vector, scope: SearchScope, limit: int) -> list[ScoredChunk]:
        """Return the nearest rows, with the negated cosine distance as the score.

        A search within a scope is exhaustive. HNSW filters after it selects, so a small scope would get no rows.
        """
        is_exhaustive = scope != SearchScope() or limit > MAX_HNSW_CANDIDATES
        order = sql.SQL("score DESC" if is_exhaustive else "vector <=> %(vector)s::vector")
        self._execute_sql("SELECT set_config('hnsw.ef_search', %s, false)", [str(min(2 * limit, MAX_HNSW_CANDIDATES))])
        parameters = {"vector": _format_vector(vector), "limit": limit}
        return self._run_search(_SEARCH_VECTOR_SQL, scope, parameters, order=order)

    def vacuum_table(self) -> None:
        """Rewrite the table and its indexes, so that their files no longer contain deleted rows."""
        if self._read_properties():
            self._execute_sql("VACUUM (FULL, ANALYZE) {table}")

    def _read_properties(self) -> dict[str, Any]:
        """Return the table's properties, or {} if there is no table. Raise ConfigError if it has another owner."""
        query = "SELECT obj_description(oid, 'pg_class') FROM pg_class WHERE oid = to_regclass(quote_ident(%s))"
        if (row := self._execute_sql(query, [self._table_name]).fetchone()) is None:
            return {}
        if not (row[0] or "").startswith('{"docweir":'):
            raise ConfigError(f"index.table={self._table_name} was not created by docweir: choose another table name")
        properties: dict[str, Any] = json.loads(row[0])
        if properties["docweir"] != self._owner:
            raise ConfigError(
                f"index.table={self._table_name} belongs to the data directory {properties['docweir']}: "
                "choose another table name or, if that directory has moved, drop the table"
            )
        return properties

    def _write_properties(self, properties: dict[str, Any]) -> None:
        self._execute_sql("COMMENT ON TABLE {table} IS {comment}", comment=sql.Literal(json.dumps(properties)))

    def _run_search(
        self, statement: str, scope: SearchScope, parameters: dict[str, Any], **fragments: sql.Composable
    ) -> list[ScoredChunk]:
        fragments["tenant_filter"] = sql.SQL("true" if scope.tenants is None else "tenant = ANY(%(tenants)s)")
        fragments["document_filter"] = sql.SQL(
            "split_part(chunk_id, '#', 1) != ALL(%(excluded_doc_ids)s)"
            + ("" if scope.doc_ids is None else " AND split_part(chunk_id, '#', 1) = ANY(%(doc_ids)s)")
        )
        scope_values = {name: list(values or ()) for name, values in scope._asdict().items()}
        return list(map(ScoredChunk._make, self._execute_sql(statement, parameters | scope_values, **fragments)))

    def _execute_sql(self, statement: str, parameters: Any = None, **fragments: sql.Composable) -> psycopg.Cursor[Any]:
        return self._connection.execute(self._compose_sql(statement, **fragments), parameters)

    def _execute_batch(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        with self._connection.transaction(), self._connection.cursor() as cursor:
            cursor.executemany(self._compose_sql(statement), rows)

    def _compose_sql(self, statement: str, **fragments: sql.Composable) -> sql.Composed:
        return sql.SQL(statement).format(table=sql.Identifier(self._table_name), **fragments)


def _format_vector(vector: "Vector | None") -> str | None:
    return None if vector is None else str(pgvector.Vector(vector).to_text())
