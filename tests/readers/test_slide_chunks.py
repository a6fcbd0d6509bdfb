from docweir.chunking import split_into_chunks
from docweir.document import compose_document
from docweir.readers.flow import Paragraph, ReaderLog
from docweir.readers.office.slides import Slide, assemble_presentation
from docweir.settings.model import Settings


def test_untitled_slide_has_its_own_chunk():
    slides = [Slide("Gates", [Paragraph("Open in May.")], []), Slide("", [Paragraph("Closed in June.")], [])]
    chunks = split_into_chunks(compose_document(assemble_presentation(slides, ReaderLog())), Settings().chunk)
    assert [(chunk.page_start, chunk.page_end) for chunk in chunks] == [(1, 1), (2, 2)]
