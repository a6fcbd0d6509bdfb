"""How much a block's typography distinguishes it from the body text, and the distance between two blocks."""

import re
from math import inf

from docweir.document import Block, Style
from docweir.text.scripts import FIRST_CJK

# The thresholds of `measure_emphasis`.
WEAK_EMPHASIS = 1  # Italics, capitals or another font, which notes and labels also have.
CLEAR_EMPHASIS = 2  # Bold or larger.
STRONG_EMPHASIS = 4  # Much larger, or both bold and larger.

# These are ratios to the body's font size.
MIN_LARGER_SIZE_RATIO = 1.09  # The step from 11 to 12 points.
MIN_LARGER_SIZE_RATIO_OCR = 1.14  # OCR only estimates the font size.
MIN_DISPLAY_SIZE_RATIO = 1.25
MIN_BODY_SIZE_RATIO = 0.95
MIN_PROSE_SIZE_RATIO = 0.88  # An abstract or a quotation is one step smaller than the body. A footnote is smaller.

MIN_PROSE_BYTES = 60  # A shorter text with a full stop or a colon may be a label.
MIN_UNFINISHED_PROSE_BYTES = 200  # A paragraph that a page break cuts has no final punctuation.
MAX_ALIGNMENT_OFFSET_EM = 1.0

_ABBREVIATION_END = re.compile(r"(?:[A-Z]{2}|Inc|Ltd|Corp)\.$")  # Matches the end of "ACME CO., LTD."
# Matches "SimHei", "FZHTK--GBK1-0" or "FZXBSK--GBK1-0". \xba\xda is 黑 in GBK.
_CHINESE_HEADING_FONT = re.compile(r"(?i)hei|黑|\\xba\\xda|标宋|biaosong|xbs|^FZ\w{0,2}HT")


def measure_emphasis(block: Block, body_style: Style) -> int:
    """Return the sum of the typographic evidence that `block` is a heading. It is 0 for the body style."""
    if not (style := block.style):
        return 0
    size_ratio = style.size / body_style.size
    if size_ratio >= MIN_DISPLAY_SIZE_RATIO:
        emphasis = STRONG_EMPHASIS
    elif size_ratio >= (MIN_LARGER_SIZE_RATIO if block.confidence is None else MIN_LARGER_SIZE_RATIO_OCR):
        emphasis = CLEAR_EMPHASIS
    else:
        emphasis = 0 if size_ratio >= MIN_BODY_SIZE_RATIO else -WEAK_EMPHASIS
    has_other_font = bool(style.font) and style.font != body_style.font
    is_ascii = block.text.isascii()
    if (style.bold and not body_style.bold) or (
        has_other_font and not is_ascii and _CHINESE_HEADING_FONT.search(style.font) and not emphasis > 0
    ):
        return emphasis + CLEAR_EMPHASIS
    if emphasis > 0:
        return emphasis
    # The Latin words of a Chinese text are in another font, and often in capitals, without being emphasized.
    is_latin = is_ascii or max(block.text) < FIRST_CJK
    is_italic = style.italic and not body_style.italic
    return emphasis + WEAK_EMPHASIS * (is_italic or (is_latin and (has_other_font or block.text.isupper())))


def is_prose(block: Block, body_style: Style) -> bool:
    """Return True for a list item, or for a paragraph of sentences that is not small print."""
    if not block.style or block.style.size < MIN_PROSE_SIZE_RATIO * body_style.size:
        return False
    return block.kind == "list" or has_sentences(block)


def has_sentences(block: Block) -> bool:
    """Return True for a paragraph of running text, rather than a label, an address or a centered list of authors."""
    if block.kind != "paragraph" or not block.style:
        return False
    byte_count = len(block.text[:MIN_UNFINISHED_PROSE_BYTES].encode())
    if block.text[-1] in ".:;。：；" and not _ABBREVIATION_END.search(block.text[-5:]):
        return byte_count >= MIN_PROSE_BYTES
    return byte_count >= MIN_UNFINISHED_PROSE_BYTES and not block.style.centered


def get_font_size(block: Block) -> float:
    """Return the font size of `block`, or 0 if it has no style."""
    return block.style.size if block.style else 0.0


def has_same_font(first: Style, second: Style) -> bool:
    """Return True if the size, weight and slant of two styles are equal. The font's name depends on the script."""
    return abs(first.size - second.size) < 0.03 * first.size and (first.bold, first.italic) == (
        second.bold,
        second.italic,
    )


def measure_gap(above: Block, below: Block) -> float:
    """Return the white space between two blocks of a page, or infinity unless `below` is under `above`."""
    if not (above.box and below.box):
        return inf
    left, top, right, bottom = above.box
    return below.box[1] - bottom if below.box[1] > top and below.box[0] < right and left < below.box[2] else inf


def have_same_center(first: Block, second: Block) -> bool:
    """Return True if one block is centered above the other."""
    if not (first.box and second.box and first.style):
        return False
    offset = (first.box[0] + first.box[2] - second.box[0] - second.box[2]) / 2
    return abs(offset) < MAX_ALIGNMENT_OFFSET_EM * first.style.size
