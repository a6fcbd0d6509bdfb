"""The marker that represents an image in a `Reading` until the image's text replaces it.

Readers write markers only for the images that will be read. A `Document` never contains one.
"""

import re
import zlib
from base64 import b64encode
from urllib.parse import quote, unquote

Crop = tuple[float, float, float, float]  # the ratios of an image that are cut off at its left, top, right and bottom
NO_CROP: Crop = (0, 0, 0, 0)

ARCHIVE_MEMBER_PREFIX = "part:"  # the address is the name of a member of the document's own ZIP archive
# A percent-encoded address between two noncharacters, which Unicode reserves for a program's internal use.
IMAGE_MARKER = re.compile("\ufdd0([!-~]*)\ufdd1")
_CROP_DELIMITER = "@"  # It follows the address, in which it is percent-encoded.
MIN_TEXT_IMAGE_BYTES = 500  # A smaller image file is an icon, a bullet or a spacer.
# "part:word/media/image1.PNG", but not a metafile or an SVG file
_is_raster_member = re.compile(rf"{ARCHIVE_MEMBER_PREFIX}.*\.(?i:png|jpe?g|jfif|tiff?|gif|bmp|webp|tmp|bin)").fullmatch
# The start of a URL such as `data:image/png;base64,iVBOR`. The media type may be missing.
_RASTER_DATA_URL = re.compile(r"data:(?:image/(?!svg)[\w.+-]+)?;base64,")


def create_image_marker(address: str | bytes, crop: Crop = NO_CROP) -> str:
    """Return the marker for an image, of which the document displays the part that `crop` leaves.

    `address` is a link as written in the document, `ARCHIVE_MEMBER_PREFIX` plus a member name, or the image's bytes.
    """
    if isinstance(address, bytes):
        address = f"data:;base64,{b64encode(address).decode()}"
    suffix = "".join(f"{_CROP_DELIMITER}{max(0, ratio):.4f}" for ratio in crop) if max(crop) > 0 else ""
    return f"\ufdd0{quote(address, safe='/:;,+=', errors='replace')}{suffix}\ufdd1"


def get_marker_address(marker: re.Match[str]) -> str:
    """Return the address in a match of `IMAGE_MARKER`."""
    return unquote(marker[1].partition(_CROP_DELIMITER)[0])


def get_marker_crop(marker: re.Match[str]) -> Crop:
    """Return the crop in a match of `IMAGE_MARKER`."""
    try:
        left, top, right, bottom = map(float, marker[1].split(_CROP_DELIMITER)[1:])
    except ValueError:
        return NO_CROP
    return left, top, right, bottom


def identify_embedded_image(address: str | bytes) -> str | None:
    """Return the digest of an embedded raster image, or None for a link, a vector graphic or an icon.

    For a member of an archive the result is `address` itself, until `resolve_member_digests` replaces it.
    """
    if isinstance(address, str):
        if _is_raster_member(address):
            return address
        address = address.encode(errors="replace") if _RASTER_DATA_URL.match(address) else b""
    return compute_image_digest(address) if len(address) >= MIN_TEXT_IMAGE_BYTES else None


def compute_image_digest(data: bytes) -> str:
    """Return the `Figure.digest` of an image file."""
    return format_image_digest(len(data), zlib.crc32(data))


def format_image_digest(size: int, crc: int) -> str:
    """Return the `Figure.digest` of an image file from the two values that the directory of a ZIP archive has."""
    return f"{size:x}-{crc:x}"
