"""The ways in which a step can differ from what its entry says.

The judge returns these, with the expected and the actual values whole. Bless, gaps and variants
act on them, and report/mismatches.py words each one as a finding.
"""

from typing import Any, Literal

from msgspec import Struct

from conform.common.content import Content
from conform.model.annotations import Annotation, Printed
from conform.model.entry import Diagnostic, Refuses
from conform.model.goldens import Golden, GoldenName
from conform.model.observation import Death, ForeignOrigin, UnexpectedFile
from conform.model.schema.steps import Expect, Mode
from conform.model.transcript import Exchange


class Mismatch(Struct, frozen=True):
    pass


class NotStarted(Mismatch, frozen=True):
    reason: str


class TimedOut(Mismatch, frozen=True):
    seconds: float
    awaited: str


class Flooded(Mismatch, frozen=True):
    limit: int


class Signalled(Mismatch, frozen=True):
    signal: int


class SubjectDied(Mismatch, frozen=True):
    death: Death


class NotStopped(Mismatch, frozen=True):
    pass


class WrongOrigin(Mismatch, frozen=True):
    origin: ForeignOrigin


class SlowPattern(Mismatch, frozen=True):
    seconds: float


class CrashPrinted(Mismatch, frozen=True):
    line: str
    is_built_in: bool = False
    """Whether it is a crash report that conform knows, and not one of the subject's patterns."""


class MisusePrinted(Mismatch, frozen=True):
    line: str


class Unanswered(Mismatch, frozen=True):
    """The program ended before it printed what `ready` or a dialogue awaited."""

    awaited: str


class TooLargeToCompare(Mismatch, frozen=True):
    reason: str


class WrongExit(Mismatch, frozen=True):
    expected: tuple[int, ...]
    actual: int
    must_refuse: bool


class NoSignal(Mismatch, frozen=True):
    """The step exited, though it should have died on its `signal`."""

    actual: int


class WrongCodes(Mismatch, frozen=True):
    """The printed diagnostics are not the listed ones."""

    expected: Refuses
    actual: tuple[Diagnostic, ...]
    missing: tuple[Diagnostic, ...]
    extra: tuple[Diagnostic, ...]
    """Printed but not listed, whether or not further codes are allowed."""
    extra_allowed: bool


class WrongDiagnostics(Mismatch, frozen=True):
    """The printed diagnostics are not the annotated ones."""

    missing: tuple[Annotation, ...]
    extra: tuple[Printed, ...]
    unmet_tags: tuple[tuple[Annotation, ...], ...]
    """The `one_of` and `some_of` sets of which none was printed."""


class ExchangeDiffers(Mismatch, frozen=True):
    """A command of a transcript printed other lines, or ended with another status."""

    exchange: Exchange
    updated: tuple[str, ...]
    """The lines that would be right, with each old one that still matches."""
    status: int
    status_differs: bool


class SessionEnded(Mismatch, frozen=True):
    """A transcript's shell ended before this command ran."""

    exchange: Exchange


class SessionSkipped(Mismatch, frozen=True):
    """A transcript said, by its status, that a program is missing."""


class OutputDiffers(Mismatch, frozen=True):
    """A stream or a file is not as its golden says."""

    name: GoldenName
    golden: Golden | None
    """None for a stream that must be empty because it has no golden."""
    expected: bytes
    actual: bytes | None
    """With paths replaced and normalisers applied. None for a file that does not exist."""
    mode: Mode
    tolerance: float


class TreeDiffers(Mismatch, frozen=True):
    """A folder is not as its goldens say."""

    folder: str
    files: tuple[OutputDiffers, ...]
    """One that was added has no golden, and one that was removed has no `actual`."""
    modes: tuple[str, ...]
    """The files that gained or lost the execute bit."""
    oddities: tuple[str, ...]


class AssertionFails(Mismatch, frozen=True):
    """An `expect` does not hold. Each subclass is one way to fail."""

    expect: Expect


class FileMissing(AssertionFails, frozen=True):
    other: bool
    """Whether it is the file that `same_as` or `differs_from` names."""


class NoSuchValue(AssertionFails, frozen=True):
    """There is no JSON value at the assertion's pointer."""

    other: bool
    text: bytes
    syntax_error: str
    """Empty if the text is JSON."""


class WrongText(AssertionFails, frozen=True):
    actual: bytes


class WrongValue(AssertionFails, frozen=True):
    actual: Any
    tolerance: float


class UnsearchableValue(AssertionFails, frozen=True):
    """`contains` or `lacks` was asked of a JSON value that cannot hold such a thing."""

    actual: Any


class NotTheSame(AssertionFails, frozen=True):
    """`same_as` does not hold. The sides are JSON values, normalised bytes, or large contents."""

    expected: Any | bytes | Content
    actual: Any | bytes | Content


class NotDifferent(AssertionFails, frozen=True):
    pass


class ReferenceAltered(AssertionFails, frozen=True):
    """The subject changed the file that its result is compared with."""


class NothingRan(Mismatch, frozen=True):
    pattern: str


class UnexpectedFiles(Mismatch, frozen=True):
    files: tuple[UnexpectedFile, ...]


class CanaryCreated(Mismatch, frozen=True):
    path: str


class PathEscaped(Mismatch, frozen=True):
    path: str


class NotSaved(Mismatch, frozen=True):
    path: str
    reason: str


class Leak(Mismatch, frozen=True):
    """Something that the steps left behind when the entry ended."""

    kind: Literal["processes", "temp"]
    names: tuple[str, ...]
