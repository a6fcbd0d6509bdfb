"""The steps that turn a document's detected headings into its hierarchy, in their order."""

from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import mode

from msgspec.structs import replace

from docweir.document import Block, Page, markup
from docweir.layout.sections.collection import collect_headings
from docweir.layout.sections.contents import Contents, find_contents
from docweir.layout.sections.labels import join_number_labels
from docweir.layout.sections.levels import assign_levels
from docweir.layout.sections.model import Heading, get_plain_text, is_subsection
from docweir.layout.sections.ranks import rank_headings
from docweir.layout.sections.sequences import group_into_sequences
from docweir.layout.sections.strays import clear_stray_numbers, remove_division_citations
from docweir.layout.titles import normalize_title

MAX_TITLE_PAGE_INDEX = 3  # Pages with only a logo or a notice may precede the title page.
INDENT_STEP = 6  # Points. Entries of a table of contents whose left edges differ by less are aligned.


def build_hierarchy(pages: list[Page], title: str | None) -> list[Page]:
    """Return `pages` with the missing headings added and with the final level of each heading.

    In the input, the `level` of a heading is the one that the file declares, or 0.
    """
    pages = join_number_labels(pages)
    blocks = [block for page in pages for block in page.blocks]
    page_indexes = [page_index for page_index, page in enumerate(pages) for _ in page.blocks]
    contents_list = find_contents(blocks, page_indexes)
    headings = remove_division_citations(collect_headings(pages, blocks, page_indexes, contents_list))
    _mark_title(headings, title)
    for sequence in group_into_sequences(headings):
        for earlier, later in pairwise(sequence):
            _link_siblings(earlier, later)
        _unify_declared_levels(sequence)
    _link_first_subsections(headings)
    clear_stray_numbers(headings)
    headings_by_index = {heading.index: heading for heading in headings}
    for contents in contents_list:
        _link_contents_entries(contents, headings_by_index)
    levels = dict(zip(headings_by_index, assign_levels(rank_headings(headings, blocks, len(pages))), strict=True))
    new_blocks = (_set_level(block, levels.get(index, 0)) for index, block in enumerate(blocks))
    return [replace(page, blocks=list(islice(new_blocks, len(page.blocks)))) for page in pages]


def _mark_title(headings: Sequence[Heading], title: str | None) -> None:
    """Mark the largest of the first headings that is `title` or a part of it."""
    normalized_title = normalize_title(title or "")
    matches = [
        heading
        for heading in headings
        if heading.page_index <= MAX_TITLE_PAGE_INDEX
        and (key := normalize_title(heading.text))
        and normalized_title
        and (key in normalized_title or normalized_title in key)
    ]
    if matches:
        min(matches, key=lambda heading: (heading.page_index, -heading.style.size)).is_title = True


def _unify_declared_levels(sequence: Sequence[Heading]) -> None:
    """Give the members of a sequence of named numbers their most common declared level, as outlines have mistakes."""
    declared = [member for member in sequence if member.declared_level and member.is_named]
    common_level = mode(member.declared_level for member in declared) if declared else 0
    for member in declared:
        member.declared_level = common_level


def _link_siblings(earlier: Heading, later: Heading) -> None:
    earlier.successor, later.predecessor = later.index, earlier.index


def _link_first_subsections(headings: Sequence[Heading]) -> None:
    """Link a heading to the next numbered one if that is its first subsection, so that nothing between closes it."""
    numbered = [(heading, heading.numbering) for heading in headings if heading.numbering]
    for (outer, outer_numbering), (inner, inner_numbering) in pairwise(numbered):
        *parent_ordinal, number = inner_numbering.ordinal
        is_first_chapter = outer.starts_sequence and outer.is_named and inner.is_named
        if number == 1 and (parent_ordinal or is_first_chapter) and is_subsection(outer_numbering, inner_numbering):
            outer.first_subsection = inner.index


def _link_contents_entries(contents: Contents, headings_by_index: dict[int, Heading]) -> None:
    """Link the unnumbered headings that have the same font and whose entries have the same indent."""
    open_entries: list[tuple[tuple[int, int, bool], Heading]] = []  # A greater key is a deeper level.
    for block_index, indent in contents.matches:
        if not (heading := headings_by_index.get(block_index)):
            continue
        key = round(indent / INDENT_STEP), -round(heading.style.size), not heading.style.bold
        while open_entries and (open_entries[-1][0] >= key or heading.is_named):
            previous_key, previous = open_entries.pop()
            is_linked = previous.successor is not None or heading.predecessor is not None
            if previous_key == key and not (previous.numbering or heading.numbering or is_linked):
                _link_siblings(previous, heading)
        open_entries.append((key, heading))


def _set_level(block: Block, level: int) -> Block:
    """Return `block` as a heading of `level`. If `level` is 0, a heading becomes a paragraph."""
    if block.kind != "heading" and not level:
        return block
    text = get_plain_text(block)
    if not level:
        return replace(block, kind="paragraph", text=text, level=0)
    level = min(level, markup.MAX_HEADING_LEVEL)
    return replace(block, kind="heading", text=markup.format_heading(text, level), level=level)
