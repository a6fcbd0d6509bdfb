"""Convert a flow of paragraphs and tables to the Markdown blocks of a `Reading`."""

import re
from collections.abc import Iterator
from itertools import groupby

from docweir.document import Block, Page, Reading, TableInfo, markup
from docweir.readers.flow.items import BULLET, Item, Paragraph, ReaderLog
from docweir.readers.flow.outline import detect_headings, extract_title

_MARKDOWN_NUMBER = re.compile(r"\d{1,9}[.)]")  # 1. or 12)
# 第一条, 1.1, 一、 or Article 3. The clauses of a contract are body text, not a list, even if numbered automatically.
_CLAUSE_NUMBER = re.compile(r"第|\d+\.\d|[一二三四五六七八九十百]+、|Article|Section|§")


def build_reading(pages: list[Page], log: ReaderLog, title: str | None = None, encoding: str | None = None) -> Reading:
    """Return a `Reading` of `pages` with the removals and the distinct notes of `log`."""
    notes = list(dict.fromkeys(log.notes))
    if log.image_count and not any(page.blocks for page in pages):
        notes.append(f"the file has no text, only images ({log.image_count})")
    return Reading(pages, title, encoding, removals=log.removals, notes=notes, figures=log.figures)


def build_single_page_reading(
    items: list[Item], log: ReaderLog, metadata_title: str | None = None, encoding: str | None = None
) -> Reading:
    """Return a `Reading` with all `items` on one page, after detecting their headings.

    A title in the text takes precedence over `metadata_title`, which is often left over from a template.
    """
    items = _drop_empty_paragraphs(items)
    detect_headings(items)
    return build_reading([Page(build_blocks(items))], log, extract_title(items) or metadata_title or None, encoding)


def build_blocks(items: list[Item]) -> list[Block]:
    """Convert `items` to blocks. Consecutive list items become one block, and so do consecutive lines of code."""
    result: list[Block] = []
    for kind, group in _group_items(_drop_empty_paragraphs(items)):
        if kind == "other":
            result += map(_convert_item, group)
            continue
        paragraphs = [item for item in group if isinstance(item, Paragraph)]
        if kind == "list":
            lines = _format_list_items([paragraph for paragraph in paragraphs if not paragraph.is_note])
            result.append(Block("list", "\n".join(lines)))
            result += [_convert_item(paragraph) for paragraph in paragraphs if paragraph.is_note]
        else:
            result.append(_convert_item(Paragraph("\n".join(paragraph.text for paragraph in paragraphs), code="")))
    return [block for block in result if block.text]


def flatten_items(items: list[Item]) -> str:
    """Return `items` as lines of text, for a container that cannot have blocks, such as a table cell."""
    if len(items) == 1 and isinstance(paragraph := items[0], Paragraph):
        return (paragraph.text if paragraph.marker == BULLET else paragraph.line).strip()
    return "\n".join([text for text in map(_flatten_item, items) if text and text != BULLET])


def _flatten_item(item: Item) -> str:
    if isinstance(item, Paragraph):
        return item.line.strip()
    return "\n".join("; ".join(filter(None, row)) for row in item.rows)


def _drop_empty_paragraphs(items: list[Item]) -> list[Item]:
    return [item for item in items if not isinstance(item, Paragraph) or item.text or item.code is not None]


def _group_items(items: list[Item]) -> Iterator[tuple[str, Iterator[Item]]]:
    """Group consecutive items as `list`, `code` or `other`. Continuations and footnotes do not end a list."""
    kind = "other"

    def classify_item(item: Item) -> str:
        nonlocal kind
        if not isinstance(item, Paragraph) or item.level or item.is_code_block:
            kind = "other"
        elif item.code is not None:
            kind = "code"
        elif item.marker:
            kind = "other" if _CLAUSE_NUMBER.match(item.marker) else "list"
        elif kind != "list" or (item.depth is None and not item.is_note):
            kind = "other"
        return kind

    return groupby(items, classify_item)


def _convert_item(item: Item) -> Block:
    if not isinstance(item, Paragraph):
        return Block(
            "table", markup.format_pipe_table(item.rows), table=TableInfo(item.caption) if item.caption else None
        )
    if item.code is not None:
        return Block("code", markup.format_code_block(item.text, item.code) if item.text.strip() else "")
    if item.level:
        level = min(item.level, markup.MAX_HEADING_LEVEL)
        return Block("heading", markup.format_heading(item.text if item.marker == BULLET else item.line, level), level)
    text = item.line
    if text.startswith("$$") and text.endswith("$$") and text.count("$$") == 2:
        return Block("formula", text)
    return Block("paragraph", _escape_markup(text))


def _escape_markup(text: str) -> str:
    return markup.paragraph(text) if "#" in text or "```" in text or "~~~" in text else text


def _format_list_items(paragraphs: list[Paragraph]) -> Iterator[str]:
    """Yield the Markdown of each list paragraph, indented under its parent item."""
    open_items: list[tuple[int, str]] = []  # the depth of each item, and the indent of its text
    for paragraph in paragraphs:
        depth = paragraph.depth or 0
        # A paragraph without a marker continues the item at its depth, so it closes only deeper items.
        first_closed_depth = depth if paragraph.marker else depth + 1
        while open_items and open_items[-1][0] >= first_closed_depth:
            open_items.pop()
        indent = open_items[-1][1] if open_items else ""
        if paragraph.marker in ("", BULLET) or _MARKDOWN_NUMBER.fullmatch(paragraph.marker):
            prefix, text = f"{paragraph.marker} " if paragraph.marker else "", paragraph.text
        else:  # Markdown has no such marker, so it becomes part of a bulleted item's text.
            prefix, text = f"{BULLET} ", paragraph.line
        hanging_indent = indent + " " * len(prefix)
        if prefix:
            open_items.append((depth, hanging_indent))
        yield indent + prefix + _escape_markup(text).replace("\n", f"\n{hanging_indent}")
