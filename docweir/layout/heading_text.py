"""Tests of whether a paragraph's wording can be a heading, whatever its font and position."""

import re

from docweir.layout.captions import is_caption, is_note
from docweir.text.numbering import MAX_TITLE_BYTES, is_title_like, parse_numbering
from docweir.text.page_numbers import is_page_line

MAX_HEADING_BYTES = 330  # Four lines of a long title.
MAX_LABEL_BYTES = 60  # A longer text that ends in a colon is a sentence that introduces a list.
MAX_FIELD_NAME_CHARS = 8
MIN_AXIS_NUMBERS = 3  # A line that is mostly this many numbers is the axis of a chart or a row of a table.

# Matches the words that title case leaves in lower case.
_MINOR_WORD = re.compile(
    r"(?:an?|and|the|n?or|but|about|after|against|as|at|before|between|by|during|for|from|in|into|its|of|on|over|per"
    r"|than|through|to|under|upon|versus|via|vs|with|within|without)[.,]?"
)

_STANDARD_TITLE = re.compile(
    r"(?i)abstract|introduction|references|bibliography|acknowledge?ments?|conclusions?|appendix"
    r"|摘要|前言|引言|附则|参考文献|致谢"
)
_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_CHINESE_DATE_NUMBER = r"[\d\s〇○零一二三四五六七八九十]"
# Matches all of "13 June 2020", "May 5, 2021", "二〇二六年四月" or the blank date "年 月 日".
is_date = re.compile(
    rf"(?i:(?:\d\d? )?{_MONTH}(?: \d\d?)?,? \d{{4}})"
    rf"|{_CHINESE_DATE_NUMBER}{{0,6}}年{_CHINESE_DATE_NUMBER}{{0,4}}月(?:{_CHINESE_DATE_NUMBER}{{0,5}}日)?"
).fullmatch
_DAY = rf"(?:\d\d? )?{_MONTH}(?: \d\d?)?,? \d{{4}}"
# Matches all of "12 Weeks Ended May 5, 2021 and May 6, 2020", "For the year ended 31 May 2020" or "As of May 5, 2021".
is_period = re.compile(
    rf"(?i)(?:(?:[\w-]+ ){{0,5}}(?:week|month|quarter|year|period)s? end(?:ed|ing)|(?:\w+ )?as (?:of|at)) "
    rf"{_DAY}(?:(?:,| and|, and) (?:{_DAY}|\d{{4}})){{0,2}}"
).fullmatch
# Matches the label of an admonition. The section that it interrupts continues below it.
_ADMONITION_LABEL = re.compile(
    r"(?i)(?:note|tip|hint|caution|warning|danger|important|attention|see also|注意|提示|警告|小心|重要|危险)[:：!！]?"
)
# Matches all of "(Unaudited)", "（格式）" or "[Reserved]".
is_parenthetical = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]").fullmatch
# Matches the end of a postal address: "Salem, OR 97301", "Salem, Oregon 97301-4052" or "Leeds LS1 4AP".
_POSTAL_ADDRESS_END = re.compile(r"(?:, [A-Z][A-Za-z. ]{1,20} \d{5}(?:-\d{4})?|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})$")
# Matches a table's unit ("单位："), or the dash before the source of a quotation.
_NON_HEADING_START = re.compile(r"单位[：:]|[—―]\s?\w[^—―]*$")
# Matches "(continued)", a formula, a checkbox, an address ("www.", "@"), a blank, or a signature ("/s/", "盖章）").
_NON_HEADING_FRAGMENT = re.compile(r"[。=@≈≤≥□☐☑☒√✓]|://|www\.|___|/s/|[公盖签][章字名][)）]|\([Cc]ontinued\)")
# Matches the end of "Total 1,840", "Fee $75", "Due 612.25", "合计 75.50元", "Notes (continued)" or "附注（续）".
_NON_HEADING_END = re.compile(
    r"(?:[$€£¥￥]\s?[\d,.]+|\d,\d{3}(?:\.\d+)?|\d{3}\.\d\d|\d元)\)?$"
    r"|(?i:(?:[(（]|[-–—,] ?)(?:continued|cont['’]?d?\.?|续)[)）]?)$|[；;，,]$"
)
# Matches all of "Total due 75.50", "Subtotal: 12" or "合计：75".
_TOTAL = re.compile(r"(?i:(?:sub|grand )?total\b|[合总小]计)\D*\d{1,3}(?:[.,]\d+)?")
# Matches three letters, letter-spaced capitals ("A I M S") or two CJK characters.
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\x00-\u2e7f]\s*[^\W\x00-\u2e7f]|(?:[A-Z] ){3}")
# Matches the words that make a text with a colon a sentence: "The steps are:", "as follows:", "如下：".
_LEAD_IN = re.compile(r"\b(?:follow(?:s|ing)|below|includ\w+|is|are|that|by|to|of)\b:|follow|如下|以下|下列|包括|[，,]")
_ITEM_MARKER = re.compile(r"\(?(?:[a-z]|[ivx]{2,4})\) +(?=\S)")  # Matches "(b) " or "iv) ".
# Matches the "Item 2." of "Item 2.  Properties", with the tab after it.
_NUMBER_WITH_TAB = re.compile(r"(?:[^\W\d]+ )?[\d.]+[A-Z]?[.:]  (?=\D)")
# Matches the salutation of a letter: "Dear members:", "To the Board:" or "某某公司：".
_SALUTATION = re.compile(r"(?:Dear|To the|Ladies) |尊敬的|各位|.*(?:公司|股东|先生|女士)：")
# Matches the end of a line that a title cannot end with, as in "Report on" or "Risks,".
ends_with_connective = re.compile(r"(?i)(?:\b(?:an?|and|at|by|for|from|in|of|on|or|the|to|with)|[,&])$").search


def can_be_heading(text: str) -> bool:
    """Return False for a text that no font makes a heading, such as a caption, a date, a total or a URL."""
    return not (
        len(text.encode()) > MAX_HEADING_BYTES
        or not _WORD.search(text)
        or _NON_HEADING_START.match(text)
        or _NON_HEADING_FRAGMENT.search(text)
        or _NON_HEADING_END.search(text[-20:])
        or _TOTAL.fullmatch(text)
        or _ADMONITION_LABEL.fullmatch(text)
        or is_caption(text)
        or is_note(text)
        or is_date(text)
        or is_parenthetical(text)
        or is_postal_address(text)
        or is_page_line(text)
        or is_mostly_numbers(text)
    )


def is_mostly_numbers(text: str) -> bool:
    """Return True for the axis of a chart or a row of a table, such as "0 50 100 150 tonnes"."""
    words = text.split()
    number_count = sum(word[0].isdigit() for word in words)
    return number_count >= MIN_AXIS_NUMBERS and 2 * number_count > len(words)


def is_postal_address(text: str) -> bool:
    """Return True if `text` ends in a US or UK postal code."""
    return bool(_POSTAL_ADDRESS_END.search(text[-40:]))


def is_heading_phrase(text: str) -> bool:
    """Return True for a name ("Safety rules"), a label ("Procedure:") or a name with a full stop ("Safety Rules.")."""
    if text[-1] in ":：":
        is_label = len(text.encode()) <= MAX_LABEL_BYTES and is_title_like(text[:-1])
        return is_label and not _LEAD_IN.search(text) and not _SALUTATION.match(text)
    if text[-1] in ".!":
        return len(text) <= MAX_LABEL_BYTES and " " in text and is_title_case(text) and is_title_like(text[:-1])
    # Title case shows that a long text, or one with a semicolon, is not a sentence.
    return is_title_like(text) or (text[-1].isalpha() and is_title_case(text) and not ends_with_connective(text[-6:]))


def is_title_case(text: str) -> bool:
    """Return True if `text` starts with a capital letter, as does each word except articles and prepositions."""
    return text[:1].isupper() and all(_MINOR_WORD.fullmatch(word) for word in text.split() if word[0].islower())


def remove_item_marker(text: str) -> str:
    """Return `text` without the letter or the Roman numeral before it: "(b) Scope" becomes "Scope"."""
    return text[match.end() :] if (match := _ITEM_MARKER.match(text)) else text


def is_long_sentence(text: str) -> bool:
    """Return True if `text` is too long for a name and ends like a sentence, as a pull quote or a warning does."""
    return len(text.encode()) > MAX_TITLE_BYTES and text.rstrip("”’\"'").endswith((".", "!", ":", "。", "；", "："))


def is_standard_title(text: str) -> bool:
    """Return True for the title of a section that many documents have, such as "References" or "前 言"."""
    return bool(_STANDARD_TITLE.fullmatch("".join(text.split())))


def is_form_field(text: str) -> bool:
    """Return True for a short label with a value, such as "甲方：某公司", or for cells with a wide gap between them."""
    name, _, value = text.partition("：")
    if value and len(name) <= MAX_FIELD_NAME_CHARS:
        return True
    if "  " not in text:
        return False
    numbering = parse_numbering(text)
    return "  " in (numbering.title if numbering else _NUMBER_WITH_TAB.sub("", remove_item_marker(text), count=1))
