"""The items of a flow, and the log of what a reader omits from it."""

from msgspec import Struct, field

from docweir.document import Figure, Removal
from docweir.settings.ocr import ImageMode

BULLET = "-"
# Authors apply a heading style to whole paragraphs for its formatting. No real heading is this long.
MAX_HEADING_CHARS = 200
_FULL_WIDTH_PUNCTUATION = "、）．】："  # The glyphs include trailing space, so none is added after them.


class Paragraph(Struct, gc=False):
    """A paragraph, heading, list item or line of code, with the formatting that helps to classify it."""

    text: str
    level: int = 0  # the heading level; 0 for body text
    marker: str = ""  # the automatic number as it is displayed, or BULLET
    depth: int | None = None  # the list depth, from 0. Without a marker, the paragraph continues the previous item
    code: str | None = None  # the language if the text is code, or "" if it is unknown
    is_code_block: bool = False  # The code is a complete block, so it is not merged with adjacent code.
    bold: bool = False
    size: float = 0  # the font size in points; 0 if unknown
    is_title: bool = False
    is_note: bool = False  # a footnote. Within a list, it is deferred to the end of the list

    @property
    def line(self) -> str:
        """The marker followed by the text."""
        if not self.marker or not self.text:
            return self.text or self.marker
        return self.marker + ("" if self.marker[-1] in _FULL_WIDTH_PUNCTUATION else " ") + self.text


class Table(Struct, gc=False):
    """A table whose spans are resolved. The first row is the header."""

    rows: list[list[str]]
    caption: str | None = None


Item = Paragraph | Table


class ReaderLog(Struct):
    """Collects the removals, notes and images of one file while it is read."""

    image_mode: ImageMode = "ignore"
    removals: list[Removal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    image_count: int = 0
    page: int | None = None  # the number of the current slide
    figures: list[Figure] = field(default_factory=list)

    @property
    def needs_image_addresses(self) -> bool:
        """Return True if the reader must pass the address or the bytes of each image to `format_image`."""
        return self.image_mode != "ignore"

    def record_removal(self, rule: str, text: str) -> None:
        """Record that `rule` removed `text`, unless it is blank."""
        if text := text.strip():
            self.removals.append(Removal(rule, text, self.page))

    def add_note(self, note: str) -> None:
        """Add a note for the user, prefixed with the number of the current slide if there is one."""
        self.notes.append(note if self.page is None else f"slide {self.page}: {note}")
