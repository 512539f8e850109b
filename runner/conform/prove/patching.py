"""Making mutants from fixes, and keeping their patches applicable."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from conform.common.globs import matches_any
from conform.common.text import decode, encode, suggestion
from conform.corpus.project import Project
from conform.corpus.spelling import edited_toml
from conform.engine.engine import Engine
from conform.model.edits import FileChange
from conform.model.findings import fault
from conform.model.layout import CLASSES
from conform.prove.changes import in_subject
from conform.prove.checkouts import own_source
from conform.subject.git import history
from conform.subject.git.carrying import PLAIN_DIFF, Carrier
from conform.subject.git.commands import git, git_paths, try_git
from conform.subject.git.patches import copied
from conform.subject.git.revisions import commit_of, missing_history, repository_of
from conform.system.paths import joinpath, relpath, slashed, temporary_directory
from conform.writer.writer import take_back_killed_write, writing

_MOST_BASES = 100
_BY_HAND = "put the bug back by hand, and save `git diff` as the patch"
# What a fix changes beside the subject. Reversing it would only make the patch go stale sooner.
_NOT_THE_SUBJECT = re.compile(
    r"(?:^|/)(?:tests?|testsuite|test[-_]?data|docs?)/|\.(?:md|rst)$"
    r"|^(?:news|changes|changelog)(?:\.txt|\.d)?(?:/|$)",
    re.IGNORECASE,
)
_FIRST_HEADER = re.compile(rb"^(?:diff |--- |Index: )", re.MULTILINE)


@contextmanager
def _carrier(project: Project) -> Iterator[Carrier]:
    source = own_source(project)
    with copied(source, project.root, None) as (top, copy):
        if not os.path.exists(f"{copy}/.git"):
            raise missing_history(repository_of(source), "a history of the subject's source")
        yield Carrier(copy, relpath(source, top))


def mutant_from(engine: Engine, revision: str, class_id: str) -> str:
    """Reverse a fix, and register the patch with a class. Returns the patch's path."""
    project = engine.project
    if class_id not in project.class_ids:
        message = f"there is no class `{class_id}`{suggestion(class_id, project.class_ids)}"
        raise fault("no-match", message, help=f"register it in {CLASSES}")
    top = repository_of(own_source(project))
    fix = commit_of(top, revision)
    parent, name = history.parent_of(top, fix), f"mutants/{class_id}/{fix[:12]}.patch"
    take_back_killed_write(project.root, engine.note)
    if os.path.lexists(f"{project.root}/{name}"):
        raise fault("already-exists", f"{name} exists already", name, help="try `--refresh`")
    changed = _changed_files(project, top, fix, parent)
    if not (files := _subject_files(project, changed)):
        raise fault("bad-revision", f"{fix[:12]} changes no file of the subject")
    if others := [path for each, path in changed.items() if each not in files]:
        engine.note(f"left out as no part of the subject: {', '.join(others)}")
    with _carrier(project) as carrier, temporary_directory() as folder:
        reversal = Path(folder, "reversal.patch")
        reversal.write_bytes(try_git(top, *PLAIN_DIFF, fix, parent, "--", *files).stdout)
        try:
            patch = carrier.carried(slashed(reversal), [fix])
        except ValueError as error:
            raise fault(
                "stale-mutant", f"{fix[:12]} cannot be reversed: {error}", help=_BY_HAND
            ) from None
    remark = encode(f"Reverses {fix[:12]}: {history.subject_of(top, fix)}\n\n")
    with writing(project.root, engine.note) as writer:
        registry = writer.edit(CLASSES, lambda old: _with_mutant(old, class_id, name))
        writer.write([FileChange(writer.vacant(name), None, remark + patch), registry])
    return name


def _changed_files(project: Project, top: str, fix: str, parent: str) -> dict[str, str]:
    """Those in the source but not in the corpus: each one's path in git, and in the source."""
    names = git_paths(top, "diff-tree", "-r", "--name-only", parent, fix)
    paths = in_subject(project, (f"{top}/{name}" for name in names))
    return {relpath(path, top): relpath(path, own_source(project)) for path in paths}


def _subject_files(project: Project, changed: dict[str, str]) -> list[str]:
    if paths := project.config.contract.paths:
        return [name for name, path in changed.items() if matches_any(path, paths)]
    own = [name for name, path in changed.items() if not _NOT_THE_SUBJECT.search(path)]
    return own or list(changed)


def _with_mutant(registry: bytes, class_id: str, patch: str) -> bytes:
    def register(document: Any) -> None:
        table = next(each for each in document["class"] if each.get("id") == class_id)
        known = table.get("mutants")
        if not known:
            table["mutants"] = [patch]
        elif not isinstance(known, list):
            table["mutants"] = [known, patch]
        elif patch not in known:
            known.append(patch)

    return edited_toml(registry, register)


def refresh(engine: Engine, classes: Collection[str]) -> list[str]:
    """Rewrite the stale patches that a merge can carry forward. Returns their paths."""
    project, refreshed = engine.project, []
    chosen = (each for each in project.classes if each.id in classes or not classes)
    names = dict.fromkeys(patch for each in chosen for patch in each.mutants)
    with engine.progress.busy("refreshing patches"), _carrier(project) as carrier:
        for name in names:
            if not (path := Path(project.root, name)).is_file() or carrier.applies(str(path)):
                continue
            old = path.read_bytes()
            try:
                new = carrier.carried(str(path), _bases(own_source(project), old))
            except ValueError as error:
                engine.note(f"{name} cannot be refreshed: {error}")
                continue
            remark = old[: header.start()] if (header := _FIRST_HEADER.search(old)) else b""
            with writing(project.root, engine.note) as writer:
                writer.write([FileChange(writer.real(name), old, remark + new)])
            engine.note(f"refreshed {name}")
            refreshed.append(name)
    return refreshed


def _bases(source: str, patch: bytes) -> Iterator[str]:
    """Each recent state of the files that a patch names, the newest first."""
    top, named = repository_of(source), re.findall(r"(?m)^--- ([^\t\r\n]+)", decode(patch))
    inside = [name for name in named if name[0] != "/" and ".." not in name]
    spellings = {*inside, *(name.partition("/")[2] for name in inside)} - {""}
    paths = [joinpath(folder, each) for folder in {top, source} for each in spellings]
    yield commit_of(top, "HEAD")
    yield from git(top, "rev-list", f"-{_MOST_BASES}", "HEAD", "--", *paths).split()
