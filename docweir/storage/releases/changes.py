"""The net changes between two releases, for synchronizing another store."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from docweir.document.published import parse_doc_id
from docweir.storage.releases.chunk_file import LINE_START, ChunkFile
from docweir.storage.releases.manifest import ReleasePartition

_ID_START = len(LINE_START)


class Change(Struct, frozen=True, gc=False):
    """A line of `changes.jsonl`."""

    op: Literal["upsert", "delete"]
    chunk_id: str
    doc_id: str


class ReleaseDiff:
    """Compares a new release with `old`, one partition at a time. The two may have prefixes of different lengths."""

    def __init__(self, old: ChunkFile) -> None:
        self._old = old
        self._deleted_ids: list[bytes] = []

    def is_unchanged(self, prefix: str, part: ReleasePartition) -> bool:
        """Return True if the old release has a partition with the same prefix and checksum."""
        return prefix in self._old.parts and self._old.parts[prefix].checksum == part.checksum

    def find_upserts(self, prefix: str, jsonl: bytes) -> list[Change]:
        """Return the new and changed chunks of a partition, and record its deleted ones for `find_deletes`."""
        old_lines = {_parse_chunk_id(line): line for line in self._old.iterate_lines(prefix)}
        new_lines = {_parse_chunk_id(line): line for line in jsonl.split(b"\n")[:-1]}
        self._deleted_ids += (chunk_id for chunk_id in old_lines if chunk_id not in new_lines)
        return [
            _create_change("upsert", chunk_id)
            for chunk_id, line in new_lines.items()
            if old_lines.get(chunk_id) != line
        ]

    def find_deletes(self, parts: dict[str, ReleasePartition]) -> Iterator[Change]:
        """Return the deleted chunks, including those whose prefix is not in `parts`. Call this last."""
        width = max(map(len, parts))
        missing_prefixes = (prefix for number in range(16**width) if (prefix := f"{number:0{width}x}") not in parts)
        orphaned_ids = [
            _parse_chunk_id(line) for prefix in missing_prefixes for line in self._old.iterate_lines(prefix)
        ]
        return (_create_change("delete", chunk_id) for chunk_id in sorted(self._deleted_ids + orphaned_ids))


def compute_changes(old: ChunkFile, new: ChunkFile) -> Iterator[Change]:
    """Yield the changes from `old` to `new`. Upserts come first, so a consumer never lacks an edited document."""
    diff = ReleaseDiff(old)
    for prefix, part in new.parts.items():
        if not diff.is_unchanged(prefix, part):
            yield from diff.find_upserts(prefix, new.read_part(part))
    yield from diff.find_deletes(new.parts)


def resolve_changes(chunk_ids: set[bytes], new: ChunkFile) -> Iterator[Change]:
    """Yield an upsert for each of `chunk_ids` that `new` contains, and then a delete for each of the others."""
    upserted_ids = [chunk_id for chunk_id in map(_parse_chunk_id, new.iterate_lines()) if chunk_id in chunk_ids]
    yield from (_create_change("upsert", chunk_id) for chunk_id in upserted_ids)
    yield from (_create_change("delete", chunk_id) for chunk_id in sorted(chunk_ids.difference(upserted_ids)))


def _parse_chunk_id(line: bytes) -> bytes:
    return line[_ID_START : line.index(b'"', _ID_START)]


def _create_change(op: Literal["upsert", "delete"], raw_id: bytes) -> Change:
    chunk_id = raw_id.decode()
    return Change(op, chunk_id, parse_doc_id(chunk_id))
