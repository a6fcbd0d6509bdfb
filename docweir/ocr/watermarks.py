"""Watermarks of recognised pages: their removal records, and the web address that a download site stamps on a scan."""

import re
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from docweir.document import Removal
from docweir.document.hidden import WATERMARK_RULE
from docweir.document.recognised import RecognisedLine, RecognisedPage
from docweir.ocr.layout_lines import estimate_body_font_size

MIN_WATERMARK_SIZE_RATIO = 1.5  # to the size of the page's text
# An address in a normal size must be at one position on this many pages, and on most pages.
MIN_STAMPED_PAGES = 3
POSITION_TOLERANCE = 0.03  # of the page's height; sheets shift in a scanner
MARGIN_RATIO = 0.1  # of the page's height; an address in a margin is a header or a footer
# "www.example.org" or "https://example.org/a", with at most a site's name before or after it.
_WEB_ADDRESS = re.compile(r"(?:[^\x00-\x7f]{1,12}\W?)?(?:https?://|www\.)[!-~]{4,60}(?:[^\x00-\x7f]{1,12})?", re.I)


def is_web_address(text: str) -> bool:
    """Return True if `text` is a web address, alone or with a Chinese site name, and not a sentence that has one."""
    words = text.split()
    is_sentence = sum(word.isascii() and word.isalpha() for word in words) > 1 or text.endswith(("。", "，", "；"))
    return not is_sentence and bool(_WEB_ADDRESS.fullmatch("".join(words)))


def list_watermark_removals(page: RecognisedPage, page_number: int | None) -> list[Removal]:
    """Return one removal for each distinct text of the page's watermarks."""
    return [Removal(WATERMARK_RULE, text, page_number) for text in dict.fromkeys(page.watermarks)]


def separate_stamped_addresses(pages: Mapping[int, RecognisedPage]) -> dict[int, RecognisedPage]:
    """Move each web address that is stamped on several pages from the pages' `lines` to their `watermarks`."""
    addresses = [(number, line) for number, page in pages.items() for line in page.lines if is_web_address(line.text)]
    page_counts = Counter(text for _, text in {(number, line.text) for number, line in addresses})
    position_counts = Counter(
        (line.text, _quantize_position(line, pages[number]) + offset)
        for number, line in addresses
        for offset in (-1, 0, 1)
    )
    min_position_count = max(MIN_STAMPED_PAGES, len(pages) // 2 + 1)
    result = dict(pages)
    for number in {number for number, line in addresses if page_counts[line.text] > 1}:
        page = pages[number]
        min_size = MIN_WATERMARK_SIZE_RATIO * estimate_body_font_size(page.lines)
        lines, watermarks = [], list(page.watermarks)
        for line in page.lines:
            if page_counts[line.text] > 1 and (
                estimate_body_font_size([line]) > min_size
                or (
                    MARGIN_RATIO < _measure_position(line, page) < 1 - MARGIN_RATIO
                    and position_counts[line.text, _quantize_position(line, page)] >= min_position_count
                )
            ):
                watermarks.append(line.text)
            else:
                lines.append(line)
        result[number] = replace(page, lines=lines, watermarks=watermarks)
    return result


def _quantize_position(line: RecognisedLine, page: RecognisedPage) -> int:
    return round(_measure_position(line, page) / POSITION_TOLERANCE)


def _measure_position(line: RecognisedLine, page: RecognisedPage) -> float:
    return line.box[1] / page.rotation.upright_size[1]
