"""One run of an entry's steps: execute, judge, and stop at the first that fails."""

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from conform.common.content import TooLarge
from conform.execute.sandbox import Ground, Sandbox
from conform.findings import Fault, Finding
from conform.judge.refusal import refusal_at
from conform.judge.step import judge_step
from conform.model import Entry, Observation, Subject
from conform.results import Kept
from conform.schema.steps import Step

Review = Callable[[Step, Observation, list[Finding]], list[Finding]]
"""Sees each step while its files still exist, and returns the findings that stand."""


class Attempt(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    kept: tuple[Kept, ...] = ()


def attempt(
    entry: Entry, subject: Subject, ground: Ground, review: Review | None = None
) -> Attempt:
    def judged(step: Step, seen: Observation) -> list[Finding]:
        try:
            findings = judge_step(entry, step, seen, subject.spec)
            return review(step, seen, findings) if review else findings
        except TooLarge as error:
            return [Finding("too-much-output", f"too large to compare: {error}")]

    findings: list[Finding] = []
    name = ""
    with Sandbox(entry, subject, ground) as sandbox:
        try:
            for step in entry.steps:
                name = step.name
                if seen := sandbox.run(step):
                    findings += _placed(judged(step, seen), entry, name)
                    if findings or refusal_at(entry, step, seen):
                        break
            for step, seen in sandbox.stop_background():
                name = step.name
                findings += _placed(judged(step, seen), entry, name)
        except Fault as error:
            findings += _placed(error.findings, entry, name)
        # After a failure, the step that would have cleaned up may never have run.
        findings = findings or _placed(sandbox.leaks(), entry, "")
    return Attempt(tuple(findings), sandbox.kept)


def _placed(findings: Iterable[Finding], entry: Entry, step: str) -> list[Finding]:
    return [replace(each, step=str(step), path=each.path or entry.path) for each in findings]
