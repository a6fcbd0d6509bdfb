"""Looking up the heading path and the pages of a range of a document's text."""

import re
from bisect import bisect_left, bisect_right

from docweir.document import Document, PageBox, SourceLocation

MAX_TITLE_CHARS = 200  # a heading's title is repeated in every chunk below it

_MARKUP_CHAR = re.compile(r"[*\[{#\n\\]")
# `code`, \*, [link](target), **bold**, a final {#anchor} or closing ##. The named group is the text to keep.
_MARKUP = re.compile(
    r"(?P<code>`[^`]*`)|\\(?P<escaped>[!-/:-@\[-`{-~])|\[(?P<link>[^\[\]]*)\]\([^()]*\)"
    r"|\*\*(?P<bold>[^*]+)\*\*|\s\{\s?#[^{}]*\}$|\s#+$"
)

# The first page, the last page, the boxes and the OCR confidence.
Citation = tuple[int | None, int | None, list[PageBox] | None, float | None]
NO_CITATION: Citation = (None, None, None, None)


class SectionIndex:
    """Maps ranges of a document's text to heading paths, such as `Pump > Model A > Warranty`."""

    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._headings = [span for span in document.spans if span.kind == "heading"]
        self._starts = [heading.start for heading in self._headings]
        self._paths: list[str | None] = []
        ancestors: list[tuple[int, str | None]] = [(-1, None)]  # the level and path of each open heading
        for heading in self._headings:
            while ancestors[-1][0] >= heading.level:
                ancestors.pop()
            parent_path, title = ancestors[-1][1], strip_title_markup(self._text[heading.start : heading.end])
            path = f"{parent_path} > {title}" if parent_path and title else title or parent_path
            ancestors.append((heading.level, path))
            self._paths.append(path)

    def get_path(self, start: int, end: int) -> str | None:
        """Return the path of the last of the headings at the start of the range, or else of the heading before it."""
        starts = self._starts
        index = bisect_right(starts, start)
        while 0 < index < len(starts) and starts[index] < end:
            if self._text[self._headings[index - 1].end : starts[index]].strip():
                break
            index += 1
        return self._paths[index - 1] if index else None


def strip_title_markup(line: str) -> str:
    """Return a heading or caption without markers, link targets and anchor, truncated to `MAX_TITLE_CHARS`."""
    title = line[: 4 * MAX_TITLE_CHARS].lstrip("#").strip()
    if _MARKUP_CHAR.search(title):
        title = " ".join(_MARKUP.sub(lambda match: match[match.lastgroup] if match.lastgroup else "", title).split())
    return title if len(title) <= MAX_TITLE_CHARS else title[: MAX_TITLE_CHARS - 1] + "…"


class PageIndex:
    """Maps ranges of a document's text to pages and boxes. The methods require at least one location."""

    def __init__(self, locations: list[SourceLocation]) -> None:
        self.locations = locations
        self._starts = [location.start for location in locations]
        self._ends = [location.end for location in locations]

    def get_page(self, offset: int) -> int:
        """Return the page of the character at `offset`."""
        return self.locations[self._find_location_indexes(offset, offset + 1)[0]].page

    def count_pages(self, start: int, end: int) -> int:
        """Count the pages from the first to the last page of the range."""
        first, last = self._find_location_indexes(start, end)
        return abs(self.locations[last].page - self.locations[first].page) + 1

    def get_citation(self, start: int, end: int) -> Citation:
        """Return the first page, the last page, the boxes and the OCR confidence of the range."""
        first, last = self._find_location_indexes(start, end)
        locations = self.locations[first : last + 1]
        pages = [location.page for location in locations]
        boxes = [PageBox(location.page, location.box) for location in locations if location.box]
        return min(pages), max(pages), boxes or None, _compute_mean_confidence(locations, start, end)

    def _find_location_indexes(self, start: int, end: int) -> tuple[int, int]:
        """Return the first and last location that the range overlaps. A range between two maps to the earlier one."""
        last = max(bisect_left(self._starts, end) - 1, 0)
        return min(bisect_right(self._ends, start), last), last


def _compute_mean_confidence(locations: list[SourceLocation], start: int, end: int) -> float | None:
    """Return the mean OCR confidence of the characters in the range, or None if none of them is from OCR."""
    weighted = [
        (location.confidence, max(min(location.end, end) - max(location.start, start), 1))
        for location in locations
        if location.confidence is not None
    ]
    if not weighted:
        return None
    return round(sum(confidence * size for confidence, size in weighted) / sum(size for _, size in weighted), 4)
