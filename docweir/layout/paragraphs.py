"""Conversion of a column's rows to paragraphs, list items and code blocks.

A line is full if the first word of the next line would not have fitted on it, so that its line break is a wrap.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from docweir.document import Block, Style, markup
from docweir.layout.lines import Row, TextLine, compute_bounding_box, compute_mean_confidence, remove_letter_spacing
from docweir.layout.wrapping import (
    MAX_CJK_REMAINDER_EM,
    ends_sentence,
    ends_with_function_word,
    is_full_line,
    join_wrapped_lines,
    match_bullet,
    starts_item,
)
from docweir.text.hyphenation import EMPTY_VOCABULARY, Vocabulary
from docweir.text.numbering import is_contents_entry, parse_numbering
from docweir.text.page_numbers import is_page_line

MIN_INDENT_EM = 0.7
MAX_FIRST_LINE_INDENT_EM = 10.0  # More than the two tab stops of a contract's clause.
MIN_PARAGRAPH_GAP_EM = 0.3  # In addition to the usual gap between lines.
MAX_LINE_GAP_EM = 1.6
MAX_RAGGED_EDGE_EM = 5.0  # How far from the margin a full line of unjustified text may end.
FONT_SIZE_TOLERANCE = 0.08  # A ratio of the font size.
FONT_SIZE_TOLERANCE_OCR = 0.13  # OCR only estimates the font size.
MAX_EMPHASIS_SIZE_CHANGE = 0.18  # A ratio of the font size. A greater change never occurs inside a sentence.
MAX_FULL_LINE_GAP_EM = 2.0  # How far from the margin a full line of justified text may end.
MIN_LINE_GAP_EM, DEFAULT_LINE_GAP_EM = 0.15, 0.6  # The default, for a column without full lines, allows 1.5 spacing.
MAX_SAMPLED_LINE_GAP_EM = 4.0  # The usual gap is measured below lines that end this near to the margin,
MAX_SAMPLED_SIZE_CHANGE = 0.25  # and whose next line has about the same font size.
MIN_TEXT_WIDTH_RATIO = 0.45  # Of the page width. Narrower text on its own does not show where the margin is.
DEFAULT_MARGIN_RATIO = 0.85  # The right margin of an ordinary page, as a ratio of its width.
MIN_PASSAGE_WIDTH_EM = 18.0  # The lines of an address or a list are shorter than those of a quotation.
MIN_PASSAGE_FULL_RATIO = 0.4  # Of its lines, for a passage to have a margin of its own.
MIN_PROSE_WIDTH_EM = 12.0  # A shorter line before one in lower case is an entry of a list.
MIN_CENTERED_INDENT_EM = 2.5  # A first-line indent is at most 2 em.
MAX_CENTERED_ASYMMETRY_EM = 1.5
MAX_EXACT_ASYMMETRY = 3.0  # Points. A line with an indent as small as a paragraph's must be centred exactly.
MIN_CJK_INDENT_EM = 1.5  # Chinese paragraphs are indented by 2 em.
MAX_CODE_GAP_EM = 3.0  # Code may have two blank lines in a row.
MIN_BLANK_LINE_DISTANCE = 1.7  # In line heights.
MIN_CODE_CHAR_WIDTH_EM = 0.3  # Guards against the boxes of a font that reports no widths.
MAX_CODE_INDENT_CHARS = 200
# Matches the page numbers that end an entry of an index, as in "sluice gate, 12, 40–42".
_has_page_reference = re.compile(r", \d{1,3}(?:[–-]\d{1,3})?$").search
# Matches the page number at the right margin of a table of contents, as in "Preface  vii".
_ends_with_page_number = re.compile(r"  (?:\d{1,4}|[ivxl]{1,6})$").search
# Matches "https://example.org/a" or "{ada, bob}@example.org", which are often monospaced but are not code.
_URL_OR_EMAIL = re.compile(r"\w*://\S*$|[\w.,{} ∗*-]+@[\w-]+\.\w")


class ColumnMetrics(Struct, frozen=True, gc=False):
    """The margins of a column, and the usual gap between the lines of its paragraphs."""

    left: float
    right: float
    line_gap_em: float


def measure_column(lines: Sequence[TextLine], page_width: float | None) -> ColumnMetrics:
    """Estimate the metrics of a column from its lines. `page_width` is None if there is other text beside it."""
    font_size = lines[len(lines) // 2].size
    lefts, rights = sorted([line.left for line in lines]), sorted([line.right for line in lines])
    outlier_count = min(2, len(lines) // 8)  # A running header or an overfull line may extend into the margin.
    left, right = lefts[outlier_count], rights[-1 - outlier_count]
    if page_width and (
        len(lines) < 3
        or right - left < MIN_TEXT_WIDTH_RATIO * page_width
        or right - rights[-3 - outlier_count] > MAX_FULL_LINE_GAP_EM * font_size
    ):
        # Too few lines reach the right margin, so it is derived from the page width.
        right = max(rights[-1], min(page_width - left, DEFAULT_MARGIN_RATIO * page_width))
    gaps = sorted(
        (below.top - above.bottom) / above.size
        for above, below in pairwise(lines)
        if right - above.right < MAX_SAMPLED_LINE_GAP_EM * above.size
        and abs(above.size - below.size) < MAX_SAMPLED_SIZE_CHANGE * font_size
    )
    return ColumnMetrics(
        left, right, min(gaps[len(gaps) // 2 - (len(gaps) == 2)], MAX_LINE_GAP_EM) if gaps else DEFAULT_LINE_GAP_EM
    )


def build_text_blocks(
    rows: Sequence[Row], lines: Sequence[TextLine], metrics: ColumnMetrics, vocabulary: Vocabulary
) -> Iterator[Block]:
    """Yield the paragraphs, list items and code blocks of `rows`. `lines` has each row merged into one line."""
    for line, below in pairwise(lines):
        if below.monospaced and line.text.isdecimal() and below.text.startswith(str(int(line.text[:9]) + 1)):
            line.monospaced = True  # It is the line number of an empty line of code.
    usual_gap = max(metrics.line_gap_em, MIN_LINE_GAP_EM)
    breaks = [
        index
        for index in range(1, len(lines))
        if _is_visual_break(lines[index - 1], lines[index], usual_gap, metrics.right)
    ]
    for start, end in pairwise([0, *breaks, len(lines)]):
        passage = lines[start:end]
        if passage[0].monospaced and _is_code(passage):
            yield _build_code_block(rows[start:end])
        elif len(passage) == 1:
            yield build_paragraph_block(passage, metrics)
        else:
            yield from _split_paragraphs(passage, metrics, vocabulary)


def _is_code(lines: Sequence[TextLine]) -> bool:
    return all(line.monospaced for line in lines) and not (len(lines) == 1 and _URL_OR_EMAIL.match(lines[0].text))


def _is_visual_break(above: TextLine, below: TextLine, usual_gap: float, margin: float) -> bool:
    """Return True if white space or a change of font separates two consecutive lines."""
    gap = (below.top - above.bottom) / above.size
    if above.monospaced and below.monospaced:
        return gap > MAX_CODE_GAP_EM
    if above.level != below.level:
        return True
    is_ocr = above.confidence is not None
    if gap > usual_gap + (2 * MIN_PARAGRAPH_GAP_EM if is_ocr else MIN_PARAGRAPH_GAP_EM):
        # The lines of a heading are further apart than those of body text.
        is_heading = (above.level or (above.bold and below.bold)) and above.size == below.size and gap < MAX_LINE_GAP_EM
        return not (is_heading and is_full_line(above, below.text, margin) and not parse_numbering(below.text))
    size_change = abs(above.size - below.size)
    is_resized = size_change > (FONT_SIZE_TOLERANCE_OCR if is_ocr else FONT_SIZE_TOLERANCE) * above.size
    if not is_resized and above.bold == below.bold and above.monospaced == below.monospaced:
        return False
    # Emphasis, or a word in another font, can fill a line in the middle of a sentence.
    return bool(
        margin - above.right >= MAX_FULL_LINE_GAP_EM * above.size
        or size_change >= MAX_EMPHASIS_SIZE_CHANGE * above.size
        or ends_sentence(above.text[-3:].replace("ww.", ""))  # The dot of "www." does not end a sentence.
        or parse_numbering(above.text)
        or parse_numbering(below.text)
        or is_page_line(below.text)
    )


def _split_paragraphs(lines: Sequence[TextLine], column: ColumnMetrics, vocabulary: Vocabulary) -> list[Block]:
    """Return the paragraphs of a passage that has no visual break."""
    passage = _measure_passage(lines, column)
    starts = [0]
    for index in range(1, len(lines)):
        if _starts_paragraph(lines[index - 1], lines[index], index - starts[-1] == 1, passage.right, column):
            starts.append(index)
    return [
        build_paragraph_block(lines[start:end], passage, vocabulary) for start, end in pairwise([*starts, len(lines)])
    ]


def _measure_passage(lines: Sequence[TextLine], column: ColumnMetrics) -> ColumnMetrics:
    """Return `column`, with a narrower right margin if `lines` have one, as an abstract or a quotation does."""
    left, _, right, _ = compute_bounding_box(lines)
    if right >= column.right or right - left <= MIN_PASSAGE_WIDTH_EM * lines[0].size:
        return column
    full_count = len([line for line in lines if right - line.right < MAX_FULL_LINE_GAP_EM * line.size])
    has_margin = full_count >= max(2, MIN_PASSAGE_FULL_RATIO * len(lines))
    return ColumnMetrics(column.left, right, column.line_gap_em) if has_margin else column


def _starts_paragraph(
    above: TextLine, line: TextLine, is_second_line: bool, margin: float, column: ColumnMetrics
) -> bool:
    """Return True if `line` starts a paragraph. `is_second_line` is True if `above` started one."""
    if starts_item(above.text, line.text) or _is_below_centered_title(above, line):
        return True
    if above.text[-1].isdigit() and (
        is_contents_entry(above.text) or (_has_page_reference(above.text) and _has_page_reference(line.text))
    ):
        return True
    if line.level:
        return False
    if _is_right_aligned(above, line, column) or ("  " in above.text and _ends_with_page_number(above.text)):
        return True
    if not is_full_line(above, line.text, margin):
        above_width = above.right - above.left
        if line.text[0].islower() and line.text.isascii():
            is_prose = above_width > MIN_PROSE_WIDTH_EM * above.size and " " in above.text
            return not is_prose or bool(ends_sentence(above.text[-3:]))
        if margin - above.right < MAX_RAGGED_EDGE_EM * above.size and _is_mid_sentence(above.text, line.text):
            return False
        is_long = above_width > (margin - column.left) / 2
        return not (is_long and _is_centered(above, column) and _is_centered(line, column))
    indent = (line.left - above.left) / line.size
    if indent > MIN_INDENT_EM:
        is_hanging = is_second_line and (not ends_sentence(above.text[-3:]) or starts_item(".", above.text))
        is_centered = (
            abs(line.left + line.right - above.left - above.right) < line.size and indent > MIN_CENTERED_INDENT_EM
        )
        return not (is_hanging or is_centered or line.text[0].islower())
    if indent < -MIN_INDENT_EM:  # It may be the next entry of a list with hanging indents.
        return not is_second_line and bool(ends_sentence(above.text[-3:]))
    # It may be the second of two consecutive first lines, both indented.
    return is_second_line and line.left - column.left > MIN_CJK_INDENT_EM * line.size and above.text[-1] in "。；：！？"


def _is_below_centered_title(above: TextLine, line: TextLine) -> bool:
    """Return True if `line` starts a sentence far to the left of a line in capitals, which may end near the margin."""
    is_outdented = above.left - line.left > MAX_FIRST_LINE_INDENT_EM * line.size
    return is_outdented and above.text.isupper() and line.text[0].isupper() and not line.text.isupper()


def _is_mid_sentence(text: str, next_text: str) -> bool:
    """Return True if `text` ends with a function word, or with any word before an amount, a bracket or a quote."""
    return bool(ends_with_function_word(text[-10:])) or (text[-1].islower() and next_text[0] in '$€£(“"')


def _is_right_aligned(above: TextLine, line: TextLine, column: ColumnMetrics) -> bool:
    """Return True if `above` reaches the margin because it is aligned there, as a date or a signature is."""
    return (
        above.left > (column.left + column.right) / 2
        and abs(line.left - above.left) > MIN_INDENT_EM * line.size
        and not line.text[0].islower()
    )


def _is_centered(line: TextLine, metrics: ColumnMetrics) -> bool:
    left_gap = line.left - metrics.left
    asymmetry = abs(left_gap - (metrics.right - line.right))
    if left_gap > MIN_CENTERED_INDENT_EM * line.size:
        return asymmetry < MAX_CENTERED_ASYMMETRY_EM * line.size
    return left_gap > line.size / 2 and asymmetry < MAX_EXACT_ASYMMETRY


def build_paragraph_block(
    lines: Sequence[TextLine], metrics: ColumnMetrics, vocabulary: Vocabulary = EMPTY_VOCABULARY
) -> Block:
    """Join `lines` into a paragraph, or into a list item if they start with a bullet."""
    first, last = lines[0], lines[-1]
    texts = [remove_letter_spacing(line.text) for line in lines]
    text = join_wrapped_lines(texts, vocabulary) if len(texts) > 1 else texts[0]
    middle = lines[len(lines) // 2 - (len(lines) == 2)]
    style = Style(
        round(middle.size, 1),
        bold=first.bold and last.bold,
        italic=first.italic and last.italic,
        font=middle.font,
        row_count=len(lines),
        indented=first.left - (last.left if len(lines) > 1 else metrics.left) > MIN_INDENT_EM * first.size,
        centered=_is_centered(last, metrics),
        ends_at_margin=metrics.right - last.right
        < (MAX_RAGGED_EDGE_EM if last.text.isascii() else MAX_CJK_REMAINDER_EM) * last.size,
        rotated=first.rotated,
    )
    box, confidence = compute_bounding_box(lines), compute_mean_confidence(lines)
    if (bullet := match_bullet(text)) and bullet.end() < len(text) and not first.level:
        return Block("list", f"- {text[bullet.end() :]}", box=box, style=style, confidence=confidence)
    text = markup.paragraph(text) if text[0] in "#`~" else text
    return Block("paragraph", text, first.level, box, style, confidence=confidence)


def _build_code_block(rows: Sequence[Row]) -> Block:
    """Build a code block, and reconstruct its indents and blank lines from the positions of the text."""
    lines = [line for row in rows for line in row]
    box = compute_bounding_box(lines)
    longest = max(lines, key=lambda line: len(line.text) * line.text.isascii())
    char_width = max((longest.right - longest.left) / len(longest.text), MIN_CODE_CHAR_WIDTH_EM * longest.size)
    row_distances = [below[0].bottom - above[0].bottom for above, below in pairwise(rows)]
    line_height = max(min(row_distances, default=0), longest.size)
    texts = []
    for row, distance in zip(rows, [0, *row_distances], strict=True):
        text, previous_right = "\n" if distance > MIN_BLANK_LINE_DISTANCE * line_height else "", box[0]
        for line in row:
            text += " " * min(round((line.left - previous_right) / char_width), MAX_CODE_INDENT_CHARS) + line.text
            previous_right = line.right
        texts.append(text)
    return Block(
        "code",
        markup.format_code_block("\n".join(texts)),
        box=box,
        style=Style(round(longest.size, 1), row_count=len(rows)),
    )
