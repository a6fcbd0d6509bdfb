"""Looking up the numbered clauses in a range of a document's text. A file without pages is cited by them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from docweir.document import Document
from docweir.text.numbering import NUMBERING_PATTERN, Numbering, is_contents_entry, is_successor, parse_numbering

MAX_LINE_CHARS = 200  # of a clause's first line that is examined
# A line that may start with a clause number, after any heading, list or bold marker: "## 第九条", "**9.1** The rent"
_CANDIDATE = re.compile(r"\n(?:#+ |- )?(?:\*\*)?(?=第.{1,9}[条條]|\d\d?[.．]\d|(?i:article|section) )")
# The text after a number that is a quantity or a citation: "3.5 million", "第三条规定", "Section 2, above"
_NON_CLAUSE_START = re.compile(r"[a-z%％‰,，万亿倍元的之至及或和与]|规定|约定|所[述列称]|第.{1,4}[款项条]|中的")


class _Clause(NamedTuple):
    offset: int
    article: str = ""  # such as 第九条
    number: str = ""  # such as 9.1


class ClauseIndex:
    """Maps ranges of a document's text to clause numbers, such as `第九条 9.1` or `9.1–9.3`."""

    def __init__(self, document: Document) -> None:
        self._clauses = list(_iter_clauses(document))
        self._offsets = [clause.offset for clause in self._clauses]

    def get_label(self, start: int, end: int) -> str | None:
        """Return the clause of the range, or its first and last clause, or None if it is outside all clauses."""
        clauses = self._clauses[max(bisect_right(self._offsets, start) - 1, 0) : bisect_left(self._offsets, end)]
        if not (clauses := [clause for clause in clauses if clause.article or clause.number]):
            return None
        first, last = clauses[0], clauses[-1]
        if not first.number and clauses[1:] and clauses[1].article == first.article:
            first = clauses[1]  # The first is only the title of its article.
        first_label = f"{first.article} {first.number}".strip()
        last_label = f"{last.article if last.article != first.article else ''} {last.number}".strip()
        return f"{first_label}–{last_label}" if last_label and first[1:] != last[1:] else first_label


def _iter_clauses(document: Document) -> Iterator[_Clause]:
    """Yield each clause, and an empty one at each heading that ends the current clause."""
    numbers = {offset: (label, numbering) for offset, label, numbering in _select_sequences(_find_numbers(document))}
    if not numbers:
        return
    heading_levels = {span.start: span.level for span in document.spans if span.kind == "heading"}
    article, article_level, number_level = "", None, None  # A level is None unless the clause starts with a heading.
    for offset in sorted(numbers.keys() | heading_levels.keys()):
        level = heading_levels.get(offset)
        label, numbering = numbers.get(offset, ("", None))
        if numbering and numbering.is_named:
            article, article_level, number_level = label, level, None
            yield _Clause(offset, article)
        elif numbering:
            number_level = level
            yield _Clause(offset, article, label)
        elif level and (number_level is None or level <= number_level):
            article = article if article_level and level > article_level else ""
            number_level = None
            yield _Clause(offset, article)


def _find_numbers(document: Document) -> list[tuple[int, str, Numbering]]:
    """Return the offset, the written form and the value of each clause number at the start of a line of prose."""
    numbers, text, span_starts = [], document.text, None
    for match in _CANDIDATE.finditer(f"\n{text}"):
        span_starts = span_starts or [span.start for span in document.spans]
        if document.spans[bisect_right(span_starts, match.start()) - 1].kind not in ("heading", "paragraph", "list"):
            continue
        line = text[match.end() - 1 : match.end() + MAX_LINE_CHARS].partition("\n")[0].replace("**", "")
        numbering, label = parse_numbering(line), NUMBERING_PATTERN.match(line)
        if numbering and label and not _NON_CLAUSE_START.match(numbering.title) and not is_contents_entry(line):
            numbers.append((match.start(), label[0].rstrip("、.．"), numbering))
    return numbers


def _select_sequences(numbers: list[tuple[int, str, Numbering]]) -> list[tuple[int, str, Numbering]]:
    """Keep the articles, and the dotted numbers if they form a sequence. Isolated ones are versions or dates."""
    dotted = [numbering for _, _, numbering in numbers if not numbering.is_named]
    has_sequence = len(dotted) < len(numbers) or any(is_successor(*pair) for pair in pairwise(dotted))
    return numbers if has_sequence else []
