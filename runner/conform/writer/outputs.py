"""Reports and artefacts. Each is one file that replaces an earlier run's, whatever that held."""

import errno
import os
from collections.abc import Iterable
from contextlib import suppress
from zlib import crc32

from conform.common.files import TEMPORARY
from conform.system.files import is_own_output, replace_file
from conform.system.paths import realpath
from conform.writer.staging import discard, stage_file, temporary_in


def write_output(path: str, chunks: Iterable[bytes]) -> None:
    """Leave a plain file wholly old or wholly new."""
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    temporary = temporary_in(folder, _prefix(name))
    try:
        stage_file(temporary, chunks, replaces=path, durable=False)
        replace_file(temporary, path, durable=False)
    finally:
        with suppress(OSError):
            discard(temporary)


def clear_report(path: str) -> None:
    """Empty an earlier report, and remove what a killed write of it has left."""
    folder, name = os.path.split(realpath(path))
    if _is_stream(path):
        return
    os.makedirs(folder, exist_ok=True)
    with suppress(OSError):
        for other in os.listdir(folder):
            if other.startswith(_prefix(name)):
                discard(f"{folder}/{other}")
    if not os.path.exists(path):
        return
    try:
        write_report(path, b"")
    except OSError:
        # Even on a full disk, an earlier green report must not stay.
        os.truncate(path, 0)


def write_report(path: str, data: bytes) -> None:
    """The path may be a device or a pipe, or `-` for standard output."""
    if not _is_stream(path):
        try:
            write_output(realpath(path), [data])
            return
        except OSError as error:
            # A file that is mounted, or lies in a locked folder, can be written only in place.
            if error.errno not in (errno.EBUSY, errno.EACCES, errno.EPERM, errno.EROFS):
                raise
    with open(os.dup(1) if path == "-" else path, "wb") as file:
        file.write(data)


def _is_stream(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path)) or is_own_output(path)


def _prefix(name: str) -> str:
    """The start of the temporary names of one file."""
    return f"{TEMPORARY}{crc32(os.fsencode(name)):08x}-"
