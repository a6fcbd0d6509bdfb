"""The exhibits of a filing: whole documents that follow it, each with a label such as "Exhibit 10.2"."""

import re
from collections.abc import Sequence

from docweir.document import Page

MAX_LEADING_BLOCKS = 3  # "Execution Version" or a confidentiality notice may precede the label.
MAX_LABEL_TOP_RATIO = 0.2  # Of the page height.
MAX_LABEL_ROWS = 3  # The exhibit's title may be in the same block.
MIN_INSET_RATIO = 0.2  # Of the page width. A label that starts further in is centered or right-aligned.
# Regulations prescribe the numbers: 10 for contracts, 31 for certifications, 99 for press releases. The charts that
# some reports call exhibits count from 1.
MIN_PRESCRIBED_NUMBER = 10
MIN_LEFT_ALIGNED_NUMBER = 21  # Captions are left-aligned too, so the number must be one that charts seldom reach.

# Matches the start of "Exhibit 21", "EXHIBIT 10.2 LEASE" or "Exhibit 10(a)", but not of "Exhibit 3 shows".
_LABEL = re.compile(r"(?:Exhibit|EXHIBIT) ?((\d{1,3})(?:\.\d{1,3})?(?:\(\w{1,4}\))*)(?:$|\s+[^a-z\s])")


def find_exhibit_labels(pages: Sequence[Page]) -> dict[int, int]:
    """Map the index of each page that starts an exhibit to the index of its label among the page's blocks."""
    positions: dict[str, tuple[int, int]] = {}  # By number, as an exhibit may have its label on every page.
    has_filing_label = False
    other_numbers: set[str] = set()
    for page_index, page in enumerate(pages[1:], 1):
        for block_index, block in enumerate(page.blocks):
            if not (match := _LABEL.match(block.text, 2 * (block.kind == "heading"))):
                continue
            if not (block.box and block.style and page.size) or block.style.row_count > MAX_LABEL_ROWS:
                continue
            if block_index < MAX_LEADING_BLOCKS and block.box[1] < MAX_LABEL_TOP_RATIO * page.size[1]:
                positions.setdefault(match[1], (page_index, block_index))
                is_inset = block.box[0] > MIN_INSET_RATIO * page.size[0]
                has_filing_label |= int(match[2]) >= (MIN_PRESCRIBED_NUMBER if is_inset else MIN_LEFT_ALIGNED_NUMBER)
            elif positions:  # Before the first label, it is an entry in the index of exhibits.
                other_numbers.add(match[1])
    caption_count = len(other_numbers - positions.keys())
    return dict(positions.values()) if has_filing_label and 2 * caption_count <= len(positions) else {}
