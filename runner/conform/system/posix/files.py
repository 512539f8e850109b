"""Files, with modes and links."""

import os
import stat
from contextlib import suppress
from os import scandir

_CHUNK = 1 << 20
EXECUTE_BIT = stat.S_IXUSR
SEES_EVERY_EDIT = True
"""Whether a file has a time that every write moves and that no program can set back."""
make_link = os.symlink


def changed_at(status: os.stat_result) -> int:
    return status.st_ctime_ns


def write_new_file(path: str, data: bytes, mode: int) -> None:
    """It fails if the name is taken, as one that differs only in case may be."""
    with open(path, "xb") as file:
        file.write(data)
        os.fchmod(file.fileno(), mode)


def give_owner_of(old: os.stat_result, path: str) -> None:
    """Only root may give a file away. Other users can still keep its group."""
    with suppress(OSError):
        os.chown(path, -1, old.st_gid)
        os.chown(path, old.st_uid, -1)


def open_for_reading(path: str) -> int:
    """A descriptor. The call returns even if a named pipe lies at the path."""
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def copy_file(source: str, target: str, added: int) -> None:
    """Copy a file and its mode, with bits `added`, in half the system calls of `shutil.copy`."""
    reader = os.open(source, os.O_RDONLY)
    try:
        status = os.fstat(reader)
        mode, left = status.st_mode & 0o777 | added, status.st_size
        writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            while left > 0 and (
                chunk := os.pread(reader, min(left, _CHUNK), status.st_size - left)
            ):
                left -= os.write(writer, chunk)
            # A worker's umask is 022, which has taken these bits away.
            if mode & 0o022:
                os.fchmod(writer, mode)
        finally:
            os.close(writer)
    finally:
        os.close(reader)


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
            # Move a very deep folder to the top, so that no path outgrows the system's limit.
            if len(deeper) > 700:
                os.chmod(deeper, 0o700)
                inner[index] = f"{folder}/{os.urandom(8).hex()}"
                os.rename(deeper, inner[index])
        pending += inner


def _remove_files(folder: str) -> list[str]:
    """Remove what is not a folder, and return the paths of the folders."""
    inner = []
    for item in list(scandir(folder)):
        if item.is_dir(follow_symlinks=False):
            inner.append(item.path)
        else:
            os.unlink(item.path)
    if inner and not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(folder)
    return inner


def replace_file(new: str, path: str, *, durable: bool) -> None:
    os.replace(new, path)
    if durable:
        descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_plain_folder(path: str) -> bool:
    """Whether a path is a folder, and no link, with the mode that a worker gives a new one."""
    return os.lstat(path).st_mode == stat.S_IFDIR | 0o755
