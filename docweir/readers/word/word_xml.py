"""The reader of Word's single-file XML formats. It converts them to a docx package in memory, and reads that."""

import binascii
import zipfile
from collections.abc import Mapping
from io import BytesIO

from lxml import etree

from docweir.document import Reading
from docweir.errors import FileError
from docweir.file_formats.archives import check_decompressed_size
from docweir.file_formats.source import Source
from docweir.file_formats.xml_trees import Element, parse_xml
from docweir.readers.flow import ReaderLog
from docweir.readers.slides.pptx import read_pptx
from docweir.readers.word.docx import read_docx_package
from docweir.readers.word.docx_package import DocxPackage
from docweir.readers.word.word_2003 import convert_word_2003
from docweir.settings.model import Settings

_PKG = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_MAX_PART_NAME_CHARS = 1000  # A zip file limits names to 65,535 bytes. Real ones have a few dozen.


def read_word_xml(source: Source, settings: Settings) -> Reading:
    """Read a Word 2003 XML file, or a flat OPC file, which has all parts of a docx or pptx file in one XML document."""
    root, log = parse_xml(source.data, "the document", settings.limits), ReaderLog(settings.image_mode)
    parts = _extract_flat_parts(root) if source.format == "flatopc" else convert_word_2003(root, settings.limits)
    archive = _build_archive(parts, settings, log)
    if "ppt/presentation.xml" in parts:
        # The image markers of the pptx reader name members of the input file, and this file has no members.
        pictures = settings.pictures.model_copy(update={"enabled": False})
        return read_pptx(Source(archive, "pptx"), settings.model_copy(update={"pictures": pictures}))
    if "xl/workbook.xml" in parts:
        raise FileError("docweir has no reader for a workbook in flat OPC format: save it as xlsx")
    return read_docx_package(DocxPackage(Source(archive, "docx"), settings, log, is_input_file=False))


def _extract_flat_parts(package: Element) -> dict[str, Element | str]:
    """Return the root element or the base64 text of each part of a flat OPC file, by name."""
    parts: dict[str, Element | str] = {}
    for part in package.iterchildren(f"{_PKG}part"):
        root = part.find(f"{_PKG}xmlData/*")
        parts[part.get(f"{_PKG}name", "").strip("/")] = part.findtext(f"{_PKG}binaryData", "") if root is None else root
    return parts


def _build_archive(parts: Mapping[str, Element | str], settings: Settings, log: ReaderLog) -> bytes:
    """Return an uncompressed zip archive of `parts`, each of which is a root element or base64 text."""
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            try:
                data = (
                    binascii.a2b_base64(content)
                    if isinstance(content, str)
                    else etree.tostring(content, with_tail=False)
                )
            except ValueError:
                log.add_note(f"the part {name} is not valid base64 and was not read")
                continue
            if 0 < len(name) <= _MAX_PART_NAME_CHARS:
                archive.writestr(name, data)
            check_decompressed_size(stream.tell(), settings)  # Each part repeats the namespaces of its ancestors.
    return stream.getvalue()
