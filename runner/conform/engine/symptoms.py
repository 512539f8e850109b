"""The symptoms of a run. Witnesses, `bisect` and `reduce` compare runs by these."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from conform.common.files import digest
from conform.common.paths_in_text import with_aliases
from conform.common.text import plain
from conform.engine.steps import Execution, StepResult
from conform.judge.crash_identity import crash_identity
from conform.model import mismatches as m
from conform.model.entry import Entry
from conform.model.observation import Death, Observation
from conform.model.symptoms import Symptom
from conform.system.signals import signal_name

_PLACE = re.compile(r"(?<![\w.-])([\w.-]+\.\w+)(?::\d+(?::\d+)?|\(\d+\))")


def symptoms_of(execution: Execution) -> frozenset[Symptom]:
    return frozenset(
        Symptom(code, str(result.step.name), *what)
        for result in (*execution.steps, *execution.late)
        for mismatch in result.mismatches
        for code, *what in _described(mismatch, result, execution)
    ) | {Symptom(f"leaked-{leak.kind}", "") for leak in execution.leaks}


def _described(
    mismatch: m.Mismatch, result: StepResult, execution: Execution
) -> Iterator[tuple[str, ...]]:
    entry = execution.plan.entry
    match mismatch:
        case m.Signalled(number) | m.SubjectDied(Death(number)):
            yield "crashed", _crash(signal_name(number), result.seen, entry)
        case m.CrashPrinted(line):
            yield "crashed", _crash(line, result.seen, entry)
        case m.TimedOut():
            yield "timed-out", ""
        case _ if own := list(mismatch.symptoms(entry)):
            yield from own
        case _:
            # A finding shows only the start of a long difference.
            files = mismatch.files if isinstance(mismatch, m.TreeDiffers) else [mismatch]
            whole = [each.actual for each in files if isinstance(each, m.OutputDiffers)]
            for finding in execution.findings_of(replace(result, mismatches=(mismatch,))):
                said = repr((finding.message, finding.detail, whole))
                yield finding.code, digest(said)[:12], digest(_unplaced(said, entry))[:12]


def _unplaced(text: str, entry: Entry) -> str:
    """Without the line numbers of files that are not the entry's."""
    own = tuple(name.rpartition("/")[2] for name in entry.package.files)
    return _PLACE.sub(lambda place: place[0] if place[1].endswith(own) else place[1], text)


def _crash(headline: str, seen: Observation, entry: Entry) -> str:
    out, err = (
        plain(with_aliases(each.tail(1 << 20), seen.aliases)) for each in (seen.stdout, seen.stderr)
    )
    return crash_identity(headline, out, err, entry.package.files)
