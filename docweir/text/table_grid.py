"""Resolve the row and column spans of a table to a rectangular grid with one header row, as a pipe table needs.

The readers of HTML, Word and slides use this, as do page layout and the cleaning rule for HTML tables in Markdown.
"""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from docweir.errors import FileError
from docweir.text.affix_cells import has_affix_cells, merge_affix_cells
from docweir.text.grid_cell import GridCell

MAX_SPAN = 1000  # the limit of browsers for `colspan`
MAX_POSITION_COUNT = 10_000_000  # A few spans can cover far more positions than the file has cells.
MAX_HEADER_ROWS = 3  # A cell that spans more rows is the label of a group of rows.
# A label is repeated in each row that it spans, so that a row can be read alone. A longer text is prose, and is not.
MAX_LABEL_CHARS = 200
MAX_REPEATED_VALUE_CHARS = 40  # A value up to this length is repeated in each column that it spans.

# A number or a dash, such as `(1,200)`, `$5` or `8%`, but not a year or a date, which can be the name of a column.
_NUMBER = re.compile(r"(?!(?:19|20)\d\d(?:$|\.\d+\.))[-(]?[$€£¥￥]?\d[\d,. ]*[%)]?|[-–—一]")
_CURRENCY_SIGNS = frozenset("$€£¥￥")
_NUMBER_AFFIXES = _CURRENCY_SIGNS | {"%", ")", ")%"}  # Financial tables give these a column of their own.
# A statement of the unit of a table: `单位：千元`, `Unit: kg`, `(in millions)`.
_UNIT = re.compile(r"(?i)[(（]?(?:(?:金额)?[单單]位\s*[:：]|\bunits?\s*:|\bin (?:thousand|[mb]illion)s\b)")


_GridRow = dict[int, GridCell]  # the cell that covers each column


class _ColumnLayout(Struct):
    """The properties of the columns that determine whether a value is repeated in them."""

    names: dict[int, str]
    value_columns: set[int]  # the columns in which a body cell with text starts
    affix_columns: set[int]  # the columns with a body cell that is one of `_NUMBER_AFFIXES`


class ResolvedTable(NamedTuple):
    """A table without spans."""

    title: str  # the text of a title row, or an empty string
    header_rows: list[
        list[str]
    ]  # one for each tier; a label is repeated in each column that it spans, but not in each row
    body_rows: list[list[str]]
    columns: list[int]  # the index of each column in the grid that the spans define


def resolve_spans(
    rows: Sequence[Sequence[GridCell]],
    caption: str | None,
    repeat_values: bool,
    max_position_count: int = MAX_POSITION_COUNT,
) -> tuple[str | None, list[list[str]]]:
    """Return the caption and the text of each row, without empty rows and columns. The first row is the header.

    Without a `caption`, a title above the column names becomes the caption. If `repeat_values` is True, a short value
    is repeated in each column that it spans. Raise FileError if the grid is too large.
    """
    table = resolve_table(rows, not caption, repeat_values, max_position_count)
    names = [join_tiers(tiers) for tiers in zip(*table.header_rows, strict=True)]
    return table.title or caption, [names, *table.body_rows] if names else table.body_rows


def resolve_table(
    rows: Sequence[Sequence[GridCell]],
    detects_title: bool,
    repeat_values: bool = False,
    max_position_count: int = MAX_POSITION_COUNT,
    kept_columns: Container[int] = (),
) -> ResolvedTable:
    """Resolve the spans as `resolve_spans` does, but keep the header rows separate, and return which columns remain.

    `kept_columns` remain even if they are empty, because a table that spans pages may fill them on its next page.
    """
    if has_affix_cells(rows):
        _build_grid(rows, max_position_count)  # It sets the position of each cell.
        rows = merge_affix_cells(rows)
    title = rows[0][0].text if detects_title and _has_title_row(rows) and not _is_data_row(rows[1], rows[2]) else ""
    rows = rows[1:] if title else rows
    grid = _build_grid(rows, max_position_count)
    header_row_count = _count_header_rows(grid)
    columns = sorted({cell.column for row in rows for cell in row if cell.text or cell.column in kept_columns})
    header = [
        [_get_header_text(grid[index], index, column) for column in columns]
        for index in range(min(header_row_count, len(grid)))
    ]
    names = dict(zip(columns, map(join_tiers, zip(*header, strict=True)), strict=True))
    body_cells = [cell for row in rows[header_row_count:] for cell in row if cell.text]
    affix_columns = {cell.column for cell in body_cells if cell.text in _NUMBER_AFFIXES}
    layout = _ColumnLayout(names, {cell.column for cell in body_cells}, affix_columns) if repeat_values else None
    body = [
        [_get_body_text(grid[index], index, column, layout) for column in columns]
        for index in range(header_row_count, len(grid))
    ]
    if columns and _UNIT.search(title):  # Every chunk needs the unit, and chunks repeat only the header.
        header[0][0] = join_tiers((title, header[0][0]))
        title = "" if _UNIT.match(title) else title
    return ResolvedTable(title, list(filter(any, header)), list(filter(any, body)), columns)


def join_tiers(tiers: Iterable[str]) -> str:
    """Return the name of a column from its text in each header row, such as `Price / Net`."""
    return " / ".join(dict.fromkeys(filter(None, tiers)))


def _has_title_row(rows: Sequence[Sequence[GridCell]]) -> bool:
    """Return True if the first row is one cell that spans columns, above a header and at least one more row."""
    if len(rows) <= 2 or len(rows[0]) != 1:
        return False
    cell = rows[0][0]
    return bool(cell.text) and cell.column_span > 1 and cell.row_span == 1 and any(len(row) > 1 for row in rows)


def _is_data_row(row: Sequence[GridCell], next_row: Sequence[GridCell]) -> bool:
    """Return True if `row` contains keys and values, not column names. The title above it then remains the header."""
    texts, next_texts = [cell.text for cell in row], [cell.text for cell in next_row]
    if len(row) < 2 or not texts[0] or any(cell.row_span > 1 for cell in row):
        return False
    # Several numbers can be column names, as in `Month | 1 | 2 | 3`.
    has_one_number = len(row) % 2 == 0 and sum(bool(_NUMBER.fullmatch(text)) for text in texts[1:]) == 1
    repeats_value = any(text and text == below for text, below in zip(texts[1:], next_texts[1:], strict=False))
    # A form has two columns or rows of unequal length. A row below column names would have numbers or no label.
    is_shorter = len(row) < len(next_row) or sum(map(bool, texts)) < sum(map(bool, next_texts))
    is_form = (is_shorter or len(row) == len(next_row) == 2) and bool(next_texts[0]) and not _has_number(next_row)
    return has_one_number or repeats_value or is_form or texts[0].endswith((":", "："))


def _has_number(cells: Iterable[GridCell]) -> bool:
    return any(_NUMBER.fullmatch(cell.text) for cell in cells)


def _build_grid(rows: Sequence[Sequence[GridCell]], max_position_count: int) -> list[_GridRow]:
    """Assign each cell to the first free column of its row. Where spans overlap, the earlier cell has precedence."""
    grid: list[_GridRow] = [{} for _ in rows]
    remaining_positions = MAX_SPAN * sum(map(len, rows))
    for row_index, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[row_index]:
                column += 1
            cell.row, cell.column, cell.column_span = row_index, column, min(max(cell.column_span, 1), MAX_SPAN)
            column += cell.column_span
            if column * len(rows) > max_position_count:
                raise FileError(f"a table spans more than {max_position_count:,} cells")
            spanned_rows = grid[row_index : row_index + max(cell.row_span, 1)]
            remaining_positions -= (column - cell.column) * len(spanned_rows)
            if remaining_positions < 0:
                raise FileError(f"the cells of a table span more than {MAX_SPAN:,} positions on average")
            for spanned_row in spanned_rows:
                for spanned_column in range(cell.column, column):
                    spanned_row.setdefault(spanned_column, cell)
    return grid


def _count_header_rows(grid: list[_GridRow]) -> int:
    """Return the row span of the first row if the second row subdivides one of its cells, and otherwise 1."""
    top_rows = grid[: MAX_HEADER_ROWS + 1]
    row_count = sum(0 in row and row[0].row == 0 for row in top_rows)
    if row_count == 1:  # The row span of another cell is weaker evidence, so it counts only in rows without numbers.
        spanned_rows = [row.values() for row in top_rows if any(cell.row == 0 for cell in row.values())]
        row_count = 1 if any(map(_has_number, spanned_rows)) else len(spanned_rows)
    if not 1 < row_count <= min(MAX_HEADER_ROWS, len(grid) - 1):
        return 1
    has_subheaders = any(
        cell.row == 1 and cell.column == column and column in grid[0] and grid[0][column].column != column
        for column, cell in grid[1].items()
    )
    # Converters end row spans too early. A row without a label or numbers, above one with both, is another level.
    features = [(0 in row and bool(row[0].text), _has_number(row.values())) for row in grid[row_count : row_count + 2]]
    return row_count + (features == [(False, False), (True, True)]) if has_subheaders else 1


def _get_header_text(row: _GridRow, row_index: int, column: int) -> str:
    """Return the text at one position of a header row. Prose, and a cell that fills the row, are not repeated."""
    if not (cell := row.get(column)) or cell.row != row_index:
        return ""
    is_label = len(cell.text) <= MAX_LABEL_CHARS and cell.column_span < len(row)
    return cell.text if cell.column == column or is_label else ""


def _get_body_text(row: _GridRow, row_index: int, column: int, layout: _ColumnLayout | None) -> str:
    """Return the text at one position of a body row, which is empty if the cell that covers it is not repeated."""
    if not (cell := row.get(column)) or not cell.text:
        return ""
    if cell.column == column:
        return cell.text if cell.row == row_index or len(cell.text) <= MAX_LABEL_CHARS else ""
    # A cell that fills its row is the title of a group of rows, not a value.
    if not layout or len(cell.text) > MAX_REPEATED_VALUE_CHARS or cell.column_span >= len(row):
        return ""
    return cell.text if _is_repeated_value(cell, column, layout) else ""


def _is_repeated_value(cell: GridCell, column: int, layout: _ColumnLayout) -> bool:
    """Return True if `cell` is also the value of `column`, and does not span it only for alignment."""
    if cell.column in layout.affix_columns or column in layout.affix_columns:
        return False
    if any(map(str.isalpha, cell.text)):
        return True
    # Under one name, a percentage applies to each column, but a repeated amount would be counted twice.
    if layout.names[column] == layout.names[cell.column]:
        return "%" in cell.text
    return column in layout.value_columns or _CURRENCY_SIGNS.isdisjoint(cell.text)
