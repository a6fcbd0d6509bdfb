"""Merge the cells that contain only a currency sign, a percent sign or a closing parenthesis with their numbers.

Financial tables put these in columns of their own, in order to align the digits. An amount without a sign spans both
columns, so the amounts of one year would start in different columns.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.text.grid_cell import GridCell

AMOUNT_PREFIX = re.compile(r"(?:[A-Z]{1,2})?[$€£¥￥]\(?|RMB")  # $, HK$ or $(
AMOUNT_SUFFIXES = frozenset(("%", ")", ")%", "%)"))
_AMOUNT = re.compile(r"[-–—−(\s]*(?:\.?\d.*)?")  # 1,200, (35 or a dash

_Row = Sequence[GridCell]


def has_affix_cells(rows: Sequence[_Row]) -> bool:
    """Return True if any cell contains only a sign."""
    return any(cell.text in AMOUNT_SUFFIXES or AMOUNT_PREFIX.fullmatch(cell.text) for row in rows for cell in row)


def merge_affix_cells(rows: Sequence[_Row]) -> list[_Row]:
    """Return `rows` with the signs merged. Each cell must have its position, and may be modified.

    A column of signs is kept if it has another value, such as a header of its own.
    """
    # The width of each column of prefixes, by the column of its amounts.
    prefix_widths = {right.column: left.column_span for left, right in _iter_pairs(rows) if _is_prefixed(left, right)}
    suffix_columns = {right.column for left, right in _iter_pairs(rows) if _is_suffixed(left, right)}
    for left, right in _iter_pairs(rows):
        if left.column_span <= prefix_widths.get(right.column, 0) and not _is_mergeable_prefix(left, right):
            del prefix_widths[right.column]
        if right.column_span == 1 and right.text and right.text not in AMOUNT_SUFFIXES:
            suffix_columns.discard(right.column)
    return [_merge_row(row, prefix_widths, suffix_columns) for row in rows]


def _iter_pairs(rows: Sequence[_Row]) -> Iterator[tuple[GridCell, GridCell]]:
    return (pair for row in rows for pair in pairwise(row) if _is_adjacent(*pair))


def _is_adjacent(left: GridCell, right: GridCell) -> bool:
    return left.column + left.column_span == right.column


def _is_prefixed(left: GridCell, right: GridCell) -> bool:
    return bool(right.text and AMOUNT_PREFIX.fullmatch(left.text) and _AMOUNT.fullmatch(right.text))


def _is_suffixed(left: GridCell, right: GridCell) -> bool:
    return right.text in AMOUNT_SUFFIXES and left.text[-1:] in set("0123456789—") and left.row_span == right.row_span


def _is_mergeable_prefix(left: GridCell, right: GridCell) -> bool:
    return left.row_span == right.row_span and (not left.text or not right.text or _is_prefixed(left, right))


def _merge_row(row: _Row, prefix_widths: dict[int, int], suffix_columns: set[int]) -> _Row:
    merged_row = [*row[:1]]
    for cell in row[1:]:
        left = merged_row[-1]
        width = prefix_widths.get(cell.column, 0) if _is_adjacent(left, cell) else 0
        if left.column_span <= width or (cell.column in suffix_columns and _is_suffixed(left, cell)):
            left.text += cell.text
            left.column_span += cell.column_span
            continue
        if left.row_span == cell.row_span:  # A wider cell on the left cedes the column of prefixes.
            left.column_span -= width
            cell.column -= width
            cell.column_span += width
        merged_row.append(cell)
    return merged_row
