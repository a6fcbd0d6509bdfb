import pytest

from docweir.document import Block, Page, Style
from docweir.layout.headings import detect_headings
from docweir.layout.sections import build_hierarchy
from docweir.layout.titles import extract_title
from tests.layout.builders import ENGLISH, PAGE_SIZE, extract_texts, make_line

BODY_STYLE = Style(10)


def make_text(text, top, size=10, left=70, right=300, kind="paragraph", **style):
    return Block(kind, text, box=(left, top, right, top + size), style=Style(size, **style))


def make_prose(top):
    return Block("paragraph", ENGLISH, box=(70, top, 530, top + 36), style=Style(10, row_count=3))


def make_table(top, size):
    return make_text("| Gate | Cost |\n| --- | --- |\n| North | 1,200 |", top, size, kind="table")


def make_section(text, size):
    return [make_text(text, 100, size, bold=True), make_prose(110 + size)]


def build_pages(*blocks_by_page):
    return [Page(blocks, number, PAGE_SIZE) for number, blocks in enumerate(blocks_by_page, 1)]


def list_headings(*blocks_by_page):
    pages = build_hierarchy(detect_headings(build_pages(*blocks_by_page), BODY_STYLE), None)
    return [block.text for page in pages for block in page.blocks if block.kind == "heading"]


def test_two_labels_are_joined_with_their_display_titles():
    pages = [
        [make_text(label, 70, 14, bold=True), *make_section(title, 20)]
        for label, title in [("Part I", "Gates"), ("Part II", "Pumps")]
    ]
    assert list_headings(*pages) == ["# Part I Gates", "# Part II Pumps"]


def test_right_aligned_label_on_two_lines_is_joined_with_its_title():
    pages = [
        [
            make_text("CHAPTER", 90, left=480, right=530, bold=True),
            make_text(number, 110, 14, left=495, right=530, bold=True),
            make_text(title, 165, 14, left=400, right=530, bold=True),
            make_prose(220),
        ]
        for number, title in [("TWELVE", "GATES"), ("THIRTEEN", "PUMPS")]
    ]
    assert list_headings(*pages) == ["# CHAPTER TWELVE GATES", "# CHAPTER THIRTEEN PUMPS"]


@pytest.mark.parametrize("size", [10, 40])
@pytest.mark.parametrize("text", ["Part IV Annual Fees", "Chapter 9 Annual Fees"])
def test_stray_division_encloses_no_later_section(text, size):
    headings = list_headings(
        make_section("1 Gates", 14), make_section(text, size), make_section("2 Pumps", 14), make_section("3 Seals", 14)
    )
    assert headings == ["# 1 Gates", f"## {text}", "# 2 Pumps", "# 3 Seals"]


def test_smaller_repetition_of_a_chapter_number_is_not_a_heading():
    assert list_headings(
        make_section("Chapter 2 Gates", 20), make_section("CHAPTER 2. SEALS", 10), make_section("2.1 Seals", 14)
    ) == ["# Chapter 2 Gates", "## 2.1 Seals"]


def test_heading_before_the_first_chapter_does_not_close_its_part():
    assert list_headings(
        make_section("Part I Works", 20), make_section("Acknowledgments", 20), make_section("Chapter 1 Gates", 20)
    ) == ["# Part I Works", "## Acknowledgments", "## Chapter 1 Gates"]


def test_preface_in_the_style_of_the_chapters_has_subsections():
    assert list_headings(
        make_section("Preface", 20), make_section("Conventions", 14), make_section("Chapter 1 Gates", 20)
    ) == ["# Preface", "## Conventions", "# Chapter 1 Gates"]


def test_running_header_on_one_page_of_many_is_not_a_heading():
    full_page = [make_prose(72)]
    assert list_headings(full_page, [make_text("Gate Seals", 35, italic=True), make_prose(68)], *[full_page] * 2) == []


@pytest.mark.parametrize("text", ["Caution", "Tip:", "注意", "12 Weeks Ended May 5, 2021", "As of May 5, 2021"])
def test_admonition_label_or_period_is_not_a_heading(text):
    blocks = [make_prose(100), make_text(text, 160, 12, bold=True, centered=True), make_prose(180)]
    assert list_headings(blocks) == []


def test_bibliography_entry_is_not_a_lettered_heading():
    entry = make_text("B. M. Brook (1998) Weirs of the North", 160)
    assert list_headings([make_prose(100), entry, make_prose(180)]) == []


def test_contents_entry_without_a_page_number_is_not_a_heading():
    entries = [make_text("3.1 Gates . . . . . . 14", 100), make_text("3.2 PUMPS", 116), make_text("3.2.1 Seals", 132)]
    assert "# 3.2 PUMPS" not in list_headings(entries)


@pytest.mark.parametrize(("size", "expected"), [(12, ["# 4.2.1 Timeout"]), (10, [])])
def test_large_numbered_line_in_a_monospaced_font_is_a_heading(size, expected):
    code = make_text("```\n4.2.1 Timeout\n```", 160, size, kind="code")
    assert list_headings([make_prose(100), code, make_prose(180)]) == expected


def test_heading_in_a_column_before_the_title_is_kept():
    left_column = [make_text("For anglers", 120, bold=True), make_text("Keep clear of the north gate", 135)]
    title = make_text("Weir Safety", 100, 24, left=350, right=530, bold=True)
    assert "# For anglers" in list_headings([*left_column, title, make_prose(300)])


def test_title_of_a_schedule_that_is_scaled_to_its_page_is_a_heading():
    pages = [
        [
            make_text("Acme and Subsidiaries", 80, size, bold=True),
            make_text(title, 95, size, bold=True),
            make_table(110, size),
        ]
        for title, size in [("Consolidated Balance Sheets", 7), ("Sales by Region", 6)]
    ]
    assert list_headings(make_section("Results", 12), *pages) == [
        "# Results",
        "# Consolidated Balance Sheets",
        "# Sales by Region",
    ]


def test_link_to_the_contents_may_precede_the_title():
    cover = [make_text("Table of Contents", 20, bold=True), *make_section("Weir Manual", 20)]
    assert extract_title(build_pages(cover), None, BODY_STYLE) == "Weir Manual"


def test_centered_title_near_the_margin_is_not_joined_with_the_line_below():
    texts = ["NOTE 4 REPAIRS OF THE GATES AND PUMPS OF THE NORTH WEIR", "The table shows the costs of each repair:"]
    lines = [make_line(texts[0], 250, 100), make_line(texts[1], 70, 113)]
    assert extract_texts(lines) == texts
