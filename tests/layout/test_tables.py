import pytest

from tests.layout.builders import (
    ENGLISH,
    build_blocks,
    draw_grid,
    draw_horizontal,
    draw_vertical,
    extract_texts,
    make_cells,
    make_line,
    make_paragraph,
    make_table,
    parse_rows,
    stack_lines,
)

XS = (70, 200, 330, 460)
NUMERIC_ROWS = [
    ["Station", "Level", "Change"],
    ["North", "1,204.50", "-3.5%"],
    ["East", "", "(0.7)"],
    ["South", "98.10", "+1.2%"],
]


@pytest.mark.parametrize(
    "segments",
    [
        draw_grid(XS, range(100, 181, 20)),
        [draw_horizontal(y, 70, 460) for y in range(100, 181, 20)] + [draw_vertical(x, 100, 180) for x in XS[1:-1]],
        [draw_horizontal(y, x, x + 129) for y in range(100, 181, 20) for x in XS[:-1]]
        + [draw_vertical(x, 100, 180) for x in XS],
        draw_grid(XS, (100, 120, 180)),
        [draw_horizontal(y, 70, 460) for y in (100, 120, 180)],
        [],
    ],
    ids=["grid", "open sides", "cell by cell", "no row lines", "horizontal only", "borderless"],
)
def test_table_is_detected_with_any_rulings(segments):
    before, actual, after = extract_texts(
        make_paragraph(y=40) + make_cells(NUMERIC_ROWS, XS) + make_paragraph(y=200), segments
    )
    assert (before, parse_rows(actual), after) == (ENGLISH, NUMERIC_ROWS, ENGLISH)


def test_merged_cell_repeats_in_its_rows_and_header_columns():
    segments = [
        *draw_grid((70, 200, 460), (100, 120, 160)),
        draw_vertical(330, 120, 160),
        draw_horizontal(140, 200, 460),
    ]
    lines = [
        make_line("区域", 75, 105),
        make_line("第一季度销量", 300, 105),
        make_line("华东", 75, 135),
        *make_cells([["1", "2"], ["3", "4"]], XS[1:], 120),
    ]
    assert parse_rows(extract_texts(lines, segments)[0]) == [
        ["区域", "第一季度销量", "第一季度销量"],
        ["华东", "1", "2"],
        ["华东", "3", "4"],
    ]


@pytest.mark.parametrize(
    ("lines", "cell"),
    [
        (["经营活动产生的现金", "流量净额"], "经营活动产生的现金流量净额"),
        (["-1,234,567,890,123.", "45"], "-1,234,567,890,123.45"),
        (["1200", "3400"], "1200<br>3400"),
        (["张三", "李四"], "张三<br>李四"),
        (["名称：东湖水务公司", "地址：东湖路"], "名称：东湖水务公司<br>地址：东湖路"),
    ],
)
def test_multiline_cell_joins_only_wrapped_lines(lines, cell):
    actual = extract_texts(
        [make_line("项目", 75, 105), *stack_lines(lines, 205, 105)], draw_grid((70, 200, 305), (100, 140))
    )
    assert parse_rows(actual[0]) == [["项目", cell]]


def test_line_crossing_cell_border_is_split_at_space():
    assert parse_rows(
        extract_texts([make_line("North gate 4.5", 148, 105)], draw_grid((70, 200, 330), (100, 120)))[0]
    ) == [["North gate", "4.5"]]


def test_wrapped_label_stays_in_its_row_of_borderless_table():
    body = [NUMERIC_ROWS[0], ["Gauges on the left", "12", "1.5"], ["bank only"], *NUMERIC_ROWS[1::2]]
    assert parse_rows(extract_texts(make_cells(body, XS, row_height=13))[0])[1] == [
        "Gauges on the left bank only",
        "12",
        "1.5",
    ]


def test_frame_around_text_is_not_table():
    assert extract_texts(make_paragraph(), draw_grid((60, 540), (90, 160))) == [ENGLISH]


@pytest.mark.parametrize(
    "body",
    [
        [["Scope", "1"], ["Safety", "4"], ["Fitting", "9"], ["Care", "12"]],
        [["甲方：", "乙方："], ["地址：", "地址："], ["电话：", "电话："], ["日期：", "日期："]],
        [["1.", "Open the gate"], ["2.", "Wait an hour"], ["3.", "Read the gauge"], ["4.", "Close it"]],
    ],
    ids=["contents", "fields", "list"],
)
def test_aligned_contents_fields_and_lists_are_not_tables(body):
    assert "table" not in {block.kind for block in build_blocks(make_cells(body, XS))}


def test_pipe_in_cell_is_escaped():
    assert "| a\\|b | c |" in extract_texts(*make_table([["a|b", "c"], ["d", "e"]]))[0]


def test_running_header_and_footer_are_not_table_rows():
    table_lines = make_cells(NUMERIC_ROWS * 9, XS, y=35)
    margins = [
        make_line(text, x, y, size=8, font="Sans") for y in (20, 762) for text, x in (("Today", 75), ("Gauges", 335))
    ]
    assert [parse_rows(block.text) for block in build_blocks(table_lines + margins) if block.kind == "table"] == [
        NUMERIC_ROWS * 9
    ]


def test_heading_ends_table():
    lines = [
        *make_cells(NUMERIC_ROWS, XS),
        make_line("Next year", y=190, size=15),
        *make_cells(NUMERIC_ROWS, XS, y=215),
    ]
    assert [block.kind for block in build_blocks(lines)] == ["table", "paragraph", "table"]


def test_cell_close_to_next_column_is_not_merged():
    expected = [*NUMERIC_ROWS, ["North-western sluicegate", "Closed", "None"]]
    assert parse_rows(extract_texts(make_cells(expected, (70, 198, 330)))[0]) == expected
