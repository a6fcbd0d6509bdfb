"""The code examples in docs/stores.md, executed verbatim."""

import re

import pytest

from tests.retrieval.project import SearchProject
from tests.support.project import ROOT


@pytest.fixture
def run_example(tmp_path, monkeypatch):
    project = SearchProject(tmp_path)
    project.write("闸门.md", "# 闸门\n\n每周检查一次。\n")
    project.write("rack.txt", "Clear the rack.")
    project.publish()
    monkeypatch.chdir(tmp_path)

    def execute_example(package_name):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "stores.md").read_text("utf-8"), re.DOTALL)
        (code,) = (block for block in blocks if f"from {package_name}" in block)
        exec(code, namespace := {})
        return namespace, project.read_chunks()

    return execute_example


def test_langchain_example_loads_the_chunks(run_example):
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    namespace, chunks = run_example("langchain_core")
    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
    assert store.add_documents(namespace["documents"]) == [chunk["chunk_id"] for chunk in chunks]
    (hit,) = store.similarity_search("Clear the rack.", k=1)
    assert hit.metadata["source"] == "rack.txt"


def test_llama_index_example_loads_the_chunks(run_example):
    from llama_index.core import MockEmbedding, VectorStoreIndex
    from llama_index.core.schema import MetadataMode

    namespace, chunks = run_example("llama_index")
    assert not any("rack.txt" in node.get_content(MetadataMode.EMBED) for node in namespace["nodes"])
    index = VectorStoreIndex(namespace["nodes"], embed_model=MockEmbedding(embed_dim=8))
    hits = index.as_retriever().retrieve("rack")
    assert {(hit.node_id, hit.text, hit.metadata["source"]) for hit in hits} == {
        (chunk["chunk_id"], chunk["text"], chunk["source"]) for chunk in chunks
    }
