"""Reading OFD and XPS files. Each page is converted to a PDF in memory, and read as the page of a PDF file is."""

from contextlib import closing

from msgspec.structs import replace

from docweir.document import Reading
from docweir.document.hidden import COMMENTS, HIDDEN_PDF_TEXT, HIDDEN_TEXT, WATERMARK_RULE
from docweir.errors import FileError, LimitError
from docweir.file_formats.fixed_layout.model import FixedDocument
from docweir.file_formats.fixed_layout.opening import open_fixed_document
from docweir.file_formats.fixed_layout.pdf_writer import convert_for_extraction
from docweir.file_formats.pdf import PDFIUM_LOCK
from docweir.file_formats.source import Source
from docweir.readers.pdf.content import Bookmark, PageContent
from docweir.readers.pdf.pdfium_engine import PdfiumEngine
from docweir.readers.pdf.reader import read_part
from docweir.settings.model import Settings


def read_fixed_layout(source: Source, settings: Settings) -> Reading:
    """Read part `source.part` of an OFD or XPS file.

    Raise FileError if the file is encrypted, exceeds a limit or has no readable page.
    """
    with open_fixed_document(source, settings) as document, PDFIUM_LOCK:
        engine = _ConvertingEngine(document, settings.read.publish_hidden)
        reading = read_part(engine, source.part)
    if len(engine.page_errors) == document.page_count:
        raise engine.page_errors[0]
    return replace(reading, notes=list(dict.fromkeys([*reading.notes, *document.notes])))


class _ConvertingEngine:
    """An `Engine` for a `FixedDocument`."""

    is_encrypted = False

    def __init__(self, document: FixedDocument, publish_hidden: bool) -> None:
        self.document, self.publish_hidden = document, publish_hidden
        self.page_count = document.page_count
        self.page_errors: list[FileError] = []

    def read_page(self, index: int) -> PageContent | None:
        """Return the content of the page at `index`, or None if the page is damaged."""
        try:
            page = self.document.read_page(index)
            with closing(PdfiumEngine(convert_for_extraction(page), (), self.publish_hidden)) as engine:
                content = engine.read_page(0)
        except LimitError:
            raise
        except FileError as error:
            self.page_errors.append(error)
            return None
        if not content:
            return None
        removals = [
            *((HIDDEN_TEXT if rule == HIDDEN_PDF_TEXT else rule, text) for rule, text in content.removals),
            *((WATERMARK_RULE, text) for text in dict.fromkeys(page.watermarks)),
            *((COMMENTS, text) for text in page.comments),
        ]
        # The converted page has only placeholders for its images, so its figures do not describe the file.
        return content._replace(removals=removals, figures=())

    def read_bookmarks(self, page_indices: range) -> list[Bookmark]:
        """Return the bookmarks that point to `page_indices`."""
        return [Bookmark(*entry) for entry in self.document.read_outline() if entry.page_index in page_indices]

    def read_title(self) -> str:
        """Return the title in the document's metadata, or an empty string."""
        return self.document.read_title()

    def list_notes(self) -> list[str]:
        """Return no notes. Those of the document are complete only after its pages have been read."""
        return []

    def close(self) -> None:
        """Do nothing, because the caller owns the document."""
