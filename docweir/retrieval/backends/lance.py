"""The embedded backend: a LanceDB table in the data directory."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any

import lancedb
import pyarrow as pa
from lancedb.expr import col, lit
from lancedb.index import FTS, IvfSq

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
from docweir.utils import atomic_io
from docweir.utils.hashing import compute_digest

TABLE_NAME = "chunks"
# Up to this size, vector search is exhaustive and therefore exact, and the full-text index is rebuilt after writes,
# which is fast and keeps deleted rows out of its statistics.
MAX_SMALL_TABLE_ROWS = 50_000
# A larger table is searched correctly while some rows are not yet indexed, and merging them into the index is slow.
MAX_UNINDEXED_ROWS = 2_000
# A term may be as long as a SHA-512 in hex, and "IT" must not be dropped as a stop word. `memory_limit` is in MiB.
# The default tokenizer would split a term at its combining marks.
FULL_TEXT_INDEX = FTS(
    base_tokenizer="whitespace", max_token_length=129, remove_stop_words=False, lower_case=False, memory_limit=256
)
# Data files are merged one at a time and up to this size, which bounds memory. Full files are never rewritten.
COMPACTION_OPTIONS = {"target_rows_per_fragment": 200_000, "num_threads": 1, "io_buffer_size": 64 << 20}
DELETE_BATCH_SIZE = 10_000
OLD_VERSION_RETENTION = timedelta(minutes=10)  # for searches in progress
_LANCE_ERRORS = (RuntimeError, ValueError, OSError)
_COLUMNS = {
    "chunk_id": pa.string(),
    "checksum": pa.int64(),
    "chunk": pa.string(),
    "content": pa.int64(),
    "doc_id": pa.string(),
    "tenant": pa.string(),
    "terms": pa.string(),
}


@contextmanager
def open_lance(directory: Path) -> Iterator["LanceBackend"]:
    """Open the table in `directory`, and convert LanceDB's runtime errors to SearchError."""
    try:
        yield LanceBackend(directory)
    except RuntimeError as error:
        raise SearchError(f"LanceDB failed (delete {directory} to rebuild the index): {error}") from error


class LanceBackend:
    """An `IndexBackend` on LanceDB. A damaged table is treated as missing, so the next sync rebuilds it."""

    def __init__(self, directory: Path) -> None:
        self._directory, self._version_file = directory, directory / "stamp"
        self._table: Any = None
        self._version: str | None = None
        if (directory / f"{TABLE_NAME}.lance").exists():
            with suppress(*_LANCE_ERRORS):
                self._open_table()

    def compute_partition_checksums(self, prefix_length: int) -> dict[str, PartitionChecksum]:
        """Summarize the rows by id prefix. A table that cannot be read is dropped."""
        import polars as pl

        if self._table is None:
            return {}
        try:
            rows = pl.DataFrame(self._table.search().select(["chunk_id", "checksum"]).limit(None).to_arrow())
        except _LANCE_ERRORS:
            self._drop_table()
            return {}
        groups = rows.group_by(pl.col("chunk_id").str.head(prefix_length)).agg(
            pl.len(), pl.col("checksum").bitwise_xor()
        )
        return {prefix: PartitionChecksum(row_count, checksum) for prefix, row_count, checksum in groups.iter_rows()}

    def read_row_checksums(self, prefix: str) -> dict[str, RowChecksums]:
        """Map each id that starts with `prefix` to its row's checksums."""
        has_prefix = (col("chunk_id") >= lit(prefix)) & (col("chunk_id") < lit(f"{prefix}\U0010ffff"))
        rows = self._table.search().where(has_prefix).select(["chunk_id", *RowChecksums._fields]).limit(None).to_list()
        return {row["chunk_id"]: RowChecksums(row["checksum"], row["content"]) for row in rows}

    def get_dimensions(self) -> int | None:
        """Return the length of the vectors from the table's schema."""
        if self._table is None:
            return None
        schema = self._table.schema
        return schema.field("vector").type.list_size if "vector" in schema.names else 0

    def create_table(self, dimensions: int) -> None:
        """Delete the directory and create an empty table in it."""
        self._drop_table()
        vector_column = {"vector": pa.list_(pa.float32(), dimensions)} if dimensions else {}
        schema = pa.schema(_COLUMNS | vector_column)
        self._table = lancedb.connect(self._directory).create_table(TABLE_NAME, schema=schema)

    def upsert_rows(self, rows: Sequence[IndexRow], *, all_new: bool) -> None:
        """Append the rows if `all_new`, and otherwise merge them by id."""
        self._write_columns({name: [getattr(row, name) for row in rows] for name in self._table.schema.names}, all_new)

    def update_metadata(self, rows: Sequence[RowMetadata]) -> None:
        """Rewrite whole rows: to merge only some columns, LanceDB would load the others for the entire table."""
        rows_by_id = {row.chunk_id: row for row in rows}
        stored = self._table.search().where(col("chunk_id").isin(list(rows_by_id))).limit(None).to_arrow()
        ordered_rows = [rows_by_id[chunk_id] for chunk_id in stored["chunk_id"].to_pylist()]
        new_columns = {name: [getattr(row, name) for row in ordered_rows] for name in RowMetadata._fields}
        self._write_columns({name: stored[name] for name in stored.column_names} | new_columns, all_new=False)

    def delete_rows(self, chunk_ids: Sequence[str]) -> None:
        """Delete the rows in batches of DELETE_BATCH_SIZE."""
        for start in range(0, len(chunk_ids), DELETE_BATCH_SIZE):
            self._table.delete(col("chunk_id").isin(list(chunk_ids[start : start + DELETE_BATCH_SIZE])))

    def optimize_table(self) -> None:
        """Compact the data files, then build the missing indexes. Compacting afterwards would rewrite the indexes."""
        table = self._table
        indexes = {index.columns[0]: index.name for index in table.list_indices()}
        if "terms" in indexes:
            if table.count_rows() <= MAX_SMALL_TABLE_ROWS:
                table.drop_index(indexes.pop("terms"))
            elif table.index_stats(indexes["terms"]).num_unindexed_rows <= MAX_UNINDEXED_ROWS:
                return
        table.optimize(cleanup_older_than=OLD_VERSION_RETENTION, compaction_options=COMPACTION_OPTIONS)
        if "terms" not in indexes:
            table.create_index("terms", config=FULL_TEXT_INDEX)
        if (
            "vector" not in indexes
            and self.get_dimensions()
            and table.count_rows("vector IS NOT NULL") > MAX_SMALL_TABLE_ROWS
        ):
            table.create_index("vector", config=IvfSq(distance_type="cosine"))

    def get_version(self) -> str | None:
        """Return the recorded version, or None if another process has written to the table since."""
        return self._version

    def set_version(self, version: str | None) -> None:
        """Record `version` with LanceDB's table version and the file sizes, which reveal later writes and damage."""
        self._version = version
        if version is None:
            self._version_file.unlink(missing_ok=True)
        else:
            content = f"{version} {self._table.version} {self._hash_file_sizes()}"
            atomic_io.write_atomically(self._version_file, content.encode())

    def search_terms(self, terms: str, scope: SearchScope, limit: int) -> list[ScoredChunk]:
        """Return the best rows by BM25."""
        rows = _run_query(self._table.search(terms, query_type="fts", fts_columns="terms"), "_score", scope, limit)
        return [ScoredChunk(row["chunk"], row["_score"]) for row in rows]

    def search_vector(self, vector: Vector, scope: SearchScope, limit: int) -> list[ScoredChunk]:
        """Return the nearest rows, with the negated cosine distance as the score."""
        rows = _run_query(self._table.search(vector, "vector").distance_type("cosine"), "_distance", scope, limit)
        return [ScoredChunk(row["chunk"], -row["_distance"]) for row in rows]

    def _open_table(self) -> None:
        table = lancedb.connect(self._directory).open_table(TABLE_NAME)
        if not _COLUMNS.keys() <= set(table.schema.names):
            return  # an earlier version of docweir wrote it
        if self._version_file.exists():
            version, table_version, sizes_digest = self._version_file.read_text().split()
            if table_version == str(table.version):
                if sizes_digest != self._hash_file_sizes():
                    return  # the files changed without a write, so the table is damaged
                self._version = version
        self._table = table

    def _hash_file_sizes(self) -> str:
        return compute_digest(
            sorted(file.stat().st_size for file in self._directory.rglob("*.lance") if file.is_file())
        )

    def _drop_table(self) -> None:
        self._table = None
        if self._directory.exists():
            self.set_version(None)
            shutil.rmtree(self._directory)

    def _write_columns(self, columns: dict[str, Any], all_new: bool) -> None:
        rows = pa.table(columns, self._table.schema)
        # A row that is not embedded has a null vector, which LanceDB rejects by default.
        if all_new:
            self._table.add(rows, on_bad_vectors="null")
        else:
            merge = self._table.merge_insert("chunk_id").when_matched_update_all().when_not_matched_insert_all()
            merge.execute(rows, on_bad_vectors="null")


def _run_query(query: Any, score_column: str, scope: SearchScope, limit: int) -> Any:
    allowed_values = {"tenant": scope.tenants, "doc_id": scope.doc_ids}
    conditions = [col(name).isin(list(values)) for name, values in allowed_values.items() if values is not None]
    if scope.excluded_doc_ids:
        conditions.append(~col("doc_id").isin(list(scope.excluded_doc_ids)))
    if conditions:
        query = query.where(reduce(and_, conditions), prefilter=True)
    return query.select(["chunk", score_column]).limit(limit).to_list()
