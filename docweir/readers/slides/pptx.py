"""The reader of PowerPoint files (pptx)."""

from functools import partial
from itertools import groupby

from docweir.document import Reading
from docweir.document.hidden import COMMENTS, HIDDEN_TEXT
from docweir.errors import FileError, LimitError
from docweir.file_formats.ole_storages import parse_storage
from docweir.file_formats.source import Source
from docweir.file_formats.xml_trees import Element, parse_int_attribute
from docweir.readers.flow import Cell, Item, Paragraph, ReaderLog, build_table_items, flatten_items, inline
from docweir.readers.office.drawing_runs import TEXT_RUN_TAGS, get_run_properties, read_run
from docweir.readers.office.embedded_objects import read_embedded_object
from docweir.readers.office.equations import EQUATION_TAGS
from docweir.readers.office.graphics import GRAPHIC_TAGS, extract_drawing_text, read_graphic
from docweir.readers.office.image_crops import read_image_crop
from docweir.readers.office.package import A, P, Package, R
from docweir.readers.office.reading_order import Bounds, PositionedItems, arrange_items
from docweir.readers.office.slides import (
    Slide,
    assemble_presentation,
    is_off_slide,
    remove_hidden_slide,
    remove_items,
    skip_missing_slide,
)
from docweir.readers.slides.numbering import Bullet, ListCounter
from docweir.readers.slides.pptx_shapes import (
    SHAPE_TREE,
    Templates,
    find_bounds,
    find_placeholder,
    get_role,
    is_rotated,
    iter_shapes,
    read_slide_bounds,
)
from docweir.readers.slides.pptx_visibility import SlideVisibility, find_hidden_shapes
from docweir.settings.model import Settings
from docweir.text import inline_markup

_TITLE_ROLES = ("title", "ctrTitle")
_HEADER_FOOTER_ROLES = ("sldNum", "dt", "ftr", "hdr")
_BULLET_TAGS = (f"{A}buNone", f"{A}buChar", f"{A}buBlip", f"{A}buAutoNum")


def read_pptx(source: Source, settings: Settings) -> Reading:
    """Read a pptx file as one page per slide."""
    package, log = Package(source, settings), ReaderLog(settings.image_mode)
    presentation_part = package.find_main_part("ppt/presentation.xml")
    if (root := package.read_xml(presentation_part)).tag != f"{P}presentation":
        raise FileError(f"the file is damaged or not a pptx file: {presentation_part} has no presentation element")
    reader, slides = _PptxReader(package, read_slide_bounds(root), log), []
    parts = [
        package.resolve_target(presentation_part, entry.get(f"{R}id"))
        for entry in root.iterfind(f"{P}sldIdLst/{P}sldId")
    ]
    if parts and not any(part in package for part in parts):
        raise FileError("the file is damaged: the parts of all its slides are missing")
    for log.page, part in enumerate(parts, 1):
        slides.append(reader.read_slide(part) if part in package else skip_missing_slide(log))
    log.page = None
    for text in reader.read_template_texts(parts):
        log.record_removal("page_headers", text)
    return assemble_presentation(slides, log, package.read_metadata_title("docProps/core.xml"))


class _PptxReader:
    """Reads the slides of one presentation."""

    def __init__(self, package: Package, slide_bounds: Bounds, log: ReaderLog) -> None:
        self.package, self.templates, self.slide_bounds, self.log = package, Templates(package), slide_bounds, log
        self.current_part = ""  # a slide or a notes page
        self.removes_hidden = not package.settings.read.publish_hidden
        self.titles: list[str] = []  # of the current slide
        self.hidden_shapes: set[Element] = set()
        self.visibility: SlideVisibility | None = None  # None for notes, which are shown without their formatting

    def read_slide(self, part: str) -> Slide:
        """Read the slide in `part`, or record it as a removal if it is hidden."""
        root = self.package.read_xml(part)
        if self.removes_hidden and root.get("show") in ("0", "false"):
            return remove_hidden_slide(partial(self._read_slide_content, part, root), self.log)
        return self._read_slide_content(part, root)

    def read_template_texts(self, slide_parts: list[str]) -> list[str]:
        """Return the distinct texts that the layouts and masters repeat. Their placeholders contain only prompts."""
        find_parts = self.package.find_related_parts
        layouts = dict.fromkeys(layout for part in slide_parts for layout in find_parts(part, "slideLayout"))
        masters = dict.fromkeys(master for layout in layouts for master in find_parts(layout, "slideMaster"))
        texts = []
        for root in map(self.templates.load_part, (*layouts, *masters)):
            hidden_shapes = find_hidden_shapes(root)
            shapes = (shape for shape in root.iter(f"{P}sp") if find_placeholder(shape) is None)
            texts += ["\n".join(extract_drawing_text(shape)) for shape in shapes if shape not in hidden_shapes]
        return list(dict.fromkeys(texts))

    def _read_slide_content(self, part: str, root: Element) -> Slide:
        self.titles = []
        if self.removes_hidden:
            self.visibility = SlideVisibility(self.package, part, root, self.templates.load_part)
        body = self._read_page(part, root)
        title, self.visibility = " ".join(self.titles).strip(), None
        for comments in map(self.package.read_xml, self.package.find_related_parts(part, "comments")):
            legacy_texts = (comment.text or "" for comment in comments.iter(f"{P}text"))
            for text in (*extract_drawing_text(comments), *legacy_texts):
                self.log.record_removal(COMMENTS, text)
        return Slide(title, body, self._read_speaker_notes(part))

    def _read_speaker_notes(self, slide_part: str) -> list[Item]:
        items: list[Item] = []
        for part in self.package.find_related_parts(slide_part, "notesSlide"):
            self.titles = []
            try:
                body = self._read_page(part, self.package.read_xml(part))
            except LimitError:
                raise
            except FileError as error:
                self.log.add_note(f"the speaker notes were not read: {error}")
            else:
                items += [*map(Paragraph, self.titles), *body]
        return items

    def _read_page(self, part: str, root: Element) -> list[Item]:
        """Return the body of a slide or a notes page, and add its titles to `titles`."""
        self.current_part = part
        self.hidden_shapes = find_hidden_shapes(root) if self.removes_hidden else set()
        return self._read_group(root.find(SHAPE_TREE), is_top_level=True)

    def _read_group(self, group: Element | None, is_top_level: bool) -> list[Item]:
        """Return the items of `group` in reading order. A nested group has coordinates of its own."""
        contents = []
        for shape in iter_shapes(group):
            items = self._read_group(shape, False) if shape.tag == f"{P}grpSp" else self._read_shape(shape)
            if not items:
                continue
            if (role := get_role(shape)) in _TITLE_ROLES:  # Even off the slide, it names the slide in the outline.
                self.titles.append(flatten_items(items))
            elif role in _HEADER_FOOTER_ROLES:
                self.log.record_removal("page_headers", flatten_items(items))
            else:
                bounds = find_bounds(shape) or self.templates.resolve_inheritance(shape, self.current_part).bounds
                if is_top_level and bounds and self._is_off_slide(shape, bounds):
                    remove_items(items, self.log)
                else:
                    contents.append(PositionedItems(bounds or Bounds(), items))
        return arrange_items(contents)

    def _is_off_slide(self, shape: Element, bounds: Bounds) -> bool:
        if self.visibility is None or not is_off_slide(bounds, self.slide_bounds, is_rotated(shape)):
            return False
        return not self.visibility.is_animated

    def _read_shape(self, shape: Element) -> list[Item]:
        if shape in self.hidden_shapes:
            self.log.record_removal(HIDDEN_TEXT, "\n".join(extract_drawing_text(shape)))
            return []
        if (text_body := next(shape.iterchildren(f"{P}txBody"), None)) is not None:
            if next(text_body.iter(f"{A}t", *EQUATION_TAGS), None) is None:
                return []
            inherited_styles = self.templates.resolve_inheritance(shape, self.current_part).list_styles
            return self._read_paragraphs(text_body, (*text_body.iterchildren(f"{A}lstStyle"), *inherited_styles))
        if shape.tag == f"{P}pic":
            properties = shape.find(f"*/{P}cNvPr")
            description = None if properties is None else properties.get("descr")
            address = self.package.resolve_image_address(self.current_part, shape)
            return [Paragraph(inline.format_image(description, self.log, address, read_image_crop(shape)))]
        if (content := next(shape.iter(f"{A}tbl", f"{P}oleObj", *GRAPHIC_TAGS), None)) is None:
            return []
        if content.tag == f"{A}tbl":
            return build_table_items([self._read_row(row) for row in content.iterchildren(f"{A}tr")])
        if content.tag in GRAPHIC_TAGS:
            return read_graphic(content, self.package, self.current_part, self.log)
        package, program_id = self.package, content.get("progId", "")
        part = package.resolve_target(self.current_part, content.get(f"{R}id"))
        return read_embedded_object(
            program_id, lambda: parse_storage(package.read_part(part)), package.settings, self.log
        )

    def _read_row(self, row: Element) -> list[Cell]:
        """Return the cells of `row`, without those that a merged cell covers."""
        return [
            Cell(
                self._read_paragraphs(cell, ()),
                parse_int_attribute(cell.get("gridSpan"), 1),
                parse_int_attribute(cell.get("rowSpan"), 1),
            )
            for cell in row.iterchildren(f"{A}tc")
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
        ]

    def _read_paragraphs(self, container: Element, list_styles: tuple[Element, ...]) -> list[Item]:
        """Return the non-empty paragraphs in `container`. The first of `list_styles` that sets a bullet applies."""
        items: list[Item] = []
        counter = ListCounter()
        for paragraph in container.iter(f"{A}p"):
            if not (text := self._read_text(paragraph)):
                continue
            properties = list(paragraph.iterchildren(f"{A}pPr"))
            depth = parse_int_attribute(properties[0].get("lvl"), 0) if properties else 0
            properties += [level for style in list_styles for level in style.iterchildren(f"{A}lvl{depth + 1}pPr")]
            bullet = next((bullet for element in properties for bullet in element.iterchildren(*_BULLET_TAGS)), None)
            items.append(item := counter.create_paragraph(text, _parse_bullet(bullet), depth))
            runs = paragraph.iterchildren(*TEXT_RUN_TAGS)
            item.bold = all(get_run_properties(run).get("b") in ("1", "true") for run in runs)
        return items

    def _read_text(self, paragraph: Element) -> str:
        """Return the text of `paragraph`. Adjacent runs with one address form one link."""
        groups = groupby(paragraph, self._find_address)
        return "".join(
            inline_markup.format_link(inline_markup.join_runs(map(self._read_run, runs)), address)
            for address, runs in groups
        ).strip()

    def _find_address(self, run: Element) -> str:
        link = next(get_run_properties(run).iterchildren(f"{A}hlinkClick"), None)
        return "" if link is None else self.package.resolve_target(self.current_part, link.get(f"{R}id"))

    def _read_run(self, run: Element) -> inline_markup.Run:
        text, effect = read_run(run)
        is_tested = run.tag in TEXT_RUN_TAGS and text.strip()
        if self.visibility and is_tested and self.visibility.is_invisible(get_run_properties(run)):
            self.log.record_removal(HIDDEN_TEXT, text)
            return " ", ""
        return text, effect


def _parse_bullet(element: Element | None) -> Bullet | None:
    """Return the marker that one of the `_BULLET_TAGS` defines, or None if the paragraph has none."""
    if element is None or element.tag == f"{A}buNone":
        return None
    if element.tag != f"{A}buAutoNum":
        return Bullet()
    return Bullet(element.get("type") or "arabicPlain", parse_int_attribute(element.get("startAt"), 1))
