"""The images that a document's text refers to, and the resolution of local links."""

import html
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

import pyromark
from msgspec.structs import replace

from docweir.document import Block, Reading
from docweir.document.image_markers import IMAGE_MARKER, create_image_marker, identify_embedded_image
from docweir.errors import FileError
from docweir.images.model import ImageReference
from docweir.settings.ocr import ImageMode

LINK_NOT_FOUND_MESSAGE = "the link matches no image among the input files"
# <img alt="a > b" src="c.png">, or an HTML comment, so that a tag inside a comment is skipped.
_IMG_TAG = re.compile(rb"""(?is)<!--.*?(?:-->|\Z)|<img\s(?>[^<>"']++|"[^"<]*+"|'[^'<]*+')*+>""")
# src="a.png", src='a.png' or src=a.png
_SRC_ATTRIBUTE = re.compile(rb"""(?i)\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")


def has_markdown_data_url(reading: Reading) -> bool:
    """Return True if a raw Markdown block may embed an image."""
    return any(block.kind == "markdown" and ";base64," in block.text for page in reading.pages for block in page.blocks)


def insert_image_markers(reading: Reading, mode: ImageMode) -> Reading:
    """Insert a marker after each image that `mode` reads in the raw Markdown blocks. Other readers write their own."""
    pages = [replace(page, blocks=[_mark_block_images(block, mode) for block in page.blocks]) for page in reading.pages]
    return replace(reading, pages=pages)


def list_marked_images(reading: Reading) -> list[ImageReference]:
    """List the distinct images that have a marker in `reading`, in document order."""
    markers = (match for page in reading.pages for block in page.blocks for match in IMAGE_MARKER.finditer(block.text))
    return list(dict.fromkeys(map(ImageReference.from_marker, markers)))


def resolve_link_paths(link: str, document_path: str) -> list[str]:
    """Return the candidate paths of a local link, relative to the input directory: URL-decoded first, then literal.

    An absolute link starts at the input directory. Raise FileError if every candidate is outside that directory.
    """
    names = dict.fromkeys((unquote(re.split(r"[?#]", link, maxsplit=1)[0]), link))
    joined_paths = (posixpath.join(posixpath.dirname(document_path), name.replace("\\", "/")) for name in names)
    paths = [posixpath.normpath(path.lstrip("/")) for path in joined_paths]
    if internal_paths := [path for path in paths if path.partition("/")[0] != ".."]:
        return internal_paths
    raise FileError("the link points outside the input directory")


def _mark_block_images(block: Block, mode: ImageMode) -> Block:
    if block.kind != "markdown" or not ("![" in block.text or "<img" in block.text.lower()):
        return block
    data = block.text.encode()  # pyromark's offsets are in bytes
    fragments: list[str] = []
    start = 0
    for end, address in sorted(_find_image_references(block.text, data)):
        if mode == "all" or identify_embedded_image(address):
            fragments += data[start:end].decode(), create_image_marker(address)
            start = end
    return replace(block, text="".join([*fragments, data[start:].decode()]))


def _find_image_references(markdown: str, data: bytes) -> Iterator[tuple[int, str]]:
    """Yield each image's end offset in `data` and its address. A parser is used so that code is skipped."""
    for event, span in pyromark.events_with_range(markdown):
        match event:
            case {"Start": {"Image": {"dest_url": str(address)}}} if address:
                yield span["end"], address
            case {"Start": "HtmlBlock"} | {"InlineHtml": _}:
                for tag in _IMG_TAG.finditer(data, span["start"], span["end"]):
                    if not tag[0].startswith(b"<!--") and (src := _SRC_ATTRIBUTE.search(tag[0])):
                        yield tag.end(), html.unescape(b"".join(src.groups(b"")).decode())
