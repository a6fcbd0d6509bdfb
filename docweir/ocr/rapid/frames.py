"""Detection of frames: the rectangular outlines of text boxes, shaded panels and tables."""

import cv2
import numpy as np

from docweir.document.recognised import Box
from docweir.ocr.upright_image import EM_PIXELS, UprightImage

# Lengths are in pixels of the `UprightImage`.
MIN_EDGE_CONTRAST = 12  # grey levels between adjacent pixels
MIN_WIDTH, MIN_HEIGHT = 5 * EM_PIXELS, 2 * EM_PIXELS  # two short lines of text
# Both are ratios of the bounding box of the edges. Corners may be rounded, and a logo may protrude from a side.
MIN_SIDE_COVERAGE = 0.55
MIN_EXTENT_RATIO = 0.75  # of the distance between opposite sides
MAX_FRAMES = 100  # more indicate a drawing or a map


def detect_frames(image: UprightImage) -> list[Box]:
    """Return the box of each connected set of edges that has four straight sides, in pixels of the recognised image."""
    gradient = cv2.morphologyEx(image.grey.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    edges = (gradient > MIN_EDGE_CONTRAST) & ~image.build_text_mask(1)
    contours, _ = cv2.findContours(edges.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    frames = []
    for contour in contours:
        left, top, width, height = cv2.boundingRect(contour)
        # The contour of a hole, such as a table cell, has a positive area.
        if width < MIN_WIDTH or height < MIN_HEIGHT or cv2.contourArea(contour, oriented=True) > 0:
            continue
        area = edges[top : top + height, left : left + width]
        xs, ys = (np.flatnonzero(area.mean(axis=axis) > MIN_SIDE_COVERAGE) for axis in (0, 1))
        if len(xs) and len(ys) and np.ptp(xs) > MIN_EXTENT_RATIO * width and np.ptp(ys) > MIN_EXTENT_RATIO * height:
            box = np.array((left + xs[0], top + ys[0], left + xs[-1], top + ys[-1])) / image.scale
            frames.append(tuple(box.round().tolist()))
    return frames if len(frames) <= MAX_FRAMES else []
