"""One run of an entry's steps: execute each, judge it, and stop at the first that fails.

A step with `ready` runs in the background, and gets its `stop` signal when the entry ends. It may
die of that or exit as `exit` says, even earlier, and fails if it has to be killed. Its output is
compared only where it has a golden or an `expect`. Its `writes` needs one on each later step too.

A step with `always` also runs after a failure, a time-out or Ctrl-C, within its own `timeout`.
"""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.execute.launchers import Doubts
from conform.execute.sandbox import Sandbox, SandboxSettings
from conform.execute.signalling import may_signal
from conform.judge.step import ends_entry, judge_aftermath, judge_step
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.mismatches import (
    CanaryCreated,
    CrashPrinted,
    Leak,
    Mismatch,
    Skipped,
    SlowPattern,
    SubjectDied,
    WrongAnswer,
    WrongExit,
)
from conform.model.observation import TESTED, Observation
from conform.model.plan import Plan
from conform.model.results import ScratchCopy
from conform.model.schema.files import SubjectSpec
from conform.model.step import Step
from conform.system.programs import HAS_QUICK_LAUNCHER
from conform.system.signals import TooSlow, cpu_limit, signal_name, uninterrupted
from conform.system.workers import ask_for_time

Tolerated = tuple[type[Mismatch], ...]
"""Kinds of mismatch that do not fail a step, because the caller is collecting a new answer."""


class StepResult(Struct, frozen=True):
    step: Step
    seen: Observation
    mismatches: tuple[Mismatch, ...]
    failed: bool
    """Whether any of the mismatches is of a kind that is not tolerated."""


class Execution(Struct, frozen=True):
    """All that was observed in one run of a plan, and how it differs from the entry's answer."""

    plan: Plan
    steps: tuple[StepResult, ...]
    """Those that ran, in the order in which they ended."""
    leaks: tuple[Leak, ...]
    kept: tuple[ScratchCopy, ...]
    late: tuple[StepResult, ...] = ()
    """What processes that outlived their steps did."""
    doubts: Doubts = Doubts()

    @property
    def started(self) -> set[str]:
        """The subjects that any step started, other than to clean up."""
        return {name for each in self.steps if not each.step.always for name in each.seen.started}

    @property
    def ran_the_source(self) -> bool:
        """Whether it started a subject that a base or a mutant replaces."""
        named = self.plan.subjects.called
        return any(name == TESTED or named(name).spec.mentions_source for name in self.started)

    @property
    def was_warm(self) -> bool:
        return any(each.seen.warm for each in self.steps)

    @property
    def why_skipped(self) -> str:
        """It is empty unless a script said that a program is missing."""
        mismatches = (mismatch for result in self.steps for mismatch in result.mismatches)
        return next((f"it {one.reason}" for one in mismatches if isinstance(one, Skipped)), "")

    def findings(self) -> list[Finding]:
        """Why it fails, in words. Empty if it passes."""
        findings = [
            f for each in (*self.steps, *self.late) if each.failed for f in self.findings_of(each)
        ]
        for leak in self.leaks:
            from conform.report.mismatches.step import leak_finding

            findings.append(leak_finding(self.plan.entry, leak))
        return findings + self._unused()

    def findings_of(self, result: StepResult) -> list[Finding]:
        from conform.report.mismatches.step import step_findings

        return step_findings(self.plan.entry, result.step, result.seen, result.mismatches)

    def _unused(self) -> list[Finding]:
        entry = self.plan.entry
        # After a failure, the step that would have started it may never have run.
        is_cut_short = len(self.steps) < len(entry.steps) or any(
            each.seen.status is None and each.failed for each in self.steps
        )
        if self.started or is_cut_short:
            return []
        return [Finding("subject-unused", "no step started the subject", entry.path)]


def judge_in_time(entry: Entry, step: Step, seen: Observation, spec: SubjectSpec) -> list[Mismatch]:
    """Judge a step within its `timeout`, and a second more for each MiB that there is to read."""
    contents = (seen.stdout, seen.stderr, *seen.files.values())
    seconds = step.timeout + sum(each.size for each in contents) / (1 << 20)
    try:
        with cpu_limit(seconds):
            return judge_step(entry, step, seen, spec)
    except TooSlow:
        return [SlowPattern(seconds)]


def run_steps(plan: Plan, settings: SandboxSettings, tolerated: Tolerated = ()) -> Execution:
    """Scripts start the subject through the quick launcher, unless that leaves a doubt."""
    if not HAS_QUICK_LAUNCHER or settings.keep or settings.attachment or may_signal(plan.entry):
        return _run_once(plan, settings, tolerated, is_quick=False)
    quick = _run_once(plan, settings, tolerated, is_quick=True)
    if quick.doubts == Doubts():
        return quick
    return _settled(quick, _run_once(plan, settings, tolerated, is_quick=False))


def _settled(quick: Execution, exact: Execution) -> Execution:
    """The exact run counts if it shows what the quick one doubted. A rare fault is not let off."""
    if exact.findings():
        return exact
    # A broken pipe comes and goes with timing, and is no crash.
    unseen = quick.doubts.signals - exact.doubts.signals
    if deaths := [death for death in unseen if signal_name(death.signal) != "SIGPIPE"]:
        crash = StepResult(Step(), Observation("exited"), (SubjectDied(deaths[0]),), failed=True)
        return replace(exact, late=(crash,))
    # Only a signal that it could not pass on makes the quick launcher the cause of a failure.
    is_excused = quick.doubts.was_cut_off and exact.doubts.was_cut_off and not _crashed(quick)
    return quick if quick.findings() and not is_excused else exact


def _crashed(execution: Execution) -> bool:
    found = (mismatch for result in execution.steps for mismatch in result.mismatches)
    return any(isinstance(mismatch, CrashPrinted) for mismatch in found)


def _run_once(
    plan: Plan, settings: SandboxSettings, tolerated: Tolerated, *, is_quick: bool
) -> Execution:
    def judged(step: Step, seen: Observation) -> StepResult:
        found = judge_in_time(plan.entry, step, seen, plan.spec_of(step, seen.started))
        mismatches = (*found, *([CanaryCreated(seen.canary)] if seen.canary else []))
        failed = not all(isinstance(each, tolerated) for each in mismatches)
        return StepResult(step, seen, mismatches, failed)

    results: list[StepResult] = []
    ahead, has_ended = deque(plan.entry.steps), False
    with Sandbox(settings.with_fixtures(plan, settings), settings, is_quick=is_quick) as sandbox:
        try:
            while ahead:
                step = ahead[0]
                if seen := _run_next(sandbox, ahead, has_ended=has_ended):
                    results.append(judged(step, seen))
                    has_ended |= results[-1].failed or ends_entry(plan.entry, step, seen)
        except BaseException:
            sandbox.abandon_step()
            while ahead:
                _run_next(sandbox, ahead, has_ended=True)
            raise
        results += (judged(step, seen) for step, seen in sandbox.stop_background())
        has_cleaned_up = _had_its_chance(plan.entry, results)
        leaks = tuple(sandbox.leaks()) if has_cleaned_up else ()
        late = _aftermath(plan, sandbox) if has_cleaned_up else ()
    return Execution(plan, tuple(results), leaks, sandbox.kept, late, sandbox.doubts())


def _had_its_chance(entry: Entry, results: Sequence[StepResult]) -> bool:
    """Whether the subject could clean up. A failure may end it, or the entry, before that."""
    wrongs = [mismatch for result in results if result.failed for mismatch in result.mismatches]
    ran_to_the_end = all(isinstance(wrong, WrongAnswer | WrongExit) for wrong in wrongs)
    return not wrongs or (ran_to_the_end and len(results) == len(entry.steps))


def _run_next(sandbox: Sandbox, ahead: deque[Step], *, has_ended: bool) -> Observation | None:
    """Take the next step off the queue. Once the entry has ended, only clean-up runs."""
    if not ahead[0].always:
        step = ahead.popleft()
        return None if has_ended else sandbox.run(step)
    with uninterrupted():
        ask_for_time(ahead[0].timeout)
        return sandbox.run(ahead.popleft())


def _aftermath(plan: Plan, sandbox: Sandbox) -> tuple[StepResult, ...]:
    if not (seen := sandbox.aftermath()):
        return ()
    steps = plan.entry.steps
    step = Step(crash_reports=all(each.crash_reports for each in steps))
    crash = judge_aftermath(plan.entry, step, seen, plan.subject.spec)
    return (StepResult(step, seen, (crash,), failed=True),) if crash else ()
