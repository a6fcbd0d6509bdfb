"""The columns of an index or a glossary. Their entries are as short as table cells, but are in alphabetical order."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from docweir.layout.lines import TextLine, get_top

MIN_ENTRY_COUNT = 5  # In one column. Fewer words are often in alphabetical order by chance.
MIN_SORTED_RATIO = 0.8  # Indexes differ in how they sort spaces and symbols.
# Matches the term of an entry: "sluice gate" in "sluice gate, 12" or "max_size" in "--max_size ... 7".
_TERM = re.compile(r"[-\\@.]{0,2}([A-Za-z][A-Za-z _-]*)")


def find_index_gutters(lines: Sequence[TextLine]) -> list[float]:
    """Return an x coordinate just left of each column whose sorted entries continue those of the column before it."""
    lines_by_edge: dict[int, list[TextLine]] = defaultdict(list)
    for line in lines:
        lines_by_edge[round(line.left)].append(line)
    stacks = [stack for _, stack in sorted(lines_by_edge.items()) if len(stack) >= MIN_ENTRY_COUNT]
    if len(stacks) < 2:
        return []
    *shorter_stacks, _ = sorted(stacks, key=len)
    if not any(map(_extract_sorted_terms, shorter_stacks)):  # The longest stack alone has no gutter.
        return []
    columns = [(stack[0], terms) for stack in stacks if (terms := _extract_sorted_terms(stack))]
    return [
        line.left - line.size / 2
        for (_, previous_terms), (line, terms) in pairwise(columns)
        # The second term from each end is compared, because a title or a footer may be at the same edge.
        if previous_terms[-2] <= terms[1]
    ]


def _extract_sorted_terms(stack: list[TextLine]) -> list[str]:
    """Return the terms of `stack` from top to bottom if they are in alphabetical order, and otherwise an empty list."""
    terms: list[str] = []
    max_unsorted_count = (1 - MIN_SORTED_RATIO) * len(stack)
    unsorted_count = 0
    for line in sorted(stack, key=get_top):
        match = _TERM.match(line.text)
        term = match[1].rstrip().casefold() if match else ""
        unsorted_count += not term or (bool(terms) and term <= terms[-1])
        if unsorted_count > max_unsorted_count:
            return []
        if term:
            terms.append(term)
    return terms if len(terms) >= MIN_ENTRY_COUNT else []
