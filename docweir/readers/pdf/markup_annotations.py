"""Reading the annotations that refer to a page's text: links, strikeouts and comments."""

import ctypes
import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from docweir.document import Box
from docweir.readers.pdf.annotations import HIDDEN_FLAGS, Annotation, read_string_entry
from docweir.readers.pdf.native import Address, call_per_handle, call_per_index, get_function, to_handle, to_handles

# The markup annotations of ISO 32000-1, table 169, except FreeText, whose text is displayed on the page.
COMMENT_SUBTYPES = {
    name: getattr(raw, f"FPDF_ANNOT_{name.upper()}")
    for name in (
        *("Text", "Highlight", "Underline", "Squiggly", "StrikeOut", "Caret", "Redact", "Stamp", "Ink"),
        *("Line", "Square", "Circle", "Polygon", "PolyLine", "FileAttachment", "Sound"),
    )
}
MAX_LINK_HEIGHT = 120.0  # points; a taller link belongs to an image or to the whole page, not to words
_TAG = re.compile(r"<[^<>]*>")


class TextArea(NamedTuple):
    """One rectangle of a link or of a strikeout. An annotation that wraps has one for each line."""

    annotation: Annotation
    url: str  # empty for a strikeout


class PageMarkup(NamedTuple):
    """The annotations of a page that refer to its text."""

    areas: list[TextArea]
    comments: list[str]


def read_markup(page: pypdfium2.PdfPage) -> PageMarkup:
    """Return the areas of the visible strikeouts and external links, and the text of all comments."""
    markup = PageMarkup([], [])
    if not (count := raw.FPDFPage_GetAnnotCount(page.raw)):
        return markup
    addresses = call_per_index("FPDFPage_GetAnnot", to_handle(page.raw), range(count), Address)
    handles = to_handles(addresses)
    for index, subtype in enumerate(call_per_handle("FPDFAnnot_GetSubtype", handles)):
        url = _read_url(page, handles[index]) if subtype == raw.FPDF_ANNOT_LINK else ""
        if not url and subtype not in COMMENT_SUBTYPES.values():
            continue
        handle = ctypes.cast(addresses[index], raw.FPDF_ANNOTATION)
        if not url and (text := extract_comment(*(read_string_entry(handle, key) for key in (b"Contents", b"RC")))):
            markup.comments.append(text)
        if (url or subtype == raw.FPDF_ANNOT_STRIKEOUT) and not raw.FPDFAnnot_GetFlags(handle) & HIDDEN_FLAGS:
            has_layer = bool(raw.FPDFAnnot_HasKey(handle, b"OC"))
            markup.areas.extend(
                TextArea(Annotation(index, subtype, box, has_layer), url)
                for box in _read_boxes(handle)
                if not url or min(box[2] - box[0], box[3] - box[1]) <= MAX_LINK_HEIGHT
            )
    call_per_handle("FPDFPage_CloseAnnot", handles, None)
    return markup


def extract_comment(contents: str, rich_text: str) -> str:
    """Return the text of a comment from its /Contents, or else from the XHTML in its /RC."""
    return contents.strip() or " ".join(html.unescape(_TAG.sub(" ", rich_text)).split())


def _read_url(page: pypdfium2.PdfPage, annotation: Any) -> str:
    """Return the address of a link, or "" if its action is not a URI."""
    link = get_function("FPDFAnnot_GetLink", Address)(annotation)
    if not (action := get_function("FPDFLink_GetAction", Address)(Address(link))):
        return ""
    arguments = to_handle(page.pdf.raw), Address(action)
    read_path = get_function("FPDFAction_GetURIPath", ctypes.c_ulong)
    if not (size := read_path(*arguments, None, ctypes.c_ulong(0))):
        return ""
    buffer = ctypes.create_string_buffer(size)
    read_path(*arguments, buffer, ctypes.c_ulong(size))
    return buffer.value.decode(errors="replace").strip()


def _read_boxes(handle: Any) -> Iterator[Box]:
    """Yield the bounds of each quadrilateral of an annotation, or its rectangle if it has none."""
    quad, rect = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFAnnot_CountAttachmentPoints(handle)
    for index in range(count):
        if raw.FPDFAnnot_GetAttachmentPoints(handle, index, quad):
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield min(xs), min(ys), max(xs), max(ys)
    if not count and raw.FPDFAnnot_GetRect(handle, rect):
        (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
        yield left, bottom, right, top
