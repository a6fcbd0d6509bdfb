"""Joining a drop capital, the enlarged first letter of a paragraph, to the line that it starts."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from docweir.layout.lines import TextLine, get_bottom, starts_with_cjk

MIN_CAPITAL_SIZE_RATIO = 2.1  # A capital of two lines is about 2.5 times the text, and a base at most twice its script.
CAPITAL_TOP_EMS = 0.1  # from the top of the capital's line box down to its glyph, in its own font size
# In the font size of the text.
MAX_GAP_EMS = 1.5
MAX_OVERLAP_EMS = 1.0  # The first line may be kerned into an A or an L.
MIN_LINE_WIDTH_EMS = 8.0  # of the first line beside a Chinese character; narrower text is a label or a logo
MAX_CAPITALS = 50  # More large letters on a page are a chart or a specimen.

_CAPITAL = re.compile(r"[\"'“‘«「]?[^\W\d_]['’]?")  # `W`, `“W` or `L’`
_ONE_LETTER_WORDS = "AIOÀÈÉYE"  # of English and the Romance languages


def merge_drop_capitals(lines: list[TextLine], has_space_after: Callable[[int], bool]) -> set[int]:
    """Prepend each drop capital in `lines` to its first line, and return the indices of the capitals.

    The lines beside the capital are extended to its left edge, so that they do not look indented.
    `has_space_after` returns whether the file has a space after the line with an index.
    """
    indices = [index for index, line in enumerate(lines) if len(line.text) <= 3 and _is_capital(line.text)]
    if not indices:
        return set()
    min_size = MIN_CAPITAL_SIZE_RATIO * min(line.size for line in lines)
    merged_indices = set()
    for index in [index for index in indices if lines[index].size >= min_size][:MAX_CAPITALS]:
        capital = lines[index]
        beside = _find_lines_beside(capital, lines)
        if not beside or not _continues_word(capital, beside):
            continue
        first = beside[0]
        is_word = capital.text[-1] in _ONE_LETTER_WORDS and (has_space_after(index) or _is_known_word(first, lines))
        first.text = capital.text + " " * is_word + first.text
        first.links = tuple(replace(link, start=link.start + 1) for link in first.links)
        for line in beside:
            line.left = capital.left
        merged_indices.add(index)
    return merged_indices


def _is_capital(text: str) -> bool:
    return bool(_CAPITAL.fullmatch(text)) and (text.isupper() or bool(starts_with_cjk(text[-1])))


def _find_lines_beside(capital: TextLine, lines: list[TextLine]) -> list[TextLine]:
    """Return the much smaller lines that start at the right edge of `capital`, from top to bottom."""
    top = capital.top + CAPITAL_TOP_EMS * capital.size
    beside = [
        line
        for line in lines
        if MIN_CAPITAL_SIZE_RATIO * line.size <= capital.size
        and -MAX_OVERLAP_EMS * line.size < line.left - capital.right < MAX_GAP_EMS * line.size
        and top < (line.top + line.bottom) / 2 < capital.bottom
    ]
    return sorted(beside, key=get_bottom)


def _continues_word(capital: TextLine, beside: list[TextLine]) -> bool:
    """Return True if `capital` starts the sentence beside it, unlike the letter of an index or the Q of a question."""
    first = beside[0]
    if starts_with_cjk(capital.text[-1]):
        return len(beside) > 1 and first.right - first.left > MIN_LINE_WIDTH_EMS * first.size
    # The first words are often in capitals or small capitals.
    return first.text[0].islower() or first.text[:2].isupper()


def _is_known_word(first: TextLine, lines: list[TextLine]) -> bool:
    """Return True if the first word of `first` occurs elsewhere on the page, so it is complete without the capital."""
    word = first.text.partition(" ")[0].lower()
    return len(word) > 2 and sum(line.text.lower().split().count(word) for line in lines) > 1
