"""`docweir changes --with-chunks`, as a consumer applies it."""

import json

import msgspec
import pytest

from docweir.errors import ConfigError
from docweir.operations.changes import iter_feed
from tests.retrieval.endpoint import compute_mock_vector
from tests.retrieval.project import SearchProject
from tests.support.project import generate_prose


def read_feed(project, since=None, with_vectors=False):
    entries = iter_feed(project.data, project.settings, since, with_vectors=with_vectors)
    return [json.loads(msgspec.json.encode(entry)) for entry in entries]


def apply_feed(store, entries):
    """Apply `entries` to the dict `store`, and return the release that it then has."""
    for entry in entries:
        if entry["op"] == "upsert":
            store[entry["chunk_id"]] = entry["chunk"]
        else:
            store.pop(entry["chunk_id"], None)
    return entries[-1]["release"]


def test_feed_alone_keeps_a_store_equal_to_the_release(tmp_path):
    project, store = SearchProject(tmp_path), {}
    project.configure(release={"keep": 1})
    project.write_documents(4)
    project.publish()
    release = apply_feed(store, read_feed(project))
    project.write("doc0.md", generate_prose("edited"))
    project.publish()
    (project.input / "doc1.md").unlink()
    (project.input / "doc2.md").rename(project.input / "moved.md")
    project.publish()

    output = project.run_cli("changes", "--since", release, "--with-chunks").stdout
    release = apply_feed(store, list(map(json.loads, output.splitlines())))
    assert [store[chunk_id] for chunk_id in sorted(store)] == project.read_chunks()
    assert "doc3.md" not in output
    assert read_feed(project, release) == []


def test_vectors_are_cached_and_local_only_text_gets_none(tmp_path, endpoint):
    project = SearchProject(tmp_path)
    project.write("car.txt", "The car.")
    project.write("secret.txt", "The vault.")
    project.configure(access=[{"paths": ["secret*"], "labels": ["local_only"]}], index=endpoint.settings)
    project.publish()
    for _ in range(2):
        vectors = {entry["chunk"]["source"]: entry["vector"] for entry in read_feed(project, with_vectors=True)}
        assert vectors == {"car.txt": pytest.approx(compute_mock_vector("The car.", 256)), "secret.txt": None}
    assert endpoint.take_texts() == ["The car."]

    project.configure()
    with pytest.raises(ConfigError, match=r"index\.embeddings"):
        read_feed(project, with_vectors=True)
