"""The steps of the built-in engine: detect the text lines, estimate the page's rotation, and recognise each line."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
from msgspec.structs import replace

from docweir.document.recognised import RecognisedLine, RecognisedPage, Rotation
from docweir.ocr.rapid.detection import TextLineRegion, detect_regions
from docweir.ocr.rapid.legibility import is_unreadable
from docweir.ocr.rapid.models import Pixels, load_detector, load_recogniser
from docweir.ocr.rapid.recognition import CROP_HEIGHT, LinePrediction, recognise_region
from docweir.ocr.rapid.seals import remove_seals
from docweir.ocr.rapid.skew import refine_skew
from docweir.ocr.rapid.spaces import correct_spaces
from docweir.ocr.rapid.strokes import StrokeMetrics, measure_strokes
from docweir.ocr.rapid.watermarks import erase_watermark

# A probe is a part of a line that is recognised in both directions, to test whether the page is upside down.
MAX_PROBES = 5
PROBE_LENGTH = 6  # in line thicknesses
DECISIVE_CONFIDENCE_GAIN = 0.5  # summed over the probes; the remaining probes are then skipped
MIN_DIRECTION_CONFIDENCE = 0.8  # a line with less is also recognised in the opposite direction
MIN_CONFIDENCE_GAIN = 0.15  # for the opposite direction to be chosen
MIN_SKEW_DEGREES = 0.1  # a smaller skew is ignored
MIN_LONG_LINE_LENGTH, MIN_LONG_LINE_RATIO = 12, 0.3  # in line thicknesses, and of the page's lines
MIN_TABLE_CELLS = 6  # with fewer lines, a small error in the skew has no effect
MAX_ALIGNED_DEGREES = 30  # a line at a larger angle to the page's text counts as rotated


def recognise_lines(pixels: Pixels, thread_count: int) -> RecognisedPage:
    """Return the page's rotation, watermarks and lines, top to bottom. The result does not depend on `thread_count`."""
    cv2.setNumThreads(1)  # otherwise each worker process starts one thread per core
    displayed_size = pixels.shape[1], pixels.shape[0]
    pixels = remove_seals(pixels)
    regions = detect_regions(pixels, load_detector(thread_count))
    watermarks: list[str] = []
    if erased := erase_watermark(pixels, regions, _measure_text_thickness(regions)):
        pixels, watermarks = erased
        regions = detect_regions(pixels, load_detector(thread_count))
    degrees = _estimate_text_direction(pixels, regions)
    if quarter_turns := round(degrees / 90):  # detection is repeated, since it is more precise on upright lines
        pixels = np.ascontiguousarray(np.rot90(pixels, quarter_turns))
        regions = detect_regions(pixels, load_detector(thread_count))
    text_thickness, skew_degrees = _measure_text_thickness(regions), degrees - 90 * quarter_turns
    if _has_mostly_short_lines(regions):
        skew_degrees = refine_skew(pixels, skew_degrees, text_thickness)
    skew = Rotation((pixels.shape[1], pixels.shape[0]), skew_degrees)
    if regions:
        load_recogniser()  # before the threads start, so that it is loaded only once
    recognise_line = partial(_recognise_line, pixels, skew, text_thickness)
    with ThreadPoolExecutor(thread_count) as pool:
        lines = [line for line in pool.map(recognise_line, regions) if line]
    lines.sort(key=lambda line: (line.box[1], line.box[0]))
    return RecognisedPage(
        Rotation(displayed_size, round(90 * quarter_turns + skew_degrees, 2)), lines, watermarks=watermarks
    )


def _estimate_text_direction(pixels: Pixels, regions: list[TextLineRegion]) -> float:
    """Return the dominant text direction in degrees. Vertical Chinese runs downwards, so it keeps its reading order."""
    elongated = sorted((region for region in regions if region.is_elongated), key=lambda region: -region.length)
    horizontal = [region for region in elongated if region.degrees <= 45]
    vertical = [region for region in elongated if region.degrees > 45]
    if not (dominant := max(horizontal, vertical, key=lambda group: sum(region.length for region in group))):
        return 0
    degrees = _compute_weighted_median([r.degrees for r in dominant], [r.length**2 for r in dominant])
    right_angle = 90 * round(degrees / 90)
    degrees = right_angle if abs(degrees - right_angle) < MIN_SKEW_DEGREES else round(degrees, 2)
    return degrees + 180 * _is_upside_down(pixels, dominant[:MAX_PROBES])


def _is_upside_down(pixels: Pixels, regions: list[TextLineRegion]) -> bool:
    gain = 0.0
    for region in regions:
        probe = region._replace(length=min(region.length, PROBE_LENGTH * region.thickness))
        gain += recognise_region(pixels, probe.flip_direction()).confidence - recognise_region(pixels, probe).confidence
        if abs(gain) > DECISIVE_CONFIDENCE_GAIN:
            break
    return gain > MIN_CONFIDENCE_GAIN


def _has_mostly_short_lines(regions: list[TextLineRegion]) -> bool:
    """Return True if the page has several lines, and too few are long enough to show its skew."""
    long_count = sum(region.length > MIN_LONG_LINE_LENGTH * region.thickness for region in regions)
    return len(regions) >= MIN_TABLE_CELLS and long_count < MIN_LONG_LINE_RATIO * len(regions)


def _measure_text_thickness(regions: list[TextLineRegion]) -> float:
    """Return the median thickness of the regions, weighted by their lengths in thicknesses."""
    weights = [region.length / region.thickness for region in regions]
    return _compute_weighted_median([region.thickness for region in regions], weights) if regions else 0


def _compute_weighted_median(values: list[float], weights: list[float]) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _recognise_line(
    pixels: Pixels, skew: Rotation, text_thickness: float, region: TextLineRegion
) -> RecognisedLine | None:
    """Return the line in `region`, or None if the region is short and has no text."""
    best = recognise_region(pixels, _align_region(region, skew.degrees))
    is_rotated = MAX_ALIGNED_DEGREES < (best.region.degrees - skew.degrees) % 180 < 180 - MAX_ALIGNED_DEGREES
    if is_rotated or (best.confidence < MIN_DIRECTION_CONFIDENCE and region.is_elongated):
        flipped = recognise_region(pixels, best.region.flip_direction())
        best = flipped if flipped.confidence > best.confidence + (0 if is_rotated else MIN_CONFIDENCE_GAIN) else best
    strokes = measure_strokes(best.crop)
    line = _build_line(best, strokes, skew, is_rotated)
    if is_unreadable(best, strokes.glyph_columns, text_thickness):
        return replace(line, confidence=0.0, unreadable=True)
    # A long region without text is a recognition failure. It is kept, so that it lowers the page's confidence.
    return line if best.text or region.length > PROBE_LENGTH * region.thickness else None


def _align_region(region: TextLineRegion, page_degrees: float) -> TextLineRegion:
    """Return the region in the page's text direction, unless its shape indicates another."""
    deviation = (region.degrees - page_degrees + 90) % 180 - 90
    if region.is_elongated:
        return region._replace(degrees=page_degrees + deviation)
    if abs(deviation) > 45:
        return region._replace(length=region.thickness, thickness=region.length, degrees=page_degrees)
    return region._replace(degrees=page_degrees)


def _build_line(prediction: LinePrediction, strokes: StrokeMetrics, skew: Rotation, is_rotated: bool) -> RecognisedLine:
    """Convert the prediction from the coordinates of its crop to those of the upright image."""
    region, confidence = prediction.region, round(prediction.confidence, 4)
    text, centres = correct_spaces(prediction, strokes)
    x, y = skew.to_upright(region.x, region.y)
    if is_rotated:
        box = _round_box(
            x - region.thickness / 2, y - region.length / 2, x + region.thickness / 2, y + region.length / 2
        )
        return RecognisedLine(text, box, confidence, turned=True)
    x_scale, y_scale = region.length / prediction.crop.shape[1], region.thickness / CROP_HEIGHT
    left, top = x - region.length / 2, y - region.thickness / 2
    box = _round_box(
        left + strokes.left * x_scale,
        top + strokes.top * y_scale,
        left + strokes.right * x_scale,
        top + strokes.bottom * y_scale,
    )
    xs = tuple(round(x + centre) for centre in centres)
    return RecognisedLine(text, box, confidence, xs, round(strokes.stroke_width * y_scale, 2))


def _round_box(left: float, top: float, right: float, bottom: float) -> tuple[float, float, float, float]:
    return round(float(left), 1), round(float(top), 1), round(float(right), 1), round(float(bottom), 1)
