"""Tombstones record the changes of a deleted release, so that a consumer that last loaded it can still catch up.

A tombstone is a gzip file. Its first line is the id of the previous release, and each further line is a chunk id from
the release's `changes.jsonl`. It has no text, no path and no digest of a chunk.
"""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from docweir.errors import ConfigError, LakeError
from docweir.storage.releases.changes import Change, compute_changes, resolve_changes
from docweir.storage.releases.integrity import is_intact
from docweir.storage.releases.store import Release, ReleaseStore
from docweir.utils import atomic_io

# Six weeks of hourly releases, or years of nightly ones. Every run that removes a release lists the directory.
MAX_TOMBSTONE_COUNT = 1000
# At a few bytes for each chunk id, this covers more than ten million changes.
MAX_TOMBSTONE_BYTES = 64 << 20
_BATCH_BYTES = 1 << 20
_SUFFIX = ".gz"
_decode_changes = msgspec.json.Decoder(Change).decode_lines


class _Delta(NamedTuple):
    previous: str | None  # None for a full load
    chunk_ids: Iterator[bytes]  # that were upserted or deleted, as batches of lines; read on demand


def apply_retention(release_store: ReleaseStore, keep: int) -> None:
    """Remove the releases beyond the `keep` most relevant, leaving a tombstone of each."""
    if len(release_store.list_releases()) > keep:
        save_tombstones(release_store)
        release_store.apply_retention(keep)


def save_tombstones(release_store: ReleaseStore) -> None:
    """Write the missing tombstones of all releases but the current one, and delete the oldest beyond the limits."""
    directory, current = _get_directory(release_store), release_store.get_current()
    for release in release_store.list_releases():
        file = directory / f"{release.id}{_SUFFIX}"
        if release != current and not file.exists() and (delta := _read_release_delta(release)):
            with (
                atomic_io.replace_atomically(file, durable=True) as partial,
                gzip.open(partial, "wb", compresslevel=6) as stream,
            ):
                stream.write(f"{delta.previous or ''}\n".encode())
                stream.writelines(delta.chunk_ids)
    total_bytes = 0
    for count, file in enumerate(sorted(directory.glob(f"*{_SUFFIX}"), reverse=True), 1):
        total_bytes += file.stat().st_size
        if count > MAX_TOMBSTONE_COUNT or total_bytes > MAX_TOMBSTONE_BYTES:
            file.unlink()


def list_changes_since(
    release_store: ReleaseStore, release_id: str | None, current: Release | None = None
) -> Iterator[Change]:
    """Return the changes that turn release `release_id`, kept or not, into `current`, by default the current release.

    If `release_id` is None, every chunk is an upsert. For a release that is not kept they may also include an upsert
    of an equal chunk, and a delete of a chunk that was added after it.
    """
    current = current or release_store.get_release()
    if release_id is None:
        return compute_changes(current.chunks._replace(parts={}), current.chunks)
    releases = {release.id: release for release in release_store.list_releases()}
    if release_id in releases:
        return compute_changes(releases[release_id].chunks, current.chunks)
    tombstones = {file.name.removesuffix(_SUFFIX): file for file in _get_directory(release_store).glob(f"*{_SUFFIX}")}

    # After a rollback the history is a tree. A release's number exceeds that of its `previous`, so stepping back
    # from the later of two releases reaches their common ancestor, or the empty corpus "".
    chunk_ids: set[bytes] = set()
    release_ids = {release_id, current.id}
    while len(release_ids) > 1:
        release_ids.remove(later_id := max(release_ids))
        if later_id in tombstones:
            delta: _Delta | None = _read_tombstone(tombstones[later_id])
        else:
            delta = _read_release_delta(releases[later_id]) if later_id in releases else None
        if delta is None:
            raise ConfigError(
                f"the changes since release {release_id!r} are not known: there is no such release, or its tombstone "
                f"has expired. Load all of chunks.jsonl from release {current.id}, and delete every other chunk"
            )
        chunk_ids.update(chunk_id for batch in delta.chunk_ids for chunk_id in batch.split())
        release_ids.add(delta.previous or "")
    return resolve_changes(chunk_ids, current.chunks)


def _get_directory(release_store: ReleaseStore) -> Path:
    return release_store.out / "tombstones"


def _read_release_delta(release: Release) -> _Delta | None:
    """Return None if the manifest or `changes.jsonl` of `release` is damaged."""
    try:
        if not is_intact(release, "changes.jsonl"):
            return None
    except LakeError:
        return None
    return _Delta(release.manifest.previous, _read_chunk_ids(release.directory / "changes.jsonl"))


def _read_chunk_ids(changes_file: Path) -> Iterator[bytes]:
    with changes_file.open("rb") as stream:
        while lines := stream.readlines(_BATCH_BYTES):
            yield "".join(f"{change.chunk_id}\n" for change in _decode_changes(b"".join(lines))).encode()


def _read_tombstone(file: Path) -> _Delta:
    try:
        previous, chunk_ids = gzip.decompress(file.read_bytes()).split(b"\n", 1)
    except (gzip.BadGzipFile, EOFError, ValueError, zlib.error) as error:
        raise LakeError(f"the tombstone {file} is damaged, so load all of the current chunks.jsonl: {error}") from error
    return _Delta(previous.decode() or None, iter([chunk_ids]))
