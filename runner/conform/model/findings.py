"""Findings: what conform tells people about a fault.

A finding is for reports. Code that must act on a fault reads a typed record instead, such as a
mismatch, and never a finding's message, path or help. Text here is raw: report/ escapes it.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from conform.common.text import clip
from conform.model.causes import Hits
from conform.model.codes import CODES, FAILED, NO_VERDICT, USAGE
from conform.model.places import real_line


class Line(Struct, frozen=True):
    """One line of a diff or of quoted output."""

    kind: Literal["same", "old", "new", "heading", "note"]
    text: str


class Output(Struct, frozen=True):
    """What a program printed. Reports quote its last lines."""

    data: bytes
    lines: int = 20


Detail = tuple[Line | Output, ...]
"""The evidence that is shown below a finding's message."""


def notes(*texts: str) -> Detail:
    return tuple(Line("note", text) for text in texts)


class Finding(Struct, frozen=True):
    code: str
    message: str
    path: str = ""
    """Relative to the folder of conform.toml."""
    line: int | None = None
    step: str = ""
    variant: str | None = None
    seed: int | None = None
    value: str | None = None
    detail: Detail = ()
    help: str = ""
    """The next thing to do, where the code's usual advice does not fit."""
    status: int | None = None
    """The exit status that was wrong."""
    change: Detail = ()
    """How a variant changed the input."""
    causes: tuple[Hits, ...] | None = None
    """None if its message is its cause. The first finding of a mismatch has those of all."""
    source: str = ""
    """The line or the command of the entry that it is about."""
    whole: Detail = ()
    """All of a diff of which `detail` is only the start."""

    @property
    def real_line(self) -> int | None:
        """The line in the file on disk. `line` may count from the start of a part of that."""
        return real_line(self.path, self.line)


class Fault(Exception):
    """Findings that end the work at hand."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings

    @property
    def code(self) -> str:
        return self.findings[0].code


def fault(code: str, message: str, path: str = "", *, detail: Detail = (), help: str = "") -> Fault:
    return Fault(Finding(code, message, path, detail=detail, help=help))


def from_exception(error: Exception) -> tuple[Finding, ...]:
    if isinstance(error, Fault):
        return error.findings
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        return (Finding("io-error", f"{error.strerror or error}{place}"),)
    from traceback import extract_tb

    frames = (f"{frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__))
    return (Finding("internal-error", clip(repr(error), 1000), detail=notes(*frames)),)


def exit_status(findings: Iterable[Finding]) -> int:
    """The status that a command with these findings exits with. Failure outranks no verdict."""
    statuses = {CODES[each.code].exit if each.code in CODES else FAILED for each in findings}
    return next((status for status in (USAGE, FAILED, NO_VERDICT) if status in statuses), 0)
