"""`trace`, `show` and `sql`."""

import json
import os
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from typer.testing import CliRunner

from docweir_cli.main import app
from tests.support.project import BROKEN_PDF, Project, generate_prose


def build_two_page_pdf():
    canvas = Canvas(stream := BytesIO(), pagesize=(600, 800))
    for title, line, baseline in (
        ("Scope", "The weir is forty metres wide.", 700),
        ("Upkeep", "Grease the gate each spring.", 200),
    ):
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawString(70, baseline + 30, title)
        canvas.setFont("Helvetica", 11)
        for number in range(3):
            canvas.drawString(
                70, baseline - 14 * number, f"{line} This is sentence {number} of the {title.lower()} section."
            )
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("inspection"))
    project.write("a.md", generate_prose(0))
    project.write("deleted.md", generate_prose(3))
    project.run()
    project.initial_files = project.read_files()
    (project.input / "deleted.md").unlink()
    project.write("a.md", f"{generate_prose(1, 8)}\nPage 3 of 10\n\nCall 13900000417 at once.\n")
    project.write("weir.pdf", build_two_page_pdf())
    project.write("broken\x1b[2J.pdf", BROKEN_PDF)
    project.write("sales.csv", "region,amount\nnorth,1.50\nsouth,2.25\n")
    project.run()
    return project


def invoke_cli(project, *arguments):
    """Run a command in this process and return its output."""
    result = CliRunner().invoke(app, [*arguments, "--data", str(project.data.root)], catch_exceptions=False)
    return result.output


def test_trace_finds_a_file_by_any_of_its_names(project):
    doc_id, previous_doc_id = project.read_files()["a.md"]["doc_id"], project.initial_files["a.md"]["doc_id"]
    output = invoke_cli(project, "trace", "a.md")
    assert all(
        text in output
        for text in ("a.md: published", "strip_page_lines removed 1", f"{doc_id}, replaces {previous_doc_id}")
    )
    assert {
        invoke_cli(project, "trace", name)
        for name in (doc_id, previous_doc_id, f"{doc_id}#c0002", str(project.input / "a.md"))
    } == {output}
    assert "no longer in the input" in invoke_cli(project, "trace", "deleted.md")
    failure_output = invoke_cli(project, "trace", "broken\x1b[2J.pdf")
    assert ("failed: the PDF is damaged" in failure_output, "\x1b[2J" in failure_output) == (True, False)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("page 3 of 10", "Lost at normalized_docs: the rule strip_page_lines removed"),
        ("Call 13900000417", "Lost at normalized_docs: it was read and no rule removed it, so masking"),
        ("of 10 Call", "Lost at normalized_docs: the rule strip_page_lines removed some of it"),
        ("never written", "Lost at page_texts"),
        ("at\nonce", "Not lost: it is in"),
    ],
)
def test_trace_reports_the_stage_that_lost_a_phrase(project, phrase, expected):
    assert expected in invoke_cli(project, "trace", "a.md", "--find", phrase)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("page 3 of 10", "a.md: published\nLost at normalized_docs: the rule strip_page_lines"),
        ("Call 13900000417", "a.md: published\nLost at normalized_docs: it was read"),
        ("forty metres", "weir.pdf: published\nNot lost"),
        ("never written", "No text that was read has the phrase"),
    ],
)
def test_trace_finds_a_phrase_without_a_file_name(project, phrase, expected):
    assert expected in invoke_cli(project, "trace", "--find", phrase)


def test_path_may_be_relative_to_the_working_directory(project, monkeypatch):
    monkeypatch.chdir(project.data.root)
    path = os.path.relpath(project.input / "a.md")
    assert "a.md: published" in invoke_cli(project, "trace", path)
    assert "Nothing awaits review" in invoke_cli(project, "review", path)


def test_show_highlights_the_passage_on_its_page(project):
    (chunk,) = [chunk for chunk in project.read_chunks() if "Grease" in chunk["text"]]
    output = invoke_cli(project, "show", chunk["chunk_id"])
    assert ("weir.pdf, page 2" in output, f"⟦{chunk['text']}⟧" in output, "forty metres" in output) == (
        True,
        True,
        True,
    )
    (image_file,) = project.data.page_images.iterdir()
    pixels = np.asarray(Image.open(image_file)).astype(int)
    is_highlighted, is_text = pixels[..., 0] - pixels[..., 2] > 30, pixels.sum(axis=2) < 300
    (top, left), (bottom, right) = np.argwhere(is_highlighted).min(axis=0), np.argwhere(is_highlighted).max(axis=0)
    assert is_text[top:bottom, left:right].sum() == is_text.sum() > 0
    assert is_highlighted.mean() < 0.15


def test_sql_reads_the_release_and_the_lake(project):
    def query_rows(query):
        return json.loads(invoke_cli(project, "sql", query, "--json"))

    assert query_rows("select count(*) n from chunks join files using (doc_id)") == [{"n": len(project.read_chunks())}]
    assert query_rows("select count(error) n from lake.page_texts") == [{"n": 1}]
    (table,) = [view for view in invoke_cli(project, "sql").split() if view.startswith("tables.")]
    assert query_rows(f"select sum(amount) n from {table}") == [{"n": "3.75"}]
    assert "weir.pdf" in invoke_cli(project, "sql", "select source from ledgers.raw_files")
