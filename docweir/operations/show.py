"""Show a chunk in the text around it, and on an image of its page."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from docweir.document import Box
from docweir.document.published import PublishedChunk
from docweir.errors import ConfigError, FileError
from docweir.file_formats.source import Source
from docweir.operations.trace import find_file
from docweir.settings.model import Settings
from docweir.sources.scanned_file import open_verified
from docweir.stages.context import RunContext
from docweir.stages.per_file import get_scanned_file
from docweir.storage.releases.store import Release
from docweir.utils.atomic_io import replace_atomically

if TYPE_CHECKING:
    from PIL.Image import Image

CONTEXT_CHARS = 300
HIGHLIGHT_RGBA, OUTLINE_RGBA = (255, 214, 0, 70), (230, 126, 0, 255)
MARGIN_PIXELS = 3  # around a box, so that its outline does not touch the letters


class Passage(NamedTuple):
    """A chunk, with the document's text before and after it."""

    chunk: PublishedChunk
    before: str
    after: str

    @property
    def boxes_by_page(self) -> dict[int, list[Box]]:
        """The boxes that the chunk cites."""
        boxes = self.chunk.boxes or ()
        return {cited.page: [each.box for each in boxes if each.page == cited.page] for cited in boxes}


def load_passage(release: Release, chunk_id: str) -> Passage:
    """Return the chunk `chunk_id` of the release, with up to CONTEXT_CHARS characters on each side."""
    if (line := next(release.chunks.iterate_lines(f'{chunk_id}"'), None)) is None:
        raise ConfigError(f"release {release.id} has no chunk {chunk_id!r}")
    chunk = msgspec.json.decode(line, type=PublishedChunk)
    text = release.load_text(chunk.doc_id)
    start, end = chunk.char_start, chunk.char_end
    return Passage(chunk, text[max(0, start - CONTEXT_CHARS) : start], text[end : end + CONTEXT_CHARS])


def save_page_images(
    context: RunContext, name: str, boxes_by_page: dict[int, list[Box]], output_directory: Path
) -> Iterator[Path]:
    """Render pages of the file that `name` identifies, with their boxes highlighted, and yield each PNG file."""
    if not boxes_by_page:
        return
    row = find_file(context, name).row
    if row is None or row["doc_id"] is None or (any(boxes_by_page.values()) and not name.startswith(row["doc_id"])):
        raise FileError("its pages cannot be rendered: the file is no longer in the input as it was")
    permissions = context.data.get_permissions()
    output_directory.mkdir(permissions.directory_mode, parents=True, exist_ok=True)
    with open_verified(get_scanned_file(context, row)) as source:
        for page_number, boxes in boxes_by_page.items():
            file = output_directory / f"{name.replace('#', '-') if boxes else row['doc_id']}-p{page_number}.png"
            image = _render_page(source, page_number, boxes, context.get_settings(row["profile"]))
            with replace_atomically(file, mode=permissions.file_mode) as temporary_file:
                image.save(temporary_file, "PNG", compress_level=1)
            yield file


def _render_page(source: Source, page_number: int, boxes: list[Box], settings: Settings) -> "Image":
    from PIL import ImageDraw

    from docweir.file_formats import image_files
    from docweir.file_formats.rendering import open_pdf_page, render_page_image

    image = render_page_image(source, page_number, settings)
    scale = 1.0
    if source.format not in image_files.FORMATS:
        with open_pdf_page(source, page_number, settings) as page:
            scale = image.width / page.get_width()
    canvas = ImageDraw.Draw(image, "RGBA")
    for box in boxes:
        left, top, right, bottom = (coordinate * scale for coordinate in box)
        corners = (left - MARGIN_PIXELS, top - MARGIN_PIXELS, right + MARGIN_PIXELS, bottom + MARGIN_PIXELS)
        canvas.rectangle(corners, fill=HIGHLIGHT_RGBA, outline=OUTLINE_RGBA, width=2)
    return image
