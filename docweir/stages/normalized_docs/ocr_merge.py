"""Merge OCR results and review verdicts into a reading, and lay out its pages."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from docweir.document import Reading
from docweir.document.recognised import RecognisedPage
from docweir.images.model import ImageText
from docweir.layout import apply_document_layout
from docweir.ocr.scans import merge_recognised_pages
from docweir.settings.model import Settings
from docweir.stages.normalized_docs.image_merge import merge_image_texts
from docweir.storage.decisions import Verdict
from docweir.utils.hashing import compute_digest

UNREADABLE_TEXT = "text that the OCR engine cannot read, possibly in an unsupported script"


class OcrResults(Struct, frozen=True):
    """The OCR results and verdicts of one document. A string instead of a result is the reason why there is none."""

    pages: dict[int, RecognisedPage | str] = {}  # by page number
    images: dict[str, ImageText | str] = {}  # by key
    verdicts: dict[int, Verdict] = {}  # by page number


class MergedReading(NamedTuple):
    """A reading that is ready for cleaning, and the pages that it omits."""

    reading: Reading
    review_confidences: dict[int, float]  # of the pages that await review, by page number
    rejected_pages: list[int]
    omissions_digest: str | None  # of what its text lacks; None if that is unknown, so that it has no duplicates


def merge_ocr_results(reading: Reading, results: OcrResults, settings: Settings) -> MergedReading:
    """Insert the recognised text and corrections, and apply the layout rules that need the whole document."""
    review_confidences: dict[int, float] = {}
    rejected_pages: list[int] = []
    if results.pages or results.verdicts:
        recognised_pages = {number: page for number, page in results.pages.items() if not isinstance(page, str)}
        reading, review_confidences, rejected_pages = merge_recognised_pages(
            reading, recognised_pages, results.verdicts, settings
        )
    elif any(page.size for page in reading.pages):
        reading = apply_document_layout(reading, settings)
    replaced_pages = {number for number, verdict in results.verdicts.items() if verdict.verdict != "accept"}
    reading, image_notes, omitted_content = merge_image_texts(reading, results.images, replaced_pages, settings)
    notes = [*reading.notes, *_describe_failures(results), *_describe_unreadable_text(results)]
    # Two files that were read only in part may differ although their texts are equal. The notes on images are not
    # compared, because they have page numbers, which differ between two exports of one document.
    is_comparable = not (reading.pages_needing_ocr or review_confidences) and all(omitted_content)
    omissions_digest = compute_digest(notes, sorted(set(omitted_content))) if is_comparable else None
    reading = replace(reading, notes=[*notes, *image_notes])
    return MergedReading(reading, review_confidences, rejected_pages, omissions_digest)


def _describe_failures(results: OcrResults) -> Iterator[str]:
    """Yield one note for each distinct reason why pages were not read."""
    pages_by_reason = defaultdict(list)
    for number, page in sorted(results.pages.items()):
        if isinstance(page, str) and number not in results.verdicts:
            pages_by_reason[page].append(number)
    for reason, numbers in pages_by_reason.items():
        yield f"OCR failed on {_format_pages(numbers)}: {reason}"


def _describe_unreadable_text(results: OcrResults) -> Iterator[str]:
    """Yield one note for the unreviewed pages that have an unreadable line, and one for such images."""
    page_numbers = [
        number
        for number, page in sorted(results.pages.items())
        if not isinstance(page, str) and page.has_unreadable_line and number not in results.verdicts
    ]
    if page_numbers:
        yield f"on {_format_pages(page_numbers)}: {UNREADABLE_TEXT}"
    pages = (image.recognised for image in results.images.values() if not isinstance(image, str))
    if image_count := sum(page.has_unreadable_line for page in pages if page):
        yield f"in pictures ({image_count}): {UNREADABLE_TEXT}"


def _format_pages(numbers: list[int]) -> str:
    return f"page {numbers[0]} and {len(numbers) - 1} more" if numbers[1:] else f"page {numbers[0]}"
