"""Finding the lines that differ between two texts of any size."""

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, islice
from operator import ne
from typing import NamedTuple, TypeVar

T = TypeVar("T")
_WINDOW = 200
"""difflib is quadratic at best, so it only ever sees this many lines a side."""
_STRIDE = 4096


class Change(NamedTuple):
    """A run of lines that was replaced."""

    line: int
    offset: int
    """The byte in the old text at which it starts."""
    removed: list[bytes]
    added: list[bytes]


def changes(old: bytes, new: bytes) -> Iterator[Change]:
    """Each change in order. They are found lazily, so showing ten of many is cheap."""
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
        # The last change may only be due to where the window ends, so it is looked at again.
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


def common_start(left: Sequence[T], right: Sequence[T]) -> int:
    """How many leading items two sequences share."""
    start, end = 0, min(len(left), len(right))
    # Slices are compared far more quickly than their items.
    while start + _STRIDE < end and left[start : start + _STRIDE] == right[start : start + _STRIDE]:
        start += _STRIDE
    return next(compress(count(start), map(ne, left[start:end], right[start:end])), end)


def beside(
    old: Sequence[T], new: Sequence[T], agree: Callable[[T, T], bool]
) -> Iterator[tuple[T | None, T]]:
    """Each new item with the old one in its place, if any. A common end is lined up first."""
    tail = 0
    while len(old) != len(new) and tail < min(len(old), len(new)):
        if not agree(old[-1 - tail], new[-1 - tail]):
            break
        tail += 1
    for index, item in enumerate(new):
        if index >= len(new) - tail:
            yield old[index - len(new)], item
        else:
            yield old[index] if index < len(old) - tail else None, item
