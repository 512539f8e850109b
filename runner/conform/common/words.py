"""Which words differ between two lines. Diffs, causes and the review of a bless all ask here."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from conform.common.changes import changes, common_start

_WORD = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\w+|\W")
_MOST_WORDS = 20_000
"""If more than this many lie between the first change and the last, those are one change."""
LONGEST_LINE = 1_000_000
"""A longer line is not split into words."""
_AROUND, _MOST_PARTS = 40, 500
Span = tuple[int, int]


class WordChange(NamedTuple):
    """The columns in each of the two lines."""

    old: Span
    new: Span


_AFFIXES = {"before": re.compile(r"0[A-Za-z]"), "after": re.compile(r"[A-Za-z_]\w*")}


def words_of(text: str) -> list[str]:
    """Each space, sign and colour code is a word of its own."""
    return _WORD.findall(text)


def word_changes(old: str, new: str, joints: Container[str] = (" ",)) -> list[WordChange]:
    """Changes with only one of `joints` between them are one. So are lines that share no word."""
    if max(len(old), len(new)) > LONGEST_LINE:
        start = common_start(old, new)
        return [WordChange((start, len(old)), (start, len(new)))] if old != new else []
    ours, theirs = words_of(old), words_of(new)
    if old != new and not any(word.strip() for word in {*ours} & {*theirs}):
        return [WordChange((0, len(old)), (0, len(new)))]
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (ours, theirs))
    found: list[WordChange] = []
    for (start, end), (new_start, new_end) in _changed_ranges(ours, theirs):
        gone, come = (old_at[start], old_at[end]), (new_at[new_start], new_at[new_end])
        if found and old[found[-1].old[1] : gone[0]] in joints:
            last = found.pop()
            gone, come = (last.old[0], gone[1]), (last.new[0], come[1])
        found.append(WordChange(gone, come))
    return found


def changed_words(old: str, new: str, joints: Container[str] = (" ",)) -> Iterator[tuple[str, str]]:
    """The text that goes and the text that comes, for each change."""
    for change in word_changes(old, new, joints):
        yield old[slice(*change.old)], new[slice(*change.new)]


def _changed_ranges(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[Span, Span]]:
    start = common_start(ours, theirs)
    tail = common_start(ours[start:][::-1], theirs[start:][::-1])
    ours, theirs = ours[start : len(ours) - tail], theirs[start : len(theirs) - tail]
    if not (ours or theirs):
        return
    if {*ours}.isdisjoint(theirs) or max(len(ours), len(theirs)) > _MOST_WORDS:
        yield (start, start + len(ours)), (start, start + len(theirs))
        return
    # With a line for each word, the search for changed lines does the job in linear time.
    lines = {word: b"%d\n" % number for number, word in enumerate({*ours, *theirs})}
    gained = 0
    for change in changes(
        b"".join(map(lines.__getitem__, ours)), b"".join(map(lines.__getitem__, theirs))
    ):
        at = start + change.line - 1
        yield (at, at + len(change.removed)), (at + gained, at + gained + len(change.added))
        gained += len(change.added) - len(change.removed)


def around_changes(old: str, new: str, width: int = 160) -> tuple[str, str]:
    """Two long lines, less the middle of each stretch that is the same in both."""
    if max(len(old), len(new)) <= width:
        return old, new
    found = word_changes(old, new)[:_MOST_PARTS]
    # Within one long word, the part that differs may come late.
    shared = [common_start(old[slice(*each.old)], new[slice(*each.new)]) for each in found]
    sides = ([each.old for each in found], [each.new for each in found])
    starts = [
        [(start + same, end) for (start, end), same in zip(spans, shared, strict=True)]
        for spans in sides
    ]
    return _around(old, starts[0], width), _around(new, starts[1], width)


def _around(text: str, spans: list[Span], width: int) -> str:
    """The start is kept too, since it says where and what the line is."""
    parts, shown_to = [text[:_AROUND]], _AROUND
    for start, end in spans or [(0, width)]:
        first = max(start - _AROUND, shown_to)
        last = max(min(end, start + width) + _AROUND, shown_to)
        parts += [_gap(text[shown_to:first]), text[first:last]]
        shown_to = last
    return "".join(parts) + ("…" if shown_to < len(text) else "")


def _gap(text: str) -> str:
    """What stands for text that is left out. Two lines must not read as one."""
    if "\n" in text:
        return "…\n…"
    return "…" if text else ""


def number_affix(old: str, new: str) -> str | None:
    """What a number gains or loses at one end, such as `0x` or a unit. A digit alone is neither."""
    short, long = sorted((old, new), key=len)
    verb = "adds" if long is new else "drops"
    if short[:1] == "." and long == f"0{short}":
        return f"{verb} `0` before a point"
    if not (short.isalnum() and long[:1].isdigit()):
        return None
    for side, rest in (("before", long.removesuffix(short)), ("after", long.removeprefix(short))):
        if rest != long and _AFFIXES[side].fullmatch(rest):
            return f"{verb} `{rest}` {side} a number"
    return None
