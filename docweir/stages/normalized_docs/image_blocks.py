"""Conversion of the OCR result and the caption of one image to blocks."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from docweir.document import Block, Box, Figure, markup
from docweir.document.recognised import RecognisedPage
from docweir.images.model import ImageText
from docweir.ocr.scans import filter_lines_by_confidence
from docweir.settings.model import Settings
from docweir.stages.normalized_docs.image_layout import lay_out_image
from docweir.text.scripts import CJK, HANGUL

# A recognised line with this ratio of its area under lines of the text layer is already published.
MIN_TRANSCRIBED_RATIO = 0.5
# "ω", "① ①" or "A  B": isolated letters and symbols. A digit may be a value, and a CJK character a word.
_is_fragment = re.compile(rf"(?:[^\s\d{CJK}{HANGUL}](?:\s+|$))+").fullmatch


class ImageBlocks(NamedTuple):
    """The blocks of one image, and the recognised text that they omit."""

    blocks: list[Block]
    dropped_lines: list[str]  # below `ocr.min_confidence`
    fragments: list[str]  # icons and plot markers that were recognised as characters


def build_image_blocks(image: ImageText, figure: Figure | None, settings: Settings) -> ImageBlocks:
    """Return the caption and the text of `image`. `figure` is its region, if the document is a PDF."""
    blocks = [Block("paragraph", markup.paragraph(image.caption))] if image.caption else []
    if not (page := image.recognised):
        return ImageBlocks(blocks, [], [])
    if figure and figure.box and figure.text_boxes:
        page = _remove_transcribed_lines(page, figure.box, figure.text_boxes)
    # Images are not reviewed, so each line must meet the threshold by itself.
    page, dropped_lines = filter_lines_by_confidence(page, settings.ocr.min_confidence)
    fragments = []
    for block in lay_out_image(page):
        # A character that is the whole image, such as a check mark, is its content.
        if len(page.lines) > 1 and _is_fragment(block.text):
            fragments.append(block.text)
        else:
            box = _to_page_box(block.box, page, figure.box) if block.box and figure and figure.box else None
            blocks.append(Block(block.kind, block.text, box=box, table=block.table, confidence=block.confidence))
    return ImageBlocks(blocks, dropped_lines, fragments)


def _remove_transcribed_lines(page: RecognisedPage, figure_box: Box, text_boxes: tuple[Box, ...]) -> RecognisedPage:
    """Return `page` without the lines that the text layer has too, as it does over a scan or for a form field."""

    def is_transcribed(pixel_box: Box) -> bool:
        box = _to_page_box(page.rotation.to_displayed_box(pixel_box), page, figure_box)
        overlap = sum(_measure_overlap(box, text_box) for text_box in text_boxes)
        return overlap > MIN_TRANSCRIBED_RATIO * _measure_overlap(box, box)

    return replace(page, lines=[line for line in page.lines if not is_transcribed(line.box)])


def _to_page_box(pixel_box: Box, page: RecognisedPage, figure_box: Box) -> Box:
    """Convert a box on the rendered figure to points on its page."""
    x, y, figure_right, _ = figure_box
    scale = (figure_right - x) / page.rotation.displayed_size[0]
    left, top, right, bottom = (side * scale for side in pixel_box)
    return round(x + left, 1), round(y + top, 1), round(x + right, 1), round(y + bottom, 1)


def _measure_overlap(first: Box, second: Box) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return max(0, width) * max(0, height)
