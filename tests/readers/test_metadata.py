"""The metadata that `read_document` finds in a file, in its sidecar and in the rules."""

import json
from datetime import UTC, datetime
from io import BytesIO

import docx
import openpyxl
import pptx
import pypdf
import pytest
from reportlab.pdfgen.canvas import Canvas

from docweir import load_settings, read_document
from docweir.document.metadata import MAX_OWN_METADATA_CHARS
from docweir.errors import ConfigError, FileError
from tests.readers.documents import build_zip

CREATED = datetime(2024, 3, 1, 9, 30, tzinfo=UTC)
DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def read_metadata(content, name, **settings):
    content = content.encode() if isinstance(content, str) else content
    document = read_document(content, name=name, settings=load_settings(changes=settings))
    assert all(chunk.metadata == document.metadata for chunk in document.chunks)
    return document.metadata


def save_to_bytes(document):
    document.save(stream := BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(("create", "name"), [(docx.Document, "a.docx"), (pptx.Presentation, "a.pptx")])
def test_office_properties(create, name):
    document = create()
    properties = document.core_properties
    properties.author, properties.keywords, properties.comments = "周 敏", "lease, 租赁；lease", ""
    properties.created = properties.modified = CREATED
    assert read_metadata(save_to_bytes(document), name) == {
        "author": "周 敏",
        "created": "2024-03-01T09:30:00+00:00",
        "modified": "2024-03-01T09:30:00+00:00",
        "tags": ["lease", "租赁"],
    }


def test_workbook_properties():
    workbook = openpyxl.Workbook()
    workbook.active.append(["item", "price"])
    workbook.properties.creator = "Ada"
    assert read_metadata(save_to_bytes(workbook), "a.xlsx")["author"] == "Ada"


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("D:20240301093005+08'00'", "2024-03-01T09:30:05+08:00"),
        ("D:202403010930Z", "2024-03-01T09:30:00+00:00"),
        ("D:20240301", "2024-03-01"),
        ("last spring", "last spring"),
    ],
)
def test_pdf_properties(date, expected):
    canvas = Canvas(stream := BytesIO())
    canvas.drawString(72, 700, "The weir was inspected.")
    canvas.save()
    writer = pypdf.PdfWriter(clone_from=stream)
    writer.metadata = {"/Author": "水务局\0", "/CreationDate": date, "/Producer": "a program"}
    writer.write(stream := BytesIO())
    assert read_metadata(stream.getvalue(), "a.pdf") == {"author": "水务局", "created": expected}


def test_opendocument_author_is_not_the_last_editor():
    office = 'xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document {office}><office:body><office:text/></office:body></office:document>",
        "meta.xml": f"<meta {DUBLIN_CORE}><initial-creator>Ada</initial-creator><dc:creator>Bob</dc:creator>"
        "<keyword>weir</keyword><keyword>lock</keyword><dc:date>2024-03-01T09:30:00.123456789</dc:date></meta>",
    }
    expected = {"author": "Ada", "modified": "2024-03-01T09:30:00", "tags": ["weir", "lock"]}
    assert read_metadata(build_zip(parts), "a.odt") == expected


def test_html_meta_tags():
    head = """<meta name="Author" content="Ada"><meta property="article:tag" content="weir">
        <meta property="article:tag" content="lock"><meta name="csrf-token" content="abc">
        <meta property="article:published_time" content="2024-03-01T09:30:00Z"><link rel="canonical" href="%s">"""
    expected = {"author": "Ada", "created": "2024-03-01T09:30:00+00:00", "tags": ["weir", "lock"]}
    page = f"<html><head>{head}</head><body><p>The weir was inspected.</p>"
    assert read_metadata(page % "/weir", "a.html") == expected
    assert read_metadata(page % "https://example.org/weir", "a.html") == expected | {"url": "https://example.org/weir"}


def test_mail_headers_without_bcc():
    mail = "From: Ada <ada@example.org>\nTo: bob@example.org\nBcc: eve@example.org\nSubject: Weir\n"
    assert read_metadata(f"{mail}Date: Fri, 1 Mar 2024 09:30:00 +0800\n\nIt was inspected.\n", "a.eml") == {
        "author": "Ada <ada@example.org>",
        "to": "bob@example.org",
        "created": "2024-03-01T09:30:00+08:00",
    }


@pytest.mark.parametrize(
    ("front_matter", "expected"),
    [
        ("---\ntitle: A\nversion: 1.10\ntags: [a, 乙]\nowner: ~\n---", {"version": "1.10", "tags": ["a", "乙"]}),
        ("---\nmenu:\n  main: [a]\nlinks:\n  - url: b\nlang: no\n---", {"lang": "no"}),
        ("---\nauthor: Ada\nnote: a: b\nlast: c\n---", {"author": "Ada", "note": "a"}),
        ("---\na: &x [1]\nb: [*x, *x]\nc: *x\nd: e\n---", {"a": ["1"], "d": "e"}),
        ("---\na: b\nc: " + "[" * 40_000 + "\n---", {"a": "b"}),
        (
            "+++\ndraft = true\ndate = 2024-03-01\ntags = ['a']\n+++",
            {"draft": "true", "date": "2024-03-01", "tags": ["a"]},
        ),
        (f"---\nauthor: Ada\nabstract: {'x' * MAX_OWN_METADATA_CHARS}\n---", {"author": "Ada"}),
        ("---\ntitle: A\n---", None),
    ],
    ids=["scalars", "nested", "invalid", "aliases", "deep", "toml", "oversized", "title only"],
)
def test_front_matter(front_matter, expected):
    assert read_metadata(f"{front_matter}\n\nThe weir was inspected.\n", "a.md") == expected


def test_rules_fill_placeholders_and_encode_them_in_urls():
    rules = [
        {"values": {"team": "all", "url": "https://example.org/{path}", "tags": ["{directory1}", "{extension}"]}},
        {"paths": ["手册/"], "values": {"team": "{stem} {{x}}{directory3}", "year": 2024, "author": None}},
        {"paths": ["other/"], "values": {"team": "other"}},
    ]
    assert read_metadata("---\nauthor: Ada\n---\nText.", "手册/a b#1.md", metadata=rules) == {
        "team": "a b#1 {x}",
        "url": "https://example.org/%E6%89%8B%E5%86%8C/a%20b%231.md",
        "tags": ["手册", "md"],
        "year": 2024,
    }


@pytest.mark.parametrize("template", ["{pth}", "{path.__class__}", "{path!r}", "{", "{}"])
def test_invalid_template_is_rejected(template):
    with pytest.raises(ConfigError, match=r"placeholder|brace"):
        load_settings(changes={"metadata": [{"values": {"url": template}}]})


def test_every_origin_is_masked(tmp_path):
    (file := tmp_path / "王小明.md").write_text("---\nauthor: 王小明\npassword: Tr0ub4dor3\n---\nText.", "utf-8")
    sidecar = {"contact": {"phones": [13812345678], "王小明": 7}}
    (tmp_path / "王小明.md.metadata.json").write_text(json.dumps(sidecar))
    rules = [{"values": {"url": "https://example.org/{path}"}}]
    settings = load_settings(changes={"mask": {"names": ["王小明"]}, "metadata": rules})
    assert read_document(file, settings=settings).metadata == {
        "author": "[NAME]",
        "password": "[PASSWORD]",
        "url": "https://example.org/%5BNAME%5D.md",
        "contact": {"phones": ["[MOBILE]"], "[NAME]": 7},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("sidecar_name", ["a.md.metadata.json", "a.metadata.json"])
def test_sidecar_takes_precedence_and_may_have_bedrock_wrappers(tmp_path, encoding, sidecar_name):
    (tmp_path / "a.md").write_text("---\nauthor: Ada\nteam: a\n---\nText.")
    attributes = {"team": "水务", "year": {"value": {"type": "NUMBER", "numberValue": 2024}}}
    (tmp_path / sidecar_name).write_text(json.dumps({"metadataAttributes": attributes}, ensure_ascii=False), encoding)
    assert read_document(tmp_path / "a.md").metadata == {"author": "Ada", "team": "水务", "year": 2024}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[1]", "JSON object"),
        ("{a:", "JSON object"),
        (" " * 30_000, "limit"),
        ('{"a":' + "[" * 50 + "]" * 50 + "}", "nested"),
    ],
    ids=["array", "syntax", "size", "depth"],
)
def test_invalid_sidecar_is_an_error(tmp_path, content, message):
    (tmp_path / "a.md").write_text("Text.")
    (tmp_path / "a.md.metadata.json").write_text(content)
    with pytest.raises(FileError, match=message):
        read_document(tmp_path / "a.md")
