"""Running an entry once with a variant's change, and judging the variant's claim.

Variants run only if their entry passes, each in a fresh sandbox. Their names must differ.
`--variant` runs one without its entry, and `--seed N` picks its Nth seed, value or damaged file.
Files change in the order `files`, `rewrite`, `transform`. `when` looks at the entry's own package.
Arguments reach subject steps and `{args}`, and `env` reaches every step.

Annotations and `CODE@path:line` follow their lines, and one on line 1 may also stay there. Only if
its line is removed, or made one of several alike, may a diagnostic be on any line. Numbers in
golden files stay as they are.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from msgspec import Struct
from msgspec.structs import replace

from conform.common.content import TooLarge
from conform.engine.gaps import gap_golden_findings, with_gap_goldens
from conform.engine.steps import Execution, judge_in_time, run_steps
from conform.engine.variants import claim, inert
from conform.engine.variants.hostile import CANARY, PLAIN
from conform.engine.variants.moves import followed
from conform.engine.variants.oracle import disagreements, with_oracle_goldens
from conform.engine.variants.runs import VariantRun
from conform.engine.variants.staging import staged
from conform.execute.sandbox import SandboxSettings
from conform.model.entry import Entry
from conform.model.findings import Detail, Fault, Finding
from conform.model.mismatches import OutputDiffers, TreeDiffers
from conform.model.plan import Layout, Plan
from conform.model.schema.variants import Variant
from conform.model.subject import Subjects
from conform.report.mismatches.variants import describe_change, variant_advice


class VariantOutcome(Struct, frozen=True):
    findings: tuple[Finding, ...]
    execution: Execution | None = None
    """None if the run could not be set up."""


@contextmanager
def run_variant(
    entry: Entry,
    run: VariantRun,
    subjects: Subjects,
    settings: SandboxSettings,
    layout: Layout = "plain",
    *,
    recording: bool = False,
    may_be_warm: bool = False,
) -> Iterator[VariantOutcome]:
    """The changed package is on disk for as long as the context lasts.

    If `recording`, the caller wants the output for new goldens, so it may differ from any.
    """
    variant = next(each for each in entry.variants if each.name == run.variant)
    subject = subjects.called(variant.subject or entry.subject)
    changed = claim.with_change(entry, variant, run.value, subject.spec)
    execution: Execution | None = None
    change: Detail = ()
    with ExitStack() as cleanup:
        try:
            inert.require_two_subjects(variant, subjects, subjects.called(entry.subject))
            inert.require_a_change(entry, changed, variant, run.value, subject)
            claimed = claim.with_claim(changed, variant)
            claimed, moves = cleanup.enter_context(
                staged(claimed, variant, run, subjects, settings)
            )
            claimed = followed(claimed, moves)
            has_answer = recording or inert.states_an_answer(entry, claimed, variant)
            original = claim.with_value(followed(changed, moves), run.value)
            pinned = with_gap_goldens(entry, run.variant)
            plan = Plan(
                claim.with_value(claimed, run.value),
                subjects,
                claim.layout_of(variant) or layout,
                run.value,
                also_judged_as=(original, *pinned),
                stand_in=subject,
                may_be_warm=may_be_warm and not variant.oracle,
            )
            plan, answer = _completed(plan, variant, settings)
            execution = run_steps(plan, settings, (OutputDiffers, TreeDiffers) if recording else ())
            findings = _claim_findings(execution, original, variant, has_answer)
            if answer and not findings:
                findings = list(disagreements(answer, execution))
            findings += gap_golden_findings(execution, pinned)
            change = describe_change(entry, execution.plan, variant) if findings else ()
        except Fault as error:
            findings = list(error.findings)
        except TooLarge as error:
            findings = [Finding("too-much-output", f"too large: {error}")]
        worded = (
            replace(
                run.label(finding),
                path=finding.path or entry.path,
                change=() if index else change,
                help=variant_advice(finding, variant),
            )
            for index, finding in enumerate(findings)
        )
        yield VariantOutcome(tuple(worded), execution)


def _completed(
    plan: Plan, variant: Variant, settings: SandboxSettings
) -> tuple[Plan, Execution | None]:
    """The plan with all that depends on the changed package, and the oracle's run if any."""
    entry, answer = plan.entry, None
    if plan.layout == "file-order":
        inert.require_an_order(entry)
    if variant.oracle:
        oracle = plan.subjects.called(variant.oracle)
        # An oracle's usage message must not become a golden that excuses the subject's.
        misuse = (*(oracle.spec.misuse or ()), *(plan.subject.spec.misuse or ()))
        oracle = replace(oracle, spec=replace(oracle.spec, misuse=misuse))
        entry, answer = with_oracle_goldens(
            replace(plan, stand_in=oracle), variant.oracle, settings
        )
    canary = CANARY if variant.values == "hostile" else ""
    return replace(plan, entry=claim.with_refusal_checks(entry, variant), canary=canary), answer


def _claim_findings(
    execution: Execution, original: Entry, variant: Variant, has_answer: bool
) -> list[Finding]:
    """Why the claim does not hold, or proves nothing. `original` has the entry's own answer."""
    if (variant.subject or variant.oracle) and inert.never_started(execution):
        return [Finding("inert-variant", "no step of the entry runs the subject")]
    findings = execution.findings() or list(inert.unchecked_claims(execution, variant))
    is_different = variant.outcome == "different"
    # One hostile value may well be the one that the entry itself uses.
    may_coincide = variant.values == "hostile" and execution.plan.value != PLAIN
    must_differ = not may_coincide and (
        is_different or (variant.outcome == "refused" and not findings)
    )
    if must_differ and _still_passes(original, execution):
        return [Finding("inert-variant", "with this change, the entry's goldens still hold")]
    if is_different and not (has_answer or findings):
        return [Finding("no-golden", "it has no golden, and no `rewrite` wrote one")]
    return findings


def _still_passes(entry: Entry, execution: Execution) -> bool:
    """Whether what was observed would also pass as a run of another entry."""
    seen, spec = (
        {each.step.name: each.seen for each in execution.steps},
        execution.plan.subject.spec,
    )
    return all(
        step.name in seen and not judge_in_time(entry, step, seen[step.name], spec)
        for step in entry.steps
    )
