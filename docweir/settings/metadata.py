"""The rules that give metadata to files by their path."""

import re
from string import Formatter

from pydantic import Field, JsonValue, field_validator

from docweir.settings.base import Section, format_unknown_name

PLACEHOLDERS = ("path", "directory", "name", "stem", "extension")
_NUMBERED_DIRECTORY = re.compile(r"directory[1-9]")


class MetadataRule(Section):
    """Adds `values` to the metadata of the files that match `paths`."""

    paths: tuple[str, ...] = Field(default=("*",), min_length=1)
    values: dict[str, JsonValue] = Field(min_length=1)

    @field_validator("values", mode="before")
    @classmethod
    def _convert_dates(cls, values: object) -> object:
        """Write the dates that YAML has parsed as text again."""
        import msgspec

        return msgspec.to_builtins(values, str_keys=True)

    @field_validator("values")
    @classmethod
    def _validate_templates(cls, values: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for value in values.values():
            for template in value if isinstance(value, list) else [value]:
                if isinstance(template, str):
                    _validate_template(template)
        return values


def _validate_template(template: str) -> None:
    try:
        fields = [field for field in Formatter().parse(template) if field[1] is not None]
    except ValueError:
        raise ValueError(f"{template!r} has an unmatched brace; write a literal one twice") from None
    for _, name, format_spec, conversion in fields:
        if format_spec or conversion or not (name in PLACEHOLDERS or _NUMBERED_DIRECTORY.fullmatch(name or "")):
            raise ValueError(format_unknown_name("placeholder", name, [*PLACEHOLDERS, "directory1"]))
