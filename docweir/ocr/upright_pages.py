"""Layout analysis of recognised pages.

Layout analysis needs upright pages measured in points. Citations need boxes on the page as a viewer displays it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from docweir.document import Block, Box, Page
from docweir.document.recognised import RecognisedLine, RecognisedPage, Rotation
from docweir.layout.lines import TextLine
from docweir.layout.rulings import Rulings, build_rulings
from docweir.ocr.blocks import build_blocks, crop_rulings, shift_lines
from docweir.ocr.layout_lines import build_layout_lines, estimate_body_font_size
from docweir.ocr.overlaps import merge_overlapping_lines

BODY_FONT_POINTS = 10.5  # assumed for the text of an image, which has no physical size
FONT_SIZE_TOLERANCE = 0.1  # measurements that differ by at most this ratio are the same font size
# A two-page spread is wider than high, with a gutter near its centre and long text lines on both sides.
MIN_SPREAD_ASPECT_RATIO = 1.15
MIN_SPINE_POSITION, MAX_SPINE_POSITION = 0.44, 0.56  # ratios of the width
MIN_GUTTER_EMS = 2.5
MIN_LONG_LINES, MIN_LONG_LINE_WIDTH_RATIO = 5, 0.25
# The paper's edges and a running header's rule may cross the spine. A table crosses it at every row.
MAX_SPINE_RULINGS = 3


class UprightPage(NamedTuple):
    """One upright page, or one half of a spread, with the transform back to the displayed page."""

    page: Page
    rotation: Rotation
    points_per_pixel: float
    x_offset: float  # of its left edge on the upright image, in points

    def to_pixel_box(self, box: Box) -> Box:
        """Convert a box on `page` to pixels of the upright image."""
        left, top, right, bottom = box
        scale = self.points_per_pixel
        return (left + self.x_offset) / scale, top / scale, (right + self.x_offset) / scale, bottom / scale

    def to_displayed_block(self, block: Block, displayed_width: float) -> Block:
        """Return `block` with its box on the displayed page, in the unit of `displayed_width`."""
        if not block.box:
            return block
        pixel_box = self.rotation.to_displayed_box(self.to_pixel_box(block.box))
        return replace(
            block, box=tuple(round(side * displayed_width / self.rotation.displayed_size[0], 1) for side in pixel_box)
        )


def estimate_scale(lines: Sequence[RecognisedLine]) -> float:
    """Return the points per pixel at which the body text of `lines` measures BODY_FONT_POINTS."""
    return BODY_FONT_POINTS / estimate_body_font_size(lines)


def build_upright_pages(recognised: RecognisedPage, page_number: int | None, scale: float) -> list[UprightPage]:
    """Group the lines into blocks and return one upright page, or two for a spread.

    `recognised` must have at least one line, and each line must have text. `scale` is in points per pixel.
    """
    width, height = (side * scale for side in recognised.rotation.upright_size)
    rulings = build_rulings(
        [(left * scale, top * scale, right * scale, bottom * scale) for left, top, right, bottom in recognised.rulings]
    )
    lines = build_layout_lines(merge_overlapping_lines(recognised.lines), rulings.vertical, scale)
    spine = _find_spine(lines, rulings, width) if width > MIN_SPREAD_ASPECT_RATIO * height else None
    upright_pages = []
    for start, end in [(0.0, width)] if spine is None else [(0.0, spine), (spine, width)]:
        page_lines = shift_lines(
            [line for line in lines if spine is None or (line.left < spine) == (start == 0)], start
        )
        frames = [
            (left * scale - start, top * scale, right * scale - start, bottom * scale)
            for left, top, right, bottom in recognised.frames
        ]
        blocks = build_blocks(page_lines, crop_rulings(rulings, start, end), frames, (end - start, height))
        page = Page(blocks, page_number, (end - start, height))
        upright_pages.append(UprightPage(page, recognised.rotation, scale, start))
    return upright_pages


def unify_font_sizes(upright_pages: Sequence[UprightPage]) -> list[UprightPage]:
    """Replace nearly equal font sizes with the most frequent of them, so that equal headings get the same level."""
    char_counts = Counter[float]()
    for block in (block for upright in upright_pages for block in upright.page.blocks):
        if block.style:
            char_counts[block.style.size] += len(block.text)
    unified: dict[float, float] = {}
    for frequent_size, _ in char_counts.most_common():
        if frequent_size not in unified:
            unified |= {
                size: frequent_size
                for size in char_counts
                if size not in unified and abs(size - frequent_size) <= FONT_SIZE_TOLERANCE * frequent_size
            }

    def resize_block(block: Block) -> Block:
        return replace(block, style=replace(block.style, size=unified[block.style.size])) if block.style else block

    return [
        upright._replace(page=replace(upright.page, blocks=list(map(resize_block, upright.page.blocks))))
        for upright in upright_pages
    ]


def _find_spine(lines: Sequence[TextLine], rulings: Rulings, width: float) -> float | None:
    """Return the x coordinate between the two pages of a spread, or None if this is a single page."""
    long_lines = [line for line in lines if line.right - line.left > MIN_LONG_LINE_WIDTH_RATIO * width]
    left_page_ends = [line.right for line in long_lines if line.left + line.right < width]
    right_page_starts = [line.left for line in long_lines if line.left + line.right >= width]
    if min(len(left_page_ends), len(right_page_starts)) < MIN_LONG_LINES:
        return None
    gutter_left, gutter_right, em = max(left_page_ends), min(right_page_starts), long_lines[0].size
    spine = min(max(width / 2, gutter_left + em), gutter_right - em)
    is_spread = (
        MIN_SPINE_POSITION < spine / width < MAX_SPINE_POSITION
        and gutter_right - gutter_left > MIN_GUTTER_EMS * em
        and not any(line.left < spine < line.right for line in lines)
        and sum(ruling.start < spine < ruling.end for ruling in rulings.horizontal) <= MAX_SPINE_RULINGS
    )
    return spine if is_spread else None
