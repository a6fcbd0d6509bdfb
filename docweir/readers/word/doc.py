"""The reader of binary Word files (doc) from Word 6 to Word 2003, and of WPS Writer files, which have that format."""

import re
import struct
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from docweir.document import Reading
from docweir.document.hidden import COMMENTS, HIDDEN_TEXT, TRACKED_DELETIONS
from docweir.errors import FileError
from docweir.file_formats.source import Source
from docweir.readers.flow import Item, Paragraph, ReaderLog, build_single_page_reading, flatten_items, inline
from docweir.readers.flow.colors import AUTOMATIC, UNKNOWN, Color
from docweir.readers.office.compound import find_shape_fill, is_hidden_shape, read_description, read_word_art
from docweir.readers.office.fields import FieldEvaluator
from docweir.readers.office.paragraphs import BODY_TEXT, ParagraphBuilder, TextFormat
from docweir.readers.office.visibility import is_invisible, remove_invisible_text
from docweir.readers.word import doc_properties as codes
from docweir.readers.word import doc_shapes
from docweir.readers.word.doc_colors import find_cell_fill, find_page_color
from docweir.readers.word.doc_fields import DELIMITERS, FieldStack
from docweir.readers.word.doc_files import open_word_file
from docweir.readers.word.doc_formats import FormatResolver, ResolvedFormat
from docweir.readers.word.doc_lists import ListCounter
from docweir.readers.word.doc_objects import ObjectReader
from docweir.readers.word.doc_properties import is_enabled, read_uint
from docweir.readers.word.doc_records import DAMAGED_FORMATTING_NOTE, WordFile
from docweir.readers.word.doc_structures import Structure
from docweir.readers.word.doc_tables import CELL_END, RowFinder, get_table_depth, parse_row_definition
from docweir.readers.word.form_fields import read_doc_form_value
from docweir.readers.word.tables import TableStack
from docweir.settings.model import Settings
from docweir.text.symbols import decode_symbol

_IMAGE, _SHAPE, _PAGE_BREAK = "\x01", "\x08", "\x0c"  # a page break also ends a section
_PARAGRAPH_END = re.compile(f"[\r{CELL_END}{_PAGE_BREAK}]")
_CONTROL_CHARACTER = re.compile("([\x00-\x08\x13-\x15])")  # an anchor or a field delimiter
# The breaks of a line, a paragraph and a column, a non-breaking hyphen and an optional hyphen.
_CHARACTERS = str.maketrans({"\v": "\n", "\r": "\n", "\x0e": "\n", "\x1e": "-", "\x1f": None})
_DROP_CAP_TYPE_MASK = 7


def read_doc(source: Source, settings: Settings) -> Reading:
    """Read a doc file as one page."""
    log = ReaderLog(settings.image_mode)
    try:
        file = open_word_file(source)
        items = _DocReader(
            file, ObjectReader(source, settings, log), log, not settings.read.publish_hidden
        ).read_items()
    except (struct.error, IndexError, UnicodeError) as error:
        raise FileError("the file is damaged or not a doc file: its records are inconsistent") from error
    log.notes += file.notes
    return build_single_page_reading(items, log)


class _Story(Struct):
    """The body, note or text box that contains the current paragraph."""

    fill: Color | None  # of a text box; None on the page
    fields: FieldStack
    tables: TableStack
    builder: ParagraphBuilder
    is_counted: bool = False  # An earlier part of the paragraph has advanced its list.
    table_depth: int = 0

    def flush_paragraph(self) -> None:
        """Add the text that awaits a continuation, since no paragraph of the same table follows."""
        if self.builder.runs or self.builder.anchored_items:
            self.tables.add_items(self.builder.build_items(TextFormat()), self.table_depth)
            self.builder = ParagraphBuilder()


class _DocReader:
    """Converts one doc file to flow items. Offsets are character offsets in `file.text`."""

    def __init__(self, file: WordFile, objects: ObjectReader, log: ReaderLog, removes_hidden: bool) -> None:
        self.file, self.objects, self.log, self.removes_hidden = file, objects, log, removes_hidden
        self.run_ranges = file.read_property_ranges(Structure.RUN_PAGES)
        self.paragraph_ranges = file.read_property_ranges(Structure.PARAGRAPH_PAGES)
        self.formats, self.field_evaluator = FormatResolver(file), FieldEvaluator(log)
        self.lists = ListCounter(file, self.formats.fonts)
        self.unread_notes, self.unread_text_boxes = file.locate_notes(), doc_shapes.locate_text_boxes(file)
        self.shapes = doc_shapes.read_anchored_shapes(file)
        self.rows = RowFinder(file.text, self.paragraph_ranges, self.formats.get_properties)
        self.note_count = 0
        self.stories: list[_Story] = []  # the innermost is last

    def read_items(self) -> list[Item]:
        """Return the items of the body, and record the headers, footers and comments as removals."""
        stories = self.file.stories
        items = self._read_range(0, stories.footnotes)
        # Append the notes and text boxes whose anchors were not in the body.
        text_box_ranges = (text_range for ranges in self.unread_text_boxes.values() for text_range in ranges)
        for start, end in [*self.unread_notes.values(), *text_box_ranges]:
            items += self._read_range(start, end, UNKNOWN)
        body_figure_count = len(self.log.figures)
        headers = self._read_range(stories.headers, stories.macros)
        headers += self._read_range(stories.header_text_boxes, stories.end, UNKNOWN)
        for line in dict.fromkeys(flatten_items(headers).split("\n")):
            self.log.record_removal("page_headers", line)
        self.log.record_removal(COMMENTS, flatten_items(self._read_range(stories.comments, stories.endnotes)))
        del self.log.figures[body_figure_count:]
        return items

    def _read_range(self, start: int, end: int, fill: Color | None = None) -> list[Item]:
        """Return the paragraphs and tables from `start` to `end`. `fill` is the background of a text box."""
        fields, tables = FieldStack(self.file.text, start, end, self.field_evaluator), TableStack()
        self.stories.append(story := _Story(fill, fields, tables, ParagraphBuilder()))
        for paragraph_start, paragraph_end, terminator in self._iter_paragraphs(start, end):
            packed = self.paragraph_ranges.get_packed_properties(paragraph_end)
            properties = self.formats.get_properties(packed)
            is_outer_end = terminator == CELL_END  # the cells and rows of inner tables end like paragraphs
            depth = 1 if is_outer_end else get_table_depth(properties)
            if is_outer_end and not get_table_depth(properties):
                self.log.add_note(DAMAGED_FORMATTING_NOTE)
            if depth != story.table_depth:
                story.flush_paragraph()
            story.table_depth = depth
            for run_start, run_end, packed_run in self.run_ranges.iter_ranges(paragraph_start, paragraph_end):
                self._add_run(run_start, run_end, self.formats.get_run_format(packed, packed_run), story)
            if depth and is_enabled(properties, codes.ROW_END if is_outer_end else codes.INNER_ROW_END):
                tables.end_row(depth, *parse_row_definition(properties))
                continue
            is_cell_end = is_outer_end or (depth > 0 and is_enabled(properties, codes.INNER_CELL_END))
            tables.add_items(self._end_paragraph(paragraph_end, terminator, packed, is_cell_end), depth)
            if is_cell_end:
                tables.end_cell(depth)
        self.stories.pop()
        story.flush_paragraph()
        return tables.close_tables()

    def _iter_paragraphs(self, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """Yield the start offset, the end offset and the terminator of each paragraph. The last may have none."""
        for terminator in _PARAGRAPH_END.finditer(self.file.text, start, end):
            yield start, terminator.start(), terminator[0]
            start = terminator.end()
        if start < (end := min(end, len(self.file.text))):
            yield start, end, ""

    def _end_paragraph(self, offset: int, terminator: str, packed: bytes, is_cell_end: bool) -> list[Item]:
        """Return the items of the paragraph that ends at `offset`, or none if the next paragraph continues it."""
        story = self.stories[-1]
        text_format, properties = self.formats.get_paragraph_format(packed)
        rule = self._find_removal_rule(
            self.formats.get_run_format(packed, self.run_ranges.get_packed_properties(offset))
        )
        builder = story.builder
        if rule == TRACKED_DELETIONS and not is_cell_end:
            return []
        if read_uint(properties.get(codes.DROP_CAP, b"")) & _DROP_CAP_TYPE_MASK and not is_cell_end:
            story.builder = ParagraphBuilder(builder.runs, anchored_items=builder.anchored_items)  # without its size
            return []
        story.builder = ParagraphBuilder()
        # A page break divides a paragraph. Only its first part that has text gets the number.
        is_counted = story.is_counted
        is_divided = terminator == _PAGE_BREAK and not self.paragraph_ranges.is_range_end(offset)
        story.is_counted = is_divided and (is_counted or bool(builder.runs))
        if is_counted or (terminator == _PAGE_BREAK and not builder.runs):
            return builder.build_items(text_format)
        marker, depth = self.lists.advance_counter(properties, text_format.outline_level < BODY_TEXT)
        return builder.build_items(text_format, "" if rule and not builder.runs else marker, depth)

    def _find_removal_rule(self, run: ResolvedFormat) -> str | None:
        """Return the rule that removes the content of `run` because it is deleted or hidden, or None."""
        if is_enabled(run.properties, codes.DELETED):
            return TRACKED_DELETIONS
        return HIDDEN_TEXT if run.text_format.is_hidden and self.removes_hidden else None

    def _add_run(self, offset: int, end: int, run: ResolvedFormat, story: _Story) -> None:
        rule, fields = self._find_removal_rule(run), story.fields
        for code_units in filter(None, _CONTROL_CHARACTER.split(self.file.text[offset:end])):
            if code_units in DELIMITERS:
                instruction = fields.handle_delimiter(
                    code_units, offset, story.builder, None if rule else run.text_format
                )
                self.objects.handle_delimiter(code_units, run.properties, instruction, story.builder)
            elif fields.in_instruction:
                if code_units == _IMAGE and codes.DATA_OFFSET in run.properties:
                    data_offset = read_uint(run.properties[codes.DATA_OFFSET], 0, 4)
                    fields.set_form_value(read_doc_form_value(self.file.data_stream, data_offset))
                elif rule != TRACKED_DELETIONS:
                    fields.add_instruction_text(self._decode_text(code_units, run), run.text_format.effect)
            elif offset in self.unread_notes or code_units in (_IMAGE, _SHAPE):
                self._add_anchor(code_units, offset, run, rule)
            elif rule:
                self.log.record_removal(rule, self._decode_text(code_units, run))
            elif text := self._decode_text(code_units, run):
                self._add_text(text, offset, run.text_format, story.builder)
            offset += len(code_units)

    def _add_text(self, text: str, offset: int, text_format: TextFormat, builder: ParagraphBuilder) -> None:
        if self.removes_hidden and is_invisible(text_format, text, self._find_background, offset):
            builder.add_plain_text(remove_invisible_text(text, text_format, self.log))
        else:
            builder.add_decoded_text(text, text_format)

    def _decode_text(self, code_units: str, run: ResolvedFormat) -> str:
        """Return the characters that `code_units` display in the font of `run`."""
        if operand := run.properties.get(codes.SYMBOL):  # a font index and a character code
            return decode_symbol(self.formats.fonts.get(read_uint(operand), ""), read_uint(operand, 2)) * len(
                code_units
            )
        if _CONTROL_CHARACTER.match(code_units):
            return ""
        text = self.file.decode_run(code_units, run.font_index).translate(_CHARACTERS)
        return run.text_format.decode_text(text)

    def _add_anchor(self, anchor: str, offset: int, run: ResolvedFormat, rule: str | None) -> None:
        """Add the note, shape or image that is anchored at `offset`, or record its text as removed by `rule`."""
        builder = self.stories[-1].builder
        if offset in self.unread_notes:
            items = self._read_range(*self.unread_notes.pop(offset))
            if rule:
                self.log.record_removal(rule, flatten_items(items))
            else:
                self.note_count += 1
                builder.add_footnote(self.note_count, items)
        elif anchor == _SHAPE:
            builder.anchored_items += self._read_floating_shape(offset, rule)
        elif not rule:
            builder.anchored_items.append(
                Paragraph(doc_shapes.format_inline_image(self.file, run.properties, self.log))
            )

    def _read_floating_shape(self, anchor: int, rule: str | None) -> list[Item]:
        """Return the text boxes, WordArt or image of the shape at the offset `anchor`, unless `rule` removes it."""
        shape = self.shapes.get(anchor)
        fill = UNKNOWN if shape is None or (shape_fill := find_shape_fill(shape)) == AUTOMATIC else shape_fill
        ranges = self.unread_text_boxes.pop(anchor, ())
        items = [item for start, end in ranges for item in self._read_range(start, end, fill)]
        if rule or (shape is not None and self.removes_hidden and is_hidden_shape(shape)):
            self.log.record_removal(
                rule or HIDDEN_TEXT, flatten_items(items) or (read_word_art(shape) if shape else "")
            )
            return []
        if items or shape is None:
            return items
        return [Paragraph(read_word_art(shape) or inline.format_image(read_description(shape), self.log))]

    def _find_background(self, offset: int) -> Color:
        """Return the colour behind the current paragraph, which contains the character at `offset`."""
        story = self.stories[-1]
        if story.table_depth > 1:
            return UNKNOWN
        if story.table_depth:
            fill = find_cell_fill(self.rows.find_row_properties(offset), story.tables.count_cells(1))
            if fill != AUTOMATIC:
                return fill
        return self._page_color if story.fill is None else story.fill

    @cached_property
    def _page_color(self) -> Color:
        return find_page_color(self.file)
