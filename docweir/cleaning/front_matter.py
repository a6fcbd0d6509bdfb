"""YAML or TOML front matter at the start of a Markdown file."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

import msgspec
import yaml

from docweir.document.markup import format_heading, paragraph
from docweir.document.metadata import Metadata, create_metadata

# YAML between `---` lines (group 1), or TOML between `+++` lines (group 2).
_BLOCK = re.compile(r"(?s)---[ \t]*\n(.{1,50000}?)\n(?:---|\.\.\.)(?=[ \t]*(?:\n|\Z))|\+\+\+\n(.{1,50000}?)\n\+\+\+")
# `title: `, `"last updated": ` or `draft =`
_KEY = r"""["']?[\w$@.-]{1,60}(?: [\w-]{1,30})?["']? ?(?::(?:\s|$)|=)"""
_STARTS_WITH_KEY = re.compile(rf"(?:#.*\n|\n)*{_KEY}")
# A line that is not a key, a comment, a list item or the continuation of a value.
_PROSE_LINE = re.compile(rf"(?m)^(?![\s#\[\]}}'\"-]|$|{_KEY})")
_YAML_NULLS = ("~", "null", "Null", "NULL")
MAX_YAML_DEPTH = 20  # The parser's time is quadratic in the depth.


def find_end(text: str) -> int:
    """Return the end offset of the front matter, or 0 if `text` has none or only starts with a thematic break."""
    if not (block := _BLOCK.match(text)):
        return 0
    fields = block[1] or block[2]
    return block.end() if _STARTS_WITH_KEY.match(fields) and not _PROSE_LINE.search(fields) else 0


def to_markdown(front_matter: str) -> str:
    """Format the title and the description as Markdown, for a file that has no other content."""
    title, description = read_field("title", front_matter), read_field("description|summary", front_matter)
    return "\n\n".join(filter(None, [title and format_heading(title, 1), description and paragraph(description)]))


def read_metadata(front_matter: str) -> Metadata:
    """Return the top-level fields but the title whose value is a scalar or a list of scalars. Every scalar is a string.

    Of invalid YAML, the fields before the first error are returned.
    """
    fields: dict[str, str | list[str]] = {}
    if block := _BLOCK.match(front_matter):
        with suppress(yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
            fields.update(_iter_yaml_fields(block[1]) if block[1] else _iter_toml_fields(block[2]))
    return create_metadata({key: value for key, value in fields.items() if key.lower() != "title"})


def _iter_yaml_fields(text: str) -> Iterator[tuple[str, str | list[str]]]:
    """Yield the fields from the parser's events. Unlike loading, that neither recurses nor expands aliases."""
    depth, is_key, key = 0, True, ""
    items: list[str] | None = None  # of the sequence that is the current value; None if it has other content
    for event in yaml.parse(text, yaml.CBaseLoader):
        value: str | list[str] | None = None
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
            items = [] if depth == 2 and isinstance(event, yaml.SequenceStartEvent) else None
            if depth > MAX_YAML_DEPTH:
                return
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            depth, value = depth - 1, items
        elif isinstance(event, yaml.ScalarEvent):
            value = "" if not event.style and event.value in _YAML_NULLS else event.value
            if depth == 2 and items is not None:
                items.append(event.value)
        if depth == 1:
            if is_key:
                key = value if isinstance(value, str) else ""
            elif value:
                yield key, value
            is_key = not is_key


def _iter_toml_fields(text: str) -> Iterator[tuple[str, str | list[str]]]:
    for key, value in tomllib.loads(text).items():
        items = value if isinstance(value, list) else [value]
        if not any(isinstance(item, list | dict) for item in items):
            texts = [
                msgspec.json.encode(item).decode().strip('"') if not isinstance(item, str) else item for item in items
            ]
            yield key, texts if isinstance(value, list) else texts[0]


def read_field(key_pattern: str, front_matter: str) -> str | None:
    """Return the value of the first field whose key matches `key_pattern`, as one line.

    Parsing the whole block would be slower, and would fail on the many blocks that are not valid YAML or TOML.
    """
    if not (match := re.search(rf"(?mi)^(?:{key_pattern}) ?[:=](.*(?:\n[ \t]+\S.*)*)", front_matter)):
        return None
    value = match[1].strip()
    if value.startswith(("'", '"', ">", "|")):
        try:
            value = str(yaml.load(value, yaml.CBaseLoader))
        except yaml.YAMLError:
            value = value.strip("'\"")
    return " ".join(value.split()) or None
