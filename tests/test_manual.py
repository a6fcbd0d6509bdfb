"""Run the manual's examples verbatim, and check its links."""

import re

import pytest
import yaml

from docweir.settings.load import load_settings
from tests.support.project import ROOT

MANUAL_PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_code_blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"))


@pytest.mark.parametrize(
    "page",
    ["configuration.md", "checks.md", "operating.md", "deduplication.md", "search.md", "stores.md", "metadata.md"],
)
def test_settings_in_the_manual_are_valid(page):
    assert [load_settings(None, yaml.safe_load(example)) for example in extract_code_blocks(page, "yaml")]


def test_library_and_dagster_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    library_example, dagster_example, _ = extract_code_blocks("extending.md", "python")
    exec(library_example, {})
    assert "#c0001 Level gauge LG-40" in capsys.readouterr().out
    exec(dagster_example, namespace := {})
    assert len(namespace["defs"].resolve_asset_graph().get_all_asset_keys()) == 11


def test_plug_in_reader_example_runs_and_editing_it_invalidates_its_results(project, monkeypatch):
    plug_in = project.root / "lyrics.py"
    plug_in.write_text(extract_code_blocks("extending.md", "python")[-1])
    monkeypatch.setattr("tests.support.project.ROOT", project.root)
    project.configure(**yaml.safe_load(extract_code_blocks("extending.md", "yaml")[0]))
    project.write("song.lrc", "[00:01.00]The gates open\n[00:04.00]at dawn.\n")
    project.run_cli("run", project.input)
    assert project.read_chunks()[0]["text"] == "The gates open at dawn."
    plug_in.write_text(plug_in.read_text().replace('" ".join', '" / ".join'))
    project.run_cli("run", project.input)
    assert project.read_chunks()[0]["text"] == "The gates open / at dawn."


@pytest.mark.parametrize("page", MANUAL_PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    # Remove fenced and inline code, then match links such as `](checks.md#severity)` and `](#severity)`.
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), f"{page.name} links to the missing file {file}"
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
