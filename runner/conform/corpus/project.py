"""Finding and loading conform.toml, and the settings that groups pass down."""

import copy
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from conform.common.environment import SEARCH_PATHS
from conform.common.files import upward
from conform.common.text import some, suggestion
from conform.corpus.fixtures import prepared_steps
from conform.corpus.reading import parse_mended, read_optional, read_text
from conform.corpus.settings import Settings, inherit, malformed
from conform.corpus.unread_files import misplaced_files
from conform.corpus.unread_keys import unread_in_config
from conform.model.codes import FORMAT
from conform.model.findings import Fault, Finding, fault
from conform.model.forms import Forms
from conform.model.layout import CLASSES, CONFIG, EXEMPTIONS, GROUP_FILE
from conform.model.schema.files import (
    BugClass,
    ClassesFile,
    ConformFile,
    Exemption,
    ExemptionsFile,
    GroupFile,
    SubjectSpec,
)
from conform.model.step import Step
from conform.system.paths import abspath, joinpath, realpath

if TYPE_CHECKING:
    from conform.corpus.cases.suite import Suite


class GitFiles(NamedTuple):
    """Files of the corpus that git and conform see differently. Each list is sorted."""

    ignored: Sequence[str] = ()
    litter: Sequence[str] = ()
    """Tracked files that conform takes for a file manager's."""


class Project:
    """A corpus and its configuration. Entries are read only when asked for."""

    def __init__(self, root: str, forms: Forms, *, timeout_scale: float = 1) -> None:
        self.root, self.forms, self.timeout_scale = root, forms, timeout_scale
        self.git_files = GitFiles()
        """The engine fills this in."""
        self.drafts: dict[str, str] = {}
        """The texts of group files that are not written yet, by their paths."""
        text = read_text(root, CONFIG, "bad-config")
        self.config, raw, misspelt = parse_mended(text, CONFIG, ConformFile, "bad-config")
        settings = inherit(Settings(), self.config, raw, CONFIG)
        messages = [*_problems(self.config)]
        findings = [Finding("bad-config", f"{CONFIG}: {each}", CONFIG) for each in messages]
        self.fixture_steps, faults = prepared_steps(self.config, raw, settings.defaults)
        self.sweep_steps: dict[str, tuple[Step, ...]] = {}
        if self.config.sweep:
            from conform.corpus.sweeps import sweep_steps

            self.sweep_steps, further = sweep_steps(self.config, raw, settings.defaults)
            faults += further
        settings = replace(settings, faults=(*settings.faults, *faults))
        findings += [
            Finding("bad-config", each.message, CONFIG) for each in malformed(settings.faults)
        ]
        if misspelt or findings:
            raise Fault(*misspelt, *findings)
        if unread := (*settings.faults, *unread_in_config(self.config), *misplaced_files(root)):
            raise Fault(*unread)
        self._settings = {"": replace(settings, faults=())}
        self._suites: dict[str, Suite | None] = {}
        self.source = realpath(joinpath(root, self.config.subject.source))

    @cached_property
    def classes(self) -> tuple[BugClass, ...]:
        return read_optional(self.root, CLASSES, ClassesFile, "bad-config").classes

    @cached_property
    def class_ids(self) -> list[str]:
        return [each.id for each in self.classes]

    @cached_property
    def exemptions(self) -> tuple[Exemption, ...]:
        return read_optional(self.root, EXEMPTIONS, ExemptionsFile, "bad-config").exempt

    def settings(self, group: str) -> Settings:
        """What the entries of a folder, such as `corpus/enums`, inherit."""
        if group not in self._settings:
            self._settings[group] = self._read_group(group)
        return self._settings[group]

    def suite(self, group: str) -> "Suite | None":
        """The cases of a group whose group.toml has a well-formed [cases] table."""
        if group not in self._suites:
            settings = self.settings(group)
            is_own = settings.cases and settings.cases[0] == f"{group}/{GROUP_FILE}"
            spec = settings.cases[1] if settings.cases and is_own else None
            self._suites[group] = None
            if spec:
                from conform.corpus.cases.suite import Suite

                suite = Suite(self.root, group, spec, self.source, settings, self.forms)
                self._suites[group] = suite
        return self._suites[group]

    @property
    def suites_met(self) -> "list[Suite]":
        """Those of the groups that have been read so far."""
        return list(filter(None, self._suites.values()))

    def reread(self) -> "Project":
        """The same corpus, as it is on disk now."""
        return Project(self.root, self.forms, timeout_scale=self.timeout_scale)

    def moved_to(self, root: str, source: str) -> "Project":
        """The same configuration over another checkout's corpus."""
        other = copy.copy(self)
        other.root, other.source = root, source
        other._settings, other._suites = {"": self._settings[""]}, {}
        return other

    def _read_group(self, group: str) -> Settings:
        above = self.settings(os.path.dirname(group))
        path = f"{group}/{GROUP_FILE}"
        if path not in self.drafts and not os.path.lexists(f"{self.root}/{path}"):
            return above
        try:
            text = self.drafts.get(path) or read_text(self.root, path, "bad-entry")
            file, raw, misspelt = parse_mended(text, path, GroupFile, "bad-entry")
        except Fault as error:
            return Settings(faults=above.faults + error.findings, unreadable=True)
        faults = (*above.faults, *misspelt, *self._dialect_faults(file, path))
        return inherit(replace(above, faults=faults), file, raw, path)

    def _dialect_faults(self, file: GroupFile, path: str) -> Iterator[Finding]:
        known = [form.dialect for form in self.forms if form.dialect]
        if file.cases and (name := file.cases.dialect) not in (None, *known):
            message = f"[cases] has the `dialect` `{name}`, where it can have {some(known)}"
            yield Finding("bad-entry", f"{path}: {message}", path)


def find_root(start: str) -> str:
    """The nearest folder with a conform.toml, at or above `start` or in its conformance/."""
    for folder in upward(realpath(start)):
        for root in (folder, joinpath(folder, "conformance")):
            if os.path.lexists(joinpath(root, CONFIG)):
                return realpath(root)
    raise fault(
        "bad-config",
        f"no {CONFIG} or conformance/{CONFIG} in {abspath(start)} or above it",
        help="start a corpus with `conform init`, or name its folder with `-C DIR`",
    )


def _problems(config: ConformFile) -> Iterator[str]:
    if not 1 <= config.format <= FORMAT:
        yield f"this release reads formats 1 to {FORMAT}, not {config.format}; upgrade conform"
    called = [name for spec in (config.subject, *config.subjects.values()) for name in spec.names]
    for name in sorted({name for name in called if called.count(name) > 1}):
        yield f"`{name}` is in `names` more than once"
    yield from _subject_problems("subject", config.subject)
    yield from _shadowing(config.subject)
    for name, spec in config.subjects.items():
        yield from _subject_problems(f"subjects.{name}", spec)
    names = [inventory.name for inventory in config.inventory]
    for inventory in config.inventory:
        about = f"inventory `{inventory.name}`"
        ways = {"probes", "refusals", *names} - {inventory.name}
        if names.count(inventory.name) > 1 or inventory.name in ("probes", "refusals"):
            yield f"{about} needs a name of its own"
        if (inventory.args is None) == (inventory.run is None):
            yield f"{about} needs either `args` or `run`"
        if inventory.covered_by not in ways:
            hint = suggestion(inventory.covered_by, ways)
            yield f"{about} cannot be covered by `{inventory.covered_by}`{hint}"
        if inventory.surfaces and inventory.covered_by != "probes":
            yield f"{about} has `surfaces`, which only probes can cover"
        for surface in inventory.spelled.keys() - set(inventory.surfaces):
            yield f"{about} spells `{surface}`, which is not among its `surfaces`"


def _shadowing(spec: SubjectSpec) -> Iterator[str]:
    """An installed program would load the checkout's code in place of its own."""
    ties = [f"`{name}` in `env`" for name in SEARCH_PATHS if "{source}" in spec.env.get(name, "")]
    if spec.origin:
        ties.append("`origin`")
    if spec.installed and ties:
        yield (
            "[subject] is `installed`, but would run the code in {source}; to test the source, "
            f"remove `installed`; to test the installed program, remove {' and '.join(ties)}"
        )


def _subject_problems(table: str, spec: SubjectSpec) -> Iterator[str]:
    if any(command[0].startswith("-") for command in spec.build or ()):
        yield f'[{table}] `build` is a list of commands, so one is written [["cc", "-o", "x"]]'
    if not (spec.installed or spec.mentions_source):
        yield (
            f"[{table}] mentions {{source}} in neither `command` nor `env`, so a stale installed "
            "copy could be tested; to test an installed program, say `installed = true`"
        )
