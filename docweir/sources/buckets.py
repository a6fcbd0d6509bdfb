"""Input from an S3-compatible store. Each object is downloaded once, into a file that is named by its SHA-256."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl
from xxhash import xxh3_64_intdigest

from docweir.errors import ConfigError, FileError
from docweir.settings.input import InputSettings
from docweir.sources.containers.member import BLOCK_BYTES
from docweir.sources.containers.store import MemberStore
from docweir.sources.local import DirectoryEntry, find_member_skip_reason
from docweir.sources.locations import BucketPrefix
from docweir.sources.scan_cache import FileDigest, ScanResult, compute_file_digest, compute_sniffer_fingerprint
from docweir.utils.cache_files import load_frame, save_frame

MAX_CONCURRENT_DOWNLOADS = 16  # A small object costs a round trip, so latency limits the rate and not bandwidth.
MAX_ATTEMPTS = 4  # of one request
# An MD5 hash, or a hash of the parts' hashes with their count. Some gateways return zeros or a timestamp instead.
_CONTENT_ETAG = re.compile(r'"?(?!0{32})[\da-fA-F]{32}(?:-\d+)?"?')
_SIGNATURE_SCHEMA = {"path": pl.Binary(), "size": pl.Int64(), "mtime": pl.Int64(), "inode": pl.UInt64()}
_CACHE_SCHEMA = pl.Schema(_SIGNATURE_SCHEMA | dict.fromkeys((*FileDigest._fields, "sniffer"), pl.String()))
_SIGNATURE_COLUMNS = list(_SIGNATURE_SCHEMA)


@dataclass(frozen=True)
class BucketSource:
    """An `InputSource` on S3. An entry's `inode` is a hash of its ETag."""

    location: BucketPrefix
    settings: InputSettings
    directory: Path

    @property
    def _store(self) -> MemberStore:
        return MemberStore(self.directory / "files")

    @property
    def _cache_file(self) -> Path:
        return self.directory / "objects.cache"

    def list_entries(self, on_directory: Callable[[bytes], object]) -> Iterator[DirectoryEntry]:
        """Yield every object, and an unlisted directory if the listing fails. Raise ConfigError if there is none."""
        is_empty = True
        try:
            with _open_client() as client, _convert_errors():
                paginator = client.get_paginator("list_objects_v2")
                for page in paginator.paginate(Bucket=self.location.bucket, Prefix=self.location.prefix):
                    for item in page.get("Contents", ()):
                        is_empty, path = False, item["Key"].removeprefix(self.location.prefix).encode()
                        if item["Key"].endswith("/") and not item["Size"]:  # the marker of a directory
                            on_directory(path)
                        else:
                            skip_reason = find_member_skip_reason(path, path, self.settings)
                            yield DirectoryEntry(path, item["Size"], **_get_version(item), skip_reason=skip_reason)
        except FileError as error:
            yield DirectoryEntry(b"", error=f"{self.location} cannot be listed: {error}", unlisted=True)
        else:
            if is_empty:
                raise ConfigError(f"the input {self.location} does not exist: no object's key starts with it")

    def identify_files(self, entries: pl.DataFrame, scanned_at: int) -> ScanResult:
        """Download the objects that have no local copy. The copies are recorded even if the run is interrupted."""
        cached, sniffer = load_frame(self._cache_file, _CACHE_SCHEMA), compute_sniffer_fingerprint()
        sizes = self._store.list_sizes()
        is_stored = [sizes.get(file_hash) == size for file_hash, size in cached.select("file_hash", "size").iter_rows()]
        stored = cached.filter(pl.Series(is_stored, dtype=pl.Boolean))
        files = entries.select(_SIGNATURE_COLUMNS).join(stored, on=_SIGNATURE_COLUMNS, how="left")
        is_current = pl.col("sniffer").eq_missing(sniffer)
        pending, rows = files.filter(~is_current).to_dicts(), []
        try:
            for row, digest in zip(pending, self._identify_objects(pending), strict=True):
                rows.append(row | digest._asdict() | {"sniffer": sniffer})
        finally:
            identified = pl.DataFrame(rows, _CACHE_SCHEMA)
            if rows:
                updated = pl.concat([identified.drop_nulls("file_hash"), stored])
                save_frame(self._cache_file, updated.unique(_SIGNATURE_COLUMNS, keep="first"))
        return ScanResult(
            pl.concat([files.filter(is_current), identified]).select("path", *FileDigest._fields), len(rows)
        )

    def get_local_path(self, path: bytes, file_hash: str) -> bytes:
        """Return the path of the object's copy."""
        return os.fsencode(self._store.get_path(file_hash))

    def remove_stale_copies(self, entries: pl.DataFrame) -> None:
        """Delete the copies and the keys of the objects that were changed, deleted or excluded."""
        cached = load_frame(self._cache_file, _CACHE_SCHEMA)
        if (retained := cached.join(entries, on=_SIGNATURE_COLUMNS, how="semi")).height < cached.height:
            save_frame(self._cache_file, retained)
        self._store.remove_others(set(retained["file_hash"]))

    def _identify_objects(self, rows: list[dict[str, Any]]) -> Iterator[FileDigest]:
        if rows:
            with _open_client() as client:
                executor = ThreadPoolExecutor(MAX_CONCURRENT_DOWNLOADS)
                try:
                    yield from executor.map(partial(self._identify_object, client), rows)
                finally:
                    executor.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C takes effect at once

    def _identify_object(self, client: Any, row: dict[str, Any]) -> FileDigest:
        try:
            file_hash = row["file_hash"] or self._download_object(client, row)
        except FileError as error:
            return FileDigest(None, None, f"the object cannot be downloaded: {error}")
        return compute_file_digest(self.get_local_path(row["path"], file_hash), row["size"])

    def _download_object(self, client: Any, row: dict[str, Any]) -> str:
        with _convert_errors():
            response = client.get_object(Bucket=self.location.bucket, Key=self.location.prefix + row["path"].decode())
            with closing(response["Body"]) as body:
                version = _get_version(response)
                if response["ContentLength"] != row["size"] or (not row["mtime"] and version["inode"] != row["inode"]):
                    raise FileError("it changed after it was listed; the next run reads it again")
                return self._store.add_member(body.iter_chunks(BLOCK_BYTES))


def _get_version(item: dict[str, Any]) -> dict[str, Any]:
    """Return `inode` and `mtime` of an object. `mtime` is 0 if the ETag alone shows whether the content has changed."""
    etag = item.get("ETag", "")
    mtime = 0 if _CONTENT_ETAG.fullmatch(etag) else round(item["LastModified"].timestamp() * 1e9)
    return {"inode": xxh3_64_intdigest(etag.strip('"').lower().encode()), "mtime": mtime}


def _open_client() -> closing[Any]:
    """Return a client that has the endpoint and the credentials that the AWS command line would use."""
    if find_spec("boto3") is None:
        raise ConfigError('S3 input requires boto3: install the extra `s3`, as in pip install ".[s3]"')
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    config = Config(
        max_pool_connections=MAX_CONCURRENT_DOWNLOADS, retries={"mode": "standard", "total_max_attempts": MAX_ATTEMPTS}
    )
    try:
        return closing(boto3.Session().client("s3", config=config))
    except (BotoCoreError, ValueError) as error:
        raise ConfigError(f"the AWS configuration is invalid: {error}") from error


@contextmanager
def _convert_errors() -> Iterator[None]:
    """Convert the client's errors to FileError. The message has no URL or request id, since it is published."""
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
    from botocore.parsers import ResponseParserError

    try:
        yield
    except NoCredentialsError as error:
        raise ConfigError(
            "S3 input needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        ) from error
    except ClientError as error:
        raise FileError(f"the server answered {error.response.get('Error', {}).get('Code')}") from error
    except (BotoCoreError, ResponseParserError) as error:
        raise FileError(f"the request failed with {type(error).__name__}") from error
