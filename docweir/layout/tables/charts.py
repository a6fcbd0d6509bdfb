"""Recognition of a chart, whose grid lines and bars would otherwise be the rulings of a table."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import isclose
from operator import attrgetter

from docweir.document import Block, Box
from docweir.layout.captions import is_caption, is_note
from docweir.layout.lines import TextLine, get_left
from docweir.layout.rulings import Ruling
from docweir.layout.tables.bands import iter_stacks
from docweir.layout.tables.cells import build_label_block
from docweir.layout.tables.grid import Grid
from docweir.layout.tables.page_lines import PageLines

MAX_TICK_DISTANCE_PT = 30.0  # From the left side of the plot area to the centre of a tick label.
MAX_TICK_OFFSET_PT = 15.0  # Beyond the other sides.
MAX_GRID_LINE_OFFSET_EM = 0.35  # From a grid line to the centre of its label.
MIN_TICKS = 3
MAX_LABEL_CHARS = 60  # A longer line is prose.

# Matches the number in "1,500", "−0.5", "$20" or "40%", but not a year, which also labels the rows of tables.
_TICK_LABEL = re.compile(r"(?!(?:19|20)\d[1-9]$)[$€£¥]?([-−]?\d[\d,]*(?:\.\d+)?)[%kKM]?")


def extract_chart_labels(grids: Sequence[Grid], horizontal: Sequence[Ruling], lines: PageLines) -> list[Block]:
    """Remove the labels of each chart from `lines`, and return them as one paragraph for each chart.

    The labels keep their drawing order, in which the values of a series are together.
    A chart is one of the `grids`, or a set of `horizontal` grid lines, that has a value axis.
    """
    boxes = [grid.box for grid in grids if _has_value_axis(grid.box, lines)]
    for left, right, ys in iter_stacks(horizontal):
        box = left, ys[0], right, ys[-1]
        ticks = _select_left_labels(box, lines) if len(ys) >= MIN_TICKS else []
        if _is_scale(ticks) and sum(_is_on_grid_line(tick, ys) for tick in ticks) >= MIN_TICKS:
            boxes.append((left, ticks[-1].top, right, ticks[0].bottom))
    blocks = []
    for left, top, right, bottom in boxes:
        area = left - MAX_TICK_DISTANCE_PT, top - MAX_TICK_OFFSET_PT / 2, right, bottom + MAX_TICK_OFFSET_PT
        if labels := sorted(filter(_is_label, lines.select(area)), key=attrgetter("order")):
            lines.remove(labels)
            blocks.append(build_label_block(" ".join([line.text for line in labels]), labels))
    return blocks


def _is_label(line: TextLine) -> bool:
    return not (line.rotated or len(line.text) > MAX_LABEL_CHARS or is_caption(line.text) or is_note(line.text))


def _has_value_axis(box: Box, lines: PageLines) -> bool:
    """Return True if numbers rise in equal steps up the left side of `box`, or along its bottom from its corner."""
    left, _, right, bottom = box
    if _is_scale(_select_left_labels(box, lines)):
        return True
    margin = MAX_TICK_OFFSET_PT
    below = sorted(lines.select((left - margin, bottom, right + margin, bottom + margin)), key=get_left)
    return _is_scale(below) and below[0].left < left


def _select_left_labels(box: Box, lines: PageLines) -> list[TextLine]:
    """Return the lines just left of `box`, from bottom to top."""
    left, top, _, bottom = box
    return lines.select((left - MAX_TICK_DISTANCE_PT, top - MAX_TICK_OFFSET_PT, left, bottom + MAX_TICK_OFFSET_PT))[
        ::-1
    ]


def _is_on_grid_line(label: TextLine, ys: Sequence[float]) -> bool:
    return any(abs((label.top + label.bottom) / 2 - y) < MAX_GRID_LINE_OFFSET_EM * label.size for y in ys)


def _is_scale(labels: Sequence[TextLine]) -> bool:
    """Return True if the numbers among `labels` increase in equal steps."""
    if len(labels) < MIN_TICKS:
        return False
    matches = filter(None, (_TICK_LABEL.fullmatch(label.text) for label in labels))
    values = [float(match[1].replace(",", "").replace("−", "-")) for match in matches]
    steps = [second - first for first, second in pairwise(values)]
    return len(values) >= MIN_TICKS and all(step > 0 and isclose(step, steps[0]) for step in steps)
