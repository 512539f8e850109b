"""Short, printable excerpts of texts of any size: diffs, and the end of some output."""

import io
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from conform.common.changes import Change, changes, common_start
from conform.common.pairing import paired_lines
from conform.common.text import clip, decode, escaped, plain, visible
from conform.common.words import LONGEST_LINE, around_changes
from conform.model.findings import Detail, Line, Output

MOST_LINES, WIDTH = 40, 160
MOST_IN_WHOLE, _WIDTH_IN_WHOLE = 4000, 2000
"""The page has so many lines of a diff, and so much of each. The review of a bless has all."""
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


def short_and_long_diff(old: bytes, new: bytes) -> list[tuple[Line, ...]]:
    """As much as the console shows, and as much as the page has."""
    short = diff(old, new)
    is_cut = any("…" in line.text for line in short)
    return [short, diff(old, new, MOST_IN_WHOLE, _WIDTH_IN_WHOLE) if is_cut else short]


def whole_if_cut(detail: Detail, whole: Detail) -> Detail:
    return () if whole == detail else whole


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
    removed, added = _near_the_change(change.removed[:most], change.added[:most])
    old = [diff_line("old", line, width) for line in removed]
    new = [diff_line("new", line, width) for line in added]
    was, now = ([decode(line.removesuffix(b"\n")) for line in lines] for lines in (removed, added))
    remarks = []
    for ours, theirs in paired_lines(was, now):
        if ours is None or theirs is None:
            continue
        if max(len(removed[ours]), len(added[theirs])) > width + 1:
            texts = around_changes(was[ours], now[theirs], width)
            old[ours], new[theirs] = (
                _spelt("old", texts[0], removed[ours]),
                _spelt("new", texts[1], added[theirs]),
            )
        if _look_alike(old[ours].text, new[theirs].text) and removed[ours] != added[theirs]:
            remarks.append(_first_other_bytes(removed[ours], added[theirs]))
    for shown, lines, what in ((old, change.removed, "missing"), (new, change.added, "added")):
        yield from shown
        if len(lines) > most:
            yield Line("note", f"… and more lines {what}")
    yield from remarks[:1]


def _near_the_change(
    removed: Sequence[bytes], added: Sequence[bytes]
) -> tuple[list[bytes], list[bytes]]:
    """Of a huge line, only its start and the stretch where it first differs are read."""
    sides = list(removed), list(added)
    for lines, others, shown in zip((removed, added), (added, removed), sides, strict=True):
        for index, line in enumerate(lines):
            if len(line) > LONGEST_LINE:
                start = common_start(line, others[index]) if index < len(others) else 0
                start, end = max(start - 1000, 0), b"\n" if line.endswith(b"\n") else b""
                part = line[start : start + 2 * _WIDTH_IN_WHOLE].removesuffix(b"\n")
                shown[index] = (line[:100] + "…".encode() if start else b"") + part + end
    return sides


def _look_alike(old: str, new: str) -> bool:
    """So do two lines in which a letter of another script stands for a Latin one."""
    if old.isascii() and new.isascii():
        return old == new
    if "".join(map(_in_ascii, old)) == "".join(map(_in_ascii, new)):
        return True
    old, new = (unicodedata.normalize("NFKC", text) for text in (old, new))
    others = [(a, b) for a, b in zip(old, new, strict=False) if a != b]
    is_twin = all(a.isalpha() and b.isalpha() and a.isascii() != b.isascii() for a, b in others)
    return len(old) == len(new) and len(others) <= 1 and is_twin


def _in_ascii(character: str) -> str:
    return character if character.isascii() else escaped(character)


def _first_other_bytes(old: bytes, new: bytes) -> Line:
    start = common_start(old, new)
    was, now = (line[start : start + 4].hex(" ") or "nothing" for line in (old, new))
    return Line("note", f"they may look alike, but differ from byte {start + 1}: {was}, and {now}")


def diff_line(kind: Literal["same", "old", "new"], line: bytes, width: int = WIDTH) -> Line:
    """The start of one line."""
    body = line.removesuffix(b"\n")
    return _spelt(kind, clip(decode(body[: 4 * width + 4]), width), line)


def _spelt(kind: Literal["same", "old", "new"], part: str, line: bytes) -> Line:
    """A changed line shows its trailing spaces, and the lack of a newline."""
    text = visible(part)
    if kind != "same":
        bare = text.rstrip(" ")
        text = bare + "·" * (len(text) - len(bare))
        text += "" if line.endswith(b"\n") else "  (no newline at the end)"
    return Line(kind, text)
