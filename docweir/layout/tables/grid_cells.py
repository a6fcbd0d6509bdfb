"""The cells of a grid: which lines each contains, and which rows and columns it spans."""

from bisect import bisect_right
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from docweir.layout.lines import TextLine, compute_bounding_box, get_bottom, get_top, starts_with_cjk
from docweir.layout.tables.cells import CELL_PADDING_PT, is_numeric, is_wrapped_value
from docweir.layout.tables.grid import CONTACT_TOLERANCE_PT, Borders, Grid
from docweir.layout.wrapping import is_full_line

MIN_CELL_GAP_EM = 0.45  # The lines of one cell are closer than this, unless they are widely spaced.
MIN_SPANNING_LABEL_GAP_EM = 3.0  # Between two labels that each span columns. The words of one label are closer.
MAX_BASELINE_OFFSET_PT = 1.0

CellLines = dict[tuple[int, int], list[TextLine]]  # By row index and column index.


class MergedCell(Struct, gc=False):
    """A rectangle of grid positions that no border divides. The ends are exclusive."""

    row: int
    column: int
    end_row: int
    end_column: int
    lines: list[TextLine]


def build_cells(grid: Grid, lines: list[TextLine], left_borders: Borders, top_borders: Borders) -> list[MergedCell]:
    """Return all cells of `grid` in reading order. Borders that only the text implies are set in the arguments."""
    positions = _assign_lines_to_cells(grid, lines, left_borders)
    _add_implied_left_borders(positions, left_borders, grid.xs)
    _add_implied_top_borders(positions, left_borders, top_borders, grid.xs)
    cells: list[MergedCell] = []
    cells_above: dict[int, MergedCell] = {}  # By first column.
    column_count = len(grid.xs) - 1
    for row in range(len(grid.ys) - 1):
        starts = [column for column in range(column_count) if not column or left_borders[column][row]]
        row_cells = {}
        for start, end in pairwise([*starts, column_count]):
            cell = cells_above.get(start)
            if not cell or cell.end_column != end or all(top_borders[row][start:end]):
                cells.append(cell := MergedCell(row, start, row, end, []))
            cell.end_row += 1
            for column in range(start, end):
                cell.lines += positions.get((row, column), ())
            row_cells[start] = cell
        cells_above = row_cells
    return cells


def _assign_lines_to_cells(grid: Grid, lines: list[TextLine], left_borders: Borders) -> CellLines:
    """Assign each line to the grid cell in which it starts. A line that crosses a drawn border is split there."""
    xs, ys, _ = grid
    column_count = len(xs) - 1
    cells: CellLines = {}
    for line in lines:
        row = bisect_right(ys, (line.top + line.bottom) / 2) - 1
        start, center, end = line.left + line.size, (line.left + line.right) / 2, line.right - line.size
        column = bisect_right(xs, start if start < center else center, 1, column_count) - 1
        remainder, edge_index = line, column + 1
        while edge_index < column_count and xs[edge_index] < end:
            if left_borders[edge_index][row] and (parts := _split_line(remainder, xs[edge_index])):
                cells.setdefault((row, column), []).append(parts[0])
                remainder, column = parts[1], edge_index
            edge_index += 1
        cells.setdefault((row, column), []).append(remainder)
    return cells


def _split_line(line: TextLine, x: float) -> tuple[TextLine, TextLine] | None:
    """Split `line` at the space nearest to `x`. Return None if no space is near."""
    estimate = len(line.text) * (x - line.left) / (line.right - line.left)
    spaces = [index for index, character in enumerate(line.text) if character == " " and abs(index - estimate) < 4]
    if not spaces or line.rotated:
        return None
    offset = min(spaces, key=lambda index: abs(index - estimate))
    return replace(line, text=line.text[:offset].rstrip(), right=x), replace(
        line, text=line.text[offset:].lstrip(), left=x
    )


def _add_implied_left_borders(cells: CellLines, left_borders: Borders, xs: list[float]) -> None:
    """Set the undrawn border between two texts in `left_borders` if they stay in their columns or are far apart."""
    if all(map(all, left_borders[1:-1])):
        return
    for (previous_row, previous_column), (row, column) in pairwise(sorted(cells)):
        if row != previous_row or left_borders[column][row]:
            continue
        lines = cells[row, column]
        previous_right = compute_bounding_box(cells[row, previous_column])[2]
        left, _, right, _ = compute_bounding_box(lines)
        if previous_right >= xs[column] or (len(lines[0].text) == 1 and starts_with_cjk(lines[0].text)):
            continue  # A single Chinese character is part of a letter-spaced word.
        edges = [edge for edge in range(previous_column + 1, column + 1) if xs[edge] > previous_right]
        if right < xs[column + 1] + CONTACT_TOLERANCE_PT:
            left_borders[column][row] = True
        elif (
            left - previous_right > MIN_SPANNING_LABEL_GAP_EM * lines[0].size
            and not cells[row, previous_column][-1].text.endswith((":", "："))  # The gap is the blank of a form.
            and not any(left_borders[edge][row] for edge in edges)
        ):
            left_borders[edges[len(edges) // 2]][row] = True


def _add_implied_top_borders(cells: CellLines, left_borders: Borders, top_borders: Borders, xs: list[float]) -> None:
    """Set the undrawn borders in `top_borders` that separate values, because a merged cell repeats in its rows."""
    column_count = len(xs) - 1
    open_edges = [edge for edge in range(1, len(top_borders) - 1) if not all(top_borders[edge])]
    # A column that draws most of its borders omits one only in a merged cell.
    ruled_columns = {
        column
        for column, borders in enumerate(zip(*top_borders[1:-1], strict=True) if open_edges else ())
        if 2 * sum(borders) > len(borders)
    }
    for edge in open_edges:
        borders = top_borders[edge]
        # A ruling below a few columns underlines a sum. It does not make the amounts beside it merged cells.
        is_underline = 2 * sum(borders) < column_count
        pairs = {
            column: (cells.get((edge - 1, column), []), cells.get((edge, column), []))
            for column in range(column_count)
            if not borders[column]
        }
        if any(_are_separate_numbers(above, below) for above, below in pairs.values()) and is_underline:
            borders[:] = [True] * column_count
            continue
        for column, (above, below) in pairs.items():
            if not (above or below) or (column in ruled_columns and not _are_separate_numbers(above, below)):
                continue
            end = next((index for index in range(column + 1, column_count) if left_borders[index][edge]), column_count)
            if above and below:
                upper, lower = max(above, key=get_bottom), min(below, key=get_top)
                is_separate = _are_separate_numbers(above, below) or (
                    lower.top - upper.bottom > MIN_CELL_GAP_EM * lower.size
                    and not is_full_line(upper, lower.text, xs[end] - CELL_PADDING_PT)
                    and _shares_baseline(upper, cells, edge - 1, column_count)
                    and _shares_baseline(lower, cells, edge, column_count)
                )
            else:
                line = (above or below)[-1]
                is_amount = is_underline and column > 0 and bool(is_numeric(line.text))
                is_separate = is_amount and _shares_baseline(line, cells, edge - bool(above), column_count)
            if is_separate:
                borders[column:end] = [True] * (end - column)


def _are_separate_numbers(above: list[TextLine], below: list[TextLine]) -> bool:
    """Return True if both cells end with a number, and the two are not one wrapped value."""
    pair = [*above[-1:], *below[-1:]]
    return len(pair) == 2 and all(is_numeric(line.text) for line in pair) and not is_wrapped_value(pair)


def _shares_baseline(line: TextLine, cells: CellLines, row: int, column_count: int) -> bool:
    """Return True if another line of `row` is at the height of `line`."""
    return any(
        other is not line and abs(other.bottom - line.bottom) < MAX_BASELINE_OFFSET_PT
        for column in range(column_count)
        for other in cells.get((row, column), ())
    )
