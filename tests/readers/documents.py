"""Builders of small docx and odt files, and helpers that read a file as the pipeline does."""

import zipfile
from io import BytesIO

from docweir.document import compose_document
from docweir.file_formats.detection import resolve_format, sniff_format
from docweir.file_formats.source import Source
from docweir.readers.registry import READERS
from docweir.settings.model import Settings
from docweir.stages.page_texts.task import read_file_part

OFFICE = "http://schemas.openxmlformats.org"
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships" '
    f'xmlns:m="{OFFICE}/officeDocument/2006/math" xmlns:mc="{OFFICE}/markup-compatibility/2006"'
)


def read_content(content, suffix="", **settings):
    """Detect the format of `content` and return its Reading. `settings` are sections of the configuration."""
    data = content.encode() if isinstance(content, str) else content
    source = Source(data, resolve_format(suffix, sniff_format(BytesIO(data))))
    reader = next(reader for reader in READERS.values() if source.format in reader.formats)
    settings.setdefault("pictures", {"enabled": False})  # Otherwise the text has image markers where OCR is installed.
    _, reading = read_file_part(source, 0, reader.function, Settings.model_validate(settings))
    return reading


def read_as_text(content, suffix="", **settings):
    """Return the text of `content`, before cleaning."""
    return compose_document(read_content(content, suffix, **settings)).text


def read_headings(content, suffix=""):
    """Return the headings of `content` as Markdown lines."""
    return [
        block.text for page in read_content(content, suffix).pages for block in page.blocks if block.kind == "heading"
    ]


def list_removals(reading):
    """Return the rule and the text of each removal in `reading`."""
    return [(removal.rule, removal.text) for removal in reading.removals]


def build_zip(members):
    """Return a zip archive of `members`, which maps names to content."""
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def build_docx(*body, parts=None, files=None):
    """Return a docx file. `parts` maps kinds such as "styles" to XML, and `files` maps other members to content.

    The relationship id of each member is its name.
    """
    members = {f"{kind}.xml": f"<w:{kind} {NAMESPACES}>{xml}</w:{kind}>" for kind, xml in (parts or {}).items()}
    members |= files or {}
    relationships = "".join(
        f'<Relationship Id="{name}" Type="{OFFICE}/{name.partition(".")[0]}" Target="{name}"/>' for name in members
    )
    return build_zip(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f"<w:document {NAMESPACES}><w:body>{''.join(body)}</w:body></w:document>",
            "word/_rels/document.xml.rels": f"<Relationships>{relationships}</Relationships>",
            **{f"word/{name}": content for name, content in members.items()},
        }
    )


def build_run(text, properties=""):
    """Return a `w:r` with `text` and the run `properties`."""
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def build_paragraph(content, properties=""):
    """Return a `w:p`. `content` is XML or plain text."""
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else build_run(content)}</w:p>"


def build_list_item(content, depth=0, list_id=1):
    """Return a `w:p` that is an item of the list `list_id` at `depth`."""
    return build_paragraph(content, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')


def build_numbering(*levels):
    """Return the XML of list 1. Each of `levels` is a number format, a template and any further properties."""
    definitions = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{number_format}"/>{"".join(properties)}'
        f'<w:lvlText w:val="{template}"/></w:lvl>'
        for depth, (number_format, template, *properties) in enumerate(levels)
    )
    return (
        f'<w:abstractNum w:abstractNumId="0">{definitions}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )


def build_cell(content, properties=""):
    """Return a `w:tc` with one paragraph."""
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{build_paragraph(content)}</w:tc>"


def build_table(*rows):
    """Return a `w:tbl`. Each of `rows` is a sequence of cells."""
    return "<w:tbl><w:tr>" + "</w:tr><w:tr>".join(map("".join, rows)) + "</w:tr></w:tbl>"


def build_odt(body, styles=""):
    """Return an odt file with the XML `body` and `styles`."""
    namespaces = " ".join(f'xmlns:{name}="{OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "style", "table", "text"))
    content = f"<office:styles>{styles}</office:styles><office:body><office:text>{body}</office:text></office:body>"
    return build_zip(
        {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": f"<a {namespaces}>{content}</a>"}
    )
