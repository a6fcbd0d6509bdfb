import re
import subprocess

import pytest

from docweir.errors import ConfigError
from docweir.settings.describe import render_commented_config
from docweir.settings.load import load_settings
from docweir.settings.model import Settings
from docweir.stages.pipeline import load_validated_settings
from scripts.generate_docs import render_generated_files
from tests.support.project import DOCWEIR, ROOT


def load_config_text(tmp_path, text, encoding="utf-8"):
    (file := tmp_path / "docweir.yaml").write_text(text, encoding)
    return load_validated_settings(file)


def test_generated_files_are_up_to_date():
    for name, text in render_generated_files().items():
        assert (ROOT / name).read_text("utf-8") == text, f"{name} is out of date: run `make docs`"


def test_commented_config_equals_the_defaults_when_commented_or_uncommented(tmp_path):
    config = render_commented_config()
    for text in (config, re.sub(r"(?m)^( *)# (?=\w+: )", r"\1", config)):
        assert load_config_text(tmp_path, text).model_dump() == Settings().model_dump()


def test_config_in_utf16_with_crlf_is_loaded(tmp_path):
    assert load_config_text(tmp_path, "input:\r\n  exclude: [草稿/]\r\n", "utf-16").input.exclude == ("草稿/",)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("chunks: {max_chars: 5}", "unknown key 'chunks'; the nearest valid one is 'chunk'"),
        ("chunk: {max_chars: many}", "chunk.max_chars: Input should be a valid integer"),
        ("chunk: {overlap: 300}\noverrides: [{paths: [a], chunk: {max_chars: 200}}]", "must be less than max_chars"),
        ("overrides: [{paths: [a], mask: {}}]", "overrides.0: unknown key 'mask'"),
        ("access: [{paths: [a]}]", "must set tenant, tenant_folder, shared or labels"),
        ("read: {encoding: klingon}", "unknown encoding"),
        ("read: {reader: 'nowhere:read'}", "cannot find the module 'nowhere'"),
        ("automation: {timezone: Mars/Olympus}", "unknown time zone"),
        ("automation: {cron: 'every day'}", "automation.cron"),
        ("mask: {mobile: mask}\nmask: {email: mask}", "duplicate key 'mask' at line 2"),
        ("- a list", "must contain sections"),
        ("chunk: [", "cannot read the config file"),
    ],
)
def test_error_names_the_invalid_setting(tmp_path, text, expected_message):
    with pytest.raises(ConfigError, match=re.escape(expected_message)):
        load_config_text(tmp_path, text)


def test_overrides_merge_and_later_ones_take_precedence():
    overrides = [
        {"paths": ["laws/"], "chunk": {"max_chars": 400}, "clean": {"nfkc": True}},
        {"paths": ["*.txt"], "chunk": {"max_chars": 300}},
    ]
    settings = load_settings(None, {"chunk": {"overlap": 20}, "overrides": overrides})
    file_settings = settings.apply_profile(settings.get_profile("Laws/civil.TXT"))
    assert (file_settings.chunk.max_chars, file_settings.chunk.overlap, file_settings.clean.nfkc) == (300, 20, True)
    assert settings.apply_profile(settings.get_profile("notes.md")) is settings


def test_init_writes_the_config_and_never_overwrites_one(tmp_path):
    def run_init():
        return subprocess.run([DOCWEIR, "init"], cwd=tmp_path, capture_output=True).returncode

    assert (run_init(), (tmp_path / "docweir.yaml").read_text("utf-8")) == (0, render_commented_config())
    (tmp_path / "docweir.yaml").write_text("chunk: {max_chars: 400}")
    assert (run_init(), load_settings(tmp_path / "docweir.yaml").chunk.max_chars) == (2, 400)


def test_unquoted_off_is_not_read_as_false(tmp_path):
    text = "dedup: {near: off}\nmask: {email: off}\nquality: {checks: {short_chunks: {severity: off}}}"
    settings = load_config_text(tmp_path, text)
    assert [settings.dedup.near, settings.mask.email, settings.quality.checks["short_chunks"].severity] == ["off"] * 3
