"""Reading the letters of ligatures from their glyph names, such as `T_h`, for fonts that have no Unicode map.

pdfium returns only the code of such a glyph, and has no function that reads a font's encoding.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pypdf

from docweir.file_formats.source import Source
from docweir.readers.pdf.annotation_layers import PYPDF_ERRORS
from docweir.readers.pdf.fonts import parse_font_name

_LIGATURE_NAME = re.compile(r"/([A-Za-z](?:_[A-Za-z])+|Th)(?:\..*)?")  # `/f_f_i` or `/c_t.alt`


class LigatureReader:
    """Reads the encodings of a PDF's fonts with pypdf. If pypdf cannot read the file, no page has ligatures."""

    def __init__(self, source: Source, passwords: Sequence[str]) -> None:
        self._stream = source.open()
        self._pages: Sequence[Any] = ()
        with suppress(*PYPDF_ERRORS):
            reader = pypdf.PdfReader(self._stream)
            if not reader.is_encrypted or any(map(reader.decrypt, ["", *passwords])):
                self._pages = reader.pages

    def read_ligatures(self, page_index: int) -> dict[tuple[str, int], str]:
        """Return the letters of each ligature of a page by font name and code, unless two fonts disagree on them."""
        spellings: dict[tuple[str, int], set[str]] = {}
        with suppress(*PYPDF_ERRORS):
            for font in _list_fonts(self._pages[page_index]):
                font_name = parse_font_name(str(font.get("/BaseFont", ""))[1:]).name
                for code, letters in _list_ligatures(font):
                    spellings.setdefault((font_name, code), set()).add(letters)
        return {key: letters.pop() for key, letters in spellings.items() if len(letters) == 1}

    def close(self) -> None:
        """Close the file."""
        self._stream.close()


def _get_entry(dictionary: Any, key: str) -> Any:
    """Return the resolved value of `key`, or an empty dictionary."""
    return dictionary[key].get_object() if isinstance(dictionary, dict) and key in dictionary else {}


def _list_fonts(page: Any) -> Iterator[Any]:
    """Yield the fonts of `page` and of the form XObjects that it draws directly."""
    forms = [form.get_object() for form in _get_entry(_get_entry(page, "/Resources"), "/XObject").values()]
    for owner in (page, *forms):
        yield from (font.get_object() for font in _get_entry(_get_entry(owner, "/Resources"), "/Font").values())


def _list_ligatures(font: Any) -> Iterator[tuple[int, str]]:
    """Yield the code and letters of each ligature in /Differences, where a code precedes consecutive glyph names."""
    code = 0
    for item in _get_entry(_get_entry(font, "/Encoding"), "/Differences"):
        if isinstance(item, int):
            code = item
            continue
        if match := _LIGATURE_NAME.fullmatch(str(item)):
            yield code, match[1].replace("_", "")
        code += 1
