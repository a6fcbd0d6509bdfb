"""Grouping the text rows of a table's body into table rows, for tables that have no grid."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from math import inf
from statistics import median

from docweir.layout.lines import Row, TextLine, starts_with_cjk
from docweir.layout.tables.amounts import is_amount, is_data_row, is_value
from docweir.layout.tables.column_ranges import ColumnRanges

MIN_ROW_SPACING_EM = 0.4  # A gap that exceeds the usual one by this much separates two rows.
MIN_CELL_PADDING_EM = 0.15  # The lines of one cell are closer by this much than two rows of amounts.
MIN_WRAPPED_WIDTH_RATIO = 0.6  # Of the space before the second column. A shorter label ends by choice.
MIN_AMOUNT_RATIO = 0.4  # Of the cells after the first column, in a table of amounts.
MIN_OVERLAP_EM = 0.25  # Text rows overlap if one has cells that are centred between the lines of the other.
CHAR_WIDTH_EM = 0.55

# Matches the end of a line that cannot end a label, such as "net of" or "property,".
_INCOMPLETE_END = re.compile(r"(?:\b(?:and|or|of|to|for|from|in|on|at|by|with|the|before|per)|[,&、，]|\w-)$")

TableRow = dict[int, list[TextLine]]  # The lines of each cell, by column index.


class _Spacing(Enum):
    """The evidence of the gap or ruling above a text row."""

    NEW_ROW = auto()
    SAME_ROW = auto()
    UNKNOWN = auto()


def build_body_rows(rows: Sequence[Row], has_ruling_above: Sequence[bool], columns: ColumnRanges) -> list[TableRow]:
    """Group the text rows below the header into table rows."""
    texts = [cell.text for row in rows for cell in row[1:]]
    is_numeric_table = sum(map(is_amount, texts)) >= MIN_AMOUNT_RATIO * len(texts)
    gaps = [(below[0].top - above[0].bottom) / below[0].size for above, below in pairwise(rows)]
    are_data = [is_numeric_table and is_data_row(row) for row in rows]
    if any(map(all, pairwise(are_data))):
        spacings = _classify_statement_gaps(rows, gaps, are_data)
    else:
        spacings = _classify_text_gaps(rows, gaps, has_ruling_above, columns)
    table: list[TableRow] = []
    for row, spacing, is_ruled in zip(rows, [_Spacing.NEW_ROW, *spacings], has_ruling_above, strict=True):
        cells: TableRow = {}
        for cell in row:
            cells.setdefault(columns.find_column(cell), []).append(cell)
        is_separated = is_ruled or spacing is _Spacing.NEW_ROW
        if not is_separated and _is_continuation(table[-1], cells, columns, spacing, is_numeric_table):
            for column, lines in cells.items():
                table[-1].setdefault(column, []).extend(lines)
        else:
            table.append(cells)
    return table


def _compute_usual_gap(gaps: Sequence[float]) -> float:
    return median([gap for gap in gaps if gap > -MIN_OVERLAP_EM] or [0])


def _classify_statement_gaps(rows: Sequence[Row], gaps: Sequence[float], are_data: Sequence[bool]) -> list[_Spacing]:
    """Classify the `gaps` between `rows` by comparing them with those between two rows of amounts."""
    min_row_gap = min(gap for gap, pair in zip(gaps, pairwise(are_data), strict=True) if all(pair))
    max_line_gap = max(min_row_gap - MIN_CELL_PADDING_EM, -MIN_OVERLAP_EM)
    min_section_gap = _compute_usual_gap(gaps) + MIN_ROW_SPACING_EM
    spacings = []
    for index, (gap, next_gap) in enumerate(pairwise([*gaps, inf])):
        # A label between two rows of amounts belongs to the nearer one.
        is_next_label = are_data[index] and len(rows[index + 1]) == 1 and next_gap < gap - MIN_OVERLAP_EM
        if gap > min_section_gap or is_next_label:
            spacings.append(_Spacing.NEW_ROW)
        else:
            spacings.append(_Spacing.SAME_ROW if gap < max_line_gap else _Spacing.UNKNOWN)
    return spacings


def _classify_text_gaps(
    rows: Sequence[Row], gaps: Sequence[float], has_ruling_above: Sequence[bool], columns: ColumnRanges
) -> list[_Spacing]:
    """Classify the `gaps` between `rows`. Rulings or padding may separate all table rows, or only groups of them."""
    min_padded_gap = _measure_line_gap(rows, columns) + MIN_CELL_PADDING_EM
    are_padded = [
        gap > min_padded_gap and not all(cell.text[0].islower() for cell in row)
        for gap, row in zip(gaps, rows[1:], strict=True)
    ]
    if _is_each_row_separated(rows, gaps, has_ruling_above[1:], columns):
        return [_Spacing.SAME_ROW] * len(gaps)
    are_separated = [
        is_padded or is_ruled for is_padded, is_ruled in zip(are_padded, has_ruling_above[1:], strict=True)
    ]
    if _is_each_row_separated(rows, gaps, are_separated, columns):
        return [_Spacing.NEW_ROW if is_padded else _Spacing.SAME_ROW for is_padded in are_padded]
    min_section_gap = _compute_usual_gap(gaps) + MIN_ROW_SPACING_EM
    return [
        _Spacing.NEW_ROW if gap > min_section_gap else _Spacing.SAME_ROW if gap < -MIN_OVERLAP_EM else _Spacing.UNKNOWN
        for gap in gaps
    ]


def _measure_line_gap(rows: Sequence[Row], columns: ColumnRanges) -> float:
    """Return the gap in em between two lines of a cell: the lowest decile of the gaps within the columns."""
    bottoms: dict[int, float] = {}
    gaps = []
    for row in rows:
        cells = {columns.find_column(cell): cell for cell in row}
        gaps += [(cell.top - bottoms[column]) / cell.size for column, cell in cells.items() if column in bottoms]
        bottoms.update({column: cell.bottom for column, cell in cells.items()})
    gaps = sorted(gap for gap in gaps if gap > -MIN_OVERLAP_EM)
    return gaps[len(gaps) // 10] if gaps else 0


def _is_each_row_separated(
    rows: Sequence[Row], gaps: Sequence[float], are_separated: Sequence[bool], columns: ColumnRanges
) -> bool:
    """Return True if the separators lie between all table rows, not groups of them: few other lines start a row."""
    start_count = 0
    has_label = False  # True if the first column has text since the last separator.
    for (above, row), gap, is_separated in zip(pairwise(rows), gaps, are_separated, strict=True):
        has_label = not is_separated and (has_label or columns.find_column(above[0]) == 0)
        start_count += has_label and gap > -MIN_OVERLAP_EM and _is_row_start(row, columns)
    return 2 * start_count < sum(are_separated)


def _is_row_start(row: Row, columns: ColumnRanges) -> bool:
    """Return True if each cell of `row` may be a first line. Chinese has no capitals, so its row must be complete."""
    if columns.find_column(row[0]):
        return False
    if any(is_amount(cell.text) for cell in row[1:]):
        return True
    min_cell_count = len(columns) if any(map(starts_with_cjk, row[0].text)) else 2
    return len(row) >= min_cell_count and not any(cell.text[0].islower() for cell in row)


def _has_value(cells: TableRow) -> bool:
    return any(column and is_value(lines[-1].text) for column, lines in cells.items())


def _is_continuation(
    above: TableRow, cells: TableRow, columns: ColumnRanges, spacing: _Spacing, is_numeric_table: bool
) -> bool:
    """Return True if `cells` are wrapped lines of the cells `above`."""
    if any(
        is_value(lines[0].text) and is_value(line.text)
        for column, lines in cells.items()
        for line in above.get(column, ())
    ):
        return False
    if spacing is _Spacing.SAME_ROW:
        if not (is_numeric_table and 0 in cells and 0 in above):
            return True
        if not _is_group_label(above, cells[0][0]) and _is_full_label(
            above[0][-1], cells[0][0], columns.rights[0] - cells[0][0].size * 3
        ):
            return True
    if 0 not in cells:
        return not (is_numeric_table and _has_value(cells) and _has_value(above))
    label = cells[0][0]
    if 0 not in above:
        return len(cells) == 1 and label.top < max(lines[-1].bottom for lines in above.values())
    if is_numeric_table and (_is_group_label(above, label) or (_has_value(cells) and _has_value(above))):
        return False
    if label.text[0].islower() and (len(cells) == 1 or len(above) == 1 or not above[0][0].text[0].islower()):
        return True
    return _is_wrapped_label(above, cells, columns) or (not is_numeric_table and _are_wrapped_sentences(above, cells))


def _is_group_label(cells: TableRow, next_label: TextLine) -> bool:
    """Return True if `cells` only name the rows below: the label ends with a colon, or is bold and the next is not."""
    label = cells[0][-1]
    is_emphasized = label.bold and not next_label.bold and next_label.text[0].isupper()
    return len(cells) == 1 and (label.text[-1] in ":：" or is_emphasized)


def _is_wrapped_label(above: TableRow, cells: TableRow, columns: ColumnRanges) -> bool:
    """Return True if the first cell of `cells` continues that of `above`, and one of the two rows has no other cell."""
    previous, label = above[0][-1], cells[0][0]
    if (len(above) > 1 and len(cells) > 1) or previous.text[-1] in ":：":
        return label.text[0] == "(" and label.text[-1] == ")" and not above[0][0].text.startswith("(")
    if _INCOMPLETE_END.search(previous.text[-8:]) or previous.text.count("(") > previous.text.count(")"):
        return True
    if label.text[0] == "(" and label.text.find(")") in (-1, len(label.text) - 1):
        return True
    if len(above) > 1 or previous.bold != label.bold or label.left < previous.left - 1:
        return False
    min_right = columns.lefts[0] + MIN_WRAPPED_WIDTH_RATIO * (columns.lefts[1] - columns.lefts[0])
    return _is_full_label(previous, label, max(columns.rights[0], min_right))


def _is_full_label(line: TextLine, next_line: TextLine, margin: float) -> bool:
    """Return True if the first word of `next_line` would not have fitted between `line` and `margin`."""
    word_width_em = 1 if starts_with_cjk(next_line.text) else CHAR_WIDTH_EM * len(next_line.text.partition(" ")[0])
    return line.right + word_width_em * next_line.size > margin


def _are_wrapped_sentences(above: TableRow, cells: TableRow) -> bool:
    """Return True if each cell after the first continues in lower case a phrase that started in upper case."""
    return len(cells) > 1 and all(
        column in above
        and lines[0].text[0].islower()
        and above[column][0].text[0].isupper()
        and " " in above[column][0].text
        for column, lines in cells.items()
        if column
    )
