"""What a command concludes. These records are the JSON report."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from conform.findings import Finding, exit_status
from conform.schema.files import Gap

REPORT_FORMAT = 1
Status = Literal["passed", "failed", "rejected", "gap", "skipped"]
Origin = Literal["pinned", "recorded"]


class Provenance(Struct, frozen=True):
    method: str = ""
    guards: str = ""
    feature: str = ""
    classes: tuple[str, ...] = ()


class VariantResult(Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "skipped"]
    runs: int = 0
    failures: int = 0
    reason: str = ""
    missing: bool = False
    """It was skipped for want of a program."""


class Kept(Struct, frozen=True):
    """A scratch copy that `--keep` left, and the commands that ran in it."""

    folder: str
    commands: tuple[str, ...]


class Result(Struct, frozen=True):
    id: str
    status: Status
    golden: Origin | None = None
    seconds: float = 0.0
    findings: tuple[Finding, ...] = ()
    provenance: Provenance = Provenance()
    reason: str = ""
    """Why it was skipped."""
    gap: Gap | None = None
    left_out: tuple[str, ...] = ()
    """Steps that `when` left out."""
    variants: tuple[VariantResult, ...] = ()
    cached: bool = False
    kept: tuple[Kept, ...] = ()

    @property
    def label(self) -> str:
        return "cached" if self.cached else self.status

    @property
    def faults(self) -> tuple[Finding, ...]:
        """The findings that count against the run: a gap's are expected."""
        return () if self.status == "gap" else self.findings

    @property
    def fails(self) -> bool:
        return bool(self.faults) or self.status in ("failed", "rejected")


class Identity(Struct, frozen=True):
    """Which program gave the results."""

    command: tuple[str, ...] = ()
    commit: str = ""
    dirty: bool = False
    built: bool = False
    program: str = ""
    version: str | None = None
    installed: bool = False
    """Then the commit is that of the corpus, and says nothing of the program."""
    changes: str = ""
    """In a shard's report, a hash of the source, corpus and command, for `merge` to compare."""


class ClassSummary(Struct, frozen=True):
    """A bug class, and what the corpus really does to cover it."""

    id: str
    invariant: str
    fixed_by: tuple[str, ...] = ()
    oracle: str = ""
    entries: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    mutants: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()


class Report(Struct, kw_only=True):
    """Filled in as a command goes, so that even one that is cut short leaves a true report."""

    format: int
    exit: int
    error: Finding | None = None
    """What ended the command early. It is among `findings` too."""
    shard: str | None = None
    selected: int
    subject: Identity | None = None
    entries: list[Result]
    command: str = "run"
    findings: list[Finding] = []
    """Those that belong to no one entry."""
    partial: bool = False
    notes: list[str] = []
    seconds: float = 0.0
    selection: str = ""
    """In a shard's report, a hash of the ids that all shards share out."""
    classes: list[ClassSummary] = []
    details: dict[str, Any] = {}
    """What is particular to the command."""

    def faults(self) -> Iterator[Finding]:
        yield from self.findings
        for result in self.entries:
            yield from result.faults

    def settle(self) -> None:
        """Derive the exit status from the findings, so that the two cannot disagree."""
        self.entries.sort(key=lambda result: result.id)
        statuses = {result.status for result in self.entries}
        if statuses == {"skipped"} and not self.error:
            self.findings.append(Finding("all-skipped", "every selected entry was skipped"))
        self.exit = exit_status(self.faults())


def new_report(command: str) -> Report:
    return Report(format=REPORT_FORMAT, exit=0, selected=0, entries=[], command=command)
