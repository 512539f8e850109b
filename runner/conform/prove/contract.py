"""The rule for a fix: a witness and, where it has a class, a variant and a caught mutant.

The base is the commit where the branch left `--base`. A fix's subject starts with a form of "Fix",
"Bugfix" or "Hotfix", in any letter case, in brackets or after any `[area]`, `area:` or number of an
issue, or starts with `BUG:`, or ends in "fixed", or its message closes an issue or has a line
`Closes-Bug: N` or `Fixes: COMMIT`. A merge's body counts as a subject too. Its entry must be a
witness whose result changes at that very commit. One that passes on the base, or whose arguments
that does not know, is tried on the commit before the fix instead. An entry has changed if one of
its own files or `[entries]` tables has.

A check that ran only in part exits 3, even with enough proof, as after a skip, a stale mutant or in
a shallow clone. A surviving mutant exits 1. The corpus and the subject must be in one repository.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from conform.corpus.classes import class_faults, summaries
from conform.corpus.loading import load_all
from conform.corpus.project import Project
from conform.engine.engine import Engine
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import CONFIG, CORPUS
from conform.model.results import ClassSummary, Result
from conform.prove import usage_errors
from conform.prove.branch import BranchChanges, changes_since, fork_point
from conform.prove.evidence import Controls, ControlsProgress, skipped_part
from conform.prove.fixes import Commit, commits_since, fixes_among, idle_globs, is_only_change
from conform.prove.mutants import Mutant, try_mutant
from conform.prove.prover import Prover
from conform.prove.revisions import result_at
from conform.prove.witness import WitnessResult, objections_at_fix, try_on_base
from conform.subject.build import source_of
from conform.subject.git.revisions import commit_of, repository_of

Verdict = Literal["proves", "no verdict", "falls short"]
_BEST_FIRST: tuple[Verdict, ...] = ("proves", "no verdict", "falls short")


class Candidate(Struct, frozen=True):
    """An added or changed entry, and whether it proves a fix."""

    id: str
    verdict: Verdict
    why: str


class ContractProgress(ControlsProgress, Protocol):
    def branch(self, changes: BranchChanges) -> None: ...

    def candidates(self, candidates: Sequence[Candidate]) -> None: ...


def check_contract(
    engine: Engine, revision: str, progress: ContractProgress
) -> tuple[BranchChanges, list[Candidate]]:
    """Check that the fixes since this branch left `revision` each have their proof."""
    project, top = engine.project, _repository(engine.project)
    base = fork_point(top, commit_of(top, revision))
    if base == commit_of(top, "HEAD"):
        engine.note(f"HEAD has no commit that `{revision}` lacks, so there is no fix to count")
    loaded = load_all(project)
    source, rule = source_of(project.config.subject, project.root), project.config.contract
    for glob in idle_globs(source, rule):
        message = f"{CONFIG}: [contract] has `{glob}` in `paths`, which matches no tracked file"
        raise fault("bad-config", message, CONFIG, help="paths start at the subject's `source`")
    commits = commits_since(top, base)
    fixes = fixes_among(commits, source, rule)
    changes = engine.report.details["changes"] = changes_since(project, base, loaded, fixes)
    progress.branch(changes)
    for line in fixes.elsewhere:
        engine.note(f"`{line}` needs no entry, since it touches none of the `paths` in [contract]")
    if not loaded:
        engine.add(Finding("empty-corpus", f"{CORPUS}/ holds no entry", CORPUS))
    if commits and not (changes.fixes or fixes.waived or rule.fix or rule.paths):
        engine.note(
            'a fix is a commit whose first line starts with "Fix", or that closes an issue; '
            "if yours are worded otherwise, set `fix` in [contract]"
        )
    if not changes.fixes:
        return changes, []
    with Prover(engine) as prover:
        check = _CandidateCheck(prover, changes)
        try:
            check.run()
            check.match(fixes.commits, is_sure=is_only_change(top, project.root, commits, fixes))
            check.say_all_that_lacks()
        finally:
            prover.record(prover.results.values())
    if check.controls and check.controls.exist:
        progress.controls("the base", check.controls)
    engine.report.details["candidates"] = check.candidates
    progress.candidates(check.candidates)
    engine.add(*check.findings)
    return changes, check.candidates


def _repository(project: Project) -> str:
    top = repository_of(project.root)
    if repository_of(source_of(project.config.subject, project.root)) != top:
        message = "the corpus and the subject are in different repositories"
        raise fault("bad-revision", message, help="use `conform witness`")
    return top


def _doubts_of(tried: WitnessResult) -> list[Finding]:
    doubts = (each for each in tried.findings if each.code == "no-evidence")
    return [replace(each, message=f"{tried.here.entry}: {each.message}") for each in doubts]


class _CandidateCheck:
    """Decides whether each added or changed entry proves a fix. Cheap questions come first."""

    def __init__(self, prover: Prover, changes: BranchChanges) -> None:
        self._prover, self._changes = prover, changes
        self._classes = {
            each.id: each for each in summaries(prover.project, prover.entries.values())
        }
        self._unsound = dict(class_faults(prover.project, prover.loaded))
        self._mutants: dict[str, list[Mutant]] = {}
        self._witnesses: list[str] = []
        """The ids of those that prove a fix, each in the configuration that shows it."""
        self._newer_than_base: dict[str, WitnessResult] = {}
        """The entries that may guard a bug which the branch itself brought."""
        self.candidates: list[Candidate] = []
        self.findings: list[Finding] = []
        self.controls: Controls | None = None

    def run(self) -> None:
        eligible, here = [], self._prover.here(self._prover.by_id(self._changes.changed)).values()
        failing = {each.entry for each in here if each.findings}
        for result in here:
            if reason := skipped_part(result):
                message = f"not all of {result.id} could run: {reason}"
                advice = "run the contract where the entry has what it requires"
                self.findings.append(Finding("no-evidence", message, result.path, help=advice))
            if result.entry in failing:
                self.candidates.append(
                    Candidate(result.entry, "falls short", "it does not pass here")
                )
            elif settled := self._without_running(result):
                self.candidates.append(settled)
            else:
                eligible.append(result.id)
        if eligible:
            self.candidates += self._against_base(eligible)
        # An entry counts once, by the best of its configurations.
        worst_first = sorted(self.candidates, key=lambda each: -_BEST_FIRST.index(each.verdict))
        best = {each.id: each for each in worst_first}
        self.candidates = [best[name] for name in sorted(best)]

    def _without_running(self, here: Result) -> Candidate | None:
        name = here.entry
        if here.status not in ("passed", "skipped"):
            why = "it is a known failure" if here.status == "gap" else "it does not pass here"
            return Candidate(name, "falls short", why)
        if lack := self._lack_of_class(here):
            return Candidate(name, "falls short", lack)
        if here.status == "skipped":
            return Candidate(name, "no verdict", f"it is skipped here: {here.reason}")
        return None

    def _lack_of_class(self, result: Result) -> str:
        """Why an entry could prove no fix even as a witness. Empty if it could."""
        if classes := result.provenance.classes:
            return self._lack(classes[0]) if all(map(self._lack, classes)) else ""
        if self._prover.project.config.contract.require == "witness":
            return ""
        return "its README names no `class:`, one with a variant and a mutant"

    def _lack(self, name: str) -> str:
        """What a class lacks, as far as that shows without running anything."""
        about = self._classes[name]
        if name in self._unsound:
            return self._unsound[name].message
        needs = {"variant": about.variants, "mutant": about.mutants}
        lacks = [word for word, found in needs.items() if not found]
        return f"its class {name} has no {' and no '.join(lacks)}" if lacks else ""

    def _against_base(self, ids: list[str]) -> list[Candidate]:
        prover = self._prover
        try:
            results, self.controls = self._try_on(self._changes.base, ids)
        except Fault as error:
            # Go on, since having too few entries is a verdict whatever is wrong with the base.
            if error.code not in ("no-evidence", "bad-revision"):
                raise
            self.findings += error.findings
            return [
                Candidate(prover.entries[name].entry, "no verdict", "the base is no evidence")
                for name in ids
            ]
        return [self._candidate(each) for each in results]

    def _try_on(self, commit: str, ids: list[str]) -> tuple[list[WitnessResult], Controls]:
        """A new entry may well fail on a sound base, so it is the last choice of control."""
        changed = [each.id for each in self._prover.by_id(self._changes.changed)]
        return try_on_base(self._prover, ids, commit, last=changed)

    def _candidate(self, tried: WitnessResult) -> Candidate:
        name = tried.here.entry
        if any(map(usage_errors.is_reason_of, tried.findings)):
            self._newer_than_base[tried.id] = tried
            return Candidate(name, "no verdict", "the base does not know its arguments")
        if doubts := _doubts_of(tried):
            self.findings += doubts
            return Candidate(name, "no verdict", "its failure on the base is no evidence")
        if not tried.witness:
            self._newer_than_base[tried.id] = tried
            return Candidate(name, "falls short", "it passes on the base too")
        if not tried.here.provenance.classes:
            self._witnesses.append(tried.id)
            return Candidate(name, "proves", "a witness")
        classes = (each for each in tried.here.provenance.classes if not self._lack(each))
        by_class = (Candidate(name, *self._class_verdict(self._classes[each])) for each in classes)
        best = min(by_class, key=lambda each: _BEST_FIRST.index(each.verdict))
        if best.verdict == "proves":
            self._witnesses.append(tried.id)
        return best

    def _class_verdict(self, about: ClassSummary) -> tuple[Verdict, str]:
        lead = f"a witness in {about.id}"
        here = self._prover.here(self._prover.by_id(about.entries)).values()
        variants = [each for result in here if not result.gap for each in result.variants]
        verdicts = {mutant.verdict for mutant in self._mutants_of(about)}
        if not any(each.status == "passed" for each in variants):
            survives = ", and whose mutant survives" if verdicts == {"survived"} else ""
            return "falls short", f"{lead}, none of whose variants ran and passed{survives}"
        if "caught" in verdicts:
            return "proves", f"{lead}, which has a variant and a caught mutant"
        if "no verdict" in verdicts:
            return "no verdict", f"{lead}, whose mutant could not be judged"
        return "falls short", f"{lead}, whose mutant survives"

    def _mutants_of(self, about: ClassSummary) -> list[Mutant]:
        if about.id not in self._mutants:
            mutants = [try_mutant(self._prover, about, patch) for patch in about.mutants]
            self._mutants[about.id] = mutants
            self.findings += (finding for each in mutants for finding in each.findings)
        return self._mutants[about.id]

    def match(self, fixes: Sequence[Commit], *, is_sure: bool) -> None:
        """Each fix needs an entry whose result it changes. If `is_sure`, every witness is one."""
        unproven = []
        for fix in fixes:
            if self._witnesses and (is_sure or self._changes_a_witness(fix)):
                continue
            if is_sure or not self._mends_the_branch(fix):
                unproven.append(fix)
        if not unproven:
            return
        self.findings += (f for each in self._newer_than_base.values() for f in _doubts_of(each))
        if all(candidate.verdict != "no verdict" for candidate in self.candidates):
            lack = "changes the result of no" if self._witnesses else "has no"
            for fix in unproven:
                message = f"`{fix.line}` {lack} new or changed entry that proves a fix"
                self.findings.append(Finding("unproven-fix", message, help=self._advice()))

    def _mends_the_branch(self, fix: Commit) -> bool:
        """Whether an entry that shows nothing on the base is a witness against the fix's parent."""
        parent, ids = fix.parents[0], list(self._newer_than_base)
        if not ids or parent == self._changes.base:
            return False
        try:
            witnesses = {each.id: each for each in self._try_on(parent, ids)[0] if each.witness}
        except Fault as error:
            if error.code != "no-evidence":
                raise
            return False
        objections = dict(objections_at_fix(self._prover, fix.id, parent, list(witnesses)))
        found = {}
        for name in sorted(witnesses.keys() - objections.keys()):
            del self._newer_than_base[name]
            found[witnesses[name].here.entry] = self._candidate(witnesses[name])
        self.candidates = [found.get(each.id, each) for each in self.candidates]
        return any(each.verdict == "proves" for each in found.values())

    def say_all_that_lacks(self) -> None:
        """Where a fix is unproven, an entry that lacks a class is tried on the base as well."""
        prover, base = self._prover, self._changes.base
        if not any(finding.code == "unproven-fix" for finding in self.findings):
            return
        here = prover.here(prover.by_id(self._changes.changed)).values()
        ids = [each.id for each in here if each.status == "passed" and self._lack_of_class(each)]
        if not ids:
            return
        with suppress(Fault), prover.checkouts.at_commit(base, prover.tested_subjects(ids)) as old:
            there = prover.run(ids, old, "running on the base").values()
            idle = {each.entry for each in there} - {each.entry for each in there if each.findings}
            for index, each in enumerate(self.candidates):
                if each.id in idle:
                    why = f"{each.why}, and it passes on the base too"
                    self.candidates[index] = replace(each, why=why)

    def _advice(self) -> str:
        if self._prover.project.config.contract.require == "class":
            return ""
        return (
            "add its input with `conform new ENTRY --from FILE`, and see `conform witness ENTRY`; "
            "if no entry could show it, put `Conform-Waiver: REASON` in the commit's message, or "
            "name the subject's own files in `paths` under [contract]"
        )

    def _changes_a_witness(self, fix: Commit) -> bool:
        """Where that cannot be told, a finding says so in place of a verdict."""
        before = result_at(self._prover, self._witnesses, fix.parents[0])
        failing = [name for name, result in before.results.items() if result.findings]
        doubts = [before.doubt] if before.doubt else []
        if failing and not doubts:
            objections = dict(objections_at_fix(self._prover, fix.id, fix.parents[0], failing))
            if len(objections) < len(failing):
                return True
            doubts = [finding for finding in objections.values() if finding.code == "no-evidence"]
        self.findings += (replace(f, message=f"`{fix.line}`: {f.message}") for f in doubts[:1])
        return bool(doubts)
