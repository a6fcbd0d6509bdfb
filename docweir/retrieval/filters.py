"""Search filters. Each is a condition on whole files, so it is evaluated on a release's list of files."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec
import polars as pl

from docweir.document.metadata import decode_metadata
from docweir.errors import ConfigError
from docweir.settings.base import format_unknown_name
from docweir.utils.path_patterns import compile_patterns

_FORMAT_ALIASES = {"md": "markdown", "txt": "text", "htm": "html", "jpg": "jpeg", "tif": "tiff"}


class SearchFilters(NamedTuple):
    """The conditions that a file must meet. It meets one if it has any of the values, or if there are none."""

    path: tuple[str, ...] = ()  # patterns, as in the settings
    label: tuple[str, ...] = ()
    format: tuple[str, ...] = ()
    metadata: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a condition for each key


def parse_filters(filters: Mapping[str, Any]) -> SearchFilters:
    """Convert a mapping such as `{"format": "pdf", "metadata": {"year": [2023, 2024]}}`, or raise ConfigError."""
    if unknown_names := [name for name in filters if name not in SearchFilters._fields]:
        raise ConfigError(format_unknown_name("filter", unknown_names[0], SearchFilters._fields))
    if not isinstance(metadata := filters.get("metadata") or {}, Mapping):
        raise ConfigError(f"the filter metadata={metadata!r} must map keys to values")
    paths, labels, formats = (_parse_values(name, filters.get(name)) for name in ("path", "label", "format"))
    suffixes = [format.lower().removeprefix(".") for format in formats]
    return SearchFilters(
        paths,
        labels,
        tuple(_FORMAT_ALIASES.get(suffix, suffix) for suffix in suffixes),
        tuple((str(key), _parse_values(key, values)) for key, values in metadata.items()),
    )


def filter_files(files: pl.DataFrame, filters: SearchFilters) -> pl.DataFrame:
    """Return the rows of a release's `files` that meet all conditions."""
    if filters.format:
        files = files.filter(pl.col("format").is_in(filters.format))
    if filters.label:
        files = files.filter(has_any_label(filters.label))
    if filters.path:
        files = files.filter(pl.Series(map(compile_patterns(filters.path), files["source"]), dtype=pl.Boolean))
    if filters.metadata and "metadata" not in files.columns:  # a release of docweir 0.1.0
        return files.clear()
    for key, patterns in filters.metadata:
        matches = [text for text in files["metadata"].drop_nulls().unique() if _has_value(text, key, patterns)]
        files = files.filter(pl.col("metadata").is_in(matches))
    return files


def has_any_label(labels: tuple[str, ...]) -> pl.Expr:
    """Select the files that have at least one of `labels`."""
    return pl.col("labels").list.eval(pl.element().is_in(labels)).list.any().fill_null(False)


def _parse_values(name: str, values: Any) -> tuple[str, ...]:
    if values is None:
        return ()
    items = list(values) if isinstance(values, list | tuple | set | frozenset) else [values]
    # An empty list must not match everything: a caller may have computed it from a user's rights.
    if not items or not all(isinstance(item, str | int | float) for item in items):
        raise ConfigError(f"the filter {name}={values!r} must be a string or a number, or a non-empty list of them")
    return tuple(map(_format_scalar, items))


def _has_value(metadata_json: str, key: str, patterns: tuple[str, ...]) -> bool:
    """Compare as text in any letter case. A pattern that ends in `*` matches a prefix, as `2024-*` does a date."""
    values = [_format_scalar(value).casefold() for value in _iter_values(decode_metadata(metadata_json), key)]
    return any(
        value.startswith(pattern[:-1]) if pattern.endswith("*") else value == pattern
        for pattern in map(str.casefold, patterns or ("*",))
        for value in values
    )


def _iter_values(value: Any, key: str) -> Iterator[Any]:
    """Yield the scalars at `key`, in which dots may separate the keys of nested objects."""
    if isinstance(value, list):
        for item in value:
            yield from _iter_values(item, key)
    elif isinstance(value, dict):
        name, _, remainder = (key, "", "") if key in value else key.partition(".")
        yield from _iter_values(value.get(name), remainder)
    elif value is not None and not key:
        yield value


def _format_scalar(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
