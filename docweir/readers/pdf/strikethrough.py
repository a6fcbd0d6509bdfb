"""Detecting strikethrough. A PDF has no such property: the author's application draws a bar through the text."""

from collections.abc import Iterator

import numpy as np

from docweir.readers.pdf.character_properties import read_baselines
from docweir.readers.pdf.characters import DIGIT, LETTER
from docweir.readers.pdf.measured_runs import MeasuredRuns
from docweir.readers.pdf.native import Flags, Floats, Handle, Integers

# Ratios of the font size.
MIN_BAR_RISE, MAX_BAR_RISE = 0.14, 0.5  # above the baseline; an underline is lower and a fraction bar higher
MAX_BAR_THICKNESS = 0.25  # A thicker bar is a highlight. pdfium reports a stroke at up to twice its width.
MAX_OVERHANG = 0.7  # beyond the text at each end: a space, which may be struck too
MIN_TEXT_COVERAGE = 0.4  # of the bar's length; the rest is spaces and tabs
MIN_CROSSED_RATIO = 0.5  # of the characters under a bar; the others may be superscripts
# In points.
MAX_AXIS_OFFSET = 0.3  # between the segments of one bar
MAX_SEGMENT_GAP = 6.0  # It joins the dashes of a chart's line, which then extends beyond the text that it crosses.


def find_struck_characters(measured: MeasuredRuns, text_page: Handle) -> tuple[Flags, Flags] | None:
    """Return which characters are struck and which segments strike them, or None if none is.

    A bar counts only if it starts and ends with the text. The rulings of a table and the lines of a chart extend
    beyond it.
    """
    characters, boxes, runs = measured.characters, measured.boxes, measured.runs
    segments, baselines, sizes = measured.segments, measured.baselines, measured.sizes
    x0, y0, x1, y1 = segments.T
    order = (y0 + y1).argsort()
    order = order[(x1 - x0 > y1 - y0)[order]]
    axes = (y0[order] + y1[order]) / 2
    lowest, highest = baselines - MIN_BAR_RISE * sizes, baselines - MAX_BAR_RISE * sizes
    if not len(crossed_runs := (axes.searchsorted(highest) < axes.searchsorted(lowest)).nonzero()[0]):
        return None
    crossed_runs = crossed_runs[highest[crossed_runs].argsort()]
    zone_tops, max_zone_height = highest[crossed_runs], (lowest - highest)[crossed_runs].max()
    starts, ends = zone_tops.searchsorted(axes - max_zone_height), zone_tops.searchsorted(axes)
    is_struck, is_strike = np.zeros(len(boxes), bool), np.zeros(len(segments), bool)
    for positions in _group_into_bars(segments[order], axes, (starts < ends).nonzero()[0]):
        position, bar = positions[0], segments[order[positions]]
        nearby = crossed_runs[starts[position] : ends[position]]
        is_crossed = (runs.boxes[nearby, 0] < bar[:, 2].max()) & (runs.boxes[nearby, 2] > bar[0, 0])
        if not len(nearby := nearby[is_crossed & (axes[position] < lowest[nearby])]):
            continue
        rows = np.concatenate([np.arange(runs.first_rows[run], runs.last_rows[run] + 1) for run in nearby.tolist()])
        rows = rows[_flag_covered(boxes[rows], bar)]
        size = sizes[nearby].max()
        if not (characters.classes[rows] & (LETTER | DIGIT)).any() or not _fits_text(bar, boxes[rows], size):
            continue
        # A run may include the numerator and the denominator of a fraction, which are off its baseline.
        rises = (read_baselines(text_page, characters.indices[rows], measured.frame) - axes[position]) / size
        if ((rises > MIN_BAR_RISE) & (rises < MAX_BAR_RISE)).mean() > MIN_CROSSED_RATIO:
            is_struck[rows], is_strike[order[positions]] = True, True
    return (is_struck, is_strike) if is_strike.any() else None


def _group_into_bars(segments: Floats, axes: Floats, positions: Integers) -> Iterator[list[int]]:
    """Group `positions` in `segments`, which are sorted by `axes`, into collinear sequences from left to right."""
    axis_numbers = (np.diff(axes[positions], prepend=-np.inf) > MAX_AXIS_OFFSET).cumsum()
    order = np.lexsort((segments[positions, 0], axis_numbers))
    bar: list[int] = []
    bar_axis, bar_right = 0, 0.0
    for position, axis in zip(positions[order].tolist(), axis_numbers[order].tolist(), strict=True):
        left, right = segments.item(position, 0), segments.item(position, 2)
        if bar and (axis != bar_axis or left - bar_right > MAX_SEGMENT_GAP):
            yield bar
            bar = []
        bar_axis, bar_right = axis, max(right, bar_right) if bar else right
        bar.append(position)
    if bar:
        yield bar


def _flag_covered(boxes: Floats, bar: Floats) -> Flags:
    """Return whether the center of each box is under a segment of `bar`, whose segments are sorted by left edge."""
    centers = (boxes[:, 0] + boxes[:, 2]) / 2
    previous = bar[:, 0].searchsorted(centers) - 1
    is_covered: Flags = (previous >= 0) & (centers < np.maximum.accumulate(bar[:, 2])[previous])
    return is_covered


def _fits_text(bar: Floats, boxes: Floats, size: float) -> bool:
    """Return True if `bar` is thin and straight, and starts and ends where the characters with `boxes` do."""
    left, right = bar[0, 0], bar[:, 2].max()
    return bool(
        (bar[:, 3] - bar[:, 1]).max() <= MAX_BAR_THICKNESS * size
        and np.ptp(bar[:, 1] + bar[:, 3]) / 2 <= MAX_AXIS_OFFSET
        and max(boxes[:, 0].min() - left, right - boxes[:, 2].max()) <= MAX_OVERHANG * size
        and (boxes[:, 2] - boxes[:, 0]).sum() >= MIN_TEXT_COVERAGE * (right - left)
    )
