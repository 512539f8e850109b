"""Hashes of many files that are alike on every machine. They are sums, so order does not count."""

import os
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial

from conform.common.files import digest, fingerprint, portable
from conform.model.findings import fault
from conform.subject.files import every_file, is_noise
from conform.system.environment import processor_count
from conform.system.paths import realpath, relpath
from conform.system.workers import Pool

_SHARE = 500
"""A worker hashes this many of a folder's names at a time."""


def hash_of_files(paths: Iterable[str], base: str) -> str:
    """Of each file's name from `base`, and the bytes and the execute bit of what it leads to."""
    return digest(_sum(paths, base))


def hash_of_folder(folder: str) -> str:
    """The same for all that is in a folder. A large one is shared out among the processors."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    if len(names) <= _SHARE:
        return hash_of_files(every_file(folder), folder)
    shares = deque(names[start : start + _SHARE] for start in range(0, len(names), _SHARE))
    work, total = partial(_sum_below, folder), 0
    with Pool(work, processor_count(), deny_network=False, send_ahead=False) as pool:
        for _, part in pool.answers(shares):
            if part is None:
                raise fault("io-error", f"a process that read {folder} was killed")
            total += part
    return digest(total)


def _sum_below(folder: str, names: Sequence[str]) -> int:
    files: list[str] = []
    for path in (f"{folder}/{name}" for name in names):
        files += [path] if os.path.islink(path) else every_file(path)
    return _sum(files, folder)


def _sum(paths: Iterable[str], base: str) -> int:
    total, prefix = 0, f"{base}/"
    for path in paths:
        name = path[len(prefix) :] if path.startswith(prefix) else relpath(path, base)
        if not is_noise(name):
            hashed = fingerprint(path)
            hashed = fingerprint(realpath(path)) if hashed.startswith("link") else hashed
            total += int(digest(name, portable(hashed)), 16)
    return total
