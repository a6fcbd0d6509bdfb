"""Inference of a table's rows and columns from the alignment of its text, for tables with few rulings or none.

A text row is one line of type across the table. A table row consists of several text rows if its cells wrap.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from math import inf

from docweir.document import Block, Box
from docweir.layout.lines import Row, TextLine, compute_bounding_box, merge_row
from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.amounts import (
    has_formatted_amount,
    is_data_row,
    is_value,
    normalize_amounts,
)
from docweir.layout.tables.body_rows import build_body_rows
from docweir.layout.tables.cells import build_table_block, join_cell_lines
from docweir.layout.tables.column_names import build_column_names
from docweir.layout.tables.column_ranges import ColumnRanges
from docweir.layout.tables.header_rows import count_header_rows
from docweir.layout.tables.undrawn import has_page_body_cell

MIN_CELL_GAP_EM = 0.9  # Words are closer than this, even in justified text.
MIN_NAME_GAP_EM = 0.4  # Between the names of two columns. A word space is narrower.
MAX_SAMPLE_ROWS = 6  # The fullest rows of a body suffice to locate its columns.
MAX_WORD_GAP_EM = 6.0  # In a justified cell.
MIN_PROSE_WIDTH_EM = 25.0  # The label of a group of rows is shorter.
_ITEM_SYMBOLS = frozenset("•●▪☐☑")  # These belong to the text on their right, at any distance.


def group_into_cells(row: Row, boundaries: Sequence[Ruling] = ()) -> Row:
    """Merge the lines of `row` that only a word space separates, unless one of the vertical `boundaries` is between."""
    return row if len(row) == 1 else _merge_words(normalize_amounts(row), boundaries)


def _merge_words(row: Row, boundaries: Sequence[Ruling] = ()) -> Row:
    for previous, line in pairwise(row):  # Most rows have no narrow gap, and are returned unchanged.
        if line.left - previous.right < MIN_CELL_GAP_EM * line.size or previous.text in _ITEM_SYMBOLS:
            return _merge_adjacent(row, partial(_is_same_cell, boundaries))
    return row


def _is_same_cell(boundaries: Sequence[Ruling], previous: TextLine, line: TextLine) -> bool:
    if previous.text not in _ITEM_SYMBOLS and (
        line.left - previous.right >= MIN_CELL_GAP_EM * line.size or (is_value(line.text) and is_value(previous.text))
    ):
        return False
    left, right = previous.right - 2, line.left + 2
    return not any(left < x < right and top < line.bottom and line.top < bottom for x, top, bottom in boundaries)


def merge_justified_words(rows: list[Row]) -> list[Row]:
    """Merge the widely spaced words of justified cells. Unlike a column gap, their gap has text above or below it."""
    lefts = sorted([cell.left for row in rows for cell in row])
    rights = sorted([cell.right for row in rows for cell in row])
    min_covering_cells = max(2, len(rows) // 8)

    def is_word_gap(previous: TextLine, cell: TextLine) -> bool:
        if cell.left - previous.right > MAX_WORD_GAP_EM * cell.size or is_value(cell.text) or is_value(previous.text):
            return False
        sample_xs = range(int(previous.right) + 1, int(cell.left) + 1, 2)
        for x in sample_xs:
            if bisect_left(lefts, x) - bisect_left(rights, x) < min_covering_cells:
                return False
        return len(sample_xs) > 1

    return [_merge_adjacent(row, is_word_gap) if len(row) > 1 else row for row in rows]


def _merge_adjacent(row: Row, should_merge: Callable[[TextLine, TextLine], bool]) -> Row:
    starts = [index for index in range(1, len(row)) if not should_merge(row[index - 1], row[index])]
    if len(starts) == len(row) - 1:
        return row
    return [merge_row(row[start:end]) for start, end in pairwise([0, *starts, len(row)])]


def build_aligned_table(rows: Sequence[Row], rulings: Rulings, box: Box | None = None) -> Block | None:
    """Build a table from text rows. Return None if it would have fewer than two rows or two columns, or is prose."""
    text_rows = [normalize_amounts(row) for row in rows]
    rows = merge_justified_words(_group_rows_into_cells(text_rows, rulings.vertical))
    if len(rows) < 2:
        return None
    lines = [line for row in rows for line in row]
    box = box or compute_bounding_box(lines)
    inner_rulings = [ruling for ruling in rulings.horizontal if box[1] < ruling.position < box[3]]
    has_ruling_above = [False, *(_has_ruling_between(above, below, inner_rulings) for above, below in pairwise(rows))]
    body_start = count_header_rows(rows, inner_rulings)
    body_rows = rows[body_start:]
    header_rows = _group_header_cells(text_rows[:body_start], body_rows)
    # The other header rows may have labels that span columns, which must not become columns.
    columns = ColumnRanges([*sorted(header_rows, key=len)[-1:], *body_rows], header_rows)
    if len(columns) < 2 or _is_interleaved_with_prose(rows, columns):
        return None
    table_rows = build_body_rows(body_rows, has_ruling_above[body_start:], columns)
    if len(inner_rulings) < 2 and has_page_body_cell(table_rows, len(rows)):
        return None
    texts = [
        [
            join_cell_lines(cells[column], right) if column in cells else ""
            for column, right in enumerate(columns.rights)
        ]
        for cells in table_rows
    ]
    # A first row of amounts must not name the columns, so such a table gets an empty header.
    if header_rows or _starts_with_amounts(rows):
        texts.insert(0, build_column_names(header_rows, columns, inner_rulings))
    if len(texts) < 2:
        return None
    inner_edges = [(right + left) / 2 for right, left in zip(columns.rights, columns.lefts[1:], strict=False)]
    return build_table_block(texts, [box[0], *inner_edges, box[2]], box, lines)


def _is_interleaved_with_prose(rows: Sequence[Row], columns: ColumnRanges) -> bool:
    """Return True if paragraphs cross all `columns` between the split rows, as with dated headings or form blanks."""
    min_right = columns.lefts[-1]
    prose_count = sum(
        first.left < columns.rights[0] and first.right > max(min_right, first.left + MIN_PROSE_WIDTH_EM * first.size)
        for first, *_ in rows
    )
    split_count = sum(len(row) > 1 for row in rows)
    return prose_count > 1 and 3 * prose_count >= split_count and not any(map(has_formatted_amount, rows))


def _group_header_cells(text_rows: Sequence[Row], body_rows: Sequence[Row]) -> list[Row]:
    """Group the lines of a header by the columns below them. Adjacent names are often as close as two words."""
    columns = ColumnRanges(sorted(body_rows, key=len)[-MAX_SAMPLE_ROWS:] if text_rows else [], text_rows)

    def is_same_cell(previous: TextLine, line: TextLine) -> bool:
        gap_em = (line.left - previous.right) / line.size
        if gap_em < MIN_CELL_GAP_EM:
            return gap_em < MIN_NAME_GAP_EM or columns.find_column(previous) == columns.find_column(line)
        first, last = columns.find_span(line)
        return first == last and columns.find_span(previous) == (first, last) and gap_em < MAX_WORD_GAP_EM

    return [_merge_adjacent(row, is_same_cell) for row in text_rows]


def _starts_with_amounts(rows: Sequence[Row]) -> bool:
    row = next((row for row in rows if len(row) > 1), rows[0])
    return is_data_row(row) and has_formatted_amount(row[1:])


def _group_rows_into_cells(text_rows: Sequence[Row], vertical: Sequence[Ruling]) -> list[Row]:
    """Group each row into cells. An x at which most rows start a cell is a boundary, however close the text is."""
    cell_rows = [_merge_words(row) for row in text_rows]
    split_rows = [cells for cells in cell_rows if len(cells) > 1]
    start_counts = Counter([round(cell.left) for cells in split_rows for cell in cells[1:]])
    inferred = [Ruling(x, -inf, inf) for x, count in start_counts.items() if count >= max(2, len(split_rows) / 2)]
    return [
        cells if len(cells) == len(row) else _merge_words(row, [*vertical, *inferred])
        for row, cells in zip(text_rows, cell_rows, strict=True)
    ]


def _has_ruling_between(above: Row, below: Row, rulings: Sequence[Ruling]) -> bool:
    """Return True if a horizontal ruling separates the first cells of two rows."""
    upper, lower = above[0], below[0]
    first = bisect_left(rulings, ((upper.top + upper.bottom) / 2,))
    last = bisect_left(rulings, ((lower.top + lower.bottom) / 2,))
    x = min(upper.right, lower.right)
    return any(start < x < end + 1 for _, start, end in rulings[first:last])
