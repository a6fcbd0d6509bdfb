"""The name of each column of a table that has no grid: the labels above the column, joined from top to bottom.

A label is one or more stacked lines. It names one column, or spans several that have labels of their own.
"""

from collections.abc import Sequence

from msgspec import Struct

from docweir.layout.lines import Row, TextLine, remove_letter_spacing
from docweir.layout.rulings import Ruling
from docweir.layout.tables.amounts import has_period
from docweir.layout.tables.column_ranges import ColumnRanges
from docweir.layout.wrapping import join_wrapped_lines
from docweir.text.units import is_unit_line

LEVEL_SEPARATOR = " / "
MAX_ALIGNMENT_ERROR_EM = 0.7  # Between the edges or centres of two lines of one label.
MAX_UNDERLINE_GAP_EM = 1.2
MAX_CENTER_ERROR_RATIO = 0.3  # Of the column pitch. A span with one column more or less is off by 0.5.


class _Label(Struct, gc=False):
    """The lines of one header cell."""

    lines: list[TextLine]
    row: Row  # The text row of the last line.
    underline: Ruling | None  # The ruling directly below the last line.
    group: range | None  # The columns of the last line, if the cells of its row divide the columns into equal groups.


def build_column_names(rows: Sequence[Row], columns: ColumnRanges, rulings: Sequence[Ruling]) -> list[str]:
    """Return the name of each column, such as "Six Months Ended / June 30, 2031", from the text rows of a header."""
    levels: list[list[str]] = [[] for _ in range(len(columns))]  # For each column, from bottom to top.
    units = []
    if len(rows) > 1 and len(rows[0]) == 1 and is_unit_line(rows[0][0].text):  # It is above all names.
        units, rows = [rows[0][0].text], rows[1:]
    labels = sorted(_group_into_labels(rows, columns, rulings), key=lambda label: -label.lines[-1].bottom)
    nearest_columns = [_find_nearest_column(label.lines[-1], columns) for label in labels]
    for label, column in zip(labels, nearest_columns, strict=True):
        text = join_wrapped_lines([remove_letter_spacing(line.text) for line in label.lines])
        is_unit = is_unit_line(text) and len([line for line in label.row if columns.find_column(line)]) == 1
        first, last = columns.find_span(label.lines[-1])
        is_spanning = levels[column] or is_unit or (first != last and len(label.row) > 1)
        span = _find_span(label, column, columns, () if is_spanning else nearest_columns)
        if is_unit and column and len(span) >= max(2, len(columns) - 1):
            units.append(text)  # The unit of the whole table is stated once, as `resolve_spans` does.
            continue
        for index in span:
            levels[index].append(text)
    levels[0] += units
    return [LEVEL_SEPARATOR.join(reversed(texts)) for texts in levels]


def _get_center(line: TextLine) -> float:
    return (line.left + line.right) / 2


def _has_overlap(first: TextLine, second: TextLine) -> bool:
    return first.left < second.right and second.left < first.right


def _find_nearest_column(line: TextLine, columns: ColumnRanges) -> int:
    """Return the column below the centre of `line`. A line that starts where the table starts is in the first."""
    first, last = columns.find_span(line)
    if first >= last or line.left < columns.lefts[0] + line.size:
        return columns.find_column(line)
    return min(
        range(max(first, 1), last + 1), key=lambda index: abs(columns.get_center(index, index) - _get_center(line))
    )


def _group_into_labels(rows: Sequence[Row], columns: ColumnRanges, rulings: Sequence[Ruling]) -> list[_Label]:
    labels: list[_Label] = []
    for index, row in enumerate(rows):
        lower_lines = [line for lower_row in rows[index + 1 :] for line in lower_row]
        groups = _find_equal_groups(row, rows[index + 1 :], columns)
        for line in row:
            label = _Label([line], row, _find_underline(line, lower_lines, rulings), groups.get(id(line)))
            above = [other for other in labels if other.row is not row and _has_overlap(other.lines[-1], line)]
            upper = max(above, key=lambda other: other.lines[-1].bottom, default=None)
            if upper and _is_next_line(upper, label, columns):
                label.lines[:0] = upper.lines
                labels.remove(upper)
            labels.append(label)
    return labels


def _find_underline(line: TextLine, lower_lines: Sequence[TextLine], rulings: Sequence[Ruling]) -> Ruling | None:
    """Return the ruling below the centre of `line`, unless other text is between them."""
    center, top = _get_center(line), (line.top + line.bottom) / 2
    bottom = line.bottom + MAX_UNDERLINE_GAP_EM * line.size
    for ruling in rulings:
        if top < ruling.position < bottom and ruling.start < center < ruling.end:
            is_covered = any(other.bottom < ruling.position + 2 and _has_overlap(line, other) for other in lower_lines)
            return None if is_covered else ruling
    return None


def _find_equal_groups(row: Row, lower_rows: Sequence[Row], columns: ColumnRanges) -> dict[int, range]:
    """Map the id of each line of `row` to its columns, if the lines divide the columns into groups of equal size.

    Either each line is centred on its group, or each group has the same labels, such as "Amount" and "Rate".
    """
    lines = [line for line in row if _find_nearest_column(line, columns)]
    if len(lines) < 2 or len({line.text for line in lines}) < len(lines):
        return {}
    width, remainder = divmod(len(columns) - 1, len(lines))
    if remainder or width < 2:
        return {}
    pairs = [(line, range(1 + index * width, 1 + (index + 1) * width)) for index, line in enumerate(lines)]
    lower_texts = [[line.text for line in lower_row if columns.find_column(line)] for lower_row in lower_rows]
    complete_texts = [texts for texts in lower_texts if len(texts) == len(columns) - 1]
    if any(texts == texts[:width] * len(lines) for texts in complete_texts):
        is_grouped = all(_find_nearest_column(line, columns) in group for line, group in pairs)
    else:
        is_grouped = bool(complete_texts) and all(
            abs(columns.get_center(group[0], group[-1]) - _get_center(line)) < line.size for line, group in pairs
        )
    return {id(line): group for line, group in pairs if is_grouped}


def _is_next_line(upper: _Label, lower: _Label, columns: ColumnRanges) -> bool:
    """Return True if the line of `lower` continues the label `upper`, and is not a label of the next level."""
    above, line = upper.lines[-1], lower.lines[0]
    if upper.underline or (upper.group and upper.group != lower.group) or line.top - above.bottom > line.size:
        return False
    if sum(_has_overlap(above, other) for other in lower.row) > 1:
        return False
    if not columns.find_column(line):
        return True
    if len(lower.row) > 2 * len(upper.row) and has_period(above.text):
        return False  # A period is centred above the middle one of its columns.
    if is_unit_line(line.text) and len(lower.row) == 1 < len(upper.row):
        return False
    errors = above.left - line.left, above.right - line.right, _get_center(above) - _get_center(line)
    return min(map(abs, errors)) < MAX_ALIGNMENT_ERROR_EM * line.size


def _find_span(label: _Label, column: int, columns: ColumnRanges, excluded_columns: Sequence[int]) -> range:
    """Return the columns that `label` names. These include `column`, its nearest, even if that is excluded."""
    if label.group or not column:
        return label.group or range(1)
    line, underline = label.lines[-1], label.underline
    first, last = 1, len(columns) - 1
    if underline:
        underlined = [i for i in range(1, len(columns)) if underline.start < columns.get_center(i, i) < underline.end]
        is_shared = any(
            underline.start < _get_center(other) < underline.end for other in label.row if other is not line
        )
        if column in underlined:
            first, last = underlined[0], underlined[-1]
            if not is_shared and underline.start > columns.get_center(0, 0):
                return range(first, last + 1)
    for other in label.row:
        other_first, other_last = sorted(columns.find_span(other))
        if other.right <= line.left:
            first = max(first, min(column, other_last + 1))
        elif other is not line:
            last = min(last, max(column, other_first - 1))
    left, right = min(line.left for line in label.lines), max(line.right for line in label.lines)
    covered = [index for index in range(first, last + 1) if left < columns.get_center(index, index) < right]
    first = max([first, *[index + 1 for index in excluded_columns if index < column]])
    last = min([last, *[index - 1 for index in excluded_columns if index > column]])
    span = [*covered, *_find_centered_span(line, column, range(first, last + 1), columns)]
    return range(min(span), max(span) + 1)


def _find_centered_span(line: TextLine, column: int, limits: range, columns: ColumnRanges) -> range:
    """Return the widest range of columns within `limits` that includes `column` and on which `line` is centred."""
    center = _get_center(line)
    pitch = (columns.rights[-1] - columns.rights[1]) / max(1, len(columns) - 2)
    first, last = limits[0], limits[-1]
    while first < last:
        error = columns.get_center(first, last) - center
        if abs(error) <= MAX_CENTER_ERROR_RATIO * pitch:
            break
        if error > 0 and last > column:
            last -= 1
        elif error < 0 and first < column:
            first += 1
        else:
            break
    return range(first, last + 1)
