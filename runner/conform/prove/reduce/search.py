"""The search for a smaller input: by files, blocks, lines, and then pieces of lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from conform.common.files import digest

Files = dict[str, bytes]
T = TypeVar("T")
_TOKEN = re.compile(rb"[ \t]*(?:[\w\x80-\xff]+|.)")
_CLOSER = re.compile(rb"\s*(?:[)\]}]|(?:end|fi|done|esac)\b)")
_BRACKETS = {b"(": b")", b"[": b"]", b"{": b"}"}


class Search:
    """`test` says of each of a few inputs whether it shows the fault. None is asked twice."""

    def __init__(
        self,
        files: Files,
        test: Callable[[Sequence[Files]], Sequence[bool]],
        improved: Callable[[Files], None],
        workers: int,
        fixed_from: Callable[[str, bytes], int],
    ) -> None:
        """`fixed_from` gives the column from which a line of a file must stay whole."""
        self.files, self._test, self._improved = files, test, improved
        self._workers, self._fixed_from = workers, fixed_from
        self._known: dict[str, bool] = {}

    def run(self) -> None:
        """It ends when no one file, line or token can go."""
        while True:
            while self._changes(self._by_files, self._by_blocks, self._by_lines):
                pass
            if self._changes(self._by_short_runs, self._by_unwrapping):
                continue
            if not self._changes(self._by_brackets, self._by_tokens):
                return

    def _changes(self, *passes: Callable[[], None]) -> bool:
        before = self.files
        for each in passes:
            each()
        return self.files != before

    def _verdicts(self, candidates: Sequence[Files]) -> list[bool]:
        keys = [digest(sorted(each.items())) for each in candidates]
        new = {
            key: each for key, each in zip(keys, candidates, strict=True) if key not in self._known
        }
        self._known |= zip(new, self._test(list(new.values())) if new else (), strict=True)
        return [self._known[key] for key in keys]

    def _take(self, files: Files) -> None:
        self.files = files
        self._improved(files)

    def _drop(self, parts: Sequence[T], build: Callable[[list[T]], Files]) -> None:
        """Remove what parts can go: halves first, then quarters, and so on, from the end."""
        kept, size = list(range(len(parts))), len(parts)
        while kept:
            size = (min(size, len(kept)) + 1) // 2
            chunks = [set(kept[start : start + size]) for start in range(0, len(kept), size)][::-1]
            while batch := chunks[: self._workers]:
                rests = [[index for index in kept if index not in chunk] for chunk in batch]
                candidates = [build([parts[index] for index in rest]) for rest in rests]
                good = [n for n, holds in enumerate(self._verdicts(candidates)) if holds]
                # Two that could each go alone may not be able to go together.
                chunks = [*(batch[n] for n in good[1:]), *chunks[len(batch) :]]
                if good:
                    kept = rests[good[0]]
                    self._take(candidates[good[0]])
            if size == 1:
                return

    def _try_each(self, edits: Callable[[str, list[bytes]], Iterable[list[bytes]]]) -> None:
        """Take each edit of a file's lines that holds. After one, go on from about its place."""
        for name in list(self.files):
            done = 0
            while batch := list(islice(edits(name, self._lines(name)), done, done + self._workers)):
                candidates = [self._with(name, lines) for lines in batch]
                verdicts = self._verdicts(candidates)
                done += verdicts.index(True) if any(verdicts) else len(batch)
                if any(verdicts):
                    self._take(candidates[verdicts.index(True)])

    def _lines(self, name: str) -> list[bytes]:
        return self.files[name].splitlines(keepends=True)

    def _with(self, name: str, parts: Iterable[bytes]) -> Files:
        return {**self.files, name: b"".join(parts)}

    def _by_files(self) -> None:
        self._drop(list(self.files.items()), dict)

    def _by_blocks(self) -> None:
        """At each depth of indentation, remove lines together with what is nested in them."""
        for name in list(self.files):
            for depth in sorted({_depth(line) for line in self._lines(name) if line.strip()}):
                lines = self._lines(name)
                starts = [
                    n
                    for n, line in enumerate(lines)
                    if line.strip() and _depth(line) == depth and not _CLOSER.match(line)
                ]
                blocks = [range(start, _block_end(lines, start)) for start in starts]
                self._drop(blocks, partial(self._keeping, name, lines, blocks))

    def _keeping(
        self, name: str, lines: list[bytes], blocks: list[range], kept: list[range]
    ) -> Files:
        gone = {number for block in set(blocks) - set(kept) for number in block}
        return self._with(name, (line for number, line in enumerate(lines) if number not in gone))

    def _by_lines(self) -> None:
        for name in list(self.files):
            self._drop(self._lines(name), partial(self._with, name))

    def _by_short_runs(self) -> None:
        self._try_each(lambda _, lines: _without_short_runs(lines))

    def _by_unwrapping(self) -> None:
        self._try_each(lambda _, lines: _unwrapped(lines))

    def _by_brackets(self) -> None:
        self._try_each(lambda name, lines: self._line_edits(name, lines, _without_brackets))

    def _by_tokens(self) -> None:
        self._try_each(lambda name, lines: self._line_edits(name, lines, _without_tokens))

    def _line_edits(
        self, name: str, lines: list[bytes], edits: Callable[[list[bytes]], Iterator[list[bytes]]]
    ) -> Iterator[list[bytes]]:
        for number, line in enumerate(lines):
            start, end = _depth(line), min(self._fixed_from(name, line), len(line.rstrip()))
            for tokens in edits(_TOKEN.findall(line[start:end])):
                new = line[:start] + b"".join(tokens).lstrip() + line[end:]
                yield [*lines[:number], new, *lines[number + 1 :]]


def _depth(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))


def _block_end(lines: Sequence[bytes], start: int) -> int:
    """Past the lines that are indented below one, and past a line that closes them."""
    depth, end = _depth(lines[start]), start + 1
    while end < len(lines) and (
        not lines[end].strip()
        or _depth(lines[end]) > depth
        or (_depth(lines[end]) == depth and _CLOSER.match(lines[end]))
    ):
        end += 1
    return end


def _without_short_runs(lines: list[bytes]) -> Iterator[list[bytes]]:
    for size in (2, 3):
        for start in range(len(lines) - size + 1):
            yield lines[:start] + lines[start + size :]


def _unwrapped(lines: list[bytes]) -> Iterator[list[bytes]]:
    """The file with no margin, then each block replaced by what is nested in it."""
    if margin := min((_depth(line) for line in lines if line.strip()), default=0):
        yield [line[min(margin, _depth(line)) :] for line in lines]
    for start, line in enumerate(lines):
        end, depth = _block_end(lines, start), _depth(line)
        inner = [
            below for below in lines[start + 1 : end] if below.strip() and _depth(below) > depth
        ]
        if line.strip() and inner:
            shift = min(map(_depth, inner)) - depth
            yield [*lines[:start], *(each[shift:] for each in inner), *lines[end:]]


def _without_brackets(tokens: list[bytes]) -> Iterator[list[bytes]]:
    """For each pair, the outermost first: without it all, its contents, or only its marks."""
    opened, pairs = list[int](), []
    for index, token in enumerate(each.strip() for each in tokens):
        if token in _BRACKETS:
            opened.append(index)
        elif opened and token == _BRACKETS[tokens[opened[-1]].strip()]:
            pairs.append((opened.pop(), index))
    for start, end in sorted(pairs):
        yield tokens[:start] + tokens[end + 1 :]
        if end > start + 1:
            yield tokens[: start + 1] + tokens[end:]
            yield tokens[: max(start - 1, 0)] + tokens[start + 1 : end] + tokens[end + 1 :]


def _without_tokens(tokens: list[bytes]) -> Iterator[list[bytes]]:
    """Long runs first. In a short line, a run may start at any token."""
    size = len(tokens)
    while size > 1:
        size = (size + 1) // 2
        for start in range(0, len(tokens) - size + 1, 1 if size <= 2 else size):
            yield tokens[:start] + tokens[start + size :]
