"""Ranking, tenant filtering and query validation."""

import json

import pytest

from docweir.errors import ConfigError
from docweir.operations.rollback import roll_back
from docweir.retrieval.ranking import MIN_CANDIDATES
from tests.retrieval.project import SearchProject

TENANT_ACCESS = [{"paths": ["*"], "tenant_folder": 1}]


def test_full_text_search_matches_chinese_and_english(search_project):
    search_project.write("bid.md", "# 招标公告\n\n## 保证金\n\n投标人须缴纳五万元，型号为ZX81水泵。\n")
    search_project.write("cat.txt", "院子里有一只猫。它的标本不在这里。")
    search_project.write("pumps.md", "# Field notes\n\nThe pumps were running at the café. Call 13812345678.\n")
    search_project.write("hash.txt", f"The digest is {'ab12' * 16}.")
    search_project.publish()
    expected = {
        "投标人要缴纳多少钱？": "bid.md",
        "保证金": "bid.md",
        "猫": "cat.txt",
        "ＺＸ８１": "bid.md",
        "zx\u200b81": "bid.md",
        "PUMP runs": "pumps.md",
        "Café": "pumps.md",
        "13812345678": "pumps.md",
        "ab12" * 16: "hash.txt",
    }
    assert {query: search_project.search_sources(query)[0] for query in expected} == expected
    assert search_project.search_sources("cat") == []  # a file name only ranks the chunks that match
    for query in ['"pumps', "pumps' OR '1'='1", "pumps & !(x) | y:*", "NOT pumps AND %s {table} \\", "pumps\0\udcff"]:
        assert search_project.search_sources(query) == ["pumps.md"]
    assert search_project.search("?!") == []


def test_rare_term_outranks_common_terms(search_project):
    for number in range(6):
        search_project.write(f"{number}.txt", f"Water level report {number}: the water level was reported.")
    search_project.write("rare.txt", "A kingfisher was seen.")
    search_project.publish()
    assert search_project.search_sources("water level kingfisher")[0] == "rare.txt"


def test_vectors_and_full_text_are_fused(search_project, endpoint):
    search_project.configure(index=endpoint.settings)
    search_project.write("meaning.txt", "The car.")
    search_project.write("both.txt", "An automobile.")
    search_project.write("neither.txt", "Rain fell.")
    search_project.publish()
    assert search_project.search_sources("automobile") == ["both.txt", "meaning.txt", "neither.txt"]


def test_identical_chunks_are_one_hit_and_do_not_displace_others(search_project):
    notice = "## Notice\n\n" + "Warranty void. " * 8
    for name in "ab":
        search_project.write(f"{name}.md", f"# {name}\n\nOwn text {name}.\n\n" + f"{notice}\n\n" * 2 * MIN_CANDIDATES)
    search_project.write(
        "other.txt", "The warranty lasts for two years from the day on which the goods were delivered."
    )
    search_project.configure(chunk={"max_chars": 150})
    search_project.publish()
    hits = search_project.search("warranty void")
    assert len({hit.text for hit in hits}) == len(hits)
    assert {hits[0].source, *hits[0].also_in} == {"a.md", "b.md"}
    assert hits[-1].source == "other.txt"


def test_search_is_restricted_to_one_tenant(search_project, endpoint):
    special_name = "o'brien \\ \"%"
    for directory in ("acme/", f"{special_name}/", ""):
        search_project.write(f"{directory}prices.txt", "The price list.")
    search_project.configure(index=endpoint.settings, access=TENANT_ACCESS)
    search_project.publish()
    for tenant in ("acme", special_name):
        assert [(hit.tenant, hit.also_in) for hit in search_project.search("price", tenant)] == [(tenant, [])]
    for tenant in ("", "nobody", "ACME", "x' OR '1'='1", "%", "\\' OR true --"):
        with pytest.raises(ConfigError, match="unknown tenant"):
            search_project.search("price", tenant)
    with pytest.raises(ConfigError, match="--tenant"):
        search_project.search("price")


def test_release_tenants_apply_when_the_config_has_none(lance_project):
    lance_project.write("acme/prices.txt", "The price list.")
    lance_project.configure(access=TENANT_ACCESS)
    lance_project.publish()
    lance_project.configure()
    lance_project.publish()
    with pytest.raises(ConfigError, match="no tenants"):
        lance_project.search("price", "acme")
    roll_back(lance_project.data)
    with pytest.raises(ConfigError, match="must name one"):
        lance_project.search("price")


@pytest.mark.parametrize(("query", "message"), [(" \u200b", "empty"), ("word " * 3000, "over the limit")])
def test_invalid_query_is_rejected(lance_project, query, message):
    lance_project.write_documents(1)
    lance_project.publish(index=False)
    with pytest.raises(ConfigError, match=message):
        lance_project.search(query)


def test_search_command_builds_an_index_on_first_use(tmp_path):
    project = SearchProject(tmp_path)
    assert "docweir run" in project.run_cli("search", "sluice").stderr
    project.write("log\x1b[2J.md", "# Log\n\n## Monday\n\n水闸已经打开。\n")
    project.publish()
    (hit,) = json.loads(project.run_cli("search", "水闸", "--json").stdout)
    assert hit == project.read_chunks()[0] | {"score": 1, "also_in": [], "context": None}
    assert project.run_cli("search", "水闸").stdout.startswith("1. log\\x1b[2J.md: Log > Monday\n")


def test_run_synchronizes_and_checks_the_index(lance_project):
    lance_project.write_documents(2)
    (check,) = lance_project.run().assets["search_index"].check_results
    assert (check.name, check.passed) == ("index_matches_release", True)
    assert lance_project.read_indexed_chunks() == lance_project.read_chunks()
