"""A small, upright greyscale copy of a recognised image, in which rulings and frames are detected."""

from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

from docweir.document.recognised import RecognisedPage

EM_PIXELS = 14  # the image is downscaled until its text is at most this high


class UprightImage(NamedTuple):
    """The grey levels of an image, and the boxes of its horizontal text lines in the same pixels."""

    grey: NDArray[np.int16]
    text_boxes: NDArray[np.float64]  # one row for each line
    scale: float  # from the pixels of the recognised image

    def build_text_mask(self, margin: int) -> NDArray[np.bool_]:
        """Return True for each pixel that is within `margin` pixels of a text box."""
        mask = np.zeros(self.grey.shape, np.bool_)
        boxes = (self.text_boxes + np.array((-1, -1, 1, 1)) * margin).round().clip(0).astype(int)
        for left, top, right, bottom in boxes.tolist():
            mask[top:bottom, left:right] = True
        return mask


def build_upright_image(image: Image.Image, page: RecognisedPage) -> UprightImage | None:
    """Downscale `image` and rotate it as `page` was. Return None if the page has no horizontal text."""
    text_boxes = [line.box for line in page.lines if line.text and not line.turned]
    if not text_boxes:
        return None
    scale = min(1, EM_PIXELS / max(1, median(bottom - top for _, top, _, bottom in text_boxes)))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    right_angle = 90 * round(page.rotation.degrees / 90)
    grey = image.convert("L").resize(size, Image.Resampling.BILINEAR).rotate(right_angle, expand=True)
    (paper_level,) = ImageStat.Stat(grey).median  # another level would give the corners straight edges
    grey = grey.rotate(page.rotation.degrees - right_angle, Image.Resampling.BILINEAR, fillcolor=paper_level)
    return UprightImage(np.asarray(grey, np.int16), np.array(text_boxes, np.float64) * scale, scale)
