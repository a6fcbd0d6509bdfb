"""Compare retrieval under different settings, without changing the lake."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from docweir.document.status import Asset, FileStatus
from docweir.errors import LakeError
from docweir.retrieval.evaluation.questions import Question
from docweir.retrieval.evaluation.scores import Evaluation
from docweir.retrieval.index import get_index_root
from docweir.settings.model import Settings
from docweir.stages.chunks.stage import CHUNKS, build_chunks
from docweir.stages.context import RunContext
from docweir.stages.deduped_docs.stage import build_deduped_docs
from docweir.stages.normalized_docs.stage import build_normalized_docs
from docweir.stages.quality_report.retrieval import evaluate_questions, validate_tenants
from docweir.storage.data_directory import DataDirectory
from docweir.workers.pool import WorkerPool, open_pool


def compare_settings(
    data: DataDirectory,
    variants: Mapping[str, Settings],
    questions: Sequence[Question],
    on_lock_wait: Callable[[], object],
) -> dict[str, Evaluation]:
    """Evaluate the questions under each named variant. The workers are those of the first."""
    with data.acquire_lock(on_lock_wait), open_pool(next(iter(variants.values())).workers) as pool:
        return {name: evaluate_settings(data, settings, pool, questions) for name, settings in variants.items()}


def evaluate_settings(
    data: DataDirectory, settings: Settings, pool: WorkerPool, questions: Sequence[Question]
) -> Evaluation:
    """Clean and chunk the stored readings under `settings`, and evaluate the questions on the result."""
    validate_tenants(questions, settings)
    with _create_scratch_copy(data) as scratch:
        context = RunContext(data.require_last_inputs(), scratch, settings, pool)
        try:
            build_normalized_docs(context)
            build_deduped_docs(context)
            files = build_chunks(context).output.files
        except LakeError as error:
            raise LakeError(f"the lake is not up to date, so use `docweir run` first: {error}") from error
        evaluation = evaluate_questions(context, files, questions, data, scratch.root / "index")
    unchunked = files.filter(status=FileStatus.FAILED, stage=Asset.CHUNKS).select("source", "reason")
    return replace(evaluation, unchunked=dict(unchunked.iter_rows()))


@contextmanager
def _create_scratch_copy(data: DataDirectory) -> Iterator[DataDirectory]:
    """Yield a data directory of symbolic links into `data`. This is safe because stages only ever replace files."""
    scratch = DataDirectory(get_index_root(data) / "trial")
    shutil.rmtree(scratch.root, ignore_errors=True)
    try:
        for name in ("ledgers", *(stage.asset for stage in (*CHUNKS.list_ancestors(), CHUNKS))):
            if (data.lake / name).exists():
                shutil.copytree(data.lake / name, scratch.lake / name, copy_function=os.symlink)
        if data.decisions.exists():
            scratch.decisions.symlink_to(data.decisions)
        yield scratch
    finally:
        shutil.rmtree(scratch.root, ignore_errors=True)
