"""The reader of EPUB books. It reads the chapters in spine order."""

from functools import partial

from msgspec.structs import replace

from docweir.document import Reading
from docweir.document.image_markers import ARCHIVE_MEMBER_PREFIX
from docweir.errors import FileError
from docweir.file_formats.archives import resolve_part_name
from docweir.file_formats.source import Source
from docweir.readers import html
from docweir.readers.flow import Item, ReaderLog, build_single_page_reading
from docweir.readers.office.package import Package
from docweir.readers.properties import EPUB_NAMES, convert_xml_properties
from docweir.settings.model import Settings

_CONTAINER_PART, _ENCRYPTION_PART = "META-INF/container.xml", "META-INF/encryption.xml"
_MEMBER_NAME_ENCODINGS = ("utf-8", "gb18030")  # The standard requires UTF-8, and Chinese Windows writes GBK.


def read_epub(source: Source, settings: Settings) -> Reading:
    """Read an EPUB book as one page. Raise FileError if a chapter is encrypted."""
    package, log = Package(source, settings), ReaderLog(settings.image_mode)
    if (root_file := package.read_xml(_CONTAINER_PART).find(".//{*}rootfile")) is None:
        raise FileError(f"the EPUB file is damaged: {_CONTAINER_PART} has no rootfile element")
    opf_part = resolve_part_name(root_file.get("full-path", ""), "")
    encrypted_parts = _list_encrypted_parts(package)
    items: list[Item] = []
    for chapter in _list_chapters(package, opf_part):
        if chapter in encrypted_parts:
            raise FileError("the EPUB file is encrypted (DRM)")
        if part := _find_part(package, chapter):
            text = html.decode_html(Source(package.read_part(part), "html"), settings).text
            items += html.convert_embedded_html(text, settings, log, partial(_resolve_image_address, chapter))
        else:
            log.add_note(f"chapter {chapter} is missing from the archive")
    reading = build_single_page_reading(items, log, package.read_metadata_title(opf_part))
    return replace(reading, metadata=convert_xml_properties(package.read_xml(opf_part), EPUB_NAMES))


def _find_part(package: Package, name: str) -> str | None:
    """Return the member name for `name`. Without the zip's UTF-8 flag, `zipfile` decodes names as code page 437."""
    names = (name, *(name.encode(encoding, "replace").decode("cp437") for encoding in _MEMBER_NAME_ENCODINGS))
    return next(filter(package.__contains__, names), None)


def _resolve_image_address(chapter: str, address: str) -> str:
    return address if ":" in address else ARCHIVE_MEMBER_PREFIX + resolve_part_name(address, chapter)


def _list_chapters(package: Package, opf_part: str) -> list[str]:
    """Return the names of the HTML and XML parts that the spine of the package document `opf_part` lists."""
    root = package.read_xml(opf_part)
    manifest = {item.get("id"): item for item in root.iter("{*}item")}
    spine = (manifest[item_id] for entry in root.iter("{*}itemref") if (item_id := entry.get("idref")) in manifest)
    return [
        resolve_part_name(item.get("href", ""), opf_part) for item in spine if "ml" in item.get("media-type", "html")
    ]


def _list_encrypted_parts(package: Package) -> set[str]:
    """Return the names of the encrypted parts. Many books without DRM list their obfuscated fonts here."""
    references = package.read_xml(_ENCRYPTION_PART).iter("{*}CipherReference") if _ENCRYPTION_PART in package else ()
    return {resolve_part_name(reference.get("URI", ""), "") for reference in references}
