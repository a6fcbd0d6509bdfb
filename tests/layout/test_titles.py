import pytest
from msgspec.structs import replace

from tests.layout.builders import CHINESE, ENGLISH, PAGE_SIZE, build_document, make_line, make_paragraph


def make_cover(*items, body=ENGLISH):
    """Return centered lines above a paragraph. An item is a line's text, its font size and the gap below it."""
    lines, y = [], 100
    for text, size, gap in items:
        line = make_line(text, 0, y, size, bold=size > 10)
        left = (PAGE_SIZE[0] - line.right) / 2
        lines.append(replace(line, left=left, right=left + line.right))
        y += size + gap
    return lines + make_paragraph(body, y=y) + make_paragraph(body, y=y + 60)


def list_headings(document):
    return [line.lstrip("# ") for line in document.text.split("\n") if line.startswith("#")]


@pytest.mark.parametrize(
    ("items", "title"),
    [
        ([("Weirs of the", 24, 30), ("Upper River", 24, 80)], "Weirs of the Upper River"),
        ([("WEIRS", 30, 4), ("AND LOCKS", 23, 80)], "WEIRS AND LOCKS"),
        ([("Lock Repair Project", 20, 30), ("Tender", 30, 80)], "Lock Repair Project Tender"),
        ([("Gauge Manual", 24, 20), ("(2nd edition)", 18, 80)], "Gauge Manual (2nd edition)"),
        ([("东河水务有限公司", 20, 20), ("年度报告", 20, 80)], "东河水务有限公司年度报告"),
    ],
)
def test_title_of_several_lines_is_one_heading(items, title):
    document = build_document(make_cover(*items))
    assert (document.title, list_headings(document)) == (title, [title])


def test_author_in_the_title_font_is_not_part_of_the_title():
    cover = make_cover(("On Weirs", 16, 22), ("Ada Brook", 16, 6), ("River College", 10, 30))
    assert build_document(cover).title == "On Weirs"


@pytest.mark.parametrize(
    ("name", "caption"), [("Brook Mills, Inc.", "Founded 1902"), ("Brook & Sons", "(Name of applicant)")]
)
def test_form_is_titled_by_its_filer_and_type_and_not_by_its_letterhead(name, caption):
    letterhead = ("STATE OF OREGON", 18, 4), ("WATER BOARD", 18, 4), ("Salem, OR 97301", 10, 20)
    document = build_document(make_cover(*letterhead, ("Permit Application", 16, 60), (name, 18, 4), (caption, 10, 30)))
    assert document.title == f"{name} Permit Application"
    assert list_headings(document) == [name]


@pytest.mark.parametrize("number", ["东水发〔2026〕7号", "SL/T 123.4—2026"])
def test_masthead_above_a_reference_number_is_not_the_title(number):
    cover = make_cover(("东河县水务局文件", 40, 40), (number, 10, 60), ("闸门检修规程", 22, 40), body=CHINESE)
    document = build_document(cover)
    assert (document.title, list_headings(document)) == ("闸门检修规程", ["闸门检修规程"])


def test_title_above_a_reference_number_is_kept_if_no_other_follows():
    cover = make_cover(("关于闸门检修的说明", 22, 10), ("东水函〔2026〕7号", 10, 30), body=CHINESE)
    assert build_document(cover).title == "关于闸门检修的说明"


def test_heading_after_the_first_paragraph_is_not_the_title():
    assert build_document([*make_paragraph(), make_line("Gates", y=170, size=20), *make_paragraph(y=200)]).title is None


def test_metadata_title_that_is_the_letterhead_is_ignored():
    cover = make_cover(("WATER BOARD", 18, 4), ("Salem, OR 97301", 10, 20), ("Permit Application", 16, 30))
    assert build_document(cover, title="Water Board").title == "Permit Application"


def test_title_above_an_author_and_an_address_is_not_a_letterhead():
    byline = ("Ada Brook", 10, 4), ("River College", 10, 4), ("Salem, OR 97301", 10, 20), ("Bo Lock", 11, 30)
    assert build_document(make_cover(("On Weirs", 18, 6), *byline)).title == "On Weirs"


def test_stamp_in_the_corner_is_not_the_title():
    assert build_document([make_line("FOR INTERNAL USE", 440, 70, bold=True), *make_paragraph()]).title is None


def test_metadata_title_that_is_a_fragment_of_the_title_is_ignored():
    cover = make_cover(("东河水务有限公司年度报告", 22, 40), body=CHINESE)
    assert build_document(cover, title="有限公司").title == "东河水务有限公司年度报告"
