"""Getting ready every subject that the selected entries need."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

from msgspec.structs import replace

from conform.corpus.entry import load_entry
from conform.corpus.project import Project
from conform.findings import Fault
from conform.model import Site, Subject, Subjects
from conform.results import Identity
from conform.schema.files import SubjectSpec
from conform.subject import build

Busy = Callable[[str], AbstractContextManager[object]]
"""Shows that something slow is going on."""


class Preparer:
    """By default from the checkout as it stands. `relocate` swaps in another checkout."""

    def __init__(
        self,
        project: Project,
        busy: Busy = nullcontext,
        *,
        should_build: bool = True,
        relocate: Callable[[str], str] = lambda source: source,
    ) -> None:
        self.project, self._busy = project, busy
        self._should_build, self._relocate = should_build, relocate
        self._built: set[tuple[str, object]] = set()
        self.identity: Identity | None = None
        """The main subject's, as far as it is known when a build fails."""

    def subjects(self, names: Iterable[str], command: Sequence[str] | None = None) -> Subjects:
        spec = self.project.config.subject
        main = self._subject(build.with_command(spec, command) if command else spec, "")
        main = build.standing_in(main, spec) if command else main
        self.identity = main.identity
        return Subjects(main, {name: self._named(name) for name in sorted(names)})

    def _named(self, name: str) -> Subject | None:
        spec = self.project.config.subjects[name]
        try:
            return self._subject(spec, name)
        except Fault as error:
            if spec.installed and error.findings[0].code == "subject-missing":
                return None
            about = (
                replace(each, message=f"[subjects.{name}]: {each.message}")
                for each in error.findings
            )
            raise Fault(*about) from None

    def _subject(self, spec: SubjectSpec, name: str) -> Subject:
        root = self.project.root
        source = self._relocate(build.source_of(spec, root))
        identity = replace(build.identify(spec, source, root), installed=spec.installed)
        self.identity = self.identity or identity
        if spec.build and self._should_build:
            if (source, spec.build) not in self._built:
                with self._busy(f"building {name or 'the subject'}"):
                    build.build(spec, source, root)
                self._built.add((source, spec.build))
            identity = replace(identity, built=True)
        return build.resolve(spec, source, root, self.project.config.sandbox.pass_env, identity)


def needed_subjects(project: Project, sites: Iterable[Site]) -> set[str]:
    """The names in [subjects] that these entries' variants use. No other is built."""
    needed: set[str] = set()
    for site in sites:
        if len(needed) == len(project.config.subjects):
            break
        for variant in load_entry(project, site).variants:
            needed |= project.config.subjects.keys() & {variant.subject, variant.oracle}
    return needed
