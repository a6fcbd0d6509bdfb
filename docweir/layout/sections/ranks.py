"""The prominence of heading styles, ranked once for the whole document, and the headings that enclose no others."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from docweir.document import Block
from docweir.layout.sections.model import FONT_SIZE_TOLERANCE, Heading, is_leaf_title, is_preface_title
from docweir.layout.sections.statements import is_above_table, is_notes_title
from docweir.text.scripts import CJK

MIN_CHAPTER_SPAN_PAGES = 4  # A sequence on fewer pages may be a list.
MAX_STRAY_PAGES = 2  # A style on more pages than this is part of the document's design.
MIN_PAGES_WITH_COVER = 3  # The first page of a shorter document is seldom a cover.
MAX_LOOKAHEAD_HEADINGS = 6  # A subtitle and the parties' names may be between a title and its first number.
NAME_LOOKAHEAD_BLOCKS = 3  # The text below a heading repeats a name or an acronym within this many blocks.

_CJK_CHARACTER = re.compile(f"[{CJK}]")


class Rank(NamedTuple):
    """The prominence of a heading's style. A greater rank is more prominent."""

    size: float  # The largest of the document's sizes that are within `FONT_SIZE_TOLERANCE` of it.
    centered: bool
    bold: bool
    capitalized: bool
    upright: bool


class RankedHeading(NamedTuple):
    """A heading with its rank."""

    heading: Heading
    rank: Rank
    is_leaf: bool  # True if no heading nests in it.
    sequence_start: int  # The index of the first heading of its sequence.
    is_chapter: bool  # True if its number is named, or if its sequence spans most of a long document.


def rank_headings(headings: Sequence[Heading], blocks: Sequence[Block], page_count: int) -> list[RankedHeading]:
    """Return `headings` with their ranks.

    The members of a sequence share their most common rank. A stray heading takes the rank of the next heading and
    encloses none, so that it heads only its own text.
    """
    ranked = _rank_by_style(headings, blocks, page_count)
    pages_by_rank: dict[Rank, set[int]] = defaultdict(set)
    first_indexes: dict[Rank, int] = {}
    for item in ranked:
        pages_by_rank[item.rank].add(item.heading.page_index)
        first_indexes.setdefault(item.rank, item.heading.index)
    for position in reversed(range(len(ranked) - 1)):
        item, following = ranked[position], ranked[position + 1]
        if item.is_leaf or item.rank <= following.rank or _has_structural_evidence(item.heading):
            continue
        pages = pages_by_rank[item.rank]
        # A style that encloses another occurs before it.
        is_inserted = len(pages) <= MAX_STRAY_PAGES and first_indexes[following.rank] < first_indexes[item.rank]
        is_on_cover = pages == {0} and page_count >= MIN_PAGES_WITH_COVER
        is_inserted = is_inserted and not _introduces_sequence(headings[position : position + MAX_LOOKAHEAD_HEADINGS])
        if is_inserted or is_on_cover or _is_table_title(item, following, blocks):
            ranked[position] = item._replace(rank=following.rank, is_leaf=True)
    return ranked


def _rank_by_style(headings: Sequence[Heading], blocks: Sequence[Block], page_count: int) -> list[RankedHeading]:
    sizes = _cluster_sizes({heading.style.size for heading in headings})
    starts: dict[int | None, int] = {}
    sequences: dict[int, list[Heading]] = defaultdict(list)
    for heading in headings:
        starts[heading.index] = start = starts.get(heading.predecessor, heading.index)
        sequences[start].append(heading)
    ranked = []
    for start, members in sequences.items():
        ranks = [_get_rank(member, sizes, blocks) for member in members]
        rank = mode(ranks) if len(ranks) > 1 else ranks[0]
        is_long = members[-1].page_index - members[0].page_index >= max(MIN_CHAPTER_SPAN_PAGES, page_count / 2)
        for member in members:
            is_leaf = is_leaf_title(member.text)
            is_chapter = member.is_named or (is_long and bool(member.numbering))
            ranked.append(RankedHeading(member, rank, is_leaf, start, is_chapter))
    # The next chapter closes a preface that has the style of the chapters, so that preface can have subsections.
    chapter_ranks = {item.rank for item in ranked if item.is_chapter}
    ranked = [
        item._replace(is_leaf=False) if item.rank in chapter_ranks and is_preface_title(item.heading.text) else item
        for item in ranked
    ]
    return sorted(ranked, key=lambda item: item.heading.index)


def _cluster_sizes(sizes: set[float]) -> dict[float, float]:
    """Map each size to the largest size of its cluster."""
    clusters: dict[float, float] = {}
    largest = max(sizes, default=0)
    for size in sorted(sizes, reverse=True):
        clusters[size] = largest = size if size < (1 - FONT_SIZE_TOLERANCE) * largest else largest
    return clusters


def _get_rank(heading: Heading, sizes: dict[float, float], blocks: Sequence[Block]) -> Rank:
    """Return the rank of the style of `heading`. Authors do not use capitals to rank centered titles."""
    style = heading.style
    is_capitalized = not style.centered and _is_set_in_capitals(heading, blocks)
    return Rank(sizes[style.size], style.centered, style.bold, is_capitalized, not style.italic)


def _is_set_in_capitals(heading: Heading, blocks: Sequence[Block]) -> bool:
    """Return True if `heading` is in capitals, and is not a name such as "EBITDA" that its text spells alike."""
    text, start = heading.text, heading.index + 1
    return (
        text.isupper()
        and not _CJK_CHARACTER.search(text)
        and not any(text in block.text for block in blocks[start : start + NAME_LOOKAHEAD_BLOCKS])
    )


def _introduces_sequence(headings: Sequence[Heading]) -> bool:
    """Return True if the first of `headings` is the title of an inserted document that has its own numbering."""
    title = headings[0]
    first = next((heading for heading in headings if heading.numbering), None)
    if not first or not first.starts_sequence or first.successor is None:
        return False
    return first.page_index == title.page_index and (title.starts_page or not title.has_own_text)


def _has_structural_evidence(heading: Heading) -> bool:
    """Return True if more than its font shows that `heading` starts a section."""
    return bool(
        heading.is_title
        or heading.is_exhibit
        or heading.is_statement_title
        or is_notes_title(heading.text)
        or heading.numbering
        or heading.declared_level
        or heading.predecessor is not None
        or heading.successor is not None
    )


def _is_table_title(item: RankedHeading, following: RankedHeading, blocks: Sequence[Block]) -> bool:
    """Return True if `item` is directly above a table, and only its centering ranks it above the next heading."""
    return item.rank.centered and item.rank.size == following.rank.size and is_above_table(blocks, item.heading.index)
