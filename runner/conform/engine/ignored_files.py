"""The files of a source that git ignores. A subject may read any of them, or be made of them."""

import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress

import msgspec

from conform.common.files import digest, fingerprint, is_inside
from conform.common.manifest import Manifest, Stamp, is_settled
from conform.engine.history import UNREADABLE, write_state
from conform.model.layout import DATA_FOLDERS, STATE
from conform.subject.files import is_noise
from conform.subject.git.status import status_of
from conform.subject.source import Source
from conform.system.paths import realpath, scandir

_BY_PRODUCT = re.compile(r"\.coverage.*|.*(?:\.(?:log|gcda|profraw|sw[a-p])|~)")
_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg")
"""A folder with one of these is a tool's cache or a Python's environment."""
_Hashes = dict[str, tuple[Stamp, str]]


class IgnoredFiles:
    """There can be many, so the hash of each is kept for as long as the file is untouched."""

    def __init__(self, root: str, outputs: Collection[str]) -> None:
        self._root, self._outputs = root, outputs
        self._digests: dict[str, str] = {}
        self._old, self._new = _Hashes(), _Hashes()
        self.manifests: list[Manifest] = []
        with suppress(*UNREADABLE), open(f"{root}/{STATE}/hashes", "rb") as file:
            self._old = msgspec.msgpack.decode(file.read(), type=_Hashes)

    def digest(self, source: Source) -> str:
        if source.folder not in self._digests:
            started, manifest = time.time_ns(), Manifest(lambda: self._listing(source.folder))
            self.manifests.append(manifest)
            hashes = [
                (path, self._hash(path, now, started)) for path, now in manifest.stamps.items()
            ]
            self._digests[source.folder] = digest(sorted(hashes))
        return self._digests[source.folder]

    def _hash(self, path: str, now: Stamp, started: int) -> str:
        was, hashed = self._old.get(path, ((), ""))
        if was != now or not hashed:
            hashed = fingerprint(realpath(path))
        if now and is_settled(now[-1], started) and path.isprintable():
            self._new[path] = now, hashed
        return hashed

    def _listing(self, folder: str) -> Iterator[str]:
        status, data = status_of(folder), [f"{self._root}/{name}" for name in DATA_FOLDERS]
        pending = [path for path in status.ignored if is_inside(path, folder)] if status else []
        while pending:
            path = pending.pop()
            name = os.path.basename(path)
            if (
                is_noise(path[len(folder) :])
                or path in self._outputs
                or any(is_inside(path, d) for d in data)
            ):
                continue
            if os.path.islink(path) or not os.path.isdir(path):
                if not _BY_PRODUCT.fullmatch(name):
                    yield path
            elif not (name[0] == "." or any(os.path.exists(f"{path}/{mark}") for mark in _MARKS)):
                with suppress(OSError):
                    pending += (item.path for item in scandir(path))

    def save(self) -> None:
        if self._new != self._old:
            with suppress(OSError):
                write_state(self._root, "hashes", msgspec.msgpack.encode(self._new))
