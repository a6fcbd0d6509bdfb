"""The tokenizer of full-text search. Every backend uses it."""

import re
import unicodedata
from operator import add

from docweir.text.scripts import HAN, HANGUL

# A run of Thai, Lao, Myanmar, Khmer, kana, Han or Hangul letters, in which spaces do not delimit words.
# The kana and supplementary ranges are narrower than those of `scripts`; changing them changes the stored terms.
_UNSPACED_RUN = re.compile(
    f"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3007\u3041-\u30fa\u30fc-\u30ff{HAN}{HANGUL}\U00020000-\U000323af]+"
)
_LETTER_WITH_MARKS = re.compile(r".\W*")  # inside a term, only a combining mark matches \W
# The vowel points of Hebrew and Arabic, which writers usually omit, the dot of a folded İ, and variation selectors.
_OPTIONAL_MARK = re.compile("[\u0307\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_LETTERS_OR_DIGITS = re.compile(r"[a-z]+|[0-9]+")
# English words that only give a question its form. Rare in documents, "what" and "does" would outweigh its subject.
_FUNCTION_WORD = re.compile(
    "a|an|the|this|that|these|those|it|its|they|their|them|there|i|we|you|my|our|your"
    "|am|is|are|was|were|be|been|do|does|did|has|have|had|can|could|should|would|will|shall"
    "|what|which|who|whom|whose|when|where|why|how"
    "|and|or|but|if|then|as|at|by|for|from|in|into|of|on|to|with|about|such"
)


class _TermCharacters(dict[int, str]):
    """A table for `str.translate` that keeps the characters of terms, and replaces the others with a space."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character) in ("Mn", "Mc"):
            self[code] = "" if _OPTIONAL_MARK.match(character) else character
        else:
            self[code] = character if character.isalnum() else " "
        return self[code]


_TERM_CHARACTERS = _TermCharacters()


def tokenize_text(text: str) -> str:
    """Return the case-folded terms, separated by spaces. No punctuation remains for a backend to parse as syntax."""
    terms = text.casefold().translate(_TERM_CHARACTERS)
    return terms if terms.isascii() else _UNSPACED_RUN.sub(_expand_to_ngrams, terms)


def tokenize_query(text: str) -> list[str]:
    """Return the distinct terms of a query. Function words count only if they are in capitals, as IT, or alone."""
    terms = list(dict.fromkeys(tokenize_text(text).split()))
    words = [] if text.isupper() else text.translate(_TERM_CHARACTERS).split()
    acronyms = {word.lower() for word in words if word.isupper() and len(word) > 1}
    return [term for term in terms if not _FUNCTION_WORD.fullmatch(term) or term in acronyms] or terms


def add_term_parts(terms: list[str]) -> list[str]:
    """Add the letters and the digits of each term that has both, so that `fy2024` matches `2024` in a file name."""
    mixed_terms = (term for term in terms if term.isascii() and not (term.isalpha() or term.isdigit()))
    return terms + [part for term in mixed_terms for part in _LETTERS_OR_DIGITS.findall(term)]


def _expand_to_ngrams(match: re.Match[str]) -> str:
    """Return the unigrams and bigrams. Bigrams match words without a dictionary, and unigrams one-character words."""
    letters = match[0] if match[0].isalnum() else _LETTER_WITH_MARKS.findall(match[0])
    return " ".join(["", *letters, *map(add, letters, letters[1:]), ""])
