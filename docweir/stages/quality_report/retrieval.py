"""Measure retrieval on the chunks in the lake, published or not, with the same search that users get."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from docweir.document.status import FileStatus
from docweir.errors import ConfigError
from docweir.masking import get_masker
from docweir.quality.redaction import redact_file_row
from docweir.retrieval.entries import ChunkPartition, TitledChunks, compute_entries_fingerprint, use_local_store
from docweir.retrieval.evaluation.causes import Explanation, MissCause, StageText, restore_text_by_rule
from docweir.retrieval.evaluation.questions import EvidencePage, Question, load_questions
from docweir.retrieval.evaluation.scores import Evaluation, RetrievedChunk, evaluate_retrieval, truncate_to_budget
from docweir.retrieval.hits import Hit
from docweir.retrieval.index import Query, get_index_root, lock_index, open_index, require_libraries
from docweir.retrieval.queries import normalize_query
from docweir.retrieval.scopes import create_tenant_scope
from docweir.settings.input import has_tenants
from docweir.settings.model import Settings
from docweir.stages.chunks.stage import CHUNKS
from docweir.stages.context import RunContext
from docweir.stages.materialization import get_catalog
from docweir.stages.normalized_docs.stage import load_texts
from docweir.stages.release.contents import plan_partitions
from docweir.storage.data_directory import DataDirectory
from docweir.storage.releases.parts import PartPlan
from docweir.utils.cache_files import load_cached_value, save_cached_value
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.hashing import compute_digest

# A character budget is filled from this many hits per thousand characters, which suffices unless chunks are phrases.
HITS_PER_THOUSAND_CHARS = 20


def compute_retrieval_fingerprint(settings: Settings) -> str | None:
    """Return the fingerprint of the measurement, or None without `eval.questions`. Also validate the questions."""
    if not (file := settings.eval.questions_file):
        return None
    require_libraries(use_local_store(settings).index)
    validate_tenants(load_questions(Path(file)), settings)
    modules = [function.__module__ for function in (evaluate_retrieval, open_index, normalize_query)]
    values = [
        settings.eval,
        settings.index.query_prefix,
        settings.mask,
        settings.clean.nfkc,
        compute_entries_fingerprint(settings),
    ]
    return compute_fingerprint(modules, ["lancedb"], values)


def measure_retrieval(context: RunContext, files: pl.DataFrame) -> dict[str, Any] | None:
    """Return the input of the check `recall`. It omits the evidence, because that text may have to be erased."""
    if not (file := context.settings.eval.questions_file):
        return None
    directory = get_index_root(context.data) / "candidate"
    key = compute_digest(compute_retrieval_fingerprint(context.settings), get_catalog(context, CHUNKS).metadata.version)
    if (result := load_cached_value(directory / "recall.json", key, dict[str, Any])) is None:
        evaluation = evaluate_questions(context, files, load_questions(Path(file)), context.data, directory)
        misses = [msgspec.to_builtins(miss) | {"passage": None} for miss in evaluation.misses]
        result = {"questions": evaluation.questions, "mrr": evaluation.mrr, "misses": misses}
        save_cached_value(directory / "recall.json", key, result)
    return result


def evaluate_questions(
    context: RunContext, files: pl.DataFrame, questions: Sequence[Question], data: DataDirectory, index_directory: Path
) -> Evaluation:
    """Index the chunks of `files` in `index_directory`, and search for each question. Vectors are cached in `data`."""
    settings = context.settings
    files = files.with_columns(pl.col("status").fill_null(FileStatus.PUBLISHED))
    plans = plan_partitions(context, files)
    questions = [_normalize_question(question, files, settings) for question in questions]
    budget = settings.eval.budget_chars
    limit = (budget // 1000 + 1) * HITS_PER_THOUSAND_CHARS if budget else settings.eval.top
    # Unpublished chunks never go to a server that others search.
    with lock_index(data), open_index(data, use_local_store(settings), index_directory) as index:
        synced = index.sync(
            [ChunkPartition(plan.prefix, plan.digest, partial(_load_titled_chunks, files, plan)) for plan in plans]
        )
        queries = [Query(question.question, create_tenant_scope(question.tenant)) for question in questions]
        results = (list(map(_convert_hit, hits)) for hits in index.search(queries, limit))
        retrieved = (truncate_to_budget(budget, chunks) if budget else chunks for chunks in results)
        load_stage_texts = partial(_iterate_stage_texts, context, files, plans)
        return evaluate_retrieval(questions, retrieved, synced.rows, load_stage_texts, partial(_explain_page, files))


def validate_tenants(questions: Sequence[Question], settings: Settings) -> None:
    """Raise ConfigError unless the questions name a tenant exactly when `access` configures tenants."""
    requires_tenant = has_tenants(settings.access)
    for number, question in enumerate(questions, 1):
        if requires_tenant and question.tenant is None:
            raise ConfigError(f"the documents belong to tenants, so question {number} must name its `tenant`")
        if not requires_tenant and question.tenant is not None:
            raise ConfigError(f"question {number} names a tenant, but none is set up under `access` in the config")


def _load_titled_chunks(files: pl.DataFrame, plan: PartPlan) -> Iterator[TitledChunks]:
    documents = files.filter(pl.col("doc_id").str.starts_with(plan.prefix), status=FileStatus.PUBLISHED)
    titles = dict(documents.select("doc_id", "title").iter_rows())
    return (TitledChunks(titles[document.doc_id], chunks) for document, chunks in plan.load())


def _iterate_stage_texts(context: RunContext, files: pl.DataFrame, plans: list[PartPlan]) -> Iterator[StageText]:
    """Yield the texts of each stage from the last to the first, each with what it explains about a missed passage."""
    for plan in plans:
        for document, chunks in plan.load():
            explanation = Explanation(MissCause.NOT_RETRIEVED, document.source)
            yield from (StageText(chunk.text, document.tenant, explanation) for chunk in chunks)
    normalized = files.drop_nulls("document_checksum").sort("file_hash")
    published = normalized.filter(status=FileStatus.PUBLISHED)
    for row, stored in zip(published.iter_rows(named=True), load_texts(context, published), strict=True):
        yield StageText(stored.text, row["tenant"], Explanation(MissCause.SPLIT, row["source"]))
    for row, stored in zip(normalized.iter_rows(named=True), load_texts(context, normalized), strict=True):
        if row["status"] != FileStatus.PUBLISHED:
            outcome = f"{row['status']}: {redact_file_row(row)['reason']}"
            yield StageText(stored.text, row["tenant"], Explanation(MissCause.REMOVED, row["source"], outcome))
        for rule, text in restore_text_by_rule(stored.text, stored.removals):
            yield StageText(text, row["tenant"], Explanation(MissCause.REMOVED, row["source"], rule))


def _convert_hit(hit: Hit) -> RetrievedChunk:
    return RetrievedChunk(hit.text, hit.source, range(hit.page_start or 1, (hit.page_end or 0) + 1))


def _explain_page(files: pl.DataFrame, evidence: EvidencePage) -> Explanation:
    if not (row := next(files.filter(source=evidence.source).iter_rows(named=True), None)):
        return Explanation(MissCause.LOST, None, "no file has this path")
    if row["status"] != FileStatus.PUBLISHED:
        return Explanation(MissCause.REMOVED, row["source"], f"{row['status']}: {redact_file_row(row)['reason']}")
    has_text = evidence.page <= (row["pages"] or 0) and evidence.page not in (row["empty_pages"] or ())
    return Explanation(MissCause.NOT_RETRIEVED if has_text else MissCause.LOST, row["source"])


def _normalize_question(question: Question, files: pl.DataFrame, settings: Settings) -> Question:
    evidence = [
        normalize_query(item, settings) if isinstance(item, str) else _resolve_page(item, files, settings)
        for item in question.evidence
    ]
    return Question(normalize_query(question.question, settings), evidence, question.tenant)


def _resolve_page(evidence: EvidencePage, files: pl.DataFrame, settings: Settings) -> EvidencePage:
    """Return the page with the masked path under which the same bytes are published."""
    source = get_masker(settings.mask).mask_text(evidence.source.replace("\\", "/").removeprefix("./"))
    doc_ids = files.filter(source=source)["doc_id"].implode()
    published = files.filter(pl.col("doc_id").is_in(doc_ids), status=FileStatus.PUBLISHED)
    return EvidencePage(published["source"][0] if published.height else source, evidence.page)
