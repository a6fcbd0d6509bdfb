"""Add the members of archives, mail and documents to the catalog, as files of their own."""

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import msgspec
import polars as pl

from docweir.document.status import Asset, FileStatus, SkipReason
from docweir.quality.metrics import IS_MEMBER
from docweir.settings.model import Settings
from docweir.sources.containers.extraction import MemberRecord
from docweir.sources.containers.registry import ARCHIVE_LISTERS, COMPRESSED_FORMATS, LIBRARIES, MEMBER_LISTERS
from docweir.sources.local import DirectoryEntry, find_member_skip_reason
from docweir.stages.context import RunContext
from docweir.stages.passwords import detect_password_change
from docweir.stages.per_file import (
    IS_PENDING,
    FileRow,
    compute_rows,
    get_row_key,
    get_scanned_file,
    map_settings,
    set_terminal_status,
)
from docweir.stages.raw_files.file_table import MemberOrigin, assign_formats, create_file_table
from docweir.stages.raw_files.task import MemberCounts, extract_members
from docweir.storage.lake.partitioned_table import KEY_COLUMNS, PartitionedTable, get_row_keys
from docweir.utils.fingerprints import compute_fingerprint
from docweir.workers.tasks import Task

_ROW_ID = pl.concat_str("file_hash", "recipe")
_REJECTION = ("reject", None)  # the verdict on a whole file, and its page
_RECORD_COLUMNS = ("file_hash", "prefix_hash", "sniffed", "extraction_error")
# A member that is skipped for one of these reasons would otherwise be extracted again by every run.
_REASONS_AFTER_EXTRACTION = [SkipReason.UNSUPPORTED_FORMAT, SkipReason.METADATA_SIDECAR, SkipReason.UNUSED_SIDECAR]
_decode_records = msgspec.json.Decoder(list[MemberRecord]).decode


class Expansion(NamedTuple):
    """The input files with their members, and the containers that have a row in the lake."""

    files: pl.DataFrame
    planned_rows: pl.DataFrame


class _ListedMember(NamedTuple):
    entry: DirectoryEntry
    record: MemberRecord
    container: FileRow  # the input file

    @property
    def parent_name(self) -> str:
        return f"{self.container['name']}/{self.record.parent}".removesuffix("/")


def expand_containers(context: RunContext, files: pl.DataFrame) -> Expansion:
    """Add a row for each member, and the columns `parent` and `extraction_error`. Set the status of archives."""
    table, plan = open_containers_table(context), _plan_rows(context, files)
    with detect_password_change(context, table) as has_changed:
        if has_changed:
            table.invalidate_rows(pl.col("has_pdf_members"))
    table.invalidate_rows(pl.col("has_transient_errors").fill_null(False))
    containers, members = _extract_members(context, table, plan)
    stored_sizes = context.member_store.list_sizes()
    readable = members.filter(IS_PENDING, ~pl.col("format").is_in(list(ARCHIVE_LISTERS)))
    sizes = readable.select("row_id", "file_hash", "size").iter_rows()
    # The store lacks a member that an earlier run did not need, for example because it was excluded.
    if incomplete_ids := {row_id for row_id, file_hash, size in sizes if stored_sizes.get(file_hash) != size}:
        table.invalidate_rows(_ROW_ID.is_in(incomplete_ids))
        containers, members = _extract_members(context, table, plan)
    files = files.join(containers.select("path", extraction_error="error"), on="path", how="left")
    files = pl.concat([files, members.drop("row_id")], how="diagonal").sort("path")
    return Expansion(_set_archive_statuses(context, files).drop("parent_name"), plan)


def remove_stale_members(context: RunContext, planned_rows: pl.DataFrame, files: pl.DataFrame) -> None:
    """Delete the rows of containers that left the input, and the stored members that no later stage reads."""
    open_containers_table(context).invalidate_rows(~_ROW_ID.is_in(planned_rows.select(_ROW_ID).to_series().implode()))
    is_needed = IS_PENDING | pl.col("reason").is_in(_REASONS_AFTER_EXTRACTION)
    context.member_store.remove_others(set(files.filter(IS_MEMBER, is_needed)["file_hash"]))


def open_containers_table(context: RunContext) -> PartitionedTable:
    """Return the lake table that lists the members of each input file that can have any."""
    return context.open_table("containers", MemberCounts)


def compute_extraction_fingerprint(settings: Settings) -> str:
    """Return the fingerprint of the code and the settings that extract members."""
    values = [settings.limits, settings.read.publish_hidden, settings.pdf.password_env]
    return compute_fingerprint([extract_members.__module__], LIBRARIES, values)


def _plan_rows(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Return the input files to extract. A file with a `read.reader` is left to that reader."""
    containers = files.filter(IS_PENDING, pl.col("format").is_in(list(MEMBER_LISTERS)))
    fingerprints = map_settings(
        context, containers, lambda settings: None if settings.read.reader else compute_extraction_fingerprint(settings)
    )
    # The content of a compressed stream is named after it, so only there does the name decide the result.
    name_hash = pl.when(pl.col("format").is_in(COMPRESSED_FORMATS)).then(pl.col("name").hash()).otherwise(0)
    recipe = pl.concat_str(pl.lit(fingerprints), "format", name_hash, separator="-")
    columns = ("file_hash", "path", "name", "size", "format", "profile")
    return containers.select(*columns, recipe=recipe, part=pl.lit(0, pl.Int64)).drop_nulls("recipe")


def _extract_members(
    context: RunContext, table: PartitionedTable, plan: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the planned containers with their lake rows, and the catalog rows of their members."""
    # Unplanned rows stay until `remove_stale_members`, since a check may yet stop the run.
    retained = table.load_index().filter(pl.col("error").is_null()).select(KEY_COLUMNS)
    rows = compute_rows(context, table, pl.concat([plan, retained], how="diagonal"), partial(_create_tasks, context))
    containers = plan.join(rows.rows, on=KEY_COLUMNS).with_columns(row_id=_ROW_ID).sort("file_hash", "path")
    filled = containers.filter(pl.col("member_count") > 0)
    contents = zip(filled.iter_rows(named=True), table.read_contents(get_row_keys(filled)), strict=True)
    rejected_hashes = {each.file_hash for each in context.decisions.verdicts if (each.verdict, each.page) == _REJECTION}
    members = [each for row, (_, content) in contents for each in _list_members(context, row, content, rejected_hashes)]
    return containers, _create_member_table(context, members)


def _create_tasks(context: RunContext, missing: pl.DataFrame) -> Iterator[Task]:
    for row in missing.iter_rows(named=True):
        settings = context.get_settings(row["profile"])
        arguments = (get_scanned_file(context, row), row["name"], context.member_store, settings)
        yield Task(get_row_key(row), extract_members, arguments, row["size"])


def _list_members(
    context: RunContext, container: FileRow, content: bytes, rejected_hashes: set[str]
) -> Iterator[_ListedMember]:
    """Yield the members of one input file. Those of a nested container that is not read are left out."""
    unopened_paths: set[str] = set()
    rejected_paths = {""} if container["file_hash"] in rejected_hashes else set()
    for record in _decode_records(content):
        if record.parent in unopened_paths:
            unopened_paths.add(record.path)
            continue
        path = b"%s/%s" % (container["path"], os.fsencode(record.path))
        reason = _find_skip_reason(context, container, record) or record.skip_reason
        reason = reason or (SkipReason.IN_REJECTED_FILE if record.parent in rejected_paths else None)
        if record.file_hash in rejected_hashes:
            rejected_paths.add(record.path)
        if reason or _has_custom_reader(context, f"{container['name']}/{record.path}"):
            unopened_paths.add(record.path)
        yield _ListedMember(
            DirectoryEntry(path, record.size, skip_reason=reason, error=record.error), record, container
        )


def _find_skip_reason(context: RunContext, container: FileRow, record: MemberRecord) -> SkipReason | None:
    """Apply the rules for input files. The number of a repeated name must not exempt a member from them."""
    for member_path in map(os.fsencode, filter(None, (record.original_path, record.path))):
        path = b"%s/%s" % (container["path"], member_path)
        if reason := find_member_skip_reason(path, member_path, context.settings.input):
            return reason
    return None


def _has_custom_reader(context: RunContext, name: str) -> bool:
    return bool(context.get_settings(context.settings.get_profile(name)).read.reader)


def _create_member_table(context: RunContext, members: list[_ListedMember]) -> pl.DataFrame:
    origins = [MemberOrigin(member.container["name"], member.record.original_path) for member in members]
    parent_names = pl.Series([member.parent_name for member in members], dtype=pl.String)
    files = create_file_table(context, [member.entry for member in members], origins).with_columns(
        *(pl.Series(name, [getattr(each.record, name) for each in members], pl.String) for name in _RECORD_COLUMNS),
        parent_name=parent_names,
        parent=context.mask_column(parent_names),
        row_id=pl.Series([member.container["row_id"] for member in members], dtype=pl.String),
    )
    files = files.with_columns(
        *(context.mask_column(files[column]) for column in ("reason", "extraction_error")),
        file_hash=pl.when(IS_PENDING).then("file_hash"),  # as for an input file, which is not opened if it is skipped
    )
    return assign_formats(files)


def _set_archive_statuses(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    has_no_reader = map_settings(context, files, lambda settings: not settings.read.reader, pl.Boolean)
    is_archive = pl.col("format").is_in(list(ARCHIVE_LISTERS)) & pl.lit(has_no_reader)
    # Unmasked names are compared, since two archives can have the same masked one.
    has_members, error = pl.col("name").is_in(files["parent_name"].drop_nulls().implode()), pl.col("extraction_error")
    rules: list[tuple[pl.Expr, FileStatus, pl.Expr | str]] = [
        (error.is_not_null(), FileStatus.FAILED, error),
        (has_members, FileStatus.EXPANDED, "an archive, whose files are listed below its path"),
        (~has_members, FileStatus.EMPTY, "the archive contains no file"),
    ]
    for condition, status, reason in rules:
        files = set_terminal_status(files, is_archive & condition, status, reason, Asset.RAW_FILES)
    return files
