"""The geometry of boxes."""

from docweir.document.pages import Box


def measure_area(box: Box) -> float:
    """Return the width of `box` times its height."""
    left, top, right, bottom = box
    return (right - left) * (bottom - top)


def contains_box(outer: Box, inner: Box, tolerance: float = 0) -> bool:
    """Return True if no side of `inner` extends more than `tolerance` beyond `outer`."""
    return max(outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3]) <= tolerance
