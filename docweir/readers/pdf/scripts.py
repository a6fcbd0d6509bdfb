"""Detecting superscripts and subscripts, so that 10² does not become 102 and 2ⁿ does not become 2n."""

import re
import unicodedata
from itertools import islice
from typing import NamedTuple

import numpy as np

from docweir.readers.pdf.character_properties import read_baselines, read_glyph_geometry
from docweir.readers.pdf.characters import CJK, DIGIT, Characters
from docweir.readers.pdf.measured_runs import MeasuredRuns
from docweir.readers.pdf.native import Floats, Handle, Integers
from docweir.text.inline_markup import Effect, apply_effect

MIN_BOX_SHIFT = 0.2  # of the characters' height; fonts differ in ascent and descent by less
MAX_SCRIPT_CHARS = 24  # enough for a list of citations
MAX_MARKER_CHARS = 7  # of a number that a space separates from its base
# Ratios of the base character's font size.
MIN_SCRIPT_SIZE, MAX_SCRIPT_SIZE = 0.4, 0.86  # The text beside a drop capital is smaller than that.
MIN_SUPERSCRIPT_RISE, MAX_SUPERSCRIPT_RISE = 0.2, 0.62
MIN_SUBSCRIPT_DROP, MAX_SUBSCRIPT_DROP = 0.06, 0.4  # LibreOffice lowers a subscript by only 0.08.
MAX_SHALLOW_SIZE, MAX_SHALLOW_DROP = 0.75, 0.1  # Larger text that is lowered by less only follows a symbol.
MAX_NESTED_RISE = 0.9  # of the 2 in e^(x²)
MIN_ATTACHED_GAP, MAX_ATTACHED_GAP = -0.25, 0.2  # More overlap is a logo such as LaTeX, and more gap is a space.
MAX_MARKER_GAP = 1.2  # between a footnote marker and its text

_TO_SUPERSCRIPT = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_MARKER_LIST = re.compile(r"[-−–+,*∗†‡§]*[0-9][-−–+,*∗†‡§0-9]*")  # `-3`, `1,2` or `4–6*`
_BASE_PUNCTUATION = ")]}|.,;:%’”'′"  # A bullet or a checkbox is often larger than its text, and is not a base.


class Script(NamedTuple):
    """A range of rows in `Characters` that needs markup, because Unicode has no superscript or subscript for it."""

    start: int
    end: int
    effect: Effect


class _Neighbour(NamedTuple):
    """A character of a script. Its measurements are ratios of the base character's font size."""

    row: int
    size: float
    rise: float
    gap: float  # to the adjacent character on the side of the base


def convert_scripts(measured: MeasuredRuns, text_page: Handle) -> list[Script]:
    """Replace scripts by their Unicode forms in `measured.characters`, and return those that have none.

    Boxes only select the candidates, because each font has its own descent. Font sizes and baselines decide.
    """
    characters = measured.characters
    if not len(rows := _find_shifted_pairs(measured.boxes)):
        return []
    indices = characters.indices[np.array((rows, rows + 1))]
    directions, (first_sizes, second_sizes) = read_glyph_geometry(text_page, indices)
    is_upright = (directions == measured.frame.rotation).all(axis=0) & (first_sizes * second_sizes > 0)
    scripts: list[Script] = []
    is_base = is_upright & (second_sizes <= MAX_SCRIPT_SIZE * first_sizes)
    # The reverse order converts the 2 of e^(x²) before the script that contains it.
    for neighbours in reversed(_list_smaller_neighbours(measured, text_page, rows[is_base], first_sizes[is_base], 1)):
        for script in reversed(_split_into_scripts(measured, neighbours)):
            if not _convert_to_unicode(characters, script):
                scripts.append(script)
    marked_rows = {row for script in scripts for row in range(script.start, script.end)}
    is_base = is_upright & (first_sizes <= MAX_SCRIPT_SIZE * second_sizes) & (characters.classes[rows] == DIGIT)
    for neighbours in _list_smaller_neighbours(measured, text_page, rows[is_base] + 1, second_sizes[is_base], -1):
        # Before its base, only a number is a script: the marker of a footnote, or the mass of an isotope.
        prefix = [neighbour.row for neighbour in neighbours if _classify_rise(neighbour.rise) == "superscript"]
        if 0 < len(prefix) <= MAX_MARKER_CHARS and prefix[0] == neighbours[0].row and marked_rows.isdisjoint(prefix):
            _convert_marker_list(characters, prefix[-1], prefix[0] + 1)
    return scripts


def _find_shifted_pairs(boxes: Floats) -> Integers:
    """Return each row whose successor is beside it, with a different top and bottom.

    A tall or descending glyph moves only one of the two edges of its box.
    """
    _, top, _, bottom = boxes.T
    rows = ((top[1:] != top[:-1]) & (bottom[1:] != bottom[:-1])).nonzero()[0]
    first, second = boxes.T.take(rows, axis=1), boxes.T.take(rows + 1, axis=1)
    first_heights, second_heights = first[3] - first[1], second[3] - second[1]
    shifts, sizes = abs(second[1::2] - first[1::2]).max(axis=0), np.maximum(first_heights, second_heights)
    is_beside = (abs(second[0] - first[2]) < MAX_MARKER_GAP * sizes) & (shifts < sizes)
    shifted_rows: Integers = rows[is_beside & (shifts > MIN_BOX_SHIFT * np.minimum(first_heights, second_heights))]
    return shifted_rows


def _list_smaller_neighbours(
    measured: MeasuredRuns, text_page: Handle, base_rows: Integers, base_sizes: Floats, step: int
) -> list[list[_Neighbour]]:
    """Return the adjacent characters of script size after each of `base_rows`, or before it if `step` is -1."""
    if not len(base_rows):
        return []
    characters, boxes, frame = measured.characters, measured.boxes, measured.frame
    # These arrays have a row for each base, and a column for each distance from it.
    unclipped = base_rows[:, None] + step * np.arange(MAX_SCRIPT_CHARS + 1)
    rows = unclipped.clip(0, len(boxes) - 1)
    left, right = boxes[rows, 0], boxes[rows, 2]
    gaps = left[:, 1:] - right[:, :-1] if step > 0 else left[:, :-1] - right[:, 1:]
    gaps /= base_sizes[:, None]
    follows_comma = characters.codes[rows[:, :-1]] == ord(",")
    is_near = (rows == unclipped)[:, 1:] & (gaps > -MAX_MARKER_GAP) & (gaps < MAX_ATTACHED_GAP * (1 + follows_comma))
    is_near[:, 0] = gaps[:, 0] < MAX_MARKER_GAP
    is_measured = np.ones(rows.shape, bool)
    is_measured[:, 1:] = np.logical_and.accumulate(is_near, axis=1)
    # Replacing the other characters by their base saves measuring them.
    indices = characters.indices[np.where(is_measured, rows, rows[:, :1])]
    sizes, baselines = read_glyph_geometry(text_page, indices).sizes, read_baselines(text_page, indices, frame)
    size_ratios, rises = sizes[:, 1:] / sizes[:, :1], (baselines[:, :1] - baselines[:, 1:]) / sizes[:, :1]
    is_script = (size_ratios <= MAX_SCRIPT_SIZE) & (rises > -MAX_SUBSCRIPT_DROP) & (rises < MAX_NESTED_RISE)
    counts = np.logical_and.accumulate(is_script, axis=1).sum(axis=1).tolist()
    columns = [column[:, : max(counts)].tolist() for column in (rows[:, 1:], size_ratios, rises, gaps)]
    return [
        list(islice(map(_Neighbour, *values), count)) for count, *values in zip(counts, *columns, strict=True) if count
    ]


def _classify_rise(rise: float) -> Effect:
    if MIN_SUPERSCRIPT_RISE < rise < MAX_SUPERSCRIPT_RISE:
        return "superscript"
    return "subscript" if -MAX_SUBSCRIPT_DROP < rise < -MIN_SUBSCRIPT_DROP else ""


def _split_into_scripts(measured: MeasuredRuns, neighbours: list[_Neighbour]) -> list[Script]:
    """Return the scripts that follow one base. It may have both a subscript and a superscript."""
    scripts: list[Script] = []
    characters, first = measured.characters, neighbours[0]
    for row, size, rise, _ in neighbours:
        effect = scripts[-1].effect if size < MAX_SCRIPT_SIZE * first.size else _classify_rise(rise)
        if not effect or (size > MAX_SHALLOW_SIZE and abs(rise) < MAX_SHALLOW_DROP):
            break
        start = scripts.pop().start if scripts and scripts[-1].effect == effect else row
        scripts.append(Script(start, row + 1, effect))
    base = chr(characters.codes[first.row - 1])
    is_attached = MIN_ATTACHED_GAP < first.gap < MAX_ATTACHED_GAP and first.size > MIN_SCRIPT_SIZE
    if not is_attached or not (base.isalnum() or base in _BASE_PUNCTUATION or unicodedata.category(base) == "Sm"):
        return [script for script in scripts[:1] if _is_detached_marker(characters, script)]
    if characters.classes[first.row - 1] & CJK:  # Latin text in Chinese is often set smaller and lower.
        return [script for script in scripts if script.effect == "superscript"]
    if scripts:
        measured.runs.has_space[first.row - 1 : scripts[-1].end - 1] = False
    return scripts


def _get_text(characters: Characters, start: int, end: int) -> str:
    return "".join(map(chr, characters.codes[start:end].tolist()))


def _set_text(characters: Characters, start: int, text: str) -> None:
    for row, character in enumerate(text, start):
        characters.set_code(row, ord(character))


def _is_detached_marker(characters: Characters, script: Script) -> bool:
    text = _get_text(characters, script.start, script.end)
    return script.effect == "superscript" and len(text) <= MAX_MARKER_CHARS and bool(_MARKER_LIST.fullmatch(text))


def _convert_marker_list(characters: Characters, start: int, end: int) -> bool:
    """Convert the digits and signs in the rows `start` to `end` and return True, if they match `_MARKER_LIST`."""
    if match := _MARKER_LIST.fullmatch(_get_text(characters, start, end)):
        _set_text(characters, start, match[0].translate(_TO_SUPERSCRIPT))
    return bool(match)


def _convert_to_unicode(characters: Characters, script: Script) -> bool:
    """Convert `script` in place and return True, unless it needs markup."""
    if script.effect == "superscript" and _convert_marker_list(characters, script.start, script.end):
        return True
    text = _get_text(characters, script.start, script.end)
    if len(formatted := apply_effect(text, script.effect)) != len(text):
        return False
    _set_text(characters, script.start, formatted)
    return True
