"""File operations that depend on the system's modes, links and guarantees."""

import os
import stat
import sys
from contextlib import suppress

if sys.platform == "win32":
    from conform.system.windows.files import (
        EXECUTE_BIT,
        SEES_EVERY_EDIT,
        changed_at,
        copy_file,
        give_owner_of,
        is_plain_folder,
        make_link,
        open_for_reading,
        remove_tree,
        replace_file,
        write_new_file,
    )
else:
    from conform.system.posix.files import (
        EXECUTE_BIT,
        SEES_EVERY_EDIT,
        changed_at,
        copy_file,
        give_owner_of,
        is_plain_folder,
        make_link,
        open_for_reading,
        remove_tree,
        replace_file,
        write_new_file,
    )

__all__ = [
    "EXECUTE_BIT",
    "SEES_EVERY_EDIT",
    "changed_at",
    "copy_file",
    "discard_tree",
    "give_owner_of",
    "is_own_output",
    "is_plain_folder",
    "is_spelt_so",
    "make_link",
    "open_for_reading",
    "remove_file",
    "remove_tree",
    "replace_file",
    "write_atomically",
    "write_new_file",
]


def discard_tree(folder: str) -> None:
    """Remove what is no longer needed. A file that another program keeps from us may stay."""
    with suppress(PermissionError):
        remove_tree(folder)


def remove_file(path: str) -> None:
    if sys.platform == "win32" and not os.path.islink(path):
        os.chmod(path, stat.S_IWRITE)
    os.unlink(path)


def is_spelt_so(path: str, name: str) -> bool:
    """Whether `name`, the end of a path, has the case that it has on disk.

    Windows and macOS open a file by a name in any case.
    """
    if sys.platform == "linux":
        return True
    for part in reversed(name.split("/")):
        path = os.path.dirname(path)
        with suppress(OSError):
            if part not in ("", ".", "..", *os.listdir(path)):
                return False
    return True


def write_atomically(path: str, data: bytes, temporary: str, *, durable: bool = True) -> None:
    """Leave one of conform's own files wholly old or wholly new. The writer has a user's files."""
    try:
        with open(temporary, "wb") as file:
            file.write(data)
            file.flush()
            with suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            if durable:
                os.fsync(file.fileno())
        replace_file(temporary, path, durable=durable)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def is_own_output(path: str) -> bool:
    """Whether this process's stdout or stderr goes to a file."""
    with suppress(OSError):
        return any(os.path.samestat(os.stat(path), os.fstat(stream)) for stream in (1, 2))
    return False
