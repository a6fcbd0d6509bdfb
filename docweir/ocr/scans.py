"""Merging of recognised pages, and of the user's review verdicts, into a `Reading`."""

from collections.abc import Mapping
from itertools import groupby
from statistics import median
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from docweir.document import Block, Page, Reading, Removal
from docweir.document.recognised import RecognisedPage
from docweir.layout import apply_document_layout
from docweir.ocr.upright_pages import UprightPage, build_upright_pages, estimate_scale, unify_font_sizes
from docweir.ocr.watermarks import list_watermark_removals, separate_stamped_addresses
from docweir.settings.model import Settings

# Below this, a line is far more often a stamp, a signature or part of a photograph than correctly recognised text.
MIN_LINE_CONFIDENCE = 0.5
LOW_CONFIDENCE_LINES_RULE = "drop_unsure_lines"
# A PDF whose font size is off by a factor outside this range was created from pixels: its page size is arbitrary.
MIN_PLAUSIBLE_SCALE, MAX_PLAUSIBLE_SCALE = 0.5, 2.0


class PageVerdict(Protocol):
    """The user's decision on one page of the review list."""

    @property
    def verdict(self) -> str:
        """One of "accept", "reject" and "correct"."""

    @property
    def text(self) -> str | None:
        """The Markdown of a correction."""


class ScanMergeResult(NamedTuple):
    """A reading with its recognised pages, and the pages that were withheld from it."""

    reading: Reading  # after layout analysis; pages that still need OCR keep their status
    review_confidences: dict[int, float]  # by page number, for the pages that await review
    rejected_pages: list[int]


def merge_recognised_pages(
    reading: Reading,
    recognised_pages: Mapping[int, RecognisedPage],
    verdicts: Mapping[int, PageVerdict],
    settings: Settings,
) -> ScanMergeResult:
    """Insert the recognised text into `reading`, apply the verdicts, and run layout analysis on the whole document.

    Both mappings are keyed by page number. A page below `ocr.min_confidence` is withheld until it has a verdict.
    """
    review_confidences = {
        number: confidence
        for number, page in sorted(recognised_pages.items())
        if (confidence := page.confidence) is not None and confidence < settings.ocr.min_confidence
        if number not in verdicts
    }
    accepted_pages, removals = {}, list(reading.removals)
    for number, page in recognised_pages.items():
        if number not in review_confidences and (number not in verdicts or verdicts[number].verdict == "accept"):
            accepted_pages[number], dropped_texts = filter_lines_by_confidence(
                page, 0 if number in verdicts else MIN_LINE_CONFIDENCE
            )
            removals += [Removal(LOW_CONFIDENCE_LINES_RULE, text, number) for text in dropped_texts]
    accepted_pages = separate_stamped_addresses(accepted_pages)
    removals += [
        removal for number, page in accepted_pages.items() for removal in list_watermark_removals(page, number)
    ]
    pages = [_resolve_page(page, recognised_pages, verdicts, review_confidences) for page in reading.pages]
    upright_pages = _lay_out_pages({number: page for number, page in accepted_pages.items() if page.lines}, pages)
    arranged = _arrange_document(replace(reading, pages=pages, removals=removals), upright_pages, settings)
    page_numbers = {page.number for page in pages}
    rejected_pages = [number for number in verdicts if verdicts[number].verdict == "reject" and number in page_numbers]
    return ScanMergeResult(arranged, review_confidences, rejected_pages)


def filter_lines_by_confidence(
    page: RecognisedPage, min_confidence: float = MIN_LINE_CONFIDENCE
) -> tuple[RecognisedPage, list[str]]:
    """Return the page without its empty lines and those below `min_confidence`, and the texts of the latter."""
    kept_lines = [line for line in page.lines if line.text and line.confidence >= min_confidence]
    dropped_texts = [line.text for line in page.lines if line.text and line.confidence < min_confidence]
    return replace(page, lines=kept_lines), dropped_texts


def _resolve_page(
    page: Page,
    recognised_pages: Mapping[int, RecognisedPage],
    verdicts: Mapping[int, PageVerdict],
    review_confidences: Mapping[int, float],
) -> Page:
    """Return the page with its final status, and with its blocks replaced if it is corrected or withheld."""
    verdict = verdicts.get(page.number or 0)
    if verdict and verdict.verdict == "correct":
        box = page.size and (0, 0, *page.size)
        return replace(page, blocks=[Block("markdown", verdict.text or "", box=box)], status="text")
    if page.number in review_confidences or (verdict and verdict.verdict == "reject"):
        return replace(page, blocks=[], status="text")
    # A garbled page has text. If OCR detected none, its fonts could not be rendered, and the page remains unread.
    if (recognised := recognised_pages.get(page.number or 0)) and (recognised.lines or page.status == "scanned"):
        return replace(page, status="text")
    return page


def _lay_out_pages(
    recognised_pages: Mapping[int, RecognisedPage], pages: list[Page]
) -> dict[int | None, list[UprightPage]]:
    """Map each page number to its upright page, or to two if it is a spread."""
    if not recognised_pages:
        return {}
    widths = {page.number: page.size[0] for page in pages if page.size}
    # Points per pixel according to the page size. It is 1 for an image file.
    scales = {number: widths[number] / page.rotation.displayed_size[0] for number, page in recognised_pages.items()}
    # One correction applies to the whole file, so that a page in a large font stays larger than the others.
    correction = median(
        ratio
        for number, page in recognised_pages.items()
        for ratio in [estimate_scale(page.lines) / scales[number]] * len(page.lines)
    )
    if MIN_PLAUSIBLE_SCALE < correction < MAX_PLAUSIBLE_SCALE and any(scale != 1 for scale in scales.values()):
        correction = 1
    upright_pages = [
        upright
        for number, page in recognised_pages.items()
        for upright in build_upright_pages(page, number, scales[number] * correction)
    ]
    groups = groupby(unify_font_sizes(upright_pages), lambda upright: upright.page.number)
    return {number: list(group) for number, group in groups}


def _arrange_document(
    reading: Reading, upright_pages: Mapping[int | None, list[UprightPage]], settings: Settings
) -> Reading:
    """Run document-level layout analysis on the upright pages, then map their blocks back to the displayed pages."""
    groups = [[upright.page for upright in upright_pages.get(page.number, ())] or [page] for page in reading.pages]
    arranged = apply_document_layout(replace(reading, pages=[page for group in groups for page in group]), settings)
    arranged_pages, pages = iter(arranged.pages), []
    for page in reading.pages:
        if page.number in upright_pages and page.size:
            blocks = [
                upright.to_displayed_block(block, page.size[0])
                for upright in upright_pages[page.number]
                for block in next(arranged_pages).blocks
            ]
            pages.append(replace(page, blocks=blocks))
        else:
            pages.append(next(arranged_pages))
    return replace(arranged, pages=pages)
