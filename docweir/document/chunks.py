"""Chunks as the lake stores them. The release adds the fields that depend on the file's path: ids, source, tenant."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from docweir.document.pages import Box


class ChunkViolation(StrEnum):
    """An invariant that a document's chunks can violate. The value is the name of the check that reports it."""

    OVERSIZED = "oversized_chunks"
    INEXACT_OFFSETS = "inexact_offsets"
    UNCOVERED_TEXT = "text_in_no_chunk"
    INEXACT_PAGES = "inexact_pages"


class TableFragment(Struct, frozen=True, gc=False):
    """The table that a chunk belongs to, and the rows of it that the chunk contains."""

    name: str | None
    columns: list[str]
    first_row: int | None
    last_row: int | None


class PageBox(Struct, frozen=True, gc=False):
    """A bounding box and the number of its page."""

    page: int
    box: Box


class Chunk(Struct, frozen=True, omit_defaults=True, gc=False):
    """A range of a document's text with its citation. `text` may add a repeated table header or code fence."""

    kind: Literal["text", "table", "code"]
    text: str
    char_start: int
    char_end: int
    text_hash: str
    section: str | None = None  # the heading path; None before the first heading
    page_start: int | None = None
    page_end: int | None = None
    boxes: list[PageBox] | None = None
    ocr_confidence: float | None = None
    language: str | None = None
    table: TableFragment | None = None
    clause: str | None = None  # the number of its clause, or the range of its clauses
