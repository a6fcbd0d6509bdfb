"""Joining a table that continues across pages into one table with one header.

Each page keeps its own fragment of the table, so page citations remain exact.
"""

import re
from collections.abc import Container, Sequence
from itertools import takewhile
from operator import not_

from msgspec import Struct
from msgspec.structs import replace

from docweir.document import Block, Page, Removal, TableInfo
from docweir.document.table_header import split_cells
from docweir.layout.captions import is_caption
from docweir.layout.tables.cells import is_numeric
from docweir.layout.wrapping import ends_sentence, resolve_line_break, starts_item
from docweir.text.units import is_unit_line

REPEATED_HEADER_RULE = "strip_repeated_table_headers"
COLUMN_EDGE_TOLERANCE_PT = 4.0
MAX_CAPTION_CHARS = 200
MAX_TITLE_BLOCKS = 5  # Above a statement: the company, the title, the period, the audit status and the unit.
MAX_HEADER_ROWS = 6
MAX_JOINED_ROW_CHARS = 400  # A row this short stays in one chunk, which therefore cites both of its pages.
MIN_TABLE_BOTTOM_RATIO = 0.55  # Of the page height. A table that ends higher continues only under a repeated header.
# Matches "续表", "接上页", "Table 2 (continued)" or "Table 2 — continued".
_CONTINUATION_NOTICE = re.compile(
    r"(?i)^\W*(?:续上?表|续上页|接上[表页]|[续續])\W*$|^续表\s?\d|[(（]\s*(?:续|續|continued|cont\.|cont’d)\s*[)）]$|[—–-]\s?continued$"
)
_is_quantity = re.compile(r"\d[\d.,]* ?[^\W\d]{1,3}").fullmatch  # Matches a number with a unit: "8分" or "12 kg".


class PageBlock(Struct, frozen=True, gc=False):
    """A block with the index of its page."""

    page_index: int
    block: Block


def join_tables(items: Sequence[PageBlock], pages: Sequence[Page]) -> tuple[list[PageBlock], list[Removal]]:
    """Join continued tables and attach captions. Return the blocks and the removed headers and continuation notices."""
    result: list[PageBlock] = []
    removals: list[Removal] = []
    first_fragment: Block | None = None  # Of the most recent table.
    titles: set[str] = set()  # The texts directly above `first_fragment`.
    for item in items:
        page_index, block = item.page_index, item.block
        if block.kind != "table":
            result.append(item)
            continue
        notice_start = len(result) - _count_notices(result, page_index, titles)
        previous = result[notice_start - 1] if notice_start else None
        if (
            first_fragment
            and previous
            and previous.block.kind == "table"
            and previous.page_index == page_index - 1
            and (continuation := _split_continuation(first_fragment, previous.block, block, pages[page_index - 1]))
        ):
            header_rows, body_rows = continuation
            removed_texts = [*[notice.block.text for notice in result[notice_start:]], *header_rows]
            removals += [Removal(REPEATED_HEADER_RULE, text, pages[page_index].number) for text in removed_texts]
            previous_block, block = _join_fragments(previous.block, block, body_rows)
            result[notice_start - 1 :] = [PageBlock(previous.page_index, previous_block)]
        else:
            if caption := _find_caption(result):
                block = replace(block, table=replace(block.table or TableInfo(), name=caption))
            first_fragment = block
            titles = {above.block.text.lstrip("# ") for above in result[-MAX_TITLE_BLOCKS:]}
        result.append(PageBlock(page_index, block))
    return result, removals


def _count_notices(preceding: Sequence[PageBlock], page_index: int, titles: Container[str]) -> int:
    """Return how many of the last blocks of a page only say that a table continues, or repeat its `titles`."""
    candidates = [item.block for item in preceding[-MAX_TITLE_BLOCKS:] if item.page_index == page_index]
    has_notice = any(map(_is_continuation_notice, candidates))
    for block in candidates:
        text = block.text.lstrip("# ")
        # Without a notice, a repeated title may start another table of the same form. A repeated unit does not.
        if not (_is_continuation_notice(block) or (text in titles and (has_notice or is_unit_line(text)))):
            return 0
    return len(candidates)


def _is_continuation_notice(block: Block) -> bool:
    return (
        block.kind != "table"
        and len(block.text) < MAX_CAPTION_CHARS
        and bool(_CONTINUATION_NOTICE.search(block.text.lstrip("# ")))
    )


def _find_caption(preceding: Sequence[PageBlock]) -> str | None:
    """Return the table caption among the last two blocks. A line such as the unit may follow the caption."""
    for block in [item.block for item in reversed(preceding[-2:])]:
        if block.kind != "paragraph" or len(block.text) > MAX_CAPTION_CHARS:
            break
        if is_caption(block.text) and block.text[0] not in "Ff图圖":  # These start the caption of a figure.
            return block.text
    return None


def _split_continuation(
    first_fragment: Block, previous: Block, block: Block, previous_page: Page
) -> tuple[list[str], list[str]] | None:
    """Return the repeated header rows and the body rows of `block`, or None if it does not continue `previous`."""
    if not (first_fragment.style and block.style and previous.box and previous_page.size):
        return None
    rows, header_rows = block.text.split("\n"), first_fragment.text.split("\n", MAX_HEADER_ROWS + 1)
    del rows[1], header_rows[1]  # The Markdown delimiter rows.
    is_at_page_end = previous.box[3] >= MIN_TABLE_BOTTOM_RATIO * previous_page.size[1]
    if not any(split_cells(rows[0])):  # Rows of amounts without a header. Their text does not show the column edges.
        has_same_columns = len(block.style.column_edges) == len(first_fragment.style.column_edges)
        return ([], rows[1:]) if has_same_columns and is_at_page_end and len(rows) > 1 else None
    repeated_count, tier_count = 0, (first_fragment.table or TableInfo()).header_row_count
    for row, header_row in zip(rows[:-1], header_rows[:-1] or header_rows, strict=False):
        if row != header_row or (repeated_count >= tier_count and _has_numeric_data(row)):  # Repeated numbers are data.
            break
        repeated_count += 1
    if repeated_count:
        return rows[:repeated_count], rows[repeated_count:]
    columns = _match_columns(first_fragment.style.column_edges, block.style.column_edges)
    if columns is None or not is_at_page_end:
        return None
    column_count = len(first_fragment.style.column_edges) - 1
    return [], rows if len(columns) == column_count else [_expand_row(row, columns, column_count) for row in rows]


def _has_numeric_data(row: str) -> bool:
    """Return True if `row` has a number other than a year."""
    return any(is_numeric(cell) and not (len(cell) == 4 and cell.isdigit()) for cell in split_cells(row))


def _match_columns(edges: Sequence[float], later_edges: Sequence[float]) -> list[int] | None:
    """Return the index in the first fragment of each column of a later one, or None if the columns differ.

    Facing pages shift a table horizontally, and merged cells may hide some of its edges.
    """
    shift = later_edges[0] - edges[0]
    indexes = [min(range(len(edges)), key=lambda index: abs(edges[index] + shift - x)) for x in later_edges]
    max_error = max(abs(edges[index] + shift - x) for index, x in zip(indexes, later_edges, strict=True))
    is_complete = indexes[-1] == len(edges) - 1 and len(set(indexes)) == len(indexes) > len(edges) / 2
    return indexes[:-1] if is_complete and max_error <= COLUMN_EDGE_TOLERANCE_PT else None


def _format_row(escaped_cells: Sequence[str]) -> str:
    return f"| {' | '.join(escaped_cells)} |"


def _expand_row(row: str, columns: Sequence[int], column_count: int) -> str:
    """Move the cells of `row` to the indexes `columns`, and leave the other columns empty."""
    cells = dict(zip(columns, split_cells(row), strict=True))
    return _format_row([cells.get(column, "") for column in range(column_count)])


def _join_fragments(previous: Block, block: Block, rows: list[str]) -> tuple[Block, Block]:
    """Return both fragments, with `block` reduced to `rows` and marked as continuing `previous`.

    If the page break split a row, the fragments meet inside its first split cell.
    """
    earlier_rows, newline, last_row = previous.text.rpartition("\n")
    upper, lower = split_cells(last_row), split_cells(rows[0])
    full_columns = previous.style.full_cell_columns if previous.style else ()
    is_body_row = last_row.startswith("| ") and not last_row.startswith("| --- |")
    if not (is_body_row and len(upper) == len(lower) and _is_split_row(upper, lower, full_columns)):
        return previous, replace(block, text="\n".join(_repeat_labels(previous, upper, rows)), separator="\n")
    split_column = next(column for column, cell in enumerate(lower) if cell)
    cell_start, separator = _resolve_cell_break(upper[split_column], lower[split_column], split_column in full_columns)
    later_cells = [
        "".join(_resolve_cell_break(upper[column], lower[column], column in full_columns)) + lower[column]
        for column in range(split_column + 1, len(lower))
    ]
    row_start = _format_row([*upper[:split_column], cell_start]).removesuffix(" |")
    row_end = _format_row([lower[split_column], *later_cells]).removeprefix("| ")
    return (
        replace(previous, text=earlier_rows + newline + row_start),
        replace(block, text="\n".join([row_end, *_repeat_labels(previous, upper, rows[1:])]), separator=separator),
    )


def _repeat_labels(previous: Block, last_row: Sequence[str], rows: Sequence[str]) -> list[str]:
    """Return `rows` with the merged labels of `last_row` in the empty cells in which they continue on the new page."""
    label_count = previous.style.merged_label_count if previous.style else 0
    result = list(rows)
    for index, row in enumerate(rows):
        cells = split_cells(row)
        label_count = len(list(takewhile(not_, cells[:label_count])))
        if not label_count or len(cells) != len(last_row):
            break
        result[index] = _format_row([*last_row[:label_count], *cells[label_count:]])
    return result


def _is_split_row(upper: Sequence[str], lower: Sequence[str], full_columns: Sequence[int]) -> bool:
    """Return True if `lower`, the first row of a page, contains only the ends of the cells of `upper`."""
    continued_columns = [column for column, cell in enumerate(lower) if cell]
    if not continued_columns or all(end or not start for start, end in zip(upper, lower, strict=True)):
        return False
    if any(upper[continued_columns[0] + 1 :]) and sum(map(len, (*upper, *lower))) > MAX_JOINED_ROW_CHARS:
        return False
    if lower[0] and (lower[0][-1] in ":：" or starts_item(".", lower[0]) or "：" in lower[0][:3]):
        return False  # The first cell is a new label.
    return all(
        upper[column]
        and not is_numeric(lower[column])
        and not is_numeric(upper[column])
        and not (_is_quantity(upper[column]) and _is_quantity(lower[column]))
        and (column in full_columns or (not lower[0] and "<br>" in upper[column]))
        for column in continued_columns
    )


def _resolve_cell_break(upper: str, lower: str, is_full: bool) -> tuple[str, str]:
    """Return the part of a cell before a page break, and the separator between it and `lower`."""
    if not lower:
        return upper, ""
    is_wrapped = is_full and not (ends_sentence(upper[-3:]) and starts_item(upper, lower))
    return resolve_line_break(upper, lower) if is_wrapped else (upper, "<br>")
