"""Where a comment can stand in a program without changing it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

_HERE_DOCUMENT = re.compile(r"""<<[-~<]?[ \t]*\\?(['"]?)(?P<word>[A-Za-z_][\w-]*)\1""")
_STRINGS = (
    r'"""(?:\\.|[^\\])*?"""',
    r"'{3}(?:\\.|[^\\])*?'{3}",
    r'"(?:\\.|[^"\\])*+"',
    r"`(?:\\.|[^`\\])*+`",
    r"'(?:\\.|[^'\\\n])*+'",
)
_LONG_SINGLE_QUOTES = r"(?<!\w)'[^']*+'"
"""A shell's string. Where the language is known, such a mark is as often a lifetime or a prime."""


class Syntax:
    """What is known of one file's language. `sample` is an annotation, as bless would write it."""

    def __init__(self, name: str, sample: str) -> None:
        self._sample = sample
        self._lexer = _lexer_for(name, sample)

    def open_ends(self, lines: Sequence[str]) -> set[int]:
        """The numbers of the lines whose end is, or may be, inside a string or a continuation."""
        ends = _continued(lines) | set(self._quoted(lines))
        return ends | set(self._probed(self._lexer, lines)) if self._lexer else ends

    def is_same_program(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether two texts differ only in comments, as far as can be told."""
        if self._lexer is None:
            return len(_continued(old)) == len(_continued(new))
        return _code(self._lexer, old) == _code(self._lexer, new)

    def _quoted(self, lines: Sequence[str]) -> Iterator[int]:
        """Strings are read as most languages write them. An unclosed mark starts none."""
        comment = re.match(r"[^\w\s~{]*", self._sample.lstrip())
        skipped = rf"(?<!\S){re.escape(comment[0])}[^\n]*" if comment and comment[0] else "(?!)"
        strings = _STRINGS if self._lexer else (*_STRINGS, _LONG_SINGLE_QUOTES)
        token = re.compile("|".join((skipped, r"\\.", "(?P<here><<)", *strings)), re.DOTALL)
        text, starts = "\n".join(lines), [0, *accumulate(len(line) + 1 for line in lines)]
        terminators = _lines_by_word(lines)
        position = 0
        while match := token.search(text, position):
            first = bisect_right(starts, match.start())
            last, position = bisect_right(starts, match.end()), match.end()
            if match["here"]:
                last = _end_of_documents(text[match.start() : starts[first]], first, terminators)
                position = starts[last] if last > first else position
            yield from range(first, last)

    def _probed(self, lexer: Lexer, lines: Sequence[str]) -> Iterator[int]:
        """Put the sample after every line, and see which of those the lexer takes for comments."""
        parts, probes, length = [], [], 0
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            parts.append(f"{line}\n{indent_of(following or line)}{self._sample}\n")
            length += len(parts[-1])
            probes.append(length - len(self._sample) - 1)
        tokens = list(lexer.get_tokens_unprocessed("".join(parts)))
        # Some lexers count the places of embedded code from that code's own start.
        ends = list(accumulate(len(text) for _, _, text in tokens))
        for number, probe in enumerate(probes, 1):
            index = bisect_right(ends, probe)
            if index == len(tokens) or not _is_comment(tokens[index][1]):
                yield number


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _lexer_for(name: str, sample: str) -> Lexer | None:
    """A file's ending may belong to another language, which then knows no such comment."""
    try:
        lexer = get_lexer_for_filename(name)
    except ClassNotFound:
        return None
    tokens = lexer.get_tokens_unprocessed(f"{sample}\n")
    return lexer if all(_is_comment(kind) for _, kind, text in tokens if text.strip()) else None


def _is_comment(kind: _TokenType) -> bool:
    return is_token_subtype(kind, Comment) and kind not in (Comment.Preproc, Comment.PreprocFile)


def _code(lexer: Lexer, lines: Sequence[str]) -> str:
    """A program without its comments, and without the spaces outside its strings."""
    parts = []
    for _, kind, text in lexer.get_tokens_unprocessed("\n".join([*lines, ""])):
        if is_token_subtype(kind, String):
            parts.append(text)
        elif not _is_comment(kind):
            parts += text.split()
    return "".join(parts)


def _continued(lines: Sequence[str]) -> set[int]:
    return {number for number, line in enumerate(lines, 1) if line.rstrip().endswith("\\")}


def _lines_by_word(lines: Sequence[str]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, line in enumerate(lines, 1):
        numbers.setdefault(line.strip().rstrip(";,)"), []).append(number)
    return numbers


def _end_of_documents(rest: str, line: int, terminators: dict[str, list[int]]) -> int:
    """The line that closes the last here-document which the `rest` of this `line` opens."""
    for opening in _HERE_DOCUMENT.finditer(rest):
        numbers = terminators.get(opening["word"], [])
        if (index := bisect_right(numbers, line)) < len(numbers):
            line = numbers[index]
    return line
