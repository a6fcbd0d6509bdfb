"""Testing whether a range of a document's text fits in one chunk."""

from collections.abc import Callable

from msgspec import Struct

from docweir.chunking.citations import PageIndex
from docweir.chunking.tokens import load_token_counter
from docweir.settings.chunk import ChunkSettings

MAX_PAGES = 3  # a citation of more pages, such as a run of sparse slides, is too imprecise to be useful

RangePredicate = Callable[[int, int], bool]


class SizeBudget(Struct, frozen=True):
    """The size test for one kind of chunk, with two bounds that let callers skip the test."""

    is_within: RangePredicate
    safe_chars: int  # a range of up to this length always fits; negative if tokens or pages must be counted
    max_chars: int  # a longer range never fits


class SizeLimit:
    """The limits on characters, tokens and pages for the chunks of one document."""

    def __init__(self, text: str, settings: ChunkSettings, pages: PageIndex) -> None:
        self.text = text
        self.max_chars = settings.max_chars
        self._max_tokens = settings.max_tokens or 0
        self._count_tokens = load_token_counter(settings.tokenizer) if settings.tokenizer else None
        self._pages = pages if pages.locations else None
        self._safe_chars = -1 if self._pages or self._count_tokens else self.max_chars

    def create_budget(self, is_within: RangePredicate | None = None, max_added_chars: int = 0) -> SizeBudget:
        """Return the budget for plain ranges, or for chunks that add up to `max_added_chars` around a range."""
        return SizeBudget(is_within or self.is_within, self._safe_chars - max_added_chars, self.max_chars)

    def is_within(self, start: int, end: int) -> bool:
        """Return True if `text[start:end]` fits in one chunk."""
        size = end - start
        return size <= self._safe_chars or (size <= self.max_chars and self.is_within_with_affixes(start, end, "", ""))

    def is_within_with_affixes(self, start: int, end: int, prefix: str, suffix: str) -> bool:
        """Return True if `prefix + text[start:end] + suffix` fits in one chunk."""
        if end - start + len(prefix) + len(suffix) > self.max_chars:
            return False
        if self._pages and self._pages.count_pages(start, end) > MAX_PAGES:
            return False
        return not self._count_tokens or self._count_tokens(prefix + self.text[start:end] + suffix) <= self._max_tokens

    def is_within_half(self, text: str) -> bool:
        """Return True if `text` fills at most half of a chunk."""
        return self.is_within_ratio(text, 0.5)

    def is_within_ratio(self, text: str, ratio: float) -> bool:
        """Return True if `text` fills at most `ratio` of a chunk."""
        return len(text) <= ratio * self.max_chars and (
            not self._count_tokens or self._count_tokens(text) <= ratio * self._max_tokens
        )
