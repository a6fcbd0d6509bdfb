"""Lay out, clean and mask one document in a worker."""

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from docweir.chunking import convert_rows_to_fields
from docweir.cleaning import clean_document
from docweir.cleaning.hidden_markup import remove_hidden_markup
from docweir.cleaning.invalid_characters import count_garbled_chars, count_invalid_chars
from docweir.dedup import compute_signature
from docweir.document import Document, Reading, Removal, compose_document
from docweir.document.code_points import is_in_range, select_visible, to_code_points
from docweir.document.hidden import HIDDEN_CONTENT_RULES
from docweir.document.metadata import encode_metadata
from docweir.masking import get_masker
from docweir.settings.model import Settings
from docweir.stages.normalized_docs.ocr_merge import OcrResults, merge_ocr_results
from docweir.stages.page_texts.task import merge_parts
from docweir.text.scripts import FIRST_HAN, LAST_HAN

MAX_EXAMPLE_CHARS = 80

_decode_ocr_results = msgspec.json.Decoder(OcrResults).decode


class NormalizeCounts(Struct):
    """The columns of a row of `normalized_docs`."""

    title: str | None
    chars: int  # without white space
    cjk_chars: int
    garbage_chars: int
    garbled_chars: int  # those of `garbage_chars` that indicate a wrong encoding or font
    garbage_page: int | None  # the first that has any
    empty_pages: list[int]
    unread_pages: list[int]  # They need OCR, and have no text from it.
    review_pages: list[int]  # withheld for their low confidence
    review_confidences: list[float]
    rejected_pages: list[int]
    notes: list[str]
    text_digest: str | None
    bands: bytes | None
    removed: str | None  # a JSON list of RemovalSummary
    masked: str | None  # a JSON list of `kind` and `count`
    own_metadata: str | None  # a JSON object


class RemovalSummary(Struct):
    """What one rule removed from one document."""

    rule: str
    count: int
    chars: int
    example: str  # empty for hidden content


def normalize_document(
    stored_parts: list[bytes], ocr_json: bytes | None, settings: Settings
) -> tuple[NormalizeCounts, Document]:
    """Turn a file's stored reading and its OcrResults, both as JSON, into one cleaned and masked document."""
    ocr_results = _decode_ocr_results(ocr_json) if ocr_json else OcrResults()
    merged = merge_ocr_results(merge_parts(stored_parts), ocr_results, settings)
    reading, review_confidences, rejected_pages, omissions_digest = merged
    if rejected_pages:  # A release quotes removals, and must have no text of a rejected page.
        reading = replace(reading, removals=[each for each in reading.removals if each.page not in rejected_pages])
    cleaned = _clean_reading(reading, settings)
    masker = get_masker(settings.mask)
    document, masked_counts = masker.mask_document(cleaned)

    text, code_points = document.text, to_code_points(document.text)
    garbage_count = count_invalid_chars(text, code_points)
    garbage_pages = (each.page for each in document.locations if count_invalid_chars(text[each.start : each.end]))
    code_points = select_visible(code_points)
    # The signature is of the text before masking. Otherwise, orders to different accounts would be merged.
    signature = compute_signature(cleaned.text, code_points if cleaned.text == text else None)
    counts = NormalizeCounts(
        title=document.title,
        chars=len(code_points),
        cjk_chars=0 if text.isascii() else int(np.count_nonzero(is_in_range(code_points, FIRST_HAN, LAST_HAN))),
        garbage_chars=garbage_count,
        garbled_chars=count_garbled_chars(text, len(code_points)) if garbage_count else 0,
        garbage_page=next(garbage_pages, None) if garbage_count else None,
        empty_pages=[
            page.number
            for page in reading.pages
            if page.number and not page.blocks and page.number not in rejected_pages
        ],
        unread_pages=reading.pages_needing_ocr,
        review_pages=list(review_confidences),
        review_confidences=list(review_confidences.values()),
        rejected_pages=rejected_pages,
        notes=[masker.mask_text(note) for note in reading.notes],
        text_digest=signature.digest + omissions_digest if signature.digest and omissions_digest else None,
        bands=signature.bands,
        removed=_encode_list(_summarize_removals(document.removals)),
        masked=_encode_list([{"kind": kind, "count": count} for kind, count in masked_counts.items()]),
        own_metadata=encode_metadata(document.metadata),
    )
    return counts, document


def _clean_reading(reading: Reading, settings: Settings) -> Document:
    document = remove_hidden_markup(compose_document(reading), publish_hidden=settings.read.publish_hidden)
    document = clean_document(document, settings.clean)
    return convert_rows_to_fields(document) if settings.chunk.table_rows == "fields" else document


def _summarize_removals(removals: list[Removal]) -> list[RemovalSummary]:
    summaries: dict[str, RemovalSummary] = {}
    for removal in removals:
        if removal.rule not in summaries:
            example = "" if removal.rule in HIDDEN_CONTENT_RULES else removal.text.strip()[:MAX_EXAMPLE_CHARS]
            summaries[removal.rule] = RemovalSummary(removal.rule, 0, 0, example)
        summaries[removal.rule].count += 1
        summaries[removal.rule].chars += len(removal.text)
    return list(summaries.values())


def _encode_list(items: list[RemovalSummary] | list[dict[str, object]]) -> str | None:
    return msgspec.json.encode(items).decode() if items else None
