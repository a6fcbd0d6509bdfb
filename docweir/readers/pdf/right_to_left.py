"""Restoring the logical order of Hebrew and Arabic, which a PDF stores as glyphs from left to right.

pdfium reverses some words and not others, depending on how the file draws them. So its order is discarded: the
characters are sorted by position, and the reordering of the Unicode bidirectional algorithm is then inverted.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from docweir.layout.rulings import Ruling, Rulings
from docweir.readers.pdf.characters import INFERRED_SPACE, LETTER, NO_SPACE, RIGHT_TO_LEFT, Characters, read_loose_boxes
from docweir.readers.pdf.content import LineGroup
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.native import Flags, Floats, Handle, Integers

MIN_SPACE_GAP = 0.15  # of the characters' height
MAX_MARK_DISTANCE = 200  # rows; a file may draw the vowel marks of a line after all its letters

# The letter of each bidirectional class in the patterns below: L and R are letters, 0 is a digit, `.` joins digits,
# and `%` starts or ends a number. Every other class is a space.
_CLASS_LETTERS = {"L": "L", "R": "R", "AL": "R", "EN": "0", "AN": "0", "CS": ".", "ES": ".", "ET": "%"}
_LEFT_TO_RIGHT_RANGE = re.compile(r"L(?:[^R]*[L0]%*)?|%*0(?:\.?0)*%*")  # `Windows 11`, `1,250.50` or `4.5%`
_RIGHT_TO_LEFT_RANGE = re.compile(r"R(?:[^L]*R)?")
_OPENING, _CLOSING = "([{«", ")]}»"
BRACKET_CODES = [ord(bracket) for bracket in _OPENING + _CLOSING]
_BRACKET = re.compile(f"[{re.escape(_OPENING + _CLOSING)}]")
# pdfium expands the presentation forms of these ligatures in logical order, and reverses every other ligature.
_LOGICAL_LIGATURE = re.compile("ل[اأإآ]|ا?لله")
_PRESENTATION_FORMS = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")


def has_right_to_left_letters(characters: Characters) -> bool:
    """Return True if any of `characters` is Hebrew or Arabic."""
    return bool(np.count_nonzero(characters.classes & RIGHT_TO_LEFT))


def is_mostly_right_to_left(characters: Characters) -> bool:
    """Return True if most letters of `characters` are Hebrew or Arabic."""
    count = np.count_nonzero(characters.classes & RIGHT_TO_LEFT)
    return bool(count and 2 * count > np.count_nonzero(characters.classes & LETTER))


def sort_visually(characters: Characters, text_page: Handle, frame: Frame) -> Characters:
    """Return `characters` with each line that has right-to-left letters sorted from left to right.

    A letter and its vowel marks share one box. The marks come first, so that they follow it in logical order.
    """
    is_right_to_left = characters.classes & RIGHT_TO_LEFT > 0
    is_combining = np.array([unicodedata.combining(chr(code)) > 0 for code in characters.codes.tolist()])
    base_rows = _find_base_rows(frame.convert_boxes(characters.boxes), is_combining & is_right_to_left)
    cluster_boxes = characters.boxes.copy()
    np.minimum.at(cluster_boxes[:, 0], base_rows, characters.boxes[:, 0])
    np.maximum.at(cluster_boxes[:, 2], base_rows, characters.boxes[:, 2])
    characters = characters._replace(boxes=cluster_boxes[base_rows], spaces=characters.spaces.copy())
    boxes = frame.convert_boxes(characters.boxes)
    order = np.lexsort((base_rows == np.arange(len(boxes)), base_rows))
    for start, end in pairwise([0, *_find_line_starts(boxes[order]), len(order)]):
        if is_right_to_left[rows := order[start:end]].any():
            rows = rows[(boxes[rows, 0] + boxes[rows, 2]).argsort(kind="stable")]
            order[start:end] = rows = _reverse_logical_ligatures(rows, characters.codes, boxes)
            has_space = _flag_spaces(characters.indices[rows], boxes[rows], text_page, frame)
            characters.spaces[rows[1:]] = np.where(has_space, INFERRED_SPACE, NO_SPACE)
    return characters.take_rows(order)


def _find_base_rows(boxes: Floats, is_mark: Flags) -> Integers:
    """Return the row of each mark's letter, which is under it or next on its right, and the own row of the others."""
    base_rows = np.arange(len(boxes))
    for row in is_mark.nonzero()[0].tolist():
        x, y = (boxes[row, :2] + boxes[row, 2:]) / 2
        window = slice(max(0, row - MAX_MARK_DISTANCE), row + MAX_MARK_DISTANCE)
        _, top, right, bottom = boxes[window].T
        is_candidate = ~is_mark[window] & (right > x) & (top < y) & (y < bottom)
        if is_candidate.any():
            base_rows[row] = window.start + np.where(is_candidate, right, np.inf).argmin()
    return base_rows


def _find_line_starts(boxes: Floats) -> list[int]:
    _, top, _, bottom = boxes.T
    overlaps = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
    min_heights = np.minimum((bottom - top)[1:], (bottom - top)[:-1])
    starts: list[int] = ((overlaps < min_heights / 3).nonzero()[0] + 1).tolist()
    return starts


def _reverse_logical_ligatures(rows: Integers, codes: Integers, boxes: Floats) -> Integers:
    """Return `rows` with the letters of every ligature, which share one box, in visual order."""
    for match in _LOGICAL_LIGATURE.finditer("".join(map(chr, codes[rows].tolist()))):
        ligature = rows[match.start() : match.end()]
        if (boxes[ligature] == boxes[ligature[0]]).all():
            ligature[:] = ligature[::-1].copy()
    return rows


def _flag_spaces(indices: Integers, boxes: Floats, text_page: Handle, frame: Frame) -> Flags:
    """Return whether a gap or a space of the file separates each pair of a line's sorted characters."""
    blank_boxes = read_loose_boxes(text_page, np.setdiff1d(indices[indices > 0] - 1, indices))
    blank_left, blank_top, blank_right, blank_bottom = frame.convert_boxes(blank_boxes).T
    left, top, right, bottom = boxes.T
    is_real = (blank_right > blank_left) & (abs(blank_top + blank_bottom - top[0] - bottom[0]) < bottom[0] - top[0])
    blanks_before = np.sort((blank_left + blank_right)[is_real]).searchsorted(left + right)
    has_gap = left[1:] - right[:-1] > MIN_SPACE_GAP * (bottom - top).max()
    has_space: Flags = has_gap | (np.diff(blanks_before) > 0)
    return has_space


def count_letters_by_direction(text: str) -> tuple[int, int]:
    """Return the number of left-to-right letters and of right-to-left letters in `text`."""
    classes = _classify_text(text)
    return classes.count("L"), classes.count("R")


def compute_logical_order(text: str, is_right_to_left: bool) -> list[int]:
    """Return the indices of `text`, which is in visual order, in logical order.

    `is_right_to_left` is the direction of the paragraph.
    """
    if is_right_to_left:
        return _reverse_ranges(list(range(len(text))), _find_left_to_right_ranges(text))[::-1]
    order = list(range(len(text)))
    for match in _RIGHT_TO_LEFT_RANGE.finditer(_classify_text(text)):
        start, end = match.span()
        order[start:end] = [start + index for index in compute_logical_order(text[start:end], True)]
    return order


def _classify_text(text: str) -> str:
    """Return the letter in `_CLASS_LETTERS` of each character. Hebrew and Arabic vowel marks count as letters."""
    return "".join(
        "R"
        if "\u0590" <= character <= "\u08ff" and unicodedata.combining(character)
        else _CLASS_LETTERS.get(unicodedata.bidirectional(character), " ")
        for character in text
    )


def _find_left_to_right_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Yield the numbers and Latin phrases of `text`. A phrase includes the bracket that closes one of its own."""
    for match in _LEFT_TO_RIGHT_RANGE.finditer(_classify_text(text)):
        start, end = match.span()
        yield start, end + (len(_BRACKET.findall(text, start, end)) % 2 and bool(_BRACKET.match(text, end)))


def _reverse_ranges(order: list[int], ranges: Iterator[tuple[int, int]]) -> list[int]:
    for start, end in ranges:
        order[start:end] = reversed(order[start:end])
    return order


def orient_brackets(text: str) -> str:
    """Return `text`, which is in logical order, with each bracket opening or closing as its position requires.

    The codes are unreliable: a file may store the logical bracket or its mirror image, and pdfium mirrors some again.
    """
    oriented, depth = list(text), 0
    for match in _BRACKET.finditer(text):
        before = text[max(0, match.start() - 1) : match.start()].strip()
        after = text[match.end() : match.end() + 1].strip(" .,;:!?،؛؟")
        is_opening = bool(after) if bool(before) != bool(after) else not depth
        kind = (_OPENING + _CLOSING).index(match[0]) % len(_OPENING)
        oriented[match.start()] = (_OPENING if is_opening else _CLOSING)[kind]
        depth = depth + 1 if is_opening else max(0, depth - 1)
    return "".join(oriented)


def expand_presentation_forms(text: str) -> str:
    """Replace the positional forms and ligatures of Arabic and Hebrew by the letters that a user types."""
    return _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def orient_line_group(group: LineGroup, is_right_to_left: bool) -> LineGroup:
    """Mark the lines whose direction is not the page's, and flip a right-to-left page horizontally.

    Layout then reads its columns, cells and indents from the right.
    """
    for line in group.lines:
        left_count, right_count = count_letters_by_direction(line.text)
        line.is_reversed = (left_count > 0 and not right_count) if is_right_to_left else right_count > left_count
    if not is_right_to_left:
        return group
    width, _ = group.frame.size
    for line in group.lines:
        line.left, line.right = width - line.right, width - line.left
    horizontal = [Ruling(y, width - end, width - start) for y, start, end in group.rulings.horizontal]
    vertical = [Ruling(width - x, start, end) for x, start, end in group.rulings.vertical]
    rulings = Rulings(sorted(horizontal), sorted(vertical))
    return LineGroup(group.frame._replace(is_mirrored=True), group.lines, rulings)
