"""The images that are recognised by default, and the note that lists them if OCR is off."""

import random
from importlib.util import find_spec
from io import BytesIO

import docx
import pptx
import pytest
from PIL import Image, ImageDraw, ImageFilter
from reportlab.lib.utils import ImageReader

from docweir import read_document
from docweir.document.recognised import RecognisedLine
from docweir.settings.model import Settings
from tests.images.test_documents import save_to_bytes
from tests.ocr.scans import build_pdf, encode_image, render_scan
from tests.support.project import require_dependency

COLOR_TEXTS = {(255, 0, 0): "Red label text", (0, 0, 255): "Blue label text", (0, 160, 0): "Green label text"}
RED, BLUE, GREEN = COLOR_TEXTS
COLOR_OCR = {"engine": f"{__name__}:recognise_colors"}
OCR_OFF = {"enabled": False}
PAGE_SIZE = (600, 800)
TYPED_LINES = [f"Typed line {word} has enough characters to give the page a text layer." for word in ("one", "two")]


def recognise_colors(image, settings):
    """Act as an OCR engine that reads the area of each colour as one line. Green has a low confidence."""
    for color, text in COLOR_TEXTS.items():
        mask = image.point([255 * (level == channel) for channel in color for level in range(256)])
        if box := mask.convert("L").point(lambda level: 255 * (level == 255)).getbbox():
            yield RecognisedLine(f"{text} of the image", box, 0.6 if color == GREEN else 0.99)


def make_image(*colors):
    """Return an image of 400 by 200 pixels with a bar of each colour, 100 pixels apart. Noise makes its file large."""
    image = Image.new("RGB", (400, 200), "white")
    image.paste(Image.frombytes("L", (400, 4), random.Random(1).randbytes(1600)), (0, 196))
    for index, color in enumerate(colors):
        ImageDraw.Draw(image).rectangle((40, 40 + 100 * index, 359, 59 + 100 * index), color)
    return image


def draw_image(canvas, image, left=100, bottom=400):
    canvas.drawImage(ImageReader(image), left, bottom, *image.size)


def build_figure_pdf(*pages):
    """Return a PDF in which each of the functions `pages` draws below two typed lines."""

    def add_typed_lines(number, draw):
        def draw_page(canvas):
            for index, line in enumerate(TYPED_LINES):
                canvas.drawString(100, 680 - 14 * index - 3 * number, f"{line} {'ABCDE'[number] * 3}")
            draw(canvas)

        return draw_page

    return build_pdf(*(add_typed_lines(number, draw) for number, draw in enumerate(pages)), size=PAGE_SIZE)


def build_image_pdf(*colors):
    return build_figure_pdf(lambda canvas: draw_image(canvas, make_image(*colors)))


def read_file(content, name="a.pdf", ocr=COLOR_OCR, **sections):
    return read_document(content, name=name, settings=Settings(ocr=ocr, **sections))


def test_image_text_follows_the_typed_text_and_cites_its_own_box():
    document = read_file(build_image_pdf(RED))
    assert document.text.endswith("AAA\n\nRed label text of the image")
    assert tuple(document.chunks[0].boxes[-1].box) == pytest.approx((140, 240, 460, 260), abs=8)
    assert document.notes == []


def test_strips_of_a_scan_are_one_image():
    def draw_strips(canvas):
        for top in range(0, 200, 5):
            draw_image(canvas, make_image(RED).crop((0, top, 400, top + 5)), bottom=595 - top)

    assert read_file(build_figure_pdf(draw_strips)).text.count("Red label") == 1


@pytest.mark.parametrize("method", ["clip", "cover"])
def test_hidden_part_of_a_pdf_image_is_not_published(method):
    def draw_page(canvas):
        if method == "clip":
            (path := canvas.beginPath()).rect(100, 500, 400, 100)
            canvas.clipPath(path, stroke=0)
        draw_image(canvas, make_image(RED, BLUE))
        canvas.rect(100, 400, 400, 100, stroke=0, fill=method == "cover")

    text = read_file(build_figure_pdf(draw_page)).text
    assert ("Red label" in text, "Blue label" in text) == (True, False)


@pytest.mark.parametrize("render_mode", [0, 3])
def test_text_layer_over_an_image_is_not_published_twice(render_mode):
    def draw_page(canvas):
        image = make_image(RED, BLUE)
        for x in range(40, 360, 4):  # Invisible text is a transcript only where the image has the strokes of glyphs.
            ImageDraw.Draw(image).line((x, 40, x + 10, 59), "white")
        draw_image(canvas, image)
        text = canvas.beginText(135, 541)
        text.setFont("plain", 26)
        text.setTextRenderMode(render_mode)
        text.textOut("Transcript of the top label.")
        canvas.drawText(text)

    text = read_file(build_figure_pdf(draw_page)).text
    assert [phrase in text for phrase in ("Transcript", "Red label", "Blue label")] == [True, False, True]


@pytest.mark.parametrize("page_count", [2, 4])
def test_banner_on_every_page_is_inserted_once(page_count):
    content = build_figure_pdf(*[lambda canvas: draw_image(canvas, make_image(RED))] * page_count)
    assert read_file(content).text.count("Red label") == 1


def test_low_confidence_text_is_removed_and_noted_without_withholding_the_page():
    document = read_file(build_image_pdf(RED, GREEN))
    assert ("Red label" in document.text, "Green label" in document.text, document.review_pages) == (True, False, [])
    assert [removal.rule for removal in document.removals] == ["drop_unsure_pictures"]
    assert document.notes == ["pictures with text omitted for low OCR confidence (1) on page 1"]


def test_note_lists_the_pages_with_large_images_if_ocr_is_off():
    def draw_logo(canvas):
        canvas.drawImage(ImageReader(make_image(BLUE)), 100, 400, 60, 30)

    content = build_figure_pdf(draw_logo, lambda canvas: draw_image(canvas, make_image(RED)))
    (note,) = read_file(content, ocr=OCR_OFF).notes
    assert note.startswith("pictures that may contain text (1) on page 2: not read without OCR")
    assert read_file(content, ocr=OCR_OFF, pictures={"enabled": False}).notes == []


def test_outlined_text_is_a_figure_and_plot_markers_are_not():
    def draw_shapes(canvas, count_corners):
        for index in range(30):
            (path := canvas.beginPath()).moveTo(100 + 12 * index, 400)
            for corner in range(count_corners(index)):
                path.lineTo(100 + 12 * index + corner % 7, 402 + corner)
            canvas.drawPath(path, stroke=0, fill=1)

    glyphs = build_figure_pdf(lambda canvas: draw_shapes(canvas, lambda index: 10 + index % 10))
    markers = build_figure_pdf(lambda canvas: draw_shapes(canvas, lambda _: 14))
    assert [len(read_file(content, ocr=OCR_OFF).notes) for content in (glyphs, markers)] == [1, 0]


def test_slide_images_are_cropped_inserted_once_and_listed_without_ocr():
    deck = pptx.Presentation()
    for title in ("Pumps", "Valves", "Meters"):
        shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
        shapes.title.text = title
        shapes.add_picture(BytesIO(encode_image(make_image(RED, BLUE))), 0, 2 * 10**6).crop_bottom = 0.5
    text = read_file(save_to_bytes(deck), "a.pptx").text
    assert (text.count("Red label"), text.count("Blue label")) == (1, 0)
    assert "(1) on page 1" in read_file(save_to_bytes(deck), "a.pptx", OCR_OFF).notes[0]


def test_crop_of_an_rtf_image_is_applied():
    image = rf"{{\pict\pngblip\picwgoal4000\pichgoal2000\piccropt1000 {encode_image(make_image(RED, BLUE)).hex()}}}"
    assert read_file(rf"{{\rtf1\ansi {image}\par}}".encode(), "a.rtf").text == "Blue label text of the image"


def test_images_without_text_leave_tables_and_paragraphs_unchanged():
    document = docx.Document()
    table = document.add_table(3, 3)
    for row, texts in zip(table.rows[1:], (("Part", "Price"), ("Pump", "12")), strict=True):
        row.cells[1].text, row.cells[2].text = texts
    cells = (table.cell(0, 1), table.cell(1, 0), table.cell(2, 1))
    for paragraph in (*(cell.paragraphs[0] for cell in cells), document.add_paragraph("A photograph.")):
        paragraph.add_run().add_picture(BytesIO(encode_image(make_image())))
    content = save_to_bytes(document)
    assert read_file(content, "a.docx").text == read_file(content, "a.docx", pictures={"enabled": False}).text


def test_links_and_captions_need_an_explicit_setting(tmp_path, start_server):
    server = start_server(lambda request: request.send_reply(500))
    (tmp_path / "a.png").write_bytes(encode_image(make_image(RED)))
    (file := tmp_path / "a.md").write_text(f"Typed.\n\n![](a.png)\n\n![]({server.url}/b.png)")
    pictures = {"remote": "fetch", "caption_url": server.url, "caption_model": "vision-model"}
    document = read_file(file, "a.md", pictures=pictures)
    assert (document.text, document.notes) == ("Typed.", [])
    assert "Red label" in read_file(build_image_pdf(RED), pictures=pictures).text
    assert not server.requests


def test_text_detection_passes_text_and_rejects_a_photograph():
    require_dependency(find_spec("rapidocr"), "the extra `ocr`")
    from docweir.ocr.text_presence import may_contain_text

    noise = Image.frombytes("RGB", (40, 30), random.Random(1).randbytes(3600))
    photograph = noise.resize((400, 300)).filter(ImageFilter.GaussianBlur(3))
    screenshot = Image.new("RGB", (2560, 1440), "white")
    screenshot.paste(render_scan("A gate valve of 80 mm costs 214.50 without delivery.", dpi=96))
    images = screenshot, render_scan("Acme"), photograph
    assert [may_contain_text(image, Settings()) for image in images] == [True, False, False]


def test_pipeline_compares_unread_images_and_recomputes_only_the_forced_file(project):
    project.write("red.pdf", build_image_pdf(RED))
    project.write("red copy.pdf", build_image_pdf(RED) + b"\n% saved again\n")
    project.write("blue.pdf", build_image_pdf(BLUE))
    project.configure(ocr=OCR_OFF)
    project.run(accept=True)
    assert sorted(project.read_statuses().values()) == ["duplicate", "published", "published"]
    assert "may contain text (1) on page 1" in project.read_files()["blue.pdf"]["reason"]

    project.configure(ocr=COLOR_OCR)
    assert project.run(accept=True).computed["page_texts"] == 0
    assert "Blue label" in project.read_documents()["blue.pdf"]["text"]

    project.configure(ocr=COLOR_OCR, overrides=[{"paths": ["blue.pdf"], "pdf": {"force_ocr": True}}])
    computed = project.run(accept=True).computed
    assert (computed["page_texts"], computed["ocr_texts"]) == (1, 1)
    assert project.read_documents()["blue.pdf"]["text"].lstrip("# ") == "Blue label text of the image"
