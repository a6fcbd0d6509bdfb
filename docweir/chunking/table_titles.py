"""The lines above a table that each of its chunks repeats: its title and the unit of its amounts."""

import re
from typing import NamedTuple

from docweir.chunking.blocks import is_caption, is_label, is_lead_in
from docweir.document import Span
from docweir.text.units import find_unit, is_unit_line

MAX_TITLE_BLOCKS = 4  # A statement has a title, a period, an audit status and a unit.
MAX_TITLE_CHARS = 240

# The end of a sentence within a paragraph: `. The` or `。`, but not `U.S. dollars` or `Inc. and`.
_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?]\s+(?=[A-Z])|[。！？](?=.)|\n")
_PARENTHESIS = re.compile(r"[(（][^()（）\n]{1,160}[)）]")


class TitleLine(NamedTuple):
    """A range of the text above a table."""

    start: int
    end: int


def find_title_lines(text: str, blocks: list[Span], index: int) -> list[TitleLine]:
    """Return the title lines of the table `blocks[index]` by importance: units, the title, then other labels.

    The title is a heading, a caption or an introductory sentence. Only labels may lie between it and the table.
    """
    units: list[TitleLine] = []
    titles: list[TitleLine] = []
    for block in reversed(blocks[max(0, index - MAX_TITLE_BLOCKS) : index]):
        if block.kind not in ("heading", "paragraph"):
            break
        line = TitleLine(block.start, block.end)
        is_short = block.end - block.start <= MAX_TITLE_CHARS
        if is_short and is_unit_line(text[block.start : block.end].strip("#*_ ")):
            units.append(line)
        elif is_short and (block.kind == "heading" or is_caption(text, block)):
            titles.insert(0, line)
            break
        elif is_label(text, block) and not is_lead_in(text, block):
            titles.append(line)
        else:
            titles[:0] = _find_introduction(text, block)
            break
    return units + titles


def _find_introduction(text: str, paragraph: Span) -> list[TitleLine]:
    """Return the last sentence of `paragraph` if it introduces a table, or only its unit if the sentence is long."""
    min_start = max(paragraph.start, paragraph.end - 2 * MAX_TITLE_CHARS)
    start = max([min_start, *[match.end() for match in _SENTENCE_END.finditer(text, min_start, paragraph.end)]])
    if paragraph.end - start <= MAX_TITLE_CHARS:
        is_introduction = is_lead_in(text, paragraph) or find_unit(text, start, paragraph.end)
        return [TitleLine(start, paragraph.end)] if is_introduction else []
    matches = _PARENTHESIS.finditer(text, start, paragraph.end)
    return [TitleLine(*match.span()) for match in matches if find_unit(match[0])][-1:]
