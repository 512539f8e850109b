"""Writing what was reviewed. At any moment each golden is wholly old or wholly new."""

import fcntl
import hashlib
import os
from contextlib import suppress
from typing import Any

import tomli_w

from conform.bless.propose import Changes
from conform.bless.record import Edit, read_if_there
from conform.common.files import write_atomically
from conform.common.signals import uninterrupted
from conform.corpus.goldens import RECORD, blessing_of, read_record
from conform.findings import fault
from conform.schema.files import Blessing

_HEADER = "# Written by `conform run --bless`. A golden whose hash is not here is pinned.\n\n"


def write_changes(root: str, changes: Changes, reason: str) -> None:
    """All of it or, if any golden is no longer the one that was reviewed, none."""
    lock = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for entry, edits in changes.items():
            for edit in edits:
                path = f"corpus/{entry}/{edit.name}"
                if read_if_there(f"{root}/{path}") != edit.old:
                    raise fault("stale-review", f"{path} changed during the review", path)
        for entry, edits in changes.items():
            with uninterrupted():
                _write_entry(root, f"corpus/{entry}", edits, reason)
    finally:
        os.close(lock)


def _write_entry(root: str, entry: str, edits: tuple[Edit, ...], reason: str) -> None:
    """The record names both versions first, so that neither can ever pass for pinned."""
    folder, record = f"{root}/{entry}", read_record(root, entry)
    during, after = dict(record), dict(record)
    for edit in edits:
        key = edit.name.removeprefix("golden/")
        if edit.new is None:
            after.pop(key, None)
            continue
        old = blessing_of(folder, edit.name, record)
        after[key] = Blessing(hashlib.sha256(edit.new).hexdigest(), reason)
        during[key] = Blessing(after[key].sha256, reason, old and Blessing(old.sha256, old.reason))
    _write_record(folder, during)
    for edit in edits:
        if edit.new is not None:
            _write(folder, edit.name, edit.new)
    for edit in edits:
        if edit.new is None:
            os.unlink(f"{folder}/{edit.name}")
            with suppress(OSError):
                os.removedirs(os.path.dirname(f"{folder}/{edit.name}"))
    if after != during:
        _write_record(folder, after)


def _write_record(folder: str, record: dict[str, Blessing]) -> None:
    def table(each: Blessing) -> dict[str, Any]:
        earlier = {"replaces": table(each.replaces)} if each.replaces else {}
        return {"sha256": each.sha256, "reason": each.reason, **earlier}

    if record:
        text = tomli_w.dumps({"files": {name: table(record[name]) for name in sorted(record)}})
        _write(folder, f"golden/{RECORD}", (_HEADER + text).encode())
    else:
        with suppress(FileNotFoundError):
            os.unlink(f"{folder}/golden/{RECORD}")


def _write(folder: str, name: str, data: bytes) -> None:
    """A dotfile in golden/ is neither a golden nor part of the package, should one be left."""
    parent = os.path.dirname(f"{folder}/{name}")
    os.makedirs(parent, exist_ok=True)
    write_atomically(f"{folder}/{name}", data, f"{folder}/golden/.blessing")
    directory = os.open(parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)
