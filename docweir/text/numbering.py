"""Heading numbers: parsing them, and the nesting that a sequence of them implies.

`parse_numbering` parses the number of any line, including a clause or a list item. `parse_numbered_heading` also
requires that the line resembles a heading. Both see one line only; `is_successor` and `find_nesting_depth` compare
several numbers.
"""

import re
from functools import lru_cache
from typing import NamedTuple


class Numbering(NamedTuple):
    """The number at the start of a line."""

    # A style is named by its first number: 第一章, 一、, （一）, 1., 1、, 1, 1.1, 1.1.1, （1）, 1）, Chapter 1, I., A.
    style: str
    ordinal: tuple[int, ...]  # (3, 1) for "3.1"
    title: str  # The text after the number, which may be empty.

    @property
    def is_named(self) -> bool:
        """Return True if the number names its unit, as 第一章 and "Chapter 1" do. A bare one may be a list item's."""
        return self.style[0] in "第附" or " 1" in self.style


# A longer line is a sentence, whatever its punctuation. This is 40 Chinese characters or about 20 English words.
MAX_TITLE_BYTES = 120
# A title may contain a comma, but a longer line with a comma is a clause.
MAX_TITLE_BYTES_WITH_COMMA = 75

_HAN_NUMERALS = "零〇一二三四五六七八九十百千两"
_HAN_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_MULTIPLIERS = {"十": 10, "百": 100, "千": 1000}
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}
_NUMBER_WORDS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen"),
    *("fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_ROMAN_NUMERAL = r"(?=[IVX])(?:XL|X{0,3})(?:IX|IV|V?I{0,3})"
NUMBERING_PATTERN = re.compile(
    rf"""第\s?(?P<counted>[{_HAN_NUMERALS}]{{1,8}}|\d{{1,4}})\s?(?P<unit>部分|分[编編]|[编編篇卷章节節条條])
        (?:之[{_HAN_NUMERALS}]{{1,3}})?  # 第三章, 第十条之一
    | (?P<word>(?i:part|chapter|section|article|appendix|annex)|附[录錄件])\s?  # Chapter IX, 附录A
        (?P<named>\d{{1,3}}(?:\.\d{{1,2}}){{0,4}}|{_ROMAN_NUMERAL}|[A-Z]|[{_HAN_NUMERALS}]{{1,3}}
            |(?i:{"|".join(_NUMBER_WORDS)}))(?![A-Za-z\d])
    | (?P<han>[{_HAN_NUMERALS}]{{1,3}})(?:\s?[、.．]|(?=\s))  # 三、
    | [(（]\s?(?P<bracketed>[{_HAN_NUMERALS}]{{1,3}}|\d{{1,2}})\s?[)）][、.．]?  # （三）, (3)
    | (?P<dotted>(?:[1-9]\d?|[A-H])(?:[.．]\d{{1,2}}){{1,5}})(?![.．]?\d)[、.．]?  # 3.1.2, A.1
    | (?P<arabic>\d{{1,2}})(?P<mark>\s?[、)）]|[.．](?!\d)|(?=\s))  # 3、, 3), 3., 3
    | (?P<roman>{_ROMAN_NUMERAL})(?:\.\s|、)  # IV.
    | (?P<letter>[A-Z])(?:\.\s|、)  # C.
    """,
    re.VERBOSE,
)
_TO_SIMPLIFIED = str.maketrans("編節條錄", "编节条录")
_SEPARATORS = " \t\u3000\xa0\u2002\u2003:：.．、-–—"

# Matches the unit after a quantity, as in "3.5 万元", "12 个月" or "2.4 GHz", but not the titles "年度报告" and "项目".
_QUANTITY_UNIT = re.compile(
    r"""[%％‰℃°×~～/+=<>] | [万亿千百]+(?:[元美港欧吨股人户台件个次米瓦]|余|多|\W|$)
    | [美港欧日]元 | 个(?!人|性|别|体|案)
    | (?:[元吨倍岁米克升秒]|公[里斤顷分]|[厘毫纳微][米克升秒]|小时|分钟|平方|立方|英[寸尺里])(?![数器件素级])
    | [年月日天周人次台套件项条名位家份页分号点](?:[\W\d的内后前起至以左及和或]|$)
    | (?:[kMGT]i?[BWV]|[kMG]?Hz|[MG]bps|[kM]Wh|[MG]?Pa|USD|EUR|RMB|[VWAL]$)\b
    | (?i:weeks|months)\ (?i:ended)
    | (?:January|February|March|April|May|June|July|August|September|October|November|December)(?:\W+\d|$)
    """,
    re.VERBOSE,
)
# Matches the text after the number in a citation, as in "第三条规定", "第五条第二款" or "第二章和第三章".
_CITATION_SUFFIX = re.compile(
    r"[的之至到或及与，,]|、?第|和(?!解|平|谐)|规定|约定|所[述列称指规]|中(?:的|所|规定|提)|修改为|改为|删|[（(][一二三\d]"
)
# Matches the rest of a bibliography entry after its first initial: "M. Brook (1998)" or "Brook and C. Lee (2004)".
_AUTHORS_AND_YEAR = re.compile(r"(?:[A-Z]\. )*\w+(?:,? (?:and )?(?:[A-Z]\. )+\w+){0,5} \(\d{4}\)[.,]? ")
# Matches "。", a trailing comma, the end of "is closed.", or the sentence boundary in "closed. Then".
_SENTENCE_PUNCTUATION = re.compile(r"[。；;！]|[，,、]$|[a-z)]{2}[.!]$|[a-z]{4}\. [A-Z]")
# Matches the colon of a lead-in or a form field, as in "如下：", "电话：12345" or "Name: ____".
_FIELD_COLON = re.compile(r"：\s*(?:$|.*\d|[_＿])|:(?:$|\s*[\d_＿])")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}|[^\W\d_]\s[^\W\d_]")

# Matches a leader or a tab and a page number at the end of a line: "....... 14", "……(3)", "\tiii".
_LEADER_AND_PAGE_NUMBER = re.compile(
    r"(?:[.．·•…⋯_—-]\s?[.．·•…⋯_—-]\s?[.．·•…⋯_—-]|[…⋯]|\t)\s{0,9}"
    r"[(（-]?\s?(?:\d{1,4}|[ivx]{1,6}|[IVX]{1,6})\s?[)）-]?$"
)
_PAGE_NUMBER_ENDINGS = tuple("ivxIVX)）-")  # The last characters of that pattern, other than digits.
# Matches the end of "闸门 17" or "Locks  17", but not of "Python 3".
_DETACHED_NUMBER = re.compile(r"(?:[^\x00-\x7f]\s|\s\s)\d{1,3}$")
_CONTENTS_TITLES = frozenset(
    {"目录", "目錄", "目次", "正文目录", "内容目录", "图表目录", "contents", "tableofcontents"}
)

# Outermost first. These styles always nest in this order.
_DIVISION_STYLES = ("第一卷", "第一编", "第一篇", "第一分编", "Part 1", "第一章", "Chapter 1", "第一节")
_APPENDIX_STYLES = ("附录一", "附件一", "Appendix 1", "Annex 1")
ARABIC_STYLES = ("1", "1.", "1、")
# Outermost first. After the divisions, the order is only a convention, which decides when there is no other evidence.
_STYLE_ORDER = (
    *_DIVISION_STYLES,
    *("第一部分", "Item 1", "Note 1", "Article 1", "Section 1", "第一条", "I.", "一、", "A.", "（一）"),
    *ARABIC_STYLES,
)
_STYLES_WITH_OPTIONAL_TITLE = (*_DIVISION_STYLES, *_APPENDIX_STYLES, "第一部分", "Article 1")


@lru_cache(maxsize=1024)  # Layout parses the same line for several rules.
def parse_numbering(line: str) -> Numbering | None:
    """Parse the number at the start of `line`, whatever follows it. `line` must not contain Markdown markup."""
    line = line.strip()
    if not (match := NUMBERING_PATTERN.match(line)):
        return None
    style, numeral = _get_style_and_numeral(match)
    ordinal = (_parse_letter(numeral),) if style == "A." else tuple(map(_parse_numeral, re.split("[.．]", numeral)))
    return Numbering(style, ordinal, line[match.end() :].lstrip(_SEPARATORS))


def parse_numbered_heading(line: str) -> Numbering | None:
    """Parse the number of a heading. Return None for a quantity, citation, clause, form field or contents entry."""
    line = line.strip()
    if len(line) > MAX_TITLE_BYTES + 20 or not (numbering := parse_numbering(line)) or is_contents_entry(line):
        return None
    style, _, title = numbering
    if not title:
        return numbering if style in _STYLES_WITH_OPTIONAL_TITLE else None
    if not is_title_like(title) or (style in ("A.", "I.") and _AUTHORS_AND_YEAR.match(title)):
        return None
    if style[0] in "第附":
        lacks_separator = line[-len(title) - 1] not in _SEPARATORS.replace("、", "")
        is_citation = _CITATION_SUFFIX.match(title) and (lacks_separator or title[0] in "的第")
        return None if is_citation or (lacks_separator and "，" in title) else numbering
    # For "1", "1.1" and the styles from Part, Chapter, Section and A, only the title rules out a quantity or citation.
    is_ambiguous = style == "1" or style.startswith(("1.1", "P", "C", "S", "A"))
    return (
        None if is_ambiguous and (title[0].islower() or title[0] in ",，" or _QUANTITY_UNIT.match(title)) else numbering
    )


def is_title_like(text: str) -> bool:
    """Return True if `text` is a short name rather than a sentence, a lead-in or a form field with its value."""
    max_bytes = MAX_TITLE_BYTES_WITH_COMMA if "，" in text else MAX_TITLE_BYTES
    return (
        len(text.encode(errors="replace")) <= max_bytes
        and bool(_TWO_LETTERS.search(text))
        and not _SENTENCE_PUNCTUATION.search(text)
        and not _FIELD_COLON.search(text)
    )


def is_contents_entry(line: str) -> bool:
    """Return True if `line` ends in a leader and a page number, or is a numbered title with a detached page number."""
    line = line.strip()
    if not (line[-1:].isdecimal() or line.endswith(_PAGE_NUMBER_ENDINGS)):  # The patterns are much slower.
        return False
    suffix = line[-30:]
    return bool(
        _LEADER_AND_PAGE_NUMBER.search(suffix)
        or (_DETACHED_NUMBER.search(suffix) and (numbering := parse_numbering(line)) and not numbering.title.isdigit())
    )


def is_contents_title(line: str) -> bool:
    """Return True if `line` is the title of a table of contents, ignoring spaces, case and Markdown markup."""
    return len(line) < 40 and "".join(line.split()).strip("#*:：").lower() in _CONTENTS_TITLES


def is_successor(earlier: Numbering, later: Numbering) -> bool:
    """Return True if `later` can directly follow `earlier`, as 2.3, 2.2.1, 3 and 3.1 can follow 2.2."""
    if earlier.style != later.style and not (earlier.style[0] == later.style[0] == "1"):
        return False
    for depth, number in enumerate(later.ordinal):
        previous = earlier.ordinal[depth] if depth < len(earlier.ordinal) else 0
        if number != previous:
            return number == previous + 1 and all(deeper <= 1 for deeper in later.ordinal[depth + 1 :])
    return False


def is_subordinate(outer: Numbering, inner: Numbering) -> bool:
    """Return True if the numbers alone show that `inner` is a section of `outer`: 一、 of 第二章, or 2.1 of 2."""
    if inner.style.startswith("1.1") and outer.style[0] == "1":
        return len(outer.ordinal) < len(inner.ordinal) and inner.ordinal[: len(outer.ordinal)] == outer.ordinal
    if outer.style not in (*_DIVISION_STYLES, "第一部分"):
        return (outer.style, inner.style) == ("一、", "（一）")
    if inner.style in _DIVISION_STYLES and outer.style in _DIVISION_STYLES:
        return _DIVISION_STYLES.index(outer.style) < _DIVISION_STYLES.index(inner.style)
    return inner.style not in (*_APPENDIX_STYLES, "第一部分", outer.style)


def find_nesting_depth(ancestors: list[Numbering], numbering: Numbering) -> int:
    """Return how many of the open headings `ancestors`, outermost first, enclose `numbering`.

    By default, a style that is not open yet nests in the innermost heading.
    """
    for depth in reversed(range(len(ancestors))):
        outer = ancestors[depth]
        # Authors mix "1", "1." and "1、" within one sequence.
        are_both_arabic = numbering.style in ARABIC_STYLES and outer.style in ARABIC_STYLES
        if outer.style == numbering.style or (are_both_arabic and is_successor(outer, numbering)):
            return depth
    return next((depth for depth, outer in enumerate(ancestors) if _ends_section(numbering, outer)), len(ancestors))


def _ends_section(new: Numbering, current: Numbering) -> bool:
    """Return True if `new`, whose style is not open yet, ends the open section `current` instead of nesting in it."""
    if new.style in _APPENDIX_STYLES:
        # A tender document has attachments (附件) within its chapters.
        return new.style != "附件一" or current.style not in _DIVISION_STYLES
    if current.style in _APPENDIX_STYLES:
        return new.style in _DIVISION_STYLES and new.ordinal != (1,)
    if current.style.startswith("1.1"):
        if new.style.startswith("1.1"):
            return len(new.ordinal) < len(current.ordinal)
        if new.style in ARABIC_STYLES:
            return is_successor(current, new)
    starts_list = new.ordinal[-1] <= 1 and new.style not in _DIVISION_STYLES
    if starts_list or new.style not in _STYLE_ORDER or (current.style == "第一部分" and new.ordinal == (1,)):
        return False
    return current.style not in _STYLE_ORDER or _STYLE_ORDER.index(new.style) < _STYLE_ORDER.index(current.style)


def _get_style_and_numeral(match: re.Match[str]) -> tuple[str, str]:
    """Return the style of a match of `NUMBERING_PATTERN`, and its numeral as written."""
    if numeral := match["counted"]:
        return "第一" + match["unit"].translate(_TO_SIMPLIFIED), numeral
    if numeral := match["named"]:
        word = match["word"].translate(_TO_SIMPLIFIED).capitalize()
        return word + (" 1" if word.isascii() else "一") + ".1" * numeral.count("."), numeral
    if numeral := match["bracketed"]:
        return "（1）" if numeral.isdigit() else "（一）", numeral
    if numeral := match["dotted"]:
        return "1" + ".1" * len(re.findall("[.．]", numeral)), numeral
    if numeral := match["arabic"]:
        return "1" + match["mark"].strip().replace(")", "）").replace("．", "."), numeral
    group_name = str(match.lastgroup)
    return {"han": "一、", "roman": "I.", "letter": "A."}[group_name], match[group_name]


def _parse_numeral(numeral: str) -> int:
    """Return the value of an Arabic, Chinese or Roman numeral, an English number word, or a letter."""
    if numeral.isdigit():
        return int(numeral)
    if numeral[0] in _HAN_NUMERALS:
        return _parse_han_numeral(numeral)
    if numeral.lower() in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(numeral.lower()) + 1
    if numeral[0] not in "IVX":
        return _parse_letter(numeral[0])
    values = [_ROMAN_DIGITS[digit] for digit in numeral]
    return sum(
        -value if value < following else value for value, following in zip(values, [*values[1:], 0], strict=True)
    )


def _parse_letter(letter: str) -> int:
    return ord(letter) - ord("A") + 1


def _parse_han_numeral(numeral: str) -> int:
    total = pending = 0
    for character in numeral:
        if character in _HAN_MULTIPLIERS:
            total, pending = total + (pending or 1) * _HAN_MULTIPLIERS[character], 0
        else:
            pending = pending * 10 + _HAN_DIGITS[character]
    return total + pending
