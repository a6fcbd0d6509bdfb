"""Detection of tables that horizontal rulings of equal length delimit, before the page is split into columns.

The rulings show the extent of a table where alignment does not: its cells are paragraphs, its rows are far apart, or
other text stands beside it.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import inf

from msgspec import Struct

from docweir.document import Block
from docweir.layout.captions import is_caption, is_note
from docweir.layout.lines import Row, TextLine, compute_bounding_box, get_left, get_right, group_into_rows
from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.alignment import build_aligned_table, group_into_cells, merge_justified_words
from docweir.layout.tables.amounts import has_formatted_amount, has_periods, is_data_row
from docweir.layout.tables.bands import has_table_caption
from docweir.layout.tables.borderless import is_other_aligned_text
from docweir.layout.tables.cells import build_table_block, join_cell_lines
from docweir.layout.tables.column_ranges import ColumnRanges
from docweir.layout.tables.grid import MIN_CELL_SIZE_PT, group_by_ends
from docweir.layout.tables.page_lines import PageLines
from docweir.layout.tables.row_ranges import MIN_PROSE_CHARS, is_tabular_row
from docweir.layout.tables.statements import has_many_values, is_table_gutter

MIN_FRAME_RULINGS = 3  # Above the header, below it, and below the last row.
MIN_FRAME_WIDTH_PT = 60.0
MAX_HEADER_ROWS = 5
MAX_NEIGHBOR_GAP_EM = 1.3  # Beyond the padding of a cell. A row this close to an outer ruling belongs to the table.
MAX_LINE_GAP_EM = 0.6  # Between two lines of one row.
MIN_PROSE_ROWS = 10  # A first column with this many wrapped lines between two rulings is a column of the page.
MAX_SPANNING_CELL_RATIO = 0.1


class _Band(Struct, gc=False):
    """The text between two consecutive rulings of a frame."""

    top: Ruling
    bottom: Ruling
    rows: list[Row]
    cell_rows: list[Row]


def extract_framed_tables(lines: list[TextLine], rulings: Rulings) -> tuple[list[Block], list[TextLine]]:
    """Return the tables that horizontal rulings delimit, and the lines that are outside them."""
    long_rulings = [ruling for ruling in rulings.horizontal if ruling.end - ruling.start > MIN_FRAME_WIDTH_PT]
    if not (frames := group_by_ends(long_rulings, MIN_FRAME_RULINGS)):
        return [], lines
    page_lines = PageLines([line for line in lines if not line.rotated])
    tables: list[Block] = []
    for frame in sorted(frames, key=lambda frame: frame[0].start - frame[0].end):  # The widest is first.
        for bands in _iter_band_runs(frame, page_lines):
            is_single_column = all(len(row) == 1 for band in bands for row in band.cell_rows)
            rows = (_select_captioned_rows if is_single_column else _select_table_rows)(bands, page_lines)
            if not rows:
                continue
            if table := _build_single_column_table(bands) if is_single_column else build_aligned_table(rows, rulings):
                tables.append(table)
                page_lines.remove([line for row in rows for line in row])
    return tables, page_lines.exclude_removed(lines)


def _select_lines(page_lines: PageLines, top: float, bottom: float, ruling: Ruling) -> list[TextLine]:
    """Return the lines between `top` and `bottom` that are above or below `ruling`."""
    return page_lines.select_overlapping((ruling.start, top, ruling.end, bottom))


def _iter_band_runs(frame: Sequence[Ruling], page_lines: PageLines) -> Iterator[list[_Band]]:
    """Yield each run of two or more consecutive bands that may be rows of one table."""
    inner_lines = _select_lines(page_lines, frame[0].position, frame[-1].position, frame[0])
    neighbors = page_lines.select_overlapping((-inf, frame[0].position, inf, frame[-1].position))
    left = [line for line in neighbors if line.right <= frame[0].start]
    right = [line for line in neighbors if line.left >= frame[0].end]
    # Rulings mark only the totals of a statement, or only some of its columns. Its amounts show its extent.
    if left or right:
        if (left and is_table_gutter(left, inner_lines)) or (right and is_table_gutter(inner_lines, right)):
            return
    elif has_many_values(inner_lines):
        return
    bands = []
    for top, bottom in pairwise(frame):
        if bottom.position - top.position > MIN_CELL_SIZE_PT:
            rows = group_into_rows(_select_lines(page_lines, top.position, bottom.position, top))
            bands.append(_Band(top, bottom, rows, [group_into_cells(row) for row in rows]))
    for is_tabular, group in groupby(bands, _is_tabular_band):
        run = list(group) if is_tabular else []
        split_indexes = [index for index, band in enumerate(run) if _has_several_cells(band)]
        if split_indexes:  # A band of single lines at either end is a title or a note.
            run = run[split_indexes[0] : split_indexes[-1] + 1]
        if len(run) > 1:
            yield run


def _has_several_cells(band: _Band) -> bool:
    """Return True if `band` has lines side by side. Cells that are centred vertically may share no text row."""
    first_cells = [row[0] for row in band.cell_rows]
    is_staggered = max(map(get_left, first_cells)) > min(map(get_right, first_cells)) and any(
        lower.top < upper.bottom for upper, lower in pairwise(first_cells)
    )
    return is_staggered or any(map(is_tabular_row, band.cell_rows))


def _is_tabular_band(band: _Band) -> bool:
    """Return False if `band` is empty, or has a caption, text that leaves the frame, or prose."""
    start, end = band.top.start, band.top.end
    wrapped_count = 0
    for row in band.cell_rows:
        first = row[0]
        is_outside = first.left < start - first.size or row[-1].right > end + first.size
        is_full_width = first.left < start + 3 * first.size and first.right > end - 0.25 * (end - start)
        if (
            is_outside
            or (is_full_width and len(first.text) > MIN_PROSE_CHARS)
            or is_caption(first.text)
            or is_note(first.text)
        ):
            return False
        wrapped_count += (
            len(row) > 1 and len(first.text) > 15 and not (first.text[0].isupper() or first.text[0].isdigit())
        )
    return bool(band.rows) and wrapped_count < MIN_PROSE_ROWS


def _select_captioned_rows(bands: Sequence[_Band], page_lines: PageLines) -> list[Row]:
    """Return the text rows of a table of one column. Only a caption distinguishes it from text between rulings."""
    top, bottom = bands[0].top, bands[-1].bottom
    has_caption = has_table_caption((top.start, top.position, top.end, bottom.position), page_lines)
    return [row for band in bands for row in band.rows] if has_caption and len(bands[0].rows) == 1 else []


def _select_table_rows(bands: Sequence[_Band], page_lines: PageLines) -> list[Row]:
    """Return the text rows of the table that `bands` form, or no rows if they are not a whole table."""
    first_line = bands[0].rows[0][0]
    max_gap = first_line.top - bands[0].top.position + MAX_NEIGHBOR_GAP_EM * first_line.size
    header = _find_outer_band(bands[0].top, -max_gap, page_lines)
    last_band = _find_outer_band(bands[-1].bottom, max_gap, page_lines)
    if last_band:
        # Without a ruling below it, only one more row is certain. A longer table is left to alignment.
        bottom = last_band.rows[-1][0].bottom
        if _find_outer_band(last_band.top._replace(position=bottom), 2 * max_gap, page_lines):
            return []
    bands = [band for band in (header, *bands, last_band) if band]
    header_rows = bands[0].cell_rows
    is_header = len(header_rows) <= MAX_HEADER_ROWS and not any(map(has_formatted_amount, header_rows))
    last_row = bands[-1].cell_rows[-1]
    if has_periods(last_row) and not is_data_row(last_row):
        return []  # The rulings delimit only the tiers of a header.
    is_table = is_header and _has_columns([row for band in bands for row in band.cell_rows])
    return [row for band in bands for row in band.rows] if is_table else []


def _find_outer_band(ruling: Ruling, max_offset: float, page_lines: PageLines) -> _Band | None:
    """Return the table row beyond an outer `ruling`, if there is one. It is above if `max_offset` is negative."""
    top, bottom = sorted((ruling.position, ruling.position + max_offset))
    if not (nearest_lines := _select_lines(page_lines, top, bottom, ruling)):
        return None
    max_height = MIN_PROSE_ROWS * nearest_lines[0].size
    is_above = max_offset < 0
    rows = group_into_rows(
        _select_lines(page_lines, top - is_above * max_height, bottom + (not is_above) * max_height, ruling)
    )
    gap_indexes = [
        row_index
        for row_index, (above, below) in enumerate(pairwise(rows), 1)
        if below[0].top - above[0].bottom > MAX_LINE_GAP_EM * below[0].size
    ]
    rows = rows[max(gap_indexes, default=0) :] if is_above else rows[: min(gap_indexes, default=len(rows))]
    band = _Band(ruling, ruling, rows, [group_into_cells(row) for row in rows])
    return band if _is_tabular_band(band) and any(map(is_tabular_row, band.cell_rows)) else None


def _has_columns(cell_rows: list[Row]) -> bool:
    """Return True if the cells align in columns, and are not other aligned text such as a table of contents."""
    rows = merge_justified_words(cell_rows)
    split_rows = [row for row in rows if len(row) > 1]
    if len(split_rows) < 2:
        return False
    columns = ColumnRanges(split_rows)
    spans = [columns.find_span(cell) for row in rows for cell in row]
    spanning_count = len([first for first, last in spans if first < last])
    is_aligned = len(columns) <= max(map(len, rows)) + 1 and spanning_count <= MAX_SPANNING_CELL_RATIO * len(spans)
    return is_aligned and not is_other_aligned_text(split_rows, is_mostly_numeric=False)


def _build_single_column_table(bands: Sequence[_Band]) -> Block:
    """Build a table with one cell for each band."""
    cells = [[line for row in band.rows for line in row] for band in bands]
    lines = [line for cell in cells for line in cell]
    box = compute_bounding_box(lines)
    texts = [[join_cell_lines(cell, bands[0].top.end)] for cell in cells]
    return build_table_block(texts, [box[0], box[2]], box, lines)
