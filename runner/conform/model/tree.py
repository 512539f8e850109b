"""A set of files that can be laid out in a folder, wherever their bytes are now."""

import os
import posixpath
from collections.abc import Collection, Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from conform.common.content import Content
from conform.common.files import digest, fingerprint, portable
from conform.system.files import EXECUTE_BIT

T = TypeVar("T")
FOLDER_MODE = 0o755


class Blob(Struct, frozen=True):
    """A file that exists only in memory."""

    data: bytes
    mode: int = 0o644

    @classmethod
    def of(cls, data: bytes, *, executable: bool) -> "Blob":
        return cls(data, 0o755 if executable else 0o644)


class Tree(Struct, frozen=True):
    """Files, folders and links by relative path. A folder comes before those inside it."""

    files: Mapping[str, str | Blob] = {}
    """Each is the path of a file on disk, or a blob."""
    folders: Mapping[str, int] = {}
    """Each with its mode."""
    links: Mapping[str, str] = {}
    """Each with its target."""
    times: Mapping[str, int] = {}
    """The times of modification that a copy must have, in nanoseconds."""
    is_from_steps: bool = False
    """Only then is a read-only mode meant. Git keeps none, and Nix or Perforce set it on all."""

    @classmethod
    def of(cls, files: Mapping[str, str | Blob], *folders: str) -> "Tree":
        """These files and folders, with every folder above them."""
        above = set[str]()
        for name in (*folders, *map(posixpath.dirname, files)):
            while name and name not in above:
                above.add(name)
                name = posixpath.dirname(name)
        return cls(dict(sorted(files.items())), dict.fromkeys(sorted(above), FOLDER_MODE))

    def read(self, name: str) -> Content:
        source = self.files[name]
        return Content(source.data) if isinstance(source, Blob) else Content.of_file(source)

    def size(self, name: str) -> int:
        source = self.files[name]
        return len(source.data) if isinstance(source, Blob) else os.path.getsize(source)

    def is_executable(self, name: str) -> bool:
        source = self.files[name]
        if isinstance(source, Blob):
            return bool(source.mode & 0o100)
        return bool(os.stat(source).st_mode & EXECUTE_BIT)

    def blob(self, name: str) -> Blob | None:
        """A file as it is now, or None if there is none."""
        if name not in self.files:
            return None
        return Blob.of(self.read(name).read(), executable=self.is_executable(name))

    def names(self) -> list[str]:
        return [*self.files, *self.folders, *self.links]

    def below(self, folder: str) -> "Tree":
        """What is inside one folder, by paths relative to that folder."""
        prefix = f"{folder}/"

        def inside(items: Mapping[str, T]) -> dict[str, T]:
            return {n[len(prefix) :]: item for n, item in items.items() if n.startswith(prefix)}

        return Tree(inside(self.files), inside(self.folders), inside(self.links))

    def without(self, names: Collection[str]) -> "Tree":
        """All but these names at the top, and what is inside them."""

        def rest(items: Mapping[str, T]) -> dict[str, T]:
            return {n: item for n, item in items.items() if n.partition("/")[0] not in names}

        return Tree(rest(self.files), rest(self.folders), rest(self.links))

    def edited(self, edits: Mapping[str, Blob | None]) -> "Tree":
        """A copy in which some files have new bytes. None removes a file."""
        files, folders = dict(self.files), dict(self.folders)
        for name, blob in edits.items():
            if blob is None:
                files.pop(name, None)
                continue
            files[name] = blob
            while name := posixpath.dirname(name):
                folders.setdefault(name, FOLDER_MODE)
        return replace(
            self, files=dict(sorted(files.items())), folders=dict(sorted(folders.items()))
        )

    def contents(self) -> dict[str, str]:
        """What git would keep of each file and link, as a hash."""
        hashes = {
            name: portable(
                f"{source.mode:o} {Content(source.data).sha256()}"
                if isinstance(source, Blob)
                else fingerprint(source)
            )
            for name, source in self.files.items()
        }
        return hashes | {name: f"link {target}" for name, target in self.links.items()}

    def fingerprint(self) -> str:
        """A hash of every name, mode, link and byte."""
        files = [
            (name, source if isinstance(source, Blob) else fingerprint(source))
            for name, source in self.files.items()
        ]
        return digest(files, self.folders, self.links)
