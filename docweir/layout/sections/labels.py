"""Section numbers on a line of their own, such as "NOTE 2" above its title."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf

from msgspec.structs import replace

from docweir.document import Block, Page, markup
from docweir.layout.emphasis import MIN_DISPLAY_SIZE_RATIO
from docweir.layout.heading_lines import join_blocks
from docweir.layout.sections.model import get_plain_text, parse_section_number

MIN_LABEL_COUNT = 3  # With fewer in one style, the heading below may be a subsection instead of the label's title.
MIN_DISPLAY_LABEL_COUNT = 2  # For titles in display type, which no subsection has.
MAX_LABEL_CHARS = 20
MAX_GAP_EM = 4.0  # Of the title's font size.


def join_number_labels(pages: list[Page]) -> list[Page]:
    """Return `pages` with each label and the title below it as one heading, if that is the document's design."""
    labels = list(_iter_labels(pages))
    counts = Counter(style for _, _, style in labels)
    display_labels = [label for label in labels if _is_display_title(pages[label[0]].blocks, label[1])]
    if len(display_labels) < MIN_DISPLAY_LABEL_COUNT:
        display_labels = []
    indexes_by_page = defaultdict(set)
    for page_index, index, _ in display_labels + [label for label in labels if counts[label[2]] >= MIN_LABEL_COUNT]:
        indexes_by_page[page_index].add(index)
    joined_pages = list(pages)
    for page_index, indexes in indexes_by_page.items():
        blocks = pages[page_index].blocks
        joined_blocks = [
            _join_label(block, blocks[index + 1]) if index in indexes else block
            for index, block in enumerate(blocks)
            if index - 1 not in indexes
        ]
        joined_pages[page_index] = replace(pages[page_index], blocks=joined_blocks)
    return joined_pages


def _iter_labels(pages: Sequence[Page]) -> Iterator[tuple[int, int, str]]:
    """Yield the page index, block index and numbering style of each named number directly above a title."""
    for page_index, page in enumerate(pages):
        for index, (label, title) in enumerate(pairwise(page.blocks)):
            if title.kind != "heading" or len(label.text) > MAX_LABEL_CHARS:
                continue
            numbering = parse_section_number(get_plain_text(label))
            if numbering and numbering.is_named and not numbering.title and _is_title_below(label, title):
                yield page_index, index, numbering.style


def _is_title_below(label: Block, title: Block) -> bool:
    """Return True if `title` is unnumbered, close below `label`, aligned with it and at least as large."""
    if not (label.box and title.box and label.style and title.style) or parse_section_number(get_plain_text(title)):
        return False
    em = title.style.size
    left_offset, right_offset = label.box[0] - title.box[0], label.box[2] - title.box[2]
    is_aligned = min(abs(left_offset), abs(right_offset), abs(left_offset + right_offset) / 2) < em
    return is_aligned and label.style.size <= em and -em < title.box[1] - label.box[3] < MAX_GAP_EM * em


def _is_display_title(blocks: Sequence[Block], label_index: int) -> bool:
    """Return True if the title below `blocks[label_index]` is much larger than the label or the next block."""
    sizes = [block.style.size if block.style else inf for block in blocks[label_index : label_index + 3]]
    return sizes[1] >= MIN_DISPLAY_SIZE_RATIO * min(sizes)


def _join_label(label: Block, title: Block) -> Block:
    text = markup.format_heading(f"{get_plain_text(label)} {get_plain_text(title)}", 1)
    return replace(join_blocks([label, title]), kind="heading", text=text)
