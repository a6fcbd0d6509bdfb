"""Conversion of the recognised lines of an image to blocks."""

import pytest

from docweir.document import Reading, Removal
from docweir.document.recognised import RecognisedLine, RecognisedPage, Rotation
from docweir.images.model import ImageText
from docweir.settings.model import Settings
from docweir.stages.normalized_docs.image_blocks import build_image_blocks
from docweir.stages.normalized_docs.image_merge import merge_image_texts

CHAR_WIDTH, LINE_HEIGHT = 10, 20
GRID_RULINGS = [*((10, y, 810, y) for y in (10, 210, 410)), *((x, 10, x, 410) for x in (10, 410, 810))]


def build_blocks(labels, rulings=()):
    """Return the blocks of an image that has each of `labels`, a tuple of text, left and top."""
    lines = [
        RecognisedLine(text, (left, top, left + CHAR_WIDTH * len(text), top + LINE_HEIGHT), 0.99)
        for text, left, top in labels
    ]
    image = ImageText(recognised=RecognisedPage(Rotation((820, 820)), lines, list(rulings)))
    return build_image_blocks(image, None, Settings())


def arrange_rows(rows, column_width, row_height):
    return [
        (text, 30 + column_width * column, 30 + row_height * row)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    ]


def assert_paragraphs_contain_only(blocks, labels):
    assert {block.kind for block in blocks} == {"paragraph"}
    expected_words = sorted(word for text, _, _ in labels for word in text.split())
    assert sorted(word for block in blocks for word in block.text.split()) == expected_words


def test_grid_with_two_rows_of_values_is_a_table():
    (block,) = build_blocks(arrange_rows([("Part", "Grade"), ("Pump", "A")], 400, 200), GRID_RULINGS).blocks
    assert block.text == "| Part | Grade |\n| --- | --- |\n| Pump | A |"


def test_grid_with_one_row_of_values_is_text():
    labels = arrange_rows([("Apply", "Check"), ("", "Approve")], 400, 200)
    assert_paragraphs_contain_only(build_blocks(labels, GRID_RULINGS).blocks, labels)


def test_scattered_labels_in_the_frames_of_a_plot_are_text():
    labels = [("Oslo", 40, 150), ("Lima", 250, 40), ("Cairo", 600, 100), ("Perth", 130, 240), ("Quito", 470, 350)]
    assert_paragraphs_contain_only(build_blocks(labels, GRID_RULINGS).blocks, labels)


@pytest.mark.parametrize(("size", "expected_kind"), [("4 512", "table"), ("0 64m", "paragraph")])
def test_unruled_table_is_text_if_a_cell_has_the_values_of_two_columns(size, expected_kind):
    rows = [("Job", "Size", "Load"), ("cron", size, "0.5"), ("sshd", "16", "1.5"), ("init", "32", "2.5")]
    (block,) = build_blocks(arrange_rows(rows, 150, 26)).blocks
    assert block.kind == expected_kind
    assert f"cron  {size}  0.5" in block.text.replace(" | ", "  ")


@pytest.mark.parametrize(
    ("text", "is_fragment"), [("ω", True), ("① △", True), ("7", False), ("是", False), ("kg", False)]
)
def test_isolated_letters_and_symbols_are_fragments(text, is_fragment):
    blocks, _, fragments = build_blocks([("Flow by season", 30, 30), (text, 300, 400)])
    assert ([block.text for block in blocks[1:]], fragments) == (([], [text]) if is_fragment else ([text], []))


def test_symbol_that_is_the_whole_image_is_kept():
    assert [block.text for block in build_blocks([("√", 30, 30)]).blocks] == ["√"]


def test_fragment_is_recorded_as_a_removal():
    lines = [RecognisedLine("Flow by season", (30, 30, 170, 50), 0.99), RecognisedLine("ω", (300, 400, 310, 420), 0.99)]
    images = {"key": ImageText(recognised=RecognisedPage(Rotation((820, 820)), lines))}
    result = merge_image_texts(Reading(pages=[]), images, (), Settings())
    assert result.reading.removals == [Removal("drop_picture_fragments", "ω")]
