"""A witness passes here, and fails on the base because of what the subject did.

Entries and settings always come from your working tree. The corpus, its cases, and the files of
conform, git and CI are no uncommitted change of the subject.

With `--fix`, the entry's result at the fix must differ from that at its parent. If it still fails
there in another way, it counts, with a note. An older `--base` proves less. `--base-command` needs
no git, and is the only way for an `installed` subject. With configurations, an entry must pass in
all and fail on the base in one. A gap is no witness.

There is no evidence if the base does not build or start, or is misused; if the controls fail; if
the entry does not fail there three times, or does not pass here three times; if it is skipped; or
if it also fails against an unchanged copy of your checkout. On a base or a mutant, the usual words
of a usage error count as a misuse too, unless the subject has `misuse = []`.

Nor is there if a step, a variable or a script names a file under `{source}` that differs on the
base, or leads into `{source}` itself, as `cd` can. conform sees that only where the path is spelt
out. Keep such files in the package, and name a folder of the subject's own in its `env`.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import some
from conform.engine.engine import Engine
from conform.model.findings import Finding
from conform.model.results import Result
from conform.model.subject import Identity
from conform.prove.changes import last_change, uncommitted_changes
from conform.prove.checkouts import own_source
from conform.prove.evidence import (
    REPEATS,
    Controls,
    ControlsProgress,
    doubts,
    doubts_from_copying,
    run_controls,
)
from conform.prove.prover import Prover
from conform.prove.revisions import result_at
from conform.subject.git.history import distance, parent_of, subject_of
from conform.subject.git.revisions import commit_of, repository_of
from conform.system.paths import relpath


class WitnessResult(Struct, frozen=True):
    """Whether one entry is a witness. These are the `witnesses` of the JSON report."""

    id: str
    witness: bool
    here: Result
    base: Result | None
    """None where it does not pass here, and so was not tried."""
    findings: tuple[Finding, ...]

    @property
    def result(self) -> Result:
        is_final = not self.findings or self.here.status == "rejected"
        return self.here if is_final else self.here.failing(*self.findings)


class WitnessProgress(ControlsProgress, Protocol):
    def base_ready(self, identity: Identity) -> None: ...

    def witness(self, result: WitnessResult) -> None: ...


def witness(
    engine: Engine, base: str | Sequence[str], progress: WitnessProgress, fix: str | None = None
) -> list[WitnessResult]:
    """Try the selected entries on a revision or a command or, given a `fix`, on its parent.

    With neither, the fix is the subject's uncommitted changes, or else HEAD.
    """
    found, results, advice = engine.select(), [], ""
    if not base and fix is None:
        base, fix, advice = _usual_base(engine)
    if isinstance(base, str):
        top = repository_of(own_source(engine.project))
        fix = engine.report.details["fix"] = None if fix is None else commit_of(top, fix)
        base = parent_of(top, fix) if fix else commit_of(top, base)
        if not fix and (commits := distance(top, base, "HEAD")) > 1:
            engine.note(
                f"the base is not the parent of this checkout, so any of {commits} commits may be "
                "why an entry fails there; `--fix REV` ties it to one"
            )

    def record(new: list[WitnessResult]) -> None:
        for each in (_with_advice(result, advice) for result in new):
            results.append(each)
            engine.report.entries.append(each.result)
            progress.witness(each)

    with Prover(engine, found) as prover:
        here = prover.here(found).values()
        # Failing here is a verdict, whatever may be wrong with the base.
        record([_not_passing_here(each) for each in here if each.status != "passed"])
        if sound := [each.id for each in here if each.status == "passed"]:
            tried = _on_base(prover, base, sound, progress)
            record(_changed_by(prover, fix, str(base), tried) if fix else tried)
    engine.report.details["witnesses"] = results
    return results


def _usual_base(engine: Engine) -> tuple[str, str | None, str]:
    """The base, the fix, and what to try if an entry passes on that base."""
    project = engine.project
    if changed := uncommitted_changes(project):
        names = some([relpath(path) for path in changed], 3)
        engine.note(f"the base is HEAD, since the subject has uncommitted changes: {names}")
        return "HEAD", None, "sharpen the entry or, if the fix is committed, pass `--fix HEAD`"
    top = repository_of(own_source(project))
    head = commit_of(top, "HEAD")
    engine.note(
        "the subject has no changes, untracked files aside, so HEAD is taken as the fix: "
        f"{head[:12]} {subject_of(top, head)}"
    )
    if (last := last_change(project, head)) != head:
        return "", head, f"HEAD does not change the subject; try `--fix {last[:12]}`"
    return "", head, "sharpen the entry, or name the fix with `--fix REV`"


def _with_advice(result: WitnessResult, advice: str) -> WitnessResult:
    def advised(finding: Finding) -> Finding:
        is_open = finding.code == "not-a-witness" and not finding.help
        return replace(finding, help=advice) if is_open else finding

    return replace(result, findings=tuple(map(advised, result.findings)))


def _not_passing_here(here: Result) -> WitnessResult:
    findings = here.findings
    if here.status == "skipped":
        advice = "run it where it has what it requires"
        message = f"it is skipped here: {here.reason}"
        findings = (Finding("no-evidence", message, here.path, help=advice),)
    elif here.status == "gap":
        advice = "fix the bug and remove its [gap] table"
        findings = (Finding("not-a-witness", "it is a known failure here", here.path, help=advice),)
    return WitnessResult(here.id, False, here, None, findings)


def _on_base(
    prover: Prover, base: str | Sequence[str], ids: list[str], progress: WitnessProgress
) -> list[WitnessResult]:
    engine = prover.engine

    def ready(identity: Identity) -> None:
        engine.report.details["base"] = identity
        progress.base_ready(identity)

    results, controls = try_on_base(prover, ids, base, ready=ready)
    engine.report.details["controls"] = controls
    if controls.exist:
        progress.controls("the base", controls)
    return results


def _changed_by(
    prover: Prover, fix: str, parent: str, tried: list[WitnessResult]
) -> list[WitnessResult]:
    """Keep as witnesses only those whose result changes at the fix itself."""
    ids = [each.id for each in tried if each.witness]
    objections = dict(objections_at_fix(prover, fix, parent, ids))
    proven = {each.here.entry for each in tried if each.witness and each.id not in objections}

    def revised(result: WitnessResult) -> WitnessResult:
        if result.id not in objections:
            return result
        objection = replace(objections[result.id], path=result.here.path)
        findings = () if result.here.entry in proven else (objection,)
        return replace(result, witness=False, findings=findings)

    return list(map(revised, tried))


def objections_at_fix(
    prover: Prover, fix: str, parent: str, ids: list[str]
) -> Iterator[tuple[str, Finding]]:
    if not ids:
        return
    after = [result_at(prover, ids, fix)]
    if doubt := after[0].doubt:
        yield from ((name, doubt) for name in ids)
        return
    after += (result_at(prover, ids, fix) for _ in range(REPEATS))
    if not (failing := [n for n in ids if any(each.results[n].findings for each in after)]):
        return
    # A later commit may have reworded the answer, so at the fix it need only fail in another way.
    before = [result_at(prover, failing, parent) for _ in range(REPEATS)]
    for name in failing:
        old, new = ({frozenset(each.symptoms(name)) for each in side} for side in (before, after))
        if old & new:
            message = f"it fails in the same way at {fix[:12]}, so that commit shows no fix"
            advice = "another bug may hide it there; sharpen the entry, or try `conform bisect`"
            yield name, Finding("not-a-witness", message, help=advice)
        elif len(old) > 1 or len(new) > 1:
            message = f"it still fails at {fix[:12]}, and not in the same way each time"
            yield name, Finding("no-evidence", message, help="make the entry repeatable")
        else:
            prover.engine.note(f"{name} changes at the fix, but passes only after a later commit")


def try_on_base(
    prover: Prover,
    ids: Sequence[str],
    base: str | Sequence[str],
    last: Collection[str] = (),
    ready: Callable[[Identity], None] = lambda _: None,
) -> tuple[list[WitnessResult], Controls]:
    """Try entries that pass here on a commit, or else a command.

    Those in `last` are the last to be tried as controls.
    """
    with prover.checkouts.base(base, prover.tested_subjects(ids)) as subjects:
        ready(subjects.main.identity)
        there = prover.run(ids, subjects, "running on the base")
        controls = run_controls(prover, subjects, there, last)
        objections = doubts(prover, subjects, "the base", there, controls)
    for name, result in there.items():
        if result.status == "passed":
            objections[name] = Finding("not-a-witness", "it passes on the base too", result.path)
    if isinstance(base, str) and prover.project.config.subject == prover.subjects.main.spec:
        unchallenged = [name for name in ids if name not in objections]
        objections |= doubts_from_copying(prover, unchallenged, like_a_base=True)
    results = []
    for name in ids:
        findings = (objections[name],) if name in objections else ()
        here = prover.results[name]
        results.append(WitnessResult(name, not findings, here, there[name], findings))
    # A bug may show in only one configuration, and that is enough.
    failing = {there[name].entry for name in ids if there[name].status != "passed"}
    for index, tried in enumerate(results):
        if tried.here.entry in failing and there[tried.id].status == "passed":
            results[index] = replace(tried, findings=())
    return results, controls
