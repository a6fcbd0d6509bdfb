"""Detection of the paragraphs that are headings, from declared levels, typography and numbering."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from docweir.document import Block, Page, Style, markup
from docweir.layout.emphasis import MIN_PROSE_SIZE_RATIO, STRONG_EMPHASIS, has_sentences, measure_emphasis
from docweir.layout.heading_context import (
    LOOKAHEAD_BLOCKS,
    Candidate,
    PageMetrics,
    is_between_contents_entries,
    is_list_item,
    is_running_header,
)
from docweir.layout.heading_evidence import MAX_MINOR_ROWS, is_heading
from docweir.layout.heading_lines import MAX_HEADING_ROWS, convert_monospaced_headings, join_blocks, join_heading_lines
from docweir.layout.heading_text import MAX_HEADING_BYTES, is_long_sentence, is_standard_title
from docweir.layout.run_in_headings import split_run_in_headings
from docweir.layout.titles import find_title_block
from docweir.text.numbering import is_contents_title, parse_numbered_heading, parse_numbering

MAX_CONTENTS_ENTRIES = 500
MAX_CONTENTS_TITLES = 3  # A "Table of Contents" that is repeated more often is a link at the top of each page.
MAX_CONTENTS_FOOTNOTES = 2  # More sentences show that the table of contents has ended.
MAX_EXCERPT_PAGES = 3  # Left and right pages have different running headers, so fewer pages repeat none reliably.
MIN_TITLE_RATIO = 0.5  # Of the paragraphs of a numbering style.
MIN_LIST_STYLE_TITLES = 3  # For a style that also numbers lists, such as "1.".
MAX_COVER_BLOCKS = 15  # A page with more blocks and no sentences is a slide or a poster.
MIN_SPACING_RATIO = 1.3  # A heading has this much more space above than below. An author's name does not.

# Matches the numbering styles that make a short line a heading in any font.
_SECTION_NUMBERING_STYLE = re.compile(r"第一(?!条)|一、|（一）|1\.1|附|Chapter|Part|Appendix|Annex|I\.")
# Matches the "2.1" of "2.1概述", which lacks the space after it.
_UNSPACED_NUMBER = re.compile(r"^(\d{1,2}(?:\.\d{1,2})+)(?=[^\W\d])")


def detect_headings(pages: list[Page], body_style: Style) -> list[Page]:
    """Return `pages` with the paragraphs that are headings converted to heading blocks.

    Each keeps the `level` that the file declares, or 0, until `build_hierarchy` assigns the final one.
    """
    pages = [convert_monospaced_headings(page, body_style) for page in pages]
    pages = split_run_in_headings([join_heading_lines(page, body_style) for page in pages])
    pages, title_position = _join_title_lines(pages, body_style)
    blocks = [block for page in pages for block in page.blocks]
    for heading in _select_headings(pages, blocks, title_position, body_style):
        text = markup.format_heading(_UNSPACED_NUMBER.sub(r"\1 ", heading.block.text), 1)
        blocks[heading.index] = replace(heading.block, kind="heading", text=text)
    new_blocks = (replace(block, level=0) if block.level and block.kind != "heading" else block for block in blocks)
    return [replace(page, blocks=list(islice(new_blocks, len(page.blocks)))) for page in pages]


class _TitlePosition(NamedTuple):
    """The indexes, among all blocks of the document, of the title and of the bounds of its page."""

    title_index: int
    page_start: int
    page_end: int


def _join_title_lines(pages: list[Page], body_style: Style) -> tuple[list[Page], _TitlePosition | None]:
    """Return `pages` with the document's title as one block, and the position of that block."""
    if not (title := find_title_block(pages, body_style)):
        return pages, None
    page = pages[title.page_index]
    blocks = [*page.blocks[: title.start], join_blocks(page.blocks[title.start : title.end]), *page.blocks[title.end :]]
    page_start = sum(len(earlier.blocks) for earlier in pages[: title.page_index])
    return (
        [replace(page, blocks=blocks) if other is page else other for other in pages],
        _TitlePosition(page_start + title.start, page_start, page_start + len(blocks)),
    )


def _select_headings(
    pages: Sequence[Page], blocks: Sequence[Block], title_position: _TitlePosition | None, body_style: Style
) -> list[Candidate]:
    """Return the candidates that are headings, in reading order."""
    candidates = [
        candidate for candidate in _iter_candidates(pages, blocks) if not is_between_contents_entries(candidate)
    ]
    title_index = title_position.title_index if title_position else None
    styled = _remove_contents_links(
        [
            candidate
            for candidate in candidates
            if is_heading(candidate, body_style)
            or (candidate.index == title_index and measure_emphasis(candidate.block, body_style) >= STRONG_EMPHASIS)
        ]
    )
    headings = sorted(styled + _select_by_numbering(candidates, styled, blocks, body_style), key=attrgetter("index"))
    return _remove_bylines(headings, blocks, title_position) if title_position else headings


def _iter_candidates(pages: Sequence[Page], blocks: Sequence[Block]) -> Iterator[Candidate]:
    """Yield the short paragraphs, except sentences and contents entries. `blocks` are those of all `pages`."""
    contents_end = page_end = 0
    body_top = _measure_body_top(pages)
    for page in pages:
        page_start, page_end = page_end, page_end + len(page.blocks)
        metrics = PageMetrics(
            height=page.size[1] if page.size else inf,
            max_font_size=max(
                (block.style.size for block in page.blocks if block.style and len(block.text) > 2), default=0
            ),
            is_excerpt=len(pages) <= MAX_EXCERPT_PAGES,
            body_top=body_top,
        )
        for index, block in enumerate(page.blocks, page_start):
            text, style = block.text, block.style
            if (
                block.kind != "paragraph"
                or not style
                or style.row_count > MAX_HEADING_ROWS
                or style.rotated
                or len(text) > MAX_HEADING_BYTES
                or (not block.level and (text[-1] in "。；;，," or is_long_sentence(text)))
            ):
                continue
            if is_contents_title(text):
                contents_end = _find_contents_end(blocks, index + 1)
            elif index < contents_end and not block.level:
                continue
            yield Candidate(
                index,
                block,
                style,
                parse_numbering(text),
                previous=blocks[index - 1] if index else None,
                following=blocks[index + 1 : index + 1 + LOOKAHEAD_BLOCKS],
                starts_page=index == page_start,
                ends_page=index + 1 == page_end,
                page=metrics,
            )


def _measure_body_top(pages: Sequence[Page]) -> float:
    """Return the smallest top edge of the sentences that start a page or follow its header, or 0 without any."""
    return min(
        (block.box[1] for page in pages for block in page.blocks[:2] if block.box and has_sentences(block)), default=0
    )


def _find_contents_end(blocks: Sequence[Block], start: int) -> int:
    """Return the index at which the first entry of a table of contents recurs, or else `start`.

    This delimits a table of contents without page numbers, as laws have.
    """
    first_entry = "".join(blocks[start].text.split()) if start < len(blocks) else ""
    sentence_count = 0
    for index in range(start + 1, min(len(blocks), start + MAX_CONTENTS_ENTRIES)):
        if "".join(blocks[index].text.split()) == first_entry:
            return index
        sentence_count += blocks[index].text.endswith(("。", "."))
        if sentence_count > MAX_CONTENTS_FOOTNOTES:
            break
    return start


def _remove_contents_links(headings: list[Candidate]) -> list[Candidate]:
    """Remove each "Table of Contents" that starts a page, if many do."""
    link_indexes = {
        heading.index for heading in headings if heading.starts_page and is_contents_title(heading.block.text)
    }
    if len(link_indexes) <= MAX_CONTENTS_TITLES:
        return headings
    return [heading for heading in headings if heading.index not in link_indexes or heading.block.level]


def _select_by_numbering(
    candidates: list[Candidate], styled: list[Candidate], blocks: Sequence[Block], body_style: Style
) -> list[Candidate]:
    """Return the headings in the body font, which only their number marks.

    A numbering style qualifies if at least half of its paragraphs are titles with text below them.
    """
    styled_indexes = {heading.index for heading in styled}
    titles = [
        (candidate, candidate.numbering.style)
        for candidate in candidates
        if candidate.numbering
        and candidate.index not in styled_indexes
        and candidate.style.size >= MIN_PROSE_SIZE_RATIO * body_style.size
        and candidate.style.row_count <= MAX_MINOR_ROWS
        and parse_numbered_heading(candidate.block.text)
        and not is_list_item(candidate)
        and not is_running_header(candidate, measure_emphasis(candidate.block, body_style))
    ]
    if not titles:
        return []
    parsed = {candidate.index: candidate.numbering for candidate in candidates}
    numberings = (
        parsed[index] if index in parsed else parse_numbering(block.text)
        for index, block in enumerate(blocks)
        if block.kind == "paragraph"
    )
    paragraph_counts = Counter(numbering.style for numbering in numberings if numbering and numbering.title)
    styled_counts = Counter(heading.numbering.style for heading in styled if heading.numbering)
    heading_styles = {"第一章", "第一节"} | {
        style
        for style, count in Counter(style for _, style in titles).items()
        if count + styled_counts[style] >= MIN_TITLE_RATIO * paragraph_counts[style]
        and (
            _SECTION_NUMBERING_STYLE.match(style)
            or (count >= MIN_LIST_STYLE_TITLES and not styled_counts and style != "1")
        )
    }
    return [candidate for candidate, style in titles if style in heading_styles]


def _remove_bylines(
    headings: list[Candidate], blocks: Sequence[Block], title_position: _TitlePosition
) -> list[Candidate]:
    """Remove the letterhead, authors and addresses around the title, which are emphasized but start no section."""
    title_index, page_start, page_end = title_position
    title_box = blocks[title_index].box
    body_start = next(
        (i for i in range(title_index + 1, page_end) if blocks[i].kind == "list" or has_sentences(blocks[i])), page_end
    )
    if body_start == page_end and page_end - page_start > MAX_COVER_BLOCKS:
        body_start = title_index + 1
    section_fonts = {(heading.style.size, heading.style.bold) for heading in headings if heading.index >= body_start}
    font_counts = Counter((heading.style.size, heading.style.bold) for heading in headings if not heading.ends_page)

    def starts_section(heading: Candidate) -> bool:
        style, text = heading.style, heading.block.text
        if heading.block.level or is_standard_title(text):
            return True
        if heading.numbering and not (heading.numbering.style == "1" and style.centered):  # Not "12 Mill Lane".
            return True
        if heading.ends_page:
            return False
        box = heading.block.box
        if page_start <= heading.index < title_index and box and title_box and box[3] > title_box[1]:
            return True  # It is in an earlier column, and not in a letterhead above the title.
        font = style.size, style.bold
        if heading.index + 1 == body_start:
            return style.bold or font in section_fonts or heading.gap_above > MIN_SPACING_RATIO * heading.gap_below
        if style.centered:
            return False
        # The columns of a slide have subheadings in one font. On a page of sentences, such lines are authors.
        is_spaced = body_start == page_end and heading.gap_above > heading.gap_below
        is_label = text[-1] in ":：" or (font_counts[font] > 1 and (style.bold or is_spaced))
        return heading.following[0].kind != "paragraph" or (heading.index > title_index and is_label)

    return [
        heading
        for heading in headings
        if heading.index == title_index or heading.index >= body_start or starts_section(heading)
    ]
