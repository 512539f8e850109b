"""Which new line takes the place of which old one, in a run of lines that has changed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from conform.common.patterns import deferred

_PLACE = deferred(
    r"(?P<lead> *--> )?(?P<path>[^\s:()]{1,400})"
    r"(?::(?P<line>\d{1,9})(?P<column>(?::\d{1,9}){0,3})|\((?P<row>\d{1,9})(?P<cell>,\d{1,9})\))"
    r"(?(lead)|(?=:))"
)
_LEVEL = deferred(r"(?i): (?:fatal )?(?:error|warning|note)\b")
_WORD = deferred(r"\w+|\S")
_MOST_AHEAD = 20
_MOST_READ = 10_000
"""Lines are paired by so many of their first characters."""
_ALIKE = 0.3
"""Lines that share less than this part of their words are unrelated."""


class Placed(NamedTuple):
    """A line that starts with a place, as a diagnostic does."""

    path: str
    line: int
    column: str
    """With any further numbers, such as those of its end."""
    rest: str


def placed(text: str) -> Placed | None:
    match = _PLACE.match(text) if ":" in text or "(" in text else None
    if match is None:
        return None
    rest = text[match.end() :]
    # `count:5:` may be anything, but a file has an ending or a folder.
    if not (re.search(r"[/\\]|\.[A-Za-z]", match["path"]) or _LEVEL.match(rest)):
        return None
    path, line = (match["lead"] or "") + match["path"], int(match["line"] or match["row"])
    return Placed(path, line, match["column"] or match["cell"] or "", rest)


class _Line(Struct, frozen=True):
    words: frozenset[str]
    place: Placed | None

    @classmethod
    def of(cls, text: str) -> "_Line":
        start = text[:_MOST_READ]
        place = placed(start)
        return cls(frozenset(_WORD.findall(place.rest if place else start)), place)

    def may_be_like(self, words: set[str]) -> bool:
        """Whether its likeness to a line of such words can be above 0."""
        return bool(self.place or not self.words or not self.words.isdisjoint(words))


def _likeness(old: _Line, new: _Line) -> float:
    """Two diagnostics are one only if they keep their line or their words. Below 0 is never."""
    both = len(old.words & new.words)
    shared = both / (len(old.words) + len(new.words) - both or 1)
    if not (old.place or new.place):
        return shared if old.words or new.words else 1
    if not (old.place and new.place):
        return shared if shared >= _ALIKE else -1
    if old.place.line == new.place.line:
        return shared + _ALIKE
    return shared if old.words == new.words else -1


def paired_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int | None, int | None]]:
    """The index of each line, in order, beside that of its counterpart if it has one."""
    known = {text: _Line.of(text) for text in {*old, *new}}
    ours, theirs = [known[text] for text in old], [known[text] for text in new]
    old_words, new_words = (
        {word for line in side for word in line.words} for side in (ours, theirs)
    )
    here = there = 0
    while here < len(old) and there < len(new):
        surplus = (len(new) - there) - (len(old) - here)
        is_even = surplus == 0 and len(old) == len(new)
        now = _likeness(ours[here], theirs[there])
        later_new = later_old = 0.0
        if now < 1:
            later_new = _best_later(ours, here, theirs, there, new_words)
            later_old = _best_later(theirs, there, ours, here, old_words)
        if max(later_new, later_old) > max(now, _ALIKE):
            is_added, is_paired = (later_new, surplus) > (later_old, 0), False
        else:
            is_added, is_paired = surplus > 0, now >= _ALIKE or (is_even and now >= 0)
        if is_paired:
            yield here, there
            here, there = here + 1, there + 1
        elif is_added:
            yield None, there
            there += 1
        else:
            yield here, None
            here += 1
    yield from ((index, None) for index in range(here, len(old)))
    yield from ((None, index) for index in range(there, len(new)))


def _best_later(
    ours: Sequence[_Line], here: int, theirs: Sequence[_Line], there: int, words: set[str]
) -> float:
    """How well our line fits one of their next few. `words` are all that their side has."""
    if not ours[here].may_be_like(words):
        return 0
    surplus = (len(theirs) - there) - (len(ours) - here)
    others = theirs[there + 1 : there + 1 + min(abs(surplus) + 2, _MOST_AHEAD)]
    found = [_likeness(ours[here], other) for other in others]
    if surplus == 0:
        # One does not count if our line straight across from it fits it as well.
        for index, other in enumerate(others):
            if _likeness(ours[here + 1 + index], other) >= found[index]:
                found[index] = 0
    return max(found, default=0)
