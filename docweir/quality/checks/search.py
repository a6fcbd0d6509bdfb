"""Checks on retrieval quality and on the search index."""

from docweir.document.status import Asset
from docweir.quality.check import CheckContext, Measurement, QualityCheck, build_failing_items
from docweir.retrieval.evaluation.scores import compute_recall


def measure_recall(context: CheckContext) -> Measurement:
    """Measure the recall on `eval.questions`. It lists questions instead of files, so a waiver names a question."""
    if not (retrieval := context.details["retrieval"]):
        return Measurement(0, applies=False)
    waived = context.decisions.accepted.get("recall", {})
    misses = [miss for miss in retrieval["misses"] if miss["question"] not in waived]
    return Measurement(
        compute_recall(retrieval["questions"], [miss["weight"] for miss in misses]),
        build_failing_items({miss["question"]: _describe_miss(miss) for miss in misses}),
    )


def _describe_miss(miss: dict[str, str | None]) -> str:
    rule, source = miss["rule"], miss["source"]
    return f"{miss['cause']}{f' ({rule})' if rule else ''}{f', in {source}' if source else ''}"


CHECKS = [
    QualityCheck(
        "recall",
        Asset.QUALITY_REPORT,
        "Evidence that a search finds, if eval.questions names questions",
        "`docweir eval` lists every miss with its cause. If you accept, later runs ignore the questions missed now.",
        measure_recall,
        limit=0.7,
        severity="hold",
        minimum=True,
    ),
    QualityCheck(
        "index_matches_release",
        Asset.SEARCH_INDEX,
        "Partitions of the release that differ from the search index",
        "Another program writes to the index. Stop it, and run again.",
        lambda context: Measurement(context.details["differing_parts"], acceptable=False),
        limit=0,
        severity="hold",
        unit="count",
        is_invariant=True,
    ),
]
