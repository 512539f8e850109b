"""Building the subjects of one run, each at most once."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from msgspec.structs import replace

from conform.model.findings import Fault
from conform.model.schema.files import ConformFile, SubjectSpec
from conform.model.subject import Identity, Subject, Subjects
from conform.subject import build, cargo
from conform.subject.git.status import Focus
from conform.subject.source import Source

Busy = Callable[[str], AbstractContextManager[object]]
"""Shows that something slow is going on."""


class Preparer:
    """Builds subjects from the checkout as it stands, or from where `relocate` maps it to."""

    def __init__(
        self,
        config: ConformFile,
        root: str,
        busy: Busy = nullcontext,
        *,
        should_build: bool = True,
        relocate: Callable[[str], str] = lambda source: source,
        whole: bool = False,
        outputs: Collection[str] = (),
        cases: Collection[str] = (),
    ) -> None:
        """`whole`, `outputs` and `cases` are for the manifest of each source."""
        self._config, self._root, self._busy = config, root, busy
        self._should_build, self._relocate = should_build, relocate
        self._new_source = partial(Source, root=root, whole=whole, outputs=outputs, cases=cases)
        self._made: dict[tuple[str, object], list[str]] = {}
        """For each build that has run, the programs that cargo made."""
        self.sources: dict[str, Source] = {}
        self.focus: Focus | None = None
        """If it is set, the clean mark of a new source covers only these of the entries."""
        self.identity: Identity | None = None
        """The main subject's, as far as it is known when a build fails."""

    def source(self, folder: str) -> Source:
        if folder not in self.sources:
            self.sources[folder] = self._new_source(folder, focus=self.focus)
        return self.sources[folder]

    def subjects(self, names: Iterable[str], command: Sequence[str] | None = None) -> Subjects:
        """The main subject, or `command` in its place, and these names from [subjects]."""
        real = self._config.subject
        specs = {"": build.with_command(real, command) if command else real}
        specs |= {name: self._config.subjects[name] for name in sorted(names)}
        # Every manifest is taken before any build, which may itself leave files behind.
        sources = {}
        for name, spec in specs.items():
            with _about(name):
                sources[name] = self.source(self._relocate(build.source_of(spec, self._root)))
        self.identity = build.identify(specs[""], sources[""], self._root)
        if self._should_build:
            for name, spec in specs.items():
                self._build(name, spec, sources[name].folder)
        if self._made:
            for source in self.sources.values():
                source.built(spec for spec in specs.values() if spec.build)
        main = self._resolve(specs.pop(""), sources[""])
        main = build.standing_in(main, real) if command else main
        self.identity = main.identity
        return Subjects(main, {name: self._named(name, sources[name]) for name in specs})

    def _build(self, name: str, spec: SubjectSpec, folder: str) -> None:
        if spec.build and (folder, spec.build) not in self._made:
            with _about(name), self._busy(f"building {name or 'the subject'}"):
                self._made[folder, spec.build] = build.build(spec, folder, self._root)

    def _named(self, name: str, source: Source) -> Subject | None:
        spec = self._config.subjects[name]
        try:
            with _about(name):
                return self._resolve(spec, source)
        except Fault as error:
            if spec.installed and error.code == "subject-missing":
                return None
            raise

    def _resolve(self, spec: SubjectSpec, source: Source) -> Subject:
        made = self._made.get((source.folder, spec.build))
        identity = replace(build.identify(spec, source, self._root), built=made is not None)
        if made is None:
            made = cargo.recall(source.folder, spec.build) if spec.build else []
        pass_env = self._config.sandbox.pass_env
        subject = build.resolve(spec, source.folder, self._root, pass_env, identity, made)
        if self._should_build and spec.build is None:
            build.require_a_build(subject, source.status.ignored if source.status else ())
        return subject


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Say which of [subjects] a fault is about."""
    try:
        yield
    except Fault as error:
        lead = f"[subjects.{name}]: " if name else ""
        findings = (replace(finding, message=lead + finding.message) for finding in error.findings)
        raise Fault(*findings) from None
