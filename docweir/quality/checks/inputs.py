"""Checks on the scan. They stop a run before it deletes rows, so an unmounted share cannot empty the corpus."""

import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from docweir.document.status import Asset
from docweir.quality.check import (
    CheckContext,
    Measurement,
    QualityCheck,
    build_failing_items,
    compute_ratio,
    select_failing_files,
)
from docweir.quality.containers import drop_unopened_members
from docweir.quality.metrics import IS_DOCUMENT

# Deleting fewer files than this is ordinary editing, even in a small input directory.
MIN_MISSING_FILES = 5


def measure_unlisted_directories(context: CheckContext) -> Measurement:
    """Count the directories that the scan cannot list."""
    directories = context.files.filter("unlisted")
    return Measurement(directories.height, select_failing_files(directories, "reason"), acceptable=False)


def measure_input_files(context: CheckContext) -> Measurement:
    """Count the input files. It applies only if the previous input had any."""
    had_files = context.previous_files is not None and not context.previous_files.filter(IS_DOCUMENT).is_empty()
    return Measurement(context.files.filter(IS_DOCUMENT).height, applies=had_files)


def measure_vanished_files(context: CheckContext) -> Measurement:
    """Measure the fraction of the previous input files that are missing."""
    if context.previous_files is None:
        return Measurement(0)
    previous_files = drop_unopened_members(context, context.previous_files).filter(IS_DOCUMENT)
    missing = _find_missing_files(context, previous_files)
    shares_no_file = context.previous_release is not None and missing.height == previous_files.height
    return Measurement(
        compute_ratio(missing.height, previous_files.height),
        select_failing_files(missing, pl.lit("no longer in the input directory")),
        applies=shares_no_file or not 0 < missing.height < MIN_MISSING_FILES,
    )


def measure_emptied_directories(context: CheckContext) -> Measurement:
    """Count the directories that had MIN_MISSING_FILES or more and are empty, like an unmounted share."""
    if context.previous_files is None or not context.scan.empty_directories:
        return Measurement(0)
    previous_files = context.previous_files.filter(IS_DOCUMENT)
    file_counts = _count_by_directory(previous_files["source"])
    missing_counts = _count_by_directory(_find_missing_files(context, previous_files)["source"])
    causes = {
        directory: f"empty; {missing_counts[directory]:,} of its {file_counts[directory]:,} files are missing"
        for directory in sorted(set(context.scan.empty_directories))
        if file_counts[directory] >= MIN_MISSING_FILES and missing_counts[directory]
    }
    return Measurement(len(causes), build_failing_items(causes))


def _find_missing_files(context: CheckContext, previous_files: pl.DataFrame) -> pl.DataFrame:
    """Return the `previous_files` that the scan found neither by hash nor by path."""
    missing = previous_files.join(context.files, on="file_hash", how="anti").sort("source", maintain_order=True)
    new_files = context.files.join(previous_files, on="file_hash", how="anti")
    if context.scan.is_new_input_directory:  # where an equal path with other content is another file
        new_files = new_files.filter(pl.col("file_hash").is_null())
    # Several paths can be equal once masked, so each new file at a path replaces only one earlier file.
    occurrence = pl.int_range(pl.len()).over("source").alias("occurrence")
    return missing.with_columns(occurrence).join(
        new_files.select("source", occurrence), on=["source", "occurrence"], how="anti", maintain_order="left"
    )


def _count_by_directory(paths: Iterable[str]) -> Counter[str]:
    """Count the paths below each directory, at any depth. The keys end with a slash."""
    return Counter(path[: slash.end()] for path in paths for slash in re.finditer("/", path))


_MISSING_INPUT_ADVICE = (
    "Check that the share is mounted and the path is correct. If the files were removed on purpose, accept."
)

CHECKS = [
    QualityCheck(
        "unlisted_folders",
        Asset.RAW_FILES,
        "Directories that cannot be listed",
        "Give docweir read permission, or exclude them with input.exclude. For S3, check the server and the keys.",
        measure_unlisted_directories,
        limit=0,
        severity="hold",
        unit="count",
        is_invariant=True,
    ),
    QualityCheck(
        "input_files",
        Asset.RAW_FILES,
        "Files in an input directory that had some before",
        _MISSING_INPUT_ADVICE,
        measure_input_files,
        limit=1,
        severity="hold",
        unit="count",
        minimum=True,
    ),
    QualityCheck(
        "vanished_files",
        Asset.RAW_FILES,
        "Previous input files that are missing",
        _MISSING_INPUT_ADVICE,
        measure_vanished_files,
        limit=0.5,
        severity="hold",
        has_waivers=False,
    ),
    QualityCheck(
        "emptied_directories",
        Asset.RAW_FILES,
        f"Directories that had {MIN_MISSING_FILES} or more files and are empty",
        _MISSING_INPUT_ADVICE,
        measure_emptied_directories,
        limit=0,
        severity="hold",
        unit="count",
        has_waivers=False,
    ),
]
