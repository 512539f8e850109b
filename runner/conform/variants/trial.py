"""Running one trial of a variant, and judging its claim."""

import re
from itertools import islice

from msgspec.structs import replace

from conform.attempt import Attempt, Review, attempt
from conform.common.content import TooLarge
from conform.execute.sandbox import Ground
from conform.findings import Fault, Finding
from conform.judge.expect import check_expect
from conform.judge.refusal import refusal_at
from conform.judge.step import judge_step
from conform.model import Entry, Observation, Subject, Subjects
from conform.schema.steps import Step
from conform.schema.variants import Variant
from conform.variants import inert
from conform.variants.claim import with_change, with_claim, with_value
from conform.variants.describe import describe_change
from conform.variants.hostile import PLAIN, canaries
from conform.variants.oracle import with_oracle_goldens
from conform.variants.plan import Trial
from conform.variants.staging import staged

_TRACEBACK = re.compile(
    r"^(?: +\+ Exception Group )?Traceback \(most recent call last\):$"  # Python
    r"|^thread '.*panicked at"  # Rust
    r"|^goroutine \d+ .*\[running\]:$"  # Go
    r'|^Exception in thread "'  # Java
    r"|^    at .*\(node:internal/.*:\d+:\d+\)",  # Node.js
    re.MULTILINE,
)


def run_trial(
    entry: Entry, trial: Trial, subjects: Subjects, ground: Ground, review: Review | None = None
) -> Attempt:
    variant = next(each for each in entry.variants if each.name == trial.variant)
    try:
        outcome, change = _run(entry, variant, trial, subjects, ground, review)
    except Fault as error:
        outcome, change = Attempt(error.findings), ""
    except TooLarge as error:
        outcome, change = Attempt((Finding("too-much-output", f"too large: {error}"),)), ""
    findings = tuple(
        replace(
            labelled(finding, trial),
            path=finding.path or entry.path,
            # An oracle's golden is no file, so it has no line to go to.
            line=None if finding.path == entry.path else finding.line,
            change="" if index else change,
            help=_advice(finding, variant),
        )
        for index, finding in enumerate(outcome.findings)
    )
    return replace(outcome, findings=findings)


def labelled(finding: Finding, trial: Trial) -> Finding:
    value = trial.damaged if trial.value is None else trial.value
    return replace(finding, variant=trial.variant, seed=trial.seed, value=value)


def _advice(finding: Finding, variant: Variant) -> str:
    if variant.outcome == "refused" and finding.code in ("wrong-exit", "missing-code"):
        return "make the subject refuse this input with a diagnostic"
    if finding.code == "golden-mismatch" and variant.oracle:
        return f"the subject (+) and the oracle `{variant.oracle}` (-) disagree: fix the wrong one"
    if finding.code == "golden-mismatch" and (variant.outcome == "same" or variant.like):
        return "fix the subject: the variant claims that this change leaves that answer as it is"
    return finding.help


def _run(
    entry: Entry,
    variant: Variant,
    trial: Trial,
    subjects: Subjects,
    ground: Ground,
    review: Review | None,
) -> tuple[Attempt, str]:
    subject = _named(subjects, variant.subject) if variant.subject else subjects.main
    if variant.outcome == "refused":
        subject = replace(
            subject, spec=replace(subject.spec, crash=(*subject.spec.crash, _TRACEBACK))
        )
    changed = with_change(entry, variant, trial.value, subject.spec)
    inert.require_two_subjects(entry, variant, subjects)
    inert.require_a_change(entry, changed, variant, subject)
    with staged(with_claim(changed, variant), variant, trial, subjects.main, ground) as claimed:
        if claimed.layout == "file-order":
            inert.require_an_order(claimed)
        # A review may be there to record the first golden.
        unstated = not (review or inert.states_an_answer(entry, claimed, variant))
        claimed = with_value(claimed, trial.value)
        if variant.oracle:
            oracle = _named(subjects, variant.oracle)
            # Or its usage message, as a golden, would excuse the same one from the subject.
            misuse = (*oracle.spec.misuse, *subject.spec.misuse)
            oracle = replace(oracle, spec=replace(oracle.spec, misuse=misuse))
            claimed = with_oracle_goldens(claimed, oracle, variant.oracle, ground)
        watch = _Watch(with_value(changed, trial.value), claimed, variant, subject, review)
        outcome = attempt(claimed, subject, ground, watch)
        findings = outcome.findings or tuple(inert.unread_claims(claimed, variant, watch.unseen))
        # One hostile value may well be the one that the entry itself uses.
        coincides = variant.values == "hostile" and trial.value != PLAIN
        is_different = variant.outcome == "different"
        if watch.entry_holds() and not coincides and (is_different or not findings):
            message = "with this change, the entry's goldens still hold"
            findings = (Finding("inert-variant", message),)
        elif is_different and unstated and not findings:
            findings = (Finding("no-golden", "it has no golden, and no `rewrite` wrote one"),)
        change = describe_change(entry, claimed, variant) if findings else ""
        return replace(outcome, findings=findings), change


def _named(subjects: Subjects, name: str) -> Subject:
    subject = subjects.named[name]
    assert subject is not None, "a variant whose subject is missing is skipped before this"
    return subject


class _Watch:
    """Judges each step against the entry's goldens too, where the variant claims a difference."""

    def __init__(
        self,
        entry: Entry,
        claimed: Entry,
        variant: Variant,
        subject: Subject,
        review: Review | None,
    ) -> None:
        self._entry, self._subject, self._review = entry, subject, review
        self._claimed, self._variant = claimed, variant
        self._steps = {step.name: step for step in entry.steps}
        self._holds = variant.outcome != "same"
        self.unseen = set(self._steps)

    def __call__(self, step: Step, seen: Observation, findings: list[Finding]) -> list[Finding]:
        if self._holds:
            self._holds = not judge_step(
                self._entry, self._steps[step.name], seen, self._subject.spec
            )
        self.unseen.discard(step.name)
        findings = findings or self._unmet_by_refusal(step, seen)
        if self._variant.values == "hostile":
            findings = [*findings, *islice(canaries(seen), 1)]
        return self._review(step, seen, findings) if self._review else findings

    def _unmet_by_refusal(self, step: Step, seen: Observation) -> list[Finding]:
        """A variant's refusal sets the entry's assertions aside, but not the variant's own."""
        claimed, own = self._claimed, len(self._variant.expect)
        refusing = refusal_at(claimed, step, seen)
        if not (own and refusing and refusing.by_variant and step.name == claimed.steps[-1].name):
            return []
        checked = (check_expect(e, step, seen, claimed.normalizers) for e in step.expect[-own:])
        return list(filter(None, checked))

    def entry_holds(self) -> bool:
        return self._holds and not self.unseen
