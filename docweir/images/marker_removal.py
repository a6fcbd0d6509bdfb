"""Removal of the markers of images that add no text, with the lines, rows and columns that had nothing else.

A photograph or a logo must leave a document as it would be if its images were not read.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from docweir.document import Block, Page, markup
from docweir.document.image_markers import IMAGE_MARKER
from docweir.document.table_header import split_cells
from docweir.images.model import is_repeated

_REMOVED = "\ufdd0\ufdd1"  # a marker without an address
# A line of a paragraph or a list that has only removed markers, after an optional bullet
_EMPTY_LINE = re.compile(rf"(?m)^ *(?:- )?{_REMOVED}(?:{_REMOVED}| )*(?:\n|\Z)")
_MARKER_WITH_SPACE = re.compile(rf"(?m)(?:^|(?<= )){_REMOVED} | ?{_REMOVED}$|{_REMOVED}")


def remove_unused_markers(pages: list[Page], has_text: Callable[[re.Match[str]], bool]) -> Iterator[Page]:
    """Yield `pages` without the markers of images that have no text, and with only the first marker of a banner.

    An image in a table or a list is a value, so it is kept however often it occurs.
    """
    paragraphs = (block.text for page in pages for block in page.blocks if block.kind == "paragraph")
    counts = Counter(address for text in paragraphs for address in IMAGE_MARKER.findall(text))
    inserted: set[str] = set()

    def filter_block(block: Block) -> Block:
        def filter_marker(marker: re.Match[str]) -> str:
            is_copy = marker[1] in inserted and is_repeated(counts[marker[1]], len(pages))
            inserted.add(marker[1])
            return marker[0] if has_text(marker) and not (is_copy and block.kind == "paragraph") else _REMOVED

        if _REMOVED not in (text := IMAGE_MARKER.sub(filter_marker, block.text)):
            return block
        if block.kind in ("paragraph", "list"):
            return replace(block, text=_clean_lines(text))
        return replace(block, text=_clean_table(text) if block.kind == "table" else text)

    for page in pages:
        yield replace(page, blocks=[block for block in map(filter_block, page.blocks) if block.text])


def _clean_lines(text: str) -> str:
    return _MARKER_WITH_SPACE.sub("", _EMPTY_LINE.sub("", text)).strip()


def _clean_table(text: str) -> str:
    """Return a pipe table without its removed markers, and without the rows and columns that had only those."""
    header, _, *body = text.split("\n")
    rows = [split_cells(line) for line in (header, *body)]
    rows = [row for row in rows if not _has_only_markers(row)]
    columns = [column for column in zip(*rows, strict=True) if not _has_only_markers(column)]
    rows = [list(map(_clean_cell, row)) for row in zip(*columns, strict=True)]
    return markup.format_pipe_table(rows) if rows else ""


def _has_only_markers(cells: Sequence[str]) -> bool:
    return any(_REMOVED in cell for cell in cells) and not any(map(_clean_cell, cells))


def _clean_cell(cell: str) -> str:
    """Return the unescaped text of a cell without its removed markers."""
    text = cell.strip().replace("\\|", "|")
    return _clean_lines(text.replace("<br>", "\n")) if _REMOVED in text else text
