"""Synchronization of each backend with the current release."""

import pytest

from docweir.errors import ConfigError, DocweirError, LakeError
from docweir.operations.rollback import roll_back
from docweir.retrieval import mirror
from docweir.retrieval.backends import lance
from docweir.retrieval.backends.base import SearchError
from docweir.retrieval.backends.lance import LanceBackend
from docweir.retrieval.backends.postgres import PostgresBackend
from docweir.retrieval.mirror import sync_existing_index
from docweir.stages.release import contents as release_contents
from tests.retrieval.project import URL_VARIABLE, SearchProject, execute_sql
from tests.support.project import generate_prose

WRITE_METHODS = ["create_table", "upsert_rows", "update_metadata", "delete_rows", "optimize_table", "set_version"]


class CrashError(Exception):
    pass


def get_backend_class(search_project):
    return PostgresBackend if search_project.store["store"] == "postgres" else LanceBackend


def get_nonzero_counts(run_metadata):
    return {name.removeprefix("chunks_"): count for name, count in run_metadata.items() if count}


def generate_manual(changed_step=None):
    steps = (
        f"## Step {n}\n\n{'Replace' if n == changed_step else 'Inspect'} the gasket number{n}. " for n in range(12)
    )
    return "# Manual\n\n" + "\n\n".join(step + "Then write the result into the log. " * 12 for step in steps)


def test_sync_writes_only_the_rows_of_added_edited_renamed_and_deleted_files(search_project, endpoint):
    search_project.configure(index=endpoint.settings)
    search_project.write("manual.md", generate_manual())
    search_project.write("heron.txt", "A grey bird stands in the shallows.")
    assert get_nonzero_counts(search_project.publish()) == {"upserted": 13, "embedded": 13}
    assert search_project.read_indexed_chunks() == search_project.read_chunks()
    assert get_nonzero_counts(search_project.publish()) == {}

    search_project.write("otter.txt", "An otter swims upstream.")
    assert get_nonzero_counts(search_project.publish()) == {"upserted": 1, "embedded": 1}

    endpoint.take_texts()
    search_project.write("manual.md", generate_manual(changed_step=5))
    assert get_nonzero_counts(search_project.publish()) == {"upserted": 12, "deleted": 12, "embedded": 1}
    assert [text.partition("\n")[0] for text in endpoint.take_texts()] == ["Manual > Step 5"]
    assert search_project.read_indexed_chunks() == search_project.read_chunks()

    (search_project.input / "heron.txt").rename(search_project.input / "egret.txt")
    (search_project.input / "manual.md").rename(search_project.input / "Manual.md")  # now equal to its own title
    assert get_nonzero_counts(search_project.publish()) == {"updated": 13}
    assert search_project.read_indexed_chunks() == search_project.read_chunks()
    assert search_project.search_sources("grey bird")[0] == "egret.txt"

    (search_project.input / "otter.txt").unlink()
    assert get_nonzero_counts(search_project.publish()) == {"deleted": 1}
    assert search_project.read_indexed_chunks() == search_project.read_chunks()
    assert "otter.txt" not in search_project.search_sources("otter swims")


def test_index_converges_after_a_crash_at_any_write_and_after_rollbacks(search_project, monkeypatch):
    search_project.write_documents(3)
    search_project.publish(index=False)
    first = search_project.current.resolve().name
    search_project.write("doc0.md", generate_prose("edited"))
    (search_project.input / "doc1.md").rename(search_project.input / "moved.md")
    search_project.publish(index=False)
    second = search_project.current.resolve().name

    for method_name, release in zip(WRITE_METHODS, [first, second] * 3, strict=True):
        roll_back(search_project.data, release)
        method = getattr(get_backend_class(search_project), method_name)

        def call_then_crash(*arguments, method=method, **options):
            method(*arguments, **options)
            raise CrashError

        with monkeypatch.context() as patch:
            patch.setattr(get_backend_class(search_project), method_name, call_then_crash)
            with pytest.raises(CrashError):
                sync_existing_index(search_project.data, search_project.settings)
        assert search_project.search_sources("edited") == (["doc0.md"] if release == second else [])
        assert search_project.read_indexed_chunks() == search_project.read_chunks()


def test_crash_before_deletes_leaves_both_versions(search_project, monkeypatch):
    search_project.write("a.txt", "The first wording.")
    search_project.publish()
    search_project.write("a.txt", "The second wording.")
    with monkeypatch.context() as patch:
        patch.setattr(get_backend_class(search_project), "delete_rows", lambda *_: None)
        with pytest.raises(DocweirError, match=r"a later check failed.*differ from the search index"):
            search_project.run()
    assert len(search_project.read_indexed_chunks()) == 2

    roll_back(search_project.data)
    assert [hit.text for hit in search_project.search("wording")] == ["The first wording."]


def test_sync_handles_skipped_repartitioned_and_empty_releases(search_project, monkeypatch):
    search_project.write_documents(4)
    search_project.publish()
    for number in (0, 1):
        search_project.write(f"doc{number}.md", generate_prose(f"new{number}"))
        search_project.publish(index=False)
    search_project.publish()
    assert search_project.read_indexed_chunks() == search_project.read_chunks()

    monkeypatch.setattr(release_contents, "MAX_SMALL_CORPUS_CHARS", 0)
    search_project.write("new.txt", "One more.")
    assert get_nonzero_counts(search_project.publish()) == {"upserted": 1}

    search_project.configure(input={"exclude": ["*.md", "*.txt"]})
    search_project.publish()
    assert search_project.read_indexed_chunks() == search_project.search("more") == []


def test_sync_loads_only_the_changed_partition(lance_project, monkeypatch):
    lance_project.write_documents(12)
    lance_project.publish()
    loaded, load = [], mirror._load_partition
    monkeypatch.setattr(
        mirror, "_load_partition", lambda release, prefix: loaded.append(prefix) or load(release, prefix)
    )
    lance_project.write("new.txt", "One more.")
    lance_project.publish()
    assert set(loaded) == {lance_project.read_files()["new.txt"]["doc_id"][0]}


def test_externally_deleted_rows_are_restored(search_project):
    search_project.write_documents(3)
    search_project.publish()
    chunk_id = search_project.read_chunks()[0]["chunk_id"]
    if table := search_project.store.get("table"):
        execute_sql(f"DELETE FROM {table} WHERE chunk_id = %s", [chunk_id])
    else:
        search_project.open_lance_table().delete(f"chunk_id = '{chunk_id}'")
    assert get_nonzero_counts(search_project.publish()) == {"upserted": 1}
    assert search_project.read_indexed_chunks() == search_project.read_chunks()


@pytest.mark.parametrize("pattern", ["*.manifest", "data/*.lance", "_indices/*/*"])
def test_damaged_index_is_rebuilt(lance_project, pattern):
    lance_project.write_documents(2)
    lance_project.publish()
    files = list(mirror.get_current_index_directory(lance_project.data).rglob(pattern))
    assert files
    for file in files:
        file.write_bytes(b"damaged")
    assert lance_project.search_sources("Report 1")[0] == "doc1.md"
    assert lance_project.read_indexed_chunks() == lance_project.read_chunks()


def test_damaged_release_is_not_indexed(lance_project):
    lance_project.write("a.txt", "Pay 100 yuan.")
    lance_project.publish(index=False)
    jsonl = lance_project.current / "chunks.jsonl"
    jsonl.write_bytes(jsonl.read_bytes().replace(b"100", b"900"))
    with pytest.raises(LakeError, match="damaged"):
        lance_project.search("pay")


def test_large_table_has_a_vector_index_and_finds_unindexed_rows(lance_project, endpoint, monkeypatch):
    monkeypatch.setattr(lance, "MAX_SMALL_TABLE_ROWS", 10)
    lance_project.configure(index=endpoint.settings, chunk={"max_chars": 100})
    lance_project.write("long.md", generate_prose(0, paragraphs=80))
    lance_project.publish()
    assert {index.columns[0] for index in lance_project.open_lance_table().list_indices()} == {"terms", "vector"}
    lance_project.write("car.txt", "A car in the kiln.")
    lance_project.publish()
    assert lance_project.search_sources("automobile")[0] == lance_project.search_sources("kiln")[0] == "car.txt"


def test_table_of_another_owner_is_not_modified(postgres_project, tmp_path):
    table = postgres_project.store["table"]
    execute_sql(f"CREATE TABLE {table} AS SELECT 1 AS user_data")
    postgres_project.write_documents(1)
    with pytest.raises(ConfigError, match="not created by docweir"):
        postgres_project.publish()
    assert execute_sql(f"SELECT user_data FROM {table}") == [(1,)]

    execute_sql(f"DROP TABLE {table}")
    postgres_project.publish()
    other = SearchProject(tmp_path / "other", postgres_project.store)
    other.write("a.txt", "Another corpus.")
    with pytest.raises(ConfigError, match="belongs to the data directory"):
        other.publish()
    assert postgres_project.read_indexed_chunks() == postgres_project.read_chunks()


def test_connection_error_names_the_variable_but_not_its_value(postgres_project, monkeypatch):
    postgres_project.write_documents(1)
    postgres_project.publish(index=False)
    port = execute_sql("SELECT inet_server_port()")[0][0]
    for url in ["", "hunter2", f"postgresql://docweir:hunter2@127.0.0.1:{port}/postgres"]:
        with monkeypatch.context() as patch:
            patch.setenv(URL_VARIABLE, url)
            with pytest.raises((ConfigError, SearchError), match=URL_VARIABLE) as raised:
                postgres_project.search("report")
        assert "hunter2" not in str(raised.value)
