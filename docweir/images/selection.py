"""Selection of the images of a document that are read, or that a note lists if OCR is off."""

from collections import defaultdict
from contextlib import suppress

from msgspec.structs import replace

from docweir.document import Box, Figure, Reading
from docweir.document.boxes import measure_area
from docweir.document.image_markers import (
    ARCHIVE_MEMBER_PREFIX,
    MIN_TEXT_IMAGE_BYTES,
    format_image_digest,
    identify_embedded_image,
)
from docweir.errors import FileError
from docweir.file_formats.archives import open_archive
from docweir.file_formats.source import Source
from docweir.images.links import has_markdown_data_url, insert_image_markers, list_marked_images
from docweir.images.model import ImagePlacement, ImageReference, is_repeated
from docweir.settings.model import Settings

# By default, a figure of a PDF below either size is a logo, an icon or a decoration.
MIN_FIGURE_SIDE = 16  # points
MIN_FIGURE_AREA = 6000  # square points, such as 4 by 2 cm, or one line across half of a page


def resolve_member_digests(reading: Reading, source: Source, settings: Settings) -> Reading:
    """Replace each archive member's address in `reading.figures` with its digest, and omit the small members."""
    if not any(figure.digest.startswith(ARCHIVE_MEMBER_PREFIX) for figure in reading.figures):
        return reading
    digests: dict[str, str] = {}
    with suppress(FileError), open_archive(source, settings) as archive:
        for member in archive.infolist():
            if member.file_size >= MIN_TEXT_IMAGE_BYTES:
                digests[ARCHIVE_MEMBER_PREFIX + member.filename] = format_image_digest(member.file_size, member.CRC)
    figures = [replace(figure, digest=digests.get(figure.digest, figure.digest)) for figure in reading.figures]
    return replace(reading, figures=[each for each in figures if not each.digest.startswith(ARCHIVE_MEMBER_PREFIX)])


def has_embedded_images(reading: Reading) -> bool:
    """Return False if `reading` has no image that is recognised by default. The result depends on no setting."""
    return any(map(_has_content_size, reading.figures)) or has_markdown_data_url(reading)


def list_image_references(reading: Reading, settings: Settings) -> list[ImageReference]:
    """List the images to read, in document order."""
    if references := [reference for reference, _ in select_pdf_figures(reading, settings)]:
        return references
    return list_marked_images(insert_image_markers(reading, settings.image_mode))


def select_pdf_figures(reading: Reading, settings: Settings) -> list[tuple[ImageReference, Figure]]:
    """Return the figures to read, each with its reference. A letterhead or a background is read only once."""
    copies: dict[tuple[object, Box], list[tuple[ImagePlacement, Figure]]] = defaultdict(list)
    for figure in reading.figures:
        is_large = settings.pictures.enabled or _has_content_size(figure)
        has_pixels = figure.short_side_pixels is None or figure.short_side_pixels >= settings.pictures.min_pixels
        if figure.page and figure.box and is_large and has_pixels:
            copies[figure.digest or figure.page, figure.box].append((ImagePlacement(figure.page, figure.box), figure))
    selected = [
        copy
        for group in copies.values()
        for copy in (group[:1] if is_repeated(len(group), len(reading.pages)) else group)
    ]
    selected.sort(key=lambda copy: copy[0].page)
    return [(ImageReference("", (placement,)), figure) for placement, figure in selected]


def list_unread_figures(reading: Reading, settings: Settings) -> list[Figure]:
    """List the embedded images that may contain text, for a document that is read without OCR."""
    figures = [figure for _, figure in select_pdf_figures(reading, settings) if _has_content_size(figure)]
    figures += {figure.digest: figure for figure in reversed(reading.figures) if not figure.box}.values()
    if has_markdown_data_url(reading):
        addresses = (image.address for image in list_marked_images(insert_image_markers(reading, "embedded")))
        figures += map(Figure, filter(None, map(identify_embedded_image, addresses)))
    return figures


def _has_content_size(figure: Figure) -> bool:
    if not figure.box:
        return True
    left, top, right, bottom = figure.box
    return min(right - left, bottom - top) >= MIN_FIGURE_SIDE and measure_area(figure.box) >= MIN_FIGURE_AREA
