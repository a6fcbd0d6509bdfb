"""The reader of OpenDocument text (odt, fodt) and presentations (odp, fodp)."""

from docweir.document import Reading
from docweir.document.hidden import TRACKED_DELETIONS
from docweir.file_formats.source import Source
from docweir.readers.flow import ReaderLog, build_single_page_reading, flatten_items
from docweir.readers.opendocument.changes import extract_deleted_ranges
from docweir.readers.opendocument.container import Container
from docweir.readers.opendocument.content import ContentReader
from docweir.readers.opendocument.presentation import read_presentation
from docweir.readers.opendocument.styles import OFFICE, STYLE
from docweir.settings.model import Settings


def read_opendocument(source: Source, settings: Settings) -> Reading:
    """Read a text document as one page, or a presentation as one page per slide."""
    container, log = Container(source, settings), ReaderLog(settings.image_mode)
    if container.is_presentation:
        return read_presentation(container, log)
    for text in extract_deleted_ranges(container.body):
        log.record_removal(TRACKED_DELETIONS, text)
    reader = ContentReader(container, log)
    items = reader.read_children(container.body)
    reader.log = ReaderLog(removals=log.removals)  # the images and objects of a header get no marker or note
    headers_and_footers = container.roots[0].iterfind(f"{OFFICE}master-styles/{STYLE}master-page/*")
    for text in dict.fromkeys(flatten_items(reader.read_children(element)) for element in headers_and_footers):
        log.record_removal("page_headers", text)
    return build_single_page_reading(items, log, container.title)
