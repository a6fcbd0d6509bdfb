"""Detection of tables that only horizontal rulings or stripes delimit.

The bands of such a table have their text in the same columns. Tables of amounts and tables with header tiers
are left to `framed` and `borderless`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from statistics import median

from docweir.layout.lines import TextLine, get_left, group_into_rows
from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.bands import (
    MAX_HEADER_LINES,
    Band,
    Stack,
    create_band,
    find_open_header,
    find_open_rows,
    group_bands,
    has_table_caption,
    iter_stacks,
)
from docweir.layout.tables.borderless import is_other_aligned_text
from docweir.layout.tables.cells import is_numeric
from docweir.layout.tables.grid import CONTACT_TOLERANCE_PT, Grid, group_by_row
from docweir.layout.tables.page_lines import PageLines
from docweir.layout.tables.undrawn import (
    find_columns,
    find_row_edges,
    find_text_ranges,
    group_by_column,
    has_page_body_cell,
    is_letter_spaced,
    split_into_strips,
)

MAX_NUMERIC_RATIO = 0.4  # Of the body lines after the first column, in a table of text.
MAX_VALUE_CHARS = 8  # Text up to this length that starts with a digit is a number with a unit, such as "2.9M".
MIN_RULED_BANDS = 4  # With this many, the table has an edge below each row.
MIN_UNRULED_ROWS = 3
MIN_WORKSHEET_ROWS = 4  # With fewer labels, the header may be a numbered heading above a subheading.
MAX_LINE_GAP_EM = 1.8  # Between two lines of one cell, which may have a blank line between them.
MIN_PROSE_LINES, MIN_PROSE_LINE_CHARS = 4, 20  # In each column of a page that has several.
MIN_PROSE_HEIGHT_EM = 12.0
MIN_PROSE_WIDTH_RATIO = 0.8  # Of the narrowest such column to the widest.
MIN_SINGLE_COLUMN_ROWS = 3
MAX_SINGLE_COLUMN_ROW_CHARS = 120  # On average. Longer rows are framed paragraphs.

_AMOUNT_ENDINGS = frozenset("0123456789)%$—")
_is_item_number = re.compile(r"\(?\w{1,3}[.)]").fullmatch  # Matches "12." or "(a)".


def iter_banded_grids(lines: PageLines, edges: Sequence[Ruling], vertical: Sequence[Ruling]) -> Iterator[Grid]:
    """Yield the grid of each table between the horizontal `edges`, widest first.

    The caller removes the lines of a table from `lines` before it takes the next grid.
    """
    for stack in sorted(iter_stacks(edges), key=lambda stack: stack.left - stack.right):
        if has_mostly_amounts(lines.select((stack.left, stack.ys[0], stack.right, stack.ys[-1]))):
            continue  # This test is cheap, and rules out most stacks of a financial report.
        for bands in group_bands(stack, lines):
            if _is_mostly_numeric(bands[1:] or bands):
                continue
            if header := find_open_header(stack, bands, lines):
                bands.insert(0, header)
            if len(bands[0].ranges) > 1:
                grid = _build_grid(stack, bands, lines)
            else:
                grid = _build_single_column_grid(stack, bands, vertical)
            if grid and not _has_cells_outside(grid, lines):
                yield grid


def has_mostly_amounts(lines: Sequence[TextLine]) -> bool:
    """Return True if at least half of `lines` end as an amount does."""
    return 2 * len([line for line in lines if line.text[-1] in _AMOUNT_ENDINGS]) >= len(lines)


def _build_grid(stack: Stack, bands: list[Band], lines: PageLines) -> Grid | None:
    """Return the grid of `bands` and of the open rows below them, or None if they are not a table of text."""
    ruled_count = len(bands)
    bands = [*_split_bold_header(bands[0]), *bands[1:]]
    if open_rows := find_open_rows(stack, bands, _find_column_edges(stack, bands), lines):
        if len(bands) == 1 and (not bands[0].is_bold or _is_mostly_numeric([open_rows])):
            return None
        bands.append(open_rows)
    is_ruled = ruled_count >= MIN_RULED_BANDS
    has_header = len(bands) > 1 and len(split_into_strips(bands[0].lines)) <= MAX_HEADER_LINES
    box = stack.left, bands[0].top, stack.right, bands[-1].bottom
    if not (is_ruled or has_header or has_table_caption(box, lines)):
        return None
    xs = _find_column_edges(stack, bands)
    if len(xs) < 3 or _has_hidden_columns(bands, xs) or any(map(_is_page_columns, bands)) or _is_list(bands):
        return None

    ys = [bands[0].top]
    line_count = sum(len(band.lines) for band in bands)
    for index, band in enumerate(bands):
        # If most rows have an edge, then a band is one row, unless it is most of the table.
        if (index or not has_header) and (not is_ruled or 2 * len(band.lines) > line_count or band is open_rows):
            row_edges = find_row_edges(band.lines, xs)
            if not all(_is_one_row(row, xs) for row in group_by_row(band.lines, [band.top, *row_edges, band.bottom])):
                return None
            ys += row_edges
        ys.append(band.bottom)
    # Between only two edges, one row below a header may as well be two text boxes with their titles.
    min_row_count = MIN_UNRULED_ROWS if ruled_count == 1 else 2
    if all(len(band.ranges) == 1 for band in bands[1:]) and len(bands) > 1:
        min_row_count = MIN_WORKSHEET_ROWS
    is_table = len(ys) > min_row_count and not (ruled_count == 1 and _is_sidebar_layout(bands, xs, ys))
    return _draw_grid(xs, ys, bands) if is_table else None


def _is_sidebar_layout(bands: Sequence[Band], xs: Sequence[float], ys: Sequence[float]) -> bool:
    lines = [line for band in bands for line in band.lines]
    rows = [group_by_column(row, xs) for row in group_by_row(lines, ys)]
    return has_page_body_cell(rows, len(split_into_strips(lines)))


def _is_list(bands: Sequence[Band]) -> bool:
    """Return True if `bands` have no bold header, and are numbered items, contents, code or the fields of a form."""
    if bands[0].is_bold:
        return False
    if all(len(band.ranges) == 2 and _is_item_number(min(band.lines, key=get_left).text) for band in bands):
        return True
    rows = [row for band in bands for row in group_into_rows(band.lines) if len(row) > 1]
    return bool(rows) and is_other_aligned_text(rows, is_mostly_numeric=False)


def _is_one_row(lines: Sequence[TextLine], xs: Sequence[float]) -> bool:
    """Return False if a column has texts far apart among `lines`, which are then several rows that touch."""
    return all(
        lower.top - upper.bottom < MAX_LINE_GAP_EM * lower.size
        for column in group_by_column(lines, xs).values()
        for upper, lower in pairwise(column)
    )


def _draw_grid(xs: list[float], ys: list[float], bands: Sequence[Band]) -> Grid:
    """Return a grid with all borders except those that a line crosses."""
    rows = group_by_row([line for band in bands for line in band.lines], ys)
    vertical = [
        Ruling(x, top, bottom)
        for x in xs
        for row, (top, bottom) in zip(rows, pairwise(ys), strict=True)
        if not any(line.left + line.size < x < line.right - line.size for line in row)
    ]
    return Grid(xs, ys, Rulings((), vertical)).add_rows(ys)


def _is_mostly_numeric(bands: Sequence[Band]) -> bool:
    """Return True if many lines after the first column are numbers or single signs."""
    texts = [line.text for band in bands for line in band.lines if line.left > band.ranges[0][1]]
    if texts.count("$") > 1:  # Only financial statements set the sign apart from its amount.
        return True
    value_count = sum(
        len(text) == 1 or (len(text) <= MAX_VALUE_CHARS and text[0].isdigit()) or bool(is_numeric(text))
        for text in texts
    )
    return value_count > MAX_NUMERIC_RATIO * len(texts)


def _split_bold_header(band: Band) -> list[Band]:
    """Split `band` below its first lines, if those are bold and in several columns and the next line is not bold."""
    strips = split_into_strips(band.lines)
    count = next((index for index, strip in enumerate(strips) if not all(line.bold for line in strip.lines)), 0)
    if not 0 < count <= MAX_HEADER_LINES:
        return [band]
    y = (strips[count - 1].bottom + strips[count].top) / 2
    header_lines, body_lines = group_by_row(band.lines, [band.top, y, band.bottom])
    header = create_band(band.top, y, header_lines)
    return [header, create_band(y, band.bottom, body_lines)] if len(header.ranges) > 1 else [band]


def _find_column_edges(stack: Stack, bands: Sequence[Band]) -> list[float]:
    """Return the ends of `stack`, and between them the centre of each gutter that separates two columns."""
    columns = find_columns([band.ranges for band in bands])
    xs = [stack.left, *((left[1] + right[0]) / 2 for left, right in pairwise(columns)), stack.right]
    header, *body = (group_by_column(band.lines, xs) for band in bands)

    def is_word_gap(column: int) -> bool:
        if column in header:
            return is_letter_spaced([*header.get(column - 1, ()), *header[column]]) and not any(
                column in cells and column - 1 in cells for cells in body
            )
        # The last word of a justified line has no header, and more lines on its left.
        return all(len(cells.get(column - 1, ())) > len(cells[column]) for cells in body if column in cells)

    return [x for column, x in enumerate(xs) if not (0 < column < len(columns) and is_word_gap(column))]


def _has_hidden_columns(bands: Sequence[Band], xs: Sequence[float]) -> bool:
    """Return True if the header has tiers, if all other bands span columns, or if one has merged its columns."""
    are_spanning = [any(line.left < x < line.right for line in band.lines for x in xs[1:-1]) for band in bands]
    if are_spanning[0] or (len(bands) > 1 and all(are_spanning[1:])):
        return True
    strips = [strip for band in bands if len(band.lines) >= len(xs) for strip in split_into_strips(band.lines)]
    wider_count = sum(len(strip.lines) >= len(xs) and len(find_text_ranges(strip.lines)) >= len(xs) for strip in strips)
    return wider_count > max(2, len(strips) / 4)


def _is_page_columns(band: Band) -> bool:
    """Return True if `band` is prose in columns of equal width, as between the rulings of a header and a footer."""
    widths = [right - left for left, right in band.ranges]
    if len(widths) < 2 or min(widths) < MIN_PROSE_WIDTH_RATIO * max(widths):
        return False
    return (
        all(
            len(column) >= MIN_PROSE_LINES and median(len(line.text) for line in column) >= MIN_PROSE_LINE_CHARS
            for column in group_by_column(band.lines, [*(left for left, _ in band.ranges), inf]).values()
        )
        and band.bottom - band.top > MIN_PROSE_HEIGHT_EM * band.lines[0].size
    )


def _build_single_column_grid(stack: Stack, bands: Sequence[Band], vertical: Sequence[Ruling]) -> Grid | None:
    """Return the grid of a framed table with one column, or None if `bands` are prose or have no frame."""
    xs, ys = [stack.left, stack.right], [bands[0].top, *(band.bottom for band in bands)]
    char_count = sum(len(line.text) for band in bands for line in band.lines)
    if len(bands) < MIN_SINGLE_COLUMN_ROWS or char_count > MAX_SINGLE_COLUMN_ROW_CHARS * len(bands):
        return None
    if not all(_has_side(x, ys, vertical) for x in xs):
        return None
    return Grid(xs, ys, Rulings()).add_rows(ys)


def _has_side(x: float, ys: Sequence[float], vertical: Sequence[Ruling]) -> bool:
    """Return True if one of the `vertical` rulings is at `x` and connects all of `ys`."""
    return any(
        max(abs(position - x), start - ys[0], ys[-1] - end) < CONTACT_TOLERANCE_PT for position, start, end in vertical
    )


def _has_cells_outside(grid: Grid, lines: PageLines) -> bool:
    """Return True if short lines beside `grid` share its baselines, so that its edges cover only some columns."""
    left, top, right, bottom = grid.box
    baselines = {round(line.bottom) for line in lines.select(grid.box)}
    for box in ((-inf, top, left, bottom), (right, top, inf, bottom)):
        outside = lines.select(box)
        aligned_count = sum(round(line.bottom) in baselines for line in outside)
        if (
            2 * aligned_count > len(outside) > 1
            and median(len(line.text) for line in outside) < 2 * MIN_PROSE_LINE_CHARS
        ):
            return True
    return False
