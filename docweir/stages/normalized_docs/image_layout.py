"""Layout analysis of the text in an image, where a plot's frame or a diagram's boxes resemble a table."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from docweir.document import Block, Box, markup
from docweir.document.recognised import RecognisedPage
from docweir.document.table_header import split_cells
from docweir.layout.lines import TextLine
from docweir.ocr.layout_lines import build_layout_lines
from docweir.ocr.upright_pages import build_upright_pages, estimate_scale

MIN_TABLE_ROWS = 2  # with text in several cells: a header and a row of values
MIN_ALIGNED_RATIO = 0.85  # of a table's lines; the rest are headers and merged cells
ALIGNMENT_TOLERANCE = 3.5  # points, which is a third of the body font size
MIN_COLUMN_RULING_RATIO = 0.5  # of the table's height; a shorter ruling is a stroke or the side of a highlight
# "0 3434m" or "2.5 17": the values of two columns in one cell. "10 000" and "1 1/2" do not match.
_starts_with_two_numbers = re.compile(r"\d+(?:\.\d+)? (?!\d{3}(?!\d)|\d+/)\d").match


def lay_out_image(page: RecognisedPage) -> list[Block]:
    """Return the blocks of `page` in reading order, with boxes in pixels of the displayed image."""
    blocks = list(_iter_blocks(page))
    false_table_boxes = [box for _, box in blocks if box]
    rulings = [ruling for ruling in page.rulings if not any(_is_inside(ruling, box) for box in false_table_boxes)]
    if len(rulings) < len(page.rulings):
        blocks = list(_iter_blocks(replace(page, rulings=rulings)))
    return [_flatten_table(block) if box else block for block, box in blocks]


def _iter_blocks(page: RecognisedPage) -> Iterator[tuple[Block, Box | None]]:
    """Yield each block, paired with its box on the upright image if it is a false table, and otherwise with None."""
    if not page.lines:
        return
    scale = estimate_scale(page.lines)
    for upright in build_upright_pages(page, None, scale):
        for block in upright.page.blocks:
            box = upright.to_pixel_box(block.box) if block.kind == "table" and block.box else None
            is_false_table = box and not _is_true_table(block, box, page, scale)
            yield upright.to_displayed_block(block, page.rotation.displayed_size[0]), box if is_false_table else None


def _is_true_table(table: Block, box: Box, page: RecognisedPage, scale: float) -> bool:
    """Return True if the rows and columns of `table`, which is at `box` on `page`, relate its values."""
    rows = _split_rows(table)
    lines = [line for line in page.lines if _is_inside(line.box, box)]
    if not lines or sum(len(row) > 1 for row in rows) < MIN_TABLE_ROWS:
        return False
    min_length = MIN_COLUMN_RULING_RATIO * (box[3] - box[1])
    is_ruled = any(ruling[3] - ruling[1] > min_length and _is_inside(ruling, box) for ruling in page.rulings)
    # Terminal output separates its columns with one space, so their boundaries cannot be detected.
    if not is_ruled and any(_starts_with_two_numbers(cell) for row in rows[1:] for cell in row):
        return False
    return _is_aligned(build_layout_lines(lines, (), scale))


def _is_inside(box: Box, container: Box) -> bool:
    """Return True if the centre of `box` is inside `container` or on its border."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return container[0] - 1 <= x <= container[2] + 1 and container[1] - 1 <= y <= container[3] + 1


def _split_rows(table: Block) -> list[list[str]]:
    """Return the cells that have text, by row."""
    header, _, *body = table.text.split("\n")
    return [list(filter(None, split_cells(row))) for row in (header, *body)]


def _flatten_table(table: Block) -> Block:
    """Return `table` as a paragraph with one line for each row, and with one copy of a header that spans columns."""
    header, *body = _split_rows(table)
    rows = filter(None, ([cell for cell, _ in groupby(header)], *body))
    text = "\n".join("  ".join(row) for row in rows).replace("<br>", " ").replace("\\|", "|")
    return replace(table, kind="paragraph", text=markup.paragraph(text), table=None)


def _is_aligned(lines: Sequence[TextLine]) -> bool:
    """Return True if most `lines` are aligned in columns or in rows, unlike the labels of a plot or a diagram."""
    in_columns = (
        _find_aligned_indexes([line.left for line in lines])
        | _find_aligned_indexes([line.right for line in lines])
        | _find_aligned_indexes([(line.left + line.right) / 2 for line in lines])
    )
    in_rows = _find_aligned_indexes([(line.top + line.bottom) / 2 for line in lines])
    return max(len(in_columns), len(in_rows)) >= MIN_ALIGNED_RATIO * len(lines)


def _find_aligned_indexes(positions: list[float]) -> set[int]:
    """Return the indexes of the `positions` that are within ALIGNMENT_TOLERANCE of another."""
    ordered = sorted(positions)
    return {
        index
        for index, position in enumerate(positions)
        if bisect_right(ordered, position + ALIGNMENT_TOLERANCE) - bisect_left(ordered, position - ALIGNMENT_TOLERANCE)
        > 1
    }
