"""Embedding through an endpoint or a local model, and the vector cache."""

import threading

import pytest
from huggingface_hub import snapshot_download

from docweir.errors import ConfigError
from docweir.retrieval.backends.base import SearchError
from docweir.retrieval.embeddings.embedder import CachedEmbedder
from docweir.retrieval.index import VECTOR_CACHE_FILE, get_index_root
from docweir.settings.index import IndexSettings
from docweir.settings.load import load_settings
from tests.retrieval.endpoint import compute_mock_vector
from tests.support.project import require_dependency

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXTS = [f"text number{n}" for n in range(12)]


@pytest.fixture
def embedder(endpoint, tmp_path):
    settings = IndexSettings(**endpoint.settings, batch_size=2, concurrency=3, retries=2)
    embedder = CachedEmbedder(settings, tmp_path / VECTOR_CACHE_FILE)
    yield embedder
    embedder.close()


def test_requests_are_batched_and_concurrent_up_to_the_limit(embedder, endpoint, monkeypatch):
    monkeypatch.setenv("DOCWEIR_EMBEDDING_KEY", "secret\n")
    barrier, request_counts = threading.Barrier(3, timeout=20), []
    endpoint.before_reply = lambda: (request_counts.append(len(endpoint.batches)), barrier.wait())
    vectors = embedder.embed_queries(TEXTS)
    assert [list(vector) for vector in vectors] == [pytest.approx(compute_mock_vector(text, 256)) for text in TEXTS]
    assert [len(batch) for batch in endpoint.batches] == [2] * 6
    assert max(request_counts[:3]) == 3
    assert endpoint.authorization_headers == {"Bearer secret"}


def test_only_transient_failures_are_retried(embedder, endpoint, monkeypatch):
    monkeypatch.setenv("DOCWEIR_EMBEDDING_KEY", "secret")
    endpoint.statuses = [429, 503]
    assert len(embedder.embed_queries(["private words"])) == 1
    for statuses, message in [([500] * 3, "status 500"), ([401], "DOCWEIR_EMBEDDING_KEY"), ([307], "status 307")]:
        endpoint.take_texts()
        endpoint.statuses = list(statuses)
        with pytest.raises(SearchError, match=message) as raised:
            embedder.embed_queries(["private words"])
        assert len(endpoint.batches) == len(statuses)
        assert not any(word in str(raised.value) for word in ("secret", "private"))


@pytest.mark.parametrize(
    "transform_items",
    [
        lambda items: items[1:],
        lambda items: [items[0]] * len(items),
        lambda items: [item | {"embedding": [0, 0]} for item in items],
        lambda items: [item | {"embedding": [1] * (item["index"] + 1)} for item in items],
        lambda items: [item | {"embedding": [1e300]} for item in items],
        lambda items: "none",
    ],
)
def test_invalid_response_is_not_cached(embedder, endpoint, transform_items):
    endpoint.transform_items = transform_items
    with pytest.raises(SearchError):
        embedder.fill_cache(TEXTS[:2])
    assert embedder.get_dimensions() is None


def test_response_may_omit_the_index_zero(embedder, endpoint):
    endpoint.transform_items = lambda items: [{key: value for key, value in item.items() if value} for item in items]
    vectors = embedder.embed_queries(TEXTS[:2])
    assert [list(vector) for vector in vectors] == [pytest.approx(compute_mock_vector(text, 256)) for text in TEXTS[:2]]


def test_azure_deployment_gets_its_version_and_key_header(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCWEIR_EMBEDDING_KEY", "secret")
    endpoint.path = "/v1/embeddings?api-version=2024-10-21"
    url = f"{endpoint.settings['endpoint']}/embeddings?api-version=2024-10-21"
    CachedEmbedder(IndexSettings(**endpoint.settings | {"endpoint": url}), tmp_path / "unused").embed_queries(TEXTS)
    assert (endpoint.api_key_headers, endpoint.authorization_headers) == ({"secret"}, {None})
    assert max(map(len, endpoint.batches)) <= 10  # the limit of DashScope


def test_vectors_computed_before_a_failure_stay_cached(embedder, endpoint):
    endpoint.statuses = [200] * 3 + [400]
    with pytest.raises(SearchError):
        embedder.fill_cache(TEXTS)
    endpoint.take_texts()
    embedder.fill_cache(TEXTS + TEXTS)
    assert sorted(endpoint.take_texts()) == sorted(TEXTS[6:])


def test_passage_includes_title_and_section_but_not_file_name(lance_project, endpoint):
    lance_project.configure(index=endpoint.settings | {"passage_prefix": "passage: ", "query_prefix": "query: "})
    lance_project.write("secret-name.txt", "No title here.")
    lance_project.write("page.html", "<title>Weirs</title><h2>Upkeep</h2><p>Clear the rack.</p>")
    lance_project.publish()
    lance_project.search("rack")
    assert sorted(endpoint.take_texts()) == [
        "passage: No title here.",
        "passage: Weirs > Upkeep\n## Upkeep\n\nClear the rack.",
        "query: rack",
    ]


def test_new_model_replaces_the_vectors_only_after_embedding_succeeds(search_project, endpoint):
    search_project.write("car.txt", "The car.")
    search_project.publish()
    search_project.configure(index=endpoint.settings)
    endpoint.statuses = [400]
    with pytest.raises(SearchError):
        search_project.publish()
    assert search_project.read_indexed_chunks() == search_project.read_chunks()
    assert search_project.search_sources("automobile") == ["car.txt"]

    endpoint.dimensions = 8
    search_project.configure(index=endpoint.settings | {"model": "smaller"})
    assert search_project.search_sources("automobile") == ["car.txt"]
    search_project.configure()
    assert search_project.search_sources("automobile") == []


def test_corrupt_cache_does_not_cause_reembedding_of_indexed_chunks(lance_project, endpoint):
    lance_project.configure(index=endpoint.settings)
    lance_project.write("car.txt", "The car.")
    lance_project.publish()
    (get_index_root(lance_project.data) / VECTOR_CACHE_FILE).write_bytes(b"damaged" * 100)
    assert lance_project.publish()["chunks_embedded"] == 0
    assert lance_project.search_sources("automobile") == ["car.txt"]


def test_local_model_matches_paraphrases(lance_project):
    try:
        model_directory = snapshot_download(MODEL, allow_patterns=["*.json", "onnx/model.onnx"], local_files_only=True)
    except OSError:
        model_directory = None
    require_dependency(
        model_directory, f"The model {MODEL} (hf download {MODEL} --include '*.json' --include onnx/model.onnx)"
    )
    lance_project.write("clinic.txt", "See a physician if the fever lasts.")
    lance_project.write("garage.txt", "Change the oil of your vehicle yearly.")
    for model in (MODEL, model_directory):
        lance_project.configure(index={"embeddings": "local", "model": model})
        assert lance_project.publish()["chunks_embedded"] == 2
        assert lance_project.search_sources("sick, need doctor")[0] == "clinic.txt"
        assert lance_project.search_sources("car maintenance")[0] == "garage.txt"
    lance_project.configure(index={"embeddings": "local", "model": "./missing"})
    with pytest.raises(SearchError, match="no such directory"):
        lance_project.publish()


@pytest.mark.parametrize(
    "index",
    [
        {"embeddings": "endpoint"},
        {"endpoint": "http://127.0.0.1/v1"},
        {"embeddings": "endpoint", "endpoint": "127.0.0.1/v1"},
        {"embeddings": "endpoint", "endpoint": "http://user:hunter2@127.0.0.1/v1"},
        {"embeddings": "endpoint", "endpoint": "http://127.0.0.1/v1?key=hunter2"},
        {"model": MODEL},
        {"table": 'x"; DROP TABLE y'},
    ],
)
def test_invalid_index_settings_are_rejected_without_revealing_secrets(index):
    with pytest.raises(ConfigError) as raised:
        load_settings(changes={"index": index})
    assert "hunter2" not in str(raised.value)
