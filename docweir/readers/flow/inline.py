"""Render inline formatting as Markdown. Bold and italics are dropped, and effects that change the meaning are kept."""

import re
from functools import lru_cache

from docweir.document import Figure
from docweir.document.image_markers import NO_CROP, Crop, create_image_marker, identify_embedded_image
from docweir.readers.flow.alt_text import AUTOMATIC_ALT_TEXT, is_automatic_alt_text, is_placeholder_alt_text
from docweir.readers.flow.items import ReaderLog
from docweir.text.inline_markup import Effect

# Applications draw a superscript or subscript at about two thirds of the font size.
MAX_SCRIPT_SIZE_RATIO = 0.85
# The shifts are in ems of the surrounding text. Smaller ones only align text of different fonts.
MIN_SMALL_SCRIPT_SHIFT = 0.08  # the default offset of a subscript in LibreOffice
MIN_FULL_SIZE_SCRIPT_SHIFT = 0.25  # 3 points in 12-point text, which is Word's default for "Raised" and "Lowered"
MAX_FULL_SIZE_SCRIPT_CHARS = 4  # Longer text of full size is shifted for layout, for example beside an image.

_MONOSPACED_FONT = re.compile(
    r"(?i)courier|consolas|menlo|monaco|\bmono\b|lucida console|source code|fira code|cascadia"
)
# Brackets and operators, a call, snake_case, a final semicolon, a prompt or comment, a keyword, or an indented line.
_CODE_SYNTAX = re.compile(r"[{}=<>\[\]\\]|\w\(|\w_\w|;\s*$|^\s*(?:[$#]|//|import |return\b)|^(?:  |\t)\s*[a-z]")
_CHINESE_PUNCTUATION = re.compile("[，。；：、]")


def classify_baseline_shift(text: str, shift_ems: float, size_ratio: float = 1) -> Effect:
    """Return "superscript" or "subscript" if `text` reads as one because it is raised or lowered, or else "".

    `shift_ems` is its upward offset, and `size_ratio` its font size, both relative to the size of the surrounding text.
    """
    if size_ratio <= MAX_SCRIPT_SIZE_RATIO:
        is_script = abs(shift_ems) >= MIN_SMALL_SCRIPT_SHIFT
    else:
        is_short = len(text.strip()) <= MAX_FULL_SIZE_SCRIPT_CHARS
        is_script = is_short and size_ratio <= 1 and abs(shift_ems) >= MIN_FULL_SIZE_SCRIPT_SHIFT
    return "" if not is_script else "superscript" if shift_ems > 0 else "subscript"


def format_image(alt_text: str | None, log: ReaderLog, address: str | bytes = "", crop: Crop = NO_CROP) -> str:
    """Record an image in `log`, and return its meaningful alt text, followed by its marker if it will be read.

    Every reader calls this for every image. `address` is the image's link or its bytes.
    """
    log.image_count += 1
    text = " ".join((alt_text or "").split())
    if is_automatic_alt_text(text):
        log.record_removal(AUTOMATIC_ALT_TEXT, text)
        text = ""
    elif is_placeholder_alt_text(text):
        text = ""
    if digest := log.needs_image_addresses and identify_embedded_image(address):
        log.figures.append(Figure(digest, log.page))
    is_read = address if log.image_mode == "all" else digest and log.image_mode == "embedded"
    return text + create_image_marker(address, crop) if is_read else text


@lru_cache(maxsize=256)
def is_monospaced(font: str) -> bool:
    """Return True if `font` is the name of a common monospaced font."""
    return bool(_MONOSPACED_FONT.search(font))


def is_code_line(text: str) -> bool:
    """Return True if a line in a monospaced font is code. Typed letters and Word's Plain Text style use such fonts."""
    return bool(_CODE_SYNTAX.search(text)) and not _CHINESE_PUNCTUATION.search(text)
