"""A run's differences as witnesses and `reduce` compare them, which is with nothing blanked."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from conform.common.files import digest
from conform.engine.steps import Execution, StepResult
from conform.judge.causes.crashes import without_lines
from conform.judge.causes.mismatches import differences_of
from conform.model.causes import BREAKDOWNS, Symptom
from conform.model.mismatches import Mismatch

_PLACE = re.compile(r"(?<![\w.-])([\w.-]+\.\w+)(?::\d+(?::\d+)?|\(\d+\))")


def symptoms_of(execution: Execution) -> frozenset[Symptom]:
    return frozenset(
        symptom
        for result in (*execution.steps, *execution.late)
        for mismatch in result.mismatches
        for symptom in _symptoms(mismatch, result, execution)
    ) | {Symptom(f"leaked-{leak.kind}", "") for leak in execution.leaks}


def _symptoms(mismatch: Mismatch, result: StepResult, execution: Execution) -> Iterator[Symptom]:
    entry, step = execution.plan.entry, str(result.step.name)
    differences = list(differences_of(mismatch, entry, result.seen))
    if any(each.code in BREAKDOWNS for each in differences):
        yield from (
            Symptom(each.code, step, each.exact, without_lines(each.exact)) for each in differences
        )
    elif any(each.exact for each in differences):
        yield from (Symptom(each.code, step, each.exact) for each in differences if each.exact)
    else:
        own = tuple(name.rpartition("/")[2] for name in entry.package.files)
        whole = [
            (each.old, each.new) if each.old or each.new else each.cause for each in differences
        ]
        for finding in execution.findings_of(replace(result, mismatches=(mismatch,))):
            said = repr((finding.message, finding.detail, whole))
            unplaced = _PLACE.sub(
                lambda place: place[0] if place[1].endswith(own) else place[1], said
            )
            yield Symptom(finding.code, step, digest(said)[:12], digest(unplaced)[:12])
