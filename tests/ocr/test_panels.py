"""Reading order of recognised text boxes, and the numbers of terms and items. No OCR engine is needed."""

import pytest

from docweir.document.recognised import RecognisedLine, RecognisedPage, Rotation
from tests.ocr.test_layout import EM, PORTRAIT, make_line, normalize_pages


def make_latin_line(text, left, top, em=EM):
    height = em * (0.95 if set(text) & set("gjpqy") else 0.87 if "," in text else 0.74)
    centres = tuple(round(left + (index + 0.5) * em / 2) for index in range(len(text)))
    return RecognisedLine(text, (left, top, left + len(text) * em / 2, top + height), 0.99, centres)


def make_box(texts, left, top, pitch=40):
    return [
        (make_latin_line if text.isascii() else make_line)(text, left, top + pitch * index)
        for index, text in enumerate(texts)
    ]


def read_lines(lines, frames=(), rulings=()):
    return normalize_pages(RecognisedPage(Rotation(PORTRAIT), lines, list(rulings), frames=list(frames)))[1]


def read_paragraphs(lines, **options):
    return [paragraph.lstrip("# ") for paragraph in read_lines(lines, **options).text.split("\n\n")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["甲方（盖章）：青川水务", "代表：周明", "三月五日"], ["乙方（盖章）：临江机电", "代表：何丽", "三月六日"]),
        (["NORTHBANK LTD", "Name: Ada Hill", "Title: Clerk"], ["ORLEY INC.", "Name: Tom Bell", "Title: Chair"]),
        (["甲方：青川水务", "代表：周明", "开户银行：青川银行"], ["乙方：临江机电", "代表：何丽"]),
    ],
)
def test_signature_blocks_are_read_party_by_party(first, second):
    opening, closing = "本合同自双方签字之日起生效。", "附件另行装订。"
    lines = [*make_box([opening], 100, 400), *make_box(first, 100, 500, 70), *make_box(second, 800, 500, 70)]
    assert read_paragraphs([*lines, *make_box([closing], 100, 740)]) == [opening, *first, *second, closing]


def test_form_with_different_labels_is_read_row_by_row():
    lines = [*make_box(["姓名：周明", "电话：无"], 100, 500, 70), *make_box(["性别：男", "邮箱：无"], 800, 500, 70)]
    assert "".join(read_lines(lines).text.split()) == "姓名：周明性别：男电话：无邮箱：无"


def test_parties_in_a_ruled_table_stay_in_the_table():
    lines = [
        *make_box(["名称：青川", "代表：周明"], 120, 520, 70),
        *make_box(["名称：临江", "代表：何丽"], 720, 520, 70),
    ]
    rulings = [*((100, y, 1300, y) for y in (500, 570, 640)), *((x, 500, x, 640) for x in (100, 700, 1300))]
    assert read_lines(lines, rulings=rulings).text.endswith("| 代表：周明 | 代表：何丽 |")


@pytest.mark.parametrize(("column_gap", "row_gap", "expected"), [(40, 40, "ABCD"), (120, 30, "ACBD")])
def test_grid_of_frames_is_read_along_its_narrower_gap(column_gap, row_gap, expected):
    lines, frames = [], []
    for index, name in enumerate("ABCD"):
        left, top = 100 + index % 2 * (400 + column_gap), 400 + index // 2 * (140 + row_gap)
        frames.append((left, top, left + 400, top + 140))
        lines += make_box([f"Valve {name} is checked and", "oiled in the fall."], left + 30, top + 30)
    assert read_paragraphs(lines, frames=frames) == [
        f"Valve {name} is checked and oiled in the fall." for name in expected
    ]


def test_shaded_columns_of_a_table_are_not_panels():
    columns = (["Part", "Hull", "Deck", "Keel"], ["Old", "Teak", "Oak", "Lead"], ["Refit", "Steel", "Cork", "Slate"])
    lines = [line for index, column in enumerate(columns) for line in make_box(column, 100 + 300 * index, 500, 50)]
    document = read_lines(lines, frames=[(380, 480, 640, 700), (680, 480, 940, 700)])
    assert "| Deck | Oak | Cork |" in document.text


def test_short_unframed_boxes_are_not_interleaved_and_keep_their_boxes():
    left, right = (
        ["Fit a meter to each shed and", "read it each week."],
        ["Mend the leaks before the", "first hard frost."],
    )
    document = read_lines([*make_box(left, 100, 500), *make_box(right, 800, 500)])
    assert document.text.split("\n\n") == [" ".join(left), " ".join(right)]
    assert [location.box[0] for location in document.locations] == [100, 800]


def test_number_above_a_term_is_joined_to_it():
    lines = []
    for top, number, term in [(400, "3.1", "闸门"), (600, "3.2", "启闭机")]:
        lines += [make_latin_line(number, 100, top), make_line(term, 160, top + 45)]
        lines.append(make_line("设置在过流孔口上用以控制水位的结构。", 160, top + 90))
    document = read_lines(lines)
    assert [paragraph.lstrip("# ") for paragraph in document.text.split("\n\n")[::2]] == ["3.1 闸门", "3.2 启闭机"]
    assert document.locations[0].box[0] == 100


def test_number_far_above_a_paragraph_is_not_joined_to_it():
    assert read_paragraphs([make_latin_line("3.1", 100, 400), make_line("闸门每年检修两次。", 100, 600)])[0] == "3.1"


def test_large_number_beside_a_paragraph_precedes_its_first_line():
    texts = [
        "The hoist is tested under load before",
        "the flood season and after it, and the",
        "result is noted in the book.",
    ]
    document = read_lines([make_latin_line("7", 100, 530, em=100), *make_box(texts, 220, 500)])
    assert document.text.split() == ["7", *" ".join(texts).split()]


def test_amounts_that_were_detected_as_one_line_get_their_own_cells():
    rows = [("Site", "Paid", "Due"), ("Dam", "210", "330"), ("Lock", "450", "120"), ("Mill", "670", "890")]
    lines = [
        make_latin_line(text, left, 500 + 50 * index)
        for index, row in enumerate(rows)
        for text, left in zip(row, (100, 400, 520), strict=True)
    ]
    lines += [make_latin_line("Total", 100, 700), make_latin_line("1,330.0 1,340.0", 400, 700)]
    assert "| Total | 1,330.0 | 1,340.0 |" in read_lines(lines).text
