"""An index of the lines of a page that no table has taken yet."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from docweir.document import Box
from docweir.layout.lines import TextLine


class PageLines:
    """Finds the lines in a box, in time that depends on the number of lines at its height."""

    def __init__(self, lines: list[TextLine]) -> None:
        self._lines = lines
        self._removed_ids: set[int] = set()

    def select(self, box: Box) -> list[TextLine]:
        """Return the lines whose centre is in `box`, from top to bottom."""
        left, right = 2 * box[0], 2 * box[2]
        return [line for line in self._select_at_height(box) if left < line.left + line.right < right]

    def select_overlapping(self, box: Box) -> list[TextLine]:
        """Return the lines whose centre is at the height of `box` and that reach into it, from top to bottom."""
        left, _, right, _ = box
        return [line for line in self._select_at_height(box) if line.left < right and left < line.right]

    def remove(self, lines: Sequence[TextLine]) -> None:
        """Exclude `lines` from all later results."""
        self._removed_ids.update(map(id, lines))

    def exclude_removed(self, lines: list[TextLine]) -> list[TextLine]:
        """Return the `lines` that were not removed, in the same order."""
        return [line for line in lines if id(line) not in self._removed_ids] if self._removed_ids else lines

    def _select_at_height(self, box: Box) -> list[TextLine]:
        lines, doubled_centers = self._index
        start, end = bisect_right(doubled_centers, 2 * box[1]), bisect_left(doubled_centers, 2 * box[3])
        return self.exclude_removed(lines[start:end])

    @cached_property
    def _index(self) -> tuple[list[TextLine], list[float]]:
        lines = sorted(self._lines, key=lambda line: line.top + line.bottom)
        return lines, [line.top + line.bottom for line in lines]
