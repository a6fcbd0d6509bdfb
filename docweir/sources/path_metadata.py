"""The metadata that a file gets from outside itself: from the `metadata` rules, and from its sidecar file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

import msgspec

from docweir.decoding import collect_encoding_issues, decode
from docweir.document.metadata import Metadata
from docweir.errors import FileError
from docweir.settings.metadata import MetadataRule
from docweir.utils.path_patterns import compile_patterns, normalize_name

SIDECAR_SUFFIX = ".metadata.json"
# Every chunk repeats the metadata. Amazon Bedrock, which has the same sidecar files, allows 10 kB.
MAX_SIDECAR_BYTES = 20_000
MAX_SIDECAR_DEPTH = 20
_BEDROCK_KEY = "metadataAttributes"
_URL_START = re.compile(r"(?i)[a-z][a-z\d+.-]*://")


def apply_metadata_rules(name: str, source: str, rules: Sequence[MetadataRule]) -> Metadata:
    """Return the values of the `rules` that match the path `name`. Placeholders get its masked form, `source`."""
    values = {key: value for rule in rules if compile_patterns(rule.paths)(name) for key, value in rule.values.items()}
    return {
        key: [_fill_template(item, source) for item in value]
        if isinstance(value, list)
        else _fill_template(value, source)
        for key, value in values.items()
    }


def list_sidecar_names(name: str) -> list[str]:
    """Return the possible paths of the sidecar of the file `name`, in order of precedence."""
    return list(dict.fromkeys(base + SIDECAR_SUFFIX for base in (name, name.removesuffix(PurePosixPath(name).suffix))))


def check_sidecar_size(size: int) -> None:
    """Raise FileError if a sidecar of `size` bytes is too large to read."""
    if size > MAX_SIDECAR_BYTES:
        raise FileError(f"the metadata sidecar has {size:,} bytes, over the limit of {MAX_SIDECAR_BYTES:,}")


def parse_sidecar(data: bytes) -> Metadata:
    """Return the JSON object in `data`, without Amazon Bedrock's wrappers. Raise FileError if it is not one."""
    with collect_encoding_issues() as issues:
        text = decode(data).text
    if issues:
        raise FileError(f"{issues[0]}; save the metadata sidecar as UTF-8")
    try:
        values = msgspec.json.decode(text, type=Metadata)
        is_too_deep = _measure_depth(values) > MAX_SIDECAR_DEPTH
    except msgspec.DecodeError as error:
        raise FileError(f"the metadata sidecar must be a JSON object: {error}") from error
    except RecursionError:
        is_too_deep = True
    if is_too_deep:
        raise FileError(f"the metadata sidecar is nested deeper than {MAX_SIDECAR_DEPTH} levels")
    if isinstance(attributes := values.get(_BEDROCK_KEY), dict):
        return {key: _unwrap_attribute(value) for key, value in attributes.items()}
    return values


def _measure_depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_measure_depth, value.values() if isinstance(value, dict) else value), default=0)


def _unwrap_attribute(attribute: Any) -> Any:
    """Return the value of `{"value": {"type": "STRING", "stringValue": "a"}}`, and any other attribute unchanged."""
    typed_value = attribute.get("value") if isinstance(attribute, dict) else None
    if not isinstance(typed_value, dict):
        return attribute
    return next((value for key, value in typed_value.items() if key.endswith("Value")), attribute)


def _fill_template(template: Any, source: str) -> Any:
    """Fill the placeholders of a string. In a URL, their values are percent-encoded."""
    if not isinstance(template, str) or not ("{" in template or "}" in template):
        return template
    *directories, name = map(normalize_name, source.split("/"))
    suffix = PurePosixPath(name).suffix
    values = {
        "path": "/".join([*directories, name]),
        "directory": "/".join(directories),
        "name": name,
        "stem": name.removesuffix(suffix),
        "extension": suffix.removeprefix("."),
        **{f"directory{number}": directory for number, directory in enumerate(directories, 1)},
    }
    if _URL_START.match(template):
        values = {key: quote(value) for key, value in values.items()}
    return template.format_map(defaultdict(str, values))
