"""Headings that are whole sentences, as the titles of risk factors or of a report's findings are.

Such a sentence usually stays a paragraph of its section. After a heading in its own style, it is that heading's
sibling, and the heading would otherwise enclose the text of the whole series.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.document import Block, Style
from docweir.layout.emphasis import has_same_font, has_sentences
from docweir.layout.heading_text import can_be_heading
from docweir.layout.sections.model import Heading, create_heading

MIN_SERIES_SENTENCES = 3  # Fewer bold sentences in one section may be warnings.
MAX_SENTENCE_ROWS = 3


def select_sentence_headings(
    headings: Sequence[Heading], blocks: Sequence[Block], page_indexes: Sequence[int]
) -> Iterator[Heading]:
    """Yield each series of sentences that have the style of the previous heading and each introduce a paragraph.

    `headings` are in document order. A heading that is directly above the first sentence is the title of the series.
    """
    boundaries = [*(heading.index for heading in headings), len(blocks)]
    for heading, (start, end) in zip(headings, pairwise(boundaries), strict=True):
        if not heading.style.bold or heading.numbering or heading.declared_level or heading.text.isupper():
            continue
        series = [
            create_heading(index, page_indexes[index], blocks[index], style)
            for index in range(start + 1, end - 1)
            if (style := blocks[index].style)
            and _has_heading_style(style, heading.style)
            and _is_title_sentence(blocks[index], blocks[index + 1])
        ]
        if len(series) >= MIN_SERIES_SENTENCES and series[0].index > start + 1:
            yield from series


def _has_heading_style(style: Style, heading_style: Style) -> bool:
    return (
        style.bold
        and style.row_count <= MAX_SENTENCE_ROWS
        and style.centered == heading_style.centered
        and has_same_font(style, heading_style)
    )


def _is_title_sentence(block: Block, following: Block) -> bool:
    """Return True if `block` is a complete sentence and `following` is running text in a regular font."""
    return (
        block.kind == "paragraph"
        and block.text[0].isupper()
        and block.text.endswith((".", ".”"))
        and can_be_heading(block.text)
        and has_sentences(following)
        and not (following.style and following.style.bold)
    )
