"""The part of an image that an Office document crops away. The file still contains those pixels."""

import re

from docweir.document.image_markers import NO_CROP, Crop
from docweir.file_formats.xml_trees import Element

FIXED_POINT_ONE = 1 << 16  # VML and the binary formats store a ratio as a 16.16 fixed-point number
_DRAWING_ML_ONE = 100_000
# A quarter is written as 25000, 0.25, 25% or 16384f.
_RATIO = re.compile(r"\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+))(%|f|)\s*")


def read_image_crop(image: Element) -> Crop:
    """Return the crop of a DrawingML `pic` element or of a VML `imagedata` element."""
    if (rectangle := next(image.iter("{*}srcRect"), None)) is not None:
        left, top, right, bottom = (_parse_ratio(rectangle.get(side, ""), _DRAWING_ML_ONE) for side in "ltrb")
    elif (data := next(image.iter("{*}imagedata"), None)) is not None:
        sides = "left", "top", "right", "bottom"
        left, top, right, bottom = (_parse_ratio(data.get(f"crop{side}", ""), 1) for side in sides)
    else:
        return NO_CROP
    return left, top, right, bottom


def _parse_ratio(value: str, unitless_one: int) -> float:
    if not (match := _RATIO.fullmatch(value)):
        return 0
    return float(match[1]) / {"%": 100, "f": FIXED_POINT_ONE, "": unitless_one}[match[2]]
