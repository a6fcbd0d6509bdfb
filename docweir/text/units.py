"""The statement of the unit in which a table gives its amounts."""

import re

MAX_UNIT_LINE_CHARS = 160

# Matches the unit in "单位：千元", "Unit: kg", "($ in millions)", "(Millions, except ratios)", "(€m)" or "RMB'000".
find_unit = re.compile(
    r"(?i)[单單]位\s*[:：为為]|\bunits?\s*:|\bin (?:thousand|[mb]illion)s\b|\((?:\W{1,2})?(?:thousand|[mb]illion)s\b"
    r"|\([$€£¥] ?(?:[km]|[mb]n|000s?)\)|[a-z$€£]['’]000\b"
).search


def is_unit_line(text: str) -> bool:
    """Return True if `text` only states a unit: it is in parentheses, or the unit is in its first words."""
    if len(text) > MAX_UNIT_LINE_CHARS or not (match := find_unit(text)):
        return False
    return text[0] in "(（" or match.start() <= len("U.S. dollars ")
