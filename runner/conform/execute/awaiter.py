"""Waiting for a program to print something."""

import re

from conform.common.text import plain
from conform.system.processes import Capture


class Awaiter:
    """Looks for patterns in a stream as it grows, each after the end of the last match."""

    _LOOK_BACK = 1 << 16

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._start = 0
        """The first byte that is still looked at."""
        self._passed = 0
        """How many characters from there on have been matched."""
        self._line_starts: list[int] = []

    def _text(self) -> str:
        return plain(bytes(self._capture.data[self._start :]))

    def line_typed(self) -> None:
        """Echo is off, but to a person what comes next starts a new line."""
        self._line_starts.append(len(self._text()))

    def sees(self, pattern: re.Pattern[str]) -> bool:
        text, passed = self._text(), self._passed
        self._line_starts = [each for each in self._line_starts if each >= passed]
        # `\A` means where the last match ended.
        starts = [*self._line_starts, passed] if "\\A" in pattern.pattern else self._line_starts
        found = [(pattern.search(text, passed), 0), *((pattern.match(text[n:]), n) for n in starts)]
        spans = [(at + match.start(), at + match.end()) for match, at in found if match]
        if spans:
            self._passed = min(spans)[1]
        elif len(self._capture.data) - self._start > 2 * self._LOOK_BACK:
            self._forget(len(text))
        return bool(spans)

    def _forget(self, length: int) -> None:
        """Drop old output, or a flood would be searched from its start after every read."""
        self._start = len(self._capture.data) - self._LOOK_BACK
        dropped = length - len(self._text())
        # The cut is no start of a line.
        self._passed = max(1, self._passed - dropped)
        self._line_starts = [each - dropped for each in self._line_starts]
