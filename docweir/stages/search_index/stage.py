"""Synchronize the search backend that `index.store` names with the current release."""

from docweir.document.status import Asset
from docweir.retrieval.entries import compute_entries_fingerprint
from docweir.retrieval.index import require_libraries
from docweir.retrieval.mirror import sync_index
from docweir.settings.model import Settings
from docweir.stages.context import RunContext
from docweir.stages.materialization import Stage, StageOutput, StageResult, finish_stage, get_catalog
from docweir.stages.release.stage import RELEASE
from docweir.utils.hashing import compute_digest


def build_search_index(context: RunContext) -> StageResult:
    """Apply the release's changes to the index. The run fails if the index then differs from the release."""
    files = get_catalog(context, RELEASE).files
    result = sync_index(context.data, context.settings)
    output = StageOutput(
        files.select("source", "doc_id", "chunks"),
        row_count=result.rows,
        details={"differing_parts": result.mismatched_partition_count},
        run_metadata={
            "chunks_upserted": result.upserted,
            "chunks_updated": result.updated,
            "chunks_deleted": result.deleted,
            "chunks_embedded": result.embedded,
        },
    )
    return finish_stage(context, SEARCH_INDEX, output, can_stop=True)


def _compute_stage_fingerprint(settings: Settings) -> str:
    require_libraries(settings.index)
    return compute_digest(compute_entries_fingerprint(settings), settings.index.store, settings.index.table)


SEARCH_INDEX = Stage(Asset.SEARCH_INDEX, (RELEASE,), _compute_stage_fingerprint)
