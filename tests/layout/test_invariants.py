"""Invariants on random pages: layout loses no text, adds none, and keeps each block on its source page."""

import random
from collections import Counter

import pytest

from tests.layout.builders import (
    CHINESE,
    ENGLISH,
    build_document,
    draw_grid,
    make_cells,
    make_line,
    make_paragraph,
    make_table,
)

WORDS = [
    "1",
    "-2.50",
    "1,200.",
    "45",
    "•",
    "(a)",
    "x =",
    "总",
    "项目",
    "一、范围",
    "Table 1",
    "a|b",
    "gate-",
    "#",
    "续表",
    "¹note",
    "目录",
]


def make_random_page(rng):
    lines, segments, y = [], [], 40
    while y < 740:
        kind = rng.randrange(5)
        xs = rng.choice([(70, 200, 330), (70, 120, 300, 400)])
        body = [[rng.choice([*WORDS, "", CHINESE[:12]]) for _ in xs[1:]] for _ in range(rng.randint(1, 5))]
        if kind == 0:
            lines += make_paragraph(
                rng.choice([ENGLISH, CHINESE])[: rng.randint(30, 200)], y=y, right=rng.choice([290, 530])
            )
            lines += make_paragraph(ENGLISH, 310, y) * rng.randrange(2)
        elif kind == 1:
            table_lines, table_segments = make_table(body, xs, y)
            lines += table_lines
            segments += [segment for segment in table_segments if rng.random() < 0.9]
        elif kind == 2:
            lines += make_cells(body, xs, y, 13)
            segments += draw_grid(xs, (y, y + 70)) * rng.randrange(2)
        else:
            for _ in range(rng.randint(1, 6)):
                style = {name: rng.random() < 0.2 for name in ("bold", "monospaced", "rotated")}
                lines.append(
                    make_line(
                        rng.choice(WORDS),
                        rng.uniform(0, 550),
                        y + rng.uniform(0, 40),
                        rng.choice([6, 10, 18]),
                        **style,
                    )
                )
        y += rng.choice([20, 70, 105])
    return lines, segments


def count_letters(text):
    return Counter(filter(str.isalnum, text.replace("<br>", "")))


@pytest.mark.parametrize("seed", range(6))
def test_all_text_is_kept_or_recorded_as_removed(seed):
    rng = random.Random(seed)
    for _ in range(25):
        pages = [make_random_page(rng) for _ in range(3)]
        document = build_document(*pages)
        input_counts = [count_letters("".join(line.text for line in lines)) for lines, _ in pages]
        actual = count_letters(document.text + "".join(removal.text for removal in document.removals))
        expected = sum(input_counts, Counter())
        table_text = "".join(document.text[span.start : span.end] for span in document.spans if span.kind == "table")
        assert actual >= expected
        # Only a table repeats text: a label that spans columns is in the name of each.
        assert actual - expected <= count_letters(table_text + "".join(removal.text for removal in document.removals))
        assert [location.page for location in document.locations] == sorted(
            location.page for location in document.locations
        )
        for location in document.locations:
            if not any(span.kind == "table" and span.start <= location.start < span.end for span in document.spans):
                assert count_letters(document.text[location.start : location.end]) <= input_counts[location.page - 1]
