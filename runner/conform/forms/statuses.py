"""How a step must end: `exit`, `signal`, a STEP.exit, or the status of a refusal."""

from collections.abc import Iterator, Sequence

from conform.judge.endings import ABORTED, ended_by_stop, intended_signal
from conform.judge.refusal import diagnostics
from conform.model.checks import Answers, Check, Declined, Recording, StepRun
from conform.model.goldens import EXIT, GoldenName
from conform.model.mismatches import Mismatch, NoSignal, WrongExit
from conform.model.observation import Observation
from conform.model.schema.values import REFUSING
from conform.model.step import Step, last_step
from conform.model.tree import Blob
from conform.system.environment import PLATFORM
from conform.system.signals import signal_number


class Status(Check, frozen=True):
    def judge(self, run: StepRun) -> Iterator[Mismatch]:
        step, status = run.step, _status_to_check(run.step, run.seen)
        if status is None or EXIT in step.excused:
            return
        if run.refuses:
            expected, must_refuse = run.refuses.exit, True
        elif number := intended_signal(run.entry, step):
            # A program can exit with 128 + n too, so a shell's word alone is not enough.
            if status != -number and not (run.seen.deaths and status in (0, 128 + number)):
                yield NoSignal(status)
            return
        elif step.status_follows and run.is_refused:
            expected, must_refuse = run.entry.refusal.exit, True
        else:
            expected, must_refuse = step.statuses, False
        if status not in expected:
            yield WrongExit(expected, status, must_refuse)

    def propose(
        self, run: StepRun, mismatches: Sequence[Mismatch], recording: Recording
    ) -> Answers:
        step = run.step
        file = GoldenName(step.name, EXIT).file(recording.overlay)
        if recording.is_first and _is_unstated_refusal(run):
            return {file: Blob(b"%d\n" % (run.seen.status or 0))}
        wrong = next((one for one in mismatches if isinstance(one, WrongExit)), None)
        if wrong is None:
            return {}
        if step.status_from != "file":
            if step.reads_diagnostics:
                # Its status follows from the diagnostics, which its dialect rewrites.
                return {}
            if wrong.must_refuse or not (step.takes_args and step is last_step(run.entry.steps)):
                raise Declined
            where = "its entry.toml, which in an archive follows a line `-- entry.toml --`"
            raise Declined(f"if its new status is meant, put `exit = {wrong.actual}` in {where}")
        if not run.entry.may_bless_exit((*wrong.expected, wrong.actual)):
            raise Declined("only a STEP.exit changes, between 0 and a [refusal] status")
        return {file: Blob(b"%d\n" % wrong.actual)}


def _is_unstated_refusal(run: StepRun) -> bool:
    """Whether the last step refused, in an entry that says nothing of its status."""
    entry, step, status = run.entry, run.step, run.seen.status
    if run.refuses or step.exit or step.signal or step.name != last_step(entry.steps).name:
        return False
    if status not in REFUSING or run.seen.ending != "exited" or EXIT in step.excused:
        return False
    # The failure of another program, or of the package's own tests, is no refusal by itself.
    if step.takes_args and not (step.asserts or step.ran):
        return not (PLATFORM == "windows" and status == ABORTED)
    return status in entry.refusal.exit and bool(diagnostics(entry.refusal, run.seen))


def _status_to_check(step: Step, seen: Observation) -> int | None:
    """The exit status that is held against `exit`, if one is."""
    if seen.ending != "stopped" or seen.status is None:
        return seen.status
    if ended_by_stop(step, seen) and seen.stopped_with:
        # Its script died of the signal, and so did not pass the subject's status on.
        return max(seen.stopped_with, key=lambda status: status not in step.statuses)
    if ended_by_stop(step, seen):
        return 128 + signal_number(step.stop) if step.exit else None
    return seen.status
