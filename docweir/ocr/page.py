"""Recognition of one image with the engine that `ocr.engine` names."""

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageChops, ImageFilter

from docweir.document.recognised import RecognisedPage, Rotation
from docweir.ocr.plugin_engine import run_plugin_engine
from docweir.ocr.rulings import detect_rulings
from docweir.ocr.upright_image import build_upright_image
from docweir.settings.model import Settings

BLANK_TEST_SIDE_PIXELS = 800  # downscaling to about this size removes scanner noise
MIN_INK_CONTRAST = 16  # grey levels between an ink pixel and its neighbourhood
MIN_INK_PIXELS = 12  # fewer than any digit has


def recognise_image(image: Image.Image, settings: Settings, thread_count: int = 1) -> RecognisedPage:
    """Return the rotation, text lines, rulings and frames of an RGB image. A blank image loads no engine."""
    if is_blank(image):
        return RecognisedPage(Rotation(image.size))

    if ":" in settings.ocr.engine:
        page = RecognisedPage(*run_plugin_engine(image, settings))
        upright = build_upright_image(image, page)
        return replace(page, rulings=detect_rulings(upright)) if upright else page

    from docweir.ocr.rapid.engine import recognise_lines
    from docweir.ocr.rapid.frames import detect_frames

    page = recognise_lines(np.asarray(image), thread_count)
    upright = build_upright_image(image, page)
    return replace(page, rulings=detect_rulings(upright), frames=detect_frames(upright)) if upright else page


def is_blank(image: Image.Image) -> bool:
    """Return True if the image has fewer than MIN_INK_PIXELS pixels of ink."""
    grey = image.convert("L").reduce(max(1, min(image.size) // BLANK_TEST_SIDE_PIXELS))
    # A band-pass filter centred on level 128, so that grey paper and uneven lighting are ignored.
    contrast = ImageChops.subtract(grey.filter(ImageFilter.BoxBlur(1)), grey.filter(ImageFilter.BoxBlur(6)), offset=128)
    histogram = contrast.histogram()
    return sum(histogram[: 128 - MIN_INK_CONTRAST]) + sum(histogram[129 + MIN_INK_CONTRAST :]) < MIN_INK_PIXELS
