"""Loading of an image's pixels from a PDF, an archive, a data URL, a local file or a remote server."""

import base64
import zipfile
import zlib

from PIL import Image

from docweir.document.image_markers import ARCHIVE_MEMBER_PREFIX, NO_CROP, Crop
from docweir.errors import FileError, LimitError
from docweir.file_formats import image_files
from docweir.file_formats.archives import open_archive
from docweir.file_formats.source import Source
from docweir.images import pdf_images
from docweir.images.fetching import fetch_url
from docweir.images.model import ImageReference
from docweir.settings.model import Settings


def load_image(reference: ImageReference, source: Source, settings: Settings) -> Image.Image:
    """Load the displayed part of the image as RGB. `source` is the document or, for a local link, the linked file."""
    if reference.placements:
        return pdf_images.render_pdf_figure(source, reference.placements[0], settings)
    max_bytes = int(settings.pictures.max_mb * 1e6)
    data = _read_image_bytes(reference, source, max_bytes + 1, settings)
    if len(data) > max_bytes:
        raise LimitError("pictures.max_mb", settings.pictures.max_mb, "the image file is too large")
    image = image_files.decode_page(Source(data, ""), 1, settings)
    return image if reference.crop == NO_CROP else _crop_image(image, reference.crop)


def _crop_image(image: Image.Image, crop: Crop) -> Image.Image:
    """Return the part of `image` that `crop` leaves, which is at least one pixel."""
    left, top, right, bottom = (
        round(ratio * side) if 0 <= ratio <= 1 else side for ratio, side in zip(crop, image.size * 2, strict=True)
    )
    return image.crop((left, top, max(left + 1, image.width - right), max(top + 1, image.height - bottom)))


def _read_image_bytes(reference: ImageReference, source: Source, max_bytes: int, settings: Settings) -> bytes:
    if reference.kind == "remote":
        return fetch_url(reference.address, max_bytes)
    if reference.kind == "local":
        with source.open() as stream:
            return stream.read(max_bytes)
    if reference.address.startswith(ARCHIVE_MEMBER_PREFIX):
        return _read_archive_member(source, reference.address.removeprefix(ARCHIVE_MEMBER_PREFIX), max_bytes, settings)
    try:
        return base64.b64decode(reference.address.partition(";base64,")[2] + "==")
    except ValueError as error:
        raise FileError("the image's base64 data is damaged") from error


def _read_archive_member(source: Source, name: str, max_bytes: int, settings: Settings) -> bytes:
    try:
        with open_archive(source, settings) as archive:
            members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
            with archive.open(members[name.lower()]) as stream:
                return stream.read(max_bytes)
    except (KeyError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FileError("the image is missing from the document, or damaged") from error
