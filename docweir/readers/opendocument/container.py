"""An OpenDocument file in either of its forms: a zip archive of XML parts, or one flat XML document."""

import binascii
from base64 import b64decode

from docweir.document.image_markers import ARCHIVE_MEMBER_PREFIX
from docweir.errors import FileError
from docweir.file_formats.archives import resolve_part_name
from docweir.file_formats.ole_storages import Storage, parse_storage
from docweir.file_formats.source import Source
from docweir.file_formats.xml_trees import Element, parse_xml
from docweir.readers.office.package import Package, normalize_metadata_title
from docweir.readers.opendocument.styles import HREF, OFFICE
from docweir.settings.model import Settings

_FLAT_FORMATS = ("fodt", "fodp")
_TITLE_PATH = f"{OFFICE}meta/{{http://purl.org/dc/elements/1.1/}}title"
_MANIFEST = "META-INF/manifest.xml"


class Container:
    """Provides the `roots` of the styles and the content, the `body`, the `title`, the images and the objects."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.settings, self.is_flat = settings, source.format in _FLAT_FORMATS
        self.is_presentation = source.format in ("odp", "fodp")
        self._package = None if self.is_flat else Package(source, settings)
        self._encoded_images: dict[Element | None, str] = {}  # base64, by the image's element
        if self._package is None:
            self.roots = [parse_xml(source.data, "the document", settings.limits)]
            self.title = normalize_metadata_title(self.roots[0].findtext(_TITLE_PATH))
        else:
            if _MANIFEST in self._package and b"encryption-data" in self._package.read_part(_MANIFEST):
                raise FileError("the file is encrypted; save a copy without its password")
            parts = ("styles.xml", "content.xml") if "styles.xml" in self._package else ("content.xml",)
            self.roots = [self._package.read_xml(part) for part in parts]
            self.title = self._package.read_metadata_title("meta.xml")
        for data in self.roots[-1].iter(f"{OFFICE}binary-data"):  # It must not be taken for the text of a paragraph.
            self._encoded_images[data.getparent()], data.text = data.text or "", None
        if (body := self.roots[-1].find(f"{OFFICE}body/*")) is None:
            raise FileError("the file is damaged: the document has no body")
        self.body = body

    def find_image(self, image: Element) -> str | bytes:
        """Return the address of the `draw:image` element `image`, or its bytes if it contains them."""
        if self.settings.image_mode != "ignore" and (encoded := self._encoded_images.get(image)):
            try:
                return b64decode(encoded.encode())
            except binascii.Error:
                return ""
        address = image.get(HREF, "")
        return ARCHIVE_MEMBER_PREFIX + address if self._package and address in self._package else address

    def load_object(self, reference: Element) -> Element | None:
        """Return the root element of the XML document that a `draw:object` contains or links to."""
        part = resolve_part_name(f"{reference.get(HREF, '')}/content.xml", "")
        if self._package and part in self._package and part != "content.xml":
            return self._package.read_xml(part)
        return next(reference.iterchildren(f"{OFFICE}document", "{*}math"), None)

    def load_ole_object(self, reference: Element) -> Storage:
        """Return the storage that a `draw:object-ole` links to. It is empty if the archive has no such part."""
        part = resolve_part_name(reference.get(HREF, ""), "")
        return parse_storage(self._package.read_part(part)) if self._package and part in self._package else {}
