"""Lines in any order. Repeats count, and so does the final newline."""

import io
from collections import Counter
from collections.abc import Iterator


def _lines(data: bytes) -> Iterator[bytes]:
    if data.endswith(b"\n"):
        return io.BytesIO(data)
    return (line if line[-1] == 10 else line + b"\n" for line in io.BytesIO(data))


def _unpaired(data: bytes, other: Counter[bytes]) -> Iterator[bytes]:
    """The lines that `other` lacks. Each line that it has is taken from it."""
    for line in _lines(data):
        if other.get(line, 0) > 0:
            other[line] -= 1
        else:
            yield line


def agree(golden: bytes, actual: bytes) -> bool:
    if len(golden) != len(actual) or golden.endswith(b"\n") != actual.endswith(b"\n"):
        return False
    unseen = Counter(_lines(golden))
    return not any(_unpaired(actual, unseen)) and not unseen.total()


def only_in(data: bytes, other: bytes) -> Iterator[bytes]:
    """The lines that one text has more often than the other."""
    return _unpaired(data, Counter(_lines(other)))


def updated(golden: bytes, actual: bytes) -> bytes:
    """The new golden. Old lines keep their order and new ones are sorted, so it is stable."""
    new = Counter(_lines(actual))
    gone = Counter(_unpaired(golden, new))
    text = b"".join([*_unpaired(golden, gone), *sorted(new.elements())])
    if actual.endswith(b"\n") or not actual:
        return text
    # An empty line cannot be the one that lacks its newline.
    body = text.rstrip(b"\n")
    return b"\n" * (len(text) - len(body) - 1) + body
