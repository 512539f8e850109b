"""The engine: every command that selects, builds or runs does so through this class."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conform.common.text import some
from conform.corpus.discovery import discover, suites
from conform.corpus.loading import as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine import selection
from conform.engine.completeness import require_whole
from conform.engine.configs import Applicability
from conform.engine.git_files import focus_on, git_files
from conform.engine.history import History, Thoroughness, state_folder
from conform.engine.inputs import Inputs
from conform.engine.progress import Progress
from conform.engine.request import Request
from conform.execute.scratch import temp_problem
from conform.model.codes import CODES
from conform.model.findings import Finding, fault
from conform.model.layout import STATE
from conform.model.results import Report, Result
from conform.model.schema.files import SubjectSpec
from conform.model.subject import Subjects
from conform.subject.build import source_of
from conform.subject.git.status import Focus
from conform.subject.prepare import Preparer
from conform.subject.source import Source
from conform.system.locks import shared_folder
from conform.system.paths import realpath

if TYPE_CHECKING:
    from conform.engine.runner import Runner


class Engine:
    """Serves one request on one project. It fills in `report` and tells `progress` as it goes."""

    def __init__(
        self, project: Project, request: Request, report: Report, progress: Progress
    ) -> None:
        self.project, self.request = project, request
        self.report, self.progress = report, progress
        self.inputs = Inputs(project.root, {}, set())
        """It has the sources once the subjects are prepared."""
        self.cleanup = ExitStack()
        """The front door closes this when the command ends."""
        self._focus: Focus | None = None
        report.corpus_format = project.config.format

    @property
    def runner(self) -> "Runner":
        from conform.engine.runner import Runner

        return Runner(self.project, self.request, self.progress)

    @cached_property
    def history(self) -> History:
        return History(self.project.root)

    @cached_property
    def applicability(self) -> Applicability:
        return Applicability(self.project, lambda: self._preparer.subjects(()))

    @cached_property
    def _preparer(self) -> Preparer:
        """For the cache, it lists every file of the sources, and not only the tracked ones."""
        project, request = self.project, self.request
        outputs = set(map(realpath, request.report_files))
        preparer = Preparer(
            project.config,
            project.root,
            self.progress.busy,
            should_build=request.build,
            whole=request.cache,
            outputs=outputs,
            cases=self._case_files() if request.cache or request.selection.shard else (),
        )
        self.inputs = Inputs(project.root, preparer.sources, outputs)
        preparer.focus = self._focus
        if request.cache:
            preparer.source(project.root)
        return preparer

    def _case_files(self) -> set[str]:
        """Cases in place and their goldens. They may lie in the source, but are no part of it."""
        # With no selector, selecting has walked the whole corpus already.
        is_walked = not self.request.selection.selectors
        found = self.project.suites_met if is_walked else suites(discover(self.project))
        # A suite may be the subject's own code, as when a linter checks itself.
        apart = (suite for suite in found if not self.request.cache or suite.is_for_tests)
        return {path for suite in apart for path in suite.own_paths()}

    def applying(self, found: Iterable[Found]) -> list[Found]:
        """Less the configurations that do not apply here, which the report then lists."""
        kept = list(self.applicability.applying(found))
        for name, reason in self.applicability.not_applied.items():
            if name not in self.report.not_applied:
                self.report.not_applied[name] = reason
                self.note(f"configuration {name} does not apply here: it {reason}")
        return kept

    def select(self, *, probing: bool = True) -> list[Found]:
        """The entries that the request asks for. Without `probing`, in all their configurations."""
        wanted = self.request.selection
        found = selection.by_name_and_provenance(self.project, wanted)
        if wanted.excluded or wanted.configs:
            self.report.partial = True
            self.note(
                "a partial run: "
                + ("--exclude" if wanted.excluded else "--config")
                + " leaves some out"
            )
        found = self.applying(found) if probing else found
        if wanted.failed and not (self.history.past and self.history.is_writable):
            self.note(
                "no earlier run is on record, or none could be, so --failed selects everything"
            )
        elif wanted.failed:
            found = selection.failed_last_time(found, self.history)
        if self.request.variants.name:
            found = selection.having_variant(self.project, found, self.request.variants)
        if wanted.shard:
            self.report.shard = "{}/{}".format(*wanted.shard)
            self.report.selection = selection.selection_hash(each.id for each in found)
            timings = None
            if wanted.timings:
                from conform.engine.merge import read_timings

                timings = read_timings(wanted.timings)
            found = selection.in_shard(found, *wanted.shard, timings)
        self.report.selected = len(found)
        return found

    def select_one(self) -> list[Found]:
        """One entry, in each of its selected configurations."""
        found = self.select()
        if len(entries := dict.fromkeys(each.entry for each in found)) > 1:
            raise fault("bad-usage", f"this command takes one entry, and not {some(entries, 3)}")
        return found

    def prepare(self, found: Collection[Found], further: Iterable[str] = ()) -> Subjects:
        """Build the subject, and those of [subjects] that these entries use or `further` names."""
        project, request = self.project, self.request
        self.read_shared_files(found)
        preparer = self._preparer
        if project.fixture_steps and not request.fixtures_folder:
            self.share_fixtures(os.urandom(8).hex())
        names = {name for name, spec in project.config.subjects.items() if spec.names}
        names |= {*self._named_subjects(found), *further}
        if STATE in str(project.config.subject.build):
            # Git must ignore the folder before a build writes there.
            with suppress(OSError):
                state_folder(project.root)
        started = time.monotonic()
        try:
            subjects = preparer.subjects(names, request.subject_command)
        finally:
            self.report.build_seconds = round(time.monotonic() - started, 3)
            self.report.subject = preparer.identity
        self.progress.subject_ready(subjects.main.identity)
        if problem := temp_problem():
            self.note(problem)
        if error := subjects.main.identity.git_error:
            self.note(f"git failed, so the commit is unknown: {error}")
        return subjects

    def share_fixtures(self, name: str) -> None:
        """Keep prepared fixtures where every engine on this machine that gives this name does."""
        folder = self.cleanup.enter_context(shared_folder(f"fixtures-{name}"))
        self.request = replace(self.request, fixtures_folder=folder)

    def read_shared_files(self, found: Collection[Found]) -> None:
        """Read what all entries need, so that a fault in it fails every run and not only some."""
        project, wanted = self.project, self.request.selection
        _ = project.classes
        require_whole(project, found, wanted)
        if wanted.selectors and not wanted.shard:
            self._focus = focus_on(project.root, found)
        source = self._preparer.source(source_of(project.config.subject, project.root))
        project.git_files = git_files(project.root, found, source.status)

    def other_sources(self) -> Iterator[tuple[Source, SubjectSpec]]:
        """Those of all [subjects] that are built from one, whether or not this run needs them."""
        for spec in self.project.config.subjects.values():
            if spec.mentions_source:
                yield self._preparer.source(source_of(spec, self.project.root)), spec

    def save_history(self) -> None:
        request, identity = self.request, self.report.subject
        is_current = bool(identity and identity.built) or not self.project.config.subject.build
        thoroughness = Thoroughness(
            is_current,
            request.variants.seeds,
            1 / request.timeout_scale,
            request.repeat,
        )
        partial = request.variants.partial or request.subject_command is not None
        if ran := [each for each in self.report.entries if not each.cached]:
            self.history.save(ran, thoroughness, partial=partial)

    def _named_subjects(self, found: Iterable[Found]) -> set[str]:
        known, needed = self.project.config.subjects.keys(), set[str]()
        for each in found:
            if len(needed) == len(known):
                break
            if (entry := as_far_as_read(load(self.project, each))) is None:
                continue
            needed |= known & entry.step_subjects
            if self.request.variants.enabled:
                for variant in entry.variants:
                    needed |= known & {variant.subject, variant.oracle}
        return needed

    def record(self, results: Iterable[Result]) -> None:
        """Put results in the report, and show those that are not plain passes."""
        for result in results:
            self.report.entries.append(result)
            if result.status != "passed":
                self.progress.result(result)

    def add(self, *findings: Finding) -> None:
        """Report findings that belong to no one entry."""
        for finding in findings:
            if CODES[finding.code].is_warning and not self.request.strict:
                self.report.warnings.append(finding)
            else:
                self.report.findings.append(finding)
                self.progress.findings([finding])

    def note(self, message: str) -> None:
        self.report.notes.append(message)
        self.progress.note(message)
