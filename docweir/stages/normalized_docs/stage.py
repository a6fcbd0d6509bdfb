"""Plan which documents to normalize, and add their text statistics and statuses to the catalog."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
import polars as pl
from msgspec import Struct

from docweir.document import Removal
from docweir.document.status import Asset
from docweir.masking import MASKING_LIBRARIES
from docweir.settings.model import Settings
from docweir.stages.context import RunContext
from docweir.stages.materialization import Stage, StageOutput, StageResult, finish_stage, get_catalog
from docweir.stages.normalized_docs.quarantine import quarantine_documents
from docweir.stages.normalized_docs.task import NormalizeCounts, normalize_document
from docweir.stages.ocr_texts.stage import OCR_TEXTS, load_ocr_results, parse_ocr_references
from docweir.stages.page_texts.stage import load_readings
from docweir.stages.per_file import (
    IS_PENDING,
    compute_rows,
    get_row_key,
    join_rows,
    map_distinct,
    map_settings,
    sample_files,
)
from docweir.storage.decisions import Verdict
from docweir.storage.lake.partitioned_table import PartitionedTable, remove_damaged_partition
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.hashing import compute_digest
from docweir.workers.tasks import RowKey, Task

MAX_PREVIEW_CHARS = 300

PageVerdicts = dict[str, dict[int, Verdict]]  # by file hash and page number


class StoredText(Struct):
    """A stored document without the spans and locations, which only chunking needs."""

    text: str
    removals: list[Removal]


@remove_damaged_partition()
def build_normalized_docs(context: RunContext) -> StageResult:
    """Normalize every pending file whose document is not stored yet, and quarantine the unusable ones."""
    files = get_catalog(context, OCR_TEXTS).files
    verdicts = {
        file_hash: {page: by_page[page] for page in sorted(filter(None, by_page))}
        for file_hash, by_page in context.decisions.group_verdicts_by_file().items()
    }
    files = files.with_columns(document_recipe=_compute_row_fingerprints(context, files, verdicts))
    plan = files.filter(IS_PENDING).select(
        "file_hash", "size", "profile", "read_recipe", "parts", "ocr_rows", recipe="document_recipe"
    )
    update = compute_rows(context, open_documents_table(context), plan, partial(_create_tasks, context, verdicts))
    rows = update.rows.rename({"checksum": "document_checksum"})
    files = quarantine_documents(context, join_rows(files, rows, "document_recipe", Asset.NORMALIZED_DOCS))
    output = StageOutput(
        files, len(update.computed_hashes), update.reused_count, rows.height, preview=_create_preview(context, files)
    )
    return finish_stage(context, NORMALIZED_DOCS, output)


def open_documents_table(context: RunContext) -> PartitionedTable:
    """Return the lake table that has a Document for each file."""
    return context.open_table(Asset.NORMALIZED_DOCS, NormalizeCounts)


def load_documents(context: RunContext, files: pl.DataFrame) -> Iterator[bytes]:
    """Yield each file's Document as JSON. Sorting `files` by hash minimizes partition reads."""
    keys = (RowKey(*row) for row in files.select("file_hash", "document_recipe").iter_rows())
    return (content for _, content in open_documents_table(context).read_contents(keys))


def load_texts(context: RunContext, files: pl.DataFrame) -> Iterator[StoredText]:
    """Yield each file's text and removals."""
    return map(msgspec.json.Decoder(StoredText).decode, load_documents(context, files))


def _create_tasks(context: RunContext, verdicts: PageVerdicts, missing: pl.DataFrame) -> Iterator[Task]:
    inputs = missing.iter_rows(named=True), load_readings(context, missing), load_ocr_results(context, missing)
    for row, stored_parts, ocr_rows in zip(*inputs, strict=True):
        ocr_json = None
        if ocr_rows or row["file_hash"] in verdicts:  # An OcrResults, assembled without decoding its rows.
            pages = {reference.part: content for reference, content in ocr_rows if not reference.image_key}
            images = {reference.image_key: content for reference, content in ocr_rows if reference.image_key}
            page_verdicts = verdicts.get(row["file_hash"], {})
            ocr_json = msgspec.json.encode({"pages": pages, "images": images, "verdicts": page_verdicts})
        arguments = (stored_parts, ocr_json, context.get_settings(row["profile"]))
        yield Task(get_row_key(row), normalize_document, arguments, row["size"])


def _create_preview(context: RunContext, files: pl.DataFrame) -> list[dict[str, Any]]:
    sample = sample_files(files)
    rows = zip(
        sample.select("source", "title", "chars", "file_hash").to_dicts(), load_texts(context, sample), strict=True
    )
    return [row | {"text": stored.text[:MAX_PREVIEW_CHARS]} for row, stored in rows]


def _compute_row_fingerprints(context: RunContext, files: pl.DataFrame, verdicts: PageVerdicts) -> pl.Expr:
    """Return each file's fingerprint. Only a file with OCR rows or verdicts depends on `ocr.min_confidence`."""

    def compute_ocr_digest(profile: str, ocr_rows: str | None, reviewed_hash: str | None) -> str:
        page_verdicts = [
            (page, each.verdict, each.text) for page, each in verdicts.get(reviewed_hash or "", {}).items()
        ]
        rows = [(row.image_key, row.part, row.checksum, row.error) for row in parse_ocr_references(ocr_rows)]
        min_confidence = context.get_settings(profile).ocr.min_confidence
        return compute_digest(rows, page_verdicts, min_confidence) if rows or page_verdicts else ""

    files = files.with_columns(reviewed_hash=pl.when(pl.col("file_hash").is_in(list(verdicts))).then("file_hash"))
    ocr_digests = map_distinct(files, ["profile", "ocr_rows", "reviewed_hash"], compute_ocr_digest)
    task_fingerprints = map_settings(context, files, _compute_task_fingerprint)
    return pl.concat_str(task_fingerprints, "read_checksum", ocr_digests, separator="-")


def _compute_task_fingerprint(settings: Settings) -> str:
    code = [normalize_document.__module__, *(rule.name for rule in settings.clean.rules if ":" in rule.name)]
    image_options = settings.image_mode, settings.pictures.min_pixels, settings.ocr.activation_hint
    options = [settings.chunk.table_rows, image_options, settings.read.publish_hidden]
    return compute_fingerprint(
        code, ["pyromark", "lxml", *MASKING_LIBRARIES], [settings.clean, settings.mask, *options]
    )


def _compute_stage_fingerprint(settings: Settings) -> str:
    by_path = [(_compute_task_fingerprint(each), each.ocr.min_confidence) for each in settings.list_variants()]
    return compute_digest(by_path, settings.quality.document_garbage)


NORMALIZED_DOCS = Stage(Asset.NORMALIZED_DOCS, (OCR_TEXTS,), _compute_stage_fingerprint)
