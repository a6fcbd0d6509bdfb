"""Detection of tables without a grid among the rows of a column."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf

from docweir.document import Block
from docweir.layout.formulas import has_math_operator
from docweir.layout.lines import Row, group_into_rows
from docweir.layout.rulings import Rulings
from docweir.layout.tables.alignment import (
    MAX_WORD_GAP_EM,
    build_aligned_table,
    group_into_cells,
    merge_justified_words,
)
from docweir.layout.tables.amounts import has_formatted_amount, is_amount, is_data_row, is_value
from docweir.layout.tables.column_ranges import ColumnRanges
from docweir.layout.tables.header_rows import MAX_HEADER_TEXT_ROWS, find_header_start
from docweir.layout.tables.row_ranges import (
    LIST_MARKER,
    can_start_table,
    extend_table_range,
    find_table_end,
)

MIN_TABLE_ROWS = 3
MIN_NUMERIC_RATIO = 0.5  # Of the cells after the first column, in a table of numbers.
MAX_JUSTIFICATION_ERROR_PT = 1.0  # The rounding of glyph positions.
_FRONT_MATTER_PAGE = re.compile(r"[ivx]{1,5}")


def extract_borderless_tables(rows: list[Row], rulings: Rulings) -> Iterator[Block | list[Row]]:
    """Yield, in order, each table and the runs of rows between them."""
    if max(map(len, rows), default=1) == 1:
        yield rows
        return
    cell_rows = [group_into_cells(row) if len(row) > 1 else row for row in rows]
    previous_end = start = 0
    while start < len(rows):
        if len(cell_rows[start]) < 2 or not can_start_table(cell_rows[start]):
            start += 1
            continue
        end = find_table_end(cell_rows, start)
        if table_range := _find_table_range(cell_rows, start, end, previous_end, rulings):
            start, end = table_range
            if tables := _build_tables(rows[start:end], cell_rows[start], rulings):
                yield rows[previous_end:start]
                yield from tables
                previous_end = end
        start = end
    yield rows[previous_end:]


def _build_tables(rows: list[Row], header: Row, rulings: Rulings) -> list[Block]:
    """Build the table of `rows`, or several tables side by side if `header` repeats the same column names."""
    names = [cell.text for cell in header]
    width = len(set(names))
    if 1 < width < len(names) and names == names[:width] * (len(names) // width):
        gutters = [(header[index - 1].right + header[index].left) / 2 for index in range(width, len(header), width)]
        lines = [line for row in rows for line in row]
        if not any(line.left < x < line.right for line in lines for x in gutters):
            parts = [
                group_into_rows([line for line in lines if left <= line.left < right])
                for left, right in pairwise([-inf, *gutters, inf])
            ]
            tables = [table for part in parts if (table := build_aligned_table(part, rulings))]
            column_counts = [len(table.style.column_edges) - 1 for table in tables if table.style]
            if column_counts == [width] * len(parts):  # Otherwise the rows have a label that all parts share.
                return tables
    return [table] if (table := build_aligned_table(rows, rulings)) else []


def _find_table_range(
    rows: list[Row], start: int, end: int, min_start: int, rulings: Rulings
) -> tuple[int, int] | None:
    """Return the row range of the table in the run from `start` to `end`, or None if the run is not a table."""
    data_indexes = [index for index in range(start, end) if is_data_row(rows[index])]
    if data_indexes and data_indexes[0] - start <= MAX_HEADER_TEXT_ROWS:
        body = range(data_indexes[0], end)
        if 2 * len(data_indexes) > len([index for index in body if len(rows[index]) > 1]):
            header_start = find_header_start(rows, body, min_start, rulings.horizontal)
            data_rows = [rows[index] for index in data_indexes]
            if _is_statement(data_rows, header_start < body.start) or _is_table(rows[header_start:end], rulings):
                return header_start, extend_table_range(rows, body.start, end, body.start, rulings.horizontal)[1]
    if _is_table(rows[start:end], rulings):
        return extend_table_range(rows, start, end, min_start, rulings.horizontal)
    return None


def _is_statement(data_rows: Sequence[Row], has_header: bool) -> bool:
    """Return True if `data_rows` are labels with sums of money in columns. Below a header, one row is enough."""
    if len(data_rows) + has_header < 2 or not any(
        "$" in cell.text or "," in cell.text for row in data_rows for cell in row[1:]
    ):
        return False
    labeled_count = len([row for row in data_rows if not is_value(row[0].text)])
    is_labeled = 2 * labeled_count >= len(data_rows) or (has_header and all(map(has_formatted_amount, data_rows)))
    column_count = len(ColumnRanges(data_rows))
    return is_labeled and column_count <= max(map(len, data_rows)) + 2 and any(map(has_formatted_amount, data_rows))


def _is_table(rows: list[Row], rulings: Rulings) -> bool:
    """Return True if the cells of `rows` align in columns, and rulings, numbers or the row count confirm a table."""
    split_rows = [row for row in rows if len(row) > 1]
    if (row_count := len(split_rows)) < 2:
        return False
    left, right = min(row[0].left for row in split_rows), max(row[-1].right for row in split_rows)
    top, bottom, font_size = rows[0][0].top, rows[-1][0].bottom, rows[0][0].size
    ruling_count = sum(
        top - 3 * font_size < y < bottom + 2 * font_size and min(end, right) - max(start, left) > 0.8 * (right - left)
        for y, start, end in rulings.horizontal
    )
    if row_count < MIN_TABLE_ROWS and ruling_count < 3:
        return False
    if ruling_count < 2 and all(_is_justified_line(row, left, right) for row in split_rows):
        return False
    split_rows = merge_justified_words(split_rows)
    cells = [cell for row in split_rows for cell in row]
    columns = ColumnRanges(split_rows)
    column_count = len(columns.lefts)
    spanning_count = len([first for first, last in map(columns.find_span, cells) if first != last])
    is_sparse = len(cells) == row_count or len(cells) < 0.45 * column_count * row_count
    if column_count < 2 or is_sparse or spanning_count > 0.25 * len(cells):
        return False
    if is_data_row(split_rows[0]) and is_amount(split_rows[0][0].text) and not any(map(is_data_row, split_rows[1:])):
        return False  # Numbers without a label above rows of text are the axis of a chart.
    numeric_count = len([cell for row in split_rows for cell in row[1:] if is_value(cell.text)])
    is_mostly_numeric = numeric_count >= MIN_NUMERIC_RATIO * (len(cells) - row_count)
    if is_other_aligned_text(split_rows, is_mostly_numeric):
        return False
    if ruling_count < 2 and not is_mostly_numeric and _is_wrapped_prose(split_rows):
        return False
    min_row_count = max(0.6 * len(rows), MIN_TABLE_ROWS if column_count > 2 else MIN_TABLE_ROWS + 1)
    return ruling_count >= 2 or is_mostly_numeric or row_count >= min_row_count or _has_bold_header(split_rows)


def _is_justified_line(row: Row, left: float, right: float) -> bool:
    """Return True if `row` is words, most of them in lower case, that are equally spaced from `left` to `right`."""
    gaps = [cell.left - previous.right for previous, cell in pairwise(row)]
    errors = row[0].left - left, right - row[-1].right, max(gaps) - min(gaps)
    return (
        max(errors) < MAX_JUSTIFICATION_ERROR_PT
        and max(gaps) < MAX_WORD_GAP_EM * row[0].size
        and 2 * sum(cell.text[0].islower() for cell in row) >= len(row)
    )


def _has_bold_header(rows: Sequence[Row]) -> bool:
    """Return True if the first rows are bold, and several rows follow that are not."""
    header = list(takewhile(lambda row: all(cell.bold for cell in row), rows))
    body = rows[len(header) :]
    return bool(header) and len(body) > 1 and not any(row[-1].bold for row in body)


def _is_wrapped_prose(rows: Sequence[Row]) -> bool:
    """Return True if most `rows` start in the middle of a sentence, and with more words than a row label has."""
    return 2 * len([row for row in rows if row[0].text[0].islower() and row[0].text.count(" ") > 3]) >= len(rows)


def is_other_aligned_text(rows: Sequence[Row], is_mostly_numeric: bool) -> bool:
    """Return True for text in columns that is not a table: contents, equations, code, forms, letter-spaced words."""
    cells = [cell for row in rows for cell in row]
    last_texts = [row[-1].text for row in rows]
    if all(len(row) <= 2 + bool(LIST_MARKER.fullmatch(row[0].text)) for row in rows):
        page_numbers = [int(text) for text in last_texts if text.isdecimal() and len(text) < 4]
        roman_count = len([text for text in last_texts if _FRONT_MATTER_PAGE.fullmatch(text)])
        if page_numbers and len(page_numbers) + roman_count >= 0.9 * len(rows) and page_numbers == sorted(page_numbers):
            return True
    if is_mostly_numeric:
        return not any(cell.text[0].isalpha() for cell in cells) and len(cells) < 3 * len(rows)
    return (
        # Equations
        sum(1 for cell in cells if has_math_operator(cell.text)) >= 0.15 * len(cells)
        # Code with line numbers
        or all(cell.monospaced or cell.text.isdigit() for cell in cells)
        # Form fields
        or sum("：" in cell.text or cell.text[-1] == ":" or cell.text[0] in "☐☑□" for cell in cells) >= 0.6 * len(rows)
        # Letter-spaced words
        or sum(len(cell.text) <= 1 for cell in cells) >= 0.4 * len(cells)
        # Contents with dot leaders
        or sum("...." in text or "……" in text for text in last_texts) >= 0.5 * len(rows)
    )
