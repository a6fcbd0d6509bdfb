"""Ranking: full-text, document and vector scores are combined, and the best distinct chunks become hits."""

from collections import Counter, defaultdict
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict

from docweir.dedup.copies import rank_copy
from docweir.document.published import PublishedChunk
from docweir.retrieval.backends.base import ScoredChunk
from docweir.retrieval.hits import Hit

# A chunk that is mediocre by one score can be the best by their sum, so each retriever returns this many texts.
MIN_CANDIDATES = 50
# A document's BM25 score is lower than a chunk's for equal evidence, because there are fewer documents than chunks.
DOCUMENT_WEIGHT = 1.5
VECTOR_WEIGHT = 0.35  # The full-text score has the rest.
# A score is multiplied by these for each better hit on the same page, and in the same document. Such hits tend to
# repeat each other, and are wrong together.
SAME_PAGE_FACTOR = 0.85
SAME_DOCUMENT_FACTOR = 0.99

_decode_chunk = msgspec.json.Decoder(PublishedChunk).decode

Retriever = Callable[[int], list[ScoredChunk]]  # takes the maximum number of rows


class Candidate(NamedTuple):
    """A retrieved chunk. A higher score is better."""

    chunk: PublishedChunk
    score: float


Candidates = dict[str, Candidate]  # by chunk id


def retrieve_candidates(retriever: Retriever, limit: int) -> Candidates:
    """Return the best rows, with enough distinct texts for `limit` hits. The row limit grows if rows repeat a text."""
    text_count = max(limit, MIN_CANDIDATES)
    row_limit = 2 * text_count
    while True:
        rows = [Candidate(_decode_chunk(chunk_json), score) for chunk_json, score in retriever(row_limit)]
        if len(rows) < row_limit or len({row.chunk.text_hash for row in rows}) >= text_count:
            return {row.chunk.chunk_id: row for row in rows}
        row_limit *= 4


def combine_scores(by_terms: Candidates, document_scores: dict[str, float], by_vector: Candidates) -> list[Candidate]:
    """Return every candidate with a score between 0 and 1. A retriever that did not return it adds nothing."""
    chunks = {chunk_id: candidate.chunk for chunk_id, candidate in (by_terms | by_vector).items()}
    text_scores = {
        chunk_id: (by_terms[chunk_id].score if chunk_id in by_terms else 0)
        + DOCUMENT_WEIGHT * document_scores.get(chunk.doc_id, 0)
        for chunk_id, chunk in chunks.items()
    }
    # BM25 is 0 without a match, but the similarity of unrelated texts depends on the model.
    text_scores = _scale_scores(text_scores, minimum=0)
    similarities = {chunk_id: candidate.score for chunk_id, candidate in by_vector.items()}
    vector_scores = _scale_scores(similarities, minimum=min(similarities.values(), default=0))
    weight = VECTOR_WEIGHT if by_terms and by_vector else float(bool(by_vector))
    return [
        Candidate(chunk, (1 - weight) * text_scores[chunk_id] + weight * vector_scores.get(chunk_id, 0))
        for chunk_id, chunk in chunks.items()
    ]


def select_hits(candidates: list[Candidate], limit: int) -> list[Hit]:
    """Return the best `limit` distinct texts, spread over pages and documents."""
    copies: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda each: (-each.score, each.chunk.chunk_id)):
        copies[candidate.chunk.text_hash].append(candidate)
    groups = list(copies.values())
    preferred = [min((each.chunk for each in group), key=lambda chunk: rank_copy(chunk.source)) for group in groups]
    document_counts: Counter[str] = Counter()
    page_counts: Counter[tuple[str, int | None]] = Counter()
    queue = [(-group[0].score, index) for index, group in enumerate(groups)]  # sorted, and so a heap
    hits: list[Hit] = []
    while queue and len(hits) < limit:
        negated_score, index = heappop(queue)
        chunk, group = preferred[index], groups[index]
        page = chunk.doc_id, chunk.page_start
        factor = SAME_DOCUMENT_FACTOR ** document_counts[chunk.doc_id] * SAME_PAGE_FACTOR ** page_counts[page]
        if (score := factor * group[0].score) < -negated_score:  # A hit was selected since it was queued.
            heappush(queue, (-score, index))
            continue
        document_counts[chunk.doc_id] += 1
        page_counts[page] += chunk.page_start is not None
        also_in = sorted({candidate.chunk.source for candidate in group} - {chunk.source})
        hits.append(Hit(**asdict(chunk), score=round(score, 6), also_in=also_in))
    return hits


def _scale_scores(scores: dict[str, float], minimum: float) -> dict[str, float]:
    """Scale `scores` linearly, so that `minimum` becomes 0 and the best score 1."""
    spread = max(scores.values(), default=minimum) - minimum
    return {key: (score - minimum) / spread if spread else 1 for key, score in scores.items()}
