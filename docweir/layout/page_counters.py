"""Page numbers inside running headers and footers, and footers that follow the text at any height.

A page number is recognised by its offset from the page index, which is the same on consecutive pages.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from docweir.document import Block, Page, Style
from docweir.layout.captions import is_caption
from docweir.text.page_numbers import PAGE_COUNTER, PAGE_NUMBER_IN_HEADER, PREFIXED_PAGE_NUMBER, is_page_line

MAX_FOOTER_CHARS = 200
MAX_PREFIX_CHARS = 5  # No match of `_IDENTIFIER_PREFIX` is longer.
MIN_FOOTER_PAGES = 3  # Two pages can end with consecutive numbers by chance.
MAX_PAGE_STEP = 2  # Odd and even pages may have different footers.
MAX_FOOTER_SIZE_RATIO = 1.3  # Of the body's font size. Larger text is a heading.
SMALL_SIZE_RATIO = 0.95  # Of the body's font size.

# Matches the "12" of "Report 12", but no part of "3.5" or "1,200".
_INTEGER = re.compile(r"\d(?<![\d.,].)\d{0,4}(?![.,]?\d)")
# Matches the end of the text before a number that identifies something: "CP-", "Invoice No. ", "Room: " or "编号：".
_IDENTIFIER_PREFIX = re.compile(r"(?:[A-Za-z][-_/]?|(?:[#№:：]|\b[Nn]o\.) ?)$")
# Matches the number of "Acme | 12", "12 | Acme", "Acme - Page 12 of 80" or "招标文件 第12页".
_NUMBER_AT_END = re.compile(r"^\d{1,4} [|·•] |(?: [|·•–—-] |(?i:page) |第 ?)\d{1,4}(?: ?[页頁]| of \d+)?$")


def iter_counter_keys(text: str, page_index: int) -> Iterator[tuple[str, int]]:
    """Yield, for each number in `text` that may be a page number, the text around it and its offset from `page_index`.

    The text around it is empty if the form of `text` shows that the number is a page number.
    """
    for match in PAGE_NUMBER_IN_HEADER.finditer(text):
        yield "", int(match[1] or match[2]) - page_index
    is_only_number, is_prefixed = text.isdecimal() or is_page_line(text), PREFIXED_PAGE_NUMBER.fullmatch(text)
    for match in _INTEGER.finditer(text, 0, MAX_FOOTER_CHARS):
        before, offset = text[: match.start()], int(match[0]) - page_index
        if is_only_number or (is_prefixed and offset <= 1):  # "A-101" on page 1 is not the 101st page of appendix A.
            yield "", offset
        elif not _IDENTIFIER_PREFIX.search(before, len(before) - MAX_PREFIX_CHARS):
            yield "".join((before + text[match.end() :]).split()), offset


def is_page_number(text: str) -> bool:
    """Return True if `text` is only a page number, such as "12", "12 / 80", "F-12" or "Page 12"."""
    return bool(PAGE_COUNTER.fullmatch(text) or PREFIXED_PAGE_NUMBER.fullmatch(text)) or is_page_line(text)


def find_floating_footers(pages: Sequence[Page], body_style: Style) -> set[tuple[int, int]]:
    """Return the page index and block index of each lowest block of a page that counts the pages.

    A web page that is printed to PDF has its footer directly below the text, at a different height on each page.
    """
    groups: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for page_index, page in enumerate(pages):
        bottoms = [(block.box[3], index) for index, block in enumerate(page.blocks) if block.box]
        if len(bottoms) < 2:
            continue
        block_index = max(bottoms)[1]
        block = page.blocks[block_index]
        if _can_be_footer(block, body_style):
            for key in set(iter_counter_keys(block.text, page_index)):
                groups[key].append((page_index, block_index))
    return {position for group in groups.values() if _has_consecutive_pages(group) for position in group}


def _can_be_footer(block: Block, body_style: Style) -> bool:
    """Return True if `block` is one line that is a page number, or that has one at either end."""
    style, text = block.style, block.text
    if block.kind != "paragraph" or not style or style.row_count > 1 or len(text) > MAX_FOOTER_CHARS:
        return False
    if style.size > MAX_FOOTER_SIZE_RATIO * body_style.size or is_caption(text):
        return False
    if is_page_number(text):
        return True
    is_distinct = style.centered or style.size < SMALL_SIZE_RATIO * body_style.size
    return is_distinct and bool(_NUMBER_AT_END.search(text))


def _has_consecutive_pages(positions: Sequence[tuple[int, int]]) -> bool:
    max_distance = MAX_PAGE_STEP * (MIN_FOOTER_PAGES - 1)
    return any(
        last[0] - first[0] <= max_distance
        for first, last in zip(positions, positions[MIN_FOOTER_PAGES - 1 :], strict=False)
    )
