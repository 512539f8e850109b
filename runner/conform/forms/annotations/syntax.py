"""Where a comment can stand in a program without changing it."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pygments.lexer import Lexer
from pygments.token import Comment, String, _TokenType, is_token_subtype

from conform.common.languages import lexers_for
from conform.forms.annotations.quoting import continued_lines, quoted_spans

_CODING = re.compile(r"[ \t]*#.*coding[:=]")
_WHOLE_LINES = {"make", "ini", "properties", "docker", "systemd", "desktop"}
"""The lexers of languages in which a comment after a value would become a part of it."""


class Syntax:
    """What is known of one file's language. `sample` is an annotation, as bless would write it."""

    def __init__(self, name: str, sample: str) -> None:
        self._sample = sample
        lexers = (kind() for kind in lexers_for(posixpath.basename(name)))
        self._lexers = [lexer for lexer in lexers if _knows(lexer, sample)]
        self.takes_trailing = not any(lexer.aliases[0] in _WHOLE_LINES for lexer in self._lexers)

    def open_ends(self, lines: Sequence[str]) -> set[int]:
        """The numbers of the lines whose end is, or may be, inside a string or a continuation."""
        ends = continued_lines(lines)
        for span in quoted_spans(lines, self._sample, is_known=bool(self._lexers)):
            ends.update(range(span.first, span.last))
        for lexer in self._lexers:
            ends.update(self._probed(lexer, lines))
        return ends

    def is_same_program(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether two texts differ only in comments, as far as can be told."""
        if self._lexers:
            return all(_code(lexer, old) == _code(lexer, new) for lexer in self._lexers)
        return self._outline(old) == self._outline(new)

    def _outline(self, lines: Sequence[str]) -> object:
        strings = [span.text for span in quoted_spans(lines, self._sample, is_known=False)]
        return strings, len(continued_lines(lines))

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


def header_lines(lines: Sequence[str]) -> int:
    """How many lines must stay first and whole: a shebang, and Python's or Ruby's encoding."""
    if len(lines) > 1 and _CODING.match(lines[1]):
        return 2
    return 1 if lines and (lines[0].startswith("#!") or _CODING.match(lines[0])) else 0


def _knows(lexer: Lexer, comment: str) -> bool:
    tokens = lexer.get_tokens_unprocessed(f"{comment}\n")
    return all(_is_comment(kind) for _, kind, text in tokens if text.strip())


def _is_comment(kind: _TokenType) -> bool:
    return is_token_subtype(kind, Comment) and kind not in (Comment.Preproc, Comment.PreprocFile)


def _code(lexer: Lexer, lines: Sequence[str]) -> list[str]:
    """A program's strings and other words, without its comments."""
    parts = []
    for _, kind, text in lexer.get_tokens_unprocessed("\n".join([*lines, ""])):
        if is_token_subtype(kind, String):
            parts.append(text)
        elif not _is_comment(kind):
            parts += text.split()
    return parts
