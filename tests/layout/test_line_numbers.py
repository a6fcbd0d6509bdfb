"""Line numbers in a margin are removed, and the numbers of lists and tables are not."""

import pytest

from tests.layout.builders import CHINESE, ENGLISH, build_document, make_cells, make_line, make_paragraph, stack_lines

TEXT = " ".join([ENGLISH] * 7)


def make_numbers(lines, x=45, step=1):
    return [make_line(str(number), x, line.top) for number, line in enumerate(lines, 1) if number % step == 0]


@pytest.mark.parametrize("x", [45, 550])
@pytest.mark.parametrize("step", [1, 5])
def test_line_numbers_are_removed_and_recorded(x, step):
    lines = make_paragraph(TEXT)
    numbers = make_numbers(lines, x, step)
    document = build_document(lines + numbers)
    assert document.text == TEXT
    assert [(removal.rule, removal.text, removal.page) for removal in document.removals] == [
        ("strip_line_numbers", " ".join(number.text for number in numbers), 1)
    ]


def test_line_numbers_of_chinese_text_are_removed():
    lines = make_paragraph(CHINESE * 4)
    assert build_document(lines + make_numbers(lines)).text == CHINESE * 4


def test_line_numbers_of_both_columns_are_removed():
    left, right = make_paragraph(TEXT, right=290), make_paragraph(TEXT, x=310)
    document = build_document(left + right + make_numbers(left) + make_numbers(right, x=550))
    assert not any(map(str.isdigit, document.text))


def test_pleading_paper_numbers_are_removed_beside_single_spaced_text():
    numbers = [make_line(str(index + 1), 45, 70 + 24 * index) for index in range(28)]
    address = stack_lines([f"Office of the {name}" for name in "ABCDEFGHIJ"], y=70)
    assert not any(map(str.isdigit, build_document(numbers + address).text))


def test_numbers_of_one_line_items_are_kept():
    items = stack_lines([f"Open gate {name}, then wait until the level in the lock is steady" for name in "ABCDEFGH"])
    assert build_document(items + make_numbers(items)).removals == []


def test_numbers_of_wrapped_items_are_kept():
    items = [make_paragraph(y=100 + 39 * index) for index in range(6)]
    numbers = make_numbers([item[0] for item in items])
    assert build_document([line for item in items for line in item] + numbers).removals == []


def test_row_numbers_of_a_table_are_kept():
    rows = [[str(number), "hinge pin, forged, for the upper leaf of the gate", "4 kg"] for number in range(1, 27)]
    assert build_document(make_cells(rows, (40, 70, 400))).removals == []
