"""What decides the order of hits: terms, documents, copies and pages."""

import pytest

from docweir.retrieval.index import DOCUMENT_INDEX_FILE
from docweir.retrieval.mirror import get_current_index_directory
from docweir.retrieval.terms import tokenize_query
from tests.retrieval.project import build_pdf
from tests.support.project import generate_prose


def write_leases(project):
    for tenant in ("Acme", "Globex", "Initech"):
        for year in (2021, 2022, 2023):
            deposit = f"## Deposit\n\nThe deposit is {len(tenant) * year} euros."
            project.write(f"{tenant}_{year}.md", f"{generate_prose(0, paragraphs=6)}\n\n{deposit}")


def test_question_finds_the_document_that_it_names(search_project):
    write_leases(search_project)
    search_project.publish()
    (hit,) = search_project.search("What is Globex's deposit for FY2022?", limit=1)
    assert (hit.source, hit.section.endswith("Deposit")) == ("Globex_2022.md", True)

    (search_project.input / "Globex_2022.md").rename(search_project.input / "Hooli_2022.md")
    search_project.publish()
    assert search_project.search_sources("Hooli deposit")[0] == "Hooli_2022.md"


def test_damaged_document_index_is_rebuilt(lance_project):
    write_leases(lance_project)
    lance_project.publish()
    (get_current_index_directory(lance_project.data) / DOCUMENT_INDEX_FILE).write_bytes(b"damaged" * 100)
    assert lance_project.search_sources("deposit Initech 2021")[0] == "Initech_2021.md"


def test_combining_marks_distinguish_words(search_project):
    texts = {"rice.txt": "ข้าว", "news.txt": "ข่าว", "work.txt": "काम", "less.txt": "कम", "book.txt": "كِتَاب"}
    for name, text in texts.items():
        search_project.write(name, text)
    search_project.publish()
    queries = texts | {"book.txt": "كتاب"}
    assert {name: search_project.search_sources(query)[0] for name, query in queries.items()} == {n: n for n in texts}
    assert search_project.search_sources("काम") == ["work.txt"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("What does the IT policy say?", ["it", "policy", "say"]), ("to be", ["to", "be"]), ("WHAT IS A WEIR", ["weir"])],
)
def test_function_words_count_only_as_acronyms_or_alone(query, expected):
    assert tokenize_query(query) == expected


@pytest.mark.parametrize("directory", ["旧版", "old"])
def test_preferred_copy_of_equal_chunks_is_shown(lance_project, directory):
    for number, name in enumerate([f"{directory}/a.md", "z/a.md", f"{directory}/b.md"]):
        lance_project.write(
            name, f"{generate_prose(number, paragraphs=6)}\n\n# Warranty\n\nThe warranty lasts two years."
        )
    lance_project.publish()
    (hit,) = lance_project.search("warranty")
    assert (hit.source, hit.also_in) == ("z/a.md", [f"{directory}/a.md", f"{directory}/b.md"])


def test_one_page_does_not_fill_all_hits(lance_project):
    similar = [f"The kiln number {number} was fired in the morning." for number in range(6)]
    lance_project.write("log.pdf", build_pdf(similar, ["The kiln number 9 was left to cool in the evening."]))
    lance_project.configure(chunk={"max_chars": 60, "overlap": 0})
    lance_project.publish()
    assert {hit.page_start for hit in lance_project.search("kiln", limit=2)} == {1, 2}
