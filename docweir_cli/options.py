"""The options and exit statuses that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from docweir.storage.data_directory import DataDirectory

EXIT_ERROR, EXIT_BAD_USAGE, EXIT_HELD = 1, 2, 3
DEFAULT_DATA = Path("data")
DEFAULT_CONFIG = Path("docweir.yaml")

DataOption = Annotated[Path, typer.Option("--data", metavar="DIR", help="The directory for the lake and the releases.")]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help=f"The settings; ./{DEFAULT_CONFIG} if it exists.")
]
AcceptOption = Annotated[
    bool, typer.Option("--accept", help="Accept the checks and files that the last held run reported.")
]
AcceptChecksOption = Annotated[
    list[str] | None,
    typer.Option("--accept-check", metavar="NAME", help="Accept this check, whichever files fail it. Repeatable."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def resolve_data_directory(path: Path) -> "DataDirectory":
    """Return the data directory that `--data` names."""
    from docweir.storage.data_directory import DataDirectory

    return DataDirectory(path.resolve())


def resolve_config_file(path: Path | None) -> Path | None:
    """Return the absolute path of `--config`, or of the default config file if it exists."""
    return (path or DEFAULT_CONFIG).resolve() if path or DEFAULT_CONFIG.exists() else None


def resolve_input_name(name: str, data: "DataDirectory") -> str:
    """Make an object's URL, or a path that the shell has completed, relative to the input. Keep any other name."""
    argument, root = Path(name), data.require_last_inputs().input
    if not isinstance(root, Path):
        return name.removeprefix(str(root))
    path = argument.parent.resolve() / argument.name
    is_path = argument.is_absolute() or os.path.lexists(argument)
    return path.relative_to(root).as_posix() if is_path and path.is_relative_to(root) else name
