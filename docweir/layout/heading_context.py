"""A candidate for a heading, and tests of its position among the blocks around it."""

import re
from collections.abc import Sequence
from math import inf
from string import digits

from msgspec import Struct

from docweir.document import Block, Style
from docweir.layout.captions import is_caption
from docweir.layout.emphasis import (
    CLEAR_EMPHASIS,
    MIN_LARGER_SIZE_RATIO,
    MIN_PROSE_SIZE_RATIO,
    STRONG_EMPHASIS,
    has_same_font,
    has_sentences,
    is_prose,
    measure_gap,
)
from docweir.layout.heading_lines import MAX_LINE_GAP_EM
from docweir.layout.heading_text import (
    is_title_case,
)
from docweir.layout.wrapping import ends_sentence
from docweir.text.numbering import (
    Numbering,
    is_contents_entry,
    is_contents_title,
    is_successor,
    is_title_like,
    parse_numbering,
)

LOOKAHEAD_BLOCKS = 3  # A subheading and a note such as "(in tonnes)" may be between a heading and its content.
MARGIN_HEIGHT_RATIO = 0.085  # Running headers and footers are within this part of the page's height.
OUTER_MARGIN_HEIGHT_RATIO = 0.065  # The first line of the body seldom ends within this part.
MIN_MARGIN_GAP_EM = 1.5  # Between a running header and the body.
MAX_INDENT_EM = 5.0  # A label further to the right of the text below it is a column's header, or part of a figure.
MAX_CENTER_OFFSET_RATIO = 0.15  # Of the difference between the two indents to the width of the block below.
MIN_SPACE_ABOVE_EM = 0.4  # More than the gap between the lines of a paragraph.
MIN_SPACE_ABOVE_RATIO = 0.8  # To the space below. A line that is nearer to the text above belongs to that text.
MAX_SPACE_BELOW_EM = 2.5  # A larger gap contains an image.
MAX_ENTRY_GAP_EM = 1.5  # Between two entries of a table of contents.
MIN_CONTENT_BYTES = 16  # A shorter text may be a label in a figure.
MIN_SENTENCE_BYTES = 30
MIN_PASSAGE_ROWS = 3

_PAGE_NUMBER_AND_TAB = re.compile(r"\d+  ")  # Matches the start of a left page's header: "24  Ada Brook".
# Matches "List of Tables", "Figures" or "图目录", which may follow a table of contents.
_LIST_TITLE = re.compile(r"(?i)list of .*|(?:table of )?(?:contents|figures)|tables|boxes|illustrations|.*目 ?[录錄次]")


class PageMetrics(Struct, frozen=True, gc=False):
    """The properties of a page that its candidates share."""

    height: float
    max_font_size: float
    is_excerpt: bool  # The file has too few pages for repetition to identify its running headers.
    body_top: float  # Where the text starts on the document's full pages.


class Candidate(Struct, frozen=True, gc=False):
    """A short paragraph with its surroundings."""

    index: int  # Among all blocks of the document.
    block: Block
    style: Style
    numbering: Numbering | None
    previous: Block | None  # It may be on the previous page.
    following: Sequence[Block]  # Up to `LOOKAHEAD_BLOCKS`, which may be on the next page.
    starts_page: bool
    ends_page: bool
    page: PageMetrics

    @property
    def gap_above(self) -> float:
        """Return the white space above in em, or infinity at the top of a column."""
        if self.starts_page or not self.previous:
            return inf
        return measure_gap(self.previous, self.block) / self.style.size

    @property
    def gap_below(self) -> float:
        """Return the white space below in em, or infinity at the bottom of a column."""
        return inf if self.ends_page else measure_gap(self.block, self.following[0]) / self.style.size


def is_list_item(candidate: Candidate) -> bool:
    """Return True if the next or the previous block has the adjacent number in the same style."""
    if not (numbering := candidate.numbering):
        return False
    following = parse_numbering(candidate.following[0].text) if candidate.following else None
    previous = parse_numbering(candidate.previous.text) if candidate.previous else None
    return bool(
        (following and following.style == numbering.style and is_successor(numbering, following))
        or (previous and previous.style == numbering.style and is_successor(previous, numbering))
    )


def introduces_prose(candidate: Candidate, body_style: Style) -> bool:
    """Return True if sentences start directly below `candidate`, and are at least as near as the text above it."""
    gap_above, gap_below = candidate.gap_above, candidate.gap_below
    if gap_below > MAX_SPACE_BELOW_EM or gap_above < max(MIN_SPACE_ABOVE_EM, MIN_SPACE_ABOVE_RATIO * gap_below):
        return False
    first, *others = candidate.following
    if others and first.style and first.style.italic and candidate.style.italic and is_title_like(first.text):
        first = others[0]  # A subheading is between the heading and its text.
    if not (style := first.style) or first.text[0].islower() or (style.italic and candidate.style.italic):
        return False
    if first.kind != "paragraph" or style.size < MIN_PROSE_SIZE_RATIO * body_style.size:
        return is_prose(first, body_style)
    is_sentence = style.row_count > 1 or (first.text[-1] in ".:。：" and len(first.text.encode()) >= MIN_SENTENCE_BYTES)
    return has_sentences(first) or (is_sentence and not is_title_case(first.text) and "  " not in first.text)


def is_followed_by_content(candidate: Candidate, body_style: Style) -> bool:
    """Return True if one of the next blocks can be a section's content. None follows a label in a figure."""
    # A label with a colon introduces the next block. If that is another label, both are the empty fields of a form.
    for block in candidate.following[: 1 if candidate.block.text[-1] in ":：" else None]:
        if block.kind != "paragraph" or not (style := block.style) or is_prose(block, body_style):
            return True
        if style.size > MIN_LARGER_SIZE_RATIO * candidate.style.size and not candidate.numbering:
            return False  # A higher heading leaves the section empty.
        is_text = len(block.text.encode()) >= MIN_CONTENT_BYTES or block.text[-1] in ".。"
        if parse_numbering(block.text) or (is_text and not style.bold and not _has_same_style(candidate.style, style)):
            return True
    return False


def is_part_of_passage(candidate: Candidate) -> bool:
    """Return True if a long paragraph in the same style follows. A whole passage may be larger than the body text."""
    if candidate.ends_page or not (next_style := candidate.following[0].style):
        return False
    return (
        candidate.following[0].kind == "paragraph"
        and next_style.row_count >= MIN_PASSAGE_ROWS
        and _has_same_style(candidate.style, next_style)
        and bool(ends_sentence(candidate.following[0].text[-3:]))
        and not (candidate.style.bold and is_title_case(candidate.block.text))
    )


def is_column_header(candidate: Candidate) -> bool:
    """Return True if `candidate` is neither at the start of the next block nor centered."""
    if candidate.style.centered or candidate.gap_below == inf:
        return False
    block, below = candidate.block, candidate.following[0]
    if not (block.box and below.box) or has_sentences(below):
        return False
    left_indent, right_indent = block.box[0] - below.box[0], below.box[2] - block.box[2]
    is_centered = abs(left_indent - right_indent) < MAX_CENTER_OFFSET_RATIO * (below.box[2] - below.box[0])
    return left_indent > MAX_INDENT_EM * candidate.style.size and not is_centered


def is_subtitle(candidate: Candidate) -> bool:
    """Return True for a line in a regular font that is directly below a larger heading."""
    above = candidate.previous and candidate.previous.style
    return bool(
        above
        and above.size > candidate.style.size
        and candidate.gap_above < MAX_LINE_GAP_EM
        and not (candidate.style.bold or candidate.gap_below < candidate.gap_above)
    )


def is_between_contents_entries(candidate: Candidate) -> bool:
    """Return True for a line of a table of contents that has no page number of its own, such as a part's title."""
    if candidate.numbering and candidate.previous and candidate.gap_above < MAX_ENTRY_GAP_EM:
        previous_text = candidate.previous.text
        previous_numbering = parse_numbering(previous_text) if is_contents_entry(previous_text) else None
        if (
            previous_numbering
            and is_successor(previous_numbering, candidate.numbering)
            and "..." in previous_text.replace(" ", "")
        ):
            return True
    if not (candidate.previous and candidate.following and _has_page_number(candidate.following[0].text)):
        return False
    previous_text = candidate.previous.text
    return (is_contents_title(previous_text) or _has_page_number(previous_text)) and not _LIST_TITLE.fullmatch(
        candidate.block.text
    )


def continues_caption(candidate: Candidate) -> bool:
    """Return True if `candidate` is the next line of a caption."""
    previous = candidate.previous
    return bool(previous and is_caption(previous.text) and candidate.gap_above < MAX_LINE_GAP_EM)


def is_running_header(candidate: Candidate, emphasis: int) -> bool:
    """Return True for a line in the margin that repetition did not identify.

    The file may have too few pages. In a longer file, a header without emphasis may name each page's section.
    """
    style, box = candidate.style, candidate.block.box
    if not box or emphasis >= (STRONG_EMPHASIS if candidate.page.is_excerpt else CLEAR_EMPHASIS):
        return False
    if not candidate.page.is_excerpt and box[3] > candidate.page.body_top:
        return False
    margin = MARGIN_HEIGHT_RATIO * candidate.page.height
    if box[1] > candidate.page.height - margin:
        return candidate.ends_page and candidate.gap_above > MIN_MARGIN_GAP_EM
    if candidate.starts_page and not style.bold and _PAGE_NUMBER_AND_TAB.match(candidate.block.text):
        return True
    is_outermost = box[3] < OUTER_MARGIN_HEIGHT_RATIO * candidate.page.height
    is_section = candidate.numbering and candidate.numbering.style != "1" and (style.bold or not is_outermost)
    min_gap = 2 * MIN_MARGIN_GAP_EM if style.bold and not is_outermost else MIN_MARGIN_GAP_EM
    return box[3] < margin and min_gap < candidate.gap_below and not is_section


def _has_same_style(first: Style, second: Style) -> bool:
    return has_same_font(first, second) and first.font == second.font


def _has_page_number(text: str) -> bool:
    return text[-1].isdigit() and (is_contents_entry(text) or text.rstrip(digits).endswith("  "))
