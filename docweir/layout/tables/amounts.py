"""Amounts and periods in the cells of a table, and the signs that are typeset apart from their amounts."""

import re
from functools import lru_cache

from msgspec.structs import replace

from docweir.layout.lines import Row, TextLine, get_text
from docweir.layout.tables.cells import is_numeric
from docweir.text.affix_cells import AMOUNT_PREFIX, AMOUNT_SUFFIXES

MAX_SUFFIX_GAP_EM = 2.5  # A percent sign that is farther from a number is a value of its own column.
MAX_MARKER_GAP_EM = 1.5
MAX_MARKER_SIZE_RATIO = 0.85  # Of a footnote marker to its amount.
MAX_VALUE_CHARS = 40
CACHE_SIZE = 2048  # Each cell of a page is classified many times.
_CURRENCY_SIGNS = "$€£¥￥"

# Matches what `is_numeric` does not: "HK$12", "52K", "1.5x", "35 bps", "(4.2)% (1)", "$—", "—%" or "NM".
_QUANTITY = re.compile(
    r"[-–−+(]?(?:[A-Z]{0,2}[$€£¥￥] ?)?\(?(?:\d[\d,.]*|[-–—])\)? ?(?:[KMBkx×%]|bps?|pts?)?\)?"
    r"(?: ?\(\w\)| ?⁽.{1,5}⁾)?|N/?M|n/?m|n\.m\."
)
# Matches "2022", "2022 (1)", "2019–20", "2026-03-02" or "31, 2022". These name a column more often than they fill one.
_YEAR_OR_DATE = re.compile(r"(?:\d\d?, )?(?:19|20)\d\d(?:[-–/.]\d{1,4}){0,2}(?: ?\(\w\)| ?[^\d,.%)]{1,3})?")
# Matches the year in "June 28, 2031", "FY2031" or "2031年", or a phrase such as "Six Months Ended".
has_period = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)|(?i:\bended\b)").search
# Matches the part of "$5", "1,204" or "0.75" that a page number, an item number or a year does not have.
has_amount_format = re.compile(r"[$€£¥￥]|\d,\d{3}|\d\.\d+%|^[-−(]?\d+\.\d\d\)?$").search
# Matches one of several amounts in a line: "$ (1,204)", "12.5 %", "(35)" or "—". "1 204" may be one number.
_SEPARATE_AMOUNT = re.compile(
    r"(?:[$€£¥￥] *(?:\(?\d[\d,.]*\)?|[-–—])|[-−(]?\d+(?:,\d{3})*(?:,\d{3}|\.\d+)\)?|\(\d+\)|—)(?: ?%)?(?: +|$)"
)
_FOOTNOTE_MARKER = re.compile(r"\(\w\)|⁽.{1,5}⁾|[*†‡]{1,3}")
_SPACED_SIGN = re.compile(r"(?<=[$€£¥￥(]) +| +(?=[%)])")


@lru_cache(maxsize=CACHE_SIZE)
def is_value(text: str) -> bool:
    """Return True if `text` is a number with its signs, or a placeholder for one."""
    return len(text) <= MAX_VALUE_CHARS and bool(is_numeric(text) or _QUANTITY.fullmatch(text))


@lru_cache(maxsize=CACHE_SIZE)
def is_amount(text: str) -> bool:
    """Return True if `text` is a value other than a year, a date or a citation such as "[12]"."""
    return is_value(text) and text[0] != "[" and text[-1] not in ",]" and not _YEAR_OR_DATE.fullmatch(text)


def is_data_row(row: Row) -> bool:
    """Return True if amounts fill a third of the cells after the first, so that `row` is not part of a header."""
    return len(row) > 1 and 3 * sum(map(is_amount, map(get_text, row[1:]))) >= len(row) - 1


def has_periods(row: Row) -> bool:
    """Return True if several cells of `row` name a period, as in the header of a statement."""
    return len([cell for cell in row if has_period(cell.text)]) > 1


def has_formatted_amount(row: Row) -> bool:
    """Return True if `row` has an amount with a currency sign, a thousands separator or decimals."""
    return any(has_amount_format(cell.text) and is_amount(cell.text) for cell in row)


def normalize_amounts(row: Row) -> Row:
    """Return `row` with one line for each amount, which includes its currency sign, parentheses and percent sign."""
    result: Row = []
    for line in row:
        for part in _split_amounts(line) if " " in line.text and not line.text[0].isalpha() else (line,):
            if result and _is_same_amount(result[-1], part):
                previous = result.pop()
                digits = part if AMOUNT_PREFIX.fullmatch(previous.text) else previous
                is_marker = digits is previous and part.text not in AMOUNT_SUFFIXES
                text = f"{previous.text} {part.text}" if is_marker else previous.text + part.text
                right = previous.right if is_marker else part.right  # A marker hangs outside its column.
                result.append(replace(digits, text=text, left=previous.left, right=right))
            else:
                result.append(part)
    return result


def _is_same_amount(previous: TextLine, line: TextLine) -> bool:
    if line.text in AMOUNT_SUFFIXES:
        is_near = line.left - previous.right < MAX_SUFFIX_GAP_EM * line.size
        return is_near and previous.text[-1] != "%" and is_value(previous.text)
    if line.size < MAX_MARKER_SIZE_RATIO * previous.size and _FOOTNOTE_MARKER.fullmatch(line.text):
        return line.left - previous.right < MAX_MARKER_GAP_EM * previous.size
    return len(previous.text) < 5 and bool(AMOUNT_PREFIX.fullmatch(previous.text)) and is_value(line.text)


def _split_amounts(line: TextLine) -> list[TextLine]:
    """Split a line that narrow columns have merged: several amounts, or a cell and the next cell's currency sign."""
    text = line.text
    if text[-1] in _CURRENCY_SIGNS and text[-2] == " " and is_value(head := text[:-1].rstrip()):
        sign = replace(line, text=text[-1], left=line.right - 0.5 * line.size)
        return [*_split_amounts(replace(line, text=head, right=max(line.left, sign.left - 0.4 * line.size))), sign]
    matches = list(_SEPARATE_AMOUNT.finditer(text)) if _SEPARATE_AMOUNT.match(text) else []
    # In "0.52 (0.03)" the second number is the error of the first, and in "1.5 — 2.5" the end of a range.
    is_annotated = len(matches) > 1 and text[0] not in _CURRENCY_SIGNS and matches[1][0][0] in "(—"
    if len(matches) < 2 or is_annotated or sum(len(match[0]) for match in matches) < len(text):
        return [replace(line, text=_SPACED_SIGN.sub("", text)) if is_value(text) else line]
    char_width = (line.right - line.left) / len(text)
    return [
        replace(
            line,
            text=match[0].replace(" ", ""),
            left=line.left + match.start() * char_width,
            right=line.left + (match.start() + len(match[0].rstrip())) * char_width,
        )
        for match in matches
    ]
