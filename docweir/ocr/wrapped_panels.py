"""Detection of side-by-side text boxes that have no frame, from the sentences that wrap within each of them.

Layout analysis separates columns and tables by itself. These are the boxes that are too short for either.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.document import Block
from docweir.layout.lines import TextLine, get_left, get_top, group_into_rows, starts_with_cjk
from docweir.layout.wrapping import ends_sentence
from docweir.ocr.panels import Panel, PanelGroup, find_row_range, select_lines

MIN_GUTTER_EM = 1.5
MAX_BOX_HEIGHT_EM = 40.0  # Bounds the search above and below a row.
MAX_WRAPPED_GAP_EM = 1.2  # Between two rows of one text box.
MIN_WRAPPED_WIDTH_EM = 6.0
MAX_MARKER_WIDTH_EM = 3.0  # A narrower column has the bullets or numbers of the next.


def find_wrapped_panels(lines: Sequence[TextLine], blocks: Sequence[Block]) -> Iterator[PanelGroup]:
    """Yield the boxes of wrapped text that `blocks`, the layout of `lines`, reads across. Tables are left alone."""
    lines = sorted(lines, key=get_top)
    table_boxes = [block.box for block in blocks if block.kind == "table" and block.box]
    excluded_ids = {id(line) for box in table_boxes for line in select_lines(lines, box)}

    def select_remaining(top: float, bottom: float) -> list[TextLine]:
        start, end = (bisect_left(lines, y, key=get_top) for y in (top, bottom))
        return [line for line in lines[start:end] if id(line) not in excluded_ids]

    for box in filter(None, (block.box for block in blocks)):
        left, top, right, bottom = box
        if not (match := _find_gutter(select_lines(select_remaining(top, bottom), box))):
            continue
        line, gutter = match
        nearby = select_remaining(top - MAX_BOX_HEIGHT_EM * line.size, bottom + MAX_BOX_HEIGHT_EM * line.size)
        panels = _split_at_gutter(
            [other for other in nearby if other.left < right and left < other.right], line, gutter
        )
        if sum(map(_has_wrapped_text, panels)) > 1:
            excluded_ids.update(id(other) for panel in panels for other in panel.lines)
            yield panels


def _split_at_gutter(lines: list[TextLine], left_line: TextLine, gutter: float) -> list[Panel]:
    """Return the columns of the rows around `left_line` that leave `gutter`, which is on its right, free."""
    rows = group_into_rows(lines)
    index = next(index for index, row in enumerate(rows) if any(line is left_line for line in row))
    first, last = find_row_range(rows, index, 0, gutter, MAX_WRAPPED_GAP_EM)
    above = next((row[0] for row in reversed(rows[first:last]) if row[0].right <= gutter), left_line)
    while last < len(rows) and rows[last][-1].right < gutter and _is_wrap(above, rows[last][0]):
        above, last = rows[last][0], last + 1  # The left box is the longest.
    return _split_into_columns([line for row in rows[first:last] for line in row])


def _find_gutter(lines: list[TextLine]) -> tuple[TextLine, float] | None:
    """Return the first line that has a wide gap and another line after it, and the centre of that gap."""
    for row in group_into_rows(lines):
        for line, next_line in pairwise(row):
            is_marker = line.right - line.left < MAX_MARKER_WIDTH_EM * line.size
            if next_line.left - line.right > MIN_GUTTER_EM * line.size and not is_marker:
                return line, max(next_line.left - MIN_GUTTER_EM * line.size, (line.right + next_line.left) / 2)
    return None


def _split_into_columns(lines: list[TextLine]) -> list[Panel]:
    """Split `lines` at each vertical strip that none of them enters."""
    panels: list[Panel] = []
    for line in sorted(lines, key=get_left):
        if panels and (
            line.left < panels[-1].right + line.size
            or panels[-1].right - panels[-1].left < MAX_MARKER_WIDTH_EM * line.size
        ):
            panels[-1].lines.append(line)
            panels[-1] = panels[-1]._replace(right=max(panels[-1].right, line.right))
        else:
            panels.append(Panel([line], line.left, line.right))
    return panels


def _has_wrapped_text(panel: Panel) -> bool:
    return any(_is_wrap(above[-1], below[0]) for above, below in pairwise(group_into_rows(panel.lines)))


def _is_wrap(above: TextLine, below: TextLine) -> bool:
    """Return True if `below` continues the sentence of `above`."""
    if above.right - above.left < MIN_WRAPPED_WIDTH_EM * above.size or ends_sentence(above.text[-3:]):
        return False
    # Chinese has no capitals, but a wrapped line is full, and a list of names or values has no commas or full stops.
    is_chinese_prose = (
        starts_with_cjk(below.text)
        and below.right < above.right + above.size
        and {"，", "。"} & {*above.text, *below.text}
    )
    is_close = below.top - above.bottom < MAX_WRAPPED_GAP_EM * above.size
    return is_close and (below.text[0].islower() or bool(is_chinese_prose))
