import textwrap

import pytest

from docweir.chunking import convert_rows_to_fields
from docweir.document import Block, TableFragment, TableInfo
from tests.chunking.documents import (
    build_document,
    build_paged_document,
    chunk_and_verify,
    generate_functions,
    generate_table,
    get_chunk_texts,
)


def test_every_table_chunk_has_header_name_and_row_numbers():
    chunks = chunk_and_verify(build_document("# Parts", "Table 2: Spare parts", "Unit: euro", generate_table(120)))
    assert chunks[0].text.startswith("# Parts\n\nTable 2: Spare parts\n\nUnit: euro\n\n| Part")
    numbers = []
    for chunk in chunks:
        rows = [int(line[3:7]) for line in chunk.text.split(generate_table(0) + "\n")[1].split("\n")]
        assert (chunk.kind, chunk.table) == (
            "table",
            TableFragment("Table 2: Spare parts", ["Part", "Price"], rows[0], rows[-1]),
        )
        numbers += rows
    assert numbers == list(range(1, 121))


def test_table_between_paragraphs_is_separate_chunk():
    chunks = chunk_and_verify(build_document("Prices rose.", generate_table(2), "表1 备件价格", "They will fall."))
    assert [chunk.kind for chunk in chunks] == ["text", "table", "text"]
    assert chunks[1].table.name == "表1 备件价格"


def test_table_chunk_excludes_label_above_caption():
    assert get_chunk_texts("Signed by", "Table 9 Owners", generate_table(1)) == [
        "Signed by",
        f"Table 9 Owners\n\n{generate_table(1)}",
    ]


def test_table_name_and_row_numbers_come_from_reader():
    (chunk,) = chunk_and_verify(build_document(Block("table", generate_table(3), table=TableInfo("Q1", (5, 6, 9)))))
    assert chunk.table == TableFragment("Q1", ["Part", "Price"], 5, 9)


def test_header_that_fills_most_of_limit_is_not_repeated():
    chunks = chunk_and_verify(build_document(generate_table(30).replace("Price", "Price " * 10)), max_chars=100)
    assert sum("Price" in chunk.text for chunk in chunks) == 1
    assert all(chunk.table.columns[0] == "Part" for chunk in chunks)


def test_row_is_split_only_if_it_exceeds_limit():
    fitting, too_long = f"| A | {'word ' * 17}|", f"| B | {'Long cell. ' * 30}|"
    chunks = chunk_and_verify(build_document(f"{generate_table(1)}\n{fitting}\n{too_long}"), max_chars=100)
    assert chunks[1].text == fitting
    assert all(chunk.text.startswith(generate_table(0)) and chunk.table.first_row == 3 for chunk in chunks[2:])


def test_rows_as_fields_preserves_pages_and_row_numbers():
    continuation = Block("table", "| P9 \\| X |  |\n| P10 | 3 |", separator="\n")
    document = convert_rows_to_fields(
        build_paged_document(["# Parts", generate_table(1)], [continuation, "After.", generate_table(0)])
    )
    expected_rows = "Part: P0001 | Price: 7.25\nPart: P9 \\| X\nPart: P10 | Price: 3"
    assert document.text == f"# Parts\n\n{expected_rows}\n\nAfter.\n\n{generate_table(0)}"
    assert [(removal.rule, removal.text) for removal in document.removals] == [
        ("rows_as_fields", generate_table(0) + "\n")
    ]
    chunk = next(chunk for chunk in chunk_and_verify(document, max_chars=36) if "P10" in chunk.text)
    assert (chunk.page_start, chunk.table.last_row, chunk.table.columns) == (2, 3, ["Part", "Price"])


JAVASCRIPT = [
    f"// Reads {n}.\nfunction read{n}(bus) {{\n  const raw = bus.read({n});\n\n  return raw;\n}}" for n in range(40)
]
METHODS = [textwrap.indent(f"@cached\n{function}", "    ") for function in generate_functions(40)]


@pytest.mark.parametrize(
    ("parts", "separator"),
    [(generate_functions(40), "\n\n\n"), (generate_functions(40), "\n"), (JAVASCRIPT, "\n"), (METHODS, "\n\n")],
)
def test_code_is_split_between_functions_and_repeats_fences(parts, separator):
    chunks = chunk_and_verify(build_document("# Driver", f"```python title=a\n{separator.join(parts)}\n```"))
    assert chunks[0].text.startswith("# Driver\n\n```python")
    assert all(chunk.text.startswith("```python title=a\n") for chunk in chunks[1:])
    assert all(chunk.text.endswith("\n```") and chunk.text.count("```") == 2 for chunk in chunks)
    assert {(chunk.kind, chunk.language) for chunk in chunks} == {("code", "python")}
    assert all(any(f"\n{part}\n" in chunk.text for chunk in chunks) for part in parts)


def test_short_code_shares_chunk_with_surrounding_text():
    code = "```sh\nmake\n```"
    chunks = chunk_and_verify(build_document("# A", "Run:", code, "# B", "It builds.", code, "Then wait."))
    assert [(chunk.kind, chunk.language) for chunk in chunks] == [("code", "sh"), ("text", None)]


def test_code_in_list_is_unsplit_or_repeats_fences():
    short, long = (textwrap.indent("```py\n" + "\n\n".join(generate_functions(n)) + "\n```", "  ") for n in (8, 40))
    texts = get_chunk_texts(f"- {'First. ' * 70}\n\n{short}\n- Then:\n\n{long}\n- Done.")
    assert any(short.strip() in text for text in texts)
    assert all(text.count("```") in (0, 2) for text in texts)
    assert all("```py" in text for text in texts if "def " in text)
