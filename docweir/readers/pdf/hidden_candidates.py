"""Selecting the text objects that may be hidden, from their colors, bounds and paint order.

Rendering costs several times as much as reading a page, so only these candidates are rendered. A false positive
only costs time.
"""

from typing import NamedTuple

import numpy as np
from pypdfium2 import raw

from docweir.readers.pdf.colors import (
    OPAQUE,
    WHITE,
    Areas,
    has_low_contrast,
    is_filled_rectangle,
    read_areas,
    read_text_colors,
)
from docweir.readers.pdf.native import Flags, Floats, Handle, Integers
from docweir.readers.pdf.page_status import MIN_SCAN_IMAGE_RATIO
from docweir.readers.pdf.paint_order import PaintOrder
from docweir.readers.pdf.text_objects import TextObjects

MIN_COVER_ALPHA = 230  # of 255
MIN_LIGHT_CHANNEL = 200  # Darker text on a photo or a letterhead is too common to decode the image for.
MIN_OVERLAP_RATIO = 0.3  # of the text's height, in both directions
MAX_SCAN_COVER_RATIO = 0.1  # of the page's area; a larger image over an OCR layer is part of the scan
MAX_WATERMARK_OBJECTS = 3  # So few white text objects under a scan are a watermark, and not its OCR layer.
MAX_COMPARED_COLORS = 64  # With more text colors, comparing each with each area costs more than it saves.
MAX_PAIRS_PER_BATCH = 1 << 20  # bounds the memory of comparing each text object with each graphic


class Candidates(NamedTuple):
    """Flags for each text object, by the test that decides whether it is hidden.

    A transcript is text that is meant to be invisible because a graphic shows the same words, such as an OCR layer.
    """

    painted: Flags  # hidden if painting it changes no pixels
    transcripts: Flags  # not painted or under a scan; hidden unless the graphics there show something
    covered_transcripts: Flags  # an OCR layer; hidden where one of `covers` is opaque
    covers: list[Handle]  # opaque graphics painted over text, other than the scan itself
    is_mostly_transcript: bool  # Most text objects of the page are transcripts.

    @property
    def selected(self) -> Flags:
        """Return whether each text object is a candidate for any test."""
        return self.painted | self.transcripts | self.covered_transcripts


class _Overlaps(NamedTuple):
    """One row for each pair of a text object and another box that overlap."""

    text_indices: Integers
    other_indices: Integers


def select_candidates(
    texts: TextObjects, order: PaintOrder, annotation_bounds: Floats, page_area: float, image_ratio: float
) -> Candidates | None:
    """Return the text objects that may be hidden, or None if all are certainly visible."""
    modes = np.frombuffer(bytes(texts.modes), np.uint8)
    colors = read_text_colors(texts.objects, modes)
    palette = _list_colors(colors)
    has_invisible_text = raw.FPDF_TEXTRENDERMODE_INVISIBLE in texts.modes
    is_plain = not (has_invisible_text or has_low_contrast(palette, WHITE).any())
    if (areas := read_areas(order)) and is_plain and len(palette) <= MAX_COMPARED_COLORS:
        may_cover = (areas.ranks > order.text_ranks.min()) & (areas.colors[:, 3] >= MIN_COVER_ALPHA)
        is_relevant = may_cover | _is_possible_match(palette[:, None], areas).any(axis=0)
        areas = areas if is_relevant.any() else None
    if is_plain and not (areas or len(annotation_bounds) or order.is_conditional.any()):
        return None

    is_invisible = (modes == raw.FPDF_TEXTRENDERMODE_INVISIBLE) | (
        (colors[:, 3] == 0) & (modes <= raw.FPDF_TEXTRENDERMODE_STROKE)
    )
    is_annotated, is_under_image, is_under_patch = np.zeros((3, len(modes)), bool)
    is_annotated[find_overlaps(order.text_bounds, annotation_bounds).text_indices] = True
    painted, patch_indices = has_low_contrast(colors, WHITE), set()
    if areas:
        text_indices, rows = find_overlaps(order.text_bounds, areas.bounds)
        areas = areas.select(rows)
        is_later = areas.ranks > order.text_ranks[text_indices]
        painted = _match_backgrounds(order, colors, painted, text_indices[~is_later], areas.select(~is_later))
        is_cover = is_later & (areas.colors[:, 3] >= MIN_COVER_ALPHA)
        painted[text_indices[is_cover]] = True
        is_under_image[text_indices[is_cover & areas.is_image]] = image_ratio >= MIN_SCAN_IMAGE_RATIO
        is_large = (areas.bounds[:, 2:] - areas.bounds[:, :2]).prod(axis=1) > MAX_SCAN_COVER_RATIO * page_area
        is_patch = is_cover & ~(areas.is_image & is_large)
        is_under_patch[text_indices[is_patch]] = True
        patch_indices = set(areas.indices[is_patch].tolist())
    # In the clipping modes, graphics that are painted later show through the glyphs.
    painted = (
        (painted | is_annotated | order.is_conditional) & ~is_invisible & (modes < raw.FPDF_TEXTRENDERMODE_FILL_CLIP)
    )

    is_mostly_transcript = bool(2 * np.count_nonzero(is_invisible | is_under_image) > len(modes))
    is_under_scan = _flag_painted_ocr_layer(is_under_image & painted, is_invisible, colors) & is_mostly_transcript
    is_searchable_scan = is_mostly_transcript and image_ratio >= MIN_SCAN_IMAGE_RATIO
    candidates = Candidates(
        painted=painted & ~is_under_scan,
        transcripts=is_under_scan | (is_invisible & (not is_searchable_scan)),
        covered_transcripts=(is_under_scan | is_invisible) & (is_annotated | is_under_patch),
        covers=[order.graphics[index] for index in patch_indices],
        is_mostly_transcript=is_mostly_transcript,
    )
    return candidates if candidates.selected.any() else None


def _flag_painted_ocr_layer(is_covered: Flags, is_invisible: Flags, colors: Floats) -> Flags:
    """Return which of the text objects that are painted under a scan belong to its OCR layer.

    The whole layer is concealed in one way. Text that is concealed in a rarer way was added later, as a watermark is.
    """
    is_white = is_covered & has_low_contrast(colors, WHITE)
    is_colored = is_covered & ~is_white
    invisible_count, white_count, colored_count = (int(flags.sum()) for flags in (is_invisible, is_white, is_colored))
    if white_count > max(invisible_count, colored_count, MAX_WATERMARK_OBJECTS):
        return is_covered
    return is_colored & (colored_count > invisible_count)


def find_overlaps(text_bounds: Floats, other_bounds: Floats, min_ratio: float = MIN_OVERLAP_RATIO) -> _Overlaps:
    """Return the pairs in which a box of `other_bounds` extends into a text's box by `min_ratio` of its height."""
    if not len(other_bounds) or not len(text_bounds):
        return _Overlaps(np.empty(0, np.int64), np.empty(0, np.int64))
    left, bottom, right, top = text_bounds.T
    margins = min_ratio * np.minimum(right - left, top - bottom)
    left, bottom, right, top = left + margins, bottom + margins, right - margins, top - margins
    x0, y0, x1, y1 = other_bounds.T
    batch_size = MAX_PAIRS_PER_BATCH // len(text_bounds) + 1
    pairs = []
    for start in range(0, len(other_bounds), batch_size):
        # Few pairs are at the same height, so only those are compared horizontally.
        batch = slice(start, start + batch_size)
        others, texts = np.divmod(np.flatnonzero((bottom <= y1[batch, None]) & (y0[batch, None] <= top)), len(top))
        others += start
        pairs.append((texts * len(x0) + others)[(left[texts] <= x1[others]) & (x0[others] <= right[texts])])
    return _Overlaps(*np.divmod(np.sort(np.concatenate(pairs)), len(x0)))


def _list_colors(colors: Floats) -> Floats:
    """Return the distinct rows of `colors`. Consecutive rows are usually equal, so only the changes are compared."""
    channels = colors.T
    changes = (channels[:, 1:] != channels[:, :-1]).any(axis=0).nonzero()[0].tolist()
    return np.array(list({tuple(colors[index].tolist()) for index in (*changes, -1)}))


def _is_possible_match(text_colors: Floats, areas: Areas) -> Flags:
    """Return whether text in each color may be indistinguishable on each area. Only a path's color is known."""
    is_light = text_colors[..., :3].min(axis=-1) >= MIN_LIGHT_CHANNEL
    has_path_color = has_low_contrast(text_colors, areas.colors[:, :3]) & (areas.colors[:, 3] > 0)
    may_match: Flags = np.where(areas.is_path, has_path_color, is_light | ~areas.is_photo)
    return may_match


def _match_backgrounds(
    order: PaintOrder, text_colors: Floats, matches_page: Flags, text_indices: Integers, areas: Areas
) -> Flags:
    """Return whether each text object may have the color of what is under it.

    Each row of `areas` is under the text object in that row of `text_indices`. An opaque rectangle that contains the
    text rules out the white page and all areas under it.
    """
    is_match = _is_possible_match(text_colors[text_indices], areas)
    may_match: Flags = matches_page.copy()
    may_match[text_indices[is_match]] = True
    if not may_match.any():
        return may_match
    contains_text = ((order.text_bounds[text_indices] - areas.bounds) * (1, 1, -1, -1) >= -1).all(axis=1)
    is_backdrop = may_match[text_indices] & contains_text & areas.is_path & (areas.colors[:, 3] == OPAQUE)
    rectangles = [
        index for index in set(areas.indices[is_backdrop].tolist()) if is_filled_rectangle(order.graphics[index])
    ]
    is_backdrop &= np.isin(areas.indices, rectangles)
    backdrop_ranks = np.full(len(may_match), -np.inf)
    np.maximum.at(backdrop_ranks, text_indices[is_backdrop], areas.ranks[is_backdrop])
    may_match_exposed: Flags = matches_page & np.isinf(backdrop_ranks)
    may_match_exposed[text_indices[is_match & (areas.ranks >= backdrop_ranks[text_indices])]] = True
    return may_match_exposed
