"""Line numbers in the margin of a pleading, a bill or a manuscript.

They are a column of increasing numbers with text on one side only. The numbers of a list or a table are placed in the
same way, but they count items, whereas line numbers also occur in the middle of a sentence.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.document import Block
from docweir.layout.lines import (
    TextLine,
    compute_bounding_box,
    get_left,
    get_right,
    get_top,
    group_into_rows,
    merge_row,
    starts_with_cjk,
)
from docweir.layout.rulings import Ruling
from docweir.layout.wrapping import ends_sentence, is_full_line

LINE_NUMBER_RULE = "strip_line_numbers"

MAX_DIGITS = 5
SPARSE_STEPS = (5, 10)  # Word and LaTeX can number every fifth or tenth line.
MIN_NUMBER_COUNT = 3
MIN_WRAPPED_WIDTH_EM = 18.0  # A shorter line is a label or a cell, even if it is the longest of the page.
MIN_WRAP_COUNT = 2
MIN_WRAP_RATIO = 0.25  # The other lines end a sentence, or precede a capital letter.
MAX_TABULAR_ROW_RATIO = 0.3  # A numbered page may have a few rows with a wide gap, such as a formula and its number.
# Pleading paper and transcripts have 24 to 32 double-spaced numbers on each page, whatever the text is.
FIXED_GRID_COUNTS = range(24, 33)
MIN_FIXED_GRID_PITCH_EM = 1.7
PITCH_TOLERANCE = 0.15
# Matches the end of a sentence inside a line, as in "2019. On" or "记录。乙方".
_has_sentence_boundary = re.compile(r"\w[.;?] +\w|[。；]\w").search


def extract_line_numbers(
    lines: list[TextLine], horizontal_rulings: Sequence[Ruling]
) -> tuple[list[Block], list[TextLine]]:
    """Return a block with `removal_rule` for each margin that has line numbers, and the other `lines`."""
    sequences = _find_line_numbers(lines, horizontal_rulings)
    if not sequences:
        return [], lines
    blocks = [
        Block(
            "paragraph",
            " ".join(number.text for number in numbers),
            box=compute_bounding_box(numbers),
            removal_rule=LINE_NUMBER_RULE,
        )
        for numbers in sequences
    ]
    number_ids = {id(number) for numbers in sequences for number in numbers}
    return blocks, [line for line in lines if id(line) not in number_ids]


def _find_line_numbers(lines: Sequence[TextLine], horizontal_rulings: Sequence[Ruling]) -> list[list[TextLine]]:
    """Return the line numbers among `lines`: one list for each margin that has them."""
    numbers = [line for line in lines if line.text.isdecimal() and len(line.text) <= MAX_DIGITS]
    if len(numbers) < MIN_NUMBER_COUNT:
        return []
    numbers.sort(key=get_left)
    stacks = list(_iter_stacks(numbers))
    outer_stacks = stacks if len(stacks) == 1 else [stacks[0], stacks[-1]]
    sequences = [sequence for stack in outer_stacks if (sequence := _find_longest_sequence(stack))]
    number_ids = {id(number) for sequence in sequences for number in sequence}
    text_lines = [line for line in lines if id(line) not in number_ids] if sequences else []
    return [sequence for sequence in sequences if _are_line_numbers(sequence, text_lines, horizontal_rulings)]


def _iter_stacks(numbers: Sequence[TextLine]) -> Iterator[list[TextLine]]:
    """Group `numbers`, which are sorted by their left edge, into stacks that overlap horizontally."""
    start, right = 0, numbers[0].right
    for index, number in enumerate(numbers):
        if number.left > right:
            yield list(numbers[start:index])
            start = index
        right = max(right, number.right)
    yield list(numbers[start:])


def _find_longest_sequence(stack: list[TextLine]) -> list[TextLine]:
    """Return the longest run of `stack` that increases downwards by 1 or by one of `SPARSE_STEPS`, or an empty list."""
    stack.sort(key=get_top)
    values = [int(number.text) for number in stack]
    longest: list[TextLine] = []
    for step in (1, *SPARSE_STEPS):
        starts = [index for index in range(1, len(values)) if values[index] - values[index - 1] != step]
        start, end = max(pairwise([0, *starts, len(values)]), key=lambda bounds: bounds[1] - bounds[0])
        if end - start > len(longest):
            longest = stack[start:end]
    return longest if len(longest) >= MIN_NUMBER_COUNT else []


def _are_line_numbers(numbers: list[TextLine], lines: Sequence[TextLine], rulings: Sequence[Ruling]) -> bool:
    left, top, right, bottom = compute_bounding_box(numbers)
    beside = [line for line in lines if line.bottom > top and line.top < bottom]
    if not beside or not (min(map(get_left, beside)) >= right or max(map(get_right, beside)) <= left):
        return False
    if any(top < y < bottom and start < right and end > left for y, start, end in rulings):
        return False
    if _is_fixed_grid(numbers) and _is_text_independent(numbers, beside):
        return True
    rows = group_into_rows(_select_nearest_column(beside, is_left_margin=left < beside[0].left))
    if sum(len(row) > 1 for row in rows) > MAX_TABULAR_ROW_RATIO * len(rows):
        return False
    merged_rows = [merge_row(row) for row in rows]
    step = int(numbers[1].text) - int(numbers[0].text)
    if step > 1:  # Some of the counted lines may be empty.
        return step / 2 <= (len(rows) - 1) / (len(numbers) - 1) <= step + 1 and _is_running_text(merged_rows)
    # The later lines of a list item have no number, so only a wrap to a numbered row counts.
    return _is_running_text(merged_rows, _flag_numbered_rows(merged_rows, numbers))


def _select_nearest_column(lines: list[TextLine], *, is_left_margin: bool) -> list[TextLine]:
    """Return the half of `lines` next to the numbers if `lines` are two columns of text, and otherwise all of them."""
    center = (min(map(get_left, lines)) + max(map(get_right, lines))) / 2
    left_lines = [line for line in lines if line.right <= center]
    right_lines = [line for line in lines if line.left >= center]
    if len(left_lines) + len(right_lines) == len(lines) and all(
        _is_running_text(sorted(side, key=get_top)) for side in (left_lines, right_lines)
    ):
        return left_lines if is_left_margin else right_lines
    return lines


def _flag_numbered_rows(rows: list[TextLine], numbers: Sequence[TextLine]) -> list[bool]:
    """Return for each of `rows` whether one of `numbers` is at its height."""
    centers = [(number.top + number.bottom) / 2 for number in numbers]
    return [bisect_left(centers, row.top) < bisect_left(centers, row.bottom) for row in rows]


def _is_running_text(rows: Sequence[TextLine], is_counted: Sequence[bool] | None = None) -> bool:
    """Return True if many `rows` continue a sentence that wraps. `is_counted` selects the rows; by default all."""
    margin = max(map(get_right, rows), default=0)
    wrap_count = sum(
        above.right - above.left > MIN_WRAPPED_WIDTH_EM * above.size
        and is_full_line(above, below.text, margin)
        and not ends_sentence(above.text[-3:])
        and (below.text[0].islower() or _is_cjk_wrap(above, below, margin))
        for index, (above, below) in enumerate(pairwise(rows), 1)
        if is_counted is None or is_counted[index]
    )
    if wrap_count < max(MIN_WRAP_COUNT, MIN_WRAP_RATIO * len(rows)):
        return False
    # The items of a list in lower case also look like wraps, but they have no sentences.
    return _count_wrapped_sentence_starts(rows) > 0 or any(_has_sentence_boundary(row.text) for row in rows)


def _count_wrapped_sentence_starts(rows: Sequence[TextLine]) -> int:
    """Count the rows that start with a capital letter and are continued by a row that starts in lower case."""
    return sum(
        above.text[0].isupper() and below.text[0].islower() and not ends_sentence(above.text[-3:])
        for above, below in pairwise(rows)
    )


def _is_cjk_wrap(above: TextLine, below: TextLine, margin: float) -> bool:
    """Return True if Chinese text, which has no letter case, fills `above` up to `margin` and continues in `below`."""
    return bool(starts_with_cjk(below.text)) and margin - above.right < above.size / 2


def _is_fixed_grid(numbers: Sequence[TextLine]) -> bool:
    """Return True if `numbers` count from 1 at a constant, double-spaced pitch, as on pleading paper."""
    if len(numbers) not in FIXED_GRID_COUNTS or numbers[0].text != "1":
        return False
    pitches = [below.top - above.top for above, below in pairwise(numbers)]
    min_pitch = min(pitches)
    return min_pitch >= MIN_FIXED_GRID_PITCH_EM * numbers[0].size and max(pitches) <= (1 + PITCH_TOLERANCE) * min_pitch


def _is_text_independent(numbers: Sequence[TextLine], lines: Sequence[TextLine]) -> bool:
    """Return True if `lines` do not follow `numbers` as items would: they are between them, or continue a sentence."""
    rows = [merge_row(row) for row in group_into_rows(lines)]
    off_grid_count = _flag_numbered_rows(rows, numbers).count(False)
    return max(off_grid_count, _count_wrapped_sentence_starts(rows)) > MIN_WRAP_COUNT
