"""Conversion of recognised lines to layout lines: font size and weight are estimated, and table cells separated."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from statistics import fmean, median

from msgspec.structs import replace

from docweir.document.recognised import RecognisedLine
from docweir.layout.lines import TextLine, starts_with_cjk
from docweir.layout.rulings import Ruling
from docweir.text.scripts import CJK, COMMON_HAN

# Glyph extents in ems: the total height of an ideograph, heights above the baseline, and depths below it.
IDEOGRAPH_HEIGHT, ASCENDER_HEIGHT, CAP_HEIGHT, T_HEIGHT, X_HEIGHT = 0.94, 0.74, 0.7, 0.62, 0.5
DESCENDER_DEPTH, COMMA_DEPTH = 0.21, 0.13
MAX_IDEOGRAPH_ASPECT_RATIO = 1.1  # height to width
BODY_SIZE_TOLERANCE = 0.14  # a measurement that differs from the body font size by a smaller ratio is that size
MIN_BOLD_WEIGHT_RATIO = 1.25  # to the page's median stroke weight
MAX_GAP_EMS = 1.0  # a wider gap splits a line in two
MAX_RULING_INSET_EMS = 0.1  # from the top and bottom of a line, for a vertical ruling that splits it
MIN_FRAGMENT_GAP_EMS = 0.3  # between the fragments of a split at a space, so that layout keeps that space

_DASH_HOMOGLYPH = "一"  # on a page without other Chinese text, it is the dash of an empty table cell
_has_cjk = re.compile(f"[{CJK}]").search
_is_ideograph = re.compile(f"[{COMMON_HAN}]").match
_has_ascender = re.compile(r"[bdfhkl()\[\]]").search
# Any character taller than "t", such as "A" or "7". The dot of an "i" may be outside the box.
_has_cap_height = re.compile(r"[^acegijmnopqrstuvwxyz\s.,:;=+~-]").search
# "1,249,752 (0.5) 12%": the cells of a narrow table. The groups of "10 000" and of a telephone number do not match.
_is_row_of_amounts = re.compile(r"(?:[-–−($€£¥]{0,2}\d{1,9}(?:[,.]\d{1,9}){1,5}[%)*]{0,3}(?: |$)){2,}").fullmatch
_has_descender = re.compile(r"[gjpqy()\[\]{}@_]").search


def estimate_body_font_size(lines: Sequence[RecognisedLine]) -> float:
    """Return the median font size of all characters, in pixels."""
    return median(size for line in lines for size in [_estimate_font_size(line)] * len(line.text))


def build_layout_lines(
    lines: Sequence[RecognisedLine], vertical_rulings: Sequence[Ruling], scale: float
) -> list[TextLine]:
    """Return the layout lines in points. `vertical_rulings` are in points, and `scale` is in points per pixel."""
    body_size = estimate_body_font_size(lines)
    cjk_weight, latin_weight = _measure_median_weight(lines, cjk=True), _measure_median_weight(lines, cjk=False)
    if not any(_has_cjk(line.text) for line in lines if line.text != _DASH_HOMOGLYPH):
        lines = [replace(line, text="—") if line.text == _DASH_HOMOGLYPH else line for line in lines]
    layout_lines = []
    for line in lines:
        size = _estimate_font_size(line)
        regular_weight = cjk_weight if _has_cjk(line.text) else latin_weight
        is_bold = len(line.text) > 1 and line.stroke / max(size, body_size) > MIN_BOLD_WEIGHT_RATIO * regular_weight
        # The size of a very short line is imprecise, and a bold line is likely to be a heading.
        tolerance = BODY_SIZE_TOLERANCE * (2 if len(line.text) < 4 else 1) * (0.5 if is_bold else 1)
        size = body_size if abs(size - body_size) < tolerance * body_size else size
        top, bottom = _compute_em_box(line, size)
        # A ruling that ends within the line is a stroke of a letter that touches a ruling.
        start, end = (
            (line.box[1] + MAX_RULING_INSET_EMS * size) * scale,
            (line.box[3] - MAX_RULING_INSET_EMS * size) * scale,
        )
        boundaries = [
            ruling.position / scale for ruling in vertical_rulings if ruling.start < start and end < ruling.end
        ]
        for text, left, right in _split_line(line, size, boundaries):
            box = left * scale, top * scale, right * scale, bottom * scale
            layout_lines.append(
                TextLine(text, *box, size * scale, is_bold, rotated=line.turned, confidence=line.confidence)
            )
    return layout_lines


def _estimate_font_size(line: RecognisedLine) -> float:
    """Return the font size in pixels, from the height of the ink and the kinds of character in the line."""
    left, top, right, bottom = line.box
    if line.turned:
        return max(1, 0.7 * (right - left))
    if _has_cjk(line.text):
        return max(1, min((bottom - top) / IDEOGRAPH_HEIGHT, _measure_pitch(line) * MAX_IDEOGRAPH_ASPECT_RATIO))
    return max(1, (bottom - top) / (_estimate_ascent(line) + _estimate_descent(line)))


def _estimate_ascent(line: RecognisedLine) -> float:
    if _has_ascender(line.text):
        return ASCENDER_HEIGHT
    if _has_cap_height(line.text):
        return CAP_HEIGHT
    return X_HEIGHT if set(line.text).isdisjoint("ijt") else T_HEIGHT


def _estimate_descent(line: RecognisedLine) -> float:
    return DESCENDER_DEPTH if _has_descender(line.text) else COMMA_DEPTH if "," in line.text else 0


def _measure_median_weight(lines: Sequence[RecognisedLine], *, cjk: bool) -> float:
    """Return the median ratio of stroke width to font size, over the lines with CJK text or those without."""
    weights = [
        weight
        for line in lines
        if line.stroke and bool(_has_cjk(line.text)) == cjk
        for weight in [line.stroke / _estimate_font_size(line)] * len(line.text)
    ]
    return median(weights) if weights else 1


def _measure_pitch(line: RecognisedLine) -> float:
    """Return the mean distance between adjacent ideographs.

    It is an upper bound for their size, which a shaded cell or a smudge can inflate.
    """
    distances = [
        next_centre - centre
        for (character, centre), (next_character, next_centre) in pairwise(zip(line.text, line.centres, strict=False))
        if _is_ideograph(character) and _is_ideograph(next_character)
    ]
    return fmean(distances) if len(distances) > 1 else inf


def _compute_em_box(line: RecognisedLine, size: float) -> tuple[float, float]:
    """Return the top and bottom of the line's em box, which does not depend on its ascenders and descenders."""
    _, top, _, bottom = line.box
    if line.turned:
        return top, bottom
    em_bottom = (
        (top + bottom + size) / 2
        if _has_cjk(line.text)
        else bottom + (DESCENDER_DEPTH - _estimate_descent(line)) * size
    )
    return em_bottom - size, em_bottom


def _split_line(line: RecognisedLine, size: float, boundaries: Sequence[float]) -> Iterator[tuple[str, float, float]]:
    """Yield the text, left and right of each fragment between column boundaries and wide gaps.

    The detector merges text that is close together, even across a table ruling or a narrow gutter.
    """
    left, _, right, _ = line.box
    if not line.centres:
        yield line.text, left, right
        return
    # The index, centre and half-width of each glyph. A "|" on a boundary is the ruling itself.
    glyphs = [
        (index, centre, size / (2 if starts_with_cjk(character) else 4))
        for index, (character, centre) in enumerate(zip(line.text, line.centres, strict=True))
        if character != " " and not (character == "|" and any(abs(x - centre) < size / 2 for x in boundaries))
    ]
    if not glyphs:
        return
    start, is_amounts = glyphs[0][0], _is_row_of_amounts(line.text)
    for (index, centre, radius), (next_index, next_centre, next_radius) in pairwise(glyphs):
        boundary = next((x for x in boundaries if centre < x <= next_centre), None)
        if boundary is not None or next_centre - centre - radius - next_radius > MAX_GAP_EMS * size:
            yield line.text[start : index + 1], left, max(left + 1, min(centre + radius, boundary or right))
            start, left = next_index, max(next_centre - next_radius, boundary or left)
        elif is_amounts and next_index > index + 1:
            middle, half_gap = (centre + next_centre) / 2, MIN_FRAGMENT_GAP_EMS * size / 2
            yield line.text[start : index + 1], left, max(left + 1, middle - half_gap)
            start, left = next_index, middle + half_gap
    yield line.text[start : glyphs[-1][0] + 1], left, max(left + 1, right)
