"""A step that did not run to its end. No answer can make that right.

Whatever matches, a step fails if it times out, cannot start, prints a `crash` pattern, or dies on a
signal that it does not declare. In a script, so does a subject that dies other than by SIGPIPE. A
wrapper's status after a crash (132, 134, 136 or 139) is a crash too, unless the script ends with it
or prints it and the entry expects that. After any other signal a wrapper gives only a status, so it
should `exec` the program. In a `shell` line, a declared `signal` must be the subject's or the only
command's. `"nonzero"` is any status but 0, 126, 127 and those.

A step also fails if it prints a `misuse` pattern, or a crash report of Python, Rust, Go, Java,
Node.js, GCC, C on Windows or a sanitizer. If that text is the intended answer, put it in a golden
or an `expect`. `crash_reports = false` turns off the reports, and the rule for a status that a
script drops.
"""

import re

from conform.judge.output import find_all
from conform.model import mismatches
from conform.model.entry import Entry
from conform.model.goldens import STREAMS
from conform.model.mismatches import Mismatch
from conform.model.observation import Observation
from conform.model.schema.values import NONZERO, REFUSING
from conform.model.step import Step
from conform.system.environment import PLATFORM
from conform.system.signals import signal_number

_AFTER_A_CRASH = (132, 134, 136, 139)
"""How a wrapper script ends after SIGILL, SIGABRT, SIGFPE or SIGSEGV."""
ABORTED = 3
"""The status with which `abort` exits under MinGW and older C runtimes of Windows."""


def check_start(seen: Observation) -> Mismatch | None:
    if seen.origin:
        return mismatches.WrongOrigin(seen.origin)
    if seen.ending == "not-started" and not seen.escaped:
        return mismatches.NotStarted(seen.problem)
    return None


def check_ending(entry: Entry, step: Step, seen: Observation) -> Mismatch | None:
    if seen.ending == "flooded":
        return mismatches.Flooded(step.max_output)
    if seen.ending == "timed-out":
        return mismatches.TimedOut(step.timeout, seen.problem)
    if seen.ending == "not-stopped":
        return mismatches.NotStopped()
    intended = intended_signal(entry, step)
    died = seen.status is not None and seen.status < 0 and seen.status != -intended
    if died and not ended_by_stop(step, seen):
        return mismatches.Signalled(-(seen.status or 0))
    if PLATFORM == "windows" and seen.status == ABORTED and _allows_any_failure(entry, step):
        return mismatches.MayHaveAborted()
    if seen.status in _AFTER_A_CRASH and _allows_any_failure(entry, step) and not seen.deaths:
        return mismatches.Signalled((seen.status or 0) - 128)
    return _death_in_a_script(step, seen, intended)


def _death_in_a_script(step: Step, seen: Observation, intended: int) -> Mismatch | None:
    for death in seen.deaths:
        if death.signal != intended:
            return mismatches.SubjectDied(death)
    for death in seen.high_statuses:
        if death.signal != intended and _is_hidden_crash(step, seen, 128 + death.signal):
            return mismatches.SubjectDied(death, is_wrapped=True)
    return None


def _is_hidden_crash(step: Step, seen: Observation, status: int) -> bool:
    """Whether a script drops the status of a wrapper's crash, so that no check would see it."""
    if status not in _AFTER_A_CRASH or not step.crash_reports or seen.status == status:
        return False
    number = re.compile(rf"\b{status}\b")
    checked = [seen.stream(each) for each in STREAMS if step.mode(each) != "ignore"]
    return not any(next(find_all(number, content, seen), None) for content in checked)


def _allows_any_failure(entry: Entry, step: Step) -> bool:
    if entry.refuses and entry.refuses.step == step.name:
        return entry.refuses.exit == NONZERO or (
            PLATFORM == "windows" and entry.refuses.exit == tuple(REFUSING)
        )
    return step.exit == NONZERO or (step.status_follows and entry.refusal.exit == NONZERO)


def intended_signal(entry: Entry, step: Step) -> int:
    """The number of the signal that is the right answer, or 0. It is never a refusal."""
    must_refuse = entry.refuses and entry.refuses.step == step.name
    return signal_number(step.signal) if step.signal and not must_refuse else 0


def ended_by_stop(step: Step, seen: Observation) -> bool:
    """Whether a background step died of its `stop` signal, or exited as a shell then would."""
    number = signal_number(step.stop) if seen.ending == "stopped" else 0
    return bool(number) and seen.status in (-number, 128 + number)


def check_completion(step: Step, seen: Observation) -> Mismatch | None:
    if seen.ending == "unanswered":
        return mismatches.Unanswered(seen.problem)
    if seen.escaped:
        return mismatches.PathEscaped(seen.escaped)
    if step.save and seen.save_error:
        return mismatches.NotSaved(step.save, seen.save_error)
    return None


def check_skip(step: Step, seen: Observation) -> Mismatch | None:
    if step.script and seen.status is not None and seen.status == step.script.skip_status:
        return mismatches.Skipped(seen.status)
    return None
