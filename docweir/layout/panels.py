"""Panels: cards, charts, titles and side headings that are next to each other, with too little prose to be columns.

They are searched for in the rows that remain after tables are extracted, so a table is never split into panels.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.layout.lines import Row, TextLine, get_left, get_right, group_into_rows
from docweir.layout.sides import are_drawn_sequentially, compute_aligned_ratio, count_side_changes, find_band_starts

MIN_GUTTER_EM = 1.5  # The spaces of justified text are narrower, or are not aligned from row to row.
MIN_PANEL_WIDTH_EM = 4.0  # A narrower side has item numbers, page numbers or the labels of an axis.
MIN_PANEL_ROWS = 2
MAX_ALIGNED_RATIO = 0.5  # If more lines have a partner at their height, the rows are labels with their values.
MIN_TITLE_SIZE_CHANGE = 0.1  # A ratio of the font size.
MAX_SPLIT_DEPTH = 6

_Interval = tuple[float, float]


def split_into_panels(rows: list[Row], depth: int = 0) -> Iterator[tuple[list[Row], bool]]:
    """Yield the rows of each panel and the rows between panels in reading order, each with True if they are a panel."""
    emitted_end = 0
    for start, end, gutter in _iter_gutter_ranges(rows) if depth < MAX_SPLIT_DEPTH else ():
        for group_start, group_end in _iter_panel_groups(rows, start, end, gutter):
            lines = [line for row in rows[group_start:group_end] for line in row]
            left = group_into_rows([line for line in lines if line.left < gutter])
            right = group_into_rows([line for line in lines if line.left >= gutter])
            if _are_panels(left, right):
                if emitted_end < group_start:
                    yield rows[emitted_end:group_start], depth > 0
                yield from split_into_panels(left, depth + 1)
                yield from split_into_panels(right, depth + 1)
                emitted_end = group_end
    if emitted_end < len(rows):
        yield rows[emitted_end:], depth > 0


def _iter_gutter_ranges(rows: Sequence[Row]) -> Iterator[tuple[int, int, float]]:
    """Yield disjoint index ranges of `rows`, each with the x coordinate of white space that runs through all of it."""
    previous_end = 0
    for index in [index for index, row in enumerate(rows) if len(row) > 1]:
        if index < previous_end:
            continue
        min_width = MIN_GUTTER_EM * min(line.size for line in rows[index])
        gaps = [
            (left.right, right.left) for left, right in pairwise(rows[index]) if right.left - left.right > min_width
        ]
        if not gaps:
            continue
        start, end = index, index + 1
        while end < len(rows) and (narrowed := _narrow_gaps(gaps, rows[end], min_width)):
            gaps, end = narrowed, end + 1
        while start > previous_end and (narrowed := _narrow_gaps(gaps, rows[start - 1], min_width)):
            gaps, start = narrowed, start - 1
        previous_end = end
        if end - start >= MIN_PANEL_ROWS:
            yield start, end, sum(max(gaps, key=lambda gap: gap[1] - gap[0])) / 2


def _narrow_gaps(gaps: Sequence[_Interval], row: Row, min_width: float) -> list[_Interval]:
    """Return the parts of `gaps` that `row` leaves white and that are wider than `min_width`. Both are sorted by x."""
    narrowed = []
    index = 0
    for start, end in gaps:
        while index < len(row) and row[index].left < end:
            line = row[index]
            if line.left - start > min_width:
                narrowed.append((start, line.left))
            start = max(start, line.right)
            if line.right > end:  # It may also cover the next gap.
                break
            index += 1
        if end - start > min_width:
            narrowed.append((start, end))
    return narrowed


def _iter_panel_groups(rows: Sequence[Row], start: int, end: int, gutter: float) -> Iterator[tuple[int, int]]:
    """Yield the index range of each group of panels that are side by side in `rows[start:end]`.

    Bands at either end that are on one side of `gutter` belong to no group. A band that starts in the style of the
    first starts a new group, as the next row of cards or the next side heading does.
    """
    band_starts = [start + index for index in find_band_starts([max(row, key=_get_height) for row in rows[start:end]])]
    bands = [
        (band_start, band_end)
        for band_start, band_end in pairwise([*band_starts, end])
        if any(row[0].left < gutter for row in rows[band_start:band_end])
        and any(row[-1].left >= gutter for row in rows[band_start:band_end])
    ]
    if bands:
        first = rows[bands[0][0]][0]
        group_starts = [band_start for band_start, _ in bands if _has_same_style(rows[band_start][0], first)]
        yield from pairwise([*group_starts, bands[-1][1]])


def _get_height(line: TextLine) -> float:
    return line.bottom - line.top


def _has_same_style(first: TextLine, second: TextLine) -> bool:
    return first.bold == second.bold and abs(first.size - second.size) < MIN_TITLE_SIZE_CHANGE * first.size


def _are_panels(left_rows: list[Row], right_rows: list[Row]) -> bool:
    """Return True if the two sides are read one after the other, rather than row by row."""
    min_row_count = min(len(left_rows), len(right_rows))
    if min_row_count < MIN_PANEL_ROWS:
        return False
    left, right = ([line for row in rows for line in row] for rows in (left_rows, right_rows))
    for side in (left, right):
        if max(map(get_right, side)) - min(map(get_left, side)) < MIN_PANEL_WIDTH_EM * side[0].size:
            return False
        if sum(line.text[0].isalpha() for line in side) < MIN_PANEL_ROWS:  # They are the values of the other side.
            return False
    if _starts_with_title(left_rows) and _starts_with_title(right_rows) and _has_same_style(left[0], right[0]):
        return len(left_rows) != len(right_rows) or min_row_count == MIN_PANEL_ROWS or _has_wraps(left_rows)
    if compute_aligned_ratio(*sorted((left, right), key=len)) <= MAX_ALIGNED_RATIO:
        return are_drawn_sequentially(left, right) or count_side_changes(left, right) < min_row_count
    return are_drawn_sequentially(left, right) and _has_wraps(left_rows) and _has_wraps(right_rows)


def _starts_with_title(rows: Sequence[Row]) -> bool:
    """Return True if the font size changes after the first row or, as a title may wrap, after the second."""
    size = rows[0][0].size
    is_ocr = rows[0][0].confidence is not None  # OCR only estimates the font size.
    return not is_ocr and any(abs(row[0].size - size) > MIN_TITLE_SIZE_CHANGE * size for row in rows[1:3])


def _has_wraps(rows: Sequence[Row]) -> bool:
    """Return True if a row that starts with a capital letter is continued by one that starts in lower case."""
    return any(above[0].text[0].isupper() and below[0].text[0].islower() for above, below in pairwise(rows))
