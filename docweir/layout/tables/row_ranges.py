"""The first and last text row of a table that has no grid. The rows of the arguments are grouped into cells."""

import re
from collections.abc import Sequence
from itertools import pairwise

from docweir.layout.captions import is_caption, is_note
from docweir.layout.lines import Row, TextLine
from docweir.layout.rulings import Ruling
from docweir.layout.sections.model import parse_section_number
from docweir.layout.tables.amounts import (
    has_formatted_amount,
    has_period,
    has_periods,
    is_amount,
    is_data_row,
    is_value,
)
from docweir.layout.tables.header_rows import (
    MAX_HEADER_TEXT_ROWS,
    MAX_SECTION_GAP_EM,
    is_justified_sentence,
    is_sentence,
)

MAX_ROW_GAP_EM = 2.6
MIN_HEADING_SIZE_RATIO = 1.25  # To the font size of a table. A heading ends the table.
MAX_SINGLE_CELL_ROWS = 4  # Consecutive ones. They are group labels or the wrapped lines of a cell.
MAX_SECTION_LABEL_ROWS = 8  # The same, between rows of aligned amounts.
MAX_ALIGNMENT_ERROR_EM = 1.2  # A closing parenthesis or a percent sign hangs beyond the digits of its column.
MIN_PROSE_CHARS = 40
# Matches "•", "2.1", "(a)", "iv.", "三、" or "第一章".
LIST_MARKER = re.compile(
    r"\W{1,2}|o|[(（\[]?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{1,4}|[一二三四五六七八九十]{1,3})[)）\]]?[.、．]?|第.{1,8}"
)


def is_tabular_row(row: Row) -> bool:
    """Return True if `row` has several cells and is not a caption, a note, a list item or a justified sentence."""
    return (
        len(row) > 1
        and not (is_caption(row[0].text) or is_note(row[0].text))
        and (len(row) > 2 or not LIST_MARKER.fullmatch(row[0].text) or is_value(row[1].text))
        and not is_justified_sentence(row)
    )


def can_start_table(row: Row) -> bool:
    """Return True if `row` is tabular, and is not a heading whose number is set apart."""
    return is_tabular_row(row) and not (len(row) == 2 and row[1].bold and _is_named_heading(row))


def find_table_end(rows: Sequence[Row], start: int) -> int:
    """Return the index after the last tabular row of the run that begins at `start`."""
    end = start + 1
    data_row = rows[start] if is_data_row(rows[start]) else None  # The most recent one.
    min_heading_size = MIN_HEADING_SIZE_RATIO * max([cell.size for cell in rows[start]])
    for index in range(start + 1, len(rows)):
        row, last_row = rows[index], rows[end - 1]
        first = row[0]
        is_heading = first.size > min_heading_size and _is_larger_than_neighbors(
            first, last_row, rows[index : index + 3]
        )
        is_heading |= bool(data_row and _is_named_heading(row) and has_formatted_amount(data_row))
        if is_heading or is_caption(first.text) or is_note(first.text):
            break
        is_tabular = is_tabular_row(row)
        is_interrupted = first.top - rows[index - 1][0].bottom > MAX_ROW_GAP_EM * first.size
        if not is_tabular and first.left < last_row[0].right:
            is_prose = row[-1].right > last_row[1].right and len(first.text) > MIN_PROSE_CHARS
            is_lead_in = last_row is data_row and row[-1].text[-1] in ":：" and bool(is_sentence(row[-1].text))
            is_interrupted |= is_prose or is_lead_in or index - end >= MAX_SINGLE_CELL_ROWS
        if is_interrupted and not _has_next_section(rows, end, data_row):
            break
        if is_tabular:
            if is_data_row(row):
                data_row = row
            elif data_row and _is_next_header(rows, index, data_row):
                break
            end = index + 1
    return end


def _is_named_heading(row: Row) -> bool:
    """Return True for a bold line such as "Item 2. Outlook". The gap after its number is no column."""
    numbering = parse_section_number(row[0].text) if row[0].bold else None
    return bool(numbering and numbering.is_named and not is_data_row(row))


def _is_larger_than_neighbors(line: TextLine, row_above: Row, next_rows: Sequence[Row]) -> bool:
    """Return True if `line` has the size of a heading. The body of a table may be that much larger than its header."""
    sizes = [cell.size for cell in row_above] + [row[-1].size for row in next_rows if is_data_row(row)]
    return line.size > MIN_HEADING_SIZE_RATIO * max(sizes)


def _has_next_section(rows: Sequence[Row], end: int, data_row: Row | None) -> bool:
    """Return True if only labels lie between `rows[end - 1]` and more amounts in the columns of `data_row`.

    Without a `data_row`, the amounts must follow a row of periods.
    """
    if not data_row and not has_periods(rows[end - 1]):
        return False
    for above, row in pairwise(rows[end - 1 : end + MAX_SECTION_LABEL_ROWS + 1]):
        if row[0].top - above[0].bottom > MAX_SECTION_GAP_EM * row[0].size:
            return False
        if len(row) > 1:
            if not data_row:
                return is_data_row(row)
            amounts = [cell for cell in row[1:] if is_value(cell.text)]
            return (
                is_data_row(row)
                and (len(amounts) > 1 or has_formatted_amount(row))
                and all(any(_is_right_aligned(cell, other) for other in data_row[1:]) for cell in amounts)
            )
        if is_sentence(row[0].text):
            return False
    return False


def _is_right_aligned(cell: TextLine, other: TextLine) -> bool:
    return abs(cell.right - other.right) < MAX_ALIGNMENT_ERROR_EM * cell.size


def _is_next_header(rows: Sequence[Row], index: int, data_row: Row) -> bool:
    """Return True if `rows[index]`, which has no amounts, names the columns of another table below `data_row`."""
    row, above = rows[index], rows[index - 1]
    amounts = [cell for cell in data_row[1:] if is_amount(cell.text)]
    names = [cell for cell in row if cell.right > amounts[0].left and not is_amount(cell.text)]
    if 2 * len(amounts) < len(data_row) or not names or len(names) < len(row) - 1:
        return False
    is_set_off = len(above) == 1 or row[0].top - above[0].bottom > row[0].size
    are_periods = all(has_period(cell.text) for cell in names) and (len(names) > 1 or has_formatted_amount(data_row))
    is_named = are_periods or (is_set_off and (names[0].bold or len(names) > 1))
    return is_named and any(map(is_data_row, rows[index + 1 : index + MAX_HEADER_TEXT_ROWS]))


def extend_table_range(
    rows: Sequence[Row], start: int, end: int, min_start: int, rulings: Sequence[Ruling]
) -> tuple[int, int]:
    """Extend a table's row range by the single-cell header rows above it and the wrapped lines of its last row."""
    left = min(row[0].left for row in rows[start:end])
    label_right = min(row[0].right for row in rows[start:end])
    data_left = min(row[1].left for row in rows[start:end] if len(row) > 1)
    ruling_ys = [y for y, x_start, x_end in rulings if x_start < label_right and x_end > data_left]
    while start > min_start and len(rows[start - 1]) == 1:
        line, below = rows[start - 1][0], rows[start][0]
        is_below_ruling = any(0 < line.top + 2 - y < 2.5 * line.size for y in ruling_ys)
        is_above_data = line.left > max(label_right, data_left - 2 * line.size)
        if (
            not (is_above_data or (is_below_ruling and line.left > left + line.size))
            or any(line.bottom - 2 < y < below.top + 2 for y in ruling_ys)
            or line.size > 1.3 * below.size
            or below.top - line.bottom > 1.2 * line.size
            or is_caption(line.text)
        ):
            break
        start -= 1
    while end < len(rows) and len(rows[end]) == 1:
        above, line = rows[end - 1][0], rows[end][0]
        is_below_ruling = any(above.bottom - 2 < y < line.top + 2 for y in ruling_ys)
        is_in_cell = line.left > label_right or (line.right < data_left and line.text[0].islower())
        if is_below_ruling or not is_in_cell or line.top - above.bottom > 0.5 * line.size:
            break
        end += 1
    return start, end
