"""The labels, notes and helps that stand below a diagnostic, in the layout that rustc has."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from conform.model.diagnostics import Diagnostic

_HEADLINE = re.compile(r"(?P<level>error|warning|note|help)(?:\[\w+\])?: (?P<message>.*)")
_ARROW = re.compile(r" *(?P<mark>-->|:::) (?P<path>.+):(?P<line>\d{1,9}):\d+")
_FOOTNOTE = re.compile(r" += (?P<level>note|help): (?P<message>.*)")
_SOURCE = re.compile(r" *(?P<line>\d{1,9}) [-|+~](?P<text>.*)")
_DRAWING = re.compile(r" +\|(?P<marks>(?:[ |_/]|[-^+~]+(?![^ |_^+~-]))*)(?P<label>.*)")
_SPAN_START = re.compile(r"(?<= )(?:/(?= )|(?= _+[-^|]))")
_SPAN_END = re.compile(r"\|_")
_ONLY_RENDERED = re.compile(r"this \w+ originates in the ")
"""rustc adds this note as it prints, so compiletest never sees it."""


class Remark(NamedTuple):
    diagnostic: Diagnostic
    is_continuation: bool = False
    """A further line of a message may have an annotation, and needs none."""


def remarks_in(lines: Iterable[str]) -> list[Remark]:
    reader = _Reader()
    for line in lines:
        reader.read(line)
    reader.settle(None)
    return reader.remarks


class _Reader:
    """A remark with no place of its own in the diagnostic's file has the diagnostic's."""

    def __init__(self) -> None:
        self.remarks: list[Remark] = []
        self._parent: Diagnostic | None = None
        self._path, self._line = "", 0
        """The source line that was last shown."""
        self._waiting: list[tuple[str, str]] = []
        """The level and the lines of a remark whose place may still come."""
        self._last: Diagnostic | None = None
        """The remark that an indented line would continue."""
        self._span_starts: dict[int, int] = {}
        """For the column in which a span of several lines is drawn, the line that it starts on."""

    def read(self, line: str) -> None:
        last, self._last = self._last, None
        if match := _HEADLINE.fullmatch(line):
            self.settle(None)
            if match["level"] in ("error", "warning"):
                self._parent = None
            else:
                self._waiting = [(match["level"], match["message"])]
        elif match := _ARROW.fullmatch(line):
            self._path, self._line = match["path"], int(match["line"])
            self._parent = self._parent or Diagnostic(path=self._path, line=self._line)
            self.settle(self._line)
        elif match := _FOOTNOTE.fullmatch(line):
            self.settle(None)
            if not _ONLY_RENDERED.match(match["message"]):
                self._last = self._add(match["level"], match["message"], None)
        elif match := _SOURCE.fullmatch(line):
            if self._waiting and self._parent:
                # A suggestion names no file if it is in the diagnostic's own.
                self._path = self._parent.path or ""
            self._line = int(match["line"])
            self.settle(self._line)
            self._see_span_starts(match["text"])
        elif match := _DRAWING.fullmatch(line):
            self._read_drawing(match["marks"], match["label"])
        elif line.startswith(" ") and self._waiting:
            self._waiting.append((self._waiting[0][0], line.strip()))
        elif line.startswith(" ") and last:
            further = Diagnostic("", last.path, last.line, last.level, line.strip())
            self.remarks.append(Remark(further, is_continuation=True))
            self._last = last

    def settle(self, line: int | None) -> None:
        for index, (level, message) in enumerate(self._waiting):
            self._add(level, message, line, is_continuation=index > 0)
        self._waiting = []

    def _add(
        self, level: str, message: str, line: int | None, *, is_continuation: bool = False
    ) -> Diagnostic:
        parent = self._parent or Diagnostic()
        if line is None or self._path != parent.path:
            line = parent.line
        remark = Diagnostic("", parent.path, line, level, message)
        self.remarks.append(Remark(remark, is_continuation))
        return remark

    def _see_span_starts(self, text: str) -> None:
        for start in _SPAN_START.finditer(text):
            if not text[: start.start()].strip(" |"):
                self._span_starts[start.start()] = self._line

    def _read_drawing(self, marks: str, label: str) -> None:
        self._see_span_starts(marks)
        if ends := list(_SPAN_END.finditer(marks)):
            # Its labels, on this line and below, are about the line that the span starts on.
            self._line = self._span_starts.get(ends[0].start(), self._line)
        if not (label and self._parent and self._path == self._parent.path):
            return
        if label.startswith("help: "):
            self._add("help", label.removeprefix("help: "), self._line)
        else:
            self._add("note", label, self._line)
