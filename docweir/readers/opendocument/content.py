"""Conversion of the paragraphs, lists, tables and frames of an OpenDocument file to flow items."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from docweir.document.hidden import COMMENTS, HIDDEN_TEXT, TRACKED_DELETIONS
from docweir.errors import FileError, LimitError
from docweir.file_formats.xml_trees import Element, get_text_content, parse_int_attribute
from docweir.readers.flow import Cell, Item, Paragraph, ReaderLog, build_table_items, flatten_items, inline
from docweir.readers.office.eq_fields import PHONETIC_GUIDES
from docweir.readers.office.paragraphs import BODY_TEXT, ParagraphBuilder, TextFormat
from docweir.readers.office.visibility import is_invisible, remove_invisible_text
from docweir.readers.opendocument.backgrounds import Backgrounds
from docweir.readers.opendocument.container import Container
from docweir.readers.opendocument.controls import FORM_FIELD, format_form_field, read_control_texts
from docweir.readers.opendocument.numbering import Counters, Numbering, apply_start_value
from docweir.readers.opendocument.objects import OBJECT_TAGS, is_inline_object, read_object
from docweir.readers.opendocument.styles import (
    DRAW,
    FO,
    HREF,
    OFFICE,
    PRESENTATION,
    STYLE_NAME,
    SVG,
    TABLE,
    TEXT,
    Styles,
    merge_attributes,
    parse_outline_level,
)

# A repeat count takes a few bytes of the file, however much output it requests.
MAX_REPEAT_COUNT = 1000  # of one space, cell or row
MAX_REPEATED_CELLS = 1_000_000  # in one document

_IS_HIDDEN = f"{TEXT}is-hidden"  # the saved result of the condition of a hidden section, text or paragraph
_DRAW_EXTENSIONS = "{http://openoffice.org/2010/draw}"
_PARAGRAPH_TAGS = (f"{TEXT}p", f"{TEXT}h")
_CHARACTERS = {f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_IGNORED_TAGS = (
    f"{TEXT}number",
    f"{PRESENTATION}notes",
    f"{OFFICE}change-info",
    f"{OFFICE}forms",
    f"{DRAW}enhanced-geometry",
)
_HIDDEN_DISPLAY_MODES = ("none", "printer")  # values of draw:display
_POSITIVE_LENGTH = re.compile(r"[(, ][0.]*[1-9]")  # the third value in `rect(0cm, -1cm, 0.5cm, 0cm)`
_WHITESPACE = re.compile(r"[ \t\r\n]+")


class ContentReader:
    """Converts the elements of one document to flow items."""

    def __init__(self, container: Container, log: ReaderLog) -> None:
        self.container, self.styles, self.log = container, Styles(container.roots), log
        self.numbering = Numbering(self.styles, container.is_presentation)
        self.control_texts = read_control_texts(container.body)
        self.removes_hidden = not container.settings.read.publish_hidden
        self.find_background = Backgrounds(container.roots, self.styles).find_color
        self.hidden_layers = {
            layer.get(f"{DRAW}name", "")
            for layer in container.roots[0].iter(f"{DRAW}layer")
            if layer.get(f"{DRAW}display") in _HIDDEN_DISPLAY_MODES
        }
        self.footnote_count = self.repeated_cell_count = self.repeated_char_count = 0

    def read_children(self, container: Element) -> list[Item]:
        """Return the items of the block-level children of `container`."""
        return [item for child in container for item in self.read_block(child)]

    def read_block(self, element: Element) -> list[Item]:
        """Return the items of a paragraph, a list, a table, a shape or another block-level element."""
        if (tag := element.tag) in _PARAGRAPH_TAGS:
            return self._read_paragraph(element, self.numbering.count_heading(element))
        if rule := self._find_removal_rule(element):
            self.log.record_removal(rule, "\n".join(map(get_text_content, element.iter(*_PARAGRAPH_TAGS))))
            return []
        if tag == f"{TEXT}list":
            return list(self._iter_list_items(element, element.get(STYLE_NAME), self.numbering.start_list(element), 0))
        if tag == f"{TABLE}table":
            return build_table_items([cells for row in _iter_rows(element) for cells in self._expand_row(row)])
        if tag == f"{DRAW}frame":
            return self._read_frame(element)
        if tag == f"{DRAW}control":
            return [Paragraph(self.control_texts.pop(element.get(f"{DRAW}control"), ""))]
        return [] if tag in _IGNORED_TAGS else self.read_children(element)

    def _find_removal_rule(self, element: Element) -> str | None:
        """Return the rule that removes the block `element`, or None if it is kept."""
        if self.removes_hidden and self._is_hidden_block(element):
            return HIDDEN_TEXT
        if element.tag.endswith("}annotation"):  # in any namespace
            return COMMENTS
        return TRACKED_DELETIONS if element.tag == f"{TEXT}deletion" else None

    def _is_hidden_block(self, element: Element) -> bool:
        """Return True for a hidden section, and for a shape that is hidden itself, with its layer or with its group."""
        if not element.tag.startswith(DRAW):
            is_hidden = element.get(f"{TEXT}display") == "none" or element.get(_IS_HIDDEN) == "true"
            return is_hidden and element.tag == f"{TEXT}section"
        return any(
            shape.get(f"{DRAW}display", shape.get(f"{_DRAW_EXTENSIONS}display")) in _HIDDEN_DISPLAY_MODES
            or shape.get(f"{DRAW}layer") in self.hidden_layers
            for shape in (element, *element.iterancestors(f"{DRAW}g"))
        )

    def _read_paragraph(self, element: Element, marker: str, depth: int | None = None) -> list[Item]:
        style = self.styles.get_format(element.get(STYLE_NAME))
        default_level = 0 if element.tag == f"{TEXT}h" and style.outline_level == BODY_TEXT else style.outline_level
        level = parse_outline_level(element.get(f"{TEXT}outline-level"), default_level)
        is_hidden = any(field.get(_IS_HIDDEN) == "true" for field in element.iterchildren(f"{TEXT}hidden-paragraph"))
        text_format = replace(style, outline_level=level, is_hidden=style.is_hidden or is_hidden)
        builder = ParagraphBuilder()
        if is_hidden and self.removes_hidden:
            self.log.record_removal(HIDDEN_TEXT, get_text_content(element))
        else:
            self._add_content(element, text_format, builder)
        return builder.build_items(text_format, marker, depth)

    def _add_content(self, element: Element, text_format: TextFormat, builder: ParagraphBuilder) -> None:
        """Add the text and the children of a paragraph or a span to `builder`."""
        if self.removes_hidden and (text_format.is_hidden or element.get(_IS_HIDDEN) == "true"):
            self._remove_hidden_content(element, text_format, builder)
            return
        if element.text:
            self._add_text(element.text, element, text_format, builder)
        for child in element:
            self._add_inline_element(child, text_format, builder)
            if child.tail:
                self._add_text(child.tail, element, text_format, builder)

    def _remove_hidden_content(self, element: Element, text_format: TextFormat, builder: ParagraphBuilder) -> None:
        """Record the text of `element` as a removal, except that of its spans whose style displays them."""
        fragments = [element.text or ""]
        for child in element:
            if text_format.is_hidden and child.tag == f"{TEXT}span" and self.styles.is_displayed(child.get(STYLE_NAME)):
                self._add_inline_element(child, text_format, builder)
            else:
                fragments.append(get_text_content(child))
            fragments.append(child.tail or "")
        self.log.record_removal(HIDDEN_TEXT, "".join(fragments))

    def _add_text(self, text: str, parent: Element, text_format: TextFormat, builder: ParagraphBuilder) -> None:
        text = _WHITESPACE.sub(" ", text)
        if self.removes_hidden and is_invisible(text_format, text, self.find_background, parent):
            builder.add_plain_text(remove_invisible_text(text, text_format, self.log))
        else:
            builder.add_text(text, text_format)

    def _add_inline_element(self, element: Element, text_format: TextFormat, builder: ParagraphBuilder) -> None:
        if (tag := element.tag) == f"{TEXT}s":
            space_count = _read_count(element, f"{TEXT}c")
            self._count_repeated_chars(space_count)
            builder.add_text(" " * space_count, text_format)
        elif tag in _CHARACTERS:
            builder.add_text(_CHARACTERS[tag], text_format)
        elif tag == f"{TEXT}note":
            self.footnote_count += 1
            builder.add_footnote(self.footnote_count, self.read_children(element))
        elif tag == f"{TEXT}ruby-text":
            self.log.record_removal(PHONETIC_GUIDES, get_text_content(element))
        elif tag == FORM_FIELD:
            builder.add_plain_text(format_form_field(element))
        elif tag.startswith((DRAW, OFFICE)) or tag in _IGNORED_TAGS:
            self._add_anchored_element(element, builder)
        else:  # a span, a link or a field
            if tag == f"{TEXT}sequence":
                self.numbering.fill_sequence_field(element)
            first_run_index = len(builder.runs)
            span_format = self.styles.apply_span_style(text_format, element.get(STYLE_NAME))
            if tag == f"{TEXT}a" and not element.get(STYLE_NAME):  # it has the application's colour for links
                span_format.color = None
            self._add_content(element, span_format, builder)
            builder.add_link(first_run_index, element.get(HREF, "") if tag == f"{TEXT}a" else "")

    def _add_anchored_element(self, element: Element, builder: ParagraphBuilder) -> None:
        """Add a control or an equation that is a character to the text of `builder`. Anchor any other element."""
        items = self.read_block(element)
        is_control = element.tag == f"{DRAW}control" and element.get(f"{TEXT}anchor-type") == "as-char"
        if is_control or (is_inline_object(element) and all(isinstance(item, Paragraph) for item in items)):
            builder.add_plain_text(flatten_items(items))
        else:
            builder.anchored_items += items

    def _iter_list_items(
        self, element: Element, style_name: str | None, counters: Counters, depth: int
    ) -> Iterator[Item]:
        for list_item in element:
            apply_start_value(list_item, counters, depth)
            first_paragraph = next(list_item.iterchildren(*_PARAGRAPH_TAGS), None)
            for child in list_item:
                if child.tag == f"{TEXT}list":
                    yield from self._iter_list_items(child, child.get(STYLE_NAME, style_name), counters, depth + 1)
                elif child is first_paragraph and list_item.tag == f"{TEXT}list-item":
                    item_style = list_item.get(f"{TEXT}style-override", style_name)
                    marker = self.numbering.count_item(child, item_style, counters, depth)
                    yield from self._read_paragraph(child, marker, depth)
                elif child.tag in _PARAGRAPH_TAGS:
                    yield from self._read_paragraph(child, "", depth)
                else:
                    yield from self.read_block(child)

    def _expand_row(self, row: Element) -> list[list[Cell]]:
        """Return the rows that `row` represents, with its repeat count and those of its cells applied."""
        cells, row_count = [], _read_count(row, f"{TABLE}number-rows-repeated")
        for cell in row.iterchildren(f"{TABLE}table-cell"):
            spans = (_read_count(cell, f"{TABLE}number-{axis}-spanned") for axis in ("columns", "rows"))
            items, column_count = self.read_children(cell), _read_count(cell, f"{TABLE}number-columns-repeated")
            if column_count * row_count > 1:
                self._count_repeated_chars(column_count * row_count * len(flatten_items(items)))
            cells += [Cell(items, *spans)] * column_count
        self.repeated_cell_count += max(0, len(cells) * row_count - len(row))
        if self.repeated_cell_count > MAX_REPEATED_CELLS:
            raise FileError(f"the file's tables repeat more than {MAX_REPEATED_CELLS:,} cells")
        return [cells] * row_count

    def _count_repeated_chars(self, char_count: int) -> None:
        """Add `char_count` to the total, and raise LimitError if the total exceeds `limits.text_mb`."""
        self.repeated_char_count += char_count
        if (size_mb := self.repeated_char_count / 1e6) > (limit_mb := self.container.settings.limits.text_mb):
            raise LimitError("limits.text_mb", limit_mb, f"repeated cells and spaces expand to {size_mb:,.1f} MB")

    def _find_uncropped_image(self, frame: Element, image: Element) -> str | bytes:
        """Return the address or the bytes of `image`, or "" if it is cropped.

        The crop is a length at the image's own resolution, so the hidden pixels cannot be located from the XML.
        """
        properties = merge_attributes(self.styles.get_properties(frame.get(f"{DRAW}style-name"), "graphic"))
        if self.log.needs_image_addresses and _POSITIVE_LENGTH.search(properties.get(f"{FO}clip", "")):
            self.log.add_note("a cropped picture was not read")
            return ""
        return self.container.find_image(image)

    def _read_frame(self, frame: Element) -> list[Item]:
        """Read the first child of `frame`. The others are fallback images of the same content."""
        content = frame[0] if len(frame) else frame
        if content.tag == f"{DRAW}image":
            description = frame.findtext(f"{SVG}desc") or frame.findtext(f"{SVG}title")
            image_text = inline.format_image(description, self.log, self._find_uncropped_image(frame, content))
            return [Paragraph(image_text), *self.read_children(content)]
        if content.tag in OBJECT_TAGS:
            return read_object(frame, self.container, self.log)
        return self.read_block(content) if len(frame) else []


def _iter_rows(element: Element) -> Iterator[Element]:
    """Yield the rows of a table, including those in header and row groups."""
    for child in element:
        yield from [child] if child.tag == f"{TABLE}table-row" else _iter_rows(child)


def _read_count(element: Element, attribute: str) -> int:
    """Return a repeat count or a span, clamped to the range 1 to MAX_REPEAT_COUNT."""
    return min(max(parse_int_attribute(element.get(attribute), 1), 1), MAX_REPEAT_COUNT)
