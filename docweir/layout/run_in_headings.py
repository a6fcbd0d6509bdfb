"""Splitting numbered run-in headings from their paragraphs: "7.2 Force Majeure. Neither party is liable…".

Such a heading is bold, italic or underlined, but a block has only one style. So the wording identifies it, and most
paragraphs of the same numbering style must have one. A label without a number stays in its paragraph: nothing shows
where its section ends, and its chunk contains it.
"""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from docweir.document import Block, Page, markup
from docweir.layout.emphasis import has_sentences
from docweir.layout.heading_text import is_title_case
from docweir.text.numbering import Numbering, parse_numbered_heading, parse_numbering
from docweir.text.scripts import HAN

MIN_LABELED_RATIO = 0.5  # Of the paragraphs of a numbering style.
MIN_CLAUSE_LABELS = 2
MIN_ITEM_LABELS = 6  # "1." also numbers the items of a list, which is usually shorter than a contract.

_CLAUSE_NUMBERING_STYLES = ("1.1", "Section 1", "Article 1", "第一条")  # These are prefixes of `Numbering.style`.
# Matches the "Force Majeure." of "Force Majeure. Neither party", or the "不可抗力" of "不可抗力 任何一方".
_LABEL = re.compile(rf"[A-Z][^.:]{{1,80}}[^\W_][.:](?= +[A-Z(“\"])|[{HAN}、]{{2,12}}(?= +[{HAN}“])")


def split_run_in_headings(pages: list[Page]) -> list[Page]:
    """Return `pages` with each numbered run-in heading as a bold paragraph above the rest of its paragraph."""
    paragraph_counts: Counter[str] = Counter()
    labels_by_style: dict[str, dict[int, int]] = {}  # The length of each label, by the id of its block.
    for block, numbering in _iter_clauses(pages):
        paragraph_counts[numbering.style] += 1
        if length := _measure_label(block.text, numbering):
            labels_by_style.setdefault(numbering.style, {})[id(block)] = length
    label_lengths: dict[int, int] = {}
    for style, lengths in labels_by_style.items():
        min_count = MIN_ITEM_LABELS if style == "1." else MIN_CLAUSE_LABELS
        if len(lengths) >= max(min_count, MIN_LABELED_RATIO * paragraph_counts[style]):
            label_lengths |= lengths
    if not label_lengths:
        return pages
    return [
        replace(page, blocks=[part for block in page.blocks for part in _split(block, label_lengths.get(id(block)))])
        for page in pages
    ]


def _iter_clauses(pages: list[Page]) -> Iterator[tuple[Block, Numbering]]:
    """Yield the paragraphs of sentences that start with a clause's number."""
    for page in pages:
        for block in page.blocks:
            first_char = block.text[:1]
            if (
                (first_char.isdigit() or first_char in "SA第")
                and (numbering := parse_numbering(block.text))
                and (numbering.style == "1." or numbering.style.startswith(_CLAUSE_NUMBERING_STYLES))
                and has_sentences(block)
            ):
                yield block, numbering


def _measure_label(text: str, numbering: Numbering) -> int:
    """Return the length of the number and the label at the start of `text`, or 0 if it has no label."""
    if not (match := _LABEL.match(numbering.title)):
        return 0
    label, length = match[0], len(text) - len(numbering.title) + match.end()
    is_name = not label[0].isascii() or is_title_case(label)
    return length if is_name and parse_numbered_heading(text[:length].rstrip(".:")) else 0


def _split(block: Block, label_length: int | None) -> list[Block]:
    """Return the label and the rest of `block`. Both have its box, as the position of a word is not known."""
    if not (label_length and block.style):
        return [block]
    label_style = replace(block.style, bold=True, row_count=1, centered=False, ends_at_margin=False)
    return [
        replace(block, text=block.text[:label_length], style=label_style),
        replace(block, text=markup.paragraph(block.text[label_length:].lstrip()), level=0),
    ]
