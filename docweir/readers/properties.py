"""The document properties of Office, OpenDocument, PDF, XPS and OFD files, such as the author and the dates."""

import re
from collections.abc import Mapping
from contextlib import closing, suppress

import pypdfium2

from docweir.document.metadata import Metadata, create_standard_metadata
from docweir.errors import FileError
from docweir.file_formats.archives import Archive
from docweir.file_formats.ole import open_ole_container, read_ole_stream
from docweir.file_formats.ole_summary import SUMMARY_STREAM, parse_summary
from docweir.file_formats.pdf import PDFIUM_LOCK, DamagedPdfError, PasswordError, get_passwords, open_pdf
from docweir.file_formats.source import Source
from docweir.file_formats.xml_trees import Element
from docweir.settings.model import Settings

# Each mapping gives the name that a format uses for a key of the metadata.
_DUBLIN_CORE = {"author": "creator", "subject": "subject", "description": "description", "language": "language"}
_OOXML_NAMES = _DUBLIN_CORE | {"created": "created", "modified": "modified", "tags": "keywords"}
# In OpenDocument, `creator` and `date` describe the last edit.
_OPENDOCUMENT_NAMES = _DUBLIN_CORE | {
    "author": "initial-creator",
    "created": "creation-date",
    "modified": "date",
    "tags": "keyword",
}
EPUB_NAMES = {
    "author": "creator",
    "description": "description",
    "language": "language",
    "created": "date",
    "tags": "subject",
}
_PDF_NAMES = {
    "author": "Author",
    "subject": "Subject",
    "created": "CreationDate",
    "modified": "ModDate",
    "tags": "Keywords",
}
_OFD_NAMES = _PDF_NAMES | {"description": "Abstract", "tags": "Keyword"}
_OLE_PROPERTY_IDS = {"author": 4, "subject": 3, "description": 6, "created": 12, "modified": 13, "tags": 5}

# "D:20240131093000+08'00'", of which everything after the day is optional
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?(?:(Z)|([+-]\d\d)'?(\d\d)?)?)?")


def read_properties(source: Source, settings: Settings) -> Metadata:
    """Return the document properties of `source`. They are empty if the format has none or they are damaged."""
    with suppress(FileError, DamagedPdfError, PasswordError):
        match source.format:
            case "pdf":
                with PDFIUM_LOCK, closing(open_pdf(source, get_passwords(settings.pdf))) as document:
                    return read_pdf_properties(document)
            case "doc" | "ppt" | "xls":
                return _read_ole_properties(source)
            case "docx" | "pptx" | "xlsx" | "xlsb" | "xps":
                return _read_part_properties(source, settings, None, _OOXML_NAMES)
            case "odt" | "odp" | "ods":
                return _read_part_properties(source, settings, "meta.xml", _OPENDOCUMENT_NAMES)
            case "ofd":
                return _read_part_properties(source, settings, "OFD.xml", _OFD_NAMES)
    return {}


def convert_xml_properties(root: Element, names: Mapping[str, str]) -> Metadata:
    """Return the text of the elements below `root` that have one of the local `names`. Repeated values are joined."""
    values = {key: [element.text or "" for element in root.iter(f"{{*}}{name}")] for key, name in names.items()}
    return create_standard_metadata(
        {
            key: "; ".join(filter(None, texts if key in ("author", "tags") else texts[:1]))
            for key, texts in values.items()
        }
    )


def _read_part_properties(source: Source, settings: Settings, part: str | None, names: Mapping[str, str]) -> Metadata:
    """Read the XML part `part` of a zip file, by default the core properties that the package refers to."""
    with Archive(source, settings) as archive:
        relationships = () if part else archive.get_relationships("").values()
        part = part or next((each.target for each in relationships if each.kind == "core-properties"), "")
        return convert_xml_properties(archive.read_xml(part), names)


def read_pdf_properties(document: pypdfium2.PdfDocument) -> Metadata:
    """Return the properties of an open `document`. The caller must hold `PDFIUM_LOCK`."""
    fields = {}
    for key, name in _PDF_NAMES.items():
        with suppress(UnicodeDecodeError):
            fields[key] = document.get_metadata_value(name)
    dates = {key: _convert_pdf_date(fields.get(key, "")) for key in ("created", "modified")}
    return create_standard_metadata(fields | dates)


def _convert_pdf_date(text: str) -> str:
    if not (match := _PDF_DATE.match(text)):
        return text
    year, month, day, hour, minute, second, utc, offset_hours, offset_minutes = match.groups()
    zone = f"{offset_hours}:{offset_minutes or '00'}" if offset_hours else utc or ""
    return f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second or '00'}{zone}" if hour else "")


def _read_ole_properties(source: Source) -> Metadata:
    with source.open() as stream, open_ole_container(stream) as container:
        texts = parse_summary(read_ole_stream(container, SUMMARY_STREAM))
    return create_standard_metadata({key: texts.get(property_id) for key, property_id in _OLE_PROPERTY_IDS.items()})
