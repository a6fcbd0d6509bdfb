"""A document as one Markdown text, with the kind and the source location of each range."""

from msgspec import Struct

from docweir.document.metadata import Metadata
from docweir.document.pages import Box, Kind, Removal, TableInfo


class Span(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The range of one block in the text. Spans are sorted and never overlap; only whitespace is between them."""

    kind: Kind
    start: int
    end: int
    level: int = 0
    table: TableInfo | None = None


class SourceLocation(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The page and box of a range of the text in the source file. Locations are sorted and never overlap."""

    start: int
    end: int
    page: int
    box: Box | None = None
    confidence: float | None = None


class Document(Struct, frozen=True):
    """The text of one file and its metadata. All offsets are indexes into `text`."""

    text: str
    spans: list[Span]
    locations: list[SourceLocation] = []  # empty in formats that have no pages
    removals: list[Removal] = []
    title: str | None = None
    page_sizes: dict[int, tuple[float, float]] = {}  # width and height by page number, in the unit of the boxes
    has_slides: bool = False  # if True, no chunk has text from two pages
    metadata: Metadata = {}  # from the file itself


def contains(text: str, substring: str) -> bool:
    """Return `substring in text`. Use it if the first character is rare: that alone is searched ten times as fast."""
    return substring[0] in text and substring in text
