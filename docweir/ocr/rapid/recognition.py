"""Recognition of the text in one line region."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from docweir.ocr.rapid.detection import TextLineRegion
from docweir.ocr.rapid.models import Pixels, load_recogniser
from docweir.ocr.rapid.strokes import binarize_ink

# Lengths are in pixels of the model's input.
CROP_HEIGHT = 48
STEP_WIDTH = 8  # the model makes one prediction per step
MIN_INPUT_WIDTH = 96  # a single character is recognised better with padding after it
MAX_CROP_WIDTH = 6400  # 200 Chinese characters; a longer region is compressed
# A vertical ruling fills the height of the crop and extends above or below it, which no character does.
MIN_RULING_FILL_RATIO, RULING_EXTENSION = 0.96, 16
MAX_RULING_COLUMN_RATIO = 0.15  # of the crop's width; more is a dark background beside the text
_PADDING_GREY_LEVEL = 128


class LinePrediction(NamedTuple):
    """The recognition model's output for one region."""

    region: TextLineRegion
    text: str
    confidence: float
    centres: list[float]  # of each character, in pixels along the region from its centre
    probabilities: list[float]  # of each character, at its most probable step
    space_probabilities: list[float]  # for each character, the maximum between it and the next
    crop: Pixels


def recognise_region(pixels: Pixels, region: TextLineRegion) -> LinePrediction:
    """Crop the region, run the recognition model on it, and decode the output."""
    crop = _crop_without_rulings(pixels, region)
    width = crop.shape[1]
    input_width = max(MIN_INPUT_WIDTH, width + -width % STEP_WIDTH + STEP_WIDTH)
    padded = np.full((CROP_HEIGHT, input_width, 3), _PADDING_GREY_LEVEL, np.uint8)
    padded[:, :width] = crop
    probabilities = load_recogniser()(padded)
    # Greedy CTC decoding: a character is predicted for one or more consecutive steps, and label 0 is the blank.
    labels = probabilities.argmax(axis=1)
    steps = np.flatnonzero((labels != 0) & (labels != np.concatenate(([0], labels[:-1]))))
    text = "".join([_load_alphabet()[label] for label in labels[steps].tolist()])
    peaks = np.maximum.reduceat(probabilities[np.arange(len(labels)), labels] * (labels != 0), steps)
    stripped = slice(len(text) - len(text.lstrip()), len(text.rstrip()))
    steps = steps[stripped]
    confidence = float(probabilities[steps, labels[steps]].mean()) if len(steps) else 0.0
    centres = ((steps + 0.5) * STEP_WIDTH / width - 0.5) * region.length
    space_peaks = np.maximum.reduceat(probabilities[:, -1], steps)  # the space is the last label
    return LinePrediction(
        region, text.strip(), confidence, centres.tolist(), peaks[stripped].tolist(), space_peaks.tolist(), crop
    )


@cache
def _load_alphabet() -> list[str]:
    return ["", *load_recogniser().metadata["character"].rstrip("\n").split("\n"), " "]


def _crop_without_rulings(pixels: Pixels, region: TextLineRegion) -> Pixels:
    """Crop the region and erase vertical table rulings, which would be recognised as a bracket or the digit 1."""
    width = min(MAX_CROP_WIDTH, max(STEP_WIDTH, round(CROP_HEIGHT * region.length / region.thickness)))
    crop = crop_region(pixels, region, (width, CROP_HEIGHT))
    if (binarize_ink(crop).mean(axis=0) > MIN_RULING_FILL_RATIO).any():
        extended_height = CROP_HEIGHT + 2 * RULING_EXTENSION
        extended = region._replace(thickness=region.thickness * extended_height / CROP_HEIGHT)
        ink = binarize_ink(crop_region(pixels, extended, (width, extended_height)))
        fill_ratios = np.maximum(ink[RULING_EXTENSION:].mean(axis=0), ink[:-RULING_EXTENSION].mean(axis=0))
        is_ruling = fill_ratios > MIN_RULING_FILL_RATIO
        if is_ruling.mean() < MAX_RULING_COLUMN_RATIO:
            crop[:, np.convolve(is_ruling, np.ones(5), "same") > 0] = np.median(crop, axis=(0, 1))
    return crop


def crop_region(pixels: Pixels, region: TextLineRegion, size: tuple[int, int]) -> Pixels:
    """Return the region upright and resized to `size`.

    It is warped at full resolution first, since warping directly to a smaller size would drop thin strokes.
    """
    length, thickness = max(1, round(region.length)), max(1, round(region.thickness))
    cos, sin = math.cos(math.radians(region.degrees)), math.sin(math.radians(region.degrees))
    half_length, half_thickness = (length - 1) / 2, (thickness - 1) / 2
    x, y = region.x - half_length * cos + half_thickness * sin, region.y - half_length * sin - half_thickness * cos
    # OpenCV cannot warp an image with a side over 32,767 pixels, such as a long screenshot, so it gets only a window.
    left, top = (max(0, round(centre) - length - thickness) for centre in (region.x, region.y))
    window = pixels[top : top + 2 * (length + thickness), left : left + 2 * (length + thickness)]
    transform = np.array([[cos, -sin, round(x) - left], [sin, cos, round(y) - top]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(window, transform, (length, thickness), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(crop, size, interpolation=cv2.INTER_AREA if thickness > size[1] else cv2.INTER_LINEAR))
