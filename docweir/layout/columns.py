"""Reading order: a page is split recursively at its gutters into regions, each of which is read from top to bottom.

A gutter is the white space between two columns, represented by an x coordinate. A table is represented by a
placeholder line with empty text.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from docweir.layout.captions import is_caption
from docweir.layout.footnotes import split_footnotes
from docweir.layout.index_columns import find_index_gutters
from docweir.layout.lines import TextLine, get_left, get_right, get_top
from docweir.layout.rulings import Ruling
from docweir.layout.sides import are_drawn_sequentially, compute_aligned_ratio, find_band_starts, split_at_side_headings
from docweir.layout.tables.statements import is_table_gutter

MIN_PROSE_WIDTH_EM = 9.0  # A shorter line may be a table cell or a label.
MIN_PROSE_LINES = 3
GUTTER_OFFSET_EM = 0.5  # The distance from the edge of a column at which a gutter is tried.
MAX_GUTTER_CANDIDATES = 4
MAX_SPLIT_DEPTH = 6
MAX_LABEL_WIDTH_EM = 3.0  # A bullet or an item number hangs at most this far before its text.
MAX_LABEL_CROSSING_RATIO = 0.25  # If more lines reach the labels, those are the last words of the left column.
MIN_RULING_OVERHANG = 20.0  # Points on each side of a gutter. The ruling of one column may protrude a little.
RULING_TOLERANCE = 2.0  # Points by which the box of a line may overlap the ruling above it.
MIN_BAND_PROSE_RATIO = 0.15  # A wide table has a few long cells.
MAX_PANEL_TITLE_HEIGHT_RATIO = 0.35  # If prose fills less of the height, it is the titles of the charts below it.
MIN_SIDEBAR_WIDTH_EM = 7.2  # Narrower text beside prose is its labels or its amounts.
MIN_ALIGNED_RATIO = 0.7  # If this many lines are at the heights of the other side's, the sides form rows.
MAX_LAST_COLUMN_RATIO = 0.3  # Of the lines of the first column, for the few lines at the end of a text.
# Text is wrapped if many lines are nearly as wide as the widest, by their count or by their ratio.
MIN_WRAPPED_WIDTH_RATIO, MIN_WRAPPED_LINES, MIN_WRAPPED_LINE_RATIO = 0.7, 8, 0.3
MIN_PARAGRAPH_GAP_EM = 0.7
MIN_ALIGNED_PARAGRAPH_RATIO = 0.8  # The paragraphs of two columns start at the same height only by chance.
MAX_PARAGRAPH_START_RATIO = 0.8  # If more lines follow a gap, the text is double-spaced.


class Region(Struct, frozen=True):
    """Lines that are read from top to bottom."""

    lines: list[TextLine]
    is_column: bool = False  # True if there is other text beside it.


def split_into_regions(region: Region, horizontal_rulings: Sequence[Ruling], depth: int = 0) -> Iterator[Region]:
    """Yield the columns and the full-width parts of `region` in reading order."""
    for gutter, is_index in _iter_gutters(region.lines) if depth < MAX_SPLIT_DEPTH else ():
        if len(parts := _split_at_gutter(region, gutter, horizontal_rulings, is_index=is_index)) > 1:
            for part in parts:
                yield from split_into_regions(part, horizontal_rulings, depth + 1)
            return
    yield region


def _iter_gutters(lines: list[TextLine]) -> Iterator[tuple[float, bool]]:
    """Yield the candidate gutters, best first, each with True if it separates the columns of an index."""
    if len(lines) < MIN_PROSE_LINES:
        return
    min_right, max_left = min(map(get_right, lines)), max(map(get_left, lines))
    if min_right <= max_left:  # A gutter has a whole line on each side.
        yield from ((gutter, True) for gutter in find_index_gutters(lines))
        yield from ((x, False) for x in _find_gutters(lines, min_right, max_left) if min_right <= x <= max_left)


def _select_prose(lines: list[TextLine]) -> list[TextLine]:
    return [
        line
        for line in lines
        if line.right - line.left > MIN_PROSE_WIDTH_EM * line.size
        and len(line.text) > MIN_PROSE_WIDTH_EM
        and "...." not in line.text
    ]


def _select_tables(lines: list[TextLine]) -> list[TextLine]:
    return [line for line in lines if not line.text]


def _find_gutters(lines: list[TextLine], min_right: float, max_left: float) -> list[float]:
    """Return candidate gutters, best first: edges that many prose lines share, with other text beyond them.

    `min_right` is the smallest right edge of `lines`, and `max_left` their largest left edge.
    """
    prose = _select_prose(lines)
    if len(prose) < MIN_PROSE_LINES:
        return []
    font_size = prose[len(prose) // 2].size
    offset = GUTTER_OFFSET_EM * font_size
    min_left = min_right + MAX_LABEL_WIDTH_EM * font_size
    max_right = max_left - font_size
    edges = [round(line.left - offset) for line in prose if line.left > min_left]
    edges += [round(line.right + offset) for line in prose if line.right < max_right]
    common_edges = Counter(edges).most_common() if len(edges) >= MIN_PROSE_LINES else []
    gutters: list[float] = [x for x, count in common_edges[:MAX_GUTTER_CANDIDATES] if count >= MIN_PROSE_LINES]
    # Centred or ragged text, and a table beside prose, share no edge. So also try just left of the right-hand content.
    prose_end = min(map(get_right, prose))
    if right_side_starts := [line.left for line in prose + _select_tables(lines) if line.left > prose_end]:
        right_start = min(right_side_starts)
        left_end = max(line.right for line in prose if line.right < right_start)
        gutters.append(round(right_start - offset))
        if right_start - left_end > MIN_PROSE_WIDTH_EM * font_size:  # A title may protrude into so wide a gap.
            gutters.append(round(left_end + offset))
    gutters = list(dict.fromkeys(_shift_before_labels(x, lines) for x in gutters))
    if len(gutters) < 2:
        return gutters
    # The fewer lines cross a candidate, the more likely it is the gutter rather than an indent beside it.
    return sorted(gutters, key=lambda x: len([line for line in lines if line.left < x < line.right]))


def _shift_before_labels(gutter: float, lines: list[TextLine]) -> float:
    """Move `gutter` to the left of the bullets and numbers that hang before the right column, as they belong to it."""
    labels = [
        line
        for line in lines
        if gutter - MAX_LABEL_WIDTH_EM * line.size < line.left and line.right < gutter + line.size
    ]
    if not labels:
        return gutter
    shifted = min(map(get_left, labels)) - 1
    crossing_count = len([line for line in lines if line.left < shifted < line.right <= gutter])
    return shifted if crossing_count <= MAX_LABEL_CROSSING_RATIO * len(labels) else gutter


def _split_at_gutter(
    region: Region, gutter: float, horizontal_rulings: Sequence[Ruling], *, is_index: bool
) -> list[Region]:
    parts = [Region([], region.is_column)]
    for section, crossing_lines in _iter_sections(region.lines, gutter, horizontal_rulings):
        if len(section) <= MIN_PROSE_LINES or max(map(get_right, section)) <= gutter:
            parts[-1].lines.extend(section + crossing_lines)
            continue
        start, end = _find_column_range(section, gutter, is_index=is_index)
        left, right = _split_sides(section[start:end], gutter)
        if left and right and (is_index or _are_columns(left, right)):
            if _are_panel_titles(section[start:end], section[end:], gutter):
                end = len(section)
                left, right = _split_sides(section[start:], gutter)
            columns = _order_columns(left, right, horizontal_rulings)
        else:
            columns = split_at_side_headings(left, right) if left and _is_wrapped_text(right) else []
        if columns:
            parts[-1].lines.extend(section[:start])
            parts += [Region(lines, is_column=True) for lines in columns]
            parts.append(Region(section[end:], region.is_column))
        else:
            parts[-1].lines.extend(section)
        parts[-1].lines.extend(crossing_lines)
    return [part for part in parts if part.lines]


def _split_sides(lines: list[TextLine], gutter: float) -> tuple[list[TextLine], list[TextLine]]:
    return [line for line in lines if line.right <= gutter], [line for line in lines if line.right > gutter]


def _order_columns(
    left: list[TextLine], right: list[TextLine], horizontal_rulings: Sequence[Ruling]
) -> list[list[TextLine]]:
    """Return the parts of two columns in reading order: a caption above both, their text, and then their footnotes."""
    above_count = bisect_left(right, left[0].top - left[0].size, key=get_top)
    is_caption_above = (
        0 < above_count < len(right) and is_caption(right[0].text) and find_band_starts(right)[1:2] == [above_count]
    )
    caption = right[:above_count] if is_caption_above else []
    right = right[len(caption) :]
    left, left_footnotes = split_footnotes(left, horizontal_rulings)
    right, right_footnotes = split_footnotes(right, horizontal_rulings) if left_footnotes else (right, [])
    return [caption, left, right, left_footnotes, right_footnotes]


def _iter_sections(
    lines: list[TextLine], gutter: float, horizontal_rulings: Sequence[Ruling]
) -> Iterator[tuple[list[TextLine], list[TextLine]]]:
    """Yield each run of lines that do not cross `gutter`, with the crossing lines that end it.

    A ruling across the gutter also ends a section.
    """
    ruling_ys = [
        y
        for y, start, end in reversed(horizontal_rulings)
        if gutter - start > MIN_RULING_OVERHANG and end - gutter > MIN_RULING_OVERHANG
    ]
    section: list[TextLine] = []
    crossing_lines: list[TextLine] = []
    for line in sorted(lines, key=get_top):
        while ruling_ys and ruling_ys[-1] < line.top + RULING_TOLERANCE:
            ruling_ys.pop()
            yield section, crossing_lines
            section, crossing_lines = [], []
        if line.left < gutter < line.right:
            crossing_lines.append(line)
            continue
        if crossing_lines:
            yield section, crossing_lines
            section, crossing_lines = [], []
        section.append(line)
    yield section, crossing_lines


def _find_column_range(section: list[TextLine], gutter: float, *, is_index: bool) -> tuple[int, int]:
    """Return the index range of `section` without the bands at either end that have no prose.

    Such a band is a list of authors, a wide table or a running header.
    """
    bands = list(pairwise([*find_band_starts(section), len(section)]))
    if is_index:  # A running header or a footer has a line on each side at most.
        column_bands = [(start, end) for start, end in bands if end - start > 2]
    else:
        column_bands = [
            (start, end) for start, end in bands if end - start > 1 and _is_column_band(section[start:end], gutter)
        ]
    if not column_bands:
        return 0, 0
    start, end = column_bands[0][0], column_bands[-1][1]
    return start + 2 if _is_split_line(section[start], section[start + 1], gutter) else start, end


def _is_split_line(first: TextLine, second: TextLine, gutter: float) -> bool:
    """Return True if two lines are the parts of a full-width line, such as a byline, that has a space at `gutter`."""
    left, right = sorted((first, second), key=get_left)
    is_adjacent = left.right <= gutter <= right.left < left.right + left.size
    return is_adjacent and abs(left.bottom - right.bottom) < 1 and right.order == left.order + 1


def _are_panel_titles(titles: list[TextLine], below: list[TextLine], gutter: float) -> bool:
    """Return True if the lines `below` are the labels of a chart on each side of `gutter`, and not rows of a table."""
    left, right = _split_sides(below, gutter)
    top = titles[0].top
    return (
        min(len(left), len(right)) >= MIN_PROSE_LINES
        and titles[-1].bottom - top < MAX_PANEL_TITLE_HEIGHT_RATIO * (below[-1].bottom - top)
        and compute_aligned_ratio(*sorted((left, right), key=len)) < MIN_ALIGNED_RATIO
    )


def _is_column_band(band: list[TextLine], gutter: float) -> bool:
    """Return True if `band` has enough prose, or lies on one side of `gutter`."""
    prose_count = len(_select_prose(band)) + len(_select_tables(band))
    if prose_count >= MIN_PROSE_LINES and prose_count > MIN_BAND_PROSE_RATIO * len(band):
        return True
    return len({line.right > gutter for line in band}) == 1


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Return True if the two sides of a gutter are read one after the other, rather than row by row."""
    if min(left[-1].bottom, right[-1].bottom) <= max(left[0].top, right[0].top) or is_table_gutter(left, right):
        return False
    is_left_wrapped, is_right_wrapped = _is_wrapped_text(left), _is_wrapped_text(right)
    if is_left_wrapped and is_right_wrapped:
        return are_drawn_sequentially(left, right) or not _has_aligned_paragraphs(left, right)
    if not (is_left_wrapped or is_right_wrapped):
        return False
    # Other text beside prose is a column or a sidebar if it is wide and not aligned with the rows of the prose.
    column, other = (left, right) if is_left_wrapped else (right, left)
    if max(map(get_right, other)) - min(map(get_left, other)) < MIN_SIDEBAR_WIDTH_EM * other[0].size:
        return False
    other_prose = _select_prose(other)
    if len(other_prose) + 2 * len(_select_tables(other)) >= 2 and are_drawn_sequentially(left, right):
        return True
    is_short_last_column = is_left_wrapped and bool(other_prose) and len(other) < MAX_LAST_COLUMN_RATIO * len(column)
    return is_short_last_column or compute_aligned_ratio(other, column) < MIN_ALIGNED_RATIO


def _is_wrapped_text(lines: list[TextLine]) -> bool:
    """Return True if many `lines` run from margin to margin, which the labels of a table do not."""
    widths = [line.right - line.left for line in _select_prose(lines)]
    min_width = MIN_WRAPPED_WIDTH_RATIO * max(widths, default=0)  # The lines may belong to several columns.
    wide_count = len([width for width in widths if width > min_width])
    return wide_count >= max(MIN_PROSE_LINES, min(MIN_WRAPPED_LINES, MIN_WRAPPED_LINE_RATIO * len(lines)))


def _has_aligned_paragraphs(left: list[TextLine], right: list[TextLine]) -> bool:
    """Return True if the paragraphs of both sides start at the same heights, as the cells of a table of text do."""
    left_tops, right_tops = (
        {
            round(line.top)
            for above, line in pairwise(side)
            if line.top - above.bottom > MIN_PARAGRAPH_GAP_EM * line.size
        }
        for side in (left, right)
    )
    min_count = max(2, MIN_ALIGNED_PARAGRAPH_RATIO * max(len(left_tops), len(right_tops)))
    return min_count <= len(left_tops & right_tops) < MAX_PARAGRAPH_START_RATIO * min(len(left), len(right)) - 1
