"""Files on a system with no modes, where one that is open can be neither removed nor replaced."""

import errno
import os
import shutil
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from conform.system.names import why_not_on_windows

EXECUTE_BIT = 0
SEES_EVERY_EDIT = False
_PATIENCE = 3
"""Seconds to wait for a file that an editor or a virus scanner has open."""


def changed_at(status: os.stat_result) -> int:
    return status.st_mtime_ns


def give_owner_of(old: os.stat_result, path: str) -> None:
    """Here a file takes its permissions from its folder."""


def open_for_reading(path: str) -> int:
    return os.open(path, os.O_RDONLY | os.O_BINARY)


def copy_file(source: str, target: str, added: int) -> None:
    """A copy has no mode here, so no bits need be `added` to it."""
    shutil.copyfile(source, target)


def write_new_file(path: str, data: bytes, mode: int) -> None:
    # Windows would quietly write to a device, a hidden stream or another name.
    if problem := why_not_on_windows(os.path.basename(path)):
        raise OSError(errno.EINVAL, f"Windows cannot hold this name, since {problem}", path)
    with open(path, "xb") as file:
        file.write(data)


def make_link(target: str, path: str) -> None:
    is_folder = os.path.isdir(os.path.join(os.path.dirname(path), target))
    os.symlink(os.path.normpath(target), path, is_folder)
    if not os.path.islink(path):
        raise OSError(errno.ENOSYS, "this system makes no links", path)


def _patiently(action: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            action()
            return
        time.sleep(0.05)
    action()


def replace_file(new: str, path: str, *, durable: bool) -> None:
    with suppress(FileNotFoundError):
        os.chmod(path, stat.S_IWRITE)
    try:
        _patiently(partial(os.replace, new, path))
    except PermissionError as error:
        reason = "cannot replace a file that another program may have open"
        raise PermissionError(error.errno, reason, path) from None


def remove_tree(folder: str) -> None:
    # This form of a path has no limit on its length.
    whole = os.path.abspath(folder)
    whole = whole if whole.startswith("\\\\") else f"\\\\?\\{whole}"

    def remove() -> None:
        if os.path.lexists(whole) and os.lstat(whole).st_reparse_tag:
            os.rmdir(whole)
        shutil.rmtree(whole, onerror=_unprotect)
        if os.path.lexists(whole):
            raise PermissionError(
                errno.EACCES, "another program has a file open in this folder", folder
            )

    _patiently(remove)


def _unprotect(function: Callable[..., object], path: str, _: object) -> None:
    """A read-only file cannot be removed, and git makes many."""
    if function in (os.unlink, os.rmdir):
        with suppress(OSError):
            os.chmod(path, stat.S_IWRITE)
            function(path)


def is_plain_folder(path: str) -> bool:
    """Never, so that none is used twice: a junction or an open file could survive in it."""
    return False
