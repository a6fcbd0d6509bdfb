"""The graphics of a page that can show text which is not in the text layer: images, and glyphs drawn as outlines."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pypdfium2 import raw

from docweir.document.image_markers import compute_image_digest
from docweir.readers.pdf.geometry import Frame, measure_thickness, transform_boxes
from docweir.readers.pdf.native import (
    Address,
    Floats,
    Handle,
    call_per_handle,
    get_function,
    read_floats,
    read_integers,
    read_matrix,
    select_handles,
    to_handles,
)
from docweir.readers.pdf.paint_order import ObjectGroup

MIN_OUTLINE_SEGMENTS = 8  # A rectangle has five segments, and most glyphs have 10 to 50.
MAX_OUTLINE_THICKNESS = 60  # points; one path is a glyph, a word or a line of text
MAX_CLIP_SEGMENTS = 64  # A more complex clipping path is ignored, which only makes the image's box too large.


class Graphics(NamedTuple):
    """The images and the possible glyph outlines of a page. The boxes are on the page as a viewer displays it."""

    image_boxes: Floats
    images: Sequence[Handle]  # one for each box, or none if the engine is not pdfium
    outline_boxes: Floats = np.empty((0, 4))
    segment_counts: Sequence[int] = ()  # of each outline


def collect_graphics(objects: ObjectGroup, view: Frame) -> Graphics:
    """Return the images and the small filled paths among `objects`, including those in form XObjects."""
    image_boxes, outline_boxes = [np.empty((0, 4))], [np.empty((0, 4))]
    images: list[Handle] = []
    segment_counts: list[int] = []
    for group, matrices in _iter_groups(objects, ()):
        if handles := select_handles(group.graphics, is_image := group.graphic_types == raw.FPDF_PAGEOBJ_IMAGE):
            images += handles
            bounds = np.array(list(map(_clip_bounds, handles, group.graphic_bounds[is_image].tolist())))
            image_boxes.append(_to_page_boxes(bounds, matrices))
        if outlines := _select_outlines(group):
            segment_counts += outlines.values()
            outline_boxes.append(_to_page_boxes(group.graphic_bounds[list(outlines)], matrices))
    displayed_images, displayed_outlines = (
        view.convert_boxes(np.concatenate(boxes)) if boxes[1:] else boxes[0] for boxes in (image_boxes, outline_boxes)
    )
    return Graphics(displayed_images, images, displayed_outlines, segment_counts)


def count_pixels(images: Sequence[Handle]) -> Floats:
    """Return the width and the height of each image in pixels."""
    return read_integers("FPDFImageObj_GetImagePixelSize", images, 2)


def compute_stream_digest(image: Handle) -> str:
    """Return the digest of an image's stream, without decoding it."""
    get_data = get_function("FPDFImageObj_GetImageDataRaw", ctypes.c_ulong)
    data = ctypes.create_string_buffer(get_data(image, None, ctypes.c_ulong(0)))
    get_data(image, data, ctypes.c_ulong(len(data)))
    return compute_image_digest(data.raw)


def _iter_groups(
    group: ObjectGroup, matrices: tuple[list[float], ...]
) -> Iterator[tuple[ObjectGroup, tuple[list[float], ...]]]:
    """Yield each group that has graphics, with the matrices of its enclosing forms from the innermost outwards."""
    if group.graphics:
        yield group, matrices
    for index, child in group.forms.items():
        if child.graphics:
            yield from _iter_groups(child, (read_matrix(group.graphics[index]), *matrices))


def _to_page_boxes(boxes: Floats, matrices: Sequence[list[float]]) -> Floats:
    for matrix in matrices:
        boxes = transform_boxes(boxes, matrix)
    return boxes


def _clip_bounds(image: Handle, bounds: list[float]) -> list[float]:
    """Return the part of `bounds` inside the image's clipping paths, with which applications crop an image."""
    clip = Handle(get_function("FPDFPageObj_GetClipPath", Address)(image))
    left, bottom, right, top = bounds
    for path in range(get_function("FPDFClipPath_CountPaths")(clip)):
        if 0 < (count := get_function("FPDFClipPath_CountPathSegments")(clip, path)) <= MAX_CLIP_SEGMENTS:
            get_segment = get_function("FPDFClipPath_GetPathSegment", Address)
            segments = to_handles(get_segment(clip, path, index) for index in range(count))
            xs, ys = zip(*read_floats("FPDFPathSegment_GetPoint", segments, 2).tolist(), strict=True)
            left, bottom, right, top = max(left, min(xs)), max(bottom, min(ys)), min(right, max(xs)), min(top, max(ys))
    return [left, bottom, max(left, right), max(bottom, top)]


def _select_outlines(group: ObjectGroup) -> dict[int, int]:
    """Map the index of each filled path that has the size and the complexity of text to its number of segments."""
    counts = call_per_handle("FPDFPath_CountSegments", group.graphics)  # -1 for an object that is not a path
    if max(counts) < MIN_OUTLINE_SEGMENTS:
        return {}
    is_candidate = np.array(counts) >= MIN_OUTLINE_SEGMENTS
    is_candidate &= measure_thickness(group.graphic_bounds) <= MAX_OUTLINE_THICKNESS
    if not (paths := select_handles(group.graphics, is_candidate)):
        return {}
    is_filled = read_integers("FPDFPath_GetDrawMode", paths, 2)[:, 0] != raw.FPDF_FILLMODE_NONE
    return {index: counts[index] for index in is_candidate.nonzero()[0][is_filled].tolist()}
