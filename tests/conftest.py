import os
import shutil
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.support.buckets import Bucket
from tests.support.project import Project, require_dependency

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def bucket(monkeypatch):
    bucket = Bucket(monkeypatch)
    yield bucket
    bucket.client.close()


@pytest.fixture
def open_page():
    """Return a function that opens a page of a real browser, which can reach this machine only.

    Call it after the test's last in-process run: Playwright keeps an event loop running, and Dagster needs its own.
    """
    from playwright.sync_api import sync_playwright

    chromium = require_dependency(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

    def launch_browser():
        playwright = cleanup.enter_context(sync_playwright())
        browser = cleanup.enter_context(playwright.chromium.launch(executable_path=chromium, args=offline))
        page = browser.new_page(viewport={"width": 1500, "height": 900})
        page.set_default_timeout(120_000)
        return page

    with ExitStack() as cleanup:
        yield launch_browser
