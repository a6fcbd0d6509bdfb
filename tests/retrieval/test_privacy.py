"""What is sent to endpoints and servers, and what remains after a purge."""

import numpy as np

from docweir.retrieval.index import get_index_root
from docweir.retrieval.mirror import purge_index
from tests.retrieval.endpoint import compute_mock_vector
from tests.retrieval.project import SearchProject, execute_sql

LOCAL_ONLY_ACCESS = [{"paths": ["private/"], "labels": ["local_only"]}]
SECRET = "zanzibarquokka"


def find_files_with_bytes(directory, data):
    return [file for file in directory.rglob("*") if file.is_file() and data in file.read_bytes()]


def test_local_only_text_is_searched_without_reaching_the_endpoint(lance_project, endpoint):
    lance_project.write("private/plan.txt", "The merger plan.")
    lance_project.configure(index=endpoint.settings, access=LOCAL_ONLY_ACCESS)
    lance_project.publish()
    assert lance_project.search_sources("merger") == ["private/plan.txt"]
    assert endpoint.take_texts() == []

    lance_project.write("menu.txt", "The lunch menu.")
    lance_project.publish()
    assert set(lance_project.search_sources("merger")) == {"private/plan.txt", "menu.txt"}
    assert endpoint.take_texts() == ["The lunch menu.", "merger"]


def test_local_only_label_applies_before_it_is_published(lance_project, endpoint):
    lance_project.write("private/plan.txt", "The merger plan.")
    lance_project.publish()
    lance_project.configure(index=endpoint.settings, access=LOCAL_ONLY_ACCESS)
    assert lance_project.search_sources("merger") == ["private/plan.txt"]
    assert endpoint.take_texts() == []


def test_local_only_text_stays_out_of_postgres(postgres_project):
    postgres_project.write("private/plan.txt", "The merger plan.")
    postgres_project.write("menu.txt", "The lunch menu.")
    postgres_project.configure(access=LOCAL_ONLY_ACCESS)
    postgres_project.publish()
    assert [chunk["source"] for chunk in postgres_project.read_indexed_chunks()] == ["menu.txt"]


def test_masked_value_in_a_query_does_not_reach_the_endpoint(lance_project, endpoint):
    lance_project.write("menu.txt", "The lunch menu.")
    lance_project.configure(index=endpoint.settings)
    lance_project.publish()
    lance_project.search("手机 13812345678")
    assert "13812345678" not in endpoint.take_texts()[-1]


def test_purge_leaves_no_text_or_vector_in_the_data_directory(search_project, endpoint):
    search_project.configure(index=endpoint.settings)
    search_project.write("deleted.txt", SECRET)
    search_project.write("kept.txt", "The car.")
    search_project.publish()
    (search_project.input / "deleted.txt").unlink()
    search_project.publish()
    index_root, vector = (
        get_index_root(search_project.data),
        np.array(compute_mock_vector(SECRET, 256), np.float32).tobytes(),
    )
    assert find_files_with_bytes(index_root, vector)
    assert find_files_with_bytes(index_root, SECRET.encode()) or search_project.store["store"] == "postgres"

    endpoint.take_texts()
    purge_index(search_project.data, search_project.settings)
    assert find_files_with_bytes(index_root, vector) == find_files_with_bytes(index_root, SECRET.encode()) == []
    assert search_project.read_indexed_chunks() == search_project.read_chunks()
    assert endpoint.take_texts() == []
    assert search_project.search_sources("automobile") == ["kept.txt"]


def test_purge_leaves_no_text_in_the_files_of_postgres(postgres_project):
    def find_relations_with_secret():
        execute_sql("CHECKPOINT")
        return execute_sql(
            """SELECT relname FROM pg_class WHERE relname LIKE %s
            AND position(%s IN pg_read_binary_file(pg_relation_filepath(oid))) > 0""",
            [f"{postgres_project.store['table']}%", SECRET.encode()],
        )

    postgres_project.write("deleted.txt", SECRET)
    postgres_project.write("kept.txt", "The car.")
    postgres_project.publish()
    (postgres_project.input / "deleted.txt").unlink()
    postgres_project.publish()
    assert find_relations_with_secret()
    purge_index(postgres_project.data, postgres_project.settings)
    assert find_relations_with_secret() == []


def test_purge_removes_an_index_built_on_demand(tmp_path):
    project = SearchProject(tmp_path)
    project.write("deleted.txt", SECRET)
    project.write("kept.txt", "The car.")
    project.publish()
    assert project.search_sources(SECRET) == ["deleted.txt"]
    (project.input / "deleted.txt").unlink()
    project.publish()
    purge_index(project.data, project.settings)
    assert find_files_with_bytes(get_index_root(project.data), SECRET.encode()) == []
    assert project.search_sources("car") == ["kept.txt"]


def test_rollback_and_prune_commands_update_the_index(lance_project):
    lance_project.write_documents(3)
    lance_project.publish()
    lance_project.write("deleted.txt", SECRET)
    lance_project.publish()
    assert lance_project.run_cli("rollback").returncode == 0
    assert lance_project.read_indexed_chunks() == lance_project.read_chunks()
    assert find_files_with_bytes(get_index_root(lance_project.data), SECRET.encode())

    (lance_project.input / "deleted.txt").unlink()
    assert lance_project.run_cli("prune", "--accept-check", "pinned_release").returncode == 0
    assert lance_project.find_files_containing(SECRET) == []
    assert lance_project.read_indexed_chunks() == lance_project.read_chunks()
