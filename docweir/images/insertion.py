"""Insertion of each image's text at the image's position in the document."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from docweir.document import Block, Page, Reading
from docweir.document.image_markers import IMAGE_MARKER
from docweir.images.marker_removal import remove_unused_markers
from docweir.images.model import ImagePlacement, ImageReference

BlocksByImageKey = Mapping[str, Sequence[Block]]

# "\n| --- | --- |"
_TABLE_DELIMITER_ROW = re.compile(r"\n\|(?: --- \|)+")
# A backtick, a bracket, or the "<" of an HTML tag. These are escaped: image text is the least trusted in a document.
_INLINE_MARKUP = re.compile(r"[`\[\]]|<(?=[A-Za-z/!?])")
# Matches ![alt](a.png), ![alt][label] and <img src="a.png">.
_is_image_only = re.compile(r"!\[[^\n]*[])]|<(?i:img)\s[^\n]*>").fullmatch


def has_image_markers(reading: Reading) -> bool:
    """Return True if a block or a removal of `reading` has a marker."""
    texts = chain(
        (block.text for page in reading.pages for block in page.blocks), (each.text for each in reading.removals)
    )
    return any(map(IMAGE_MARKER.search, texts))


def replace_image_markers(reading: Reading, image_blocks: BlocksByImageKey) -> Reading:
    """Replace each image marker with the image's text. The marker of an image without text is deleted."""
    pages = [
        replace(page, blocks=[new for block in page.blocks for new in _replace_block_markers(block, image_blocks)])
        for page in remove_unused_markers(reading.pages, lambda marker: bool(_get_marker_blocks(marker, image_blocks)))
    ]
    removals = [
        replace(removal, text=text) for removal in reading.removals if (text := IMAGE_MARKER.sub("", removal.text))
    ]
    title = IMAGE_MARKER.sub("", reading.title or "").strip() or None
    return replace(reading, pages=pages, title=title, removals=removals)


def insert_pdf_image_blocks(reading: Reading, insertions: Sequence[tuple[ImagePlacement, Sequence[Block]]]) -> Reading:
    """Insert the blocks of each PDF image at its placement. `reading` must have been through layout analysis."""
    pages = [replace(page, blocks=list(page.blocks)) for page in reading.pages]
    for placement, blocks in sorted(insertions, key=lambda item: (item[0].page, item[0].box[1], item[0].box[0])):
        index = _choose_insertion_index(pages, placement)
        pages[placement.page - 1].blocks[index:index] = [
            replace(block, box=block.box or placement.box) for block in blocks
        ]
    return replace(reading, pages=pages)


def _choose_insertion_index(pages: list[Page], placement: ImagePlacement) -> int:
    """Return the block index after the text above the image, or else before the text below it.

    The index is never inside a paragraph that continues across blocks. If one paragraph spans the whole page, it is
    split at the page's end, which modifies the next page.
    """
    blocks, (left, top, right, _) = pages[placement.page - 1].blocks, placement.box
    column_tops = {
        index: block.box[1]
        for index, block in enumerate(blocks)
        if block.box and block.box[0] < right and block.box[2] > left
    }
    preferred_index = max(
        (index + 1 for index, block_top in column_tops.items() if block_top <= top),
        default=min(column_tops, default=len(blocks)),
    )
    next_blocks = pages[placement.page].blocks if placement.page < len(pages) else []
    is_continuation = [block.separator is not None for block in blocks + next_blocks[:1]] + [False]
    boundaries = [index for index in range(len(blocks) + 1) if not is_continuation[index]]
    if not boundaries:
        next_blocks[0] = replace(next_blocks[0], separator=None)
    return next((index for index in boundaries if index >= preferred_index), max(boundaries, default=len(blocks)))


def _get_marker_blocks(marker: re.Match[str], image_blocks: BlocksByImageKey) -> Sequence[Block]:
    return image_blocks.get(ImageReference.from_marker(marker).key, ())


def _replace_block_markers(block: Block, image_blocks: BlocksByImageKey) -> Iterator[Block]:
    """Yield `block` with its images' text inline where that fits, and otherwise followed by the images' blocks."""

    def get_blocks(marker: re.Match[str]) -> Sequence[Block]:
        return _get_marker_blocks(marker, image_blocks)

    def substitute_markers(render: Callable[[re.Match[str], Sequence[Block]], str]) -> str:
        return IMAGE_MARKER.sub(lambda marker: render(marker, get_blocks(marker)), block.text)

    if block.table and block.table.name:
        block = replace(block, table=replace(block.table, name=IMAGE_MARKER.sub("", block.table.name).strip() or None))
    if not (markers := list(IMAGE_MARKER.finditer(block.text))):
        yield block
    elif block.kind in ("markdown", "list", "table"):
        yield replace(block, text=substitute_markers(_render_markdown if block.kind == "markdown" else _render_inline))
    elif (
        block.kind == "paragraph"
        and all(len(get_blocks(marker)) <= 1 for marker in markers)
        and markers[-1].end() < len(block.text)
    ):
        yield replace(block, text=substitute_markers(_render_inline).strip())
    else:
        if (remaining_text := IMAGE_MARKER.sub("", block.text).strip()).strip("# "):
            yield replace(block, text=remaining_text)
        yield from (image_block for marker in markers for image_block in get_blocks(marker))


def _render_markdown(marker: re.Match[str], blocks: Sequence[Block]) -> str:
    """Return the escaped text of `blocks`: as separate paragraphs if the image is alone on its line, else inline."""
    text = marker.string
    is_at_line_end = text[marker.end() : marker.end() + 1] in ("", "\n")
    if blocks and is_at_line_end and _is_image_only(text, text.rfind("\n", 0, marker.start()) + 1, marker.start()):
        return "".join(f"\n\n{_INLINE_MARKUP.sub(_escape_markup, block.text)}" for block in blocks) + "\n"
    return _INLINE_MARKUP.sub(_escape_markup, _render_inline(marker, blocks))


def _render_inline(marker: re.Match[str], blocks: Sequence[Block]) -> str:
    """Return the text of `blocks` as one line without table syntax, padded with spaces where it touches other text."""
    text = " ".join(_TABLE_DELIMITER_ROW.sub("", block.text) for block in blocks)
    line = " ".join(text.replace("\\|", " ").replace("|", " ").replace("<br>", " ").split())
    prefix = " " if marker.string[marker.start() - 1 : marker.start()].strip() else ""
    suffix = " " if marker.string[marker.end() : marker.end() + 1].isalnum() else ""
    return line and prefix + line + suffix


def _escape_markup(match: re.Match[str]) -> str:
    return match[0] if match.string.startswith("<br>", match.start()) else f"\\{match[0]}"
