"""Detection of tables that rulings or filled cells delimit."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.document import Block, Box
from docweir.document.boxes import contains_box, measure_area
from docweir.layout.fills import trace_edges, trace_horizontal_edges
from docweir.layout.lines import TextLine
from docweir.layout.rulings import Ruling, Rulings
from docweir.layout.tables.banded import has_mostly_amounts, iter_banded_grids
from docweir.layout.tables.charts import extract_chart_labels
from docweir.layout.tables.completion import complete_grid
from docweir.layout.tables.forms import split_form
from docweir.layout.tables.grid import CONTACT_TOLERANCE_PT, Grid, iter_grids
from docweir.layout.tables.grid_table import GridTable, build_grid_table
from docweir.layout.tables.inner_rulings import separate_inner_rulings
from docweir.layout.tables.page_lines import PageLines
from docweir.layout.tables.statements import is_statement_part
from docweir.layout.tables.tight_headers import iter_tight_header_grids

MAX_NESTED_TABLE_CHARS = 400  # A longer table inside another remains a table of its own.
MAX_TILE_GAP_PT = 6.0  # Between two filled cells.
MIN_TILES = 4
MIN_TILED_AREA_RATIO = 0.8  # The remainder is cells without a fill, such as the corner.
MIN_TILES_WITH_TEXT_RATIO = 0.3  # A worksheet has text only in its first row and column.


def extract_ruled_tables(lines: list[TextLine], rulings: Rulings) -> tuple[list[Block], list[TextLine]]:
    """Return the blocks of the tables and charts, and the lines that are outside them.

    The title row of a table and the labels of a chart are paragraphs.
    """
    page_lines = PageLines(lines)
    tables: list[GridTable] = []
    charts: list[Block] = []
    if len(rulings.horizontal) > 1 or rulings.fills:
        grids = [part for grid in iter_grids(rulings) for part in separate_inner_rulings(grid, page_lines)]
        # The stripes of a financial statement are many, and delimit no table of text.
        is_statement_page = not grids and has_mostly_amounts(lines)
        fill_edges = () if is_statement_page else trace_horizontal_edges(rulings.fills)
        charts = extract_chart_labels(grids, rulings.horizontal, page_lines)
        for grid in sorted(grids, key=lambda grid: measure_area(grid.box)):
            inside = page_lines.select(grid.box)
            for section in split_form(grid, inside) if inside else ():
                section_lines = inside if section is grid else page_lines.select(section.box)
                _add_table(complete_grid(section, section_lines, fill_edges), page_lines, tables, rulings)
        for grid in _iter_tiled_grids(rulings.fills, page_lines):
            _add_table(grid, page_lines, tables, rulings)
        edges = [*rulings.horizontal, *fill_edges]
        for table in tables:
            edges = [edge for edge in edges if not _touches(table.box, edge)]
        for grid in iter_banded_grids(page_lines, edges, rulings.vertical):
            _add_table(grid, page_lines, tables, rulings)
    for grid in iter_tight_header_grids(page_lines.exclude_removed(lines)):
        _add_table(grid, page_lines, tables, rulings)
    return [*charts, *(block for table in tables for block in table.blocks)], page_lines.exclude_removed(lines)


def _add_table(grid: Grid, page_lines: PageLines, tables: list[GridTable], rulings: Rulings) -> None:
    """Move the lines of `grid` from `page_lines` to a new table. Small `tables` in its cells become their text."""
    if not (lines := page_lines.select(grid.box)) or is_statement_part(grid.box, lines, page_lines, rulings.vertical):
        return
    # The newlines keep a nested table apart from the text around it.
    nested = {
        index: TextLine(f"\n{table.flat_text}\n", *table.box, lines[0].size, confidence=table.blocks[0].confidence)
        for index, table in enumerate(tables)
        if 0 < len(table.flat_text) <= MAX_NESTED_TABLE_CHARS and _is_inside_cell(table.box, grid)
    }
    if table := build_grid_table(grid, [*lines, *nested.values()]):
        page_lines.remove(lines)
        for index in reversed(nested):
            del tables[index]
        tables.append(table)


def _is_inside_cell(box: Box, grid: Grid) -> bool:
    """Return True if `box` is inside `grid`, and none of its edges crosses it."""
    margin = CONTACT_TOLERANCE_PT
    left, top, right, bottom = inner = box[0] + margin, box[1] + margin, box[2] - margin, box[3] - margin
    return (
        contains_box(grid.box, inner)
        and not any(left < x < right for x in grid.xs)
        and not any(top < y < bottom for y in grid.ys)
    )


def _touches(box: Box, horizontal: Ruling) -> bool:
    y, start, end = horizontal
    return box[1] - CONTACT_TOLERANCE_PT < y < box[3] + CONTACT_TOLERANCE_PT and start < box[2] and box[0] < end


def _iter_tiled_grids(fills: Sequence[Box], page_lines: PageLines) -> Iterator[Grid]:
    """Yield the grid of each rectangle that consists of filled cells, in at least two rows and two columns."""
    if len(fills) < MIN_TILES or _count_tile_columns(fills) < 2:
        return
    margin = (MAX_TILE_GAP_PT - CONTACT_TOLERANCE_PT) / 2  # The fills grow by this much, so that neighbours touch.
    grown = [(left - margin, top - margin, right + margin, bottom + margin) for left, top, right, bottom in fills]
    for grid in iter_grids(trace_edges(grown)):
        if len(grid.ys) < 3:
            continue
        tiles = [tile for tile in grown if contains_box(grid.box, tile, CONTACT_TOLERANCE_PT)]
        if (
            len(tiles) >= MIN_TILES
            and sum(map(measure_area, tiles)) >= MIN_TILED_AREA_RATIO * measure_area(grid.box)
            and sum(bool(page_lines.select(tile)) for tile in tiles) >= MIN_TILES_WITH_TEXT_RATIO * len(tiles)
        ):
            yield complete_grid(grid, page_lines.select(grid.box), ())


def _count_tile_columns(fills: Sequence[Box]) -> int:
    """Return the number of left edges at which one fill is directly below another. Stripes have none."""
    ordered = sorted([(round(left), top, bottom) for left, top, _, bottom in fills])
    return len(
        {
            upper[0]
            for upper, lower in pairwise(ordered)
            if upper[0] == lower[0] and abs(lower[1] - upper[2]) <= MAX_TILE_GAP_PT
        }
    )
