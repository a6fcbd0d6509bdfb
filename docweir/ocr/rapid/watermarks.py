"""Detection and erasure of watermarks: faint text that is slanted, or that is large and lies across other text.

The detector merges a watermark with the lines that it crosses, so dropping its lines afterwards is not enough.
"""

from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from docweir.ocr.rapid.detection import TextLineRegion
from docweir.ocr.rapid.models import Floats, Pixels
from docweir.ocr.rapid.recognition import crop_region, recognise_region
from docweir.ocr.watermarks import MIN_WATERMARK_SIZE_RATIO, is_web_address

MIN_SLANT_DEGREES = 12  # from both axes of the image; more than the skew of a scan or the curl of a book's page
MAX_SAMPLE_LINES = 8  # the longest lines, from which the darkness of the page's text is measured
CROP_HEIGHT = 32
# Darkness is the number of grey levels below the paper.
MIN_INK_DARKNESS = 16
MAX_FAINT_RATIO = 0.5  # of the darkness of the page's text
MIN_FAINT_AREA_RATIO = 0.04  # of a region; the glyphs of a line cover a tenth or more
PAPER_PERCENTILE, TEXT_PERCENTILE = 75, 2  # of the grey levels in a region
STROKE_PERCENTILE = 10  # of the levels of faint ink; the lighter ones are the blurred edges of strokes
MAX_COLOUR_DISTANCE = 25  # levels by which a fragment of a watermark may differ from it in any channel
MAX_CROSSING_OFFSET = 0.3  # of a watermark's thickness, between its centre and that of a line that it covers


class ErasedWatermark(NamedTuple):
    """An image without its watermark, and the text of each copy of the watermark."""

    pixels: Pixels
    texts: list[str]


def erase_watermark(pixels: Pixels, regions: list[TextLineRegion], text_thickness: float) -> ErasedWatermark | None:
    """Erase the image's watermark, and keep any other faint text. Return None if there is no watermark."""
    elongated = [region for region in regions if region.is_elongated]
    aligned = [region for region in elongated if not _is_slanted(region)]
    min_thickness = MIN_WATERMARK_SIZE_RATIO * text_thickness
    candidates = [region for region in elongated if _is_slanted(region) or region.thickness > min_thickness]
    if not candidates or not aligned:
        return None
    samples = sorted(aligned, key=lambda region: -region.length)[:MAX_SAMPLE_LINES]
    max_darkness = MAX_FAINT_RATIO * max(_measure_darkness(pixels, region) for region in samples)
    colours = _measure_faint_colours(pixels, candidates, max_darkness)
    texts = {region: _recognise_text(pixels, region) for region in colours}
    copy_counts = Counter(texts.values())
    # The slanted labels of a chart's axis are small and differ from each other. A grey title covers no other text.
    watermarks = [
        region
        for region, text in texts.items()
        if text
        and (
            region.thickness > min_thickness or copy_counts[text] > 1
            if _is_slanted(region)
            else is_web_address(text) or any(_covers_line(region, other) for other in aligned)
        )
    ]
    if not watermarks:
        return None
    colour = np.median([colours[region] for region in watermarks], axis=0)
    other_text = []
    for region, other_colour in _measure_faint_colours(pixels, regions, max_darkness).items():
        is_fragment = _is_slanted(region) or not region.is_elongated
        if region in watermarks:
            continue
        if is_fragment and np.abs(other_colour - colour).max() <= MAX_COLOUR_DISTANCE:
            watermarks.append(region)
        else:
            other_text.append(region)
    watermark_texts = [texts.get(region) or _recognise_text(pixels, region) for region in watermarks]
    return ErasedWatermark(_whiten_colour(pixels, colour, other_text), list(filter(None, watermark_texts)))


def _is_slanted(region: TextLineRegion) -> bool:
    return MIN_SLANT_DEGREES < region.degrees % 90 < 90 - MIN_SLANT_DEGREES


def _covers_line(region: TextLineRegion, line: TextLineRegion) -> bool:
    return (
        region.thickness > MIN_WATERMARK_SIZE_RATIO * line.thickness
        and abs(line.y - region.y) < MAX_CROSSING_OFFSET * region.thickness
        and abs(line.x - region.x) < max(line.length, region.length) / 2
        and max(abs(region.degrees), abs(line.degrees)) <= MIN_SLANT_DEGREES
    )


def _recognise_text(pixels: Pixels, region: TextLineRegion) -> str:
    """Return the text in `region`, in the direction that has the higher confidence."""
    predictions = recognise_region(pixels, region), recognise_region(pixels, region.flip_direction())
    return max(predictions, key=lambda prediction: prediction.confidence).text


def _crop_small(pixels: Pixels, region: TextLineRegion) -> Pixels:
    return crop_region(pixels, region, (max(1, round(CROP_HEIGHT * region.length / region.thickness)), CROP_HEIGHT))


def _measure_darkness(pixels: Pixels, region: TextLineRegion) -> float:
    grey = np.asarray(cv2.cvtColor(_crop_small(pixels, region), cv2.COLOR_RGB2GRAY), np.uint8)
    ink_level, paper_level = np.percentile(grey, (TEXT_PERCENTILE, PAPER_PERCENTILE))
    return float(paper_level - ink_level)


def _measure_faint_colours(
    pixels: Pixels, regions: list[TextLineRegion], max_darkness: float
) -> dict[TextLineRegion, Floats]:
    """Map each region whose ink is mostly faint to the RGB colour of that ink."""
    colours = {}
    for region in regions:
        crop = _crop_small(pixels, region)
        grey = np.asarray(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), np.uint8)
        darkness = np.percentile(grey, PAPER_PERCENTILE) - grey
        is_dark = darkness > max_darkness
        # The edges of dark strokes are faint too, so they are excluded.
        is_faint = (darkness > MIN_INK_DARKNESS) & (cv2.dilate(is_dark.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
        if is_faint.mean() > max(MIN_FAINT_AREA_RATIO, is_dark.mean()):
            colours[region] = np.percentile(crop[is_faint], STROKE_PERCENTILE, axis=0).astype(np.float32)
    return colours


def _whiten_colour(pixels: Pixels, colour: Floats, kept_regions: list[TextLineRegion]) -> Pixels:
    """Scale each channel so that `colour` and all lighter colours become white, except in `kept_regions`."""
    lookup_table = (np.arange(256)[:, None, None] * 255 / np.maximum(colour, 1)).clip(0, 255).astype(np.uint8)
    is_kept = np.zeros(pixels.shape[:2], np.uint8)
    for x, y, length, thickness, degrees in kept_regions:
        cv2.fillConvexPoly(is_kept, cv2.boxPoints(((x, y), (length, thickness), degrees)).astype(np.int32), 1)
    return np.where(is_kept[..., None], pixels, cv2.LUT(pixels, lookup_table)).astype(np.uint8)
