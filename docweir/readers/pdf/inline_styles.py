"""Assigning scripts, strikethrough and link addresses to the characters of a page."""

from collections.abc import Sequence

import numpy as np

from docweir.layout.rulings import Rulings, build_rulings
from docweir.readers.pdf.markup_annotations import TextArea
from docweir.readers.pdf.measured_runs import MeasuredRuns
from docweir.readers.pdf.native import Handle, Integers
from docweir.readers.pdf.run_text import InlineStyle
from docweir.readers.pdf.scripts import convert_scripts
from docweir.readers.pdf.strikethrough import find_struck_characters

MIDLINE_EMS = 0.3  # above the baseline; only it is tested, since an annotation may overlap the adjacent lines


def detect_inline_styles(
    measured: MeasuredRuns, text_page: Handle, areas: Sequence[TextArea]
) -> tuple[dict[int, InlineStyle], Rulings]:
    """Return the style of each row of `measured.characters` that has one, and the rulings that strike no text."""
    scripts = convert_scripts(measured, text_page)
    styles = {row: InlineStyle(effect) for start, end, effect in scripts for row in range(start, end)}
    rulings = measured.rulings
    if len(measured.segments) and (strikes := find_struck_characters(measured, text_page)):
        is_struck, is_strike = strikes
        _add_style(styles, is_struck.nonzero()[0], InlineStyle(is_struck=True))
        rulings = build_rulings(measured.segments[~is_strike])
    if areas:
        runs, boxes = measured.runs, measured.boxes
        x = (boxes[:, 0] + boxes[:, 2]) / 2
        y = (measured.baselines - MIDLINE_EMS * measured.sizes).repeat(runs.last_rows - runs.first_rows + 1)
        order = y.argsort()
        area_boxes = measured.frame.convert_boxes(np.array([area.annotation.box for area in areas]))
        ranges = y[order].searchsorted(area_boxes[:, 1::2]).tolist()
        for area, (left, right), (start, end) in zip(areas, area_boxes[:, ::2].tolist(), ranges, strict=True):
            rows = order[start:end]
            _add_style(styles, rows[(left < x[rows]) & (x[rows] < right)], InlineStyle("", not area.url, area.url))
    return styles, rulings


def _add_style(styles: dict[int, InlineStyle], rows: Integers, added: InlineStyle) -> None:
    """Add the strikethrough or the address of `added` to the `styles` of `rows`."""
    for row in rows.tolist():
        if style := styles.get(row):
            styles[row] = InlineStyle(style.script, style.is_struck or added.is_struck, added.url or style.url)
        else:
            styles[row] = added
