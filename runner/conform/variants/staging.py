"""Changing the files of a package, in a scratch copy that later runs are copied from."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from conform.common import files, globs
from conform.common.content import Content
from conform.common.text import shell_line
from conform.corpus.goldens import golden_faults, read_golden_folder
from conform.corpus.package import scan
from conform.execute.sandbox import Ground, Sandbox
from conform.findings import Fault, fault
from conform.judge.step import judge_step
from conform.model import Entry, Golden, Subject
from conform.schema.steps import Step
from conform.schema.values import Name, Variables
from conform.schema.variants import DAMAGING, FILE_TRANSFORMS, Variant
from conform.variants.plan import Trial
from conform.variants.transforms import transformed

_STAGED = (*FILE_TRANSFORMS, "file-order")


@contextmanager
def staged(
    entry: Entry, variant: Variant, trial: Trial, subject: Subject, ground: Ground
) -> Iterator[Entry]:
    """The entry with its package changed and, after a rewrite, its goldens too."""
    # The order to reverse is that of a plain copy, not that of the folder in the corpus.
    if not (variant.files or variant.rewrite or variant.transform in _STAGED):
        yield entry
        return
    with Sandbox(replace(entry, layout="plain"), subject, replace(ground, keep=False)) as stage:
        folder, work = stage.scratch.folder, stage.scratch.work
        if variant.files:
            _lay_over(stage, variant)
        if variant.rewrite:
            entry = _rewritten(stage, entry, variant, trial, subject)
        if variant.transform in FILE_TRANSFORMS:
            _transform(work, variant, trial)
        fixtures = {name: scan(folder, name) for name in entry.fixtures}
        yield replace(entry, package=scan(folder, os.path.basename(work)), fixtures=fixtures)


def _write(path: str, data: bytes) -> None:
    """Keeps the mode, even a read-only one."""
    files.write_atomically(path, data, f"{path}.conform-new", durable=False)


def _lay_over(stage: Sandbox, variant: Variant) -> None:
    changed = False
    for name, text in variant.files.items():
        path, old = stage.path_of(name), stage.read(name)
        changed |= old is None or not old.same_as(Content(text.encode()))
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _write(path, text.encode())
        except (IsADirectoryError, NotADirectoryError, FileExistsError) as error:
            raise fault("bad-entry", f"`files` cannot write {name}: {error.strerror}") from None
    if not (changed or _changes_the_run(variant) or variant.rewrite or variant.oracle):
        raise fault("inert-variant", "its `files` are the package's own")


def _changes_the_run(variant: Variant) -> bool:
    has_args = variant.args is not None or variant.extra_args
    return bool(has_args or variant.env or variant.subject or variant.transform)


def _transform(work: str, variant: Variant, trial: Trial) -> None:
    present = [name for name, item in files.walk(work) if item.is_file(follow_symlinks=False)]
    for glob in variant.paths:
        if not any(globs.matches(name, glob) for name in present):
            raise fault("inert-variant", f"`{glob}` matches no file of the package")
    if variant.transform in DAMAGING:
        chosen = [name for name in present if name == trial.damaged]
    else:
        chosen = [name for name in present if globs.matches_any(name, variant.paths or ["**"])]
    changed = False
    for path in (f"{work}/{name}" for name in chosen):
        if variant.transform == "delete":
            os.unlink(path)
            return
        old = Content.of_file(path).read()
        if (new := transformed(old, variant.transform or "", variant.prefix)) != old:
            _write(path, new)
            changed = True
    if not changed:
        raise fault("inert-variant", f"`{variant.transform}` changes no file")


def _rewritten(
    stage: Sandbox, entry: Entry, variant: Variant, trial: Trial, subject: Subject
) -> Entry:
    folder = f"{stage.scratch.folder}/conform-golden"
    os.mkdir(folder)
    for name, golden in entry.goldens.items():
        os.makedirs(os.path.dirname(f"{folder}/{name}"), exist_ok=True)
        with open(f"{folder}/{name}", "wb") as file:
            file.writelines(golden.content.chunks())
    step = Step(
        name=Name("rewrite"),
        run=variant.rewrite,
        # Cached bytecode would pass for a change to the package.
        env=Variables(
            CONFORM_SEED=str(trial.seed), CONFORM_GOLDEN=folder, PYTHONDONTWRITEBYTECODE="1"
        ),
        timeout=variant.timeout,
        stdout="ignore",
        stderr="ignore",
    )
    before = stage.snapshot()
    seen = stage.run(step)
    assert seen is not None
    bare = replace(entry, goldens={}, refuses=None)
    failures = judge_step(bare, step, seen, replace(subject.spec, crash=(), misuse=()))
    for finding in failures or [each for each in stage.leaks() if each.code == "leaked-process"]:
        message = f"`{shell_line(variant.rewrite or ())}` {finding.message}"
        raise fault("rewrite-failed", message, detail=finding.detail)
    # New goldens for the very same input and command could only be looser ones.
    answers = ["conform-golden"] if _changes_the_run(variant) or variant.files else []
    if not any(
        not name.startswith("../") or name.split("/")[1] in (*entry.fixtures, *answers)
        for name in files.differences(before, stage.snapshot())
    ):
        raise fault("inert-variant", "its `rewrite` changed nothing in the package")
    if variant.outcome == "refused":
        # The generator may serve other variants too, but a refusal has no use for its answer.
        return entry
    goldens = {
        name: old
        if (old := entry.goldens.get(name)) and old.content.same_as(content)
        else Golden(f"$CONFORM_GOLDEN/{name}", content, overlay=True)
        for name, content in read_golden_folder(*os.path.split(folder)).items()
    }
    if faults := list(golden_faults(goldens, entry.steps, entry.left_out)):
        raise Fault(*faults)
    if entry.goldens and not goldens and not variant.oracle:
        raise fault("no-golden", "its `rewrite` removed every golden")
    return replace(entry, goldens=goldens)
