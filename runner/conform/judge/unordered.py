"""Lines in any order. Repeats count, and so does the final newline."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from conform.judge.diff import LINES, show


def _lines(data: bytes) -> Iterator[bytes]:
    return (line if line[-1] == 10 else line + b"\n" for line in io.BytesIO(data))


def _unpaired(data: bytes, other: Counter[bytes]) -> Iterator[bytes]:
    """The lines that `other` lacks. Each line that it has is taken from it."""
    for line in _lines(data):
        if other.get(line, 0) > 0:
            other[line] -= 1
        else:
            yield line


def difference(golden: bytes, actual: bytes) -> str:
    """Empty where they agree."""
    unseen = Counter(_lines(golden))
    extras = _unpaired(actual, unseen)
    added = [show("+", line) for line in islice(extras, LINES // 2)]
    more = sum(1 for _ in extras) + max(0, unseen.total() - LINES // 2)
    shown = [show("-", line) for line in islice(unseen.elements(), LINES // 2)] + added
    if more:
        shown.append(f"… and {more} more")
    if not shown and golden.endswith(b"\n") != actual.endswith(b"\n"):
        return "only one of them ends in a newline"
    return "\n".join(shown)


def updated(golden: bytes, actual: bytes) -> bytes:
    """Old lines keep their order and new ones are sorted, so any order gives one golden."""
    new = Counter(_lines(actual))
    gone = Counter(_unpaired(golden, new))
    text = b"".join([*_unpaired(golden, gone), *sorted(new.elements())])
    if actual.endswith(b"\n") or not actual:
        return text
    # An empty line cannot be the one that lacks its newline.
    body = text.rstrip(b"\n")
    return b"\n" * (len(text) - len(body) - 1) + body
