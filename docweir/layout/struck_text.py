"""Joining strikethrough that wraps. Each line is marked separately, so that no layout step can drop a mark."""

import re

from msgspec.structs import replace

from docweir.document import Page
from docweir.layout.wrapping import resolve_line_break

_WRAP = "~~ ~~"
# The end of one struck line and the start of the next: `exam-~~ ~~ple`. The lookahead leaves the next word unconsumed.
_WRAPPED_STRIKETHROUGH = re.compile(rf"([^\s~]{{1,40}}){_WRAP}(?=([^\s~]{{1,40}}))")


def join_wrapped_strikethrough(page: Page) -> Page:
    """Return `page` with one pair of marks around each passage that is struck over several lines."""
    if not any(_WRAP in block.text for block in page.blocks):
        return page
    blocks = [
        block if block.kind == "code" else replace(block, text=_WRAPPED_STRIKETHROUGH.sub(_join_lines, block.text))
        for block in page.blocks
    ]
    return replace(page, blocks=blocks)


def _join_lines(match: re.Match[str]) -> str:
    return "".join(resolve_line_break(match[1], match[2]))
