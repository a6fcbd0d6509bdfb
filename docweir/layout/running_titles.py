"""Lines at the top of a page that depend on its content: the name of a record, or a statement's or section's title."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from docweir.document import Block, Page, Style
from docweir.layout.page_counters import SMALL_SIZE_RATIO
from docweir.layout.sections.statements import is_statement_title
from docweir.layout.wrapping import ends_sentence
from docweir.text.page_numbers import PAGE_NUMBER_IN_HEADER

MAX_TITLE_BLOCK_INDEX = 2  # A running header and the name of a company may precede the title.
MAX_TITLE_CHARS = 150
MAX_RECORD_PAGE_RATIO = 0.7  # A line on more of the pages is the header of the whole document.
# Matches a label with its value, such as "Employee: Ada Byron" or "姓名：张三".
_FIELD = re.compile(r"[^\W\d][^\d:：]{0,24}(?:: |：)\s*\S")
# Matches "4. Leases (Continued)", "Leases - continued" or "四、租赁（续）". Group 1 is the title.
_CONTINUED_TITLE = re.compile(r"(?i)(.+?)[ ,–—-]*(?:[(（](?:continued|cont['’]d|续)[)）]|[,–—-] ?continued)")


def find_record_names(
    pages: Sequence[Page], header_positions: Iterable[tuple[int, int]], body_style: Style
) -> set[tuple[int, int]]:
    """Return those of `header_positions` that are the first copy of a name, such as that of the employee on a payslip.

    A position is a page index and a block index. A name is a field or has the size of body text, it is on consecutive
    pages only, and other pages have another name. The title of a chapter is not a name, because the body has it too.
    """
    positions_by_text: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for page_index, block_index in sorted(header_positions):
        block = pages[page_index].blocks[block_index]
        is_body_size = block.style and block.style.size >= SMALL_SIZE_RATIO * body_style.size
        if (is_body_size or _FIELD.match(block.text)) and not PAGE_NUMBER_IN_HEADER.search(block.text):
            positions_by_text[block.text].append((page_index, block_index))
    names = {
        positions[0]
        for text, positions in positions_by_text.items()
        if len(positions) <= MAX_RECORD_PAGE_RATIO * len(pages)
        and all(second[0] - first[0] == 1 for first, second in pairwise(positions))
        and not _is_in_body(text, pages, positions[0])
    }
    return names if len(positions_by_text) > 1 else set()


def find_statement_titles(pages: Sequence[Page], header_positions: Iterable[tuple[int, int]]) -> set[tuple[int, int]]:
    """Return those of `header_positions` that are the bold title of a financial statement on its first page."""
    titles = {
        (page_index, block.text): (page_index, block_index)
        for page_index, block_index in header_positions
        if (block := pages[page_index].blocks[block_index]).style
        and block.style.bold
        and is_statement_title(block.text, pages[page_index].blocks, block_index)
    }
    return {
        position
        for (page_index, text), position in titles.items()
        if (page_index - 1, text) not in titles and not _is_in_body(text, pages, position)
    }


def _is_in_body(text: str, pages: Sequence[Page], position: tuple[int, int]) -> bool:
    """Return True if another block on the page of `position` or on the page before it has about the same `text`."""
    page_index, block_index = position
    header, key = pages[page_index].blocks[block_index], _normalize_title(text)
    return any(
        block is not header and len(block.text) <= MAX_TITLE_CHARS and _normalize_title(block.text) == key
        for page in pages[max(page_index - 1, 0) : page_index + 1]
        for block in page.blocks
    )


def iter_continued_titles(pages: Sequence[Page]) -> Iterator[tuple[int, int]]:
    """Yield the page index and block index of each title that repeats an earlier one with "(continued)".

    The title of a continued table is left to the pass that joins tables.
    """
    titles: set[str] = set()
    indexed_page_count = 0
    for page_index, page in enumerate(pages):
        for block_index, block in enumerate(page.blocks[: MAX_TITLE_BLOCK_INDEX + 1]):
            match = _CONTINUED_TITLE.fullmatch(block.text) if len(block.text) <= MAX_TITLE_CHARS else None
            if match and not _starts_with_table(page.blocks[block_index + 1 :]):
                for earlier_page in pages[indexed_page_count:page_index]:  # Most documents need no index.
                    texts = [other.text for other in earlier_page.blocks if len(other.text) <= MAX_TITLE_CHARS]
                    titles.update(map(_normalize_title, texts))
                indexed_page_count = page_index
                if _normalize_title(match[1]) in titles:
                    yield page_index, block_index


def _starts_with_table(blocks: Sequence[Block]) -> bool:
    """Return True if a table comes before the first sentence of `blocks`. A subtitle or a unit may precede it."""
    first = next((block for block in blocks if block.kind == "table" or ends_sentence(block.text[-3:])), None)
    return first is not None and first.kind == "table"


def _normalize_title(text: str) -> str:
    return "".join(text.casefold().split())
