"""Text extraction from the images in each document format."""

import json
import re
from base64 import b64encode
from email.message import EmailMessage
from io import BytesIO

import docx
import pptx
import pytest
from pydantic import ValidationError
from reportlab.lib.utils import ImageReader

from docweir import read_document
from docweir.settings.model import Settings
from tests.ocr.scans import FAKE_OCR_SETTINGS, PHONE, build_pdf, encode_image, make_card_image

IMAGES_ON = {"ocr": FAKE_OCR_SETTINGS, "pictures": {"enabled": True}}
CAPTION = f"A chart sent from {PHONE}."


def read_with_images(file, name=None, **image_settings):
    return read_document(
        file, name=name, settings=Settings(ocr=FAKE_OCR_SETTINGS, pictures={"enabled": True, **image_settings})
    )


def find_key_phrases(text):
    return re.findall(r"Before|After|Card \d+|A chart", text)


def save_to_bytes(document):
    document.save(file := BytesIO())
    return file.getvalue()


def build_docx():
    document = docx.Document()
    document.add_paragraph("Before the image.")
    document.add_picture(BytesIO(encode_image(make_card_image(1))))
    document.add_paragraph("After the image.")
    return save_to_bytes(document)


def build_pptx():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(0, 0, 10**6, 10**5).text = "Before the image."
    shapes.add_picture(BytesIO(encode_image(make_card_image(1))), 0, 10**6, 10**6, 10**6)
    shapes.add_textbox(0, 3 * 10**6, 10**6, 10**5).text = "After the image."
    return save_to_bytes(deck)


def draw_figure(canvas):
    canvas.drawString(20, 170, "Before the image.")
    canvas.drawImage(ImageReader(make_card_image(1)), 20, 80, 120, 80)
    canvas.drawString(20, 60, "After the image.")


def build_email():
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "a@example.com", "Survey", "Mon, 4 May 2026 10:00:00 +0000"
    message.set_content('<p>Before the image.</p><img src="cid:one"><p>After the image.</p>', subtype="html")
    message.add_related(encode_image(make_card_image(1)), "image", "png", cid="<one>")
    return message.as_bytes()


def build_rtf():
    image = rf"{{\pict\pngblip {encode_image(make_card_image(1)).hex()}}}"
    return rf"{{\rtf1\ansi Before the image.\par {image}\par After the image.\par}}".encode()


DATA_URL = f"data:image/png;base64,{b64encode(encode_image(make_card_image(1))).decode()}"
DOCUMENT_BUILDERS = {
    "a.docx": build_docx,
    "a.pptx": build_pptx,
    "a.eml": build_email,
    "a.rtf": build_rtf,
    "a.pdf": lambda: build_pdf(draw_figure),
    "a.html": lambda: f'<html><body><p>Before the image.</p><img src="{DATA_URL}"><p>After the image.</p>'.encode(),
    "a.md": lambda: f"Before the image.\n\n![]({DATA_URL})\n\nAfter the image.".encode(),
}


@pytest.mark.parametrize("name", DOCUMENT_BUILDERS)
def test_image_text_is_masked_and_inserted_in_position_unless_disabled(name):
    content = DOCUMENT_BUILDERS[name]()
    document = read_with_images(content, name)
    assert find_key_phrases(document.text) == ["Before", "Card 1", "After"]
    assert not re.search(f"{PHONE}|\ufdd0|base64", document.text + document.title)
    settings = Settings(ocr=FAKE_OCR_SETTINGS, pictures={"enabled": False})
    assert find_key_phrases(read_document(content, name=name, settings=settings).text) == ["Before", "After"]


def test_pdf_image_text_cites_its_box_inside_the_image_and_a_letterhead_appears_once():
    document = read_with_images(build_pdf(draw_figure, draw_figure, draw_figure), "a.pdf")
    assert document.text.count("Card 1") == 1
    boxes = [tuple(citation.box) for citation in document.chunks[0].boxes if citation.page == 1]
    assert pytest.approx((32, 82, 128, 84), abs=4) in boxes


def test_every_markdown_link_syntax_is_resolved_except_in_code_and_comments(tmp_path):
    for number in range(1, 7):
        (tmp_path / f"图 {number}.png").write_bytes(encode_image(make_card_image(number)))
    (file := tmp_path / "a.md").write_text(
        "# 标题\n\nSee ![](%E5%9B%BE%201.png?raw=1) and ![][two].\n\n"
        "| Name | Image |\n|---|---|\n| three | ![](<图 3.png>) |\n\n"
        '<p align="center">\n<img src="./图 4.png">\n</p>\n\n'
        '```\n![](<图 5.png>)\n```\n\n<!-- <img src="图 6.png"> -->\n\n[two]: </图 2.png>\n',
        "utf-8",
    )
    text = read_with_images(file).text
    assert find_key_phrases(text) == ["Card 1", "Card 2", "Card 3", "Card 4"]
    assert re.search(r"(?m)^\| three \|.*Card 3.*\|$", text)
    assert "```\n![](<图 5.png>)\n```" in text


def test_unreadable_image_is_reported_without_failing_the_document(tmp_path, start_server):
    server = start_server(lambda request: request.send_reply(200, encode_image(make_card_image(4))))
    (input_directory := tmp_path / "input").mkdir()
    (tmp_path / "outside.png").write_bytes(encode_image(make_card_image(1)))
    (input_directory / "linked.png").symlink_to(tmp_path / "outside.png")
    (input_directory / "broken.png").write_bytes(b"not an image")
    (input_directory / "icon.png").write_bytes(encode_image(make_card_image(2, size=(24, 24))))
    (input_directory / "faint.png").write_bytes(encode_image(make_card_image(3, 0.6)))
    links = ["../outside.png", "linked.png", "broken.png", "icon.png", "faint.png", f"{server.url}/a.png"]
    (file := input_directory / "a.md").write_text("Before.\n\n" + "\n\n".join(f"![]({link})" for link in links))
    document = read_with_images(file)
    assert document.text == "Before."
    causes = ["outside the input directory", "matches no image", "damaged", "pictures.remote: fetch", "low OCR"]
    assert [cause in note for cause, note in zip(causes, document.notes, strict=True)] == [True] * 5
    assert [
        find_key_phrases(removal.text) for removal in document.removals if removal.rule == "drop_unsure_pictures"
    ] == [["Card 3"]]
    assert "private or local" in read_with_images(file, remote="fetch").notes[-2]
    assert "pictures.max_mb" in " ".join(read_with_images(file, max_mb=0.0001).notes)
    assert not server.requests


def test_linked_images_track_file_changes_and_obey_access_rules(project):
    project.configure(**IMAGES_ON, access=[{"paths": ["acme/"], "tenant": "acme"}], input={"exclude": ["private/"]})
    project.write(
        "guide/a.md", "Before.\n\n![](../images/a.png)\n\n![](../acme/b.png)\n\n![](../private/c.png)\n\nAfter."
    )
    for number, name in enumerate(["images/a.png", "acme/b.png", "private/c.png"], 1):
        project.write(name, encode_image(make_card_image(number)))
    project.run(accept=True)
    assert find_key_phrases(project.read_documents()["guide/a.md"]["text"]) == ["Before", "Card 1", "After"]
    assert "another tenant" in project.read_files()["guide/a.md"]["reason"]
    project.write("images/a.png", encode_image(make_card_image(9)))
    assert project.run(accept=True).computed["ocr_texts"] == 2
    assert find_key_phrases(project.read_documents()["guide/a.md"]["text"]) == ["Before", "Card 9", "After"]


def test_captions_are_masked_retried_cached_and_skipped_for_local_only_files(project, start_server):
    completion = json.dumps({"choices": [{"message": {"content": CAPTION}}]}).encode()
    server = start_server(
        lambda request: request.send_reply(200 if len(server.requests) > 4 else 503, completion, Retry_After=0)
    )
    image_settings = {"enabled": True, "caption_url": f"{server.url}/v1", "caption_model": "vision-model"}
    project.configure(
        ocr=FAKE_OCR_SETTINGS, pictures=image_settings, access=[{"paths": ["secret/"], "labels": ["local_only"]}]
    )
    project.write("open.docx", build_docx())
    project.write("secret/deck.pptx", build_pptx())
    project.run(accept=True)
    assert "answered with status 503" in project.read_files()["open.docx"]["reason"]
    assert len(server.requests) == 3
    project.run(accept=True)
    project.run(accept=True)
    assert [(request.path, request.body["model"]) for request in server.requests] == [
        ("/v1/chat/completions", "vision-model")
    ] * 5
    documents = project.read_documents()
    assert find_key_phrases(documents["open.docx"]["text"]) == ["Before", "A chart", "Card 1", "After"]
    assert find_key_phrases(documents["secret/deck.pptx"]["text"]) == ["Before", "Card 1", "After"]
    assert not project.find_files_containing(PHONE, project.data.out)


def test_caption_key_is_read_from_the_environment_and_rejected_in_the_url(start_server, monkeypatch):
    server = start_server(lambda request: request.send_reply(200, b"{}"))
    monkeypatch.setenv("DOCWEIR_CAPTION_KEY", "sesame")
    assert (
        "not a chat completion"
        in read_with_images(build_docx(), "a.docx", caption_url=server.url, caption_model="vision-model").notes[0]
    )
    assert server.requests[0].headers["Authorization"] == "Bearer sesame"
    with pytest.raises(ValidationError, match="caption_key_env"):
        Settings(pictures={"caption_url": f"{server.url}/v1?key=sesame", "caption_model": "vision-model"})
