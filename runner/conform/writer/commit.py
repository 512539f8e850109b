"""Carrying out changes, so that no kill, full disk, editor or second conform loses a byte.

A write makes every new file under a temporary name, notes the renames that it plans, and then does
them. If it does not reach the last one, the earlier ones are taken back: at once after an error,
and by the next write after a kill.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from conform.common import journal
from conform.common.files import is_inside
from conform.corpus.package import scan
from conform.model.edits import DiskChange, FileChange, FolderChange
from conform.model.findings import Fault, fault
from conform.model.tree import Tree
from conform.system.files import is_spelt_so, replace_file
from conform.system.paths import joinpath, realpath, relpath
from conform.writer.staging import discard, stage_file, stage_tree, temporary_in


def commit(root: str, changes: Sequence[DiskChange]) -> None:
    """The caller holds the lock of `root`, and calls `clean_up` whatever happens."""
    steps = _plan(changes)
    temporaries = [path for step in steps for path in (step.staged, step.backup) if path]
    with _naming(root):
        journal.add_note(root, journal.TEMPORARIES, [relpath(path, root) for path in temporaries])
    for step in steps:
        with _naming(step.path):
            step.stage()
    renames = [step.as_rename(root) for step in steps]
    with _naming(root):
        journal.add_note(root, journal.RENAMES, renames)
    for step in steps:
        if not step.is_clear():
            raise stale(root, step.path)
        try:
            with _naming(step.path):
                step.rename()
        except OSError:
            # After the last rename the write stands, even if its folder cannot be synced.
            if not renames[-1].is_done(root):
                raise


def stale(root: str, path: str) -> Fault:
    shown = relpath(path, root)
    message = f"{shown} has changed since conform read it, so it was left as it is"
    return fault("stale-review", message, shown)


class _Step:
    """One rename. All that goes into a folder which is not there yet arrives with that folder."""

    def __init__(self, path: str, change: DiskChange) -> None:
        self.path, self.changes = path, [change]
        folder = os.path.dirname(path)
        # A temporary must not keep a folder alive that a removal would take along.
        folder = change.keep if change.keep and is_inside(folder, change.keep) else folder
        self.staged = "" if change.new is None else temporary_in(folder)
        self.backup = "" if change.old is None else temporary_in(folder)

    def stage(self) -> None:
        # Of two changes to one file of a new folder, the later is enough.
        for change in {change.path: change for change in self.changes}.values():
            if change.new is None:
                continue
            path = self.staged + change.path.removeprefix(self.path)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if isinstance(change, FolderChange):
                stage_tree(path, change.new)
                continue
            stage_file(path, [change.new], change.mode, replaces=change.path)
            if self.backup:
                stage_file(self.backup, [change.old or b""], replaces=change.path, durable=False)

    def as_rename(self, root: str) -> journal.Rename:
        staged, backup = (path and relpath(path, root) for path in (self.staged, self.backup))
        return journal.Rename(
            relpath(self.path, root), staged, backup, journal.state_of(self.staged)
        )

    def is_clear(self) -> bool:
        """Whether its path still holds what it is meant to replace."""
        if self.changes[0].old is None:
            return not os.path.lexists(self.path)
        return is_as_expected(self.changes[0])

    def rename(self) -> None:
        if self.staged:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            replace_file(self.staged, self.path, durable=True)
            return
        replace_file(self.path, self.backup, durable=False)
        folder, keep = os.path.dirname(self.path), self.changes[0].keep
        with suppress(OSError):
            while keep and folder.startswith(f"{keep}/"):
                os.rmdir(folder)
                folder = os.path.dirname(folder)


def _plan(changes: Sequence[DiskChange]) -> list[_Step]:
    steps, new_folders = [], dict[str, _Step]()
    for change in changes:
        top = change.path
        while not os.path.isdir(os.path.dirname(top)):
            top = os.path.dirname(top)
        if top in new_folders:
            new_folders[top].changes.append(change)
            continue
        steps.append(_Step(top, change))
        if top != change.path:
            new_folders[top] = steps[-1]
    # Nothing can fail after the last step, so what that one replaces never has to come back.
    if steps and steps[-1].staged:
        steps[-1].backup = ""
    return steps


def clean_up(root: str) -> list[str]:
    """Take back an unfinished write, and remove its temporaries. Returns the restored paths."""
    undone = []
    for rename in reversed(journal.unfinished(root)):
        if not rename.can_undo(root):
            continue
        path = joinpath(root, rename.path)
        if rename.backup:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            replace_file(joinpath(root, rename.backup), path, durable=False)
        else:
            replace_file(path, joinpath(root, rename.staged), durable=False)
        undone.append(rename.path)
    # The list of renames goes first: without the temporaries it would tell another story.
    for name in (journal.RENAMES, *journal.temporaries(root), journal.TEMPORARIES):
        discard(joinpath(root, name))
    return sorted(set(undone))


def is_as_expected(change: DiskChange) -> bool:
    path, folder = change.path, os.path.dirname(change.path)
    if realpath(folder).casefold() != folder.casefold():
        return False
    if os.path.islink(path) and (change.new is not None or isinstance(change, FolderChange)):
        return False
    if isinstance(change, FileChange):
        if change.old is None:
            # An earlier change may remove a folder there, or a name that differs only in case.
            return not (os.path.isfile(path) and is_spelt_so(path, "/".join(path.split("/")[-2:])))
        return os.path.isfile(path) and Path(path).read_bytes() == change.old
    if change.old is None:
        return not os.path.lexists(path)
    return os.path.isdir(path) and _same_tree(scan(*os.path.split(path), litter=True), change.old)


def _same_tree(one: Tree, other: Tree) -> bool:
    if set(one.names()) != set(other.names()) or one.links != other.links:
        return False
    return all(one.read(name).same_as(other.read(name)) for name in one.files)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """Have an error name the user's file, and not a temporary."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), path) from None
