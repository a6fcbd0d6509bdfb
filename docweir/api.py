"""`read_document`: one file through the task of every per-file stage, in this process, with no lake and no Dagster."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from msgspec.json import encode as encode_json

from docweir.document import Reading
from docweir.document.metadata import Metadata, merge_metadata
from docweir.document.published import (
    DocumentIdentity,
    PublishedChunk,
    PublishedRemoval,
    resolve_title,
    to_published_chunks,
    to_published_removal,
)
from docweir.document.status import SkipReason
from docweir.errors import FileError, LimitError
from docweir.file_formats.detection import resolve_format, sniff_format
from docweir.file_formats.source import Source
from docweir.file_formats.text_formats import get_format_suffix
from docweir.images.links import LINK_NOT_FOUND_MESSAGE, resolve_link_paths
from docweir.images.model import ImageReference, ImageText, check_fetchable
from docweir.images.selection import has_embedded_images
from docweir.masking import get_masker
from docweir.readers.registry import choose_reader, get_reader
from docweir.settings.model import Settings
from docweir.sources.access import LOCAL_ONLY, compute_doc_id, resolve_access
from docweir.sources.containers.registry import ARCHIVE_LISTERS, MEMBER_LISTERS
from docweir.sources.path_metadata import apply_metadata_rules, check_sidecar_size, list_sidecar_names, parse_sidecar
from docweir.stages.chunks.task import chunk_document
from docweir.stages.normalized_docs.ocr_merge import OcrResults
from docweir.stages.normalized_docs.task import normalize_document
from docweir.stages.ocr_texts.task import OcrBudget, list_images, read_image_text, recognise_page
from docweir.stages.page_texts.task import read_file_part

Content = TypeVar("Content")
# The process is the caller's, and may have other work.
_OCR_BUDGET = OcrBudget(thread_count=min(4, os.cpu_count() or 1), keeps_models=True)


@dataclass(frozen=True)
class ChunkedDocument:
    """One document with its chunks, as the pipeline would publish them."""

    doc_id: str
    title: str
    source: str
    text: str
    chunks: list[PublishedChunk]
    removals: list[PublishedRemoval]
    encoding: str | None
    unread_pages: list[int]  # scanned or garbled, with no text from OCR
    review_pages: list[int]  # withheld for their low OCR confidence
    notes: list[str]
    metadata: Metadata | None


def read_document(
    file: str | os.PathLike[str] | bytes, *, name: str | None = None, settings: Settings | None = None
) -> ChunkedDocument:
    """Read a path or bytes as the pipeline would, and raise a `DocweirError` where it would fail the file.

    `name` is taken as the file's path in the input: it decides the format, overrides and tenant. Linked images must
    be in the file's own directory or below it. This function is thread-safe.
    """
    content = file if isinstance(file, bytes) else Path(file)
    name = name or (content.name if isinstance(content, Path) else "document")
    settings = settings or Settings()
    settings = settings.apply_profile(settings.get_profile(name))
    tenant, labels, scope = resolve_access(name, settings.access)
    source, file_hash = _scan_file(content, name, settings)

    parts = _read_parts(source, settings)
    stored_parts = [encode_json(part) for part in parts]
    ocr_results = _run_ocr(source, parts, stored_parts, settings, is_local_only=LOCAL_ONLY in (labels or ()))
    counts, document = normalize_document(stored_parts, encode_json(ocr_results), settings)
    chunk_counts, chunks = chunk_document(encode_json(document), settings.chunk)
    if chunk_counts.violation_reason:
        raise FileError(chunk_counts.violation_reason)

    masker = get_masker(settings.mask)
    masked_name = masker.mask_text(name)
    path_metadata = apply_metadata_rules(name, masked_name, settings.metadata) | _read_sidecar(content)
    metadata = merge_metadata(document.metadata, masker.mask_metadata(path_metadata))
    doc_id, title = compute_doc_id(file_hash, scope), resolve_title(document.title, masked_name)
    return ChunkedDocument(
        doc_id,
        title,
        masked_name,
        document.text,
        to_published_chunks(chunks, DocumentIdentity(doc_id, title, masked_name, tenant, labels, metadata)),
        [*map(to_published_removal, document.removals)],
        parts[0].encoding,
        counts.unread_pages,
        counts.review_pages,
        [*counts.notes, *_describe_members(source, settings)],
        metadata,
    )


def _scan_file(content: Path | bytes, name: str, settings: Settings) -> tuple[Source, str]:
    """Return the file with its format, and its SHA-256."""
    if (source := Source(content, "")).size > settings.limits.file_mb * 1e6:
        raise LimitError("limits.file_mb", settings.limits.file_mb, "the file is too large")
    with source.open() as stream:
        file_hash = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        stream.seek(0)
        return Source(content, resolve_format(get_format_suffix(name), sniff_format(stream)) or ""), file_hash


def _read_sidecar(content: Path | bytes) -> Metadata:
    for sidecar in map(content.with_name, list_sidecar_names(content.name)) if isinstance(content, Path) else ():
        if os.path.isfile(sidecar):  # noqa: PTH113 (unlike Path.is_file, it accepts a name that is too long)
            check_sidecar_size(sidecar.stat().st_size)
            return parse_sidecar(sidecar.read_bytes())
    return {}


def _read_parts(source: Source, settings: Settings) -> list[Reading]:
    if (reader_name := choose_reader(source.format, settings)) is None:
        if source.format in ARCHIVE_LISTERS:
            raise FileError(f"a {source.format} archive is no single document: read its files, or use `docweir run`")
        raise FileError(SkipReason.UNSUPPORTED_FORMAT.value)
    reader = get_reader(reader_name).function
    _, first = read_file_part(source, 0, reader, settings)
    parts = [first, *(read_file_part(source, index, reader, settings)[1] for index in range(1, first.parts))]
    if issue := next((part.encoding_issue for part in parts if part.encoding_issue), None):
        raise FileError(issue)
    return parts


def _describe_members(source: Source, settings: Settings) -> list[str]:
    """Return a note if the document has attachments or embedded files, which only the pipeline reads."""
    if settings.read.reader or source.format not in MEMBER_LISTERS:
        return []
    try:
        has_members = any(MEMBER_LISTERS[source.format](source, settings))
    except FileError:
        has_members = True
    return ["attachments and embedded files not read: `docweir run` reads them as documents"] if has_members else []


def _run_ocr(
    source: Source, parts: list[Reading], stored_parts: list[bytes], settings: Settings, *, is_local_only: bool
) -> OcrResults:
    page_numbers = [number for part in parts for number in part.pages_needing_ocr if settings.ocr.is_active]
    mode = settings.image_mode
    has_images = mode == "all" or (mode == "embedded" and any(map(has_embedded_images, parts)))
    images = list_images(stored_parts, settings)[1] if has_images else []
    return OcrResults(
        {number: _try_task(recognise_page, source, number, settings, _OCR_BUDGET) for number in page_numbers},
        {image.key: _try_task(_read_image, source, image, is_local_only, settings) for image in images},
    )


def _read_image(
    document: Source, image: ImageReference, is_local_only: bool, settings: Settings
) -> tuple[object, ImageText]:
    if image.kind == "remote":
        check_fetchable(settings.pictures, is_local_only)
    image_file = _find_linked_file(image.address, document) if image.kind == "local" else document
    needs_caption = settings.pictures.is_captioning and not is_local_only
    return read_image_text(image_file, image, needs_caption, settings, _OCR_BUDGET)


def _find_linked_file(link: str, document: Source) -> Source:
    if isinstance(document.content, Path):
        directory = document.content.resolve().parent
        for file in (directory / path for path in resolve_link_paths(link, "")):
            # Unlike Path.is_file, this returns False for a name that no file can have.
            if os.path.isfile(file) and file.resolve().is_relative_to(directory):  # noqa: PTH113
                return Source(file, "")
    raise FileError(LINK_NOT_FOUND_MESSAGE)


def _try_task(task: Callable[..., tuple[object, Content]], *arguments: Any) -> Content | str:
    """Return the task's content, or the reason why it failed. One page or image does not fail the document."""
    try:
        return task(*arguments)[1]
    except FileError as error:
        return str(error)
