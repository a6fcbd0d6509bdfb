"""Joining the lines of a heading that page layout left as separate paragraphs.

Page layout joins only the lines that wrap at the margin. The author breaks the lines of a title by hand.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from docweir.document import Block, Page, Style
from docweir.layout.emphasis import (
    CLEAR_EMPHASIS,
    MIN_LARGER_SIZE_RATIO,
    STRONG_EMPHASIS,
    has_same_font,
    have_same_center,
    measure_emphasis,
    measure_gap,
)
from docweir.layout.heading_text import can_be_heading, ends_with_connective, is_form_field
from docweir.layout.wrapping import join_wrapped_lines
from docweir.text.numbering import is_contents_entry, parse_numbering

MAX_HEADING_ROWS = 5
MAX_LINE_GAP_EM = 0.6  # Two headings are further apart than the lines of one.
MAX_NUMBER_GAP_EM = 2.0  # From a chapter's number down to its title.
MIN_LINE_SIZE_RATIO = 0.7  # Small capitals are about 0.8 of the font size.

_UNIT_WORD = re.compile(r"(?i)chapter|part|appendix")


def join_heading_lines(page: Page, body_style: Style) -> Page:
    """Return `page` with one block for each heading that has several lines, or a number above its title."""
    blocks: list[Block] = []
    for block in page.blocks:
        if blocks and _continues_heading(blocks[-1], block, body_style):
            blocks[-1] = join_blocks([blocks[-1], block])
        else:
            blocks.append(block)
    return page if len(blocks) == len(page.blocks) else replace(page, blocks=blocks)


def convert_monospaced_headings(page: Page, body_style: Style) -> Page:
    """Return `page` with a paragraph for each code block that is one large, numbered line, such as "4.2.1 open"."""
    blocks = list(page.blocks)
    for index, block in enumerate(blocks):
        style = block.style
        if (
            block.kind == "code"
            and style
            and style.row_count == 1
            and style.size >= MIN_LARGER_SIZE_RATIO * body_style.size
        ):
            text = " ".join(block.text.strip("`").split())
            if (numbering := parse_numbering(text)) and len(numbering.ordinal) > 1 and can_be_heading(text):
                blocks[index] = replace(block, kind="paragraph", text=text)
    return replace(page, blocks=blocks)


def join_blocks(blocks: Sequence[Block]) -> Block:
    """Join consecutive paragraphs of a page into one, which has the style of the largest words."""
    styles = [block.style for block in blocks if block.style]
    main = max(blocks, key=lambda block: block.style.size if block.style and not block.text.isdecimal() else 0)
    lefts, tops, rights, bottoms = zip(*(block.box for block in blocks if block.box), strict=True)
    texts = [block.text for block in blocks]
    return replace(
        main,
        text=" ".join(texts) if texts[0].isdecimal() else join_wrapped_lines(texts),
        level=next((block.level for block in blocks if block.level), 0),
        box=(min(lefts), min(tops), max(rights), max(bottoms)),
        style=main.style and replace(main.style, row_count=sum(style.row_count for style in styles)),
    )


def _continues_heading(above: Block, below: Block, body_style: Style) -> bool:
    """Return True if `below` is the next line of a heading that starts in `above`."""
    first, second = above.style, below.style
    if not (first and second and above.kind == below.kind == "paragraph") or first.rotated or second.rotated:
        return False
    if first.row_count + second.row_count > MAX_HEADING_ROWS or not (second.bold or second.size > body_style.size):
        return False
    gap_em = measure_gap(above, below) / min(first.size, second.size)
    if gap_em > MAX_NUMBER_GAP_EM:
        return False
    if _UNIT_WORD.fullmatch(above.text):  # Such as "CHAPTER" above "ONE".
        numbering = parse_numbering(f"{above.text} {below.text}")
        if numbering and not numbering.title:
            return True
    emphasis = min(measure_emphasis(above, body_style), measure_emphasis(below, body_style))
    if emphasis < CLEAR_EMPHASIS or parse_numbering(below.text) or not _is_heading_line(below.text):
        return False
    if above.text.isdecimal():
        return len(above.text) <= 2 and emphasis >= STRONG_EMPHASIS and first.size >= second.size
    if gap_em > MAX_LINE_GAP_EM or below.level or above.text[-1] in ".?!" or not _is_heading_line(above.text):
        return False
    is_centered = have_same_center(above, below)
    if not has_same_font(first, second):
        return (
            is_centered
            and emphasis >= STRONG_EMPHASIS
            and MIN_LINE_SIZE_RATIO < second.size / first.size < 1 / MIN_LINE_SIZE_RATIO
            and (above.text + below.text).isupper()
        )
    return is_centered or emphasis >= STRONG_EMPHASIS or bool(ends_with_connective(above.text[-6:]))


def _is_heading_line(text: str) -> bool:
    return can_be_heading(text.rstrip(",")) and not is_form_field(text) and not is_contents_entry(text)
