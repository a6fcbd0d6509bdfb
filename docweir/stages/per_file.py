"""What the per-file stages share: computing their rows, joining them to the catalog, and setting file statuses."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from docweir.document.status import Asset, FileStatus
from docweir.settings.model import Settings
from docweir.sources.scanned_file import ScannedFile
from docweir.stages.context import RunContext
from docweir.storage.lake.partitioned_table import PartitionedTable
from docweir.storage.lake.retries import RetryPolicy
from docweir.storage.lake.update import TaskFactory, UpdatePlan, UpdateResult, update_table
from docweir.utils.hashing import compute_digest
from docweir.workers.tasks import RowKey

FileRow = dict[str, Any]  # one row of a catalog or a plan

# A file has no status until a stage gives it a terminal one, or `quality_report` marks it as published.
IS_PENDING = pl.col("status").is_null()
PREVIEW_ROW_COUNT = 5


def compute_rows(
    context: RunContext,
    table: PartitionedTable,
    planned_rows: pl.DataFrame,
    create_tasks: TaskFactory,
    max_concurrency: int | None = None,
) -> UpdateResult:
    """Update `table` to contain exactly `planned_rows`, and return its index with the error messages masked.

    `planned_rows` has the columns `file_hash`, `recipe` and `size`, and `part` if a file can have several rows.
    """
    if "part" not in planned_rows.columns:
        planned_rows = planned_rows.with_columns(part=pl.lit(0, pl.Int64))
    workers = context.settings.workers
    retry_policy = RetryPolicy(
        compute_digest(workers.timeout_seconds, workers.memory_mb),
        compute_digest(sorted(read_password_variables(context.settings))),
    )
    plan = UpdatePlan(planned_rows, create_tasks, retry_policy, max_concurrency)
    result = update_table(table, plan, context.pool, partial(context.listener.on_progress, table.directory.name))
    return result._replace(rows=result.rows.with_columns(context.mask_column(result.rows["error"])))


def read_password_variables(settings: Settings) -> dict[str, str]:
    """Map the name of each non-empty `pdf.password_env` variable, those of overrides included, to its value."""
    names = {variant.pdf.password_env for variant in settings.list_variants()}
    return {name: value for name in names if (value := os.environ.get(name))}


def map_distinct(
    files: pl.DataFrame, columns: list[str], function: Callable[..., Any], dtype: Any = pl.String
) -> pl.Series:
    """Return `function(*columns)` for each pending file and null for the others, with one call per distinct row."""
    distinct = files.filter(IS_PENDING).select(columns).unique()
    results = distinct.with_columns(result=pl.Series([function(*row) for row in distinct.iter_rows()], dtype=dtype))
    joined = files.select("status", *columns).join(
        results, on=columns, how="left", nulls_equal=True, maintain_order="left"
    )
    return joined.select(pl.when(IS_PENDING).then("result")).to_series()


def map_settings(
    context: RunContext, files: pl.DataFrame, function: Callable[[Settings], Any], dtype: Any = pl.String
) -> pl.Series:
    """Return `function` of the settings that apply to each pending file, and null for the other files."""
    return map_distinct(files, ["profile"], lambda profile: function(context.get_settings(profile)), dtype)


def join_rows(files: pl.DataFrame, rows: pl.DataFrame, fingerprint_column: str, asset: Asset) -> pl.DataFrame:
    """Join each file's lake row by hash and `fingerprint_column`, and fail the files whose row is an error."""
    rows = rows.drop("part", "failed_under", "stamp", strict=False).rename({"recipe": fingerprint_column})
    files = files.join(rows, on=["file_hash", fingerprint_column], how="left", maintain_order="left")
    return apply_reason_column(files, "error", FileStatus.FAILED, asset)


def apply_reason_column(files: pl.DataFrame, column: str, status: FileStatus, asset: Asset) -> pl.DataFrame:
    """Give `status` to each pending file that has a reason in `column`, and drop that column."""
    return set_terminal_status(files, pl.col(column).is_not_null(), status, pl.col(column), asset).drop(column)


def set_terminal_status(
    files: pl.DataFrame, condition: pl.Expr, status: FileStatus, reason: pl.Expr | str, asset: Asset
) -> pl.DataFrame:
    """Set `status`, `reason` and `stage` of the pending files that meet `condition`."""
    is_selected = IS_PENDING & condition.fill_null(False)
    return files.with_columns(
        status=pl.when(is_selected).then(pl.lit(status)).otherwise("status"),
        reason=pl.when(is_selected).then(pl.lit(reason) if isinstance(reason, str) else reason).otherwise("reason"),
        stage=pl.when(is_selected).then(pl.lit(asset)).otherwise("stage"),
    )


def get_row_key(row: FileRow) -> RowKey:
    """Return the key of a planned row."""
    return RowKey(row["file_hash"], row["recipe"], row["part"])


def get_scanned_file(context: RunContext, row: FileRow) -> ScannedFile:
    """Return the file that a catalog's or a plan's row describes. A member is found by its hash."""
    path = os.fsencode(f"{context.member_store.directory}/{row['file_hash']}")
    if not os.path.exists(path):  # noqa: PTH110
        path = context.input_source.get_local_path(row["path"], row["file_hash"])
    return ScannedFile(path, row["file_hash"], row["format"] or "")


def sample_files(files: pl.DataFrame, condition: pl.Expr = IS_PENDING) -> pl.DataFrame:
    """Return the files with the lowest doc_ids. The sample is effectively random, and stable for a corpus."""
    lowest_ids = files.select(pl.col("doc_id").filter(condition).bottom_k(PREVIEW_ROW_COUNT)).to_series()
    return files.filter(pl.col("doc_id").is_in(lowest_ids.to_list()) & condition).sort("doc_id")
