"""Recall and mean reciprocal rank (MRR), with an explanation of each missed passage."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from docweir.retrieval.evaluation.causes import EvidenceKey, Explanation, MissCause, StageText, explain_misses
from docweir.retrieval.evaluation.matching import find_passages, normalize_for_matching
from docweir.retrieval.evaluation.questions import EvidencePage, Question


class Miss(Struct, frozen=True):
    """An evidence passage that no retrieved chunk contains, or a page that none cites."""

    question: str
    passage: str
    weight: float  # 1 divided by the number of the question's passages
    cause: MissCause
    source: str | None  # the file that contains the passage
    rule: str | None  # the rule that removed the passage


class Evaluation(Struct, frozen=True):
    """The result of an evaluation. The field names are the keys of `docweir eval --json`."""

    questions: int
    chunks: int  # the number of chunks in the index
    recall: float  # the mean ratio of a question's passages that a retrieved chunk contains in full
    mrr: float  # the mean reciprocal rank of the first chunk that contains a passage; 0 for a question with none
    chars_read: float  # the mean number of retrieved characters per question
    causes: dict[MissCause, int]  # the number of missed passages for each cause
    misses: list[Miss]
    unchunked: dict[str, str] = {}  # the reason for each file that failed under the chunk settings


class RetrievedChunk(NamedTuple):
    """What an evaluation compares of a hit."""

    text: str
    source: str = ""
    pages: range = range(0)


class _QuestionResult(NamedTuple):
    reciprocal_rank: float
    char_count: int
    missed: list[tuple[str, EvidenceKey | EvidencePage]]


def evaluate_retrieval(
    questions: Sequence[Question],
    retrieved: Iterable[list[RetrievedChunk]],
    chunk_count: int,
    load_stage_texts: Callable[[], Iterable[StageText]],
    explain_page: Callable[[EvidencePage], Explanation],
) -> Evaluation:
    """Score the retrieval and explain its misses. `retrieved` has each question's chunks, best first."""
    results = [_score_question(question, chunks) for question, chunks in zip(questions, retrieved, strict=True)]
    missed_passages = {key for result in results for _, key in result.missed if isinstance(key, EvidenceKey)}
    explanations = explain_misses(missed_passages, load_stage_texts())

    def get_explanation(key: EvidenceKey | EvidencePage) -> Explanation:
        return explain_page(key) if isinstance(key, EvidencePage) else explanations[key]

    misses = [
        Miss(question.question, passage, 1 / len(question.evidence), *get_explanation(key))
        for question, result in zip(questions, results, strict=True)
        for passage, key in result.missed
    ]
    return Evaluation(
        questions=len(questions),
        chunks=chunk_count,
        recall=compute_recall(len(questions), [miss.weight for miss in misses]),
        mrr=fmean(result.reciprocal_rank for result in results),
        chars_read=fmean(result.char_count for result in results),
        causes={cause: sum(miss.cause is cause for miss in misses) for cause in MissCause},
        misses=misses,
    )


def compute_recall(question_count: int, missed_weights: Iterable[float]) -> float:
    """Return the recall, rounded so that floating-point error cannot put it just below an equal limit."""
    return round(1 - sum(missed_weights) / question_count, 9)


def truncate_to_budget(budget_chars: int, chunks: Iterable[RetrievedChunk]) -> list[RetrievedChunk]:
    """Return the leading chunks that fit in `budget_chars`, truncating the text of the last one."""
    selected = []
    for chunk in chunks:
        if budget_chars > 0:
            selected.append(chunk._replace(text=chunk.text[:budget_chars]))
        budget_chars -= len(chunk.text)
    return selected


def _score_question(question: Question, chunks: list[RetrievedChunk]) -> _QuestionResult:
    passages = [item for item in question.evidence if isinstance(item, str)]
    normalized = dict(zip(passages, normalize_for_matching(passages), strict=True))
    matches = find_passages([chunk.text for chunk in chunks], list(normalized.values())) if passages else []

    def find_rank(item: str | EvidencePage) -> int | None:
        if isinstance(item, str):
            return next((rank for rank, contained in enumerate(matches, 1) if normalized[item] in contained), None)
        return next(
            (rank for rank, each in enumerate(chunks, 1) if each.source == item.source and item.page in each.pages),
            None,
        )

    ranks = list(map(find_rank, question.evidence))
    return _QuestionResult(
        reciprocal_rank=max((1 / rank for rank in ranks if rank), default=0),
        char_count=sum(len(chunk.text) for chunk in chunks),
        missed=[
            (str(item), EvidenceKey(normalized[item], question.tenant) if isinstance(item, str) else item)
            for item, rank in zip(question.evidence, ranks, strict=True)
            if not rank
        ],
    )
