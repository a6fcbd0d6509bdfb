"""The titles of financial statements and of their notes, which are siblings whatever their fonts."""

import re
from collections.abc import Sequence

from docweir.document import Block

MAX_BLOCKS_BEFORE_TABLE = 3  # A period, a unit and "(Unaudited)" may be between a table and its title.

# Matches the start of "Condensed Balance Sheets", "Acme, Inc. Consolidated Statement of Income" or "合并现金流量表".
_STATEMENT_TITLE = re.compile(
    r"(?i)(?:.{0,60}\bconsolidated |(?:\w+ ){0,3})(?:balance sheet|(?:income|cash flows?) statement|statements? of )"
    r"|.{0,5}(?:资产负债|利润|现金流量|权益变动)表"
)
# Matches "Notes to the Consolidated Financial Statements" or "财务报表附注".
_NOTES_TITLE = re.compile(r"(?i)notes to (?:\w+ ){1,5}(?:statements|accounts)|报表附注")
# Matches the end of "Acme, Inc. and Subsidiaries", which is the line above a statement's title.
is_entity_name = re.compile(r"(?i)\b(?:and|&) (?:consolidated |its )?subsidiar(?:ies|y companies)$").search


def is_statement_title(text: str, blocks: Sequence[Block], index: int) -> bool:
    """Return True if `text`, which is that of `blocks[index]`, names a financial statement and a table is below it."""
    return is_above_table(blocks, index) and bool(_STATEMENT_TITLE.match(text))


def is_notes_title(text: str) -> bool:
    """Return True if `text` is the title of the notes to financial statements."""
    return bool(_NOTES_TITLE.search(text))


def is_above_table(blocks: Sequence[Block], index: int) -> bool:
    """Return True if only the other lines of a table's title are between `blocks[index]` and a table."""
    for block in blocks[index + 1 : index + MAX_BLOCKS_BEFORE_TABLE + 2]:
        if block.kind == "table":
            return True
        if not (style := block.style) or ((style.row_count > 1 or block.kind == "heading") and not style.centered):
            break
    return False
