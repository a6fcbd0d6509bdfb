"""Plan the rows of `ocr_texts`: one for each page that needs OCR, and one for each image in a document."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import msgspec
import polars as pl

from docweir.errors import FileError
from docweir.images.links import LINK_NOT_FOUND_MESSAGE, resolve_link_paths
from docweir.images.model import ImageReference, check_fetchable
from docweir.settings.model import Settings
from docweir.sources.access import LOCAL_ONLY
from docweir.stages.context import RunContext
from docweir.stages.ocr_texts.task import OCR_VERSION, ImageListCounts, list_images
from docweir.stages.page_texts.stage import load_readings
from docweir.stages.per_file import IS_PENDING, FileRow, compute_rows, get_row_key, map_settings
from docweir.stages.raw_files.stage import sort_by_preference
from docweir.storage.lake.partitioned_table import KEY_COLUMNS, PartitionedTable
from docweir.utils.fingerprints import compute_fingerprint
from docweir.utils.hashing import compute_digest
from docweir.workers.tasks import RowKey, Task

_RENDERING_LIBRARIES = ["pillow", "pypdfium2"]
_ENGINE_LIBRARIES = ["rapidocr", "onnxruntime", "opencv-python-headless", "opencv-python"]
# A row's fingerprint is KIND-DIGEST, and an image's ends with -IMAGE_FILE_HASH. `select_retained_rows` reads these
# parts, because the digest cannot be recomputed while OCR is off or not installed.
_PAGE, _EMBEDDED_IMAGE = "page", "embedded"
_IMAGE_WITH_OCR, _IMAGE_WITHOUT_OCR = "picture_ocr", "picture"  # with `pictures.enabled: true`

_PLAN_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("doc_id", "file_hash", "recipe", "profile", "format"), pl.String()),
        **dict.fromkeys(("part", "size"), pl.Int64()),
        "path": pl.Binary(),  # of the file that contains the pixels, which for a local link is not the document
        **dict.fromkeys(("image_file_hash", "image_key", "list_recipe"), pl.String()),
        "skip_reason": pl.String(),  # why an image gets no row
        **dict.fromkeys(("needs_caption", "uses_network"), pl.Boolean()),
    }
)


class ImageFingerprints(NamedTuple):
    """The fingerprints of listing a document's images, of recognising one, and of captioning one."""

    listing: str
    recognition: str
    caption: str | None


def compute_page_fingerprint(settings: Settings) -> str | None:
    """Return the fingerprint of a recognised page, or None if OCR is off. Only a plug-in's source is part of it."""
    if not (ocr := settings.ocr).is_active:
        return None
    libraries = _RENDERING_LIBRARIES + _ENGINE_LIBRARIES
    return f"{_PAGE}-{compute_fingerprint([ocr.engine], libraries, [OCR_VERSION, ocr.engine, ocr.dpi])}"


def compute_image_fingerprints(settings: Settings) -> ImageFingerprints | None:
    """Return the fingerprints of the work on images, or None if no image is read."""
    if (mode := settings.image_mode) not in ("embedded", "all"):
        return None
    images = settings.pictures
    options = [mode, images.min_pixels, images.max_mb, settings.limits.megapixels, settings.ocr.dpi]
    caption = compute_digest(images.caption_url, images.caption_model, images.caption_prompt)
    return ImageFingerprints(
        compute_fingerprint([list_images.__module__], ["pyromark"], [mode, images.min_pixels]),
        compute_fingerprint([], _RENDERING_LIBRARIES, [OCR_VERSION, compute_page_fingerprint(settings), options]),
        caption if images.is_captioning else None,
    )


def plan_page_rows(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each page that needs OCR, where OCR is on. `part` is the page number."""
    scans = files.filter(IS_PENDING, pl.col("ocr_pages").list.len() > 0)
    scans = scans.unique("doc_id", keep="first", maintain_order=True)
    scans = scans.with_columns(recipe=map_settings(context, scans, compute_page_fingerprint)).drop_nulls("recipe")
    plan = scans.select("doc_id", "file_hash", "recipe", "profile", "format", "size", "path", part="ocr_pages")
    return pl.concat([pl.DataFrame(schema=_PLAN_SCHEMA), plan.explode("part")], how="diagonal_relaxed")


def plan_image_rows(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each image that is read. `part` is its index in the document's list."""
    rows: list[FileRow] = []
    if (documents := _join_image_lists(context, files)).height:
        scanned = files.drop_nulls("doc_id").select("path", "file_hash", "format", "scope", "labels")
        files_by_path = {row["path"]: row for row in scanned.iter_rows(named=True)}
        local_only_hashes = set(scanned.filter(pl.col("labels").list.contains(LOCAL_ONLY))["file_hash"])
        for document in documents.iter_rows(named=True):
            settings = context.get_settings(document["profile"])
            rows += _plan_document_images(document, settings, files_by_path, local_only_hashes)
    return pl.DataFrame(rows, schema=_PLAN_SCHEMA)


def select_retained_rows(context: RunContext, files: pl.DataFrame, table: PartitionedTable) -> pl.DataFrame:
    """Return the keys of the stored rows that are unplanned only because OCR or images are off for their file.

    They stay in the lake, unused, for as long as the input has the document and the file that contains the pixels.
    """
    stored = table.load_index().filter(pl.col("error").is_null()).select(KEY_COLUMNS)
    if stored.is_empty():
        return stored
    disabled_kinds = map_settings(context, files, _list_disabled_kinds, pl.List(pl.String))
    fingerprint_parts = pl.col("recipe").str.split("-").list
    image_file_hash = fingerprint_parts.get(2, null_on_oob=True).fill_null(pl.col("file_hash"))
    return (
        stored.filter(image_file_hash.is_in(files["file_hash"].drop_nulls().implode()))
        .with_columns(kind=fingerprint_parts.first())
        .join(files.select("file_hash", kind=disabled_kinds).explode("kind"), on=["file_hash", "kind"], how="semi")
        .select(KEY_COLUMNS)
    )


def load_planned_images(context: RunContext, image_rows: pl.DataFrame) -> Iterator[ImageReference]:
    """Yield the image that each of the planned rows refers to."""
    rows = image_rows.iter_rows(named=True)
    for key, group in groupby(rows, lambda row: RowKey(row["file_hash"], row["list_recipe"])):
        ((_, content),) = _open_image_lists_table(context).read_contents([key])
        images = msgspec.json.decode(content, type=list[ImageReference])
        yield from (images[row["part"]] for row in group)


def _get_image_row_kind(settings: Settings) -> str:
    if not settings.pictures.enabled:
        return _EMBEDDED_IMAGE
    return _IMAGE_WITH_OCR if settings.ocr.is_active else _IMAGE_WITHOUT_OCR


def _list_disabled_kinds(settings: Settings) -> list[str]:
    is_enabled = {
        _PAGE: settings.ocr.is_active,
        _EMBEDDED_IMAGE: settings.image_mode == "embedded",
        _IMAGE_WITH_OCR: settings.pictures.enabled and settings.ocr.is_active,
        _IMAGE_WITHOUT_OCR: settings.pictures.enabled,
    }
    return [kind for kind in is_enabled if not is_enabled[kind]]


def _open_image_lists_table(context: RunContext) -> PartitionedTable:
    return context.open_table("picture_lists", ImageListCounts)


def _join_image_lists(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Return the documents whose images are to be read, each with its list of images."""
    table = _open_image_lists_table(context)
    includes_links = map_settings(context, files, lambda settings: settings.image_mode == "all", pl.Boolean)
    documents = files.filter(includes_links | pl.col("has_images"))
    if documents.is_empty() and not table.directory.exists():
        return documents
    listing = map_settings(context, documents, lambda settings: (compute_image_fingerprints(settings) or [None])[0])
    documents = documents.with_columns(recipe=pl.concat_str(listing, "read_checksum", separator="-"))
    documents = sort_by_preference(documents.drop_nulls("recipe")).unique("doc_id", keep="first", maintain_order=True)
    update = compute_rows(context, table, documents, partial(_create_listing_tasks, context))
    return documents.join(update.rows, on=["file_hash", "recipe"], maintain_order="left")


def _create_listing_tasks(context: RunContext, missing: pl.DataFrame) -> Iterator[Task]:
    for row, stored_parts in zip(missing.iter_rows(named=True), load_readings(context, missing), strict=True):
        arguments = (stored_parts, context.get_settings(row["profile"]))
        yield Task(get_row_key(row), list_images, arguments, row["size"])


def _plan_document_images(
    document: FileRow, settings: Settings, files_by_path: dict[bytes, FileRow], local_only_hashes: set[str]
) -> Iterator[FileRow]:
    common_columns = {name: document[name] for name in ("doc_id", "file_hash", "profile", "size")}
    if document["error"] or not (fingerprints := compute_image_fingerprints(settings)):
        reason = f"they could not be listed: {document['error']}"
        yield common_columns | {"image_key": "all", "part": 0, "skip_reason": reason}
        return
    row_kind = _get_image_row_kind(settings)
    for part, (key, kind, link) in enumerate(zip(document["keys"], document["kinds"], document["links"], strict=True)):
        row = common_columns | {"image_key": key, "part": part, "list_recipe": document["recipe"]}
        try:
            image_file = _find_linked_file(link, document, files_by_path) if kind == "local" else document
            is_local_only = not local_only_hashes.isdisjoint((document["file_hash"], image_file["file_hash"]))
            if kind == "remote":
                check_fetchable(settings.pictures, is_local_only)
        except FileError as error:
            yield row | {"skip_reason": str(error)}
            continue
        caption = None if is_local_only else fingerprints.caption
        yield row | {
            "recipe": f"{row_kind}-{compute_digest(fingerprints.recognition, caption, key)}-{image_file['file_hash']}",
            "path": image_file["path"],
            "format": image_file["format"],
            "image_file_hash": image_file["file_hash"],
            "needs_caption": bool(caption),
            "uses_network": bool(caption) or kind == "remote",
        }


def _find_linked_file(link: str, document: FileRow, files_by_path: dict[bytes, FileRow]) -> FileRow:
    """Look for the file among the scanned ones only, so that a link obeys the rules on exclusion and access."""
    paths = map(os.fsencode, resolve_link_paths(link, os.fsdecode(document["path"])))
    if not (file := next((files_by_path[path] for path in paths if path in files_by_path), None)):
        raise FileError(LINK_NOT_FOUND_MESSAGE)
    if file["scope"] not in ("", document["scope"]):
        raise FileError("the link names a file of another tenant, or with other labels")
    return file
