"""The written forms of page numbers.

Page layout (PDF and OCR) and cleaning (Markdown and plain text) both use these patterns. Layout knows that a line is at
the edge of a page, so it also accepts forms that are ambiguous in plain text, such as "[3]" and "p. 3".

The string constants are fragments for larger patterns. None matches a newline, and all are valid with `re.VERBOSE`.
"""

import re

MAX_PAGE_LINE_CHARS = 39

_SPACES = r"[^\S\n]*"
_LABEL = "(?i:page|seite|página)"
_OF_TOTAL = rf"{_SPACES}(?i:of|von|de|sur|/){_SPACES}\d+"  # " of 10"
_CHINESE_PAGE = rf"第{_SPACES}[\d一二三四五六七八九十百]+{_SPACES}[页頁]"  # "第 3 页"
_CHINESE_SEPARATOR = r"(?:[^\S\n]|[,，/／(（])*"
_NUMERAL = r"\d{1,5}|[ivxlc]{1,7}|[IVXLC]{1,7}"

# "共 10 页"
CHINESE_PAGE_TOTAL = rf"[共总]{_SPACES}\d+{_SPACES}[页頁]"
# "第 3 页 共 10 页", "共10页，第3页", "第 3/10 页", "Page 3 of 10" or "Seite 3 von 10"
PAGE_OF_PAGES = (
    rf"{_CHINESE_PAGE}{_CHINESE_SEPARATOR}{CHINESE_PAGE_TOTAL}[)）]?"
    rf"|{CHINESE_PAGE_TOTAL}{_CHINESE_SEPARATOR}{_CHINESE_PAGE}"
    rf"|第{_SPACES}\d+{_SPACES}/{_SPACES}\d+{_SPACES}[页頁]"
    rf"|{_LABEL}{_SPACES}\d+{_OF_TOTAL}"
)
# "第 3 页" or "Page 3"
LABELLED_NUMBER = rf"(?:第[ ]*(?=\d+[ ]*[页頁])|{_LABEL}[ ]+)(?P<labelled>\d{{1,4}})(?:[ ]*[页頁])?"
# "- 3 -"
DASHED_NUMBER = r"[-–—－][ ]*(?P<dashed>[1-9]\d{0,3})[ ]*[-–—－]"
# "3 / 10"
FRACTION = r"(?P<numerator>\d{1,4})[ ]*/[ ]*(?P<total>\d{1,4})"
# The text inside a converter's page delimiter, as in "--- Page Break ---" or "<!-- 第 3 页 -->"
PAGE_DELIMITER_TEXT = r"(?:(?i:page[ ]?(?:break|\d{1,4}))|第[ ]*\d{1,4}[ ]*页)"

# Matches "3" or "iv".
BARE_PAGE_NUMBER = re.compile(_NUMERAL)
# Matches "3", "iv", "3 / 10" or "3 of 10". Group 1 or 2 is the page number.
PAGE_COUNTER = re.compile(rf"({_NUMERAL})|(\d{{1,5}})\s*(?:/|of)\s*\d{{1,5}}")
# Matches the page number of an appendix, such as "F-12" or "II-3".
PREFIXED_PAGE_NUMBER = re.compile(r"(?:[A-Z]|[IVX]{2,4}) ?[-–] ?\d{1,3}")
# Matches the number in "12 | Annual Report", "Annual Report  12" or "招标文件 第12页", as group 1 or 2.
PAGE_NUMBER_IN_HEADER = re.compile(
    r"^(\d{1,5})(?:\s\s| [|·•] )|(?:\s\s| [|·•] |(?i:page) |第\s?)(\d{1,5})(?:$|\s?[页頁]| of |\s?/)"
)
_PAGE_LINE_AT_EDGE = re.compile(
    rf"{PAGE_OF_PAGES}|{_CHINESE_PAGE}"
    rf"|(?:{_LABEL}|[Pp]\.){_SPACES}\d+(?:{_OF_TOTAL})?"  # "Page 3", "p. 3 of 10"
    rf"|[-–—－·•\[]{_SPACES}(?:{_NUMERAL}){_SPACES}[-–—－·•\]]"  # "- 3 -", "· iv ·", "[3]"
)


def is_page_line(text: str) -> bool:
    """Return True if `text`, from the edge of a page, is only a page number with a label or with delimiters."""
    return len(text) <= MAX_PAGE_LINE_CHARS and bool(_PAGE_LINE_AT_EDGE.fullmatch(text))
