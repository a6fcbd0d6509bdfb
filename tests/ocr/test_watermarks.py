"""Watermarks behind a scan, stamped on its pages, and in its pixels."""

from importlib.util import find_spec

import pytest

from docweir import read_document
from tests.ocr.scans import encode_image, render_scan
from tests.ocr.test_layout import make_line, make_page, normalize_pages
from tests.ocr.test_panels import make_latin_line
from tests.readers.pdf.drawing import Drawing, read_all_parts
from tests.readers.pdf.test_hidden_text import draw_ocr_layer, draw_scan, draw_target
from tests.support.project import require_dependency

ADDRESS = "www.papers.example"
BODY = [
    "Both gates were opened fully and then closed by",
    "hand, and neither of them leaked at the sill or at",
    "the hinges during the test.",
]


def draw_address(drawing):
    return draw_target(drawing, gray=1, text=ADDRESS, y=113, size=30)


@pytest.mark.parametrize(
    "create_scan",
    [
        lambda: draw_ocr_layer(draw_scan(draw_address(Drawing())), mode=3),
        lambda: draw_scan(draw_ocr_layer(draw_address(Drawing()))),
        lambda: draw_scan(draw_address(Drawing())),
    ],
    ids=["invisible layer", "painted layer", "no layer"],
)
def test_white_address_behind_a_scan_is_not_part_of_its_ocr_layer(create_scan):
    reading = read_all_parts(create_scan().to_bytes())
    assert [(removal.rule, removal.text) for removal in reading.removals] == [("strip_hidden_text", ADDRESS)]


def test_white_ocr_layer_behind_a_scan_is_kept():
    reading = read_all_parts(draw_scan(draw_ocr_layer(Drawing(), gray=1)).to_bytes())
    assert reading.pages[0].blocks
    assert not reading.removals


def read_stamped_pages(text, em, tops):
    sentences = [
        "闸门每年检修两次，并由值班人员记录止水的状况。",
        "水位超过警戒线时应当立即开闸，并且通知下游。",
        "启闭机的钢丝绳每月涂油一次，磨损后应当更换。",
    ]
    pages = [
        make_page([make_line(sentence, 100, 500), make_latin_line(text, 200, top, em)])
        for sentence, top in zip(sentences, tops, strict=False)
    ]
    return normalize_pages(*pages)[1]


@pytest.mark.parametrize(("em", "tops"), [(70, [900, 1300]), (30, [900, 910, 895])])
def test_address_that_is_stamped_on_the_pages_is_removed(em, tops):
    document = read_stamped_pages(ADDRESS, em, tops)
    assert ADDRESS not in document.text
    assert [(removal.rule, removal.text) for removal in document.removals] == [("strip_watermarks", ADDRESS)] * len(
        tops
    )


@pytest.mark.parametrize(
    ("text", "em", "tops"),
    [(ADDRESS, 70, [900]), (ADDRESS, 30, [700, 1000, 1300]), (f"Order it at {ADDRESS}", 30, [900, 900, 900])],
)
def test_address_in_the_content_is_kept(text, em, tops):
    assert read_stamped_pages(text, em, tops).text.count(ADDRESS) == len(tops)


def read_scan(faint_texts):
    """Recognise `BODY` over grey texts, each given with its position, font size and angle."""
    require_dependency(find_spec("rapidocr"), "the extra `ocr`")

    def draw(canvas):
        for text, x, y, size, degrees in faint_texts:
            canvas.saveState()
            canvas.setFillGray(0.72)
            canvas.setFont("plain", size)
            canvas.translate(x, y)
            canvas.rotate(degrees)
            canvas.drawString(0, 0, text)
            canvas.restoreState()
        for index, line in enumerate(BODY):
            canvas.drawString(20, 170 - 14 * index, line)

    return read_document(encode_image(render_scan(draw)), name="scan.png")


@pytest.mark.parametrize(
    "watermarks",
    [
        [("DO NOT COPY", 60, 30, 24, 25)],
        [("Internal use", x, y, 11, 22) for x in (30, 170) for y in (40, 90, 140)],
        [(ADDRESS, 30, 70, 22, 0)],
    ],
    ids=["diagonal", "tiled", "address"],
)
def test_faint_watermark_is_removed_and_other_faint_text_is_kept(watermarks):
    document = read_scan([*watermarks, ("Checked by the clerk", 150, 12, 10, 0)])
    assert document.text.split("\n\n") == [" ".join(BODY), "Checked by the clerk"]
    assert ("strip_watermarks", watermarks[0][0]) in [(removal.rule, removal.text) for removal in document.removals]


def test_grey_title_and_slanted_axis_labels_are_not_watermarks():
    document = read_scan([("Gate Survey", 20, 100, 24, 0), ("January", 40, 20, 10, 45), ("February", 120, 20, 10, 45)])
    assert all(text in document.text for text in ("Gate Survey", "January", "February"))
    assert not document.removals
