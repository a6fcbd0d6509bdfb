"""Input from an S3-compatible server."""

import json
from types import SimpleNamespace

import dagster as dg
import pytest
from botocore.endpoint import Endpoint
from botocore.exceptions import EndpointConnectionError

from docweir.errors import ConfigError
from docweir.sources.locations import BucketPrefix
from docweir.stages.raw_files.stage import build_raw_files
from pipeline_assets.project import build_definitions
from tests.readers.documents import build_zip
from tests.retrieval.project import SearchProject
from tests.support.project import generate_prose

PAGE_SIZE = 1000  # of a listing


@pytest.fixture
def project(tmp_path, bucket):
    project = SearchProject(tmp_path)
    project.input = BucketPrefix(bucket.name, "docs/")
    return project


@pytest.fixture
def network(monkeypatch):
    """Record the URL of each download in `downloads`, and fail each request whose URL contains `failing_text`."""
    network, make_request = SimpleNamespace(downloads=[], failing_text=None), Endpoint.make_request

    def record_request(endpoint, operation, request):
        if network.failing_text and network.failing_text in request["url"]:
            raise EndpointConnectionError(endpoint_url=request["url"])
        if operation.name == "GetObject":
            network.downloads.append(request["url"].partition("/docs/")[2])
        return make_request(endpoint, operation, request)

    monkeypatch.setattr(Endpoint, "make_request", record_request)
    return network


def take_downloads(network):
    downloads, network.downloads = network.downloads, []
    return sorted(downloads)


def scan_input(project):
    context = project.create_run_context(accepts_all=False)
    with project.data.acquire_lock():
        return build_raw_files(context), [check.name for check in context.held_by]


def test_release_equals_that_of_a_directory(project, bucket, tmp_path):
    contents = {
        "合同/a b+c%20.md": generate_prose(0),
        "合同/a b+c%20.md.metadata.json": '{"year": 2024}',
        "bundle.zip": build_zip({"b.txt": "A member."}),
        ".hidden/c.txt": "Hidden.",
        "empty.txt": "",
    }
    directory_project = SearchProject(tmp_path / "local")
    for name, content in contents.items():
        directory_project.write(name, content)
    bucket.write_all({f"docs/{name}": content for name, content in contents.items()})
    bucket.write_all({"docs/marker/": "", "docs-old/other.txt": "Outside the prefix."})
    directory_project.publish()
    assert project.run_cli("run", f"s3://{bucket.name}/docs", "--accept").returncode == 0
    assert project.read_chunks() == directory_project.read_chunks()
    assert project.read_statuses() == directory_project.read_statuses()
    assert "bundle.zip/b.txt: published" in project.run_cli("trace", f"{project.input}bundle.zip/b.txt").stdout


def test_unchanged_object_is_not_downloaded_and_renamed_one_is_not_parsed(project, bucket, network):
    bucket.write_all({f"docs/{name}.md": generate_prose(name) for name in "abc"})
    bucket.write("docs/draft.tmp", "Excluded.")
    project.configure(input={"exclude": ["*.tmp"]})
    project.publish()
    assert take_downloads(network) == ["a.md", "b.md", "c.md"]

    bucket.write("docs/a.md", generate_prose("a"))
    project.configure(input={"exclude": ["*.tmp"]}, limits={"pages": 500})  # Every file is parsed again.
    project.publish()
    assert take_downloads(network) == []

    bucket.write("docs/b.md", generate_prose("edited"))
    bucket.rename("docs/c.md", "docs/moved.md")
    assert project.run().assets["page_texts"].output.computed_count == 1
    assert take_downloads(network) == ["b.md", "moved.md"]
    assert {chunk["source"] for chunk in project.read_chunks()} == {"a.md", "b.md", "moved.md"}


def test_listing_is_paged_and_a_failed_page_holds_the_run(project, bucket, network):
    bucket.write_all({f"docs/{number:04}.txt": f"Text {number}." for number in range(PAGE_SIZE + 50)})
    result, held_by = scan_input(project)
    assert (result.output.files["doc_id"].n_unique(), held_by) == (PAGE_SIZE + 50, [])
    take_downloads(network)

    network.failing_text = "continuation-token"
    result, held_by = scan_input(project)
    assert ("unlisted_folders" in held_by, result.is_saved) == (True, False)

    network.failing_text = None
    assert scan_input(project)[1] == take_downloads(network) == []


def test_failed_download_fails_only_its_file_and_is_retried(project, bucket, network):
    bucket.write_all({"docs/a.txt": "The first.", "docs/b.txt": "The second."})
    network.failing_text = "b.txt"
    project.publish()
    assert project.read_statuses() == {"a.txt": "published", "b.txt": "failed"}
    assert "cannot be downloaded" in project.read_files()["b.txt"]["reason"]
    network.failing_text = None
    project.publish()
    assert project.read_statuses() == {"a.txt": "published", "b.txt": "published"}
    assert take_downloads(network) == ["a.txt", "b.txt"]


def test_deleted_object_leaves_no_copy_and_moved_excluded_object_holds_the_run(project, bucket):
    bucket.write_all({"docs/a.txt": "Kept.", "docs/zanzibar.txt": "A quokka.", "docs/private/b.txt": "Excluded."})
    project.configure(input={"exclude": ["private/"]})
    project.publish()
    assert project.find_files_containing("quokka", project.data.lake / "objects")
    bucket.delete("docs/zanzibar.txt")
    project.publish()
    for text in ("quokka", "zanzibar", "Excluded"):
        assert project.find_files_containing(text, project.data.lake / "objects") == []

    bucket.rename("docs/private/b.txt", "docs/renamed.txt")
    assert scan_input(project)[1] == ["lifted_protections"]


def test_wrong_prefix_bucket_or_key_publishes_nothing(project, bucket, monkeypatch):
    bucket.write("other/a.txt", "Text.")
    with pytest.raises(ConfigError, match="does not exist"):
        scan_input(project)
    project.input = BucketPrefix("no-such-bucket", "")
    assert "NoSuchBucket" in scan_input(project)[0].output.files["reason"].item()
    project.input = BucketPrefix(bucket.name, "other/")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    result, held_by = scan_input(project)
    assert (held_by, "SignatureDoesNotMatch" in result.output.files["reason"].item()) == (["unlisted_folders"], True)


def test_sensor_detects_a_change_and_its_job_reads_the_bucket(project, bucket, network):
    bucket.write("docs/a.txt", "The first.")
    definitions = build_definitions(str(project.input), project.data.root, project.config)
    sensor = definitions.resolve_sensor_def("input_changed")

    def read_digest():
        with dg.instance_for_test() as instance, dg.build_sensor_context(instance) as context:
            sensor(context)
            return json.loads(context.cursor)[0]

    digest = read_digest()
    assert read_digest() == digest
    bucket.write("docs/a.txt", "The other.")
    assert (read_digest() != digest, network.downloads) == (True, [])
    assert definitions.resolve_job_def(sensor.job_name).execute_in_process().success
    assert [chunk["text"] for chunk in project.read_chunks()] == ["The other."]
