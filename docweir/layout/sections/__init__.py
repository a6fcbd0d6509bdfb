"""The section hierarchy of a whole document.

Heading detection judges one paragraph at a time. This package adds what only the whole document shows: sequences of
numbers, the table of contents and filed exhibits. From them it completes the headings and assigns their levels.
"""

from docweir.layout.sections.hierarchy import build_hierarchy

__all__ = ["build_hierarchy"]
