"""Joining the blocks of a `Reading` into a `Document`."""

from msgspec.structs import replace

from docweir.document.pages import Reading
from docweir.document.text import Document, SourceLocation, Span

BLOCK_SEPARATOR = "\n\n"


def compose_document(reading: Reading) -> Document:
    """Join the non-empty blocks into one text, and record the span and source location of each.

    A block that has a `separator` continues the previous block, so the two share one span.
    """
    fragments: list[str] = []
    spans: list[Span] = []
    locations: list[SourceLocation] = []
    end = 0
    for page in reading.pages:
        for block in page.blocks:
            if not block.text:
                continue
            separator = BLOCK_SEPARATOR if block.separator is None else block.separator
            start = end + len(separator) if spans else 0
            end = start + len(block.text)
            fragments += separator, block.text
            if spans and block.separator is not None:
                spans[-1] = replace(spans[-1], end=end)
            else:
                spans.append(Span(block.kind, start, end, block.level, block.table))
            if page.number is not None:
                locations.append(SourceLocation(start, end, page.number, block.box, block.confidence))
    page_sizes = {page.number: page.size for page in reading.pages if page.number and page.size}
    text = "".join(fragments[1:])  # the first block has no separator before it
    return Document(
        text, spans, locations, reading.removals, reading.title, page_sizes, reading.has_slides, reading.metadata
    )
