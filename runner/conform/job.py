"""What a worker does with one task: an entry as it stands, or one trial of a variant."""

import os
import sys
import time
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from conform.attempt import Attempt, attempt
from conform.common.environment import fixed_environment, is_installed
from conform.corpus.entry import load_entry
from conform.corpus.project import Project
from conform.execute.sandbox import PROXY_VARIABLES, Ground
from conform.findings import Finding, from_exception
from conform.model import Edits, Entry, Layout, Observation, Site, Subjects
from conform.results import Result, VariantResult
from conform.schema.steps import Step
from conform.variants.plan import Choice, Trial, plan

PLATFORMS = ("linux", "darwin")


class Cache(Protocol):
    def key(self, entry: Entry) -> str: ...
    def holds(self, entry: str, key: str) -> bool: ...
    def expect(self, entry: str, key: str) -> None: ...


class Options(Struct, frozen=True):
    jobs: int = 1
    keep: bool = False
    may_stop_early: bool = False
    """Then no entry is started before the results so far have been seen."""
    skips_fail: bool = False
    """Whether a missing program fails the run."""
    variants: Choice = Choice()
    cache: Cache | None = None
    edits: Mapping[str, Edits] = {}
    """Run the entries as they would be after these changes, by id."""
    layout: Layout = "plain"


class Task(Struct, frozen=True):
    site: Site
    trial: Trial | None = None


class Outcome(Struct, frozen=True):
    result: Result
    trials: tuple[Trial, ...] = ()
    """What has still to run before the result is final."""
    cache_key: str = ""


def failure(task: Task, findings: tuple[Finding, ...]) -> Outcome:
    placed = [replace(each, path=each.path or f"corpus/{task.site.id}") for each in findings]
    if task.trial:
        from conform.variants.trial import labelled

        placed = [labelled(each, task.trial) for each in placed]
    return Outcome(Result(task.site.id, "failed", findings=tuple(placed)))


def unrun(entry: Entry, *, skips_fail: bool = False) -> Result | None:
    """The result of an entry that must not or cannot run."""
    if entry.faults:
        return entry.rejection()
    if not entry.requires:
        return None
    platforms = [name for name in entry.requires if name in PLATFORMS]
    if platforms and sys.platform not in platforms:
        return replace(passing(entry), status="skipped", reason=f"needs {' or '.join(platforms)}")
    missing = [name for name in entry.requires if not (name in PLATFORMS or is_installed(name))]
    if not missing:
        return None
    reason = f"needs {', '.join(missing)}, which is not installed"
    findings = (Finding("skipped-in-ci", reason, entry.path),) if skips_fail else ()
    return replace(passing(entry), status="skipped", reason=reason, findings=findings)


def passing(entry: Entry) -> Result:
    return Result(
        entry.id,
        "passed",
        entry.origin,
        provenance=entry.provenance,
        gap=entry.gap,
        left_out=entry.left_out,
    )


class Job:
    def __init__(self, project: Project, subjects: Subjects, options: Options) -> None:
        self.project, self.subjects, self.options = project, subjects, options
        # Trials of one entry arrive one after another.
        self._load_again = lru_cache(maxsize=1)(self.load)

    def __call__(self, task: Task, folder: str) -> Outcome:
        started = time.perf_counter()
        try:
            if task.trial:
                outcome = self._trial(self._load_again(task.site), task.trial, self.ground(folder))
            else:
                outcome = self._entry(self.load(task.site), self.ground(folder))
        except Exception as error:
            outcome = failure(task, from_exception(error))
        seconds = round(time.perf_counter() - started, 4)
        return replace(outcome, result=replace(outcome.result, seconds=seconds))

    def load(self, site: Site) -> Entry:
        entry = load_entry(self.project, site, self.options.edits.get(site.id))
        return replace(entry, layout=self.options.layout)

    def ground(self, folder: str) -> Ground:
        return Ground(folder, self.project.config.sandbox, self._environment, self.options.keep)

    @cached_property
    def _environment(self) -> dict[str, str]:
        sandbox = self.project.config.sandbox
        proxies = PROXY_VARIABLES if sandbox.network == "proxy" else {}
        return fixed_environment(sandbox.pass_env) | proxies

    def _entry(self, entry: Entry, ground: Ground) -> Outcome:
        options = self.options
        if early := unrun(entry, skips_fail=options.skips_fail):
            return Outcome(early)
        result = passing(entry)
        key = options.cache.key(entry) if options.cache else ""
        if options.cache and options.cache.holds(entry.id, key):
            return Outcome(replace(result, cached=True), cache_key=key)
        ran = Attempt() if options.variants.name else self._attempt(entry, ground)
        if ran.findings or ran.kept:
            status = "failed" if ran.findings else result.status
            result = replace(result, status=status, findings=ran.findings, kept=ran.kept)
        if not entry.variants:
            return Outcome(result, cache_key=key)
        skipped = {each.name: each for each in self._skipped_variants(entry, bool(ran.findings))}
        trials = tuple(t for t in plan(entry, options.variants) if t.variant not in skipped)
        if options.variants.name and not trials:
            result = replace(result, status="skipped")
        return Outcome(replace(result, variants=tuple(skipped.values())), trials, key)

    def _attempt(self, entry: Entry, ground: Ground) -> Attempt:
        if "gap" not in entry.overlays:
            return attempt(entry, self.subjects.main, ground)
        from conform.judge import gaps

        drifts: list[Finding] = []
        ran: set[str] = set()

        def watch(step: Step, seen: Observation, findings: list[Finding]) -> list[Finding]:
            ran.add(step.name)
            drifts.extend(gaps.drift(entry, step, seen))
            return findings

        outcome = attempt(entry, self.subjects.main, ground, watch)
        return replace(
            outcome, findings=(*outcome.findings, *drifts, *gaps.unread_pins(entry, ran))
        )

    def _skipped_variants(self, entry: Entry, entry_failed: bool) -> list[VariantResult]:
        choice, skipped = self.options.variants, []
        for variant in entry.variants:
            named = filter(None, (variant.subject, variant.oracle))
            absent = [name for name in named if self.subjects.named.get(name) is None]
            if not choice.enabled or choice.name not in (None, variant.name):
                skipped.append(VariantResult(str(variant.name), "skipped", reason="not asked for"))
            elif entry_failed:
                skipped.append(
                    VariantResult(str(variant.name), "skipped", reason="the entry fails")
                )
            elif absent:
                reason = f"the subject `{absent[0]}` is not installed"
                skipped.append(
                    VariantResult(str(variant.name), "skipped", reason=reason, missing=True)
                )
        return skipped

    def _trial(self, entry: Entry, trial: Trial, ground: Ground) -> Outcome:
        from conform.variants.trial import run_trial

        ran = run_trial(entry, trial, self.subjects, ground)
        return Outcome(Result(entry.id, "passed", findings=ran.findings, kept=ran.kept))


def default_jobs() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
