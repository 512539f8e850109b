"""Manifests: which files something was made of, and whether any has been touched since."""

import os
import stat
from collections.abc import Callable, Iterable
from functools import cached_property

from conform.common.files import digest, fingerprint
from conform.system.files import SEES_EVERY_EDIT
from conform.system.paths import joinpath, realpath

Stamp = tuple[int, ...]
"""What the system says of a file. A write changes it even if the bytes are put back."""


def stamp(path: str) -> Stamp:
    """For a link it covers both the link and what that leads to."""
    try:
        found = os.lstat(path)
        link = (found.st_ctime_ns,) if stat.S_ISLNK(found.st_mode) else ()
        found = os.stat(path) if link else found
    except OSError:
        return ()
    if stat.S_ISDIR(found.st_mode):
        return (*link, found.st_mode)
    return (*link, found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def signature(root: str, paths: Iterable[str]) -> tuple[int, int]:
    """One number for what the system says of some files and folders, and their latest change."""
    facts, newest = [], 0
    for path in paths:
        try:
            found = os.stat(path if path[0] == "/" or path[1:2] == ":" else f"{root}/{path}")
        except OSError:
            facts.append((0, 0, 0, 0))
            continue
        changed = found.st_ctime_ns
        facts.append((found.st_ino, found.st_size, found.st_mtime_ns, changed))
        if changed > newest:
            newest = changed
    return hash(tuple(facts)), newest


def is_settled(changed: int, now: int) -> bool:
    """Whether a further edit would give a file a later time. Some file systems count in seconds."""
    margin = 50_000_000 if changed % 1_000_000_000 else 2_500_000_000
    return SEES_EVERY_EDIT and now - changed > margin


class Manifest:
    """Some files, as they were when it was taken. Their bytes are read when first needed."""

    def __init__(self, listing: Callable[[], Iterable[str]]) -> None:
        self._listing = listing
        self.stamps = {path: stamp(path) for path in listing()}
        self._hashes: dict[str, tuple[str, str]] = {}
        self._digest = ""
        self._real_folders: dict[str, str] = {}

    @cached_property
    def newest(self) -> int:
        """When the latest of its files changed."""
        return max((each[-1] for each in self.stamps.values() if each), default=0)

    def hash_of(self, path: str) -> tuple[str, str]:
        """Where a path leads, and the mode and bytes of what is there."""
        if path not in self._hashes:
            real = self._real(path)
            self._hashes[path] = real, fingerprint(real)
        return self._hashes[path]

    def _real(self, path: str) -> str:
        """Each folder is resolved only once, since that is most of the work for a small file."""
        folder, _, name = path.rpartition("/")
        if not folder or name in ("", ".", "..") or os.path.islink(path):
            return realpath(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = realpath(f"{folder}/")
        return joinpath(self._real_folders[folder], name)

    def digest(self) -> str:
        """It stands for the files only as long as none is `touched`."""
        if not self._digest:
            self._digest = digest([(path, self.hash_of(path)) for path in sorted(self.stamps)])
        return self._digest

    def again(self) -> "Manifest":
        """A new manifest of the same files. Those that are untouched will not be read again."""
        later = Manifest(self._listing)
        touched = set(self.touched(later))
        later._hashes = {path: each for path, each in self._hashes.items() if path not in touched}
        return later

    def touched(self, later: "Manifest | None" = None) -> list[str]:
        """The files that have been written, added or removed since."""
        now = (later or Manifest(self._listing)).stamps
        return sorted({path for path, _ in self.stamps.items() ^ now.items()})
