"""Tables of text without vertical rulings, as reportlab typesets them."""

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

import docweir
from tests.layout.builders import ENGLISH, build_blocks, draw_horizontal, make_cells, make_line, parse_rows

STAGES = [
    ["Stage", "Owner of the task", "Work", "Result"],
    ["Survey", "Site Engineer", "Measure the bed and both banks at low water", "Drawing set"],
    ["Design Review Meeting", "Board", "Compare three options", "Signed minutes and a cost plan"],
    ["Build", "Contractor", "Divert the river, pour the apron and hang the gates", "Weir"],
]
PUMPS = [
    ["Model", "Flow (l/s)", "Head (m)", "Remarks"],
    ["AX-1", "120", "1.5", "Suits small streams with a steady flow"],
    ["AX-2 Heavy Duty", "340", "2.0", "Needs a crane"],
    ["BX", "900", "3.5", "Made to order in the Northern Works and nowhere else"],
]
RULINGS = {
    "booktabs": [("LINEABOVE", (0, 0), (-1, 1), 1, "black"), ("LINEBELOW", (0, -1), (-1, -1), 1, "black")],
    "below each row": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "none": [],
}


def make_paragraph(text, is_bold=False):
    return Paragraph(text, ParagraphStyle("cell", fontName="Helvetica-Bold" if is_bold else "Helvetica"))


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE"])
@pytest.mark.parametrize("rulings", RULINGS)
@pytest.mark.parametrize("rows", [STAGES, PUMPS], ids=["text", "mixed"])
def test_wrapped_cells_stay_in_their_rows(tmp_path, rows, rulings, alignment):
    cells = [[make_paragraph(text, row is rows[0]) for text in row] for row in rows]
    table = Table(cells, [75, 80, 160, 110], style=[*RULINGS[rulings], ("VALIGN", (0, 0), (-1, -1), alignment)])
    path = tmp_path / "table.pdf"
    SimpleDocTemplate(str(path)).build([make_paragraph(ENGLISH), Spacer(1, 14), table])
    before, actual = docweir.read_document(path).text.split("\n\n")
    assert (before, parse_rows(actual.strip().replace("<br>", " "))) == (ENGLISH, rows)


def test_tables_side_by_side_are_separate():
    left = [["Gauge", "Level"], ["North", "1.25"], ["South", "0.80"]]
    right = [["Gate", "Flow"], ["Upper", "12.50"], ["Lower", "9.75"]]
    lines = make_cells(left, (70, 200)) + make_cells(right, (320, 450))
    segments = [draw_horizontal(y, x, x + 200) for x in (70, 320) for y in (100, 120, 160)]
    assert [parse_rows(block.text) for block in build_blocks(lines, segments)] == [left, right]


@pytest.mark.parametrize(("caption", "is_table"), [("Table 4: Spare parts", True), ("Keep these in stock.", False)])
def test_one_column_between_rulings_needs_caption(caption, is_table):
    lines = [*make_cells([["Part"], ["Rack"], ["Pawl"]], (70,)), make_line(caption, y=166)]
    blocks = build_blocks(lines, [draw_horizontal(y, 70, 270) for y in (100, 120, 160)])
    assert (blocks[0].kind == "table") == is_table


def test_contents_with_roman_page_numbers_are_not_a_table():
    rows = [["Preface", "v"], ["Thanks", "vii"], ["Rivers", "1"], ["Weirs", "9"], ["Locks", "24"]]
    assert "table" not in {block.kind for block in build_blocks(make_cells(rows, (70, 400)))}
