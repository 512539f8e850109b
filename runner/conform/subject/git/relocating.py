"""Making a patch's changes wherever its own lines are now, where a merge finds a conflict.

Git calls it one if a line beside them has changed, or if they were indented or moved. A change is
made only where its own lines stood once and still do.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from conform.common.text import clip, decode

Lines = list[bytes]
_CONTEXT = 3
_LEAST_TO_MOVE = 20
"""Fewer bytes than this could stand in another file by chance."""


class Change(NamedTuple):
    path: str
    before: Lines
    removed: Lines
    added: Lines
    after: Lines
    old: Lines
    """The whole file that it was made for."""


def changes_between(path: str, old: bytes, new: bytes) -> Iterator[Change]:
    was, now = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for kind, start, end, first, last in SequenceMatcher(None, was, now, False).get_opcodes():
        if kind != "equal":
            before, after = was[max(start - _CONTEXT, 0) : start], was[end : end + _CONTEXT]
            yield Change(path, before, was[start:end], now[first:last], after, was)


def relocated(changes: Sequence[Change], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that change. Raises ValueError with the first change that has no one place."""
    texts = {path: data.splitlines(keepends=True) for path, data in files.items()}
    places = sorted(((*_place(change, texts), change) for change in changes), reverse=True)
    ends: dict[str, int] = {}
    for path, start, indents, change in places:
        end = start + len(change.removed)
        if end > ends.get(path, end):
            raise ValueError(f"two of its changes now overlap in {path}")
        texts[path][start:end] = [_indented(line, *indents) for line in change.added]
        ends[path] = start
    return {path: b"".join(texts[path]) for path in ends}


def _place(change: Change, texts: Mapping[str, Lines]) -> tuple[str, int, tuple[bytes, bytes]]:
    """The file, the first line, and the old and the new indent. The most context is tried first."""
    suffix = posixpath.splitext(change.path)[1]
    others = [path for path in texts if path != change.path and path.endswith(suffix)]
    sizes = [(b, a) for b in range(_CONTEXT + 1) for a in range(_CONTEXT + 1)]
    for paths in ([change.path], others):
        for size_before, size_after in sorted(sizes, key=sum, reverse=True):
            before = change.before[len(change.before) - size_before :] if size_before else []
            wanted = [*before, *change.removed, *change.after[:size_after]]
            size = sum(len(line.strip()) for line in wanted)
            # A bare bracket says too little, and so does one neighbour of lines to add elsewhere.
            if size < (_LEAST_TO_MOVE if paths is others or not change.removed else 4):
                continue
            found = [(path, at) for path in paths for at in _starts(wanted, texts.get(path, []))]
            if len(found) > 1:
                others.clear()
            elif found and len(list(_starts(wanted, change.old))) == 1:
                path, at = found[0]
                first = next(index for index, line in enumerate(wanted) if line.strip())
                indents = _indent(wanted[first]), _indent(texts[path][at + first])
                return path, at + len(before), indents
    raise ValueError(_why_no_place(change, texts))


def _why_no_place(change: Change, texts: Mapping[str, Lines]) -> str:
    lines = change.removed or [*change.before, *change.after]
    today = {line.strip() for line in texts.get(change.path, [])}
    gone = next((line for line in lines if line.strip() not in today), None)
    if gone is None:
        return f"its lines are no longer together, and in one place, in {change.path}"
    return f"{change.path} no longer has `{clip(decode(gone.strip()), 80)}`"


def _starts(wanted: Lines, lines: Lines) -> Iterator[int]:
    bare = [line.strip() for line in wanted]
    for at, line in enumerate(lines):
        if line.strip() == bare[0] and [one.strip() for one in lines[at : at + len(bare)]] == bare:
            yield at


def _indent(line: bytes) -> bytes:
    return re.split(rb"[^ \t]", line, maxsplit=1)[0]


def _indented(line: bytes, old: bytes, new: bytes) -> bytes:
    if not line.strip() or old == new:
        return line
    if new.startswith(old):
        return new.removeprefix(old) + line
    if old.startswith(new):
        return line.removeprefix(old.removeprefix(new))
    return new + line.removeprefix(old)
