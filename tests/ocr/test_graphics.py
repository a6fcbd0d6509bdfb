"""Detection of rulings, frames and skew in an image. No model is loaded."""

from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw

from docweir.document.recognised import RecognisedLine, RecognisedPage, Rotation
from docweir.layout.rulings import build_rulings
from docweir.ocr.rulings import detect_rulings
from docweir.ocr.upright_image import build_upright_image
from tests.support.project import require_dependency

XS, YS = (20, 160, 300), (20, 70, 120, 170)


def create_image(color="white"):
    image = Image.new("RGB", (320, 200), color)
    return image, ImageDraw.Draw(image)


def build_upright(image):
    return build_upright_image(
        image, RecognisedPage(Rotation(image.size), [RecognisedLine("Gate", (40, 38, 90, 52), 1)])
    )


def find_ruling_positions(image):
    rulings = build_rulings(detect_rulings(build_upright(image)))
    return [[ruling.position for ruling in direction] for direction in (rulings.vertical, rulings.horizontal)]


@pytest.mark.parametrize(
    ("paper", "ink"),
    [("white", "black"), ("white", "#eeeeee"), ("white", "#ffee80"), ("#f8e4dc", "white"), ("#202024", "#505058")],
)
def test_rulings_of_any_colour_are_detected_once(paper, ink):
    image, draw = create_image(paper)
    for line in [*((x, YS[0], x, YS[-1]) for x in XS), *((XS[0], y, XS[-1], y) for y in YS)]:
        draw.line(line, ink)
    assert find_ruling_positions(image) == [pytest.approx(XS, abs=1), pytest.approx(YS, abs=1)]


def test_double_ruling_is_detected():
    image, draw = create_image()
    for y in (100, 103):
        draw.line((20, y, 300, y), "black")
    assert find_ruling_positions(image)[1] == pytest.approx([100, 103], abs=1)


def test_shaded_row_has_only_a_top_and_a_bottom_ruling():
    image, draw = create_image()
    draw.rectangle((20, 70, 300, 120), "#cceeff")
    assert find_ruling_positions(image) == [[], pytest.approx([70, 120], abs=1.5)]


def test_outlined_and_shaded_boxes_are_frames_but_their_cells_are_not():
    require_dependency(find_spec("cv2"), "the extra `ocr`")
    from docweir.ocr.rapid.frames import detect_frames

    image, draw = create_image()
    draw.rounded_rectangle((20, 20, 140, 170), 10, outline="black")
    draw.line((20, 90, 140, 90), "black")
    draw.rectangle((170, 20, 300, 170), "#dde8f8")
    expected = [pytest.approx(box, abs=2) for box in [(20, 20, 140, 170), (170, 20, 300, 170)]]
    assert sorted(detect_frames(build_upright(image))) == expected


@pytest.mark.parametrize("degrees", [-1.4, 0, 0.8])
def test_skew_of_a_table_of_short_cells_is_measured(degrees):
    require_dependency(find_spec("cv2"), "the extra `ocr`")
    from docweir.ocr.rapid.skew import refine_skew

    image = Image.new("RGB", (800, 400), "white")
    for x in range(40, 760, 120):
        for y in range(40, 360, 18):
            ImageDraw.Draw(image).text((x, y), str(x * y % 997), "black", font_size=13)
    pixels = np.asarray(image.rotate(-degrees, Image.Resampling.BICUBIC, fillcolor="white"))
    assert refine_skew(pixels, 0, 16) == pytest.approx(degrees, abs=0.15)
