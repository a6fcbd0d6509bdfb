"""Positioned lines of text, which are the input of page layout, and their grouping into rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import inf
from operator import attrgetter

from msgspec import Struct

from docweir.document import Box
from docweir.document.pages import Link
from docweir.text.scripts import CJK, HAN

starts_with_cjk = re.compile(f"[{CJK}]").match
# Matches a letter-spaced Chinese word, such as "总 则".
_LETTER_SPACED_WORD = re.compile(rf"(?<!\S)[{HAN}](?: [{HAN}])+(?![^\s：:])")
# A much faster test that rules out `_LETTER_SPACED_WORD` for most lines.
_has_space_between_han = re.compile(rf" [{HAN}](?<=[{HAN}]..)").search

MIN_SPACE_GAP_EM = 0.15
MIN_CJK_SPACE_GAP_EM = 0.4  # Typesetters put 0.25 em between Chinese and Latin text, which is not a space.
MIN_DOUBLE_SPACE_GAP_EM = 2.5  # Two spaces record the gap that separates a title from its page number.


class TextLine(Struct, gc=False):
    """Text on one baseline without a wide gap: one line of a column or of a table cell."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float  # The font size, in the unit of the coordinates.
    bold: bool = False
    italic: bool = False
    monospaced: bool = False
    font: str = ""
    rotated: bool = False  # True if its direction differs from that of the page's main text.
    level: int = 0  # The heading level that the file declares, or 0.
    confidence: float | None = None
    order: int = 0  # The index in the file's drawing order. `build_page_blocks` sets it.
    links: tuple[Link, ...] = ()
    is_reversed: bool = False  # True for right-to-left text on a left-to-right page, and for the opposite.


Row = list[TextLine]  # Lines at the same height, from left to right.
get_text = attrgetter("text")
get_left = attrgetter("left")
get_right = attrgetter("right")
get_top = attrgetter("top")
get_bottom = attrgetter("bottom")


def group_into_rows(lines: Iterable[TextLine]) -> list[Row]:
    """Group lines into rows, from top to bottom.

    A line joins a row if it overlaps the row's widest line by half the smaller height. This keeps superscripts and
    subscripts in their row.
    """
    rows: list[Row] = []
    top = bottom = -inf
    max_width = 0.0
    for line in sorted(lines, key=get_bottom):
        overlap = bottom - (top if top > line.top else line.top)  # This is faster than max().
        if line.top < bottom and (2 * overlap > bottom - top or 2 * overlap > line.bottom - line.top):
            rows[-1].append(line)
            if line.right - line.left <= max_width:
                continue
        else:
            rows.append([line])
        top, bottom, max_width = line.top, line.bottom, line.right - line.left
    for row in rows:
        if len(row) > 1:
            row.sort(key=get_left)
    return rows


def merge_row(row: Sequence[TextLine]) -> TextLine:
    """Merge the lines of a row into one line, which takes the style of the longest."""
    if len(row) == 1:
        return row[0]
    longest, last_non_numeric, right = row[0], None, row[0].right
    for line in row:
        if len(line.text) > len(longest.text):
            longest = line
        if len(line.text) > 1 and not line.text[-2].isdigit():
            last_non_numeric = line
        if line.right > right:
            right = line.right
    last = last_non_numeric or longest
    return TextLine(
        _join_row_text(row, longest.size),
        row[0].left,
        longest.top,
        right,
        longest.bottom,
        longest.size,
        longest.bold and last.bold,
        longest.italic and last.italic,
        # The line number before a line of code may be in another font.
        row[-1].monospaced and all(line.monospaced for line in row[row[0].text.isdigit() :]),
        longest.font,
        longest.rotated,
        longest.level,
        compute_mean_confidence(row),
        longest.order,
    )


def _join_row_text(row: Sequence[TextLine], font_size: float) -> str:
    previous = row[0]
    fragments, has_reversed_pair = [previous.text], False
    for line in row[1:]:
        gap = (line.left - previous.right) / font_size
        if gap > MIN_DOUBLE_SPACE_GAP_EM and not (
            len(line.text) == len(previous.text) == 1 and _is_cjk_boundary(previous, line)
        ):
            separator = "  "
        elif (
            gap > MIN_CJK_SPACE_GAP_EM or gap < -1 or (gap > MIN_SPACE_GAP_EM and not _is_cjk_boundary(previous, line))
        ):
            separator = " "
        else:
            separator = ""
        fragments += separator, line.text
        if line.is_reversed and previous.is_reversed:
            has_reversed_pair = True
        previous = line
    if has_reversed_pair:
        _reorder_reversed_lines(row, fragments)
    return "".join(fragments)


def _reorder_reversed_lines(row: Sequence[TextLine], fragments: list[str]) -> None:
    """Reverse each sequence of reversed lines in `fragments`, in which texts alternate with separators."""
    for is_reversed, group in groupby(range(len(row)), lambda index: row[index].is_reversed):
        if is_reversed:
            indexes = list(group)
            positions = slice(2 * indexes[0], 2 * indexes[-1] + 1)
            fragments[positions] = reversed(fragments[positions])


def _is_cjk_boundary(previous: TextLine, line: TextLine) -> bool:
    return bool(starts_with_cjk(previous.text[-1]) or starts_with_cjk(line.text))


def remove_letter_spacing(text: str) -> str:
    """Remove the spaces inside letter-spaced Chinese words: "总 则" becomes "总则"."""
    if text.isascii() or " " not in text or not _has_space_between_han(text):
        return text
    return _LETTER_SPACED_WORD.sub(lambda match: match[0].replace(" ", ""), text)


def compute_bounding_box(lines: Sequence[TextLine]) -> Box:
    """Return the smallest box that contains all `lines`."""
    left, top, right, bottom = lines[0].left, lines[0].top, lines[0].right, lines[0].bottom
    for line in lines:  # This loop is several times faster than four calls of min() and max().
        if line.left < left:
            left = line.left
        if line.top < top:
            top = line.top
        if line.right > right:
            right = line.right
        if line.bottom > bottom:
            bottom = line.bottom
    return left, top, right, bottom


def compute_mean_confidence(lines: Sequence[TextLine]) -> float | None:
    """Return the mean OCR confidence per character, or None if the lines are not from OCR."""
    if lines[0].confidence is None:
        return None
    return sum((line.confidence or 0) * len(line.text) for line in lines) / sum(len(line.text) for line in lines)
