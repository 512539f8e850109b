"""Builds of other revisions, kept in the user's cache folder to be used again."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from conform.common.files import digest, fingerprint
from conform.subject.git.revisions import Part, check_out
from conform.system.environment import cache_folder
from conform.system.files import remove_tree
from conform.system.locks import lock_file
from conform.system.paths import normpath, realpath, scandir
from conform.system.signals import uninterrupted

MOST_KEPT_BUILDS = 16
"""For each repository. A bisection of a thousand commits makes twelve."""


class KeptBuild:
    """One revision, locked while it is in use. Its lock file is empty until a build finishes."""

    def __init__(self, top: str, parts: Sequence[Part], recipe: object) -> None:
        self._parts, commit = parts, parts[0].commit
        self._builds = realpath(f"{cache_folder()}/conform/builds/{digest(top)[:12]}")
        attributes = [fingerprint(f"{part.git_folder}/info/attributes") for part in self._parts]
        key = digest(recipe, [(part.path, part.settings) for part in self._parts], attributes)
        self.folder = f"{self._builds}/{commit[:12]}-{key[:12]}"
        self.is_built = False

    def __enter__(self) -> Self:
        os.makedirs(self._builds, exist_ok=True)
        self._lock = os.open(f"{self.folder}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        try:
            lock_file(self._lock)
            os.utime(f"{self.folder}.lock")
        except BaseException:
            # Whoever holds the lock is using the folder, so it stays.
            os.close(self._lock)
            raise
        self.is_built = bool(os.fstat(self._lock).st_size) and os.path.isdir(self.folder)
        return self

    def start_afresh(self) -> None:
        self.is_built = False
        _discard(self.folder, self._lock)
        for part in self._parts:
            check_out(part, normpath(f"{self.folder}/{part.path}"))

    def mark_built(self) -> None:
        os.lseek(self._lock, 0, os.SEEK_SET)
        os.write(self._lock, b"built\n")
        self.is_built = True

    def __exit__(self, *_: object) -> None:
        with uninterrupted():
            if not self.is_built:
                _discard(self.folder, self._lock)
            os.close(self._lock)
        self._prune()

    def _prune(self) -> None:
        """Remove all but the most recently used builds, and those that another run is using."""
        locks = [item for item in scandir(self._builds) if item.name.endswith(".lock")]
        locks.sort(key=lambda item: item.stat().st_mtime_ns)
        folders = filter(os.path.isdir, (item.path.removesuffix(".lock") for item in locks))
        for folder in list(folders)[:-MOST_KEPT_BUILDS]:
            with suppress(OSError), open(f"{folder}.lock", "r+b") as lock:
                lock_file(lock.fileno(), wait=False)
                _discard(folder, lock.fileno())


def _discard(folder: str, lock: int) -> None:
    os.ftruncate(lock, 0)
    remove_tree(folder)
