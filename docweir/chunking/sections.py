"""Splitting one section: between its blocks where possible, and inside the blocks that exceed the limit."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from operator import attrgetter

from docweir.chunking.blocks import attach_leads, extract_nested_blocks, find_table_name, is_lead_in
from docweir.chunking.code import get_code_language, split_code
from docweir.chunking.merging import Range, merge_ranges
from docweir.chunking.overlap import find_overlap_start
from docweir.chunking.separators import FORMULA_SEPARATORS, LIST_SEPARATORS, Separator, resolve_separators
from docweir.chunking.size_limit import SizeLimit
from docweir.chunking.splitter import ChunkRange, RecursiveSplitter, find_unbreakable_ranges
from docweir.chunking.table_titles import find_title_lines
from docweir.chunking.tables import TableSplitter
from docweir.document import Span
from docweir.settings.chunk import ChunkSettings

_START, _END = attrgetter("start"), attrgetter("end")


class SectionSplitter:
    """Splits the sections of one document into chunk ranges."""

    def __init__(self, limit: SizeLimit, settings: ChunkSettings, removed_headers: Mapping[int | None, str]) -> None:
        self._limit, self._text, self._budget = limit, limit.text, limit.create_budget()
        self._removed_headers = removed_headers
        self._overlap = settings.overlap
        self._separators = resolve_separators(settings.separators)

    def split_section(self, blocks: list[Span]) -> Iterator[ChunkRange]:
        """Yield the chunk ranges. Tables and oversized code get their own chunks; other blocks are merged as prose."""
        limit = self._limit
        start, end = blocks[0].start, blocks[-1].end
        if limit.is_within(start, end) and "table" not in [block.kind for block in blocks]:
            yield self._classify_range(start, end, blocks)
            return
        blocks = list(extract_nested_blocks(limit, blocks))
        prose: list[Range] = []
        for start, block in attach_leads(limit, blocks):
            if block.kind != "table" and limit.is_within(start, block.end):
                prose.append((start, block.end))
            elif block.kind in ("table", "code"):
                yield from self._merge_prose(prose, blocks)
                yield from (
                    self._split_table(start, block, blocks)
                    if block.kind == "table"
                    else split_code(limit, start, block)
                )
                prose = []
            else:
                prose += self._split_prose(start, block)
        yield from self._merge_prose(prose, blocks)

    def _split_table(self, lead_start: int, table: Span, blocks: list[Span]) -> list[ChunkRange]:
        index = bisect_left(blocks, table.start, key=_START)
        removed_header, titles = self._removed_headers.get(table.start, ""), find_title_lines(self._text, blocks, index)
        splitter = TableSplitter(self._limit, table, self._separators, removed_header, titles)
        return splitter.split_table(lead_start, find_table_name(self._text, blocks, index))

    def _split_prose(self, lead_start: int, block: Span) -> list[Range]:
        is_within = self._limit.is_within
        if block.kind == "formula":
            separators: tuple[Separator, ...] = FORMULA_SEPARATORS
            unbreakable = [(block.start, block.end)] if is_within(block.start, block.end) else []
        else:
            separators = (*LIST_SEPARATORS, *self._separators) if block.kind == "list" else self._separators
            unbreakable = find_unbreakable_ranges(self._text, block.start, block.end, is_within)
        splitter = RecursiveSplitter(self._text, self._budget, block.start, unbreakable)
        return splitter.split_range(lead_start, block.end, separators)

    def _merge_prose(self, ranges: list[Range], blocks: list[Span]) -> Iterator[ChunkRange]:
        """Merge consecutive `ranges` into chunks, and add the overlap to each text chunk after the first."""
        previous, previous_blocks = None, blocks[:0]
        for start, end in merge_ranges(self._text, ranges, self._budget) if len(ranges) > 1 else ranges:
            first = bisect_right(blocks, start, key=_END)
            current_blocks = blocks[first : bisect_left(blocks, end, first, key=_START)]
            chunk_range = self._classify_range(start, end, current_blocks)
            if previous and self._overlap and chunk_range.kind == "text":
                overlap_start = find_overlap_start(self._limit, self._overlap, previous_blocks, previous, (start, end))
                chunk_range = ChunkRange(overlap_start, end)
            yield chunk_range
            previous, previous_blocks = (start, end), current_blocks

    def _classify_range(self, start: int, end: int, blocks: list[Span]) -> ChunkRange:
        """Return a `code` chunk if `blocks` are one code block with its headings or lead-in, else a `text` chunk."""
        if blocks[-1].kind == "code":
            leads = [block for block in blocks[:-1] if block.kind != "heading"]
            if not leads or (len(leads) == 1 and leads[0].kind == "paragraph" and is_lead_in(self._text, leads[0])):
                return ChunkRange(start, end, "code", language=get_code_language(self._text, blocks[-1]))
        return ChunkRange(start, end)
