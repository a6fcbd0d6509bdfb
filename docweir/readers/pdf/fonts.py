"""Inferring a font's style from its name, and mapping the codes of symbol fonts to Unicode."""

import re
from functools import lru_cache

from msgspec import Struct


class Font(Struct, frozen=True, gc=False):
    """A font's name, without its subset prefix, and its style."""

    name: str
    bold: bool
    italic: bool
    monospaced: bool


MAC_STYLE_OFFSET = 44  # bytes from the start of the `head` table
_SUBSET_PREFIX = re.compile(r"^[A-Z]{6}\+")  # `ABCDEF+` in `ABCDEF+Arial`
# `Arial-BoldMT`, `NimbusRomNo9L-Medi`, `HelveticaNeueLTStd-Hv`, `CMBX10`, `LinLibertineTB`, `AdvOT1a2b.B+20` or
# `HiraginoSans-W6`
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|fett|粗|cmb[x\d]|cmssbx|^ec[bs]x)|-Medi(?:Ital)?$|-(?:Bd|Blk|Hv|Smbd|S[Bb]\b|Semibd|Ultra$)"
    r"|SF[BS]X|[-.,]BI?(?:\+\w\w)?$|TBI?$|W[6-9]"
)
# The names that printer drivers generate: `CIDFont+F1`, `F12`, `TTE1A2B3C4t00`, `MSTT31c4a2` or none
is_anonymous_font = re.compile(r"|(?:CIDFont\+)?(?:[CFRT]|TT|[Ff]ont)[-_\d]+|TT\w+[ot]\d\d|MSTT\w+").fullmatch
# `Times-Italic`, `Helvetica-Oblique`, `MinionPro-It` or `CMTI10`
_ITALIC = re.compile(r"(?i:ital|obli|slant)|It$|CM(?:BX)?(?:TI|SL)|SF(?:TI|BI|SL)|[-.,]B?I$|TB?I$")
# `Courier`, `DejaVuSansMono` or `CMTT10`, but not `MonotypeCorsiva`
_MONOSPACED = re.compile(
    r"(?i:courier|mono(?!type)|consol|menlo|monaco|typewriter|code(?!c))|CM(?:SL|I)?TT|SFTT|NimbusMon|txtt"
)


@lru_cache(maxsize=1024)
def parse_font_name(name: str) -> Font:
    """Return the font whose style the PostScript font name `name` indicates."""
    name = _SUBSET_PREFIX.sub("", name)
    is_monospaced = bool(_MONOSPACED.search(name)) and "CJK" not in name and "Unicode" not in name
    return Font(name, bool(_BOLD.search(name)), bool(_ITALIC.search(name)), is_monospaced)


def is_bold_font_program(data: bytes) -> bool:
    """Return True if `data` is a TrueType or OpenType font whose `head` table has the bold bit of macStyle."""
    table_count = int.from_bytes(data[4:6]) if data.startswith((b"\0\1\0\0", b"true", b"OTTO")) else 0
    # The header has 12 bytes. Each record has a tag, a checksum, an offset and a length, of 4 bytes each.
    for start in range(12, 12 + 16 * table_count, 16):
        if data[start : start + 4] == b"head":
            style_offset = int.from_bytes(data[start + 8 : start + 12]) + MAC_STYLE_OFFSET
            return bool(int.from_bytes(data[style_offset : style_offset + 2]) & 1)
    return False


# Office stores the codes of Symbol and Wingdings in the private use area, offset by U+F000.
_SYMBOL = dict(
    zip(
        "abcdefghijklmnpqrstuwxyzDFGLPQSWY-\xa3\xa5\xac\xad\xae\xaf\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd6\xe5\xa2\xce",
        "αβχδεφγηιϕκλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ−≤∞←↑→↓°±≥×•÷≠≈√∑′∈",
        strict=True,
    )
)
_WINGDINGS = dict(zip("\xfe\xfd\x78\xa8\x6f\x70\x71\x72\xfc\xfb\xe0\xe8\xdf", "☑☒☒☐☐☐☐☐✓✗→→←", strict=True))
_WINGDINGS_2 = dict(zip("\x52\x51\x53\x54\xa3\x2a\x50\x4f", "☑☒☒☒☐☐✓✗", strict=True))
# The codes of the ligatures in TeX's two text encodings, OT1 and T1.
_LIGATURES = dict(zip("\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))
# The codes of TeX's extension font, which has no Unicode map.
BIG_OPERATORS = dict(zip('PXQYRZpq!"#\x00\x01\x02\x03\x10\x11\x12\x13\x14\x15', "∑∑∏∏∫∫√√)[]()[]()()[]", strict=True))
_TEX_SYMBOLS = dict(zip("\x00\x01\x03\x06\x0c\x0e\x0f\x11\x14\x15\x18\x19", "−·∗±⊙∘•≡≤≥∼≈", strict=True))
_MATH_SYMBOL_FONT = re.compile(r"CMB?SY|MathSymbols|[tp]xsy|MTSY")  # `CMSY10` or `txsy`
# Fonts of big operators and of fragments of brackets and lines: `CMEX10`, `LINE10` or `MT-Extra`
_MATH_EXTENSION_FONT = re.compile(r"(?i)CMEX|Extension|txex|pxex|MTEX|LINE\d|LCIRCLE|MT.?Extra")
_FIXED_ENCODING_FONT = re.compile(r"(?i:math|sym)|^(?:CM|SF|EC|MS[AB]M|MT|[tp]x)")  # `CMR10`, `SFRM1000` or `txsy`
_SPECIAL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\uf8ff]")  # control, surrogate and private-use codes
REPLACEMENT_CHARACTER = "\ufffd"


@lru_cache(maxsize=1024)
def decode_symbol(character: str, font_name: str, in_word: bool) -> str:
    """Return the Unicode character for a control or private-use code, or a space for a fragment of a large bracket.

    `in_word` is True if the code is next to a letter.
    """
    if "\uf020" <= character <= "\uf0ff":
        code, family = chr(ord(character) - 0xF000), font_name.lower().replace(" ", "").replace("-", "")
        if code == " ":
            return code
        if "symbol" in family:
            default = " " if code > "\xe5" else REPLACEMENT_CHARACTER
            return _SYMBOL.get(code, code if code < "A" or code in "[]{|}" else default)
        if "dings" in family or "dingbat" in family or not in_word:
            return (_WINGDINGS_2 if "wingdings2" in family else _WINGDINGS).get(code, "•")
    if _MATH_EXTENSION_FONT.search(font_name) or "\uf8e5" <= character <= "\uf8fe":
        return BIG_OPERATORS.get(character, " ")
    if character.isprintable():
        return character
    if _MATH_SYMBOL_FONT.search(font_name):
        return _TEX_SYMBOLS.get(character, REPLACEMENT_CHARACTER)
    return _LIGATURES.get(character, REPLACEMENT_CHARACTER) if in_word else REPLACEMENT_CHARACTER


def may_name_ligatures(font_name: str) -> bool:
    """Return True unless `font_name` is empty, or is a math font or a font of TeX, whose control codes are known."""
    return bool(font_name) and not _FIXED_ENCODING_FONT.search(_SUBSET_PREFIX.sub("", font_name))


def decode_symbols(text: str, font_name: str) -> str:
    """Apply `decode_symbol` to each control or private-use code in `text`."""
    return _SPECIAL_CODE.sub(
        lambda match: decode_symbol(
            match[0], font_name, text[max(0, match.start() - 1) : match.end() + 1].lower().islower()
        ),
        text,
    )
