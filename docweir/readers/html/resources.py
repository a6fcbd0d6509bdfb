"""Extract the elements that describe a page and are not displayed: its title, metadata, scripts and style sheets."""

import re
from typing import TYPE_CHECKING

from msgspec import Struct, field

from docweir.document.metadata import MAX_OWN_METADATA_CHARS, Metadata, create_standard_metadata

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# A formula for MathJax is a script, and the title of an icon is the only text of its cell. Both stay in the tree.
_RESOURCE_SELECTOR = "script:not([type^='math/tex']), style, link, meta, title:not(td svg > title)"
_META_NAMES = {
    "author": ("author", "article:author", "dc.creator", "dcterms.creator", "citation_author"),
    "created": ("article:published_time", "date", "dc.date", "dcterms.created", "created", "pubdate", "publishdate"),
    "modified": ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified", "changed"),
    "description": ("description", "og:description", "dc.description"),
    "tags": ("keywords", "article:tag", "dc.subject"),
}
_KEYS_BY_META_NAME = {name: key for key, names in _META_NAMES.items() for name in names}
_ABSOLUTE_URL = re.compile(r"(?i)https?://")


class PageResources(Struct):
    """The content of a page's `<title>`, `<meta>`, `<link>`, `<script>` and `<style>` elements."""

    title: str = ""
    generators: list[str] = field(default_factory=list)  # the programs that produced the page
    open_graph_type: str = ""
    url: str = ""
    linked_data: list[str] = field(default_factory=list)  # JSON-LD
    scripts: list[str] = field(default_factory=list)  # the source of each script, or "" after a linked one
    has_linked_scripts: bool = False
    style_sheets: list[tuple[str, str]] = field(default_factory=list)  # the `media` attribute and the CSS
    has_linked_sheets: bool = False
    fields: dict[str, str] = field(default_factory=dict)  # by key of the document's metadata

    @property
    def metadata(self) -> Metadata:
        """The page's metadata. A relative `url` is omitted, since it means nothing without the page's address."""
        url = self.url.strip()
        return create_standard_metadata({**self.fields, "url": url if _ABSOLUTE_URL.match(url) else None})


def extract_resources(document: "LexborHTMLParser") -> PageResources:
    """Remove the resources from `document` and return them. They are a third of the size of a typical page."""
    resources = PageResources()
    nodes = document.css(_RESOURCE_SELECTOR)
    for node in nodes:
        attributes = node.attrs
        match node.tag:
            case "script":
                resources.has_linked_scripts |= "src" in attributes
                is_linked_data = attributes.get("type") == "application/ld+json"
                resources.scripts.append("" if is_linked_data or resources.has_linked_scripts else node.text())
                resources.linked_data += [node.text()] if is_linked_data else []
            case "style":
                resources.style_sheets.append(((attributes.get("media") or "").lower(), node.text()))
            case "link":
                relation = (attributes.get("rel") or "").lower()
                resources.has_linked_sheets |= "stylesheet" in relation
                if relation == "canonical":
                    resources.url = attributes.get("href") or ""
            case "meta":
                name = (attributes.get("property") or attributes.get("name") or "").lower()
                _add_metadata(resources, name, attributes.get("content") or "")
            case _ if not resources.title and node.parent is not None and node.parent.tag != "svg":
                resources.title = node.text()
    for node in reversed(nodes):  # In SVG, one of them can contain another.
        node.decompose()
    return resources


def _add_metadata(resources: PageResources, name: str, value: str) -> None:
    if name == "generator":
        resources.generators.append(value)
    elif name == "og:type":
        resources.open_graph_type = value
    elif name == "og:url":
        resources.url = resources.url or value
    elif (key := _KEYS_BY_META_NAME.get(name)) == "tags":
        if len(tags := resources.fields.get(key, "")) < MAX_OWN_METADATA_CHARS:
            resources.fields[key] = f"{tags},{value}"
    elif key and value.strip():
        resources.fields.setdefault(key, value)
