"""Output that fails a step whatever else matches: a crash report, or a usage message."""

import re

from conform.judge.crash_reports import crash_reports
from conform.judge.output import find_all, line_of
from conform.model.checks import Alarm, StepRun
from conform.model.goldens import STREAMS, Target
from conform.model.mismatches import CrashPrinted, MisusePrinted
from conform.model.schema.files import SubjectSpec


def check_crash(run: StepRun, spec: SubjectSpec) -> CrashPrinted | None:
    seen = run.seen
    for pattern in spec.crash:
        for stream in STREAMS:
            for match in find_all(pattern, seen.stream(stream), seen):
                return CrashPrinted(line_of(match))
    if not run.step.crash_reports:
        return None
    for stream in STREAMS:
        for parts in crash_reports(seen.stream(stream), seen):
            alarms = [_alarm(stream, words, match, is_crash=True) for words, match in parts.items()]
            if not any(_is_intended(run, alarm) for alarm in alarms):
                return CrashPrinted(alarms[0].line, is_built_in=True)
    return None


def check_misuse(run: StepRun, spec: SubjectSpec) -> MisusePrinted | None:
    for stream in STREAMS:
        for pattern in spec.misuse or ():
            if match := next(find_all(pattern, run.seen.stream(stream), run.seen), None):
                alarm = _alarm(stream, match[0].strip(" :\n"), match, is_crash=False)
                if not _is_intended(run, alarm):
                    return MisusePrinted(alarm.line)
    return None


def _alarm(stream: Target, words: str, match: re.Match[str], *, is_crash: bool) -> Alarm:
    return Alarm(stream, words, line_of(match), match.re, is_crash)


def _is_intended(run: StepRun, alarm: Alarm) -> bool:
    return any(check.spells_out(run, alarm) for check in run.entry.checks)
