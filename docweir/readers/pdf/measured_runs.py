"""Splitting the characters of one text direction into runs, and measuring the size and baseline of each run."""

from typing import NamedTuple

import numpy as np

from docweir.layout.rulings import Rulings, build_rulings
from docweir.readers.pdf.character_properties import GlyphGeometry, read_glyph_geometry
from docweir.readers.pdf.characters import LETTER, Characters
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.letter_spacing import close_letter_spacing
from docweir.readers.pdf.native import Floats, Handle, Integers, read_origins
from docweir.readers.pdf.oversized_boxes import MAX_RUN_HEIGHT, shrink_boxes
from docweir.readers.pdf.right_to_left import has_right_to_left_letters, sort_visually
from docweir.readers.pdf.runs import Runs, split_into_runs

# A font size outside this range of ratios to the text's height is in the units of a bitmap font.
MIN_SIZE_RATIO, MAX_SIZE_RATIO = 0.2, 4.0


class MeasuredRuns(NamedTuple):
    """The characters and runs of one text direction. All coordinates, except those in `characters`, are in `frame`."""

    frame: Frame
    characters: Characters
    boxes: Floats  # of the characters
    segments: Floats  # the straight lines that the page draws
    rulings: Rulings
    runs: Runs
    letter_rows: Integers  # three arrays: the first, middle and last letter of each run
    sizes: Floats  # of the runs
    baselines: Floats
    is_upright: bool  # Every run starts and ends in the direction of `frame`.


def measure_runs(characters: Characters, text_page: Handle, frame: Frame, segments: Floats) -> MeasuredRuns:
    """Split `characters` into runs in `frame`. `segments` are the page's straight lines, in PDF coordinates."""
    if has_right_to_left_letters(characters):
        characters = sort_visually(characters, text_page, frame)
    boxes = frame.convert_boxes(characters.boxes)
    close_letter_spacing(characters, boxes, text_page)
    segments = frame.convert_boxes(segments) if len(segments) else segments
    rulings = build_rulings(segments)
    runs = split_into_runs(characters, boxes, rulings)
    letter_rows, (directions, sizes) = _sample_runs(characters, runs, text_page)
    is_upright = not np.count_nonzero(directions[2:] != frame.rotation)
    is_too_tall = runs.boxes[:, 3] - runs.boxes[:, 1] > MAX_RUN_HEIGHT * sizes[1]
    if is_upright and np.count_nonzero(is_too_tall):
        rows = is_too_tall.repeat(runs.last_rows - runs.first_rows + 1).nonzero()[0]
        runs = split_into_runs(characters, boxes, rulings, shrink_boxes(characters, boxes, rows, text_page, frame))
        letter_rows, (_, sizes) = _sample_runs(characters, runs, text_page)
    _, top, _, bottom = runs.boxes.T
    baselines = frame.compute_y(read_origins(text_page, characters.indices[letter_rows[1]].tolist()))
    baselines = np.minimum(np.maximum(baselines, top), bottom)
    letter_heights = boxes[letter_rows[1], 3] - boxes[letter_rows[1], 1]
    sizes = _correct_font_sizes(np.maximum(sizes[0], sizes[1]), bottom - top, letter_heights)
    return MeasuredRuns(frame, characters, boxes, segments, rulings, runs, letter_rows, sizes, baselines, is_upright)


def _sample_runs(characters: Characters, runs: Runs, text_page: Handle) -> tuple[Integers, GlyphGeometry]:
    """Return the `letter_rows` of `runs`, and the geometry of their first letter, middle letter and both ends."""
    letter_rows = _sample_letters(characters, runs)
    sampled_rows = np.array((letter_rows[0], letter_rows[1], runs.first_rows, runs.last_rows))
    return letter_rows, read_glyph_geometry(text_page, characters.indices[sampled_rows])


def _sample_letters(characters: Characters, runs: Runs) -> Integers:
    """Return the rows of each run's first, middle and last letter, or of its first character if it has no letters."""
    letters = (characters.classes & LETTER > 0).nonzero()[0]
    first = letters.searchsorted(runs.first_rows)
    last = letters.searchsorted(runs.last_rows, "right") - 1
    rows = letters.take((first, (first + last) >> 1, last), mode="clip") if len(letters) else np.zeros((3, 1), int)
    return np.where(last >= first, rows, runs.first_rows)


def _correct_font_sizes(sizes: Floats, heights: Floats, letter_heights: Floats) -> Floats:
    """Replace each font size by its run's height if it is far above that, or far below its middle letter's."""
    is_implausible = (sizes < MIN_SIZE_RATIO * letter_heights) | (sizes > MAX_SIZE_RATIO * (heights + 1))
    return np.maximum(np.where(is_implausible, heights, sizes), 1)
