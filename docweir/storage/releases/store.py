"""The releases on disk: listing, switching and removing them."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec
from xxhash import xxh3_128_hexdigest

from docweir.errors import ConfigError, LakeError
from docweir.storage.data_directory import check_format_version
from docweir.storage.releases.chunk_file import ChunkFile
from docweir.storage.releases.manifest import Manifest
from docweir.utils import atomic_io

if TYPE_CHECKING:
    import polars as pl


_CURRENT = "current"
_REPLACED = ".current.replaced"


@dataclass(frozen=True, eq=False)
class Release:
    """One release directory. Its files are read on demand, and two releases are equal if their ids are."""

    directory: Path

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Release) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def id(self) -> str:
        """Return the release id, such as `000012-3fa9c1d2`."""
        return self.manifest.release if self.is_dereferenced else self.directory.name

    @property
    def is_dereferenced(self) -> bool:
        """Return True if this is the directory that a copy such as `cp -rL` makes of the symlink `current`."""
        return self.directory.name in (_CURRENT, _REPLACED)

    @cached_property
    def manifest(self) -> Manifest:
        """Return the manifest. Raise `LakeError` if it is damaged or of a newer format."""
        try:
            stored = msgspec.json.decode((self.directory / "manifest.json").read_bytes())
            check_format_version(self.directory, stored["format_version"])
            return msgspec.convert(stored, Manifest)
        except (OSError, KeyError, msgspec.DecodeError) as error:
            raise LakeError(f"the manifest of {self.directory} is damaged; remove that release: {error}") from error

    @cached_property
    def report(self) -> dict[str, Any]:
        """Return the content of `report.json`. Raise `LakeError` if it is damaged."""
        return msgspec.json.decode(self._read_verified("report.json"), type=dict[str, Any])

    @cached_property
    def files(self) -> "pl.DataFrame":
        """Return the `files` table. Raise `LakeError` if it is damaged."""
        import polars as pl

        return pl.read_parquet(self._read_verified("files/files.parquet"))

    @property
    def chunks(self) -> ChunkFile:
        """Return a reader for `chunks.jsonl`."""
        return ChunkFile(self.directory / "chunks.jsonl", self.manifest.parts)

    def load_text(self, doc_id: str) -> str:
        """Return the text of the published document `doc_id`."""
        import polars as pl

        prefix = next(prefix for prefix in self.manifest.parts if doc_id.startswith(prefix))
        documents = pl.scan_parquet(self.directory / "documents" / f"part-{prefix}.parquet", glob=False)
        return str(documents.filter(doc_id=doc_id).select("text").collect().item())

    def load_tables(self) -> Self:
        """Load `report` and `files` now, and return the release. Raise `LakeError` if either is damaged."""
        _ = self.report, self.files
        return self

    def _read_verified(self, name: str) -> bytes:
        data = file.read_bytes() if (file := self.directory / name).exists() else b""
        if xxh3_128_hexdigest(data) != self.manifest.checksums[name]:
            raise LakeError(f"{file} is damaged or missing; if the release is current, the next run publishes it again")
        return data


@dataclass(frozen=True)
class ReleaseStore:
    """All releases under `out/`. The methods that write require the lake's lock."""

    out: Path

    @property
    def staging(self) -> Path:
        """Return the directory in which a release is written or deleted. Nothing in it is ever read."""
        return self.out / "releases" / ".staging"

    @property
    def pending(self) -> Path:
        """Return the file that contains a new release's id from just before its rename until it is current."""
        return self.out / "releases" / ".pending"

    @property
    def replaced_directory(self) -> Path:
        """Return where a dereferenced `current` is moved, because a symlink cannot be renamed over a directory."""
        return self.out / _REPLACED

    def list_releases(self) -> list[Release]:
        """Return all releases, oldest first."""
        return [Release(directory) for directory in sorted(self.out.glob("releases/[0-9]*"))]

    def get_current(self) -> Release | None:
        """Return the current release, or None if nothing is published."""
        link = self.out / _CURRENT
        if link.is_symlink():
            return Release(self.out / link.readlink()) if link.exists() else None
        return next((Release(path) for path in (link, self.replaced_directory) if path.is_dir()), None)

    def get_release(self, release_id: str | None = None) -> Release:
        """Return the release `release_id`, by default the current one. Raise an error if it does not exist."""
        if release_id is None:
            if current := self.get_current():
                return current
            raise LakeError(f"nothing is published under {self.out} yet: use `docweir run`, or set --data")
        releases = {release.id: release for release in self.list_releases()}
        if release_id not in releases:
            raise ConfigError(
                f"there is no release {release_id!r}; the existing releases are {', '.join(releases) or 'none'}"
            )
        return releases[release_id]

    def compute_next_id(self, data_version: str) -> str:
        """Return the id for a new release: the next sequence number and the start of `data_version`."""
        number = max((int(release.id.partition("-")[0]) for release in self.list_releases()), default=0) + 1
        return f"{number:06d}-{data_version[:8]}"

    def switch_to(self, release: Release) -> None:
        """Point `out/current` to `release`, atomically and durably."""
        current = self.out / _CURRENT
        with atomic_io.replace_atomically(current, durable=True) as link:
            link.symlink_to(release.directory.relative_to(self.out))
            if current.is_dir() and not current.is_symlink():
                current.rename(self.replaced_directory)

    def remove(self, releases: Iterable[Release]) -> None:
        """Delete `releases`. Each is renamed first, so that no reader sees a partly deleted release."""
        for release in releases:
            self._clear_staging()
            release.directory.rename(self.staging)
        self._clear_staging()

    def _clear_staging(self) -> None:
        if self.staging.exists():
            shutil.rmtree(self.staging)

    def recover(self) -> None:
        """Remove the files of a release that a crash kept from becoming current."""
        if self.pending.exists():
            pending_id = self.pending.read_text()
            self.remove(
                release
                for release in self.list_releases()
                if release.id == pending_id and release != self.get_current()
            )
            self.pending.unlink()
        self._clear_staging()

    def apply_retention(self, keep: int) -> None:
        """Delete all but `keep` releases.

        The current one is kept first, then its predecessor, which a rollback returns to, then the newest.
        """
        current = self.get_release()
        preferred_ids = (current.id, current.manifest.previous)
        ranked = sorted(
            self.list_releases(), key=lambda release: (release == current, release.id in preferred_ids, release.id)
        )
        self.remove(ranked[:-keep])
