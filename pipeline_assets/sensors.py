"""The sensors that start a run when the input has changed, and when a run's process has died."""

import json
import time
from collections.abc import Iterator

import dagster as dg

from docweir.operations.webhook import notify_webhook
from docweir.settings.model import Settings
from docweir.settings.operation import AutomationSettings
from docweir.sources.input_source import compute_input_digest, create_input_source
from docweir.sources.locations import InputLocation
from docweir.storage.data_directory import DataDirectory
from docweir_resources import DATA_TAG
from pipeline_assets.jobs import docweir_pipeline
from pipeline_assets.schedules import has_queued_run

RESUMES_TAG = "docweir/resumes"
# A live run is without the lock only briefly at its start and its end, and it logs an event at both.
MAX_SILENT_SECONDS = 10
MAX_POLL_INTERVAL_SECONDS = 30


def create_input_sensor(location: InputLocation, data: DataDirectory, settings: Settings) -> dg.SensorDefinition:
    """Create the sensor. Its cursor has the input's latest digest, when it appeared, and the last one launched."""
    settle_seconds = settings.automation.settle_seconds

    @dg.sensor(
        job=docweir_pipeline,
        minimum_interval_seconds=min(settle_seconds, MAX_POLL_INTERVAL_SECONDS),
        default_status=dg.DefaultSensorStatus.RUNNING if settings.automation.watch else dg.DefaultSensorStatus.STOPPED,
    )
    def input_changed(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Starts a run once the input has changed and then stayed the same for a while."""
        previous_digest, changed_at, launched_digest = json.loads(context.cursor or "[null, 0, null]")
        digest = compute_input_digest(create_input_source(location, settings.input, data.lake))
        changed_at = changed_at if digest == previous_digest else time.time()
        is_due = digest != launched_digest and time.time() - changed_at >= settle_seconds
        context.update_cursor(json.dumps([digest, changed_at, digest if is_due else launched_digest]))
        if is_due and not has_queued_run(context.instance):
            return dg.RunRequest()
        return dg.SkipReason("Nothing has changed" if digest == launched_digest else "Waiting for the input to settle")

    return input_changed


def create_abandoned_runs_sensor(data: DataDirectory, settings: AutomationSettings) -> dg.SensorDefinition:
    """Create the sensor that recovers from the death of a run's process."""

    @dg.sensor(
        job=docweir_pipeline, minimum_interval_seconds=MAX_SILENT_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def abandoned_runs(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Fails a run whose process has died, which would block the queue, and starts a replacement."""
        for run in _find_abandoned_runs(context.instance, data):
            context.instance.report_run_failed(run, "Its process died. The next run continues where it stopped.")
            notify_webhook(settings, "failed", run.run_id)
            # A run that was canceled, started on the command line, or is itself a replacement is not replaced.
            if run.status == dg.DagsterRunStatus.STARTED and run.remote_job_origin and RESUMES_TAG not in run.tags:
                yield dg.RunRequest(run_key=run.run_id, tags={RESUMES_TAG: run.run_id})

    return abandoned_runs


def _find_abandoned_runs(instance: dg.DagsterInstance, data: DataDirectory) -> Iterator[dg.DagsterRun]:
    statuses = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    for run in instance.get_runs(dg.RunsFilter(statuses=statuses, tags={DATA_TAG: str(data.root)})):
        (latest_event,) = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        if time.time() - latest_event.timestamp > MAX_SILENT_SECONDS and not data.is_locked():
            yield run
