"""Tables of contents: reading their entries, and finding the block that each entry names."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docweir.document import Block, markup
from docweir.layout.captions import is_caption
from docweir.layout.sections.model import get_plain_text, parse_section_number
from docweir.layout.titles import normalize_title

MIN_MATCHED_ENTRIES = 3  # This many entries must agree on the offset between page numbers and page indexes.
MAX_BLOCKS_BETWEEN_ENTRIES = 3  # Wrapped lines, and part titles without a page number.
MAX_PAGE_ERROR = 1  # A heading moves to the next page if the author did not update the table.
MAX_MATCHES_PER_ENTRY = 30  # A title such as "Summary" may be in every chapter.
MAX_TITLE_ROWS = 3
MAX_TITLE_CHARS = 250

# Matches a leader or a wide gap and a page number: ". . 14", "……(3)" or "  F-7". A paragraph may have several.
_PAGE_REFERENCE = re.compile(r"(?:[.．·•_-] ?[.．·•_-] {0,2}|[…⋯] {0,2}|  )[(（]?(?:[A-Z]-)?(\d{1,4})[)）]?(?= |$)")
_LAST_CELL_NUMBER = re.compile(r"\| (\d{1,4}) \|$")


class _Entry(NamedTuple):
    block_index: int
    title: str
    page_number: int


class ContentsMatch(NamedTuple):
    """The block that an entry names, and the left edge of the entry."""

    block_index: int
    indent: float


class Contents(NamedTuple):
    """A table of contents whose page numbers agree with the document."""

    block_indexes: range  # From its first to its last entry.
    matches: list[ContentsMatch]  # In document order.


def find_contents(blocks: Sequence[Block], page_indexes: Sequence[int]) -> list[Contents]:
    """Return the tables of contents. `page_indexes` has the page index of each block.

    A list qualifies by its page numbers alone, so it needs no title, and a price list with leaders does not qualify.
    """
    entry_lists = [entries for entries in _group_entries(blocks) if len(entries) >= MIN_MATCHED_ENTRIES]
    if not entry_lists:
        return []
    indexes_by_key = defaultdict(list)
    for index in range(entry_lists[0][-1].block_index + 1, len(blocks)):
        if _can_be_named(block := blocks[index]):
            for key in list_title_keys(get_plain_text(block)):
                indexes_by_key[key].append(index)
    return [
        Contents(range(entries[0].block_index, entries[-1].block_index + 1), matches)
        for entries in entry_lists
        if (matches := _match_entries(entries, indexes_by_key, blocks, page_indexes))
    ]


def list_title_keys(title: str) -> list[str]:
    """Return the normalized forms of `title`, with and without its section number."""
    numbering = parse_section_number(title)
    return list(filter(None, map(normalize_title, [title, numbering.title] if numbering else [title])))


def _can_be_named(block: Block) -> bool:
    style = block.style
    return block.kind == "heading" or bool(
        block.kind == "paragraph"
        and style
        and style.row_count <= MAX_TITLE_ROWS
        and len(block.text) <= MAX_TITLE_CHARS
        and block.text[-1] not in ".。；;，,:："
        and not style.rotated
    )


def _group_entries(blocks: Sequence[Block]) -> Iterator[list[_Entry]]:
    entries: list[_Entry] = []
    for index, block in enumerate(blocks):
        for title, page_number in _iter_block_entries(block):
            if entries and index - entries[-1].block_index > MAX_BLOCKS_BETWEEN_ENTRIES + 1:
                yield entries
                entries = []
            entries.append(_Entry(index, title.strip(), page_number))
    yield entries


def _iter_block_entries(block: Block) -> Iterator[tuple[str, int]]:
    """Yield the title and the page number of each line or table row of `block` that has both."""
    text = block.text
    if block.kind == "table":
        for row in text.split("\n"):
            if row[-3:-2].isdigit() and (match := _LAST_CELL_NUMBER.search(row, max(0, len(row) - 8))):
                cells = markup.CELL_BAR.split(row[: match.start()].replace("<br>", " "))
                yield " ".join(map(str.strip, cells)), int(match[1])
    elif text.rstrip(")）")[-1:].isdigit():
        start = 0
        for match in _PAGE_REFERENCE.finditer(text):
            yield text[start : match.start()], int(match[1])
            start = match.end()


def _match_entries(
    entries: Sequence[_Entry],
    indexes_by_key: dict[str, list[int]],
    blocks: Sequence[Block],
    page_indexes: Sequence[int],
) -> list[ContentsMatch]:
    """Return the block that has each entry's title on that entry's page. A heading takes precedence."""
    named_indexes = [_find_named_blocks(entry, indexes_by_key, entries[-1].block_index) for entry in entries]
    offset_counts = Counter(
        offset
        for entry, indexes in zip(entries, named_indexes, strict=True)
        for offset in {page_indexes[index] - entry.page_number for index in indexes}
    )
    offset, count = max(offset_counts.items(), key=lambda item: (item[1], -item[0]), default=(0, 0))
    if count < MIN_MATCHED_ENTRIES:
        return []
    indents: dict[int, float] = {}
    for entry, indexes in zip(entries, named_indexes, strict=True):
        ranked = [
            (blocks[index].kind != "heading", error, index)
            for index in indexes
            if (error := abs(page_indexes[index] - entry.page_number - offset)) <= MAX_PAGE_ERROR
            and index not in indents
        ]
        if ranked:
            box = blocks[entry.block_index].box
            indents[min(ranked)[-1]] = box[0] if box else 0
    return [ContentsMatch(*item) for item in sorted(indents.items())]


def _find_named_blocks(entry: _Entry, indexes_by_key: dict[str, list[int]], contents_end: int) -> list[int]:
    """Return the indexes after `contents_end` of the blocks that have the title of `entry`."""
    named_indexes: list[int] = []
    for key in () if is_caption(entry.title) else list_title_keys(entry.title):
        indexes = indexes_by_key.get(key, [])
        start = bisect_right(indexes, contents_end)
        named_indexes += indexes[start : start + MAX_MATCHES_PER_ENTRY]
    return named_indexes
