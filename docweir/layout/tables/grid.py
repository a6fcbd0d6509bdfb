"""Grids: the column edges, row edges and cell borders that a set of rulings implies."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from docweir.document import Box
from docweir.layout.lines import TextLine
from docweir.layout.rulings import Ruling, Rulings, to_coordinate_arrays

CONTACT_TOLERANCE_PT = 3.0
MIN_CELL_SIZE_PT = 4.5  # Rulings that are closer than this are one double line.
MAX_END_OFFSET_PT = 4.0  # Between the ends of two parallel rulings of one table.
MAX_CELLS = 20_000

# For each edge of a grid in one direction, and each cell along that edge: True if the border is drawn.
Borders = list[list[bool]]


class Grid(NamedTuple):
    """The column edges and row edges of a table, and the rulings that separate its cells."""

    xs: list[float]
    ys: list[float]
    rulings: Rulings

    @property
    def box(self) -> Box:
        """Return the outer edges."""
        return self.xs[0], self.ys[0], self.xs[-1], self.ys[-1]

    def add_rows(self, ys: Sequence[float]) -> "Grid":
        """Return the grid with a ruling across its whole width at each of `ys`."""
        horizontal = sorted([*self.rulings.horizontal, *(Ruling(y, self.xs[0], self.xs[-1]) for y in ys)])
        return Grid(self.xs, sorted({*self.ys, *ys}), Rulings(horizontal, self.rulings.vertical))

    def add_columns(self, xs: Sequence[float]) -> "Grid":
        """Return the grid with an edge at each of `xs`. It has no ruling, so text that crosses it spans columns."""
        return self._replace(xs=sorted({*self.xs, *xs}))


def group_by_row(lines: Sequence[TextLine], ys: Sequence[float]) -> list[list[TextLine]]:
    """Return the `lines` whose centre is in each row. `ys` are the row edges."""
    rows: list[list[TextLine]] = [[] for _ in ys[1:]]
    for line in lines:
        rows[bisect_right(ys, (line.top + line.bottom) / 2, 1, len(rows)) - 1].append(line)
    return rows


def group_by_ends(rulings: Sequence[Ruling], min_count: int) -> list[list[Ruling]]:
    """Return each set of at least `min_count` parallel `rulings` with nearly the same ends, sorted by position."""
    if len(rulings) < min_count:
        return []
    return [
        sorted(same_ends)
        for same_start in _iter_clusters(rulings, attrgetter("start"), min_count)
        for same_ends in _iter_clusters(same_start, attrgetter("end"), min_count)
    ]


def _iter_clusters(rulings: Sequence[Ruling], key: Callable[[Ruling], float], min_count: int) -> Iterator[list[Ruling]]:
    """Yield each sequence of at least `min_count` `rulings` in which `key` is nearly the same."""
    ordered = sorted(rulings, key=key)
    values = list(map(key, ordered))
    starts = [index for index in range(1, len(values)) if values[index] - values[index - 1] > MAX_END_OFFSET_PT]
    return (ordered[start:end] for start, end in pairwise([0, *starts, len(values)]) if end - start >= min_count)


def iter_grids(rulings: Rulings) -> Iterator[Grid]:
    """Yield the grid of each set of connected rulings that has at least two columns."""
    for component in _iter_connected_rulings(rulings):
        xs = _find_edges(component.vertical, component.horizontal)
        ys = _find_edges(component.horizontal, component.vertical)
        if len(xs) > 2 and len(ys) > 1 and len(xs) * len(ys) <= MAX_CELLS:
            yield Grid(xs, ys, component)


def _iter_connected_rulings(rulings: Rulings) -> Iterator[Rulings]:
    """Yield the connected components of the graph in which horizontal and vertical rulings touch."""
    if len(rulings.horizontal) < 2 or not rulings.vertical:
        return
    y, left, right = to_coordinate_arrays(rulings.horizontal)[:, :, None]
    x, top, bottom = to_coordinate_arrays(rulings.vertical)
    adjacency = (
        (left - CONTACT_TOLERANCE_PT <= x)
        & (x <= right + CONTACT_TOLERANCE_PT)
        & (top - CONTACT_TOLERANCE_PT <= y)
        & (y <= bottom + CONTACT_TOLERANCE_PT)
    )
    unvisited = adjacency.any(axis=1)
    while np.count_nonzero(unvisited):
        vertical = adjacency[unvisited.argmax()]
        while np.count_nonzero(expanded := (horizontal := adjacency @ vertical) @ adjacency) > np.count_nonzero(
            vertical
        ):
            vertical = expanded
        unvisited &= ~horizontal
        yield Rulings(
            list(compress(rulings.horizontal, horizontal.tolist())), list(compress(rulings.vertical, vertical.tolist()))
        )


def _find_edges(parallel: Sequence[Ruling], crossing: Sequence[Ruling]) -> list[float]:
    """Return the grid edges in one direction. A table without outer borders ends where the `crossing` rulings end."""
    _, starts, ends = zip(*crossing, strict=True)
    edges: list[float] = []
    for position in sorted([min(starts), *[ruling.position for ruling in parallel], max(ends)]):
        if not edges or position - edges[-1] > MIN_CELL_SIZE_PT:
            edges.append(position)
    return edges


def find_drawn_borders(rulings: Sequence[Ruling], edges: list[float], crossing_edges: list[float]) -> Borders:
    """Return which cell borders `rulings` draw. A border counts as drawn if a ruling covers its centre."""
    centers = [(start + end) / 2 for start, end in pairwise(crossing_edges)]
    borders = [[False] * len(centers) for _ in edges]
    for position, start, end in rulings:
        first, last = bisect_left(centers, start), bisect_right(centers, end)
        borders[bisect_right(edges, position, 1) - 1][first:last] = [True] * (last - first)
    return borders
