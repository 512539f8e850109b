"""The rule for a fix: a witness, in a class that has a variant and a caught mutant."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import count
from conform.findings import Fault, Finding
from conform.prove.bench import Bench, sites_of
from conform.prove.changes import Changes
from conform.prove.classes import class_faults, summaries
from conform.prove.evidence import Controls, skipped_part
from conform.prove.mutants import Mutant, try_mutant
from conform.prove.witness import Testimony, testify
from conform.results import ClassSummary, Result

Verdict = Literal["proves", "no verdict", "falls short"]
_BEST_FIRST: tuple[Verdict, ...] = ("proves", "no verdict", "falls short")


class Candidate(Struct, frozen=True):
    """An added or changed entry, and whether it proves a fix."""

    id: str
    verdict: Verdict
    why: str


class Hearing:
    """Weighs each added or changed entry. What needs no build is asked first."""

    def __init__(self, bench: Bench, changes: Changes) -> None:
        self._bench, self._changes = bench, changes
        self._classes = {each.id: each for each in summaries(bench.project, bench.entries.values())}
        self._unsound = dict(class_faults(bench.project, bench.entries))
        self._mutants: dict[str, list[Mutant]] = {}
        self.candidates: list[Candidate] = []
        self.findings: list[Finding] = []
        self.controls: Controls | None = None

    def hold(self) -> None:
        eligible = []
        for result in self._bench.here(sites_of(self._changes.changed)).values():
            if reason := skipped_part(result):
                message = f"not all of {result.id} could run: {reason}"
                advice = "run the contract where the entry has what it requires"
                path = f"corpus/{result.id}"
                self.findings.append(Finding("no-evidence", message, path, help=advice))
            if settled := self._without_running(result):
                self.candidates.append(settled)
            else:
                eligible.append(result.id)
        if eligible:
            self.candidates += self._against_base(eligible)
        self.candidates.sort(key=lambda each: each.id)
        self.findings += self._shortfall()

    def _without_running(self, here: Result) -> Candidate | None:
        name, classes = here.id, here.provenance.classes
        if here.status not in ("passed", "skipped"):
            why = "it is a known failure" if here.status == "gap" else "it does not pass here"
            return Candidate(name, "falls short", why)
        if not classes:
            return Candidate(name, "falls short", "its README names no `class:`")
        if all(map(self._lack, classes)):
            return Candidate(name, "falls short", self._lack(classes[0]))
        if here.status == "skipped":
            return Candidate(name, "no verdict", f"it is skipped here: {here.reason}")
        return None

    def _lack(self, name: str) -> str:
        """What a class lacks on paper, if anything."""
        about = self._classes[name]
        if name in self._unsound:
            return self._unsound[name].message
        needs = {"variant": about.variants, "mutant": about.mutants}
        lacks = [word for word, found in needs.items() if not found]
        return f"its class {name} has no {' and no '.join(lacks)}" if lacks else ""

    def _against_base(self, ids: list[str]) -> list[Candidate]:
        bench, changes = self._bench, self._changes
        try:
            with bench.at_commit(changes.base, ids) as base:
                # A new entry may well fail on a sound base, so it is the last choice of control.
                testimonies, self.controls = testify(bench, ids, base, last=changes.changed)
        except Fault as error:
            # Too few entries is a verdict, whatever is wrong with the base.
            if error.findings[0].code not in ("no-evidence", "bad-revision"):
                raise
            self.findings += error.findings
            return [Candidate(name, "no verdict", "the base is no evidence") for name in ids]
        return [self._weigh(each) for each in testimonies]

    def _weigh(self, testimony: Testimony) -> Candidate:
        name = testimony.id
        if any(each.code == "no-evidence" for each in testimony.findings):
            named = (
                replace(each, message=f"{name}: {each.message}") for each in testimony.findings
            )
            self.findings += named
            return Candidate(name, "no verdict", "its failure on the base is no evidence")
        if not testimony.witness:
            return Candidate(name, "falls short", "it passes on the base too")
        classes = (each for each in testimony.here.provenance.classes if not self._lack(each))
        weighed = (Candidate(name, *self._standing(self._classes[each])) for each in classes)
        return min(weighed, key=lambda each: _BEST_FIRST.index(each.verdict))

    def _standing(self, about: ClassSummary) -> tuple[Verdict, str]:
        lead = f"a witness in {about.id}"
        here = self._bench.here(sites_of(about.entries)).values()
        variants = [each for result in here if not result.gap for each in result.variants]
        if not any(each.status == "passed" for each in variants):
            return "falls short", f"{lead}, none of whose variants ran and passed"
        verdicts = {mutant.verdict for mutant in self._mutants_of(about)}
        if "caught" in verdicts:
            return "proves", f"{lead}, which has a variant and a caught mutant"
        if "no verdict" in verdicts:
            return "no verdict", f"{lead}, whose mutant could not be judged"
        return "falls short", f"{lead}, whose mutant survives"

    def _mutants_of(self, about: ClassSummary) -> list[Mutant]:
        if about.id not in self._mutants:
            mutants = [try_mutant(self._bench, about, patch) for patch in about.mutants]
            self._mutants[about.id] = mutants
            self.findings += (finding for each in mutants for finding in each.findings)
        return self._mutants[about.id]

    def _shortfall(self) -> Iterator[Finding]:
        """Where the undecided entries could make up the number, their own findings stand."""
        fixes = self._changes.fixes
        possible = [each for each in self.candidates if each.verdict != "falls short"]
        if len(possible) < len(fixes):
            proven = sum(each.verdict == "proves" for each in possible)
            proof = count(proven, "new or changed entry proves", "new or changed entries prove")
            yield Finding("unproven-fix", f"{count(len(fixes), 'fix commit')}, but {proof} a fix")
