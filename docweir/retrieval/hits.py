"""The results of a search."""

from msgspec import Struct

from docweir.document.published import PublishedChunk


class HitContext(Struct, frozen=True, gc=False):
    """A hit with the chunks around it, as one range of the document's text."""

    text: str
    chunk_ids: list[str]
    page_start: int | None
    page_end: int | None


class Hit(PublishedChunk, frozen=True, kw_only=True, gc=False):
    """A chunk that a search has found. Chunks with identical text are one hit."""

    score: float  # between 0 and 1, and comparable only within one search
    also_in: list[str]  # other files that contain the same text
    context: HitContext | None = None
