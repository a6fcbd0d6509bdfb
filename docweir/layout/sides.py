"""Measures of the text on the two sides of a gutter, which show whether it is read by side or by row."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from docweir.layout.lines import TextLine, get_top

MIN_BAND_GAP_EM = 1.2  # White space across both sides that separates them from the content above or below.
MAX_SEQUENTIAL_SIDE_CHANGES = 2  # A title or a page number may be drawn apart from the rest of its side.
MIN_SIDE_HEADING_SIZE_RATIO = 1.4  # To the font size of the text beside it.
MIN_SIDE_HEADING_LETTERS = 2  # One letter is a drop cap, and a number is a label.


def find_band_starts(lines: Sequence[TextLine]) -> list[int]:
    """Return the index of the first line of each horizontal band. `lines` are sorted from top to bottom."""
    band_starts = [0]
    max_bottom = lines[0].bottom
    for index, line in enumerate(lines):
        if line.top - max_bottom > MIN_BAND_GAP_EM * line.size:
            band_starts.append(index)
        if line.bottom > max_bottom:
            max_bottom = line.bottom
    return band_starts


def split_at_side_headings(left: list[TextLine], right: list[TextLine]) -> list[list[TextLine]]:
    """Return each heading of `left` followed by the lines of `right` from its top to the top of the next heading.

    Return an empty list if `left` has anything but headings in a large font. Both sides are sorted from top to bottom.
    """
    min_size = MIN_SIDE_HEADING_SIZE_RATIO * right[len(right) // 2].size
    if not all(line.size > min_size and sum(map(str.isalpha, line.text)) >= MIN_SIDE_HEADING_LETTERS for line in left):
        return []
    headings = [left[start:end] for start, end in pairwise([*find_band_starts(left), len(left)])]
    starts = [bisect_left(right, heading[0].top - heading[0].size / 2, key=get_top) for heading in headings]
    parts = [right[: starts[0]]]
    for heading, (start, end) in zip(headings, pairwise([*starts, len(right)]), strict=True):
        parts += [heading, right[start:end]]
    return parts


def count_side_changes(left: Sequence[TextLine], right: Sequence[TextLine]) -> int:
    """Return how often the file's drawing order changes sides. A table is drawn row by row, so it changes often."""
    sides = sorted([(line.order, side) for side, lines in enumerate((left, right)) for line in lines if line.text])
    return sum(previous[1] != current[1] for previous, current in pairwise(sides))


def are_drawn_sequentially(left: Sequence[TextLine], right: Sequence[TextLine]) -> bool:
    """Return True if the file draws one side and then the other."""
    return count_side_changes(left, right) <= MAX_SEQUENTIAL_SIDE_CHANGES


def compute_aligned_ratio(lines: Sequence[TextLine], other_side: Sequence[TextLine]) -> float:
    """Return the ratio of `lines` whose bottom is within a point of that of a line on `other_side`."""
    bottoms = {round(line.bottom) + tolerance for line in other_side for tolerance in (-1, 0, 1)}
    return sum(round(line.bottom) in bottoms for line in lines) / len(lines)
