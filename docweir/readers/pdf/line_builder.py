"""Building lines, with their font, size and direction, from the characters of a page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from docweir.document.hidden import WATERMARK_RULE
from docweir.layout.lines import TextLine
from docweir.layout.rulings import Rulings
from docweir.readers.pdf.character_properties import (
    SLANTED,
    estimate_direction,
    is_faint,
    read_font,
    read_glyph_geometry,
    read_object_property,
)
from docweir.readers.pdf.characters import CJK, Characters
from docweir.readers.pdf.content import LineGroup
from docweir.readers.pdf.drop_capitals import merge_drop_capitals
from docweir.readers.pdf.fonts import Font
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.inline_styles import detect_inline_styles
from docweir.readers.pdf.markup_annotations import TextArea
from docweir.readers.pdf.measured_runs import MeasuredRuns, measure_runs
from docweir.readers.pdf.native import (
    Address,
    Floats,
    Handle,
    call_per_handle,
    call_per_index,
    get_function,
    read_origins,
    read_structs,
    to_handles,
)
from docweir.readers.pdf.right_to_left import has_right_to_left_letters, is_mostly_right_to_left, orient_line_group
from docweir.readers.pdf.run_text import InlineStyle, decode_runs, format_runs
from docweir.readers.pdf.runs import Runs, split_into_runs

ASCENT_EMS, DESCENT_EMS = 0.82, 0.2  # the same for all fonts, so that lines on one baseline are aligned
MIN_WATERMARK_SIZE = 28  # points
MIN_SLANTED_WATERMARK_SIZE = 0.7 * MIN_WATERMARK_SIZE
MAX_INFERRED_CHARS = 2  # between two characters of the file: a carriage return and a line feed
MAX_LABEL_COPIES = 3  # Slanted text that is repeated more often is a tiled watermark.
# The minimum evidence for vertical writing: characters, the ratio of CJK ones, and the ratio of stacked ones.
MIN_VERTICAL_CHARS, MIN_VERTICAL_CJK_RATIO, MIN_STACKED_RATIO = 20, 0.6, 0.7


class LineBuilder:
    """Builds the lines of one page, and collects its watermarks and its text in unmapped fonts."""

    def __init__(
        self,
        text_page: Handle,
        view: Frame,
        segments: Floats,
        heading_levels: Mapping[int, int],
        text_areas: Sequence[TextArea],
    ) -> None:
        self.text_page, self.view, self.segments = text_page, view, segments
        self.heading_levels = heading_levels  # by marked-content id
        self.text_areas = text_areas
        self.removals: list[tuple[str, str]] = []
        self.unmapped_texts: list[str] = []
        self._font_cache: dict[tuple[int, int], Font] = {}  # by font address and text render mode

    def build_groups(self, characters: Characters) -> list[LineGroup]:
        """Return the lines grouped by text direction, the main direction first. There is always at least one group.

        Most pages have one direction, which a few characters of each run are enough to confirm.
        """
        if not len(characters.codes):
            return [LineGroup(self.view, [], Rulings())]
        rotation = estimate_direction(self.text_page, characters.indices.item(0))
        measured = measure_runs(characters, self.text_page, Frame(self.view.crop_box, rotation), self.segments)
        if not measured.is_upright:
            return self._build_mixed_groups(characters)
        if _is_vertical(characters, measured.runs):
            frame = Frame(self.view.crop_box, (rotation - 1) % 4)
            return [self._build_group(measure_runs(characters, self.text_page, frame, self.segments), is_vertical=True)]
        return [self._build_group(measured)]

    def _build_mixed_groups(self, characters: Characters) -> list[LineGroup]:
        """Return a group for each quarter turn that has text. Slanted labels are added to the largest group."""
        directions = read_glyph_geometry(self.text_page, characters.indices).directions
        counts = np.bincount(directions, minlength=SLANTED + 1).tolist()
        groups = []
        for rotation in sorted(filter(counts.__getitem__, range(4)), key=lambda rotation: -counts[rotation]):
            selected, frame = characters.select(directions == rotation), Frame(self.view.crop_box, rotation)
            groups.append(self._build_group(measure_runs(selected, self.text_page, frame, self.segments)))
        groups = groups or [LineGroup(self.view, [], Rulings())]
        if counts[SLANTED]:
            groups[0].lines.extend(self._build_slanted_lines(characters.select(directions == SLANTED), groups[0].frame))
        return groups

    def _build_group(self, measured: MeasuredRuns, is_vertical: bool = False) -> LineGroup:
        """Return a line for each run that is not a watermark."""
        characters, runs, sizes = measured.characters, measured.runs, measured.sizes
        left, top, right, bottom = runs.boxes.T
        right = np.maximum(right, left + 0.01)  # Layout requires a positive width.
        styles: dict[int, InlineStyle] = {}
        rulings = measured.rulings
        if not is_vertical:
            top, bottom = measured.baselines - ASCENT_EMS * sizes, measured.baselines + DESCENT_EMS * sizes
            styles, rulings = detect_inline_styles(measured, self.text_page, self.text_areas)
        texts = decode_runs(characters, runs)
        lines = list(map(TextLine, texts, *[column.tolist() for column in (left, top, right, bottom, sizes)]))
        is_right_to_left = is_mostly_right_to_left(characters)
        for index, (text, links) in format_runs(characters, runs, styles, is_right_to_left).items():
            lines[index].text, lines[index].links = text, links
        first, middle, last = characters.indices[measured.letter_rows].tolist()
        self._set_fonts(lines, first, middle, last)
        if self.heading_levels:
            content_ids = read_object_property("FPDFPageObj_GetMarkedContentID", self.text_page, last)
            for line, content_id in zip(lines, content_ids, strict=True):
                line.level = self.heading_levels.get(content_id, 0)
        self.unmapped_texts += compress(texts, call_per_index("FPDFText_HasUnicodeMapError", self.text_page, middle))
        removed = merge_drop_capitals(lines, lambda index: self._has_space_after(last[index]))
        for index in reversed((sizes >= MIN_WATERMARK_SIZE).nonzero()[0].tolist()):
            line = lines[index]
            if index not in removed and is_faint(self.text_page, middle[index]) and _overlaps_smaller_text(line, lines):
                self.removals.append((WATERMARK_RULE, line.text))
                removed.add(index)
        if removed:
            lines = [line for index, line in enumerate(lines) if index not in removed]
        group = LineGroup(measured.frame, lines, rulings)
        return orient_line_group(group, is_right_to_left) if has_right_to_left_letters(characters) else group

    def _has_space_after(self, index: int) -> bool:
        """Return True if the file draws a space after the character at `index`, which pdfium has not inferred."""
        for following in range(index + 1, index + 2 + MAX_INFERRED_CHARS):
            if not get_function("FPDFText_IsGenerated")(self.text_page, following):
                return bool(get_function("FPDFText_GetUnicode")(self.text_page, following) == ord(" "))
        return False

    def _set_fonts(self, lines: list[TextLine], first: list[int], middle: list[int], last: list[int]) -> None:
        """Give each line the font of its middle letter, and each style that its first and last letters share."""
        styled_lines = []
        end_indices: list[int] = []
        for line, font, first_index, last_index in zip(lines, self._read_fonts(middle), first, last, strict=True):
            line.font = font.name
            if font.bold or font.italic or font.monospaced:
                styled_lines.append((line, font))
                end_indices += first_index, last_index
        end_fonts = self._read_fonts(end_indices) if end_indices else []
        for (line, font), first_font, last_font in zip(styled_lines, end_fonts[::2], end_fonts[1::2], strict=True):
            line.bold = font.bold and first_font.bold and last_font.bold
            line.italic = font.italic and first_font.italic and last_font.italic
            line.monospaced = font.monospaced and first_font.monospaced and last_font.monospaced

    def _read_fonts(self, indices: list[int]) -> list[Font]:
        objects = to_handles(call_per_index("FPDFText_GetTextObject", self.text_page, indices, Address))
        fonts = call_per_handle("FPDFTextObj_GetFont", objects, Address)
        keys = list(zip(fonts, call_per_handle("FPDFTextObj_GetTextRenderMode", objects), strict=True))
        for address, render_mode in set(keys).difference(self._font_cache):
            self._font_cache[address, render_mode] = read_font(Handle(address), render_mode)
        return list(map(self._font_cache.__getitem__, keys))

    def _build_slanted_lines(self, characters: Characters, frame: Frame) -> list[TextLine]:
        """Return slanted labels, as on a chart's axis. Text that is large, faint or repeated is a watermark."""
        indices = characters.indices.tolist()
        a, b = read_structs("FPDFText_GetMatrix", self.text_page, indices, 2).T
        sizes, angles = read_glyph_geometry(self.text_page, characters.indices).sizes.clip(1), np.arctan2(b, a)
        x, y = read_origins(self.text_page, indices).T
        # Rotate each character to upright, and give it a box of one em.
        left, baseline = x * np.cos(angles) + y * np.sin(angles), x * np.sin(angles) - y * np.cos(angles)
        runs = split_into_runs(characters, np.array((left, baseline - sizes, left + sizes, baseline)).T, Rulings())
        boxes_by_run = np.split(frame.convert_boxes(characters.boxes), runs.first_rows[1:])
        texts = decode_runs(characters, runs)
        copy_counts = Counter(texts)
        labels = []
        for text, row, boxes in zip(texts, runs.first_rows.tolist(), boxes_by_run, strict=True):
            is_repeated = copy_counts[text] > MAX_LABEL_COPIES and len(text) > 3
            if is_repeated or sizes[row] >= MIN_SLANTED_WATERMARK_SIZE or is_faint(self.text_page, indices[row]):
                self.removals.append((WATERMARK_RULE, text))
            else:
                (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
                labels.append(TextLine(text, x0, y0, x1, y1, float(sizes[row]), rotated=True))
        return labels


def _is_vertical(characters: Characters, runs: Runs) -> bool:
    """Return True for Chinese or Japanese in vertical writing, where most characters are below the previous one."""
    count = len(characters.codes)
    if (
        count < MIN_VERTICAL_CHARS
        or len(runs.boxes) < MIN_STACKED_RATIO * count
        or (characters.classes & CJK > 0).mean() < MIN_VERTICAL_CJK_RATIO
    ):
        return False
    left, top, right, bottom = runs.boxes.T
    is_stacked = np.maximum(abs(np.diff(left)), abs(top[1:] - bottom[:-1])) < (right - left)[1:] / 2
    return bool(is_stacked.mean() > MIN_STACKED_RATIO)


def _overlaps_smaller_text(candidate: TextLine, lines: list[TextLine]) -> bool:
    return any(
        line.size < candidate.size / 2
        and line.left < candidate.right
        and candidate.left < line.right
        and candidate.top < line.bottom
        and line.top < candidate.bottom
        for line in lines
    )
