"""The complete list of a document's headings: the detected ones, and those that only the whole document shows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import mode

from docweir.document import Block, Page
from docweir.layout.emphasis import MIN_PROSE_SIZE_RATIO
from docweir.layout.heading_text import can_be_heading, is_period
from docweir.layout.sections.contents import Contents
from docweir.layout.sections.exhibits import find_exhibit_labels
from docweir.layout.sections.model import Heading, create_heading, get_plain_text, is_leaf_title, starts_with_number
from docweir.layout.sections.sentence_headings import select_sentence_headings
from docweir.layout.sections.sequences import is_member_candidate, select_missing_members
from docweir.layout.sections.statements import is_above_table, is_entity_name, is_statement_title
from docweir.text.numbering import is_title_like

MAX_CANDIDATE_ROWS = 3  # A form prescribes long titles for some Items.
MAX_SUBTITLE_BLOCKS = 2  # Between a title and its first subsection: a period and a remark.
MAX_LETTERHEAD_BLOCKS = 2  # Above the title of a page: the name of a company, and a heading that encloses the title.


def collect_headings(
    pages: Sequence[Page], blocks: Sequence[Block], page_indexes: Sequence[int], contents_list: Sequence[Contents]
) -> list[Heading]:
    """Return the headings in document order. `blocks` are those of all `pages`, and `page_indexes` has their pages.

    Exhibit labels, titles of statements, titles in `contents_list` and members of sequences are headings in any font.
    The entries of `contents_list` are not.
    """
    exhibit_labels = find_exhibit_labels(pages)
    listed_indexes = {match.block_index for contents in contents_list for match in contents.matches}
    entry_indexes = {index for contents in contents_list for index in contents.block_indexes}
    headings, candidates, page_titles, page_end = [], [], [], 0
    for page_index, page in enumerate(pages):
        page_start, page_end = page_end, page_end + len(page.blocks)
        label_index = page_start + exhibit_labels[page_index] if page_index in exhibit_labels else None
        for index, block in enumerate(page.blocks, page_start):
            if not (style := block.style) or (index in entry_indexes and not is_leaf_title(get_plain_text(block))):
                continue
            is_heading = block.kind == "heading" or index in listed_indexes or index == label_index
            is_short = block.kind == "paragraph" and style.row_count <= MAX_CANDIDATE_ROWS
            starts_page = index - page_start <= MAX_LETTERHEAD_BLOCKS
            if not (is_heading or (is_short and ((starts_page and style.bold) or starts_with_number(block.text)))):
                continue
            heading = create_heading(index, page_index, block, style)
            heading.is_exhibit, heading.starts_page = index == label_index, starts_page
            heading.is_listed = index in listed_indexes
            heading.is_statement_title = (
                starts_page and not heading.numbering and is_statement_title(heading.text, blocks, index)
            )
            if is_heading:
                headings.append(heading)
            elif is_member_candidate(heading):
                candidates.append(heading)
            elif starts_page and style.bold and not heading.numbering:
                page_titles.append(heading)
    headings += select_missing_members(headings, candidates, blocks) if candidates else ()
    heading_size = mode(heading.style.size for heading in headings) if headings else 0
    headings += _select_statement_titles(page_titles, pages, blocks, heading_size)
    headings.sort(key=attrgetter("index"))
    headings = sorted([*headings, *select_sentence_headings(headings, blocks, page_indexes)], key=attrgetter("index"))
    for heading, following in pairwise(headings):
        heading.has_own_text = _has_section_text(blocks, heading.index + 1, following.index)
    return headings


def _select_statement_titles(
    page_titles: Sequence[Heading], pages: Sequence[Page], blocks: Sequence[Block], heading_size: float
) -> Iterator[Heading]:
    """Yield the titles of statements among `page_titles`, and those of the schedules that accompany them.

    A schedule's title has the font size of an earlier statement's. If the schedule was scaled to fit its page, the
    whole page is in a smaller font than `heading_size`, which is that of most headings. The lines below a page's
    title are its subtitles, and a line above a statement's title is a letterhead on every page.
    """
    statement_indexes = {title.page_index: title.index for title in page_titles if title.is_statement_title}
    if not statement_indexes:
        return
    letterheads = {title.text for title in page_titles if title.index < statement_indexes.get(title.page_index, 0)}
    sizes, titled_page_index = set(), None
    for title in page_titles:
        if title.is_statement_title:
            sizes.add(title.style.size)
        elif title.page_index == titled_page_index or title.text in letterheads:
            continue
        elif _can_name_schedule(title.text) and is_above_table(blocks, title.index):
            page_font_size = max(block.style.size for block in pages[title.page_index].blocks if block.style)
            title.is_statement_title = title.style.size in sizes or page_font_size < MIN_PROSE_SIZE_RATIO * heading_size
        if title.is_statement_title:
            titled_page_index = title.page_index
            yield title


def _can_name_schedule(text: str) -> bool:
    return (
        is_title_like(text)
        and "  " not in text
        and can_be_heading(text)
        and not (is_entity_name(text) or is_period(text))
    )


def _has_section_text(blocks: Sequence[Block], start: int, end: int) -> bool:
    """Return True if the blocks from `start` to `end` are more than a heading's subtitle, such as "(Unaudited)"."""
    return end - start > MAX_SUBTITLE_BLOCKS or any(
        block.kind != "paragraph" or not is_title_like(block.text) for block in blocks[start:end]
    )
