"""The public Python API, which runs without Dagster."""

import json
import subprocess
import sys
from functools import partial

import docx
import msgspec
import openpyxl
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

import docweir
from docweir.settings.model import Settings
from tests.readers.pdf.drawing import PROSE, Drawing
from tests.support.project import BROKEN_PDF, generate_prose


def test_read_document_equals_the_pipeline_output(project):
    file = project.write("report.md", generate_prose(1, 6))
    project.configure(access=[{"paths": ["*.md"], "tenant": "acme"}])
    project.run()
    read_document = partial(docweir.read_document, settings=docweir.load_settings(project.config))
    for document in (read_document(file), read_document(file.read_bytes(), name="report.md")):
        assert msgspec.to_builtins(document.chunks) == project.read_chunks()
        assert document.text == project.read_documents()["report.md"]["text"]


@pytest.mark.parametrize("content", [BROKEN_PDF, bytes(range(256))])
def test_read_document_rejects_corrupt_and_unsupported_content(content):
    with pytest.raises(docweir.DocweirError):
        docweir.read_document(content)


def test_read_document_rejects_a_path_or_bytes_over_file_mb_before_parsing(tmp_path):
    settings = Settings.model_validate({"limits": {"file_mb": 0.001}})
    (path := tmp_path / "large.pdf").write_bytes(BROKEN_PDF.ljust(1001))
    for file in (path, path.read_bytes()):
        with pytest.raises(docweir.DocweirError, match=r"0\.001 set by limits\.file_mb"):
            docweir.read_document(file, settings=settings)
    assert docweir.read_document(b"Gauge".ljust(1000), name="note.txt", settings=settings).text == "Gauge"


# Runs in a new process, so that the threads also race through imports and caches, and a segfault fails one test only.
THREADED_PROGRAM = """
import gc, json, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import docweir
from docweir.images.model import ImagePlacement
from docweir.images.pdf_images import render_pdf_figure
from docweir.file_formats.rendering import render_page_image
from docweir.settings.model import Settings
from docweir.file_formats.source import Source

def read_file(path):
    document = docweir.read_document(path)
    if path.suffix != ".pdf":
        return document, None
    source = Source(path, "pdf")
    figure = render_pdf_figure(source, ImagePlacement(1, (72, 72, 122, 122)), Settings())
    return document, [render_page_image(source, 1, Settings(), dpi=20), figure]

sys.setswitchinterval(1e-5)
gc.set_threshold(100)
paths = sorted(Path(sys.argv[1]).iterdir())
with ThreadPoolExecutor(8) as pool:
    results = list(pool.map(read_file, paths * 6))
assert results == list(map(read_file, paths)) * 6
print(json.dumps({path.name: document.text for path, (document, _) in zip(paths, results)}))
"""


def test_read_document_returns_the_same_results_from_many_threads(tmp_path):
    for index in range(4):
        drawing = Drawing().draw_lines([f"Station {index} reports.", *PROSE * (4 + index)])
        drawing.canvas.drawImage(ImageReader(Image.new("L", (8, 8), 40 * index)), 72, 72, 50, 50)
        (tmp_path / f"{index}.pdf").write_bytes(
            drawing.end_page().draw_table([["Gate", "Width"], ["North", "4.5"]]).to_bytes()
        )
    word_document, workbook = docx.Document(), openpyxl.Workbook()
    word_document.add_paragraph("Station docx reports.")
    word_document.save(tmp_path / "docx.docx")
    workbook.active.append(["Station xlsx reports.", 4.5])
    workbook.save(tmp_path / "xlsx.xlsx")
    templates = {"md": "%s", "html": "<p>%s</p>", "csv": "note,level\n%s,4", "eml": "From: a@example.com\n\n%s"}
    for suffix, template in templates.items():
        (tmp_path / f"{suffix}.{suffix}").write_text(template % f"Station {suffix} reports.")

    texts = json.loads(subprocess.check_output([sys.executable, "-c", THREADED_PROGRAM, tmp_path]))
    assert len(texts) == 10
    for name, text in texts.items():
        assert f"Station {name.partition('.')[0]} reports." in text


def test_api_imports_neither_dagster_nor_dataframe_libraries():
    program = """
import sys, docweir
print(docweir.read_document('ＡＢ１ is here.'.encode()).text, docweir.normalize('ＡＢ１'), end=' ')
print({'dagster', 'polars', 'pyarrow'} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "AB1 is here. AB1 set()\n"


def test_read_document_does_not_quote_hidden_content():
    removal, *_ = docweir.read_document(b"Visible<!-- a private remark --> text.", name="a.md").removals
    assert (removal.rule, removal.text, removal.length) == ("comments", None, 25)
