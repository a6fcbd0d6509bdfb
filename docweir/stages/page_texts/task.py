"""Parse one file, or one part of a long file, in a worker."""

from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from docweir.decoding import collect_encoding_issues
from docweir.document import Reading
from docweir.file_formats.source import Source
from docweir.images.selection import has_embedded_images, resolve_member_digests
from docweir.readers.properties import read_properties
from docweir.settings.model import Settings
from docweir.sources.scanned_file import InputFile, open_verified

# A page with fewer characters, a line or two, is a cover, a divider, or an image whose text was not read.
MIN_PAGE_CHARS = 50
# These formats decode each of their parts separately, so a line number counts from the start of a part.
_MULTIPART_FORMATS = ("eml", "mbox", "mht", "epub", "docx")

_decode_reading = msgspec.json.Decoder(Reading).decode


class ReadCounts(Struct):
    """The columns of a row of `page_texts`."""

    parts: int
    pages: int
    ocr_pages: list[int]
    little_text_pages: list[int]
    encoding: str | None
    encoding_issue: str | None
    encrypted: bool
    is_chunkable: bool
    replacement_chars: int
    has_images: bool


def read_file_part(
    file: InputFile, part: int, reader: Callable[[Source, Settings], Reading], settings: Settings
) -> tuple[ReadCounts, Reading]:
    """Call `reader` on one part of `file`, and add the document properties and the first uncertain decoding."""
    with open_verified(file, part) as source, collect_encoding_issues() as issues:
        reading = resolve_member_digests(reader(source, settings), source, settings)
        if part == 0 and not reading.metadata and (properties := read_properties(source, settings)):
            reading = replace(reading, metadata=properties)
    if issues:
        scope = " (counted within one part of the file)" if file.format in _MULTIPART_FORMATS else ""
        reading = replace(reading, encoding_issue=f"{issues[0]}{scope}; repair the file or set read.encoding")
    return _count_reading(reading), reading


def merge_parts(stored_parts: Sequence[bytes]) -> Reading:
    """Decode the stored parts of one file, and concatenate them."""
    parts = [_decode_reading(part) for part in stored_parts]
    return replace(
        parts[0],
        pages=[page for part in parts for page in part.pages],
        removals=[removal for part in parts for removal in part.removals],
        figures=[figure for part in parts for figure in part.figures],
        encoding_issue=next((part.encoding_issue for part in parts if part.encoding_issue), None),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)) if parts[1:] else parts[0].notes,
    )


def _count_reading(reading: Reading) -> ReadCounts:
    pages = {page.number: page for page in reading.pages if page.number}
    return ReadCounts(
        parts=reading.parts,
        pages=len(pages),
        ocr_pages=reading.pages_needing_ocr,
        little_text_pages=[
            number
            for number, page in pages.items()
            if page.status == "text" and sum(len(block.text) for block in page.blocks) < MIN_PAGE_CHARS
        ],
        encoding=reading.encoding,
        encoding_issue=reading.encoding_issue,
        encrypted=reading.encrypted,
        is_chunkable=reading.is_chunkable,
        replacement_chars=sum(block.text.count("\ufffd") for page in reading.pages for block in page.blocks),
        has_images=has_embedded_images(reading),
    )
