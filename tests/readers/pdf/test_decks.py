import pytest
from reportlab.lib.pagesizes import A4, landscape
from reportlab.pdfgen.canvas import Canvas

import docweir

WIDESCREEN = (960, 540)


def read_pages(tmp_path, pages, size=WIDESCREEN, bookmarks=()):
    """Write a PDF whose pages are lists of (text, top, font size), and read it."""
    path = tmp_path / "talk.pdf"
    canvas = Canvas(str(path), size)
    for index, lines in enumerate(pages):
        for text, top, font_size in lines:
            canvas.setFont("Helvetica", font_size)
            canvas.drawString(50, size[1] - top - font_size, text)
        if bookmarks:
            canvas.bookmarkPage(str(index))
            canvas.addOutlineEntry(bookmarks[index], str(index))
        canvas.showPage()
    canvas.save()
    return docweir.read_document(path)


def list_headings(document):
    return [line for line in document.text.split("\n") if line.startswith("#")]


def make_slide(title, *lines, font_size=24):
    return [(title, 30, 36), *((line, 150 + 70 * index, font_size) for index, line in enumerate(lines))]


@pytest.mark.parametrize("size", [WIDESCREEN, (720, 540), landscape(A4)])
def test_slide_has_one_heading_and_its_own_chunk(tmp_path, size):
    slides = [
        [("Keeping a weir", 220, 48), ("Autumn course", 300, 24)],
        make_slide("Gates", "Grease the chains", "Paint the leaves", font_size=32),
        make_slide("Seals", "Replace them every tenth winter", "Store the spares in the dark"),
        [("Any crack is reported on the same day.", 250, 20)],
    ]
    document = read_pages(tmp_path, slides, size)
    assert document.title == "Keeping a weir"
    assert list_headings(document) == ["# Keeping a weir", "# Gates", "# Seals"]
    assert [(chunk.page_start, chunk.page_end) for chunk in document.chunks] == [(1, 1), (2, 2), (3, 3), (4, 4)]


def test_repeated_title_is_kept_and_footer_is_removed(tmp_path):
    texts = ["The north gate sticks", "The south gate leaks", "The gauge reads high"]
    slides = [[("Findings", 20, 22), (text, 150, 20), ("River Authority", 515, 10)] for text in texts]
    document = read_pages(tmp_path, slides)
    assert [chunk.text for chunk in document.chunks] == [f"# Findings\n\n{text}" for text in texts]


def test_paragraph_is_not_joined_across_slides(tmp_path):
    slides = [
        make_slide("Gates", "The gates are opened in turn when the snow melts and"),
        [("the meadows flood.", 250, 24)],
    ]
    assert "melts and\n\nthe meadows" in read_pages(tmp_path, slides).text


def test_landscape_report_is_not_a_deck(tmp_path):
    text = "Each was opened twice, and its travel was timed against the figures of last year."
    pages = [
        [(f"{number} {title}", 40, 20), (f"{number}.1 Inspection", 130, 15), (text, 160, 10), (text, 200, 10)]
        for number, title in enumerate(["Gates", "Valves"], 1)
    ]
    headings = list_headings(read_pages(tmp_path, pages, landscape(A4)))
    assert headings == ["# 1 Gates", "## 1.1 Inspection", "# 2 Valves", "## 2.1 Inspection"]


@pytest.mark.parametrize("label", ["Page 1", "scan_0001.pdf"])
def test_generated_bookmark_makes_no_heading(tmp_path, label):
    lines = [("The gates were opened twice.", 200, 10), (label, 300, 10), ("The seals were replaced.", 400, 10)]
    assert list_headings(read_pages(tmp_path, [lines], A4, bookmarks=[label])) == []


def test_slide_bookmark_selects_the_title(tmp_path):
    slides = [[("Budget", 30, 28), ("Twice as much", 110, 60)], make_slide("Gates", "Grease the chains")]
    document = read_pages(tmp_path, slides, bookmarks=["Slide 1: Budget", "Slide 2: Gates"])
    assert list_headings(document) == ["# Budget", "# Gates"]
