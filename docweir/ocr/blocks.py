"""Page layout for recognised lines: the common layout analysis, run separately on each panel."""

import re
from collections.abc import Sequence
from statistics import median

from msgspec.structs import replace

from docweir.document import Block, Box
from docweir.layout.lines import TextLine, compute_bounding_box, get_top
from docweir.layout.page import build_page_blocks
from docweir.layout.rulings import Ruling, Rulings
from docweir.ocr.panels import Panel, PanelGroup, find_framed_panels, find_signature_panels
from docweir.ocr.wrapped_panels import find_wrapped_panels

_CLAUSE_NUMBER = re.compile(r"(?:[1-9]\d?|[A-H])(?:\.\d{1,3}){1,5}")  # Matches "3.1" or "A.2.10".
# A standard sets a term on the line below its number, with the indent of a paragraph.
MAX_TERM_GAP_EM, MAX_TERM_INDENT_EM = 1.5, 4.0
_ITEM_NUMBER = re.compile(r"\d{1,2}\.?")  # Matches "3", "03" or "3.".
MIN_LARGE_NUMBER_RATIO = 1.8  # To the font size of the paragraph beside it.
MAX_LARGE_NUMBER_GAP_EM = 6.0


def build_blocks(
    lines: list[TextLine], rulings: Rulings, frames: Sequence[Box], size: tuple[float, float]
) -> list[Block]:
    """Return the blocks of one upright page in reading order. All coordinates are in points."""
    min_large_size = MIN_LARGE_NUMBER_RATIO * median(line.size for line in lines) if lines else 0
    lines = [_align_large_number(line, lines) if line.size > min_large_size else line for line in lines]
    groups = find_framed_panels(_select_upright(lines), frames)
    groups += find_signature_panels(_select_upright(_exclude_panels(lines, groups)), rulings)
    lines = _exclude_panels(lines, groups)
    blocks = build_page_blocks(lines, rulings, size)
    if wrapped_groups := list(find_wrapped_panels(_select_upright(lines), blocks)):
        groups += wrapped_groups
        blocks = build_page_blocks(_exclude_panels(lines, wrapped_groups), rulings, size)
    for group in groups:
        index = _find_insertion_index(blocks, compute_bounding_box([line for panel in group for line in panel.lines]))
        blocks[index:index] = [block for panel in group for block in _build_panel_blocks(panel, rulings, size[1])]
    return _join_clause_numbers(blocks)


def shift_lines(lines: Sequence[TextLine], origin: float) -> list[TextLine]:
    """Return copies of `lines` whose x coordinates are measured from `origin`."""
    return [replace(line, left=line.left - origin, right=line.right - origin) for line in lines]


def crop_rulings(rulings: Rulings, left: float, right: float) -> Rulings:
    """Return the parts of the rulings between `left` and `right`, with `left` as the origin."""
    horizontal = [Ruling(y, max(start, left) - left, min(end, right) - left) for y, start, end in rulings.horizontal]
    vertical = [Ruling(x - left, start, end) for x, start, end in rulings.vertical if left <= x < right]
    return Rulings([ruling for ruling in horizontal if ruling.start < ruling.end], vertical)


def _align_large_number(number: TextLine, lines: list[TextLine]) -> TextLine:
    """Move a large item number to the first line of the paragraph beside it. Return any other line unchanged.

    It would otherwise join the row at its baseline, in the middle of a sentence.
    """
    if not _ITEM_NUMBER.fullmatch(number.text):
        return number
    column = [
        line
        for line in lines
        if number.size > MIN_LARGE_NUMBER_RATIO * line.size
        and 0 < line.left - number.right < MAX_LARGE_NUMBER_GAP_EM * line.size
    ]
    first = None
    for line in sorted(column, key=get_top, reverse=True):
        is_beside = number.top < line.bottom and line.top < number.bottom
        if is_beside or (first and first.top - line.bottom < line.size):
            first = line
    return replace(number, top=first.top, bottom=first.bottom, size=first.size) if first else number


def _select_upright(lines: list[TextLine]) -> list[TextLine]:
    return [line for line in lines if not line.rotated]


def _exclude_panels(lines: list[TextLine], groups: list[PanelGroup]) -> list[TextLine]:
    panel_line_ids = {id(line) for group in groups for panel in group for line in panel.lines}
    return [line for line in lines if id(line) not in panel_line_ids]


def _find_insertion_index(blocks: list[Block], box: Box) -> int:
    """Return the index after the last block that starts above `box` in the same column, or 0."""
    left, top, right, _ = box
    upright = [(index, block.box) for index, block in enumerate(blocks) if not (block.style and block.style.rotated)]
    above = [(index, other) for index, other in upright if other and other[1] < top]
    in_column = [index for index, other in above if other[0] < right and left < other[2]]
    return max(in_column or [index for index, _ in above], default=-1) + 1


def _build_panel_blocks(panel: Panel, rulings: Rulings, page_height: float) -> list[Block]:
    """Lay out `panel` as a narrow page. None of its paragraphs continues in another panel."""
    lines, left, right = panel
    blocks = build_page_blocks(
        shift_lines(lines, left), crop_rulings(rulings, left, right), (right - left, page_height)
    )
    return [
        replace(
            block,
            box=block.box and (block.box[0] + left, block.box[1], block.box[2] + left, block.box[3]),
            style=block.style and replace(block.style, ends_at_margin=False),
        )
        for block in blocks
    ]


def _join_clause_numbers(blocks: list[Block]) -> list[Block]:
    """Join each clause number that is alone on its line to the term or the clause below it."""
    joined: list[Block] = []
    for block in blocks:
        if joined and (box := _compute_clause_box(joined[-1], block)):
            joined[-1] = replace(block, text=f"{joined[-1].text} {block.text}", box=box)
        else:
            joined.append(block)
    return joined


def _compute_clause_box(number: Block, term: Block) -> Box | None:
    """Return the box around both blocks, or None unless `number` is the clause number of `term`."""
    if not (number.box and term.box and term.style and number.kind == term.kind == "paragraph"):
        return None
    gap, indent = (term.box[1] - number.box[3]) / term.style.size, (term.box[0] - number.box[0]) / term.style.size
    is_below = abs(gap) < MAX_TERM_GAP_EM and -1 < indent < MAX_TERM_INDENT_EM
    if not (is_below and term.text[0].isalpha() and _CLAUSE_NUMBER.fullmatch(number.text)):
        return None
    return min(number.box[0], term.box[0]), number.box[1], max(number.box[2], term.box[2]), term.box[3]
