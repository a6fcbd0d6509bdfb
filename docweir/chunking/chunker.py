"""The chunker: it chooses the ranges of the chunks, then adds each chunk's section, pages and hash."""

import operator
from collections.abc import Iterator
from itertools import groupby

from xxhash import xxh3_128_hexdigest

from docweir.chunking.citations import NO_CITATION, PageIndex, SectionIndex
from docweir.chunking.clauses import ClauseIndex
from docweir.chunking.fields import get_removed_headers
from docweir.chunking.sections import SectionSplitter
from docweir.chunking.size_limit import SizeLimit
from docweir.chunking.splitter import ChunkRange
from docweir.document import Chunk, Document, Span
from docweir.errors import FileError
from docweir.settings.chunk import ChunkSettings
from docweir.utils import plugins


def split_into_chunks(document: Document, settings: ChunkSettings) -> list[Chunk]:
    """Split a cleaned document into chunks, with the plug-in `settings.chunker` if it is set."""
    sections, pages = SectionIndex(document), PageIndex(document.locations)
    if settings.chunker:
        ranges = _run_plugin(settings.chunker, document, settings)
    else:
        splitter = SectionSplitter(SizeLimit(document.text, settings, pages), settings, get_removed_headers(document))
        ranges = [
            item
            for spans in _group_slides(document, pages)
            for section in _group_sections(spans)
            for item in splitter.split_section(section)
        ]
    clauses = ClauseIndex(document)
    return [_build_chunk(document.text, chunk_range, sections, pages, clauses) for chunk_range in ranges]


def _run_plugin(name: str, document: Document, settings: ChunkSettings) -> list[ChunkRange]:
    ranges = list(plugins.load_plugin(name)(document, settings))
    try:
        offsets = sorted((operator.index(start), operator.index(end)) for start, end in ranges)
    except (TypeError, ValueError) as error:
        raise FileError(f"chunk.chunker={name!r} must return (start, end) ranges of integer offsets") from error
    return [ChunkRange(start, end) for start, end in offsets]


def _group_slides(document: Document, pages: PageIndex) -> list[list[Span]]:
    """Return the spans of each slide, or all spans as one group if the document has no slides."""
    if not document.has_slides or not pages.locations:
        return [document.spans]
    return [list(spans) for _, spans in groupby(document.spans, lambda span: pages.get_page(span.start))]


def _group_sections(spans: list[Span]) -> Iterator[list[Span]]:
    """Yield the sections. A section is a run of headings and the blocks up to the next heading."""
    first_index, has_body = 0, False
    for index, span in enumerate(spans):
        if span.kind != "heading":
            has_body = True
        elif has_body:
            yield spans[first_index:index]
            first_index, has_body = index, False
    if spans:
        yield spans[first_index:]


def _build_chunk(
    document_text: str, chunk_range: ChunkRange, sections: SectionIndex, pages: PageIndex, clauses: ClauseIndex
) -> Chunk:
    start, end = chunk_range.start, chunk_range.end
    text = chunk_range.prefix + document_text[start:end] + chunk_range.suffix
    page_start, page_end, boxes, ocr_confidence = pages.get_citation(start, end) if pages.locations else NO_CITATION
    return Chunk(
        kind=chunk_range.kind,
        text=text,
        char_start=start,
        char_end=end,
        text_hash=xxh3_128_hexdigest(text.encode()),
        section=sections.get_path(start, end),
        page_start=page_start,
        page_end=page_end,
        boxes=boxes,
        ocr_confidence=ocr_confidence,
        language=chunk_range.language,
        table=chunk_range.table,
        clause=clauses.get_label(start, end),
    )
