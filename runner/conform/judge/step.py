"""The verdict on one step."""

from collections.abc import Iterator

from conform.common.content import TooLarge
from conform.judge.annotations import (
    PrintedDiagnostics,
    check_annotations,
    excused_streams,
    printed_diagnostics,
)
from conform.judge.bad_output import check_crash, check_misuse
from conform.judge.compare import check_goldens
from conform.judge.expect import check_expect
from conform.judge.output import find_all
from conform.judge.refusal import check_codes, refusal_at
from conform.judge.transcript import check_transcript
from conform.model import mismatches
from conform.model.entry import Entry
from conform.model.mismatches import Mismatch
from conform.model.observation import Observation
from conform.model.schema.files import SubjectSpec
from conform.model.schema.steps import Step
from conform.model.schema.values import Regex
from conform.model.transcript import SESSION, SKIP_STATUS
from conform.system.signals import signal_number


def judge_aftermath(
    entry: Entry, step: Step, seen: Observation, spec: SubjectSpec
) -> Mismatch | None:
    """Whether a process that outlived its step has crashed."""
    return _check_ending(entry, step, seen) or check_crash(entry, step, seen, spec)


def judge_step(entry: Entry, step: Step, seen: Observation, spec: SubjectSpec) -> list[Mismatch]:
    """A step that broke down has that one mismatch, since its output is not worth comparing."""
    try:
        broken = (
            _check_start(seen)
            or _check_ending(entry, step, seen)
            or _check_skip(entry, step, seen)
            or check_crash(entry, step, seen, spec)
            or check_misuse(entry, step, seen, spec)
            or _check_completion(step, seen)
        )
        return [broken] if broken else list(_check_answer(entry, step, seen))
    except TooLarge as error:
        return [mismatches.TooLargeToCompare(str(error))]


def _check_skip(entry: Entry, step: Step, seen: Observation) -> Mismatch | None:
    is_session = entry.transcript and step.name == SESSION
    return mismatches.SessionSkipped() if is_session and seen.status == SKIP_STATUS else None


def _check_start(seen: Observation) -> Mismatch | None:
    if seen.origin:
        return mismatches.WrongOrigin(seen.origin)
    if seen.ending == "not-started" and not seen.escaped:
        return mismatches.NotStarted(seen.problem)
    return None


def _check_ending(entry: Entry, step: Step, seen: Observation) -> Mismatch | None:
    if seen.ending == "flooded":
        return mismatches.Flooded(step.max_output)
    if seen.ending == "timed-out":
        return mismatches.TimedOut(step.timeout, seen.problem)
    if seen.ending == "not-stopped":
        return mismatches.NotStopped()
    intended = _intended_signal(entry, step)
    died = seen.status is not None and seen.status < 0 and seen.status != -intended
    if died and not _ended_by_stop(step, seen):
        return mismatches.Signalled(-(seen.status or 0))
    for death in seen.deaths:
        if death.signal != intended:
            return mismatches.SubjectDied(death)
    return None


def _intended_signal(entry: Entry, step: Step) -> int:
    """The number of the signal that is the right answer, or 0. It is never a refusal."""
    must_refuse = entry.refuses and entry.refuses.step == step.name
    return signal_number(step.signal) if step.signal and not must_refuse else 0


def _check_status(
    entry: Entry, step: Step, seen: Observation, said: PrintedDiagnostics | None
) -> Mismatch | None:
    refuses, status = refusal_at(entry, step, seen), _status_to_check(step, seen)
    if (number := _intended_signal(entry, step)) and not refuses and status is not None:
        # A program can exit with 128 + n too, so a shell's word alone is not enough.
        has_died = status == -number or (seen.deaths and status in (0, 128 + number))
        return None if has_died else mismatches.NoSignal(status)
    statuses = refuses.exit if refuses else step.statuses
    follows = bool(said and said.refuses and not (refuses or entry.annotated[step.name].has_status))
    statuses = entry.refusal.exit if follows else statuses
    if status is None or status in statuses:
        return None
    return mismatches.WrongExit(statuses, status, must_refuse=bool(refuses) or follows)


def _ended_by_stop(step: Step, seen: Observation) -> bool:
    """Whether a background step died of its `stop` signal, or exited as a shell then would."""
    number = signal_number(step.stop) if seen.ending == "stopped" else 0
    return bool(number) and seen.status in (-number, 128 + number)


def _status_to_check(step: Step, seen: Observation) -> int | None:
    """The exit status that is held against `exit`, if one is."""
    if seen.ending != "stopped" or seen.status is None:
        return seen.status
    if _ended_by_stop(step, seen) and seen.stopped_with:
        # Its script died of the signal, and so did not pass the subject's status on.
        return max(seen.stopped_with, key=lambda status: status not in step.statuses)
    if _ended_by_stop(step, seen):
        return 128 + signal_number(step.stop) if step.exit else None
    return seen.status


def _check_completion(step: Step, seen: Observation) -> Mismatch | None:
    if seen.ending == "unanswered":
        return mismatches.Unanswered(seen.problem)
    if seen.escaped:
        return mismatches.PathEscaped(seen.escaped)
    if step.save and seen.save_error:
        return mismatches.NotSaved(step.save, seen.save_error)
    return None


def _check_answer(entry: Entry, step: Step, seen: Observation) -> Iterator[Mismatch]:
    refuses = refusal_at(entry, step, seen)
    if entry.transcript and entry.transcript.is_checked and step.name == SESSION:
        yield from check_transcript(entry, entry.transcript, seen)
        return
    said = printed_diagnostics(entry, step, seen)
    if wrong_status := _check_status(entry, step, seen, said):
        yield wrong_status
    if said:
        yield from check_annotations(entry, step, said, seen)
    elif refuses and (wrong := check_codes(refuses, entry.refusal, seen)):
        yield wrong
    goldens, expects, ran = entry.goldens, step.expect, step.ran
    if refuses and (instead := refuses.instead):
        goldens, expects, ran = instead.goldens, instead.expect.get(step.name, ()), None
    yield from check_goldens(
        entry,
        step,
        seen,
        goldens,
        only_goldens=bool(refuses),
        excused=excused_streams(entry, step, said),
    )
    yield from filter(None, (check_expect(each, entry, step, seen) for each in expects))
    # Tests that ran and failed show in the exit status, whatever their summary line says.
    if ran and not wrong_status and not _ran_a_test(ran, seen):
        yield mismatches.NothingRan(ran.pattern)
    if seen.unexpected:
        yield mismatches.UnexpectedFiles(seen.unexpected)


def _ran_a_test(pattern: Regex, seen: Observation) -> bool:
    streams = (seen.stdout, seen.stderr)
    counts = (match[1] or "" for each in streams for match in find_all(pattern, each, seen))
    return any(count.isdecimal() and count.strip("0") for count in counts)
