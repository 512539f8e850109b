"""File operations that several parts need."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress

_LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})


def is_litter(name: str) -> bool:
    """Whether a file manager left this behind."""
    return name in _LITTER or name.startswith("._")


def is_inside(path: str, folder: str) -> bool:
    """For absolute paths, with links already resolved."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def walk(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below a folder with its relative path, parents first, following no link."""
    pending = [(folder, "")]
    while pending:
        path, prefix = pending.pop()
        with suppress(OSError):
            for item in sorted(os.scandir(path), key=lambda item: item.name):
                yield prefix + item.name, item
                if item.is_dir(follow_symlinks=False):
                    pending.append((item.path, f"{prefix}{item.name}/"))


def fingerprint(path: str) -> str:
    """Changes when a path's kind, mode, target or bytes do."""
    import hashlib

    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return f"link {os.readlink(path)}"
        if not stat.S_ISREG(mode):
            return "folder" if stat.S_ISDIR(mode) else "special"
        with open(path, "rb") as file:
            return f"{mode:o} {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError as error:
        return f"unreadable {error.errno}"


def snapshot(folder: str) -> dict[str, str]:
    return {name: fingerprint(item.path) for name, item in walk(folder)}


def differences(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})


def digest(*parts: object) -> str:
    """A hash of plain values: text, bytes, numbers, and lists or tuples of them."""
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def remove_tree(folder: str) -> None:
    """Remove a folder however deep or locked it is, following no link."""
    if os.path.islink(folder):
        os.unlink(folder)
    pending = [folder]
    while pending:
        path = pending[-1]
        try:
            inner = _remove_files(path)
        except FileNotFoundError:
            pending.pop()
            continue
        except PermissionError:
            os.chmod(path, 0o700)
            inner = _remove_files(path)
        if not inner:
            os.rmdir(pending.pop())
        for index, deeper in enumerate(inner):
            # Hoisted to the top, a chain of folders never outgrows the longest allowed path.
            if len(deeper) > 700:
                os.chmod(deeper, 0o700)
                inner[index] = f"{folder}/{os.urandom(8).hex()}"
                os.rename(deeper, inner[index])
        pending += inner


def _remove_files(folder: str) -> list[str]:
    inner = []
    for item in list(os.scandir(folder)):
        if item.is_dir(follow_symlinks=False):
            inner.append(item.path)
        else:
            os.unlink(item.path)
    if inner and not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(folder)
    return inner


def write_atomically(path: str, data: bytes, temporary: str, *, durable: bool = True) -> None:
    """Leave `path` wholly old or wholly new, whenever the process dies or the disk fills."""
    try:
        with open(temporary, "wb") as file:
            file.write(data)
            file.flush()
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(path).st_mode))
            if durable:
                os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
