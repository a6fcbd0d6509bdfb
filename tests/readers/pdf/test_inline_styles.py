"""Strikethrough, scripts, links and comments in PDFs."""

import pytest
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, NumberObject, TextStringObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from docweir.layout.tables.cells import is_numeric
from tests.readers.pdf.drawing import (
    HEIGHT,
    PROSE,
    Drawing,
    both_engines,
    edit_pdf,
    extract_text,
    read_pdf_document,
)

URL = "https://example.org/guide-7"


def locate_phrase(line, phrase, x=72):
    """Return the left and right edge of the last `phrase` in `line`."""
    left = x + stringWidth(line[: line.rindex(phrase)], "Helvetica", 10)
    return left, left + stringWidth(phrase, "Helvetica", 10)


def draw_bar(drawing, left, right, y, style="stroke"):
    drawing.canvas.setLineWidth(0.5)
    if style == "fill":
        drawing.canvas.rect(left, HEIGHT - y - 0.25, right - left, 0.5, stroke=0, fill=1)
        return drawing
    for offset in (-0.7, 0.7) if style == "double" else (0,):
        drawing.canvas.line(left, HEIGHT - y + offset, right, HEIGHT - y + offset)
    return drawing


def add_link(drawing, line, phrase, x=72, y=100, url=URL):
    left, right = locate_phrase(line, phrase, x)
    drawing.canvas.linkURL(url, (left, HEIGHT - y - 3, right, HEIGHT - y + 10))
    return drawing


def add_annotation(pdf, subtype, left=72, right=90, flags=0, **strings):
    entries = {
        "Subtype": NameObject(f"/{subtype}"),
        "F": NumberObject(flags),
        "Rect": ArrayObject(map(FloatObject, (left, HEIGHT - 103, right, HEIGHT - 90))),
    } | {key: TextStringObject(value) for key, value in strings.items()}
    annotation = DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})
    return edit_pdf(pdf, lambda writer: writer.add_annotation(0, annotation))


def draw_scripts(*parts):
    """Draw `parts` on one line. A tuple is a text, its font size and its rise."""
    drawing, x = Drawing(), 72
    for text, size, rise in (part if isinstance(part, tuple) else (part, 10, 0) for part in parts):
        drawing.draw_text(text, x, 100 - rise, size, "Helvetica")
        x += stringWidth(text, "Helvetica", size)
    return drawing


@pytest.mark.parametrize("style", ["stroke", "fill", "double"])
@pytest.mark.parametrize(
    ("phrase", "expected"),
    [("is not", "Fee 4012 ~~is not~~ due"), ("1", "Fee 40~~1~~2 is not due"), ("Fee", "~~Fee~~ 4012 is not due")],
)
def test_bar_through_text_is_strikethrough(style, phrase, expected):
    line = "Fee 4012 is not due"
    assert extract_text(draw_bar(Drawing().draw_text(line), *locate_phrase(line, phrase), 97, style)) == expected


def test_strikethrough_over_several_lines_is_one_passage():
    lines = ["The gauge reports the level of the water once a minute and trans-", *PROSE[1:]]
    lines[1] = "mits the readings of thirty days, which the office collects by radio"
    drawing = Drawing().draw_lines(lines)
    draw_bar(drawing, *locate_phrase(lines[0], "and trans-"), 97)
    draw_bar(drawing, *locate_phrase(lines[1], "mits the readings"), 110)
    assert "a minute ~~and transmits the readings~~ of thirty" in extract_text(drawing)


def test_struck_clause_is_its_own_paragraph():
    lines = [f"1. {PROSE[0]}.", f"2. {PROSE[0]}.", f"3. {PROSE[0]}."]
    drawing = draw_bar(Drawing().draw_lines(lines), *locate_phrase(lines[1], lines[1]), 110)
    assert extract_text(drawing).split("\n\n") == [lines[0], f"~~{lines[1]}~~", lines[2]]


@pytest.mark.parametrize("text", ["~~80~~", "~~80~~ 95", "~~4.5%~~", "12.5^a", "1,204⁽²⁾"])
def test_number_with_markup_is_a_numeric_cell(text):
    assert is_numeric(text)


def test_strikethrough_in_a_cell_is_not_a_ruling():
    drawing = Drawing().draw_table([["Part", "Price"], ["Valve", "80 95"], ["Hose", "12"]])
    assert "| Valve | ~~80~~ 95 |" in extract_text(draw_bar(drawing, *locate_phrase("80 95", "80", 205), 131))


@pytest.mark.parametrize(("left", "right", "y"), [(72, 121, 101.5), (72, 121, 91), (40, 300, 97)])
def test_underline_overline_and_chart_line_are_not_strikethrough(left, right, y):
    assert extract_text(draw_bar(Drawing().draw_text("Water level"), left, right, y)) == "Water level"


def test_dashed_chart_line_is_not_strikethrough():
    drawing = Drawing().draw_text("Water level")
    for left in range(40, 200, 10):
        draw_bar(drawing, left, left + 6, 97)
    assert extract_text(drawing) == "Water level"


def test_curve_of_short_segments_is_not_strikethrough():
    drawing = Drawing().draw_text("25")
    for step in range(6):
        draw_bar(drawing, 72 + 2 * step, 74 + 2 * step, 96.5 + 0.25 * step)
    assert extract_text(drawing) == "25"


def test_fraction_bar_is_not_strikethrough():
    drawing = Drawing().draw_text("ratio", 72).draw_text("ab", 94, 96, 7).draw_text("cd", 94, 103.5, 7)
    text = extract_text(draw_bar(drawing.draw_text("of the total", 104), 94, 102, 97.5))
    assert "cd" in text
    assert "~" not in text


@pytest.mark.parametrize(("flags", "expected"), [(0, "Pay ~~ten~~ six coins"), (2, "Pay ten six coins")])
def test_strikeout_annotation_is_strikethrough_unless_hidden(flags, expected):
    line = "Pay ten six coins"
    pdf = add_annotation(Drawing().draw_text(line).to_bytes(), "StrikeOut", *locate_phrase(line, "ten"), flags)
    assert read_pdf_document(pdf).text == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["up to 4", ("n", 7, 3.5), " paths"], "up to 4ⁿ paths"),
        (["up to 4", ("k+1", 7, 3.5), " paths"], "up to 4^(k+1) paths"),
        (["dry CO", ("2", 7, -1.5), " gas"], "dry CO₂ gas"),
        (["the T", ("min", 5.8, -0.8), " limit"], "the T_(min) limit"),
        (["so e", ("x", 7, 3.5), ("2", 5, 6), " grows"], "so e^(x²) grows"),
        (["as shown", ("3,5", 7, 3.5), " before"], "as shown³,⁵ before"),
        (["net 1,204", ("(2)", 7, 3.5), " tonnes"], "net 1,204⁽²⁾ tonnes"),
        (["the 3", ("rd", 7, 3.5), " gauge"], "the 3rd gauge"),
        (["Gauge", ("TM", 7, 3.5), " and Weir", ("®", 7, 3.5)], "GaugeTM and Weir®"),
        (["as shown", ("[4]", 7, 3.5), " before"], "as shown[4] before"),
        (["the U", ("NITED", 7.5, 0), " fleet"], "the UNITED fleet"),
        ([("4", 7, 3.5), "Measured in May"], "⁴Measured in May"),
    ],
)
def test_scripts_are_written_as_in_other_formats(parts, expected):
    assert extract_text(draw_scripts(*parts)) == expected


def test_link_that_wraps_is_one_link():
    drawing = add_link(add_link(Drawing().draw_lines(PROSE), PROSE[0], "and keeps"), PROSE[1], "the readings", y=113)
    assert f"a minute [and keeps the readings]({URL}) of thirty" in extract_text(drawing)


def test_link_marks_only_its_own_occurrence_of_a_word():
    line = "Read the manual, then sign the manual."
    text = extract_text(add_link(Drawing().draw_text(line), line, "manual"))
    assert text == f"Read the manual, then sign the [manual]({URL})."


@pytest.mark.parametrize(
    ("phrase", "url"),
    [(URL, URL), ("example.org/guide-7.", URL), ("See", "javascript:void(0)"), ("See", "file:///notes.txt")],
)
def test_link_adds_nothing_if_its_text_is_its_address_or_its_scheme_is_not_http(phrase, url):
    line = f"See {URL}."
    assert extract_text(add_link(Drawing().draw_text(line), line, phrase, url=url)) == line


def test_internal_link_adds_nothing():
    drawing = Drawing().draw_text("See the annex.")
    drawing.canvas.bookmarkPage("annex")
    drawing.canvas.linkAbsolute("", "annex", (72, HEIGHT - 103, 140, HEIGHT - 90))
    assert extract_text(drawing) == "See the annex."


def test_equal_cells_keep_their_own_links():
    drawing = Drawing().draw_table([["Part", "Data sheet"], ["Valve", "sheet"], ["Hose", "sheet"], ["Pump", "sheet"]])
    add_link(add_link(drawing, "sheet", "sheet", 205, 154), "sheet", "sheet", 205, 174, f"{URL}|b")
    assert extract_text(drawing).splitlines()[2:] == [
        "| Valve | sheet |",
        f"| Hose | [sheet]({URL}) |",
        f"| Pump | [sheet]({URL}%7Cb) |",
    ]


def test_linked_running_header_is_removed():
    drawing = Drawing()
    for number in range(4):
        add_link(drawing.draw_text("River office", y=30), "River office", "River office", y=30, url=f"{URL}{number}")
        drawing.draw_lines(PROSE, y=200 + 60 * number).end_page()
    document = read_pdf_document(drawing.to_bytes())
    assert "example.org" not in document.text
    assert [removal.text for removal in document.removals] == ["River office"] * 4


@both_engines
@pytest.mark.parametrize("publish_hidden", [False, True])
def test_comments_are_removals(engine, publish_hidden):
    pdf = add_annotation(Drawing().draw_text("Pay six coins").to_bytes(), "Text", 300, 320, Contents="Too many?")
    pdf = add_annotation(pdf, "Popup", 300, 400, Contents="Too many?")
    pdf = add_annotation(pdf, "Underline", RC="<body><p>Ask R&amp;D</p></body>")
    document = read_pdf_document(pdf, engine=engine, read={"publish_hidden": publish_hidden})
    assert document.text == "Pay six coins"
    assert [(removal.rule, removal.text, removal.page) for removal in document.removals] == [
        ("comments", "Too many?", 1),
        ("comments", "Ask R&D", 1),
    ]
