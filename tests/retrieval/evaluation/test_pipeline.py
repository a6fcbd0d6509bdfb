"""`docweir eval` and the check `recall`, on a real lake."""

import json

import pytest

from docweir.errors import ConfigError
from docweir.operations.evaluate import evaluate_settings
from docweir.retrieval.evaluation.causes import MissCause
from docweir.retrieval.evaluation.questions import Question
from docweir.retrieval.index import get_index_root
from docweir.stages.pipeline import load_validated_settings
from docweir.stages.quality_report import retrieval
from tests.retrieval.endpoint import MockEndpoint
from tests.retrieval.project import SearchProject, build_pdf

FIRST_SENTENCE, SECOND_SENTENCE = (
    "The heron waits beside the weir all morning.",
    "Then it takes a trout and flies off to the alders.",
)
QUESTIONS = [
    Question("Who to call about the sluice?", ["Call １３８１２３４５６７８ about the sluice."]),
    Question("What does the heron do?", [f"{FIRST_SENTENCE} {SECOND_SENTENCE}"]),
    Question("What is the sluice made of?", ["Otters sleep in holts."]),
    Question("Is there a note?", ["An editor's remark"]),
    Question("What is in the image?", ["A sentence that no reader found."]),
]


@pytest.fixture
def search_project(tmp_path):
    search_project = SearchProject(tmp_path)
    search_project.write("heron.txt", f"{FIRST_SENTENCE} {SECOND_SENTENCE}")
    search_project.write("sluice.md", "Call 13812345678 about the sluice.\n\n<!-- An editor's remark -->\n")
    search_project.write("otter.txt", "Otters sleep in holts.")
    search_project.write("table.md", "| Gate | Width |\n|---|---|\n| North | 4 m |\n")
    search_project.configure(chunk={"max_chars": 60})
    return search_project


def write_questions(search_project, questions):
    lines = (json.dumps({"question": q.question, "evidence": q.evidence}) for q in questions)
    (search_project.root / "questions.jsonl").write_text("\n".join(lines))
    return search_project.root / "questions.jsonl"


def run_evaluation(search_project, questions, changes=None):
    settings = load_validated_settings(search_project.config, changes)
    return evaluate_settings(search_project.data, settings, search_project.create_run_context().pool, questions)


def get_lake_ctimes(search_project):
    files = (
        file
        for file in search_project.data.root.rglob("*")
        if not file.is_relative_to(get_index_root(search_project.data))
    )
    return {file: file.stat().st_ctime_ns for file in files if file.is_file()}


def test_each_miss_has_its_cause(search_project):
    search_project.publish()
    result = run_evaluation(search_project, QUESTIONS)
    assert (result.recall, result.mrr) == (0.2, 0.2)
    assert [(miss.cause, miss.source) for miss in result.misses] == [
        (MissCause.SPLIT, "heron.txt"),
        (MissCause.NOT_RETRIEVED, "otter.txt"),
        (MissCause.REMOVED, "sluice.md"),
        (MissCause.LOST, None),
    ]
    assert result.misses[2].rule == "comments"


def test_evidence_may_be_a_page(tmp_path):
    project = SearchProject(tmp_path)
    pdf = build_pdf(["The kiln was fired in the morning."], ["The weir was inspected in the evening."])
    project.write("log.pdf", pdf)
    project.write("old/log.pdf", pdf)
    project.configure(chunk={"max_chars": 50, "overlap": 0})
    project.publish()
    pages = [("log.pdf", 2), ("old/log.pdf", 2), ("log.pdf", 1), ("log.pdf", 3), ("missing.pdf", 1)]
    lines = [json.dumps({"question": "weir", "evidence": [{"source": name, "page": page}]}) for name, page in pages]
    (file := tmp_path / "pages.jsonl").write_text("\n".join(lines))
    (result,) = json.loads(project.run_cli("eval", file, "--json").stdout)
    assert result["recall"] == 0.4
    assert [(miss["passage"], miss["cause"]) for miss in result["misses"]] == [
        ("log.pdf, page 1", "not retrieved"),
        ("log.pdf, page 3", "lost in parsing"),
        ("missing.pdf, page 1", "lost in parsing"),
    ]


def test_trial_chunk_settings_need_no_input_and_do_not_modify_the_lake(search_project):
    search_project.publish()
    search_project.input.rename(search_project.root / "moved")
    before = get_lake_ctimes(search_project)
    assert run_evaluation(search_project, QUESTIONS, {"chunk": {"max_chars": 200}}).recall == 0.4
    as_fields = [Question("How wide is the north gate?", ["Gate: North | Width: 4 m"])]
    assert run_evaluation(search_project, as_fields).recall == 0
    assert run_evaluation(search_project, as_fields, {"chunk": {"table_rows": "fields"}}).recall == 1
    assert get_lake_ctimes(search_project) == before


def return_no_ranges(document, settings):
    return []


def test_files_that_a_trial_cannot_chunk_are_reported(search_project):
    search_project.publish()
    result = run_evaluation(
        search_project, QUESTIONS, {"chunk": {"chunker": "tests.retrieval.evaluation.test_pipeline:return_no_ranges"}}
    )
    assert (result.recall, len(result.unchunked)) == (0, 4)


def test_evaluation_reuses_cached_vectors_and_does_not_send_local_only_text(search_project):
    with MockEndpoint() as endpoint:
        access = [{"paths": ["otter.txt"], "labels": ["local_only"]}]
        search_project.configure(index={"store": "lancedb", **endpoint.settings}, access=access)
        search_project.publish()
        assert not any("Otters" in text for text in endpoint.take_texts())
        run_evaluation(search_project, QUESTIONS[2:3])
        assert endpoint.take_texts() == [QUESTIONS[2].question]
        endpoint.shutdown()


def test_questions_require_and_use_a_tenant(search_project):
    search_project.configure(
        access=[{"paths": ["otter.txt"], "tenant": "zoo"}, {"paths": ["heron.txt"], "tenant": "park"}]
    )
    search_project.publish()
    questions = [Question("Where do otters sleep?", ["Otters sleep in holts."], tenant) for tenant in ("zoo", "park")]
    assert run_evaluation(search_project, questions).recall == 0.5
    with pytest.raises(ConfigError, match="question 1 must name"):
        run_evaluation(search_project, QUESTIONS)


def test_low_recall_blocks_a_release_until_the_misses_are_accepted(search_project, monkeypatch):
    write_questions(search_project, QUESTIONS[:2])
    search_project.configure(eval={"questions": "questions.jsonl"})
    assert search_project.run().status == "published"
    assert FIRST_SENTENCE not in (search_project.current / "manifest.json").read_text()

    search_project.configure(eval={"questions": "questions.jsonl"}, chunk={"max_chars": 60})
    held = search_project.run()
    (finding,) = (finding for finding in held.failed_checks if finding.is_blocking)
    assert (held.status, finding.name, finding.value) == ("held", "recall", 0.5)
    assert (finding.files[0].source, finding.files[0].cause) == (
        QUESTIONS[1].question,
        "cut across chunks, in heron.txt",
    )

    monkeypatch.setattr(retrieval, "evaluate_questions", None)  # the same data is not measured again
    assert search_project.run(accept=True).status == "published"
    assert search_project.run().status == "unchanged"


def test_invalid_questions_stop_a_run_before_it_starts(search_project):
    (search_project.root / "questions.jsonl").write_text('{"question": "Why?"}')
    search_project.configure(eval={"questions": "questions.jsonl"})
    with pytest.raises(ConfigError, match="line 1"):
        search_project.run()


def test_eval_command_compares_chunk_settings(search_project):
    search_project.publish()
    process = search_project.run_cli(
        "eval", write_questions(search_project, QUESTIONS), "--chunk", "max_chars=200, overlap=0"
    )
    assert process.returncode == 0, process.stderr
    output = process.stdout
    rows = [line.split("  ") for line in output.splitlines()[3:5]]
    assert [[cell.strip() for cell in row if cell][:2] for row in rows] == [
        ["as configured", "0.200"],
        ["max_chars=200, overlap=0", "0.400"],
    ]
    assert "cut across chunks: 1\n  What does the heron do?" in output
    failed_process = search_project.run_cli("eval", "questions.jsonl", "--chunk", "max_char=200")
    assert (failed_process.returncode, "max_chars" in failed_process.stderr) == (2, True)
