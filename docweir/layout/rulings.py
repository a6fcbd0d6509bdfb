"""Rulings: the horizontal and vertical lines that are drawn on a page."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docweir.document import Box

MAX_RULING_THICKNESS_PT = 4.0
MAX_AXIS_OFFSET_PT = 1.2  # Segments whose axes are this close are collinear.
MAX_SEGMENT_GAP_PT = 3.0  # Borders are drawn cell by cell, or dashed.
MIN_RULING_LENGTH_PT = 5.0
MAX_DOT_SIDE_DIFFERENCE_PT = 0.05  # The dots of a dotted line are square, except for rounding.
MAX_RULINGS_PER_DIRECTION = 1500  # More indicate a drawing or a map.


class Ruling(NamedTuple):
    """A horizontal line at y = `position` or a vertical line at x = `position`, from `start` to `end`."""

    position: float
    start: float
    end: float


class Rulings(NamedTuple):
    """The rulings of a page, sorted by position, and its shaded rectangles."""

    horizontal: Sequence[Ruling] = ()
    vertical: Sequence[Ruling] = ()
    fills: Sequence[Box] = ()


def to_coordinate_arrays(rulings: Sequence[Ruling]) -> NDArray[np.float64]:
    """Return an array with three rows: the positions, the starts and the ends of `rulings`."""
    return np.fromiter(chain.from_iterable(rulings), np.float64).reshape(-1, 3).T


def build_rulings(segments: Sequence[Box] | NDArray[np.float64]) -> Rulings:
    """Merge segments, each given as its box in points, into rulings. Boxes that are not thin are ignored."""
    if not len(segments):
        return Rulings()
    left, top, right, bottom = np.asarray(segments, dtype=np.float64).T
    width, height = right - left, bottom - top
    is_thin = np.minimum(width, height) <= MAX_RULING_THICKNESS_PT
    # A dot has no direction, so it is tried in both.
    is_dot = abs(width - height) < MAX_DOT_SIDE_DIFFERENCE_PT
    return Rulings(
        _merge_collinear((top + bottom) / 2, left, right, is_thin & (is_dot | (width > height))),
        _merge_collinear((left + right) / 2, top, bottom, is_thin & (is_dot | (height > width))),
    )


def _merge_collinear(
    positions: NDArray[np.float64],
    starts: NDArray[np.float64],
    ends: NDArray[np.float64],
    is_selected: NDArray[np.bool_],
) -> list[Ruling]:
    """Return the sorted rulings that the selected segments form. Collinear segments that nearly touch are merged."""
    if not len(order := is_selected.nonzero()[0]):
        return []
    order = order[positions[order].argsort(kind="stable")]
    positions, starts, ends = positions[order], starts[order], ends[order]
    # Shift each axis behind the previous one, so that one running maximum finds the gaps on all axes.
    shifts = np.zeros(len(order))
    axis_length = ends.item(ends.argmax()) - starts.item(starts.argmin()) + 2 * MAX_SEGMENT_GAP_PT
    shifts[1:] = (positions[1:] - positions[:-1] > MAX_AXIS_OFFSET_PT).cumsum() * axis_length
    order = (starts + shifts).argsort(kind="stable")
    starts, ends = starts[order], ends[order]
    starts_ruling = np.ones(len(order), bool)
    starts_ruling[1:] = (starts + shifts)[1:] - np.maximum.accumulate(ends + shifts)[:-1] > MAX_SEGMENT_GAP_PT
    first_indexes = starts_ruling.nonzero()[0]
    columns = positions[order[first_indexes]], starts[first_indexes], np.maximum.reduceat(ends, first_indexes)
    rulings = [
        Ruling(position, start, end)
        for position, start, end in zip(*[column.tolist() for column in columns], strict=True)
        if end - start >= MIN_RULING_LENGTH_PT
    ]
    return sorted(rulings) if len(rulings) <= MAX_RULINGS_PER_DIRECTION else []
