"""A heading with the evidence about its position in the hierarchy, and the parsing of its number."""

import re

from msgspec import Struct

from docweir.document import Block, Style
from docweir.text.numbering import Numbering, is_subordinate, parse_numbered_heading, parse_numbering
from docweir.text.scripts import HAN

FONT_SIZE_TOLERANCE = 0.06  # Sizes that differ by at most this ratio are the same size.

# Matches "Item 7", "ITEM 1A", "Item 5.02" or "Note 12". In unpaginated text these more often start a remark.
_NUMBERED_LABEL = re.compile(r"(?i)(item|note|unit|lesson|module)s?\s?(\d{1,2})(?:\.(\d\d)|([A-D]))?(?!\w|\.\d)")
# Matches the "Exhibit" of "Exhibit B", or the "Schedule" of "Schedule 2".
_ATTACHMENT_WORD = re.compile(r"(?i:exhibit(?= [a-z]\b)|schedule|attachment)(?= )")
_UNSPACED_NUMBER = re.compile(rf"\d\d?(?=[{HAN}])")
# Matches the end of "Leases (Continued)", "Leases - continued" or "租赁（续）".
_CONTINUATION_MARKER = re.compile(r"(?i)(?:[(（]\s?(?:continued|cont['’]?d?\.?|续|續)\s?[)）]|[-–—,]\s?continued)$")

_PREFACE_TITLE = re.compile(r"(?i)preface|foreword|前言|序言?")
# Matches a title without its spaces, such as "Preface", "ListofFigures" or "Signatures".
_TITLE_WITHOUT_SUBSECTIONS = re.compile(
    r"(?i)abstract|preface|foreword|listof\w+|(?:tableof)?contents|signatures?|powerofattorney"
    r"|摘要|前言|序言?|版权声明|.{0,2}目[录錄次]"
)
# A much faster test that rules out `parse_section_number` for most paragraphs.
starts_with_number = re.compile(
    r"[\d(（第附一二三四五六七八九十]|[A-Z]{1,5}[.．、]"
    r"|(?i:part|chapter|section|article|appendix|annex|item|note|unit|lesson|module|exhibit|schedule|attachment)"
).match


class Heading(Struct, eq=False):
    """A heading, or a candidate for one."""

    index: int  # Among all blocks of the document.
    page_index: int
    text: str  # Without the Markdown marker.
    style: Style
    declared_level: int  # In the file's outline or tags, or 0.
    numbering: Numbering | None
    is_title: bool = False  # True for the title of the document.
    is_exhibit: bool = False  # True for the label of a filed exhibit, which is a document of its own.
    is_listed: bool = False  # True if a table of contents names it.
    starts_page: bool = False  # True if at most a letterhead precedes it on its page.
    is_statement_title: bool = False  # True for the title of a page that has a financial statement.
    has_own_text: bool = True  # False if at most a few short lines are between it and the next heading.
    # The index of the previous and of the next heading in its sequence of numbers or of contents entries.
    predecessor: int | None = None
    successor: int | None = None
    first_subsection: int | None = None  # Its index, if the numbers identify it, as for "Chapter 3" and "3.1".

    @property
    def is_named(self) -> bool:
        """Return True if the heading has a number that names its unit, such as 第一章 or "Item 1"."""
        return bool(self.numbering and self.numbering.is_named)

    @property
    def starts_sequence(self) -> bool:
        """Return True if the heading has the first number of a sequence, such as 一、 or "Note 1", but not "3.1"."""
        return bool(self.numbering and self.numbering.ordinal == (1,))


def create_heading(index: int, page_index: int, block: Block, style: Style) -> Heading:
    """Return the heading that `block` is, or would be if it is still a paragraph."""
    text = get_plain_text(block)
    return Heading(index, page_index, text, style, block.level, parse_section_number(text))


def get_plain_text(block: Block) -> str:
    """Return the text of `block`, without the Markdown marker if it is a heading."""
    return block.text.partition(" ")[2] if block.kind == "heading" else block.text


def parse_section_number(text: str) -> Numbering | None:
    """Parse the number at the start of `text`. The ordinal of "Item 1A" is (1, 1)."""
    if match := _NUMBERED_LABEL.match(text):
        word, number, decimals, letter = match.groups()
        suffix = (int(decimals),) if decimals else (ord(letter.upper()) - ord("A") + 1,) if letter else ()
        return Numbering(f"{word.capitalize()} 1", (int(number), *suffix), text[match.end() :].lstrip(" .:-–—"))
    if match := _ATTACHMENT_WORD.match(text):
        return parse_numbering("Annex" + text[match.end() :])
    return parse_numbering(text) or _parse_unspaced_number(text)


def _parse_unspaced_number(text: str) -> Numbering | None:
    """Parse the number of "1范围", but not that of the quantity "3个月"."""
    match = _UNSPACED_NUMBER.match(text)
    return parse_numbered_heading(f"{match[0]} {text[match.end() :]}") if match else None


def is_subsection(outer: Numbering, inner: Numbering) -> bool:
    """Return True if the numbers show that `inner` is in `outer`, as 3.1 is in "Article III" and （一） in 二、."""
    is_prefix = len(outer.ordinal) < len(inner.ordinal) and inner.ordinal[: len(outer.ordinal)] == outer.ordinal
    return is_subordinate(outer, inner) or (outer.is_named and is_prefix)


def is_leaf_title(text: str) -> bool:
    """Return True for a title of front or back matter that has no subsections, such as "Contents"."""
    return bool(_TITLE_WITHOUT_SUBSECTIONS.fullmatch("".join(text.split())))


def is_preface_title(text: str) -> bool:
    """Return True for the title of a preface, which has subsections only in a book."""
    return bool(_PREFACE_TITLE.fullmatch("".join(text.split())))


def remove_continuation_marker(text: str) -> str:
    """Return `text` without a final "(Continued)" or （续）."""
    match = _CONTINUATION_MARKER.search(text, max(0, len(text) - 15))
    return text[: match.start()] if match else text


def compare_sizes(first: Style, second: Style) -> int:
    """Return 1 if `first` has the larger font, -1 if `second` has, or 0 within `FONT_SIZE_TOLERANCE`."""
    if abs(first.size - second.size) <= FONT_SIZE_TOLERANCE * max(first.size, second.size):
        return 0
    return 1 if first.size > second.size else -1
