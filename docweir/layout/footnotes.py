"""The footnotes at the bottom of a column, which are read after the text of the next column."""

import re
from collections.abc import Sequence

from docweir.layout.lines import TextLine
from docweir.layout.rulings import Ruling

MAX_FOOTNOTE_SIZE_RATIO = 0.93  # Of the size of the text above. Footnotes are one or two points smaller.
MIN_BODY_LINES = 3  # Fewer large lines above small ones are a heading.
MAX_SEPARATOR_WIDTH_RATIO = 0.7  # Of the column's width. A longer ruling belongs to a table or a frame.
# Matches the marker of "¹ See", "12 Ibid." or "* Corresponding author".
_FOOTNOTE_START = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹*∗†‡]|\d{1,3}(?: |$)")


def split_footnotes(
    column: list[TextLine], horizontal_rulings: Sequence[Ruling]
) -> tuple[list[TextLine], list[TextLine]]:
    """Split `column`, which is sorted from top to bottom, into its text and its footnotes.

    Footnotes are the lines in a smaller font at the end, if they start with a marker or below a short ruling.
    """
    max_size = column[-1].size / MAX_FOOTNOTE_SIZE_RATIO
    start = len(column)
    while start and column[start - 1].size < max_size:
        start -= 1
    if start < MIN_BODY_LINES or any(line.size < max_size for line in column[start - MIN_BODY_LINES : start]):
        return column, []
    body, footnotes = column[:start], column[start:]
    left, right = min(line.left for line in body), max(line.right for line in body)
    has_separator = any(
        body[-1].bottom < y < footnotes[0].bottom
        and abs(ruling_left - left) < max_size
        and ruling_right - ruling_left < MAX_SEPARATOR_WIDTH_RATIO * (right - left)
        for y, ruling_left, ruling_right in horizontal_rulings
    )
    return (body, footnotes) if has_separator or _FOOTNOTE_START.match(footnotes[0].text) else (column, [])
