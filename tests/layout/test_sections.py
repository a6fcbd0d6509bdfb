import pytest

from docweir.document import Block, Page, Style
from docweir.layout.sections import build_hierarchy
from tests.layout.builders import CHINESE, ENGLISH, PAGE_SIZE, build_document, make_column, make_line

PROSE = Block("paragraph", ENGLISH, style=Style(10, row_count=3))
CHINESE_PROSE = Block("paragraph", CHINESE, style=Style(10, row_count=2))
TABLE = Block("table", "| Gate | Cost |\n| --- | --- |\n| North | 1,200 |", style=Style(10, row_count=2))


def make_text(text, size=10, left=70, **style):
    return Block("paragraph", text, box=(left, 50, left + 60, 50 + size), style=Style(size, **style))


def make_heading(text, size=10, declared_level=0, **style):
    return Block("heading", f"# {text}", declared_level, (70, 64, 130, 64 + size), Style(size, bold=True, **style))


def build_pages(*blocks_by_page, title=None):
    return build_hierarchy([Page(blocks, number, PAGE_SIZE) for number, blocks in enumerate(blocks_by_page, 1)], title)


def list_headings(*blocks_by_page, title=None):
    pages = build_pages(*blocks_by_page, title=title)
    return [block.text for page in pages for block in page.blocks if block.kind == "heading"]


def make_sections(*texts, size=10):
    """Return a heading and a paragraph for each text."""
    return [block for text in texts for block in (make_heading(text, size), PROSE)]


@pytest.mark.parametrize("declared_level", [0, 1])
def test_inserted_title_does_not_enclose_later_chapters_or_sections(declared_level):
    assert list_headings(
        [*make_sections("第一章 闸门", size=16), *make_sections("1.1 门叶", size=12)],
        [make_heading("扫码操作说明", 26, declared_level), PROSE],
        [*make_sections("1.2 止水", size=12), *make_sections("第二章 启闭机", size=16)],
    ) == ["# 第一章 闸门", "## 1.1 门叶", "### 扫码操作说明", "## 1.2 止水", "# 第二章 启闭机"]


def test_inserted_title_does_not_enclose_later_unnumbered_headings():
    assert list_headings(
        make_sections("Gates", "Seals", size=14), make_sections("DRAFT", size=40), make_sections("Gauges", size=14)
    ) == ["# Gates", "# Seals", "# DRAFT", "# Gauges"]


def test_only_the_title_of_a_cover_encloses_the_document():
    cover = [make_heading("Weir Manual", 30), make_heading("River Authority", 20)]
    assert list_headings(
        cover, make_sections("Gates", size=14), make_sections("Seals", size=14), title="Weir Manual"
    ) == ["# Weir Manual", "## River Authority", "## Gates", "## Seals"]


def test_front_matter_does_not_enclose_chapters():
    assert list_headings(
        make_sections("Safety Notice", size=20),
        make_sections("Warranty", size=20),
        make_sections("Chapter 1 Gates", "Chapter 2 Seals", size=14),
    ) == ["# Safety Notice", "# Warranty", "# Chapter 1 Gates", "# Chapter 2 Seals"]


def test_filing_in_one_font_nests_by_its_numbers():
    tree = [
        *("# PART I", "## Item 1. Business", "### Customers", "## Item 1A. Risks", "# PART II", "## Item 8. Accounts"),
        *("### Note 1 - Policies", "#### Revenue", "### Note 2 - Debt", "#### Bonds", "## Item 9. Other"),
        *("### Trading Plans", "# SIGNATURES"),
    ]
    assert list_headings(make_sections(*(line.lstrip("# ") for line in tree))) == tree


def test_statements_and_notes_are_siblings_in_their_item():
    assert list_headings(
        make_sections("Item 8. Accounts", "REPORT OF THE AUDITORS"),
        [make_text("Consolidated Balance Sheets  Weir Works", bold=True), TABLE, *make_sections("Liabilities")],
        [make_heading("Notes to the Financial Statements"), *make_sections("1. Policies", "Leases", "2. Debt")],
    ) == [
        *("# Item 8. Accounts", "## REPORT OF THE AUDITORS", "## Consolidated Balance Sheets Weir Works"),
        *("## Liabilities", "## Notes to the Financial Statements", "### 1. Policies", "#### Leases", "### 2. Debt"),
    ]


def test_centered_table_title_heads_only_its_table():
    page = [*make_sections("Sales"), make_heading("Sales by Region", centered=True), TABLE, *make_sections("Costs")]
    assert list_headings(page, [make_heading("Costs by Region", centered=True), TABLE, *make_sections("Outlook")]) == [
        *("# Sales", "# Sales by Region", "# Costs", "# Costs by Region", "# Outlook")
    ]


def test_capitals_rank_a_heading_unless_it_is_a_name():
    name_section = [make_heading("WEIRCO"), make_text("We own half of WEIRCO.")]
    page = [*make_sections("RESULTS", "Sales"), *name_section, *make_sections("Costs", "FUNDING")]
    assert list_headings(page) == ["# RESULTS", "## Sales", "## WEIRCO", "## Costs", "# FUNDING"]


def test_restarted_numbering_nests_in_the_sequence_that_continues():
    tree = ["# 一、审计", "## 一、意见", "## 二、依据", "## 三、责任", "# 二、报表", "# 三、概况"]
    assert list_headings(make_sections(*(line.lstrip("# ") for line in tree))) == tree


def test_numbers_run_through_unnumbered_groups():
    page = [make_heading("General", 14), *make_sections("1. Terms", "2. Scope"), make_heading("Payment", 14)]
    assert list_headings([*page, *make_sections("3. Prices")]) == [
        *("# General", "## 1. Terms", "## 2. Scope", "# Payment", "## 3. Prices")
    ]


def test_subsection_numbers_override_a_flat_outline():
    page = [make_heading(text, declared_level=1) for text in ("1 Gates", "1.1 Leaves", "1.2 Seals", "2 Gauges")]
    assert list_headings(page) == ["# 1 Gates", "## 1.1 Leaves", "## 1.2 Seals", "# 2 Gauges"]


def test_declared_chapter_between_numbered_chapters_is_their_sibling():
    page = [make_heading(text, declared_level=1) for text in ("Chapter 1 Gates", "Interlude", "Chapter 2 Seals")]
    assert list_headings(page) == ["# Chapter 1 Gates", "# Interlude", "# Chapter 2 Seals"]


@pytest.mark.parametrize(
    ("text", "is_heading"),
    [
        ("Item 2. Properties", True),
        ("Item 2. [Reserved]", True),
        ("Item 2 of this report lists them", False),
        ("Item 2. Properties  14", False),
        ("Item 3. Disputes", False),
    ],
)
def test_unstyled_member_of_a_sequence_is_a_heading_but_a_citation_is_not(text, is_heading):
    page = [*make_sections("Item 1. Business"), make_text(text), PROSE, *make_sections("Item 3. Disputes")]
    assert list_headings(page) == ["# Item 1. Business", *[f"# {text}"] * is_heading, "# Item 3. Disputes"]


def test_single_bold_item_is_a_heading():
    text = "Item 5.02.  Departure of Officers; Election of Directors"
    assert list_headings([make_text(text, bold=True), PROSE]) == [f"# {' '.join(text.split())}"]


@pytest.mark.parametrize("space", [" ", ""])
def test_clauses_of_a_standard_are_headings_in_the_body_font(space):
    titles = [f"1{space}范围", f"2{space}术语", f"3{space}要求"]
    page = [block for title in titles for block in (make_text(title), CHINESE_PROSE)]
    page.insert(-1, make_text("3.1 闸门应能在动水中关闭。"))
    assert list_headings(page) == [f"# {title}" for title in titles]


@pytest.mark.parametrize("texts", [("1 门叶", "2 止水", "3 滚轮"), ("Note 1 Sizes", "Note 2 Loads", "Note 3 Paint")])
def test_unstyled_numbers_without_subsections_are_not_headings(texts):
    assert list_headings([block for text in texts for block in (make_text(text), PROSE)]) == []


def test_number_on_its_own_line_joins_its_title():
    titles = ["POLICIES", "LOANS", "LEASES"]
    pages = [[make_text(f"NOTE {number}"), make_heading(title, 13), PROSE] for number, title in enumerate(titles, 1)]
    assert list_headings(*pages) == ["# NOTE 1 POLICIES", "# NOTE 2 LOANS", "# NOTE 3 LEASES"]
    assert build_pages(*pages)[0].blocks[0].box == (70, 50, 130, 77)


def test_continued_heading_becomes_a_paragraph():
    pages = build_pages(make_sections("1. Leases"), make_sections("1. Leases (Continued)", "Rents", "2. Debt"))
    assert [block.text for block in pages[1].blocks if block is not PROSE] == [
        *("1. Leases (Continued)", "## Rents", "# 2. Debt")
    ]
    assert (pages[1].blocks[0].kind, pages[1].blocks[0].level) == ("paragraph", 0)


CHAPTERS = ["Gates", "Seals", "Gauges"]


@pytest.mark.parametrize(
    "contents",
    [
        [make_text("Gates ...... 1"), make_text("Seals ...... 2"), make_text("Gauges ...... 3")],
        [make_text("Gates  1 Seals  2 Gauges  3", row_count=3)],
        [Block("table", "| Gates | 1 |\n| --- | --- |\n| Seals | 2 |\n| Gauges | 3 |", style=Style(10))],
    ],
)
def test_titles_in_the_contents_are_headings_and_siblings(contents):
    pages = [[make_text(title), PROSE, *make_sections(f"Care of {title}")] for title in CHAPTERS]
    assert list_headings(contents, *pages)[:5] == [
        *("# Gates", "## Care of Gates", "# Seals", "## Care of Seals", "# Gauges")
    ]


def test_price_list_with_leaders_makes_no_headings():
    prices = [make_text("Gates ...... 90"), make_text("Seals ...... 2"), make_text("Gauges ...... 35")]
    assert list_headings(prices, *([make_text(title), PROSE] for title in CHAPTERS)) == []


def test_exhibits_restart_their_numbering():
    assert list_headings(
        make_sections("PART IV", "Item 15. Exhibits"),
        [make_text("Exhibit 10.1", left=480), *make_sections("LEASE", size=20), *make_sections("1. Term", "2. Rent")],
        [make_text("Exhibit 10.1", left=480), PROSE],
        [make_text("Exhibit 31.1", left=480), *make_sections("3. Controls")],
    ) == [
        *("# PART IV", "## Item 15. Exhibits", "# Exhibit 10.1", "## LEASE", "### 1. Term", "### 2. Rent"),
        *("# Exhibit 31.1", "## 3. Controls"),
    ]


def test_chart_called_exhibit_starts_no_section():
    assert list_headings(make_sections("Sales"), [make_text("Exhibit 1", left=280), TABLE]) == ["# Sales"]


def test_item_heading_below_a_table_is_not_its_last_row():
    rows = [("Region", "2031", "2030"), ("North", "1,200", "1,100"), ("South", "2,300", "2,150")]
    lines = [
        make_line(text, x, 200 + 13 * i)
        for i, row in enumerate(rows)
        for text, x in zip(row, (70, 350, 450), strict=True)
    ]
    lines += [make_line("Item 2.", 70, 242, bold=True), make_line("Outlook", 130, 242, bold=True)]
    page = [*make_column(("Item 1. Accounts", {"bold": True}), ENGLISH), *lines, *make_column(ENGLISH, y=262)]
    assert "\n# Item 2. Outlook\n" in build_document(page).text


def test_named_sequence_overrides_a_wrong_outline_level():
    levels = {"Item 1. Sales": 1, "Item 2. Costs": 1, "Item 3. Risks": 2, "Floods": 2, "Item 4. Controls": 1}
    page = [block for text, level in levels.items() for block in (make_heading(text, declared_level=level), PROSE)]
    assert list_headings(page)[2:] == ["# Item 3. Risks", "## Floods", "# Item 4. Controls"]


def test_schedule_in_the_font_of_a_statement_title_is_its_sibling():
    schedules = [[make_text(title, 7, bold=True), TABLE] for title in ("Condensed Balance Sheet", "Sales by Region")]
    assert list_headings(make_sections("Disclaimer"), *schedules) == [
        *("# Disclaimer", "# Condensed Balance Sheet", "# Sales by Region")
    ]


def test_left_aligned_label_of_a_press_release_starts_an_exhibit():
    release = [make_text("Exhibit 99.1"), *make_sections("Outlook")]
    assert list_headings(make_sections("Item 2.02 Results"), release)[1:] == ["# Exhibit 99.1", "## Outlook"]


def test_part_title_in_the_contents_is_no_heading_but_the_title_of_a_list_is():
    entries = [make_text(f"{title} ...... {number}") for number, title in enumerate(CHAPTERS, 1)]
    contents = [entries[0], make_heading("Equipment"), *entries[1:], make_heading("List of Figures"), entries[0]]
    assert list_headings(contents, *map(make_sections, CHAPTERS)) == [
        "# List of Figures",
        "# Gates",
        "# Seals",
        "# Gauges",
    ]


def test_axis_of_a_chart_is_not_a_member_of_a_sequence():
    page = [make_text("0 100 200 300 litres"), PROSE, *make_sections("1 Gates", "2 Seals")]
    assert list_headings(page) == ["# 1 Gates", "# 2 Seals"]


def test_cover_of_a_form_stays_in_the_last_chapter():
    assert list_headings(
        [*make_sections("第一章 须知", size=14), make_heading("第二章 格式", 14)],
        [make_heading("应答文件", 26), *make_sections("一、函件", "二、报价", size=12)],
    ) == ["# 第一章 须知", "# 第二章 格式", "## 应答文件", "### 一、函件", "### 二、报价"]
