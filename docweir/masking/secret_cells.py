"""Find passwords and API keys in table cells: below a column header, or beside a row label."""

import re
from collections.abc import Iterator
from itertools import pairwise

from docweir.document import Document
from docweir.document.markup import CELL_BAR
from docweir.document.table_header import TABLE_ROW, parse_table_header
from docweir.masking import secret_values as values
from docweir.masking.assignments import MAX_PASSWORD_CHARS, MIN_UNSEPARATED_CHARS
from docweir.masking.matches import SensitiveMatch
from docweir.masking.secret_labels import classify_cell_label

_DELIMITER_ROW = re.compile(r"\n[ \t>]*+[|+][ :]*+-[-|+: \t]*+(?=\n)")  # | --- | --- |, or +---+---+ of a SQL client
_NEXT_ROW = re.compile(r"\n([ \t>]*+\|[^\n]*+)")
_CELL_CONTENT = re.compile(r"\s*+(`|\*\*(?!\*)|)(.*)", re.DOTALL)
_FIELD = re.compile(r"(?m)(?:^|(?<= \| ))(?:([^|\n:]{1,60}): )?((?>\\\||[^|\n])++)")  # name: value | name: value
_EMPTY_CELL = re.compile(r"(?i)[\W_]*|x{3,}|<.*>|\[.*\](?:\(.*\))?|\$?\{.*\}|\(.*\)|\$[A-Z_]+|your[\W_].*")
_ASCII_WORD = re.compile(r"[!-~]{4,}")


def find_secret_in_cell(
    cell: str, category: str, offset: int = 0, is_beside_label: bool = False
) -> Iterator[SensitiveMatch]:
    """Yield the content of a cell that starts at `offset`, unless it only describes a secret.

    A column of passwords may contain any word. Beside a row label there is as often a type or a description.
    """
    content = _CELL_CONTENT.match(cell.rstrip())
    if not content or not (value := content[2].removesuffix(content[1])):
        return
    start = offset + content.start(2)
    if category != "password" or len(value) > MAX_PASSWORD_CHARS:
        if values.is_api_key(value):
            yield SensitiveMatch(start, start + len(value), "api_key", value)
    elif values.is_prose(value):
        for word in _ASCII_WORD.finditer(value):  # abc123（初始）
            if word.start() == 0 and _is_certain_password(word[0]):
                yield SensitiveMatch(start, start + word.end(), "password", word[0])
    elif _is_password_beside_label(value) if is_beside_label else _is_password_in_column(value):
        yield SensitiveMatch(start, start + len(value), "password", value)


def is_key_value_pair(label: str, value: str) -> bool:
    """Return True if two adjacent header cells are a label and its password: the table has no header."""
    return classify_cell_label(label) == "password" and _is_certain_password(value.strip(" `"))


def find_secrets_in_pipe_table(text: str, row_start: int, row_end: int) -> tuple[list[SensitiveMatch], int]:
    """Return the secrets that the labels in one row identify, and the offset at which the examined rows end."""
    cells = _split_cells(text, row_start, row_end)
    delimiter = _DELIMITER_ROW.match(text, row_end)
    if not delimiter:
        return list(_find_beside_labels(cells)), row_end
    matches: list[SensitiveMatch] = []
    categories: dict[int, str] = {}
    for index, ((_, cell), (next_offset, next_cell)) in enumerate(pairwise(cells)):
        if category := classify_cell_label(cell.strip()):
            if is_key_value_pair(cell.strip(), next_cell) or values.is_api_key(next_cell.strip()):
                matches += find_secret_in_cell(next_cell, category, next_offset)
            else:
                categories[index] = category
    end = delimiter.end()
    while categories and (row := _NEXT_ROW.match(text, end)):
        end = row.end()
        cells = _split_cells(text, *row.span(1))
        matches += _find_beside_labels(cells)
        for index, (offset, cell) in enumerate(cells):
            if index in categories:
                matches += find_secret_in_cell(cell, categories[index], offset)
    return matches, end


def find_secrets_below_tiers(document: Document) -> Iterator[SensitiveMatch]:
    """Yield the secrets in the columns of each table whose header has several rows."""
    text = document.text
    for span in document.spans:
        if span.table and span.table.header_row_count > 1 and (header := parse_table_header(text, span)):
            categories = [classify_cell_label(name.rpartition(" / ")[2]) for name in header.names]
            for row in TABLE_ROW.finditer(text, header.end, span.end) if any(categories) else ():
                for (offset, cell), category in zip(_split_cells(text, *row.span()), categories, strict=False):
                    if category:
                        yield from find_secret_in_cell(cell, category, offset)


def find_secrets_in_fields(document: Document) -> Iterator[SensitiveMatch]:
    """Yield the secrets in tables that `chunk.table_rows: fields` has rewritten."""
    for span in document.spans:
        if span.kind != "table" or document.text.startswith("| ", span.start):
            continue
        row_label = None
        for field in _FIELD.finditer(document.text, span.start, span.end):
            if category := classify_cell_label(field[1] or ""):
                yield from find_secret_in_cell(field[2], category, field.start(2))
            elif row_label:
                yield from find_secret_in_cell(field[2], row_label, field.start(2), is_beside_label=True)
            row_label = classify_cell_label(field[2].strip()) if field[2].endswith(" ") and not category else None


def _split_cells(text: str, start: int, end: int) -> list[tuple[int, str]]:
    """Return the offset and text of each cell of a row, including the empty one after its last bar."""
    offsets = [bar.end() for bar in CELL_BAR.finditer(text, start, end)]
    return [(offset, text[offset : stop - 1]) for offset, stop in zip(offsets, [*offsets[1:], end + 1], strict=True)]


def _find_beside_labels(cells: list[tuple[int, str]]) -> Iterator[SensitiveMatch]:
    for (_, label), (offset, cell) in pairwise(cells):
        if category := classify_cell_label(label.strip()):
            yield from find_secret_in_cell(cell, category, offset, is_beside_label=True)


def _is_password_in_column(value: str) -> bool:
    return not values.is_keyword(value) and not _EMPTY_CELL.fullmatch(value)


def _is_password_beside_label(value: str) -> bool:
    is_single_word = len(value) > values.MIN_PASSWORD_CHARS and " " not in value
    return is_single_word and not values.is_placeholder(value) and not values.is_expression(value)


def _is_certain_password(value: str) -> bool:
    has_digit = any(map(str.isdigit, value))
    return has_digit and len(value) >= MIN_UNSEPARATED_CHARS and value.isascii() and _is_password_beside_label(value)
