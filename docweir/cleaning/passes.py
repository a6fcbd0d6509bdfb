"""The cleaning passes, in order. The last pass splits the text into blocks, and all others edit it."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from docweir.cleaning import characters, front_matter, heading_markers, headings, structure, wrapping
from docweir.cleaning.draft import Draft
from docweir.cleaning.lines import skip_whitespace_backward
from docweir.cleaning.rules import load_rule
from docweir.document import Document, Edit, Span, apply_edits
from docweir.settings.clean import CleanSettings


class CleaningResult(NamedTuple):
    """A cleaned document, and the number of edits that each rule and pass made."""

    document: Document
    edit_counts: Counter[str]


def clean_document(document: Document, settings: CleanSettings) -> Document:
    """Return the cleaned document. Its spans are only headings, paragraphs, lists, tables, code and formulas."""
    return run_cleaning_passes(document, settings).document


def run_cleaning_passes(document: Document, settings: CleanSettings, directory: Path | None = None) -> CleaningResult:
    """Clean `document` and count the edits. Pass the base `directory` of its relative links to keep them usable."""
    document = _process_front_matter(document, drop=settings.front_matter == "drop")
    draft = Draft(document, directory)
    characters.normalize_characters(draft, settings.nfkc)
    for rule in settings.rules:
        if rule.enabled:
            find_edits, record = load_rule(rule.name)
            draft.apply_rule_edits(find_edits(draft, rule.params), rule.name, record)
    if settings.infer_headings:
        heading_markers.repair_heading_markers(draft)
    if settings.rejoin_lines:
        wrapping.rejoin_lines(draft)
    if settings.infer_headings:
        headings.infer_headings(draft)
    title = document.title and normalize(document.title, settings).strip()
    return CleaningResult(structure.resolve_structure(draft.document, title), draft.edit_counts)


def normalize(text: str, settings: CleanSettings | None = None) -> str:
    """Normalize the characters of a query or a title in the same way as those of a document. This is idempotent."""
    draft = Draft(Document(text, [Span("plain", 0, len(text))]))
    characters.normalize_characters(draft, nfkc=settings is not None and settings.nfkc)
    return draft.text


def _process_front_matter(document: Document, drop: bool) -> Document:
    """Read the title and the metadata from a Markdown file's front matter, and remove it if `drop` is set.

    A text file has no front matter: there, fields between two `---` lines are the header of a memo or a form.
    """
    if not document.spans or (first_span := document.spans[0]).kind != "markdown":
        return document
    if not (end := front_matter.find_end(document.text[: first_span.end])):
        return document
    title = document.title or front_matter.read_field("title", document.text[:end])
    document = replace(document, title=title, metadata=front_matter.read_metadata(document.text[:end]))
    if not drop:
        return document
    is_only_content = end == skip_whitespace_backward(document.text, len(document.text))
    replacement = front_matter.to_markdown(document.text[:end]) if is_only_content else ""
    return apply_edits(document, [Edit(0, end, replacement)], "front_matter")
