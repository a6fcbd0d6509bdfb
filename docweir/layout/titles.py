"""A document's title: the lines that have it on the first page, and the choice between them and the metadata."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from docweir.document import Block, Page, Style
from docweir.layout.emphasis import (
    CLEAR_EMPHASIS,
    STRONG_EMPHASIS,
    WEAK_EMPHASIS,
    get_font_size,
    has_same_font,
    have_same_center,
    is_prose,
    measure_emphasis,
    measure_gap,
)
from docweir.layout.heading_lines import MAX_HEADING_ROWS, MAX_LINE_GAP_EM
from docweir.layout.heading_text import (
    can_be_heading,
    is_form_field,
    is_long_sentence,
    is_parenthetical,
    is_postal_address,
    is_standard_title,
)
from docweir.layout.wrapping import join_wrapped_lines
from docweir.text.numbering import is_contents_entry, is_contents_title, parse_numbering
from docweir.text.scripts import HAN

MAX_TITLE_PAGES = 2  # Among the pages that have text. The first may have only a logo or a notice.
MAX_HALF_TITLE_BLOCKS = 5  # A page with more blocks and no title is not followed by a title page.
MAX_LEADING_BLOCKS = 20  # A letterhead, a file number, a date and the options of a form may precede the title.
MAX_LETTERHEAD_BLOCKS = 3  # With the address. A paper's title, author, affiliation and address are more.
MAX_TITLE_LEFT_RATIO = 0.55  # Of the page's width. A small line that starts further right is a stamp or a reference.
MIN_METADATA_TITLE_CHARS = 4
MAX_EDITION_CHARS = 20  # Such as "(Second edition)" below a title.
MAX_TITLE_LINE_GAP_EM = 1.7  # The lines of a title on a cover are up to double-spaced.
MIN_TITLE_LINE_SIZE_RATIO = 0.6  # To the title's largest line.

_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_UNSPACED_NUMBER = re.compile(rf"\d[{HAN}]")  # Matches the start of "1总则".
# Matches the number that an authority gives a notice or a standard: "水发〔2026〕7号" or "GB/T 1234.5—2026".
_REFERENCE_NUMBER = re.compile(
    r".{0,12}[〔\[【(（]\d{4}[〕\]】)）]\s?第?\d+\s?号|[A-Z][A-Z\d/ ]{1,12}\d[\d.]*[-—–]\d{4}$"
)
# Matches the legal form at the end of a company's name: "Acme, Inc.", "ACME CO., LTD." or "某某有限公司".
_LEGAL_FORM = re.compile(
    r"(?:\b(?i:inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|plc|gmbh|n\.v|s\.a)\.?|公司)$"
)
# Matches the caption under a form's field for a name, such as "(Name of applicant)".
_NAME_CAPTION = re.compile(r"(?i)\((?:\w+ )?name of ")


class TitleBlock(Struct, frozen=True):
    """The consecutive blocks that are a document's title."""

    page_index: int
    start: int  # Among the blocks of the page.
    end: int
    letterhead_end: int
    text: str  # It also has the lines elsewhere on the page that complete the title.


def extract_title(pages: Sequence[Page], metadata_title: str | None, body_style: Style) -> str | None:
    """Return `metadata_title` if the title page contains it, or else the text of the title block, or None.

    Metadata often has a file name, a letterhead, a fragment of the title, or the title of a document that was copied.
    """
    title_block = find_title_block(pages, body_style)
    page_title = title_block.text if title_block else None
    if not metadata_title or len(normalized := normalize_title(metadata_title)) < MIN_METADATA_TITLE_CHARS:
        return page_title
    if page_title and normalized in (complete := normalize_title(page_title)) and normalized != complete:
        return page_title
    if title_block:
        blocks = pages[title_block.page_index].blocks[title_block.letterhead_end :]
    else:
        blocks = next((page.blocks for page in pages if page.blocks), [])
    is_on_page = normalized in normalize_title("".join(block.text for block in blocks))
    return " ".join(metadata_title.split()) if is_on_page else page_title


def normalize_title(title: str) -> str:
    """Return the case-folded letters and digits of `title`, for comparison.

    The text of a page has ligatures, full-width digits and line breaks that metadata lacks.
    """
    return _NON_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", title)).casefold()


def find_title_block(pages: Sequence[Page], body_style: Style) -> TitleBlock | None:
    """Return the most prominent lines before the document's first sentence or section, other than a letterhead."""
    for page_index in islice((index for index, page in enumerate(pages) if page.blocks), MAX_TITLE_PAGES):
        blocks = [
            replace(block, kind="paragraph", text=block.text.lstrip("# ")) if block.kind == "heading" else block
            for block in pages[page_index].blocks[:MAX_LEADING_BLOCKS]
        ]
        size = pages[page_index].size
        start = int(_starts_with_contents_link(blocks))
        body_start = next((i for i in range(start, len(blocks)) if _starts_body(blocks[i], body_style)), None)
        if title_block := _select_title_block(page_index, blocks[:body_start], size[0] if size else inf, body_style):
            return title_block
        if body_start is not None or len(blocks) > MAX_HALF_TITLE_BLOCKS:
            break
    return None


def _starts_with_contents_link(blocks: Sequence[Block]) -> bool:
    """Return True if `blocks` start with a "Table of Contents" that is smaller than the line below it."""
    return len(blocks) > 1 and is_contents_title(blocks[0].text) and get_font_size(blocks[0]) < get_font_size(blocks[1])


def _starts_body(block: Block, body_style: Style) -> bool:
    """Return True for a sentence, or for the heading of a section, which a title cannot follow."""
    text = block.text
    if measure_emphasis(block, body_style) < CLEAR_EMPHASIS:
        return is_prose(block, body_style)
    numbering = parse_numbering(text)
    return bool(
        (numbering and numbering.title and can_be_heading(text))
        or _UNSPACED_NUMBER.match(text)
        or is_standard_title(text)
        or is_contents_title(text)
    )


def _select_title_block(
    page_index: int, blocks: Sequence[Block], page_width: float, body_style: Style
) -> TitleBlock | None:
    """Return the largest candidate with the lines around it. A company's name is completed by the document's type."""
    # The cover of a form may be scaled down to fit the page, so that even its bold lines are smaller than the body.
    is_form = any(_NAME_CAPTION.match(block.text) for block in blocks)
    min_emphasis = WEAK_EMPHASIS if is_form else CLEAR_EMPHASIS
    candidates = [
        index
        for index, block in enumerate(blocks)
        if _can_be_title(block)
        and (block.level or measure_emphasis(block, body_style) >= min_emphasis)
        and not _is_stamp(block, page_width, body_style)
    ]
    letterhead_end = _find_letterhead_end(blocks, candidates, body_style)
    if not (candidates := [index for index in candidates if index >= letterhead_end] or candidates):
        return None
    candidates.sort(key=lambda index: -get_font_size(blocks[index]))
    main = _extend_title(blocks, candidates[0], letterhead_end, body_style)
    others = [index for index in candidates if index not in main]
    parts = [main]
    if _is_company_name(blocks, main[-1]):
        if (index := next((index for index in others if not _is_company_name(blocks, index)), None)) is not None:
            parts.append(_extend_title(blocks, index, letterhead_end, body_style))
    elif (index := next((index for index in others if _has_name_caption(blocks, index)), None)) is not None:
        parts.insert(0, range(index, index + 1))
    indexes = dict.fromkeys(index for part in parts for index in part)
    text = join_wrapped_lines([" ".join(blocks[index].text.split()) for index in indexes])
    return TitleBlock(page_index, main.start, main.stop, letterhead_end, text)


def _can_be_title(block: Block) -> bool:
    text, style = block.text, block.style
    if block.kind != "paragraph" or not style or style.rotated or style.row_count > MAX_HEADING_ROWS:
        return False
    return (
        can_be_heading(text)
        and text[-1] not in ":："
        and not is_contents_title(text)
        and not (is_form_field(text) or is_long_sentence(text) or is_contents_entry(text) or parse_numbering(text))
    )


def _is_stamp(block: Block, page_width: float, body_style: Style) -> bool:
    """Return True for a small notice in the right corner, such as "CONFIDENTIAL"."""
    is_at_right = block.box is not None and block.box[0] > MAX_TITLE_LEFT_RATIO * page_width
    return is_at_right and measure_emphasis(block, body_style) < STRONG_EMPHASIS


def _find_letterhead_end(blocks: Sequence[Block], candidates: Sequence[int], body_style: Style) -> int:
    """Return the index after the letterhead, or 0 if the page has none.

    A letterhead is the first lines of the page, down to a postal address. It can also be one line above a reference
    number, if a prominent title is below the number.
    """
    if not candidates:
        return 0
    for index in range(candidates[0], min(len(blocks), candidates[0] + MAX_LETTERHEAD_BLOCKS)):
        if index > candidates[0] and not _is_next_line(blocks[index - 1], blocks[index], MAX_LINE_GAP_EM):
            break
        if is_postal_address(blocks[index].text):
            return index + 1
    if len(candidates) > 1 and _REFERENCE_NUMBER.match(blocks[number_index := candidates[0] + 1].text):
        later = (blocks[index] for index in candidates if index > number_index)
        if any(measure_emphasis(block, body_style) >= STRONG_EMPHASIS for block in later):
            return number_index + 1
    return 0


def _extend_title(blocks: Sequence[Block], index: int, min_index: int, body_style: Style) -> range:
    """Return the indexes of `blocks[index]` and of the lines above and below it that belong to the same title."""
    start, end = index, index + 1
    while start > min_index and _is_title_line(blocks, start - 1, index, body_style):
        start -= 1
    while end < len(blocks) and _is_title_line(blocks, end, index, body_style):
        end += 1
    return range(start, end)


def _is_title_line(blocks: Sequence[Block], index: int, main_index: int, body_style: Style) -> bool:
    """Return True if `blocks[index]` continues, upwards or downwards, the title around `blocks[main_index]`."""
    line, main, is_above = blocks[index], blocks[main_index], index < main_index
    above, below = (line, blocks[index + 1]) if is_above else (blocks[index - 1], line)
    if not (main.style and line.style and line.level in (0, main.level)):
        return False
    if not (_is_next_line(above, below) and have_same_center(main, line)):
        return False
    is_large = (
        line.style.size >= MIN_TITLE_LINE_SIZE_RATIO * main.style.size
        and measure_emphasis(line, body_style) >= STRONG_EMPHASIS
    )
    if is_parenthetical(line.text):
        return is_large and len(line.text) <= MAX_EDITION_CHARS
    if not _can_be_title(line):
        return False
    if is_above:
        return is_large or has_same_font(main.style, line.style)
    # A line below the title is an author if it is smaller, or if it is nearer to the affiliation below it.
    is_byline = any(
        get_font_size(following) < line.style.size and measure_gap(line, following) < measure_gap(above, line)
        for following in blocks[index + 1 : index + 2]
    )
    return has_same_font(main.style, line.style) and not is_byline


def _is_next_line(above: Block, below: Block, max_gap_em: float = MAX_TITLE_LINE_GAP_EM) -> bool:
    return measure_gap(above, below) <= max_gap_em * max(get_font_size(above), get_font_size(below))


def _is_company_name(blocks: Sequence[Block], index: int) -> bool:
    return bool(_LEGAL_FORM.search(blocks[index].text[-15:])) or _has_name_caption(blocks, index)


def _has_name_caption(blocks: Sequence[Block], index: int) -> bool:
    return index + 1 < len(blocks) and bool(_NAME_CAPTION.match(blocks[index + 1].text))
