"""The reader of Rich Text Format."""

import re
from copy import copy
from functools import cached_property, partial
from itertools import groupby

from msgspec import Struct, field
from msgspec.structs import replace

from docweir.document import Reading
from docweir.document.hidden import HIDDEN_TEXT, TRACKED_DELETIONS
from docweir.errors import FileError
from docweir.file_formats.source import Source
from docweir.readers.flow import BULLET, Item, Paragraph, ReaderLog, build_single_page_reading, flatten_items
from docweir.readers.flow.colors import AUTOMATIC, UNKNOWN, Color
from docweir.readers.office.embedded_objects import add_embedded_object
from docweir.readers.office.equations import convert_equation
from docweir.readers.office.fields import FieldEvaluator, parse_hyperlink_field
from docweir.readers.office.paragraphs import NumberedList, ParagraphBuilder
from docweir.readers.office.visibility import is_invisible, remove_invisible_text
from docweir.readers.word import rtf_colors, rtf_shapes
from docweir.readers.word.form_fields import read_rtf_form_value
from docweir.readers.word.instructions import join_instruction
from docweir.readers.word.rtf_destinations import REMOVAL_RULES, is_inline, is_skipped
from docweir.readers.word.rtf_formats import CHARACTERS, Formatter, GroupState
from docweir.readers.word.rtf_groups import ControlWord, Group, is_character_data, parse_first_group
from docweir.readers.word.rtf_lists import read_lists
from docweir.readers.word.rtf_objects import load_object_storage
from docweir.readers.word.rtf_tables import DEFINITION_WORDS, TERMINATOR_WORDS, RowDefinition
from docweir.readers.word.tables import TableStack
from docweir.settings.model import Settings

_PARAGRAPH_WORD = re.compile(rb"\\(?:par|cell)\b")


class _Story(Struct):
    """A separate sequence of paragraphs that is being read: the body, a footnote or a text box."""

    group: Group
    tables: TableStack = field(default_factory=TableStack)
    builder: ParagraphBuilder = field(default_factory=ParagraphBuilder)
    stored_marker: str = ""  # the number or bullet that the writer rendered for the current paragraph
    row_definition: RowDefinition = field(default_factory=RowDefinition)
    inner_definitions: dict[int, RowDefinition] = field(default_factory=dict)  # of nested tables, by depth
    row_count: int = 0  # of the outer rows that have ended
    cell_fills: list[list[Color]] | None = None  # read on first use


def read_rtf(source: Source, settings: Settings) -> Reading:
    """Read an RTF file as one page."""
    log = ReaderLog(settings.image_mode)
    return build_single_page_reading(read_rtf_items(source, settings, log), log)


def read_rtf_items(source: Source, settings: Settings, log: ReaderLog) -> list[Item]:
    """Return the flow items of an RTF file, and record its removals in `log`."""
    root, end_offset = parse_first_group(source.data, settings.limits)
    if _PARAGRAPH_WORD.search(source.data, end_offset):
        log.add_note(f"the text after byte {end_offset:,} was not read, since a closing brace ends the document there")
    reader = _RtfReader(root, log, settings)
    try:
        return reader.read_story(root, reader.formatter.create_initial_state())
    except RecursionError as error:  # A shape takes several stack frames, so it can exhaust them within limits.nesting.
        raise FileError("the shapes, notes or fields of the RTF file are nested too deeply") from error


class _RtfReader:
    """Converts the groups of one RTF file to flow items."""

    def __init__(self, root: Group, log: ReaderLog, settings: Settings) -> None:
        self.root, self.log, self.settings = root, log, settings
        self.removes_hidden = not settings.read.publish_hidden
        self.formatter, self.field_evaluator = Formatter(root), FieldEvaluator(log)
        self.story, self.footnote_count = _Story(root), 0
        # Decodes the text of a property, which does not inherit the font of the run around it.
        self.read_text = partial(self.formatter.read_plain_text, state=self.formatter.create_initial_state())

    def read_story(self, group: Group, state: GroupState) -> list[Item]:
        """Return the items of `group`, which is read separately from the current story."""
        outer_story, self.story = self.story, _Story(group)
        final_state = self._visit_children(group, replace(state, table_depth=0, list_id=None))
        list_id = final_state.list_id if self.story.builder.runs else None  # The last \par starts no list item.
        self._end_paragraph(replace(final_state, table_depth=0, list_id=list_id))
        items, self.story = self.story.tables.close_tables(), outer_story
        return items

    def _visit_children(self, group: Group, inherited_state: GroupState) -> GroupState:
        """Add the content of `group` to the current story, and return the state at its end."""
        state = copy(inherited_state)
        for is_text, nodes in groupby(group, is_character_data):
            if is_text:
                self._add_text(self.formatter.decode_character_data(nodes, state), state)
            else:
                for node in nodes:
                    if isinstance(node, Group):
                        self._visit_group(node, state)
                    elif isinstance(node, ControlWord):
                        self._apply_control_word(node, state)
        return state

    def _find_removal_rule(self, state: GroupState) -> str | None:
        """Return the rule that removes content in `state` because it is deleted or hidden, or None."""
        if state.is_deleted:
            return TRACKED_DELETIONS
        return HIDDEN_TEXT if self.removes_hidden and state.text_format.is_hidden else None

    def _add_text(self, text: str, state: GroupState) -> None:
        if not text:
            return
        if rule := self._find_removal_rule(state):
            self.log.record_removal(rule, text)
        elif self.removes_hidden and is_invisible(state.text_format, text, self._find_background, state):
            self.story.builder.add_plain_text(remove_invisible_text(text, state.text_format, self.log))
        else:
            self.story.builder.add_decoded_text(text, state.text_format)

    @cached_property
    def _page_color(self) -> Color:
        return rtf_colors.find_page_color(self.root)

    @cached_property
    def _lists(self) -> dict[int | None, NumberedList]:
        return read_lists(self.root, self.formatter)

    def _find_background(self, state: GroupState) -> Color:
        """Return the colour behind the current paragraph."""
        story = self.story
        if state.table_depth:
            if story.cell_fills is None:
                story.cell_fills = rtf_colors.read_cell_fills(story.group, is_inline, self.formatter.colors)
            row = story.cell_fills[story.row_count] if story.row_count < len(story.cell_fills) else []
            cell_index = story.tables.count_cells(1)
            if (fill := row[cell_index] if state.table_depth == 1 and cell_index < len(row) else UNKNOWN) != AUTOMATIC:
                return fill
        return self._page_color if state.shape_fill is None else state.shape_fill

    def _visit_group(self, group: Group, state: GroupState) -> None:
        name, builder = group.name, self.story.builder
        if name in ("listtext", "pntext"):
            marker = self.formatter.read_plain_text(group, state).strip()
            is_number = marker != "o" and any(map(str.isalnum, marker))  # Word uses the letter o as a bullet
            self.story.stored_marker = marker if is_number or not marker else BULLET
        elif name == "footnote":
            self._add_footnote(group, state)
        elif name in ("shptxt", "dptxbxtext"):
            builder.anchored_items += self.read_story(group, state)
        elif name in REMOVAL_RULES:
            self.log.record_removal(REMOVAL_RULES[name], flatten_items(self.read_story(group, state)))
        elif name == "field":
            self._add_field(group, state)
        elif name in ("shpinst", "do", "pict", "object", "moMath", "moMathPara"):
            self._add_object(group, state)
        elif name == "nesttableprops":  # defines and ends a row of an inner table
            outer_definition = self.story.row_definition
            self.story.row_definition = self.story.inner_definitions.setdefault(state.table_depth, RowDefinition())
            self._visit_children(group, state)
            self.story.row_definition = outer_definition
        elif name == "upr":  # the same text twice, the second time in Unicode
            self._visit_children(Group(group.iter_groups("ud")), state)
        elif not is_skipped(group):
            self._visit_children(group, state)

    def _add_footnote(self, group: Group, state: GroupState) -> None:
        items = self.read_story(group, state)
        if rule := self._find_removal_rule(state):
            self.log.record_removal(rule, flatten_items(items))
        else:
            self.footnote_count += 1
            self.story.builder.add_footnote(self.footnote_count, items)

    def _add_field(self, group: Group, state: GroupState) -> None:
        """Add the result of a field, or its computed text if it stores none. A HYPERLINK becomes a link."""
        source = next(group.iter_groups("fldinst"), Group())
        runs = list(self.formatter.iter_runs(source, state))
        instruction = join_instruction([(text, run.text_format.effect) for text, run in runs if not run.is_deleted])
        builder, first_run_index = self.story.builder, len(self.story.builder.runs)
        self._visit_children(group, state)
        has_result = any(result.has_content for result in group.iter_groups("fldrslt"))
        # A field without a result has the format of its instruction.
        if runs and not has_result and not self._find_removal_rule(state := runs[0][1]):
            text = read_rtf_form_value(source, self.read_text) or self.field_evaluator.evaluate_field(
                instruction, state.text_format.outline_level, state.text_format.font
            )
            self._add_text(text, state)
        if builder is self.story.builder:  # the result is within one paragraph
            builder.add_link(first_run_index, parse_hyperlink_field(instruction))

    def _add_shape(self, shape: Group, state: GroupState) -> None:
        """Anchor the text boxes, WordArt and image of `shape`. Anything can be behind a shape that has no fill."""
        properties = rtf_colors.read_shape_properties(shape)
        fill = rtf_colors.find_shape_fill(properties) if shape.name == "shpinst" else UNKNOWN
        # The content of a shape is not drawn in the size and the colours of the run that anchors it.
        text_format = replace(
            state.text_format, font_size=0, color=None, highlight=None, run_fill=None, paragraph_fill=None
        )
        inner_state = replace(state, text_format=text_format, shape_fill=UNKNOWN if fill == AUTOMATIC else fill)
        items = [*self.read_story(shape, inner_state), Paragraph(rtf_shapes.read_word_art(shape, self.read_text))]
        if (rule := self._find_removal_rule(state)) or (self.removes_hidden and properties.get("fHidden")):
            self.log.record_removal(rule or HIDDEN_TEXT, flatten_items(items))
        else:
            image = rtf_shapes.format_shape_image(shape, self.read_text, self.log)
            self.story.builder.anchored_items += [*items, Paragraph(image)]

    def _add_object(self, group: Group, state: GroupState) -> None:
        """Add a shape, an equation, an image, or the text or image that represents an embedded object."""
        builder, rule = self.story.builder, self._find_removal_rule(state)
        if group.name in ("shpinst", "do"):
            self._add_shape(group, state)
        elif group.name == "object":
            program_id = "".join(map(self.read_text, group.iter_groups("objclass"))).strip()
            load_storage = partial(load_object_storage, group)
            if rule or not add_embedded_object(builder, program_id, load_storage, self.settings, self.log):
                self._visit_children(Group(group.iter_groups("result")), state)
        elif group.name != "pict":
            equation = convert_equation(rtf_shapes.convert_to_omml(group, self.read_text))
            if rule:
                self.log.record_removal(rule, equation)
            else:
                builder.add_plain_text(equation)
        elif not rule:
            builder.anchored_items.append(Paragraph(rtf_shapes.format_image(group, self.read_text, self.log)))

    def _apply_control_word(self, word: ControlWord, state: GroupState) -> None:
        name, story = word.name, self.story
        if name in CHARACTERS:
            self._add_text(CHARACTERS[name], state)
        elif name == "par" and state.is_drop_cap:  # The next paragraph continues the letter, without its size.
            story.builder = ParagraphBuilder(story.builder.runs, anchored_items=story.builder.anchored_items)
        elif name == "par" and state.is_deleted:
            story.stored_marker = ""
        elif name in ("par", "sect"):
            self._end_paragraph(state if name == "par" or story.builder.runs else replace(state, list_id=None))
        elif name in DEFINITION_WORDS:
            story.row_definition.apply_word(name, word.parameter or 0)
        elif name in TERMINATOR_WORDS:
            depth = max(2, state.table_depth) if name.startswith("nest") else 1
            if name.endswith("cell"):
                self._end_paragraph(replace(state, table_depth=depth))
                story.tables.end_cell(depth)
            else:
                story.tables.end_row(depth, story.row_definition.positions, story.row_definition.merged_indexes)
                story.row_count += name == "row"
        else:
            self.formatter.apply_word(word, state)

    def _end_paragraph(self, state: GroupState) -> None:
        """End the current paragraph. Its number is the stored one, or is computed if the writer stored none."""
        story, marker, depth = self.story, self.story.stored_marker, state.text_format.list_depth or 0
        if state.list_id is not None and (numbered_list := self._lists.get(state.list_id)):
            computed_marker = numbered_list.advance_counter(depth)
            marker = marker if marker not in ("", BULLET) else computed_marker or marker
        if marker and not story.builder.runs and self._find_removal_rule(state):
            marker = ""
        items = story.builder.build_items(state.text_format, marker, depth if marker else None)
        story.tables.add_items(items, state.table_depth)
        story.builder, story.stored_marker = ParagraphBuilder(), ""
