"""Widening a hit to its neighbours or its section."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Literal

import msgspec
from msgspec.structs import replace

from docweir.document.published import PublishedChunk
from docweir.retrieval.hits import Hit, HitContext
from docweir.storage.releases.store import Release

ContextSize = int | Literal["section"]  # a number of chunks on each side, or those of the hit's section
# A document without headings is one section. With chunks of the default size, this is about ten pages in all.
MAX_NEIGHBOURS = 20


def add_context(release: Release, hits: Sequence[Hit], size: ContextSize) -> list[Hit]:
    """Return `hits` with their `context`. Each document is loaded once."""

    @cache
    def load_document(doc_id: str) -> tuple[str, list[PublishedChunk]]:
        lines = release.chunks.iterate_lines(f"{doc_id}#")
        return release.load_text(doc_id), [msgspec.json.decode(line, type=PublishedChunk) for line in lines]

    return [replace(hit, context=_build_context(hit, size, *load_document(hit.doc_id))) for hit in hits]


def _build_context(hit: Hit, size: ContextSize, text: str, chunks: list[PublishedChunk]) -> HitContext:
    index = next(index for index, chunk in enumerate(chunks) if chunk.chunk_id == hit.chunk_id)
    count = MAX_NEIGHBOURS if size == "section" else size

    def select_neighbours(nearest_first: list[PublishedChunk]) -> list[PublishedChunk]:
        return list(takewhile(lambda chunk: size != "section" or _is_in_section(chunk, hit), nearest_first[:count]))

    selected = [*select_neighbours(chunks[:index][::-1])[::-1], chunks[index], *select_neighbours(chunks[index + 1 :])]
    first, last = selected[0], selected[-1]
    # The first chunk may start with a repeated table header or code fence, and the last may end with a fence.
    prefix = first.text.partition(text[first.char_start : first.char_end])[0]
    suffix = last.text.rpartition(text[last.char_start : last.char_end])[2]
    pages = [page for chunk in selected for page in (chunk.page_start, chunk.page_end) if page]
    return HitContext(
        prefix + text[first.char_start : last.char_end] + suffix,
        [chunk.chunk_id for chunk in selected],
        min(pages, default=None),
        max(pages, default=None),
    )


def _is_in_section(chunk: PublishedChunk, hit: Hit) -> bool:
    return chunk.section == hit.section or chunk.section.startswith(f"{hit.section} > ")
