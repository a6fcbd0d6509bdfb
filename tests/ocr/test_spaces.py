"""Correction of spaces from the gaps in a line's ink. No model is loaded."""

from importlib.util import find_spec

import numpy as np
import pytest

from tests.support.project import require_dependency


def correct(printed, recognised, space_probability):
    """Draw a bar for each glyph of `printed`, and return `recognised` with its spaces corrected."""
    require_dependency(find_spec("cv2"), "the extra `ocr`")
    from docweir.ocr.rapid.detection import TextLineRegion
    from docweir.ocr.rapid.recognition import CROP_HEIGHT, LinePrediction
    from docweir.ocr.rapid.spaces import correct_spaces
    from docweir.ocr.rapid.strokes import measure_strokes

    width = 20 * len(printed) + 40
    crop, glyph_centres = np.full((CROP_HEIGHT, width, 3), 255, np.uint8), []
    for index, character in enumerate(printed):
        if character != " ":
            crop[12:36, 20 * index + 22 : 20 * index + 38] = 0
            glyph_centres.append(20 * index + 30 - width / 2)
    centres = []
    for character in recognised:
        centres.append(centres[-1] + 10 if character == " " else glyph_centres.pop(0))
    region, count = TextLineRegion(0, 0, width, CROP_HEIGHT, 0), len(recognised)
    line = LinePrediction(region, recognised, 1, centres, [1] * count, [space_probability] * count, crop)
    text, corrected_centres = correct_spaces(line, measure_strokes(crop))
    assert len(corrected_centres) == len(text)
    assert corrected_centres == sorted(corrected_centres)
    return text


@pytest.mark.parametrize(
    ("printed", "recognised"),
    [
        ("称为sluice gate的结构", "称为sluicegate的结构"),
        ("gates, then two 12-ton hoists", "gates,thentwo12-ton hoists"),
        ("闸门每年检修两次", "闸门 每年检 修两次"),
        ("闸门每年检修 两次", "闸门每年检修 两次"),
    ],
)
def test_spaces_follow_the_gaps_in_the_ink(printed, recognised):
    assert correct(printed, recognised, 0.2) == printed


def test_gap_is_not_a_space_if_the_model_rules_it_out():
    assert correct("water mark", "watermark", 0.0001) == "watermark"


@pytest.mark.parametrize("printed", ["1 204.50", "1, 204.50", "1204 .50"])
def test_number_is_never_split(printed):
    assert " " not in correct(printed, printed.replace(" ", ""), 0.4)
