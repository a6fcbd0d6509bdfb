"""The first and last text row of the header of a table that has no grid. The rows are grouped into cells."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from docweir.layout.captions import is_caption
from docweir.layout.lines import Row, TextLine
from docweir.layout.rulings import Ruling
from docweir.layout.tables.amounts import (
    has_formatted_amount,
    has_period,
    has_periods,
    is_amount,
    is_data_row,
    is_value,
)

MAX_HEADER_TEXT_ROWS = 12
MAX_GROUP_LABEL_ROWS = 4  # Between the header and the first amounts.
MAX_HEADER_GAP_EM = 1.5  # Between two lines of a header.
MAX_NAME_LEADING_EM = 0.5  # Between two lines of one column name. A title is further away.
MAX_BODY_GAP_EM = 3.0  # Between the header and the body.
MAX_SECTION_GAP_EM = 6.0  # Between two sections of a statement, or below a header of periods.
MAX_HEADER_SIZE_RATIO = 1.3  # To the font size of the body. A larger line is a title.
MAX_CAPTION_ROWS = 3
MIN_SENTENCE_WORDS = 6
# Matches the end of a sentence, or the words with which one introduces a table.
is_sentence = re.compile(r"(?:[a-z]{4}|\d)\.$|。|\bfollow(?:s|ing)\b|\bbelow\b|如下").search


def is_justified_sentence(row: Row) -> bool:
    """Return True if the cells of `row` are equally spaced words, most of them in lower case."""
    if len(row) < MIN_SENTENCE_WORDS or 2 * len([cell for cell in row if cell.text[0].islower()]) < len(row):
        return False
    gaps = [cell.left - previous.right for previous, cell in pairwise(row)]
    return max(gaps) - min(gaps) < 0.3 * row[0].size and len({len(cell.text) for cell in row}) > 2


def find_header_start(rows: Sequence[Row], body: range, min_start: int, rulings: Sequence[Ruling]) -> int:
    """Return the index of the first header row above `body`, a range of rows that starts with a row of amounts.

    A header has text above the values. Titles and sentences start at the left margin or are centred on the table.
    """
    data_rows = [row for row in rows[body.start : body.stop] if len(row) > 1]
    left, right = min(row[0].left for row in data_rows), max(row[-1].right for row in data_rows)
    values_left = min(row[1].left for row in data_rows)
    label_right = min(values_left, max(row[0].right for row in data_rows if row[0].left <= values_left))
    row_gap_em = min(
        [(lower[0].top - upper[0].bottom) / lower[0].size for upper, lower in pairwise(data_rows)], default=0
    )
    nearest_rows = rows[max(min_start, body.start - MAX_GROUP_LABEL_ROWS - 1) : body.start]
    max_body_gap_em = max(row_gap_em + 1, MAX_BODY_GAP_EM, MAX_SECTION_GAP_EM * any(map(has_periods, nearest_rows)))
    start, has_names, has_label = body.start, False, False
    for index in range(body.start - 1, max(min_start, body.start - MAX_HEADER_TEXT_ROWS) - 1, -1):
        row, below = rows[index], rows[index + 1]
        first, last = row[0], row[-1]
        max_gap_em = MAX_HEADER_GAP_EM if has_names else max_body_gap_em
        if (
            below[0].top - first.bottom > max_gap_em * max(first.size, below[0].size)
            or first.size > MAX_HEADER_SIZE_RATIO * data_rows[0][0].size
            or _is_caption_row(rows, index, rulings)
            or is_justified_sentence(row)
        ):
            break
        if len(row) > 1 and last.right > values_left and not _is_list_item(row, label_right):
            is_set_off = below[0].top - first.bottom > 0.7 * first.size
            is_set_off |= _has_ruling_above(rows, index + 1, label_right, rulings)
            if has_label and first.left < label_right and is_set_off and not has_period(last.text):
                break  # A title with other text in its line, such as the name of the company.
            start, has_names, has_label = index, True, has_label or first.left < label_right
        elif len(row) == 1 and first.left > (left + label_right) / 2 and first.right > label_right:
            is_underlined = _has_underline(first, rulings, (left + label_right) / 2)
            is_centered = abs(first.left + first.right - left - right) < 3 * first.size
            is_above_values = first.left > label_right and (not is_centered or has_period(first.text))
            if not (is_underlined or is_above_values or (has_names and _is_wrapped_name(first, below))):
                break
            start, has_names = index, True
        elif len(row) > 1 or is_sentence(first.text) or (has_names and last.right > values_left):
            break
        elif has_names and first.bottom > below[0].top:
            start = index  # A wrapped label of the first column.
        elif start - index > (1 if has_names else MAX_GROUP_LABEL_ROWS):
            break
    return start


def _is_wrapped_name(line: TextLine, below: Row) -> bool:
    """Return True if `line` is centred directly above one name in the header row `below`, and in the same style."""
    names = [cell for cell in below if cell.left < line.right and line.left < cell.right]
    return (
        len(names) == 1
        and (names[0].bold, names[0].size) == (line.bold, line.size)
        and names[0].top - line.bottom < MAX_NAME_LEADING_EM * line.size
        and abs(names[0].left + names[0].right - line.left - line.right) < line.size
    )


def _is_list_item(row: Row, label_right: float) -> bool:
    """Return True if `row` is a marker and a text that starts in the first column, such as a numbered heading."""
    return len(row) == 2 and row[1].left < label_right and row[1].left - row[0].right < 5 * row[0].size


def _has_underline(line: TextLine, rulings: Sequence[Ruling], min_left: float) -> bool:
    """Return True if a ruling that starts after `min_left` is directly below `line`."""
    return any(
        -2 < y - line.bottom < line.size and min_left < start < line.left + 2 and end > line.right - 2
        for y, start, end in rulings
    )


def _is_caption_row(rows: Sequence[Row], index: int, rulings: Sequence[Ruling]) -> bool:
    """Return True if `rows[index]` is the first line of a caption, or a line that continues one."""
    if is_caption(rows[index][0].text):
        return True
    for current in range(index, max(0, index - MAX_CAPTION_ROWS), -1):
        line, above = rows[current][0], rows[current - 1][-1]
        is_next_line = line.top - above.bottom < 0.5 * line.size and abs(line.size - above.size) < 0.5
        if len(rows[current]) > 1 or not is_next_line or _has_ruling_above(rows, current, above.right, rulings):
            return False
        if is_caption(rows[current - 1][0].text):
            return True
    return False


def count_header_rows(rows: Sequence[Row], rulings: Sequence[Ruling]) -> int:
    """Return the number of text rows above the body of a table, or 0 if there is no evident header."""
    if max(map(len, rows)) < 2:
        return 0
    label_right = _find_label_right(rows)
    top_rows = rows[: MAX_HEADER_TEXT_ROWS + 1]
    has_label = [row[0].left < label_right for row in top_rows]
    is_ruled = [index > 0 and _has_ruling_above(rows, index, label_right, rulings) for index in range(len(top_rows))]
    has_names = False  # True after a row that has cells beyond the first column.
    for index, row in enumerate(top_rows):
        is_labeled = any(has_label[: index + 1])
        is_body = is_ruled[index] and has_names and is_labeled and not _is_last_tier(rows[index : index + 4])
        # A ruling below the first tier does not end a header whose periods follow.
        next_tiers = takewhile(lambda tier: tier[0].left > label_right and not is_data_row(tier), top_rows[index:])
        is_body = is_body and not any(map(has_periods, next_tiers))
        if has_label[index]:
            is_body |= is_data_row(row)
        else:  # Plain numbers below a spanning label name columns. Below a name for each column, they are data.
            is_below_names = is_labeled and any(len(above) > len(row) for above in rows[:index])
            is_body |= (is_data_row(row) or len(row) == 1) and has_formatted_amount(row)
            is_body |= is_data_row(row) and is_below_names
        if is_body:
            while index and not is_ruled[index] and _starts_body(rows[index - 1], rows[index], has_label[index - 1]):
                index -= 1
            return index if is_ruled[index] else _count_unruled_header_rows(rows[:index], has_label)
        has_names |= len(row) > has_label[index]
    return 0


def _starts_body(row: Row, below: Row, has_label: bool) -> bool:
    """Return True if `row` is a group label, or the first line of a cell that is taller than the others in `below`."""
    return len(row) == 1 if has_label else row[0].bottom - below[0].top > 0.25 * row[0].size


def _count_unruled_header_rows(rows: Sequence[Row], has_label: Sequence[bool]) -> int:
    """Return how many of the `rows` above the first amounts are the header. The others are data rows of text."""
    full_indexes = [index for index, row in enumerate(rows) if has_label[index] and len(row) > 1]
    for index in full_indexes[1:]:
        row = rows[index]
        is_wrapped = row[0].text[0].islower() or any(cell.text[0] in "(（" for cell in row)
        is_bold = row[-1].bold and rows[full_indexes[0]][-1].bold
        if not (is_wrapped or is_bold or any(has_period(cell.text) for cell in row[1:])):
            return index
    return len(rows)


def _find_label_right(rows: Sequence[Row]) -> float:
    """Return an x coordinate such that the cells of the first column, and no others, start before it."""
    cell_count = max(map(len, rows))
    full_rows = [row for row in rows if len(row) == cell_count]
    leftmost = min((row[0] for row in rows), key=lambda cell: cell.right)
    if all(row[0].left > leftmost.right and not is_amount(row[-1].text) for row in full_rows):
        return min(row[0].left for row in full_rows)  # Only a header, which has no name for the first column, is full.
    return min(max(row[0].right for row in full_rows), min(row[1].left for row in full_rows))


def _has_ruling_above(rows: Sequence[Row], index: int, max_start: float, rulings: Sequence[Ruling]) -> bool:
    """Return True if a ruling that starts before `max_start` lies between `rows[index]` and the previous row."""
    upper, lower = rows[index - 1][0], rows[index][0]
    top, bottom = (upper.top + upper.bottom) / 2, (lower.top + lower.bottom) / 2
    return any(top < y < bottom and start < max_start - upper.size and end > lower.left for y, start, end in rulings)


def _is_last_tier(rows: Sequence[Row]) -> bool:
    """Return True if the first of `rows` is the last tier of a header: it has no amount, and numbers are below it."""
    row = rows[0]
    if len(row) < 2 or any(is_amount(cell.text) for cell in row[1:]):
        return False
    lower_row = next((other for other in rows[1:] if len(other) > 1), [])
    is_complete = len(lower_row) >= len(row) or all(has_period(cell.text) for cell in row[1:])
    return is_complete and is_data_row(lower_row) and all(is_value(cell.text) for cell in lower_row[1:])
