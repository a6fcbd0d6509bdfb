"""The clause numbers in the metadata of chunks."""

import pytest

from docweir import load_settings, read_document
from docweir_cli.output import format_citation

FILLER = "双方应当按照本合同的约定履行各自的义务。" * 3


def list_clauses(*paragraphs, max_chars=100):
    settings = load_settings(changes={"chunk": {"max_chars": max_chars, "overlap": 0}})
    document = read_document("\n\n".join(paragraphs).encode(), name="a.md", settings=settings)
    return [(chunk.metadata or {}).get("clause") for chunk in document.chunks]


def test_chunk_has_its_article_and_number():
    assert list_clauses(
        FILLER,
        "## 第九条 违约责任",
        f"9.1 {FILLER}",
        FILLER,
        f"**9.2** {FILLER}",
        "## 第十条 争议",
        FILLER,
        "## 签署页",
        FILLER,
    ) == [None, "第九条 9.1", "第九条 9.1", "第九条 9.2", "第十条", None]


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        (["## 第九条 违约", "9.1 甲方付款。", "9.2 乙方交货。"], "第九条 9.1–9.2"),
        (["第九条 甲方应当付款。", "第十条 乙方应当交货。"], "第九条–第十条"),
        (["4.1 The tenant pays the rent.", "4.2 The landlord repairs the roof."], "4.1–4.2"),
        (["Section 4.1 The tenant pays the rent."], "Section 4.1"),
    ],
)
def test_chunk_of_several_clauses_has_their_range(paragraphs, expected):
    assert list_clauses(*paragraphs, max_chars=800) == [expected]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["3.5 million people live there.", "3.6 million did last year."],
        ["2.4 Released in spring.", "1.9 Released in winter."],
        ["第三条规定的期限已经届满。"],
        ["```\n1.1 First line.\n1.2 Second line.\n```"],
    ],
)
def test_quantities_versions_citations_and_code_are_no_clauses(paragraphs):
    assert set(list_clauses(*paragraphs)) == {None}


def test_citation_has_the_clause_unless_the_section_does():
    text = "## 第九条 违约\n\n9.1 甲方付款。\n\n## 第十条 争议\n\n提交仲裁。"
    settings = load_settings(changes={"chunk": {"max_chars": 30, "overlap": 0}})
    assert list(map(format_citation, read_document(text.encode(), name="a.md", settings=settings).chunks)) == [
        "a.md, 第九条 9.1: 第九条 违约",
        "a.md: 第十条 争议",
    ]


def test_subheading_stays_in_its_article():
    assert list_clauses("## Article 3 Rent", FILLER, "### Indexation", FILLER) == ["Article 3", "Article 3"]
