"""The reader of Word files (docx)."""

from functools import cached_property
from io import BytesIO

from docweir.document import Reading
from docweir.document.hidden import COMMENTS, HIDDEN_TEXT, TRACKED_DELETIONS
from docweir.errors import FileError
from docweir.file_formats.detection import sniff_format
from docweir.file_formats.ole_storages import parse_storage
from docweir.file_formats.source import Source
from docweir.file_formats.xml_trees import Element
from docweir.readers.flow import Item, Paragraph, ReaderLog, build_single_page_reading, inline
from docweir.readers.office.embedded_objects import add_embedded_object, is_content_object
from docweir.readers.office.equations import EQUATION_TAGS, convert_equation
from docweir.readers.office.graphics import GRAPHIC_TAGS, read_graphic
from docweir.readers.office.image_crops import read_image_crop
from docweir.readers.office.package import ALTERNATE_CONTENT, R, W
from docweir.readers.office.paragraphs import ParagraphBuilder, TextFormat
from docweir.readers.office.visibility import is_invisible
from docweir.readers.word.docx_backgrounds import Backgrounds
from docweir.readers.word.docx_elements import (
    DELETION_TAGS,
    extract_plain_text,
    find_continued_paragraphs,
    find_image_description,
    is_hidden_shape,
    is_section_break,
    iter_rows,
)
from docweir.readers.word.docx_inline import NOTE_KINDS, InlineReader
from docweir.readers.word.docx_numbering import Numbering
from docweir.readers.word.docx_package import DocxPackage
from docweir.readers.word.docx_styles import Styles, is_enabled
from docweir.readers.word.tables import PositionedCell, align_table_rows
from docweir.settings.model import Settings

MAX_EMBEDDING_DEPTH = 3  # of imported docx files, and of notes within notes; a file can import a copy of itself

_PARAGRAPH, _RUN, _TEXT, _TABLE, _ALT_CHUNK = (W + name for name in ("p", "r", "t", "tbl", "altChunk"))
_PARAGRAPH_PROPERTIES, _RUN_PROPERTIES = f"{W}pPr", f"{W}rPr"
_HIDDEN_MARK = f"{W}pPr/{W}rPr/{W}vanish"
_SHAPE_NAMES = frozenset(("anchor", "inline", "wsp", "grpSp", "pic", "shape", "group", "rect", "roundrect", "oval"))


def read_docx(source: Source, settings: Settings) -> Reading:
    """Read a docx file as one page."""
    return read_docx_package(DocxPackage(source, settings, ReaderLog(settings.image_mode)))


def read_docx_package(package: DocxPackage) -> Reading:
    """Read the document in `package` as one page."""
    items = _DocxReader(package).read_items()
    return build_single_page_reading(items, package.log, package.read_metadata_title("docProps/core.xml"))


class _DocxReader:
    """Converts one docx file to flow items. `import_depth` is above 0 for a file that another one imports."""

    def __init__(self, package: DocxPackage, import_depth: int = 0) -> None:
        self.package, self.log, self.import_depth = package, package.log, import_depth
        self.document_part = package.document_part
        self.styles = Styles(package, self.document_part)
        self.numbering = Numbering(package, self.document_part, self.styles)
        self.note_count = self.note_depth = 0
        self.removes_hidden = not package.settings.read.publish_hidden
        self.root = package.read_xml(self.document_part)
        self.continued_paragraphs = find_continued_paragraphs(self.root)
        parts = (part for kind in ("header", "footer") for part in package.find_related_parts(self.document_part, kind))
        self.headers_and_footers = list(map(package.read_xml, parts))
        self.find_background = Backgrounds(self.root, self.headers_and_footers, self.styles).find_color
        self.inline_reader = InlineReader(
            package, self.styles, self.numbering, self.find_background, self._add_anchored_content
        )

    @cached_property
    def _unread_notes(self) -> dict[tuple[str, str | None], tuple[str, Element]]:
        """The part and the element of each footnote and endnote that was not cited yet, by its kind and id."""
        return {
            (kind, note.get(f"{W}id")): (part, note)
            for kind in NOTE_KINDS.values()
            for part in self.package.find_related_parts(self.document_part, kind)
            for note in self.package.read_xml(part)
        }

    def read_items(self) -> list[Item]:
        """Return the items of the body, and record the uncited notes, headers, footers and comments as removals."""
        if not (bodies := self.root.findall(f"{W}body")):
            raise FileError(f"the file is damaged or not a docx file: {self.document_part} has no body element")
        items = [item for body in bodies for item in self._read_blocks(body)]  # Some generators write several.
        for _, note in self._unread_notes.values():  # Its reference is hidden, deleted or missing.
            self.log.record_removal(HIDDEN_TEXT, extract_plain_text(note))
        for text in dict.fromkeys(map(self._extract_header_text, self.headers_and_footers)):
            self.log.record_removal("page_headers", text)
        for part in self.package.find_related_parts(self.document_part, "comments"):
            self.log.record_removal(COMMENTS, extract_plain_text(self.package.read_xml(part)))
        return items

    def _extract_header_text(self, header: Element) -> str:
        """Return the visible text of a header or footer. A release quotes it, so other text gets separate removals."""
        for paragraph in header.iter(_PARAGRAPH):
            _, paragraph_format = self.styles.resolve_paragraph_format(paragraph.find(_PARAGRAPH_PROPERTIES))
            for run in paragraph.iter(_RUN):
                is_in_text_box = next(run.iterancestors(_PARAGRAPH)) is not paragraph
                if not is_in_text_box and (rule := self._find_removal_rule(run, paragraph_format)):
                    for element in run.iterchildren(_TEXT, f"{W}delText"):
                        self.log.record_removal(rule, element.text or "")
                        element.text = ""
        return extract_plain_text(header)

    def _find_removal_rule(self, run: Element, text_format: TextFormat) -> str | None:
        """Return the rule that removes `run` from a paragraph in `text_format`, or None if it is kept."""
        if next(run.iterancestors(*DELETION_TAGS), None) is not None:
            return TRACKED_DELETIONS
        if (properties := run.find(_RUN_PROPERTIES)) is not None:
            text_format = self.styles.apply_direct_formatting(text_format, properties)
        is_removed = self.removes_hidden and (
            text_format.is_hidden or is_invisible(text_format, extract_plain_text(run), self.find_background, run)
        )
        return HIDDEN_TEXT if is_removed else None

    def _read_blocks(self, container: Element) -> list[Item]:
        """Return the items of the body, a cell, a note or a text box."""
        items: list[Item] = []
        builder = ParagraphBuilder()
        for child in container:
            if (tag := child.tag) == _PARAGRAPH:
                if paragraph_items := self._read_paragraph(child, builder):
                    items += paragraph_items
                    builder = ParagraphBuilder()
            elif len(child) or tag == _ALT_CHUNK:
                if builder.runs or builder.anchored_items:
                    items += builder.build_items(TextFormat())
                    builder = ParagraphBuilder()
                items += self._read_block(child)
        return items + builder.build_items(TextFormat()) if builder.runs or builder.anchored_items else items

    def _read_block(self, element: Element) -> list[Item]:
        """Return the items of a block that is not a paragraph."""
        if (tag := element.tag) == _TABLE:
            return self._read_table(element)
        if tag == _ALT_CHUNK:
            return self._read_alt_chunk(self.package.resolve_target(self.package.current_part, element.get(f"{R}id")))
        if tag in EQUATION_TAGS:
            return [Paragraph(convert_equation(element))]
        if tag in DELETION_TAGS:
            self.log.record_removal(TRACKED_DELETIONS, extract_plain_text(element))
        elif not tag.endswith("Pr"):  # a content control, an insertion or another wrapper
            return self._read_blocks(element[0] if tag == ALTERNATE_CONTENT else element)
        return []

    def _read_paragraph(self, paragraph: Element, builder: ParagraphBuilder) -> list[Item]:
        """Add `paragraph` to `builder` and return its items, or no items if the next paragraph continues it."""
        children: list[Element] = paragraph[:]  # type: ignore[assignment, index]
        properties = children[0] if children and children[0].tag == _PARAGRAPH_PROPERTIES else None
        style_id, text_format = self.styles.resolve_paragraph_format(properties)
        is_continued = paragraph in self.continued_paragraphs
        # The list id 0 turns numbering off. A hidden paragraph is counted: Word inserts some to skip numbers.
        is_counted = text_format.list_id not in (None, "0") and not is_continued and not is_section_break(paragraph)
        marker, depth = self.numbering.advance_counter(text_format, style_id) if is_counted else ("", None)
        self.inline_reader.add_elements(children, text_format, builder)
        if is_continued:
            builder.run_formats.clear()  # The size of a drop cap would make the paragraph a title.
            return []
        is_hidden = marker and not builder.runs and (text_format.is_hidden or is_enabled(paragraph.find(_HIDDEN_MARK)))
        return builder.build_items(text_format, "" if is_hidden else marker, depth)

    def _add_anchored_content(self, element: Element, builder: ParagraphBuilder) -> None:
        """Add a drawing or a note to `builder`."""
        if kind := NOTE_KINDS.get(element.tag):
            self._add_note(kind, element.get(f"{W}id"), builder)
        elif not self._add_embedded_object(element, builder):
            builder.anchored_items += self._read_drawing(element)

    def _add_embedded_object(self, drawing: Element, builder: ParagraphBuilder) -> bool:
        """Add the equation or the chart in `drawing`. Return True if it was read, so that its preview is redundant."""
        reference = drawing.find("*[1]/*/{*}OLEObject" if drawing.tag == ALTERNATE_CONTENT else "{*}OLEObject")
        if reference is None:
            return False
        if self.removes_hidden and any(map(is_hidden_shape, reference.itersiblings(preceding=True))):
            return False
        package, program_id = self.package, reference.get("ProgID", "unknown type")
        if not package.is_input_file and not is_content_object(program_id):  # Only the input file has members.
            self.log.add_note(f"an embedded object was not read ({program_id})")
        part = package.resolve_target(package.current_part, reference.get(f"{R}id"))
        return add_embedded_object(
            builder, program_id, lambda: parse_storage(package.read_part(part)), package.settings, self.log
        )

    def _read_drawing(self, element: Element) -> list[Item]:
        """Return the text boxes, charts and images in a DrawingML or VML drawing."""
        if (tag := element.tag) == f"{W}txbxContent":
            return self._read_blocks(element)
        name = tag.rpartition("}")[2]
        if name in _SHAPE_NAMES and self.removes_hidden and is_hidden_shape(element):
            self.log.record_removal(HIDDEN_TEXT, extract_plain_text(element))
            return []
        if tag in GRAPHIC_TAGS:
            return read_graphic(element, self.package, self.package.current_part, self.log)
        if name in ("pic", "imagedata"):
            address = self.package.resolve_image(element) if self.log.needs_image_addresses else ""
            return [
                Paragraph(
                    inline.format_image(find_image_description(element), self.log, address, read_image_crop(element))
                )
            ]
        if name == "textpath":  # WordArt
            return [Paragraph(element.get("string", "").strip())]
        children = list(element)[:1] if tag == ALTERNATE_CONTENT else element
        return [item for child in children for item in self._read_drawing(child)]

    def _add_note(self, kind: str, note_id: str | None, builder: ParagraphBuilder) -> None:
        """Add a footnote or an endnote to `builder`. Only the first reference to a note adds it."""
        if self.note_depth >= MAX_EMBEDDING_DEPTH:
            raise FileError(f"footnote references are nested more than {MAX_EMBEDDING_DEPTH} levels deep")
        if part_and_note := self._unread_notes.pop((kind, note_id), None):
            part, note = part_and_note
            self.note_count += 1
            self.continued_paragraphs |= find_continued_paragraphs(note)
            citing_part, self.package.current_part = self.package.current_part, part
            self.note_depth += 1
            builder.add_footnote(self.note_count, self._read_blocks(note))
            self.note_depth -= 1
            self.package.current_part = citing_part

    def _read_table(self, table: Element) -> list[Item]:
        return align_table_rows(
            [[PositionedCell(self._read_blocks(cell), *position) for cell, position in row] for row in iter_rows(table)]
        )

    def _read_alt_chunk(self, part: str) -> list[Item]:
        """Read the file in `part`, which Word converts and inserts at the `w:altChunk` when it opens the document."""
        content, settings = self.package.read_part(part), self.package.settings
        source = Source(content, sniff_format(BytesIO(content)))
        if source.format == "docx":
            if self.import_depth >= MAX_EMBEDDING_DEPTH:
                raise FileError(f"imported docx files are nested more than {MAX_EMBEDDING_DEPTH} levels deep")
            return _DocxReader(
                DocxPackage(source, settings, self.log, is_input_file=False), self.import_depth + 1
            ).read_items()
        # Imported on first use, because it loads the HTML, mail and RTF readers.
        from docweir.readers.word.alt_chunks import read_imported_file

        return read_imported_file(source, part, settings, self.log)
