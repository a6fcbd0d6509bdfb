"""Converting boxes between PDF coordinates and the coordinates of a rotated page.

In PDF coordinates y points up, and a box is left, bottom, right and top. In a `Frame` y points down, and a box is
left, top, right and bottom.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docweir.document import Box
from docweir.errors import FileError
from docweir.readers.pdf.native import MAX_COORDINATE, Floats


class Frame(NamedTuple):
    """The coordinate system of a rotated page, with the origin at its top left corner."""

    crop_box: Box  # in PDF coordinates
    rotation: int  # in clockwise quarter turns
    is_mirrored: bool = False  # x is measured from the right edge, for a page of right-to-left text

    @property
    def size(self) -> tuple[float, float]:
        """Return the width and height of the rotated page."""
        left, bottom, right, top = self.crop_box
        return (top - bottom, right - left) if self.rotation % 2 else (right - left, top - bottom)

    def convert_boxes(self, boxes: Floats) -> Floats:
        """Convert `boxes` from PDF coordinates to this frame."""
        left, bottom, right, top = self.crop_box
        x0, y0, x1, y1 = boxes.T
        if self.rotation == 0:
            sides = x0 - left, top - y1, x1 - left, top - y0
        elif self.rotation == 1:
            sides = y0 - bottom, x0 - left, y1 - bottom, x1 - left
        elif self.rotation == 2:
            sides = right - x1, y0 - bottom, right - x0, y1 - bottom
        else:
            sides = top - y1, right - x1, top - y0, right - x0
        if self.is_mirrored:
            sides = self.size[0] - sides[2], sides[1], self.size[0] - sides[0], sides[3]
        return np.array(sides).T

    def compute_y(self, points: Floats) -> Floats:
        """Return the y in this frame of each of `points`, which are in PDF coordinates."""
        left, bottom, right, top = self.crop_box
        coordinates = points[:, 1 - self.rotation % 2]
        top_edge = (top, left, bottom, right)[self.rotation]
        y: Floats = coordinates - top_edge if self.rotation in (1, 2) else top_edge - coordinates
        return y

    def mirror_box(self, box: Box) -> Box:
        """Flip `box` horizontally if this frame is mirrored, which converts it to or from the unmirrored frame."""
        left, top, right, bottom = box
        return (self.size[0] - right, top, self.size[0] - left, bottom) if self.is_mirrored else box

    def rotate_box(self, box: Box, target_rotation: int) -> Box:
        """Convert `box` from this frame to the frame that has `target_rotation` and is not mirrored."""
        if target_rotation == self.rotation and not self.is_mirrored:
            return box
        left, top, right, bottom = self.mirror_box(box)
        width, height = self.size
        for _ in range((target_rotation - self.rotation) % 4):
            left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
        return left, top, right, bottom


def create_page_frame(crop_box: Box, rotation: int) -> Frame:
    """Return the frame of a page. Raise FileError if a coordinate of `crop_box` is NaN or beyond `MAX_COORDINATE`."""
    if not all(abs(coordinate) < MAX_COORDINATE for coordinate in crop_box):
        raise FileError(f"the PDF is damaged: the page box {crop_box} exceeds {MAX_COORDINATE:,.0f} points")
    return Frame(crop_box, rotation)


def transform_boxes(boxes: Floats, matrix: Sequence[float] | Sequence[Sequence[float]]) -> Floats:
    """Apply a PDF matrix, or one matrix per box, to two opposite corners of each box, and return their bounds."""
    rows = np.array(matrix, np.float64).reshape(-1, 3, 2)
    corners = boxes.reshape(-1, 2, 2) @ rows[:, :2] + rows[:, 2:]
    first, second = corners[:, 0], corners[:, 1]
    return np.concatenate((np.minimum(first, second), np.maximum(first, second)), axis=1)


def measure_thickness(boxes: Floats) -> Floats:
    """Return the length of the shorter side of each box."""
    left, bottom, right, top = boxes.T
    thickness: Floats = np.minimum(right - left, top - bottom)
    return thickness


def measure_area_ratio(boxes: Floats, frame: Frame) -> float:
    """Return the ratio of the page's area that `boxes`, in PDF coordinates, cover. Overlaps are counted twice."""
    if not len(boxes):
        return 0.0
    width, height = frame.size
    left, top, right, bottom = frame.convert_boxes(boxes).clip(0, (width, height, width, height)).T
    return float(((right - left) * (bottom - top)).sum() / max(1, width * height))
