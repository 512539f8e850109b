"""The gate, set up for running the same entries against several subjects."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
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
from conform.subject.patches import patched
from conform.subject.revisions import KeptCheckout, repository_of
from conform.variants.plan import Choice


class Bench:
    """Goldens always come from the working tree. Only the subject changes."""

    def __init__(
        self, project: Project, subjects: Subjects, options: Options, console: Console
    ) -> None:
        self.project, self.subjects = project, subjects
        self.options, self.console = options, console
        self._here: dict[str, Result] = {}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {site.id: load_entry(self.project, site) for site in discover(self.project.root)}

    def here(self, sites: Sequence[Site]) -> dict[str, Result]:
        """Against the checkout as it stands, at most once for each entry."""
        new = [site for site in sites if site.id not in self._here]
        self._here |= self.run(new, self.subjects, "running here")
        return {site.id: self._here[site.id] for site in sites}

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
        return results

    def with_command(self, command: Sequence[str]) -> Subjects:
        with _as_evidence("the base"):
            return replace(self.subjects, main=Preparer(self.project).subjects((), command).main)

    @contextmanager
    def at_commit(self, commit: str) -> Iterator[Subjects]:
        top = repository_of(self._own_source())
        checkout = KeptCheckout(top, commit, self._recipe())
        with checkout:
            if checkout.is_built:
                self.console.say(f"reusing the build of {commit[:12]}")
            subjects = self._prepared(top, checkout.folder, "the base", not checkout.is_built)
            checkout.mark_built()
            yield subjects

    @contextmanager
    def with_patch(self, patch: str) -> Iterator[Subjects]:
        with patched(self._own_source(), self.project.root, patch) as (top, copy):
            yield self._prepared(top, copy, f"the mutant {patch}", True)

    def _own_source(self) -> str:
        spec = self.project.config.subject
        if "{source}" not in " ".join([*spec.command, *spec.env.values()]):
            message = "the subject is an installed program, so no other source can be built for it"
            raise fault("bad-usage", message, help="for a witness, name it with --base-command")
        return source_of(spec, self.project.root)

    def _recipe(self) -> object:
        """All from the working tree that a build at another revision depends on."""
        config, values = self.project.config, placeholders("", self.project.root)
        specs = [config.subject, *(config.subjects[name] for name in sorted(self.subjects.named))]
        words = [word for spec in specs for command in spec.build for word in command]
        scripts = [fingerprint(expand(word, values)) for word in words if "{root}" in word]
        return [(spec.source, spec.build) for spec in specs], scripts

    def _prepared(self, top: str, copy: str, what: str, should_build: bool) -> Subjects:
        def relocate(source: str) -> str:
            moved = copy + source[len(top) :] if is_inside(source, top) else source
            if not os.path.isdir(moved):
                raise fault("subject-missing", f"it has no folder {os.path.relpath(source, top)}")
            return moved

        preparer = Preparer(
            self.project,
            lambda doing: self.console.busy(f"{doing} for {what}"),
            should_build=should_build,
            relocate=relocate,
        )
        with _as_evidence(what):
            return preparer.subjects(self.subjects.named)


@contextmanager
def _as_evidence(what: str) -> Iterator[None]:
    try:
        yield
    except Fault as error:
        first = error.findings[0]
        message = f"{what} is no evidence ({first.code}): {first.message}"
        advice = first.help if first.code == "wrong-origin" else ""
        raise fault("no-evidence", message, detail=first.detail, help=advice) from None


def sites_of(ids: Iterable[str]) -> list[Site]:
    return [Site(each) for each in ids]
