"""Putting real bugs back, to see that their classes' entries catch them."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from conform.common.environment import find_program
from conform.common.text import some
from conform.findings import Fault, Finding
from conform.model import Site, Subjects
from conform.prove.bench import Bench, sites_of
from conform.prove.evidence import Controls, behaviour, no_evidence, run_controls
from conform.results import ClassSummary, Identity, Result
from conform.schema.values import Command


class Mutant(Struct, frozen=True):
    """One mutant against its class."""

    patch: str
    class_id: str
    verdict: Literal["caught", "survived", "no verdict"]
    caught_by: tuple[Result, ...] = ()
    controls: Controls = Controls()
    findings: tuple[Finding, ...] = ()


def try_mutant(bench: Bench, about: ClassSummary, patch: str) -> Mutant:
    def undecided(*findings: Finding) -> Mutant:
        placed = tuple(replace(each, path=each.path or patch) for each in findings)
        return Mutant(patch, about.id, "no verdict", findings=placed)

    what = f"the mutant {patch}"
    here = bench.here(sites_of(about.entries))
    sound = [name for name, result in here.items() if result.status == "passed"]
    if not sound:
        return undecided(
            Finding("no-evidence", f"no entry of {about.id} passes here, to catch {patch}")
        )
    try:
        with bench.with_patch(patch) as mutant:
            there = bench.run(sites_of(sound), mutant, f"running {what}")
            failing = [there[name] for name in sound if behaviour(there[name]) != "passes"]
            controls = run_controls(bench, mutant, there) if failing else Controls()
    except Fault as error:
        if error.findings[0].code not in ("no-evidence", "stale-mutant"):
            raise
        return undecided(*error.findings)
    if not failing:
        message = f"{patch} passes every entry of {about.id}: {some(sound)}"
        return Mutant(
            patch, about.id, "survived", findings=(Finding("mutant-survived", message, patch),)
        )
    doubts = {result.id: no_evidence(what, result, controls) for result in failing}
    if catchers := tuple(result for result in failing if not doubts[result.id]):
        return Mutant(patch, about.id, "caught", catchers, controls)
    return undecided(next(filter(None, doubts.values())))


def against_nothing(bench: Bench, sites: list[Site]) -> list[Result]:
    """Each entry's result, where failing against a subject that does nothing is the pass."""
    program = find_program("true", "/usr/bin:/bin") or "true"
    main = bench.subjects.main
    null = replace(
        main,
        spec=replace(main.spec, command=Command([program])),
        program=program,
        identity=Identity((program,), program=program),
    )
    results = bench.run(sites, Subjects(null, bench.subjects.named), "running against nothing")
    return [_inverted(results[site.id]) for site in sites]


def _inverted(result: Result) -> Result:
    codes = {finding.code for finding in result.findings}
    if result.status == "passed" or "gap-closed" in codes:
        message = "it passes against a subject that does nothing"
        finding = Finding("null-survivor", message, f"corpus/{result.id}")
        return replace(result, status="failed", findings=(finding,), variants=())
    if result.status in ("failed", "gap") and not codes & {"io-error", "internal-error"}:
        return replace(result, status="passed", findings=(), variants=())
    return result
