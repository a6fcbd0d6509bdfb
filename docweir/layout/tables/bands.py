"""Bands: the text between two horizontal edges that have the same ends. An edge is a ruling or the side of a fill."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from statistics import median
from typing import NamedTuple

from docweir.document import Box
from docweir.layout.captions import is_caption, is_note
from docweir.layout.lines import TextLine, get_bottom, get_top
from docweir.layout.rulings import Ruling
from docweir.layout.tables.grid import MAX_END_OFFSET_PT, MIN_CELL_SIZE_PT, group_by_ends
from docweir.layout.tables.page_lines import PageLines
from docweir.layout.tables.undrawn import MAX_LEADING_EM, TextRange, find_text_ranges, split_into_strips

MIN_TABLE_WIDTH_PT = 80.0
MAX_HEADER_LINES = 4
MAX_LABEL_LINES = 2  # In a band that spans all columns. More are a paragraph between two tables.
MAX_SIZE_RATIO = 1.2  # Between the font sizes of a table. Larger text is a heading.
MAX_HEADER_SIZE_RATIO = 1.4
MAX_PADDING_EM = 3.0  # Between an edge and the text of a row.
MAX_CAPTION_DISTANCE_PT = 40.0


class Stack(NamedTuple):
    """Horizontal edges with the same ends."""

    left: float
    right: float
    ys: list[float]


class Band(NamedTuple):
    """The text between two heights of a stack."""

    top: float
    bottom: float
    lines: list[TextLine]  # From top to bottom.
    ranges: list[TextRange]

    @property
    def padding(self) -> float:
        """Return the white space above and below the text."""
        return self.lines[0].top - self.top + self.bottom - self.lines[-1].bottom

    @property
    def is_bold(self) -> bool:
        """Return True if all lines are bold."""
        return all(line.bold for line in self.lines)


def create_band(top: float, bottom: float, lines: list[TextLine]) -> Band:
    """Return the band of `lines`, which are sorted from top to bottom."""
    return Band(top, bottom, lines, find_text_ranges(lines))


def iter_stacks(edges: Sequence[Ruling]) -> Iterator[Stack]:
    """Yield each set of at least two `edges` with the same ends."""
    for stack in group_by_ends([edge for edge in edges if edge.end - edge.start >= MIN_TABLE_WIDTH_PT], 2):
        ys: list[float] = []
        for y, _, _ in stack:
            if not ys or y - ys[-1] > MIN_CELL_SIZE_PT:
                ys.append(y)
        if len(ys) > 1:
            yield Stack(min(edge.start for edge in stack), max(edge.end for edge in stack), ys)


def group_bands(stack: Stack, lines: PageLines) -> list[list[Band]]:
    """Return each sequence of bands that can be one table. Captions, prose and gaps are between the sequences."""
    groups: list[list[Band]] = []
    is_open = False
    for top, bottom in pairwise(stack.ys):
        band = create_band(top, bottom, lines.select_overlapping((stack.left, top, stack.right, bottom)))
        if not band.lines:  # A gap that is lower than a line separates two stripes of one table.
            is_open = is_open and bottom - top < groups[-1][-1].lines[0].size
        elif not _is_table_text(band, stack):
            is_open = False
        elif is_open and _continues_table(groups[-1], band):
            groups[-1].append(band)
        else:
            groups.append([band])
            is_open = True
    return groups


def _is_table_text(band: Band, stack: Stack) -> bool:
    """Return True if the text of `band` is within the ends of `stack`, starts near its top and is not a caption."""
    first, last = band.lines[0].text, band.lines[-1].text
    return (
        band.ranges[0][0] > stack.left - MAX_END_OFFSET_PT
        and band.ranges[-1][1] < stack.right + MAX_END_OFFSET_PT
        and band.lines[0].top - band.top < MAX_PADDING_EM * band.lines[0].size
        and not (len(band.ranges) == 1 and (is_caption(first) or is_note(first) or is_caption(last)))
    )


def _continues_table(bands: Sequence[Band], band: Band) -> bool:
    """Return True if `band` has the columns of the `bands` above it, or is a label across them."""
    previous, size = bands[-1], band.lines[0].size
    if size > MAX_SIZE_RATIO * max(line.size for line in previous.lines):
        return False
    reference = bands[0] if len(previous.ranges) == 1 else previous
    if len(reference.ranges) == 1:  # The bands above are one column, or a title.
        return len(band.ranges) == 1
    overlap_counts = _count_overlaps(band, reference)
    if len(band.ranges) > 1:
        if overlap_counts[0] > 1 and band.padding > previous.padding + size:  # A note, above the ruling of a footer.
            return False
        return 2 * overlap_counts.count(1) >= len(overlap_counts) or max(overlap_counts) <= 1
    is_compact = band.padding < previous.padding + size
    return is_compact and (overlap_counts[0] <= 1 or len(band.lines) <= MAX_LABEL_LINES)


def _count_overlaps(band: Band, other: Band) -> list[int]:
    """Return how many ranges of `other` each range of `band` overlaps."""
    return [sum(start < right and left < end for start, end in other.ranges) for left, right in band.ranges]


def find_open_header(stack: Stack, bands: Sequence[Band], lines: PageLines) -> Band | None:
    """Return the header above the first edge of a table that has no edge at its top."""
    first = bands[0]
    if first.is_bold:
        return None
    size = first.lines[0].size
    top = max([y for y in stack.ys if y < first.top], default=-inf)
    top = max(top, first.top - 2 * MAX_HEADER_LINES * size)
    header_lines: list[TextLine] = []
    edge, max_gap = first.top, _measure_median_padding(bands) / 2 + MAX_LEADING_EM * size
    for strip in reversed(split_into_strips(lines.select_overlapping((stack.left, top, stack.right, first.top)))):
        if edge - strip.bottom > max_gap or (header_lines and strip.lines[0].bold != header_lines[0].bold):
            break
        header_lines[:0] = strip.lines
        edge, max_gap = strip.top, MAX_LEADING_EM * size
    if not header_lines or any(line.size > MAX_HEADER_SIZE_RATIO * size for line in header_lines):
        return None
    header = create_band(edge, first.top, header_lines)
    column_count = max(len(band.ranges) for band in bands)
    is_header = (
        len(header.ranges) >= max(2, column_count - 1)
        and (header.is_bold or column_count > 1)
        and _is_table_text(header, stack)
        and max(*_count_overlaps(first, header), *_count_overlaps(header, first)) <= 1
    )
    return header if is_header else None


def find_open_rows(stack: Stack, bands: Sequence[Band], xs: Sequence[float], lines: PageLines) -> Band | None:
    """Return the rows below the last edge of a table that has no edge at its bottom. `xs` are its column edges."""
    top, size, padding = bands[-1].bottom, bands[-1].lines[0].size, _measure_median_padding(bands)
    bottom = min([y for y in stack.ys if y > top + size], default=inf)
    is_worksheet = len(bands) > 1 and all(len(band.ranges) == 1 for band in bands[1:])
    rows: list[TextLine] = []
    pending: list[TextLine] = []  # Lines in the first column only, which may be the text after the table.
    edge, max_gap = top, padding / 2 + MAX_LEADING_EM * size
    for strip in split_into_strips(lines.select_overlapping((stack.left, top, stack.right, bottom))):
        gap = strip.top - edge
        if gap > max_gap or not all(_fits_column(line, xs, size) for line in strip.lines):
            break
        pending += strip.lines
        is_wrapped = bool(rows) and gap < min(padding, MAX_LEADING_EM * size)
        if is_worksheet or is_wrapped or any(line.left > xs[1] for line in strip.lines):
            rows += pending
            pending = []
        edge, max_gap = strip.bottom, padding + MAX_LEADING_EM * size
    if not rows:
        return None
    band = create_band(top, max(map(get_bottom, rows)), sorted(rows, key=get_top))
    return band if is_worksheet or len(band.ranges) > 1 else None


def _measure_median_padding(bands: Sequence[Band]) -> float:
    return max(0, median(band.padding for band in bands))


def _fits_column(line: TextLine, xs: Sequence[float], size: float) -> bool:
    """Return True if `line` can be a cell of a table with the column edges `xs` and the font `size`."""
    return (
        xs[0] - MAX_END_OFFSET_PT < line.left
        and line.right < xs[-1] + MAX_END_OFFSET_PT
        and size / MAX_SIZE_RATIO < line.size < MAX_SIZE_RATIO * size
        and not any(line.left < x < line.right for x in xs[1:-1])
        and not (is_caption(line.text) or is_note(line.text))
    )


def has_table_caption(box: Box, lines: PageLines) -> bool:
    """Return True if the caption of a table is directly above or below `box`."""
    left, top, right, bottom = box
    return any(
        is_caption(line.text) and line.text[0] in "Tt表附续"
        for start, end in ((top - MAX_CAPTION_DISTANCE_PT, top), (bottom, bottom + MAX_CAPTION_DISTANCE_PT))
        for line in lines.select_overlapping((left, start, right, end))
    )
