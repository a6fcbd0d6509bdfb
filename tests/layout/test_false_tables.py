"""Aligned text and drawings that are not tables, and tables that resemble them."""

from msgspec.structs import replace

from tests.layout.builders import (
    build_blocks,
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


def read_tables(lines, segments=()):
    return [parse_rows(block.text) for block in build_blocks(lines, segments) if block.kind == "table"]


def make_justified_line(text, y, left=70, right=240):
    words = [make_line(word, 0, y) for word in text.split()]
    gap = (right - left - sum(word.right for word in words)) / (len(words) - 1)
    lines = []
    for word in words:
        lines.append(replace(word, left=left, right=left + word.right))
        left = lines[-1].right + gap
    return lines


def test_justified_lines_are_not_a_table():
    texts = ["the northernmost sluices", "are periodically cleaned", "and comprehensively tested"]
    assert not read_tables(
        [word for row, text in enumerate(texts) for word in make_justified_line(text, 100 + 13 * row)]
    )


def test_underlined_headings_with_dates_are_not_a_table():
    lines, segments = [], []
    for index, title in enumerate(["Survey", "Design", "Construction", "Handover"]):
        y = 100 + 65 * index
        lines += [make_line(title, y=y, bold=True), make_line("May 2031", 490, y, bold=True), *make_paragraph(y=y + 18)]
        segments.append(draw_horizontal(y + 12, 70, 530))
    assert not read_tables(lines, segments)


def test_sidebar_between_rulings_is_not_a_table():
    lines = [make_line("Contact", bold=True), make_line("Introduction", 200, bold=True)]
    lines += stack_lines(["Mill Lane", "Aldwick"], y=113)
    lines += stack_lines(["the gates are opened in turn when the snow melts in the hills"] * 12, 200, 113)
    assert not read_tables(lines, [draw_horizontal(y, 70, 530) for y in (96, 275)])


def test_numbered_heading_does_not_start_a_table():
    lines = [make_line("Item 4.02", 75, 85, bold=True), make_line("Attachments", 205, 85, bold=True)]
    rows = [["Name", "Content"], ["Plan", "Site drawing"], ["Permit", "Licence"], ["Survey", "Bed levels"]]
    assert read_tables([*lines, *make_cells(rows, (70, 200))]) == [rows]


def test_connected_boxes_are_not_a_table():
    segments = [*draw_grid((100, 200), (100, 120, 140)), *draw_grid((70, 230), (160, 180, 200))]
    lines = [make_line("Gate", 105, 105), make_line("open()", 105, 125)]
    lines += [make_line("Sluice", 75, 165), make_line("close()", 75, 185)]
    assert not read_tables(lines, [*segments, draw_vertical(100, 140, 160), draw_vertical(200, 140, 160)])


def test_tables_side_by_side_with_equal_headers_are_separate():
    left = [["Gate", "Flow"], ["North", "1.25"], ["East", "2.50"], ["South", "0.75"]]
    right = [["Gate", "Flow"], ["West", "3.10"], ["Mill", "4.20"], ["Lock", "5.30"]]
    assert read_tables([*make_cells(left, (70, 150)), *make_cells(right, (300, 380))]) == [left, right]


def test_wrapped_name_at_table_center_stays_in_header():
    lines = [make_line("Weighted", 280, 100), make_line("Price", 287.5, 112), make_line("Total", 505, 112)]
    for index, label in enumerate(["Granted", "Vested", "Expired"]):
        y = 130 + 14 * index
        lines += [make_line(label, y=y), make_line("$12.50", 285, y), make_line("$1,250", 500, y)]
    assert read_tables(lines)[0][0] == ["", "Weighted Price", "Total"]


def test_merged_label_with_wide_line_spacing_is_one_cell():
    xs = (70, 200, 330)
    segments = [*draw_grid(xs, (100, 120, 140, 180)), draw_horizontal(160, 200, 330)]
    lines = make_cells([["Item", "Kind"], ["Cash", "Bank"], ["Total", "Fixed"], ["Assets", "Current"]], xs)
    assert [row[0] for row in read_tables(lines, segments)[0][2:]] == ["Total<br>Assets"] * 2


def test_spanning_labels_without_a_border_are_separate_cells():
    xs = (70, 150, 220, 290, 360, 430)
    segments = [*draw_grid((70, 150, 430), (100, 140, 160)), *draw_grid(xs[1:], (120, 140, 160))]
    lines = [make_line("Gate", 75, 115), make_line("Spring tide", 195, 105), make_line("Neap tide", 335, 105)]
    lines += make_cells([["", "Low", "High", "Low", "High"], ["North", "1.2", "3.4", "1.9", "2.7"]], xs, 120)
    assert read_tables(lines, segments)[0][0] == ["Gate", "Spring tide", "Spring tide", "Neap tide", "Neap tide"]


def test_quantities_around_a_page_break_are_not_joined():
    xs = (70, 200, 235)
    first = make_table([["项目", "分值"], ["维护", "8分"]], xs, 700)
    text = build_document(first, make_table([["", "2分"], ["巡查", "5分"]], xs)).text
    assert [row[1] for row in parse_rows(text)] == ["分值", "8分", "2分", "5分"]
