"""Judging an entry that passes again, with the subject's real output damaged in each way."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from conform.common import damage
from conform.common.content import Content
from conform.common.text import plain
from conform.corpus.loading import load
from conform.corpus.stores.store import Found
from conform.engine.pool import Workplace
from conform.engine.runner import Runner
from conform.engine.skips import skipped_entry
from conform.engine.steps import Execution, StepResult, judge_in_time, run_steps
from conform.execute.recording import Recorded, Recording, WantedDamage
from conform.execute.sandbox import SandboxSettings
from conform.model.entry import Entry
from conform.model.observation import TESTED, Observation
from conform.model.plan import Plan
from conform.model.results import Result
from conform.model.start import Start
from conform.model.step import Step
from conform.model.subject import Subject, Subjects
from conform.system.paths import temporary_directory


class Noticed(Struct, frozen=True):
    """What one entry made of the damages that apply to it."""

    result: Result
    kinds: dict[str, bool]
    """For each kind that was tried, whether the entry failed."""
    has_output: bool

    @property
    def is_blind(self) -> bool:
        """Whether it has output, and holds that to nothing."""
        return self.has_output and not any(self.kinds.get(kind) for kind in damage.OF_TEXT)


def try_damages(runner: Runner, found: Sequence[Found], subjects: Subjects) -> list[Noticed]:
    """An entry that does not pass is left out."""

    def work(index: int, place: Workplace) -> Noticed | None:
        entry = load(runner.project, found[index])
        if not isinstance(entry, Entry) or entry.gap:
            return None
        if skipped_entry(entry, subjects, skips_fail=False):
            return None
        place.lock(entry.locks)
        return _noticed(Plan(entry, subjects), place.settings)

    tried: dict[int, Noticed | None] = {}
    arriving = runner.answers(work, deque(range(len(found))))
    with runner.progress.counting(len(found), "damaging"), closing(arriving):
        for index, noticed in arriving:
            tried[index] = noticed
            runner.progress.advance()
    return list(filter(None, (tried[index] for index in sorted(tried))))


def _passes(execution: Execution) -> bool:
    return not (execution.findings() or execution.why_skipped)


def _noticed(plan: Plan, settings: SandboxSettings) -> Noticed | None:
    execution = run_steps(plan, settings)
    if not _passes(execution):
        return None
    results = [result for result in execution.steps if not result.step.always]
    own = [result for result in results if _starts_a_tested_subject(plan, result)]
    speaking = [result for result in own if _outputs(result.seen) or _is_indirect(result.step)]
    if speaking and _is_indirect(speaking[-1].step):
        noticed = _noticed_in_script(plan, settings)
        if noticed is not None:
            return noticed
    # What a compiled program prints is the answer of a compiler that prints nothing.
    speaking = speaking or [result for result in results if _outputs(result.seen)]
    target = (speaking or own or results)[-1]
    return Noticed(
        Result.of(plan.entry), _in_observation(plan, target), bool(_outputs(target.seen))
    )


def _noticed_in_script(plan: Plan, settings: SandboxSettings) -> Noticed | None:
    """None if the script needs the subject's own signals or terminal. Its output then stands in."""
    recorded = _recorded(plan, settings, None)
    starts = sorted(recorded.starts, key=lambda start: start.ended)
    if not (recorded.has_passed and starts):
        return None
    printing = [start for start in starts if start.stdout or start.stderr]
    kinds = _through_recorder(plan, settings, (printing or starts)[-1])
    return Noticed(Result.of(plan.entry), kinds, bool(printing))


def _is_tested(name: str, subject: Subject | None, plan: Plan) -> bool:
    """A reference that is installed is no subject under test."""
    if subject is None:
        return False
    return name == TESTED or subject is plan.subject or subject.spec.mentions_source


def _starts_a_tested_subject(plan: Plan, result: StepResult) -> bool:
    started = result.seen.started
    return any(_is_tested(name, plan.subjects.called(name or None), plan) for name in started)


def _is_indirect(step: Step) -> bool:
    """Whether the subject's output goes to a script or to later steps, before it is judged."""
    return not (step.is_subject and not step.save) and step.dialogue is None


def _outputs(seen: Observation) -> dict[str, Content]:
    """Both streams if it printed anything, and otherwise its checked files that hold anything."""
    if seen.stdout.size or seen.stderr.size:
        return {"/stdout": seen.stdout, "/stderr": seen.stderr}
    return {path: content for path, content in sorted(seen.files.items()) if content.size}


def _in_observation(plan: Plan, result: StepResult) -> dict[str, bool]:
    entry, step, kinds = plan.entry, result.step, {}
    for kind in damage.KINDS:
        if seen := _damaged(result.seen, kind, entry.id):
            mismatches = judge_in_time(entry, step, seen, plan.spec_of(step, seen.started))
            was_awaited = _has_awaited_text(step, result.seen) and not _has_awaited_text(step, seen)
            kinds[kind] = bool(mismatches) or was_awaited
    return kinds


def _damaged(seen: Observation, kind: str, seed: str) -> Observation | None:
    if kind == damage.STATUS:
        return replace(seen, status=damage.damaged_status(seen.status or 0))
    outputs = _outputs(seen) or {"/stdout": seen.stdout}
    texts = damage.damaged([content.read() for content in outputs.values()], kind, seed)
    if texts is None:
        return None
    new = dict(zip(outputs, map(Content, texts), strict=True))
    stdout, stderr = new.pop("/stdout", seen.stdout), new.pop("/stderr", seen.stderr)
    return replace(seen, stdout=stdout, stderr=stderr, files={**seen.files, **new})


def _has_awaited_text(step: Step, seen: Observation) -> bool:
    """Whether a dialogue, or a wait for `ready`, would have come to its end."""
    patterns = [step.ready, *(turn.expect for turn in step.dialogue or ())]
    text = plain(seen.stdout.read() + seen.stderr.read()) if any(patterns) else ""
    for pattern in filter(None, patterns):
        if not (match := pattern.search(text)):
            return False
        text = text[match.end() :]
    return True


class _RecordedRun(NamedTuple):
    has_passed: bool
    starts: list[Start]
    was_damaged: bool


def _through_recorder(plan: Plan, settings: SandboxSettings, start: Start) -> dict[str, bool]:
    kinds, seed = {}, plan.entry.id
    for kind in damage.KINDS:
        if damage.applied(kind, seed, start.status, [start.stdout, start.stderr]):
            ran = _recorded(plan, settings, WantedDamage(start.name, kind, seed))
            if ran.was_damaged:
                kinds[kind] = not ran.has_passed
    return kinds


def _recorded(plan: Plan, settings: SandboxSettings, wanted: WantedDamage | None) -> _RecordedRun:
    """Run the entry with the recorder in front of each subject under test."""
    with temporary_directory() as folder:
        recording = Recording(folder)
        # The recorder is given the subject's whole command line.
        recording.begin({TESTED: Recorded((), {})}, damage=wanted)
        wrapper = tuple(recording.command(TESTED))
        named = {
            name: replace(other, wrapper=wrapper)
            if other and _is_tested(name, other, plan)
            else other
            for name, other in plan.subjects.named.items()
        }
        subjects = Subjects(replace(plan.subjects.main, wrapper=wrapper), named)
        execution = run_steps(replace(plan, subjects=subjects), settings)
        was_damaged = wanted is not None and recording.was_damaged(wanted.start)
        return _RecordedRun(_passes(execution), recording.starts(), was_damaged)
