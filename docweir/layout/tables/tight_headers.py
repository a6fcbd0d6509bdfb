"""Detection of tables whose columns are as wide as their names, so that the header reads as one line of words.

Word and browsers fit a table to its contents in this way. The rows below the header show where each name starts.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.layout.lines import Row, TextLine
from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.grid import Grid

MIN_COLUMNS = 3  # One word can start above a column by chance.
MIN_BODY_ROWS = 2
MAX_ROW_GAP_EM = 1.2
MAX_CELL_OFFSET_PT = 1.0  # Between the left edges of the cells of one column.
MAX_NAME_OFFSET_CHARS = 1.5  # The position of a word is estimated from the mean width of a character.


def iter_tight_header_grids(lines: Sequence[TextLine]) -> Iterator[Grid]:
    """Yield the grid of each such table among `lines`, which are in drawing order."""
    for index, header in enumerate(lines):
        if header.bold and (rows := _collect_rows(lines, index)):
            lefts = [cell.left for cell in rows[0]]
            if all(_starts_name(header, x) for x in lefts[1:]):
                xs = [*lefts, max(header.right, *(row[-1].right for row in rows))]
                ys = [header.top, header.bottom, *(row[0].bottom for row in rows)]
                yield Grid(xs, ys, Rulings((), [Ruling(x, ys[0], ys[-1]) for x in xs])).add_rows(ys)


def _collect_rows(lines: Sequence[TextLine], header_index: int) -> list[Row]:
    """Return the rows that follow the line at `header_index`, if they all have their cells at the same positions."""
    header, start = lines[header_index], header_index + 1
    end = start
    while end < len(lines) and not lines[end].bold and lines[end].bottom == lines[start].bottom:
        end += 1
    if (column_count := end - start) < MIN_COLUMNS or abs(lines[start].left - header.left) > MAX_CELL_OFFSET_PT:
        return []
    lefts = [cell.left for cell in lines[start:end]]
    rows: list[Row] = []
    bottom = header.bottom
    for first in range(start, len(lines) - column_count + 1, column_count):
        row = list(lines[first : first + column_count])
        if not (
            -header.size / 2 < row[0].top - bottom < MAX_ROW_GAP_EM * header.size
            and all(abs(cell.left - x) <= MAX_CELL_OFFSET_PT for cell, x in zip(row, lefts, strict=True))
            and all(cell.right < following.left for cell, following in pairwise(row))
        ):
            break
        rows.append(row)
        bottom = row[0].bottom
    return rows if len(rows) >= MIN_BODY_ROWS else []


def _starts_name(header: TextLine, x: float) -> bool:
    """Return True if a capitalised word of `header` starts at about `x`."""
    estimate = len(header.text) * (x - header.left) / (header.right - header.left)
    return any(
        previous == " " and character.isupper() and abs(index - estimate) <= MAX_NAME_OFFSET_CHARS
        for index, (previous, character) in enumerate(pairwise(header.text), 1)
    )
