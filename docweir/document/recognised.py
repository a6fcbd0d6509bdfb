"""The output of OCR: lines of text with bounding boxes, before layout. The lake stores the field names."""

import math

from msgspec import Struct, field

# Not imported from `pages`: fingerprints follow imports, and a change there must not invalidate OCR results.
Box = tuple[float, float, float, float]
Size = tuple[float, float]


class RecognisedLine(Struct, frozen=True, omit_defaults=True, gc=False):
    """One line of text that an OCR engine recognised."""

    text: str
    box: Box  # the tight bounding box of the glyphs, in pixels
    confidence: float  # from 0 to 1
    centres: tuple[int, ...] = ()  # the x coordinate of each character, if the engine reports it
    stroke: float = 0  # the mean stroke width in pixels, if the engine reports it
    turned: bool = False  # the line is vertical on the page
    unreadable: bool = False  # `text` omits or misreads glyphs, as for a script that the engine does not support


class Rotation(Struct, frozen=True):
    """The rotation of an image about its centre that makes its text upright."""

    displayed_size: Size = field(name="shown")  # the size of the image as a viewer displays it, in pixels
    degrees: float = 0  # anticlockwise

    @property
    def upright_size(self) -> Size:
        """Return the size of the image after the rotation."""
        width, height = self.displayed_size
        return (height, width) if round(self.degrees / 90) % 2 else (width, height)

    def to_upright(self, x: float, y: float) -> tuple[float, float]:
        """Map a point of the displayed image to the upright image."""
        return _rotate_point(x, y, self.displayed_size, self.upright_size, self.degrees)

    def to_displayed_box(self, box: Box) -> Box:
        """Map a box of the upright image to the smallest box of the displayed image that contains it."""
        corners = [
            _rotate_point(x, y, self.upright_size, self.displayed_size, -self.degrees)
            for x in box[::2]
            for y in box[1::2]
        ]
        xs, ys = zip(*corners, strict=True)
        return (
            max(0, min(xs)),
            max(0, min(ys)),
            min(self.displayed_size[0], max(xs)),
            min(self.displayed_size[1], max(ys)),
        )


class RecognisedPage(Struct, frozen=True):
    """The OCR result for one image. All boxes are in the coordinates of the upright image."""

    rotation: Rotation = field(name="turn")
    lines: list[RecognisedLine] = []
    rulings: list[Box] = []  # each has zero width or zero height
    watermarks: list[str] = []  # the text of each copy, which is not in `lines`
    frames: list[Box] = []  # the outlines of boxes, shaded areas and tables that contain text

    @property
    def has_unreadable_line(self) -> bool:
        """Return True if the engine flagged any line as `unreadable`."""
        return any(line.unreadable for line in self.lines)

    @property
    def confidence(self) -> float | None:
        """Return 0 if a line is unreadable, and otherwise the mean of the lines' confidences, weighted by length.

        Weighting by character count would hide a line that produced hardly any characters.
        """
        if self.has_unreadable_line:
            return 0.0
        lengths = [_estimate_glyph_count(line) for line in self.lines]
        total = sum(line.confidence * length for line, length in zip(self.lines, lengths, strict=True))
        return round(total / sum(lengths), 4) if lengths else None


def _estimate_glyph_count(line: RecognisedLine) -> float:
    """Return the length of the line's box in multiples of its thickness."""
    left, top, right, bottom = line.box
    thickness, length = sorted((right - left, bottom - top))
    return max(1, length / max(1, thickness))


def _rotate_point(x: float, y: float, source_size: Size, target_size: Size, degrees: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = x - source_size[0] / 2, y - source_size[1] / 2
    return x * cos + y * sin + target_size[0] / 2, y * cos - x * sin + target_size[1] / 2
