"""Reading a PDF page by page. `docweir.layout.arrange` does the steps that need the whole document.

`reader.read_pdf` is the entry point. An engine (`pdfium_engine`, or the fallback `pypdf_engine`) extracts a
`content.PageContent` for each page, `page_status` decides whether its text is usable, and `docweir.layout` groups its
lines into blocks. The pdfium engine has these steps:

1. `drawings` and `text_objects` collect the page's objects.
2. `hidden_candidates` selects text that may be hidden, and `visibility` renders it to decide.
3. `characters` loads the characters, `hidden_text` separates the hidden ones, and `repairs` corrects the rest.
4. `measured_runs` groups them into runs, `inline_styles` finds scripts, strikethrough and links, and `run_text`
   converts the runs to text in logical order.
5. `line_builder` makes lines of the runs, and `annotations` and `checkboxes` add form values.
"""

from docweir.readers.pdf.reader import read_pdf

__all__ = ["read_pdf"]
