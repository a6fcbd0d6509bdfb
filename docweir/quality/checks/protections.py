"""Checks that no file becomes visible to more readers by accident."""

from typing import Any

import polars as pl

from docweir.document.status import Asset, SkipReason
from docweir.quality.check import CheckContext, Measurement, QualityCheck, build_failing_items, select_failing_files
from docweir.quality.metrics import IS_EXPANDED
from docweir.settings.input import SHARED_TENANT, has_tenants
from docweir.sources.access import LOCAL_ONLY

_IS_READ = pl.col("status").is_null() | IS_EXPANDED
_DIRECTORY = pl.col("source").str.replace(r"[^/]*$", "")
_FILE_NAME = pl.col("source").str.extract(r"[^/]*$", 0)
_EXCLUSION_SETTINGS = {SkipReason.EXCLUDED: "input.exclude", SkipReason.NOT_INCLUDED: "input.include"}
_IS_UNSHARED = pl.col("tenant").ne_missing(SHARED_TENANT)
# A file's protections, such as ["tenant acme", "label local_only"].
_PROTECTIONS = pl.concat_list(
    pl.when(_IS_UNSHARED).then(pl.format("tenant {}", "tenant")),
    pl.when(_IS_UNSHARED).then(pl.lit("no sharing")),
    pl.col("labels").fill_null([]).list.eval("label " + pl.element()),
    pl.format("exclusion by {}", pl.col("reason").replace_strict(_EXCLUSION_SETTINGS, default=None)),
).list.drop_nulls()


def measure_lifted_protections(context: CheckContext) -> Measurement:
    """Count the settings and the files that are less protected than in the last release."""
    lifted = pl.concat([_find_lifted_settings(context), _find_less_protected_files(context)])
    return Measurement(lifted.height, select_failing_files(lifted, "cause"))


def measure_files_without_tenant(context: CheckContext) -> Measurement:
    """Count the files that no `access` rule gives a tenant, if any rule names one."""
    if not has_tenants(context.settings.access):
        return Measurement(0, applies=False)
    files = context.files.filter(_IS_READ, pl.col("tenant").is_null())
    return Measurement(files.height, select_failing_files(files, pl.lit("no rule under `access` gives it a tenant")))


def _find_lifted_settings(context: CheckContext) -> pl.DataFrame:
    """Return `source`, `file_hash` and `cause` for each protective setting that only the last release had."""
    causes: dict[str, str] = {}
    if (previous := context.previous_settings) is not None:
        current = context.settings.dump_public()
        lifted = sorted(_list_protective_settings(previous) - _list_protective_settings(current))
        causes = dict.fromkeys(lifted, "set for the last release, and not for this run")
        if 0 < (name_count := current["mask"]["names"]) < previous["mask"]["names"]:
            causes["mask.names"] = f"{name_count:,} names, where the last release had {previous['mask']['names']:,}"
    return build_failing_items(causes).drop("page")


def _list_protective_settings(settings: dict[str, Any]) -> set[str]:
    mask, rules = settings["mask"], settings["access"]
    is_set = {
        **{f"mask.{kind}": action == "mask" for kind, action in mask.items()},
        **{f"mask.patterns: {pattern['name']}": pattern["action"] == "mask" for pattern in mask["patterns"]},
        "mask.names": mask["names"],
        "input.include": settings["input"]["include"],
        "input.exclude": settings["input"]["exclude"],
        "access: tenants": any(rule["tenant"] or rule["tenant_folder"] for rule in rules),
        "access: local_only": any(LOCAL_ONLY in rule["labels"] for rule in rules),
        **{f"access: restricted {label}": True for rule in rules if rule.get("restricted") for label in rule["labels"]},
    }
    return {name for name, value in is_set.items() if value}


def _find_less_protected_files(context: CheckContext) -> pl.DataFrame:
    """Return `source`, `file_hash` and `cause` for each file that lacks a protection that it had."""
    files = context.files.filter(_IS_READ)
    previously_excluded = files.filter(pl.col("path").is_in(context.scan.previously_excluded_paths))
    failures = [previously_excluded.with_columns(cause=pl.lit("input.exclude matched this content in the last run"))]
    previous_files = context.previous_files
    if previous_files is not None and (_has_protections(previous_files) or SHARED_TENANT in files["tenant"]):
        files, previous_files = (frame.with_columns(protections=_PROTECTIONS) for frame in (files, previous_files))
        new_paths = files.join(previous_files, on="source", how="anti")
        in_missing_directories = previous_files.filter(
            ~_DIRECTORY.is_in(context.files.select(_DIRECTORY).to_series().implode())
        )
        failures += [
            _compare_protections(files, previous_files, pl.col("source"), "this path"),
            _compare_protections(files.filter(pl.col("size") > 0), previous_files, pl.col("file_hash"), "this content"),
            # A file that was edited while its directory was renamed keeps only its name.
            _compare_protections(new_paths, in_missing_directories, _FILE_NAME, "a file of this name"),
        ]
    combined = pl.concat(frame.select("path", "source", "file_hash", "cause") for frame in failures)
    return combined.unique("path", keep="first").sort("source", "path").drop("path")


def _has_protections(files: pl.DataFrame) -> bool:
    is_protected = pl.col("tenant").is_not_null() | pl.col("labels").is_not_null()
    return not files.filter(is_protected | pl.col("reason").is_in(list(_EXCLUSION_SETTINGS))).is_empty()


def _compare_protections(files: pl.DataFrame, previous_files: pl.DataFrame, key: pl.Expr, subject: str) -> pl.DataFrame:
    """Return the `files` that are less protected than every previous file with an equal `key`, with a `cause`."""
    columns = ["key", "signature"]
    signature = pl.col("protections").list.join("\n")
    files, previous_files = (frame.with_columns(key=key, signature=signature) for frame in (files, previous_files))
    changed = files.join(previous_files, on=columns, how="anti").unique(columns).select(*columns, "protections")
    pairs = changed.join(previous_files.unique(columns).select("key", previous="protections"), on="key")
    lost = pl.col("previous").list.set_difference("protections").list.sort().list.join(", ")
    # The minimum is the empty string if any earlier file had no protection that this one lacks.
    weakened = pairs.group_by(columns).agg(lost=lost.min()).filter(pl.col("lost") != "")
    cause = pl.format(f"in the last release, {subject} had {{}}", "lost")
    return files.join(weakened, on=columns).with_columns(cause=cause)


CHECKS = [
    QualityCheck(
        "lifted_protections",
        Asset.RAW_FILES,
        "Settings and files that lost masking, an exclusion, a tenant or a label",
        "Check the config file and the input path, and whether a directory was renamed. "
        "If the change is intended, accept.",
        measure_lifted_protections,
        limit=0,
        severity="hold",
        unit="count",
        has_waivers=False,
    ),
    QualityCheck(
        "files_without_tenant",
        Asset.RAW_FILES,
        "Files with no tenant, where tenants are configured",
        "They are published with a null tenant, and no tenant's search finds them. Add an access rule or exclude them.",
        measure_files_without_tenant,
        limit=0,
        severity="warn",
        unit="count",
    ),
]
