"""Running one trial of a variant, and judging its claim."""

import os
import re

from msgspec.structs import replace

from conform.attempt import Attempt, Review, attempt
from conform.common.content import TooLarge
from conform.execute.sandbox import Ground
from conform.findings import Fault, Finding
from conform.judge.step import judge_step
from conform.model import Entry, Observation, Subject, Subjects
from conform.schema.steps import Step
from conform.schema.variants import Variant
from conform.variants.claim import with_change, with_claim, with_value
from conform.variants.describe import describe_change
from conform.variants.hostile import CANARY, PLAIN
from conform.variants.oracle import with_oracle_goldens
from conform.variants.plan import Trial
from conform.variants.staging import staged

_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):$|^thread '.*panicked at", re.M)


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
    if changed.layout == "file-order" and not _has_an_order(entry) and not variant.rewrite:
        raise Fault(Finding("inert-variant", "no folder of the package has two names to reorder"))
    with staged(with_claim(changed, variant), variant, trial, subjects.main, ground) as claimed:
        claimed = with_value(claimed, trial.value)
        if variant.oracle:
            oracle = _named(subjects, variant.oracle)
            claimed = with_oracle_goldens(claimed, oracle, variant.oracle, ground)
        watch = _Watch(with_value(changed, trial.value), variant, subject, review)
        outcome = attempt(claimed, subject, ground, watch)
        # One hostile value may well be the one that the entry itself uses.
        coincides = variant.values == "hostile" and trial.value != PLAIN
        if watch.entry_holds() and not coincides:
            inert = Finding("inert-variant", "with this change, the entry's goldens still hold")
            if variant.outcome == "different" or not outcome.findings:
                outcome = replace(outcome, findings=(inert,))
        return outcome, describe_change(entry, claimed, variant) if outcome.findings else ""


def _named(subjects: Subjects, name: str) -> Subject:
    subject = subjects.named[name]
    assert subject is not None, "a variant whose subject is missing is skipped before this"
    return subject


def _has_an_order(entry: Entry) -> bool:
    tree = entry.package
    parents = [os.path.dirname(name) for name in (*tree.files, *tree.folders, *tree.links)]
    return len(set(parents)) < len(parents)


class _Watch:
    """Judges each step against the entry's goldens too, where the variant claims a difference."""

    def __init__(
        self, entry: Entry, variant: Variant, subject: Subject, review: Review | None
    ) -> None:
        self._entry, self._subject, self._review = entry, subject, review
        self._hostile = variant.values == "hostile"
        self._steps = {step.name: step for step in entry.steps}
        self._holds = variant.outcome == "different" or bool(variant.covers)
        self._unseen = set(self._steps)

    def __call__(self, step: Step, seen: Observation, findings: list[Finding]) -> list[Finding]:
        if self._holds:
            self._holds = not judge_step(
                self._entry, self._steps[step.name], seen, self._subject.spec
            )
        self._unseen.discard(step.name)
        if self._hostile:
            places = (CANARY, f"../{CANARY}", f"{step.cwd or '.'}/{CANARY}")
            for place in [place for place in places if seen.file(place)][:1]:
                findings = [*findings, Finding("unexpected-file", f"the value created {place}")]
        return self._review(step, seen, findings) if self._review else findings

    def entry_holds(self) -> bool:
        return self._holds and not self._unseen
