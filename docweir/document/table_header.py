"""The header of a pipe table, which continues below the `| --- |` row if `TableInfo.header_row_count` is above 1."""

import re
from itertools import zip_longest
from typing import NamedTuple

from docweir.document.markup import CELL_BAR
from docweir.document.text import Span
from docweir.text.table_grid import join_tiers

TABLE_ROW = re.compile(r"(?m)^[^\S\n]*+\S[^\n]*")
# The first row of a table, and the `| --- |` row below it.
_FIRST_ROW = re.compile(r"(?P<names>[^\n]*+)\n(?=[^\n-]*+-)[-|: \t]++(?:\n|\Z)")


class TableHeader(NamedTuple):
    """The header rows of a table."""

    end: int  # the offset of the first body row
    names: list[str]  # the name of each column with its tiers joined, such as `Price / Net`; `|` is still escaped


def split_cells(row: str) -> list[str]:
    """Return the stripped cells of one row of a pipe table."""
    cells = CELL_BAR.split(row.strip().removeprefix("|"))
    return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]


def parse_table_header(text: str, table: Span) -> TableHeader | None:
    """Return the header of the span `table` of `text`, or None if the table has no `| --- |` row."""
    if not (first_row := _FIRST_ROW.match(text, table.start, table.end)):
        return None
    tiers, end = [split_cells(first_row["names"])], first_row.end()
    while table.table and len(tiers) < table.table.header_row_count and (row := TABLE_ROW.match(text, end, table.end)):
        tiers.append(split_cells(row[0]))
        end = min(row.end() + 1, table.end)
    return TableHeader(end, list(map(join_tiers, zip_longest(*tiers, fillvalue=""))))
