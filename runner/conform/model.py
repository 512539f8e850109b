"""The frozen records that flow through the gate: Site, Entry, Subject, Observation."""

from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct

from conform.common.content import EMPTY, Content
from conform.common.environment import expand
from conform.findings import Finding
from conform.results import Identity, Origin, Provenance, Result
from conform.schema.files import Gap, SubjectSpec
from conform.schema.steps import Normalizer, Refusal, Step
from conform.schema.variants import Variant

CONFIG = "conform.toml"

Edits = Mapping[str, bytes | None]
"""New bytes for an entry's files, by their path in it. None removes one."""

Layout = Literal["plain", "elsewhere", "relocate", "symlink-root", "file-order"]
"""Where and how the scratch copy is laid out."""

WORK, HOME, TEMP = "work", "conform-home", "conform-tmp"
"""The names in a scratch folder. Fixtures lie beside them."""


class Site(Struct, frozen=True):
    """A place that discovery found: an entry or, with findings, something that should be one."""

    id: str
    findings: tuple[Finding, ...] = ()


class Tree(Struct, frozen=True):
    """A folder to copy. Paths are relative to it, and parents come first."""

    folder: str
    folders: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


class Golden(Struct, frozen=True):
    path: str
    """Where reports say it is."""
    content: Content
    overlay: bool = False
    """It belongs to a variant or a gap, not to the entry itself."""


Goldens = Mapping[str, Golden]
"""By `STEP.stdout`, `STEP.stderr` or `STEP.files/PATH`."""


def step_of(golden: str) -> str:
    return golden.partition("/")[0].rpartition(".")[0]


class Diagnostic(Struct, frozen=True):
    code: str
    path: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"@{self.path}" if self.path else ""
        return self.code + place + (f":{self.line}" if place and self.line is not None else "")


class Refuses(Struct, frozen=True):
    """The diagnostics that a package must be refused with."""

    codes: tuple[Diagnostic, ...]
    further: bool = False
    path: str = ""
    step: str = ""
    exit: tuple[int, ...] = ()
    by_variant: bool = False
    """Then an earlier subject step may be the one that refuses."""


class Entry(Struct, frozen=True):
    id: str
    package: Tree
    provenance: Provenance
    steps: tuple[Step, ...] = ()
    left_out: tuple[str, ...] = ()
    fixtures: Mapping[str, Tree] = {}
    goldens: Goldens = {}
    overlays: Mapping[str, Goldens] = {}
    """The goldens in each `golden/@NAME/`."""
    origin: Origin | None = None
    refuses: Refuses | None = None
    refusal: Refusal = Refusal()
    normalizers: tuple[Normalizer, ...] = ()
    variants: tuple[Variant, ...] = ()
    gap: Gap | None = None
    requires: tuple[str, ...] = ()
    faults: tuple[Finding, ...] = ()
    """Why it is rejected."""
    layout: Layout = "plain"
    value: str | None = None
    """What `{value}` stands for."""

    @property
    def path(self) -> str:
        return f"corpus/{self.id}"

    @property
    def uses_subject(self) -> bool:
        """As far as its steps show: a script may also reach for $CONFORM_SUBJECT."""
        return any(not step.run or "CONFORM_SUBJECT" in " ".join(step.run) for step in self.steps)

    def rejection(self) -> Result:
        return Result(self.id, "rejected", findings=self.faults, provenance=self.provenance)


class Subject(Struct, frozen=True):
    """A program that is ready to run."""

    spec: SubjectSpec
    placeholders: Mapping[str, str]
    program: str
    identity: Identity
    aliases: tuple[tuple[bytes, bytes], ...] = ()
    """Paths of its own, and what they read as."""

    def argv(self, work: str) -> list[str]:
        values = {**self.placeholders, "work": work}
        return [self.program, *(expand(word, values) for word in self.spec.command[1:])]

    def env(self, work: str) -> dict[str, str]:
        values = {**self.placeholders, "work": work}
        return {name: expand(text, values) for name, text in self.spec.env.items()}


class Subjects(Struct, frozen=True):
    main: Subject
    named: Mapping[str, Subject | None] = {}
    """None for one that is not installed."""


Ending = Literal["exited", "stopped", "timed-out", "flooded", "not-started", "unanswered"]


class Observation(Struct, frozen=True):
    """What one step did."""

    ending: Ending
    status: int | None
    """Negative for a signal, and None where conform ended the process or none ran."""
    file: Callable[[str], Content | None]
    """A file of the package, as the step left it."""
    stdout: Content = EMPTY
    stderr: Content = EMPTY
    problem: str = ""
    """What it was waiting for, or why it could not start."""
    unexpected: tuple[str, ...] = ()
    """Paths against `absent` or `writes`, each with what happened to it."""
    folder: str = ""
    """The scratch folder, which holds the package and all beside it."""
    aliases: tuple[tuple[bytes, bytes], ...] = ()
    """Real paths, and what they read as."""

    def stream(self, name: str) -> Content:
        return self.stdout if name == "stdout" else self.stderr
