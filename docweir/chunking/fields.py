"""The option `chunk.table_rows: fields`, for models that read `header: value` pairs better than a grid."""

from itertools import zip_longest

from docweir.document import Document, Edit, apply_edits
from docweir.document.table_header import TABLE_ROW, parse_table_header, split_cells

RULE = "rows_as_fields"


def convert_rows_to_fields(document: Document) -> Document:
    """Rewrite each table row as `header: value | header: value`, and record the header as a removal.

    A row remains one line of its table, so it keeps its page and its row number.
    """
    text = document.text
    row_edits: list[Edit] = []
    header_edits: list[Edit] = []
    shift = 0  # the change in length so far; the header edits are applied after the row edits
    for span in document.spans:
        header = parse_table_header(text, span) if span.kind == "table" else None
        if not header or header.end == span.end:
            continue
        header_edits.append(Edit(span.start + shift, header.end + shift))
        names = [name.rstrip(":： ") for name in header.names]
        for row in TABLE_ROW.finditer(text, header.end, span.end):
            row_edits.append(Edit(*row.span(), _format_fields(names, split_cells(row[0]))))
            shift += len(row_edits[-1].replacement) - len(row[0])
    return apply_edits(apply_edits(document, row_edits), header_edits, RULE)


def get_removed_headers(document: Document) -> dict[int | None, str]:
    """Map the start offset of each table that was rewritten as fields to its removed header."""
    return {removal.offset: removal.text for removal in document.removals if removal.rule == RULE}


def _format_fields(names: list[str], values: list[str]) -> str:
    pairs = zip_longest(names[: len(values)], values, fillvalue="")
    return " | ".join(f"{name}: {value}" if name else value for name, value in pairs if value) or "|"
