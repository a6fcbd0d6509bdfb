"""Listing a page's annotations, and reading the text of form fields and free-text annotations."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import raw

from docweir.document import Box
from docweir.layout.lines import TextLine
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.native import (
    Address,
    call_per_handle,
    call_per_index,
    get_function,
    read_utf16_string,
    to_handle,
    to_handles,
)

CHECKED, UNCHECKED = "☑", "☐"
VALUE_FONT_SIZE = 10.0  # points; a field's own font size is usually "automatic"
HIDDEN_FLAGS = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
PASSWORD_FLAG = 1 << 13  # marks a text field whose value is not displayed
_CHECKABLE_FIELD_TYPES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_VALUELESS_FIELD_TYPES = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)
_SUBTYPES_WITHOUT_AREA = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_STRIKEOUT)


class Annotation(NamedTuple):
    """An annotation's position and type. `open_annotation` loads the rest."""

    index_in_page: int
    subtype: int
    box: Box  # in PDF coordinates
    has_layer: bool


def list_annotations(page: pypdfium2.PdfPage) -> list[Annotation]:
    """Return the annotations that paint an area or contain text, unless their flags hide them."""
    if not (count := raw.FPDFPage_GetAnnotCount(page.raw)):
        return []
    annotations, rect = [], raw.FS_RECTF()
    handles = to_handles(call_per_index("FPDFPage_GetAnnot", to_handle(page.raw), range(count), Address))
    subtypes = call_per_handle("FPDFAnnot_GetSubtype", handles)
    for index, (handle, subtype) in enumerate(zip(handles, subtypes, strict=True)):
        if subtype in _SUBTYPES_WITHOUT_AREA or get_function("FPDFAnnot_GetFlags")(handle) & HIDDEN_FLAGS:
            continue
        if get_function("FPDFAnnot_GetRect")(handle, ctypes.byref(rect)):
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            has_layer = bool(get_function("FPDFAnnot_HasKey")(handle, b"OC"))
            annotations.append(Annotation(index, subtype, (left, bottom, right, top), has_layer))
    call_per_handle("FPDFPage_CloseAnnot", handles, None)
    return annotations


@contextmanager
def open_annotation(page: pypdfium2.PdfPage, annotation: Annotation) -> Iterator[Any]:
    """Yield pdfium's handle of `annotation`."""
    handle = raw.FPDFPage_GetAnnot(page, annotation.index_in_page)
    try:
        yield handle
    finally:
        raw.FPDFPage_CloseAnnot(handle)


@contextmanager
def hide_annotations(page: pypdfium2.PdfPage, annotations: Iterable[Annotation]) -> Iterator[None]:
    """Exclude `annotations` from everything that is rendered inside the `with` block."""
    with ExitStack() as stack:
        for annotation in annotations:
            handle = stack.enter_context(open_annotation(page, annotation))
            flags = raw.FPDFAnnot_GetFlags(handle)
            stack.callback(raw.FPDFAnnot_SetFlags, handle, flags)
            raw.FPDFAnnot_SetFlags(handle, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
        yield


def read_annotation_text(page: pypdfium2.PdfPage, annotation: Annotation) -> str:
    """Return the value of a form field or the text of a free-text annotation, and "" for other subtypes."""
    with open_annotation(page, annotation) as handle:
        if annotation.subtype == raw.FPDF_ANNOT_WIDGET:
            return _read_field_value(page.formenv, handle)
        return read_string_entry(handle, b"Contents") if annotation.subtype == raw.FPDF_ANNOT_FREETEXT else ""


def create_value_line(text: str, rect: Box, frame: Frame) -> TextLine | None:
    """Return `text` as a line where a viewer displays it, so that it is read next to its label. None if it is blank.

    `rect` is the annotation's normalized box in PDF coordinates. The line's box is an estimate within it.
    """
    if not (text := " ".join(text.split())):
        return None
    left, top, right, bottom = frame.convert_boxes(np.array([rect]))[0].tolist()
    top += min(bottom - top - VALUE_FONT_SIZE, 1.4 * VALUE_FONT_SIZE) / 2
    right = max(left + 3, min(right, left + 0.6 * VALUE_FONT_SIZE * len(text)))
    return TextLine(text, left + 2, top, right, top + VALUE_FONT_SIZE, VALUE_FONT_SIZE)


def read_string_entry(handle: Any, key: bytes) -> str:
    """Return the string under `key` in the dictionary of an annotation, or "" if it has none."""
    return read_utf16_string(raw.FPDFAnnot_GetStringValue, handle, key)


def _read_field_value(form: Any, widget: Any) -> str:
    field_type = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if field_type < 0:  # The page was extracted from the document that defined its form.
        state = read_string_entry(widget, b"AS")
        return (UNCHECKED if state == "Off" else CHECKED) if state else read_string_entry(widget, b"V")
    if field_type in _CHECKABLE_FIELD_TYPES:
        return CHECKED if raw.FPDFAnnot_IsChecked(form, widget) else UNCHECKED
    if field_type in _VALUELESS_FIELD_TYPES or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD_FLAG:
        return ""
    selected_labels = ", ".join(
        read_utf16_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
    )
    return selected_labels or read_utf16_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
