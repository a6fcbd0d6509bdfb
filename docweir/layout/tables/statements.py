"""Protection of financial statements from the detectors that would cut them: those of grids and of page columns."""

from collections.abc import Sequence
from math import inf

from docweir.document import Box
from docweir.layout.lines import Row, TextLine, get_text, group_into_rows
from docweir.layout.rulings import Ruling
from docweir.layout.tables.alignment import group_into_cells
from docweir.layout.tables.amounts import has_formatted_amount, is_amount, is_data_row, is_value
from docweir.layout.tables.page_lines import PageLines
from docweir.text.affix_cells import AMOUNT_PREFIX

MIN_VALUE_RATIO = 0.25  # Of the lines in a table of amounts.
MAX_SAMPLE_ROWS = 8  # The first rows of a grid show whether it has a border beside its labels.
MAX_NEIGHBOR_GAP_EM = 2.0  # Between a grid and the centre of a row that belongs to the same table.


def has_many_values(lines: Sequence[TextLine]) -> bool:
    """Return True if `lines` have as many numbers as a table of amounts."""
    return sum(map(is_value, map(get_text, lines))) >= MIN_VALUE_RATIO * len(lines)


def is_statement_part(box: Box, lines: Sequence[TextLine], page_lines: PageLines, vertical: Sequence[Ruling]) -> bool:
    """Return True if the grid at `box` is an accident of a statement's shading, and does not delimit its cells.

    The narrow cells that pad the amounts of a shaded row look like vertical rulings, but none separates a label from
    its amounts. Such a grid lacks the header or some rows, or has currency signs that stand apart from their amounts.
    """
    left, top, right, bottom = box
    if not has_many_values(lines):  # The shaded cells of the labels alone may form a grid.
        is_ruled = any(left - 1 < x < right + 1 and start < bottom and end > top for x, start, end in vertical)
        return not is_ruled and is_table_gutter(lines, page_lines.select((right, top, inf, bottom)))
    rows = [row for row in group_into_rows(lines) if len(row) > 1]
    data_rows = [row for row in rows[:MAX_SAMPLE_ROWS] if is_data_row(row)]
    if not data_rows:
        return False
    has_header = data_rows[0] is not rows[0]
    if not has_header and is_table_gutter(page_lines.select((-inf, top, left, bottom)), lines):
        return True
    if 2 * len([row for row in data_rows if _has_label_border(row, vertical)]) > len(data_rows):
        return False
    if not has_header or any(AMOUNT_PREFIX.fullmatch(line.text) for line in lines):
        return True
    gap = MAX_NEIGHBOR_GAP_EM * lines[0].size
    outer_boxes = (left, top - gap, right, top), (left, bottom, right, bottom + gap)
    outer_rows = [row for outer_box in outer_boxes for row in group_into_rows(page_lines.select(outer_box))]
    return any(len(group_into_cells(row)) > 1 for row in outer_rows) and any(map(has_formatted_amount, rows))


def _has_label_border(row: Row, vertical: Sequence[Ruling]) -> bool:
    """Return True if one of the `vertical` rulings lies between the first line of `row` and its first amount."""
    label, amount = row[0], next(line for line in row[1:] if is_amount(line.text))
    y = (label.top + label.bottom) / 2
    return any(label.left < x < amount.left + 1 and start < y < end for x, start, end in vertical)


def is_table_gutter(left: Sequence[TextLine], right: Sequence[TextLine]) -> bool:
    """Return True if `right` contains the amounts of the labels in `left`, so that they are not two columns of text."""
    texts = list(map(get_text, right))
    if not (left and right) or 2 * sum(map(is_value, texts)) < len([text for text in texts if len(text) > 1]):
        return False
    label_bottoms = {round(line.bottom) + tolerance for line in left for tolerance in (-1, 0, 1)}
    label_orders = {line.order for line in left}
    rows = group_into_rows([line for line in right if line.text])
    # The amounts of a label are on its baseline, or are drawn directly after it.
    paired_rows = [
        group_into_cells(row)
        for row in rows
        if round(row[0].bottom) in label_bottoms or row[0].order - 1 in label_orders
    ]
    amount_rows = [row for row in paired_rows if is_value(row[0].text)]
    return 2 * len(amount_rows) >= len(rows) and any(map(is_amount, [row[0].text for row in amount_rows]))
