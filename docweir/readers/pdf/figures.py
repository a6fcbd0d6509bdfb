"""Grouping a page's graphics into figures: the regions that OCR may have to read on a page with a text layer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from docweir.document import Box, Figure
from docweir.document.boxes import measure_area
from docweir.readers.pdf.content import LineGroup
from docweir.readers.pdf.geometry import Frame, measure_thickness
from docweir.readers.pdf.graphics import Graphics, compute_stream_digest, count_pixels
from docweir.readers.pdf.native import Floats, Integers
from docweir.utils.hashing import compute_digest

# Lengths are in points.
MIN_FIGURE_SIDE = 8  # less than the height of a line of text
MAX_STRIP_GAP = 1  # Printer drivers cut an image into strips or tiles that abut.
MIN_IMAGE_AREA_RATIO = 0.25  # of a group of images; the images of a sparser group are the borders of a table
MAX_OUTLINE_GAP = 36  # The labels of one chart are at most this far apart.
OUTLINE_MARGIN = 4  # around outlines, because text that touches the edge of an image is recognised badly
MIN_TEXT_SEGMENTS = 300  # about 15 glyphs
MIN_DISTINCT_GLYPHS = 8  # The markers of a plot all have the same number of segments, and glyphs do not.
MIN_LINE_SEGMENTS = 150  # A path with this many may be a whole line of text.
# Graphics with this ratio of their area under the text layer are a background, or a scan that has a text layer.
MIN_BACKGROUND_TEXT_RATIO = 0.15
MIN_BACKGROUND_SIDE = 100


class _Region(NamedTuple):
    """Adjacent images, or a group of outlines."""

    box: Box
    image_indices: Sequence[int] = ()
    outline_digest: str = ""


def find_figures(graphics: Graphics, line_groups: Sequence[LineGroup], view: Frame) -> list[Figure]:
    """Return the disjoint regions of the page that have images or outlined text, and little of the text layer."""
    regions = [*_find_outlined_text(graphics)]
    if not regions and not len(graphics.image_boxes):
        return []
    page_limits = (*view.size, *view.size)
    text_boxes, image_boxes = _list_text_boxes(line_groups, view), graphics.image_boxes.clip(0, page_limits)
    regions += _find_images(image_boxes, text_boxes)
    if not regions:
        return []
    region_boxes = np.array([region.box for region in regions]).clip(0, page_limits)
    figures = []
    for group in _group_boxes(region_boxes, 0):
        left, top, right, bottom = box = _compute_bounds(region_boxes[group])
        overlaps = _measure_overlaps(text_boxes, box)
        if min(right - left, bottom - top) < MIN_FIGURE_SIDE or _is_background(box, overlaps):
            continue
        image_indices = sorted(index for member in group for index in regions[member].image_indices)
        digests = [regions[member].outline_digest for member in group if regions[member].outline_digest]
        if graphics.images:
            digests += [compute_stream_digest(graphics.images[index]) for index in image_indices]
        figures.append(
            Figure(
                compute_digest(digests) if digests[1:] else "".join(digests),
                box=_round_box(box),
                short_side_pixels=_count_short_side_pixels(graphics, image_indices, box),
                text_boxes=tuple(map(_round_box, text_boxes[overlaps > 0].tolist())),
            )
        )
    return figures


def _find_outlined_text(graphics: Graphics) -> Iterator[_Region]:
    if sum(graphics.segment_counts) < MIN_TEXT_SEGMENTS:
        return
    segment_counts = np.array(graphics.segment_counts)
    for group in _group_boxes(graphics.outline_boxes, MAX_OUTLINE_GAP):
        counts = segment_counts[group].tolist()
        is_varied = len(set(counts)) >= MIN_DISTINCT_GLYPHS or max(counts) >= MIN_LINE_SEGMENTS
        if is_varied and sum(counts) >= MIN_TEXT_SEGMENTS:
            boxes = graphics.outline_boxes[group] + np.array([-1, -1, 1, 1]) * OUTLINE_MARGIN
            yield _Region(_compute_bounds(boxes), outline_digest=compute_digest(counts))


def _find_images(boxes: Floats, text_boxes: Floats) -> Iterator[_Region]:
    """Yield each group of adjacent images. Backgrounds are omitted first, since they would join all the others."""
    thicknesses = measure_thickness(boxes)
    is_content = thicknesses > 0
    for index in (thicknesses >= MIN_BACKGROUND_SIDE).nonzero()[0]:
        is_content[index] = not _is_background(boxes[index], _measure_overlaps(text_boxes, boxes[index]))
    indices = is_content.nonzero()[0]
    for group in _group_boxes(boxes[indices], MAX_STRIP_GAP):
        members = boxes[indices[group]]
        box = _compute_bounds(members)
        if _measure_overlaps(members, box).sum() >= MIN_IMAGE_AREA_RATIO * measure_area(box):
            yield _Region(box, indices[group].tolist())


def _group_boxes(boxes: Floats, max_gap: float) -> Iterator[Integers]:
    """Yield the indices of each group of boxes that no horizontal or vertical gap over `max_gap` divides."""
    pending = [np.arange(len(boxes))] if len(boxes) else []
    while pending:
        indices = pending.pop()
        for axis in (1, 0) if len(indices) > 1 else ():
            indices = indices[boxes[indices, axis].argsort(kind="stable")]
            gaps = boxes[indices[1:], axis] - np.maximum.accumulate(boxes[indices[:-1], axis + 2])
            if len(splits := (gaps > max_gap).nonzero()[0] + 1):
                pending += reversed(np.split(indices, splits))
                break
        else:
            yield indices


def _list_text_boxes(line_groups: Sequence[LineGroup], view: Frame) -> Floats:
    boxes = [
        group.frame.rotate_box((line.left, line.top, line.right, line.bottom), view.rotation)
        for group in line_groups
        for line in group.lines
    ]
    return np.array(boxes).reshape(-1, 4)


def _count_short_side_pixels(graphics: Graphics, image_indices: list[int], box: Box) -> int | None:
    """Return the length of the shorter side of `box` at the highest resolution of its images, if that is known."""
    if not image_indices or not graphics.images:
        return None
    boxes = graphics.image_boxes[image_indices]
    pixel_sides = np.sort(count_pixels([graphics.images[index] for index in image_indices]))
    pixels_per_point = (pixel_sides / np.sort(boxes[:, 2:] - boxes[:, :2])).min(axis=1).max()
    return round(float(pixels_per_point) * min(box[2] - box[0], box[3] - box[1]))


def _is_background(box: Box, text_overlaps: Floats) -> bool:
    return bool(text_overlaps.sum() >= MIN_BACKGROUND_TEXT_RATIO * measure_area(box))


def _measure_overlaps(boxes: Floats, box: Box) -> Floats:
    """Return the area that each of `boxes` has inside `box`."""
    sides = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    areas: Floats = np.maximum(sides, 0).prod(axis=1)
    return areas


def _compute_bounds(boxes: Floats) -> Box:
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return left, top, right, bottom


def _round_box(box: Box) -> Box:
    left, top, right, bottom = box
    return round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)
