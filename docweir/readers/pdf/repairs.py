"""Correcting typesetting artifacts, so that the characters match the text that a viewer displays."""

import unicodedata

import numpy as np

from docweir.readers.pdf.characters import (
    ACCENT,
    COMBINING_BY_ACCENT,
    DIGIT,
    INFERRED_SPACE,
    LETTER,
    LINE_END,
    NO_SPACE,
    RIGHT_TO_LEFT,
    Characters,
    classify_codes,
)
from docweir.readers.pdf.native import Floats

MAX_OVERPRINT_DX, MAX_OVERPRINT_DY = 0.25, 0.15  # of the character's width and height
MAX_ACCENT_DISTANCE = 120  # characters; pdfium may move an accent to the end of its line
MIN_UNDERSCORE_WIDTH, MAX_UNDERSCORE_WIDTH = 1.5, 9.0  # points
MAX_UNDERSCORES = 1000  # More short lines on a page are dashed lines or an illustration.


def repair_characters(characters: Characters, underscore_bars: Floats) -> Characters:
    """Remove overprinted copies, compose accents and insert drawn underscores."""
    if len(characters.codes) < 2:
        return characters
    characters = _compose_accents(_remove_overprint(characters))
    return _insert_underscores(characters, underscore_bars) if len(underscore_bars) else characters


def select_underscore_candidates(segments: Floats) -> Floats:
    """Return the segments that are short and horizontal enough to be underscores."""
    if not len(segments):
        return segments
    left, bottom, right, top = segments.T
    widths = right - left
    has_width = (widths > MIN_UNDERSCORE_WIDTH) & (widths < MAX_UNDERSCORE_WIDTH)
    bars: Floats = segments[has_width & (top - bottom < widths / 2)]
    return bars if len(bars) <= MAX_UNDERSCORES else bars[:0]


def _remove_overprint(characters: Characters) -> Characters:
    """Remove characters that repeat another at a tiny offset, which is how bold and shadows are often simulated."""
    codes, boxes = characters.codes, characters.boxes
    x, y = boxes[:, 0], boxes[:, 1]
    duplicate_rows = []
    code_keys, bands = codes * 2.0**28, y / 4
    # Sorting by code, horizontal band and x makes copies adjacent. A band's edge can separate them in only one pass.
    for shifted_bands in (bands, bands + 0.5):
        keys = code_keys + np.floor(shifted_bands) * 2.0**14 + x
        sorted_keys = np.sort(keys)
        if not (close_positions := (sorted_keys[1:] - sorted_keys[:-1] < 1.5).nonzero()[0].tolist()):
            continue
        order = keys.argsort()
        for position in close_positions:
            first, second = sorted(order[position : position + 2].tolist())
            left, bottom, right, top = boxes[first].tolist()
            dx, dy = abs(x.item(second) - left), abs(y.item(second) - bottom)
            may_repeat = chr(codes[first]) in "ftl." or characters.classes[first] & RIGHT_TO_LEFT
            is_ligature = second == first + 1 and dx + dy == 0 and may_repeat
            if dx < MAX_OVERPRINT_DX * (right - left) and dy < MAX_OVERPRINT_DY * (top - bottom) and not is_ligature:
                duplicate_rows.append(second)
    return characters.drop_rows(duplicate_rows)


def _compose_accents(characters: Characters) -> Characters:
    """Merge each accent into the letter under it. TeX prints the two as separate characters."""
    _, codes, classes, boxes, spaces = characters
    merged_rows = []
    for accent in (classes == ACCENT).nonzero()[0].tolist():
        x, y = (boxes[accent, :2] + boxes[accent, 2:]) / 2
        window = slice(max(0, accent - MAX_ACCENT_DISTANCE), accent + 2)
        left, bottom, right, top = boxes[window].T
        is_base = (left < x) & (x < right) & (bottom < y) & (y < top + 2) & (classes[window] & LETTER > 0)
        for letter in (window.start + is_base.nonzero()[0][:1]).tolist():
            decomposed = chr(codes[letter]).replace("ı", "i") + COMBINING_BY_ACCENT[chr(codes[accent])]
            if len(composed := unicodedata.normalize("NFC", decomposed)) == 1:
                characters.set_code(letter, ord(composed))
                merged_rows.append(accent)
                if letter == accent + 1:
                    spaces[letter] = spaces[accent]
                elif accent + 1 < len(codes):
                    spaces[accent + 1] = LINE_END  # The width of the gap then determines whether there is a space.
    return characters.drop_rows(merged_rows)


def _insert_underscores(characters: Characters, bars: Floats) -> Characters:
    """Insert `_` into each gap that has one of `bars` on its baseline. TeX draws the underscore of `max_size` so."""
    indices, codes, classes, boxes, spaces = characters
    is_alphanumeric = classes & (LETTER | DIGIT) > 0
    before = (is_alphanumeric[:-1] & is_alphanumeric[1:] & (spaces[1:] == INFERRED_SPACE)).nonzero()[0]
    gaps = np.column_stack((boxes[before, 2], boxes[before, 1], boxes[before + 1, 0], boxes[before, 3]))
    # Few gaps have a bar at their height, so only those pairs are compared horizontally.
    bottom, top = gaps[:, 1], gaps[:, 3]
    is_on_baseline = (bottom < bars[:, 3, None]) & (bars[:, 1, None] < bottom + 0.3 * (top - bottom))
    bar_rows, gap_rows = np.divmod(np.flatnonzero(is_on_baseline), max(1, len(gaps)))
    (left, _, right, _), (x0, _, x1, _) = gaps[gap_rows].T, bars[bar_rows].T
    has_underscore = np.zeros(len(gaps), bool)
    has_underscore[gap_rows[(left < x0 + 0.3) & (x1 < right + 1) & (x1 - x0 > 0.6 * (right - left))]] = True
    if not len(rows := before[has_underscore] + 1):
        return characters
    spaces[rows] = NO_SPACE
    return Characters(
        np.insert(indices, rows, indices[rows]),
        np.insert(codes, rows, ord("_")),
        np.insert(classes, rows, classify_codes(ord("_"))),
        np.insert(boxes, rows, gaps[has_underscore], axis=0),
        np.insert(spaces, rows, NO_SPACE),
    )
