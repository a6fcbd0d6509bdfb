import pytest

from docweir.layout.page import build_page_blocks
from docweir.layout.rulings import build_rulings
from tests.layout.builders import (
    ENGLISH,
    PAGE_SIZE,
    build_document,
    draw_grid,
    draw_horizontal,
    draw_vertical,
    make_cells,
    make_line,
    make_paragraph,
    make_table,
    parse_rows,
    stack_lines,
)

XS = (70, 200, 330, 460)
YS = (100, 120, 140, 160, 180)
ROW_RULINGS = [draw_horizontal(y, 70, 460) for y in YS]
ROWS = [
    ["Gate", "Keeper", "State"],
    ["North", "Okafor", "Open"],
    ["East", "Lindqvist", "Jammed"],
    ["South", "Moreau", "Closed"],
]


def build_blocks(lines, segments=(), fills=()):
    return build_page_blocks(lines, build_rulings(segments)._replace(fills=fills), PAGE_SIZE)


def read_tables(lines, segments=(), fills=()):
    return [parse_rows(block.text) for block in build_blocks(lines, segments, fills) if block.kind == "table"]


def make_bold_row(texts, y=100):
    return [make_line(text, x + 5, y + 5, bold=True) for x, text in zip(XS, texts, strict=False)]


def draw_grid_with_merged_first_column():
    """Return a grid of four rows, in which the first cell of the second row spans the three body rows."""
    return [*draw_grid(XS, (100, 120, 180)), draw_horizontal(140, 200, 460), draw_horizontal(160, 200, 460)]


@pytest.mark.parametrize(
    ("label_lines", "label"),
    [
        ([make_line("Weir", 75, 125)], "Weir"),
        ([make_line("Weir", 75, 145)], "Weir"),
        (stack_lines(["Gates on the left bank", "of the river"], 75, 128), "Gates on the left bank of the river"),
    ],
    ids=["top", "centre", "wrapped"],
)
def test_merged_label_repeats_in_its_rows(label_lines, label):
    lines = make_cells([ROWS[0], *(["", *row[1:]] for row in ROWS[1:])], XS) + label_lines
    assert read_tables(lines, draw_grid_with_merged_first_column()) == [
        [ROWS[0], *([label, *row[1:]] for row in ROWS[1:])]
    ]


@pytest.mark.parametrize(("is_merged", "expected_label"), [(True, "Weir"), (False, "")])
def test_merged_label_continues_on_next_page(is_merged, expected_label):
    first_rows = [ROWS[0], ["Weir", "Okafor", "1"], ["" if is_merged else "Weir", "Moreau", "2"]]
    segments = [*draw_grid(XS, (680, 700, 740)), draw_horizontal(720, 200 if is_merged else 70, 460)]
    later_rows = [["", "Tanaka", "3"], ["Lock", "Weber", "4"], ["", "Costa", "5"]]
    document = build_document((make_cells(first_rows, XS, 680), segments), make_table(later_rows, XS))
    assert [row[0] for row in parse_rows(document.text)] == ["Gate", "Weir", "Weir", expected_label, "Lock", ""]


def test_values_without_ruling_between_them_are_not_merged():
    assert read_tables(make_cells(ROWS, XS), draw_grid_with_merged_first_column()) == [ROWS]


def test_amount_beside_underlined_sum_is_not_repeated():
    rows = [["Item", "Debit", "Credit"], ["Rent", "310.00", "20.00"], ["Total", "", "20.00"]]
    segments = [*draw_grid(XS, (100, 120, 160)), draw_horizontal(140, 330, 460)]
    assert read_tables(make_cells(rows, XS), segments) == [rows]


def test_header_tiers_remain_rows():
    segments = [
        *draw_grid((70, 200, 460), (100, 140, 160)),
        draw_horizontal(120, 200, 460),
        draw_vertical(330, 120, 160),
    ]
    lines = [make_line("Gate", 75, 115), make_line("Water level", 300, 105)]
    lines += make_cells([["", "Low", "High"], ["North", "1.2", "3.4"]], XS, 120)
    assert read_tables(lines, segments) == [
        [["Gate", "Water level", "Water level"], ["", "Low", "High"], ["North", "1.2", "3.4"]]
    ]


@pytest.mark.parametrize("is_header_bold", [True, False])
def test_first_row_is_title_only_above_column_names(is_header_bold):
    segments = [*draw_grid(XS, YS), *draw_grid((70, 460), (80, 100))]
    header = make_bold_row(ROWS[0]) if is_header_bold else make_cells(ROWS[:1], XS)
    blocks = build_blocks([make_line("Upper reach", 230, 85), *header, *make_cells(ROWS[1:], XS, 120)], segments)
    if is_header_bold:
        assert (blocks[0].text, parse_rows(blocks[1].text), blocks[1].box[1]) == ("Upper reach", ROWS, 100.25)
    else:
        assert parse_rows(blocks[0].text) == [["Upper reach", "", ""], *ROWS]


def test_empty_column_is_kept_with_its_edges():
    rows = [[row[0], "", row[2]] for row in ROWS]
    (block,) = build_blocks(*make_table(rows, XS))
    assert (parse_rows(block.text), len(block.style.column_edges)) == (rows, 4)


def test_dotted_rulings_form_grid():
    dots = [(x, y, x + 1, y + 1) for y in YS for x in range(70, 461, 2)]
    dots += [(x, y, x + 1, y + 1) for x in XS for y in range(100, 181, 2)]
    rows = [ROWS[0], *([row[0], "", ""] for row in ROWS[1:])]
    assert read_tables(make_cells(rows, XS), dots) == [rows]


@pytest.mark.parametrize("gap", [1, 3, 6])
def test_filled_cells_form_grid(gap):
    fills = [(x, y, x + 130 - gap, y + 20 - gap) for y in YS[:-1] for x in XS[:-1]]
    rows = [ROWS[0], ["North", "", ""], ["", "", "Jammed"], ["South", "", ""]]
    assert read_tables(make_cells(rows, XS, 97), fills=fills) == [rows]


@pytest.mark.parametrize(
    ("segments", "fills"),
    [
        ([draw_horizontal(y, 70, 460) for y in (100, 180)], []),
        ([draw_horizontal(y, 70, 460) for y in YS[1:]], []),
        ([], [(70, 100, 460, 120), (70, 140, 460, 160)]),
        (draw_grid(XS, (100, 120, 180)), []),
    ],
    ids=["top and bottom", "below each row", "stripes", "no row rulings"],
)
def test_worksheet_keeps_its_empty_cells(segments, fills):
    body = [[row[0], "", ""] for row in ROWS[1:]]
    assert read_tables(make_bold_row(ROWS[0]) + make_cells(body, XS, 120), segments, fills) == [[ROWS[0], *body]]


def test_stripes_separate_rows_with_centred_cells():
    lines = [
        *make_bold_row(["Gate", "Duty"]),
        make_line("North", 75, 131),
        *stack_lines(["Lets the flood into the meadows below the town of", "Aldwick"], 205, 125),
        make_line("East", 75, 164),
        *stack_lines(["Feeds the mill race and the fish pass beside the", "old bridge"], 205, 158),
        *make_cells([["South", "Drains the lock"]], XS, 186),
    ]
    assert read_tables(lines, fills=[(70, 120, 460, 153), (70, 186, 460, 206)]) == [
        [
            ["Gate", "Duty"],
            ["North", "Lets the flood into the meadows below the town of Aldwick"],
            ["East", "Feeds the mill race and the fish pass beside the old bridge"],
            ["South", "Drains the lock"],
        ]
    ]


@pytest.mark.parametrize(
    "segments",
    [
        [draw_horizontal(120, 70, 460), draw_horizontal(180, 70, 460), *(draw_vertical(x, 100, 180) for x in XS)],
        [*(draw_horizontal(y, 70, 460) for y in YS), draw_vertical(200, 100, 180)],
        draw_grid((70, 460), YS),
    ],
    ids=["no row rulings", "one column ruling", "frame and row rulings"],
)
def test_undrawn_rows_and_columns_are_inferred(segments):
    assert read_tables(make_cells(ROWS, XS), segments) == [ROWS]


def test_two_lists_side_by_side_stay_two_cells():
    lines = make_cells([["Tools", "Parts"]], XS)
    lines += stack_lines(["Spade", "Rope", "Lamp"], 75, 125) + stack_lines(["Bolt", "Seal", "Hinge"], 205, 125)
    assert read_tables(lines, draw_grid(XS[:3], (100, 120, 170))) == [
        [["Tools", "Parts"], ["Spade<br>Rope<br>Lamp", "Bolt<br>Seal<br>Hinge"]]
    ]


def test_framed_rows_are_table_of_one_column():
    rows = [row[:1] for row in ROWS]
    assert read_tables(*make_table(rows, XS[:2])) == [rows]


@pytest.mark.parametrize(
    ("lines", "segments"),
    [
        ([line for y in (105, 155, 205) for line in make_paragraph(y=y)], draw_grid((60, 540), (100, 150, 200, 250))),
        (make_cells([row[:1] for row in ROWS], XS), ROW_RULINGS),
        (make_cells([[f"{number}.", "Open the gate"] for number in range(1, 5)], (70, 100)), ROW_RULINGS),
        (make_bold_row(["Part 4.", "Gates"]) + make_cells([["None."], ["Locks"]], XS, 120), ROW_RULINGS[:4]),
        (make_cells([["Date:", "Name:"], ["Phone:", "Email:"]] * 2, XS), ROW_RULINGS),
        (
            [
                *make_cells([["Annual report", "", "Rivers"]], XS, 70),
                *make_paragraph(ENGLISH * 4, 70, 100, 290),
                *make_paragraph(ENGLISH * 4, 310, 100, 530),
            ],
            [draw_horizontal(y, 70, 530) for y in (70, 90, 400)],
        ),
    ],
    ids=["framed paragraphs", "list with separators", "numbered list", "heading", "form fields", "page columns"],
)
def test_text_between_rulings_is_not_table(lines, segments):
    assert read_tables(lines, segments) == []


def test_tables_side_by_side_stay_separate():
    left, right = [row[:2] for row in ROWS], [row[1:] for row in ROWS]
    (left_lines, left_segments), (right_lines, right_segments) = (
        make_table(left, (70, 170, 270)),
        make_table(right, (290, 390, 490)),
    )
    assert read_tables(left_lines + right_lines, left_segments + right_segments) == [left, right]


@pytest.mark.parametrize("inner_bottom", [180, 190], ids=["separate", "touching"])
def test_nested_table_is_text_of_its_cell(inner_bottom):
    inner_lines, inner_segments = make_table([["Low", "1.2"], ["High", "3.4"]], (206, 330, 454), inner_bottom - 40)
    lines = make_cells([["Gate", "Levels"], ["North", "In metres"]], XS) + inner_lines
    assert read_tables(lines, draw_grid((70, 200, 460), (100, 120, 190)) + inner_segments) == [
        [["Gate", "Levels"], ["North", "In metres<br>Low; 1.2<br>High; 3.4"]]
    ]


def test_underline_that_touches_border_does_not_divide_cell():
    lines = [*make_cells([["Link", "State"]], XS), make_line("Open", 205, 125)]
    lines += stack_lines(["Rules for the keepers of", "the gates"], 72, 125)
    assert read_tables(lines, [*draw_grid(XS[:3], (100, 120, 160)), draw_horizontal(134, 72, 192)]) == [
        [["Link", "State"], ["Rules for the keepers of the gates", "Open"]]
    ]


@pytest.mark.parametrize("has_vertical_lines", [True, False])
def test_chart_labels_are_one_paragraph(has_vertical_lines):
    lines = [make_line(text, 52, y - 5) for text, y in zip(["40", "30", "20", "10"], YS, strict=False)]
    lines += make_cells([["31", "35", "38"], ["22", "27", "24"], ["12", "14", "19"]], XS)
    segments = draw_grid(XS, YS) if has_vertical_lines else [draw_horizontal(y, 70, 460) for y in YS]
    assert [(block.kind, block.text) for block in build_blocks(lines, segments)] == [
        ("paragraph", "40 30 20 10 31 35 38 22 27 24 12 14 19")
    ]


def test_form_is_split_into_sections_with_one_row_for_each_item():
    segments = [*draw_grid((70, 460), (100, 120, 190)), draw_vertical(140, 100, 120)]
    segments += [draw_vertical(x, 120, 190) for x in XS[1:3]]
    items = [["Item", "Count", "Price"], ["Rope", "2", "14.00"], ["Lamp", "1", "9.50"]]
    lines = make_cells([["Buyer", "Mill"]], (70, 140)) + make_cells(items, XS, 120, 14)
    assert read_tables(lines, segments) == [[["Buyer", "Mill"]], items]


def test_header_with_word_spaces_between_its_names_is_split():
    body = [["A", "4 m", "Oak"], ["B", "6 m", "Elm"]]
    lines = [
        make_line("Sluice Clear Width Timber", 75, 91, bold=True),
        *make_cells(body, (70, 105, 165), row_height=14),
    ]
    assert read_tables(lines) == [[["Sluice", "Clear Width", "Timber"], *body]]
