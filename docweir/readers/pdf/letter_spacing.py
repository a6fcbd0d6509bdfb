"""Removing the spaces that pdfium infers between letter-spaced capitals, as in the heading `C H A P T E R`."""

from itertools import pairwise

import numpy as np

from docweir.readers.pdf.characters import CJK, LETTER, NO_SPACE, Characters
from docweir.readers.pdf.native import Floats, Handle, call_per_index

MIN_SPACED_LETTERS = 5  # Fewer may be initials or variables.
# Ratios of the characters' height.
MIN_SPACING, MAX_SPACING = 0.08, 0.7  # Letters that are further apart are the cells of a table.
MAX_WORD_GAP = 1.6
MIN_WORD_GAP_EXCESS = 0.15  # over the spacing of the letters
_VOWELS = frozenset("AEIOUY")


def close_letter_spacing(characters: Characters, boxes: Floats, text_page: Handle) -> None:
    """Widen the `boxes` of letter-spaced capitals until they touch, and remove the inferred spaces in their words."""
    is_spaced = characters.spaces != NO_SPACE
    is_single = is_spaced[:-1] & is_spaced[1:] & (characters.codes[:-1] <= ord("Z"))
    if not np.count_nonzero(is_single[:-1] & is_single[1:] & (characters.codes[:-2] >= ord("A"))):
        return
    left, top, right, bottom = boxes.T
    heights = (bottom - top)[1:] + 0.01
    gaps = (left[1:] - right[:-1]) / heights
    is_letter = characters.classes & (LETTER | CJK) == LETTER
    is_apart = is_letter[:-1] & is_letter[1:] & (gaps > MIN_SPACING) & (gaps < MAX_WORD_GAP)
    edges = np.diff(is_apart & (abs(np.diff(bottom)) < heights / 3), prepend=False, append=False).nonzero()[0]
    ranges = edges.reshape(-1, 2)
    for first, last in ranges[ranges[:, 1] - ranges[:, 0] + 1 >= MIN_SPACED_LETTERS].tolist():
        spacing = float(np.median(gaps[first:last]))
        if spacing > MAX_SPACING or not _is_word("".join(map(chr, characters.codes[first : last + 1].tolist()))):
            continue
        rows = np.arange(first + 1, last + 1)
        is_inferred = np.array(
            call_per_index("FPDFText_IsGenerated", text_page, (characters.indices[rows] - 1).tolist())
        )
        is_typed = is_spaced[rows] & (is_inferred == 0)
        if 2 * np.count_nonzero(is_typed) <= len(rows):
            characters.spaces[rows[~is_typed & (gaps[first:last] < spacing + MIN_WORD_GAP_EXCESS)]] = NO_SPACE
            right[first:last] += np.minimum(gaps[first:last], spacing) * heights[first:last]


def _is_word(letters: str) -> bool:
    """Return True for capitals with a vowel that are not in alphabetical order, as the options of a question are."""
    return letters.isupper() and not _VOWELS.isdisjoint(letters) and any(a > b for a, b in pairwise(letters))
