"""Tables whose header has several rows."""

import pytest

from docweir.chunking.fields import convert_rows_to_fields
from docweir.document import Block, TableInfo
from docweir.document.markup import format_pipe_table
from docweir.masking import get_masker
from docweir.settings.mask import MaskSettings
from tests.chunking.documents import build_document, chunk_and_verify

HEADER_ROWS = [["Gate", "Level", "Level"], ["", "Low", "High"]]
BODY_ROWS = [[f"G{number}", f"{number}.1", f"{number}.9"] for number in range(1, 61)]
COLUMN_NAMES = ["Gate", "Level / Low", "Level / High"]


def build_table_document(rows):
    return build_document(Block("table", format_pipe_table(rows), table=TableInfo(header_row_count=2)))


def test_every_chunk_repeats_all_header_rows():
    chunks = chunk_and_verify(build_table_document(HEADER_ROWS + BODY_ROWS), max_chars=400)
    assert len(chunks) > 2
    for chunk in chunks:
        assert chunk.table.columns == COLUMN_NAMES
        assert chunk.text == format_pipe_table(
            HEADER_ROWS + BODY_ROWS[chunk.table.first_row - 1 : chunk.table.last_row]
        )


def test_fields_are_named_by_joined_tiers():
    document = convert_rows_to_fields(build_table_document(HEADER_ROWS + BODY_ROWS[:1]))
    (chunk,) = chunk_and_verify(document)
    assert chunk.text == "Gate: G1 | Level / Low: 1.1 | Level / High: 1.9"
    assert (chunk.table.columns, chunk.table.first_row) == (COLUMN_NAMES, 1)


def test_header_row_count_may_exceed_row_count():
    (chunk,) = chunk_and_verify(build_table_document(HEADER_ROWS[:1]))
    assert (chunk.table.columns, chunk.table.first_row) == (HEADER_ROWS[0], None)


@pytest.mark.parametrize(("label", "value"), [("Password", "heron"), ("IBAN", "GB00WEST12345698765432")])
def test_lower_tier_labels_its_column_for_masking(label, value):
    document = build_table_document([["Site", "Keeper", "Keeper"], ["", "Name", label], ["North", "Ada", value]])
    masked, _ = get_masker(MaskSettings()).mask_document(document)
    assert value not in masked.text
    assert "| North | Ada |" in masked.text
