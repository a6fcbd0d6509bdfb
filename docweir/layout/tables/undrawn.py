"""The row edges and column edges that a table does not draw, inferred from the white space between its texts."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from statistics import median

from msgspec import Struct

from docweir.layout.lines import TextLine, get_left, get_top, starts_with_cjk
from docweir.layout.tables.cells import CELL_PADDING_PT, is_numeric, is_wrapped_value
from docweir.layout.wrapping import is_full_line

MIN_GUTTER_EM = 0.7  # A word space is narrower.
MAX_LINE_OVERLAP_EM = 0.25  # Tightly set lines overlap by up to this much.
MIN_ROW_SPACING_EM = 0.25  # Rows with padding are at least this much further apart than the lines of a cell.
MAX_LEADING_EM = 0.65  # The gap between the lines of a cell, at a line spacing of up to 1.65.
MIN_WRAPPED_CJK_CHARS = 4
# A cell that exceeds both this line count and this ratio of its table's text rows is the body text of a page.
MAX_CELL_LINES, MAX_CELL_HEIGHT_RATIO = 10, 0.75

# Matches a bullet or a currency sign, which belongs to the text on its right at any distance.
_is_prefix = re.compile(r"[•●○◦▪■◆►➢❖·$€£¥￥\uf000-\uf0ff]").fullmatch

Cells = dict[int, list[TextLine]]  # By column index.
TextRange = tuple[float, float]  # The left and right edge of the text in a cell or a column.


class Strip(Struct, gc=False):
    """Lines that no horizontal white space separates. A vertically centred cell ties several text rows together."""

    top: float
    bottom: float
    lines: list[TextLine]  # From top to bottom.


def split_into_strips(lines: Sequence[TextLine]) -> list[Strip]:
    """Return the strips of `lines` from top to bottom."""
    strips: list[Strip] = []
    for line in sorted(lines, key=get_top):
        if strips and line.top < strips[-1].bottom - MAX_LINE_OVERLAP_EM * line.size:
            strips[-1].lines.append(line)
            strips[-1].bottom = max(strips[-1].bottom, line.bottom)
        else:
            strips.append(Strip(line.top, line.bottom, [line]))
    return strips


def find_text_ranges(lines: Sequence[TextLine]) -> list[TextRange]:
    """Return the left and right edge of each group of `lines` that a vertical gutter separates from the next."""
    ranges: list[TextRange] = []
    is_open = False  # The last range contains only prefixes.
    for line in sorted(lines, key=get_left):
        is_prefix = len(line.text) == 1 and bool(_is_prefix(line.text))
        if ranges and (is_open or line.left < ranges[-1][1] + MIN_GUTTER_EM * line.size):
            ranges[-1] = ranges[-1][0], max(ranges[-1][1], line.right)
            is_open &= is_prefix
        else:
            ranges.append((line.left, line.right))
            is_open = is_prefix
    return ranges


def is_letter_spaced(lines: Sequence[TextLine]) -> bool:
    """Return True if `lines` are the single characters of one Chinese word, such as "类  别"."""
    return len(lines) > 1 and all(len(line.text) == 1 and starts_with_cjk(line.text) for line in lines)


def find_columns(ranges_by_row: Sequence[Sequence[TextRange]]) -> list[TextRange]:
    """Return the horizontal extent of each column. A range that overlaps several columns spans them."""
    columns: list[TextRange] = []
    for ranges in sorted(ranges_by_row, key=len, reverse=True):
        for left, right in ranges:
            overlapped = [index for index, (start, end) in enumerate(columns) if start < right and left < end]
            if len(overlapped) == 1:
                start, end = columns[overlapped[0]]
                columns[overlapped[0]] = min(left, start), max(right, end)
            elif not overlapped and len(ranges) >= len(columns):
                columns.insert(bisect_right(columns, (left, right)), (left, right))
    return columns


def group_by_column(lines: Sequence[TextLine], xs: Sequence[float]) -> Cells:
    """Return the `lines` that start in each column, by column index. `xs` are the column edges."""
    cells: Cells = {}
    for line in lines:
        cells.setdefault(bisect_right(xs, line.left + 1, 1, len(xs) - 1) - 1, []).append(line)
    return cells


def has_page_body_cell(rows: Sequence[Cells], text_row_count: int) -> bool:
    """Return True if one cell of `rows` has most of the text rows, as the body of a page has beside a sidebar."""
    max_line_count = max(MAX_CELL_LINES, MAX_CELL_HEIGHT_RATIO * text_row_count)
    return any(len(lines) > max_line_count for cells in rows for lines in cells.values())


def find_row_edges(lines: Sequence[TextLine], xs: Sequence[float], requires_spacing: bool = False) -> list[float]:
    """Return the y between each two table rows among `lines`, which no ruling separates.

    Extra spacing starts a row. If rows have none, then the wording decides, unless `requires_spacing` is True.
    """
    strips = split_into_strips(lines)
    if len(strips) < 2:
        return []
    cells_by_strip = [group_by_column(strip.lines, xs) for strip in strips]
    min_gap = _measure_leading(strips, xs) + MIN_ROW_SPACING_EM * lines[0].size
    spaced = [index for index in range(1, len(strips)) if strips[index].top - strips[index - 1].bottom > min_gap]
    # A gap in a single column, other than the first, is between two paragraphs of a cell.
    starts = {
        start
        for start, end in pairwise([*spaced, len(strips)])
        if len(columns := set().union(*cells_by_strip[start:end])) > 1 or 0 in columns
    }
    worded = set(_iter_worded_row_starts(cells_by_strip, xs, starts))
    if len(worded) > 2 * len(starts) and not requires_spacing:  # The spacing separates groups of rows, if anything.
        starts |= worded
    starts.update(index for index in worded if _has_stacked_numbers(cells_by_strip[index - 1], cells_by_strip[index]))
    return [(strips[index - 1].bottom + strips[index].top) / 2 for index in sorted(starts)]


def _measure_leading(strips: Sequence[Strip], xs: Sequence[float]) -> float:
    """Return the gap between the lines of a cell: the usual one after a wrap if many lines wrap, or the smallest."""
    gaps, wrap_gaps = [], []
    for column, lines in group_by_column([line for strip in strips for line in strip.lines], xs).items():
        for upper, lower in pairwise(lines):
            if (gap := lower.top - upper.bottom) > -MAX_LINE_OVERLAP_EM * lower.size:
                gaps.append(gap)
                if _is_wrapped_cjk(upper, lower, xs[column + 1]):
                    wrap_gaps.append(gap)
    return median(wrap_gaps) if 2 * len(wrap_gaps) > len(gaps) else min(gaps, default=inf)


def _is_wrapped_cjk(upper: TextLine, lower: TextLine, cell_right: float) -> bool:
    """Return True if `upper` is Chinese text that fills its cell."""
    return (
        len(upper.text) >= MIN_WRAPPED_CJK_CHARS
        and bool(starts_with_cjk(upper.text[-1]))
        and is_full_line(upper, lower.text, cell_right - CELL_PADDING_PT)
    )


def _iter_worded_row_starts(
    cells_by_strip: Sequence[Cells], xs: Sequence[float], spaced_starts: set[int]
) -> Iterator[int]:
    """Yield the index of each other strip that has text in the first column and continues no cell above it."""
    row = {column: list(lines) for column, lines in cells_by_strip[0].items()}
    for index, cells in enumerate(cells_by_strip[1:], 1):
        if index in spaced_starts:
            row = {}
        elif 0 in cells and (
            _has_stacked_numbers(cells_by_strip[index - 1], cells)
            or _has_parallel_cells(cells_by_strip[index - 1], cells, len(xs) - 1)
            or not any(
                column in row and _continues_cell(row[column], lines[0], xs[column + 1], len(cells) == 1)
                for column, lines in cells.items()
            )
        ):
            yield index
            row = {}
        for column, lines in cells.items():
            row.setdefault(column, []).extend(lines)


def _continues_cell(cell: Sequence[TextLine], line: TextLine, cell_right: float, is_alone: bool) -> bool:
    """Return True if `line` is a wrapped line of `cell`. `is_alone` is True if no other column has text beside it."""
    previous = cell[-1]
    if previous.bold != line.bold or previous.text[-1] in ":：":
        return False
    if (line.text[0].islower() and not cell[0].text[0].islower()) or _is_wrapped_cjk(previous, line, cell_right):
        return True
    if line.top - previous.bottom > MAX_LEADING_EM * line.size:
        return False
    may_wrap = is_alone or is_wrapped_value([previous, line])
    return line.text[0] in "(（" or (may_wrap and is_full_line(previous, line.text, cell_right - CELL_PADDING_PT))


def _has_parallel_cells(above: Cells, below: Cells, column_count: int) -> bool:
    """Return True if both strips fill all columns, and in one of them have the same text or both start with a digit."""
    if not len(above) == len(below) == column_count:
        return False
    pairs = [(above[column][-1].text, lines[0].text) for column, lines in below.items()]
    return any(upper == lower or (upper[0] + lower[0]).isdigit() for upper, lower in pairs)


def _has_stacked_numbers(above: Cells, below: Cells) -> bool:
    """Return True if a column has a number in both strips, and the two are not one wrapped value."""
    pairs = [(above[column][-1], lines[0]) for column, lines in below.items() if column in above]
    numbers = [pair for pair in pairs if is_numeric(pair[0].text) and is_numeric(pair[1].text)]
    return bool(numbers) and not any(map(is_wrapped_value, numbers))
