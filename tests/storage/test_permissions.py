"""Unmasked data is for its owner only, and `out/` follows the umask."""

import os
import stat

import pytest

from docweir.errors import LakeError
from docweir.retrieval.index import lock_index
from docweir.storage.decisions import Decisions, save_decisions
from pipeline_assets.runtime.instance import open_instance
from tests.ocr.scans import FAKE_OCR_SETTINGS, encode_image, make_card_image
from tests.storage.commands import invoke_command

PRIVATE_NAMES = ("lake", "pictures", "dagster", "decisions.yaml")
OWNER_ONLY_MODES = [0o700, 0o700, 0o700, 0o600]


@pytest.fixture(autouse=True)
def _clear_umask():
    previous_umask = os.umask(0)
    yield
    os.umask(previous_umask)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def get_private_modes(project):
    return [get_mode(project.data.root / name) for name in PRIVATE_NAMES]


def create_private_data(project, **sections):
    project.configure(ocr=FAKE_OCR_SETTINGS, **sections)
    project.write("scan.png", encode_image(make_card_image(1)))
    project.write("prices.csv", "item,price\nvalve,3\npump,40\n")
    project.run()
    invoke_command(project, "show", "scan.png", "--page", 1)
    invoke_command(project, "review", "scan.png", "--page", 1, "--accept")


def test_unmasked_data_is_private_and_the_release_follows_the_umask(project):
    os.umask(0o022)
    create_private_data(project)
    assert get_private_modes(project) == OWNER_ONLY_MODES
    assert {path.name for path in project.data.root.iterdir()} == {*PRIVATE_NAMES, "out", "origin.json"}
    published_paths = [project.data.root, project.data.out, *project.data.out.rglob("*")]
    assert {(path.is_dir(), get_mode(path)) for path in published_paths} == {(True, 0o755), (False, 0o644)}
    assert [table.stat().st_nlink for table in project.current.glob("tables/*.parquet")] == [2]

    for name in PRIVATE_NAMES:  # as in a data directory of an earlier version
        (project.data.root / name).chmod(0o644 if name.endswith(".yaml") else 0o755)
    project.run()
    assert get_private_modes(project) == OWNER_ONLY_MODES


def test_group_access_is_kept_by_other_commands_until_a_run_disables_it(project):
    create_private_data(project, storage={"group_access": True})
    assert get_private_modes(project) == [0o770, 0o770, 0o770, 0o660]
    project.configure(ocr=FAKE_OCR_SETTINGS)
    project.run()
    assert get_private_modes(project) == OWNER_ONLY_MODES


def test_page_images_are_private_in_any_directory(project):
    create_private_data(project)
    (existing_directory := project.root / "existing").mkdir()
    for directory, expected_mode in ((existing_directory, 0o777), (project.root / "new", 0o700)):
        invoke_command(project, "show", "scan.png", "--page", 1, "--out", directory)
        assert [get_mode(path) for path in (directory, *directory.iterdir())] == [expected_mode, 0o600]


def test_every_writer_creates_private_data(project):
    with lock_index(project.data):
        assert get_mode(project.data.lake) == 0o700
    with open_instance(project.data):
        assert get_mode(project.data.dagster_home) == 0o700
    save_decisions(project.data.decisions, Decisions(pinned="000001-a"))
    assert get_mode(project.data.decisions) == 0o600


def test_setgid_bit_is_kept(project):
    project.data.lake.mkdir(parents=True)
    project.data.lake.chmod(0o2775)
    project.data.restrict_access(group_access=True)
    assert get_mode(project.data.lake) == 0o2770


def test_mode_that_cannot_be_changed_is_an_error(project, monkeypatch):
    def refuse_chmod(*arguments, **options):
        raise PermissionError(1, "Operation not permitted")

    project.data.lake.mkdir(parents=True)
    monkeypatch.setattr(os, "chmod", refuse_chmod)
    with pytest.raises(LakeError, match="lake from 777 to 700"):
        project.data.restrict_access()


def test_sql_spills_outside_the_working_directory(project):
    project.write_documents(1)
    project.run()
    query = "SELECT current_setting('temp_directory') AS directory"
    assert ".tmp" not in invoke_command(project, "sql", query, "--json").stdout
