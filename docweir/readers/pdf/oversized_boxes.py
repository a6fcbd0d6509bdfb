"""Correcting runs whose characters are much taller than their font size, and therefore overlap other lines.

The cause is a drop capital, or a font that declares a wrong ascent, descent or bounding box, as math fonts do.
"""

import numpy as np

from docweir.readers.pdf.character_properties import read_baselines, read_glyph_geometry
from docweir.readers.pdf.characters import LETTER, Characters
from docweir.readers.pdf.drop_capitals import MIN_CAPITAL_SIZE_RATIO
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.native import Floats, Handle, Integers, read_glyph_boxes

# Ratios of the font size.
MAX_RUN_HEIGHT = 2.0  # A line with both subscripts and superscripts is lower than this.
MAX_BOX_HEIGHT = 1.6  # Fonts with room for stacked accents reach this.
TYPICAL_ASCENT, TYPICAL_DESCENT = 0.9, 0.25
MAX_INK_HEIGHT = 3.0  # Larger glyphs show that a Type 3 font has its own units, so its font size means nothing.


def shrink_boxes(characters: Characters, boxes: Floats, rows: Integers, text_page: Handle, frame: Frame) -> Integers:
    """Reduce each oversized box in `rows` to the height of a typical font, or to its glyph if that is taller.

    `boxes` are in `frame`, and are changed in place. Return the rows before which a run must be split, because a
    letter on one side is as large as a drop capital.
    """
    indices = characters.indices[rows]
    sizes, baselines = read_glyph_geometry(text_page, indices).sizes, read_baselines(text_page, indices, frame)
    _, ink_top, _, ink_bottom = frame.convert_boxes(read_glyph_boxes(text_page, indices.tolist())).T
    has_valid_size = ink_bottom - ink_top < MAX_INK_HEIGHT * sizes
    if 2 * np.count_nonzero(has_valid_size) < len(rows):
        return rows[:0]
    is_oversized = has_valid_size & (boxes[rows, 3] - boxes[rows, 1] > MAX_BOX_HEIGHT * sizes)
    boxes[rows[is_oversized], 1] = np.minimum(baselines - TYPICAL_ASCENT * sizes, ink_top)[is_oversized]
    boxes[rows[is_oversized], 3] = np.maximum(baselines + TYPICAL_DESCENT * sizes, ink_bottom)[is_oversized]
    is_letter = characters.classes[rows] & LETTER > 0
    ends_capital = is_letter[:-1] & (sizes[:-1] >= MIN_CAPITAL_SIZE_RATIO * sizes[1:])
    starts_capital = is_letter[1:] & (sizes[1:] >= MIN_CAPITAL_SIZE_RATIO * sizes[:-1])
    split_rows: Integers = rows[1:][(ends_capital | starts_capital) & has_valid_size[1:] & has_valid_size[:-1]]
    return split_rows
