"""Which reader reads which format. A new format is one module and one line in READERS."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from docweir.document import Reading
from docweir.errors import ConfigError
from docweir.file_formats.source import Source
from docweir.file_formats.text_formats import CODE_FORMATS
from docweir.readers.asciidoc.reader import read_asciidoc
from docweir.readers.code import read_code
from docweir.readers.epub import read_epub
from docweir.readers.html import read_html
from docweir.readers.images import read_image
from docweir.readers.json_values import read_json
from docweir.readers.jsonl import read_jsonl
from docweir.readers.mail import read_mail, read_mht
from docweir.readers.mdx import read_mdx
from docweir.readers.notebook import read_notebook
from docweir.readers.ofd.reader import read_ofd
from docweir.readers.opendocument.reader import read_opendocument
from docweir.readers.pdf import read_pdf
from docweir.readers.rst.reader import read_rst
from docweir.readers.slides.ppt import read_ppt
from docweir.readers.slides.pptx import read_pptx
from docweir.readers.spreadsheets import read_spreadsheet
from docweir.readers.subtitles import read_subtitles
from docweir.readers.text import read_text
from docweir.readers.unreadable import REASONS_BY_FORMAT, reject_file
from docweir.readers.word.doc import read_doc
from docweir.readers.word.docx import read_docx
from docweir.readers.word.rtf import read_rtf
from docweir.readers.word.word_xml import read_word_xml
from docweir.readers.xml.reader import read_xml
from docweir.readers.xps.reader import read_xps
from docweir.settings.model import Settings
from docweir.utils.plugins import load_plugin


class Reader(NamedTuple):
    """A reader's function and formats, and what decides its result besides its code."""

    function: Callable[[Source, Settings], Reading]
    formats: tuple[str, ...]
    libraries: tuple[str, ...] = ()  # distribution names
    sections: tuple[str, ...] = ()  # attributes of the settings, besides `read` and `limits`


_HTML_LIBRARIES = ("chardet", "lxml", "selectolax")  # also for the formats that can contain HTML
_MAIL_LIBRARIES = (*_HTML_LIBRARIES, "asn1crypto", "compressed-rtf", "olefile")
_FIXED_LAYOUT_LIBRARIES = ("fonttools", "lxml", "numpy", "pypdfium2")
READERS = {
    "text": Reader(read_text, ("text", "markdown"), ("chardet",)),
    "code": Reader(read_code, CODE_FORMATS, ("chardet",)),
    "mdx": Reader(read_mdx, ("mdx",), ("chardet",)),
    "rst": Reader(read_rst, ("rst",), ("chardet", "docutils")),
    "asciidoc": Reader(read_asciidoc, ("asciidoc",), _HTML_LIBRARIES),
    "notebook": Reader(read_notebook, ("ipynb",), _HTML_LIBRARIES),
    "subtitles": Reader(read_subtitles, ("srt", "vtt", "ass"), ("chardet",)),
    "xml": Reader(read_xml, ("xml",), _HTML_LIBRARIES),
    "docx": Reader(read_docx, ("docx",), _HTML_LIBRARIES, ("image_mode",)),
    "doc": Reader(read_doc, ("doc",), ("olefile",), ("image_mode",)),
    "rtf": Reader(read_rtf, ("rtf",), (), ("image_mode",)),
    "pptx": Reader(read_pptx, ("pptx",), ("lxml",), ("image_mode",)),
    "ppt": Reader(read_ppt, ("ppt",), ("olefile",)),
    "odf": Reader(read_opendocument, ("odt", "odp", "fodt", "fodp"), ("lxml",), ("image_mode",)),
    "epub": Reader(read_epub, ("epub",), _HTML_LIBRARIES, ("image_mode",)),
    "html": Reader(read_html, ("html",), _HTML_LIBRARIES, ("html", "image_mode")),
    "mht": Reader(read_mht, ("mht",), _HTML_LIBRARIES, ("html", "image_mode")),
    "mail": Reader(read_mail, ("eml", "emlx", "mbox", "msg"), _MAIL_LIBRARIES, ("image_mode",)),
    "ofd": Reader(read_ofd, ("ofd",), _FIXED_LAYOUT_LIBRARIES),
    "xps": Reader(read_xps, ("xps",), _FIXED_LAYOUT_LIBRARIES),
    "wordxml": Reader(read_word_xml, ("word2003", "flatopc"), _HTML_LIBRARIES, ("image_mode",)),
    "jsonl": Reader(read_jsonl, ("jsonl",), ("chardet",), ("jsonl",)),
    "json": Reader(read_json, ("json",), ("chardet",)),
    "image": Reader(read_image, ("png", "jpeg", "tiff", "gif", "bmp", "webp"), ("pillow",)),
    "unreadable": Reader(reject_file, tuple(REASONS_BY_FORMAT)),
    "pdf": Reader(read_pdf, ("pdf",), ("numpy", "pypdf", "pypdfium2"), ("pdf",)),
    "sheets": Reader(
        read_spreadsheet,
        ("csv", "tsv", "xlsx", "xlsb", "xls", "ods", "fods", "excel2003"),
        ("chardet", "lxml", "msoffcrypto-tool", "olefile", "xlrd"),
        ("sheets",),
    ),
}


def choose_reader(format: str | None, settings: Settings) -> str | None:
    """Return the name of a built-in reader or a plug-in's `module:function`, or None if nothing reads `format`."""
    return settings.read.reader or next((name for name, reader in READERS.items() if format in reader.formats), None)


def get_reader(name: str) -> Reader:
    """Return the reader that `choose_reader` named. A plug-in is imported only when it is called, in a worker."""
    if name not in READERS and ":" not in name:
        raise ConfigError(f"read.reader: {name!r} is neither module:function nor one of {', '.join(READERS)}")
    return READERS.get(name) or Reader(partial(_call_plugin_reader, name), ())


def _call_plugin_reader(reference: str, source: Source, settings: Settings) -> Reading:
    reading: Reading = load_plugin(reference)(source, settings)
    return reading
