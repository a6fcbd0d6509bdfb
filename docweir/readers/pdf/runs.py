"""Splitting a page's characters into runs of text, with spaces where a viewer displays them."""

from typing import NamedTuple

import numpy as np

from docweir.layout.rulings import Rulings, to_coordinate_arrays
from docweir.readers.pdf.characters import CJK, DIGIT, LETTER, Characters
from docweir.readers.pdf.native import Flags, Floats, Integers

# Gaps are ratios of the characters' height.
MAX_WORD_GAP = 0.62  # wider than a space, even in a monospaced font
MAX_DIGIT_GAP = 0.4  # wider than the space in `100 000`
MIN_LETTER_SPACING, MAX_LETTER_SPACING = 0.25, 1.3
MIN_SPACED_PAIRS = 12  # Fewer are a letter-spaced heading or label.
# The smallest gap that counts as a space. The columns are NO_SPACE, INFERRED_SPACE, REAL_SPACE and LINE_END.
_MIN_SPACE_GAPS = np.array(
    [
        [0.3, -np.inf, -np.inf, 0.1],
        [0.38, 0.38, 0.12, 0.38],  # Next to a CJK character, a quarter of an em is padding and not a space.
    ]
)


class Runs(NamedTuple):
    """Sequences of characters on one baseline without a wide gap, with one row for each."""

    first_rows: Integers  # in `Characters`
    last_rows: Integers
    boxes: Floats
    has_space: Flags  # for each pair of consecutive characters


def split_into_runs(
    characters: Characters, boxes: Floats, rulings: Rulings, split_rows: Integers | None = None
) -> Runs:
    """Split `characters` at line ends, wide gaps and vertical rulings, and before `split_rows`.

    `boxes`, which are those of the characters, and `rulings` are in a frame in which the text is upright.
    """
    _, codes, classes, _, spaces = characters
    # These arrays have one entry for each pair of consecutive characters.
    gaps, is_same_line = _measure_gaps(boxes)
    pair_classes = classes[1:] | classes[:-1]
    has_cjk = pair_classes & CJK > 0
    if np.count_nonzero(has_cjk):
        gaps -= _measure_letter_spacing(gaps[is_same_line & (classes[1:] & classes[:-1] & CJK > 0)]) * has_cjk
    is_numeric = pair_classes & (LETTER | CJK | DIGIT) == DIGIT
    is_split = ~is_same_line | (gaps > MAX_WORD_GAP) | (is_numeric & (gaps > MAX_DIGIT_GAP))
    _split_at_rulings(is_split, boxes, rulings)
    has_space = gaps > _MIN_SPACE_GAPS.take(spaces[1:] + _MIN_SPACE_GAPS.shape[1] * has_cjk)

    is_boundary = np.ones(len(codes) + 1, bool)
    is_boundary[1:-1] = is_split
    if split_rows is not None:
        is_boundary[split_rows] = True
    boundaries = is_boundary.nonzero()[0]
    starts, sides = boundaries[:-1], boxes.T
    corners = np.minimum.reduceat(sides[:2], starts, axis=1), np.maximum.reduceat(sides[2:], starts, axis=1)
    return Runs(starts, boundaries[1:] - 1, np.concatenate(corners).T, has_space)


def _measure_gaps(boxes: Floats) -> tuple[Floats, Flags]:
    """Return the gap from each character to the next, to the left or right, and whether they are on one line."""
    left, top, right, bottom = boxes.T
    heights = bottom - top
    sizes = np.maximum(heights, 0.8 * (right - left)) + 0.01  # A dash may have almost no height.
    gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / np.maximum(sizes[1:], sizes[:-1])
    overlaps = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
    return gaps, overlaps > 0.3 * np.minimum(heights[1:], heights[:-1]) - 0.1


def _measure_letter_spacing(cjk_gaps: Floats) -> float:
    """Return the median gap between CJK characters if the page uses a wide character grid, and otherwise 0."""
    if len(cjk_gaps) < MIN_SPACED_PAIRS or 2 * np.count_nonzero(cjk_gaps > MIN_LETTER_SPACING) < len(cjk_gaps):
        return 0
    median = float(np.median(cjk_gaps))
    return median if median < MAX_LETTER_SPACING else 0


def _split_at_rulings(is_split: Flags, boxes: Floats, rulings: Rulings) -> None:
    """Set `is_split` for each pair with a vertical ruling in between. Two cells can be as close as two words."""
    if not rulings.vertical:
        return
    ruling_x, ruling_top, ruling_bottom = to_coordinate_arrays(rulings.vertical)
    left, top, right, bottom = boxes.T
    centers = (left + right) / 2
    columns = ruling_x.searchsorted(centers)
    pairs = (columns[1:] > columns[:-1]).nonzero()[0]
    if not len(pairs := pairs[~is_split[pairs]]):
        return
    # The ruling must be in the gap: a line that is drawn through a word, as in a chart, does not split it.
    gap_start = np.maximum(centers[pairs], right[pairs] - 0.6)[:, None]
    gap_end = np.minimum(centers[pairs + 1], left[pairs + 1] + 0.6)[:, None]
    y = (top[pairs] + bottom[pairs])[:, None] / 2
    is_between = (gap_start < ruling_x) & (ruling_x < gap_end) & (ruling_top < y) & (y < ruling_bottom)
    is_split[pairs] = is_between.any(axis=1)
