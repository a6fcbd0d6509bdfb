"""Conversion of a grid and the lines inside it to a table, unless the grid is a chart or a drawing."""

from collections.abc import Sequence
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from docweir.document import Block, Box, TableInfo
from docweir.layout.lines import TextLine, get_bottom, group_into_rows
from docweir.layout.tables.alignment import build_aligned_table
from docweir.layout.tables.cells import (
    CELL_PADDING_PT,
    build_label_block,
    build_table_block,
    is_numeric,
    is_wrapped_value,
    join_cell_lines,
)
from docweir.layout.tables.grid import Borders, Grid, find_drawn_borders
from docweir.layout.tables.grid_cells import MergedCell, build_cells
from docweir.layout.wrapping import is_full_line
from docweir.text.grid_cell import GridCell
from docweir.text.table_grid import resolve_table

MIN_FILLED_CELL_RATIO = 0.1  # The grid of a chart contains less text.
MIN_DRAWN_BORDER_RATIO = 0.6  # Boxes, bars and arrows also touch, but draw little of the grid that their ends imply.
# A grid has too few rulings if at least this many numbers, and this ratio of its cell count, share their cells.
MIN_SHARED_NUMBERS, MIN_SHARED_NUMBER_RATIO = 4, 0.25
MAX_SPACER_WIDTH_PT = 12.0  # An empty column up to this width is padding.
MIN_NUMERIC_LINE_RATIO = 0.4  # A cell with fewer numbers among its lines is text.


class GridTable(NamedTuple):
    """The blocks of a grid, and its cell texts in the form that a cell of an outer table would contain."""

    box: Box
    blocks: list[Block]  # The title, if the first row is one, and the table.
    flat_text: str = ""


def build_grid_table(grid: Grid, lines: list[TextLine]) -> GridTable | None:
    """Build the table of the `lines` inside `grid`. Return None if the grid is a chart or a drawing."""
    xs, ys, rulings = grid
    left_borders = find_drawn_borders(rulings.vertical, xs, ys)
    top_borders = find_drawn_borders(rulings.horizontal, ys, xs)
    cells = build_cells(grid, lines, left_borders, top_borders)
    filled_cells = [cell for cell in cells if cell.lines]
    if _has_too_few_rulings(filled_cells):
        table = build_aligned_table(group_into_rows(lines), rulings, grid.box)
        return GridTable(grid.box, [table]) if table else None
    filled_rows = {cell.row for cell in filled_cells}
    is_sparse = len(filled_cells) < MIN_FILLED_CELL_RATIO * len(filled_rows) * (len(xs) - 1)
    if is_sparse or _is_drawing(len(filled_cells), len(filled_rows), left_borders, top_borders):
        return None

    rows = _declare_rows(cells, filled_rows, grid)
    wide_columns = {column for column, (left, right) in enumerate(pairwise(xs)) if right - left > MAX_SPACER_WIDTH_PT}
    detects_title = _has_column_names(filled_cells, filled_rows)
    title, header_rows, body_rows, columns = resolve_table(rows, detects_title, kept_columns=wide_columns)
    texts = header_rows + body_rows
    if len(columns) == 1 < len(xs) - 1:  # The other columns are the double lines of a frame.
        return None
    last_row = max(filled_rows)
    full_cell_columns = [
        columns.index(cell.column)
        for cell in filled_cells
        if cell.row == last_row
        and cell.column in columns
        and is_full_line(max(cell.lines, key=get_bottom), "", xs[cell.end_column] - CELL_PADDING_PT)
    ]
    edges = [*(xs[column] for column in columns), xs[-1]]
    box = xs[0], ys[filled_cells[0].end_row if title else 0], xs[-1], ys[-1]
    table = build_table_block(texts, edges, box, lines, full_cell_columns, _count_merged_labels(cells, len(ys) - 1))
    if len(header_rows) > 1:
        table = replace(table, table=TableInfo(header_row_count=len(header_rows)))
    if title:
        return GridTable(grid.box, [build_label_block(title.replace("\n", " "), filled_cells[0].lines), table])
    return GridTable(grid.box, [table], "\n".join(["; ".join(filter(None, row)) for row in texts]))


def _declare_rows(cells: Sequence[MergedCell], filled_rows: set[int], grid: Grid) -> list[list[GridCell]]:
    """Return the cells as a file would declare them, without the rows in which no text starts."""
    indexes = [0, *accumulate(row in filled_rows for row in range(len(grid.ys) - 1))]
    rows: list[list[GridCell]] = [[] for _ in filled_rows]
    for cell in sorted(cells, key=lambda cell: (indexes[cell.row], cell.column)):
        if row_span := indexes[cell.end_row] - indexes[cell.row]:
            text = join_cell_lines(cell.lines, grid.xs[cell.end_column]) if cell.lines else ""
            rows[indexes[cell.row]].append(GridCell(text, cell.end_column - cell.column, row_span))
    return rows


def _count_merged_labels(cells: Sequence[MergedCell], row_count: int) -> int:
    """Return the number of leading columns whose last cell spans rows, and so may continue on the next page."""
    merged_columns = {cell.column for cell in cells if cell.row + 1 < cell.end_row == row_count}
    return next(column for column in count() if column not in merged_columns)


def _has_column_names(filled_cells: Sequence[MergedCell], filled_rows: set[int]) -> bool:
    """Return True if the second row looks like a header: unlike the last row, it is bold or has no numbers.

    Only then can the first row be a title. On a later page of a table, it is the label of a group of rows.
    """
    if len(filled_rows) < 3 or filled_cells[0].row != filled_cells[1].row - 1:
        return False
    names = [cell.lines[0] for cell in filled_cells if cell.row == filled_cells[1].row]
    values = [cell.lines[0] for cell in filled_cells if cell.row > filled_cells[1].row]
    if all(line.bold for line in names):
        return not all(line.bold for line in values)
    return not any(is_numeric(line.text) for line in names) and sum(
        bool(is_numeric(line.text)) for line in values
    ) >= max(1, len(filled_rows) - 2)


def _has_too_few_rulings(filled_cells: Sequence[MergedCell]) -> bool:
    """Return True if many cells contain several numbers, so that the table must be split by alignment instead."""
    shared_number_count = 0
    for cell in filled_cells:
        if len(lines := cell.lines) > 1:
            number_count = len([line for line in lines if is_numeric(line.text)])
            if number_count >= max(2, MIN_NUMERIC_LINE_RATIO * len(lines)) and not is_wrapped_value(lines):
                shared_number_count += number_count
    return shared_number_count >= max(MIN_SHARED_NUMBERS, MIN_SHARED_NUMBER_RATIO * len(filled_cells))


def _is_drawing(filled_cell_count: int, filled_row_count: int, left_borders: Borders, top_borders: Borders) -> bool:
    """Return True if the borders are those of connected boxes, or of a figure with hardly any text."""
    is_rectangle = all(all(borders) or not any(borders) for borders in (top_borders[0], top_borders[-1]))
    if 1 < filled_row_count == filled_cell_count and not is_rectangle:  # No row relates two texts.
        return True
    return (filled_cell_count < 2 and len(top_borders) > 3) or all(
        sum(map(sum, borders)) / (len(borders) * len(borders[0])) < MIN_DRAWN_BORDER_RATIO
        for borders in (left_borders, top_borders)
    )
