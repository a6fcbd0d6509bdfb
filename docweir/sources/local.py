"""Listing a local input directory. Every entry is listed, and one that will not be read has the reason."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import NamedTuple

from docweir.document.status import SkipReason
from docweir.settings.input import InputSettings
from docweir.sources.path_metadata import SIDECAR_SUFFIX
from docweir.utils.path_patterns import compile_patterns

# The names of files that are not documents. The first matching entry gives the reason.
_NAME_PATTERNS = {
    SkipReason.LOCK_FILE: [r"~\$.*", r"\.~lock\..*"],  # ~$report.docx, .~lock.report.odt#
    SkipReason.MACOS_SIDECAR: [r"\._.*"],
    SkipReason.HIDDEN_FILE: [r"\..*"],
    SkipReason.WINDOWS_SYSTEM_FILE: [r"thumbs\.db", r"desktop\.ini"],
    SkipReason.CREDENTIAL_FILE: [
        r".*\.env(?:\.(?:bak|local|dev|development|prod|production|staging|test))?",  # prod.env, app.env.local
        r"(?:.*[-_.])?(?:credentials|secrets|accesskeys?)\.(?:csv|json|ya?ml|toml|ini|xml)",  # ada_accessKeys.csv
        r"credentials|_?netrc|pgpass\.conf|htpasswd|kubeconfig|client_secret.*\.json",
        r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_[\w-]+)?",  # id_rsa, id_ed25519_work
        r".*\.(?:pem|key|ppk|p8|p12|pfx|jks|keystore|keytab|kdbx)",
    ],
}
_SKIPPED_NAME = re.compile(
    "|".join(f"(?P<{reason.name}>{'|'.join(patterns)})" for reason, patterns in _NAME_PATTERNS.items()).encode(),
    re.IGNORECASE | re.DOTALL,
)
_SYSTEM_DIRECTORIES = {b"__MACOSX", b"$RECYCLE.BIN", b"System Volume Information", b"lost+found", b"@eaDir"}


class DirectoryEntry(NamedTuple):
    """A file, or a directory that is not listed. A skipped local file has no stat signature."""

    path: bytes  # relative to the input directory; a name need not be UTF-8
    size: int = 0
    mtime: int = 0
    ctime: int = 0
    inode: int = 0
    skip_reason: SkipReason | None = None
    error: str | None = None
    unlisted: bool = False  # a directory whose files are unknown
    link_target: str | None = None  # relative to the input directory


def decode_path(path: bytes) -> str:
    r"""Return the path as text, with a byte that is not UTF-8 written like `\xba`."""
    return path.decode(errors="backslashreplace")


def walk_directory(
    root: Path, settings: InputSettings, data_root: Path, on_directory: Callable[[bytes], object] = lambda path: None
) -> Iterator[DirectoryEntry]:
    """Yield every entry below `root`. Call `on_directory` with the relative path of each directory that is listed."""
    prefix, data_path = os.fsencode(root) + b"/", os.fsencode(data_root)
    pending: list[tuple[bytes, SkipReason | None]] = [(b"", None)]
    while pending:
        directory, inherited_reason = pending.pop()
        try:
            children = list(os.scandir(prefix + directory))
        except OSError as error:
            if reason := inherited_reason or (_match_exclude(directory, settings) if directory else None):
                yield DirectoryEntry(directory, skip_reason=reason)
            else:
                yield DirectoryEntry(
                    directory, error=f"the directory cannot be listed: {error.strerror}", unlisted=True
                )
            continue
        on_directory(directory)
        for child in children:
            path = directory + child.name
            if not child.is_dir(follow_symlinks=False):
                reason = inherited_reason or _find_skip_reason(child.name, path, settings)
                yield DirectoryEntry(path, skip_reason=reason) if reason else _stat_entry(child, path, root)
            elif child.path == data_path:
                yield DirectoryEntry(path + b"/", skip_reason=SkipReason.DATA_DIRECTORY)
            else:
                is_hidden = _is_hidden_directory(child.name)
                pending.append((path + b"/", SkipReason.IN_HIDDEN_DIRECTORY if is_hidden else inherited_reason))


def find_member_skip_reason(path: bytes, member_path: bytes, settings: InputSettings) -> SkipReason | None:
    """Apply the rules for input files to a member. `member_path` is the part of `path` inside the input file."""
    *directories, name = member_path.split(b"/")
    if any(map(_is_hidden_directory, directories)):
        return SkipReason.IN_HIDDEN_DIRECTORY
    return _find_skip_reason(name, path, settings)


def _is_hidden_directory(name: bytes) -> bool:
    return name.startswith(b".") or name in _SYSTEM_DIRECTORIES


def _find_skip_reason(name: bytes, path: bytes, settings: InputSettings) -> SkipReason | None:
    if (match := _SKIPPED_NAME.fullmatch(name)) and match.lastgroup:
        return SkipReason[match.lastgroup]
    if reason := _match_exclude(path, settings):
        return reason
    # A sidecar is never published itself, and `include: ["*.pdf"]` must not deprive the PDFs of their metadata.
    if not settings.include or name.lower().endswith(SIDECAR_SUFFIX.encode()):
        return None
    is_included = compile_patterns(settings.include)(decode_path(path))
    return None if is_included else SkipReason.NOT_INCLUDED


def _match_exclude(path: bytes, settings: InputSettings) -> SkipReason | None:
    return SkipReason.EXCLUDED if settings.exclude and compile_patterns(settings.exclude)(decode_path(path)) else None


def _stat_entry(child: os.DirEntry[bytes], path: bytes, root: Path) -> DirectoryEntry:
    """Return the entry with its stat signature. A symbolic link is followed only to a regular file below `root`."""
    try:
        stat = child.stat(follow_symlinks=False)
    except OSError as error:
        return DirectoryEntry(path, error=error.strerror)
    link_target = None
    if S_ISLNK(stat.st_mode):
        if not (real_path := Path(os.fsdecode(os.path.realpath(child)))).is_relative_to(root):
            return DirectoryEntry(path, skip_reason=SkipReason.EXTERNAL_LINK)
        link_target = decode_path(os.fsencode(real_path.relative_to(root)))
        try:
            stat = child.stat()
        except OSError:
            return DirectoryEntry(path, skip_reason=SkipReason.BROKEN_LINK)
    if not S_ISREG(stat.st_mode):
        reason = SkipReason.DIRECTORY_LINK if S_ISDIR(stat.st_mode) else SkipReason.NOT_REGULAR_FILE
        return DirectoryEntry(path, skip_reason=reason)
    return DirectoryEntry(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino, link_target=link_target)
