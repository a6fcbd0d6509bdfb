"""The summary information of an Office 97-2003 file ([MS-OLEPS]).

olefile can parse it too, but it loops for hours if a damaged property declares a vector of billions of items.
"""

import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from docweir.decoding import decode

SUMMARY_STREAM = "\x05SummaryInformation"
MAX_PROPERTY_COUNT = 64  # The format defines 19.

_FIRST_SET_OFFSET = 44  # of the field that locates the first property set
_CODE_PAGE_ID = 1
_BYTE_STRING, _UTF16_STRING, _FILE_TIME = 30, 31, 64  # property types
_ENCODINGS_BY_CODE_PAGE = {1200: "utf-16-le", 10000: "mac-roman", 10008: "gb2312"}  # that Python names differently
_FILE_TIME_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def parse_summary(stream: bytes) -> dict[int, str]:
    """Map the id of each string and date property to its text. Damaged properties are omitted."""
    try:
        (start,) = struct.unpack_from("<I", stream, _FIRST_SET_OFFSET)
        count = min(struct.unpack_from("<4xI", stream, start)[0], MAX_PROPERTY_COUNT)
        entries = (struct.unpack_from("<II", stream, start + 8 + 8 * index) for index in range(count))
        offsets = {property_id: start + offset for property_id, offset in entries}
        (code_page,) = struct.unpack_from("<4xH", stream, offsets[_CODE_PAGE_ID])
    except (struct.error, KeyError):
        return {}
    texts, encoding = {}, _ENCODINGS_BY_CODE_PAGE.get(code_page, f"cp{code_page}")
    for property_id, offset in offsets.items():
        with suppress(struct.error, LookupError, OverflowError):  # LookupError is an unknown code page.
            texts[property_id] = _parse_value(stream, offset, encoding)
    return texts


def _parse_value(stream: bytes, offset: int, encoding: str) -> str:
    property_type, length = struct.unpack_from("<H2xI", stream, offset)
    if property_type == _FILE_TIME:
        (ticks,) = struct.unpack_from("<4xQ", stream, offset)
        return (_FILE_TIME_EPOCH + timedelta(microseconds=ticks // 10)).isoformat() if ticks else ""
    if property_type == _UTF16_STRING:
        length, encoding = 2 * length, "utf-16-le"
    elif property_type != _BYTE_STRING:
        return ""
    return decode(stream[offset + 8 : offset + 8 + length], encoding).text.partition("\0")[0]
