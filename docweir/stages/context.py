"""The state that all stages of one run share."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from msgspec import Struct

from docweir.errors import LakeError
from docweir.masking import get_masker
from docweir.quality.acceptance import Acceptance, HeldRun, load_held_run, save_held_run
from docweir.quality.check import CheckEvaluation, CheckResult, ScanEvidence
from docweir.settings.model import Settings
from docweir.sources.containers.store import MemberStore
from docweir.sources.input_source import InputSource, create_input_source
from docweir.storage.data_directory import DataDirectory, RunInputs
from docweir.storage.decisions import Decisions, load_decisions
from docweir.storage.lake.catalog import FileCatalog, load_catalog
from docweir.storage.lake.partition_cache import PartitionCache
from docweir.storage.lake.partitioned_table import PartitionedTable
from docweir.storage.releases.store import Release, ReleaseStore
from docweir.tables.records import PublishedTable
from docweir.workers.pool import WorkerPool

if TYPE_CHECKING:
    from docweir.stages.materialization import StageResult


class ProgressListener:
    """Receives the progress of a run. This base class ignores it."""

    def on_lock_wait(self) -> None:
        """Handle the start of a wait for another run's lock on the lake."""

    def on_progress(self, asset: str, finished_count: int, task_count: int) -> None:
        """Handle the completion of some of an asset's tasks."""

    def on_stage_finished(self, result: "StageResult") -> None:
        """Handle the result of a stage."""


@dataclass
class RunContext:
    """One run's inputs, and the results that its stages pass to each other. A writer must hold the lock on `data`."""

    inputs: RunInputs
    data: DataDirectory
    settings: Settings
    pool: WorkerPool
    acceptance: Acceptance = field(default_factory=Acceptance)
    listener: ProgressListener = field(default_factory=ProgressListener)

    catalogs: dict[str, FileCatalog] = field(default_factory=dict)  # by asset
    evaluations: dict[str, list[CheckEvaluation]] = field(default_factory=dict)  # by asset
    scan_evidence: ScanEvidence = field(default_factory=ScanEvidence)
    published_tables: list[PublishedTable] | None = None  # selected once, for the report and the release
    held_by: list[CheckResult] = field(default_factory=list)  # the checks at which the run has stopped
    is_failure_notified: bool = False  # Independent stages may both fail, and the webhook is called once.
    stage_started_at: float = field(default_factory=time.perf_counter)
    _partition_cache: PartitionCache = field(default_factory=PartitionCache)
    _settings_by_profile: dict[str, Settings] = field(default_factory=dict)

    @cached_property
    def release_store(self) -> ReleaseStore:
        """The releases in the data directory."""
        return ReleaseStore(self.data.out)

    @cached_property
    def input_source(self) -> InputSource:
        """The input directory or bucket."""
        return create_input_source(self.inputs.input, self.settings.input, self.data.lake)

    @cached_property
    def member_store(self) -> MemberStore:
        """The extracted members of containers."""
        return MemberStore(self.data.lake / "containers" / "members")

    @cached_property
    def decisions(self) -> Decisions:
        """The content of `decisions.yaml` when it was first needed."""
        return load_decisions(self.data.decisions)

    @cached_property
    def previous_release(self) -> Release | None:
        """The release that was current when the run started."""
        return self.release_store.get_current()

    @cached_property
    def baseline(self) -> Release | None:
        """The release to compare with: the previous one, unless its report or file list is damaged."""
        try:
            return self.previous_release and self.previous_release.load_tables()
        except LakeError:
            return None

    @cached_property
    def previous_files(self) -> pl.DataFrame | None:
        """The files of the baseline or, without one, of the last scan."""
        previous = self.baseline or load_catalog(self.data.lake, "raw_files")
        return previous.files if previous else None

    @cached_property
    def last_held_run(self) -> HeldRun | None:
        """What the previous run reported, if it was held."""
        return load_held_run(self._held_run_file, self.previous_release.id if self.previous_release else None)

    @property
    def _held_run_file(self) -> Path:
        return self.data.lake / "held_run.json"

    def list_evaluations(self) -> list[CheckEvaluation]:
        """Return the evaluation of every check that this run has reached."""
        return [evaluation for evaluations in self.evaluations.values() for evaluation in evaluations]

    def record_gate_result(self) -> None:
        """Set `held_by` to the blocking checks, and store what a later `--accept` covers.

        Accepted checks are stored too, so that accepting this run does not withdraw them.
        """
        evaluations = self.list_evaluations()
        self.held_by = [evaluation.result for evaluation in evaluations if evaluation.result.is_blocking]
        failure_keys = {each.result.name: each.failure_keys for each in evaluations if each.failure_keys}
        held_run = HeldRun(self.previous_release.id if self.previous_release else None, failure_keys)
        save_held_run(self._held_run_file, held_run if self.held_by else None)

    def open_table(self, name: str, counts_type: type[Struct]) -> PartitionedTable:
        """Return the lake's table `name`, whose rows have the fields of `counts_type` as columns."""
        return PartitionedTable(self.data.lake / name, counts_type, self._partition_cache)

    def get_settings(self, profile: str) -> Settings:
        """Return the settings with the overrides of `profile` applied."""
        if profile not in self._settings_by_profile:
            self._settings_by_profile[profile] = self.settings.apply_profile(profile)
        return self._settings_by_profile[profile]

    def mask_column(self, texts: pl.Series) -> pl.Series:
        """Mask each string of a column, such as paths or error messages."""
        masker = get_masker(self.settings.mask)
        candidates = texts.filter(texts.str.contains(masker.hint)) if masker.hint else texts.drop_nulls()
        replacements = {text: masked for text in candidates.unique() if (masked := masker.mask_text(text)) != text}
        return texts.replace(replacements) if replacements else texts
