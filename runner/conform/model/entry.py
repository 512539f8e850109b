"""An entry as it was loaded, or the reasons why it could not be."""

import posixpath
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from conform.model.annotations import AnnotatedStep, Annotation
from conform.model.findings import Finding
from conform.model.goldens import Goldens, Origin
from conform.model.named import Named
from conform.model.schema.cases import AnnotationRule
from conform.model.schema.files import Config, Gap, Requirement
from conform.model.schema.steps import Expect, Normalizer, Refusal, Step
from conform.model.schema.variants import Variant
from conform.model.transcript import Transcript
from conform.model.tree import Tree
from conform.system.programs import COULD_NOT_START


class Provenance(Struct, frozen=True):
    """Why an entry exists, and how its answer is known."""

    method: str = ""
    guards: str = ""
    feature: str = ""
    classes: tuple[str, ...] = ()


class Diagnostic(Struct, frozen=True):
    """An error code, and its place where that is known."""

    code: str
    path: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"@{self.path}" if self.path else ""
        return self.code + place + (f":{self.line}" if place and self.line is not None else "")


class Refuses(Struct, frozen=True):
    """The diagnostics that a package must be refused with, and by which step."""

    codes: tuple[Diagnostic, ...]
    further: bool = False
    """Whether other diagnostics are allowed beside those."""
    path: str = ""
    """The file that lists the codes."""
    step: str = ""
    """The step that must refuse."""
    exit: tuple[int, ...] = ()
    other_steps: tuple[str, ...] = ()
    """Steps that may refuse in its place, which ends the entry."""
    instead: "RefusalChecks | None" = None
    """If given, what a step that refuses is held to in place of its usual checks."""


class RefusalChecks(Struct, frozen=True):
    goldens: Goldens = {}
    expect: Mapping[str, tuple[Expect, ...]] = {}
    """By the name of the step."""


class Case(Struct, frozen=True):
    """What a case in place adds to an entry."""

    folder: str
    """Where its steps start, in the package."""
    file: str
    own_files: tuple[str, ...]
    """The files of the package that are the case itself."""
    dialect: str | None = None
    subject_at: str | None = None
    endings: tuple[str, ...] = ()
    """What its suite's globs end in, such as `.in.md`. The longest comes first."""

    @property
    def placeholders(self) -> dict[str, str]:
        for ending in self.endings:
            if self.file.endswith(ending) and self.file != ending:
                return {"file": self.file, "stem": self.file.removesuffix(ending)}
        return {"file": self.file, "stem": posixpath.splitext(self.file)[0]}

    def path_of(self, name: str) -> str:
        """The path in the package of a name in the case's folder."""
        return posixpath.normpath(posixpath.join(self.folder, name))


class Entry(Named, frozen=True):
    """Everything that is needed to run an entry and judge it, whatever form it is stored in."""

    path: str
    """Where reports say that it is."""
    package: Tree
    provenance: Provenance
    locate: Callable[[str], str]
    """Where reports say that one of its stored files is."""
    steps: tuple[Step, ...] = ()
    own_steps: tuple[Step, ...] = ()
    """The steps as its entry.toml gives them, with nothing inherited."""
    left_out: tuple[str, ...] = ()
    """The names of the steps that `when` leaves out."""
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
    requires: tuple[Requirement, ...] = ()
    locks: tuple[str, ...] = ()
    configs: tuple[str, ...] = ()
    """All that it runs in."""
    configuration: Config | None = None
    stored_names: Mapping[str, str] = {}
    """For each golden that its configuration's overlay gives, the file that it is in."""
    exit_goldens: tuple[str, ...] = ()
    """The steps whose status a bless may change."""
    settings_path: str = ""
    """Where reports say that its own settings are."""
    package_folder: str = ""
    """What comes before a path of the package, in the names of its stored files."""
    case: Case | None = None
    rules: tuple[AnnotationRule, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    """All that are written in it, for any configuration."""
    annotated: Mapping[str, AnnotatedStep] = {}
    """By the name of the step."""
    stated_exits: tuple[str, ...] = ()
    """In an annotated entry, the steps whose status it states itself."""
    transcript: Transcript | None = None

    def writes_during(self, background: Step) -> list[str] | None:
        """What may be written while a background step runs. None if any path may be."""
        index = self.steps.index(background)
        steps = [each for each in self.steps[:index] if each.ready] + list(self.steps[index:])
        if any(each.writes is None for each in steps):
            return None
        return [
            path
            for each in steps
            for path in (*(each.writes or ()), *each.files, each.save)
            if path
        ]

    def place(self, file: str) -> str:
        """Where reports say that one of its files is."""
        return self.locate(self.stored_names.get(file, file))

    def source_place(self, name: str) -> str:
        """Where reports say that a file of its package is."""
        return self.locate(self.package_folder + name)

    def may_bless_exit(self, step: str, statuses: Iterable[int]) -> bool:
        """Whether a bless may move a step between these statuses. A shell's own are never right."""
        allowed = (0, *(each for each in self.refusal.exit if each < min(COULD_NOT_START)))
        return step in self.exit_goldens and all(each in allowed for each in statuses)

    @property
    def subject(self) -> str | None:
        """The one of [subjects] that its configuration tests, if any."""
        return self.configuration.subject if self.configuration else None

    @property
    def step_subjects(self) -> set[str]:
        """The names of [subjects] that it cannot run without."""
        return set(filter(None, (self.subject, *(step.subject for step in self.steps))))


class Rejection(Named, frozen=True):
    """Something in the corpus that should be an entry, and why it cannot run."""

    path: str
    findings: tuple[Finding, ...]
    provenance: Provenance = Provenance()
    draft: Entry | None = None
    """The entry as far as it could be read. Bless can complete one that only lacks a golden."""
    is_entry: bool = True
    """False for a settings file with a fault that shows only in the corpus as a whole."""
    leftovers: tuple[str, ...] = ()
    """The files that a bless wrote for a case that is gone, and so may remove."""
