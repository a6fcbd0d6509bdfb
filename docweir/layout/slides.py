"""Decks that were saved as fixed pages: their detection, and the title of each slide."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from docweir.document import Block, Page, markup
from docweir.layout.emphasis import get_font_size
from docweir.layout.wrapping import join_wrapped_lines
from docweir.text.page_numbers import is_page_line

MIN_SLIDE_COUNT = 2  # One page is no evidence: a poster and a certificate look like a slide.
MIN_ASPECT_RATIO, MAX_ASPECT_RATIO = 1.25, 2.4  # From Letter paper to a cinema screen.
# No paper size has the shape of a screen: 4:3, 16:10 or 16:9.
SCREEN_ASPECT_RATIOS, ASPECT_RATIO_TOLERANCE = (4 / 3, 16 / 10, 16 / 9), 0.008
# Of the page height: 17 points on landscape A4, more than the 16 points of Chinese official documents.
MIN_PROJECTED_SIZE_RATIO = 0.0285
MIN_TITLED_PAGE_RATIO = 0.6
MIN_TITLE_SIZE_RATIO = 0.03  # Of the page height. The title of a report's page is smaller.
MAX_TITLE_TOP_RATIO = 0.25  # Of the page height.
MAX_TITLE_ROWS, MAX_TITLE_BYTES = 3, 250
MAX_TITLE_LINE_GAP_EM = 0.6
MAX_COVER_BLOCKS = 6  # A cover or a divider has its title at any height, with at most a few other lines.
MIN_SHRUNK_SIZE_RATIO = 0.85
MIN_SIZE_STEP = 1.05  # A font that is larger by less than this ratio looks the same.

_LETTER = re.compile(r"[^\W\d_]")


def is_deck(pages: Sequence[Page]) -> bool:
    """Return True if all pages have one landscape size and there are two of the three signs of slides.

    The signs are the shape of a screen, a font large enough to be projected, and a title on most pages. A landscape
    report or a printed spreadsheet has at most one of them.
    """
    text_pages = [page for page in pages if page.blocks]
    if len(text_pages) < MIN_SLIDE_COUNT or not (size := text_pages[0].size):
        return False
    width, height = size
    if not MIN_ASPECT_RATIO * height < width < MAX_ASPECT_RATIO * height or any(p.size != size for p in text_pages):
        return False
    body_size = _measure_body_size(text_pages)
    title_sizes = [
        get_font_size(page.blocks[index]) for page in text_pages if (index := _find_title(page, body_size)) is not None
    ]
    signs = (
        any(abs(width / height - ratio) < ASPECT_RATIO_TOLERANCE for ratio in SCREEN_ASPECT_RATIOS),
        body_size >= MIN_PROJECTED_SIZE_RATIO * height,
        sum(size >= MIN_TITLE_SIZE_RATIO * height for size in title_sizes) >= MIN_TITLED_PAGE_RATIO * len(text_pages),
    )
    return sum(signs) >= 2


def split_slide_titles(pages: Sequence[Page]) -> tuple[list[Block | None], list[Page]]:
    """Return the title of each slide as a heading of level 1 or None, and the slides without their titles."""
    body_size = _measure_body_size(pages)
    titles: list[Block | None] = []
    bodies = []
    for page in pages:
        blocks = [replace(block, level=0) if block.level else block for block in page.blocks]
        if (start := _find_title(page, body_size)) is None:
            titles.append(None)
        else:
            end = start + 1
            while end < min(len(blocks), start + MAX_TITLE_ROWS) and _continues_title(blocks[end - 1], blocks[end]):
                end += 1
            titles.append(_build_title(blocks[start:end]))
            del blocks[start:end]
        bodies.append(replace(page, blocks=blocks))
    return titles, bodies


def _measure_body_size(pages: Sequence[Page]) -> float:
    """Return the median font size of the characters of `pages`."""
    char_counts: Counter[float] = Counter()
    for page in pages:
        for block in page.blocks:
            char_counts[get_font_size(block)] += len(block.text)
    remaining_count = char_counts.total() / 2
    for size in sorted(char_counts):
        if (remaining_count := remaining_count - char_counts[size]) <= 0:
            return size
    return 0


def _find_title(page: Page, body_size: float) -> int | None:
    """Return the index of the block that the file declares a heading, or else of the most prominent line at the top."""
    blocks = page.blocks
    candidates = sorted(
        (-get_font_size(block), block.box[1], index)
        for index, block in enumerate(blocks)
        if block.box and _can_be_title(block)
    )
    if not candidates or not page.size:
        return None
    if declared := [index for _, _, index in candidates if blocks[index].level]:
        return declared[0]
    at_top = [index for _, top, index in candidates if top <= MAX_TITLE_TOP_RATIO * page.size[1]]
    # A long title shrinks to fit its box, and may then be a little smaller than the subtitle below it.
    min_size = MIN_SHRUNK_SIZE_RATIO * get_font_size(blocks[candidates[0][-1]])
    _, cover_index = min((top, index) for _, top, index in candidates if get_font_size(blocks[index]) >= min_size)
    for index in at_top[:1] + ([cover_index] if len(blocks) <= MAX_COVER_BLOCKS else []):
        if _is_prominent(index, blocks, body_size):
            return index
    return None


def _can_be_title(block: Block) -> bool:
    return bool(
        block.kind == "paragraph"
        and block.style
        and block.style.row_count <= MAX_TITLE_ROWS
        and not block.style.rotated
        and len(block.text.encode()) <= MAX_TITLE_BYTES
        and _LETTER.search(block.text)
        and not is_page_line(block.text)
    )


def _is_prominent(index: int, blocks: Sequence[Block], body_size: float) -> bool:
    """Return True if `blocks[index]` is larger than the deck's body text, or stands out from its own slide's."""
    title, size = blocks[index], get_font_size(blocks[index])
    if size >= MIN_SIZE_STEP * body_size:
        return True
    others = [block for block in blocks if block is not title and block.style and _LETTER.search(block.text)]
    if not others:
        return size * MIN_SIZE_STEP >= body_size and not title.text.endswith(("。", "."))
    is_bold = bool(title.style and title.style.bold)
    return all(
        size >= MIN_SIZE_STEP * other.style.size or (is_bold and not other.style.bold and size >= other.style.size)
        for other in others
        if other.style
    )


def _continues_title(above: Block, below: Block) -> bool:
    """Return True if `below` is the next line of a title that the author broke by hand."""
    if not (above.box and below.box and above.style and below.style and _can_be_title(below)):
        return False
    is_same_font = (above.style.size, above.style.bold) == (below.style.size, below.style.bold)
    is_below = below.box[0] < above.box[2] and above.box[0] < below.box[2] and below.box[1] > above.box[1]
    return is_same_font and is_below and below.box[1] - above.box[3] < MAX_TITLE_LINE_GAP_EM * above.style.size


def _build_title(lines: Sequence[Block]) -> Block:
    lefts, tops, rights, bottoms = zip(*(line.box for line in lines if line.box), strict=True)
    text = markup.format_heading(join_wrapped_lines([line.text for line in lines]), 1)
    return replace(lines[0], kind="heading", text=text, level=1, box=(min(lefts), min(tops), max(rights), max(bottoms)))
