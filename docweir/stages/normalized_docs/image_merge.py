"""Insert the text of a document's images into its reading, and describe the images whose text is missing."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from docweir.document import Block, Figure, Page, Reading, Removal
from docweir.images.insertion import has_image_markers, insert_pdf_image_blocks, replace_image_markers
from docweir.images.links import insert_image_markers
from docweir.images.model import ImagePlacement, ImageText, is_repeated
from docweir.images.selection import list_unread_figures, select_pdf_figures
from docweir.ocr.watermarks import list_watermark_removals
from docweir.settings.model import Settings
from docweir.stages.normalized_docs.image_blocks import build_image_blocks

LOW_CONFIDENCE_IMAGE_RULE = "drop_unsure_pictures"
IMAGE_FRAGMENT_RULE = "drop_picture_fragments"
REPEATED_IMAGE_TEXT_RULE = "strip_repeated_picture_text"
MAX_LISTED_PAGES = 20
MIN_NOTED_CHARS = 20  # An image with less low-confidence text has lost only a label or noise, and gets no note.
MAX_BANNER_MARGIN_RATIO = 0.12  # of the page's height; repeated text further from the edge is a label or a value
POSITION_TOLERANCE = 5  # points

Insertion = tuple[ImagePlacement, list[Block]]


class ImageMergeResult(NamedTuple):
    """A reading with the text of its images, and what that text lacks."""

    reading: Reading
    notes: list[str]
    # Digests of the images that were not read, and the omitted lines of the others. Two files with equal text are
    # duplicates only if these are equal too. An empty string represents content that is unknown.
    omitted_content: list[str]


def merge_image_texts(
    reading: Reading, images: Mapping[str, ImageText | str], replaced_pages: Collection[int], settings: Settings
) -> ImageMergeResult:
    """Insert `images`, which has a result or an error for each key, except on the pages that a verdict replaced."""
    if settings.image_mode == "ignore":
        return ImageMergeResult(reading, [], [])
    notes = [f"pictures not read ({count}): {reason}" for reason, count in _count_errors(images).items()]
    omitted_content = [figure.digest for figure in reading.figures] if notes else []
    if not settings.ocr.is_active and (figures := list_unread_figures(reading, settings)):
        figures = [figure for figure in figures if figure.page not in replaced_pages]
        notes += _describe_unread_figures(figures, settings)
        omitted_content += [figure.digest for figure in figures]
    if not images and (settings.image_mode == "list" or not (reading.figures or has_image_markers(reading))):
        return ImageMergeResult(reading, notes, omitted_content)

    pdf_figures = {reference.key: figure for reference, figure in select_pdf_figures(reading, settings)}
    blocks_by_key, insertions, removals, noted_pages = {}, [], [], []
    for key, image in images.items():
        page_number = pdf_figures[key].page if key in pdf_figures else None
        if isinstance(image, str) or page_number in replaced_pages:
            continue
        blocks_by_key[key], dropped_lines, fragments = build_image_blocks(image, pdf_figures.get(key), settings)
        insertions += [(placement, blocks_by_key[key]) for placement in image.placements]
        removals += [Removal(LOW_CONFIDENCE_IMAGE_RULE, line, page_number) for line in dropped_lines]
        removals += [Removal(IMAGE_FRAGMENT_RULE, text, page_number) for text in fragments]
        removals += list_watermark_removals(image.recognised, page_number) if image.recognised else ()
        if sum(map(len, dropped_lines)) >= MIN_NOTED_CHARS:
            omitted_content += dropped_lines
            if not (image.recognised and image.recognised.has_unreadable_line):  # That has a note of its own.
                noted_pages.append(page_number)
    if noted_pages:
        notes.append(f"pictures with text omitted for low OCR confidence ({len(noted_pages)}){_locate(noted_pages)}")
    insertions, banner_removals = _remove_repeated_blocks(insertions, reading.pages)
    reading = replace(reading, removals=[*reading.removals, *removals, *banner_removals])
    reading = replace_image_markers(insert_image_markers(reading, settings.image_mode), blocks_by_key)
    if reading.figures and not pdf_figures and not any(page.blocks for page in reading.pages):
        notes.append(f"the file has no text, only images ({len(reading.figures)})")
    return ImageMergeResult(insert_pdf_image_blocks(reading, insertions), notes, omitted_content)


def _count_errors(images: Mapping[str, ImageText | str]) -> Counter[str]:
    return Counter(image for image in images.values() if isinstance(image, str))


def _remove_repeated_blocks(insertions: list[Insertion], pages: list[Page]) -> tuple[list[Insertion], list[Removal]]:
    """Keep only the first copy of a text that many pages have at one position near their top or bottom edge.

    This covers the banners that `select_pdf_figures` cannot detect, because they are part of figures that differ.
    """

    def identify_block(block: Block, page_number: int) -> tuple[object, ...] | None:
        if block.kind != "paragraph" or not block.box or not (size := pages[page_number - 1].size):
            return None
        if min(block.box[3], size[1] - block.box[1]) > MAX_BANNER_MARGIN_RATIO * size[1]:
            return None
        return block.text, *(round(side / POSITION_TOLERANCE) for side in block.box[:2])

    counts = Counter(identify_block(block, placement.page) for placement, blocks in insertions for block in blocks)
    inserted, kept, removals = set(), [], []
    for placement, blocks in insertions:
        kept_blocks = []
        for block in blocks:
            identity = identify_block(block, placement.page)
            if identity and identity in inserted and is_repeated(counts[identity], len(pages)):
                removals.append(Removal(REPEATED_IMAGE_TEXT_RULE, block.text, placement.page))
            else:
                kept_blocks.append(block)
            inserted.add(identity)
        if kept_blocks:
            kept.append((placement, kept_blocks))
    return kept, removals


def _describe_unread_figures(figures: list[Figure], settings: Settings) -> Iterator[str]:
    if figures:
        location = _locate(figure.page for figure in figures)
        hint = settings.ocr.activation_hint
        yield f"pictures that may contain text ({len(figures)}){location}: not read without OCR ({hint})"


def _locate(page_numbers: Iterable[int | None]) -> str:
    """Return ` on page 2` or ` on pages 2, 5 and 30 more`, or an empty string for a format without pages."""
    if not (numbers := sorted(set(filter(None, page_numbers)))):
        return ""
    remainder = f" and {len(numbers) - MAX_LISTED_PAGES} more" if numbers[MAX_LISTED_PAGES:] else ""
    return f" on {'pages' if numbers[1:] else 'page'} {', '.join(map(str, numbers[:MAX_LISTED_PAGES]))}{remainder}"
