"""Detection of table rulings in an image. It needs no OpenCV, so it works with every engine.

A ruling is a ridge: a thin line that is darker, or lighter, than both of its sides. The top and bottom edges of a
shaded area are rulings too. Its sides are not, since they would make a separate table of each shaded row.
"""

import numpy as np
from numpy.typing import NDArray

from docweir.document.recognised import Box
from docweir.ocr.upright_image import EM_PIXELS, UprightImage

# Lengths are in pixels of the `UprightImage`.
RIDGE_RADIUS = 3  # the distance from a ruling to its sides
DOUBLE_RIDGE_RADIUS = 5  # reaches past the other line of a double ruling
MIN_HORIZONTAL_LENGTH, MIN_VERTICAL_LENGTH = 2 * EM_PIXELS, int(1.3 * EM_PIXELS)  # longer than any character stroke
MIN_CONTRAST = 28  # grey levels
# Faint or light rulings and edges are weak. Blurred text resembles them, so they must extend well beyond text.
MIN_WEAK_CONTRAST = 6  # for half of a run
MIN_CONTINUED_CONTRAST = 2  # for all of it; with one threshold, noise would break a ruling and so split its table
MIN_WEAK_EVIDENCE_RATIO = 0.25
MIN_RULING_DISTANCE = EM_PIXELS // 2  # a nearer weak run is a side of the ruling, or the padding of a shaded cell
TEXT_MARGIN = 2

Levels = NDArray[np.int16]
Mask = NDArray[np.bool_]
Runs = NDArray[np.int64]  # three rows: the row index, start and end of each run


def detect_rulings(image: UprightImage) -> list[Box]:
    """Return the ruling segments, in pixels of the recognised image. A slightly skewed ruling yields several."""
    is_text = image.build_text_mask(TEXT_MARGIN)
    vertical = _detect_ridges(np.ascontiguousarray(image.grey.T), is_text.T, MIN_VERTICAL_LENGTH)
    horizontal = _detect_ridges(image.grey, is_text, MIN_HORIZONTAL_LENGTH)
    edges = _detect_edges(image.grey, _exclude_runs(is_text, horizontal))
    is_inside_cell = [_is_inside_cell(y, left, right, vertical) for y, left, right in edges.T.tolist()]
    edges = np.delete(edges, np.flatnonzero(is_inside_cell), axis=1)
    (ys, lefts, rights), (xs, tops, bottoms) = np.hstack((horizontal, edges)), vertical
    segments = np.hstack(((lefts, ys + 0.5, rights, ys + 0.5), (xs + 0.5, tops, xs + 0.5, bottoms))).T
    # A segment inside a text box is a stroke of a large character, or a row of touching letters.
    for box in image.text_boxes:
        is_inside = (segments[:, :2] >= box[:2] - TEXT_MARGIN) & (segments[:, 2:] <= box[2:] + TEXT_MARGIN)
        segments = segments[~is_inside.all(axis=1)]
    return list(map(tuple, (segments / image.scale).round(1).tolist()))


def _detect_ridges(grey: Levels, is_text: Mask, min_length: int) -> Runs:
    """Return the horizontal runs of dark rulings, of faint or double ones, and of light ones."""
    above, below = _shift_rows(grey, RIDGE_RADIUS), _shift_rows(grey, -RIDGE_RADIUS)
    lightness = grey - np.maximum(above, below)
    for distance in range(1, RIDGE_RADIUS):  # In a tight row, the paper shows only between the ruling and the text.
        above, below = np.maximum(above, _shift_rows(grey, distance)), np.maximum(below, _shift_rows(grey, -distance))
    darkness = np.minimum(above, below) - grey
    dark_runs = _find_runs(_bridge_intersections(darkness > MIN_CONTRAST, grey), min_length)
    double_darkness = np.minimum(_shift_rows(grey, DOUBLE_RIDGE_RADIUS), _shift_rows(grey, -DOUBLE_RIDGE_RADIUS)) - grey
    darkness = np.where(double_darkness > MIN_CONTRAST, double_darkness, darkness)
    is_excluded = _exclude_runs(is_text, dark_runs)
    faint_runs = _find_weak_runs(darkness, grey, is_excluded, min_length)
    light_runs = _find_weak_runs(lightness, -grey, _exclude_runs(is_excluded, faint_runs), min_length)
    return np.hstack((dark_runs, faint_runs, light_runs))


def _detect_edges(grey: Levels, is_excluded: Mask) -> Runs:
    """Return the runs of the top and bottom edges of shaded areas."""
    step = _shift_rows(grey, 1) - _shift_rows(grey, -1)
    top_runs = _find_weak_runs(step, grey, is_excluded, MIN_HORIZONTAL_LENGTH)
    bottom_runs = _find_weak_runs(-step, -grey, _exclude_runs(is_excluded, top_runs), MIN_HORIZONTAL_LENGTH)
    return np.hstack((top_runs, bottom_runs))


def _is_inside_cell(y: int, left: int, right: int, vertical: Runs) -> bool:
    """Return True for an edge that runs from one vertical ruling to the next, as that of a shaded paragraph does."""
    xs = vertical[0, (vertical[1] <= y) & (y < vertical[2])]
    is_at_left, is_at_right = abs(xs - left) < EM_PIXELS, abs(xs - right) < EM_PIXELS
    is_crossed = (left < xs) & (xs < right) & ~is_at_left & ~is_at_right
    return bool(is_at_left.any() and is_at_right.any() and not is_crossed.any())


def _exclude_runs(is_excluded: Mask, runs: Runs) -> Mask:
    """Return a copy of the mask that also covers `runs` and their sides, so that no ruling is detected twice."""
    is_excluded = is_excluded.copy()
    for row, start, end in runs.T.tolist():
        is_excluded[max(0, row - MIN_RULING_DISTANCE) : row + MIN_RULING_DISTANCE, start:end] = True
    return is_excluded


def _find_weak_runs(contrast: Levels, grey: Levels, is_excluded: Mask, min_length: int) -> Runs:
    """Return the runs that are mostly visible, and visible for long enough outside `is_excluded`."""
    runs = _find_runs(_bridge_intersections(contrast > MIN_CONTINUED_CONTRAST, grey), min_length)
    is_visible = contrast > MIN_WEAK_CONTRAST
    visible_lengths, evidence_lengths = (
        np.array([np.count_nonzero(mask[row, start:end]) for row, start, end in runs.T.tolist()])
        for mask in (is_visible, is_visible & ~is_excluded)
    )
    lengths = runs[2] - runs[1]
    has_evidence = evidence_lengths >= np.maximum(min_length, MIN_WEAK_EVIDENCE_RATIO * lengths)
    return runs[:, has_evidence & (2 * visible_lengths > lengths)]


def _shift_rows(grey: Levels, distance: int) -> Levels:
    """Return the level of the pixel `distance` rows above each pixel."""
    return grey.take(np.arange(len(grey)) - distance, axis=0, mode="clip")


def _bridge_intersections(ridges: Mask, grey: Levels) -> Mask:
    """Close the gap in a dark ridge at a vertical ruling, where both of its sides are dark too."""
    intersections = np.zeros_like(ridges)
    intersections[:, 2:-2] = (ridges[:, :-4] | ridges[:, 1:-3]) & (ridges[:, 3:-1] | ridges[:, 4:])
    intersections[:, 2:-2] &= grey[:, 2:-2] < np.maximum(grey[:, :-4], grey[:, 4:]) + MIN_CONTRAST
    return ridges | intersections


def _find_runs(mask: Mask, min_length: int) -> Runs:
    """Return the horizontal runs of at least `min_length` True values."""
    transitions = np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False))
    rows, columns = np.divmod(transitions, mask.shape[1] + 1)
    runs = np.array((rows[::2], columns[::2], columns[1::2]))
    return runs[:, runs[2] - runs[1] >= min_length]
