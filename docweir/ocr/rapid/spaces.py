"""Correction of the spaces in a recognised line, from the gaps in its ink.

The model omits some spaces between English words, most often in a Chinese sentence, and inserts some between Chinese
characters. Where it omits one, it still gives the space a probability that it almost never gives inside a word.
"""

import re
from collections.abc import Sequence
from statistics import median

import numpy as np

from docweir.ocr.rapid.recognition import LinePrediction
from docweir.ocr.rapid.strokes import StrokeMetrics
from docweir.text.scripts import HAN

# Each pair is a probability of the space and a gap that together prove one. A gap is measured in heights of the
# line's ink, in excess of the line's median gap. Word gaps measure 0.17 or more, and gaps inside words rarely do.
WORD_GAP_THRESHOLDS = ((0.1, 0.15), (0.01, 0.22))
# Digits and punctuation have wider side bearings than letters.
SYMBOL_GAP_THRESHOLDS = ((0.1, 0.3),)
MIN_IDEOGRAPH_SPACE_GAP = 0.15
MIN_SAMPLE_GAPS = 3  # for a median

# Each of these matches the first character of its example.
_BEFORE_LATIN_GLYPH = re.compile(r"[!-~À-ɏ](?=[!-~À-ɏ])")  # "ab"
_BEFORE_IDEOGRAPH = re.compile(f"[{HAN}](?= ?[{HAN}])")  # "水位" or "水 位"
# "12", "1," or ",2". A space must not split a number.
_is_inside_number = re.compile(r"\d[\d.,:/%-]|[.,:/-]\d").match
_has_space_between_ideographs = re.compile(f"[{HAN}] [{HAN}]").search


def correct_spaces(line: LinePrediction, strokes: StrokeMetrics) -> tuple[str, list[float]]:
    """Return the line's text with its spaces corrected, and the centre of each character of that text."""
    characters = list(zip(line.text, line.centres, strict=True))
    insertions, deletions = _find_missing_spaces(line, strokes), _find_spurious_spaces(line, strokes)
    for index in sorted(insertions | deletions, reverse=True):
        if index in insertions:
            characters.insert(index, (" ", (line.centres[index - 1] + line.centres[index]) / 2))
        else:
            del characters[index]
    return "".join(character for character, _ in characters), [centre for _, centre in characters]


def _find_missing_spaces(line: LinePrediction, strokes: StrokeMetrics) -> set[int]:
    """Return the indexes of the characters that lack a space before them."""
    pairs = [(match.start(), match.end()) for match in _BEFORE_LATIN_GLYPH.finditer(line.text)]
    if len(pairs) < MIN_SAMPLE_GAPS:
        return set()
    indexes = set()
    for (first, second), gap in zip(pairs, _measure_excess_gaps(line, strokes, pairs), strict=True):
        text, probability = line.text[first : second + 1], line.space_probabilities[first]
        thresholds = WORD_GAP_THRESHOLDS if text.isalpha() else SYMBOL_GAP_THRESHOLDS
        is_space = any(probability >= min_probability and gap >= min_gap for min_probability, min_gap in thresholds)
        if is_space and not _is_inside_number(text):
            indexes.add(second)
    return indexes


def _find_spurious_spaces(line: LinePrediction, strokes: StrokeMetrics) -> set[int]:
    """Return the indexes of the spaces between two ideographs that are no further apart than the others."""
    if not _has_space_between_ideographs(line.text):
        return set()
    starts = [match.start() for match in _BEFORE_IDEOGRAPH.finditer(line.text)]
    pairs = [(start, start + 1 + (line.text[start + 1] == " ")) for start in starts]
    if sum(second - first == 1 for first, second in pairs) < MIN_SAMPLE_GAPS:
        return set()
    return {
        first + 1
        for (first, second), gap in zip(pairs, _measure_excess_gaps(line, strokes, pairs), strict=True)
        if second - first > 1 and gap < MIN_IDEOGRAPH_SPACE_GAP
    }


def _measure_excess_gaps(line: LinePrediction, strokes: StrokeMetrics, pairs: Sequence[tuple[int, int]]) -> list[float]:
    """Return the widest gap between each pair of character indexes, minus the median of the pairs without a space."""
    starts, ends = np.flatnonzero(np.diff(strokes.ink_columns, prepend=True, append=True)).reshape(-1, 2).T
    xs = (np.array(line.centres) / line.region.length + 0.5) * len(strokes.ink_columns)
    preceding_gap_counts = np.searchsorted((starts + ends) / 2, xs, "right").tolist()
    widths = ((ends - starts) / (strokes.bottom - strokes.top)).tolist()
    gaps = [
        max(widths[preceding_gap_counts[first] : preceding_gap_counts[second]], default=0) for first, second in pairs
    ]
    usual_gap = median(gap for gap, (first, second) in zip(gaps, pairs, strict=True) if second - first == 1)
    return [gap - usual_gap for gap in gaps]
