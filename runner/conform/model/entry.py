"""An entry as it was loaded, or the reasons why it could not be."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from conform.common.environment import expand
from conform.model.diagnostics import Refuses
from conform.model.findings import Finding
from conform.model.goldens import Goldens, Origin
from conform.model.named import Named
from conform.model.schema.cases import FROM, AnnotationRule, Unstated
from conform.model.schema.files import Config, Gap, Requirement
from conform.model.schema.steps import Normalizer, Refusal
from conform.model.schema.values import REFUSING
from conform.model.schema.variants import Variant
from conform.model.step import Step
from conform.model.tree import Tree

if TYPE_CHECKING:
    from conform.model.checks import Check


class Provenance(Struct, frozen=True):
    """Why an entry exists, and how its answer is known."""

    method: str = ""
    guards: str = ""
    feature: str = ""
    classes: tuple[str, ...] = ()


class Case(Struct, frozen=True):
    """What a case in place adds to an entry."""

    folder: str
    """Where it lies, in the package."""
    file: str
    own_files: tuple[str, ...]
    """The files of the package that are the case itself."""
    dialect: str | None = None
    subject_at: str | None = None
    endings: tuple[str, ...] = ()
    """What its suite's globs end in, such as `.in.md`. The longest comes first."""
    has_golden_files: bool = False
    """Whether its suite keeps goldens apart from the input, in files or in members."""
    cwd: str | None = None
    """Where its steps start, if that is not its folder."""
    unstated: Unstated = "rejected"
    is_folder: bool = False

    @property
    def in_steps(self) -> "Case":
        """The case as its steps see it, from the folder that they start in."""
        if self.cwd is None:
            return self
        path = self.folder if self.is_folder else self.path_of(self.file)
        file = posixpath.relpath(f"/{path}", f"/{self.cwd}")
        return replace(self, folder="" if self.cwd == "." else self.cwd, file=file, cwd=None)

    @property
    def placeholders(self) -> dict[str, str]:
        for ending in self.endings:
            if self.file.endswith(ending) and self.file != ending:
                return {"file": self.file, "stem": self.file.removesuffix(ending)}
        return {"file": self.file, "stem": posixpath.splitext(self.file)[0]}

    def path_of(self, name: str) -> str:
        """The path in the package of a name in the case's folder."""
        return posixpath.normpath(posixpath.join(self.folder, name))

    def further_path(self, name: str) -> str:
        """The path in the package of something that `with` names."""
        if name.startswith(FROM):
            return posixpath.normpath(expand(name.removeprefix(FROM), self.placeholders))
        return self.path_of(expand(name, self.placeholders))


class Places(Struct, frozen=True):
    """Where an entry's parts are stored, and where reports say that they are."""

    locate: Callable[[str], str]
    """It gives the reported path of a stored file."""
    settings: str = ""
    """The reported path of the entry's own settings."""
    package_folder: str = ""
    """What comes before a path of the package, in the names of the stored files."""
    overlaid: Mapping[str, str] = {}
    """For each golden that the configuration's overlay gives, the file that it is in."""


class Entry(Named, frozen=True):
    """Everything that is needed to run an entry and judge it, whatever form it is stored in."""

    path: str
    """Where reports say that it is."""
    package: Tree
    provenance: Provenance
    places: Places
    steps: tuple[Step, ...] = ()
    checks: tuple["Check", ...] = ()
    """There is one for each form in which it may state an answer, in the order of judging."""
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
    rules: tuple[AnnotationRule, ...] = ()
    variants: tuple[Variant, ...] = ()
    gap: Gap | None = None
    requires: tuple[Requirement, ...] = ()
    locks: tuple[str, ...] = ()
    configs: tuple[str, ...] = ()
    """The names of all the configurations that it runs in."""
    configuration: Config | None = None
    case: Case | None = None

    def with_step(self, new: Step) -> "Entry":
        """The entry with this step in place of the one that has its name."""
        steps = tuple(new if step.name == new.name else step for step in self.steps)
        return replace(self, steps=steps)

    def with_check(self, new: "Check") -> "Entry":
        """The entry with this check in place of the one of its form."""
        checks = tuple(new if type(check) is type(new) else check for check in self.checks)
        return replace(self, checks=checks)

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

    @property
    def package_folder(self) -> str:
        return self.places.package_folder

    def stored_name(self, file: str) -> str:
        """The file that really holds a golden, which may be in the configuration's overlay."""
        return self.places.overlaid.get(file, file)

    def place(self, file: str) -> str:
        """Where reports say that one of its files is."""
        return self.places.locate(self.stored_name(file))

    def source_place(self, name: str) -> str:
        """Where reports say that a file of its package is."""
        return self.places.locate(self.package_folder + name)

    def may_bless_exit(self, statuses: Iterable[int]) -> bool:
        """Whether a bless may move a step between these statuses. A shell's own are never right."""
        refusing = (each for each in self.refusal.possible_statuses if each in REFUSING)
        return {0, *refusing}.issuperset(statuses)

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
