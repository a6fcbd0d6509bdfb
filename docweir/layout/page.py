"""Layout of one page: from positioned lines and rulings to blocks in reading order."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import inf
from operator import itemgetter
from statistics import median

from docweir.document import Block
from docweir.layout.columns import Region, split_into_regions
from docweir.layout.formulas import extract_formulas
from docweir.layout.line_numbers import extract_line_numbers
from docweir.layout.lines import Row, TextLine, get_bottom, get_left, get_top, group_into_rows, merge_row
from docweir.layout.page_counters import is_page_number
from docweir.layout.panels import split_into_panels
from docweir.layout.paragraphs import ColumnMetrics, build_paragraph_block, build_text_blocks, measure_column
from docweir.layout.rulings import Rulings
from docweir.layout.signatures import extract_signatures
from docweir.layout.tables.borderless import extract_borderless_tables
from docweir.layout.tables.framed import extract_framed_tables
from docweir.layout.tables.ruled import extract_ruled_tables
from docweir.text.hyphenation import Vocabulary
from docweir.text.page_numbers import is_page_line

MARGIN_HEIGHT_RATIO = 0.07  # Browsers and word processors print their headers and footers within this margin.
MAX_CENTER_OFFSET_EM = 2.0  # Unequal margins move a centred page number away from the centre of the page.


def build_page_blocks(lines: Sequence[TextLine], rulings: Rulings, size: tuple[float, float]) -> list[Block]:
    """Build the blocks of a page in reading order, with rotated lines last.

    Coordinates are in points from the top left corner of the page, rotated so that its main text is upright. The text
    of each line must be stripped and not empty. Headings remain paragraphs until `apply_document_layout` detects them.
    """
    width, height = size
    for order, line in enumerate(lines):
        line.order = order
    tables, remaining_lines = extract_ruled_tables(list(lines), rulings)
    framed_tables, remaining_lines = extract_framed_tables(remaining_lines, rulings)
    tables += framed_tables
    upright_lines = [line for line in remaining_lines if not line.rotated]
    line_number_blocks, upright_lines = extract_line_numbers(upright_lines, rulings.horizontal)
    placeholders = [TextLine("", *table.box, size=10, order=-1) for table in tables if table.box]
    tables_by_id = dict(zip(map(id, placeholders), tables, strict=True))

    vocabulary = Vocabulary(" ".join([line.text for line in upright_lines]))
    header, body, footer = _split_margins(upright_lines, height)
    body, page_number = _split_page_number(body, width)
    blocks: list[Block] = []
    for region in (
        Region(header),
        *split_into_regions(Region(body + placeholders), rulings.horizontal),
        Region(page_number),
        Region(footer),
    ):
        if not region.lines:
            continue
        region_tables = [(line.top, tables_by_id[id(line)]) for line in region.lines if not line.text] if tables else []
        text_lines = [line for line in region.lines if line.text] if region_tables else region.lines
        page_width = None if region.is_column else width
        blocks += _iter_region_blocks(text_lines, region_tables, rulings, page_width, vocabulary)
    blocks += [build_paragraph_block([line], ColumnMetrics(0, width, 0)) for line in remaining_lines if line.rotated]
    return blocks + line_number_blocks


def _split_margins(lines: list[TextLine], height: float) -> tuple[list[TextLine], list[TextLine], list[TextLine]]:
    """Split `lines` into header, body and footer.

    A small font that occurs only in the margins marks a header or footer. It must not become a row of a nearby table.
    """
    top, bottom = MARGIN_HEIGHT_RATIO * height, (1 - MARGIN_HEIGHT_RATIO) * height
    inner_lines = [line for line in lines if top < line.bottom and line.top < bottom]
    if not inner_lines or len(inner_lines) == len(lines):
        return [], lines, []
    body_fonts = {(line.font, line.size) for line in inner_lines}
    median_size = median([line.size for line in inner_lines])
    header, body, footer = [], [], []
    for line in lines:
        if line.size >= median_size or not line.font or (line.font, line.size) in body_fonts:
            body.append(line)
        elif line.bottom <= top:
            header.append(line)
        else:
            footer.append(line)
    return header, body, footer


def _split_page_number(lines: list[TextLine], width: float) -> tuple[list[TextLine], list[TextLine]]:
    """Split the lowest row from the other `lines` if it is a page number, so that it joins no paragraph or table."""
    lowest = max(lines, key=get_bottom, default=None)
    if not lowest or lowest.bottom < lowest.top:
        return lines, []
    center = (lowest.top + lowest.bottom) / 2
    row = sorted([line for line in lines if line.bottom >= center], key=get_left)
    if len(row) == len(lines) or not is_page_number((last := merge_row(row)).text):
        return lines, []
    others = [line for line in lines if line.bottom < center]
    above = max(others, key=get_bottom)
    is_centered = abs(last.left + last.right - width) / 2 < MAX_CENTER_OFFSET_EM * last.size
    # A bare number may also be the last cell of a column, and "[3]" the end of a wrapped sentence.
    is_aligned = min(abs(last.left - above.left), abs(last.right - above.right)) < 1
    is_separate = not is_aligned if is_centered else is_page_line(last.text) and not last.text.startswith(("[", "p"))
    return (others, row) if is_separate else (lines, [])


def _extract_special_blocks(rows: list[Row], rulings: Rulings) -> Iterator[Block | list[Row]]:
    """Yield signatures, formulas, borderless tables and the remaining rows. Each extractor gets what the last left."""
    for outer in extract_signatures(rows):
        for inner in [outer] if isinstance(outer, Block) else extract_formulas(outer):
            yield from [inner] if isinstance(inner, Block) else extract_borderless_tables(inner, rulings)


def _iter_region_blocks(
    lines: list[TextLine],
    tables: list[tuple[float, Block]],
    rulings: Rulings,
    page_width: float | None,
    vocabulary: Vocabulary,
) -> Iterator[Block]:
    """Yield the blocks of one region from top to bottom. `tables` are its ruled tables, each with its top edge."""
    rows = group_into_rows(lines)
    merged_rows = [merge_row(row) if len(row) > 1 else row[0] for row in rows]
    metrics = measure_column(merged_rows, page_width) if rows else ColumnMetrics(0, 0, 0)
    row_indexes = {id(row): index for index, row in enumerate(rows)}
    start = 0
    for table_top, table in [*sorted(tables, key=itemgetter(0)), (inf, None)]:
        end = bisect_left(merged_rows, table_top, start, key=get_top)
        for item in _extract_special_blocks(rows[start:end], rulings) if start < end else ():
            if isinstance(item, Block):
                yield item
                continue
            for text_rows, is_panel in split_into_panels(item):
                if is_panel:
                    panel_lines = [merge_row(row) for row in text_rows]
                    yield from build_text_blocks(text_rows, panel_lines, measure_column(panel_lines, None), vocabulary)
                else:
                    first = row_indexes[id(text_rows[0])]
                    text_lines = merged_rows[first : first + len(text_rows)]
                    yield from build_text_blocks(text_rows, text_lines, metrics, vocabulary)
        if table:
            yield table
        start = end
