"""The data directory: the paths of everything that docweir writes, their permissions and the write lock."""

import errno
import json
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from docweir.errors import ConfigError, LakeError
from docweir.sources.locations import BucketPrefix, InputLocation, parse_input_location
from docweir.utils import atomic_io

FORMAT_VERSION = 1
# What symlink(2) returns on a file system without symlinks: EPERM on FAT, EOPNOTSUPP on SMB, ENOSYS on FUSE.
_NO_SYMLINK_ERRNOS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS)


class Permissions(NamedTuple):
    """The modes of the directories and files that contain unmasked data."""

    directory_mode: int
    file_mode: int


_OWNER_ONLY = Permissions(0o700, 0o600)
_OWNER_AND_GROUP = Permissions(0o770, 0o660)


class RunInputs(NamedTuple):
    """The input and the config file of the last run, for the commands that inspect its results."""

    input: InputLocation
    config: Path | None


@dataclass(frozen=True)
class DataDirectory:
    """The directory given as `--data`."""

    root: Path

    @property
    def lake(self) -> Path:
        """Return the directory of the intermediate results, which a run can rebuild."""
        return self.root / "lake"

    @property
    def out(self) -> Path:
        """Return the directory of the releases."""
        return self.root / "out"

    @property
    def latest_report(self) -> Path:
        """Return the directory of the last run's report, whether or not the run published."""
        return self.out / "report"

    @property
    def decisions(self) -> Path:
        """Return the path of `decisions.yaml`."""
        return self.root / "decisions.yaml"

    @property
    def dagster_home(self) -> Path:
        """Return the directory of Dagster's run history."""
        return self.root / "dagster"

    @property
    def page_images(self) -> Path:
        """Return the directory of the page images of `docweir show`. They are unmasked, so no release has them."""
        return self.root / "pictures"

    def get_permissions(self) -> Permissions:
        """Return the modes for unmasked data. The lake's own mode records the last run's `storage.group_access`."""
        is_shared = self.lake.exists() and self.lake.stat().st_mode & 0o777 == _OWNER_AND_GROUP.directory_mode
        return _OWNER_AND_GROUP if is_shared else _OWNER_ONLY

    def restrict_access(self, group_access: bool | None = None) -> None:
        """Create the lake, and deny other users access to all unmasked data. None keeps the last `group_access`.

        A directory's mode protects everything inside it. The files there keep the modes that the umask gives them,
        because a typed table shares its inode, and so its mode, with the copy in a release.
        """
        choices = {None: self.get_permissions(), False: _OWNER_ONLY, True: _OWNER_AND_GROUP}
        directory_mode, file_mode = choices[group_access]
        self.lake.mkdir(directory_mode, parents=True, exist_ok=True)
        for directory in (self.lake, self.page_images, self.dagster_home):
            _set_mode(directory, directory_mode)
        _set_mode(self.decisions, file_mode)

    def check_symlink_support(self) -> None:
        """Raise `ConfigError` if `out/current` cannot be created. The caller holds the lock."""
        if (self.out / "current").is_symlink():
            return
        probe = (self.out if self.out.exists() else self.root) / ".symlink-probe"
        probe.unlink(missing_ok=True)
        try:
            probe.symlink_to("missing")
        except OSError as error:
            if error.errno not in _NO_SYMLINK_ERRNOS:
                raise
            raise ConfigError(
                f"the file system of {probe.parent} does not support symlinks ({error.strerror}), and out/current "
                "must be one: choose a data directory on another file system"
            ) from error
        probe.unlink()

    def is_locked(self) -> bool:
        """Return True if a writer holds the lock. This creates no file."""
        from filelock import FileLock, Timeout

        if not (self.lake / "lock").exists():  # FileLock would create it
            return False
        try:
            with FileLock(self.lake / "lock", blocking=False):
                return False
        except Timeout:
            return True

    @contextmanager
    def acquire_lock(
        self, on_wait: Callable[[], object] = lambda: None, group_access: bool | None = None
    ) -> Iterator[None]:
        """Acquire the exclusive write lock, calling `on_wait` first if another writer holds it.

        The operating system releases the lock when its process exits, even after a crash.
        """
        from filelock import FileLock, Timeout

        lock = FileLock(self.lake / "lock", thread_local=False)
        self.restrict_access(group_access)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            self._check_lake_format()
            yield
        finally:
            lock.release()

    def validate_input_directory(self, input_directory: InputLocation) -> None:
        """Raise `ConfigError` unless `input_directory` is a bucket, or a directory that docweir does not write to."""
        if isinstance(input_directory, BucketPrefix):
            return
        if not input_directory.is_dir():
            problem = "is a file" if input_directory.exists() else "does not exist"
            raise ConfigError(f"the input directory {input_directory} {problem}")
        output_directories = (self.lake, self.out, self.dagster_home)
        if input_directory == self.root or any(map(input_directory.is_relative_to, output_directories)):
            raise ConfigError(f"docweir writes to {input_directory}, so it cannot be the input: choose another --data")

    def load_last_inputs(self) -> RunInputs | None:
        """Return the inputs of the last run, or None if there has been no run."""
        if not (file := self.root / "origin.json").exists():
            return None
        stored = json.loads(file.read_bytes())
        return RunInputs(parse_input_location(stored["input"]), stored["config"] and Path(stored["config"]))

    def require_last_inputs(self) -> RunInputs:
        """Return the inputs of the last run. Raise `LakeError` if there has been no run."""
        if (inputs := self.load_last_inputs()) is None:
            raise LakeError(f"no run has written to {self.root} yet: use `docweir run`, or set --data")
        return inputs

    def save_last_inputs(self, inputs: RunInputs) -> None:
        """Record the inputs of the current run."""
        atomic_io.write_atomically(self.root / "origin.json", json.dumps(inputs._asdict(), default=str).encode())

    def _check_lake_format(self) -> None:
        marker = self.lake / "format.json"
        if not marker.exists():
            atomic_io.write_atomically(marker, json.dumps({"format_version": FORMAT_VERSION}).encode(), durable=True)
        check_format_version(self.lake, json.loads(marker.read_bytes())["format_version"])


def _set_mode(path: Path, mode: int) -> None:
    """Set the permission bits of `path` if it exists, and keep its setgid bit."""
    if not path.exists() or (old_mode := path.stat().st_mode) & 0o777 == mode:
        return
    try:
        path.chmod(mode | old_mode & stat.S_ISGID)
    except PermissionError as error:
        raise LakeError(
            f"cannot change the mode of {path} from {old_mode & 0o777:o} to {mode:o} ({error.strerror}): "
            "run docweir as its owner, or check storage.group_access"
        ) from error


def get_catalog_path(lake: Path, asset: str) -> Path:
    """Return the path of the file catalog of `asset`."""
    return lake / "ledgers" / f"{asset}.parquet"


def check_format_version(directory: Path, version: int) -> None:
    """Raise `LakeError` if the format `version` of `directory` is newer than FORMAT_VERSION."""
    if version > FORMAT_VERSION:
        raise LakeError(
            f"{directory} has format {version}, but the newest supported is {FORMAT_VERSION}: upgrade docweir"
        )
