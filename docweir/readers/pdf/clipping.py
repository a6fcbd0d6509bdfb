"""Reading the rectangles to which page objects are clipped."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from docweir.readers.pdf.native import Address, Floats, Handle, call_per_handle, get_function, read_floats, to_handles

UNCLIPPED = (-1e9, -1e9, 1e9, 1e9)
RECTANGLE_SEGMENT_COUNTS = (4, 5)  # The fifth closes the path.
MAX_CLIP_DEPTH = 8  # of nested clipping paths; deeper ones are ignored


def read_clip_boxes(objects: Sequence[Handle]) -> Floats | None:
    """Return the intersection of each object's rectangular clipping paths, or None if no object is clipped.

    The boxes are in the coordinates of the objects' bounds. pdfium drops a single rectangle that contains its object,
    so most objects have no clipping path.
    """
    clips = call_per_handle("FPDFPageObj_GetClipPath", objects, Handle)
    path_counts = call_per_handle("FPDFClipPath_CountPaths", clips)
    if (max_count := max(path_counts, default=0)) <= 0:
        return None
    boxes = np.tile(UNCLIPPED, (len(objects), 1))
    get_segment = get_function("FPDFClipPath_GetPathSegment", Address)
    for depth in range(min(max_count, MAX_CLIP_DEPTH)):
        rows = [row for row, count in enumerate(path_counts) if count > depth]
        # Objects share their paths, so the address of its first point identifies a path.
        addresses = list(map(get_segment, map(clips.__getitem__, rows), repeat(depth), repeat(0)))
        clip_by_address = dict(zip(addresses, map(clips.__getitem__, rows), strict=True))
        positions = {address: position for position, address in enumerate(clip_by_address)}
        path_boxes = _read_rectangles(list(clip_by_address.values()), depth)
        boxes[rows] = intersect_boxes(boxes[rows], path_boxes[list(map(positions.__getitem__, addresses))])
    return boxes


def intersect_boxes(first: Floats, second: Floats) -> Floats:
    """Return the intersection of each pair of boxes. It has a negative width or height if they are disjoint."""
    return np.concatenate((np.maximum(first[:, :2], second[:, :2]), np.minimum(first[:, 2:], second[:, 2:])), axis=1)


def _read_rectangles(clips: list[Handle], depth: int) -> Floats:
    """Return the box of path number `depth` of each clip, or `UNCLIPPED` if that path is not a rectangle."""
    get_segment = get_function("FPDFClipPath_GetPathSegment", Address)
    counts = map(get_function("FPDFClipPath_CountPathSegments"), clips, repeat(depth))
    rows = [row for row, count in enumerate(counts) if count in RECTANGLE_SEGMENT_COUNTS]
    segments = to_handles(get_segment(clips[row], depth, corner) for row in rows for corner in (0, 2))
    corners = read_floats("FPDFPathSegment_GetPoint", segments, 2).reshape(-1, 2, 2)
    boxes = np.tile(UNCLIPPED, (len(clips), 1))
    boxes[rows] = np.concatenate((corners.min(axis=1), corners.max(axis=1)), axis=1)
    return boxes
