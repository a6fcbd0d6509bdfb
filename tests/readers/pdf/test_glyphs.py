"""Drop capitals, letter spacing, oversized boxes, ligature names, clipping and right-to-left text in PDFs."""

from pathlib import Path

import pytest
import reportlab
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject, NumberObject
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

from docweir.layout.lines import TextLine, merge_row
from docweir.readers.pdf.fonts import parse_font_name
from tests.readers.pdf.drawing import (
    HEIGHT,
    PROSE,
    Drawing,
    edit_pdf,
    extract_text,
    read_all_parts,
    read_pdf_document,
)

for name in ("Vera", "VeraBd"):
    registerFont(TTFont(name, Path(reportlab.__file__).parent / "fonts" / f"{name}.ttf"))


def to_pdf_object(value):
    """Convert dictionaries, lists, names, numbers and the bytes of a stream to pypdf's objects."""
    match value:
        case dict():
            return DictionaryObject({NameObject(key): to_pdf_object(item) for key, item in value.items()})
        case list():
            return ArrayObject(map(to_pdf_object, value))
        case bytes():
            stream = DecodedStreamObject()
            stream.set_data(value)
            return stream
    return {str: NameObject, int: NumberObject, float: FloatObject}[type(value)](value)


def update_fonts(drawing, entries):
    """Return the PDF of `drawing` with `entries` set in each of its fonts."""

    def edit(writer):
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            font.get_object().update(to_pdf_object(entries))

    return edit_pdf(drawing.to_bytes(), edit)


def draw_drop_capital(capital, first_line, is_drawn_last=False):
    drawing, indent = Drawing(), 74 + stringWidth(capital.strip(), "Helvetica", 28)
    if not is_drawn_last:
        drawing.draw_text(capital, y=113, size=28)
    drawing.draw_lines([first_line, "the readings of thirty days, which the office collects by air mail now."], indent)
    drawing.draw_text("Each station is within reach of a radio mast or of a cable.", y=126)
    return drawing.draw_text(capital, y=113, size=28) if is_drawn_last else drawing


@pytest.mark.parametrize("is_drawn_last", [False, True])
@pytest.mark.parametrize(
    ("capital", "rest", "expected"),
    [("T", "he", "The"), ("T", "HE", "THE"), ("A", "ny", "Any"), ("A ", "new", "A new")],
)
def test_drop_capital_starts_its_paragraph(capital, rest, expected, is_drawn_last):
    line = " gauge reports the level of the water once a minute and keeps"
    text = extract_text(draw_drop_capital(capital, rest + line, is_drawn_last))
    assert text.startswith(f"{expected}{line} the readings")
    assert "\n" not in text


def test_large_letter_beside_a_complete_sentence_is_not_a_drop_capital():
    text = extract_text(draw_drop_capital("Q", "How often does the gauge report the level of the water?"))
    assert "How often" in text
    assert "QHow" not in text


@pytest.mark.parametrize(
    ("text", "spacing", "expected"),
    [("WATER SUPPLY", 3, "WATER SUPPLY"), ("T A B L E", 0, "T A B L E"), ("ABCDE", 4, "A B C D E")],
)
def test_letter_spaced_capitals_are_words(text, spacing, expected):
    drawing, x = Drawing(), 72
    for part in text if spacing else [text]:
        drawing.draw_text(part, x)
        x += stringWidth(part, "Helvetica", 10) + spacing
    assert extract_text(drawing) == expected


@pytest.mark.parametrize(("ascent", "descent"), [(1500, -600), (3100, -2500), (9000, -200), (800, -9000)])
def test_wrong_font_metrics_change_nothing(ascent, descent):
    drawing = Drawing().draw_lines(PROSE).draw_table([["Gauge", "Level"], ["Weir", "12"], ["Lock", "34"]], y=200)
    drawing.draw_lines(["15", "27"], y=300)
    descriptor = {"/FontName": "/Tall", "/Flags": 32, "/Ascent": ascent, "/Descent": descent}
    descriptor["/FontBBox"] = [0, descent, 1000, ascent]
    widths = [round(stringWidth(chr(code), "Helvetica", 1000)) for code in range(32, 127)]
    entries = {"/BaseFont": "/Tall", "/FontDescriptor": descriptor, "/FirstChar": 32, "/Widths": widths}
    document = read_pdf_document(update_fonts(drawing, entries))
    assert document.text == extract_text(drawing)
    assert document.locations[0].box[3] - document.locations[0].box[1] == pytest.approx(36, abs=1)


def test_type_3_font_with_a_huge_bounding_box_keeps_its_lines():
    drawing = Drawing().draw_lines(PROSE)
    codes = range(32, 127)
    widths = [round(stringWidth(chr(code), "Helvetica", 1000)) for code in codes]
    names = [f"/uni{code:04X}" for code in codes]
    procedures = {
        name: b"%d 0 -2000 -4000 2000 4000 d1 0 0 200 700 re f" % width
        for name, width in zip(names, widths, strict=True)
    }
    entries = {"/Subtype": "/Type3", "/FontBBox": [-2000, -4000, 2000, 4000], "/CharProcs": procedures}
    entries |= {"/Encoding": {"/Differences": [32, *names]}, "/FirstChar": 32, "/LastChar": 126, "/Widths": widths}
    entries["/FontMatrix"] = [0.001, 0, 0, 0.001, 0, 0]
    assert read_pdf_document(update_fonts(drawing, entries)).text == " ".join(PROSE)


def test_ligatures_are_read_from_their_glyph_names():
    drawing = Drawing()
    drawing.canvas.addLiteral(r"BT /F1 10 Tf 72 700 Td (\001e le\002 o\003ce re\012ects it) Tj ET")
    encoding = {"/Differences": [1, "/T_h", "/f_t", "/f_f_i", 10, "/f_l.alt"]}
    pdf = update_fonts(drawing, {"/BaseFont": "/Book", "/Encoding": encoding, "/FirstChar": 0, "/Widths": [500] * 128})
    assert read_pdf_document(pdf).text == "The left office reflects it"


@pytest.mark.parametrize(("font", "expected"), [("Vera", False), ("VeraBd", True)])
def test_weight_of_an_anonymous_font_is_read_from_its_program(font, expected):
    def edit(writer):
        for reference in writer.pages[0]["/Resources"]["/Font"].values():
            if descriptor := reference.get_object().get("/FontDescriptor"):
                reference.get_object().update(to_pdf_object({"/BaseFont": "/CIDFont+F1"}))
                descriptor.get_object().update(to_pdf_object({"/Flags": 4}))

    pdf = edit_pdf(Drawing().draw_text("Water level", font=font).to_bytes(), edit)
    assert read_all_parts(pdf).pages[0].blocks[0].style.bold is expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Sans-Hv", True), ("Sans-Smbd", True), ("AdvOT1a.B+20", True), ("cmbx12", True), ("Sans-UltraLight", False)],
)
def test_abbreviated_weights_are_bold(name, expected):
    assert parse_font_name(name).bold is expected


@pytest.mark.parametrize("in_form", [False, True])
def test_text_outside_its_clipping_path_is_hidden(in_form):
    drawing = Drawing()
    if in_form:
        drawing.canvas.beginForm("figure")
        drawing.draw_text("Shown label").draw_text("Cropped label", y=300).canvas.endForm()
    drawing.canvas.translate(20, -30)
    path = drawing.canvas.beginPath()
    path.rect(50, HEIGHT - 150, 300, 100)
    drawing.canvas.clipPath(path, stroke=0)
    if in_form:
        drawing.canvas.doForm("figure")
    else:
        drawing.draw_text("Shown label").draw_text("Cropped label", y=300)
    document = read_pdf_document(drawing.to_bytes())
    assert document.text == "Shown label"
    assert [(removal.rule, removal.text) for removal in document.removals] == [("strip_hidden_text", "Cropped label")]


def read_visual_lines(*lines):
    """Read a page with `lines`: a right edge, a baseline, and words from left to right.

    A word of Hebrew or Arabic is given in logical order, and is reversed as a typesetter would reverse it.
    """
    drawing, codes = Drawing(), {}
    for right, y, words in lines:
        glyphs = " ".join(word if word.isascii() else word[::-1] for word in words)
        encoded = bytes(codes.setdefault(glyph, 65 + len(codes)) if glyph != " " else 32 for glyph in glyphs)
        drawing.canvas.addLiteral(f"BT /F1 10 Tf {right - 5 * len(glyphs)} {HEIGHT - y} Td <{encoded.hex()}> Tj ET")
    names = [f"/uni{ord(glyph):04X}" for glyph in codes]
    entries = {"/BaseFont": "/Script", "/Encoding": {"/Differences": [65, *names]}}
    return read_pdf_document(update_fonts(drawing, entries | {"/FirstChar": 0, "/Widths": [500] * 256}))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["מטר.", "1,250.5", "הנהר", "אורך"], "אורך הנהר 1,250.5 מטר."),
        (["היום", "4.5%", "עלה", "המפלס"], "המפלס עלה 4.5% היום"),
        (["בלבד", "River", "Link", "ברשת", "לשלוח"], "לשלוח ברשת River Link בלבד"),
        (["עלה", "(בצפון)", "המפלס"], "המפלס (בצפון) עלה"),
        (["עלה", ")בצפון(", "המפלס"], "המפלס (בצפון) עלה"),
        (["يوما", "30", "بعد", "\ufee3\ufe8e\ufe80"], "ماء بعد 30 يوما"),
        (["\ufeb3\ufefc\ufee1"], "سلام"),
        (["The", "sign", "reads", "עמוקים", "מים", "in", "red"], "The sign reads מים עמוקים in red"),
    ],
)
def test_right_to_left_text_is_in_logical_order(words, expected):
    assert read_visual_lines((528, 100, words)).text == expected


def test_right_to_left_paragraph_wraps_and_keeps_its_box():
    full_line = ["מפלס", "המים"] * 9
    document = read_visual_lines((528, 100, full_line), (528, 113, full_line), (528, 126, ["היום."]))
    assert document.text == " ".join([*full_line[::-1] * 2, "היום."])
    assert document.locations[0].box[::2] == pytest.approx((83, 528), abs=2)


def test_runs_of_a_right_to_left_row_are_read_from_the_right():
    assert read_visual_lines((500, 100, ["שני"]), (528, 100, ["יום"])).text == "יום שני"


def test_brackets_of_a_separate_number_are_not_mirrored():
    assert read_visual_lines((490, 100, [")45("]), (528, 100, ["הפסד"])).text == "הפסד (45)"


def test_reversed_lines_of_a_row_are_joined_in_their_own_direction():
    row = [
        TextLine(text, 40 * index, 0, 40 * index + 30, 10, 10, is_reversed=not text.isascii())
        for index, text in enumerate(["Day:", "שני", "יום"])
    ]
    assert merge_row(row).text == "Day: יום שני"
