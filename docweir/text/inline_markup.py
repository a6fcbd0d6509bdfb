"""Markdown for superscripts, subscripts, strikethrough, inline code and links."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Literal
from urllib.parse import quote

Effect = Literal["", "superscript", "subscript", "strikethrough", "code"]
Run = tuple[str, Effect]

# For superscript and subscript: the operator, as in x^y, and the characters that have a Unicode form.
_SCRIPT_FORMS = {
    "superscript": ("^", dict(zip("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", strict=True))),
    "subscript": ("_", dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))),
}
# Text that is superscript only by convention, and means the same on the baseline: the st of 1st, [12], ®, TM.
_CONVENTIONAL_SUPERSCRIPT = re.compile(r"st|nd|rd|th|ST|ND|RD|TH|TM|SM|[\[［〔【].*|\W+|[^\x00-\x7f]+")
_PARENTHESIZED = re.compile(r"\([^()]*\)")  # the footnote mark (a)
_URL_DELIMITER = re.compile(r"[\s()]")  # These would end the address of a Markdown link.


def join_runs(runs: Iterable[Run]) -> str:
    """Concatenate `runs`. Adjacent runs with one effect are formatted together, since editors split words into runs."""
    groups = groupby(runs, itemgetter(1))
    return "".join([apply_effect("".join([text for text, _ in group]), effect) for effect, group in groups])


def apply_effect(text: str, effect: Effect) -> str:
    """Return `text` with the markup for `effect`. Leading and trailing whitespace stays outside the markup."""
    if not effect or not (content := text.strip()):
        return text
    if effect == "strikethrough":
        formatted = f"~~{content}~~"
    elif effect == "code":
        formatted = f"`` {content} ``" if "`" in content else f"`{content}`"
    else:
        operator, unicode_forms = _SCRIPT_FORMS[effect]
        if all(character in unicode_forms for character in content):
            formatted = "".join([unicode_forms[character] for character in content])
        elif _CONVENTIONAL_SUPERSCRIPT.fullmatch(content):
            return text
        else:
            is_one_term = len(content) == 1 or _PARENTHESIZED.fullmatch(content)
            formatted = f"{operator}{content}" if is_one_term else f"{operator}({content})"
    return text.replace(content, formatted, 1)


def format_link(text: str, url: str) -> str:
    """Return `text` as a Markdown link if `url` is an HTTP URL. Other targets are meaningless outside the file."""
    label = text.strip()
    if not label or not url.startswith(("http://", "https://")) or label in url or "\n" in label:
        return text
    url = _URL_DELIMITER.sub(lambda match: quote(match[0]), url)
    return text.replace(label, f"[{label}]({url})", 1)
