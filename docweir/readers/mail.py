"""Read mail (eml, emlx, mbox), and web pages saved as one MIME file (mht)."""

from msgspec.structs import replace

from docweir.decoding import Decoded
from docweir.document import UNTITLED, Reading
from docweir.document.metadata import create_standard_metadata
from docweir.errors import FileError
from docweir.file_formats.source import Source
from docweir.readers import html
from docweir.readers.flow import ReaderLog
from docweir.readers.messages.convert import convert_mails
from docweir.readers.messages.loading import load_mails, read_mime_bytes
from docweir.readers.messages.mime import decode_payload, parse_message
from docweir.settings.model import Settings

_HEADER_NAMES = {"author": "From", "to": "To", "cc": "Cc", "created": "Date"}  # by key of the metadata


def read_mail(source: Source, settings: Settings) -> Reading:
    """Read an eml, emlx or msg file, or all messages of an mbox file as one document."""
    mails = load_mails(source, settings)
    if source.format == "mbox":
        return convert_mails(mails, UNTITLED, settings)
    metadata = create_standard_metadata({key: mails[0].fields.get(name) for key, name in _HEADER_NAMES.items()})
    return replace(convert_mails(mails, mails[0].subject or None, settings), metadata=metadata)


def read_mht(source: Source, settings: Settings) -> Reading:
    """Read the web page in an MHT file."""
    log = ReaderLog(settings.image_mode)
    text, encoding = extract_mht_html(source, settings, log)
    return html.convert_page(text, settings, log, encoding)


def extract_mht_html(source: Source, settings: Settings, log: ReaderLog) -> Decoded:
    """Return the HTML of an MHT file: its first page, or all others if the first is a frameset.

    Excel saves a frameset first, and then a page for each sheet.
    """
    archive = parse_message(read_mime_bytes(source, settings), settings.limits)
    pages = [
        html.decode_html(Source(decode_payload(part), "text"), settings, part.get_content_charset())
        for part in archive.walk()
        if part.get_content_type() == "text/html"
    ]
    if not pages:
        raise FileError("the MHT file is damaged: it has no text/html part")
    first_page, *other_pages = pages
    if "<frameset" in first_page.text:
        return Decoded("".join(page.text for page in other_pages), first_page.encoding)
    if other_pages:
        log.add_note(f"additional frames and pages in the MHT file were not read ({len(other_pages)})")
    return first_page
