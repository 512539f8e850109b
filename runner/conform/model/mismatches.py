"""The ways in which a step can differ from what its entry says.

The judge returns these, with the expected and the actual values whole. Bless, gaps and variants
act on them. report/mismatches/ words those that are here, and a form words its own.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from conform.model.causes import Difference
from conform.model.diagnostics import Diagnostic, Expected, Refuses
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.goldens import Golden, GoldenName
from conform.model.observation import Death, ForeignOrigin, Observation, UnexpectedFile
from conform.model.schema.steps import Expect, Mode


class Mismatch(Struct, frozen=True):
    def findings(self, entry: Entry, output: Detail) -> Iterable[Finding]:
        """A form's own mismatch in words. `output` quotes the step, unless another finding has."""
        raise NotImplementedError(f"no wording for {type(self).__name__}")

    def differences(self, entry: Entry, seen: Observation) -> Iterable[Difference]:
        """What differs in a form's own mismatch. With none, its finding's message is its cause."""
        return ()


class WrongAnswer(Mismatch, frozen=True):
    """The step ran to its end, but it did not give the entry's answer."""


class Blessable(WrongAnswer, frozen=True):
    """A wrong answer that a bless can make the right one."""


class SourceDiffers(Blessable, frozen=True):
    """The answer stands in a file of the package, which its dialect would have to rewrite."""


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
    is_wrapped: bool = False
    """Whether only its status shows that, as a wrapper script's does."""


class MayHaveAborted(Mismatch, frozen=True):
    """On Windows, it exited as `abort` does, and its entry does not name that status."""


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


class WrongCodes(Blessable, frozen=True):
    """The printed diagnostics are not the listed ones."""

    expected: Refuses
    actual: tuple[Diagnostic, ...]
    missing: tuple[Expected, ...]
    extra: tuple[Diagnostic, ...]
    """Printed but not listed, whether or not further codes are allowed."""
    extra_allowed: bool


class Skipped(Mismatch, frozen=True):
    """A script said, by its status, that a program is missing."""

    status: int

    @property
    def reason(self) -> str:
        return f"exits with {self.status}, which means that a program is missing"


class OutputDiffers(Blessable, frozen=True):
    """A stream or a file is not as its golden says."""

    name: GoldenName
    golden: Golden | None
    """None for a stream that must be empty because it has no golden."""
    expected: bytes
    actual: bytes | None
    """With paths replaced and normalisers applied. None for a file that does not exist."""
    mode: Mode
    tolerance: float


class TreeDiffers(Blessable, frozen=True):
    """A folder is not as its goldens say."""

    folder: str
    files: tuple[OutputDiffers, ...]
    """One that was added has no golden, and one that was removed has no `actual`."""
    modes: tuple[str, ...]
    """The files that gained or lost the execute bit."""
    oddities: tuple[str, ...]


class AssertionFails(WrongAnswer, frozen=True):
    """An `expect` does not hold."""

    expect: Expect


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
