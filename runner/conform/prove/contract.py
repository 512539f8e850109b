"""The rule for a fix: a witness, in a class that has a variant and a caught mutant."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from conform.common.text import count, some
from conform.findings import NO_VERDICT, Finding, exit_status
from conform.prove.bench import Bench, sites_of
from conform.prove.changes import Changes
from conform.prove.classes import class_faults, summaries
from conform.prove.mutants import Mutant, try_mutant
from conform.prove.witness import Testimony, testify
from conform.results import ClassSummary, Result


class Candidate(Struct, frozen=True):
    """An added or changed entry, and whether it proves a fix."""

    id: str
    verdict: Literal["proves", "falls short", "no verdict"]
    why: str


class Hearing:
    def __init__(self, bench: Bench, changes: Changes) -> None:
        self._bench, self._changes = bench, changes
        self._classes = {each.id: each for each in summaries(bench.project, bench.entries.values())}
        self._unsound = dict(class_faults(bench.project, bench.entries))
        self._mutants: dict[str, list[Mutant]] = {}
        self.results: list[Result] = []
        self.candidates: list[Candidate] = []
        self.findings: list[Finding] = []

    def hold(self) -> None:
        bench, sites = self._bench, sites_of(self._changes.changed)
        self.results = list(bench.here(sites).values())
        passing = sites_of(result.id for result in self.results if result.status == "passed")
        testimonies: list[Testimony] = []
        if passing:
            with bench.at_commit(self._changes.base) as base:
                testimonies, _ = testify(bench, passing, base)
        self.candidates = [self._weigh(each) for each in testimonies]
        for result in self.results:
            if result.status == "skipped":
                message = f"{result.id} is skipped here: {result.reason}"
                self.findings.append(Finding("no-evidence", message, f"corpus/{result.id}"))
                self.candidates.append(Candidate(result.id, "no verdict", result.reason))
            elif result.status != "passed":
                self.candidates.append(Candidate(result.id, "falls short", "it does not pass here"))
        self.findings += [
            each for mutants in self._mutants.values() for m in mutants for each in m.findings
        ]
        self.findings += self._shortfall()

    def _weigh(self, testimony: Testimony) -> Candidate:
        name = testimony.id
        if exit_status(testimony.findings) == NO_VERDICT:
            self.findings += testimony.findings
            return Candidate(name, "no verdict", testimony.findings[0].message)
        if not testimony.witness:
            return Candidate(name, "falls short", "it passes on the base too")
        weighed = [
            Candidate(name, *self._standing(self._classes[each]))
            for each in testimony.here.provenance.classes
        ]
        classless = Candidate(name, "falls short", "a witness, but its README names no `class:`")
        order = ("proves", "no verdict", "falls short")
        return min(weighed, key=lambda each: order.index(each.verdict), default=classless)

    def _standing(
        self, about: ClassSummary
    ) -> tuple[Literal["proves", "falls short", "no verdict"], str]:
        lead = f"a witness in {about.id}"
        if about.id in self._unsound:
            return "falls short", f"{lead}, but {self._unsound[about.id].message}"
        if not about.mutants:
            return "falls short", f"{lead}, which has no mutant"
        if not about.variants:
            return "falls short", f"{lead}, which has no variant"
        here = self._bench.here(sites_of(about.entries)).values()
        variants = [v.status for result in here if not result.gap for v in result.variants]
        if "passed" not in variants:
            return "falls short", f"{lead}, none of whose variants ran and passed"
        if about.id not in self._mutants:
            self._mutants[about.id] = [
                try_mutant(self._bench, about, each) for each in about.mutants
            ]
        verdicts = {mutant.verdict for mutant in self._mutants[about.id]}
        if "caught" in verdicts:
            return "proves", f"{lead}, which has a variant and a caught mutant"
        if "no verdict" in verdicts:
            return "no verdict", f"{lead}, whose mutant could not be judged"
        return "falls short", f"{lead}, whose mutant survives"

    def _shortfall(self) -> Iterator[Finding]:
        """Where the undecided entries could make up the number, their own findings stand."""
        fixes = self._changes.fixes
        possible = [each for each in self.candidates if each.verdict != "falls short"]
        if len(possible) < len(fixes):
            proven = sum(each.verdict == "proves" for each in possible)
            proof = count(proven, "new or changed entry proves", "new or changed entries prove")
            message = f"{count(len(fixes), 'fix commit')} ({some(fixes, 3)}), but {proof} a fix"
            yield Finding("unproven-fix", message)
