"""Headings from the structure tree of a tagged PDF."""

from pypdf.generic import ArrayObject, BooleanObject, DictionaryObject, NameObject, NumberObject

from tests.readers.pdf.drawing import PROSE, Drawing, edit_pdf, read_pdf_document


def create_dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def tag_first_content_as_heading(writer):
    page, root = writer.pages[0], writer._add_object(create_dictionary(Type=NameObject("/StructTreeRoot")))
    heading = writer._add_object(
        create_dictionary(S=NameObject("/H2"), P=root, Pg=page.indirect_reference, K=NumberObject(0))
    )
    parents = create_dictionary(Nums=ArrayObject([NumberObject(0), ArrayObject([heading])]))
    root.get_object().update(create_dictionary(K=ArrayObject([heading]), ParentTree=parents))
    page.update(create_dictionary(StructParents=NumberObject(0)))
    writer.root_object.update(
        create_dictionary(StructTreeRoot=root, MarkInfo=create_dictionary(Marked=BooleanObject(True)))
    )


def test_heading_tag_marks_text_in_the_body_font_as_heading():
    drawing = Drawing()
    drawing.canvas.addLiteral("/H2 <</MCID 0>> BDC")
    drawing.draw_text("Readings, by day", y=87).canvas.addLiteral("EMC")
    pdf = drawing.draw_lines(PROSE).to_bytes()
    assert not read_pdf_document(pdf).text.startswith("#")
    assert read_pdf_document(edit_pdf(pdf, tag_first_content_as_heading)).text == "# Readings, by day\n\n" + " ".join(
        PROSE
    )
