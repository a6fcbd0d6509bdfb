"""Diagnosis of a missed passage: the last pipeline stage whose text contains it identifies the cause."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from docweir.document import Edit, Removal
from docweir.document.edits import apply_text_edits
from docweir.retrieval.evaluation.matching import find_passages
from docweir.settings.input import SHARED_TENANT

BATCH_CHARS = 4_000_000  # of stage text that is loaded and searched at a time


class MissCause(StrEnum):
    """Why a passage was missed. Reports and `docweir eval --json` contain these values."""

    LOST = "lost in parsing"
    REMOVED = "removed by a rule"
    SPLIT = "cut across chunks"
    NOT_RETRIEVED = "not retrieved"


class Explanation(NamedTuple):
    """The cause of a miss, with the file that contains the passage and the rule that removed it, where known."""

    cause: MissCause
    source: str | None = None
    rule: str | None = None


class StageText(NamedTuple):
    """A text at one pipeline stage, with the explanation that applies if it contains a missed passage."""

    text: str
    tenant: str | None
    explanation: Explanation


class EvidenceKey(NamedTuple):
    """A passage, reduced to its lower-case letters and digits, and the tenant whose texts may contain it."""

    normalized_text: str
    tenant: str | None


def explain_misses(
    missed_keys: Collection[EvidenceKey], stage_texts: Iterable[StageText]
) -> dict[EvidenceKey, Explanation]:
    """Map each key to the explanation of the first stage text that contains it. `stage_texts` is consumed lazily."""
    explanations = dict.fromkeys(missed_keys, Explanation(MissCause.LOST))
    pending_keys, all_tenants = set(missed_keys), {key.tenant for key in missed_keys}
    batches = _split_into_batches(stage_texts)
    while pending_keys and (batch := next(batches, None)):
        passages = sorted({key.normalized_text for key in pending_keys})
        for stage_text, matches in zip(batch, find_passages([item.text for item in batch], passages), strict=True):
            tenants = all_tenants if stage_text.tenant == SHARED_TENANT else [stage_text.tenant]
            for key in pending_keys & {EvidenceKey(match, tenant) for match in matches for tenant in tenants}:
                explanations[key] = stage_text.explanation
                pending_keys.remove(key)
    return explanations


def restore_text_by_rule(text: str, removals: Sequence[Removal]) -> Iterator[tuple[str, str]]:
    """Yield each rule's name with `text` as it would be without that rule, and finally the same for all rules together.

    Removals without a letter or digit are ignored.
    """
    removals = [removal for removal in removals if any(map(str.isalnum, removal.text))]
    rules = list(dict.fromkeys(removal.rule for removal in removals))
    for rule in rules:
        yield rule, _restore_removals(text, [removal for removal in removals if removal.rule == rule])
    if len(rules) > 1:
        yield ", ".join(rules), _restore_removals(text, removals)


def _restore_removals(text: str, removals: Sequence[Removal]) -> str:
    """Insert each removal at its offset, or at the end if it has none."""
    insertions = [(len(text) if removal.offset is None else removal.offset, removal.text) for removal in removals]
    return apply_text_edits(
        text, (Edit(offset, offset, removed) for offset, removed in sorted(insertions, key=lambda pair: pair[0]))
    )


def _split_into_batches(stage_texts: Iterable[StageText]) -> Iterator[list[StageText]]:
    batch, char_count = [], 0
    for stage_text in stage_texts:
        batch.append(stage_text)
        if (char_count := char_count + len(stage_text.text)) >= BATCH_CHARS:
            yield batch
            batch, char_count = [], 0
    yield batch
