"""Splitting a table between rows. Every chunk repeats the title lines and all header rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import itemgetter

from msgspec.structs import replace

from docweir.chunking.merging import Range, merge_ranges
from docweir.chunking.separators import CELL, Separator
from docweir.chunking.size_limit import SizeBudget, SizeLimit
from docweir.chunking.splitter import ChunkRange, RecursiveSplitter, find_unbreakable_ranges
from docweir.chunking.table_titles import TitleLine
from docweir.document import Span, TableFragment
from docweir.document.table_header import TABLE_ROW, parse_table_header

MAX_COLUMN_NAMES_CHARS = 20_000  # the column names are repeated in the metadata of every chunk
MAX_PREFIX_RATIO = 0.75  # of a chunk; the joined tiers of a wide statement's header need more than half
MAX_SAMPLE_ROWS = 100  # for the length of a typical row


def _truncate_column_names(names: Sequence[str]) -> list[str]:
    """Return the first `MAX_COLUMN_NAMES_CHARS` characters of the row of `names`, as unescaped names."""
    starts = accumulate((len(name) + len(" | ") for name in names), initial=0)
    return [
        name[: MAX_COLUMN_NAMES_CHARS - start].replace("\\|", "|")
        for name, start in zip(names, starts, strict=False)
        if start < MAX_COLUMN_NAMES_CHARS
    ]


class TableSplitter:
    """Splits one table. `removed_header` supplies the column names if the rows were rewritten as fields."""

    def __init__(
        self,
        limit: SizeLimit,
        table: Span,
        separators: Sequence[Separator],
        removed_header: str,
        title_lines: Sequence[TitleLine],
    ) -> None:
        self._limit, self._table, self._separators = limit, table, (CELL, *separators)
        header = parse_table_header(limit.text, table)
        self._body_start = header.end if header else table.start
        header = header or parse_table_header(removed_header, replace(table, start=0, end=len(removed_header)))
        self._columns = _truncate_column_names(header.names) if header else []
        self._rows = [row.span() for row in TABLE_ROW.finditer(limit.text, self._body_start, table.end)]
        header_text = limit.text[table.start : self._body_start]
        self._repeated_header = header_text if self._can_repeat(header_text) else ""
        self._title_lines: list[TitleLine] = []
        for line in title_lines:
            candidates = sorted([*self._title_lines, line])
            if self._can_repeat(self._format_titles(candidates) + self._repeated_header):
                self._title_lines = candidates
        self._body_prefix = self._format_titles(self._title_lines) + self._repeated_header

    def split_table(self, lead_start: int, name: str | None) -> list[ChunkRange]:
        """Return the chunk ranges. `lead_start` is the start of the heading or caption, or else of the table."""
        ranges = [(lead_start, self._table.end)]
        if not self._is_within_with_prefix(lead_start, self._table.end):
            ranges = merge_ranges(self._limit.text, self._split_rows(lead_start), self._create_budget())
        return [self._build_chunk_range(start, end, name) for start, end in ranges]

    def _can_repeat(self, prefix: str) -> bool:
        """Return True if `prefix` leaves half of a chunk for rows, or a smaller part in which a typical row fits."""
        if self._limit.is_within_half(prefix):
            return True
        if not self._rows or not self._limit.is_within_ratio(prefix, MAX_PREFIX_RATIO):
            return False
        rows = sorted(self._rows[:MAX_SAMPLE_ROWS], key=lambda row: row[1] - row[0])
        return self._limit.is_within_with_affixes(*rows[len(rows) // 2], prefix, "")

    def _format_titles(self, lines: Sequence[TitleLine]) -> str:
        return "".join([self._limit.text[start:end] + "\n\n" for start, end in lines])

    def _get_prefix(self, start: int) -> str:
        """Return the title lines and the header that are above `start`, so that a chunk from there lacks them."""
        if start >= self._body_start:
            return self._body_prefix
        return self._format_titles([line for line in self._title_lines if line.end <= start])

    def _is_within_with_prefix(self, start: int, end: int) -> bool:
        return self._limit.is_within_with_affixes(start, end, self._get_prefix(start), "")

    def _create_budget(self) -> SizeBudget:
        return self._limit.create_budget(self._is_within_with_prefix, len(self._body_prefix))

    def _split_rows(self, lead_start: int) -> Iterator[Range]:
        """Yield a range for each row, or several for an oversized row. The first range includes the header."""
        text, rows = self._limit.text, self._rows
        if rows and self._can_attach_first_row(lead_start):
            yield from self._split_row(lead_start, rows[0][1], rows[0][0])
            rows = rows[1:]
        elif header_length := len(text[lead_start : self._body_start if rows else self._table.end].rstrip()):
            yield from self._split_row(lead_start, lead_start + header_length, self._table.start)
        for row_start, row_end in rows:
            yield from self._split_row(row_start, row_end, row_start)

    def _can_attach_first_row(self, lead_start: int) -> bool:
        """Return True if the first row fits with the header, or must be split anyway and the header is short."""
        limit, (row_start, row_end) = self._limit, self._rows[0]
        return limit.is_within(lead_start, row_end) or (
            not limit.is_within(row_start, row_end) and limit.is_within_half(limit.text[lead_start:row_start])
        )

    def _split_row(self, start: int, end: int, row_start: int) -> list[Range]:
        if self._limit.is_within(start, end):  # prefer a whole row without the prefix to a part with it
            return [(start, end)]
        unbreakable = find_unbreakable_ranges(self._limit.text, row_start, end, self._is_within_with_prefix)
        splitter = RecursiveSplitter(self._limit.text, self._create_budget(), row_start, unbreakable)
        return splitter.split_range(start, end, self._separators)

    def _build_chunk_range(self, start: int, end: int, name: str | None) -> ChunkRange:
        # A long row may leave no space for the titles, or even for the header.
        prefixes = self._get_prefix(start), self._repeated_header if start >= self._body_start else ""
        prefix = next((text for text in prefixes if self._limit.is_within_with_affixes(start, end, text, "")), "")
        first = bisect_right(self._rows, start, key=itemgetter(1))
        last = bisect_left(self._rows, (end, 0)) - 1
        row_numbers = (self._get_row_number(first), self._get_row_number(last)) if first <= last else (None, None)
        return ChunkRange(start, end, "table", prefix, table=TableFragment(name, self._columns, *row_numbers))

    def _get_row_number(self, index: int) -> int | None:
        """Return the source's number for a body row, or None if a rule removed rows and the numbers are unknown."""
        if not self._table.table or not (row_numbers := self._table.table.row_numbers):
            return index + 1
        return row_numbers[index] if len(row_numbers) == len(self._rows) else None
