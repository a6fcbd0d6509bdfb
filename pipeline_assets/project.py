"""The Dagster definitions for one input, a directory or an `s3://` URL, and one data directory."""

import os
from pathlib import Path

import dagster as dg

from docweir.settings.model import Settings
from docweir.sources.locations import parse_input_location
from docweir.stages.context import ProgressListener
from docweir.stages.pipeline import list_stages, load_validated_settings
from docweir.storage.data_directory import DataDirectory, RunInputs
from docweir_resources import RUN_KEY, SETTINGS_KEY, RunListener, RunResource, SettingsResource
from pipeline_assets.assets.documents import chunks, deduped_docs, normalized_docs
from pipeline_assets.assets.ingestion import ocr_texts, page_texts, raw_files
from pipeline_assets.assets.lineage import create_lineage_sensor, file_lineage
from pipeline_assets.assets.publishing import quality_report, release, search_index
from pipeline_assets.assets.tables import typed_tables
from pipeline_assets.jobs import accept_and_publish, docweir_pipeline, reprocess_file
from pipeline_assets.schedules import create_schedule
from pipeline_assets.sensors import create_abandoned_runs_sensor, create_input_sensor

StrPath = str | os.PathLike[str]
_ASSETS = [
    raw_files,
    page_texts,
    ocr_texts,
    normalized_docs,
    deduped_docs,
    chunks,
    typed_tables,
    quality_report,
    release,
]


def build_definitions(input: StrPath, data: StrPath = "data", config: StrPath | None = None) -> dg.Definitions:
    """Return all of docweir's definitions, to serve as they are or to add to a project with `Definitions.merge`."""
    inputs = RunInputs(parse_input_location(input), Path(config).resolve() if config else None)
    data_directory = DataDirectory(Path(data).resolve())
    settings = load_validated_settings(inputs.config)
    automation = dg.Definitions(
        assets=[file_lineage],
        jobs=[accept_and_publish, reprocess_file],
        schedules=[create_schedule(settings.automation)] if settings.automation.cron else [],
        sensors=[
            create_lineage_sensor(data_directory, settings.automation),
            create_input_sensor(inputs.input, data_directory, settings),
            create_abandoned_runs_sensor(data_directory, settings.automation),
        ],
    )
    return dg.Definitions.merge(build_pipeline_definitions(inputs, data_directory, settings, RunListener()), automation)


def build_pipeline_definitions(
    inputs: RunInputs, data: DataDirectory, settings: Settings, listener: ProgressListener
) -> dg.Definitions:
    """Return what one run needs: the assets, their resources and the main job.

    Each asset's code version is its fingerprint, so the UI marks it as stale when a setting that it uses changes.
    """
    code_versions = {
        dg.AssetKey(stage.asset.value): stage.compute_fingerprint(settings) for stage in list_stages(settings)
    }
    assets = [*_ASSETS, search_index] if settings.index.store else _ASSETS
    run_settings = SettingsResource.configure_at_launch()
    return dg.Definitions(
        assets=dg.map_asset_specs(lambda spec: spec.replace_attributes(code_version=code_versions[spec.key]), assets),
        jobs=[docweir_pipeline],
        resources={
            SETTINGS_KEY: run_settings,
            RUN_KEY: RunResource.configure_at_launch(
                inputs=inputs, data=data, listener=listener, settings=run_settings
            ),
        },
    )
