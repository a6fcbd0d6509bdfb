import pytest

from docweir.layout.fills import merge_fills

GREY, BLUE = 1, 2


@pytest.mark.parametrize(
    ("rectangles", "expected"),
    [
        ([(0, 0, 50, 20, GREY), (5, 2, 45, 14, GREY)], [(0, 0, 50, 20)]),
        ([(0, 0, 50, 20, GREY), (50, 0, 90, 20, GREY)], [(0, 0, 90, 20)]),
        ([(0, 0, 50, 20, GREY), (0, 20, 50, 40, GREY)], [(0, 0, 50, 40)]),
        ([(0, 0, 50, 20, GREY), (51, 0, 90, 20, GREY)], [(0, 0, 50, 20), (51, 0, 90, 20)]),
        ([(0, 0, 50, 20, GREY), (0, 20, 50, 40, BLUE)], [(0, 0, 50, 20), (0, 20, 50, 40)]),
        ([(0, 0, 90, 20, GREY), (0, 20, 50, 40, GREY)], [(0, 0, 90, 20), (0, 20, 50, 40)]),
    ],
    ids=["line in cell", "cells of stripe", "lines of paragraph", "gap", "other color", "header and first column"],
)
def test_fills_are_merged_where_no_edge_is_visible(rectangles, expected):
    assert merge_fills(rectangles) == expected
