"""The objects of a page in the order in which they are painted, with form XObjects flattened."""

import ctypes
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docweir.file_formats.source import Source
from docweir.readers.pdf.clipping import intersect_boxes, read_clip_boxes
from docweir.readers.pdf.native import (
    Address,
    Flags,
    Floats,
    Handle,
    call_per_handle,
    get_function,
    read_floats,
    read_integers,
    read_matrix,
    select_handles,
)

MAX_SEARCHED_BYTES = 32_000_000  # Searching a larger file for each part costs more than rendering its forms.
MAX_FORM_CHANNEL = 240  # A form's content may inherit its fill color, which pdfium reports as black.
MIN_FORM_ALPHA = 32
MIN_CLIP_SAMPLES = 100
MAX_CLIP_SAMPLE_STEP = 12  # text objects; about two words of single glyphs
_OPTIONAL_CONTENT_KEY = re.compile(rb"/OC\s*(?:\d+\s+\d+\s+R|<<)")  # `/OC 12 0 R` or `/OC << /Type /OCMD ...`
_OPTIONAL_CONTENT_TAG = "OC\0".encode("utf-16-le")


class ObjectGroup(NamedTuple):
    """The direct children of a page or a form XObject. Bounds are in the group's own coordinates."""

    font_addresses: list[int | None]  # of every child; None for a graphic, which is any object but text
    texts: list[Handle]
    graphics: list[Handle]
    graphic_types: NDArray[np.uint8]
    graphic_bounds: Floats
    forms: dict[int, "ObjectGroup"]  # by index in `graphics`


class LayerUsage:
    """Where a file may use optional content. False is certain; True may be a false positive.

    pdfium has no function that lists layers, so the bytes of the file are searched, on first use.
    """

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def in_file(self) -> bool:
        """Return whether the catalog may have /OCProperties, which can be compressed in an object stream."""
        return (data := self._read_bytes()) is None or b"/ObjStm" in data or b"/OCProperties" in data

    @cached_property
    def in_forms(self) -> bool:
        """Return whether a form may have /OC. The dictionary of a stream is never compressed or encrypted."""
        return self.in_file and ((data := self._read_bytes()) is None or bool(_OPTIONAL_CONTENT_KEY.search(data)))

    def _read_bytes(self) -> bytes | None:
        if self._source.size > MAX_SEARCHED_BYTES:
            return None
        with self._source.open() as stream:
            return stream.read()


class _FlattenedGroup(NamedTuple):
    """An `ObjectGroup` with its position on the page and in the paint order."""

    group: ObjectGroup
    matrix: Floats | None  # to page coordinates; None for the page itself
    text_ranks: Floats
    graphic_ranks: Floats
    is_conditional: bool
    clip_box: Floats | None  # of the enclosing forms, in page coordinates


class PaintOrder:
    """Text objects, indexed as in `TextObjects`, and graphics. An object with a higher rank is painted later."""

    def __init__(self, page_group: ObjectGroup, layer_usage: LayerUsage) -> None:
        self._layer_usage = layer_usage
        self._groups = groups = list(self._flatten_group(page_group, None, 0.0, 1.0, False, None))
        self.text_ranks = np.concatenate([flattened.text_ranks for flattened in groups])
        self.graphics = [graphic for flattened in groups for graphic in flattened.group.graphics]
        self.graphic_ranks = np.concatenate([flattened.graphic_ranks for flattened in groups])
        self.graphic_types = np.concatenate([flattened.group.graphic_types for flattened in groups])
        self.graphic_bounds = np.concatenate(
            [_transform_bounds(flattened.group.graphic_bounds, flattened.matrix) for flattened in groups]
        )
        # Whether a layer, an enclosing form or a clipping path decides if each text object is shown.
        self.is_conditional = np.concatenate(
            [np.full(len(flattened.text_ranks), flattened.is_conditional) for flattened in groups]
        )
        if layer_usage.in_file:
            self.is_conditional |= _flag_in_layers([text for flattened in groups for text in flattened.group.texts])
        self.is_conditional |= np.concatenate(list(map(_flag_clipped_texts, groups)))

    @cached_property
    def text_bounds(self) -> Floats:
        """Return the bounds in page coordinates. They cost a call for each object, and most pages do not need them."""
        return np.concatenate(
            [
                _transform_bounds(read_floats("FPDFPageObj_GetBounds", flattened.group.texts, 4), flattened.matrix)
                for flattened in self._groups
            ]
        )

    def _flatten_group(
        self,
        group: ObjectGroup,
        matrix: Floats | None,
        first_rank: float,
        rank_range: float,
        is_conditional: bool,
        clip_box: Floats | None,
    ) -> Iterator[_FlattenedGroup]:
        """Yield `group`, then its forms. The children of a form share the range of ranks up to its next sibling."""
        rank_step = rank_range / max(1, len(group.font_addresses))
        ranks = first_rank + rank_step * np.arange(len(group.font_addresses))
        is_text = np.fromiter(group.font_addresses, bool, len(ranks)) if group.graphics else np.ones(len(ranks), bool)
        graphic_ranks = ranks[~is_text]
        yield _FlattenedGroup(group, matrix, ranks[is_text], graphic_ranks, is_conditional, clip_box)
        for index, child in group.forms.items():
            form = group.graphics[index]
            a, b, c, d, e, f = read_matrix(form)
            form_matrix = np.array([[a, b, 0], [c, d, 0], [e, f, 1]])
            may_be_hidden = bool(child.texts or child.forms) and (self._layer_usage.in_forms or _may_hide_content(form))
            yield from self._flatten_group(
                child,
                form_matrix if matrix is None else form_matrix @ matrix,
                graphic_ranks.item(index),
                rank_step,
                is_conditional or may_be_hidden,
                _clip_objects([form], matrix, clip_box) if child.texts or child.forms else None,
            )


def _transform_bounds(bounds: Floats, matrix: Floats | None) -> Floats:
    """Return the bounds of all four corners of each box, which stay correct if `matrix` rotates by any angle."""
    if matrix is None or not len(bounds):
        return bounds
    corners = bounds[:, [0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 4, 2) @ matrix[:2, :2] + matrix[2, :2]
    return np.concatenate((corners.min(axis=1), corners.max(axis=1)), axis=1)


def _flag_clipped_texts(flattened: _FlattenedGroup) -> Flags:
    """Return whether each text object of a group is entirely outside its clipping rectangle.

    If there are hundreds, they are single glyphs or words, and a sample decides whether all are tested.
    """
    texts = flattened.group.texts
    step = min(1 + len(texts) // MIN_CLIP_SAMPLES, MAX_CLIP_SAMPLE_STEP)
    if step > 1 and not _flag_clipped(texts[::step], flattened).any():
        return np.zeros(len(texts), bool)
    return _flag_clipped(texts, flattened)


def _flag_clipped(texts: list[Handle], flattened: _FlattenedGroup) -> Flags:
    if not texts or (clip_boxes := _clip_objects(texts, flattened.matrix, flattened.clip_box)) is None:
        return np.zeros(len(texts), bool)
    bounds = _transform_bounds(read_floats("FPDFPageObj_GetBounds", texts, 4), flattened.matrix)
    left, bottom, right, top = intersect_boxes(bounds, clip_boxes).T
    is_clipped: Flags = (right < left) | (top < bottom)
    return is_clipped


def _clip_objects(objects: list[Handle], matrix: Floats | None, outer_box: Floats | None) -> Floats | None:
    """Return the clipping rectangles of `objects` in page coordinates within `outer_box`, or None if there are none."""
    if (boxes := read_clip_boxes(objects)) is None:
        return outer_box
    boxes = _transform_bounds(boxes, matrix)
    return boxes if outer_box is None else intersect_boxes(boxes, outer_box)


def _may_hide_content(form: Handle) -> bool:
    """Return True if the form XObject is nearly transparent, nearly white or in a layer."""
    *color, alpha = read_integers("FPDFPageObj_GetFillColor", [form], 4)[0].tolist()
    return bool(alpha < MIN_FORM_ALPHA or min(color) > MAX_FORM_CHANNEL or _flag_in_layers([form])[0])


def _flag_in_layers(objects: list[Handle]) -> Flags:
    """Return whether each object is inside `/OC ... BDC`, whether that layer is on or off."""
    in_layer = np.zeros(len(objects), bool)
    mark_counts = call_per_handle("FPDFPageObj_CountMarks", objects)
    if not any(mark_counts):
        return in_layer
    counts = np.fromiter(mark_counts, int)
    # In a tagged PDF most objects have one mark, which contains their marked-content id.
    has_other_marks = counts > (np.fromiter(call_per_handle("FPDFPageObj_GetMarkedContentID", objects), int) >= 0)
    for depth in range(counts[has_other_marks].max(initial=0)):
        is_marked = has_other_marks & (counts > depth)
        get_mark = get_function("FPDFPageObj_GetMark", Address)
        marks = list(map(get_mark, select_handles(objects, is_marked), repeat(ctypes.c_ulong(depth))))
        layer_marks = {mark for mark in set(marks) if _is_layer_mark(Handle(mark))}
        in_layer[is_marked] |= np.fromiter(map(layer_marks.__contains__, marks), bool)
    return in_layer


def _is_layer_mark(mark: Handle) -> bool:
    name, size = ctypes.create_string_buffer(len(_OPTIONAL_CONTENT_TAG)), ctypes.c_ulong()
    get_function("FPDFPageObjMark_GetName")(mark, name, ctypes.c_ulong(len(name)), ctypes.byref(size))
    return name.raw == _OPTIONAL_CONTENT_TAG
