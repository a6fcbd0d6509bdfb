"""Rendering of the figures on the pages of a PDF."""

import math
from contextlib import closing

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from docweir.document.boxes import measure_area
from docweir.file_formats.rendering import MAX_PIXELS, POINTS_PER_INCH, open_pdf_page
from docweir.file_formats.source import Source
from docweir.images.model import ImagePlacement
from docweir.settings.model import Settings

MAX_TRANSCRIPT_THICKNESS = 40  # points; thicker bounds are those of slanted text, and contain other lines too
_WHITE = (255, 255, 255, 255)


def render_pdf_figure(source: Source, placement: ImagePlacement, settings: Settings) -> Image.Image:
    """Render a region of a page as RGB at `ocr.dpi`, without the text layer.

    The page is rendered instead of the stored image, so that the result has nothing that is cropped, covered or in a
    layer that is off, and so that the strips of a scan form one image.
    """
    left, top, right, bottom = placement.box
    scale = min(settings.ocr.dpi / POINTS_PER_INCH, math.sqrt(MAX_PIXELS / measure_area(placement.box)))
    width, height = (max(1, round(side * scale)) for side in (right - left, bottom - top))
    with (
        open_pdf_page(source, placement.page, settings) as page,
        closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap,
    ):
        viewport = [round(length * scale) for length in (-left, -top, *page.get_size())]
        transcribed_bounds = _remove_text_layer(page)
        bitmap.fill_rect(_WHITE, 0, 0, width, height)
        raw.FPDF_RenderPageBitmap(bitmap, page, *viewport, 0, raw.FPDF_ANNOT)
        image: Image.Image = bitmap.to_pil().convert("RGB")
        converter = pypdfium2.PdfPosConv(page, (*viewport, 0))
        for bounds in transcribed_bounds:
            xs, ys = zip(converter.to_bitmap(*bounds[:2]), converter.to_bitmap(*bounds[2:]), strict=True)
            image.paste("white", (min(xs), min(ys), max(xs) + 1, max(ys) + 1))
    return image


def _remove_text_layer(page: pypdfium2.PdfPage) -> list[tuple[float, ...]]:
    """Exclude the text from rendering, and return the bounds of invisible text, which transcribes the pixels there."""
    transcribed_bounds = []
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        if raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            bounds, container = text.get_bounds(), text.container
            while container:
                bounds, container = container.get_matrix().on_rect(*bounds), container.container
            if min(bounds[2] - bounds[0], bounds[3] - bounds[1]) <= MAX_TRANSCRIPT_THICKNESS:
                transcribed_bounds.append(bounds)
        raw.FPDFPageObj_SetIsActive(text, False)
    return transcribed_bounds
