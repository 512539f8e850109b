"""Putting real bugs back, to see that their classes' entries catch them.

A mutant is a copy of your checkout, less ignored files, with the patch applied. It is judged as a
base is, also outside git. A patch's paths start at the top of the repository or at `source`.

`--from` leaves out the fix's tests and documentation, or all that is outside the `paths` of
`[contract]`. `--refresh` merges from the last of 100 commits that the patch applied to, and else
looks for its lines elsewhere.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import some, suggestion
from conform.corpus.classes import rejected_members, summaries
from conform.engine.engine import Engine
from conform.engine.null import null_subjects
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import CLASSES
from conform.model.results import ClassSummary, Result
from conform.prove.evidence import (
    Controls,
    ControlsProgress,
    doubts,
    doubts_from_copying,
    run_controls,
    skipped_part,
)
from conform.prove.prover import Prover
from conform.system.paths import joinpath

_NO_ANSWER = {"io-error", "internal-error", "worker-died"}
_NO_CATCH = {"skipped-in-ci", "subject-unused"}
_ADVICE = "make the patch put the bug back and break nothing else"


class Mutant(Struct, frozen=True):
    """One mutant against its class. These are the `mutants` of the JSON report."""

    patch: str
    class_id: str
    verdict: Literal["caught", "survived", "no verdict"]
    caught_by: tuple[Result, ...] = ()
    controls: Controls = Controls()
    findings: tuple[Finding, ...] = ()


class MutantProgress(ControlsProgress, Protocol):
    def mutant(self, mutant: Mutant) -> None: ...


def try_mutants(
    engine: Engine, classes: Sequence[str], progress: MutantProgress, only: str | None = None
) -> list[Mutant]:
    """Try every mutant of these classes or, with none named, of all. `only` names one patch."""
    chosen, report, mutants = _chosen_classes(engine, classes), engine.report, list[Mutant]()
    with Prover(engine) as prover:
        every = summaries(engine.project, prover.entries.values())
        report.classes = [about for about in every if about.id in chosen]
        report.details["mutants"] = mutants
        patches = [(about, patch) for about in report.classes for patch in about.mutants]
        try:
            for about, patch in patches:
                if only not in (None, patch):
                    continue
                mutants.append(mutant := try_mutant(prover, about, patch))
                progress.mutant(mutant)
                if mutant.caught_by:
                    progress.controls(patch, mutant.controls)
                engine.add(*mutant.findings)
        finally:
            rejected = rejected_members(prover.loaded.values(), chosen)
            prover.record([*prover.results.values(), *rejected])
    return mutants


def _chosen_classes(engine: Engine, wanted: Sequence[str]) -> set[str]:
    registered = engine.project.classes
    able = {each.id for each in registered if each.mutants}
    for name in wanted:
        if name not in able:
            message = f"no class `{name}` has a mutant{suggestion(name, able)}"
            raise fault("no-match", message, help="`conform classes` lists them")
    if not able:
        advice = f"add `mutants` to a class in {CLASSES}"
        raise fault("no-match", "no class has a mutant", help=advice)
    if not wanted and (bare := [each.id for each in registered if not each.mutants]):
        engine.note(f"no mutant to try for {some(bare)}")
    return set(wanted) or able


def try_mutant(prover: Prover, about: ClassSummary, patch: str) -> Mutant:
    try:
        return _judge(prover, about, patch)
    except Fault as error:
        if error.code not in ("no-evidence", "stale-mutant", "bad-class"):
            raise
        advice = _ADVICE if error.code == "no-evidence" else ""
        placed = (replace(f, path=f.path or patch, help=f.help or advice) for f in error.findings)
        return Mutant(patch, about.id, "no verdict", findings=tuple(placed))


def _judge(prover: Prover, about: ClassSummary, patch: str) -> Mutant:
    """A mutant that was caught or survived. Raises a Fault where there is no verdict."""
    if not os.path.isfile(joinpath(prover.project.root, patch)):
        raise fault("bad-class", f"class `{about.id}` names {patch}, which is no file", CLASSES)
    what, here = f"the mutant {patch}", prover.here(prover.by_id(about.entries))
    sound = [name for name, result in here.items() if result.status == "passed"]
    if not sound:
        message = f"no entry of {about.id} passes here, to catch {patch}"
        raise fault("no-evidence", message, help="give the class an entry that passes")
    with prover.checkouts.copy(patch, prover.tested_subjects(sound), what) as mutant:
        there = prover.run(sound, mutant, f"running {what}")
        failing = [name for name in sound if there[name].status != "passed"]
        if not failing:
            return _survivor(about, patch, here)
        controls = run_controls(prover, mutant, there)
        objections = doubts(prover, mutant, what, there, controls)
    objections |= doubts_from_copying(prover, [name for name in failing if name not in objections])
    if catchers := tuple(there[name] for name in failing if name not in objections):
        return Mutant(patch, about.id, "caught", catchers, controls)
    doubt = objections[failing[0]]
    raise Fault(replace(doubt, message=f"{failing[0]}: {doubt.message}"))


def _survivor(about: ClassSummary, patch: str, here: Mapping[str, Result]) -> Mutant:
    if skipped := [name for name, result in here.items() if skipped_part(result)]:
        message = f"nothing that ran catches {patch}, but not all of {some(skipped)} could run"
        raise fault("no-evidence", message, help="run it where they have what they require")
    passing = some(name for name, result in here.items() if result.status == "passed")
    message = f"{patch} passes every entry of {about.id}: {passing}"
    finding = Finding("mutant-survived", message, patch)
    return Mutant(patch, about.id, "survived", findings=(finding,))


def try_null_subject(engine: Engine) -> list[Result]:
    """Run the selected entries against a subject that does nothing. To fail there is to pass."""
    found = engine.select()
    with Prover(engine, found) as prover:
        nothing = null_subjects(engine.project, prover.subjects, found)
        ran = engine.runner.results(found, nothing, "running against nothing")
        prover.record(results := list(map(_inverted, ran.values())))
    return results


def _inverted(result: Result) -> Result:
    codes = {each.code for each in (*result.findings, *result.known_findings)} - _NO_CATCH
    if (result.status in ("passed", "failed") and not codes) or "gap-closed" in codes:
        message = "it passes against a subject that does nothing"
        return replace(result.failing(Finding("null-survivor", message, result.path)), variants=())
    if result.status in ("failed", "gap") and not codes & _NO_ANSWER:
        return replace(result, state="ran", findings=(), known_findings=(), variants=())
    return result
