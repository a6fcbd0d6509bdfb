"""Completion of a grid that draws only some of its rulings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf

from docweir.layout.lines import TextLine
from docweir.layout.rulings import Ruling
from docweir.layout.tables.grid import CONTACT_TOLERANCE_PT, MIN_CELL_SIZE_PT, Grid, group_by_row
from docweir.layout.tables.undrawn import (
    MAX_LEADING_EM,
    Strip,
    find_columns,
    find_row_edges,
    find_text_ranges,
    group_by_column,
    is_letter_spaced,
    split_into_strips,
)

MIN_UNDRAWN_ROWS = 3  # Two texts can be at the same height by chance.
MIN_COMPLETE_ROW_RATIO = 0.75  # Of the inferred rows. The others are group labels, or have empty cells.
MIN_FILLED_COLUMN_RATIO = 0.6  # In a complete row.
MIN_BLANK_LINE_EM = 0.8
MIN_LINES_PER_CELL = 2.5  # On average, in a grid row that a blank line divides. A header has fewer.


def complete_grid(grid: Grid, lines: Sequence[TextLine], fill_edges: Sequence[Ruling]) -> Grid:
    """Return `grid` with the rows and columns that only stripes or white space separate."""
    if stripe_ys := list(_iter_stripe_edges(grid, fill_edges)):
        grid = grid.add_rows(stripe_ys)
    rows = group_by_row(lines, grid.ys)
    if ys := [y for row in rows for y in _find_undrawn_rows(row, grid.xs, 2 * len(row) >= len(lines))]:
        grid = grid.add_rows(ys)
        rows = group_by_row(lines, grid.ys)
    xs = _find_undrawn_columns([row for row in rows if row], grid.xs)
    return grid.add_columns(xs) if xs else grid


def _iter_stripe_edges(grid: Grid, fill_edges: Sequence[Ruling]) -> Iterator[float]:
    """Yield the y of each of `fill_edges` that is as wide as `grid` and is not yet one of its edges."""
    left, top, right, bottom = grid.box
    for y, start, end in fill_edges:
        is_across = abs(start - left) < CONTACT_TOLERANCE_PT and abs(end - right) < CONTACT_TOLERANCE_PT
        if is_across and top < y < bottom and all(abs(y - edge) > 2 * MIN_CELL_SIZE_PT for edge in grid.ys):
            yield y


def _find_undrawn_rows(lines: Sequence[TextLine], xs: Sequence[float], is_body: bool) -> list[float]:
    """Return the row edges among the `lines` of one grid row. `is_body` is True if they are half the table or more."""
    column_count = len(xs) - 1
    min_cell_count = max(2, MIN_FILLED_COLUMN_RATIO * column_count)
    if len(lines) < MIN_UNDRAWN_ROWS * (1 if is_body else min_cell_count):
        return []
    cells = group_by_column(lines, xs)
    if len(cells.get(0, ())) < 2:
        return []
    if len(cells) == 1:  # The labels of a worksheet, unless they are the lines of one cell.
        gaps = list(pairwise(cells[0]))
        is_spaced = is_body and all(lower.top - upper.bottom > MAX_LEADING_EM * lower.size for upper, lower in gaps)
        return find_row_edges(lines, xs) if is_spaced else []
    if not is_body and sum(len(cell) > 1 for cell in cells.values()) < min_cell_count:
        return []
    # Two lists side by side are two cells, although their items are at the same heights.
    ys = find_row_edges(lines, xs, requires_spacing=column_count == 2 or not is_body)
    rows = [group_by_column(row, xs) for row in group_by_row(lines, [-inf, *ys, inf])]
    complete_count = sum(0 in cells and len(cells) >= min_cell_count for cells in rows)
    if complete_count >= max(MIN_UNDRAWN_ROWS, MIN_COMPLETE_ROW_RATIO * len(rows)):
        return ys
    if len(lines) < MIN_LINES_PER_CELL * column_count:
        return []
    return [
        (above.bottom + strip.top) / 2
        for above, strip in pairwise(split_into_strips(lines))
        if strip.top - above.bottom > MIN_BLANK_LINE_EM * strip.lines[0].size and _starts_every_cell(strip, xs)
    ]


def _starts_every_cell(strip: Strip, xs: Sequence[float]) -> bool:
    """Return True if `strip` has text in each column, and the first starts with a capital letter."""
    cells = group_by_column(strip.lines, xs)
    return len(cells) == len(xs) - 1 and cells[0][0].text[0].isupper()


def _find_undrawn_columns(rows: Sequence[Sequence[TextLine]], xs: Sequence[float]) -> list[float]:
    """Return the x of each gutter inside a grid column that divides its header and most of its cells."""
    if len(rows) < MIN_UNDRAWN_ROWS:
        return []
    edges: list[float] = []
    for column, header in group_by_column(rows[0], xs).items():
        if len(header) < 2 or len(header_ranges := find_text_ranges(header)) < 2:
            continue
        if is_letter_spaced(header[:2]):
            continue
        cells = [group_by_column(row, xs).get(column, []) for row in rows]
        ranges = [find_text_ranges(cell) for cell in cells if cell]
        columns = find_columns(ranges)
        complete_count = sum(len(cell_ranges) == len(header_ranges) for cell_ranges in ranges)
        if len(columns) == len(header_ranges) and complete_count >= MIN_COMPLETE_ROW_RATIO * len(ranges):
            edges += [(left[1] + right[0]) / 2 for left, right in pairwise(columns) if right[0] < xs[column + 1]]
    return edges
