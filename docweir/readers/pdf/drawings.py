"""Traversing the objects of a page to collect its rulings, fills, images and checkboxes."""

import ctypes
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from pypdfium2 import raw

from docweir.layout.fills import merge_fills
from docweir.layout.rulings import MAX_RULING_THICKNESS_PT
from docweir.readers.pdf.checkboxes import MAX_CHECKBOX_SIDE, MIN_WHITE_CHANNEL, find_checkboxes
from docweir.readers.pdf.geometry import measure_thickness, transform_boxes
from docweir.readers.pdf.native import (
    Address,
    Floats,
    Handle,
    call_per_handle,
    call_per_index,
    get_function,
    read_floats,
    read_integers,
    read_matrix,
    select_handles,
    to_handles,
)
from docweir.readers.pdf.paint_order import ObjectGroup
from docweir.readers.pdf.text_objects import TextObjects

MAX_SEGMENTS = 6000  # for one page or form; more indicate an illustration, whose remaining paths are skipped
MAX_FILLS = 5000  # for one page or form; more are the pixels of a plot
MIN_RECTANGLE_SEGMENTS = 4
MIN_COMPOUND_SEGMENTS = 8  # A filled path with fewer is one shaded area, not several bars or cells.
MAX_STROKED_CURVES = 12  # More Bézier segments are not just rounded corners.
MAX_FORM_DEPTH = 12
MAX_FORMS = 400  # traversed in one page or form; a plot may have a form XObject for each marker


class Drawings(NamedTuple):
    """The graphics of a page or form XObject: five arrays of boxes in PDF coordinates, and a count."""

    segments: Floats  # straight lines and thin bars, which may be rulings
    fills: Floats  # shaded rectangles
    images: Floats
    unchecked_boxes: Floats
    checked_boxes: Floats
    shape_count: int  # paths that are not rulings, such as text converted to outlines


_NO_DRAWINGS = Drawings._make([*[np.empty((0, 4))] * 5, 0])


def read_drawings(page: Handle, texts: TextObjects) -> tuple[Drawings, ObjectGroup]:
    """Return the page's drawings and the tree of its objects, and add its text objects to `texts`."""
    indices = range(get_function("FPDFPage_CountObjects")(page))
    return _walk_objects(call_per_index("FPDFPage_GetObject", page, indices, Address), texts, 0)


def _walk_objects(addresses: list[int], texts: TextObjects, depth: int) -> tuple[Drawings, ObjectGroup]:
    font_addresses, text_objects, graphics = texts.add_objects(addresses)
    if not graphics:
        return _NO_DRAWINGS, ObjectGroup(font_addresses, text_objects, [], np.empty(0, np.uint8), np.empty((0, 4)), {})
    types = np.frombuffer(bytes(call_per_handle("FPDFPageObj_GetType", graphics)), np.uint8)
    bounds = read_floats("FPDFPageObj_GetBounds", graphics, 4)
    group = ObjectGroup(font_addresses, text_objects, graphics, types, bounds, {})
    drawings = _classify_graphics(group)
    if depth >= MAX_FORM_DEPTH or not (form_indices := (types == raw.FPDF_PAGEOBJ_FORM).nonzero()[0].tolist()):
        return drawings, group
    parts = [drawings]
    for index in form_indices[:MAX_FORMS]:
        form_drawings, group.forms[index] = _walk_form(graphics[index], texts, depth)
        parts.append(form_drawings)
    *box_arrays, shape_counts = zip(*parts, strict=True)
    return Drawings._make([*map(np.concatenate, box_arrays), sum(shape_counts)]), group


def _walk_form(form: Handle, texts: TextObjects, depth: int) -> tuple[Drawings, ObjectGroup]:
    """Return the drawings of a form XObject in its parent's coordinates, and the tree of its objects."""
    indices = map(ctypes.c_ulong, range(get_function("FPDFFormObj_CountObjects")(form)))
    drawings, group = _walk_objects(call_per_index("FPDFFormObj_GetObject", form, indices, Address), texts, depth + 1)
    if drawings is _NO_DRAWINGS:
        return drawings, group
    matrix = read_matrix(form)
    box_arrays = (transform_boxes(boxes, matrix) if len(boxes) else boxes for boxes in drawings[:-1])
    return Drawings._make([*box_arrays, drawings.shape_count]), group


def _classify_graphics(group: ObjectGroup) -> Drawings:
    """Return the drawings among the direct children of `group`."""
    _, _, graphics, types, bounds, _ = group
    widths, heights = bounds[:, 2] - bounds[:, 0], bounds[:, 3] - bounds[:, 1]
    short_sides, long_sides = np.minimum(widths, heights), np.maximum(widths, heights)
    is_thin = short_sides <= MAX_RULING_THICKNESS_PT
    is_path, is_image = types == raw.FPDF_PAGEOBJ_PATH, types == raw.FPDF_PAGEOBJ_IMAGE
    segments, is_shape = bounds[(is_path | is_image) & is_thin], is_path & ~is_thin
    fills = _NO_DRAWINGS.fills
    if large_paths := select_handles(graphics, is_large := is_shape & (long_sides > MAX_CHECKBOX_SIDE)):
        sides, fills = _read_large_paths(large_paths, bounds[is_large])
        segments = np.concatenate((segments, sides))
    checkboxes = find_checkboxes(graphics, bounds, short_sides, long_sides, is_path)
    return Drawings(segments, fills, bounds[is_image], *checkboxes, int(np.count_nonzero(is_shape)))


def _read_large_paths(paths: list[Handle], bounds: Floats) -> tuple[Floats, Floats]:
    """Return the straight segments of `paths`, and the areas that their filled rectangles shade."""
    counts = np.array(call_per_handle("FPDFPath_CountSegments", paths))
    is_filled, is_stroked = read_integers("FPDFPath_GetDrawMode", paths, 2).T > 0
    is_rectangle = is_filled & (counts >= MIN_RECTANGLE_SEGMENTS) & (counts < MIN_COMPOUND_SEGMENTS)
    is_traced = (is_stroked | (counts >= MIN_COMPOUND_SEGMENTS)) & (counts <= MAX_SEGMENTS)
    is_traced &= (counts * is_traced).cumsum() <= MAX_SEGMENTS
    segments, fill_boxes, fill_indices = _NO_DRAWINGS.segments, bounds[is_rectangle], is_rectangle.nonzero()[0]
    boxes: list[list[float]] = []
    matrices: list[list[float]] = []
    owner_indices: list[int] = []
    for index in is_traced.nonzero()[0].tolist():
        path_boxes = _trace_path(paths[index], counts.item(index), is_stroked.item(index))
        boxes += path_boxes
        matrices += [read_matrix(paths[index])] * len(path_boxes)
        owner_indices += [index] * len(path_boxes)
    if boxes:
        segments, owners = transform_boxes(np.array(boxes), matrices), np.array(owner_indices)
        is_area = ~is_stroked[owners] & (measure_thickness(segments) > MAX_RULING_THICKNESS_PT)
        fill_boxes = np.concatenate((fill_boxes, segments[is_area]))
        fill_indices = np.concatenate((fill_indices, owners[is_area]))
    return segments, _select_visible_fills([paths[index] for index in fill_indices.tolist()], fill_boxes)


def _select_visible_fills(paths: list[Handle], boxes: Floats) -> Floats:
    """Return the areas that `boxes` shade in a color other than white. `paths` has the path of each box."""
    if not 0 < len(paths) <= MAX_FILLS:
        return _NO_DRAWINGS.fills
    colors = read_integers("FPDFPageObj_GetFillColor", paths, 4)
    is_visible = (colors[:, :3].min(axis=1) < MIN_WHITE_CHANNEL) & (colors[:, 3] > 0)
    rectangles = np.column_stack((boxes, colors @ (1 << 24, 1 << 16, 1 << 8, 1)))[is_visible]
    return np.array(merge_fills(rectangles.tolist())).reshape(-1, 4)


def _trace_path(path: Handle, segment_count: int, is_stroked: bool) -> list[list[float]]:
    """Return the sides of a stroked path or the bounds of a filled one's subpaths, before its matrix is applied."""
    segments = to_handles(call_per_index("FPDFPath_GetPathSegment", path, range(segment_count), Address))
    types = call_per_handle("FPDFPathSegment_GetType", segments)
    if not segments or types.count(raw.FPDF_SEGMENT_BEZIERTO) > (MAX_STROKED_CURVES if is_stroked else 0):
        return []
    points = read_floats("FPDFPathSegment_GetPoint", segments, 2).tolist()
    return _list_sides(points, types) if is_stroked else _list_subpath_bounds(points, types)


def _list_sides(points: list[list[float]], types: list[int]) -> list[list[float]]:
    segments = zip(points, points[1:], types[1:], strict=False)
    return [start + end for start, end, segment_type in segments if segment_type == raw.FPDF_SEGMENT_LINETO]


def _list_subpath_bounds(points: list[list[float]], types: list[int]) -> list[list[float]]:
    starts = [index for index, segment_type in enumerate(types) if not index or segment_type == raw.FPDF_SEGMENT_MOVETO]
    xs, ys = zip(*points, strict=True)
    subpaths = starmap(slice, pairwise([*starts, len(points)]))
    return [[min(xs[subpath]), min(ys[subpath]), max(xs[subpath]), max(ys[subpath])] for subpath in subpaths]
