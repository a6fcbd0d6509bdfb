"""Measurement of a page's skew from the alignment of its ink.

The angle of a short line is imprecise. In a table of numbers, an error of one degree moves a cell into the next row.
"""

import cv2
import numpy as np

from docweir.ocr.rapid.models import Pixels

LINE_PIXELS = 16  # the image is downscaled until its line regions are at most this thick
MIN_EDGE_CONTRAST = 40  # grey levels between vertically adjacent pixels
MAX_SAMPLE_POINTS = 20_000
MAX_CORRECTION_DEGREES, STEP_DEGREES = 3.0, 0.1
MIN_SHARPNESS_GAIN = 1.05  # for another angle to replace the estimate


def refine_skew(pixels: Pixels, degrees: float, text_thickness: float) -> float:
    """Return the angle near `degrees` along which the top and bottom edges of the ink form the sharpest rows."""
    scale = min(1, LINE_PIXELS / text_thickness)
    size = max(1, round(pixels.shape[1] * scale)), max(2, round(pixels.shape[0] * scale))
    grey = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    ys, xs = np.nonzero(cv2.absdiff(grey[1:], grey[:-1]) > MIN_EDGE_CONTRAST)
    if not len(ys):
        return degrees
    stride = len(ys) // MAX_SAMPLE_POINTS + 1
    xs, ys = xs[::stride], ys[::stride]

    def measure_sharpness(angle: float) -> float:
        offsets = ys - xs * np.tan(np.radians(angle))
        return float(np.square(np.bincount((offsets - offsets.min()).astype(int))).sum())

    angles = degrees + np.arange(-MAX_CORRECTION_DEGREES, MAX_CORRECTION_DEGREES, STEP_DEGREES)
    best_angle = max(angles.tolist(), key=measure_sharpness)
    is_sharper = measure_sharpness(best_angle) > MIN_SHARPNESS_GAIN * measure_sharpness(degrees)
    return round(best_angle, 2) if is_sharper else degrees
