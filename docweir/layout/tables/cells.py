"""The text of table cells, and the block that is built from them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from docweir.document import Block, Box, Style, markup
from docweir.layout.lines import (
    TextLine,
    compute_bounding_box,
    compute_mean_confidence,
    group_into_rows,
    merge_row,
    remove_letter_spacing,
)
from docweir.layout.wrapping import is_full_line, resolve_line_break, starts_item

CELL_PADDING_PT = 6.0  # Word processors use 5.4.
MAX_WRAPPED_VALUE_LINES = 4
MAX_WRAP_GAP_EM = 2.0  # Double line spacing leaves a smaller gap between the lines of a paragraph.

# Matches a number with its signs and markup, such as "(1,204.5)", "3%*" or "~~80~~ 95", or a placeholder: "—", "n/a".
is_numeric = re.compile(
    r"[-–−+±<>≤≥~(\[$€£¥￥ ]{0,4}(?:\d[\d,.' ~]{0,30}|\.\d+)[%‰)\]*†‡^~a-e⁰¹²³⁴-⁹⁽⁾ ]{0,4}"
    r"|[-–—−†‡#*]{1,3}|\.\.|n\.?/?a\.?",
    re.IGNORECASE,
).fullmatch
# Matches "-1,234.50", "(0.7)" or "2026-03-02", but not a plain integer.
_AMOUNT_OR_DATE = re.compile(r"[-−(]?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)[%)]?|\d{4}[-/.]\d\d?[-/.]\d\d?")


def join_cell_lines(lines: Sequence[TextLine], cell_right: float) -> str:
    """Return the text of a cell whose right edge is `cell_right`. Wraps are removed and explicit line breaks kept."""
    if len(lines) == 1:
        return _clean_cell_text(lines[0].text)
    rows = list(map(merge_row, group_into_rows(lines)))
    if is_wrapped_value(rows):
        return "".join(row.text for row in rows)
    fragments: list[str] = []
    for row, next_row in pairwise(rows):
        is_wrapped = next_row.text[0].islower() or is_full_line(row, next_row.text, cell_right - CELL_PADDING_PT)
        is_wrapped &= next_row.top - row.bottom < MAX_WRAP_GAP_EM * row.size
        # Two numbers on consecutive lines must never be joined into one.
        if is_wrapped and not starts_item(row.text, next_row.text) and not (row.text[-1] + next_row.text[0]).isdigit():
            fragments += resolve_line_break(row.text, next_row.text)
        else:
            fragments += row.text, "\n"
    return _clean_cell_text("".join([*fragments, rows[-1].text]))


def is_wrapped_value(lines: Sequence[TextLine]) -> bool:
    """Return True if `lines` are the fragments of one amount or date that was too long for its cell."""
    first, last = lines[0].text, lines[-1].text
    return (
        1 < len(lines) <= MAX_WRAPPED_VALUE_LINES
        and bool(_AMOUNT_OR_DATE.fullmatch("".join([line.text for line in lines])))
        and (first == "-" or len(first) >= max(4, len(last) - 1) or first[-1] in ",.")
    )


def _clean_cell_text(text: str) -> str:
    """Remove letter spacing and trailing dot leaders."""
    if text.endswith(("....", ". . .", "……")) and len(text) < 400:
        text = text.rstrip(". …") or text
    return remove_letter_spacing(text)


def build_table_block(
    rows: Sequence[Sequence[str]],
    column_edges: Sequence[float],
    box: Box,
    lines: Sequence[TextLine],
    full_cell_columns: Sequence[int] = (),
    merged_label_count: int = 0,
) -> Block:
    """Build a Markdown table from the cell texts in `rows`. Its style records the geometry that `join_tables` needs."""
    style = Style(
        round(lines[len(lines) // 2].size, 1),
        row_count=len(rows),
        column_edges=tuple([round(x, 1) for x in column_edges]),
        full_cell_columns=tuple(full_cell_columns),
        merged_label_count=merged_label_count,
    )
    return Block(
        "table", markup.format_pipe_table(rows), box=box, style=style, confidence=compute_mean_confidence(lines)
    )


def build_label_block(text: str, lines: Sequence[TextLine]) -> Block:
    """Build a paragraph of `text` from inside a table or a chart. Its style has no emphasis, as a heading would."""
    style = Style(round(min(line.size for line in lines), 1), font=lines[0].font, row_count=len(lines))
    box, confidence = compute_bounding_box(lines), compute_mean_confidence(lines)
    return Block("paragraph", markup.paragraph(text), box=box, style=style, confidence=confidence)
