"""Reading one part of a PDF: open the file, classify each page, and lay out the pages that have text."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cached_property

from msgspec.structs import replace

from docweir.document import Block, Box, Page, PageStatus, Reading, Removal
from docweir.document.hidden import COMMENTS
from docweir.errors import FileError, LimitError
from docweir.file_formats.pdf import PDFIUM_LOCK, DamagedPdfError, PasswordError, create_password_error, get_passwords
from docweir.file_formats.source import Source
from docweir.layout.lines import group_into_rows
from docweir.layout.page import build_page_blocks
from docweir.layout.tables.alignment import group_into_cells
from docweir.readers.pdf.content import Bookmark, Engine, PageContent
from docweir.readers.pdf.outline import apply_bookmark_levels
from docweir.readers.pdf.page_status import classify_page
from docweir.readers.pdf.pdfium_engine import PdfiumEngine
from docweir.readers.properties import read_pdf_properties
from docweir.settings.model import Settings

PAGES_PER_PART = 50
# Less text than this in a secondary direction is labels or table headers, and gets no layout of its own.
MIN_GROUP_LINES, MIN_GROUP_CHARS = 25, 250
A4_SIZE = (595.3, 841.9)  # points; reported for a damaged page


def read_pdf(source: Source, settings: Settings) -> Reading:
    """Read part `source.part` of a PDF, which is up to `PAGES_PER_PART` pages.

    Raise FileError if the file is damaged, cannot be decrypted or exceeds `limits.pages`.
    """
    passwords = get_passwords(settings.pdf)
    with PDFIUM_LOCK, closing(_open_engine(source, settings, passwords)) as engine, ExitStack() as stack:
        if engine.page_count > settings.limits.pages:
            raise LimitError("limits.pages", settings.limits.pages, f"the PDF has {engine.page_count:,} pages")
        fallback = _FallbackEngine(source, passwords, settings.read.publish_hidden, stack)
        reading = read_part(engine, source.part, fallback if isinstance(engine, PdfiumEngine) else None)
        if source.part == 0 and isinstance(engine, PdfiumEngine):  # This saves opening the file a second time.
            reading = replace(reading, metadata=read_pdf_properties(engine.document))
    return _discard_text_layer(reading) if settings.pdf.force_ocr else reading


def _discard_text_layer(reading: Reading) -> Reading:
    """Return `reading` without its text, and with every page that is not blank marked as needing OCR."""
    pages = [
        replace(page, blocks=[], status="garbled" if page.status == "text" else page.status) for page in reading.pages
    ]
    return replace(reading, pages=pages, removals=[], figures=[])


def _open_engine(source: Source, settings: Settings, passwords: Sequence[str]) -> Engine:
    """Open `source` with `pdf.engine`, or with pypdf if pdfium finds no pages."""
    for open_engine in (PdfiumEngine, _open_pypdf) if settings.pdf.engine == "pdfium" else (_open_pypdf,):
        try:
            engine: Engine = open_engine(source, passwords, settings.read.publish_hidden)
        except DamagedPdfError:
            continue
        except PasswordError:
            raise create_password_error(settings.pdf) from None
        if engine.page_count:
            return engine
        engine.close()
    raise FileError("the PDF is damaged, truncated or has no pages")


def _open_pypdf(source: Source, passwords: Sequence[str], publish_hidden: bool) -> Engine:
    from docweir.readers.pdf.pypdf_engine import PypdfEngine  # slow to import, and seldom needed

    return PypdfEngine(source, passwords, publish_hidden)


class _FallbackEngine:
    """Rereads with pypdf the pages that pdfium garbles or cannot load. The file is opened on first use."""

    def __init__(self, source: Source, passwords: Sequence[str], publish_hidden: bool, stack: ExitStack) -> None:
        self.source, self.passwords, self.publish_hidden = source, passwords, publish_hidden
        self.stack = stack  # closes the engine
        # pypdf is slow, and if it fails on the unmapped fonts of one page it fails on those of the next.
        self.failed_on_unmapped_fonts = False

    @cached_property
    def engine(self) -> Engine | None:
        """Return the pypdf engine, or None if it cannot open the file."""
        try:
            return self.stack.enter_context(closing(_open_pypdf(self.source, self.passwords, self.publish_hidden)))
        except (DamagedPdfError, PasswordError):
            return None

    def reread_page(self, index: int, pdfium_content: PageContent | None) -> PageContent | None:
        """Return pypdf's content of the page at `index` if its status is "text", and otherwise None."""
        has_unmapped_fonts = bool(pdfium_content and pdfium_content.unmapped_text)
        would_reveal_text = pdfium_content and pdfium_content.has_hidden_text and not self.publish_hidden
        if would_reveal_text or (has_unmapped_fonts and self.failed_on_unmapped_fonts) or not self.engine:
            return None
        if content := self.engine.read_page(index):
            # pypdf does not report unmapped fonts. If pdfium found any, all of pypdf's text is tested for words.
            unmapped_text = " ".join(content.line_texts) if has_unmapped_fonts else content.unmapped_text
            if classify_page(content._replace(unmapped_text=unmapped_text)) == "text":
                return content
        self.failed_on_unmapped_fonts |= has_unmapped_fonts
        return None


def read_part(engine: Engine, part: int, fallback: _FallbackEngine | None = None) -> Reading:
    """Classify and lay out the pages of `part`, which counts from 0. The caller must hold `PDFIUM_LOCK`."""
    indices = range(part * PAGES_PER_PART, min(engine.page_count, (part + 1) * PAGES_PER_PART))
    bookmarks_by_page: dict[int, list[Bookmark]] = {}
    for bookmark in engine.read_bookmarks(indices):
        bookmarks_by_page.setdefault(bookmark.page_index, []).append(bookmark)
    # Extracting all pages before any layout keeps the code of each pass in the processor's caches.
    contents = list(map(engine.read_page, indices))
    pages, removals, figures = [], [], []
    notes = [] if part else engine.list_notes()
    for index, content in zip(indices, contents, strict=True):
        status: PageStatus = classify_page(content) if content else "garbled"
        if status == "garbled" and fallback and (fallback_content := fallback.reread_page(index, content)):
            content, status = fallback_content, "text"
        if not content:
            notes.append(f"page {index + 1} is damaged and could not be read")
            pages.append(Page([], index + 1, A4_SIZE, status))
            continue
        if content.is_unchecked:
            notes.append(f"page {index + 1} is too damaged to be checked for hidden text")
        blocks = []
        if status != "garbled":
            blocks = apply_bookmark_levels(_build_blocks(content), bookmarks_by_page.get(index, ()))
        removals += [  # Comments do not depend on the page's fonts, so they are never garbled.
            Removal(rule, text, index + 1) for rule, text in content.removals if status != "garbled" or rule == COMMENTS
        ]
        if status == "text":
            figures += [replace(figure, page=index + 1) for figure in content.figures]
        width, height = content.view.size
        pages.append(
            Page(blocks, index + 1, (round(width, 1), round(height, 1)), status, linked_lines=content.linked_lines)
        )
    title, part_count = engine.read_title().strip() or None, math.ceil(engine.page_count / PAGES_PER_PART)
    return Reading(
        pages, title, encrypted=engine.is_encrypted, removals=removals, notes=notes, parts=part_count, figures=figures
    )


def _build_blocks(content: PageContent) -> list[Block]:
    """Lay out each line group, and return the blocks with their boxes as a viewer displays the page.

    The lines of a small secondary group are added to the main group as rotated labels.
    """
    main, *secondary_groups = content.line_groups
    groups = [main]
    for group in secondary_groups:
        if len(group.lines) >= MIN_GROUP_LINES and sum(len(line.text) for line in group.lines) > MIN_GROUP_CHARS:
            groups.append(group)
            continue
        for line in (cell for row in group_into_rows(group.lines) for cell in group_into_cells(row)):
            box = line.left, line.top, line.right, line.bottom
            left, top, right, bottom = main.frame.mirror_box(group.frame.rotate_box(box, main.frame.rotation))
            main.lines.append(replace(line, left=left, top=top, right=right, bottom=bottom, rotated=True))
    return [
        replace(block, box=_round_box(frame.rotate_box(block.box, content.view.rotation)))
        for frame, lines, rulings in groups
        for block in build_page_blocks(lines, rulings, frame.size)
        if block.box
    ]


def _round_box(box: Box) -> Box:
    left, top, right, bottom = box
    return round(left * 10) / 10, round(top * 10) / 10, round(right * 10) / 10, round(bottom * 10) / 10
