"""`docweir ui`."""

from typing import Annotated

import typer

from docweir.errors import ConfigError
from docweir_cli.options import DEFAULT_DATA, ConfigOption, DataOption, resolve_config_file, resolve_data_directory


def start_ui(
    input: Annotated[str | None, typer.Argument(help="The directory or s3:// URL; the last run's by default.")] = None,
    data: DataOption = DEFAULT_DATA,
    config: ConfigOption = None,
    port: Annotated[int, typer.Option(metavar="N", min=1, max=65535)] = 3000,
) -> None:
    """Serve the Dagster UI on this machine. The schedule and the sensors run with it."""
    from docweir.sources.locations import parse_input_location
    from docweir.storage.data_directory import RunInputs
    from pipeline_assets.runtime.dev_server import serve_ui

    directory = resolve_data_directory(data)
    last_inputs = directory.load_last_inputs()
    if not (input or last_inputs or (data / "input").is_dir()):
        raise ConfigError("name the directory of documents: docweir ui INPUT")
    location = parse_input_location(input or (str(last_inputs.input) if last_inputs else data / "input"))
    # A run from the UI must not lose the masking or the tenants that the last run had.
    inputs = RunInputs(location, resolve_config_file(config or (last_inputs and last_inputs.config)))
    print(f"docweir on {inputs.input}, with {inputs.config or 'default settings'}")
    print(f"Starting http://127.0.0.1:{port}/asset-groups/ (Ctrl-C stops it)", flush=True)
    raise typer.Exit(serve_ui(inputs, directory, port))
