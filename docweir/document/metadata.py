"""The metadata of a document: a JSON object with its author, dates, tags and the like."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

Metadata = dict[str, Any]
Fields = Mapping[str, str | Sequence[str] | None]

# Every chunk repeats the metadata, so a file's own fields are limited to a few times the size of a chunk.
MAX_OWN_METADATA_CHARS = 2_000
_DATE_KEYS = ("created", "modified")
_TAG_SEPARATOR = re.compile(r"[,;，；、]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufeff]")


def create_metadata(fields: Fields) -> Metadata:
    """Return the non-empty `fields`, each value on one line. The longest are omitted to fit MAX_OWN_METADATA_CHARS."""
    metadata: Metadata = {}
    sizes = {}
    for raw_key, value in fields.items():
        values = list(filter(None, map(_to_one_line, [value] if isinstance(value, str) else value or ())))
        if values and (key := _to_one_line(raw_key)):
            metadata[key] = values[0] if isinstance(value, str) else values
            sizes[key] = len(key) + len(values) + sum(map(len, values))
    excess = sum(sizes.values()) - MAX_OWN_METADATA_CHARS
    for key in sorted(sizes, key=sizes.__getitem__, reverse=True) if excess > 0 else ():
        if excess > 0:
            excess -= sizes[key]
            del metadata[key]
    return metadata


def create_standard_metadata(fields: Mapping[str, str | None]) -> Metadata:
    """Return `create_metadata(fields)`, with the keywords in `tags` as a list and the dates in ISO 8601."""
    tags = [tag.strip() for tag in _TAG_SEPARATOR.split(fields.get("tags") or "")]
    dates = {key: _format_date(fields.get(key) or "") for key in _DATE_KEYS}
    return create_metadata({**fields, **dates, "tags": list(dict.fromkeys(tags))})


def map_metadata(value: Any, convert: Callable[[str, str], str], key: str = "") -> Any:
    """Replace each key, string and integer in `value` with `convert(text, key)`. An unchanged integer stays one."""
    if isinstance(value, dict):
        return {convert(name, ""): map_metadata(item, convert, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_metadata(item, convert, key) for item in value]
    if isinstance(value, str | int) and not isinstance(value, bool):
        converted = convert(str(value), key)
        return value if converted == str(value) else converted
    return value


def merge_metadata(*layers: Metadata | None) -> Metadata | None:
    """Merge `layers`, or return None if no field remains. A later value takes precedence, and null removes a key."""
    merged = {key: value for layer in layers if layer for key, value in layer.items()}
    return {key: value for key, value in merged.items() if value is not None} or None


def encode_metadata(metadata: Metadata | None) -> str | None:
    """Return `metadata` as JSON text for a Parquet column, or None if it is empty."""
    return msgspec.json.encode(metadata).decode() if metadata else None


def decode_metadata(text: str | None) -> Metadata | None:
    """Return the metadata that `encode_metadata` encoded."""
    return msgspec.json.decode(text, type=Metadata) if text else None


def _to_one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def _format_date(text: str) -> str:
    """Return a date and time with a `T` between them. Return any other text unchanged."""
    with suppress(ValueError):
        if ":" in text:
            return datetime.fromisoformat(text.strip()).isoformat(timespec="seconds")
    return text
