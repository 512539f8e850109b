"""Strings and here-documents, as most languages write them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

_HERE_DOCUMENT = re.compile(
    r"""<<(?P<indented>[-~<]?)[ \t]*(?:(['"])(?P<quoted>.*?)\2|\\?(?P<word>[^\s;&|<>()'",]+))"""
)
_SURELY_A_DOCUMENT = re.compile(r"""\s<<[-~]?['"]?[A-Z_]""")
"""This is no shift or stream operator, even if no later line closes it."""
_STRINGS = (
    r'"""(?:\\.|[^\\])*?"""',
    r"'{3}(?:\\.|[^\\])*?'{3}",
    r'"(?:\\.|[^"\\])*+"',
    r"`(?:\\.|[^`\\])*+`",
    r"'(?:\\.|[^'\\\n])*+'",
    r"\$\(\([^()]*+\)\)",
    r"(?<![^\n])__(?:DATA|END)__\n.*",
)
_LONG_SINGLE_QUOTES = r"(?<!\w)'[^']*+'"
"""A shell's string. Where the language is known, such a mark is as often a lifetime or a prime."""


class Span(NamedTuple):
    first: int
    last: int
    """The numbers of the lines on which it starts and ends."""
    text: str


def continued_lines(lines: Sequence[str]) -> set[int]:
    return {number for number, line in enumerate(lines, 1) if line.rstrip().endswith("\\")}


def quoted_spans(lines: Sequence[str], comment: str, *, is_known: bool) -> Iterator[Span]:
    """`comment` is a sample of one. A quotation mark that is never closed starts no string."""
    strings = "|".join(_STRINGS if is_known else (*_STRINGS, _LONG_SINGLE_QUOTES))
    token = re.compile(rf"{_comments(comment)}|\\.|(?P<here><<)|(?P<string>{strings})", re.DOTALL)
    text, starts = "\n".join([*lines, ""]), [0, *accumulate(len(line) + 1 for line in lines)]
    documents, position = _Documents(lines), 0
    while match := token.search(text, position):
        first, position = bisect_right(starts, match.start()), match.end()
        if match["string"]:
            yield Span(first, bisect_right(starts, position), match[0])
        elif match["here"]:
            last = documents.end(first, match.start() - starts[first - 1])
            if last > first:
                yield Span(first, last, "\n".join(lines[first:last]))
                position = starts[min(last, len(lines))]


def _comments(sample: str) -> str:
    """A pattern of comments. In `$#` or `a//b`, such marks start none."""
    marks = re.match(r"[^\w\s~{]*", sample.lstrip())
    start = re.escape(marks[0]) if marks and marks[0] else "(?!)"
    return rf"(?:(?<!\S){start}|{start}~)[^\n]*"


class _Documents:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._numbers: dict[str, list[int]] = {}
        """Where each word stands alone. Keys with a space before them allow an indent."""
        for number, line in enumerate(lines, 1):
            self._numbers.setdefault(line.rstrip().rstrip(";,)"), []).append(number)
            if line[:1].isspace():
                self._numbers.setdefault(f" {line.strip().rstrip(';,)')}", []).append(number)

    def end(self, first: int, column: int) -> int:
        """The line that closes the last here-document that opens on a line, from this column."""
        line, last = self._lines[first - 1], first
        for opening in _HERE_DOCUMENT.finditer(line, column):
            word = opening["word"] or opening["quoted"]
            keys = (word, f" {word}") if opening["indented"] else (word,)
            if closing := list(filter(None, (self._next(key, last) for key in keys))):
                last = min(closing)
            elif _SURELY_A_DOCUMENT.match(line, max(opening.start() - 1, 0)):
                return len(self._lines) + 1
        return last

    def _next(self, key: str, after: int) -> int | None:
        numbers = self._numbers.get(key, [])
        index = bisect_right(numbers, after)
        return numbers[index] if index < len(numbers) else None
