"""The nesting of headings. Sequences of numbers decide first, then declared levels, then numbering styles, then ranks.

The headings are visited in order, with a stack of the open ones. A heading whose sequence continues later stays open
until then, so a false heading cannot close it.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest

from docweir.layout.sections.model import Heading, is_subsection, remove_continuation_marker
from docweir.layout.sections.ranks import Rank, RankedHeading
from docweir.layout.sections.statements import is_notes_title
from docweir.layout.titles import normalize_title
from docweir.text.numbering import find_nesting_depth, is_subordinate

MAX_DEPTH = 12  # Twice the levels of Markdown. It bounds the work for each heading.

# In the same font as one of these, an unnumbered heading is a sibling. After "5.1" or "一、" it is a child.
_CHAPTER_STYLES = ("1", "1.", "I.", "第一章", "Chapter 1", "Part 1", "Appendix 1", "附录一")
# Matches a title without its spaces, such as "References" or "致谢".
_BACK_MATTER_TITLE = re.compile(r"(?i)signatures?|references|bibliography|acknowledge?ments?|参考文献|致谢|后记")


def assign_levels(headings: Sequence[RankedHeading]) -> list[int]:
    """Return the level of each heading from 1, or 0 for one that repeats an open heading on a later page."""
    stack = _HeadingStack()
    return [
        stack.push_heading(item, following.heading if following else None)
        for item, following in zip_longest(headings, headings[1:])
    ]


class _HeadingStack:
    """The open headings, outermost first."""

    def __init__(self) -> None:
        self._ancestors: list[RankedHeading] = []
        self._previous: RankedHeading | None = None
        self._child_ranks: set[tuple[int, Rank]] = set()  # By the start of the parent's sequence.

    def push_heading(self, item: RankedHeading, following: Heading | None) -> int:
        """Close the headings that do not enclose `item`, open it, and return its level."""
        if self._repeats_ancestor(item.heading):
            return 0
        self._close_statements(item.heading)
        depth = min(self._count_ancestors(item, following), MAX_DEPTH)
        del self._ancestors[depth:]
        if self._ancestors and not item.heading.numbering:
            self._child_ranks.add((self._ancestors[-1].sequence_start, item.rank))
        if not item.is_leaf:
            self._ancestors.append(item)
        self._previous = item
        return depth + 1

    def _close_statements(self, heading: Heading) -> None:
        """Close the title of a financial statement, unless `heading` is a label on the statement's own page."""
        for depth, outer in enumerate(self._ancestors):
            is_label = outer.heading.page_index == heading.page_index and not heading.numbering
            if not is_label and outer.heading.is_statement_title:
                del self._ancestors[depth:]
                return

    def _repeats_ancestor(self, heading: Heading) -> bool:
        """Return True if `heading` is an open heading again, with "(Continued)" or with its named number."""
        text = remove_continuation_marker(heading.text)
        starts_new_sequence = heading.starts_sequence and heading.successor is not None
        if text == heading.text and (not heading.is_named or heading.predecessor is not None or starts_new_sequence):
            return False
        key = normalize_title(text)
        return any(
            outer.heading.page_index < heading.page_index
            and normalize_title(remove_continuation_marker(outer.heading.text)) == key
            for outer in self._ancestors
        )

    def _count_ancestors(self, item: RankedHeading, following: Heading | None) -> int:
        """Return how many open headings enclose `item`. Each kind of evidence narrows `start` and `end`."""
        heading, ancestors = item.heading, self._ancestors
        if heading.is_exhibit:
            return int(bool(ancestors) and ancestors[0].heading.is_title)
        for depth, outer in enumerate(ancestors):
            if outer.heading.index == heading.predecessor and not _have_different_levels(outer.heading, heading):
                return depth
        end = len(ancestors)
        start = next((depth + 1 for depth in reversed(range(end)) if self._must_enclose(depth, item, following)), 0)
        for depth in range(start, end) if heading.declared_level else ():
            outer_level = ancestors[depth].heading.declared_level
            if outer_level == heading.declared_level:
                return depth
            if outer_level > heading.declared_level:
                end = depth
                break
            start = depth + 1 if outer_level else start
        start, end = self._narrow_by_numbering(item, start, end)
        return next((depth for depth in range(start, end) if not self._outranks(depth, item)), end)

    def _must_enclose(self, depth: int, item: RankedHeading, following: Heading | None) -> bool:
        """Return True if the open heading at `depth` encloses `item`, whatever their fonts."""
        outer, inner = self._ancestors[depth].heading, item.heading
        if outer.is_exhibit or (outer.first_subsection or 0) > inner.index:
            return True
        if outer.numbering and inner.numbering:
            if not inner.is_named and is_subsection(outer.numbering, inner.numbering):
                return True
        elif outer.numbering and not outer.numbering.title and inner.index == outer.index + 1:
            return True  # It is the title below "Chapter 3".
        return (outer.successor or 0) > inner.index and not self._interrupts_sequence(depth, item, following)

    def _interrupts_sequence(self, depth: int, item: RankedHeading, following: Heading | None) -> bool:
        """Return True if `item` may close the heading at `depth` although that heading's sequence continues.

        Numbers can run through several sections, as those of a contract's articles run through its chapters.
        """
        outer, inner = self._ancestors[depth].heading, item.heading
        precedes_successor = following is not None and following.index == outer.successor
        is_larger = item.rank.size > self._ancestors[depth].rank.size
        # A list, or a sequence of contents entries, is weaker evidence than "Item 2" or "3.2".
        is_weak = not outer.numbering or not (outer.is_named or len(outer.numbering.ordinal) > 1)
        if inner.numbering:
            if outer.numbering and inner.is_named and is_subordinate(inner.numbering, outer.numbering):
                return precedes_successor or inner.predecessor is not None or (is_weak and is_larger)
            return bool(inner.declared_level) and inner.declared_level < outer.declared_level
        if inner.declared_level and outer.declared_level >= inner.declared_level:
            return is_weak or precedes_successor or outer.declared_level == inner.declared_level
        if inner.declared_level and not outer.declared_level and is_weak:
            return True
        is_group_title = not item.is_leaf and any(
            ancestor.rank == item.rank and not (ancestor.heading.numbering or ancestor.heading.is_title)
            for ancestor in self._ancestors[:depth]
        )
        return is_group_title and ((precedes_successor and not inner.has_own_text) or (is_weak and is_larger))

    def _narrow_by_numbering(self, item: RankedHeading, start: int, end: int) -> tuple[int, int]:
        """Return the bounds of the depth of `item` that the numbered headings from `start` to `end` imply."""
        heading = item.heading
        if not (numbering := heading.numbering):
            return start, end
        numberings = {}
        for depth in range(start, end):
            outer = self._ancestors[depth]
            if not (outer_numbering := outer.heading.numbering):
                continue
            if outer_numbering.style == numbering.style or outer.heading.is_named:
                numberings[depth] = outer_numbering
                continue
            is_other_branch = outer_numbering.style.startswith("1.1") and numbering.style.startswith("1.1")
            if is_other_branch or (heading.is_named and item.rank.size >= outer.rank.size):
                end = depth
                break
            if outer.rank.size >= item.rank.size or is_subordinate(outer_numbering, numbering):
                numberings[depth] = outer_numbering
        depths = list(numberings)
        enclosing_count = find_nesting_depth(list(numberings.values()), numbering)
        if enclosing_count < len(depths):
            end = depths[enclosing_count]
            if numberings[end].style == numbering.style:
                return end, end
        return depths[enclosing_count - 1] + 1 if enclosing_count else start, end

    def _outranks(self, depth: int, item: RankedHeading) -> bool:
        """Return True if the style of the open heading at `depth` makes it enclose `item`."""
        outer = self._ancestors[depth]
        numbering, inner = outer.heading.numbering, item.heading
        if numbering and not inner.numbering:
            if _BACK_MATTER_TITLE.fullmatch("".join(inner.text.split())):
                return outer.rank.size > item.rank.size
            if (outer.sequence_start, item.rank) in self._child_ranks or _is_inner_cover(outer, item):
                return True
            if outer.rank.size == item.rank.size and (outer.heading.is_named or outer.rank == item.rank):
                return outer.rank > item.rank or numbering.style not in _CHAPTER_STYLES
        if outer.heading.is_title:
            return outer.rank > item.rank or (item.is_chapter and outer.rank.size == item.rank.size)
        if not numbering and inner.numbering:
            return self._can_enclose_numbers(depth, item)
        if not numbering and outer.rank > item.rank and (inner.is_statement_title or is_notes_title(inner.text)):
            # The auditor's report or a disclaimer before it is often more prominent.
            return outer.rank.size > item.rank.size and not outer.heading.has_own_text
        return outer.rank > item.rank

    def _can_enclose_numbers(self, depth: int, item: RankedHeading) -> bool:
        """Return True if the unnumbered heading at `depth` encloses the numbered `item`.

        Outside any numbered section, chapters nest only in a title that is directly above them or on their page.
        """
        outer, inner = self._ancestors[depth], item.heading
        is_nested = any(other.heading.numbering or other.heading.is_exhibit for other in self._ancestors[:depth])
        is_directly_above = outer is self._previous and not outer.heading.has_own_text
        if outer.rank == item.rank:
            return inner.starts_sequence and (is_notes_title(outer.heading.text) or (is_nested and is_directly_above))
        is_part_title = is_directly_above and outer.rank.size > item.rank.size
        is_near = is_part_title or outer.heading.page_index == inner.page_index > 0
        return outer.rank > item.rank and (
            not item.is_chapter
            or is_nested
            or is_near
            or inner.predecessor is not None
            or bool(outer.heading.declared_level)
        )


def _is_inner_cover(chapter: RankedHeading, item: RankedHeading) -> bool:
    """Return True if `item` is the large title of a form within the last chapter, and not a part of the document.

    The table of contents then lists only the chapter, or the chapter has no text before the form.
    """
    outer, inner = chapter.heading, item.heading
    return (
        item.rank.size > chapter.rank.size
        and bool(outer.is_named and outer.numbering and outer.numbering.style in _CHAPTER_STYLES)
        and not inner.is_listed
        and (outer.is_listed or not outer.has_own_text)
    )


def _have_different_levels(first: Heading, second: Heading) -> bool:
    return bool(first.declared_level and second.declared_level and first.declared_level != second.declared_level)
