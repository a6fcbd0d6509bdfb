"""The default PDF engine, which extracts characters, graphics and annotations with pdfium."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import raw

from docweir.document.hidden import COMMENTS, HIDDEN_PDF_TEXT
from docweir.document.pages import LinkedLine
from docweir.file_formats.pdf import open_pdf
from docweir.file_formats.source import Source
from docweir.layout.lines import compute_bounding_box
from docweir.layout.links import select_linked_lines
from docweir.layout.rulings import Rulings
from docweir.readers.pdf.annotations import (
    Annotation,
    create_value_line,
    hide_annotations,
    list_annotations,
    read_annotation_text,
)
from docweir.readers.pdf.character_properties import estimate_direction
from docweir.readers.pdf.characters import Characters, Ligatures, read_characters
from docweir.readers.pdf.checkboxes import create_checkbox_lines
from docweir.readers.pdf.content import XFA_NOTE, Bookmark, LineGroup, PageContent
from docweir.readers.pdf.drawings import Drawings, read_drawings
from docweir.readers.pdf.figures import find_figures
from docweir.readers.pdf.geometry import Frame, create_page_frame, measure_area_ratio
from docweir.readers.pdf.graphics import collect_graphics
from docweir.readers.pdf.hidden_candidates import select_candidates
from docweir.readers.pdf.hidden_text import displace_hidden_objects, flag_hidden, flag_off_page, flag_too_small
from docweir.readers.pdf.line_builder import LineBuilder
from docweir.readers.pdf.markup_annotations import PageMarkup, read_markup
from docweir.readers.pdf.native import Handle, get_function, read_utf16_string, to_handle
from docweir.readers.pdf.paint_order import LayerUsage, ObjectGroup, PaintOrder
from docweir.readers.pdf.repairs import repair_characters, select_underscore_candidates
from docweir.readers.pdf.run_text import decode_runs
from docweir.readers.pdf.runs import split_into_runs
from docweir.readers.pdf.tags import read_heading_levels
from docweir.readers.pdf.text_objects import TextObjects
from docweir.readers.pdf.visibility import HiddenGlyphs, find_covered_annotations, find_hidden_glyphs

if TYPE_CHECKING:
    from docweir.readers.pdf.ligature_names import LigatureReader


class _LoadedPage(NamedTuple):
    page: pypdfium2.PdfPage
    view: Frame
    texts: TextObjects
    drawings: Drawings
    objects: ObjectGroup
    annotations: list[Annotation]
    image_ratio: float
    markup: PageMarkup


class PdfiumEngine:
    """An `Engine` that uses pdfium. The caller must hold `PDFIUM_LOCK` until it is closed."""

    def __init__(self, source: Source, passwords: Sequence[str], publish_hidden: bool) -> None:
        self.source, self.passwords, self.publish_hidden = source, passwords, publish_hidden
        self.document = open_pdf(source, passwords)
        self.page_count = len(self.document)
        self.is_encrypted = bool(raw.FPDF_GetSecurityHandlerRevision(self.document) >= 0)
        # If there is an outline, the tags identify the same headings at a much higher cost.
        self.reads_tags = self.document.is_tagged() and not raw.FPDFBookmark_GetFirstChild(self.document, None)
        self._layer_usage = LayerUsage(source)
        self._ligature_reader: LigatureReader | None = None

    def read_page(self, index: int) -> PageContent | None:
        """Return the content of the page at `index`, or None if the page is damaged."""
        try:
            with closing(self.document[index]) as page:
                loaded = _load_objects(page)
                hidden_annotations = self._find_hidden_annotations(loaded, index)
                with hide_annotations(page, hidden_annotations):
                    hidden_glyphs = self._find_hidden_glyphs(loaded)
                if not loaded.texts.has_substitutes:
                    return self._read_content(index, loaded, hidden_glyphs, hidden_annotations)
            with closing(self.document[index]) as page:
                return self._read_content(index, _load_objects(page), hidden_glyphs, hidden_annotations)
        except pypdfium2.PdfiumError:
            return None

    def read_bookmarks(self, page_indices: range) -> list[Bookmark]:
        """Return the bookmarks that point to `page_indices`."""
        bookmarks = []
        for entry in self.document.get_toc():
            destination = raw.FPDFBookmark_GetDest(self.document, entry)
            if not destination and (action := raw.FPDFBookmark_GetAction(entry)):
                destination = raw.FPDFAction_GetDest(self.document, action)
            if destination and (index := raw.FPDFDest_GetDestPageIndex(self.document, destination)) in page_indices:
                bookmarks.append(Bookmark(read_utf16_string(raw.FPDFBookmark_GetTitle, entry), entry.level + 1, index))
        return bookmarks

    def read_title(self) -> str:
        """Return the title in the document's metadata, or an empty string."""
        return read_utf16_string(raw.FPDF_GetMetaText, self.document, b"Title")

    def list_notes(self) -> list[str]:
        """Return a note for each kind of content in the file that is not read."""
        return [XFA_NOTE] if self.document.get_formtype() == raw.FORMTYPE_XFA_FULL else []

    def close(self) -> None:
        """Close the file."""
        self.document.close()
        if self._ligature_reader:
            self._ligature_reader.close()

    def _read_ligatures(self, page_index: int) -> Ligatures:
        from docweir.readers.pdf.ligature_names import LigatureReader  # pypdf is slow to import.

        self._ligature_reader = self._ligature_reader or LigatureReader(self.source, self.passwords)
        return self._ligature_reader.read_ligatures(page_index)

    @cached_property
    def _annotations_in_off_layers(self) -> set[tuple[int, int]]:
        from docweir.readers.pdf.annotation_layers import find_annotations_in_off_layers  # pypdf is slow to import.

        return find_annotations_in_off_layers(self.source, self.passwords)

    def _find_hidden_annotations(self, loaded: _LoadedPage, page_index: int) -> set[Annotation]:
        if self.publish_hidden or not (loaded.annotations or loaded.markup.areas):
            return set()
        in_off_layers = {
            annotation
            for annotation in (*loaded.annotations, *(area.annotation for area in loaded.markup.areas))
            if annotation.has_layer and (page_index, annotation.index_in_page) in self._annotations_in_off_layers
        }
        with hide_annotations(loaded.page, in_off_layers):
            return in_off_layers | find_covered_annotations(loaded.page, loaded.view, loaded.annotations)

    def _find_hidden_glyphs(self, loaded: _LoadedPage) -> dict[int, HiddenGlyphs] | None:
        """Return the hidden characters by the index of their text object, or None if no text can be hidden."""
        if self.publish_hidden or not loaded.texts.objects:
            return None
        order = PaintOrder(loaded.objects, self._layer_usage)
        annotation_bounds = np.array([annotation.box for annotation in loaded.annotations])
        page_area = math.prod(loaded.view.size)
        candidates = select_candidates(loaded.texts, order, annotation_bounds, page_area, loaded.image_ratio)
        return find_hidden_glyphs(loaded.page, loaded.view, loaded.texts, order, candidates) if candidates else None

    def _read_content(
        self,
        index: int,
        loaded: _LoadedPage,
        hidden_glyphs: Mapping[int, HiddenGlyphs] | None,
        hidden_annotations: set[Annotation],
    ) -> PageContent:
        page, view, texts, drawings, _, annotations, image_ratio, markup = loaded
        text_areas = [area for area in markup.areas if area.annotation not in hidden_annotations]
        displace_hidden_objects(texts, hidden_glyphs or {})
        texts.outline_glyphless_objects()
        heading_levels = read_heading_levels(to_handle(page.raw)) if self.reads_tags else None
        self.reads_tags = heading_levels is not None
        underscore_bars = select_underscore_candidates(drawings.segments)
        with closing(page.get_textpage()) as pdf_text_page:
            text_page = to_handle(pdf_text_page.raw)
            characters = read_characters(text_page, len(underscore_bars) > 0, partial(self._read_ligatures, index))
            has_lost_text = not len(characters.codes) and texts.has_drawn_glyphs()
            characters, hidden_texts = self._split_hidden(characters, text_page, loaded, hidden_glyphs or {})
            builder = LineBuilder(text_page, view, drawings.segments, heading_levels or {}, text_areas)
            line_groups = builder.build_groups(repair_characters(characters, underscore_bars))
        if len(drawings.fills):
            line_groups = [_add_fills(group, drawings) for group in line_groups]
        frame, lines, _ = line_groups[0]
        for annotation in annotations:
            if not (line := create_value_line(read_annotation_text(page, annotation), annotation.box, frame)):
                continue
            if annotation in hidden_annotations:
                hidden_texts.append(line.text)
            else:
                lines.append(line)
        if len(drawings.unchecked_boxes) or len(drawings.checked_boxes):
            unchecked, checked = map(frame.convert_boxes, (drawings.unchecked_boxes, drawings.checked_boxes))
            lines += list(create_checkbox_lines(unchecked, checked, lines))
        removals = [(HIDDEN_PDF_TEXT, " ".join(hidden_texts))] if hidden_texts else []
        has_graphics = bool(lines) and bool(len(drawings.images) or drawings.shape_count)
        return PageContent(
            view,
            line_groups,
            [*removals, *builder.removals, *((COMMENTS, comment) for comment in markup.comments)],
            image_ratio,
            drawings.shape_count,
            unmapped_text=" ".join(builder.unmapped_texts),
            has_lost_text=has_lost_text,
            # Candidates without extractable characters cannot be tested, so they count as hidden.
            has_hidden_text=bool(hidden_texts) or (has_lost_text and hidden_glyphs is not None),
            linked_lines=tuple(_list_linked_lines(line_groups, view)),
            figures=find_figures(collect_graphics(loaded.objects, view), line_groups, view) if has_graphics else (),
        )

    def _split_hidden(
        self, characters: Characters, text_page: Handle, loaded: _LoadedPage, hidden_glyphs: Mapping[int, HiddenGlyphs]
    ) -> tuple[Characters, list[str]]:
        """Return the characters to publish, and the runs of text of the others."""
        is_hidden = flag_off_page(characters, loaded.view)
        if not self.publish_hidden:
            is_hidden |= flag_too_small(characters, text_page, loaded.view)
            is_hidden |= flag_hidden(characters, text_page, loaded.texts, hidden_glyphs)
        if not np.count_nonzero(is_hidden):
            return characters, []
        hidden = characters.select(is_hidden)
        frame = Frame(loaded.view.crop_box, estimate_direction(text_page, hidden.indices.item(0)))
        runs = split_into_runs(hidden, frame.convert_boxes(hidden.boxes), Rulings())
        return characters.select(~is_hidden), decode_runs(hidden, runs)


def _list_linked_lines(groups: list[LineGroup], view: Frame) -> list[LinkedLine]:
    return [
        LinkedLine(line.text, frame.rotate_box(compute_bounding_box([line]), view.rotation), line.links)
        for frame, lines, _ in groups
        for line in select_linked_lines(lines)
    ]


def _add_fills(group: LineGroup, drawings: Drawings) -> LineGroup:
    fills = list(map(tuple, group.frame.convert_boxes(drawings.fills).tolist()))
    return group._replace(rulings=group.rulings._replace(fills=fills))


def _load_objects(page: pypdfium2.PdfPage) -> _LoadedPage:
    page_handle = to_handle(page.raw)
    view = create_page_frame(page.get_bbox(), get_function("FPDFPage_GetRotation")(page_handle))
    texts = TextObjects()
    drawings, objects = read_drawings(page_handle, texts)
    image_ratio = measure_area_ratio(drawings.images, view)
    return _LoadedPage(page, view, texts, drawings, objects, list_annotations(page), image_ratio, read_markup(page))
