"""Mask a string, or a whole document including its title, metadata, table names and removals."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from docweir.document import Document, Edit, Span, apply_edits
from docweir.document.edits import apply_text_edits
from docweir.document.markup import CELL_BAR
from docweir.document.metadata import Metadata, map_metadata
from docweir.document.table_header import parse_table_header, split_cells
from docweir.masking import credentials, international, secret_labels
from docweir.masking.detector import Detector
from docweir.masking.matches import SensitiveMatch
from docweir.masking.removals import find_split_values
from docweir.masking.secret_cells import (
    find_secret_in_cell,
    find_secrets_below_tiers,
    find_secrets_in_fields,
    is_key_value_pair,
)
from docweir.masking.secret_labels import classify_cell_label
from docweir.settings.mask import MaskSettings

MAX_ROW_CHARS = 10_000  # A cell that is further than this from the start of its row has no column name.
_FENCE_LINE = re.compile(r"(?m)^(?:```|~~~).*")


@cache
def get_masker(settings: MaskSettings) -> "Masker":
    """Return the cached `Masker` for `settings`."""
    return Masker(settings)


class Masker:
    """Replaces the sensitive values that `MaskSettings` selects. Use `get_masker` to share an instance."""

    def __init__(self, settings: MaskSettings) -> None:
        self._detector = Detector(settings)
        self.hint = self._detector.hint
        """A prefilter, valid in Python and Rust, that matches every unlabelled string to mask, or None."""
        self.secret_label_hint = secret_labels.HINT
        """A prefilter that matches every string for which `is_secret_label` is True."""

    def mask_text(self, text: str, label: str = "") -> str:
        """Mask a path, a message, or a cell in the column named `label`. The line count is preserved."""
        return self._mask_string(text, label, classify_cell_label(label), is_beside_label=False)

    def mask_metadata(self, metadata: Metadata, kinds_by_value: Mapping[str, str] | None = None) -> Metadata:
        """Mask the keys and values of `metadata`. A key is the label of its value, as a column name is."""

        def mask_value(text: str, key: str) -> str:
            matches = sorted(self._find_matches(text, kinds_by_value)) if kinds_by_value else []
            return self.mask_text(apply_text_edits(text, self._build_edits(matches)), key)

        masked: Metadata = map_metadata(metadata, mask_value)
        return masked

    def mask_row_value(self, text: str, row_label: str) -> str:
        """Mask a cell whose left neighbour contains `row_label`, as in a table of keys and values."""
        return self._mask_string(text, "", classify_cell_label(row_label), is_beside_label=True)

    def is_secret_label(self, label: str) -> bool:
        """Return True if `label` names a password or an API key."""
        return not self._detector.masked_kinds.isdisjoint(credentials.KINDS) and bool(classify_cell_label(label))

    def is_hint_sufficient(self, label: str) -> bool:
        """Return False if a column of this name can have cells to mask that `hint` does not match."""
        return not (self.is_secret_label(label) or international.is_number_label(label))

    def is_secret_pair(self, label: str, value: str) -> bool:
        """Return True if two adjacent column names are a label and its password."""
        return "password" in self._detector.masked_kinds and is_key_value_pair(label, value)

    def _mask_string(self, text: str, label: str, category: str | None, is_beside_label: bool) -> str:
        matches = self._detector.find_matches(text, False, {}, lambda _: label)
        if category:
            matches += self._detector.select_enabled(find_secret_in_cell(text, category, 0, is_beside_label))
        edits = [
            Edit(start, end, placeholder + "\n" * text.count("\n", start, end))
            for start, end, placeholder in self._build_edits(sorted(matches))
        ]
        return apply_text_edits(text, edits)

    def mask_document(self, document: Document) -> tuple[Document, dict[str, int]]:
        """Return the masked document, and the number of values of each kind in its text."""
        get_column = _create_column_lookup(document)
        field_matches = self._detector.select_enabled(find_secrets_in_fields(document))
        field_matches += self._detector.select_enabled(find_secrets_below_tiers(document))
        matches = self._detector.find_matches(document.text, True, {}, get_column) + field_matches
        # A value that a label identified once is also masked where it has no label, which takes a second pass.
        kinds_by_value = {
            match.value: match.kind
            for match in (*matches, *self._find_matches(document.title or "", {}))
            if match.kind in self._detector.contextual_kinds
        }
        if kinds_by_value:
            matches = self._detector.find_matches(document.text, True, kinds_by_value, get_column) + field_matches
        in_text, in_removals = find_split_values(document, lambda text: self._find_matches(text, kinds_by_value))
        matches = sorted(matches + in_text)
        edits = [part for edit in self._build_edits(matches) for part in _split_edit_by_block(document, edit)]
        if document.metadata:
            document = replace(document, metadata=self.mask_metadata(document.metadata, kinds_by_value))
        return apply_edits(self._mask_fields(document, kinds_by_value, in_removals), edits), _count_by_kind(matches)

    def _find_matches(self, text: str, kinds_by_value: Mapping[str, str]) -> list[SensitiveMatch]:
        return self._detector.find_matches(text, True, kinds_by_value, lambda _: "") if text else []

    def _mask_fields(
        self, document: Document, kinds_by_value: Mapping[str, str], in_removals: Mapping[int, list[SensitiveMatch]]
    ) -> Document:
        """Mask the title, the removals and the table names. `in_removals` has the fragments of split values."""

        def mask_field(text: str, fragments: Iterable[SensitiveMatch] = ()) -> str:
            matches = sorted([*self._find_matches(text, kinds_by_value), *fragments])
            return apply_text_edits(text, self._build_edits(matches))

        table_names = [span.table.name for span in document.spans if span.table and span.table.name]
        texts = [document.title or "", *table_names, *(removal.text for removal in document.removals)]
        if not in_removals and not self._detector.needs_masking(texts, kinds_by_value):
            return document
        removals = [
            replace(removal, text=mask_field(removal.text, in_removals.get(index, ())))
            for index, removal in enumerate(document.removals)
        ]
        spans = [
            replace(span, table=replace(span.table, name=mask_field(span.table.name)))
            if span.table and span.table.name
            else span
            for span in document.spans
        ]
        return replace(document, spans=spans, removals=removals, title=document.title and mask_field(document.title))

    def _build_edits(self, matches: list[SensitiveMatch]) -> list[Edit]:
        """Return an edit for each of the sorted `matches` whose kind is masked. Overlapping matches are merged."""
        edits: list[Edit] = []
        for start, end, kind, _ in matches:
            if kind not in self._detector.masked_kinds:
                continue
            if not edits or start >= edits[-1].end:
                edits.append(Edit(start, end, f"[{kind.upper()}]"))
            elif end > edits[-1].end:
                replacement = f"[{kind.upper()}]" if start == edits[-1].start else edits[-1].replacement
                edits[-1] = Edit(edits[-1].start, end, replacement)
        return edits


def _count_by_kind(matches: list[SensitiveMatch]) -> dict[str, int]:
    """Count the sorted `matches` by kind. Overlapping matches of one kind count once."""
    counts: Counter[str] = Counter()
    ends_by_kind: dict[str, int] = {}
    for start, end, kind, _ in matches:
        counts[kind] += start >= ends_by_kind.get(kind, 0)
        ends_by_kind[kind] = max(end, ends_by_kind.get(kind, 0))
    return dict(sorted(counts.items()))


def _split_edit_by_block(document: Document, edit: Edit) -> Iterator[Edit]:
    """Yield an edit for each block that `edit` overlaps, so that no blocks are merged and no code fence is lost."""
    if "\n" not in document.text[edit.start : edit.end]:
        separator_count = document.text.count(" | ", edit.start, edit.end)  # A form may have a cell for each digit.
        yield edit._replace(replacement=edit.replacement + " |" * separator_count)
        return
    for index in range(_find_span_index(document.spans, edit.start), len(document.spans)):
        span = document.spans[index]
        if span.start >= edit.end:
            break
        start, end = max(span.start, edit.start), min(span.end, edit.end)
        for fence in _FENCE_LINE.finditer(document.text, start, end) if span.kind == "code" else ():
            if fence.start() == span.start:
                start = fence.end() + 1
            elif fence.end() == span.end:
                end = fence.start() - 1
        if start < end:
            yield Edit(start, end, edit.replacement)


def _find_span_index(spans: list[Span], offset: int) -> int:
    return bisect_right(spans, offset, key=lambda span: span.end)


def _create_column_lookup(document: Document) -> Callable[[int], str]:
    """Return a function that maps an offset to the header of its table column, which labels the cells below it."""
    text, spans = document.text, document.spans
    headers_by_span: dict[int, list[str]] = {}

    def get_column(offset: int) -> str:
        index = _find_span_index(spans, offset)
        if index == len(spans) or spans[index].kind != "table" or text[spans[index].start] != "|":
            return ""
        table_start = spans[index].start
        row_start = text.rfind("\n", max(table_start, offset - MAX_ROW_CHARS), offset)
        if row_start < 0:
            return ""
        if index not in headers_by_span:
            header = parse_table_header(text, spans[index])
            headers_by_span[index] = (
                header.names if header else split_cells(text[table_start : text.index("\n", table_start)])
            )
        headers, column_index = headers_by_span[index], len(CELL_BAR.findall(text, row_start, offset)) - 1
        return headers[column_index] if 0 <= column_index < len(headers) else ""

    return get_column
