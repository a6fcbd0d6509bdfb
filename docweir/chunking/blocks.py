"""Grouping the blocks of a section: each block with its leads (the headings, captions or lead-ins above it)."""

import re
from collections.abc import Iterator

from docweir.chunking.citations import strip_title_markup
from docweir.chunking.size_limit import SizeLimit
from docweir.document import Span

# A label is a short paragraph that is not a sentence, such as 单位：元 or an unmarked title.
MAX_LABEL_CHARS = 80

# The start of a table's caption: `表1`, `续表：`, `**Table 2`, `Schedule A-1`, `Exhibit IV`
_CAPTION = re.compile(
    r"[*_]{0,3}(?:[附续]?表|(?i:table|tab\.|exhibit|schedule))\s?(?:[A-Z]?[-.]?\d|[IVX]+\b|[一二三四五六七八九十：:])"
)
# A fenced code block or a pipe table, at any indent.
_NESTED_BLOCK = re.compile(
    r"(?m)^(?:(?P<code>[ \t]*+```[^`\n]*+\n(?:(?![ \t]*+```)[^\n]*+\n)*[ \t]*+```$)"
    r"|[ \t]*+\|[^\n]*+\n[ \t]*+\|[-|: ]++(?:\n[ \t]*+\|[^\n]*+)+)"
)


def attach_leads(limit: SizeLimit, blocks: list[Span]) -> list[tuple[int, Span]]:
    """Return each block that is not the lead of another, with the offset at which its leads start."""
    groups: list[tuple[int, Span]] = []
    for block in blocks:
        start, first_block = block.start, block
        while groups and block.kind != "heading":
            lead_start, lead = groups[-1]
            if lead.kind == "heading":
                is_attached = _can_attach(limit, lead_start, block)
            else:
                is_attached = lead.kind == "paragraph" and _is_lead(limit, lead_start, lead, first_block, block)
            if not is_attached:
                break
            start, first_block = groups.pop()
        groups.append((start, block))
    return groups


def is_lead_in(text: str, paragraph: Span) -> bool:
    """Return True if the paragraph ends with a colon."""
    return text.endswith((":", "：", ":**", "：**"), paragraph.start, paragraph.end)


def find_table_name(text: str, blocks: list[Span], index: int) -> str | None:
    """Return the reader's name for the table `blocks[index]`, or else a caption directly above or below it."""
    if (info := blocks[index].table) and info.name:
        return info.name
    above = blocks[max(index - 2, 0) : index][::-1]
    if above and not (is_label(text, above[0]) or is_caption(text, above[0])):
        above = []
    below = blocks[index + 1 : index + 2]
    if any(block.kind == "table" for block in blocks[index + 2 : index + 4]):  # the caption may be the next table's
        below = []
    caption = next((block for block in above + below if is_caption(text, block)), None)
    return strip_title_markup(text[caption.start : caption.end]) if caption else None


def extract_nested_blocks(limit: SizeLimit, blocks: list[Span]) -> Iterator[Span]:
    """Yield `blocks`, with each oversized code block or table in a list as a block of its own.

    Its chunks then repeat its fence or header.
    """
    text = limit.text
    for block in blocks:
        if block.kind != "list" or limit.is_within(block.start, block.end):
            yield block
            continue
        start = block.start
        if text.find("```", start, block.end) >= 0 or text.find("|", start, block.end) >= 0:
            for nested in _NESTED_BLOCK.finditer(text, start, block.end):
                if not limit.is_within(*nested.span()):
                    yield from _trim_list_range(text, start, nested.start())
                    yield Span("code" if nested["code"] else "table", *nested.span())
                    start = nested.end()
        yield from _trim_list_range(text, start, block.end)


def _trim_list_range(text: str, start: int, end: int) -> list[Span]:
    """Return the range as one list span without surrounding blank lines, or no span if it is blank."""
    content = text[start:end]
    return [Span("list", end - len(content.lstrip("\n")), start + len(content.rstrip()))] if content.strip() else []


def _is_lead(limit: SizeLimit, start: int, paragraph: Span, next_block: Span, block: Span) -> bool:
    """Return True if `paragraph`, whose own leads begin at `start`, belongs in the first chunk of `block`.

    `next_block` follows `paragraph`. It is `block` itself, or a lead that is already attached to `block`.
    """
    text = limit.text
    if block.kind == "table":
        return (
            (is_label(text, paragraph) or is_caption(text, paragraph))
            and _can_attach(limit, start, block)
            and next_block.kind != "heading"
            and not is_caption(text, next_block)
        )
    if next_block is not block:
        return False
    if block.kind == "paragraph":  # consecutive labels are the fields of a form, not leads
        return is_label(text, paragraph) and not is_label(text, block) and limit.is_within(start, block.end)
    if limit.is_within(start, block.end):
        return block.kind == "list" or is_lead_in(text, paragraph)
    needs_split = block.kind == "list" or not limit.is_within(block.start, block.end)
    return needs_split and is_lead_in(text, paragraph) and _can_attach(limit, start, block)


def _can_attach(limit: SizeLimit, start: int, block: Span) -> bool:
    """Return True if the leads from `start` fit in one chunk with `block`, or fill at most half a chunk."""
    return limit.is_within(start, block.end) or (
        block.start - start < limit.max_chars and limit.is_within_half(limit.text[start : block.start])
    )


def is_label(text: str, paragraph: Span) -> bool:
    """Return True if the paragraph ends with a colon, or is short and not a sentence."""
    last = text[paragraph.end - 1]
    return last in ":：" or (paragraph.end - paragraph.start <= MAX_LABEL_CHARS and last not in '.。!！?？;；”"')


def is_caption(text: str, block: Span) -> bool:
    """Return True if the block starts like the caption of a table."""
    prefix = text[block.start : block.start + 30].lstrip("# ")
    return block.kind in ("paragraph", "heading") and bool(_CAPTION.match(prefix))
