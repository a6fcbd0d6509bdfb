"""Measurement of a line's strokes. Layout analysis needs the font size and weight, and the detector's margins vary."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from docweir.ocr.rapid.models import Pixels

# All are ratios of the crop's height.
CENTRE_BAND_RADIUS = 0.15  # the line's characters reach this close to the middle; those of adjacent lines do not
DEFAULT_MARGIN = 0.17  # assumed if the ink cannot be measured
MIN_LINE_HEIGHT = 0.3  # less is a dash, or a failure to separate ink from background
MIN_GLYPH_HEIGHT = 0.2  # less is a dot leader, a dash or noise


class StrokeMetrics(NamedTuple):
    """The bounding box and mean stroke width of a line's ink, in pixels of the crop."""

    left: float
    top: float
    right: float
    bottom: float
    glyph_columns: NDArray[np.bool_]  # for each column, whether a glyph of the line has ink in it
    ink_columns: NDArray[np.bool_]  # the same for any ink at the line's height, including punctuation
    stroke_width: float = 0


def measure_strokes(crop: Pixels) -> StrokeMetrics:
    """Measure the ink of the line in `crop`, ignoring underlines and parts of adjacent lines."""
    height, width = crop.shape[:2]
    ink = _remove_horizontal_lines(binarize_ink(crop))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    lefts, tops, widths, heights = np.asarray(stats)[:, :4].T
    rights, bottoms = lefts + widths, tops + heights
    is_interior = (tops > 0) & (bottoms < height)  # excludes the background, and ink that touches an adjacent line
    in_line = (
        is_interior & (tops < (0.5 + CENTRE_BAND_RADIUS) * height) & (bottoms > (0.5 - CENTRE_BAND_RADIUS) * height)
    )
    glyph_columns = np.zeros(width, np.bool_)
    for index in np.flatnonzero(in_line & (heights >= MIN_GLYPH_HEIGHT * height)):
        glyph_columns[lefts[index] : rights[index]] = True
    if not in_line.any() or bottoms[in_line].max() - tops[in_line].min() < MIN_LINE_HEIGHT * height:
        margin = DEFAULT_MARGIN * height
        side_margin = min(margin, width / 4)
        return StrokeMetrics(
            side_margin, margin, width - side_margin, height - margin, glyph_columns, np.ones(width, np.bool_)
        )
    top, bottom = tops[in_line].min(), bottoms[in_line].max()
    # The horizontal extent also includes full stops, and letters that touch the edge of the crop.
    in_row = (bottoms > top) & (tops < bottom) & (heights < height)
    bottom = bottoms[in_row & is_interior].max()  # a comma is below the centre band, and descends
    stroke_width = _measure_stroke_width(in_line.astype(np.uint8)[labels])
    ink_columns = ink[top:bottom].max(axis=0) > 0
    return StrokeMetrics(
        lefts[in_row].min(), top, rights[in_row].max(), bottom, glyph_columns, ink_columns, stroke_width
    )


def binarize_ink(crop: Pixels) -> Pixels:
    """Return 1 for ink and 0 for background. Of the dark and the light pixels, the minority is ink."""
    _, dark = cv2.threshold(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    return np.asarray(1 - dark if dark.mean() > 0.5 else dark, np.uint8)


def _remove_horizontal_lines(ink: Pixels) -> Pixels:
    """Erase underlines and table rulings, which would join the characters that touch them into one component."""
    lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, min(ink.shape) | 1), np.uint8), borderValue=0)
    return np.where(cv2.dilate(lines, np.ones((3, 1), np.uint8)), 0, ink).astype(np.uint8)


def _measure_stroke_width(ink: Pixels) -> float:
    """Return the mean stroke width, given that a stroke's area is its width times half its perimeter."""
    perimeter = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    return 2 * int(np.count_nonzero(ink)) / max(1, int(perimeter))
