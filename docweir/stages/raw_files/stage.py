"""List the input files and the members of containers, with each one's hash, format, reader, access and metadata."""

import re
import time
from pathlib import Path

import polars as pl

from docweir.dedup.copies import rank_copy
from docweir.document.status import Asset, FileStatus, SkipReason
from docweir.file_formats.detection import resolve_format
from docweir.masking import MASKING_LIBRARIES
from docweir.quality.check import ScanEvidence
from docweir.quality.metrics import IS_EXPANDED, IS_MEMBER
from docweir.quality.report import summarize_checks
from docweir.quality.report_files import save_report
from docweir.readers.registry import READERS, choose_reader
from docweir.settings.model import Settings
from docweir.sources.access import DOC_ID_DIGITS, compute_doc_id, resolve_access
from docweir.sources.exclusions import ExclusionComparison, compare_exclusions, load_excluded_keys, save_excluded_keys
from docweir.sources.local import DirectoryEntry, decode_path, walk_directory
from docweir.stages.context import RunContext
from docweir.stages.materialization import Stage, StageOutput, StageResult, finish_stage
from docweir.stages.per_file import IS_PENDING, apply_reason_column, map_distinct, set_terminal_status
from docweir.stages.raw_files.file_table import assign_formats, create_file_table
from docweir.stages.raw_files.members import compute_extraction_fingerprint, expand_containers, remove_stale_members
from docweir.stages.raw_files.metadata import assign_path_metadata
from docweir.storage.lake.partitioned_table import remove_damaged_partition
from docweir.utils.fingerprints import compute_fingerprint


@remove_damaged_partition()
def build_raw_files(context: RunContext) -> StageResult:
    """Scan the input. A blocking check stops the run here, before anything is deleted from the lake."""
    root, data = context.inputs.input, context.data
    data.validate_input_directory(root)
    scanned_at = time.time_ns()
    directories: list[bytes] = []
    entries = sorted(context.input_source.list_entries(directories.append), key=lambda entry: entry.path)
    files = create_file_table(context, entries)
    opened_files = files.filter(IS_PENDING)
    scan = context.input_source.identify_files(opened_files, scanned_at)
    files = files.join(scan.files, on="path", how="left", maintain_order="left")
    files = assign_formats(apply_reason_column(files, "io_error", FileStatus.FAILED, Asset.RAW_FILES))
    expansion = expand_containers(context, files)
    files = assign_path_metadata(context, expansion.files)
    files = _unify_identical_files(_assign_doc_ids(_assign_readers(context, files)))

    keys_file = data.root / "excluded_files.keys"  # outside the lake, so that it outlasts a rebuild
    exclusions = _compare_exclusions(context, files, keys_file, scanned_at)
    last_inputs = data.load_last_inputs()
    context.scan_evidence = ScanEvidence(
        _find_empty_directories(context, directories, entries),
        exclusions.previously_excluded_paths,
        is_new_input_directory=last_inputs is not None and last_inputs.input != root,
    )
    files = files.drop("name", "mtime", "ctime", "inode", "link_target", "prefix_hash")
    output = StageOutput(files, scan.hashed_count, scan.files.height - scan.hashed_count)
    result = finish_stage(context, RAW_FILES, output, can_stop=True)
    if result.is_saved:  # Only then, so that `ui` and `prune` do not repeat a mistyped command.
        data.save_last_inputs(context.inputs)
        save_excluded_keys(keys_file, exclusions.excluded_keys)
        context.input_source.remove_stale_copies(opened_files)
        remove_stale_members(context, expansion.planned_rows, files)
    else:  # The run will not reach `quality_report`, and the previous report must not be mistaken for its own.
        save_report(data.latest_report, summarize_checks(result.check_results))
        context.record_gate_result()
    return result


def sort_by_preference(files: pl.DataFrame) -> pl.DataFrame:
    """Sort the files so that an original comes before its copies, and an input file before any member."""
    ranks = pl.Series([rank_copy(decode_path(path)) for path in files["path"]], dtype=pl.Int64)
    return files.sort(IS_MEMBER, ranks, "path")


def _compare_exclusions(
    context: RunContext, files: pl.DataFrame, keys_file: Path, scanned_at: int
) -> ExclusionComparison:
    """Compare `files` with the content that the last run excluded. An object is identified by its ETag."""
    root, is_excluded = context.inputs.input, pl.col("reason") == SkipReason.EXCLUDED
    is_local_file = ~IS_MEMBER & isinstance(root, Path)
    etag_hash = pl.when(IS_MEMBER).then("prefix_hash").otherwise(pl.col("inode").cast(pl.String))
    return compare_exclusions(
        root if isinstance(root, Path) else Path(),
        files.filter(is_local_file, is_excluded)["path"],
        files.filter(is_local_file, IS_PENDING | IS_EXPANDED),
        files.filter(~is_local_file, IS_PENDING | IS_EXPANDED | is_excluded).with_columns(prefix_hash=etag_hash),
        load_excluded_keys(keys_file),
        context.data.lake / Asset.RAW_FILES / "prefix_hashes.cache",
        scanned_at,
    )


def _assign_readers(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Add `reader`, and skip the files that have none."""
    readers = map_distinct(
        files, ["format", "profile"], lambda format, profile: choose_reader(format, context.get_settings(profile))
    )
    files, has_no_reader = files.with_columns(reader=readers), pl.col("reader").is_null()
    return set_terminal_status(files, has_no_reader, FileStatus.SKIPPED, SkipReason.UNSUPPORTED_FORMAT, Asset.RAW_FILES)


def _assign_doc_ids(files: pl.DataFrame) -> pl.DataFrame:
    scoped = files.filter(IS_PENDING, pl.col("scope") != "").select("file_hash", "scope").unique()
    ids = scoped.with_columns(doc_id=pl.Series([compute_doc_id(*row) for row in scoped.iter_rows()], dtype=pl.String))
    files = files.join(ids, on=["file_hash", "scope"], how="left", maintain_order="left")
    doc_id = pl.coalesce("doc_id", pl.col("file_hash").str.head(DOC_ID_DIGITS))
    return files.with_columns(doc_id=pl.when(IS_PENDING).then(doc_id))


def _unify_identical_files(files: pl.DataFrame) -> pl.DataFrame:
    """Give identical files the format, reader and settings of the preferred path, so that they are read once."""
    copies = files.filter(IS_PENDING, pl.col("doc_id").is_duplicated())
    preferred = sort_by_preference(copies).unique("doc_id", keep="first")
    return files.update(preferred.select("doc_id", "format", "reader", "profile"), on="doc_id", include_nulls=True)


def _find_empty_directories(context: RunContext, directories: list[bytes], entries: list[DirectoryEntry]) -> list[str]:
    """Return the masked paths of the directories that have no document below them."""
    parents = {entry.path[: entry.path.rfind(b"/") + 1] for entry in entries if not entry.skip_reason}
    occupied = {parent[: slash.end()] for parent in parents for slash in re.finditer(b"/", parent)}
    names = [decode_path(directory) for directory in directories if directory and directory not in occupied]
    return context.mask_column(pl.Series(names, dtype=pl.String)).to_list()


def _compute_stage_fingerprint(settings: Settings) -> str:
    modules = [function.__module__ for function in (walk_directory, resolve_access, resolve_format)]
    formats = {name: reader.formats for name, reader in READERS.items()}
    by_path = [(variant.read.reader, compute_extraction_fingerprint(variant)) for variant in settings.list_variants()]
    override_paths = [override.paths for override in settings.overrides]
    values = [settings.input, settings.access, settings.metadata, settings.mask, override_paths, by_path, formats]
    return compute_fingerprint(modules, MASKING_LIBRARIES, values)


RAW_FILES = Stage(Asset.RAW_FILES, (), _compute_stage_fingerprint)
