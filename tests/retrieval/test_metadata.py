"""Metadata in a release and in the index, and what a change to it recomputes."""

import json

import polars as pl

from docweir.stages.chunks.stage import build_chunks
from docweir.stages.deduped_docs.stage import build_deduped_docs
from docweir.stages.normalized_docs.stage import build_normalized_docs
from docweir.stages.ocr_texts.stage import build_ocr_texts
from docweir.stages.page_texts.stage import build_page_texts
from docweir.stages.raw_files.stage import build_raw_files
from tests.readers.documents import build_zip
from tests.retrieval.project import SearchProject

STAGES = (build_page_texts, build_ocr_texts, build_normalized_docs, build_deduped_docs, build_chunks)
LEASE = "---\nauthor: Ada\n---\n# Lease\n\n4.1 The tenant pays the rent.\n\n4.2 The landlord repairs the roof.\n"


def test_release_has_the_metadata_in_every_dataset(tmp_path):
    project = SearchProject(tmp_path)
    project.write("lease.md", LEASE)
    project.write("Lease.MD.metadata.json", '{"year": 2024}')
    project.write("plain.md", "No metadata here.")
    project.configure(input={"include": ["*.md"]}, metadata=[{"paths": ["lease*"], "values": {"file": "{name}"}}])
    project.publish()
    expected = {"author": "Ada", "file": "lease.md", "year": 2024}
    by_source = {"lease.md": expected | {"clause": "4.1–4.2"}, "plain.md": None}
    assert {chunk["source"]: chunk["metadata"] for chunk in project.read_chunks()} == by_source
    rows = pl.read_parquet(project.current / "chunks").select("source", "metadata").iter_rows()
    assert {source: metadata and json.loads(metadata) for source, metadata in rows} == by_source
    assert json.loads(project.read_documents()["lease.md"]["metadata"]) == expected
    assert json.loads(project.read_files()["lease.md"]["metadata"]) == expected


def test_sidecars_are_listed_and_never_published(tmp_path):
    project = SearchProject(tmp_path)
    project.write("a.txt", "The first text.")
    project.write("a.txt.metadata.json", "{invalid")
    project.write("deleted.txt.metadata.json", '{"owner": "Ada"}')
    project.write("b.zip", build_zip({"b.txt": "The second text.", "b.metadata.json": '{"year": 2024}'}))
    for _ in range(2):  # The second run uses the cache.
        project.publish()
        files = project.read_files()
        assert {source: (row["status"], row["reason"]) for source, row in files.items() if "meta" in source} == {
            "a.txt.metadata.json": ("failed", files["a.txt.metadata.json"]["reason"]),
            "deleted.txt.metadata.json": ("skipped", "a metadata sidecar that applies to no document"),
            "b.zip/b.metadata.json": ("skipped", "a metadata sidecar"),
        }
        assert "must be a JSON object" in files["a.txt.metadata.json"]["reason"]
        assert {chunk["source"]: chunk["metadata"] for chunk in project.read_chunks()} == {
            "a.txt": None,
            "b.zip/b.txt": {"year": 2024},
        }


def test_changed_sidecar_or_rule_parses_and_embeds_nothing(search_project, endpoint):
    search_project.configure(index=endpoint.settings)
    search_project.write("lease.md", LEASE)
    search_project.write("lease.md.metadata.json", '{"owner": "first-owner"}')
    search_project.publish()

    search_project.write("lease.md.metadata.json", '{"owner": "second-owner"}')
    search_project.configure(index=endpoint.settings, metadata=[{"values": {"team": "legal"}}])
    context = search_project.create_run_context()
    build_raw_files(context)
    counts = {build.__name__: build(context).output.computed_count for build in STAGES}
    assert [name for name, count in counts.items() if count] == ["build_deduped_docs"]  # which compares signatures
    assert {name for name, count in search_project.publish().items() if count} == {"chunks_updated"}
    (chunk,) = search_project.read_indexed_chunks()
    assert (chunk["metadata"]["owner"], chunk["metadata"]["team"]) == ("second-owner", "legal")
    assert search_project.read_json("report.json")["docs_changed"] == 1
    assert not search_project.find_files_containing("first-owner", search_project.data.lake / "raw_files")
