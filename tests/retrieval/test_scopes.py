"""Filters, shared paths, restricted labels and the context of hits."""

import json

import pytest

import docweir
from docweir.errors import ConfigError
from docweir.operations.rollback import roll_back
from docweir.settings.load import load_settings
from tests.retrieval.project import SearchProject
from tests.support.project import get_failed_checks

TENANTS = [{"paths": ["*"], "tenant_folder": 1}]
SHARED = [{"paths": ["common/"], "shared": True}]
RESTRICTED = [{"paths": ["*salary*"], "labels": ["hr"], "restricted": True}]


def test_filters_select_files(search_project, endpoint):
    search_project.write("合同/a.md", "---\nauthor: Ada\ntags: [x, Y]\ndate: 2024-03-01\n---\nThe first price.")
    search_project.write("合同/b.txt", "The second price.")
    search_project.write("合同/b.txt.metadata.json", '{"year": 2024, "signed": true, "party": {"name": "Acme"}}')
    search_project.write("c.html", "<p>The third price.</p>")
    search_project.configure(index=endpoint.settings, access=[{"paths": ["*.html"], "labels": ["web"]}])
    search_project.publish()
    cases = [
        ({"path": "合同/"}, ["合同/a.md", "合同/b.txt"]),
        ({"path": ["*.HTML", "a.*"]}, ["c.html", "合同/a.md"]),
        ({"format": ".md"}, ["合同/a.md"]),
        ({"label": "web"}, ["c.html"]),
        ({"metadata": {"author": "ada", "tags": ["y", "z"], "date": "2024-*"}}, ["合同/a.md"]),
        ({"metadata": {"year": "2024", "signed": True, "party.name": "Acme"}}, ["合同/b.txt"]),
        ({"metadata": {"year": 2024}, "format": "html"}, []),
        ({"metadata": {"author": "' OR true --"}}, []),
    ]
    for filters, expected in cases:
        assert sorted(search_project.search_sources("price", filters=filters)) == expected


def test_filter_matches_a_duplicate_of_the_published_file(lance_project):
    for name in ("a/terms.txt", "b/terms.txt"):
        lance_project.write(name, "The price list.")
    lance_project.publish()
    (hit,) = lance_project.search("price", filters={"path": "b/"})
    assert (hit.source, hit.also_in) == ("a/terms.txt", ["b/terms.txt"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filters": {"paths": "a"}}, "'path'"),
        ({"filters": {"label": []}}, "non-empty"),
        ({"filters": {"metadata": "a"}}, "map keys"),
        ({"limit": 0}, "limit=0"),
        ({"context": "page"}, "context='page'"),
    ],
)
def test_invalid_option_is_rejected(lance_project, options, message):
    with pytest.raises(ConfigError, match=message):
        lance_project.search("price", **options)


def test_shared_files_are_found_by_every_tenant(search_project):
    for directory in ("acme", "globex", "common", "*"):
        search_project.write(f"{directory}/prices.txt", f"The price list number {len(directory)}{directory}.")
    search_project.configure(access=[*TENANTS, *SHARED, {"paths": ["new/"], "tenant": "new"}])
    search_project.publish()
    assert sorted(search_project.search_sources("price", "acme")) == ["acme/prices.txt", "common/prices.txt"]
    assert search_project.search_sources("price", "new") == ["common/prices.txt"]
    assert search_project.search_sources("price", "acme", filters={"path": "globex/"}) == []


def test_restricted_label_must_be_named(search_project, endpoint):
    search_project.write("salary.txt", "The car allowance of the director.")
    search_project.write("rules.txt", "The car allowance in general.")
    search_project.write("menu.txt", "Soup on Mondays.")
    search_project.configure(index=endpoint.settings, access=RESTRICTED)
    search_project.publish()
    assert "salary.txt" not in search_project.search_sources("salary car allowance")
    assert search_project.search_sources("director", filters={"path": "salary*"}) == []
    assert search_project.search_sources("director", allowed_labels=["hr"])[0] == "salary.txt"
    assert search_project.search_sources("allowance", filters={"label": "hr"}) == ["salary.txt"]

    search_project.configure(index=endpoint.settings)
    search_project.publish()
    roll_back(search_project.data)
    assert "salary.txt" not in search_project.search_sources("director")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (RESTRICTED, [RESTRICTED[0] | {"restricted": False}]),
        (TENANTS, [*TENANTS, *SHARED]),
        ([{"paths": ["acme/"], "tenant": "acme"}], [{"paths": ["acme/"], "tenant": "acme"}, *SHARED]),
    ],
)
def test_widening_access_holds_the_run(project, before, after):
    project.write("common/salary.txt", "The allowance of the director.")
    project.configure(access=before)
    project.run()
    project.configure(access=after)
    assert "lifted_protections" in get_failed_checks(result := project.run())
    assert result.status == "held"


@pytest.mark.parametrize(
    "rule", [{"tenant": "*"}, {"tenant": "a", "shared": True}, {"tenant": "a", "restricted": True}]
)
def test_contradictory_rule_is_rejected(rule):
    with pytest.raises(ConfigError):
        load_settings(changes={"access": [{"paths": ["a/"], **rule}]})


def test_library_and_command_widen_a_hit(tmp_path):
    project = SearchProject(tmp_path)
    rows = "".join(f"| Gate {number} | {number} m |\n" for number in range(30))
    section = f"## Gates\n\n| Name | Width |\n| --- | --- |\n{rows}\nAll gates are steel."
    project.write("a.md", f"---\nteam: ops\n---\n# Weir\n\nAn introduction.\n\n{section}\n\n## Staff\n\nTwo keepers.")
    project.configure(chunk={"max_chars": 150})
    project.publish()

    (hit,) = docweir.search("15", data=project.data.root, filters={"metadata": {"team": "ops"}}, context="section")
    assert hit.context.text == section
    (hit,) = docweir.search("15", data=project.data.root, context=1)
    assert hit.context.chunk_ids[1:2] == [hit.chunk_id]
    assert hit.context.text.count("| Name | Width |") == 1
    assert len(hit.text) < len(hit.context.text) < len(section)

    output = project.run_cli("search", "15", "--metadata", "team=ops", "--format", "md", "--context", "1", "--json")
    assert [each["context"]["text"] for each in json.loads(output.stdout)] == [hit.context.text]
