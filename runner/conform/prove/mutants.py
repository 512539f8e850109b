"""Putting real bugs back, to see that their classes' entries catch them."""

import os
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from conform.common.environment import find_program
from conform.common.text import some
from conform.findings import CODES, Fault, Finding, fault
from conform.model import Site, Subjects
from conform.prove.bench import Bench, sites_of
from conform.prove.classes import REGISTRY
from conform.prove.evidence import Controls, doubts, doubts_from_copying, run_controls, skipped_part
from conform.results import ClassSummary, Identity, Result
from conform.schema.values import Command

_NO_ANSWER = {"io-error", "internal-error", "worker-died"}


class Mutant(Struct, frozen=True):
    """One mutant against its class."""

    patch: str
    class_id: str
    verdict: Literal["caught", "survived", "no verdict"]
    caught_by: tuple[Result, ...] = ()
    controls: Controls = Controls()
    findings: tuple[Finding, ...] = ()


def try_mutant(bench: Bench, about: ClassSummary, patch: str) -> Mutant:
    try:
        return _judge(bench, about, patch)
    except Fault as error:
        if error.findings[0].code not in ("no-evidence", "stale-mutant", "bad-class"):
            raise
        placed = tuple(_about_patch(each, patch) for each in error.findings)
        return Mutant(patch, about.id, "no verdict", findings=placed)


def _about_patch(finding: Finding, patch: str) -> Finding:
    advice = finding.help
    if advice == CODES["no-evidence"].help:
        advice = "make the patch put the bug back and break nothing else"
    return replace(finding, path=finding.path or patch, help=advice)


def _judge(bench: Bench, about: ClassSummary, patch: str) -> Mutant:
    """Raises where there is no verdict."""
    if not os.path.isfile(os.path.join(bench.project.root, patch)):
        raise fault("bad-class", f"class `{about.id}` names {patch}, which is no file", REGISTRY)
    what, here = f"the mutant {patch}", bench.here(sites_of(about.entries))
    sound = [name for name, result in here.items() if result.status == "passed"]
    if not sound:
        message = f"no entry of {about.id} passes here, to catch {patch}"
        raise fault("no-evidence", message, help="give the class an entry that passes")
    with bench.with_patch(patch, sound) as mutant:
        there = bench.run(sites_of(sound), mutant, f"running {what}")
        failing = [name for name in sound if there[name].status != "passed"]
        if not failing:
            return _survivor(about, patch, here)
        controls = run_controls(bench, mutant, there)
        objections = doubts(bench, mutant, what, there, controls)
    objections |= doubts_from_copying(bench, [name for name in failing if name not in objections])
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
    codes = {finding.code for finding in result.findings} - {"skipped-in-ci"}
    if (result.status in ("passed", "failed") and not codes) or "gap-closed" in codes:
        message = "it passes against a subject that does nothing"
        finding = Finding("null-survivor", message, f"corpus/{result.id}")
        return replace(result, status="failed", findings=(finding,), variants=())
    if result.status in ("failed", "gap") and not codes & _NO_ANSWER:
        return replace(result, status="passed", findings=(), variants=())
    return result
