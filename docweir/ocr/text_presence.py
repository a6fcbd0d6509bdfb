"""The test that decides whether an image inside a document is worth recognising."""

import math

import numpy as np
from PIL import Image, ImageChops

from docweir.settings.model import Settings
from docweir.settings.ocr import BUILT_IN_ENGINE

# The detection model runs once, on a small copy. It finds text that is far too small to recognise.
TEST_PIXELS, MAX_TEST_PIXELS = 200_000, 1_000_000
MIN_TEST_SCALE = 0.4  # keeps the text of a screenshot five pixels high
# A logo, or a sign in a photograph, has fewer lines and less text than this. The length is in line thicknesses.
MIN_LINE_COUNT, MIN_TEXT_LENGTH = 4, 10


def may_contain_text(image: Image.Image, settings: Settings, thread_count: int = 1) -> bool:
    """Return False if an RGB image has at most a few words. A plug-in engine has no detector, so it gets True."""
    if settings.ocr.engine != BUILT_IN_ENGINE:
        return True
    lengths = measure_line_lengths(image, thread_count)
    return len(lengths) >= MIN_LINE_COUNT or sum(lengths) >= MIN_TEXT_LENGTH


def measure_line_lengths(image: Image.Image, thread_count: int = 1) -> list[float]:
    """Return the length of each text line that is detected in a small copy of `image`, in line thicknesses."""
    from docweir.ocr.rapid.detection import detect_at_scale
    from docweir.ocr.rapid.models import load_detector

    image = _trim_margins(image)
    pixel_count = image.width * image.height
    scale = max(math.sqrt(TEST_PIXELS / pixel_count), MIN_TEST_SCALE)
    scale = min(scale, 1, math.sqrt(MAX_TEST_PIXELS / pixel_count))
    regions = detect_at_scale(np.asarray(image), scale, load_detector(thread_count))
    return [region.length / region.thickness for region in regions]


def _trim_margins(image: Image.Image) -> Image.Image:
    """Remove margins of one colour, so that a little text in a large screenshot is not scaled down with them."""
    background = Image.new("RGB", image.size, image.getpixel((0, 0)))
    content_box = ImageChops.difference(image, background).getbbox()
    return image.crop(content_box) if content_box else image
