"""Footers at varying heights are removed, and names at the top of a page are kept."""

import pytest

from tests.layout.builders import ENGLISH, build_document, make_line, make_paragraph, make_table

TOPICS = ["Gates", "Locks", "Banks", "Pumps", "Ponds", "Dykes"]


def make_body(index):
    return make_paragraph(f"{TOPICS[index]} are inspected. {ENGLISH}", y=200)


def make_footer_pages(template, size=8):
    return [
        [*make_body(index), make_line(template.format(index + 2), 280, 300 + 70 * index, size)] for index in range(4)
    ]


def make_header_pages(headers):
    return [[make_line(header, y=40), *make_body(index)] for index, header in enumerate(headers)]


@pytest.mark.parametrize(
    ("template", "rule"),
    [("{}", "strip_page_lines"), ("{} / 9", "strip_page_lines"), ("River Board | {}", "strip_repeated_short_lines")],
)
def test_footer_with_counter_is_removed_at_any_height(template, rule):
    removals = build_document(*make_footer_pages(template)).removals
    assert [(removal.rule, removal.text) for removal in removals] == [(rule, template.format(n)) for n in range(2, 6)]


@pytest.mark.parametrize("template", ["Figure {}", "{} Ibid.", "Ticket no. {}"])
def test_numbered_content_at_the_end_of_each_page_is_kept(template):
    assert build_document(*make_footer_pages(template)).removals == []


@pytest.mark.parametrize("template", ["Valve VX-{}", "Room: {}", "Question {}"])
def test_numbered_name_at_the_top_of_each_page_is_kept(template):
    assert build_document(*make_header_pages([template.format(number) for number in range(3, 9)])).removals == []


def test_name_on_consecutive_pages_is_kept_once():
    names = ["Tenant: Ines Brandt", "Tenant: Omar Sayed", "Tenant: Li Wen"]
    text = build_document(*make_header_pages([name for name in names for _ in range(2)])).text
    assert [text.count(name) for name in names] == [1, 1, 1]


def test_field_that_is_the_same_on_every_page_is_removed():
    assert "Project" not in build_document(*make_header_pages(["Project: North Weir"] * 6)).text


def test_continued_title_is_removed():
    document = build_document(*make_header_pages(["7. Leases", "7. Leases (Continued)", "8. Taxes (Continued)"]))
    assert [removal.text for removal in document.removals] == ["7. Leases (Continued)"]


def test_page_number_directly_below_a_full_line_is_removed():
    lines = make_paragraph(y=700)[:2]
    fragments = [make_line(text, x, lines[-1].bottom + 3) for text, x in (("—", 480), ("2", 495), ("—", 505))]
    document = build_document(lines + fragments)
    assert [removal.text for removal in document.removals] == ["— 2 —"]


def test_continued_title_above_a_subtitle_and_a_table_is_kept():
    lines, segments = make_table([["Gate", "Width"], ["Upper", "4 m"]], y=150)
    titles = [make_line("Survey (continued)", y=40), make_line("River Board", y=80)]
    assert build_document(*make_header_pages(["Survey"]), (titles + lines, segments)).removals == []
