"""One run of an entry's steps, as the engine asks execute/ for it."""

from collections.abc import Iterable
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from conform.model.entry import Entry
from conform.model.observation import TESTED
from conform.model.schema.files import SubjectSpec
from conform.model.step import Step
from conform.model.subject import Subject, Subjects

Layout = Literal["plain", "elsewhere", "relocate", "symlink-root", "file-order"]
"""Where and how the scratch copy is laid out."""

WORK = "work"
"""The name of the package's copy in a scratch folder. Fixtures lie beside it."""
TEMP = ".t"
"""The name of TMPDIR. It is short, since a socket's whole path may hold only 104 bytes."""

RESERVED_PREFIX = "conform-"
"""Every other name that conform puts in a scratch folder starts with this."""


class Lender(Protocol):
    """It has a folder that stands in for the copy of a package, for one run at a time."""

    def lend(self, place: str) -> None:
        """Put the folder in place of this empty one."""

    def take_back(self, place: str) -> None: ...


class Plan(Struct, frozen=True):
    entry: Entry
    subjects: Subjects
    layout: Layout = "plain"
    value: str | None = None
    """What `{value}` stands for in the steps' variables."""
    canary: str = ""
    """If given, no step may create a file whose name starts with this."""
    also_judged_as: tuple[Entry, ...] = ()
    """Other entries that the observations will be held against, whose files are needed too."""
    stand_in: Subject | None = None
    """The subject that a variant tests in place of the main one."""

    may_be_warm: bool = False
    workspace: Lender | None = None

    @property
    def subject(self) -> Subject:
        """The subject under test."""
        return self.stand_in or self.subjects.called(self.entry.subject)

    def subject_of(self, step: Step) -> Subject:
        return self.subjects.called(step.subject) if step.subject else self.subject

    def spec_of(self, step: Step, started: Iterable[str]) -> SubjectSpec:
        """The step's subject, with the `crash` patterns of any other that it started."""
        spec = self.subject_of(step).spec
        others = [self.subjects.called(name).spec for name in sorted(started) if name != TESTED]
        return replace(spec, crash=sum((e.crash for e in others), spec.crash)) if others else spec

    def checked_files(self, step: str) -> set[str]:
        """The files of the package that are looked at after a step."""
        paths: set[str | None] = set()
        for entry in (self.entry, *self.also_judged_as):
            paths.update(name.target.path for name in entry.goldens if name.step == step)
            for expect in (e for each in entry.steps if each.name == step for e in each.expect):
                paths.update((expect.file, expect.other_file))
        return set(filter(None, paths))
