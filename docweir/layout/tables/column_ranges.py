"""The columns of a table that has no grid, inferred from the horizontal extent of its cells."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from docweir.layout.lines import Row, TextLine


class ColumnRanges:
    """The horizontal extent of each column of a table.

    Rows with the most cells are added first, so that a cell that spans several columns does not merge them.
    `label_rows` define no column, but two columns in which one of these rows has cells are never merged.
    """

    def __init__(self, rows: Sequence[Row], label_rows: Sequence[Row] = ()) -> None:
        self.lefts: list[float] = []
        self.rights: list[float] = []
        lefts, rights = self.lefts, self.rights
        for row in sorted(rows, key=len, reverse=True):
            for cell in row:
                first, last = bisect_right(rights, cell.left), bisect_left(lefts, cell.right) - 1
                if first > last:
                    lefts.insert(first, cell.left)
                    rights.insert(first, cell.right)
                elif first == last and (len(row) > 1 or not first):
                    if cell.left < lefts[first]:
                        lefts[first] = cell.left
                    if cell.right > rights[first]:
                        rights[first] = cell.right
        if not any(len(row) == len(lefts) for row in rows) and lefts:
            self._merge_split_columns([*rows, *label_rows])

    def __len__(self) -> int:
        return len(self.lefts)

    def find_span(self, cell: TextLine) -> tuple[int, int]:
        """Return the indexes of the first and last column that `cell` overlaps. If there is none, first > last."""
        return bisect_right(self.rights, cell.left), bisect_left(self.lefts, cell.right) - 1

    def find_column(self, cell: TextLine) -> int:
        """Return the index of the first column that `cell` overlaps, or else of the nearest one."""
        first = bisect_right(self.rights, cell.left)
        if first == len(self.rights):
            return first - 1
        is_previous_nearer = first > 0 and cell.left - self.rights[first - 1] < self.lefts[first] - cell.right
        return first - is_previous_nearer

    def get_center(self, first: int, last: int) -> float:
        """Return the x coordinate of the centre of the columns from `first` to `last`."""
        return (self.lefts[first] + self.rights[last]) / 2

    def _merge_split_columns(self, rows: Sequence[Row]) -> None:
        """Merge adjacent columns that share no row, such as a left-aligned header and its right-aligned numbers."""
        filled_rows: list[set[int]] = [set() for _ in self.lefts]
        for row_index, row in enumerate(rows):
            for cell in row:
                filled_rows[self.find_column(cell)].add(row_index)
        while gaps := [
            (self.lefts[column + 1] - self.rights[column], column)
            for column, (left, right) in enumerate(pairwise(filled_rows))
            if left.isdisjoint(right)
            and (
                min(len(left), len(right)) <= max(2, len(rows) // 4)
                or self.lefts[column + 1] - self.rights[column] < rows[0][0].size
            )
        ]:
            _, column = min(gaps)
            filled_rows[column] |= filled_rows.pop(column + 1)
            del self.lefts[column + 1], self.rights[column]
