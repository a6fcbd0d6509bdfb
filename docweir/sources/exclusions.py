"""Detect a file that `input.exclude` matched in the last scan, after it was moved, renamed or copied.

A release has no hash of an excluded file, since hashing an excluded archive of terabytes would take hours. The
content key that identifies it here is its size and the SHA-256 of its first bytes.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

import polars as pl

from docweir.sources.scan_cache import CLOCK_TICK_NS
from docweir.utils.cache_files import load_frame, save_frame

# Two documents of equal size that differ only after this many bytes are rare. Such a pair holds one run.
PREFIX_BYTES = 1 << 16

_SIGNATURE_COLUMNS = {"size": pl.Int64(), "mtime": pl.Int64(), "ctime": pl.Int64(), "inode": pl.UInt64()}
_CACHE_SCHEMA = pl.Schema({**_SIGNATURE_COLUMNS, "prefix_hash": pl.String()})
_CONTENT_KEY_SCHEMA = pl.Schema({"size": pl.Int64(), "prefix_hash": pl.String()})


class ExclusionComparison(NamedTuple):
    """The result of comparing a scan with the files that the last scan excluded."""

    previously_excluded_paths: list[bytes]  # files that this scan reads, and whose content was excluded
    excluded_keys: pl.DataFrame  # content keys that this scan finds only at excluded paths


def load_excluded_keys(file: Path) -> pl.DataFrame:
    """Load the content keys that `save_excluded_keys` stored. Return an empty frame if there are none."""
    return load_frame(file, _CONTENT_KEY_SCHEMA)


def save_excluded_keys(file: Path, keys: pl.DataFrame) -> None:
    """Store the content keys of the excluded files for the next scan."""
    if keys.is_empty():
        file.unlink(missing_ok=True)
    else:
        save_frame(file, keys)


def compare_exclusions(
    root: Path,
    excluded_paths: Iterable[bytes],
    hashed_files: pl.DataFrame,
    members: pl.DataFrame,
    previous_keys: pl.DataFrame,
    cache_file: Path,
    scan_time_ns: int,
) -> ExclusionComparison:
    """Find the `hashed_files` whose content key is in `previous_keys`, and compute the keys of `excluded_paths`.

    `members` are the files in containers and buckets. Each has a `prefix_hash`; an excluded one has no `file_hash`.
    """
    root_prefix = os.fsencode(root) + b"/"
    excluded = _stat_files(root_prefix, excluded_paths)
    sizes = pl.concat([excluded["size"], previous_keys["size"]])
    candidates = hashed_files.filter(pl.col("size").is_in(sizes.implode())).select(
        "path", *_SIGNATURE_COLUMNS, "file_hash"
    )
    files = pl.concat([excluded, candidates], how="diagonal").with_columns(
        prefix_hash=pl.when(pl.col("size") <= PREFIX_BYTES).then("file_hash")
    )
    files = _fill_prefix_hashes(root_prefix, files, cache_file, scan_time_ns)
    files = pl.concat([files, members.filter(pl.col("size") > 0).select(files.columns)]).drop_nulls("prefix_hash")
    key_columns, is_excluded = _CONTENT_KEY_SCHEMA.names(), pl.col("file_hash").is_null()
    included = files.filter(~is_excluded)
    return ExclusionComparison(
        included.join(previous_keys, on=key_columns, how="semi")["path"].to_list(),
        files.filter(is_excluded).join(included, on=key_columns, how="anti").select(key_columns).unique(),
    )


def _stat_files(root_prefix: bytes, paths: Iterable[bytes]) -> pl.DataFrame:
    """Return the path and stat signature of each non-empty regular file. Symbolic links are not followed."""
    rows = []
    for path in paths:
        with suppress(OSError):
            stat = os.lstat(root_prefix + path)
            if S_ISREG(stat.st_mode) and stat.st_size:
                rows.append((path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
    return pl.DataFrame(rows, {"path": pl.Binary(), **_SIGNATURE_COLUMNS}, orient="row")


def _fill_prefix_hashes(root_prefix: bytes, files: pl.DataFrame, cache_file: Path, scan_time_ns: int) -> pl.DataFrame:
    """Fill the null values of `prefix_hash`, reading only the files whose stat signature is not cached."""
    is_missing, signature = pl.col("prefix_hash").is_null(), list(_SIGNATURE_COLUMNS)
    cached = load_frame(cache_file, _CACHE_SCHEMA)
    pending = files.filter(is_missing).drop("prefix_hash").join(cached, on=signature, how="left")
    hashes = [
        digest or hash_prefix(root_prefix + path) for path, digest in pending.select("path", "prefix_hash").iter_rows()
    ]
    pending = pending.with_columns(prefix_hash=pl.Series(hashes, dtype=pl.String))
    cacheable = pending.filter(~is_missing, pl.max_horizontal("mtime", "ctime") < scan_time_ns - CLOCK_TICK_NS)
    cacheable = cacheable.select(_CACHE_SCHEMA.names()).unique(signature).sort(signature)
    if not cacheable.equals(cached):
        save_frame(cache_file, cacheable)
    return pl.concat([files.filter(~is_missing), pending])


def hash_prefix(path: bytes) -> str | None:
    """Return the SHA-256 of the first PREFIX_BYTES of a file, or None if it cannot be read."""
    try:
        with open(path, "rb") as stream:  # noqa: PTH123
            return hashlib.sha256(stream.read(PREFIX_BYTES)).hexdigest()
    except OSError:
        return None
