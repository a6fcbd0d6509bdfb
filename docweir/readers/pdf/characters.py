"""Loading the characters of a page into arrays."""

import ctypes
from collections.abc import Callable
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docweir.readers.pdf.fonts import BIG_OPERATORS, decode_symbol, may_name_ligatures, parse_font_name
from docweir.readers.pdf.native import Flags, Floats, Handle, Integers, call_per_index, get_function, read_structs
from docweir.text.scripts import FIRST_CJK, FIRST_HAN, LAST_HAN

# What precedes a character. An inferred space is not in the file: pdfium inserts it at a gap.
NO_SPACE, INFERRED_SPACE, REAL_SPACE, LINE_END = range(4)
# Bit flags of character classes. SPECIAL is a control or private-use code. OPERATOR may be a big operator of TeX.
BLANK, LETTER, DIGIT, CJK, SPECIAL, OPERATOR, ACCENT, RIGHT_TO_LEFT = 1, 2, 4, 8, 16, 32, 64, 128
COMBINING_BY_ACCENT = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_LINE_END_HYPHENS = (0xFFFE, 2)  # pdfium's codes for a hyphen at the end of a line

Classes = NDArray[np.uint8]
Ligatures = dict[tuple[str, int], str]  # the letters of a glyph, by font name and code


class Characters(NamedTuple):
    """Parallel arrays with one row for each character that is not white space, in file order."""

    indices: Integers  # in pdfium's text page
    codes: Integers
    classes: Classes
    boxes: Floats  # in PDF coordinates
    spaces: Integers  # NO_SPACE, INFERRED_SPACE, REAL_SPACE or LINE_END before each character

    def select(self, is_selected: Flags) -> "Characters":
        """Return the characters for which `is_selected` is True."""
        return self.take_rows(is_selected.nonzero()[0])

    def take_rows(self, rows: Integers) -> "Characters":
        """Return the characters in `rows`, in that order."""
        boxes = self.boxes.T.take(rows, axis=1).T  # Each column stays contiguous.
        return Characters(self.indices[rows], self.codes[rows], self.classes[rows], boxes, self.spaces[rows])

    def drop_rows(self, rows: list[int]) -> "Characters":
        """Return the characters that are not in `rows`."""
        if not rows:
            return self
        is_kept = np.ones(len(self.codes), bool)
        is_kept[rows] = False
        return self.select(is_kept)

    def set_code(self, row: int, code: int) -> None:
        """Replace the code point of the character in `row`, and update its class."""
        self.codes[row], self.classes[row] = code, classify_codes(code)


def read_characters(
    text_page: Handle, classify_spaces: bool, read_ligatures: Callable[[], Ligatures] = dict
) -> Characters:
    """Return the characters of `text_page`.

    Distinguishing real from inferred spaces costs a call per space. It is done only if `classify_spaces` is True or
    the page has CJK text; otherwise all spaces count as inferred. `read_ligatures` is called only if a word has a
    control code.
    """
    codes, classes, ligatures = _read_codes(text_page, read_ligatures)
    is_blank = classes == BLANK
    indices = (~is_blank).nonzero()[0]
    previous = indices - 1
    spaces = is_blank[previous].astype(np.int64)  # INFERRED_SPACE or NO_SPACE
    spaces[codes[previous] == ord("\n")] = LINE_END
    needs_space_types = classify_spaces or np.count_nonzero(classes & CJK)
    if needs_space_types and len(spaced_rows := (spaces == INFERRED_SPACE).nonzero()[0]):
        left, bottom, right, top = read_loose_boxes(text_page, previous[spaced_rows]).T
        spaces[spaced_rows[right - left + top - bottom > 0]] = REAL_SPACE  # An inferred space has an empty box.
    characters = Characters(indices, codes[indices], classes[indices], read_loose_boxes(text_page, indices), spaces)
    return _expand_ligatures(characters, ligatures) if ligatures else characters


def classify_codes(codes: Integers | int) -> Classes:
    """Return the class flags of each code point. Those above U+FFFF count as CJK letters."""
    return _build_class_table().take(codes, mode="clip")


@cache
def _build_class_table() -> Classes:
    table = np.zeros(0x10000, np.uint8)
    for flags, ranges in (
        (LETTER, ((0x41, 0x5A), (0x61, 0x7A), (0xC0, 0x1FFF), (0xAC00, 0xD7A3), (0xFB00, 0xFDFF))),
        (LETTER | RIGHT_TO_LEFT, ((0x590, 0x8FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC))),  # Hebrew to Arabic
        (DIGIT, ((0x30, 0x39),)),
        (CJK, ((0x3001, 0x303F), (0xFE30, 0xFE4F), (0xFF00, 0xFF9F))),  # punctuation and full-width forms
        (CJK | LETTER, ((ord(FIRST_CJK), 0x2FDF), (0x3040, 0x312F))),  # radicals, kana and bopomofo
        (CJK | LETTER, ((ord(FIRST_HAN), ord(LAST_HAN)), (0xF900, 0xFAFF), (0xFFFF, 0xFFFF))),
        (SPECIAL, ((0, 0x1F), (0x7F, 0x9F), (0xE000, 0xF8FF), (0xFFFE, 0xFFFE))),
        (BLANK, ((9, 10), (13, 13), (32, 32), (0xA0, 0xA0), (0x2000, 0x200B), (0x2028, 0x2029), (0x3000, 0x3000))),
        (BLANK, ((0x202F, 0x202F), (0x205F, 0x205F), (0x1680, 0x1680), (0xFEFF, 0xFEFF))),
    ):
        for first, last in ranges:
            table[first : last + 1] = flags
    table[[ord(code) for code in BIG_OPERATORS if code > " "]] |= OPERATOR
    table[list(map(ord, COMBINING_BY_ACCENT))] = ACCENT
    return table


def read_loose_boxes(text_page: Handle, indices: Integers) -> Floats:
    """Return the font's box around each character, in PDF coordinates."""
    return read_structs("FPDFText_GetLooseCharBox", text_page, indices.tolist(), 4).T.take((0, 3, 2, 1), axis=0).T


def _read_codes(text_page: Handle, read_ligatures: Callable[[], Ligatures]) -> tuple[Integers, Classes, dict[int, str]]:
    """Return the code point and class of every character, and the letters of each unmapped ligature by its index.

    The codes of symbol fonts are decoded.
    """
    count = max(0, get_function("FPDFText_CountChars")(text_page))
    buffer = np.empty(2 * count + 1, np.uint16)  # A ctypes array would create a new type for each length.
    pointer = ctypes.byref(ctypes.c_char.from_buffer(buffer.data))
    if get_function("FPDFText_GetText")(text_page, 0, count, pointer) == count + 1:
        codes: Integers = buffer[:count].astype(np.int64)
    else:  # The text omits some characters, so it is not aligned with the boxes.
        codes = np.array(call_per_index("FPDFText_GetUnicode", text_page, range(count)), np.int64).clip(0, 0x10FFFF)
    classes = classify_codes(codes)
    original_codes, symbol_indices, has_ligatures = codes.copy(), [], False
    for index in (classes & (SPECIAL | OPERATOR) > 0).nonzero()[0].tolist():
        if codes.item(index) in _LINE_END_HYPHENS:
            codes[index], classes[index] = ord("-"), 0
        elif classes.item(index) == SPECIAL or get_function("FPDFText_HasUnicodeMapError")(text_page, index):
            symbol_indices.append(index)
    for index in symbol_indices:
        font_name = _read_font_name(text_page, index)
        in_word = any(flags & (LETTER | CJK) == LETTER for flags in classes[max(0, index - 1) : index + 2].tolist())
        has_ligatures |= in_word and codes.item(index) < ord(" ") and may_name_ligatures(font_name)
        codes[index] = ord(decode_symbol(chr(codes[index]), font_name, in_word))
    ligatures = _find_ligatures(text_page, original_codes, read_ligatures()) if has_ligatures else {}
    for index, letters in ligatures.items():
        codes[index] = ord(letters[0])
    return codes, classify_codes(codes) if symbol_indices else classes, ligatures


def _read_font_name(text_page: Handle, index: int) -> str:
    name = ctypes.create_string_buffer(128)
    get_function("FPDFText_GetFontInfo")(text_page, index, name, ctypes.c_ulong(len(name)), None)
    return name.value.decode(errors="replace")


def _find_ligatures(text_page: Handle, codes: Integers, ligatures: Ligatures) -> dict[int, str]:
    """Return the letters of each character that pdfium could not map and that is one of `ligatures`, by its index."""
    indices = np.isin(codes, [code for _, code in ligatures]).nonzero()[0].tolist()
    return {
        index: letters
        for index in compress(indices, call_per_index("FPDFText_HasUnicodeMapError", text_page, indices))
        if (letters := ligatures.get((parse_font_name(_read_font_name(text_page, index)).name, codes.item(index))))
    }


def _expand_ligatures(characters: Characters, ligatures: dict[int, str]) -> Characters:
    """Return `characters` with a row for each letter of `ligatures`. The letters divide the width of their glyph."""
    counts = np.ones(len(characters.codes), np.int64)
    counts[characters.indices.searchsorted(list(ligatures))] = list(map(len, ligatures.values()))
    expanded = characters.take_rows(np.arange(len(counts)).repeat(counts))
    for first_row, letters in zip(expanded.indices.searchsorted(list(ligatures)), ligatures.values(), strict=True):
        edges = np.linspace(expanded.boxes[first_row, 0], expanded.boxes[first_row, 2], len(letters) + 1)
        rows = slice(first_row, first_row + len(letters))
        expanded.codes[rows], expanded.classes[rows] = list(map(ord, letters)), LETTER
        expanded.boxes[rows, 0], expanded.boxes[rows, 2] = edges[:-1], edges[1:]
        expanded.spaces[rows][1:] = NO_SPACE
    return expanded
