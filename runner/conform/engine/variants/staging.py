"""Changing the files of a package, in a scratch copy that later runs are copied from.

A `rewrite` runs in a copy of the package, with `CONFORM_SEED` from 1 to `seeds`. It must exit 0 and
leave no process. `CONFORM_GOLDEN` names a copy of the goldens, where it may write the new answer;
refuses.txt and assertions still hold. Use the seed for every random choice, and do not ask the
subject for the answer. Runs are planned first, so `paths` must name a generated file exactly.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from conform.common import files, globs
from conform.common.content import Content
from conform.common.text import shell_line, some
from conform.corpus.goldens import golden_faults, read_goldens
from conform.corpus.package import scan, scan_scratch
from conform.corpus.variants import overwritten
from conform.engine.variants.moves import moves_between, moves_by_interleaving
from conform.engine.variants.runs import VariantRun
from conform.engine.variants.transforms import INTERLEAVING, transformed
from conform.execute.effects import snapshot
from conform.execute.sandbox import Escaped, Sandbox, SandboxSettings
from conform.execute.scratch import overwrite
from conform.judge.step import judge_step
from conform.model.checks import Moves
from conform.model.entry import Entry
from conform.model.findings import Fault, fault
from conform.model.plan import RESERVED_PREFIX, WORK, Plan
from conform.model.schema.values import InnerPath, Name, Variables
from conform.model.schema.variants import DAMAGING, FILE_TRANSFORMS, Variant
from conform.model.step import Step
from conform.model.subject import Subject, Subjects
from conform.model.tree import Blob, Tree
from conform.report.mismatches.step import leak_finding, step_findings

_GOLDENS = f"{RESERVED_PREFIX}golden"
"""The folder beside the package that a `rewrite` knows as CONFORM_GOLDEN."""


@contextmanager
def staged(
    entry: Entry, variant: Variant, run: VariantRun, subjects: Subjects, settings: SandboxSettings
) -> Iterator[tuple[Entry, list[Moves]]]:
    """The entry with its package changed and, after a rewrite, its goldens too.

    The list says how each change in turn has moved lines.
    """
    if not (variant.files or variant.rewrite or variant.transform in FILE_TRANSFORMS):
        yield entry, []
        return
    with Sandbox(Plan(entry, subjects), replace(settings, keep=False)) as stage:
        if variant.files:
            _lay_over(stage, variant)
        if variant.rewrite:
            entry = _rewritten(stage, entry, variant, run, subjects.main)
        originals = {}
        if variant.transform in FILE_TRANSFORMS:
            originals = _transform(stage.scratch.work, entry, variant, run)
        fixtures = {name: scan_scratch(stage.scratch.folder, name) for name in entry.fixtures}
        package = scan_scratch(stage.scratch.folder, WORK)
        if not _changes_the_call(variant):
            _require_more_than_scripts(entry, package, fixtures)
        moves = [moves_between(entry.package, package.edited(originals))]
        if variant.transform in INTERLEAVING:
            moves.append(moves_by_interleaving(originals))
        yield replace(entry, package=package, fixtures=fixtures), moves


def _require_more_than_scripts(entry: Entry, package: Tree, fixtures: dict[str, Tree]) -> None:
    """A script's commands were read before the change, so a change to it alone does nothing."""
    scripts = [step.script.file for step in entry.steps if step.script]
    if not scripts or files.differences(entry.package.contents(), package.contents()) != scripts:
        return
    if all(tree.contents() == entry.fixtures[name].contents() for name, tree in fixtures.items()):
        raise fault(
            "inert-variant", f"it changes only {some(scripts)}, which the subject never reads"
        )


def _lay_over(stage: Sandbox, variant: Variant) -> None:
    changed = False
    for name, text in variant.files.items():
        try:
            path = stage.path_of(name)
        except Escaped:
            raise fault("escaped-path", f"`{name}` leads out of the scratch copy") from None
        changed |= not (
            os.path.isfile(path) and Content.of_file(path).same_as(Content(text.encode()))
        )
        try:
            overwrite(path, text.encode())
        except (IsADirectoryError, NotADirectoryError, FileExistsError) as error:
            raise fault("bad-entry", f"`files` cannot write {name}: {error.strerror}") from None
    if not (changed or _changes_the_run(variant) or variant.rewrite or variant.oracle):
        raise fault("inert-variant", "its `files` are the package's own")


def _changes_the_call(variant: Variant) -> bool:
    return bool(variant.args is not None or variant.extra_args or variant.env or variant.subject)


def _changes_the_run(variant: Variant) -> bool:
    return _changes_the_call(variant) or bool(variant.transform)


def _transform(work: str, entry: Entry, variant: Variant, run: VariantRun) -> dict[str, Blob]:
    """Returns the files that it has changed, as they were."""
    present = [name for name, item in files.walk(work) if item.is_file(follow_symlinks=False)]
    for glob in variant.paths:
        if not any(globs.matches(name, glob) for name in present):
            raise fault("inert-variant", f"`{glob}` matches no file of the package")
    if variant.transform in DAMAGING:
        chosen = [name for name in present if name == run.damaged]
    else:
        chosen = [name for name in present if globs.matches_any(name, variant.paths or ["**"])]
    if chosen and overwritten(entry, chosen) == chosen:
        raise fault("inert-variant", f"a step's `files` overwrites {some(chosen)}")
    originals = {}
    for name in chosen:
        path = f"{work}/{name}"
        if variant.transform == "delete":
            os.unlink(path)
            return {}
        old = Content.of_file(path).read()
        if (new := transformed(old, variant.transform or "", variant.prefix)) != old:
            overwrite(path, new)
            originals[name] = Blob(old)
    if not originals:
        raise fault("inert-variant", f"`{variant.transform}` changes no file")
    return originals


def _rewritten(
    stage: Sandbox, entry: Entry, variant: Variant, run: VariantRun, subject: Subject
) -> Entry:
    """Run the variant's `rewrite`, and take the goldens as it leaves them."""
    folder = f"{stage.scratch.folder}/{_GOLDENS}"
    os.mkdir(folder)
    for name, golden in entry.goldens.items():
        os.makedirs(os.path.dirname(f"{folder}/{name}"), exist_ok=True)
        golden.content.write_to(f"{folder}/{name}")
        os.chmod(f"{folder}/{name}", 0o755 if golden.executable else 0o644)
    before = snapshot(stage.scratch)
    _run_rewrite(stage, entry, variant, run, subject)
    after = snapshot(stage.scratch)
    changed = [n for n in files.differences(before, after) if not overwritten(entry, [n])]
    # With the same input and command, new goldens could only be looser, so they are no change.
    answers = [_GOLDENS] if _changes_the_run(variant) or variant.files else []
    if not any(
        not name.startswith("../") or name.split("/")[1] in (*entry.fixtures, *answers)
        for name in changed
    ):
        raise fault("inert-variant", "its `rewrite` changed nothing in the package")
    # The generator may serve other variants too, but a refusal has no use for its answer.
    return entry if variant.outcome == "refused" else _with_written_goldens(stage, entry, variant)


def _run_rewrite(
    stage: Sandbox, entry: Entry, variant: Variant, run: VariantRun, subject: Subject
) -> None:
    env = Variables(CONFORM_SEED=str(run.seed), CONFORM_GOLDEN=f"{stage.scratch.folder}/{_GOLDENS}")
    # Cached bytecode would pass for a change to the package.
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    folder = entry.case and entry.case.in_steps.folder
    step = Step(
        # No step of an entry can have this name, so no golden or assertion applies to it.
        name=Name(""),
        run=variant.rewrite,
        env=env,
        cwd=InnerPath(folder) if folder else None,
        timeout=variant.timeout,
        stdout="ignore",
        stderr="ignore",
        crash_reports=False,
    )
    seen = stage.run(step)
    assert seen is not None
    mismatches = judge_step(
        replace(entry, refuses=None), step, seen, replace(subject.spec, crash=(), misuse=())
    )
    leaks = (leak_finding(entry, each) for each in stage.leaks() if each.kind == "processes")
    for finding in step_findings(entry, step, seen, mismatches) or leaks:
        message = f"`{shell_line(variant.rewrite or ())}` {finding.message}"
        raise fault("rewrite-failed", message, detail=finding.detail)


def _with_written_goldens(stage: Sandbox, entry: Entry, variant: Variant) -> Entry:
    written = read_goldens(scan(stage.scratch.folder, _GOLDENS), "$CONFORM_GOLDEN/{}".format)
    goldens = {
        name: old
        if (old := entry.goldens.get(name)) and old.content.same_as(golden.content)
        else replace(golden, source="rewrite")
        for name, golden in written.own.items()
    }
    if faults := list(golden_faults(replace(entry, goldens=goldens, overlays=written.overlays))):
        raise Fault(*faults)
    if entry.goldens and not goldens and not variant.oracle:
        raise fault("no-golden", "its `rewrite` removed every golden")
    return replace(entry, goldens=goldens)
