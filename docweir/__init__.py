"""Turn documents into clean, citable chunks.

`read_document` returns one document with its chunks, `search` finds chunks in a release, and `normalize` prepares a
query as documents are prepared.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docweir.api import ChunkedDocument, read_document
    from docweir.cleaning import normalize
    from docweir.errors import DocweirError
    from docweir.operations.search import search
    from docweir.retrieval.hits import Hit
    from docweir.settings.load import load_settings

__all__ = ["ChunkedDocument", "DocweirError", "Hit", "load_settings", "normalize", "read_document", "search"]

# Each name is imported on first use, so that a worker or a short command loads only what it needs.
_MODULES_BY_NAME = {
    "ChunkedDocument": "docweir.api",
    "DocweirError": "docweir.errors",
    "Hit": "docweir.retrieval.hits",
    "load_settings": "docweir.settings.load",
    "normalize": "docweir.cleaning",
    "read_document": "docweir.api",
    "search": "docweir.operations.search",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module 'docweir' has no attribute {name!r}")
    return getattr(import_module(_MODULES_BY_NAME[name]), name)
