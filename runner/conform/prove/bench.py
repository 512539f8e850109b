"""The gate, set up for running the same entries against several subjects."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property

from msgspec.structs import replace

from conform import gate
from conform.common.environment import expand, placeholders
from conform.common.files import fingerprint, is_inside
from conform.corpus.discovery import discover
from conform.corpus.entry import load_entry
from conform.corpus.project import Project
from conform.findings import Fault, fault
from conform.job import Options
from conform.model import Entry, Site, Subjects
from conform.prepare import Preparer
from conform.report.console import Console
from conform.results import Result
from conform.subject.build import source_of
from conform.subject.kept import KeptCheckout
from conform.subject.patches import copied
from conform.subject.revisions import repository_of
from conform.variants.plan import Choice

PLAIN_COPY = "an unchanged copy of the checkout"


class Bench:
    """Goldens always come from the working tree. Only the subject changes."""

    def __init__(
        self, project: Project, subjects: Subjects, options: Options, console: Console
    ) -> None:
        self.project, self.subjects = project, subjects
        self.options, self.console = options, console
        self.results: dict[str, Result] = {}
        """Of all that has run against the checkout as it stands."""
        self._copies: dict[tuple[str, ...], Subjects] = {}
        self._cleanup = ExitStack()

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return load_entries(self.project)

    def here(self, sites: Sequence[Site]) -> dict[str, Result]:
        """Against the checkout as it stands, at most once for each entry."""
        new = [site for site in sites if site.id not in self.results]
        self.results |= self.run(new, self.subjects, "running here")
        return {site.id: self.results[site.id] for site in sites}

    def run(
        self, sites: Sequence[Site], subjects: Subjects, doing: str, *, variants: bool = True
    ) -> dict[str, Result]:
        results: dict[str, Result] = {}
        if not sites:
            return results
        options = replace(self.options, variants=Choice(enabled=variants))
        running = gate.run(self.project, sites, subjects, options)
        with self.console.progress(len(sites), doing), closing(running):
            for result in running:
                results[result.id] = result
                self.console.advance()
        return {site.id: results[site.id] for site in sites}

    def in_plain_copy(self, ids: Sequence[str]) -> dict[str, Result]:
        """Against a copy that lacks what a base or a mutant lacks, but has no bug put in."""
        names = self._tested_subjects(ids)
        if names not in self._copies:
            copying = copied(own_source(self.project), self.project.root, None)
            top, copy = self._cleanup.enter_context(copying)
            self._copies[names] = self._prepared(top, copy, names, PLAIN_COPY)
        return self.run(sites_of(ids), self._copies[names], "running an unchanged copy")

    def with_command(self, command: Sequence[str]) -> Subjects:
        with _as_evidence("the base"):
            return replace(self.subjects, main=Preparer(self.project).subjects((), command).main)

    @contextmanager
    def at_commit(self, commit: str, ids: Sequence[str]) -> Iterator[Subjects]:
        """The subjects that these entries test, as they were at a commit."""
        top, names = repository_of(own_source(self.project)), self._tested_subjects(ids)
        with KeptCheckout(top, commit, self._recipe(names)) as checkout:
            subjects = None
            if checkout.is_built:
                # Someone may have cleaned the cache in part. Then it is built again.
                with suppress(Fault):
                    subjects = self._prepared(top, checkout.folder, names, "the base", built=True)
                    self.console.say(f"reusing the build of {commit[:12]}")
            if subjects is None:
                checkout.start_afresh()
                subjects = self._prepared(top, checkout.folder, names, "the base")
                checkout.mark_built()
            # What its own build left there is no uncommitted change.
            main = subjects.main
            identity = replace(main.identity, dirty=False, built=bool(main.spec.build))
            yield replace(subjects, main=replace(main, identity=identity))

    @contextmanager
    def with_patch(self, patch: str, ids: Sequence[str]) -> Iterator[Subjects]:
        with copied(own_source(self.project), self.project.root, patch) as (top, copy):
            yield self._prepared(top, copy, self._tested_subjects(ids), f"the mutant {patch}")

    def _tested_subjects(self, ids: Iterable[str]) -> tuple[str, ...]:
        """Not oracles: their results stand in for goldens, so they too stay as they are here."""
        specs = self.project.config.subjects
        named = {variant.subject for name in ids for variant in self.entries[name].variants}
        return tuple(
            name for name in sorted(specs) if name in named and specs[name].mentions_source
        )

    def _recipe(self, names: Iterable[str]) -> object:
        """All from the working tree that a build at another revision depends on."""
        config, values = self.project.config, placeholders("", self.project.root)
        specs = [config.subject, *(config.subjects[name] for name in names)]
        words = [word for spec in specs for command in spec.build for word in command]
        scripts = [fingerprint(expand(word, values)) for word in words if "{root}" in word]
        return [(source_of(spec, self.project.root), spec.build) for spec in specs], scripts

    def _prepared(
        self, top: str, copy: str, names: Iterable[str], what: str, *, built: bool = False
    ) -> Subjects:
        def relocate(source: str) -> str:
            moved = copy + source[len(top) :]
            if not os.path.isdir(moved):
                raise fault("subject-missing", f"it has no folder {os.path.relpath(source, top)}")
            return moved

        specs, root = self.project.config.subjects, self.project.root
        inside = [name for name in names if is_inside(source_of(specs[name], root), top)]
        preparer = Preparer(
            self.project,
            lambda doing: self.console.busy(f"{doing} from {what}"),
            should_build=not built,
            relocate=relocate,
        )
        with _as_evidence(what):
            theirs = preparer.subjects(inside)
        return Subjects(theirs.main, {**self.subjects.named, **theirs.named})


def load_entries(project: Project) -> dict[str, Entry]:
    return {site.id: load_entry(project, site) for site in discover(project.root)}


def sites_of(ids: Iterable[str]) -> list[Site]:
    return [Site(each) for each in ids]


def own_source(project: Project) -> str:
    spec = project.config.subject
    if not spec.mentions_source:
        message = "the subject is an installed program, so no other source can be built for it"
        raise fault("bad-usage", message, help="for a witness, name it with --base-command")
    return source_of(spec, project.root)


@contextmanager
def _as_evidence(what: str) -> Iterator[None]:
    try:
        yield
    except Fault as error:
        first = error.findings[0]
        message = f"{what} is no evidence ({first.code}): {first.message}"
        advice = first.help if first.code == "wrong-origin" else ""
        raise fault("no-evidence", message, detail=first.detail, help=advice) from None
