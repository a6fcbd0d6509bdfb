"""Deciding by rendering which characters of the candidate text objects a viewer displays.

The renderer applies layers, blend modes, masks and clipping as a viewer does.
"""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from itertools import compress
from typing import NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import raw

from docweir.readers.pdf.annotations import VALUE_FONT_SIZE, Annotation, hide_annotations, open_annotation
from docweir.readers.pdf.characters import read_characters
from docweir.readers.pdf.colors import BLACK
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.hidden_candidates import Candidates, find_overlaps
from docweir.readers.pdf.native import (
    Address,
    Flags,
    Floats,
    Handle,
    Integers,
    call_per_index,
    get_function,
    read_floats,
    read_glyph_boxes,
    read_origins,
    read_structs,
    read_utf16_string,
    to_handle,
)
from docweir.readers.pdf.paint_order import PaintOrder
from docweir.readers.pdf.pixels import Region, find_changes, find_ink, set_active
from docweir.readers.pdf.text_objects import TextObjects

MIN_VISIBLE_COVERAGE = 0.3  # of a glyph's rows and columns; less is a descender or a serif beside a cover
MAX_RENDER_PASSES = 8  # Candidates that overlap in more levels share the last pass, where any of them shows all.
FIRST_SYSTEM_FONT_CODE = 0x530  # pdfium's built-in fonts may lack the scripts from Armenian on.
PUNCTUATION_CODES = (0x2000, 0x206F)


class HiddenGlyphs(NamedTuple):
    """The hidden characters of one text object."""

    boxes: Floats
    is_whole_object: bool


class _Glyphs(NamedTuple):
    """The characters of some text objects, without white space."""

    text_indices: Integers  # of the object that each belongs to
    boxes: Floats  # as in `Characters`
    ink_boxes: Floats


def find_hidden_glyphs(
    page: pypdfium2.PdfPage, view: Frame, texts: TextObjects, order: PaintOrder, candidates: Candidates
) -> dict[int, HiddenGlyphs]:
    """Return the hidden characters of each candidate that has any, by its index in `texts`.

    If this sets `texts.has_substitutes`, the page must be loaded again before it is read.
    """
    inspector = _Inspector(page, view, texts, order, candidates)
    hidden_glyphs = {}
    for glyphs, is_hidden in (*inspector.inspect_painted_text(), *inspector.inspect_transcripts()):
        for index in set(glyphs.text_indices[is_hidden].tolist()):
            in_object = glyphs.text_indices == index
            hidden_glyphs[index] = HiddenGlyphs(glyphs.boxes[in_object & is_hidden], bool(is_hidden[in_object].all()))
    set_active(texts.objects + order.graphics, True)
    return hidden_glyphs


def find_covered_annotations(page: pypdfium2.PdfPage, view: Frame, annotations: list[Annotation]) -> set[Annotation]:
    """Return the free-text annotations that are entirely under a later annotation. Form fields are drawn last."""
    covered = set()
    for position, annotation in enumerate(annotations):
        if annotation.subtype != raw.FPDF_ANNOT_FREETEXT:
            continue
        box = np.array([annotation.box])
        if not len(find_overlaps(box, np.array([later.box for later in annotations[position + 1 :]])).text_indices):
            continue
        with open_annotation(page, annotation) as handle:
            # Without an appearance stream, pdfium may draw nothing where another viewer draws the text.
            if not raw.FPDFAnnot_HasKey(handle, b"AP"):
                continue
        region = Region(page, view, box, VALUE_FONT_SIZE)
        with hide_annotations(page, [annotation]):
            background = region.render()
        if not find_changes(background, region.render()).any():
            covered.add(annotation)
    return covered


class _Inspector:
    """Renders a page with and without its candidates. It deactivates objects, which the caller must reactivate."""

    def __init__(
        self, page: pypdfium2.PdfPage, view: Frame, texts: TextObjects, order: PaintOrder, candidates: Candidates
    ) -> None:
        self.page, self.view, self.texts, self.order, self.candidates = page, view, texts, order, candidates
        texts.outline_glyphless_objects()
        self.backdrops = self._find_backdrop_symbols()
        # Other text is deactivated, because white text that crosses it would change pixels without being legible.
        set_active(texts.objects, False)
        is_needed = order.graphic_types != raw.FPDF_PAGEOBJ_IMAGE
        is_needed[find_overlaps(order.text_bounds[candidates.selected], order.graphic_bounds, 0).other_indices] = True
        set_active(compress(order.graphics, (~is_needed).tolist()), False)  # Decoding images is the main cost.

    def inspect_painted_text(self) -> Iterator[tuple[_Glyphs, Flags]]:
        """Yield the characters of each render pass, and which of them change too few pixels to be seen."""
        passes = [
            (objects, self._read_glyphs(objects, will_render=True))
            for objects in self._split_into_passes(self.candidates.painted)
        ]
        if not (passes := [(objects, glyphs) for objects, glyphs in passes if len(glyphs.boxes)]):
            return
        region = self._create_region([glyphs for _, glyphs in passes])
        set_active(self.backdrops, True)
        background = region.render()
        for objects, glyphs in passes:
            set_active(objects, True)
            coverage = region.measure_coverage(find_changes(background, region.render()), glyphs.ink_boxes)
            set_active(objects, False)
            is_faint = coverage < MIN_VISIBLE_COVERAGE
            yield glyphs, (coverage == 0) | _drop_isolated(is_faint, glyphs.text_indices)
        set_active(self.backdrops, False)

    def inspect_transcripts(self) -> Iterator[tuple[_Glyphs, Flags]]:
        """Yield the characters that are not painted or are under a scan, and which of them transcribe nothing."""
        candidates = self.candidates
        passes = self._split_into_passes(candidates.transcripts | candidates.covered_transcripts)
        if not (parts := [self._read_glyphs(objects, will_render=False) for objects in passes]):
            return
        glyphs = _Glyphs(*map(np.concatenate, zip(*parts, strict=True)))
        if not len(glyphs.boxes):
            return
        region, is_hidden = self._create_region([glyphs]), np.zeros(len(glyphs.boxes), bool)
        if (is_tested := candidates.transcripts[glyphs.text_indices]).any():
            has_ink = region.measure_coverage(find_ink(region.render()), glyphs.boxes[is_tested]) > 0
            # An OCR layer is not aligned character by character, so the majority decides for the page or the object.
            groups = glyphs.text_indices[is_tested] * (not candidates.is_mostly_transcript)
            is_hidden[is_tested] = (2 * np.bincount(groups, has_ink) < np.bincount(groups))[groups]
        if (is_tested := candidates.covered_transcripts[glyphs.text_indices]).any():
            is_hidden[is_tested] |= self._are_under_covers(region, glyphs.boxes[is_tested])
        yield glyphs, is_hidden

    def _are_under_covers(self, region: Region, boxes: Floats) -> Flags:
        """Return whether the middle of each box is under a plain cover, which renders the same on any background."""
        is_form = self.order.graphic_types == raw.FPDF_PAGEOBJ_FORM
        set_active(compress(self.order.graphics, (~is_form).tolist()), False)
        set_active(self.candidates.covers, True)
        on_white = region.render()
        quarters = (boxes[:, 2:] - boxes[:, :2]) / 4
        middles = boxes + np.concatenate((quarters, -quarters), axis=1)
        shows_scan = find_changes(on_white, region.render(BLACK)) | find_ink(on_white)
        return region.measure_coverage(shows_scan, middles) < MIN_VISIBLE_COVERAGE

    def _create_region(self, parts: list[_Glyphs]) -> Region:
        boxes = np.concatenate([glyphs.boxes for glyphs in parts])
        return Region(self.page, self.view, boxes, float((boxes[:, 2:] - boxes[:, :2]).max(axis=1).min()))

    def _split_into_passes(self, is_selected: Flags) -> list[list[Handle]]:
        """Group the selected text objects so that those in one group do not overlap."""
        indices = is_selected.nonzero()[0]
        bounds = self.order.text_bounds[indices]
        pass_numbers = [0] * len(indices)
        earlier_passes: dict[int, set[int]] = {}
        later, earlier = find_overlaps(bounds, bounds)
        for index, other in zip(later[earlier < later].tolist(), earlier[earlier < later].tolist(), strict=True):
            used = earlier_passes.setdefault(index, set())
            used.add(pass_numbers[other])
            pass_numbers[index] = min(set(range(MAX_RENDER_PASSES)) - used, default=MAX_RENDER_PASSES - 1)
        passes: dict[int, list[Handle]] = {}
        for index, number in zip(indices.tolist(), pass_numbers, strict=True):
            passes.setdefault(number, []).append(self.texts.objects[index])
        return list(passes.values())

    def _find_backdrop_symbols(self) -> list[Handle]:
        """Return the text objects that are backgrounds of candidates, such as the ● under a white digit."""
        others = (~self.candidates.selected).nonzero()[0]
        overlaps = find_overlaps(self.order.text_bounds[self.candidates.painted], self.order.text_bounds[others])
        if not (indices := set(others[overlaps.other_indices].tolist())):
            return []
        with closing(self.page.get_textpage()) as text_page:
            return [
                self.texts.objects[index] for index in indices if _is_one_symbol(self.texts.addresses[index], text_page)
            ]

    def _read_glyphs(self, objects: list[Handle], will_render: bool) -> _Glyphs:
        """Return the characters of `objects`. If `will_render`, substitute those that need a system font."""
        set_active(objects, True)
        with closing(self.page.get_textpage()) as pdf_text_page:
            text_page = to_handle(pdf_text_page.raw)
            characters = read_characters(text_page, classify_spaces=False)
            addresses = call_per_index("FPDFText_GetTextObject", text_page, characters.indices.tolist(), Address)
            text_indices = np.array([self.texts.index_by_address.get(address, -1) for address in addresses], np.int64)
            characters, text_indices = characters.select(text_indices >= 0), text_indices[text_indices >= 0]
            ink_boxes = read_glyph_boxes(text_page, characters.indices.tolist())
            codes, is_testable = characters.codes, np.ones(len(text_indices), bool)
            is_punctuation = (PUNCTUATION_CODES[0] <= codes) & (codes <= PUNCTUATION_CODES[1])
            needs_system_font = (codes >= FIRST_SYSTEM_FONT_CODE) & ~is_punctuation & will_render
            for index in set(text_indices[needs_system_font].tolist()):
                if not get_function("FPDFFont_GetIsEmbedded")(Address(self.texts.font_addresses[index])):
                    self.texts.has_substitutes = True
                    in_object = text_indices == index
                    text, char_indices = self.texts.objects[index], characters.indices[in_object].tolist()
                    mode = self.texts.original_modes.get(text, self.texts.modes[index])
                    is_testable[in_object] = _substitute_glyphs(text, mode, text_page, char_indices)
                    ink_boxes[in_object] = characters.boxes[in_object]
        set_active(objects, False)
        return _Glyphs(text_indices[is_testable], characters.boxes[is_testable], ink_boxes[is_testable])


def _substitute_glyphs(text: Handle, mode: int, text_page: Handle, char_indices: list[int]) -> bool:
    """Replace each character of `text` by an H, and return whether pdfium can draw that.

    A font that is neither embedded nor installed draws nothing here, but does on the user's machine.
    """
    a, b, c, d, e, f = read_structs("FPDFText_GetMatrix", text_page, char_indices[:1], 6)[0].tolist()
    offsets = (read_origins(text_page, char_indices) - (e, f)) @ np.linalg.pinv([[a, b], [c, d]])
    positions = offsets[:, np.ptp(offsets, axis=0).argmax()].tolist()  # along a horizontal or a vertical line
    get_function("FPDFTextObj_SetTextRenderMode")(text, mode)
    # The first character of an object is always at its origin.
    get_function("FPDFText_SetText")(text, f" {'H' * len(positions)}\0".encode("utf-16-le"))
    get_function("FPDFText_SetPositions")(
        text, (ctypes.c_float * len(positions))(*positions), ctypes.c_size_t(len(positions))
    )
    left, bottom, right, top = read_floats("FPDFPageObj_GetBounds", [text], 4)[0].tolist()
    return bool(right > left and top > bottom)


def _is_one_symbol(address: int, text_page: pypdfium2.PdfTextPage) -> bool:
    """Return True if the text object at `address` has one distinct character, apart from spaces."""
    text = read_utf16_string(raw.FPDFTextObj_GetText, ctypes.cast(address, raw.FPDF_PAGEOBJECT), text_page)
    return len(set(text) - {" "}) == 1


def _drop_isolated(flags: Flags, text_indices: Integers) -> Flags:
    """Clear each flag that has no flagged neighbour in its text object. A thin glyph may cover few pixels."""
    pairs = flags[1:] & flags[:-1] & (text_indices[1:] == text_indices[:-1])
    in_pair: Flags = np.append(pairs, False) | np.append(False, pairs)
    return in_pair
