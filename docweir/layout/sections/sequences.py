"""Sequences of section numbers, and the members of a sequence that were not detected by their font."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from docweir.document import Block
from docweir.layout.sections.model import Heading, compare_sizes, remove_continuation_marker
from docweir.text.numbering import (
    ARABIC_STYLES,
    Numbering,
    is_contents_entry,
    is_subordinate,
    is_title_like,
    parse_numbered_heading,
    parse_numbering,
)

MAX_OPEN_SEQUENCES = 24  # Far more than the depth of any document. It bounds the search for a predecessor.
MAX_NUMBER_STEP = 3  # Up to two members in a row may be missing from a sequence of bare numbers.
MIN_UNSTYLED_MEMBERS = 3  # Fewer numbered lines in the body font can be a coincidence.
MAX_MEMBER_ROWS = 2
MAX_LEADING_TITLES = 10  # A section has text after fewer titles of subsections than this.
# These number remarks and lists of enclosures as often as sections, so the sequence alone is no evidence.
_AMBIGUOUS_NAMED_STYLES = ("Note 1", "附件一", "Annex 1")


def group_into_sequences(headings: Iterable[Heading]) -> list[list[Heading]]:
    """Return the numbered `headings` as sequences of siblings, such as 第一章, 第二章, 第三章.

    A sequence can be nested in another of the same style. Every sequence ends at an exhibit.
    """
    sequences: list[list[Heading]] = []
    open_sequences: list[list[Heading]] = []
    for heading in headings:
        if heading.is_exhibit:
            open_sequences.clear()
        if not (numbering := heading.numbering) or _repeats_member(heading, open_sequences):
            continue
        if (depth := _find_continued_sequence(open_sequences, heading, numbering)) is None:
            sequences.append([heading])
            open_sequences.append(sequences[-1])
            if len(open_sequences) > MAX_OPEN_SEQUENCES:
                del open_sequences[MAX_OPEN_SEQUENCES // 2]  # The outermost and the latest can still continue.
            continue
        open_sequences[depth].append(heading)
        # Named numbers can continue in the next section, as Items do from Part to Part.
        open_sequences[depth + 1 :] = [
            inner
            for inner in open_sequences[depth + 1 :]
            if (last := inner[-1].numbering) and last.is_named and last.style != numbering.style
        ]
    return sequences


def _repeats_member(heading: Heading, open_sequences: Sequence[list[Heading]]) -> bool:
    """Return True if `heading` only repeats an earlier one at the top of a later page."""
    return remove_continuation_marker(heading.text) != heading.text or (
        heading.is_named and any(sequence[-1].numbering == heading.numbering for sequence in open_sequences)
    )


def _find_continued_sequence(
    open_sequences: Sequence[list[Heading]], heading: Heading, numbering: Numbering
) -> int | None:
    """Return the index of the sequence that `heading` continues, or None.

    The next number in the same font continues any open sequence. A skipped number or another font continues only the
    latest sequence of the style.
    """
    fallback, is_latest = None, True
    for depth in reversed(range(len(open_sequences))):
        last = open_sequences[depth][-1]
        if not (previous := last.numbering):
            continue
        is_same_style = previous.style == numbering.style
        if not is_same_style and not (previous.style in ARABIC_STYLES and numbering.style in ARABIC_STYLES):
            continue
        step, is_same_size = _measure_step(previous, numbering), not compare_sizes(last.style, heading.style)
        if step == 1 and is_same_size:
            return depth
        if is_same_style and step > 0 and (is_latest or numbering.is_named) and fallback is None:
            is_same_font = is_same_size and last.style.bold == heading.style.bold
            if step == 1 or (is_same_font and (numbering.is_named or step <= MAX_NUMBER_STEP)):
                fallback = depth
        if is_same_style and numbering.style == "Item 1":  # Forms prescribe the numbers, and filers omit many.
            break
        is_latest = is_latest and not is_same_style
    return fallback


def _measure_step(earlier: Numbering, later: Numbering) -> int:
    """Return the difference of two sibling numbers, or 0 if they have different parents, as 2.3 and 3.4 do."""
    if later.style == "Item 1":
        return max(later.ordinal[0] - earlier.ordinal[0], 1) if later.ordinal > earlier.ordinal else 0
    return later.ordinal[-1] - earlier.ordinal[-1] if later.ordinal[:-1] == earlier.ordinal[:-1] else 0


def is_member_candidate(heading: Heading) -> bool:
    """Return True if the paragraph `heading` has only a number and a title, and does not cite a section."""
    text, style, numbering = heading.text, heading.style, heading.numbering
    if not numbering or style.rotated or numbering.title[:1].isdigit():  # A chart's axis has several numbers.
        return False
    if parse_numbering(text):
        return style.row_count <= MAX_MEMBER_ROWS and bool(parse_numbered_heading(text))
    title = numbering.title.removesuffix(".")
    if not title or numbering.style == "1":  # The title of "1范围" was checked when its number was parsed.
        return True
    has_page_number = is_contents_entry(text) or ("  " in title and title[-1].isdigit())
    return (title[0].isupper() or title[0] == "[") and (style.bold or is_title_like(title)) and not has_page_number


def select_missing_members(
    headings: Sequence[Heading], candidates: Sequence[Heading], blocks: Sequence[Block]
) -> list[Heading]:
    """Return the `candidates` that fill a gap in a sequence of `headings`, or that form a sequence of sections."""
    merged = sorted([*headings, *candidates], key=lambda heading: heading.index)
    candidate_indexes = {candidate.index for candidate in candidates}
    citations = set(_iter_citations(merged, candidate_indexes))
    selected: list[Heading] = []
    for sequence in group_into_sequences(heading for heading in merged if heading.index not in citations):
        if not any(member.index in candidate_indexes for member in sequence):
            continue
        ends = [*(member.index for member in sequence[1:]), len(blocks)]
        has_content = [
            _has_content(range(member.index, end), blocks, candidate_indexes)
            for member, end in zip(sequence, ends, strict=True)
        ]
        detected = [member for member in sequence if member.index not in candidate_indexes]
        is_established = 2 * len(detected) > len(sequence) or (
            sequence[0].is_named and (detected or all(map(_is_bold_item, sequence)))
        )
        if is_established or (all(has_content) and _is_unstyled_section_sequence(sequence, blocks)):
            reference_style = (detected or sequence)[0].style
            selected += [
                member
                for position, member in enumerate(sequence)
                if member.index in candidate_indexes
                and has_content[position]
                and (not position or has_content[position - 1] or sequence[position - 1].index not in candidate_indexes)
                and (member.is_named or not compare_sizes(member.style, reference_style))
            ]
    return selected


def _has_content(section: range, blocks: Sequence[Block], candidate_indexes: set[int]) -> bool:
    """Return True if the blocks of `section` are more than titles, as they are not in a list or a table of contents."""
    return any(
        index not in candidate_indexes and blocks[index].kind != "heading" and not is_contents_entry(blocks[index].text)
        for index in section[:MAX_LEADING_TITLES]
    )


def _is_bold_item(heading: Heading) -> bool:
    """Return True for an Item of a form in bold. A form may have a single one, with any number."""
    return heading.style.bold and bool(heading.numbering and heading.numbering.style == "Item 1")


def _iter_citations(merged: Sequence[Heading], candidate_indexes: set[int]) -> Iterator[int]:
    """Yield the index of each candidate whose number the previous or the next heading of its style has."""
    for ordered in (merged, merged[::-1]):
        ordinals: dict[str, tuple[int, ...]] = {}
        for heading in ordered:
            if not (numbering := heading.numbering):
                continue
            if heading.index not in candidate_indexes:
                ordinals[numbering.style] = numbering.ordinal
            elif numbering.is_named and ordinals.get(numbering.style) == numbering.ordinal:
                yield heading.index


def _is_unstyled_section_sequence(sequence: Sequence[Heading], blocks: Sequence[Block]) -> bool:
    """Return True if the numbers count from 1, and name their unit or have subsections, as `3 要求` has `3.1`."""
    numberings = [member.numbering for member in sequence if member.numbering]
    if (
        len(sequence) < MIN_UNSTYLED_MEMBERS
        or numberings[0].ordinal[-1] != 1
        or any(_measure_step(earlier, later) != 1 for earlier, later in pairwise(numberings))
    ):
        return False
    if numberings[0].is_named:
        return numberings[0].style not in _AMBIGUOUS_NAMED_STYLES
    return any(
        (inner := parse_numbering(blocks[member.index + 1].text)) and is_subordinate(numbering, inner)
        for member, numbering in zip(sequence, numberings, strict=True)
    )
