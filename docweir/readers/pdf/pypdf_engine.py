"""The fallback PDF engine. pypdf reports where text starts but not where it ends, so its boxes are estimates."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from io import BytesIO
from typing import Any

import numpy as np
import pypdf
from pypdf.generic import NameObject

from docweir.document import Box
from docweir.document.hidden import COMMENTS, WATERMARK_RULE
from docweir.errors import FileError
from docweir.file_formats.pdf import DamagedPdfError, PasswordError
from docweir.file_formats.source import Source
from docweir.layout.lines import TextLine, starts_with_cjk
from docweir.layout.rulings import build_rulings
from docweir.readers.pdf.annotation_layers import PYPDF_ERRORS
from docweir.readers.pdf.annotations import CHECKED, HIDDEN_FLAGS, PASSWORD_FLAG, UNCHECKED, create_value_line
from docweir.readers.pdf.character_properties import MAX_SKEW
from docweir.readers.pdf.content import XFA_NOTE, Bookmark, LineGroup, PageContent
from docweir.readers.pdf.figures import find_figures
from docweir.readers.pdf.fonts import decode_symbols, parse_font_name
from docweir.readers.pdf.geometry import Frame, create_page_frame, measure_area_ratio, transform_boxes
from docweir.readers.pdf.graphics import Graphics
from docweir.readers.pdf.line_builder import ASCENT_EMS, DESCENT_EMS, MIN_SLANTED_WATERMARK_SIZE
from docweir.readers.pdf.markup_annotations import COMMENT_SUBTYPES, extract_comment
from docweir.readers.pdf.pdfium_engine import PdfiumEngine

PROPORTIONAL_WIDTH_EMS, MONOSPACED_WIDTH_EMS = 0.48, 0.6  # the average width of a Latin character
CURVES_PER_GLYPH = 10  # in a typical outline


class PypdfEngine:
    """An `Engine` that uses pypdf. It relies on pdfium to detect hidden text, so the caller must hold `PDFIUM_LOCK`."""

    def __init__(self, source: Source, passwords: Sequence[str], publish_hidden: bool) -> None:
        self.publish_hidden = publish_hidden
        self.pdfium_engine: PdfiumEngine | None = None
        self.stream = source.open()
        try:
            self.reader = pypdf.PdfReader(self.stream)
            self.is_encrypted = self.reader.is_encrypted
            if self.is_encrypted and not any(map(self.reader.decrypt, ["", *passwords])):
                self.close()
                raise PasswordError
            self.page_count = len(self.reader.pages)
        except PYPDF_ERRORS as error:
            self.close()
            raise DamagedPdfError from error
        if not publish_hidden:
            with suppress(DamagedPdfError, PasswordError, FileError):
                self.pdfium_engine = PdfiumEngine(source, passwords, publish_hidden)

    def read_page(self, index: int) -> PageContent | None:
        """Return pypdf's content of a page, or pdfium's if it has hidden text, which pypdf cannot locate."""
        if self.publish_hidden:
            return self._extract_content(index)
        checked = (self.pdfium_engine and self.pdfium_engine.read_page(index)) or self._read_rewritten_page(index)
        if checked and checked.has_hidden_text:
            return checked
        content = self._extract_content(index)
        return content and content._replace(is_unchecked=not checked)

    def read_bookmarks(self, page_indices: range) -> list[Bookmark]:
        """Return the bookmarks that point to `page_indices`."""
        try:
            return [entry for entry in self._walk_outline(self.reader.outline, 1) if entry.page_index in page_indices]
        except PYPDF_ERRORS:
            return []

    def read_title(self) -> str:
        """Return the title in the document's metadata, or an empty string."""
        try:
            return str((self.reader.metadata and self.reader.metadata.title) or "")
        except PYPDF_ERRORS:
            return ""

    def list_notes(self) -> list[str]:
        """Return a note for each kind of content in the file that is not read."""
        try:
            return [XFA_NOTE] if "/NeedsRendering" in self.reader.root_object else []
        except PYPDF_ERRORS:
            return []

    def close(self) -> None:
        """Close the file."""
        self.stream.close()
        if self.pdfium_engine:
            self.pdfium_engine.close()

    def _read_rewritten_page(self, index: int) -> PageContent | None:
        """Return pdfium's content of a page that it cannot load from the file, after pypdf has repaired the page."""
        writer, stream = pypdf.PdfWriter(), BytesIO()
        try:
            writer.add_page(self.reader.pages[index])
            if layers := self.reader.root_object.get("/OCProperties"):
                writer.root_object[NameObject("/OCProperties")] = layers.clone(writer)
            writer.write(stream)
            with closing(PdfiumEngine(Source(stream.getvalue(), "pdf"), (), publish_hidden=False)) as engine:
                return engine.read_page(0)
        except (DamagedPdfError, *PYPDF_ERRORS):
            return None

    def _extract_content(self, index: int) -> PageContent | None:
        try:
            page = self.reader.pages[index]
            visitor = _PageVisitor(create_page_frame(_normalize_rect(page.cropbox), page.rotation // 90 % 4))
            page.extract_text(visitor_operand_before=visitor.visit_operator, visitor_text=visitor.visit_text)
            content = visitor.build_content()
            frame, lines, _ = content.line_groups[0]
            lines += filter(None, (create_value_line(text, rect, frame) for text, rect in _read_annotation_texts(page)))
            content.removals.extend((COMMENTS, comment) for comment in _read_comments(page) if comment)
        except PYPDF_ERRORS:
            return None
        return content

    def _walk_outline(self, outline: list[Any], level: int) -> Iterator[Bookmark]:
        for entry in outline:
            if isinstance(entry, list):
                yield from self._walk_outline(entry, level + 1)
            elif (page_index := self.reader.get_destination_page_number(entry)) is not None:
                yield Bookmark(str(entry.title), level, page_index)


class _PageVisitor:
    """Collects text and graphics from the callbacks of `extract_text`."""

    def __init__(self, view: Frame) -> None:
        self.view = view
        self.lines_by_rotation: dict[int, list[TextLine]] = {}
        self.removals: list[tuple[str, str]] = []
        self.segments = [np.empty((0, 4))]
        self.images = [np.empty((0, 4))]
        self.path_sides: list[tuple[float, ...]] = []  # of the current path, for when it is stroked
        self.path_rectangles: list[tuple[float, ...]] = []  # of the current path, for when it is filled
        self.current_point: tuple[float, ...] = (0, 0)
        self.curve_count = 0

    def visit_text(
        self, text: str, page_matrix: list[float], text_matrix: list[float], font_dictionary: Any, font_size: float
    ) -> None:
        """Add a line with an estimated box for each row of `text`, or record `text` as a watermark."""
        if not text.strip(" \n"):
            return
        a, b, c, d, x, y = pypdf.mult(text_matrix, page_matrix)
        size = max(1.0, abs(font_size) * math.hypot(c, d))
        font = parse_font_name(str(font_dictionary.get("/BaseFont", ""))[1:] if font_dictionary else "")
        quarter_turns = math.atan2(b, a) / (math.pi / 2)
        if abs(quarter_turns - round(quarter_turns)) > MAX_SKEW and size >= MIN_SLANTED_WATERMARK_SIZE:
            self.removals += [(WATERMARK_RULE, text.strip())] if text.strip() else []
            return
        frame = self.view._replace(rotation=round(quarter_turns) % 4)
        left, baseline, _, _ = frame.convert_boxes(np.array([[x, y, x, y]]))[0].tolist()
        advance = MONOSPACED_WIDTH_EMS if font.monospaced else PROPORTIONAL_WIDTH_EMS
        for row in filter(None, (" ".join(decode_symbols(row, font.name).split()) for row in text.split("\n"))):
            width = size * sum(1 if starts_with_cjk(character) else advance for character in row)
            box = left, baseline - ASCENT_EMS * size, left + width, baseline + DESCENT_EMS * size
            line = TextLine(row, *box, size, font.bold, font.italic, font.monospaced, font.name)
            self.lines_by_rotation.setdefault(frame.rotation, []).append(line)
            baseline += 1.2 * size

    def visit_operator(self, name: bytes, operands: list[Any], matrix: list[float], _: list[float]) -> None:
        """Track the content stream's path and image operators (ISO 32000-1, 8.5 and 8.9)."""
        if name in (b"m", b"l"):  # move to, line to
            point = tuple(map(float, operands))
            self.path_sides += [self.current_point + point] if name == b"l" else []
            self.current_point = point
        elif name == b"re":  # rectangle
            x, y, width, height = map(float, operands)
            right, top = x + width, y + height
            self.path_sides += (x, y, right, y), (x, top, right, top), (x, y, x, top), (right, y, right, top)
            self.path_rectangles.append((x, y, right, top))
        elif name in (b"S", b"s", b"B", b"B*", b"b", b"b*", b"f", b"f*", b"F", b"n"):  # stroke, fill or discard
            if name != b"n" and (boxes := self.path_rectangles if name[:1] in b"fF" else self.path_sides):
                self.segments.append(transform_boxes(np.array(boxes), matrix))
            self.path_sides, self.path_rectangles = [], []
        elif name in (b"Do", b"INLINE IMAGE"):  # An image fills the unit square.
            self.images.append(transform_boxes(np.array([[0.0, 0, 1, 1]]), matrix))
        self.curve_count += name == b"c"

    def build_content(self) -> PageContent:
        """Return the collected content. The direction with the most characters is the main one."""
        segments, lines = np.concatenate(self.segments), self.lines_by_rotation
        rotations = sorted(lines, key=lambda rotation: -sum(len(line.text) for line in lines[rotation]))
        frames = [self.view._replace(rotation=rotation) for rotation in rotations] or [self.view]
        groups = [
            LineGroup(frame, lines.get(frame.rotation, []), build_rulings(frame.convert_boxes(segments)))
            for frame in frames
        ]
        images = np.concatenate(self.images)
        image_ratio, shape_count = measure_area_ratio(images, self.view), self.curve_count // CURVES_PER_GLYPH
        figures = find_figures(Graphics(self.view.convert_boxes(images), ()), groups, self.view)
        return PageContent(self.view, groups, self.removals, image_ratio, shape_count, figures=figures)


def _read_annotation_texts(page: pypdf.PageObject) -> Iterator[tuple[str, Box]]:
    """Yield the text and box of each visible form field and free-text annotation, except password fields."""
    for reference in page.annotations or ():
        annotation = reference.get_object()
        if annotation.get("/F", 0) & HIDDEN_FLAGS or annotation.get("/Subtype") not in ("/Widget", "/FreeText"):
            continue
        if annotation["/Subtype"] == "/FreeText":
            value = annotation.get_inherited("/Contents", "")
        elif "/AS" in annotation:
            value = UNCHECKED if annotation["/AS"] == "/Off" else CHECKED
        elif (
            annotation.get_inherited("/FT") in ("/Tx", "/Ch") and not annotation.get_inherited("/Ff", 0) & PASSWORD_FLAG
        ):
            value = annotation.get_inherited("/V", "")
        else:
            continue
        yield (
            ", ".join(map(str, value)) if isinstance(value, list) else str(value),
            _normalize_rect(annotation["/Rect"]),
        )


def _read_comments(page: pypdf.PageObject) -> Iterator[str]:
    for annotation in (reference.get_object() for reference in page.annotations or ()):
        if str(annotation.get("/Subtype"))[1:] in COMMENT_SUBTYPES:
            contents, rich_text = (annotation.get_inherited(key, "") for key in ("/Contents", "/RC"))
            yield extract_comment(*(text if isinstance(text, str) else "" for text in (contents, rich_text)))


def _normalize_rect(rect: Any) -> Box:
    """Return the left, bottom, right and top of a PDF rectangle, which may name any two opposite corners."""
    x0, y0, x1, y1 = map(float, rect)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
