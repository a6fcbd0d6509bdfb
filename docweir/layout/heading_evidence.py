"""The decision whether one paragraph is a heading, from its emphasis, its wording and its position.

The less emphasis a paragraph has, the more its wording and position must agree:

- strong: any wording that can be a heading, unless it is part of a passage in large type;
- clear: a phrase, with content below it;
- weak or none: a short phrase, directly above the sentences that it introduces.
"""

import re
from math import inf

from docweir.document import Style
from docweir.layout.emphasis import (
    CLEAR_EMPHASIS,
    STRONG_EMPHASIS,
    WEAK_EMPHASIS,
    has_sentences,
    measure_emphasis,
)
from docweir.layout.heading_context import (
    Candidate,
    continues_caption,
    introduces_prose,
    is_column_header,
    is_followed_by_content,
    is_list_item,
    is_part_of_passage,
    is_running_header,
    is_subtitle,
)
from docweir.layout.heading_text import (
    can_be_heading,
    ends_with_connective,
    is_form_field,
    is_heading_phrase,
    is_long_sentence,
    is_mostly_numbers,
    is_period,
    is_standard_title,
    is_title_case,
    remove_item_marker,
)
from docweir.text.numbering import (
    Numbering,
    is_contents_entry,
    is_contents_title,
    is_title_like,
    parse_numbered_heading,
    parse_numbering,
)

MIN_SIZE_RATIO = 0.78  # To the body's font size.
MAX_PLAIN_WORDS, MAX_PLAIN_TITLE_CASE_WORDS = 5, 10
MAX_SUBHEADING_ROWS, MAX_MINOR_ROWS = 3, 2
# The numbering styles of lists as well as of sections.
_LIST_NUMBERING_STYLES = ("1", "1.", "（1）")
# Matches the start of a sentence's second half or of an identifier, but not of "a) Scope", "iPhone" or "sql语法".
_LOWER_CASE_WORD = re.compile(r"[a-z]{2}[a-z/_-]*(?: [ -~]*)?$")


def is_heading(candidate: Candidate, body_style: Style) -> bool:
    """Return True if the file declares `candidate` a heading, or if its typography, wording and position mark it."""
    block, text = candidate.block, candidate.block.text
    if candidate.style.size < MIN_SIZE_RATIO * body_style.size and not block.level:
        return False
    emphasis = measure_emphasis(block, body_style)
    if block.level:  # Authors also apply heading styles to sentences and to the labels of charts.
        is_sentence = is_long_sentence(text) and (emphasis < STRONG_EMPHASIS or not text.isascii())
        is_accepted = not is_sentence and not is_mostly_numbers(text)
    elif is_contents_title(text):
        is_accepted = emphasis > 0 or any(is_contents_entry(entry.text) for entry in candidate.following[:1])
    elif is_period(text) and (candidate.style.centered or not introduces_prose(candidate, body_style)):
        is_accepted = False  # It is the subtitle of a table or of a cover.
    elif candidate.numbering and candidate.numbering.title:
        is_accepted = emphasis >= 0 and _is_numbered_heading(candidate, candidate.numbering, emphasis, body_style)
    elif emphasis >= STRONG_EMPHASIS:
        is_accepted = _is_display_heading(candidate, body_style)
    elif is_standard_title(text):
        is_accepted = True
    elif emphasis >= CLEAR_EMPHASIS:
        is_accepted = _is_subheading(candidate, body_style)
    else:
        is_accepted = emphasis >= 0 and _is_minor_heading(candidate, emphasis, body_style)
    if not is_accepted or is_contents_entry(text):
        return False
    return bool(block.level) or (
        can_be_heading(text) and not continues_caption(candidate) and not is_running_header(candidate, emphasis)
    )


def _is_numbered_heading(candidate: Candidate, numbering: Numbering, emphasis: int, body_style: Style) -> bool:
    text, title = candidate.block.text, numbering.title
    if "：" in title[:-1] and not (is_title_like(text) and _has_section_body(candidate)):
        return False
    if emphasis >= CLEAR_EMPHASIS or candidate.style.bold > body_style.bold:
        return not title[0].islower() or candidate.style.row_count == 1
    is_name = parse_numbered_heading(text.removesuffix(".") if is_title_case(title) else text)
    if candidate.style.row_count > MAX_MINOR_ROWS or not is_name:
        return False
    if emphasis < WEAK_EMPHASIS:
        return is_title_case(title) and not is_list_item(candidate) and introduces_prose(candidate, body_style)
    if numbering.style in _LIST_NUMBERING_STYLES and not text.isupper():
        return not is_list_item(candidate) and introduces_prose(candidate, body_style)
    return candidate.style.italic or not is_list_item(candidate)


def _has_section_body(candidate: Candidate) -> bool:
    """Return True unless the next block continues a numbering, as it does after a numbered field with its value."""
    return bool(candidate.following) and not (
        (numbering := parse_numbering(candidate.following[0].text)) and numbering.ordinal[-1] > 1
    )


def _is_display_heading(candidate: Candidate, body_style: Style) -> bool:
    """Return True unless text in large type is a field, a pull quote, part of a passage or a closing line."""
    text = candidate.block.text
    is_quotation = text[0] in '“"‘' and text[-1] in '”"’.' and not is_title_case(text[1:])
    if is_form_field(text) or is_quotation or is_part_of_passage(candidate):
        return False
    if text[-1] not in ":：" and (candidate.numbering or candidate.style.size >= candidate.page.max_font_size):
        return True  # It is a chapter's number, or the title of a slide or of a page that has only an image.
    if not candidate.following:  # An image may end the document.
        return bool(candidate.previous and has_sentences(candidate.previous)) and text[-1] not in ":："
    return is_followed_by_content(candidate, body_style)


def _is_subheading(candidate: Candidate, body_style: Style) -> bool:
    text = candidate.block.text
    return (
        candidate.style.row_count <= MAX_SUBHEADING_ROWS
        and not _LOWER_CASE_WORD.match(text)
        and is_heading_phrase(text)
        and not is_form_field(text)
        and not is_part_of_passage(candidate)
        and not is_subtitle(candidate)
        and not is_column_header(candidate)
        and is_followed_by_content(candidate, body_style)
    )


def _is_minor_heading(candidate: Candidate, emphasis: int, body_style: Style) -> bool:
    """Return True for a short phrase that only weak emphasis, or only white space, separates from the body text."""
    text, style = remove_item_marker(candidate.block.text), candidate.style
    if style.row_count > MAX_MINOR_ROWS or not (text[0].isupper() and (text[-1].isalnum() or text[-1] in "?)”")):
        return False
    if not (introduces_prose(candidate, body_style) and is_title_like(text)):
        return False
    if ends_with_connective(text[-6:]) or is_form_field(text) or is_column_header(candidate):
        return False
    next_style = candidate.following[0].style
    # The font of a block is that of its middle, so a wrapped line in "another font" may only have an emphasized word.
    has_other_font = style.row_count == 1 and not (next_style and style.font == next_style.font)
    has_own_font = style.bold or style.italic or text.isupper() or has_other_font
    return (emphasis >= WEAK_EMPHASIS and has_own_font) or _is_plain_heading(candidate, text)


def _is_plain_heading(candidate: Candidate, text: str) -> bool:
    """Return True for a few words without punctuation that do not continue the paragraph above them.

    Their underline or color, if any, is not known.
    """
    max_words = MAX_PLAIN_TITLE_CASE_WORDS if is_title_case(text) else MAX_PLAIN_WORDS
    if candidate.style.row_count > 1 or text.count(" ") >= max_words or not text[-1].isalpha():
        return False
    previous = candidate.previous if candidate.gap_above < inf else None
    starts_passage = not previous or previous.kind != "paragraph" or previous.text.endswith((".", ".”", ".)"))
    return starts_passage and "," not in text and ":" not in text
