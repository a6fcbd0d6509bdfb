"""Hashing files and detecting their formats, with a cache keyed by each file's stat signature."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import polars as pl

from docweir.file_formats.detection import sniff_format
from docweir.utils.cache_files import load_frame, save_frame
from docweir.utils.fingerprints import compute_fingerprint

# A file written this shortly before a scan can be written again with the same times. FAT counts in two seconds.
CLOCK_TICK_NS = 2_000_000_000
# A file up to this size is read in one call. For such files, threads would only compete for the GIL.
MAX_SMALL_FILE_BYTES = 1 << 17

_SIGNATURE_COLUMNS = ["path", "size", "mtime", "ctime", "inode"]


class FileDigest(NamedTuple):
    """A file's SHA-256 and the format that its content indicates, or the error that prevented reading it."""

    file_hash: str | None
    sniffed: str | None
    io_error: str | None


class ScanResult(NamedTuple):
    """The `path` and FileDigest of each file, and the number of files that were not cached."""

    files: pl.DataFrame
    hashed_count: int


_DIGEST_SCHEMA = dict.fromkeys(FileDigest._fields, pl.String())


def identify_files(entries: pl.DataFrame, root: Path, cache_file: Path, scanned_at: int) -> ScanResult:
    """Return the digest of each entry below `root`. `scanned_at` is when the listing started, in nanoseconds."""
    sniffer = compute_sniffer_fingerprint()
    schema = pl.Schema({**entries.select(_SIGNATURE_COLUMNS).schema, **_DIGEST_SCHEMA, "sniffer": pl.String()})
    cached = load_frame(cache_file, schema).filter(sniffer=sniffer).drop("sniffer")
    unchanged = cached.join(entries, on=_SIGNATURE_COLUMNS, how="semi")
    changed = entries.join(unchanged, on="path", how="anti").select(_SIGNATURE_COLUMNS)
    digests = pl.DataFrame(_compute_file_digests(root, changed), schema=_DIGEST_SCHEMA, orient="row")
    files = pl.concat([unchanged, changed.hstack(digests)])
    cacheable = files.filter(
        pl.max_horizontal("mtime", "ctime") < scanned_at - CLOCK_TICK_NS, pl.col("io_error").is_null()
    )
    if not cacheable.height == unchanged.height == cached.height:
        save_frame(cache_file, cacheable.with_columns(sniffer=pl.lit(sniffer)))
    return ScanResult(files.select("path", *_DIGEST_SCHEMA), changed.height)


def compute_sniffer_fingerprint() -> str:
    """Return the fingerprint of the code that detects formats."""
    return compute_fingerprint([sniff_format.__module__], ["chardet", "olefile"])


def _compute_file_digests(root: Path, entries: pl.DataFrame) -> list[FileDigest]:
    """Hash the large files on threads, and the small ones on this thread meanwhile."""
    prefix = os.fsencode(root) + b"/"
    files = entries.select("path", "size").rows()
    executor = ThreadPoolExecutor()
    try:
        futures = {
            path: executor.submit(compute_file_digest, prefix + path, size)
            for path, size in files
            if size > MAX_SMALL_FILE_BYTES
        }
        digests = {path: compute_file_digest(prefix + path, size) for path, size in files if path not in futures}
        return [digests.get(path) or futures[path].result() for path, _ in files]
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C takes effect at once


def compute_file_digest(path: bytes, size: int) -> FileDigest:
    """Hash the file at `path`, and detect its format."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            stream = file if size > MAX_SMALL_FILE_BYTES else BytesIO(file.read())
            file_hash = hashlib.file_digest(stream, "sha256").hexdigest()
            stream.seek(0)
            return FileDigest(file_hash, sniff_format(stream), None)
    except OSError as error:
        return FileDigest(None, None, error.strerror)
