"""Find the stage at which a phrase was lost. Phrases are matched as `docweir eval` matches evidence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from docweir.cleaning import normalize
from docweir.document import Removal
from docweir.document.published import format_chunk_id
from docweir.document.status import Asset, FileStatus
from docweir.errors import ConfigError
from docweir.masking import get_masker
from docweir.operations.last_run import load_last_files
from docweir.retrieval.evaluation.causes import restore_text_by_rule
from docweir.retrieval.evaluation.matching import normalize_for_matching
from docweir.retrieval.queries import replace_surrogates
from docweir.stages.chunks.stage import load_chunks
from docweir.stages.context import RunContext
from docweir.stages.normalized_docs.stage import StoredText, load_texts
from docweir.stages.page_texts.stage import load_readings
from docweir.stages.page_texts.task import merge_parts
from docweir.stages.per_file import FileRow

MAX_QUOTE_CHARS = 120


class PhraseTrace(NamedTuple):
    """The last stage that had the phrase, or the one that lost it."""

    stage: str
    is_lost: bool
    explanation: str


def trace_phrase(phrase: str, row: FileRow, context: RunContext) -> PhraseTrace:
    """Follow `phrase` through the stored results of the file that `row` describes."""
    key = _require_match_key(phrase)
    if row["status"] == FileStatus.EXPANDED:
        raise ConfigError(f"{row['source']} is an archive: --find needs the path of one of its files")
    unpublished = PhraseTrace(row["stage"], True, f"the file is {row['status']}: {row['reason']}")
    if row["document_checksum"] is None:
        return unpublished
    document = next(load_texts(context, _to_frame(row, "document_recipe")))
    if key not in _to_match_key(document.text):
        return _find_in_removals(key, document) or _explain_absence(phrase, document, row, context)
    return _find_in_chunks(key, row, context) if row["status"] == FileStatus.PUBLISHED else unpublished


def find_files_with_phrase(phrase: str, context: RunContext) -> Iterator[FileRow]:
    """Yield each file that has `phrase` in its document or its removals or, if there is none, in its reading."""
    key = _require_match_key(phrase)
    files = load_last_files(context.data).drop_nulls("document_checksum").sort("file_hash", "source")
    documents = (
        [stored.text, *(text for _, text in restore_text_by_rule(stored.text, stored.removals))]
        for stored in load_texts(context, files)
    )
    readings = ([normalize(_get_reading_text(parts))] for parts in load_readings(context, files))
    for texts_by_file in (documents, readings):
        is_found = False
        for row, texts in zip(files.iter_rows(named=True), texts_by_file, strict=True):
            if normalize_for_matching(texts).str.contains(key, literal=True).any():
                is_found = True
                yield row
        if is_found:
            return


def _require_match_key(phrase: str) -> str:
    if not (key := _to_match_key(phrase)):
        raise ConfigError("--find needs a phrase with letters or digits in it")
    return key


def _get_reading_text(stored_parts: Sequence[bytes]) -> str:
    return "\n".join(block.text for page in merge_parts(stored_parts).pages for block in page.blocks)


def _find_in_chunks(key: str, row: FileRow, context: RunContext) -> PhraseTrace:
    chunks = next(load_chunks(context, _to_frame(row, "chunk_recipe")))
    indices = (
        normalize_for_matching([chunk.text for chunk in chunks]).str.contains(key, literal=True).arg_true().to_list()
    )
    dropped_indices = row["repeated_chunks"] or () if context.settings.dedup.drop_repeated_chunks else ()
    if chunk_ids := [format_chunk_id(row["doc_id"], index + 1) for index in indices if index not in dropped_indices]:
        return PhraseTrace(Asset.CHUNKS, False, f"it is in {', '.join(chunk_ids)}")
    if indices:
        return PhraseTrace(Asset.CHUNKS, True, "its chunk repeats an earlier one, so drop_repeated_chunks removed it")
    return PhraseTrace(Asset.CHUNKS, False, "it is in the document, but no one chunk contains all of it")


def _find_in_removals(key: str, document: StoredText) -> PhraseTrace | None:
    for rule, text in restore_text_by_rule(document.text, document.removals):
        if key in _to_match_key(text):
            removals = [removal for removal in document.removals if removal.rule == rule]
            return PhraseTrace(Asset.NORMALIZED_DOCS, True, f"the rule {rule} removed {_quote_removal(key, removals)}")
    return None


def _quote_removal(key: str, removals: list[Removal]) -> str:
    """Quote the removal that contains the phrase, or else the longest one that is part of it."""
    keyed_removals = ((_to_match_key(removal.text), removal) for removal in removals)
    for removal_key, removal in sorted(keyed_removals, key=lambda pair: -min(len(pair[0]), len(key))):
        if removal_key and (key in removal_key or removal_key in key):
            page = f" on page {removal.page}" if removal.page else ""
            return f"{removal.text.strip()[:MAX_QUOTE_CHARS]!r}{page}"
    return "some of it"


def _explain_absence(phrase: str, document: StoredText, row: FileRow, context: RunContext) -> PhraseTrace:
    """Explain a phrase that is neither in the document nor in a removal."""
    stored_parts = next(load_readings(context, _to_frame(row, "read_recipe", "parts")))
    was_read = _to_match_key(phrase) in _to_match_key(_get_reading_text(stored_parts))
    # A reading has no text from OCR, so for a scan only the placeholder shows that the phrase was masked.
    has_placeholder = _to_match_key(get_masker(context.settings.mask).mask_text(phrase)) in _to_match_key(document.text)
    if (was_read and row["masked"]) or (row["ocr_pages"] and has_placeholder):
        return PhraseTrace(
            Asset.NORMALIZED_DOCS, True, "it was read and no rule removed it, so masking replaced some of it"
        )
    if was_read:
        return PhraseTrace(Asset.NORMALIZED_DOCS, True, "it was read and no rule removed it, but layout changed it")
    note = f"; {row['note']}" if row["note"] else ""
    if row["ocr_pages"]:
        return PhraseTrace(Asset.OCR_TEXTS, True, f"neither the reader nor OCR found it{note}")
    return PhraseTrace(Asset.PAGE_TEXTS, True, f"the reader did not find it in the file{note}")


def _to_frame(row: FileRow, *columns: str) -> pl.DataFrame:
    return pl.DataFrame([{column: row[column] for column in ("file_hash", *columns)}])


def _to_match_key(text: str) -> str:
    """Return the letters and digits. It normalizes first, since phrases, readings and some removals are raw."""
    return str(normalize_for_matching([normalize(replace_surrogates(text))]).item())
