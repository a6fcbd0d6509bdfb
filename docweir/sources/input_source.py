"""The interface between a run and its input, and its implementation for a local directory."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import polars as pl

from docweir.document.status import Asset
from docweir.settings.input import InputSettings
from docweir.sources.buckets import BucketSource
from docweir.sources.local import DirectoryEntry, walk_directory
from docweir.sources.locations import InputLocation
from docweir.sources.scan_cache import ScanResult, identify_files
from docweir.utils.hashing import compute_digest

OBJECTS_DIRECTORY = "objects"


class InputSource(Protocol):
    """The files of a run."""

    def list_entries(self, on_directory: Callable[[bytes], object]) -> Iterator[DirectoryEntry]:
        """Yield every entry. Call `on_directory` with the relative path of each directory."""

    def identify_files(self, entries: pl.DataFrame, scanned_at: int) -> ScanResult:
        """Return the hash and the sniffed format of `entries`. Only those whose signature has changed are read."""

    def get_local_path(self, path: bytes, file_hash: str) -> bytes:
        """Return the absolute path at which a worker reads an identified file."""

    def remove_stale_copies(self, entries: pl.DataFrame) -> None:
        """Delete the local copies of all files but `entries`."""


@dataclass(frozen=True)
class DirectorySource:
    """An `InputSource` whose files are read where they are."""

    root: Path
    settings: InputSettings
    lake: Path

    def list_entries(self, on_directory: Callable[[bytes], object]) -> Iterator[DirectoryEntry]:
        """Yield every entry below `root`, but none of the data directory."""
        return walk_directory(self.root, self.settings, self.lake.parent, on_directory)

    def identify_files(self, entries: pl.DataFrame, scanned_at: int) -> ScanResult:
        """Hash the files whose stat signature is not cached."""
        return identify_files(entries, self.root, self.lake / Asset.RAW_FILES / "scan.cache", scanned_at)

    def get_local_path(self, path: bytes, file_hash: str) -> bytes:
        """Return the path in the input directory."""
        return b"%s/%s" % (os.fsencode(self.root), path)

    def remove_stale_copies(self, entries: pl.DataFrame) -> None:
        """Delete the objects that an earlier run downloaded from a bucket."""
        shutil.rmtree(self.lake / OBJECTS_DIRECTORY, ignore_errors=True)


def create_input_source(location: InputLocation, settings: InputSettings, lake: Path) -> InputSource:
    """Return the source for `location`. It keeps its caches in `lake`."""
    if isinstance(location, Path):
        return DirectorySource(location, settings, lake)
    return BucketSource(location, settings, lake / OBJECTS_DIRECTORY)


def compute_input_digest(source: InputSource) -> str:
    """Return a digest that changes whenever a file that would be read changes."""
    entries = (entry for entry in source.list_entries(lambda path: None) if not entry.skip_reason)
    return compute_digest(sorted((entry.path, entry.size, entry.mtime, entry.ctime, entry.inode) for entry in entries))
