"""Search projects on each backend, and a mock embeddings endpoint."""

import os
import uuid

import pytest

from tests.retrieval.endpoint import MockEndpoint
from tests.retrieval.project import URL_VARIABLE, SearchProject, execute_sql
from tests.support.project import require_dependency


@pytest.fixture
def lance_project(tmp_path):
    return SearchProject(tmp_path, {"store": "lancedb"})


@pytest.fixture
def postgres_project(tmp_path):
    require_dependency(os.environ.get(URL_VARIABLE), f"PostgreSQL for {URL_VARIABLE} (see .ci/postgres)")
    table = f"test_{uuid.uuid4().hex}"
    yield SearchProject(tmp_path, {"store": "postgres", "url_env": URL_VARIABLE, "table": table})
    execute_sql(f"DROP TABLE IF EXISTS {table}")


@pytest.fixture(params=[lance_project.__name__, postgres_project.__name__])
def search_project(request):
    """Run the test once with each backend."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def endpoint():
    with MockEndpoint() as server:
        yield server
        server.shutdown()
