"""Add the column `path_metadata`: what the `metadata` rules and the sidecar files give to each document."""

import polars as pl

from docweir.document.metadata import decode_metadata, encode_metadata
from docweir.document.status import Asset, FileStatus, SkipReason
from docweir.errors import FileError
from docweir.masking import MASKING_LIBRARIES, get_masker
from docweir.sources.path_metadata import (
    SIDECAR_SUFFIX,
    apply_metadata_rules,
    check_sidecar_size,
    list_sidecar_names,
    parse_sidecar,
)
from docweir.sources.scanned_file import open_verified
from docweir.stages.context import RunContext
from docweir.stages.per_file import IS_PENDING, FileRow, apply_reason_column, get_scanned_file, set_terminal_status
from docweir.utils.cache_files import load_frame, save_frame
from docweir.utils.fingerprints import compute_fingerprint

_IS_SIDECAR = pl.col("name").str.to_lowercase().str.ends_with(SIDECAR_SUFFIX)
_CACHE_SCHEMA = pl.Schema(dict.fromkeys(("file_hash", "fingerprint", "values"), pl.String()))


def assign_path_metadata(context: RunContext, files: pl.DataFrame) -> pl.DataFrame:
    """Add `path_metadata` as masked JSON. Skip the sidecars, and fail those that are invalid."""
    is_document = IS_PENDING & ~_IS_SIDECAR
    sidecar_names = _match_sidecars(files.filter(is_document)["name"], files.filter(IS_PENDING, _IS_SIDECAR)["name"])
    sidecars = _load_sidecars(context, files.filter(IS_PENDING, pl.col("name").is_in(set(sidecar_names.values()))))
    values_by_sidecar = dict(sidecars.select("name", "values").iter_rows())
    rules, masker = context.settings.metadata, get_masker(context.settings.mask)

    def build_metadata(name: str, source: str) -> str | None:
        from_sidecar = decode_metadata(values_by_sidecar.get(sidecar_names.get(name)))
        return encode_metadata(masker.mask_metadata(apply_metadata_rules(name, source, rules)) | (from_sidecar or {}))

    documents = files.filter(is_document, bool(rules) | pl.col("name").is_in(list(sidecar_names)))
    values = pl.Series(
        [build_metadata(*row) for row in documents.select("name", "source").iter_rows()], dtype=pl.String
    )
    files = files.join(documents.select("path", path_metadata=values), on="path", how="left", maintain_order="left")
    files = files.join(sidecars.select("path", "error"), on="path", how="left", maintain_order="left")
    files = apply_reason_column(files, "error", FileStatus.FAILED, Asset.RAW_FILES)
    is_used = pl.col("name").is_in(list(values_by_sidecar))
    reason = pl.when(is_used).then(pl.lit(SkipReason.METADATA_SIDECAR)).otherwise(pl.lit(SkipReason.UNUSED_SIDECAR))
    return set_terminal_status(files, _IS_SIDECAR, FileStatus.SKIPPED, reason, Asset.RAW_FILES)


def _match_sidecars(document_names: pl.Series, sidecar_names: pl.Series) -> dict[str, str]:
    """Map each document that has a sidecar to its name. An exact name precedes one in another letter case."""
    if sidecar_names.is_empty():
        return {}
    names = {name.lower(): name for name in sidecar_names} | {name: name for name in sidecar_names}
    return {
        name: matches[0]
        for name in document_names
        if (
            matches := [names[key] for each in list_sidecar_names(name) for key in (each, each.lower()) if key in names]
        )
    }


def _load_sidecars(context: RunContext, sidecars: pl.DataFrame) -> pl.DataFrame:
    """Add the masked `values` of each sidecar, or its `error`. Only those that are not cached are read."""
    cache_file = context.data.lake / Asset.RAW_FILES / "sidecars.cache"
    if sidecars.is_empty():
        cache_file.unlink(missing_ok=True)
        return sidecars.with_columns(values=pl.lit(None, pl.String), error=pl.lit(None, pl.String))
    fingerprint = compute_fingerprint([__name__], ["chardet", *MASKING_LIBRARIES], [context.settings.mask])
    cached = load_frame(cache_file, _CACHE_SCHEMA)
    cached_values = dict(cached.filter(fingerprint=fingerprint).select("file_hash", "values").iter_rows())
    results = [
        (cached_values[row["file_hash"]], None) if row["file_hash"] in cached_values else _read_sidecar(context, row)
        for row in sidecars.select("name", "path", "file_hash", "format", "size").iter_rows(named=True)
    ]
    sidecars = sidecars.hstack(pl.DataFrame(results, {"values": pl.String, "error": pl.String}, orient="row"))
    valid = sidecars.filter(pl.col("error").is_null()).select(
        "file_hash", fingerprint=pl.lit(fingerprint), values="values"
    )
    if not valid.equals(cached):
        save_frame(cache_file, valid)
    return sidecars


def _read_sidecar(context: RunContext, row: FileRow) -> tuple[str | None, str | None]:
    masker = get_masker(context.settings.mask)
    try:
        check_sidecar_size(row["size"])
        with open_verified(get_scanned_file(context, row)) as source:
            return encode_metadata(masker.mask_metadata(parse_sidecar(source.data))), None
    except FileError as error:
        return None, masker.mask_text(str(error))
    except OSError as error:
        return None, error.strerror
