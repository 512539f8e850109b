"""Known failures: they must keep failing, and in the same way.

A gap must fail with exactly its `findings`. As in any entry, the steps after the one that fails do
not run, and neither do its variants. With `variant`, the entry and its other variants must pass.

`golden/@gap/` may pin today's wrong output and status. In the steps that run, every stream and file
that it does not pin must then be right. With no pin, any wrong answer with the same findings is the
known failure.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conform.common.content import TooLarge
from conform.corpus.steps import status_in
from conform.engine.steps import Execution, StepResult
from conform.judge.compare import check_goldens
from conform.judge.refusal import matches_of
from conform.model.codes import FAILED
from conform.model.entry import Entry
from conform.model.findings import Finding, exit_status
from conform.model.goldens import EXIT, GAP_OVERLAY, GoldenName, Target
from conform.model.mismatches import (
    AssertionFails,
    Mismatch,
    OutputDiffers,
    SlowPattern,
    TooLargeToCompare,
    TreeDiffers,
    WrongAnswer,
)
from conform.model.results import Result
from conform.system.signals import TooSlow, cpu_limit


def with_gap_goldens(entry: Entry, variant: str | None = None) -> tuple[Entry, ...]:
    """The entry with golden/@gap/ as its goldens, if it has that folder for this run."""
    goldens = entry.overlays.get(GAP_OVERLAY)
    is_for_run = entry.gap is not None and entry.gap.variant == variant
    return (replace(entry, goldens=goldens),) if goldens and is_for_run else ()


def without_gap(entry: Entry) -> Entry:
    overlays = {name: each for name, each in entry.overlays.items() if name != GAP_OVERLAY}
    return replace(entry, gap=None, overlays=overlays)


def gap_golden_findings(execution: Execution, pinned: Sequence[Entry]) -> Iterator[Finding]:
    """How the output differs from the wrong output that golden/@gap/ pins."""
    for known in pinned:
        for result in execution.steps:
            changed = replace(result, mismatches=_against_gap_goldens(known, result))
            for finding in (*execution.findings_of(changed), *_other_status(known, result)):
                message = f"the known wrong output has changed: {finding.message}"
                yield replace(finding, code="gap-changed", message=message, help="")
            unpinned = replace(result, mismatches=tuple(_unpinned(known, result)))
            for finding in execution.findings_of(unpinned):
                message = f"more is wrong than the gap pins: {finding.message}"
                advice = "fix the subject or, if that is part of the known failure, pin it too"
                yield replace(finding, code="gap-changed", message=message, help=advice)
        ran = {result.step.name for result in execution.steps}
        for name, golden in known.goldens.items():
            if name.step not in ran:
                yield Finding("gap-changed", "the step of this golden no longer runs", golden.path)


def _other_status(known: Entry, result: StepResult) -> Iterator[Finding]:
    golden = known.goldens.get(GoldenName(result.step.name, EXIT))
    if golden and result.seen.status not in status_in(golden):
        message = f"it exited with {result.seen.status}"
        yield Finding("gap-changed", message, golden.path, step=str(result.step.name))


def _unpinned(known: Entry, result: StepResult) -> Iterator[Mismatch]:
    """A tree with a pinned file is held against the pins as a whole."""
    pins = [name.target for name in known.goldens if name.step == result.step.name]
    trees = {result.step.tree_of(target.path) for target in pins if target.is_file}
    for wrong in result.mismatches:
        match wrong:
            case OutputDiffers():
                is_pinned = wrong.name.target in pins
            case AssertionFails():
                is_pinned = wrong.expect.target in pins
            case TreeDiffers():
                is_pinned = wrong.folder in trees
            case WrongAnswer():
                is_pinned = _pins_the_diagnostics(known, result, pins)
            case _:
                continue
        if not is_pinned:
            yield wrong


def _pins_the_diagnostics(known: Entry, result: StepResult, pins: Sequence[Target]) -> bool:
    holding = {stream for stream, _ in matches_of(known.refusal, result.seen)}
    return holding.issubset(pins) and any(target.is_stream for target in pins)


def _against_gap_goldens(known: Entry, result: StepResult) -> tuple[Mismatch, ...]:
    step = result.step
    try:
        with cpu_limit(step.timeout):
            return tuple(check_goldens(known, step, result.seen, known.goldens, only_goldens=True))
    except TooSlow:
        return (SlowPattern(step.timeout),)
    except TooLarge as error:
        return (TooLargeToCompare(str(error)),)


def judge_gap(result: Result, *, only_variant: str | None) -> Result:
    """Hold a result against its entry's `[gap]` table, if it has one.

    `only_variant` is set for a repeat of one variant or seed, which need not be the one that fails.
    """
    gap, path = result.gap, result.settings_path
    if gap is None or result.status not in ("passed", "failed"):
        return result
    if others := [finding for finding in result.findings if finding.variant != gap.variant]:
        return result.failing(*result.findings, *_misplaced(result, others[0]))
    expected, codes = set(gap.findings), {finding.code for finding in result.findings}
    skipped = {variant.name for variant in result.variants if variant.status == "skipped"}
    is_unsure = only_variant is not None or gap.variant in skipped
    if codes == expected or (is_unsure and codes <= expected):
        return replace(result, state="gap", findings=(), known_findings=result.findings)
    if gap.flaky and codes <= {"gap-changed"}:
        return replace(result, state="gap", findings=())
    if codes <= {"gap-changed"}:
        message = f"the known failure ({gap.reference}) passes now"
        return result.failing(Finding("gap-closed", message, path))
    if "gap-changed" in codes or exit_status(result.findings) != FAILED:
        return result
    message = f"it fails with {', '.join(sorted(codes))}, not {', '.join(sorted(expected))}"
    return result.failing(*result.findings, Finding("gap-changed", message, path))


def _misplaced(result: Result, other: Finding) -> Iterator[Finding]:
    """For a gap of the entry itself, which passes while a variant fails."""
    if result.gap and result.gap.variant is None and exit_status(result.findings) == FAILED:
        message = f"its [gap] is for the entry itself, but the variant `{other.variant}` fails"
        advice = "if that is the known failure, name the `variant` in [gap]"
        yield Finding("gap-changed", message, result.settings_path, help=advice)
