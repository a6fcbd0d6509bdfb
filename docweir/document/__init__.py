"""The document model that all stages share.

A reader returns a `Reading`: pages of blocks. The blocks are then joined into a `Document`: one Markdown text, with
spans (the kind of each range) and source locations (the page and box of each range). Every later change is an `Edit`,
which shifts the spans and locations too, so a position is never recovered by searching the text.
"""

from docweir.document.chunks import Chunk, PageBox, TableFragment
from docweir.document.compose import compose_document
from docweir.document.edits import Edit, apply_edits
from docweir.document.pages import (
    UNTITLED,
    Block,
    Box,
    Figure,
    Kind,
    Page,
    PageStatus,
    Reading,
    Removal,
    Style,
    TableInfo,
)
from docweir.document.text import Document, SourceLocation, Span

__all__ = [
    "UNTITLED",
    "Block",
    "Box",
    "Chunk",
    "Document",
    "Edit",
    "Figure",
    "Kind",
    "Page",
    "PageBox",
    "PageStatus",
    "Reading",
    "Removal",
    "SourceLocation",
    "Span",
    "Style",
    "TableFragment",
    "TableInfo",
    "apply_edits",
    "compose_document",
]
