"""Another subject's results as the goldens.

The oracle runs the steps on its own copy. Its streams, the files that the entry looks at and its
codes become the goldens, in the step's mode. A wildcard is kept only where the text beside it
stays. What had only assertions is compared whole, in their place; `same_as`, `differs_from`, a
background step's assertions and a refusal's `lacks` still hold.

Both programs must exit as the step declares, and alike. An oracle that does not, that crashes, or
that contradicts a `rewrite`, is `oracle-failed`. If an `installed` oracle or second subject is
missing, the variant is skipped.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from conform.common import wildcard
from conform.common.content import EMPTY, Content
from conform.engine.steps import Execution, StepResult, run_steps
from conform.engine.variants.claim import without_dialects
from conform.engine.variants.inert import never_started
from conform.execute.sandbox import SandboxSettings
from conform.judge.compare import updated
from conform.judge.output import normalized, normalizers_for
from conform.judge.refusal import (
    check_codes,
    diagnostic_of,
    diagnostics,
    matches_of,
    refusal_at,
    unpaired,
)
from conform.model.diagnostics import Diagnostic, Expected, Refuses
from conform.model.entry import Entry
from conform.model.findings import Fault, Finding, fault
from conform.model.goldens import STDOUT, STREAMS, Golden, GoldenName, Goldens, Target, file_target
from conform.model.mismatches import (
    AssertionFails,
    Mismatch,
    OutputDiffers,
    TreeDiffers,
    WrongCodes,
    WrongExit,
)
from conform.model.observation import Observation
from conform.model.plan import Plan
from conform.model.schema.steps import Expect, Mode
from conform.model.step import Step

_ABOUT_THE_ANSWER = (OutputDiffers, TreeDiffers, AssertionFails, WrongCodes)
"""An oracle may differ from the entry in these ways, since it gives a new answer."""


def with_oracle_goldens(
    plan: Plan, name: str, settings: SandboxSettings
) -> tuple[Entry, Execution]:
    """Run the plan's subject as the oracle `name`, and make what it printed the entry's answer."""
    entry = replace(
        without_dialects(plan.entry),
        steps=tuple(map(_comparing_asserted_streams, plan.entry.steps)),
    )
    execution = run_steps(
        replace(plan, entry=entry),
        replace(settings, keep=False, attachment=None),
        _ABOUT_THE_ANSWER,
    )
    if never_started(execution):
        raise fault("inert-variant", "no step of the entry runs the subject")
    try:
        goldens, codes = _answer(execution)
    except Fault as error:
        message = f"the oracle `{name}` gave no answer: {error.findings[0].message}"
        raise Fault(
            replace(error.findings[0], code="oracle-failed", message=message, help="")
        ) from None
    _require_written_answers(execution, name)
    has_messages = entry.refuses and entry.refuses.has_only_messages
    if entry.refuses and not (codes or has_messages):
        raise fault("oracle-failed", f"the oracle `{name}` refused with no diagnostic")
    if not (codes or has_messages or _could_fail(entry, goldens)):
        raise fault("inert-variant", f"the oracle `{name}` gave nothing to compare")
    steps = tuple(
        replace(
            step, expect=tuple(each for each in step.expect if _still_holds(each, step, goldens))
        )
        for step in entry.steps
    )
    listed = tuple(Expected(code.code, code.path, code.line) for code in codes)
    refuses = entry.refuses and replace(entry.refuses, codes=listed, path="")
    return replace(entry, steps=steps, goldens=goldens, refuses=refuses), execution


def disagreements(answer: Execution, tested: Execution) -> Iterator[Finding]:
    """Where the subject differs from the oracle in what the entry itself leaves open."""
    entry, theirs = tested.plan.entry, {each.step.name: each.seen for each in answer.steps}
    places = answer.plan.entry.refuses.codes if answer.plan.entry.refuses else ()
    for result in (each for each in tested.steps if each.step.name in theirs):
        step, seen, other = result.step, result.seen, theirs[result.step.name]
        mismatches: list[Mismatch] = []
        if seen.ending == other.ending == "exited" and seen.status != other.status:
            mismatches.append(WrongExit((other.status or 0,), seen.status or 0, must_refuse=False))
        if refuses := refusal_at(entry, step, seen):
            # Places count as far as the entry's own list has them.
            codes = tuple(
                Expected(
                    each.code,
                    each.path if any(code.path for code in places) else None,
                    each.line if any(code.line for code in places) else None,
                )
                for each in diagnostics(entry.refusal, other)
            )
            exact = replace(refuses, codes=codes, further=False)
            mismatches += filter(
                None, [check_codes(exact, replace(entry.refusal, further="forbid"), seen)]
            )
        elif step.reads_diagnostics:
            mismatches += _other_diagnostics(entry, step, seen, other)
        for finding in tested.findings_of(replace(result, mismatches=tuple(mismatches))):
            yield replace(finding, help="the subject and the oracle disagree: fix one")


def _other_diagnostics(
    entry: Entry, step: Step, seen: Observation, theirs: Observation
) -> Iterator[WrongCodes]:
    """Annotations are about an ignored stream too, so the oracle's diagnostics there count."""
    if all(step.mode(stream) != "ignore" for stream in STREAMS):
        return
    printed, wanted = (
        [diagnostic_of(match.groupdict()) for _, match in matches_of(entry.refusal, side)]
        for side in (seen, theirs)
    )
    codes = tuple(Expected(each.code, each.path, each.line) for each in wanted)
    missing, extra = unpaired(codes, printed, entry.refusal)
    if missing or extra:
        yield WrongCodes(Refuses(codes), tuple(printed), tuple(missing), tuple(extra), False)


def _answer(execution: Execution) -> tuple[Goldens, list[Diagnostic]]:
    """The goldens and the codes that an oracle's run gives. Raises a Fault if it gives none."""
    entry, goldens, codes = execution.plan.entry, dict[GoldenName, Golden](), list[Diagnostic]()
    for result in execution.steps:
        if result.failed:
            others = tuple(m for m in result.mismatches if not isinstance(m, _ABOUT_THE_ANSWER))
            raise Fault(*execution.findings_of(replace(result, mismatches=others)))
        refuses = refusal_at(entry, result.step, result.seen)
        if refuses:
            codes += (Diagnostic(each.code) for each in diagnostics(entry.refusal, result.seen))
        goldens |= _goldens_of(entry, result, only_goldens=bool(refuses or result.step.ready))
    if leaks := execution.findings():
        raise Fault(*leaks)
    return goldens, codes


def _require_written_answers(execution: Execution, name: str) -> None:
    """What a `rewrite` wrote is the answer for this very input, so the oracle must give it too."""
    for result in execution.steps:
        missed = tuple(filter(_misses_a_written_answer, result.mismatches))
        for finding in execution.findings_of(replace(result, mismatches=missed)):
            message = f"the oracle `{name}` and the `rewrite` disagree: {finding.message}"
            advice = "fix the wrong one"
            raise Fault(replace(finding, code="oracle-failed", message=message, help=advice))


def _misses_a_written_answer(mismatch: Mismatch) -> bool:
    if isinstance(mismatch, TreeDiffers):
        return any(map(_misses_a_written_answer, mismatch.files))
    golden = mismatch.golden if isinstance(mismatch, OutputDiffers) else None
    return golden is not None and golden.source == "rewrite"


def _goldens_of(
    entry: Entry, result: StepResult, *, only_goldens: bool
) -> Iterator[tuple[GoldenName, Golden]]:
    step = result.step
    targets = _checked_targets(entry, step, only_goldens=only_goldens)
    in_trees = [file_target(path) for path in result.seen.files if step.tree_of(path)]
    for target in [
        each for each in targets if not (each.is_file and step.tree_of(each.path))
    ] + in_trees:
        name, content = GoldenName(step.name, target), result.seen.content(target)
        if content is None:
            raise Fault(
                Finding("oracle-failed", f"did not write {target.path}", step=str(step.name))
            )
        old = entry.goldens[name].content if name in entry.goldens else EMPTY
        answer = normalized(content, result.seen, normalizers_for(entry, target, content))
        if (
            answer
            or target in in_trees
            or name in entry.goldens
            or any(each.target == target for each in step.expect)
        ):
            try:
                answer = _as_golden(answer, old.read(), step.mode(target))
            except ValueError as error:
                message = f"printed no JSON on {target.kind}: {error}"
                raise Fault(Finding("oracle-failed", message, step=str(step.name))) from None
            yield (
                name,
                Golden(
                    Content(answer), entry.path, "oracle", target.path in result.seen.executables
                ),
            )


def _as_golden(answer: bytes, old: bytes, mode: Mode) -> bytes:
    """Only wildcards are kept. A tolerance is counted from the oracle's own numbers."""
    new = updated(old, answer, mode, 0)
    if mode != "wildcard":
        return new
    # Beside text that has changed, a wildcard may have swallowed the very answer.
    old_lines = old.splitlines(keepends=True)
    if _beside_dots(new.splitlines(keepends=True)) != _beside_dots(old_lines):
        without_dots = b"".join(line for line in old_lines if wildcard.parse_line(line))
        new = updated(without_dots, answer, mode, 0)
    known = set(re.findall(rb"\w+", old))
    added = set(new.splitlines(keepends=True)).difference(old_lines)
    if any(_has_wildcard(line) and known.isdisjoint(re.findall(rb"\w+", line)) for line in added):
        return wildcard.escape(answer)
    return new


def _has_wildcard(line: bytes) -> bool:
    return len(wildcard.parse_line(line) or ()) > 1


def _beside_dots(lines: Sequence[bytes]) -> list[tuple[bytes, bytes]]:
    pairs = pairwise([b"", *lines, b""])
    return [pair for pair in pairs if None in map(wildcard.parse_line, pair)]


def _could_fail(entry: Entry, goldens: Goldens) -> bool:
    steps = {str(step.name): step for step in entry.steps}
    return any(
        steps[name.step].mode(name.target) != "wildcard"
        or not wildcard.pins_nothing(golden.content.read())
        for name, golden in goldens.items()
        if golden.content.size
    )


def _is_replaced(expect: Expect, step: Step) -> bool:
    """Whether the oracle's answer takes an assertion's place.

    Relations between two files still hold, and so do a background step's assertions.
    """
    return not (expect.other_file or step.ready)


def _still_holds(expect: Expect, step: Step, goldens: Goldens) -> bool:
    """An assertion goes only where a golden of the oracle's takes its place."""
    return not _is_replaced(expect, step) or GoldenName(step.name, expect.target) not in goldens


def _replaced_streams(step: Step) -> set[Target]:
    return {each.target for each in step.expect if _is_replaced(each, step) and not each.file}


def _comparing_asserted_streams(step: Step) -> Step:
    """Compare an ignored stream that has an assertion, or replacing that would leave no check."""
    ignored = (each.kind for each in _replaced_streams(step) if step.mode(each) == "ignore")
    return replace(step, **dict.fromkeys(ignored, "exact"))


def _checked_targets(entry: Entry, step: Step, *, only_goldens: bool) -> list[Target]:
    """All that the entry looks at after a step."""
    targets = {name.target for name in entry.goldens if name.step == step.name}
    targets |= {each.target for each in step.expect if each.file}
    if only_goldens:
        stated = (each for each in step.expect if _is_replaced(each, step) and not each.forbids)
        return sorted(targets | {each.target for each in stated})
    for stream in STREAMS:
        only_saved = stream == STDOUT and step.save and stream not in _replaced_streams(step)
        if step.mode(stream) != "ignore" and not only_saved:
            targets.add(stream)
    return sorted(targets)
