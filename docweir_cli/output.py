"""Printing users' text safely."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docweir.document.published import PublishedChunk

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but tab and line feed


def escape_controls(text: str) -> str:
    r"""Write each control character like `\x1b`, so that a document or its name cannot control the terminal."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def format_citation(chunk: "PublishedChunk") -> str:
    """Return the chunk's source, pages, clause and section as one line."""
    first, last = chunk.page_start, chunk.page_end
    pages = "" if first is None else f", page {first}" if first == last else f", pages {first}-{last}"
    clause_label = str((chunk.metadata or {}).get("clause", ""))
    clause = "" if clause_label in chunk.section else f", {clause_label}"
    return f"{chunk.source}{pages}{clause}: {chunk.section}"


def print_json(value: object) -> None:
    """Print `value` as one line of UTF-8 JSON, whatever the terminal's encoding."""
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
