"""Dehyphenation: whether a hyphen at the end of a line belongs to the text or only splits a word.

Page layout (PDF and OCR) and cleaning (Markdown and plain text) both use this rule.
"""

import re
from enum import Enum, auto
from functools import cached_property

from docweir.text.scripts import CJK

MAX_UNINDEXED_CHARS = 10_000  # A page has few lookups, so searching its text is faster than indexing it.

_LETTER = rf"[^\W\d_{CJK}]"
_WORD = re.compile(f"{_LETTER}+")
# Matches "state-of", "of-the" and "the-art" in "state-of-the-art".
_WORD_PAIR = re.compile(f"(?<!{_LETTER})(?=({_LETTER}++-{_LETTER}++))")

# The following patterns decide when the vocabulary has neither spelling.
# These usually start a compound, as in "well-built", unless a suffix follows, as in "low-est".
_COMPOUND_HEAD = re.compile(
    "all|cross|four|full|half|high|large|long|low|non|open|real|self|short|small|state|third|three|twenty|two|well"
)
_SUFFIX = re.compile("e[rdn]|est|ings?|ly|ness|ments?|ful|less|teen|th|it(?:y|ies)|i[sz][a-z]+|ish|light[a-z]*")
# These usually end a compound, as in "evidence-based", unless a prefix precedes, as in "un-known".
_COMPOUND_TAIL = re.compile(
    "based|driven|free|friendly|known|level|only|oriented|owned|party|related|scale|specific|term|users?"
)
_PREFIX = re.compile("un|re|de|up|down|sub|inter|counter|(?:un)?cor|gr[ae]y")
# Matches the rest of "up- and downstream" or "two- to three-year". "to" and "nor" also end words: "in-to", "mi-nor".
_COORDINATED_TERM = re.compile(r"(?:and|or|und|oder)(?:[\s/]|$)|(?:to|nor) \w+-")


class HyphenKind(Enum):
    """The function of a hyphen at the end of a line."""

    SYLLABLE = auto()  # "em-" + "bankment" is "embankment".
    COMPOUND = auto()  # "well-" + "built" is "well-built".
    SUSPENDED = auto()  # "pre-" + "and post-war" is "pre- and post-war".


class Vocabulary:
    """The spellings that occur in a text, case-folded. A long text is indexed on the first lookup."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _folded_text(self) -> str:
        return self._text.casefold()

    @cached_property
    def _spellings(self) -> frozenset[str]:
        return _extract_spellings(set(self._folded_text.split()))

    def __contains__(self, word: str) -> bool:
        if len(self._text) > MAX_UNINDEXED_CHARS:
            return word in self._spellings
        text = self._folded_text
        return word in text and word in _extract_spellings({token for token in text.split() if word in token})


def _extract_spellings(tokens: set[str]) -> frozenset[str]:
    hyphenated = " ".join([token for token in tokens if "-" in token])
    return frozenset(_WORD.findall(" ".join(tokens)) + _WORD_PAIR.findall(hyphenated))


EMPTY_VOCABULARY = Vocabulary("")


def classify_hyphen(before: str, after: str, vocabulary: Vocabulary) -> HyphenKind:
    """Classify the hyphen between the line `before`, which excludes it, and the line `after`.

    The spelling in `vocabulary` takes precedence over capitalization and over the lists of common compounds.
    """
    first_part = before.rpartition(" ")[2].lstrip("\t([“‘\"'*_")
    second_part = match[0] if (match := _WORD.match(after)) else ""
    head, tail = first_part.casefold(), second_part.casefold()
    # A syllable has at least two letters, and a word does not change case at a line break: "x-ray", "Anglo-Dutch".
    can_be_one_word = (
        len(head) > 1
        and len(tail) > 1
        and head.isalpha()
        and (second_part.isupper() if first_part[-1].isupper() else second_part[0].islower())
    )
    if can_be_one_word and (f"{head}-{tail}" in vocabulary or f"{head}-{tail}s" in vocabulary):
        return HyphenKind.COMPOUND
    if can_be_one_word and head + tail in vocabulary:
        return HyphenKind.SYLLABLE
    if _COORDINATED_TERM.match(after) and "-" not in head:
        return HyphenKind.SUSPENDED
    # Capitals keep the hyphen, as in "TCP-IP" or "PER-SHARE": that loses nothing, while joining can invent a word.
    is_compound = second_part.isupper() or after.startswith("-", len(second_part)) or _is_common_compound(head, tail)
    return HyphenKind.SYLLABLE if can_be_one_word and not is_compound else HyphenKind.COMPOUND


def _is_common_compound(head: str, tail: str) -> bool:
    if _COMPOUND_TAIL.fullmatch(tail):
        return not _PREFIX.fullmatch(head)
    return bool(_COMPOUND_HEAD.fullmatch(head)) and not _SUFFIX.fullmatch(tail)
