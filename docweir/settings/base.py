"""The base class and the validation helpers that all sections of the settings share."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

# For a field that accepts "off": YAML parses an unquoted `off` as false.
FALSE_AS_OFF = BeforeValidator(lambda value: "off" if value is False else value)
_PUBLIC_QUERY = re.compile(r"(?:api-version=[\w.-]+)?")  # Azure requires one such as api-version=2024-10-21


class Section(BaseModel):
    """A section of the settings. A field's docstring is its comment in the config file and its entry in the manual."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return {} if values is None else values  # None is a section whose lines are all commented out
        for key in values:
            if key not in cls.model_fields:
                raise ValueError(format_unknown_name("key", key, cls.model_fields))
        return values


def format_unknown_name(kind: str, name: object, valid_names: Iterable[str]) -> str:
    """Return an error message for the unknown `name` that suggests the most similar of `valid_names`."""
    nearest = get_close_matches(str(name), valid_names, n=1, cutoff=0)
    return f"unknown {kind} {name!r}; " + (f"the nearest valid one is {nearest[0]!r}" if nearest else "there are none")


def validate_endpoint_url(url: str, key_setting: str) -> None:
    """Raise ValueError unless `url` is an HTTP URL without a secret. `key_setting` names where a key belongs."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be a URL that starts with http:// or https://")
    if parts.username is not None or not _PUBLIC_QUERY.fullmatch(parts.query):
        raise ValueError(
            f"the URL is published, so it must have no user, password or query except api-version: use {key_setting}"
        )


def resolve_config_path(path: str | Path, info: ValidationInfo) -> Path:
    """Return `path` as an absolute path. A relative one starts at the directory of the config file."""
    return Path((info.context or {}).get("config_directory", ""), Path(path).expanduser()).resolve()
