"""Short, printable excerpts of texts of any size: diffs, and the end of some output."""

import io
import re
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from conform.common.changes import Change, changes, common_start
from conform.common.text import clip, decode, plain, visible
from conform.model.findings import Detail, Line, Output

MOST_LINES, WIDTH = 40, 160
_CONTEXT = 2
_LONG_LINE = 400
_PIECE = re.compile(rb".{0,150}?[ ,;]|.{150}[\x80-\xbf]{0,3}")
_MARKS = {"same": " ", "old": "-", "new": "+"}


def lines_of(detail: Detail) -> list[Line]:
    """A finding's detail as printable lines."""
    lines: list[Line] = []
    for part in detail:
        lines += quoted(part.data, part.lines) if isinstance(part, Output) else [part]
    return [Line(each.kind, visible(each.text)) for each in lines]


def as_text(detail: Detail) -> list[str]:
    """A finding's detail in the style of a unified diff."""
    return [
        f"@@ {each.text} @@" if each.kind == "heading" else _MARKS.get(each.kind, "") + each.text
        for each in lines_of(detail)
    ]


def quoted(data: bytes, most: int = 20) -> tuple[Line, ...]:
    """The last lines of some output."""
    found = plain(data[-most * 1000 :]).removesuffix("\n").split("\n")
    skipped = [Line("note", "…")] if len(found) > most else []
    return (*skipped, *(Line("same", clip(line.expandtabs(), 400)) for line in found[-most:]))


def diff(
    old: bytes, new: bytes, most: int = MOST_LINES, width: int = WIDTH, first_line: int = 1
) -> tuple[Line, ...]:
    """About `most` lines that show the first changes, with some context. Empty if there is none."""
    shown: list[Line] = []
    shown_to = -1
    for change in changes(old, new):
        if len(shown) >= most:
            shown.append(Line("note", "… and further differences"))
            break
        gap = old[max(shown_to, 0, change.offset - 20 * width) : change.offset]
        before = io.BytesIO(gap).readlines()
        if shown_to < 0 or len(before) > 2 * _CONTEXT or change.offset - len(gap) > shown_to:
            shown += _context_after(old, shown_to, width) if shown else []
            before = before[-_CONTEXT:]
            shown.append(Line("heading", f"line {first_line - 1 + change.line - len(before)}"))
        shown += [diff_line("same", line, width) for line in before]
        shown += _changed_lines(change, max(most // 2, 1), width)
        shown_to = change.offset + sum(map(len, change.removed))
    else:
        shown += _context_after(old, shown_to, width) if shown else []
    return tuple(shown)


def whole_diff(old: bytes, new: bytes, first_line: int = 1) -> tuple[Line, ...]:
    """Every change, uncut. Of a long line, only unchanged stretches are left out."""
    long = re.compile(rb"^[^\n]{%d,}" % _LONG_LINE, re.MULTILINE)
    if not (long.search(old) or long.search(new)):
        return diff(old, new, sys.maxsize, _LONG_LINE, first_line)
    # Pieces end where their text says, so that one insertion does not move every later break.
    old, new = (
        long.sub(lambda line: _PIECE.sub(rb"\g<0>\\\n", line[0]), each) for each in (old, new)
    )
    note = Line("note", "long lines are broken at each \\, and line numbers count the pieces")
    return (note, *diff(old, new, sys.maxsize, _LONG_LINE, first_line))


def _context_after(old: bytes, offset: int, width: int) -> list[Line]:
    lines = io.BytesIO(old)
    lines.seek(offset)
    return [diff_line("same", line, width) for line in islice(lines, _CONTEXT)]


def _changed_lines(change: Change, most: int, width: int) -> Iterator[Line]:
    sides: dict[Literal["old", "new"], tuple[list[bytes], list[bytes]]] = {
        "old": (change.removed, change.added),
        "new": (change.added, change.removed),
    }
    for kind, (lines, others) in sides.items():
        for index, line in enumerate(lines[:most]):
            partner = others[index] if index < len(others) and len(line) > width else b""
            yield diff_line(kind, line, width, common_start(line, partner))
        if len(lines) > most:
            yield Line("note", f"… and more lines {'missing' if kind == 'old' else 'added'}")


def diff_line(
    kind: Literal["same", "old", "new"], line: bytes, width: int = WIDTH, column: int = 0
) -> Line:
    """One line, with trailing spaces made visible. A long one is cut around `column`."""
    body = line.removesuffix(b"\n")
    start = max(0, column - width // 2) if len(body) > width else 0
    text = visible(decode(body[start : start + width]))
    if start:
        text = "…" + text
    if len(body) > start + width:
        text += "…"
    if kind != "same":
        bare = text.rstrip(" ")
        text = bare + "·" * (len(text) - len(bare))
        text += "" if line.endswith(b"\n") else "  (no newline at the end)"
    return Line(kind, text)
