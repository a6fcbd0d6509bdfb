"""Adding link addresses to the text of blocks, after layout.

Layout tests the text of lines and blocks for numbering, headings, running headers and numeric cells, and Markdown links
would defeat those tests. So a page carries its links separately, and they are found again by their letters and digits,
which layout never changes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from docweir.document import Block, Page
from docweir.document.boxes import measure_area
from docweir.document.pages import LinkedLine
from docweir.layout.lines import TextLine
from docweir.text.inline_markup import format_link

_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_WORD_OR_BREAK = re.compile(r"<br>|([^\W_]+)")
_CELL_BOUNDARY = re.compile(r" \| |<br>|\n")
_WRAP = re.compile(r"[-‐ ]*")  # what remains of a line break between two parts of one link
_SCHEME = re.compile(r"^\w+://(?:www\.)?")  # `https://www.`


class _Label(NamedTuple):
    """A range of a block's text that links to `url`."""

    start: int
    end: int
    url: str


def count_alphanumerics(text: str) -> int:
    """Return the number of letters and digits in `text`."""
    return len(_keep_alphanumerics(text))


def select_linked_lines(lines: Sequence[TextLine]) -> list[TextLine]:
    """Return the lines that have links, and those with the same text, from which they must be distinguished."""
    texts = {line.text for line in lines if line.links}
    return [line for line in lines if line.text in texts] if texts else []


def insert_links(page: Page) -> Page:
    """Return `page` with its links in the text of its blocks. The links of removed lines are dropped."""
    if not page.linked_lines:
        return page
    blocks = list(page.blocks)
    for index, lines in _group_by_block(page.linked_lines, blocks).items():
        text = blocks[index].text
        blocks[index] = replace(blocks[index], text=_format_labels(text, sorted(_locate_labels(text, lines))))
    return replace(page, blocks=blocks, linked_lines=())


def _keep_alphanumerics(text: str) -> str:
    return _NON_ALPHANUMERIC.sub("", text)


def _group_by_block(lines: Sequence[LinkedLine], blocks: Sequence[Block]) -> dict[int, list[LinkedLine]]:
    """Return the lines by the index of the smallest block that contains their center. Code has no links."""
    boxes = {index: block.box for index, block in enumerate(blocks) if block.box and block.kind != "code"}
    indexes = sorted(boxes, key=lambda index: measure_area(boxes[index]))
    left, top, right, bottom = np.array([boxes[index] for index in indexes]).reshape(-1, 4).T
    groups: dict[int, list[LinkedLine]] = {}
    for line in lines:
        x, y = (line.box[0] + line.box[2]) / 2, (line.box[1] + line.box[3]) / 2
        if len(matches := ((left <= x) & (x <= right) & (top <= y) & (y <= bottom)).nonzero()[0]):
            groups.setdefault(indexes[matches[0]], []).append(line)
    return groups


def _locate_labels(text: str, lines: Sequence[LinkedLine]) -> Iterator[_Label]:
    """Yield the range of each link of `lines` in `text`. Lines with equal text are matched from top to bottom."""
    words = [match for match in _WORD_OR_BREAK.finditer(text) if match[1]]
    offsets = list(chain.from_iterable([range(*word.span()) for word in words]))
    alphanumerics = "".join([word[1] for word in words])
    copies_by_key: dict[str, list[LinkedLine]] = {}
    for line in sorted(lines, key=lambda line: (round(line.box[3]), line.box[0])):
        copies_by_key.setdefault(_keep_alphanumerics(line.text), []).append(line)
    for key, copies in copies_by_key.items():
        starts = list(_find_all(alphanumerics, key)) if key else []
        if len(starts) > len(copies):  # The text of a short line may also be part of a longer one.
            ranked = sorted(starts, key=lambda start: -_rate_isolation(text, offsets, start, start + len(key)))
            starts = sorted(ranked[: len(copies)])
        for line, line_start in zip(copies, starts, strict=False):
            for link in line.links:
                start = line_start + link.start
                if label_offsets := offsets[start : start + count_alphanumerics(link.text)]:
                    yield _Label(*_include_punctuation(text, label_offsets, link.text), link.url)


def _find_all(text: str, key: str) -> Iterator[int]:
    start = -1
    while (start := text.find(key, start + 1)) >= 0:
        yield start


def _rate_isolation(text: str, offsets: Sequence[int], start: int, end: int) -> int:
    """Rate how well `offsets[start:end]` is delimited: best as a whole cell, and better as whole words."""
    if _CELL_BOUNDARY.search(text, offsets[start], offsets[end - 1]):
        return -1
    before = text[offsets[start - 1] + 1 : offsets[start]] if start else "\n"
    after = text[offsets[end - 1] + 1 : offsets[end]] if end < len(offsets) else "\n"
    return sum(bool(gap) + bool(_CELL_BOUNDARY.search(gap)) for gap in (before, after))


def _include_punctuation(text: str, offsets: Sequence[int], label: str) -> tuple[int, int]:
    """Return the range of `text` that `offsets` span, with the punctuation at the ends of `label`."""
    start, end = offsets[0], offsets[-1] + 1
    prefix, suffix = (match[0] if (match := _NON_ALPHANUMERIC.match(side)) else "" for side in (label, label[::-1]))
    # A bullet in `label` has become the marker of a list item, which must stay outside.
    start -= len(prefix) if text.endswith(prefix, 0, start) and " " not in prefix else 0
    return start, end + len(suffix) if text.startswith(suffix[::-1], end) else end


def _format_labels(text: str, labels: Sequence[_Label]) -> str:
    """Format the sorted `labels` as Markdown links. The parts of a link that wraps become one link."""
    merged: list[_Label] = []
    for label in labels:
        if merged and label.url == merged[-1].url and _WRAP.fullmatch(text, merged[-1].end, label.start):
            merged[-1] = merged[-1]._replace(end=label.end)
        elif not merged or label.start >= merged[-1].end:
            merged.append(label)
    fragments: list[str] = []
    previous_end = 0
    for start, end, url in merged:
        if boundary := _CELL_BOUNDARY.search(text, start, end):
            end = boundary.start()
        before, link = text[previous_end:start], _format_link(text[start:end], url)
        # After an exclamation mark, a link would be an image.
        fragments += before + " " if before.endswith("!") and link.startswith("[") else before, link
        previous_end = end
    return "".join(fragments) + text[previous_end:]


def _format_link(label: str, url: str) -> str:
    """Return `label` as a link, unless it spells its address or a part of it, or has unpaired markup."""
    if label.replace(" ", "") in url and "/" in label:
        return label.replace(" ", "")  # The spaces are line breaks in the address.
    spells_address = _keep_alphanumerics(_SCHEME.sub("", url)) in _keep_alphanumerics(label)
    is_unpaired = label.count("~~") % 2 or label.count("[") != label.count("]")
    return label if spells_address or is_unpaired else format_link(label, url.replace("|", "%7C"))
