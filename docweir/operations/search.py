"""Search the current release."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from docweir.errors import ConfigError
from docweir.retrieval.context import MAX_NEIGHBOURS, ContextSize, add_context
from docweir.retrieval.filters import SearchFilters, parse_filters
from docweir.retrieval.hits import Hit
from docweir.retrieval.index import Query
from docweir.retrieval.mirror import search_mirrored_release
from docweir.retrieval.queries import normalize_query, replace_surrogates
from docweir.retrieval.scopes import select_documents
from docweir.settings.load import load_settings
from docweir.settings.model import Settings
from docweir.storage.data_directory import DataDirectory
from docweir.storage.releases.store import ReleaseStore

# Many times the length of any question, and of what an embedding model reads.
MAX_QUERY_CHARS = 10_000
MAX_HITS = 1000


class SearchRequest(NamedTuple):
    """A query with its options. `search` describes them."""

    text: str
    limit: int = 10
    tenant: str | None = None
    filters: SearchFilters = SearchFilters()
    allowed_labels: Collection[str] = ()
    context: ContextSize = 0


def search(
    query: str,
    *,
    data: str | os.PathLike[str] = "data",
    limit: int = 10,
    tenant: str | None = None,
    filters: Mapping[str, Any] | None = None,
    allowed_labels: Collection[str] = (),
    context: ContextSize = 0,
) -> list[Hit]:
    """Return the best `limit` chunks of the current release in `data`, with the settings of its latest run.

    `filters` may have the keys `path`, `label`, `format` and `metadata`. `allowed_labels` are the restricted labels
    whose documents the caller may see. `context` widens each hit by a number of chunks on each side, or to
    its "section".
    """
    directory = DataDirectory(Path(data).resolve())
    labels = [allowed_labels] if isinstance(allowed_labels, str) else allowed_labels
    request = SearchRequest(query, limit, tenant, parse_filters(filters or {}), labels, context)
    return search_release(directory, load_settings(directory.require_last_inputs().config), request)


def search_release(
    data: DataDirectory, settings: Settings, request: SearchRequest, on_sync: Callable[[], object] = lambda: None
) -> list[Hit]:
    """Return the hits for `request`. `on_sync` is called if the index has to be updated first."""
    _validate_request(request)
    if not (text := normalize_query(request.text, settings).strip()):
        raise ConfigError("the query is empty")
    tenant = request.tenant and replace_surrogates(request.tenant)
    while True:  # It is repeated if a run publishes during the search.
        release = ReleaseStore(data.out).get_release()
        selection = select_documents(release, settings.access, tenant, request.allowed_labels, request.filters)
        if selection is None:
            return []
        hits = search_mirrored_release(data, settings, release, Query(text, selection.scope), request.limit, on_sync)
        if hits is not None:
            break
    hits = [replace(hit, also_in=[*selection.duplicate_sources.get(hit.doc_id, ()), *hit.also_in]) for hit in hits]
    return add_context(release, hits, request.context) if request.context else hits


def _validate_request(request: SearchRequest) -> None:
    if len(request.text) > MAX_QUERY_CHARS:
        raise ConfigError(f"the query has {len(request.text):,} characters, over the limit of {MAX_QUERY_CHARS:,}")
    if request.limit not in range(1, MAX_HITS + 1):
        raise ConfigError(f"limit={request.limit!r} must be an integer from 1 to {MAX_HITS:,}")
    if request.context not in ("section", *range(MAX_NEIGHBOURS + 1)):
        raise ConfigError(f"context={request.context!r} must be section, or an integer from 0 to {MAX_NEIGHBOURS}")
