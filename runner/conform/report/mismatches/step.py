"""The findings of one step, and of what an entry leaves behind."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from conform.common.paths_in_text import with_aliases
from conform.common.text import clip, some
from conform.judge.causes.mismatches import counted, differences_of
from conform.model import mismatches as m
from conform.model.diagnostics import Diagnostic
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding, Line
from conform.model.goldens import EXIT, STREAMS, GoldenName
from conform.model.observation import Observation, UnexpectedFile
from conform.model.schema.values import NONZERO, REFUSING
from conform.model.step import Step
from conform.report.excerpts import quoted
from conform.report.mismatches.goldens import golden_finding, tree_finding
from conform.system.signals import signal_name


def step_findings(
    entry: Entry, step: Step, seen: Observation, mismatches: Sequence[m.Mismatch]
) -> list[Finding]:
    findings: list[Finding] = []
    for mismatch in mismatches:
        # A wrong exit status comes first, and has quoted the output already.
        output = () if findings else _printed(seen)
        if isinstance(mismatch, m.WrongCodes):
            own = list(_code_findings(mismatch, output))
        elif finding := _finding(mismatch, entry, step, seen):
            own = [finding]
        else:
            own = list(mismatch.findings(entry, output))
        if own and (causes := counted(differences_of(mismatch, entry, seen))):
            own = [replace(own[0], causes=causes), *(replace(each, causes=()) for each in own[1:])]
        findings += own
    if entry.gap or not all(_can_be_blessed(each, entry, step) for each in mismatches):
        findings = list(map(without_bless_advice, findings))
    return [replace(each, step=str(step.name), path=each.path or entry.path) for each in findings]


def _can_be_blessed(mismatch: m.Mismatch, entry: Entry, step: Step) -> bool:
    if isinstance(mismatch, m.WrongExit):
        may_move = entry.may_bless_exit((*mismatch.expected, mismatch.actual))
        return step.reads_diagnostics or (step.status_from == "file" and may_move)
    if isinstance(mismatch, m.TreeDiffers):
        return not mismatch.oddities
    if isinstance(mismatch, m.OutputDiffers):
        is_stored = mismatch.golden is None or mismatch.golden.source in ("entry", "overlay")
        return is_stored and mismatch.actual is not None
    return isinstance(mismatch, m.Blessable)


def without_bless_advice(finding: Finding) -> Finding:
    """The finding for an entry that `--bless` would refuse, and so must not be sent there."""
    if finding.code != "golden-mismatch" or finding.help:
        return finding
    return replace(finding, help="fix the subject or, if it is right, edit the entry by hand")


def leak_finding(entry: Entry, leak: m.Leak) -> Finding:
    if leak.kind == "temp":
        return Finding("leaked-temp", f"left in TMPDIR: {some(leak.names)}", entry.path)
    return Finding("leaked-process", f"still running at the end: {some(leak.names)}", entry.path)


def _finding(mismatch: m.Mismatch, entry: Entry, step: Step, seen: Observation) -> Finding | None:
    """None for a mismatch that a form words itself."""
    match mismatch:
        case m.OutputDiffers():
            return golden_finding(mismatch, entry)
        case m.TreeDiffers():
            return tree_finding(mismatch, entry, step)
        case m.WrongExit():
            return replace(_exit_finding(mismatch, entry, step), detail=_printed(seen))
        case m.NoSignal(actual):
            message = f"exited with {actual}, expected to die on {step.signal}"
            advice = "fix the subject, or correct the step's `signal`"
            return Finding("wrong-exit", message, detail=_printed(seen), status=actual, help=advice)
    if breakdown := _breakdown(mismatch, step, seen):
        return Finding(*breakdown, detail=_printed(seen), help=_advice_for(mismatch, step))
    return _obstacle(mismatch)


def _exit_finding(wrong: m.WrongExit, entry: Entry, step: Step) -> Finding:
    ranges = {NONZERO: '"nonzero"', tuple(REFUSING): "a status from 1 to 125"}
    wanted = ranges.get(wrong.expected) or " or ".join(map(str, wrong.expected))
    message = f"exited with {wrong.actual}, expected {wanted}"
    finding = Finding("wrong-exit", message, status=wrong.actual)
    if step.status_from == "file":
        remedy = "edit this file: bless only moves between 0 and a [refusal] status"
        if entry.may_bless_exit((*wrong.expected, wrong.actual)):
            remedy = "review it with `conform run --bless`"
        path = entry.place(GoldenName(step.name, EXIT).file())
        return replace(finding, path=path, help=f"fix the subject, or {remedy}")
    advice = "fix the subject, which must refuse this package"
    if entry.refusal.pattern:
        advice += ", or set `exit` in [refusal]"
    return replace(finding, help=advice) if wrong.must_refuse else finding


def _advice_for(breakdown: m.Mismatch, step: Step) -> str:
    match breakdown:
        case m.MayHaveAborted():
            return "fix the subject or, if that status is meant, name it in `exit`"
        case m.CrashPrinted(is_built_in=True):
            return (
                "fix the subject; if the report is the intended answer, put it in a golden or an "
                "`expect`, or set `crash_reports = false`"
            )
        case m.Unanswered(awaited) | m.TimedOut(_, awaited) if step.dialogue and "`^" in awaited:
            return 'fix the subject or, for "straight after the last match", write `\\A` for `^`'
    return ""


def _obstacle(mismatch: m.Mismatch) -> Finding | None:
    """The finding of a mismatch on which the step's output has no bearing."""
    match mismatch:
        case m.Skipped(status):
            message = f"exited with {status}, which means that a program is missing"
            return Finding("not-started", message)
        case m.NotStarted(reason):
            return Finding("not-started", f"cannot start: {reason}")
        case m.WrongOrigin(origin) if origin.in_package:
            message = f"because of a file of the package, the subject comes from {origin.path}"
            advice = (
                "keep the current folder off the search path of `command` and `origin` (python -P)"
            )
            return Finding("wrong-origin", message, help=advice)
        case m.WrongOrigin(origin):
            message = f"because of its `env`, the subject comes from {origin.path}"
            advice = "keep the subject's own value in the step's variable, as in `{source}:stubs`"
            return Finding("wrong-origin", message, help=advice)
        case m.SlowPattern(seconds):
            message = f"a pattern was still searching its output after {seconds:.3g} s"
            advice = "a pattern such as (a+)+ backtracks without end: rewrite it"
            return Finding("timed-out", message, help=advice)
        case m.TooLargeToCompare(reason):
            return Finding("too-much-output", f"too large to compare: {reason}")
        case m.PathEscaped(path):
            return Finding("escaped-path", f"`{path}` leads out of the scratch copy")
        case m.NotSaved(path, reason):
            return Finding("unexpected-file", f"cannot save to `{path}`: {reason}")
        case m.UnexpectedFiles(files):
            return Finding("unexpected-file", some(map(_unexpected, files)))
        case m.CanaryCreated(path):
            return Finding("unexpected-file", f"the value created {path}")
    return None


def _breakdown(mismatch: m.Mismatch, step: Step, seen: Observation) -> tuple[str, str] | None:
    """The code and the message of a mismatch that is best shown by what the step printed."""
    match mismatch:
        case m.Flooded(limit):
            return "too-much-output", f"printed more than {limit} bytes"
        case m.TimedOut(seconds, awaited):
            doing = f"waiting for {awaited}" if awaited else "running"
            return "timed-out", f"still {doing} after {seconds:g} s"
        case m.Signalled(number):
            return "crashed", f"died on {signal_name(number)}"
        case m.SubjectDied(death, is_wrapped):
            called = death.name or "$CONFORM_SUBJECT"
            how = f"exited with {128 + death.signal}, as after" if is_wrapped else "died on"
            return "crashed", f"started {called}, which {how} {signal_name(death.signal)}"
        case m.MayHaveAborted():
            return "crashed", "exited with 3, as `abort` does on Windows"
        case m.NotStopped():
            return (
                "not-stopped",
                f"still running {step.grace:g} s after {step.stop}, and was killed",
            )
        case m.CrashPrinted(line):
            return "crashed", f"printed `{clip(line)}`"
        case m.MisusePrinted(line):
            return "misused", f"printed `{clip(line)}`"
        case m.Unanswered(awaited):
            message = f"ended with status {seen.status} before it printed {awaited}"
            return "not-started" if step.ready else "expect-failed", message
        case m.NothingRan(pattern):
            return "nothing-ran", f"nothing matches `{pattern}` with a count of at least one"
    return None


def _unexpected(file: UnexpectedFile) -> str:
    if file.event == "unlisted":
        return f"{clip(file.path, 80)} cannot be listed, so `absent` and `writes` cannot be checked"
    if file.event == "exists":
        return f"{file.path} exists, but must be `absent`"
    return f"{file.path} was {file.event}, outside `writes`"


def _code_findings(wrong: m.WrongCodes, printed: Detail) -> Iterator[Finding]:
    listed, path = wrong.expected.codes, wrong.expected.path
    if wrong.missing or not wrong.actual:
        got = f"got {_listed(wrong.actual)}" if wrong.actual else "got no diagnostic"
        among = f" (of {_listed(listed)})" if len(wrong.missing) < len(listed) else ""
        message = f"missing {_listed(wrong.missing) or 'a diagnostic'}{among}; {got}"
        yield Finding("missing-code", message, path, detail=printed)
    if wrong.extra and not wrong.extra_allowed:
        message = f"{_listed(wrong.extra)} printed, but not listed"
        yield Finding("extra-code", message, path, detail=() if wrong.missing else printed)


def _listed(diagnostics: Iterable[Diagnostic]) -> str:
    return some(clip(str(each), 80) for each in diagnostics)


def _printed(seen: Observation) -> Detail:
    """The end of each stream that is not empty."""
    lines: list[Line] = []
    for stream in STREAMS:
        if (content := seen.stream(stream)).size:
            lines += [
                Line("heading", stream.kind),
                *quoted(with_aliases(content.tail(), seen.aliases), 15),
            ]
    return tuple(lines)
