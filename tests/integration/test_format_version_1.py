"""Compatibility with a data directory that docweir 0.1.0 wrote, in format version 1.

`format_version_1.tar.xz` contains `input/` and `data/`, unedited. Never regenerate it with newer code. Commit 49efe05
wrote it in /tmp/docweir-example, with these commands:

    docweir run input --data data --accept          # release 1; accepts the failures of broken.pdf and broken2.pdf
    docweir review draft.md --reject --data data
    # input/gate.md is added here
    docweir run input --data data                   # release 2, with gate.md and without draft.md
"""

import json
import tarfile
from pathlib import Path

import dagster as dg
import pytest
import yaml

from docweir.storage.decisions import load_decisions
from pipeline_assets.runtime.instance import open_instance
from tests.support.project import ROOT, Project, generate_prose, get_blocking_files

ARCHIVE = Path(__file__).with_name("format_version_1.tar.xz")
FIRST_RELEASE, SECOND_RELEASE = "000001-3306e9cc", "000002-8866d8f5"


@pytest.fixture
def project(tmp_path):
    """Return a project with the archive's input and data directories."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)  # Python 3.11.4 added the filters.
        archive.extractall(tmp_path)
    return Project(tmp_path)


def run_command(project, *arguments):
    """Return the standard output of a command that must succeed."""
    process = project.run_cli(*arguments)
    assert process.returncode == 0, process.stderr
    return process.stdout


def search_sources(project, query, *options):
    """Return the source of each search hit."""
    return [hit["source"] for hit in json.loads(run_command(project, "search", query, "--json", *options))]


def test_releases_are_listed_and_verified(project):
    assert [line.split()[0] for line in run_command(project, "releases").splitlines()] == [
        FIRST_RELEASE,
        SECOND_RELEASE,
    ]
    for release_id in (FIRST_RELEASE, SECOND_RELEASE):
        assert f"Release {release_id} is intact" in run_command(project, "verify", release_id)
    (project.current / "chunks.jsonl").write_text("")
    process = project.run_cli("verify")
    assert process.returncode != 0
    assert "chunks.jsonl" in process.stdout + process.stderr


def test_search_returns_the_current_release_before_and_after_rollback(project):
    assert search_sources(project, "供应商") == ["合同.txt"]
    assert search_sources(project, "sluice turbine") == ["gate.md"]
    assert search_sources(project, "sluice", "--format", "markdown", "--context", "1") == ["gate.md"]
    assert search_sources(project, "sluice", "--metadata", "author=Ada") == []
    run_command(project, "rollback")
    assert project.current.resolve().name == FIRST_RELEASE
    assert search_sources(project, "sluice turbine") == ["draft.md"]


def test_new_run_applies_the_decisions_and_keeps_the_chunk_ids(project):
    decisions = load_decisions(project.data.decisions)
    old_statuses, old_chunks = project.read_statuses(), project.read_chunks()
    project.write("new.md", generate_prose(1))

    assert project.run().status == "published"
    assert project.current.resolve().name.startswith("000003-")
    assert project.read_statuses() == old_statuses | {"new.md": "published"}
    assert project.read_files()["draft.md"]["reason"] == "rejected in review"
    assert [chunk for chunk in project.read_chunks() if chunk["source"] != "new.md"] == [
        chunk | {"metadata": None} for chunk in old_chunks
    ]
    # Every chunk has gained a field, and none is deleted.
    assert [(change["op"], change["chunk_id"]) for change in project.read_jsonl("changes.jsonl")] == [
        ("upsert", chunk["chunk_id"]) for chunk in project.read_chunks()
    ]
    assert load_decisions(project.data.decisions) == decisions

    project.data.decisions.unlink()
    assert get_blocking_files(project.run()) == {"failed_documents": ["broken.pdf", "broken2.pdf"]}


def test_dagster_config_is_migrated_and_run_history_is_kept(project):
    config_file = project.data.dagster_home / "dagster.yaml"
    old_config = yaml.safe_load(config_file.read_bytes())
    assert old_config["event_log_storage"]["module"] == "pipeline_assets.event_log"

    project.run()

    default_config = yaml.safe_load((ROOT / "pipeline_assets/dagster.yaml").read_bytes())
    expected_config = old_config | {"event_log_storage": default_config["event_log_storage"]}
    assert yaml.safe_load(config_file.read_bytes()) == expected_config
    assert config_file.read_text().startswith("# The Dagster instance")
    with open_instance(project.data) as instance:
        runs = instance.get_runs(ascending=True)
        records = instance.fetch_materializations(dg.AssetKey("release"), limit=10, ascending=True).records
    assert [run.status for run in runs] == [dg.DagsterRunStatus.SUCCESS] * 3
    assert [record.run_id for record in records] == [run.run_id for run in runs]
    release_ids = [record.asset_materialization.metadata["release"].value for record in records]
    assert release_ids == [FIRST_RELEASE, SECOND_RELEASE, project.current.resolve().name]
