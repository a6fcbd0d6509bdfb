"""The title and unit lines that each chunk of a table repeats."""

import pytest

from tests.chunking.documents import build_document, chunk_and_verify, generate_table

HEADER = generate_table(0)


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        (["# Annual report", "## Stock", "(In millions)"], ["## Stock", "(In millions)"]),
        (["Prices rose.", "表1 备件价格", "单位：元"], ["表1 备件价格", "单位：元"]),
        (["# Stock", "Prices rose. The U.S. prices were (in thousands):"], ["The U.S. prices were (in thousands):"]),
        ([f"The {'very ' * 60}long list has prices (in thousands) as follows:"], ["(in thousands)"]),
        (["# Stock", "Prices rose."], []),
    ],
    ids=["heading", "caption", "introduction", "long introduction", "unrelated sentence"],
)
def test_later_chunks_repeat_title_and_unit(blocks, expected):
    chunks = chunk_and_verify(build_document(*blocks, generate_table(200)))
    first, *later = [chunk.text for chunk in chunks if chunk.kind == "table"]
    assert all(line in first for line in expected)
    assert {text.partition(HEADER)[0] for text in later} == {"".join(f"{line}\n\n" for line in expected)}


def test_unit_has_precedence_over_title_in_small_chunk():
    document = build_document("# Prices of the spare parts for all gates", "Unit: euro", generate_table(40))
    assert chunk_and_verify(document, max_chars=90)[-1].text.startswith(f"Unit: euro\n\n{HEADER}")


def test_header_over_half_of_limit_is_repeated_if_rows_fit():
    table = generate_table(30).replace("Price", "Price " * 7)
    assert all("Price" in chunk.text for chunk in chunk_and_verify(build_document(table), max_chars=100))
