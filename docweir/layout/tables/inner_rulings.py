"""Rulings that touch a grid without being its borders: underlines, and the rulings of a table in one of its cells."""

from collections.abc import Iterator, Sequence

from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.grid import CONTACT_TOLERANCE_PT, Grid, group_by_ends, iter_grids
from docweir.layout.tables.page_lines import PageLines

MAX_UNDERLINE_OFFSET_PT = 1.5  # Between the start of an underline and the start of its text.
MAX_UNDERLINE_RISE_EM = 0.3  # Above the bottom of the line's box.
MAX_HALF_LINE_HEIGHT_PT = 12.0
MIN_INSET_PT, MAX_INSET_PT = 1.5, 12.0  # From the side of a cell to the side of a table that fills it.


def separate_inner_rulings(grid: Grid, lines: PageLines) -> list[Grid]:
    """Return the grids that remain of `grid` without its underlines, with each nested table as a grid of its own."""
    horizontal, vertical, _ = grid.rulings
    max_length = grid.xs[-1] - grid.xs[0] - CONTACT_TOLERANCE_PT
    partial = [ruling for ruling in horizontal if ruling.end - ruling.start < max_length]
    if not partial:
        return [grid]
    underlines = {ruling for ruling in partial if _is_underline(ruling, lines)}
    nested = list(_iter_nested_rulings([ruling for ruling in partial if ruling not in underlines], vertical))
    if not underlines and not nested:
        return [grid]
    inner_horizontal = underlines.union(*(rulings.horizontal for rulings in nested))
    inner_vertical = {ruling for rulings in nested for ruling in rulings.vertical}
    outer = Rulings(
        [ruling for ruling in horizontal if ruling not in inner_horizontal],
        [ruling for ruling in vertical if ruling not in inner_vertical],
    )
    return [part for rulings in (*nested, outer) for part in iter_grids(rulings)]


def _is_underline(ruling: Ruling, lines: PageLines) -> bool:
    """Return True if `ruling` is at the baseline of a line, and starts and ends with its text."""
    y, start, end = ruling
    above = lines.select((start, y - MAX_HALF_LINE_HEIGHT_PT, end, y))
    at_baseline = [line for line in above if 0 <= line.bottom - y < MAX_UNDERLINE_RISE_EM * line.size]
    return any(abs(line.left - start) < MAX_UNDERLINE_OFFSET_PT for line in at_baseline) and any(
        abs(line.right - end) < line.size / 2 for line in at_baseline
    )


def _iter_nested_rulings(partial: Sequence[Ruling], vertical: Sequence[Ruling]) -> Iterator[Rulings]:
    """Yield the rulings of each table whose sides are just inside two longer `vertical` rulings."""
    for sides in group_by_ends(vertical, 3):
        if not (_has_outer_side(sides[0], vertical, -1) and _has_outer_side(sides[-1], vertical, 1)):
            continue
        (left, top, bottom), right = sides[0], sides[-1].position
        # The top and bottom may have merged with rulings of the outer table, so they are added.
        if inner := _select_inside(partial, (top, bottom), (left, right)):
            # An outer ruling would reach both sides of the cell, so one that ends with this table is part of it.
            inner += [
                ruling
                for ruling in _select_inside(partial, (top, bottom), (left - MAX_INSET_PT, right + MAX_INSET_PT))
                if (abs(ruling.start - left) < MIN_INSET_PT) != (abs(ruling.end - right) < MIN_INSET_PT)
                and ruling not in inner
            ]
            horizontal = sorted([*inner, Ruling(top, left, right), Ruling(bottom, left, right)])
            yield Rulings(horizontal, _select_inside(vertical, (left, right), (top, bottom)))


def _select_inside(
    rulings: Sequence[Ruling], positions: tuple[float, float], extent: tuple[float, float]
) -> list[Ruling]:
    """Return the `rulings` that are within the range of `positions`, and start and end within `extent`."""
    return [
        ruling
        for ruling in rulings
        if positions[0] - MIN_INSET_PT < ruling.position < positions[1] + MIN_INSET_PT
        and extent[0] - MIN_INSET_PT < ruling.start < ruling.end < extent[1] + MIN_INSET_PT
    ]


def _has_outer_side(side: Ruling, vertical: Sequence[Ruling], direction: int) -> bool:
    """Return True if a longer ruling is just beside `side`: on its left if `direction` is -1, and else on its right."""
    return any(
        MIN_INSET_PT < (x - side.position) * direction < MAX_INSET_PT
        and start < side.start + MIN_INSET_PT
        and end > side.end - MIN_INSET_PT
        and end - start > side.end - side.start + MAX_INSET_PT
        for x, start, end in vertical
    )
