import pytest

from docweir.layout.headers_footers import remove_headers_and_footers
from docweir.settings.model import Settings
from tests.layout.test_book_headings import (
    BODY_STYLE,
    build_pages,
    list_headings,
    make_prose,
    make_section,
    make_table,
    make_text,
)

SENTENCES = ["Floods can damage the gates.", "Droughts can stop the pumps.", "Frost can crack the seals."]
STATEMENT_TITLE = "Consolidated Statement of Income"


def make_sentence_series(sentences, top=200, **style):
    return [
        block
        for index, text in enumerate(sentences)
        for block in (make_text(text, top + 80 * index, bold=True, **style), make_prose(top + 20 + 80 * index))
    ]


def make_schedule(*titles, size=7):
    lines = [make_text(title, 20 + 12 * index, size, bold=True) for index, title in enumerate(titles)]
    return [*lines, make_table(300, size)]


def test_sentences_in_the_style_of_the_previous_heading_are_its_siblings():
    page = [*make_section("Risks of erosion", 10), *make_sentence_series(SENTENCES)]
    assert list_headings(page) == [f"# {text}" for text in ("Risks of erosion", *SENTENCES)]


@pytest.mark.parametrize(
    "page",
    [
        pytest.param([*make_section("Risks", 10), *make_sentence_series(SENTENCES[:2])], id="short-series"),
        pytest.param([*make_section("Risks", 12), *make_sentence_series(SENTENCES)], id="larger-heading"),
        pytest.param([*make_section("Risks", 10), *make_sentence_series(SENTENCES, italic=True)], id="other-style"),
        pytest.param([make_text("Risks", 170, bold=True), *make_sentence_series(SENTENCES)], id="series-title"),
    ],
)
def test_bold_sentences_that_belong_to_the_previous_heading_stay_paragraphs(page):
    assert list_headings(page) == ["# Risks"]


def test_letterhead_and_subtitle_of_a_schedule_are_not_headings():
    statement = make_schedule("Acme Water", STATEMENT_TITLE)
    schedule = make_schedule("Acme Water", "Sales by Region", "Segments")
    assert list_headings(make_section("Outlook", 12), statement, schedule) == [
        "# Outlook",
        f"# {STATEMENT_TITLE}",
        "# Sales by Region",
    ]


@pytest.mark.parametrize(("title", "expected_pages"), [(STATEMENT_TITLE, [3]), ("Acme Water Report", [2, 3])])
def test_first_copy_of_a_statement_title_in_the_margin_is_not_a_running_header(title, expected_pages):
    pages = build_pages(make_section("Outlook", 12), make_schedule(title), make_schedule(title))
    _, removals = remove_headers_and_footers(pages, BODY_STYLE, Settings().clean)
    assert [removal.page for removal in removals] == expected_pages
