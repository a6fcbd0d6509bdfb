"""A test project whose stages run without Dagster or worker processes, with direct access to its index table."""

import json
import os
from concurrent.futures import Future
from io import BytesIO

import lancedb
import psycopg
from reportlab.pdfgen.canvas import Canvas

from docweir.operations.search import SearchRequest, search_release
from docweir.quality.acceptance import Acceptance
from docweir.quality.checks import QUALITY_CHECKS
from docweir.retrieval.filters import parse_filters
from docweir.retrieval.mirror import get_current_index_directory
from docweir.stages.context import RunContext
from docweir.stages.pipeline import load_validated_settings
from docweir.stages.search_index.stage import build_search_index
from docweir.storage.data_directory import RunInputs
from docweir.workers.tasks import run_batch
from tests.support.project import Project
from tests.support.stages import run_stages

URL_VARIABLE = "DOCWEIR_TEST_POSTGRES_URL"


def execute_sql(statement, values=None):
    """Execute `statement` on the test server and return its rows, if any."""
    with psycopg.connect(os.environ[URL_VARIABLE], autocommit=True) as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


def build_pdf(*pages):
    """Return a PDF with a page for each list of paragraphs."""
    canvas = Canvas(stream := BytesIO(), invariant=True)
    for paragraphs in pages:
        for index, paragraph in enumerate(paragraphs):
            canvas.drawString(72, 600 - 60 * index, paragraph)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


class _InProcessWorkers:
    worker_count = 1

    def __init__(self, settings):
        self.settings = settings

    def submit(self, batch):
        future = Future()
        future.set_result(run_batch(batch))
        return future


class SearchProject(Project):
    """A project with search helpers. `store` has the `index` settings that every configuration includes."""

    def __init__(self, root, store=None):
        super().__init__(root)
        self.store = store or {}
        self.configure()

    def configure(self, index=None, **sections):
        super().configure(index=self.store | (index or {}), **sections)

    @property
    def settings(self):
        return load_validated_settings(self.config)

    def create_run_context(self, *, accepts_all=True):
        settings = self.settings
        acceptance = Acceptance(check_names=frozenset(check.name for check in QUALITY_CHECKS if accepts_all))
        return RunContext(
            RunInputs(self.input, self.config), self.data, settings, _InProcessWorkers(settings.workers), acceptance
        )

    def publish(self, *, index=True):
        """Run the pipeline, with or without `search_index`, and return the metadata of the last stage."""
        context = self.create_run_context()
        with self.data.acquire_lock():
            result = run_stages(context)
            if index and context.settings.index.store:
                result = build_search_index(context)
        return result.output.run_metadata

    def search(self, query, tenant=None, *, filters=None, **options):
        request = SearchRequest(query, tenant=tenant, filters=parse_filters(filters or {}), **options)
        return search_release(self.data, self.settings, request)

    def search_sources(self, query, tenant=None, **options):
        """Return the source file of each hit."""
        return [hit.source for hit in self.search(query, tenant, **options)]

    def open_lance_table(self):
        return lancedb.connect(get_current_index_directory(self.data) / "lancedb").open_table("chunks")

    def read_indexed_chunks(self):
        """Return the chunks in the backend's table, sorted by id."""
        if self.store.get("store") == "postgres":
            chunks = [chunk for (chunk,) in execute_sql(f"SELECT chunk FROM {self.store['table']}")]
        else:
            chunks = map(json.loads, self.open_lance_table().to_arrow()["chunk"].to_pylist())
        return sorted(chunks, key=lambda chunk: chunk["chunk_id"])
