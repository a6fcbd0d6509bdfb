"""Settings that select the input files and assign their tenants and labels."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from docweir.settings.base import Section

SHARED_TENANT = "*"  # the tenant of the files that all tenants may search


class InputSettings(Section):
    """Which files are read. Patterns work as in .gitignore, in any letter case."""

    include: tuple[str, ...] = ()
    """Read only the files that match one of these patterns. If it is empty, all files are read."""

    exclude: tuple[str, ...] = ()
    """Skip the files that match one of these patterns."""


class AccessRule(Section):
    """Assigns a tenant and labels to the files that match `paths`."""

    paths: tuple[str, ...] = Field(min_length=1)
    tenant: str | None = None
    tenant_folder: PositiveInt | None = None
    labels: tuple[str, ...] = ()
    shared: bool = False  # Every tenant may search the files.
    restricted: bool = False  # Only a caller that names `labels` may search the files that have them.

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        if not (self.tenant or self.tenant_folder or self.labels or self.shared):
            raise ValueError("the rule must set tenant, tenant_folder, shared or labels")
        if self.tenant == SHARED_TENANT or (self.shared and (self.tenant or self.tenant_folder)):
            raise ValueError("for the files of all tenants, set `shared: true` and neither tenant nor tenant_folder")
        if self.restricted and not self.labels:
            raise ValueError("`restricted: true` requires labels")
        return self


def has_tenants(rules: Iterable[AccessRule]) -> bool:
    """Return True if any of the rules assigns a tenant."""
    return any(rule.tenant or rule.tenant_folder for rule in rules)


def list_restricted_labels(rules: Iterable[AccessRule]) -> set[str]:
    """Return the labels that any of the rules restricts."""
    return {label for rule in rules if rule.restricted for label in rule.labels}
