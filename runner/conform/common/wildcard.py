r"""The syntax of wildcard goldens.

`[..]` stands for any text within a line, and a line `...` for any number of lines. A backslash
before either makes it text. Before `[..]`, `\\` is one backslash; elsewhere a backslash is text.
"""

import io
import re

from conform.common.patterns import deferred

Pattern = tuple[bytes, ...]
"""One line: the text around each `[..]`, with its line end."""

_ANY_TEXT = deferred(rb"(?<!\\)(\\*)\[\.\.\]")
_DOTS_LINE = deferred(rb"^\\*\.\.\.$", re.MULTILINE)
_ANY_LINES = deferred(rb"(\\*)\.\.\.\n?")


def parse_line(line: bytes) -> Pattern | None:
    """The pattern of one line of a golden, or None for a line `...`."""
    if b".." not in line:
        return (line,)
    if dots := _ANY_LINES.fullmatch(line):
        return (line[1:],) if dots[1] else None
    pieces = _ANY_TEXT.split(line)
    texts = [[pieces[0]]]
    for slashes, after in zip(pieces[1::2], pieces[2::2], strict=True):
        texts[-1].append(slashes[: len(slashes) // 2])
        if len(slashes) % 2:
            texts[-1] += [b"[..]", after]
        else:
            texts.append([after])
    return tuple(b"".join(text) for text in texts)


def escape(text: bytes) -> bytes:
    """The golden that matches this text alone."""
    if b".." not in text:
        return text
    return _DOTS_LINE.sub(rb"\\\g<0>", _ANY_TEXT.sub(rb"\1\1\\[..]", text))


def pins_nothing(golden: bytes) -> bool:
    """Whether it has wildcards and no text."""
    has_wildcard = False
    for pattern in map(parse_line, io.BytesIO(golden)):
        if pattern and b"".join(pattern).strip():
            return False
        has_wildcard = has_wildcard or pattern is None or len(pattern) > 1
    return has_wildcard
