"""The documents that a caller may search: those of its tenant, without restricted ones, that meet its filters."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from docweir.document.status import FileStatus
from docweir.errors import ConfigError
from docweir.retrieval.backends.base import SearchScope
from docweir.retrieval.filters import SearchFilters, filter_files, has_any_label
from docweir.settings.input import SHARED_TENANT, AccessRule, has_tenants, list_restricted_labels
from docweir.storage.releases.store import Release


class Selection(NamedTuple):
    """The scope of a search."""

    scope: SearchScope
    duplicate_sources: dict[str, list[str]]  # by doc_id: the duplicates that meet filters which the kept copy does not


def create_tenant_scope(tenant: str | None) -> SearchScope:
    """Return the scope of the documents of `tenant` and the shared ones, or of all documents if it is None."""
    return SearchScope(None if tenant is None else (tenant, SHARED_TENANT))


def select_documents(
    release: Release,
    rules: Sequence[AccessRule],
    tenant: str | None,
    allowed_labels: Collection[str],
    filters: SearchFilters,
) -> Selection | None:
    """Return the selection, or None if it has no document. Raise ConfigError if `tenant` is missing or unknown."""
    # After a rollback or a held run, the release can have rules that the settings no longer have.
    rules = [*rules, *map(AccessRule.model_validate, release.manifest.settings["access"])]
    _validate_tenant(tenant, rules, release)
    scope = create_tenant_scope(tenant)
    denied_labels = tuple(list_restricted_labels(rules) - {*allowed_labels, *filters.label})
    if not (denied_labels or any(filters)):
        return Selection(scope, {})
    files = release.files.drop_nulls("doc_id")
    files = files.filter(pl.col("tenant").is_in(scope.tenants)) if scope.tenants else files
    matches = filter_files(files.filter(~has_any_label(denied_labels)), filters)
    if not (doc_ids := frozenset(matches["doc_id"])):
        return None
    other_ids = frozenset(files["doc_id"]) - doc_ids
    # The smaller set is sent to the backend.
    scope = (
        scope._replace(doc_ids=doc_ids)
        if len(doc_ids) <= len(other_ids)
        else scope._replace(excluded_doc_ids=other_ids)
    )
    duplicates = matches.filter((pl.col("status") != FileStatus.PUBLISHED).all().over("doc_id"))
    return Selection(scope, dict(duplicates.group_by("doc_id").agg("source").iter_rows()))


def _validate_tenant(tenant: str | None, rules: Sequence[AccessRule], release: Release) -> None:
    if tenant is None:
        if has_tenants(rules):
            raise ConfigError("the documents belong to tenants, so a search must name one with --tenant")
    elif not has_tenants(rules):
        raise ConfigError("--tenant is given, but no tenants are set up under `access` in the config")
    elif tenant not in {rule.tenant for rule in rules} and tenant not in release.files["tenant"]:
        # The message names no other tenant, since it may be shown to the caller.
        raise ConfigError(f"unknown tenant {tenant!r}: no rule under `access` names it, and no file belongs to it")
