"""Bytes that may be too large to hold."""

import io
import os
from collections.abc import Collection, Iterator
from itertools import zip_longest

from conform.common.text import holds
from conform.system.files import open_for_reading

MOST_IN_MEMORY = 128 << 20
CHUNK = 1 << 20
"""A file up to this size is read at once."""

BLOCK = 2 << 20
"""Text is searched in pairs of such blocks, so a match is sure to be found only up to this size."""


class TooLarge(Exception):
    """Content had to be read whole, and is past the limit."""


class Content:
    """A stream's or a file's bytes. A large file stays on disk until somebody needs it whole."""

    __slots__ = ("_data", "_modified", "_path", "size")

    def __init__(self, data: bytes = b"") -> None:
        self._data = data
        self._path, self._modified = "", 0
        self.size = len(data)

    @classmethod
    def of_file(cls, path: str) -> "Content":
        descriptor = open_for_reading(path)
        try:
            status = os.fstat(descriptor)
            if status.st_size <= CHUNK:
                return cls(os.read(descriptor, status.st_size))
        finally:
            os.close(descriptor)
        content = cls()
        content._path, content.size, content._modified = path, status.st_size, status.st_mtime_ns
        return content

    def _open(self) -> io.BufferedIOBase:
        if not self._path:
            return io.BytesIO(self._data)
        # A subject can reach any file, even the golden that it is about to be compared with.
        if os.stat(self._path).st_mtime_ns != self._modified:
            raise OSError(0, "a file changed while it was in use", self._path)
        return open(self._path, "rb")

    def read(self) -> bytes:
        if not self._path:
            return self._data
        if self.size > MOST_IN_MEMORY:
            raise TooLarge(f"{self.size} bytes are more than the {MOST_IN_MEMORY >> 20} MiB limit")
        with self._open() as file:
            return file.read()

    def head(self, size: int) -> bytes:
        with self._open() as file:
            return file.read(size)

    def tail(self, size: int = 20_000) -> bytes:
        with self._open() as file:
            file.seek(max(0, self.size - size))
            return file.read()

    def chunks(self) -> Iterator[bytes]:
        with self._open() as file:
            while chunk := file.read(CHUNK):
                yield chunk

    def blocks(self) -> Iterator[bytes]:
        """Chunks that end where a line does, for searching."""
        with self._open() as file:
            while chunk := file.read(BLOCK):
                yield chunk + file.readline(BLOCK)

    def holds_any(self, texts: Collection[bytes]) -> bool:
        """Whether any of these short texts is in it."""
        if not self._path:
            return any(text in self._data for text in texts)
        end = b""
        for chunk in self.chunks():
            window, end = end + chunk, chunk[-4096:]
            if any(holds(window, text) for text in texts):
                return True
        return False

    def write_to(self, path: str) -> None:
        with open(path, "wb") as file:
            file.writelines(self.chunks())

    def sha256(self) -> str:
        import hashlib

        total = hashlib.sha256()
        for chunk in self.chunks():
            total.update(chunk)
        return total.hexdigest()

    def same_as(self, other: "Content") -> bool:
        if self.size != other.size:
            return False
        if not (self._path or other._path):
            return self._data == other._data
        return all(ours == theirs for ours, theirs in zip_longest(self.chunks(), other.chunks()))


EMPTY = Content()
