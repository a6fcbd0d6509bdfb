"""Fills: the shaded rectangles of a page, such as the cells or the stripes of a table."""

from collections.abc import Iterable, Sequence

import numpy as np

from docweir.document import Box
from docweir.layout.rulings import Ruling, Rulings, build_rulings

MAX_SEAM_PT = 0.3  # A narrower gap between two rectangles of one color is a rounding error, and is not visible.


def merge_fills(rectangles: Iterable[Sequence[float]]) -> list[Box]:
    """Return the shaded areas that a viewer sees. Each rectangle is its box and then its color, in paint order.

    Word paints a cell and then each of its lines, and shades a paragraph line by line. Those edges are not visible.
    """
    stripes: list[list[float]] = []
    for left, top, right, bottom, color in rectangles:
        last = stripes[-1] if stripes else None
        if (
            last
            and color == last[4]
            and min(right, last[2]) - max(left, last[0]) > -MAX_SEAM_PT
            and min(bottom, last[3]) - max(top, last[1]) > MAX_SEAM_PT
        ):
            last[:4] = min(left, last[0]), min(top, last[1]), max(right, last[2]), max(bottom, last[3])
        else:
            stripes.append([left, top, right, bottom, color])
    fills: list[Box] = []
    previous_color = None
    for left, top, right, bottom, color in stripes:
        if color == previous_color and _is_stacked(fills[-1], (left, top, right, bottom)):
            fills[-1] = left, min(top, fills[-1][1]), right, max(bottom, fills[-1][3])
        else:
            fills.append((left, top, right, bottom))
        previous_color = color
    return fills


def _is_stacked(first: Box, second: Box) -> bool:
    """Return True if the boxes have the same left and right edges, and no visible gap between them."""
    gap = max(first[1], second[1]) - min(first[3], second[3])
    return max(abs(first[0] - second[0]), abs(first[2] - second[2]), gap) < MAX_SEAM_PT


def trace_horizontal_edges(fills: Sequence[Box]) -> Sequence[Ruling]:
    """Return the tops and bottoms of `fills` as rulings."""
    if not fills:
        return []
    return build_rulings(np.array(fills)[:, [0, 1, 2, 1, 0, 3, 2, 3]].reshape(-1, 4)).horizontal


def trace_edges(fills: Sequence[Box]) -> Rulings:
    """Return all sides of `fills` as rulings."""
    sides = [(x, top, x, bottom) for left, top, right, bottom in fills for x in (left, right)]
    return Rulings(trace_horizontal_edges(fills), build_rulings(sides).vertical)
