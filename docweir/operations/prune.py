"""Erase what remains after a run of deleted, renamed and excluded files, and of newly masked values.

An older release is kept only if it provably has nothing that the current one lacks. Searching it for erased names and
values would need a list of them, and could never show that none is left.
"""

import re
import shutil
from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from docweir.document.status import Asset
from docweir.errors import LakeError
from docweir.masking import Masker, get_masker
from docweir.quality.report import Report
from docweir.quality.report_files import load_report, render_report_files, save_report
from docweir.retrieval.mirror import purge_index
from docweir.stages.context import RunContext
from docweir.storage.data_directory import get_catalog_path
from docweir.storage.decisions import Decisions, save_decisions
from docweir.storage.releases.integrity import is_unmodified
from docweir.storage.releases.replace import replace_files
from docweir.storage.releases.store import Release
from docweir.storage.releases.tombstones import save_tombstones
from docweir.utils import atomic_io

# These assets only select and split text, so a change in their code or settings hides nothing.
_ASSETS_THAT_HIDE_NOTHING = (Asset.DEDUPED_DOCS, Asset.CHUNKS)
# `reason` differs once a page is rejected in review, and `status` once a file is.
_FILE_STATE = ["source", "file_hash", "status", "reason"]
# These checks accept questions, joins and contracts.
_CHECKS_WITHOUT_FILES = ("recall", "failed_joins", "unmatched_keys", "unused_contracts")
# The start of an accepted file's key: `<hash>`, or `<hash> under <terms>`
_FILE_HASH = re.compile(r"[0-9a-f]{64}")


class PrunePlan(NamedTuple):
    """What happens to each release."""

    erased_releases: list[Release]
    redacted_reports: list[tuple[Release, Report]]  # of the kept releases whose report names a missing file
    clean_release_ids: set[str]  # of the other kept releases


def plan_prune(context: RunContext) -> PrunePlan:
    """Classify the releases. Call it after a run that published, which has cleared the lake and the current release."""
    current, masker = context.release_store.get_release(), get_masker(context.settings.mask)
    plan = PrunePlan([], [], set())
    # In a copy that dereferenced the symlink, `current` is a second directory with the same release.
    for release in {
        release.directory: release for release in (*context.release_store.list_releases(), current)
    }.values():
        if release != current and not _is_subset(release, current):
            plan.erased_releases.append(release)
        elif (report := _redact_report(release.report, release.files, masker)) != release.report:
            plan.redacted_reports.append((release, report))
        else:
            plan.clean_release_ids.add(release.id)
    return plan


def apply_prune_plan(context: RunContext, plan: PrunePlan) -> None:
    """Apply `plan`, and erase from the latest report, the search index, the page images and the decisions."""
    files, masker = context.release_store.get_release().files, get_masker(context.settings.mask)
    save_tombstones(context.release_store)
    context.release_store.remove(plan.erased_releases)
    for release, report in plan.redacted_reports:
        replace_files(release, render_report_files(report))
    if latest_report := load_report(context.data.latest_report):
        save_report(context.data.latest_report, _redact_report(latest_report, files, masker))
    purge_index(context.data, context.settings)
    _remove_stale_files(context)
    if (decisions := _prune_decisions(context.decisions, files, masker)) != context.decisions:
        save_decisions(context.data.decisions, decisions)


def _is_subset(release: Release, current: Release) -> bool:
    """Return True if `release` was made from files of `current`, by the same readers, masking and access rules."""
    try:
        return (
            is_unmodified(release)
            and _get_protection_fingerprints(release) == _get_protection_fingerprints(current)
            and release.files.join(current.files, on=_FILE_STATE, how="anti", nulls_equal=True).is_empty()
        )
    except (LakeError, OSError):
        return False


def _get_protection_fingerprints(release: Release) -> dict[str, str]:
    fingerprints = release.manifest.code_version
    return {asset: value for asset, value in fingerprints.items() if asset not in _ASSETS_THAT_HIDE_NOTHING}


def _redact_report(report: Report, files: pl.DataFrame, masker: Masker) -> Report:
    """List only `files` in the checks on the scan, and mask their causes. The counts stay.

    These checks alone name paths and tenants of the release before.
    """
    sources = set(files["source"])

    def redact_check(check: dict[str, Any]) -> dict[str, Any]:
        entries = (entry for entry in check["files"] if entry["source"] in sources)
        return check | {"files": [entry | {"cause": masker.mask_text(entry["cause"])} for entry in entries]}

    checks = [redact_check(check) if check["asset"] == Asset.RAW_FILES else check for check in report["checks"]]
    return report | {"checks": checks}


def _remove_stale_files(context: RunContext) -> None:
    """Remove the page images, and the files that no run replaces: those of a crash or of a disabled index."""
    shutil.rmtree(context.data.page_images, ignore_errors=True)
    if not context.settings.index.store:
        get_catalog_path(context.data.lake, Asset.SEARCH_INDEX).unlink(missing_ok=True)
    for directory in (context.data.root, context.data.latest_report, *context.data.lake.glob("*/")):
        for file in directory.glob(f".*{atomic_io.TEMPORARY_SUFFIX}"):
            file.unlink(missing_ok=True)


def _prune_decisions(decisions: Decisions, files: pl.DataFrame, masker: Masker) -> Decisions:
    """Drop the decisions on files that left the input, and give the others their current masked path."""
    source_by_hash = dict(files.drop_nulls("file_hash").select("file_hash", "source").iter_rows())
    hashed_files = set(files.select("file_hash", "source").iter_rows())
    unopened_sources = set(files.filter(pl.col("file_hash").is_null())["source"])  # excluded, but still there

    def find_source(file_hash: str | None, stored_source: str) -> str | None:
        source = masker.mask_text(stored_source)
        if (file_hash, source) in hashed_files or source in unopened_sources:
            return source
        return source_by_hash.get(file_hash)

    def prune_entries(check_name: str, entries: dict[str, str]) -> dict[str, str]:
        if check_name in _CHECKS_WITHOUT_FILES:
            return {key: name for key, name in entries.items() if masker.mask_text(name) == name}
        pruned_entries = {}
        for key, stored_source in entries.items():
            file_hash = _FILE_HASH.match(key)
            if source := find_source(file_hash and file_hash[0], stored_source):
                pruned_entries[key if file_hash else source] = source
        return pruned_entries

    accepted = {
        name: pruned for name, entries in decisions.accepted.items() if (pruned := prune_entries(name, entries))
    }
    verdicts = [
        replace(verdict, source=source)
        for verdict in decisions.verdicts
        if (source := find_source(verdict.file_hash, verdict.source))
    ]
    return replace(decisions, accepted=accepted, verdicts=verdicts)
