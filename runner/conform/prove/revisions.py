"""How entries fare at a commit. `bisect` and `witness --fix` both ask this."""

from collections.abc import Sequence

from msgspec import Struct

from conform.model.causes import Symptom
from conform.model.findings import Fault, Finding
from conform.model.results import Result
from conform.prove.evidence import first_doubts, run_controls
from conform.prove.prover import Prover
from conform.report.causes import grouped


class CommitResult(Struct, frozen=True):
    """How some entries fared at one commit."""

    commit: str
    results: dict[str, Result]
    doubt: Finding | None = None
    """Why that says nothing about any bug."""

    @property
    def codes(self) -> list[str]:
        return sorted({f.code for each in self.results.values() for f in each.findings} - {"flaky"})

    @property
    def causes(self) -> dict[str, str]:
        """The text of each cause, by its id. That runs disagree is none."""
        results = self.results.values()
        steady = (
            each.failing(*(f for f in each.findings if f.code != "flaky")) for each in results
        )
        return {group.cause.id: group.cause.text for group in grouped(steady)}

    @property
    def failing_steps(self) -> set[str]:
        return {finding.step for each in self.results.values() for finding in each.findings}

    def symptoms(self, name: str) -> set[Symptom]:
        return {each.in_any_revision() for each in self.results[name].symptoms}

    def __str__(self) -> str:
        if self.doubt:
            return "no evidence"
        return f"fails ({', '.join(self.codes)})" if self.codes else "passes"


def result_at(prover: Prover, ids: Sequence[str], commit: str) -> CommitResult:
    """A failure counts only if the commit builds, and works apart from the bug."""
    what = commit[:12]
    try:
        with prover.checkouts.at_commit(commit, prover.tested_subjects(ids), what) as subjects:
            results = prover.run(ids, subjects, f"running on {what}")
            if all(each.status == "passed" for each in results.values()):
                return CommitResult(commit, results)
            controls = run_controls(prover, subjects, results)
            doubts = first_doubts(prover, subjects, what, results, controls)
            return CommitResult(commit, results, next(iter(doubts.values()), None))
    except Fault as error:
        if error.code != "no-evidence":
            raise
        return CommitResult(commit, {}, error.findings[0])
