"""Plan which files to parse, and add each file's page counts to the catalog."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import polars as pl

from docweir.document.status import Asset
from docweir.readers.registry import READERS, get_reader
from docweir.settings.model import Settings
from docweir.stages.context import RunContext
from docweir.stages.materialization import Stage, StageOutput, StageResult, finish_stage, get_catalog
from docweir.stages.page_texts.passwords import invalidate_locked_files
from docweir.stages.page_texts.task import ReadCounts, read_file_part
from docweir.stages.per_file import IS_PENDING, compute_rows, get_row_key, get_scanned_file, join_rows, map_distinct
from docweir.stages.raw_files.stage import RAW_FILES
from docweir.storage.lake.partitioned_table import PartitionedTable, remove_damaged_partition
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.hashing import compute_digest
from docweir.workers.tasks import RowKey, Task

_OCR_PAGE_COUNT = pl.col("ocr_pages").list.len()
_TEXT_LAYER = pl.when(pl.col("pages") > 0).then(
    pl.when("encrypted")
    .then(pl.lit("encrypted"))
    .when(_OCR_PAGE_COUNT == 0)
    .then(pl.lit("text"))
    .when(pl.col("pages") == _OCR_PAGE_COUNT)
    .then(pl.lit("scanned"))
    .otherwise(pl.lit("mixed"))
)


@remove_damaged_partition()
def build_page_texts(context: RunContext) -> StageResult:
    """Parse every pending file whose reading is not stored yet."""

    def compute_row_fingerprint(reader: str, format: str | None, profile: str) -> str:
        return compute_digest(_compute_reader_fingerprint(reader, context.get_settings(profile)), format)

    files = get_catalog(context, RAW_FILES).files
    files = files.with_columns(
        read_recipe=map_distinct(files, ["reader", "format", "profile"], compute_row_fingerprint)
    )
    pending = files.filter(IS_PENDING).select(
        "file_hash", "path", "size", "format", "reader", "profile", recipe="read_recipe"
    )
    table, create_tasks = open_readings_table(context), partial(_create_tasks, context)
    invalidate_locked_files(context, table, pending)
    plan = _plan_parts(pending, table.load_index())
    update = compute_rows(context, table, plan, create_tasks)
    # The number of parts of a long file is known only after its first part has been read.
    if update.computed_hashes and not (full_plan := _plan_parts(pending, update.rows)).equals(plan):
        second_update = compute_rows(context, table, full_plan, create_tasks)
        update = second_update._replace(computed_hashes=update.computed_hashes | second_update.computed_hashes)
    files = join_rows(files, _aggregate_parts(update.rows), "read_recipe", Asset.PAGE_TEXTS)
    files, page_count = files.with_columns(text_layer=_TEXT_LAYER), int(update.rows["pages"].sum())
    output = StageOutput(files, len(update.computed_hashes), update.reused_count, page_count)
    return finish_stage(context, PAGE_TEXTS, output)


def open_readings_table(context: RunContext) -> PartitionedTable:
    """Return the lake table that has a Reading for each part of each file."""
    return context.open_table(Asset.PAGE_TEXTS, ReadCounts)


def load_readings(context: RunContext, files: pl.DataFrame) -> Iterator[list[bytes]]:
    """Yield the stored parts of each file, as JSON. Sorting `files` by hash minimizes partition reads."""
    rows = files.select("file_hash", "read_recipe", "parts").iter_rows()
    keys = (RowKey(file_hash, fingerprint, part) for file_hash, fingerprint, count in rows for part in range(count))
    contents = open_readings_table(context).read_contents(keys)
    return ([content for _, content in islice(contents, count)] for count in files["parts"])


def _plan_parts(files: pl.DataFrame, stored_rows: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each part of each file. A file whose first part is not stored is assumed to have one."""
    part_counts = stored_rows.filter(pl.col("parts") > 1, part=0).select("file_hash", "recipe", "parts")
    plan = files.join(part_counts, on=["file_hash", "recipe"], how="left", maintain_order="left")
    return plan.with_columns(part=pl.int_ranges(pl.col("parts").fill_null(1))).explode("part")


def _create_tasks(context: RunContext, missing: pl.DataFrame) -> Iterator[Task]:
    for row in missing.iter_rows(named=True):
        reader, settings = get_reader(row["reader"]).function, context.get_settings(row["profile"])
        arguments = (get_scanned_file(context, row), row["part"], reader, settings)
        yield Task(get_row_key(row), read_file_part, arguments, row["size"])


def _aggregate_parts(rows: pl.DataFrame) -> pl.DataFrame:
    return (
        rows.sort("part")
        .group_by("file_hash", "recipe")
        .agg(
            pl.col("parts", "encoding", "encrypted", "is_chunkable").first(),
            pl.col("pages", "replacement_chars").sum(),
            pl.col("has_images").any(),
            pl.col("ocr_pages", "little_text_pages").explode().drop_nulls(),
            pl.col("error", "encoding_issue").drop_nulls().first(),
            read_checksum=pl.col("checksum").bitwise_xor(),
        )
    )


def _compute_reader_fingerprint(name: str, settings: Settings) -> str:
    reader = get_reader(name)
    code = [read_file_part.__module__, reader.function.__module__ if name in READERS else name]
    sections = [getattr(settings, section) for section in ("read", "limits", *reader.sections)]
    return compute_fingerprint(code, reader.libraries, [name, *sections])


def _compute_stage_fingerprint(settings: Settings) -> str:
    return compute_digest(
        [
            _compute_reader_fingerprint(name, variant)
            for variant in settings.list_variants()
            for name in ([variant.read.reader] if variant.read.reader else READERS)
        ]
    )


PAGE_TEXTS = Stage(Asset.PAGE_TEXTS, (RAW_FILES,), _compute_stage_fingerprint)
