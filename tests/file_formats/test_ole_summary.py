"""The summary information of Office 97-2003 files."""

import random
import struct

import pytest

from docweir.file_formats.ole_summary import parse_summary

AUTHOR_ID, CREATED_ID = 4, 12
UNIX_EPOCH_TICKS = 116_444_736_000_000_000


def build_summary(code_page, author):
    values = {
        1: struct.pack("<II", 2, code_page),
        AUTHOR_ID: struct.pack("<II", 30, len(author)) + author,
        CREATED_ID: struct.pack("<IQ", 64, UNIX_EPOCH_TICKS),
        7: struct.pack("<II", 0x1000, 0xFFFFFFFF),  # a vector of four billion empty items
    }
    entries, offset = b"", 8 + 8 * len(values)
    for property_id, value in values.items():
        entries, offset = entries + struct.pack("<II", property_id, offset), offset + len(value)
    return bytes(44) + struct.pack("<III", 48, offset, len(values)) + entries + b"".join(values.values())


@pytest.mark.parametrize(("code_page", "encoding"), [(936, "gbk"), (65001, "utf-8"), (1200, "utf-16-le")])
def test_strings_are_decoded_by_the_code_page(code_page, encoding):
    texts = parse_summary(build_summary(code_page, "周敏\0".encode(encoding)))
    assert (texts[AUTHOR_ID], texts[CREATED_ID]) == ("周敏", "1970-01-01T00:00:00+00:00")


def test_damaged_summary_raises_nothing():
    rng, summary = random.Random(0), build_summary(1252, b"Ada\0")
    for _ in range(500):
        damaged = bytearray(summary[: rng.randrange(len(summary) // 2, len(summary) + 1)])
        damaged[rng.randrange(44, len(damaged))] = rng.choice([0, 255, rng.randrange(256)])
        assert all(isinstance(text, str) for text in parse_summary(bytes(damaged)).values())
