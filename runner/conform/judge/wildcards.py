"""Matching output against a wildcard golden, and bringing such a golden up to date."""

import io
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from operator import itemgetter

from conform.common.changes import common_start
from conform.common.wildcard import Pattern, escape, parse_line
from conform.judge.reword import reworded

_LOOK_AHEAD = 30
_DOTS = re.compile(rb"^\.\.\.$", re.MULTILINE)
_HAS_WORD = re.compile(rb"\w")


class _Lines:
    """The lines of a text, as offsets. A list of short lines would take thirty times the space."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.starts = array("I", accumulate(map(len, io.BytesIO(data)), initial=0))
        self.count = len(self.starts) - 1

    def __getitem__(self, index: int) -> bytes:
        return self.data[self.starts[index] : self.starts[index + 1]]

    def next_with(self, text: bytes, start: int, end: int) -> int:
        """The first of these lines that holds a text, or `end`."""
        found = self.data.find(text, self.starts[start], self.starts[end])
        return end if found < 0 else bisect_right(self.starts, found, start) - 1

    def between(self, start: int, end: int) -> bytes:
        return self.data[self.starts[start] : self.starts[end]]


class _Golden(_Lines):
    """The lines of a golden. A search comes back to the same few, so their patterns are kept."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.parse = lru_cache(maxsize=256)(parse_line)


class _Block:
    """A golden's lines between two `...`. Each is parsed when it is needed, to save memory."""

    def __init__(self, golden: _Golden, start: int, end: int, dots: bytes = b"") -> None:
        self._golden, self._start, self._end = golden, start, end
        self.dots = dots
        """The `...` line that comes after it, if one does."""

    def __len__(self) -> int:
        return self._end - self._start

    def __getitem__(self, index: int) -> Pattern:
        return self._golden.parse(self.source(index)) or ()

    def source(self, index: int) -> bytes:
        return self._golden[self._start + index]

    def plain_lines(self, index: int) -> int:
        """How many lines from this one on are sure to have no wildcard."""
        start = self._start + index
        return self._golden.next_with(b"..", start, self._end) - start

    def one_line(self, index: int) -> "_Block":
        return _Block(self._golden, self._start + index, self._start + index + 1)

    def first_misfit(self, lines: _Lines, start: int) -> int | None:
        """Its first line that does not match when it is laid at `start`, if any."""
        for index in range(len(self)):
            source, line = self._golden[self._start + index], lines[start + index]
            if not (_fits(self[index], line) if b".." in source else source == line):
                return index
        return None


def _blocks(golden: bytes) -> Iterator[_Block]:
    lines, start = _Golden(golden), 0
    for dots in _DOTS.finditer(golden):
        end = bisect_right(lines.starts, dots.start()) - 1
        yield _Block(lines, start, end, lines[end])
        start = end + 1
    yield _Block(lines, start, lines.count)


def _fits(pattern: Pattern, line: bytes) -> bool:
    """Whether a line matches. Taking each text at its leftmost place never needs undoing."""
    if len(pattern) == 1:
        return line == pattern[0]
    first, *middle, last = pattern
    start, end = len(first), len(line) - len(last)
    if start > end or not (line.startswith(first) and line.endswith(last)):
        return False
    for text in middle:
        found = line.find(text, start, end)
        if found < 0:
            return False
        start = found + len(text)
    return line.endswith(b"\n") == last.endswith(b"\n")


def _fits_at(block: _Block, lines: _Lines, start: int) -> bool:
    return start + len(block) <= lines.count and block.first_misfit(lines, start) is None


def _find(block: _Block, lines: _Lines, start: int, end: int) -> int | None:
    """The leftmost place of a block. Each line that has its first text is tried in turn."""
    if not block:
        return start
    clue, effort = max(block[0], key=lambda text: len(text.strip())), end - start
    while (start := lines.next_with(clue, start, end)) + len(block) <= end:
        if (misfit := block.first_misfit(lines, start)) is None:
            return start
        start, effort = start + 1, effort - misfit
        if effort < 0:
            return _find_among_repeats([block[n] for n in range(len(block))], lines, start, end)
    return None


def _find_among_repeats(patterns: list[Pattern], lines: _Lines, start: int, end: int) -> int | None:
    """The same by shift-and, which reads each line once however often the output repeats itself."""
    places: dict[Pattern, list[int]] = {}
    for place, pattern in enumerate(patterns):
        places.setdefault(pattern, []).append(place)
    repeated = {each: sum(1 << p for p in at) for each, at in places.items() if len(at) > 1}
    matched, index, clue = 0, start, max(patterns[0], key=lambda text: len(text.strip()))
    while (index := index if matched else lines.next_with(clue, index, end)) < end:
        line, wanted, matched = lines[index], matched << 1 | 1, 0
        while wanted:
            place = wanted.bit_length() - 1
            same = wanted & (repeated.get(patterns[place]) or 1 << place)
            wanted ^= same
            if _fits(patterns[place], line):
                matched |= same
        if matched.bit_length() == len(patterns):
            return index + 1 - len(patterns)
        index += 1
    return None


def matches(golden: bytes, actual: bytes) -> bool:
    lines, blocks = _Lines(actual), _blocks(golden)
    block = next(blocks)
    if not _fits_at(block, lines, 0):
        return False
    position = len(block)
    if not block.dots:
        return position == lines.count
    while (block := next(blocks)).dots:
        found = _find(block, lines, position, lines.count)
        if found is None:
            return False
        position = found + len(block)
    tail = lines.count - len(block)
    return tail >= position and _fits_at(block, lines, tail)


def updated(golden: bytes, actual: bytes) -> bytes:
    """A golden that matches `actual`, with every line of the old one that still does."""
    return _Update(actual).of(_blocks(golden))


class _Update:
    """Walks a golden and the output side by side, and writes the new golden."""

    def __init__(self, actual: bytes) -> None:
        self.lines, self.position, self.new = _Lines(actual), 0, bytearray()
        # Searching for what is not there is quadratic. Past this, changes are shown more crudely.
        self.effort = 600_000

    def of(self, blocks: Iterable[_Block]) -> bytes:
        for index, block in enumerate(blocks):
            if index and block:
                self.position = self._start_of(block)
            self._align(block)
            if block.dots and (not self.new or self.new.endswith(b"\n")):
                self.new += block.dots
            if not block.dots and (block or not index):
                self._take(self.lines.count - self.position)
        return bytes(self.new)

    def _start_of(self, block: _Block) -> int:
        first, lines = block[0], self.lines
        if not block.dots:
            tail = max(self.position, lines.count - len(block))
            near = range(max(self.position, tail - _LOOK_AHEAD), lines.count)
            anchors = [index for index in near if _fits(first, lines[index])]
            return min(anchors, key=lambda index: abs(index - tail), default=tail)
        singles = ((n, block.one_line(n)) for n in range(min(5, len(block))))
        for skipped, wanted in [(0, block), *singles]:
            end = min(lines.count, self.position + max(self.effort, 0))
            found = _find(wanted, lines, self.position, end)
            self.effort -= (end if found is None else found) - self.position
            if found is not None:
                return max(self.position, found - skipped)
        near = range(self.position, min(lines.count, self.position + max(self.effort, 0)))
        self.effort -= 4 * len(near)
        return max(near, key=lambda at: _likeness(first, lines[at]), default=self.position)

    def _align(self, block: _Block) -> None:
        index = 0
        while index < len(block) and self.position < self.lines.count:
            if self.effort <= 0 and (plain := block.plain_lines(index)):
                # With no more searching, each plain line gives way to the one beside it.
                plain = min(plain, self.lines.count - self.position)
                self._take(plain)
                index += plain
            elif _fits(block[index], self.lines[self.position]):
                self.new += block.source(index)
                index, self.position = index + 1, self.position + 1
            else:
                dropped, added = self._next_agreement(block, index)
                paired = min(dropped, added)
                for changed in range(index, index + paired):
                    self._reword(block[changed])
                index += dropped
                self._take(added - paired)

    def _reword(self, pattern: Pattern) -> None:
        line = self.lines[self.position]
        if len(pattern) > 1 and self.effort > 0:
            self.effort -= len(line)
            source = reworded(pattern, line)
            kept = parse_line(source)
            # With no words of its own left, the line would match almost anything.
            if kept and _fits(kept, line) and any(map(_HAS_WORD.search, kept)):
                self.new += source
                self.position += 1
                return
        self._take(1)

    def _next_agreement(self, block: _Block, index: int) -> tuple[int, int]:
        """How many golden and actual lines to pass until two agree again."""
        patterns, lines = [block[index]], [self.lines[self.position]]
        for distance in range(1, _LOOK_AHEAD if self.effort > 0 else 0):
            self.effort -= distance
            if index + distance < len(block):
                patterns.append(block[index + distance])
            if self.position + distance < self.lines.count:
                lines.append(self.lines[self.position + distance])
            # Plain lines agree only if they are equal, which one look at all of them rules out.
            if set(lines).isdisjoint(map(itemgetter(0), patterns)) and max(map(len, patterns)) == 1:
                continue
            for dropped, added in _splits(distance):
                inside = dropped < len(patterns) and added < len(lines)
                if inside and _fits(patterns[dropped], lines[added]):
                    return dropped, added
        return 1, 1

    def _take(self, count: int) -> None:
        self.new += escape(self.lines.between(self.position, self.position + count))
        self.position += count


@cache
def _splits(total: int) -> list[tuple[int, int]]:
    """Each two numbers with this sum, the most even first."""
    return [(n, total - n) for n in sorted(range(total + 1), key=lambda n: abs(2 * n - total))]


def _likeness(pattern: Pattern, line: bytes) -> int:
    return common_start(pattern[0], line) + common_start(pattern[-1][::-1], line[::-1])
