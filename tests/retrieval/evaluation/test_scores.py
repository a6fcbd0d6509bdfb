"""Recall, MRR and the causes of misses."""

import pytest

from docweir.document import Removal
from docweir.retrieval.evaluation.causes import Explanation, MissCause, StageText, restore_text_by_rule
from docweir.retrieval.evaluation.questions import Question
from docweir.retrieval.evaluation.scores import RetrievedChunk, evaluate_retrieval, truncate_to_budget


def evaluate_texts(questions, texts_by_question, chunk_count, load_stage_texts):
    retrieved = [list(map(RetrievedChunk, texts)) for texts in texts_by_question]
    return evaluate_retrieval(questions, retrieved, chunk_count, load_stage_texts, explain_page=None)


def test_recall_and_mrr_are_averaged_over_questions():
    questions = [Question("a", ["one", "two"]), Question("b", ["three"]), Question("c", ["four"])]
    result = evaluate_texts(questions, [["nothing", "one"], ["three", "three"], []], 9, list)
    assert result.recall == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert result.mrr == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert [(miss.question, miss.passage) for miss in result.misses] == [("a", "two"), ("c", "four")]


def test_matching_ignores_markup_but_requires_the_whole_passage():
    questions = [Question("q", ["Open the gate, slowly."])]
    assert evaluate_texts(questions, [["- open **the**\ngate slowly"]], 1, list).recall == 1
    assert evaluate_texts(questions, [["Open the gate,", "slowly."]], 2, list).recall == 0


def test_text_of_another_tenant_does_not_explain_a_miss():
    stage_texts = [StageText("the price", "acme", Explanation(MissCause.NOT_RETRIEVED, "acme/a.txt"))]
    questions = [Question("q", ["price"], tenant) for tenant in ("acme", "globex")]
    result = evaluate_texts(questions, [[], []], 1, lambda: stage_texts)
    assert [miss.cause for miss in result.misses] == [MissCause.NOT_RETRIEVED, MissCause.LOST]


def test_shared_text_explains_a_miss_of_any_tenant():
    stage_texts = [StageText("the price", "*", Explanation(MissCause.SPLIT, "common/a.txt"))]
    result = evaluate_texts([Question("q", ["price"], "acme")], [[]], 1, lambda: stage_texts)
    assert [miss.cause for miss in result.misses] == [MissCause.SPLIT]


def test_budget_truncates_the_last_chunk():
    assert [chunk.text for chunk in truncate_to_budget(5, map(RetrievedChunk, ["abc", "def", "ghi"]))] == ["abc", "de"]


def test_removals_are_restored_per_rule():
    removals = [Removal("b", "2", offset=2), Removal("a", "1", offset=1), Removal("spaces", "  ", offset=0)]
    assert dict(restore_text_by_rule("xyz", removals)) == {"b": "xy2z", "a": "x1yz", "b, a": "x1y2z"}
