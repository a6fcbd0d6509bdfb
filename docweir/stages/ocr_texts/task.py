"""Recognise one page, or list or read the images of one document, in a worker.

The imaging libraries are imported on first use, because most runs need none of them.
"""

from typing import NamedTuple

from msgspec import Struct

from docweir.document.recognised import RecognisedPage
from docweir.images.model import ImageReference, ImageText
from docweir.images.selection import list_image_references
from docweir.settings.model import Settings
from docweir.sources.scanned_file import InputFile, open_verified
from docweir.stages.page_texts.task import merge_parts

# Stored OCR results are keyed by this number and not by the source code, so that a refactoring does not repeat hours
# of recognition. Increment it, and say so in CHANGELOG.md, when a change alters what a task here returns.
OCR_VERSION = 2


class OcrCounts(Struct):
    """The columns of a row of `ocr_texts`."""

    lines: int
    confidence: float | None
    degrees: float | None  # by which the image was rotated anticlockwise


class ImageListCounts(Struct):
    """What planning needs to know about each image of a document."""

    keys: list[str]
    kinds: list[str]
    links: list[str]  # empty for an embedded image


class OcrBudget(NamedTuple):
    """The resources that one OCR task may use."""

    thread_count: int
    keeps_models: bool  # False if more workers exist than may have the models in memory


def recognise_page(
    file: InputFile, page_number: int, settings: Settings, budget: OcrBudget
) -> tuple[OcrCounts, RecognisedPage]:
    """Render one page at `ocr.dpi`, and return its text lines."""
    from docweir.file_formats.rendering import render_page_image
    from docweir.ocr.page import recognise_image

    with open_verified(file) as source:
        page = recognise_image(
            render_page_image(source, page_number, settings, settings.ocr.dpi), settings, budget.thread_count
        )
    _release_models(budget)
    return _count_lines(page), page


def list_images(stored_parts: list[bytes], settings: Settings) -> tuple[ImageListCounts, list[ImageReference]]:
    """Return the images to read in a document. A scanned page has none: it is recognised whole."""
    images = list_image_references(merge_parts(stored_parts), settings)
    links = ["" if image.kind == "embedded" else image.address for image in images]
    return ImageListCounts([image.key for image in images], [image.kind for image in images], links), images


def read_image_text(
    file: InputFile, image: ImageReference, needs_caption: bool, settings: Settings, budget: OcrBudget
) -> tuple[OcrCounts, ImageText]:
    """Return an image's text and caption. `file` is the document or, for a local link, the linked file."""
    from docweir.images.captions import generate_caption
    from docweir.images.pixels import load_image
    from docweir.ocr.page import is_blank, recognise_image
    from docweir.ocr.text_presence import may_contain_text

    with open_verified(file) as source:
        pixels = load_image(image, source, settings)
    # The figures of a PDF were selected by their stored resolution, which differs from the rendered one.
    if (not image.placements and min(pixels.size) < settings.pictures.min_pixels) or is_blank(pixels):
        return _count_lines(None), ImageText()
    # The caption is requested first, as it is likelier to fail.
    caption = generate_caption(pixels, settings.pictures) if needs_caption else None
    is_recognised = settings.ocr.is_active and (
        settings.pictures.enabled or may_contain_text(pixels, settings, budget.thread_count)
    )
    page = recognise_image(pixels, settings, budget.thread_count) if is_recognised else None
    _release_models(budget)
    return _count_lines(page), ImageText(image.placements, page, caption)


def _release_models(budget: OcrBudget) -> None:
    if not budget.keeps_models:
        from docweir.ocr.rapid.models import unload_models

        unload_models()


def _count_lines(page: RecognisedPage | None) -> OcrCounts:
    return OcrCounts(len(page.lines), page.confidence, page.rotation.degrees) if page else OcrCounts(0, None, None)
