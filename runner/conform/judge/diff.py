"""Bounded diffs that show what the eye cannot."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from conform.common.text import decode, visible

_WINDOW = 200
"""difflib is quadratic at best, so it only ever sees this many lines a side."""
_CONTEXT, _WIDTH = 2, 160
LINES = 40


class Change(NamedTuple):
    line: int
    offset: int
    removed: list[bytes]
    added: list[bytes]


def changes(old: bytes, new: bytes) -> Iterator[Change]:
    """Lazily, so that a caller that shows ten changes pays for ten."""
    from difflib import SequenceMatcher

    left, right, line = io.BytesIO(old), io.BytesIO(new), 1
    while True:
        while (ours := left.readline()) == (theirs := right.readline()):
            if not ours:
                return
            line += 1
        offset, other = left.seek(-len(ours), io.SEEK_CUR), right.seek(-len(theirs), io.SEEK_CUR)
        a, b = list(islice(left, _WINDOW)), list(islice(right, _WINDOW))
        steps = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
        # A change at the window's edge may be only the edge.
        if len(steps) > 1 and steps[-1][0] != "equal":
            steps.pop()
        for tag, a_start, a_end, b_start, b_end in steps:
            if tag != "equal":
                yield Change(line, offset, a[a_start:a_end], b[b_start:b_end])
            line += a_end - a_start
            offset += sum(map(len, a[a_start:a_end]))
            other += sum(map(len, b[b_start:b_end]))
        left.seek(offset)
        right.seek(other)


def first_changed_line(old: bytes, new: bytes) -> int:
    change = next(changes(old, new), None)
    return change.line if change else 1


def diff(old: bytes, new: bytes, most: int = LINES, width: int = _WIDTH) -> str:
    """Lines start with `-` (golden), `+` (actual), a space, `@@` or `…`."""
    shown: list[str] = []
    shown_to = -1
    for change in changes(old, new):
        if len(shown) >= most:
            shown.append("… and further differences")
            break
        gap = old[max(shown_to, 0, change.offset - 20 * width) : change.offset]
        before = io.BytesIO(gap).readlines()
        if shown_to < 0 or len(before) > 2 * _CONTEXT or change.offset - len(gap) > shown_to:
            shown += _after(old, shown_to, width) if shown else []
            before = before[-_CONTEXT:]
            shown.append(f"@@ line {change.line - len(before)} @@")
        shown += [show(" ", line, width) for line in before]
        shown += _changed_lines(change, max(most // 2, 1), width)
        shown_to = change.offset + sum(map(len, change.removed))
    else:
        shown += _after(old, shown_to, width) if shown else []
    return "\n".join(shown)


def _after(old: bytes, offset: int, width: int) -> list[str]:
    lines = io.BytesIO(old)
    lines.seek(offset)
    return [show(" ", line, width) for line in islice(lines, _CONTEXT)]


def _changed_lines(change: Change, most: int, width: int) -> Iterator[str]:
    for mark, lines, others in (
        ("-", change.removed, change.added),
        ("+", change.added, change.removed),
    ):
        for index, line in enumerate(lines[:most]):
            partner = others[index] if index < len(others) and len(line) > width else b""
            yield show(mark, line, width, common_start(line, partner))
        if len(lines) > most:
            yield f"… and more lines {'missing' if mark == '-' else 'added'}"


def common_start(left: bytes, right: bytes) -> int:
    """How many leading bytes two texts share."""
    pairs = enumerate(zip(left, right, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(left), len(right)))


def show(mark: str, line: bytes, width: int = _WIDTH, column: int = 0) -> str:
    """A long line is cut around the column where it differs."""
    body = line.removesuffix(b"\n")
    start = max(0, column - width // 2) if len(body) > width else 0
    text = visible(decode(body[start : start + width]))
    text = "…" * bool(start) + text + "…" * (len(body) > start + width)
    if mark != " ":
        bare = text.rstrip(" ")
        text = bare + "·" * (len(text) - len(bare))
        text += "" if line.endswith(b"\n") else "  (no newline at the end)"
    return mark + text
