"""Passage matching on letters and digits only, so that line breaks and Markdown syntax are ignored."""

from collections.abc import Sequence

import polars as pl


def normalize_for_matching(texts: Sequence[str]) -> pl.Series:
    """Reduce each text to its letters and digits, in lower case."""
    return pl.Series(texts, dtype=pl.String).str.replace_all(r"[^\p{L}\p{N}]+", "").str.to_lowercase()


def find_passages(texts: Sequence[str], normalized_passages: Sequence[str]) -> list[list[str]]:
    """Return, for each text, the passages that it contains in full. All passages are matched in one pass."""
    return (
        normalize_for_matching(texts)
        .str.extract_many(list(normalized_passages), overlapping=True)
        .list.unique()
        .to_list()
    )
