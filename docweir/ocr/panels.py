"""Detection of panels: text boxes that stand side by side, and that are read one after the other.

Recognised lines have no drawing order, so the evidence is a frame around each box, or labels that repeat in a row.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import inf
from typing import NamedTuple

from docweir.document import Box
from docweir.document.boxes import contains_box
from docweir.layout.lines import Row, TextLine, compute_bounding_box, group_into_rows
from docweir.layout.rulings import Rulings

MIN_FRAME_GAP_EM = 0.4  # The white rulings between shaded cells are narrower.
MIN_LETTER_RATIO = 0.5  # Of the characters in a frame. A shaded column of numbers has fewer.
MIN_COLUMN_GAP_RATIO = 1.2  # A grid of frames is read by columns if they are this much further apart than its rows.
MAX_SIGNATURE_GAP_EM = 5.0  # Between two rows; it leaves room to sign.
MIN_SIGNATURE_ROWS = 2  # With repeated labels.
_LABEL = re.compile(r"[^\d:：]{1,30}(?=[:：])")  # Matches "Title" in "Title: Director".
_PARTY = re.compile(r"[甲乙丙丁](?=方)|(?<=Party)[A-D]|\W")  # "甲方（盖章）" and "乙方(盖章)" are the same label.


class Panel(NamedTuple):
    """The lines of one text box, and the horizontal range in which they are set."""

    lines: list[TextLine]
    left: float
    right: float


PanelGroup = list[Panel]  # Adjacent panels, in reading order.


def select_lines(lines: Sequence[TextLine], box: Box) -> list[TextLine]:
    """Return the lines whose centre is inside `box`."""
    left, top, right, bottom = (2 * side for side in box)
    return [line for line in lines if left < line.left + line.right < right and top < line.top + line.bottom < bottom]


def find_framed_panels(lines: Sequence[TextLine], frames: Sequence[Box]) -> list[PanelGroup]:
    """Return each row of frames that contain text, or each grid of them that is read by columns."""
    contents = {frame: inside for frame in frames if _is_text_box(inside := select_lines(lines, frame))}
    paired = {
        frame
        for first, second in combinations(sorted(contents), 2)
        if _overlaps_vertically(first, second) and second[0] - first[2] > MIN_FRAME_GAP_EM * contents[first][0].size
        for frame in (first, second)
    }
    bands: list[list[Box]] = []
    for frame in sorted(paired, key=lambda frame: (frame[1], frame[0])):
        if any(other != frame and contains_box(other, frame) for other in paired):
            continue
        if bands and any(frame[1] < other[3] for other in bands[-1]):
            bands[-1].append(frame)
        else:
            bands.append([frame])
    groups: list[list[Box]] = []
    for band in map(sorted, bands):
        framed_lines = [line for frame in band for line in contents[frame]]
        _, top, _, bottom = compute_bounding_box(framed_lines)
        # Frames with rows of other text beside them are the shaded columns of a table, or the fields of a form.
        if len(select_lines(lines, (-inf, top, inf, bottom))) - len(framed_lines) > 1:
            continue
        if groups and _continues_columns(groups[-1], band, lines):
            groups[-1] += band
        else:
            groups.append(band)
    return [[Panel(contents[frame], frame[0], frame[2]) for frame in _sort_by_column(group)] for group in groups]


def _is_text_box(lines: list[TextLine]) -> bool:
    text = "".join(line.text for line in lines)
    return len(group_into_rows(lines)) > 1 and sum(map(str.isalpha, text)) > MIN_LETTER_RATIO * len(text)


def _overlaps_vertically(first: Box, second: Box) -> bool:
    return first[1] < (second[1] + second[3]) / 2 < first[3] or second[1] < (first[1] + first[3]) / 2 < second[3]


def _continues_columns(above: list[Box], band: list[Box], lines: Sequence[TextLine]) -> bool:
    """Return True if the frames of `band` are nearer to those `above` than to each other, with no text between."""
    top, bottom = max(frame[3] for frame in above), min(frame[1] for frame in band)
    column_gap = min((right[0] - left[2] for left, right in pairwise(band)), default=0)
    return column_gap > MIN_COLUMN_GAP_RATIO * (bottom - top) and not select_lines(lines, (-inf, top, inf, bottom))


def _sort_by_column(frames: list[Box]) -> list[Box]:
    """Sort `frames` by column, and from top to bottom within a column."""
    columns: list[list[Box]] = []
    for frame in sorted(frames):
        if columns and frame[0] < min(other[2] for other in columns[-1]):
            columns[-1].append(frame)
        else:
            columns.append([frame])
    return [frame for column in columns for frame in sorted(column, key=lambda frame: frame[1])]


def find_signature_panels(lines: Sequence[TextLine], rulings: Rulings) -> Iterator[PanelGroup]:
    """Yield the blocks of the parties to a contract: columns whose rows repeat a label, such as "Title:"."""
    rows = group_into_rows(lines)
    label_lefts = [_find_repeated_label_lefts(row) for row in rows]
    end = 0
    for index, lefts in enumerate(label_lefts):
        if index < end or not lefts:
            continue
        em, y = rows[index][0].size, rows[index][0].bottom
        gutters = [left - em for left in lefts]
        if any(top < y < bottom and rows[index][0].right < x < lefts[0] for x, top, bottom in rulings.vertical):
            continue  # The parties are in the cells of a ruled table.
        first, last = find_row_range(rows, index, end, gutters[0], MAX_SIGNATURE_GAP_EM)
        while last < len(rows) and rows[last][-1].right < gutters[0] and _LABEL.match(rows[last][0].text):
            last += 1  # The first party has more fields than the others.
        end = last
        if sum(map(bool, label_lefts[first:last])) >= MIN_SIGNATURE_ROWS:
            block_lines = [line for row in rows[first:last] for line in row]
            left, _, right, _ = compute_bounding_box(block_lines)
            edges = pairwise([left, *gutters, max(right, gutters[-1] + gutters[0] - left)])
            panels = [Panel(select_lines(block_lines, (x0, -inf, x1, inf)), x0, x1) for x0, x1 in edges]
            yield [panel for panel in panels if panel.lines]


def _find_repeated_label_lefts(row: Row) -> list[float]:
    """Return the left edge of each line that repeats the label with which `row` starts."""
    labels = [(match := _LABEL.match(line.text)) and _PARTY.sub("", match[0].replace(" ", "")) for line in row]
    return [line.left for line, label in zip(row[1:], labels[1:], strict=True) if label and label == labels[0]]


def find_row_range(rows: list[Row], index: int, min_index: int, gutter: float, max_gap_em: float) -> tuple[int, int]:
    """Return the range of the adjacent rows around `index` that leave `gutter` free.

    Rows at either end that have nothing on the right of the gutter are excluded: they are the surrounding text.
    """

    def extend(indexes: range) -> int:
        last = index
        for next_index in indexes:
            above, below = (rows[i][0] for i in sorted((next_index, next_index - indexes.step)))
            row = rows[next_index]
            if below.top - above.bottom > max_gap_em * above.size or any(x.left < gutter < x.right for x in row):
                break
            if row[-1].right > gutter:
                last = next_index
        return last

    return extend(range(index - 1, min_index - 1, -1)), extend(range(index + 1, len(rows))) + 1
