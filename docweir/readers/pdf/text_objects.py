"""The text objects of a page, which must be inspected before pdfium converts them to characters."""

import ctypes
from functools import cached_property
from itertools import compress, count, filterfalse
from operator import not_

from pypdfium2 import raw

from docweir.layout.rulings import MAX_RULING_THICKNESS_PT
from docweir.readers.pdf.geometry import measure_thickness
from docweir.readers.pdf.native import Address, Handle, call_per_handle, get_function, read_floats, to_handles

MIN_GLYPH_THICKNESS = 0.01  # points; thinner bounds mean that the font draws nothing
_IDENTITY_MATRIX = [ctypes.c_double(value) for value in (1, 0, 0, 1, 0, 0)]


class TextObjects:
    """Parallel lists with one entry for each text object of a page."""

    def __init__(self) -> None:
        self.objects: list[Handle] = []
        self.addresses: list[int] = []
        self.font_addresses: list[int] = []
        self.modes: list[int] = []  # text render modes
        self.original_modes: dict[Handle, int] = {}  # of the objects that `outline_glyphless_objects` changed
        self.has_substitutes = False  # Some characters were replaced for rendering, so the page must be reloaded.

    def add_objects(self, addresses: list[int]) -> tuple[list[int | None], list[Handle], list[Handle]]:
        """Add the text objects. Return the font address of every object, the text objects, and the other objects."""
        objects = to_handles(addresses)
        fonts = call_per_handle("FPDFTextObj_GetFont", objects, Address)
        texts = list(compress(objects, fonts))
        self.objects += texts
        self.addresses += compress(addresses, fonts)
        self.font_addresses += filter(None, fonts)
        self.modes += call_per_handle("FPDFTextObj_GetTextRenderMode", texts)
        return fonts, texts, list(compress(objects, map(not_, fonts))) if len(texts) < len(objects) else []

    @cached_property
    def index_by_address(self) -> dict[int, int]:
        """Map each object's address to its index. Use it only after the page has been traversed."""
        return dict(zip(self.addresses, count()))

    def has_drawn_glyphs(self) -> bool:
        """Return True if any object draws something thicker than a ruling."""
        unchanged = list(filterfalse(self.original_modes.__contains__, self.objects))
        return bool(
            (measure_thickness(read_floats("FPDFPageObj_GetBounds", unchanged, 4)) > MAX_RULING_THICKNESS_PT).any()
        )

    def outline_glyphless_objects(self) -> None:
        """Switch text whose font is neither embedded nor installed to stroke mode, in memory only.

        Such text has empty bounds, so pdfium drops it. A stroke gives it bounds, whichever fonts are installed.
        """
        is_embedded = get_function("FPDFFont_GetIsEmbedded")
        if not (external_fonts := {font for font in set(self.font_addresses) if not is_embedded(Address(font))}):
            return
        indices = list(compress(count(), map(external_fonts.__contains__, self.font_addresses)))
        bounds = read_floats("FPDFPageObj_GetBounds", [self.objects[index] for index in indices], 4)
        for index in compress(indices, (measure_thickness(bounds) < MIN_GLYPH_THICKNESS).tolist()):
            text = self.objects[index]
            get_function("FPDFTextObj_SetTextRenderMode")(text, raw.FPDF_TEXTRENDERMODE_STROKE)
            get_function("FPDFPageObj_Transform", None)(text, *_IDENTITY_MATRIX)  # recomputes the bounds
            self.original_modes.setdefault(text, self.modes[index])
            self.modes[index] = raw.FPDF_TEXTRENDERMODE_STROKE
