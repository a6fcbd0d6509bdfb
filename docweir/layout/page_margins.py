"""The blocks near the top and bottom edges of pages, and the heights at which a document has headers and footers.

Vertical distances are ratios of the page height.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import inf

from msgspec import Struct

from docweir.document import Block, Page, Style
from docweir.layout.body_style import DEFAULT_STYLE
from docweir.layout.page_counters import (
    MAX_FOOTER_SIZE_RATIO,
    SMALL_SIZE_RATIO,
)
from docweir.text.page_numbers import BARE_PAGE_NUMBER, is_page_line

MAX_EDGE_DISTANCE = 0.2  # LaTeX prints the page number a sixth of the page height above the bottom.
MAX_BLOCKS_PER_EDGE = 5
MAX_HEADER_ROWS = 3
# Of all blocks at one height on any page, this ratio must be headers or footers. Otherwise the height is in the body.
MIN_HEADER_RATIO = 0.6
HEIGHT_BIN_COUNT = 200
MIN_ISOLATION_GAP_EM = 0.7  # More than the gap between the lines of a paragraph.
MIN_FREQUENT_PAGE_RATIO = 0.4  # Odd and even pages may have different headers, and the first of a chapter has none.
MIN_FREQUENT_PAGE_COUNT = 3


class EdgeBlock(Struct, frozen=True, gc=False):
    """A short block near the top or bottom edge of a page."""

    page_index: int
    block_index: int
    block: Block
    edge: str  # "top" or "bottom"
    near_distance: float  # From that edge of the page to the near side of the block.
    far_distance: float
    is_isolated: bool  # True if more than normal line spacing separates it from the text further in.
    is_small: bool  # True if its font is smaller than the body's.

    @property
    def position(self) -> tuple[int, int]:
        """Return the page index and the block index."""
        return self.page_index, self.block_index


def iter_edge_blocks(page_index: int, page: Page, body_style: Style) -> Iterator[EdgeBlock]:
    """Yield the short blocks at each edge, from the outside in. A long table ends the search."""
    if not page.size:
        return
    height = page.size[1] or 1
    boxes = [(index, block.box) for index, block in enumerate(page.blocks) if block.box]
    for edge, extents in (
        ("top", sorted([(box[1], box[3], index) for index, box in boxes])),
        ("bottom", sorted([(height - box[3], height - box[1], index) for index, box in boxes])),
    ):
        for near, far, index in extents[:MAX_BLOCKS_PER_EDGE]:
            block = page.blocks[index]
            if not (style := block.style) or near > MAX_EDGE_DISTANCE * height:
                continue
            if block.kind == "table" and style.row_count > MAX_HEADER_ROWS:
                break
            is_near_edge = far <= _get_max_distance(style, body_style) * height
            if is_near_edge and (style.size < MAX_FOOTER_SIZE_RATIO * body_style.size or is_page_line(block.text)):
                next_index = bisect_right(extents, (far - 1, inf))
                gap = (extents[next_index][0] if next_index < len(extents) else height) - far
                is_isolated = gap > MIN_ISOLATION_GAP_EM * body_style.size
                is_small = style.size < SMALL_SIZE_RATIO * body_style.size
                yield EdgeBlock(page_index, index, block, edge, near / height, far / height, is_isolated, is_small)


def _get_max_distance(style: Style, body_style: Style) -> float:
    """Return how far from the page edge a header or footer with `style` may extend."""
    if style.row_count > MAX_HEADER_ROWS:
        return 0
    return (
        MAX_EDGE_DISTANCE
        if style.row_count == 1 or style.size < SMALL_SIZE_RATIO * body_style.size
        else MAX_EDGE_DISTANCE / 2
    )


class MarginProfile:
    """Histograms over the page height, which separate the heights of headers and footers from those of body text."""

    def __init__(self, pages: Sequence[Page], headers: Sequence[EdgeBlock]) -> None:
        self._pages = pages
        self._format_counts = Counter(map(_get_format_key, headers))
        distinct_headers = {header.position: header for header in headers}.values()
        self._header_counts = _build_histograms(
            (pages[header.page_index], [header.block]) for header in distinct_headers
        )
        self._block_counts = _build_histograms((page, page.blocks) for page in pages if headers)

    def is_in_margin(self, candidate: EdgeBlock) -> bool:
        """Return True if most blocks at the height of `candidate` are headers or footers."""
        page = self._pages[candidate.page_index]
        orientation, center_bin = _is_landscape(page), sum(_get_bin_range(page, candidate.block)) // 2
        if not 0 <= min(center_bin, HEIGHT_BIN_COUNT - center_bin) <= round(MAX_EDGE_DISTANCE * HEIGHT_BIN_COUNT):
            return False
        block_count = self._block_counts[orientation][center_bin]
        return self._header_counts[orientation][center_bin] >= MIN_HEADER_RATIO * block_count > 0

    def has_header_format(self, candidate: EdgeBlock) -> bool:
        """Return True if many headers have this position and font size. The header of a short chapter occurs once."""
        min_count = max(MIN_FREQUENT_PAGE_COUNT, MIN_FREQUENT_PAGE_RATIO * len(self._pages))
        return candidate.is_isolated and self._format_counts[_get_format_key(candidate)] >= min_count


def _build_histograms(blocks_by_page: Iterable[tuple[Page, list[Block]]]) -> list[list[int]]:
    """Count the blocks that cover each height bin: one histogram for portrait pages and one for landscape pages."""
    deltas_by_orientation = [0] * (HEIGHT_BIN_COUNT + 2), [0] * (HEIGHT_BIN_COUNT + 2)
    for page, blocks in blocks_by_page:
        deltas = deltas_by_orientation[_is_landscape(page)]
        for block in blocks:
            top, bottom = _get_bin_range(page, block)
            if top <= bottom:
                deltas[top] += 1
                deltas[bottom + 1] -= 1
    return [list(accumulate(deltas)) for deltas in deltas_by_orientation]


def _get_bin_range(page: Page, block: Block) -> tuple[int, int]:
    if not block.box or not page.size:
        return HEIGHT_BIN_COUNT // 2, HEIGHT_BIN_COUNT // 2
    scale = HEIGHT_BIN_COUNT / (page.size[1] or 1)
    top, bottom = int(block.box[1] * scale), int(block.box[3] * scale)
    return top if top > 0 else 0, bottom if bottom < HEIGHT_BIN_COUNT else HEIGHT_BIN_COUNT


def _get_format_key(candidate: EdgeBlock) -> tuple[str, int, float, bool]:
    style = candidate.block.style or DEFAULT_STYLE
    is_number = bool(BARE_PAGE_NUMBER.fullmatch(candidate.block.text))
    return candidate.edge, round(candidate.near_distance * 400), style.size, is_number


def _is_landscape(page: Page) -> bool:
    return bool(page.size and page.size[0] > page.size[1])
