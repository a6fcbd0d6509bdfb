"""Line wraps in positioned text: which line breaks are wraps, and what replaces them when the lines are joined."""

import re
from collections.abc import Sequence
from itertools import pairwise

from docweir.layout.lines import TextLine, starts_with_cjk
from docweir.text.hyphenation import EMPTY_VOCABULARY, HyphenKind, Vocabulary, classify_hyphen
from docweir.text.numbering import is_successor, parse_numbering
from docweir.text.scripts import CJK, HAN

MAX_CJK_REMAINDER_EM = 2.1  # A Chinese character wraps together with the punctuation after it, which takes 2 em.
# The estimated width of a word with the space before it.
WORD_MARGIN_EM, CHAR_WIDTH_EM = 1.2, 0.55

# Matches "• " or "- ", but not the minus sign of "- 5".
match_bullet = re.compile(r"[•●○◦▪■◆◇►▶➢➤❖·‣⁃∙]\s*|[-–*]\s+(?=\D)").match
# Matches sentence punctuation at the end of a text, with up to two closing quotes or brackets.
ends_sentence = re.compile(r"[.!?:;。！？：；][\"'”’)）」』]{0,2}$").search
# Matches a last word that cannot end a sentence or a heading. The "and" of "; and" ends an item, so it is not one.
ends_with_function_word = re.compile(r"(?<![;,])[ ][(]?(?:a|an|the|of|to|in|by|for|with|from|and|or|its|our)$").search
# Matches "[12] ", "①", "a) ", "（b）", "(iv) " or a checkbox.
_ITEM_MARKER = re.compile(r"\[\d{1,3}\]\s|[①-⒛]|\(?[a-z][.)]\s|[(（][a-z][)）]|\([ivx]{1,4}\)\s|[□☐☑☒√✓✔]")
# Matches an abbreviation that precedes a number, such as "Fig." or "pp.".
_ABBREVIATION = re.compile(r"\b(?:Eqs?|Figs?|Tab|Sect?|Refs?|No|pp?|[Vv]ol|al)\.$")
_HAN_DIGITS = "一二三四五六七八九十"
_FIELD_LABEL = re.compile(rf"[{HAN} ]{{2,8}}：")  # Matches "联系人：".
_UNBREAKABLE_WORD = re.compile(rf"[^\s{CJK}]*")  # Chinese can wrap after any character.
# Matches a URL that is wrapped after a delimiter, such as "https://example.org/".
_INCOMPLETE_URL = re.compile(r"(?:://|www\.)\S*[/\-_=?&]$|https?:$")


def starts_item(previous_text: str, text: str) -> bool:
    """Return True if `text` starts with a bullet, a field label or an item number, rather than a wrapped amount."""
    previous_text, text = previous_text.strip("~") or previous_text, text.removeprefix("~~")  # It may be struck.
    if match_bullet(text) or ("：" in previous_text and _FIELD_LABEL.match(text) and _FIELD_LABEL.match(previous_text)):
        return True
    if marker := _ITEM_MARKER.match(text):
        # In the middle of a sentence, "[3] shows" is a citation and "(a) the" is an inline enumeration.
        is_mid_sentence = previous_text[-1].isalpha() or previous_text[-1] == ","
        is_inline = is_mid_sentence and text[0] in "[(" and text[marker.end() :][:1].islower()
        return not is_inline or bool(_ITEM_MARKER.match(previous_text))
    if not (numbering := parse_numbering(text)):
        return False
    # After one of these characters, a Chinese number is part of a citation such as "第一、二条".
    if (
        numbering.style in ("一、", "（一）")
        and numbering.title
        and previous_text[-1] not in "第、和或及至见" + _HAN_DIGITS
    ):
        return text[1] != "、" or numbering.title[0] not in _HAN_DIGITS
    is_amount = numbering.style == "1" and numbering.title[:1].islower()  # As in "50 businesses".
    if ends_sentence(previous_text[-3:]) and not _ABBREVIATION.search(previous_text[-6:]):
        return not is_amount
    previous = parse_numbering(previous_text)
    return bool(
        previous and ((previous.style == numbering.style and not is_amount) or is_successor(previous, numbering))
    )


def is_full_line(line: TextLine, next_text: str, margin: float) -> bool:
    """Return True if the first word of `next_text` would not have fitted between `line` and `margin`."""
    remaining_em = (margin - line.right) / line.size
    if remaining_em < MAX_CJK_REMAINDER_EM:
        return True
    first_word = _UNBREAKABLE_WORD.match(next_text, 0, 60)
    return remaining_em < WORD_MARGIN_EM + CHAR_WIDTH_EM * (first_word.end() if first_word else 0)


def resolve_line_break(before: str, after: str, vocabulary: Vocabulary = EMPTY_VOCABULARY) -> tuple[str, str]:
    """Return `before`, without a hyphen that only splits a word, and the separator between it and `after`."""
    last_char = before[-1]
    if last_char == "\xad":  # A soft hyphen.
        return before[:-1], ""
    if last_char in "-‐‑" and before[-2:-1].isalnum():
        kind = classify_hyphen(before[:-1], after, vocabulary)
        return before[:-1] if kind is HyphenKind.SYLLABLE else before, " " if kind is HyphenKind.SUSPENDED else ""
    if last_char > "\x7f" or after[0] > "\x7f":
        if starts_with_cjk(last_char) or starts_with_cjk(after) or starts_with_cjk(before[-2:]) or last_char == "—":
            return before, ""
    elif last_char in "/_=?&:" and _INCOMPLETE_URL.search(before[-200:]):
        return before, ""
    return before, " "


def join_wrapped_lines(texts: Sequence[str], vocabulary: Vocabulary = EMPTY_VOCABULARY) -> str:
    """Join the lines of a paragraph. `vocabulary` shows how the page spells the words that a hyphen splits."""
    wrapped = ["".join(resolve_line_break(before, after, vocabulary)) for before, after in pairwise(texts)]
    return "".join(wrapped) + texts[-1]
