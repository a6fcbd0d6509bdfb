"""The output of a reader: pages of Markdown blocks, before cleaning."""

from typing import Literal

from msgspec import Struct

from docweir.document.metadata import Metadata

# `markdown` and `plain` blocks have no known structure yet. Cleaning parses `markdown` and infers the structure of
# `plain`, so neither kind reaches the chunker.
Kind = Literal["heading", "paragraph", "list", "table", "code", "formula", "markdown", "plain"]
PageStatus = Literal["text", "scanned", "garbled", "blank"]

# Left, top, right, bottom, measured from the top left corner of the page as a viewer displays it.
Box = tuple[float, float, float, float]

# The title of a file whose headings name its sheets or records. Unlike None, it stops a heading becoming the title.
UNTITLED = ""


class Style(Struct, frozen=True, array_like=True, gc=False):
    """The typography of a block, kept for the layout passes that run on the whole document."""

    size: float
    bold: bool = False
    italic: bool = False
    font: str = ""
    row_count: int = 1  # the number of text lines
    indented: bool = False  # the first line is indented relative to the surrounding text
    centered: bool = False
    ends_at_margin: bool = False  # the last line reaches the margin, so the text may continue in another block
    rotated: bool = False  # the text direction differs from the page's
    column_edges: tuple[float, ...] = ()  # tables only: the left edge of each column, then the right edge of the last
    full_cell_columns: tuple[int, ...] = ()  # the columns in which the last row's last line fills the cell's width
    merged_label_count: int = 0  # the number of leading columns in which the last row's cell spans several rows


class TableInfo(Struct, frozen=True, omit_defaults=True, gc=False):
    """The metadata of a table that its Markdown does not contain."""

    name: str | None = None  # the caption, or the name of the sheet
    row_numbers: tuple[int, ...] = ()  # the source row number of each body row; empty if the rows count from 1
    header_row_count: int = 1  # the header rows after the first are below the `| --- |` row


class Block(Struct, frozen=True, omit_defaults=True, gc=False):
    """One heading, paragraph, list, table, code block or formula, or a range of unparsed text."""

    kind: Kind
    text: str  # Markdown, including its markers: the `#` of a heading, the fences of code
    level: int = 0  # the heading level; 0 for other kinds
    box: Box | None = None
    style: Style | None = None
    table: TableInfo | None = None
    confidence: float | None = None  # the OCR confidence; None if the text is not from OCR
    separator: str | None = None  # if set, this block continues the previous one, and is joined to it by this text
    removal_rule: str | None = None  # set by page layout on a block that document layout removes under this rule


class Link(Struct, frozen=True, array_like=True, gc=False):
    """The part of a hyperlink that is on one line."""

    url: str
    text: str
    start: int  # the number of letters and digits before `text` in the line


class LinkedLine(Struct, frozen=True, array_like=True, gc=False):
    """A line of a page with its links. They are added to the blocks after layout, which needs plain text."""

    text: str
    box: Box
    links: tuple[Link, ...]  # empty if the line only has the same text as a line with links


class Page(Struct, frozen=True, omit_defaults=True):
    """The blocks of one page or slide in reading order, or all blocks of a file that has no pages."""

    blocks: list[Block]
    number: int | None = None  # from 1; None in formats that have no pages
    size: tuple[float, float] | None = None  # width and height, in the unit of the boxes
    status: PageStatus = "text"
    linked_lines: tuple[LinkedLine, ...] = ()


class Removal(Struct, frozen=True, omit_defaults=True, gc=False):
    """Text that was removed from a document, and the rule that removed it."""

    rule: str
    text: str
    page: int | None = None
    offset: int | None = None  # the position of the removal in the document's current text


class Figure(Struct, frozen=True, omit_defaults=True, gc=False):
    """An embedded image, or a region of a PDF page with images or outlined text. Only OCR can read its text."""

    digest: str  # of its content; empty if that is unknown
    page: int | None = None
    box: Box | None = None  # only in a PDF; in other formats, a marker in the text gives the position
    short_side_pixels: int | None = None  # None for outlined text, and if it is unknown
    text_boxes: tuple[Box, ...] = ()  # the lines of the text layer that overlap `box`


class Reading(Struct, frozen=True, omit_defaults=True):
    """The pages and metadata that a reader extracted from one file."""

    pages: list[Page]
    title: str | None = None  # from the document's content or metadata, never from its file name
    encoding: str | None = None
    encrypted: bool = False
    removals: list[Removal] = []
    notes: list[str] = []  # messages about content that was not read, such as an attachment or a hidden sheet
    parts: int = 1  # a long file is read in this many parts, with one call of the reader for each
    is_chunkable: bool = True  # False for a spreadsheet over `sheets.max_chunked_mb`, which only yields tables
    encoding_issue: str | None = None  # why the decoded text may be mojibake; set by the reader's caller
    has_slides: bool = False  # True if the pages are slides, so that no chunk may have two
    figures: list[Figure] = []
    metadata: Metadata = {}  # from the file itself; the caller adds the document properties if this is empty

    @property
    def pages_needing_ocr(self) -> list[int]:
        """Return the numbers of the scanned and garbled pages."""
        return [page.number for page in self.pages if page.number and page.status in ("scanned", "garbled")]
