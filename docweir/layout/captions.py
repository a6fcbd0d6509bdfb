"""Patterns for lines that belong to a table or a figure rather than to the surrounding text."""

import re

# Matches the start of "Table 3", "Fig. A-1", "TABLE IV", "Table:" or "附表一".
is_caption = re.compile(
    r"(?i:table|tab\.|figure|fig\.?|exhibit|chart|graph|diagram|photo|image|map|plate|scheme|algorithm|listing)"
    r"\s?(?:[A-Z]{0,2}[-.]?\d|[IVX]+\b|:)"
    r"|[附续]?[图表圖]\s?[A-Z]?[\d.一二三四五六七八九十]"
).match
# Matches the start of "Notes:", "Source:", "注1：" or "资料来源".
is_note = re.compile(r"(?i:notes?|sources?)\s?[:.]|注\s?\d?[：:]|[资数][料据]来源").match
