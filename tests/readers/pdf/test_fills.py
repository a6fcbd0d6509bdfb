import pytest

from tests.layout.builders import parse_rows
from tests.readers.pdf.drawing import HEIGHT, PROSE, Drawing, extract_text

ROWS = [["Gate", "Keeper"], ["North", ""], ["", "Moreau"]]


@pytest.mark.parametrize("is_one_path", [False, True])
def test_filled_cells_are_read_as_table(is_one_path):
    drawing = Drawing()
    drawing.canvas.setFillGray(0.85)
    boxes = [(72 + 120 * column, HEIGHT - 120 - 20 * row, 118, 18) for row in range(3) for column in range(2)]
    for group in [boxes] if is_one_path else [[box] for box in boxes]:
        path = drawing.canvas.beginPath()
        for box in group:
            path.rect(*box)
        drawing.canvas.drawPath(path, stroke=0, fill=1)
    drawing.canvas.setFillGray(0)
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            drawing.draw_text(text, 77 + 120 * column, 114 + 20 * row)
    assert parse_rows(extract_text(drawing)) == ROWS


def test_paragraph_shaded_line_by_line_is_not_table():
    drawing = Drawing()
    drawing.canvas.setFillGray(0.85)
    for row in range(len(PROSE)):
        drawing.canvas.rect(70, HEIGHT - 103 - 13 * row, 320, 13, stroke=0, fill=1)
    drawing.canvas.setFillGray(0)
    assert extract_text(drawing.draw_lines(PROSE)) == " ".join(PROSE)
