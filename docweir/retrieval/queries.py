"""Preparing the text of a query."""

from docweir.cleaning import normalize
from docweir.masking import get_masker
from docweir.settings.model import Settings


def normalize_query(text: str, settings: Settings) -> str:
    """Normalize and mask `text` like a document. It can then match one, and no masked value reaches an endpoint."""
    return get_masker(settings.mask).mask_text(normalize(replace_surrogates(text), settings.clean))


def replace_surrogates(text: str) -> str:
    """Replace the lone surrogates that Python makes of command-line bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()
