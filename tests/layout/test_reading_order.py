"""The order of panels, index columns, captions and footnotes, and the limits of paragraphs."""

from tests.layout.builders import (
    ENGLISH,
    build_blocks,
    build_document,
    extract_texts,
    make_cells,
    make_line,
    make_paragraph,
    stack_lines,
)

TERMS = ["anchor", "apron", "basin", "berm", "canal", "crest", "dam", "dyke", "flume", "gate", "lock", "weir"]


def test_index_is_read_column_by_column():
    entries = [f"{term}, {3 * index + 10}" for index, term in enumerate(TERMS)]
    lines = make_cells(list(zip(entries[:6], entries[6:], strict=True)), (70, 300), row_height=13)
    assert extract_texts(lines) == entries


def test_table_with_two_sorted_columns_is_not_an_index():
    rows = [[term[:3], term.title(), f"{index}.50"] for index, term in enumerate(TERMS)]
    assert [block.kind for block in build_blocks(make_cells(rows, (70, 200, 330)))] == ["table"]


def test_cards_are_read_one_after_the_other():
    titles = [make_line("Inspection", size=14), make_line("Maintenance", 300, size=14)]
    bodies = [make_line("Every spring", y=135), *stack_lines(["Gates are greased", "every autumn"], 300, 135)]
    assert extract_texts(titles + bodies) == [
        "Inspection",
        "Every spring",
        "Maintenance",
        "Gates are greased every autumn",
    ]


def test_labels_stay_with_values_that_are_drawn_after_them():
    lines = stack_lines(["Name of the keeper", "Place of work"]) + stack_lines(["Ines Brandt", "North Weir"], 300)
    text = " ".join(extract_texts(lines))
    assert text.index("Ines Brandt") < text.index("Place of work")


def test_caption_above_the_right_column_precedes_both_columns():
    caption = stack_lines(["Figure 2", "The weir in spring"], 350, 200, size=8)
    columns = make_paragraph(y=300, right=290) + make_paragraph(x=310, y=300)
    assert extract_texts(columns + caption)[0].startswith("Figure 2")


def test_footnote_of_the_left_column_follows_the_right_column():
    footnote = make_line("* Measured at the upper gauge.", y=170, size=8)
    texts = extract_texts([*make_paragraph(right=290), footnote, *make_paragraph(f"{ENGLISH} {ENGLISH}", x=310)])
    assert texts[-1].endswith("upper gauge.")


def test_contents_entries_with_roman_page_numbers_are_not_joined():
    rows = [["Foreword by the chair of the board", "v"], ["Acknowledgements", "vii"]]
    assert len(extract_texts(make_cells(rows, (65, 510), row_height=13))) == 2


def test_right_aligned_line_is_not_joined_to_the_title_below_it():
    lines = [make_line("Annex 4.1", 485, 60), make_line("STATEMENT OF THE KEEPER", 240, 73), *make_paragraph()]
    assert extract_texts(lines)[:2] == ["Annex 4.1", "STATEMENT OF THE KEEPER"]


def test_unfinished_sentence_continues_on_the_next_page_with_a_capital_letter():
    first_page = make_paragraph(f"{ENGLISH} {ENGLISH} They belong to the", y=600)
    document = build_document(first_page, make_paragraph(f"River Board. {ENGLISH}"))
    assert "belong to the River Board." in document.text


def test_item_that_ends_with_a_conjunction_does_not_continue_on_the_next_page():
    first_page = make_paragraph(f"{ENGLISH} {ENGLISH} They are old; and", y=600)
    assert "; and\n\nThe weir" in build_document(first_page, make_paragraph()).text


def test_paragraph_does_not_continue_across_code():
    code = make_line("open_gate(3)", y=700, size=8, monospaced=True)
    first_page = [*make_paragraph(f"{ENGLISH} {ENGLISH} It is called as in", y=600), code]
    assert "as in\n\n```" in build_document(first_page, make_paragraph()).text


def test_lines_that_start_with_amounts_are_one_paragraph():
    filler = "gates were opened in the spring, when the snow melted, and they stayed open, of which"
    assert len(extract_texts(stack_lines([f"22 {filler}", f"50 {filler}", "two were damaged."]))) == 1


def test_each_large_heading_in_the_margin_precedes_the_text_beside_it():
    lines = [
        make_line("Water", 70, 100, size=20),
        make_line("levels", 70, 124, size=20),
        *make_paragraph(x=250),
        make_line("Floods", 70, 180, size=20),
        *make_paragraph(x=250, y=180),
    ]
    assert extract_texts(lines) == ["Water levels", ENGLISH, "Floods", ENGLISH]
