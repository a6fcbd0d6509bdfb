"""Financial statements: amounts, joined header tiers, row labels, and the extent of the table."""

import pytest

from tests.layout.builders import (
    build_blocks,
    build_document,
    draw_horizontal,
    draw_vertical,
    make_line,
    parse_rows,
)

RIGHTS = (330, 400, 470, 540)
YEARS = ["2041", "2040"]


def make_right_aligned(text, right, y, **style):
    return make_line(text, right - make_line(text, **style).right + 70, y, **style)


def make_centered(text, center, y, **style):
    line = make_line(text, **style)
    return make_line(text, center - (line.right - line.left) / 2, y, **style)


def make_rows(rows, y=140, row_height=14):
    """Return a label at the margin and right-aligned amounts for each row. A dollar sign is at the column's left."""
    lines = []
    for index, (label, *amounts) in enumerate(rows):
        top = y + row_height * index
        lines += [make_line(label, 40, top)] if label else []
        for amount, right in zip(amounts, RIGHTS, strict=False):
            if amount.startswith("$"):
                lines.append(make_line("$", right - 60, top))
            if amount:
                lines.append(make_right_aligned(amount.removeprefix("$"), right, top))
    return lines


def extract_tables(lines, segments=()):
    return [parse_rows(block.text) for block in build_blocks(lines, segments) if block.kind == "table"]


BODY = [["Tolls", "$4,120", "$3,980"], ["Dredging", "(610)", "(575)"], ["Surplus", "$3,510", "$3,405"]]
STATEMENT = [["", *YEARS], *BODY]


def test_signs_join_their_amount():
    lines = [*make_rows([*STATEMENT, ["Margin", "85.2", "85.6"]]), make_line("%", 334, 196), make_line("%", 404, 196)]
    assert extract_tables(lines) == [[*STATEMENT, ["Margin", "85.2%", "85.6%"]]]


def test_amounts_in_one_line_get_separate_cells():
    lines = [*make_rows(STATEMENT), make_line("Reserves", 40, 196), make_line("$ 1,204,500 $ 1,198,250", 285, 196)]
    assert extract_tables(lines)[0][-1] == ["Reserves", "$1,204,500", "$1,198,250"]


@pytest.mark.parametrize("segments", [[draw_horizontal(137, 270, 400), draw_horizontal(137, 410, 540)], []])
def test_header_tiers_are_joined(segments):
    body = [[label, *amounts, *amounts] for label, *amounts in BODY]
    lines = [make_centered("Locks", 335, 125), make_centered("Weirs", 475, 125), *make_rows([["", *YEARS * 2], *body])]
    header = ["", "Locks / 2041", "Locks / 2040", "Weirs / 2041", "Weirs / 2040"]
    assert extract_tables(lines, segments) == [[header, *body]]


def test_unit_across_all_columns_is_stated_once():
    lines = [*make_rows(STATEMENT[:1], y=116), make_centered("(in millions)", 335, 128), *make_rows(BODY)]
    assert extract_tables(lines) == [[["(in millions)", *YEARS], *BODY]]


def test_titles_are_not_part_of_header():
    titles = ["Canal Trust Limited", "Statement of Income"]
    lines = [make_centered(text, 220, 112 + 14 * index, bold=True) for index, text in enumerate(titles)]
    *paragraphs, table = build_blocks(lines + make_rows(STATEMENT))
    assert " ".join(block.text for block in paragraphs).split() == " ".join(titles).split()
    assert parse_rows(table.text) == STATEMENT


def test_small_header_belongs_to_larger_body():
    header = [make_right_aligned(year, right, 130, size=7) for year, right in zip(YEARS, RIGHTS, strict=False)]
    assert extract_tables(header + make_rows(BODY)) == [STATEMENT]


def test_group_label_has_own_row_and_wrapped_label_is_joined():
    rows = [*STATEMENT, ["Adjustments:"], ["(Gain) on barges", "12", "9"], ["Grants, net of"], ["Repayments", "7", "5"]]
    assert extract_tables(make_rows(rows))[0][4:] == [
        ["Adjustments:", "", ""],
        ["(Gain) on barges", "12", "9"],
        ["Grants, net of Repayments", "7", "5"],
    ]


def test_statement_continues_across_blank_space():
    assert extract_tables(make_rows(STATEMENT) + make_rows(BODY, y=235)) == [[*STATEMENT, *BODY]]


def test_new_header_starts_new_table():
    earlier = [["", "2039", "2038"], *BODY]
    assert extract_tables(make_rows(STATEMENT) + make_rows(earlier, y=205)) == [STATEMENT, earlier]


def test_first_amounts_are_not_a_header():
    assert extract_tables(make_rows(BODY)) == [[["", "", ""], *BODY]]


def test_sparse_first_row_is_not_part_of_header():
    rows = [["Day", "In", "Out", "Stock"], ["", "", "", "410.00"], ["Monday", "15.00", "", "425.00"]]
    rows += [["Friday", "", "25.00", "400.00"]]
    assert extract_tables(make_rows(rows)) == [rows]


def test_long_labels_stay_beside_their_amounts():
    rows = [[f"Loans for the repair of lock number {index}", "$1,250", "$1,175"] for index in range(9)]
    labels, amounts = make_rows([row[:1] for row in rows]), make_rows([["", *row[1:]] for row in rows], y=142)
    lines = sorted(labels + amounts, key=lambda line: line.top)
    assert extract_tables(make_rows(STATEMENT[:1], y=126) + lines) == [[STATEMENT[0], *rows]]


def test_padding_of_shaded_cells_is_not_a_grid():
    segments = [draw_horizontal(y, 38, 403) for y in (152, 180, 194)] + [draw_vertical(x, 152, 194) for x in (333, 403)]
    assert extract_tables(make_rows(STATEMENT), segments) == [STATEMENT]


def test_statement_continues_on_next_page_without_header():
    next_rows = [["Wages of the keepers", "1,020", "990"], ["Rent", "1,310", "1,295"]]
    document = build_document(make_rows(STATEMENT, y=660), make_rows(next_rows, y=80))
    assert parse_rows(document.text) == [*STATEMENT, *next_rows]


def test_statement_continues_below_repeated_titles():
    def make_page(title, rows):
        return [make_line(title, 40, 300), make_line("(in thousands)", 40, 330), *make_rows(rows, y=360)]

    next_rows = [["Wages", "1,020", "990"], ["Rent", "1,310", "1,295"]]
    document = build_document(
        make_page("Income", STATEMENT), make_page("Income (continued)", [STATEMENT[0], *next_rows])
    )
    assert parse_rows(document.text[document.text.index("|") :]) == [*STATEMENT, *next_rows]
    assert {removal.text for removal in document.removals} >= {"Income (continued)", "(in thousands)"}


def test_ruling_below_first_tier_does_not_end_header():
    lines = [make_line("(Unaudited)", 40, 124), make_centered("Half year", 335, 124), *make_rows(STATEMENT)]
    header = ["(Unaudited)", "Half year / 2041", "Half year / 2040"]
    assert extract_tables(lines, [draw_horizontal(y, 38, 403) for y in (137, 152)]) == [[header, *BODY]]
