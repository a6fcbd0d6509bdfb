"""Chunks and removals as a release publishes them. The fields and their order are the output contract."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import Struct

from docweir.document.chunks import Chunk, PageBox, TableFragment
from docweir.document.hidden import HIDDEN_CONTENT_RULES
from docweir.document.metadata import Metadata
from docweir.document.pages import Removal


class DocumentIdentity(NamedTuple):
    """The fields of a document that depend on its path. They are added last, when the chunks are published."""

    doc_id: str
    title: str
    source: str
    tenant: str | None = None
    labels: list[str] | None = None
    metadata: Metadata | None = None


class PublishedChunk(Struct, frozen=True, gc=False):
    """One line of `chunks.jsonl`. `docs/output.md` describes the fields."""

    chunk_id: str
    doc_id: str
    title: str
    section: str
    source: str
    kind: str
    text: str
    char_start: int
    char_end: int
    page_start: int | None
    page_end: int | None
    text_hash: str
    tenant: str | None
    labels: list[str] | None
    ocr_confidence: float | None
    language: str | None
    table: TableFragment | None
    boxes: list[PageBox] | None
    metadata: Metadata | None = None  # missing in the releases of docweir 0.1.0


class PublishedRemoval(Struct, frozen=True, gc=False):
    """A removal as a release records it."""

    rule: str
    text: str | None  # None for hidden content
    page: int | None
    offset: int | None
    length: int  # of the removed text, in code points


def to_published_removal(removal: Removal) -> PublishedRemoval:
    """Return the removal as a release records it: hidden content has a length, and no text."""
    text = None if removal.rule in HIDDEN_CONTENT_RULES else removal.text
    return PublishedRemoval(removal.rule, text, removal.page, removal.offset, len(removal.text))


def resolve_title(document_title: str | None, source: str) -> str:
    """Return `document_title`, or else the file name of the path `source` without its extension."""
    return document_title or PurePosixPath(source).stem.strip() or source


def format_chunk_id(doc_id: str, number: int) -> str:
    """Return the id of a document's chunk, such as `<doc_id>#c0007`. `number` counts from 1."""
    return f"{doc_id}#c{number:04d}"


def parse_doc_id(chunk_id: str) -> str:
    """Return the id of the document of the chunk `chunk_id`."""
    return chunk_id.partition("#")[0]


def to_published_chunks(chunks: Iterable[Chunk], identity: DocumentIdentity) -> list[PublishedChunk]:
    """Number the chunks of one document and add the fields of `identity` to each."""
    doc_id, title, source, tenant, labels, metadata = identity
    return [
        PublishedChunk(
            format_chunk_id(doc_id, number),
            doc_id,
            title,
            chunk.section or title,
            source,
            chunk.kind,
            chunk.text,
            chunk.char_start,
            chunk.char_end,
            chunk.page_start,
            chunk.page_end,
            chunk.text_hash,
            tenant,
            labels,
            chunk.ocr_confidence,
            chunk.language,
            chunk.table,
            chunk.boxes,
            {**(metadata or {}), "clause": chunk.clause} if chunk.clause else metadata,
        )
        for number, chunk in enumerate(chunks, 1)
    ]
