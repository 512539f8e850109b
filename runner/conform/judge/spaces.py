"""Lines that differ only in the amount of white space, as `diff -b` compares them."""

import io
import re

from conform.common.changes import changes

_SPACE = re.compile(rb"[ \t\r\f\v]+")


def squeezed(data: bytes) -> bytes:
    """Each run of white space is one space, and each line has none at its end but a newline."""
    if data and not data.endswith(b"\n"):
        data += b"\n"
    return _SPACE.sub(b" ", data).replace(b" \n", b"\n")


def agree(golden: bytes, actual: bytes) -> bool:
    return squeezed(golden) == squeezed(actual)


def updated(golden: bytes, actual: bytes) -> bytes:
    """The new golden. A line that still agrees keeps its spelling."""
    old, new = list(io.BytesIO(golden)), list(io.BytesIO(actual))
    lines, done = list[bytes](), 0
    for change in changes(squeezed(golden), squeezed(actual)):
        lines += old[done : change.line - 1]
        lines += new[len(lines) : len(lines) + len(change.added)]
        done = change.line - 1 + len(change.removed)
    lines += old[done:]
    # The old last line may lack its newline, and be last no longer.
    return b"".join([*(line.removesuffix(b"\n") + b"\n" for line in lines[:-1]), *lines[-1:]])
