"""Joining blocks that continue an earlier block: paragraphs and tables across page or column breaks, and list items.

A block that continues the previous one has a `separator`. It stays on its own page, so page citations remain exact.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from docweir.document import Block, Box, Page, Removal, Style
from docweir.layout.captions import is_caption
from docweir.layout.signatures import find_category_label
from docweir.layout.tables.multipage import PageBlock, join_tables
from docweir.layout.wrapping import ends_sentence, ends_with_function_word, resolve_line_break, starts_item
from docweir.text.numbering import is_contents_entry

MAX_INTERVENING_BLOCKS = 12  # Footnotes, captions and labels between the two parts of a paragraph.
_SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FOOTNOTE_MARKER = re.compile(f"[{_SUPERSCRIPT_DIGITS}]+")
_SENTENCE_BOUNDARY = re.compile(r"[a-z]{3}\. [A-Z][a-z]")  # Matches "level. The", but not "Mr. Li" or "p. 3".
# Matches the end of "payments services" or "in June,", but not of a web address.
_ends_with_word = re.compile(r"[A-Za-z.] [A-Za-z’']+,?$").search


def join_continued_blocks(pages: list[Page], body_style: Style) -> tuple[list[Page], list[Removal]]:
    """Join tables, paragraphs and lists. Return the pages and the repeated table headers that were removed."""
    items = [PageBlock(page_index, block) for page_index, page in enumerate(pages) for block in page.blocks]
    items, removals = join_tables(items, pages)
    items = _join_paragraphs(items, body_style)
    _move_footnotes(items, body_style)
    joined_pages = [replace(page, blocks=[]) for page in pages]
    for item in _join_lists(items):
        joined_pages[item.page_index].blocks.append(item.block)
    return joined_pages, removals


def _join_paragraphs(items: list[PageBlock], body_style: Style) -> list[PageBlock]:
    """Join the parts of each paragraph. Blocks between them move before or after it, but never to another page."""
    result: list[PageBlock] = []
    for item in items:
        index = _find_continued_paragraph(result, item, body_style) if item.block.kind == "paragraph" else None
        if index is None:
            result.append(item)
            continue
        start = index
        while result[start].block.separator is not None:
            start -= 1
        moved_before = [other for other in result[index + 1 :] if other.page_index < item.page_index]
        moved_after = result[index + 1 + len(moved_before) :]
        if moved_before and result[start].page_index < moved_before[-1].page_index:
            result.append(item)
            continue
        previous = result[index]
        text, separator = resolve_line_break(previous.block.text, item.block.text)
        result[start:] = [
            *moved_before,
            *result[start:index],
            PageBlock(previous.page_index, replace(previous.block, text=text)),
            PageBlock(item.page_index, replace(item.block, separator=separator)),
            *moved_after,
        ]
    return result


def _find_continued_paragraph(earlier: Sequence[PageBlock], item: PageBlock, body_style: Style) -> int | None:
    """Return the index in `earlier` of the block that `item` continues, or None."""
    second = item.block
    if (
        not second.style
        or not second.box
        or (index := _find_last_body_block(earlier, second.style, body_style)) is None
    ):
        return None
    page_index, first = earlier[index].page_index, earlier[index].block
    if not first.style or not first.box:
        return None
    if page_index == item.page_index:
        is_interrupted = index < len(earlier) - 1 and first.style.ends_at_margin and second.text[0].islower()
        has_break = is_interrupted or _is_column_break(first.box, first.style, second.box, second.style)
    else:
        has_break = page_index == item.page_index - 1
    if not has_break or is_caption(second.text) or not _is_same_paragraph(first, first.style, second, second.style):
        return None
    return index if all(other.block.separator is None for other in earlier[index + 1 :]) else None


def _is_column_break(first_box: Box, first_style: Style, second_box: Box, second_style: Style) -> bool:
    """Return True if the second block is in the next column, or directly below at another width, as beside a figure."""
    _, _, first_right, first_bottom = first_box
    second_left, second_top, second_right, _ = second_box
    has_new_width = (
        -1 < second_top - first_bottom < 0.4 * first_style.size
        and min(first_style.row_count, second_style.row_count) > 1
        and abs(first_right - second_right) > 8 * first_style.size
    )
    return has_new_width or (second_left > first_right and second_top < first_bottom)


def _find_last_body_block(items: Sequence[PageBlock], style: Style, body_style: Style) -> int | None:
    """Return the index of the last block of body text, skipping footnotes, captions, tables and rotated text."""
    min_size = 0.93 * min(style.size, body_style.size)
    for index in reversed(range(len(items))[-1 - MAX_INTERVENING_BLOCKS :]):
        block = items[index].block
        if block.kind in ("heading", "code"):
            break
        is_aside = block.style and (block.style.rotated or (block.style.size < min_size and block.confidence is None))
        if not (is_aside or block.kind == "table" or is_caption(block.text)):
            return index
    return None


def _is_same_paragraph(first: Block, first_style: Style, second: Block, second_style: Style) -> bool:
    size_tolerance = 0.06 if first.confidence is None and second.confidence is None else 0.25  # OCR estimates sizes.
    if (
        abs(first_style.size - second_style.size) > size_tolerance * first_style.size
        or starts_item(first.text, second.text)
        or is_contents_entry(first.text)
        or find_category_label(first.text)
        or find_category_label(second.text)
    ):
        return False
    is_sentence_end = ends_sentence(first.text[-3:])
    if second.text[0].islower() and not is_sentence_end:
        return len(first.text) > 30
    if (
        first.text.endswith(("; and", "; or"))  # It is an item of an enumeration.
        or first_style.centered
        or first_style.bold != second_style.bold
        or (second_style.indented and second_style.row_count > 1)
    ):
        return False
    if not first_style.ends_at_margin:  # The last line of unjustified text may end far from the margin.
        is_sentence = second_style.row_count > 1 or bool(ends_sentence(second.text[-3:]))
        return is_sentence and first_style.row_count > 1 and _has_unfinished_sentence(first)
    if is_sentence_end:  # Only a first-line indent distinguishes a new paragraph from the next sentence.
        return first_style.indented and first_style.row_count > 1 and not second_style.indented
    return first_style.row_count > 1 or len(first.text.encode()) > 45


def _has_unfinished_sentence(block: Block) -> bool:
    """Return True if `block` ends with a function word, or is a paragraph of sentences whose last has no full stop."""
    text = block.text
    if ends_with_function_word(text[-10:]):
        return True
    return block.kind == "paragraph" and bool(_ends_with_word(text[-30:]) and _SENTENCE_BOUNDARY.search(text))


def _move_footnotes(items: list[PageBlock], body_style: Style) -> None:
    """Move each footnote behind the paragraph that cites it, so that one chunk can contain both."""
    citing_indexes: dict[tuple[int, str], int] = {}  # By page index and marker.
    sort_keys: dict[int, float] = {}  # By the index of a footnote.
    # Markers are searched for only on pages that have a footnote.
    footnote_pages = {item.page_index for item in items if item.block.text[:1] in _SUPERSCRIPT_DIGITS}
    for index, item in enumerate(items):
        page_index, block = item.page_index, item.block
        if (
            page_index not in footnote_pages
            or block.kind != "paragraph"
            or not block.style
            or (index + 1 < len(items) and items[index + 1].block.separator is not None)
        ):
            continue
        if not (match := _FOOTNOTE_MARKER.match(block.text)):
            citing_indexes.update({(page_index, marker): index for marker in _FOOTNOTE_MARKER.findall(block.text)})
        elif (
            block.style.size < body_style.size and (page_index, match[0]) in citing_indexes and block.separator is None
        ):
            sort_keys[index] = citing_indexes[page_index, match[0]] + 0.5
    if sort_keys:
        items[:] = [items[index] for index in sorted(range(len(items)), key=lambda index: sort_keys.get(index, index))]


def _join_lists(items: list[PageBlock]) -> Iterator[PageBlock]:
    """Join consecutive list items into one list. An item that is indented more than the previous one is nested."""
    margins: list[float] = []  # The left edge of each open nesting level.
    is_in_list = False
    for item in items:
        block = item.block
        if block.kind == "list" and block.box and block.style:
            left, font_size = block.box[0], block.style.size
            # An item far to the right is in the next column, not nested.
            can_nest = is_in_list and not (margins and left - margins[-1] > 8 * font_size)
            margins = [x for x in margins if can_nest and x < left - 0.6 * font_size] + [left]
            block = replace(block, text="  " * (len(margins) - 1) + block.text, separator="\n" if is_in_list else None)
        if block.separator is None:
            is_in_list = block.kind == "list"
        yield PageBlock(item.page_index, block)
