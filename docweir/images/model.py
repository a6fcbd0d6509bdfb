"""The data model of a document's images and their extracted text. The lake stores these structs as JSON."""

import re
from typing import Literal, Self

from msgspec import Struct, field

from docweir.document.image_markers import ARCHIVE_MEMBER_PREFIX, NO_CROP, Crop, get_marker_address, get_marker_crop
from docweir.document.recognised import Box, RecognisedPage
from docweir.errors import FileError
from docweir.settings.ocr import ImageSettings
from docweir.utils.hashing import compute_digest

MIN_REPEAT_COUNT = 3  # An image that occurs this often is a logo, a banner or a background.
# "https:", "file:", or the "//" of a protocol-relative URL.
_has_url_scheme = re.compile(r"[a-zA-Z][a-zA-Z\d+.-]*:|//").match


class ImagePlacement(Struct, frozen=True, array_like=True):
    """One position at which a PDF draws an image."""

    page: int
    box: Box


class ImageReference(Struct, frozen=True, omit_defaults=True):
    """A reference to an image that a document embeds or links to."""

    address: str  # a URL, a link or an archive member; empty in a PDF
    # Only in a PDF. In other formats, markers in the text give the positions.
    placements: tuple[ImagePlacement, ...] = field(default=(), name="spots")
    crop: Crop = NO_CROP

    @classmethod
    def from_marker(cls, marker: re.Match[str]) -> Self:
        """Return the reference in a match of `IMAGE_MARKER`."""
        return cls(get_marker_address(marker), crop=get_marker_crop(marker))

    @property
    def key(self) -> str:
        """Return the digest that identifies the image within its document."""
        return compute_digest(self)

    @property
    def kind(self) -> Literal["embedded", "remote", "local"]:
        """Return where the image is stored. Any other scheme, such as file:, is "remote", and fetching rejects it."""
        if self.placements or self.address.startswith((ARCHIVE_MEMBER_PREFIX, "data:")):
            return "embedded"
        return "remote" if _has_url_scheme(self.address) else "local"


class ImageText(Struct, frozen=True, omit_defaults=True):
    """The OCR result and the caption of one image."""

    placements: tuple[ImagePlacement, ...] = field(default=(), name="spots")
    recognised: RecognisedPage | None = None
    caption: str | None = None


def is_repeated(occurrence_count: int, page_count: int) -> bool:
    """Return True if an image occurs so often that its text is inserted only at its first occurrence."""
    return occurrence_count >= MIN_REPEAT_COUNT or occurrence_count == page_count > 1


def check_fetchable(settings: ImageSettings, local_only: bool) -> None:
    """Raise FileError unless remote images may be fetched. A request reveals that the document is being read."""
    if local_only:
        raise FileError("remote images are not fetched for a file labelled local_only")
    if settings.remote != "fetch":
        raise FileError("remote images are fetched only with `pictures.remote: fetch`")
