"""Asking git what it ignores, so that no write moves a secret to where git would take it."""

import os
from collections.abc import Collection

from conform.subject.git.commands import WITH_MAGIC, top_of, try_git

_MOST_AT_ONCE = 200


def git_ignored(paths: Collection[str]) -> list[str]:
    """Those of these real paths that git ignores, or would if they existed."""
    by_top: dict[str, list[str]] = {}
    for path in paths:
        if top := top_of(os.path.dirname(path)):
            by_top.setdefault(top, []).append(path)
    found = []
    for top, inside in by_top.items():
        for start in range(0, len(inside), _MOST_AT_ONCE):
            batch = inside[start : start + _MOST_AT_ONCE]
            # Git quotes an odd name in its answer, so such a name is asked about again, alone.
            if answer := os.fsdecode(_check(top, batch)).splitlines():
                is_quoted = any(line.startswith('"') for line in answer)
                found += [path for path in batch if _check(top, [path])] if is_quoted else answer
    return found


def _check(top: str, paths: Collection[str]) -> bytes:
    command = ("-c", "core.quotePath=false", "check-ignore", "--", *paths)
    return try_git(top, *command, **WITH_MAGIC).stdout
