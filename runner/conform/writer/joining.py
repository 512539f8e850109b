"""Joining the changes that several entries make to one file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conform.common.changes import changes
from conform.common.content import Content
from conform.model.edits import FileChange


class ConflictError(Exception):
    """Two changes give the same lines different text."""


class _Hunk(NamedTuple):
    start: int
    end: int
    new: bytes


def by_path(changes: Iterable[FileChange]) -> dict[str, list[FileChange]]:
    grouped: dict[str, list[FileChange]] = {}
    for change in changes:
        grouped.setdefault(change.path, []).append(change)
    return grouped


def join(parts: Sequence[FileChange]) -> FileChange:
    """One change of a whole file that makes all of these. Every other byte stays as it is."""
    first = parts[0]
    versions = {(part.old, part.new, part.mode, part.part): part for part in parts}
    if len(versions) == 1 and first.part is None:
        return first
    old = Content.of_file(first.path).read() if first.part else first.old
    if old is None or len({part.mode for part in parts}) > 1:
        raise ConflictError(first.path)
    hunks = dict.fromkeys(hunk for part in versions.values() for hunk in _hunks(part, old))
    pieces, done = [], 0
    for hunk in sorted(hunks, key=lambda hunk: (hunk.start, hunk.end)):
        if hunk.start < done:
            raise ConflictError(first.path)
        pieces += [old[done : hunk.start], hunk.new]
        done = hunk.end
    return replace(first, old=old, new=b"".join([*pieces, old[done:]]), part=None, edits=())


def _hunks(change: FileChange, whole: bytes) -> Iterator[_Hunk]:
    """Lines that change one for one are each a hunk, so that a neighbour's edit is no conflict."""
    offset = change.part.offset if change.part else 0
    if change.old is None or change.new is None or not whole.startswith(change.old, offset):
        raise ConflictError(change.path)
    for run in changes(change.old, change.new):
        start = offset + run.offset
        if len(run.removed) == len(run.added):
            pairs = list(zip(run.removed, run.added, strict=True))
        else:
            pairs = [(b"".join(run.removed), b"".join(run.added))]
        for old, new in pairs:
            yield _Hunk(start, start + len(old), new)
            start += len(old)
