"""Tenants and labels, which follow from a file's path."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec

from docweir.settings.input import SHARED_TENANT, AccessRule
from docweir.utils.path_patterns import compile_patterns, normalize_name

LOCAL_ONLY = "local_only"
DOC_ID_DIGITS = 16


class Access(NamedTuple):
    """Who may see a file."""

    tenant: str | None
    labels: list[str] | None
    scope: str  # a hash of both, which is equal for files that may be merged; empty if there is neither


def resolve_access(path: str, rules: Sequence[AccessRule], member_path: str | None = None) -> Access:
    """Return the tenant of the last rule that matches the input file `path` and names one, and all matching labels.

    Whoever sends a container chooses the names in it, so `member_path` can add labels but never changes the tenant.
    """
    tenant, labels = None, set[str]()
    directories = path.split("/")[:-1]
    for rule in rules:
        is_match = compile_patterns(rule.paths)
        if is_match(path):
            labels.update(rule.labels)
            if rule.tenant_folder and rule.tenant_folder <= len(directories):
                tenant = normalize_name(directories[rule.tenant_folder - 1])
                tenant = None if tenant == SHARED_TENANT else tenant  # The name of a directory shares nothing.
            tenant = SHARED_TENANT if rule.shared else rule.tenant or tenant
        elif member_path and member_path != path and is_match(member_path):
            labels.update(rule.labels)
    scope = sha256(msgspec.json.encode([tenant, sorted(labels)])).hexdigest()[:32] if tenant or labels else ""
    return Access(tenant, sorted(labels) or None, scope)


def compute_doc_id(file_hash: str, scope: str) -> str:
    """Return the doc_id. It starts like the hash, so a document has the same partition in the lake and in a release."""
    digits = file_hash[:2] + sha256(f"{file_hash}{scope}".encode()).hexdigest() if scope else file_hash
    return digits[:DOC_ID_DIGITS]
