import pytest

from docweir.document import Page
from docweir.layout.body_style import detect_body_style
from tests.layout.builders import (
    CHINESE,
    ENGLISH,
    PAGE_SIZE,
    build_blocks,
    build_document,
    make_column,
    make_line,
    make_paragraph,
    stack_lines,
)

BOLD, ITALIC, LARGE, PLAIN = {"bold": True}, {"italic": True}, {"size": 16}, {}
LEADER = "." * 50


def extract_headings(*pages):
    return [line.lstrip("# ") for line in build_document(*pages).text.split("\n") if line.startswith("#")]


def extract_headings_between_paragraphs(text, style):
    return extract_headings(make_column(ENGLISH, (text, style), ENGLISH))


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("Opening the gates:", BOLD),
        ("Governing Law; Venue", BOLD),
        ("Who inspects the gates?", BOLD),
        ("Item 2.  Properties", BOLD),
        ("Seals and bearings", ITALIC),
        ("(b) Seals and bearings", ITALIC),
        ("SEALS AND BEARINGS", PLAIN),
        ("Seals and bearings of the sluice gates", {"font": "Futura-Medium"}),
        ("Seals and Bearings of the Sluice Gates", PLAIN),
        ("4. Seals and Bearings.", PLAIN),
        ("Seals and bearings", {"size": 9, "bold": True}),
    ],
)
def test_subheading_is_detected(text, style):
    assert extract_headings_between_paragraphs(text, style) == [" ".join(text.split())]


@pytest.mark.parametrize("style", [BOLD, LARGE])
@pytest.mark.parametrize(
    "text",
    [
        "Total due 1,840.00",
        "Balance 612.25",
        "Subtotal 75",
        "(Unaudited)",
        "Notes on the Gates (continued)",
        "www.weirs.example",
        "13 June 2020",
        "二〇二六年四月",
        "By: /s/ Ada Brook",
        "承包单位（盖章）",
        "Inspector ________",
        "Salem, Oregon 97301",
        "Diagram 4 Flow by Month",
        "Table: Flow by Month",
        "0 50 100 150 tonnes",
        "Upstream  Downstream",
    ],
)
def test_emphasized_non_heading_is_rejected(text, style):
    assert extract_headings_between_paragraphs(text, style) == []


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("Turn it off.", BOLD),
        ("The steps are as follows:", BOLD),
        ("Dear members:", BOLD),
        ("open the gates slowly", BOLD),
        ("The gates are opened one after another each spring", PLAIN),
        ("“Nobody had seen the river so high”", LARGE),
    ],
)
def test_sentence_is_not_a_heading(text, style):
    assert extract_headings_between_paragraphs(text, style) == []


def test_italic_line_nearer_to_the_text_above_is_not_a_heading():
    lines = [*make_paragraph(y=100), make_line("Ada Brook", y=145, italic=True), *make_paragraph(y=175)]
    assert extract_headings(lines) == []


def test_empty_form_fields_are_not_headings():
    assert extract_headings(make_column(CHINESE, ("甲方：", BOLD), ("乙方：", BOLD))) == []


def test_column_header_is_not_a_heading():
    header, row = make_line("Half Year", 450, 200, bold=True), make_line("Flow at the upper weir " * 4 + "12", y=215)
    assert extract_headings([*make_paragraph(), header, row]) == []


def test_founder_hei_font_marks_the_clauses_of_a_standard():
    items = CHINESE, ("1 范围", {"font": "FZHTK--GBK1-0"}), CHINESE
    assert extract_headings(make_column(*items)) == ["1 范围"]


def test_bare_term_numbers_do_not_disqualify_a_numbering_style():
    terms = [item for number in range(1, 5) for item in ((f"3.{number}", PLAIN), CHINESE)]
    assert extract_headings(make_column(*terms, ("5.1 风量", PLAIN), CHINESE)) == ["5.1 风量"]


def test_running_header_of_a_single_page_is_not_a_heading():
    assert extract_headings([make_line("River Works", y=30, size=11.5), *make_paragraph()]) == []


def test_repeated_contents_link_is_not_a_heading():
    pages = [make_column(("Table of Contents", BOLD), ENGLISH, y=100 + 60 * index) for index in range(5)]
    assert extract_headings(*pages) == []


def test_part_titles_in_a_table_of_contents_are_not_headings():
    entries = ("1.1 Gates" + LEADER + "3", PLAIN), ("Part II. Locks", LARGE), ("2.1 Chambers" + LEADER + "9", PLAIN)
    lists = ("List of Tables", LARGE), ("Flow by month" + LEADER + "4", PLAIN)
    page = make_column(("Contents", {"size": 20}), ("Part I. Weirs", LARGE), *entries, *lists)
    assert extract_headings(page) == ["Contents", "List of Tables"]


def test_large_lines_without_content_are_not_headings():
    slide = make_column(("Why a weir", {"size": 30}), ("Level water", {"size": 20}), ("Slow floods", {"size": 20}))
    assert extract_headings(make_column(ENGLISH, ENGLISH), slide) == ["Why a weir"]


def test_lines_of_a_heading_are_joined():
    lines = stack_lines(["Statement on the", "Safety of Gates"], y=200, bold=True)
    assert extract_headings([*make_paragraph(), *lines, *make_paragraph(y=240)]) == ["Statement on the Safety of Gates"]


def test_chapter_number_above_its_title_is_joined_to_it():
    assert extract_headings(make_column(("4", {"size": 26}), ("Gates", {"size": 18}), ENGLISH)) == ["4 Gates"]


@pytest.mark.parametrize(
    ("labels", "text"),
    [(["7.1 Force Majeure.", "7.2 Notices:"], ENGLISH), (["7.1 不可抗力", "7.2 通知"], CHINESE)],
)
def test_numbered_run_in_labels_are_headings(labels, text):
    document = build_document(make_column(*(f"{label} {text}" for label in labels)))
    blocks = [block.lstrip("# ") for block in document.text.split("\n\n")]
    assert blocks == [labels[0], text, labels[1], text]
    assert document.text.count("# ") == 2


@pytest.mark.parametrize(
    "labels",
    [["Scope.", "Notices."], ["1. Scope.", "2. Notices."], ["7.1 The gates are shut.", "7.2 The river is high."]],
)
def test_other_run_in_text_stays_in_its_paragraph(labels):
    assert extract_headings(make_column(*(f"{label} {ENGLISH}" for label in labels))) == []


def detect_page_body_style(*items):
    return detect_body_style([Page(build_blocks(make_column(*items)), 1, PAGE_SIZE)])


def test_title_of_a_cover_is_not_the_body_style():
    assert detect_page_body_style(("Weirs of the Upper River", {"size": 26}), ("River Office", PLAIN)).size == 10


def test_captions_are_not_the_body_style():
    caption = "Table 1: Flow at each weir of the upper river by month", {"size": 13}
    assert detect_page_body_style(caption, ("Measured by the river office", PLAIN)).size == 10


def test_regular_font_is_the_body_style_beside_a_long_quotation():
    lines = [*make_paragraph(), *make_paragraph(f"{ENGLISH} {ENGLISH}", y=200, italic=True)]
    assert not detect_body_style([Page(build_blocks(lines), 1, PAGE_SIZE)]).italic
