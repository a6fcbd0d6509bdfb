"""Crops, repeated banners and incremental runs of documents whose images are recognised."""

import shutil
from base64 import b64encode
from io import BytesIO

import docx
import pytest
from docx.oxml import OxmlElement

from tests.images.test_default_recognition import (
    BLUE,
    COLOR_OCR,
    GREEN,
    OCR_OFF,
    RED,
    build_figure_pdf,
    build_image_pdf,
    draw_image,
    make_image,
    read_file,
)
from tests.images.test_documents import save_to_bytes
from tests.ocr.scans import encode_image
from tests.readers.decks import ODF_NAMESPACES
from tests.support.project import Project


def build_cropped_docx(**crop):
    """Return a docx file with a red label above a blue one. `crop` has the attributes of `a:srcRect`."""
    document = docx.Document()
    document.add_paragraph("The labels follow.")
    document.add_picture(BytesIO(encode_image(make_image(RED, BLUE))))
    next(document.element.iter("{*}blip")).addnext(OxmlElement("a:srcRect", crop))
    return save_to_bytes(document)


def build_clipped_fodt(clip):
    """Return a flat OpenDocument file with a red label above a blue one. `clip` is the value of `fo:clip`."""
    image_data = b64encode(encode_image(make_image(RED, BLUE))).decode()
    return (
        f'<office:document {ODF_NAMESPACES} office:mimetype="application/vnd.oasis.opendocument.text">'
        '<office:automatic-styles><style:style style:name="frame" style:family="graphic">'
        f'<style:graphic-properties fo:clip="{clip}"/></style:style></office:automatic-styles>'
        "<office:body><office:text><text:p>The labels follow.</text:p>"
        f'<text:p><draw:frame draw:style-name="frame"><draw:image><office:binary-data>{image_data}'
        "</office:binary-data></draw:image></draw:frame></text:p></office:text></office:body></office:document>"
    ).encode()


def list_labels(document):
    return [color for color in ("Red", "Blue") if f"{color} label" in document.text]


@pytest.mark.parametrize(
    ("crop", "expected_labels"),
    [
        ({}, ["Red", "Blue"]),
        ({"t": "50000"}, ["Blue"]),
        ({"b": "50%"}, ["Red"]),
        ({"t": "-50000"}, ["Red", "Blue"]),
        ({"l": "95000"}, []),
        ({"t": "80000", "b": "80000"}, []),
    ],
)
def test_cropped_part_of_a_docx_image_is_not_published(crop, expected_labels):
    assert list_labels(read_file(build_cropped_docx(**crop), "a.docx")) == expected_labels


@pytest.mark.parametrize(
    ("clip", "expected_labels", "expected_notes"),
    [
        ("rect(0cm, 0cm, 0cm, 0cm)", ["Red", "Blue"], []),
        ("rect(0cm, -1.5cm, 0cm, 0cm)", ["Red", "Blue"], []),
        ("rect(0cm, 0cm, 0.5cm, 0cm)", [], ["a cropped picture was not read"]),
        ("rect(2cm 0cm 0cm 0cm)", [], ["a cropped picture was not read"]),
    ],
)
def test_cropped_opendocument_image_is_noted_instead_of_read(clip, expected_labels, expected_notes):
    document = read_file(build_clipped_fodt(clip), "a.fodt")
    assert (list_labels(document), document.notes) == (expected_labels, expected_notes)


@pytest.mark.parametrize(("image_bottom", "expected_pages"), [(10, [2, 3]), (300, [])], ids=["margin", "body"])
def test_text_that_differing_images_repeat_is_removed_only_in_a_margin(image_bottom, expected_pages):
    def draw_page(canvas):
        image = make_image()
        image.paste(RED, (40, 160, 360, 180))
        image.paste("black", (0, 0, 20 * canvas.getPageNumber(), 4))
        draw_image(canvas, image, bottom=image_bottom)

    document = read_file(build_figure_pdf(draw_page, draw_page, draw_page))
    removals = [(each.text, each.page) for each in document.removals if each.rule == "strip_repeated_picture_text"]
    assert removals == [("Red label text of the image", page) for page in expected_pages]
    assert document.text.count("Red label") == 3 - len(expected_pages)


def test_incremental_runs_with_image_text_equal_a_rebuild(project):
    project.write("changed.pdf", build_image_pdf(RED))
    project.write("unchanged.docx", build_cropped_docx(t="50000"))
    project.configure(ocr=OCR_OFF)
    project.run_accepting_all()
    project.configure(ocr=COLOR_OCR)
    project.run_accepting_all()
    project.write("changed.pdf", build_image_pdf(BLUE, GREEN))
    project.write("added.docx", build_cropped_docx(b="50000"))
    assert project.run_accepting_all().computed["ocr_texts"] == 2

    rebuilt_project = Project(project.root / "rebuilt")
    shutil.copytree(project.input, rebuilt_project.input, dirs_exist_ok=True)
    rebuilt_project.config = project.config
    rebuilt_project.run_accepting_all()
    documents = project.read_documents()
    assert documents["changed.pdf"]["text"].endswith("AAA\n\nBlue label text of the image")
    assert documents == rebuilt_project.read_documents()
    assert project.read_chunks() == rebuilt_project.read_chunks()
    assert project.read_files()["changed.pdf"]["reason"] == rebuilt_project.read_files()["changed.pdf"]["reason"]
