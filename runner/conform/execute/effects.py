"""What a step did to the files of its scratch folder."""

import os
from collections.abc import Collection, Iterator, Sequence

from conform.common import files, globs
from conform.common.content import Content
from conform.execute.scratch import HOME, INPUTS, LAUNCHERS, Scratch
from conform.model.observation import UnexpectedFile
from conform.model.plan import TEMP, Plan
from conform.model.step import Step
from conform.system.files import is_spelt_so
from conform.system.paths import realpath, relpath

_FOLDER = "folder"

Snapshot = dict[str, str]
"""The fingerprint of each path, relative to the package."""


def snapshot(scratch: Scratch) -> Snapshot:
    """The package and all beside it, except for HOME, TMPDIR and conform's own folders."""
    return {
        relpath(item.path, scratch.real_work): _state(item)
        for name, item in files.walk(scratch.folder)
        if name.partition("/")[0] not in (HOME, TEMP, LAUNCHERS, INPUTS)
    }


def _state(item: os.DirEntry[str]) -> str:
    if item.is_dir(follow_symlinks=False):
        return f"{_FOLDER} {item.stat().st_mode:o}"
    return files.fingerprint(item.path)


def against_absent(scratch: Scratch, step: Step) -> Iterator[UnexpectedFile]:
    present = list(_names_in_package(scratch, step.absent)) if step.absent else []
    for glob in step.absent:
        found = [name for name in present if globs.matches(name, glob)]
        path = f"{scratch.work}/{glob}"
        if found or (os.path.lexists(path) and is_spelt_so(path, glob)):
            yield UnexpectedFile(found[0] if found else str(glob), "exists")


def _names_in_package(scratch: Scratch, wanted: Sequence[str]) -> Iterator[str]:
    """Each path, and those that a glob may reach through a link within the scratch folder."""
    for name, item in files.walk(scratch.real_work):
        yield name
        if item.is_symlink() and any(globs.may_be_inside(name, glob) for glob in wanted):
            target = realpath(item.path)
            if files.is_inside(target, scratch.folder):
                yield from (f"{name}/{inner}" for inner, _ in files.walk(target))


def against_writes(
    scratch: Scratch, writes: Sequence[str], before: Snapshot
) -> Iterator[UnexpectedFile]:
    after = snapshot(scratch)
    changed = files.differences(before, after)
    holders = {os.path.dirname(name) for name in changed}
    for name in changed:
        allowed = name[:3] != "../" and globs.matches_any(name, writes)
        # A folder that came or went with what is in it is judged by that.
        is_holder = name in holders and not (name in before and name in after)
        if allowed or is_holder:
            continue
        if name not in after:
            yield UnexpectedFile(name, "removed")
        else:
            yield UnexpectedFile(name, "changed" if name in before else "created")


def find_canary(scratch: Scratch, prefix: str) -> str:
    """A file anywhere in the scratch folder whose name starts so, since a suffix may be added."""
    found = (item.path for _, item in files.walk(scratch.folder) if item.name.startswith(prefix))
    return next((relpath(path, scratch.real_work) for path in found), "")


class References:
    """The files that assertions compare with, watched so that no subject changes one unseen."""

    def __init__(self, plan: Plan, scratch: Scratch) -> None:
        expects = (each for step in plan.entry.steps for each in step.expect)
        self._names = {each.other_file for each in expects if each.other_file}
        self._scratch = scratch
        self._hashes: dict[str, str] = {}
        self.altered = frozenset[str]()

    def look(self, *, by_subject: bool, written: Collection[str | None] = ()) -> None:
        """Note what has changed since the last look. conform itself wrote `written`."""
        for name in self._names:
            path, before = f"{self._scratch.work}/{name}", self._hashes.pop(name, None)
            if os.path.isfile(path) and os.access(path, os.R_OK):
                self._hashes[name] = Content.of_file(path).sha256()
            if name in written or (self._hashes.get(name) != before and not by_subject):
                self.altered -= {name}
            elif before and self._hashes.get(name) != before:
                self.altered |= {name}


def unlisted_folders(scratch: Scratch) -> Iterator[UnexpectedFile]:
    """A folder that cannot be listed, as one with a very long path, could hide any file."""
    for name, item in files.walk(scratch.real_work):
        if item.is_dir(follow_symlinks=False):
            try:
                os.listdir(item.path)
            except OSError:
                yield UnexpectedFile(name, "unlisted")
