"""Walking folders, and hashing what is in them."""

import os
import stat
from collections.abc import Container, Iterator
from contextlib import suppress

from conform.system.files import open_for_reading
from conform.system.paths import scandir

TEMPORARY = ".conform-write-"
"""The start of every name that the writer uses for a while."""
_LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})


def is_litter(name: str) -> bool:
    """Whether a file manager, or a write that was killed, left this behind."""
    return name in _LITTER or name.startswith(("._", TEMPORARY))


def is_inside(path: str, folder: str) -> bool:
    """Whether a path is a folder or lies below it. The caller resolves any links first."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def upward(path: str) -> Iterator[str]:
    """An absolute path, then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def walk(folder: str, apart: Container[str] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below a folder with its relative path, parents first.

    It follows no link, and enters no folder that is in `apart`.
    """
    pending = [(folder, "")]
    while pending:
        path, prefix = pending.pop()
        with suppress(OSError):
            for item in sorted(scandir(path), key=lambda item: item.name):
                yield prefix + item.name, item
                if item.is_dir(follow_symlinks=False) and item.path not in apart:
                    pending.append((item.path, f"{prefix}{item.name}/"))


def fingerprint(path: str) -> str:
    """A text that changes when a path's kind, mode, target or bytes do."""
    import hashlib

    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return f"link {os.readlink(path)}"
        if not stat.S_ISREG(mode):
            return "folder" if stat.S_ISDIR(mode) else "special"
        total, descriptor = hashlib.sha256(), open_for_reading(path)
        try:
            while chunk := os.read(descriptor, 1 << 16):
                total.update(chunk)
        finally:
            os.close(descriptor)
        return f"{mode:o} {total.hexdigest()}"
    except OSError as error:
        return f"unreadable {error.errno}"


def portable(hashed: str) -> str:
    """A fingerprint with only the execute bit of its mode. The rest follows a machine's umask."""
    mode, _, rest = hashed.partition(" ")
    return f"{bool(int(mode, 8) & stat.S_IXUSR)} {rest}" if mode.isdigit() else hashed


def differences(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})


def digest(*parts: object) -> str:
    """A hash of plain values: text, bytes, numbers, and lists or tuples of them."""
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()
