"""Parsing of the JSON Lines file of evaluation questions."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from docweir.decoding import read_config_text
from docweir.errors import ConfigError


class EvidencePage(Struct, frozen=True):
    """A page that a hit should cite."""

    source: str
    page: Annotated[int, Meta(ge=1)]

    def __str__(self) -> str:
        return f"{self.source}, page {self.page}"


class Question(Struct, frozen=True):
    """A query with the evidence that a search for it should retrieve."""

    question: str
    evidence: list[str | EvidencePage]  # a string is an exact passage
    tenant: str | None = None


class _RawQuestion(Struct):
    question: str
    evidence: list[str | EvidencePage] | str | EvidencePage
    tenant: str | int | None = None


def load_questions(file: Path) -> list[Question]:
    """Return the questions in `file`. Raise ConfigError if it is unreadable, empty or has an invalid line."""
    try:
        lines = read_config_text(file).split("\n")
    except OSError as error:
        raise ConfigError(f"cannot read the questions file {file}: {error.strerror}") from error
    questions = [
        _parse_question(line, f"{file}, line {number}") for number, line in enumerate(lines, 1) if line.strip()
    ]
    if not questions:
        raise ConfigError(f"{file} contains no questions")
    return questions


def _parse_question(line: str, location: str) -> Question:
    try:
        raw = msgspec.json.decode(line, type=_RawQuestion)
    except msgspec.DecodeError as error:
        raise ConfigError(f'{location}: {error}. The format is {{"question": "...", "evidence": ["..."]}}') from error
    evidence = raw.evidence if isinstance(raw.evidence, list) else [raw.evidence]
    if not evidence or not all(any(map(str.isalnum, str(item))) for item in (raw.question, *evidence)):
        raise ConfigError(f"{location}: `question` and each passage of `evidence` must contain a letter or digit")
    return Question(raw.question, evidence, None if raw.tenant is None else str(raw.tenant))
