"""The style of a document's body text, which headings, footnotes and headers are compared with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from docweir.document import Page, Style
from docweir.layout.captions import is_caption
from docweir.layout.emphasis import has_sentences

DEFAULT_STYLE = Style(10.0)
# Small print, such as references, can outweigh the body text. So the body's font size is the largest one that has
# this ratio of the highest weight.
MIN_WEIGHT_RATIO = 0.6
# The weight of one character, by the kind of text that it is in.
PROSE_WEIGHT = 1.0
LABEL_WEIGHT = 0.3  # Headings, addresses, the labels of a chart and other text that is not in sentences.
TABLE_WEIGHT = 0.02  # Also code, formulas and captions, which have fonts of their own.
EMPHASIS_WEIGHT_RATIO = 0.3  # A quotation or a warning can fill most of a page, but the regular font is the body's.
MIN_DISPLAY_SIZE = 18.0  # Points. A few labels of this size are titles, even if a cover has little other text.
MAX_DISPLAY_BLOCKS = 3


def detect_body_style(pages: Iterable[Page]) -> Style:
    """Return the style of most of the text. Sentences have more weight than headings, labels and tables."""
    size_weights: dict[float, float] = defaultdict(float)
    font_weights: dict[tuple[float, bool, bool, str], float] = defaultdict(float)
    for page in pages:
        for style, weight in _iter_style_weights(page):
            size = round(style.size * 2) / 2
            size_weights[size] += weight
            font_weights[size, style.bold, style.italic, style.font] += (
                EMPHASIS_WEIGHT_RATIO * weight if style.bold or style.italic else weight
            )
    if not size_weights:
        return DEFAULT_STYLE
    min_weight = MIN_WEIGHT_RATIO * max(size_weights.values())
    body_size = max(size for size, weight in size_weights.items() if weight >= min_weight)
    return Style(*max((font for font in font_weights if font[0] == body_size), key=font_weights.__getitem__))


def _iter_style_weights(page: Page) -> Iterator[tuple[Style, float]]:
    """Yield the style and the weight of each block of `page`, except its titles."""
    display_weights = []
    for block in page.blocks:
        if not (style := block.style):
            continue
        text = block.text
        if block.kind not in ("paragraph", "list") or is_caption(text):
            yield style, TABLE_WEIGHT * len(text)
        elif block.kind == "list" or has_sentences(block):
            yield style, PROSE_WEIGHT * len(text)
        elif style.size < MIN_DISPLAY_SIZE:
            yield style, LABEL_WEIGHT * len(text)
        else:
            display_weights.append((style, LABEL_WEIGHT * len(text)))
    if len(display_weights) > MAX_DISPLAY_BLOCKS:  # A slide has short lines of body text in a large font.
        max_size = max(style.size for style, _ in display_weights)
        smaller_weights = [(style, weight) for style, weight in display_weights if style.size < max_size]
        yield from smaller_weights or display_weights
