"""Splitting a form with line items, such as an invoice, into one grid for each of its sections.

Each section of such a form has its own columns, and no rulings separate the items. As one table, its amounts would be
under the headers of other sections.
"""

from collections.abc import Sequence
from itertools import compress, groupby, pairwise

from docweir.layout.lines import TextLine, group_into_rows
from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.cells import is_numeric, is_wrapped_value
from docweir.layout.tables.grid import Grid, find_drawn_borders, group_by_row

MIN_ITEM_ROWS = 2  # one item and the total
MIN_NUMBERS_PER_ITEM = 2
MIN_FIELD_LABELS = 2


def split_form(grid: Grid, lines: Sequence[TextLine]) -> list[Grid]:
    """Return a grid for each sequence of rows with the same columns, with an edge above each line item.

    Return only `grid` if it is not a form. `lines` are the lines inside it.
    """
    xs, ys, rulings = grid
    if len(ys) < 3:
        return [grid]
    borders_by_row = list(zip(*find_drawn_borders(rulings.vertical, xs, ys), strict=True))
    if all(all(borders[1:-1]) for borders in borders_by_row):
        return [grid]
    # In an ordinary table, the rows with numbers have all columns.
    item_tops = [
        [] if all(borders[1:-1]) else _find_item_tops(row)
        for row, borders in zip(group_by_row(lines, grid.ys), borders_by_row, strict=True)
    ]
    if not any(_is_form(borders, borders_by_row, lines) for borders in compress(borders_by_row, item_tops)):
        return [grid]
    sections = []
    for borders, group in groupby(range(len(borders_by_row)), borders_by_row.__getitem__):
        rows = list(group)
        section_xs = [xs[0], *compress(xs[1:-1], borders[1:-1]), xs[-1]]
        section_ys = ys[rows[0] : rows[-1] + 2]
        if len(section_xs) > 2:
            inner = [ruling for ruling in rulings.horizontal if section_ys[1] <= ruling.position < section_ys[-1]]
            vertical = [Ruling(x, section_ys[0], section_ys[-1]) for x in section_xs]
            section = Grid(section_xs, section_ys, Rulings(inner, vertical))
            sections.append(
                section.add_rows([section_ys[0], *(y for row in rows for y in item_tops[row]), section_ys[-1]])
            )
    return sections


def _is_form(item_borders: Sequence[bool], borders_by_row: Sequence[Sequence[bool]], lines: Sequence[TextLine]) -> bool:
    """Return True if some row lacks a border of the line items and has another, or if there are labelled fields.

    Otherwise the grid is a table that draws more of its borders in the header than in the body.
    """
    if sum(":" in line.text or "：" in line.text for line in lines) >= MIN_FIELD_LABELS:
        return True
    return any({(True, False), (False, True)} <= {*zip(item_borders, row, strict=True)} for row in borders_by_row)


def _find_item_tops(lines: list[TextLine]) -> list[float]:
    """Return the top of each line item among the `lines` of one grid row, unless it is the first text in that row."""
    if len(lines) < MIN_ITEM_ROWS * MIN_NUMBERS_PER_ITEM:
        return []
    rows = group_into_rows(lines)
    numbers_by_row = [[line for line in row if is_numeric(line.text)] for row in rows]
    is_item = [len(numbers) >= MIN_NUMBERS_PER_ITEM for numbers in numbers_by_row]
    if sum(is_item) < MIN_ITEM_ROWS or any(
        is_wrapped_value(pair) for above, below in pairwise(numbers_by_row) for pair in zip(above, below, strict=False)
    ):
        return []
    return [min(line.top for line in row) for row in compress(rows[1:], is_item[1:])]
