"""Detection of the text lines in an image."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from docweir.ocr.rapid.models import Floats, OnnxModel, Pixels

# Cost is proportional to the pixel count, and detection needs far fewer pixels than recognition. This is A4 at 110 dpi.
FIRST_PASS_PIXELS = 1_200_000
MIN_SHORT_SIDE_PIXELS = 640  # keeps a long screenshot wide enough to detect text in
MIN_SCALE, MAX_SCALE = 0.25, 2.0
# If much of the text is thin at the first scale, some may have been missed, so a second pass runs at a larger one.
MAX_THIN_LINE_PIXELS, MAX_THIN_LINE_RATIO = 11.0, 0.15
MAX_SCALE_FOR_SECOND_PASS, SECOND_PASS_ZOOM = 1.2, 1.7
TILE_PIXELS, TILE_OVERLAP_PIXELS = 1600, 96  # a larger image is processed in tiles, which bounds memory
MODEL_STRIDE = 32  # the sides of the model's input must be multiples of this

# The model returns a probability map of each line's core, which is expanded to cover the whole line.
MIN_CORE_PROBABILITY, MIN_MEAN_CORE_PROBABILITY = 0.3, 0.5
MIN_CORE_THICKNESS_PIXELS = 2
CORE_EXPANSION_RATIO = 1.6
MIN_ELONGATION = 2.0  # a squarer box, such as that of one character, does not indicate the text direction


class TextLineRegion(NamedTuple):
    """The rotated rectangle of a text line, with a margin around the ink. `x` and `y` are its centre."""

    x: float
    y: float
    length: float
    thickness: float
    degrees: float  # the text direction, clockwise from left-to-right

    @property
    def is_elongated(self) -> bool:
        """Return True if the shape indicates whether the text is horizontal or vertical."""
        return self.length > MIN_ELONGATION * self.thickness

    def flip_direction(self) -> "TextLineRegion":
        """Return the same rectangle with the opposite text direction."""
        return self._replace(degrees=self.degrees + 180)


def detect_regions(pixels: Pixels, model: OnnxModel) -> list[TextLineRegion]:
    """Return the regions of the text lines. Each is directed along its longer side, between -45 and 135 degrees."""
    height, width = pixels.shape[:2]
    short_side_scale = min(1, MIN_SHORT_SIDE_PIXELS / min(width, height))
    scale = min(max(math.sqrt(FIRST_PASS_PIXELS / (width * height)), short_side_scale, MIN_SCALE), MAX_SCALE)
    regions = detect_at_scale(pixels, scale, model)
    thin_length = sum(region.length for region in regions if region.thickness * scale < MAX_THIN_LINE_PIXELS)
    if scale < MAX_SCALE_FOR_SECOND_PASS and thin_length > MAX_THIN_LINE_RATIO * sum(r.length for r in regions):
        return detect_at_scale(pixels, scale * SECOND_PASS_ZOOM, model)
    return regions


def detect_at_scale(pixels: Pixels, scale: float, model: OnnxModel) -> list[TextLineRegion]:
    """Return the regions that one pass of `model` detects in `pixels` after resizing them by `scale`."""
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    probabilities = _compute_probability_map(np.asarray(resized, np.uint8), model)
    cores = cv2.dilate((probabilities > MIN_CORE_PROBABILITY).view(np.uint8), np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return [
        region
        for contour in map(np.asarray, contours)
        if cv2.contourArea(contour, oriented=True) < 0  # the contour of a hole has a positive area
        and _compute_mean_probability(contour, probabilities) >= MIN_MEAN_CORE_PROBABILITY
        and (region := _fit_region(contour, scale))
    ]


def _compute_probability_map(pixels: Pixels, model: OnnxModel) -> Floats:
    """Return, for each pixel, the probability that it is in the core of a text line."""
    height, width = pixels.shape[:2]
    # The model misses text that touches the edge, as in a cropped image, so a border is added.
    border = MODEL_STRIDE // 2
    borders = (border, border + -height % MODEL_STRIDE, border, border + -width % MODEL_STRIDE)
    background = np.median(np.concatenate((pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])), axis=0).tolist()
    padded = np.asarray(cv2.copyMakeBorder(pixels, *borders, cv2.BORDER_CONSTANT, value=background), np.uint8)
    probabilities = np.empty(padded.shape[:2], np.float32)
    for rows, top in _split_into_tiles(padded.shape[0]):
        for columns, left in _split_into_tiles(padded.shape[1]):
            probabilities[rows, columns][top:, left:] = model(padded[rows, columns])[0, top:, left:]
    return probabilities[border : border + height, border : border + width]


def _split_into_tiles(length: int) -> list[tuple[slice, int]]:
    """Return each tile's range, and the number of its leading pixels that are taken from the previous tile."""
    starts = range(0, max(1, length - TILE_OVERLAP_PIXELS), TILE_PIXELS - TILE_OVERLAP_PIXELS)
    return [(slice(start, start + TILE_PIXELS), TILE_OVERLAP_PIXELS // 2 if start else 0) for start in starts]


def _compute_mean_probability(contour: np.ndarray, probabilities: Floats) -> float:
    left, top, width, height = cv2.boundingRect(contour)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [contour], 1, offset=(-left, -top))
    return float(probabilities[top : top + height, left : left + width][mask > 0].mean())


def _fit_region(contour: np.ndarray, scale: float) -> TextLineRegion | None:
    """Return the expanded rectangle of a core in unscaled pixels, or None if the core is too thin."""
    (x, y), (length, thickness), degrees = cv2.minAreaRect(contour)
    if thickness > length:
        length, thickness, degrees = thickness, length, degrees + 90
    if thickness < MIN_CORE_THICKNESS_PIXELS:
        return None
    margin = CORE_EXPANSION_RATIO * length * thickness / (length + thickness)
    return TextLineRegion(
        x / scale, y / scale, (length + margin) / scale, (thickness + margin) / scale, (degrees + 45) % 180 - 45
    )
