"""`docweir run`."""

import os
from typing import Annotated

import typer

from docweir_cli.options import (
    DEFAULT_DATA,
    EXIT_HELD,
    AcceptChecksOption,
    AcceptOption,
    ConfigOption,
    DataOption,
    JsonOption,
    resolve_config_file,
    resolve_data_directory,
)


def run_pipeline(
    input: Annotated[str, typer.Argument(help="The directory of documents, or s3://BUCKET/PREFIX. It is only read.")],
    data: DataOption = DEFAULT_DATA,
    config: ConfigOption = None,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes; one per core by default.")] = None,
    accept: AcceptOption = False,
    accept_checks: AcceptChecksOption = None,
    reprocess: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Compute this file again.")] = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Compute the failed files again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Recompute what changed, check it, and publish it.

    Exit status: 0 published or unchanged, 1 error, 2 bad usage or config, 3 held by a check.
    """
    from docweir.workers.fork_server import start_fork_server

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads would compete with the workers.
    start_fork_server()  # It imports the per-file code on another core while this process imports Dagster.

    from docweir.operations.run import RunOptions
    from docweir.sources.locations import parse_input_location
    from docweir.storage.data_directory import RunInputs
    from docweir.storage.releases.store import ReleaseStore
    from docweir_cli.run_output import print_json_summary, print_summary, show_progress
    from pipeline_assets.runtime.execution import execute_pipeline_job

    inputs = RunInputs(parse_input_location(input), resolve_config_file(config))
    directory = resolve_data_directory(data)
    overrides = {"workers": {"count": workers}} if workers else {}
    options = RunOptions(overrides, accept, accept_checks or (), reprocess or (), retry_failed)
    with show_progress() as result:
        execute_pipeline_job(inputs, directory, options, result)
    current = ReleaseStore(directory.out).get_current()
    if as_json:
        print_json_summary(result, current)
    else:
        print_summary(result, current, data, accept=accept)
    raise typer.Exit(EXIT_HELD if result.status == "held" else 0)
