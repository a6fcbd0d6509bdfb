"""False numbers of parts and chapters. Such a number outranks every font, so one could enclose all later headings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docweir.layout.sections.model import Heading, compare_sizes

_PART_STYLES = ("Part 1", "第一编", "第一篇")
_DIVISION_STYLES = (*_PART_STYLES, "Chapter 1", "Appendix 1", "第一章")


def remove_division_citations(headings: Sequence[Heading]) -> list[Heading]:
    """Remove each heading that has the number of the previous or the next division of its style in a smaller font.

    It is a running header or a citation.
    """
    citation_indexes = {*_iter_citations(headings), *_iter_citations(headings[::-1])}
    return [heading for heading in headings if heading.index not in citation_indexes]


def clear_stray_numbers(headings: Sequence[Heading]) -> None:
    """Clear the `numbering` of each division that has no sibling and contradicts the numbered headings after it.

    It is smaller than the next of them, or it has text of its own in the middle of their sequence, or it is a
    later part with text of its own before chapter 1.
    """
    numbered = [heading for heading in headings if heading.numbering]
    sequence_end = 0
    for heading, following in pairwise(numbered):
        sequence_end = max(sequence_end, heading.successor or 0)
        is_linked = heading.predecessor is not None or heading.successor or heading.first_subsection
        if is_linked or heading.declared_level or heading.is_listed or not _has_style(heading, _DIVISION_STYLES):
            continue
        is_misnumbered_part = (
            _has_style(heading, _PART_STYLES) and following.starts_sequence and not heading.starts_sequence
        )
        if (heading.has_own_text and (sequence_end > heading.index or is_misnumbered_part)) or compare_sizes(
            heading.style, following.style
        ) < 0:
            heading.numbering = None


def _has_style(heading: Heading, styles: Sequence[str]) -> bool:
    return heading.numbering is not None and heading.numbering.style in styles


def _iter_citations(headings: Sequence[Heading]) -> Iterator[int]:
    """Yield the index of each division that repeats the number of the previous one in a smaller font."""
    latest_by_style: dict[str, tuple[tuple[int, ...], Heading]] = {}
    for heading in headings:
        if not (numbering := heading.numbering) or numbering.style not in _DIVISION_STYLES:
            continue
        ordinal, latest = latest_by_style.get(numbering.style, ((), heading))
        if ordinal == numbering.ordinal and compare_sizes(heading.style, latest.style) < 0:
            if not heading.declared_level:
                yield heading.index
        else:
            latest_by_style[numbering.style] = numbering.ordinal, heading
