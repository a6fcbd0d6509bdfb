"""Running headers, footers and page numbers, detected by their position and their repetition across pages.

Vertical distances are ratios of the page height.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import inf
from operator import attrgetter

from msgspec.structs import replace

from docweir.document import Page, Removal, Style
from docweir.layout.body_style import DEFAULT_STYLE
from docweir.layout.page_counters import (
    find_floating_footers,
    is_page_number,
    iter_counter_keys,
)
from docweir.layout.page_margins import (
    MAX_EDGE_DISTANCE,
    MIN_FREQUENT_PAGE_RATIO,
    EdgeBlock,
    MarginProfile,
    iter_edge_blocks,
)
from docweir.layout.running_titles import find_record_names, find_statement_titles, iter_continued_titles
from docweir.settings.clean import CleanSettings
from docweir.text.page_numbers import BARE_PAGE_NUMBER, PAGE_COUNTER, is_page_line

HEADER_RULE = "strip_repeated_short_lines"
PAGE_LINE_RULE = "strip_page_lines"

MAX_POSITION_SHIFT = 0.012  # Between the copies of a header. Scanned pages shift.
MAX_PAGE_NUMBER_OFFSET = 30  # Front matter makes the number inside a header differ from the page index.

_DIGIT = re.compile(r"\d")


def remove_headers_and_footers(
    pages: list[Page], body_style: Style, settings: CleanSettings
) -> tuple[list[Page], list[Removal]]:
    """Remove running headers, footers and page numbers. Return the pages and the removals."""
    pages, removals = _remove_flagged_blocks(pages)
    rules_by_page = _detect_headers_and_footers(pages, body_style, settings)
    emptied_count = sum(len(rules) == len(pages[page_index].blocks) for page_index, rules in rules_by_page.items())
    kept_pages = list(pages)
    for page_index, rules in sorted(rules_by_page.items()):
        if emptied_count > len(pages) / 2:  # Most pages have nothing else, so the repeated text is their content.
            rules = {index: rule for index, rule in rules.items() if rule == PAGE_LINE_RULE}
        page = pages[page_index]
        kept_pages[page_index] = replace(
            page, blocks=[block for index, block in enumerate(page.blocks) if index not in rules]
        )
        removals += [Removal(rules[index], page.blocks[index].text, page.number) for index in sorted(rules)]
    return kept_pages, removals


def _remove_flagged_blocks(pages: list[Page]) -> tuple[list[Page], list[Removal]]:
    """Remove the blocks that page layout gave a `removal_rule`. Return the pages and the removals."""
    removals = [
        Removal(block.removal_rule, block.text, page.number)
        for page in pages
        for block in page.blocks
        if block.removal_rule
    ]
    if removals:
        pages = [replace(page, blocks=[block for block in page.blocks if not block.removal_rule]) for page in pages]
    return pages, removals


def _detect_headers_and_footers(
    pages: list[Page], body_style: Style, settings: CleanSettings
) -> dict[int, dict[int, str]]:
    """Map a page index and a block index to the enabled rule that removes the block."""
    candidates = [
        candidate for index, page in enumerate(pages) for candidate in iter_edge_blocks(index, page, body_style)
    ]
    repeated = _find_repeated(candidates, len(pages))
    headers = [
        candidate for candidate in candidates if candidate.position in repeated or is_page_line(candidate.block.text)
    ]
    margins = MarginProfile(pages, headers)
    rules: dict[tuple[int, int], str] = {}
    for candidate in candidates:
        if rule := _select_rule(candidate, candidate.position in repeated, margins, len(pages)):
            rules[candidate.position] = rule
    top_headers = [
        candidate
        for candidate in candidates
        if candidate.edge == "top" and rules.get(candidate.position) == HEADER_RULE
    ]
    top_positions = [header.position for header in top_headers]
    names = find_record_names(pages, top_positions, body_style) | find_statement_titles(pages, top_positions)
    for position in names | _find_repeated_content(pages, top_headers, rules):
        del rules[position]
    for page_index, block_index in find_floating_footers(pages, body_style):
        is_number = is_page_number(pages[page_index].blocks[block_index].text)
        rules[page_index, block_index] = PAGE_LINE_RULE if is_number else HEADER_RULE
    rules |= dict.fromkeys(iter_continued_titles(pages), HEADER_RULE)

    enabled_rules = set(filter(settings.is_enabled, (HEADER_RULE, PAGE_LINE_RULE)))
    is_protected = cache(settings.get_protected_pattern().search)  # Cached because every page has the same header.
    rules_by_page: dict[int, dict[int, str]] = defaultdict(dict)
    for (page_index, block_index), rule in rules.items():
        if rule in enabled_rules and not is_protected(pages[page_index].blocks[block_index].text):
            rules_by_page[page_index][block_index] = rule
    return rules_by_page


def _find_repeated_content(
    pages: Sequence[Page], top_headers: Sequence[EdgeBlock], rules: dict[tuple[int, int], str]
) -> set[tuple[int, int]]:
    """Return the positions of the `top_headers` that are on few pages and below a block that no rule removes.

    Such a line is part of a title that two similar pages share.
    """
    copy_counts = Counter(_DIGIT.sub("", header.block.text) for header in top_headers)
    return {
        header.position
        for header in top_headers
        if copy_counts[_DIGIT.sub("", header.block.text)] < MIN_FREQUENT_PAGE_RATIO * len(pages)
        and any(
            block.box
            and header.block.box
            and block.box[3] <= header.block.box[1]
            and (header.page_index, index) not in rules
            for index, block in enumerate(pages[header.page_index].blocks)
        )
    }


def _iter_repetition_keys(candidate: EdgeBlock) -> Iterator[tuple[str, int | None]]:
    """Yield the keys that the copies of a header share.

    A key is the whole text, or the text around a number together with that number's offset from the page index.
    """
    text = candidate.block.text
    compact_text = "".join(text.split())
    yield compact_text, None
    if BARE_PAGE_NUMBER.fullmatch(text) and not text.isdigit():
        yield "roman", None
    if not _DIGIT.search(text):
        return
    # A number at the top in the body's font size, as in "Question 3", is content unless its form shows otherwise.
    style = candidate.block.style or DEFAULT_STYLE
    can_count = candidate.is_isolated and not style.bold and (candidate.edge == "bottom" or candidate.is_small)
    for context, offset in iter_counter_keys(text, candidate.page_index):
        if not context or (can_count and abs(offset) <= MAX_PAGE_NUMBER_OFFSET):
            yield context, offset


def _find_repeated(candidates: Sequence[EdgeBlock], page_count: int) -> set[tuple[int, int]]:
    """Return the page index and block index of each candidate that has a copy on another page."""
    groups: dict[tuple[str, str, int | None], list[EdgeBlock]] = defaultdict(list)
    for candidate in candidates:
        for key in dict.fromkeys(_iter_repetition_keys(candidate)):
            groups[candidate.edge, *key].append(candidate)
    repeated = set()
    for (_, text, _), group in groups.items():
        if len(group) == 1:
            continue
        # A rotated page has its header at another height.
        max_shift = inf if not text or len(group) > max(2, page_count / 2) else MAX_POSITION_SHIFT
        for first, second in pairwise(sorted(group, key=attrgetter("near_distance"))):
            if first.page_index != second.page_index and second.near_distance - first.near_distance < max_shift:
                repeated |= {first.position, second.position}
    return repeated


def _select_rule(candidate: EdgeBlock, is_repeated: bool, margins: MarginProfile, page_count: int) -> str | None:
    """Return the name of the rule that removes `candidate`, or None if it is content."""
    if is_page_line(candidate.block.text):
        return PAGE_LINE_RULE
    if counter := PAGE_COUNTER.fullmatch(candidate.block.text):
        number = counter[1] or counter[2]
        is_short_file_footer = page_count <= 2 and candidate.edge == "bottom" and len(number) < 4
        if candidate.is_isolated:
            is_counter = is_repeated or is_short_file_footer or number == str(candidate.page_index + 1)
        else:
            is_counter = is_repeated and margins.is_in_margin(candidate)
        return PAGE_LINE_RULE if is_counter else None
    is_separate = candidate.is_isolated or candidate.far_distance < MAX_EDGE_DISTANCE / 2
    is_header = (
        is_separate and (is_repeated or margins.has_header_format(candidate)) and margins.is_in_margin(candidate)
    )
    return HEADER_RULE if is_header else None
