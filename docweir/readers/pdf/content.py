"""The interface of a PDF engine, and the page content that it extracts before layout."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from docweir.document import Figure
from docweir.document.pages import LinkedLine
from docweir.layout.lines import TextLine
from docweir.layout.rulings import Rulings
from docweir.readers.pdf.geometry import Frame

XFA_NOTE = "the PDF is an XFA form, of which only the fallback pages are read"


class LineGroup(NamedTuple):
    """The lines of a page that have one text direction, in the frame in which they are upright."""

    frame: Frame
    lines: list[TextLine]
    rulings: Rulings


class PageContent(NamedTuple):
    """The text of one page, and the measurements from which its status is decided."""

    view: Frame  # the page as a viewer displays it
    line_groups: list[LineGroup]  # the main direction first
    removals: list[tuple[str, str]]  # the rule and the removed text
    image_ratio: float  # of the page's area
    shape_count: int  # paths that are not rulings
    unmapped_text: str = ""  # the text in fonts that have no Unicode map
    has_lost_text: bool = False  # The page draws text, but the engine extracted none.
    has_hidden_text: bool = False  # pypdf must not read such a page, because it cannot detect hidden text.
    is_unchecked: bool = False  # pdfium cannot load the page, so it was not checked for hidden text.
    linked_lines: tuple[LinkedLine, ...] = ()  # with boxes in `view`
    figures: Sequence[Figure] = ()  # without their page number

    @property
    def line_texts(self) -> list[str]:
        """Return the text of each line, in all directions."""
        return [line.text for group in self.line_groups for line in group.lines]


class Bookmark(NamedTuple):
    """An entry of the document outline."""

    title: str
    level: int  # from 1
    page_index: int


class Engine(Protocol):
    """An open PDF."""

    page_count: int
    is_encrypted: bool

    def read_page(self, index: int) -> PageContent | None:
        """Return the content of the page at `index`, or None if the page is damaged."""

    def read_bookmarks(self, page_indices: range) -> list[Bookmark]:
        """Return the bookmarks that point to `page_indices`."""

    def read_title(self) -> str:
        """Return the title in the document's metadata, or an empty string."""

    def list_notes(self) -> list[str]:
        """Return a note for each kind of content in the file that is not read."""

    def close(self) -> None:
        """Close the file."""
