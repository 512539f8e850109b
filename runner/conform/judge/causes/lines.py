"""The differences between two texts, line by line."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from conform.common.changes import changes
from conform.common.pairing import paired_lines
from conform.common.text import decode
from conform.common.words import LONGEST_LINE
from conform.judge.causes.sources import SourceLines
from conform.judge.causes.wording import changed_line, is_diagnostic, lone_line
from conform.model.causes import Cause, Difference

MOST_LINES = 50_000
"""Past so many changed lines in one output, the rest is a cause that no other output shares."""
_LEAST_IN_BLOCK = 3
_changed_line = lru_cache(maxsize=4096)(changed_line)


class Hunk(NamedTuple):
    """A run of lines that goes, and the run that comes in its place."""

    old: list[str]
    new: list[str]
    line: int = 1


def hunks_of(old: bytes, new: bytes) -> tuple[list[Hunk], list[Difference]]:
    """The hunks, and one difference for all that is past the limit."""
    hunks: list[Hunk] = []
    lines = 0
    for change in changes(old, new):
        if lines > MOST_LINES:
            return hunks, [further_changes(old, new)]
        # A long hunk is found in parts.
        if not hunks or change.line != hunks[-1].line + len(hunks[-1].old):
            hunks.append(Hunk([], [], change.line))
        hunks[-1].old.extend(map(decode, change.removed))
        hunks[-1].new.extend(map(decode, change.added))
        lines += max(len(change.removed), len(change.added))
    return hunks, []


def further_changes(old: bytes, new: bytes) -> Difference:
    text = f"further changes, after the first {MOST_LINES:,} lines that differ"
    return Difference(Cause.of("lines", text, (sha256(old).digest(), sha256(new).digest())))


def huge_line_differences(old: bytes, new: bytes) -> list[Difference]:
    """An output with a huge line is a cause that no other output shares."""
    if not (_has_huge_line(old) or _has_huge_line(new)):
        return []
    text = f"changes an output that has a line of over {LONGEST_LINE:,} bytes"
    return [Difference(Cause.of("lines", text, (sha256(old).digest(), sha256(new).digest())))]


def _has_huge_line(text: bytes) -> bool:
    start = 0
    while len(text) - start > LONGEST_LINE:
        start = text.rfind(b"\n", start, start + LONGEST_LINE + 1) + 1
        if not start:
            return True
    return False


def text_differences(
    old: bytes, new: bytes, source: SourceLines | None = None
) -> Iterator[Difference]:
    hunks, rest = hunks_of(old, new)
    yield from hunk_differences(hunks, source, partial(_lines_in_order, old, new))
    yield from rest


def _lines_in_order(old: bytes, new: bytes) -> set[str]:
    """The lines that come equally often in both texts, if those all keep their order."""
    sides = [list(io.BytesIO(text)) for text in (old, new)]
    before, after = map(Counter, sides)
    ours, theirs = ([line for line in lines if before[line] == after[line]] for lines in sides)
    return set(map(decode, ours)) if ours == theirs else set()


def hunk_differences(
    hunks: Sequence[Hunk], source: SourceLines | None, in_order: Callable[[], set[str]] = set
) -> Iterator[Difference]:
    """A line that goes in one place and comes in another has moved, unless it is `in_order`."""
    gone = Counter(line for hunk in hunks for line in hunk.old)
    moved = gone & Counter(line for hunk in hunks for line in hunk.new)
    # A diff may line up two empty lines, and so take the text between them for moved.
    staying = in_order() if moved else set()
    for line in moved.elements():
        if line not in staying:
            yield Difference(lone_line("moves", line, source), line, line)
    leaving, arriving = moved.copy(), moved.copy()
    for removed, added, _ in hunks:
        old, new = list(_unmoved(removed, leaving)), list(_unmoved(added, arriving))
        pairs = (
            (None if ours is None else old[ours], None if theirs is None else new[theirs])
            for ours, theirs in paired_lines(old, new)
        )
        for verb, group in groupby(pairs, _verb_for_block):
            run = list(group)
            if verb and len(run) >= _LEAST_IN_BLOCK:
                yield _block(verb, [was or now or "" for was, now in run])
            else:
                yield from (each for pair in run for each in line_differences(*pair, source))


def _verb_for_block(pair: tuple[str | None, str | None]) -> str:
    """Lines that come or go together are one change, unless each is a diagnostic of its own."""
    old, new = pair
    if (old is None) == (new is None) or is_diagnostic(old or new or ""):
        return ""
    return "adds" if old is None else "drops"


def _block(verb: str, lines: Sequence[str]) -> Difference:
    causes = list(dict.fromkeys(lone_line(verb, line) for line in dict.fromkeys(lines)))
    cause, text = causes[0], "".join(lines)
    if causes[1:]:
        key = sorted(each.id for each in causes)
        cause = Cause.of("lines", f"{cause.text} and the lines after it", key)
    return Difference(cause, None, text) if verb == "adds" else Difference(cause, text, None)


def _unmoved(lines: Iterable[str], moved: Counter[str]) -> Iterator[str]:
    for line in lines:
        if moved[line]:
            moved[line] -= 1
        else:
            yield line


def line_differences(
    old: str | None, new: str | None, source: SourceLines | None = None
) -> Iterator[Difference]:
    if old is not None and new is not None:
        find = _changed_line if len(old) + len(new) < 1000 else changed_line
        yield from (Difference(cause, old, new) for cause in find(old, new))
    elif old is not None:
        yield Difference(lone_line("drops", old, source), old, None)
    elif new is not None:
        yield Difference(lone_line("adds", new, source), None, new)
