"""Converting runs of characters to text, with inline markup and in logical order."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from docweir.document.pages import Link
from docweir.layout.links import count_alphanumerics
from docweir.readers.pdf.characters import RIGHT_TO_LEFT, Characters
from docweir.readers.pdf.native import Flags, Integers
from docweir.readers.pdf.right_to_left import (
    BRACKET_CODES,
    compute_logical_order,
    count_letters_by_direction,
    expand_presentation_forms,
    has_right_to_left_letters,
    orient_brackets,
)
from docweir.readers.pdf.runs import Runs
from docweir.text.inline_markup import Effect, apply_effect, join_runs

MAX_LATIN_RATIO = 3  # to the right-to-left letters of a line; with more it is Latin text on a right-to-left page


class InlineStyle(NamedTuple):
    """The inline formatting of one character."""

    script: Effect = ""
    is_struck: bool = False
    url: str = ""


class FormattedRun(NamedTuple):
    """The text of a run that has inline styles or right-to-left letters."""

    text: str
    links: tuple[Link, ...]


_PLAIN = InlineStyle()


def decode_runs(characters: Characters, runs: Runs) -> list[str]:
    """Return the plain text of each run. All runs are decoded as one UTF-32 string, separated by newlines."""
    units = np.zeros((len(characters.codes), 2), np.uint32)  # the separator before each character or 0, then its code
    units[:, 1] = characters.codes
    units[1:, 0] = runs.has_space * np.uint8(ord(" "))
    units[runs.first_rows[1:], 0] = ord("\n")
    encoded = units.compress(units.ravel().astype(bool)).tobytes()
    try:
        text = encoded.decode("utf-32-le")
    except UnicodeDecodeError:
        text = _join_surrogates(encoded.decode("utf-32-le", errors="surrogatepass"))
    return text.split("\n")


def format_runs(
    characters: Characters, runs: Runs, styles: dict[int, InlineStyle], is_right_to_left: bool
) -> dict[int, FormattedRun]:
    """Return the runs, by index, that have right-to-left letters or a row in `styles`.

    `is_right_to_left` is the direction of the page.
    """
    if not styles and not has_right_to_left_letters(characters):
        return {}
    reordered_runs = _find_runs(runs, (characters.classes & RIGHT_TO_LEFT).nonzero()[0])
    if is_right_to_left:  # pdfium also mirrors the brackets of a number in the next cell.
        reordered_runs |= _find_runs(runs, np.isin(characters.codes, BRACKET_CODES).nonzero()[0])
    formatted = {}
    for index in reordered_runs | _find_runs(runs, np.fromiter(styles, np.int64)):
        rows = range(runs.first_rows[index], runs.last_rows[index] + 1)
        text, text_styles = _insert_spaces(characters.codes, runs.has_space, rows, styles)
        if index in reordered_runs:
            left_count, right_count = count_letters_by_direction(text)
            is_base_right_to_left = right_count * (MAX_LATIN_RATIO if is_right_to_left else 1) > left_count
            order = compute_logical_order(text, is_base_right_to_left)
            text, text_styles = orient_brackets("".join([text[i] for i in order])), [text_styles[i] for i in order]
        formatted[index] = FormattedRun(_add_markup(text, text_styles), _list_links(text, text_styles))
    return formatted


def _find_runs(runs: Runs, rows: Integers) -> set[int]:
    return set(runs.last_rows.searchsorted(rows).tolist())


def _insert_spaces(
    codes: Integers, has_space: Flags, rows: range, styles: dict[int, InlineStyle]
) -> tuple[str, list[InlineStyle]]:
    """Return the text of `rows` and the style of each character. A space has what both its neighbours have."""
    text: list[str] = []
    text_styles: list[InlineStyle] = []
    spaces = [False, *has_space[rows.start : rows.stop - 1].tolist()]
    for row, code, is_spaced in zip(rows, codes[rows.start : rows.stop].tolist(), spaces, strict=True):
        style = styles.get(row, _PLAIN)
        if is_spaced:
            text.append(" ")
            text_styles.append(style if style == text_styles[-1] else _intersect_styles(style, text_styles[-1]))
        text.append(chr(code))
        text_styles.append(style)
    return "".join(text), text_styles


def _intersect_styles(first: InlineStyle, second: InlineStyle) -> InlineStyle:
    return InlineStyle("", first.is_struck and second.is_struck, first.url if first.url == second.url else "")


def _split_by_style(styles: Sequence[InlineStyle], field: str) -> list[slice]:
    """Return the ranges of `styles` in which `field` has one value."""
    ranges, start = [], 0
    for _, group in groupby(map(attrgetter(field), styles)):
        ranges.append(slice(start, start := start + len(list(group))))
    return ranges


def _add_markup(text: str, styles: list[InlineStyle]) -> str:
    fragments = []
    for outer in _split_by_style(styles, "is_struck"):
        part, part_styles = text[outer], styles[outer]
        scripts = _split_by_style(part_styles, "script")
        fragment = join_runs([(part[inner], part_styles[inner.start].script) for inner in scripts])
        fragments.append(apply_effect(fragment, "strikethrough") if part_styles[0].is_struck else fragment)
    return expand_presentation_forms(_join_surrogates("".join(fragments)))


def _list_links(text: str, styles: list[InlineStyle]) -> tuple[Link, ...]:
    return tuple(
        Link(url, _join_surrogates(text[label]), count_alphanumerics(_join_surrogates(text[: label.start])))
        for label in _split_by_style(styles, "url")
        if (url := styles[label.start].url)
    )


def _join_surrogates(text: str) -> str:
    """Combine surrogate pairs, which is how pdfium returns a character above U+FFFF."""
    return text.encode("utf-16-le", errors="surrogatepass").decode("utf-16-le", errors="replace")
