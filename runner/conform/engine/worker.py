"""In a worker process: loading one entry, and running it or one of its variants."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from conform.corpus.loading import Loaded, load
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine.gaps import gap_golden_findings, with_gap_goldens, without_gap
from conform.engine.inputs import EntryWatch, Inputs, fixture_folders
from conform.engine.pool import Workplace
from conform.engine.request import Request
from conform.engine.skips import skipped_entry, skipped_for, skipped_variants
from conform.engine.steps import Execution, run_steps
from conform.engine.variants.runs import VariantRun, planned_runs
from conform.engine.warm_check import WarmCheck
from conform.execute.sandbox import SandboxSettings
from conform.model.entry import Entry, Rejection
from conform.model.findings import Fault, Finding, from_exception
from conform.model.plan import Layout, Plan
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.subject.requirements import Lack

if TYPE_CHECKING:
    from conform.engine.cache import Pass, ResultCache

_MOST_SECONDS_AHEAD = 0.012


class Outcome(Struct, frozen=True):
    """What a worker sends back."""

    result: Result
    variant_runs: tuple[VariantRun, ...] = ()
    """What has still to run before the result is final."""
    cache_record: "Pass | None" = None
    """What the cache is to record, if the entry wholly passes."""
    stamp: int | None = None
    """Where inputs are watched, a hash of their state. None if they were touched meanwhile."""


def failure(found: Found, findings: Iterable[Finding], run: VariantRun | None = None) -> Result:
    """The result of a run that broke down outside the entry's steps."""
    placed = (replace(each, path=each.path or found.path) for each in findings)
    findings = tuple(map(run.label, placed) if run else placed)
    return Result(found.id, found.path, findings=findings, config=found.config)


class _Loading(NamedTuple):
    loaded: Loaded
    watch: EntryWatch | None = None
    may_cache: bool = False


class Worker:
    """All that is needed to run any entry. It is made once, and each worker process inherits it."""

    def __init__(
        self,
        project: Project,
        subjects: Subjects,
        request: Request,
        layout: Layout = "plain",
        inputs: Inputs | None = None,
        cache: "ResultCache | None" = None,
    ) -> None:
        """With `inputs`, each run says whether the entry was touched. A cache needs that."""
        self.project, self.subjects, self.request = project, subjects, request
        self.layout, self.inputs, self.cache = layout, inputs, cache
        self._latest: Loaded | None = None
        self._watch: EntryWatch | None = None
        self._may_cache = False
        self._ahead: dict[str, _Loading] = {}
        specs = (project.config.subject, *project.config.subjects.values())
        self._warm_check: WarmCheck | None = None
        if request.may_be_warm and any(spec.preload for spec in specs):
            self._warm_check = WarmCheck()

    def run(self, found: Found, run: VariantRun | None, place: Workplace) -> Outcome:
        """Run an entry as it stands or, given `run`, once with a variant. Never raises."""
        started = time.perf_counter()
        try:
            # The runs of one entry's variants arrive one after another, and share one loading.
            if self._latest is None or self._latest.id != found.id:
                self._watch = None
                loading = self._ahead.pop(found.id, None) or self._load(found)
                self._latest, self._watch, self._may_cache = loading
                if self.request.ignores_gaps and isinstance(self._latest, Entry):
                    self._latest = without_gap(self._latest)
            if isinstance(entry := self._latest, Rejection):
                outcome = Outcome(Result.of(entry))
            elif run:
                outcome = Outcome(self._checked(entry, place, partial(self._run_variant, run)))
            else:
                outcome = self._run_entry(entry, place)
            if self.inputs:
                outcome = replace(outcome, stamp=self._watch.stamp_now() if self._watch else 0)
        except Exception as error:
            outcome = Outcome(failure(found, from_exception(error), run))
        seconds = round(time.perf_counter() - started, 4)
        return replace(outcome, result=replace(outcome.result, seconds=seconds))

    def load_ahead(self, batch: Sequence[Found]) -> None:
        """Each start of a subject empties the processor's caches, so loading in a row is faster."""
        self._ahead.clear()
        if len(batch) < 2:
            return
        end = time.perf_counter() + _MOST_SECONDS_AHEAD
        # A fault shows again when its entry's turn comes.
        with suppress(Exception):
            for found in batch:
                self._ahead[found.id] = self._load(found)
                if time.perf_counter() > end:
                    break

    def _load(self, found: Found) -> _Loading:
        if self.inputs is None or isinstance(found, Rejection):
            return _Loading(load(self.project, found))
        watch = None
        with suppress(Fault, OSError):
            watch = EntryWatch(found, self.inputs)
        loaded = load(self.project, found, watch.files if watch else None)
        if not (watch and isinstance(loaded, Entry)):
            return _Loading(loaded, watch)
        outside = self.cache.outside(loaded) if self.cache else None
        watch.rest_on(outside or fixture_folders(self.project.root, loaded))
        return _Loading(loaded, watch, outside is not None)

    def _run_entry(self, entry: Entry, place: Workplace) -> Outcome:
        wanted, result = self.request.variants, Result.of(entry)
        if skipped := skipped_entry(entry, self.subjects, skips_fail=self.request.skips_fail):
            return Outcome(skipped)
        watch = self._watch if self._may_cache else None
        record = self.cache.pass_of(entry, watch) if self.cache and watch else None
        if self.cache and record and self.cache.holds(entry.id, record):
            return Outcome(replace(result, state="cached"), cache_record=record)
        if not wanted.name:
            result = self._checked(entry, place, self._run_own_steps)
        if not entry.variants or result.state == "skipped":
            return Outcome(result, cache_record=record)
        skips = skipped_variants(entry, wanted, self.subjects, entry_failed=bool(result.findings))
        runs = tuple(each for each in planned_runs(entry, wanted) if each.variant not in skips)
        if wanted.name and not runs:
            result = replace(result, state="skipped")
        return Outcome(replace(result, variants=tuple(skips.values())), runs, record)

    def _checked(
        self, entry: Entry, place: Workplace, run: Callable[[Entry, SandboxSettings, bool], Result]
    ) -> Result:
        """Make one run under the entry's locks, and warm if it may be."""
        place.lock(entry.locks)
        if self._warm_check is None or (entry.gap and entry.gap.flaky):
            return run(entry, place.settings, False)
        result = self._warm_check.checked(partial(run, entry, place.settings))
        return replace(result, why_cold=place.settings.warm.obstacle)

    def _run_own_steps(self, entry: Entry, settings: SandboxSettings, may_be_warm: bool) -> Result:
        plan = Plan(
            entry,
            self.subjects,
            self.layout,
            also_judged_as=with_gap_goldens(entry),
            may_be_warm=may_be_warm,
        )
        execution = run_steps(plan, settings)
        if reason := execution.why_skipped:
            return skipped_for(entry, Lack("missing", reason), skips_fail=self.request.skips_fail)
        result = replace(
            Result.of(entry),
            findings=(*execution.findings(), *gap_golden_findings(execution, plan.also_judged_as)),
            kept=execution.kept,
            ran_subject=execution.ran_the_source,
            warm=execution.was_warm,
        )
        return self._with_evidence(result, execution)

    def _with_evidence(
        self, result: Result, execution: Execution, run: VariantRun | None = None
    ) -> Result:
        """Keep what the request wants of a failure, while its output is still at hand."""
        if result.findings and self.request.artifacts:
            from conform.engine.artifacts import keep_output

            keep_output(self.request.artifacts, execution, run)
        if result.findings and not self.request.report_files:
            findings = tuple(replace(finding, whole=()) for finding in result.findings)
            result = replace(result, findings=findings)
        if result.findings and self.request.for_proof:
            from conform.engine.symptoms import symptoms_of

            return replace(result, symptoms=symptoms_of(execution))
        return result

    def _run_variant(
        self, run: VariantRun, entry: Entry, settings: SandboxSettings, may_be_warm: bool
    ) -> Result:
        if instead := self.request.variants.instead:
            entry = replace(entry, variants=(instead,))
        from conform.engine.variants.run import run_variant

        with run_variant(
            entry, run, self.subjects, settings, self.layout, may_be_warm=may_be_warm
        ) as ran:
            result = Result(entry.id, entry.path, findings=ran.findings)
            if execution := ran.execution:
                result = replace(result, kept=execution.kept, warm=execution.was_warm)
                return self._with_evidence(result, execution, run)
        return result
