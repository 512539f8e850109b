"""The verdict on one step."""

from conform.common.content import TooLarge
from conform.judge import endings
from conform.judge.bad_output import check_crash, check_misuse
from conform.judge.refusal import level_of, matches_of, refusal_at
from conform.model.checks import StepRun
from conform.model.entry import Entry
from conform.model.mismatches import (
    Mismatch,
    NothingRan,
    SourceDiffers,
    TooLargeToCompare,
    UnexpectedFiles,
    WrongExit,
)
from conform.model.observation import Observation
from conform.model.schema.files import SubjectSpec
from conform.model.step import Step


def step_run(entry: Entry, step: Step, seen: Observation) -> StepRun:
    refuses = refusal_at(entry, step, seen)
    if not step.reads_diagnostics:
        return StepRun(entry, step, seen, refuses)
    printed = list(matches_of(entry.refusal, seen))
    is_refused = any(entry.refusal.refuses(level_of(match)) for _, match in printed)
    return StepRun(entry, step, seen, refuses, printed, is_refused)


def judge_step(entry: Entry, step: Step, seen: Observation, spec: SubjectSpec) -> list[Mismatch]:
    """A step that broke down has that one mismatch, since its output is not worth comparing."""
    run = StepRun(entry, step, seen)
    try:
        broken = (
            endings.check_start(seen)
            or endings.check_ending(entry, step, seen)
            or check_crash(run, spec)
        )
        if not broken and (skip := endings.check_skip(step, seen)):
            return _wrong_before_skip(run) or [skip]
        broken = broken or check_misuse(run, spec) or endings.check_completion(step, seen)
        return [broken] if broken else _judge_answer(step_run(entry, step, seen))
    except TooLarge as error:
        return [TooLargeToCompare(str(error))]


def _wrong_before_skip(run: StepRun) -> list[Mismatch]:
    """Once a script has started the subject, a skip no longer excuses the commands before it."""
    if not run.seen.started:
        return []
    return [mismatch for mismatch in _judge_answer(run) if isinstance(mismatch, SourceDiffers)]


def _judge_answer(run: StepRun) -> list[Mismatch]:
    found = [mismatch for check in run.entry.checks for mismatch in check.judge(run)]
    # Tests that ran and failed show in the exit status, whatever their summary line says.
    if any(isinstance(mismatch, WrongExit) for mismatch in found):
        found = [mismatch for mismatch in found if not isinstance(mismatch, NothingRan)]
    if run.seen.unexpected:
        found.append(UnexpectedFiles(run.seen.unexpected))
    return found


def judge_aftermath(
    entry: Entry, step: Step, seen: Observation, spec: SubjectSpec
) -> Mismatch | None:
    """Whether a process that outlived its step has crashed."""
    return endings.check_ending(entry, step, seen) or check_crash(StepRun(entry, step, seen), spec)


def ends_entry(entry: Entry, step: Step, seen: Observation) -> bool:
    """Whether a step has refused the package, so that later ones have nothing to work on.

    They run all the same if the entry states an answer for one, which must not go unchecked.
    """
    if refusal_at(entry, step, seen):
        return True
    if not (seen.status and step.reads_diagnostics):
        return False
    later = [other for other in entry.steps[entry.steps.index(step) + 1 :] if not other.always]
    if not later or any(_has_own_answer(entry, other) for other in later):
        return False
    return step_run(entry, step, seen).is_refused


def _has_own_answer(entry: Entry, step: Step) -> bool:
    if own := step.own:
        asserts = own.expect or own.dialogue or own.ran or own.asserts or own.absent
        if asserts or own.exit or own.signal or own.writes is not None:
            return True
    return (
        step.must_run
        or step.reads_diagnostics
        or step.status_from != "step"
        or any(name.step == step.name for name in entry.goldens)
    )
