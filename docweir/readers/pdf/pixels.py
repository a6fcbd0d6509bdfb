"""Rendering a region of a page, and measuring the pixels inside character boxes."""

import math
from collections.abc import Iterable
from contextlib import closing

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from docweir.readers.pdf.colors import MIN_DISTINCT_CHANNEL, OPAQUE, WHITE
from docweir.readers.pdf.geometry import Frame
from docweir.readers.pdf.native import Flags, Floats, Handle, get_function

Pixels = NDArray[np.uint8]  # row, column, and then blue, green, red and alpha

PIXELS_PER_LINE = 12  # across the smallest text, which is enough to distinguish a glyph from its neighbour
MIN_SCALE, MAX_SCALE = 1.5, 4.0  # pixels per point
MAX_PIXELS = 8_000_000
MIN_UNPADDED_PIXELS = 4  # Glyphs snap to the pixel grid, which can move a dash or a dot out of its box.
MIN_CHANGE = 6  # of a channel; anti-aliasing about halves the contrast of a thin stroke
MIN_INK_GRADIENT = 24  # between adjacent pixels; the grain of paper and JPEG noise stay below it


class Region:
    """The part of a page that contains some boxes, which are in PDF coordinates."""

    def __init__(self, page: pypdfium2.PdfPage, view: Frame, boxes: Floats, text_height: float) -> None:
        self.page, self.view = page, view
        page_size = np.maximum(view.size, 1)
        view_boxes = view.convert_boxes(boxes).reshape(-1, 2).clip(0, page_size)
        start, end = view_boxes.min(axis=0), view_boxes.max(axis=0)
        scale = min(MAX_SCALE, max(MIN_SCALE, PIXELS_PER_LINE / max(text_height, 1)))
        scale = min(scale, math.sqrt(MAX_PIXELS / (end - start + 1).prod()))
        self.page_pixels = np.ceil(page_size * scale).astype(int)
        self.scale = self.page_pixels / page_size
        self.origin = np.floor(start * self.scale).astype(int) - 1
        self.size = np.ceil(end * self.scale).astype(int) - self.origin + 2

    def render(self, background: int = WHITE) -> Pixels:
        """Render the page's active objects and its annotations on a grey level, with all near-blacks made equal."""
        width, height = self.size.tolist()
        # Without an alpha channel, pdfium blends with white whatever the background is.
        with closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGRA)) as bitmap:
            bitmap.fill_rect((background, background, background, OPAQUE), 0, 0, width, height)
            placement = *(-self.origin).tolist(), *self.page_pixels.tolist()
            raw.FPDF_RenderPageBitmap(bitmap, self.page, *placement, 0, raw.FPDF_ANNOT)
            pixels: Pixels = bitmap.to_numpy()
            # NumPy uses SIMD instructions if the lower limit is a row, but not if it is a scalar.
            return np.maximum(pixels, np.full(pixels.shape[1:], MIN_DISTINCT_CHANNEL, np.uint8))

    def measure_coverage(self, mask: Flags, boxes: Floats) -> Floats:
        """Return for each box the ratio of its rows or of its columns, whichever is less, with a pixel of `mask`.

        The ratio is NaN for a box outside the region.
        """
        corners = np.rint(self.view.convert_boxes(boxes).reshape(-1, 2, 2) * self.scale - self.origin).astype(int)
        sizes = np.maximum(corners[:, 1] - corners[:, 0], 1)
        padding = sizes < MIN_UNPADDED_PIXELS
        cells = np.stack((corners[:, 0] - padding, corners[:, 0] + sizes + padding), axis=1).clip(0, self.size)
        counts = np.full((len(boxes), 2), np.nan)
        for index, (left, top, right, bottom) in enumerate(cells.reshape(-1, 4).tolist()):
            if (cell := mask[top:bottom, left:right]).size:
                counts[index] = np.count_nonzero(cell.any(axis=0)), np.count_nonzero(cell.any(axis=1))
        ratios: Floats = (counts / sizes).min(axis=1)
        return ratios


def find_changes(before: Pixels, after: Pixels) -> Flags:
    """Return which pixels differ by at least `MIN_CHANGE` in any channel."""
    return _merge_channels(np.maximum(before, after) - np.minimum(before, after) >= MIN_CHANGE)


def find_ink(pixels: Pixels) -> Flags:
    """Return which pixels are on a diagonal or curved edge. Glyphs have those, and fills and rulings do not."""
    ink = np.zeros(pixels.shape[:2], bool)
    # This mixed second difference is zero along a horizontal or vertical edge.
    gradients = np.diff(np.subtract(pixels[1:], pixels[:-1], dtype=np.int16), axis=1)
    ink[1:, 1:] = _merge_channels(np.abs(gradients, out=gradients) >= MIN_INK_GRADIENT)
    return ink


def _merge_channels(flags: Flags) -> Flags:
    """Return whether any color channel of each pixel is flagged. This is many times faster than `any(axis=2)`."""
    merged: Flags = flags.view("<u4")[:, :, 0] & 0x00FFFFFF > 0
    return merged


def set_active(objects: Iterable[Handle], is_active: bool) -> None:
    """Include or exclude `objects` when the page is rendered or its text is extracted."""
    set_is_active = get_function("FPDFPageObj_SetIsActive")
    for page_object in objects:
        set_is_active(page_object, int(is_active))
