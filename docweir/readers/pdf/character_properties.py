"""Reading the direction, size, font and color of characters, by their indices in pdfium's text page."""

import ctypes
import math
from typing import NamedTuple

import numpy as np
from pypdfium2 import raw

from docweir.readers.pdf.fonts import Font, is_anonymous_font, is_bold_font_program, parse_font_name
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.native import (
    Address,
    Floats,
    Handle,
    Integers,
    call_per_handle,
    call_per_index,
    get_function,
    read_baseline_vector,
    read_origins,
    read_structs,
    sanitize_array,
    to_handles,
)

SLANTED = 4  # the direction of text that is not at one of the quarter turns 0 to 3
MAX_SKEW = 0.09  # quarter turns; 8 degrees is more than the skew of a scan's text layer
FORCE_BOLD_FLAG, ITALIC_FLAG = 1 << 18, 1 << 6  # of a font descriptor
MAX_FONT_PROGRAM_BYTES = 1 << 20  # A larger font is too slow to copy for each page.
MIN_SOLID_ALPHA = 160  # of 255
FAINT_CHANNEL_RANGE = (150, 250)  # of 255; even lighter text is white on a dark background


class GlyphGeometry(NamedTuple):
    """The direction and the effective font size of some characters."""

    directions: Integers  # in quarter turns, or SLANTED
    sizes: Floats  # in points


def read_glyph_geometry(text_page: Handle, indices: Integers) -> GlyphGeometry:
    """Return arrays with the shape of `indices`. A character that occurs repeatedly in `indices` is read once."""
    unique_indices, rows = _deduplicate_indices(indices)
    a, b, c, d = read_structs("FPDFText_GetMatrix", text_page, unique_indices, 4).T
    raw_sizes = call_per_index("FPDFText_GetFontSize", text_page, unique_indices, ctypes.c_double)
    font_sizes = sanitize_array(np.fromiter(raw_sizes, float, len(raw_sizes)))
    sizes = abs((a * d - b * c) / (np.hypot(a, b) + 1e-9) * font_sizes)
    # A negative font size rotates the text by 180 degrees, usually to cancel a matrix that does the same.
    signs = np.sign(font_sizes)
    quarter_turns = np.arctan2(b * signs, a * signs) / (np.pi / 2)
    nearest = np.rint(quarter_turns)
    directions = np.where(abs(quarter_turns - nearest) > MAX_SKEW, SLANTED, nearest.astype(np.int64) & 3)
    return GlyphGeometry(directions[rows], sizes[rows])


def read_baselines(text_page: Handle, indices: Integers, frame: Frame) -> Floats:
    """Return the y in `frame` of each character's baseline, in an array with the shape of `indices`."""
    unique_indices, rows = _deduplicate_indices(indices)
    return frame.compute_y(read_origins(text_page, unique_indices))[rows]


def _deduplicate_indices(indices: Integers) -> tuple[list[int], Integers]:
    """Return the distinct `indices`, and the position of each of `indices` among them."""
    unique = np.bincount(indices.ravel()).astype(bool).nonzero()[0]  # much faster than np.unique
    return unique.tolist(), unique.searchsorted(indices)


def estimate_direction(text_page: Handle, index: int) -> int:
    """Return the quarter turn that is nearest to the direction of one character."""
    a, b = read_baseline_vector(text_page, index)
    is_inverted: bool = get_function("FPDFText_GetFontSize", ctypes.c_double)(text_page, index) < 0
    return (round(math.atan2(b, a) / (math.pi / 2)) + 2 * is_inverted) % 4


def read_font(font: Handle, render_mode: int) -> Font:
    """Return the name and style of `font` when it is painted in `render_mode`."""
    buffer = ctypes.create_string_buffer(256)
    get_function("FPDFFont_GetBaseFontName")(font, buffer, ctypes.c_size_t(len(buffer)))
    parsed = parse_font_name(buffer.value.decode(errors="backslashreplace"))
    flags = max(0, get_function("FPDFFont_GetFlags")(font))
    # Word simulates bold by both filling and stroking the glyphs.
    is_bold = parsed.bold or render_mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE or bool(flags & FORCE_BOLD_FLAG)
    is_bold = is_bold or bool(is_anonymous_font(parsed.name) and is_bold_font_program(_read_font_program(font)))
    return Font(parsed.name, is_bold, parsed.italic or bool(flags & ITALIC_FLAG), parsed.monospaced)


def _read_font_program(font: Handle) -> bytes:
    """Return the embedded font file. The descriptor's weight is no substitute: regular fonts declare up to 950."""
    if not get_function("FPDFFont_GetIsEmbedded")(font):
        return b""
    size = ctypes.c_size_t()
    get_function("FPDFFont_GetFontData")(font, None, ctypes.c_size_t(0), ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value if size.value <= MAX_FONT_PROGRAM_BYTES else 0)
    get_function("FPDFFont_GetFontData")(font, buffer, ctypes.c_size_t(len(buffer)), ctypes.byref(size))
    return buffer.raw


def read_object_property(name: str, text_page: Handle, indices: list[int]) -> list[int]:
    """Return the result of the pdfium function `name` for the text object of each character."""
    return call_per_handle(name, to_handles(call_per_index("FPDFText_GetTextObject", text_page, indices, Address)))


def is_faint(text_page: Handle, index: int) -> bool:
    """Return True if the character is translucent or has a light color other than white."""
    channels = [ctypes.c_uint() for _ in "rgba"]
    has_color = get_function("FPDFText_GetFillColor")(text_page, index, *map(ctypes.byref, channels))
    *color, alpha = (channel.value for channel in channels)
    return bool(has_color) and (alpha < MIN_SOLID_ALPHA or FAINT_CHANNEL_RANGE[0] < min(color) < FAINT_CHANNEL_RANGE[1])
