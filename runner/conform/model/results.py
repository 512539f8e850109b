"""What a command concludes. report/json_report.py has the form in which it is published."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from conform.model.causes import Symptom
from conform.model.entry import Entry, Provenance, Rejection
from conform.model.findings import Finding, exit_status
from conform.model.goldens import Origin
from conform.model.named import Named
from conform.model.schema.files import Gap
from conform.model.subject import Identity

Status = Literal["passed", "failed", "rejected", "gap", "skipped"]


class VariantResult(Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "skipped"]
    runs: int = 0
    failures: int = 0
    reason: str = ""
    missing: bool = False
    """Whether it was skipped for want of a program."""


class ScratchCopy(Struct, frozen=True):
    """A scratch copy that `--keep` left, and the commands that ran in it."""

    folder: str
    commands: tuple[str, ...]


class Result(Named, frozen=True):
    """How one entry fared. Its status follows from its findings, so the two cannot disagree."""

    path: str
    state: Literal["ran", "cached", "rejected", "gap", "skipped"] = "ran"
    findings: tuple[Finding, ...] = ()
    """Each counts against the run."""
    known_findings: tuple[Finding, ...] = ()
    """How a gap fails, as its `[gap]` table says that it will."""
    golden: Origin | None = None
    seconds: float = 0.0
    provenance: Provenance = Provenance()
    reason: str = ""
    """Why it was skipped."""
    gap: Gap | None = None
    left_out: tuple[str, ...] = ()
    """The steps that `when` left out."""
    variants: tuple[VariantResult, ...] = ()
    kept: tuple[ScratchCopy, ...] = ()
    ran_subject: bool = False
    runs: int = 1
    failures: int = 0
    """Under `--repeat`, how many of its runs failed."""
    symptoms: frozenset[Symptom] = frozenset()
    """Only a proof asks for these."""
    warm: bool = False
    """Whether any of its steps had a warm start."""
    why_cold: str = ""
    """Why the subject cannot have a warm start at all, though it has `preload`."""
    settings_path: str = ""
    """For a gap, the file that says so."""

    @classmethod
    def of(cls, loaded: Entry | Rejection) -> "Result":
        """The result before anything has run: a rejection, or a pass to add findings to."""
        name, path, about = loaded.id, loaded.path, loaded.provenance
        if isinstance(loaded, Rejection):
            rejected = cls(name, path, "rejected", loaded.findings, config=loaded.config)
            return replace(rejected, provenance=about)
        return cls(
            name,
            path,
            config=loaded.config,
            golden=loaded.origin,
            provenance=about,
            gap=loaded.gap,
            settings_path=loaded.places.settings if loaded.gap else "",
            left_out=loaded.left_out,
        )

    @property
    def status(self) -> Status:
        if self.state == "rejected" or self.state == "skipped":
            return self.state
        if self.findings:
            return "failed"
        return "gap" if self.state == "gap" else "passed"

    @property
    def cached(self) -> bool:
        return self.state == "cached" and not self.findings

    @property
    def label(self) -> str:
        """The status as people are shown it."""
        return "cached" if self.cached else self.status

    def failing(self, *findings: Finding) -> "Result":
        """A failure with these findings in place of its own."""
        return replace(self, state="ran", findings=findings, known_findings=())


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


class Report(Struct):
    """Filled in as a command goes, so that even one that is cut short leaves a true report."""

    command: str
    exit: int = 0
    error: Finding | None = None
    """What ended the command early. It is among `findings` too."""
    shard: str | None = None
    selected: int = 0
    subject: Identity | None = None
    entries: list[Result] = []
    findings: list[Finding] = []
    """Those that belong to no one entry."""
    warnings: list[Finding] = []
    """These cannot hide a wrong answer, and so leave the exit status alone."""
    corpus_format: int = 1
    """The format that conform.toml gives."""
    not_applied: dict[str, str] = {}
    """The configurations that do not apply here, each with the reason."""
    partial: bool = False
    notes: list[str] = []
    seconds: float = 0.0
    build_seconds: float = 0.0
    """How much of that went into getting the subjects ready."""
    selection: str = ""
    """In a shard's report, a hash of the ids that all shards share out."""
    classes: list[ClassSummary] = []
    details: dict[str, Any] = {}
    """What is particular to the command."""

    def all_findings(self) -> Iterator[Finding]:
        yield from self.findings
        for result in self.entries:
            yield from result.findings

    def settle(self) -> None:
        """Sort the results, and derive the exit status from the findings."""
        self.entries.sort(key=lambda result: result.id)
        statuses = {result.status for result in self.entries}
        if statuses == {"skipped"} and not self.error:
            self.findings.append(Finding("all-skipped", "every selected entry was skipped"))
        self.exit = exit_status(self.all_findings())
