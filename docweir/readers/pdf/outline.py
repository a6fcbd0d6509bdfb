"""Matching the bookmarks of a PDF's outline to the blocks that are their headings."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from docweir.document import Block
from docweir.layout.sections.contents import list_title_keys
from docweir.readers.pdf.content import Bookmark

MAX_HEADING_CHARS = 300

# Matches "Page 3", "Page 3 of 9", "第3页", or the start of "Slide 3: Costs", which is how PowerPoint titles bookmarks.
_PAGE_LABEL = re.compile(r"(?i)^(?:(?:page|slide|幻灯片|页面?)\s?\d+(?: of \d+)?|第\s?\d+\s?[页頁])(?:$|[:：])")
_FILE_EXTENSION = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|rtf|jpe?g|png|tiff?)$")
_LETTER = re.compile(r"[^\W\d_]")


def apply_bookmark_levels(blocks: list[Block], bookmarks: Sequence[Bookmark]) -> list[Block]:
    """Return a page's `blocks`, with the level of each bookmark set on the paragraph that matches its title.

    Either the title or the paragraph may lack the section number.
    """
    if not bookmarks:
        return blocks
    indices_by_key: dict[str, list[int]] = {}
    for index, block in enumerate(blocks):
        if block.kind == "paragraph" and len(block.text) < MAX_HEADING_CHARS:
            for key in list_title_keys(block.text):
                indices_by_key.setdefault(key, []).append(index)
    levels: dict[int, int] = {}
    for title, level, _ in bookmarks:
        for key in _list_bookmark_keys(title):
            if unmatched := [index for index in indices_by_key.get(key, ()) if index not in levels]:
                # A running header may have the same text in a smaller font.
                levels[max(unmatched, key=lambda index: _get_prominence(blocks[index]))] = level
                break
    return [replace(block, level=levels[index]) if index in levels else block for index, block in enumerate(blocks)]


def _get_prominence(block: Block) -> tuple[float, bool]:
    return (block.style.size, block.style.bold) if block.style else (0, False)


def _list_bookmark_keys(title: str) -> list[str]:
    """Return the match keys of a bookmark, or none if a program generated its title from a page number or file name."""
    title = _PAGE_LABEL.sub("", title.strip())
    return list_title_keys(title) if _LETTER.search(title) and not _FILE_EXTENSION.search(title) else []
