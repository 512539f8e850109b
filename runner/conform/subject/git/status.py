"""How a working tree differs from its commit, whatever git's settings would hide."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from conform.common.files import is_inside, is_litter, upward
from conform.common.text import plain
from conform.model.findings import Fault, Output
from conform.subject.files import every_file
from conform.subject.git.commands import (
    WITH_MAGIC,
    git,
    git_paths,
    is_ignored,
    top_of,
    try_git,
    try_git_paths,
)
from conform.system.paths import normpath, relpath

_LINK_MODE = "120000"


class Status(Struct, frozen=True):
    """Every path is absolute."""

    top: str
    commit: str = ""
    """Empty before the first commit, or if git failed."""
    edited: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    """In these two, a folder stands for all that is in it."""
    tracked: tuple[str, ...] = ()
    """Those in the folder that was asked about."""
    links: tuple[str, ...] = ()
    """The tracked files that are links."""
    error: str = ""

    @property
    def dirty(self) -> bool:
        return bool(self.edited or self.untracked)

    def loose_files(self, folder: str) -> set[str]:
        """The files in a folder that git does not track, whether it ignores them or not."""
        loose = (*self.untracked, *self.ignored)
        if any(is_inside(folder, each) for each in loose):
            return set(every_file(folder)) - set(self.tracked)
        return {path for each in loose if is_inside(each, folder) for path in every_file(each)}

    def ignored_in(self, folder: str) -> list[str]:
        """Their paths from the folder. There are none if git ignores the folder itself."""
        inside = [each for each in self.ignored if each.startswith(f"{folder}/")]
        if not inside or is_ignored(folder):
            return []
        return [path[len(folder) + 1 :] for each in inside for path in every_file(each)]


class Focus(NamedTuple):
    """Of a large folder, the few names that matter. Git then need not look at the rest."""

    folder: str
    names: Sequence[str]


def status_of(folder: str, apart: Sequence[str] = (), focus: Focus | None = None) -> Status | None:
    """None outside git. What is inside the folders `apart` is not listed as tracked."""
    top = top_of(folder)
    try:
        return None if top is None else _status(top, folder, apart, focus)
    except Fault as error:
        said = b"".join(each.data for each in error.findings[0].detail if isinstance(each, Output))
        return Status(top or "", error=plain(said).strip().partition("\n")[0] or "git failed")


def _around(top: str, focus: Focus) -> list[str]:
    """Paths that cover the whole working tree, less what a focus leaves out."""
    way = [relpath(each, top) for each in upward(focus.folder) if is_inside(each, top)]
    above = [f"{folder}/" for folder in way[1:]]
    names = set(try_git_paths(top, "ls-tree", "--name-only", "HEAD", "--", *above))
    for folder in above:
        names.update(normpath(folder + name) for name in os.listdir(f"{top}/{folder}"))
    return [*sorted(names - {*way, ".git"}), *(f"{way[0]}/{name}" for name in focus.names)]


def _status(top: str, folder: str, apart: Sequence[str], focus: Focus | None) -> Status:
    options = ["--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-unormal"]
    options += ["--ignored=matching", "--ignore-submodules=none", "--"]
    if focus and top_of(focus.folder) == top != focus.folder:
        options += _around(top, focus)
    commit, edited, untracked, ignored = "", [], list[str](), list[str]()
    for row in git_paths(top, "status", *options):
        if row.startswith("# branch.oid "):
            commit = row.split()[2].replace("(initial)", "")
        elif row[0] in "?!":
            (untracked if row[0] == "?" else ignored).append(f"{top}/{row[2:].rstrip('/')}")
        elif row.startswith("1 .M S..U"):
            untracked.append(f"{top}/{row.split(' ', 8)[-1]}")
        elif row[0] != "#":
            edited.append(row.split(" ", 10 if row[0] == "u" else 8)[-1])
    inside = (relpath(each, top) for each in apart if each.startswith(f"{top}/"))
    pathspecs = [f":(literal){relpath(folder, top)}"]
    pathspecs += (f":(exclude,literal){each}/" for each in inside)
    tracked, links, unwatched = [], [], {}
    for row in git_paths(top, "ls-files", "-v", "--stage", "--", *pathspecs, **WITH_MAGIC):
        about, _, name = row.partition("\t")
        tag, mode, blob, _ = about.split()
        tracked.append(f"{top}/{name}")
        if mode == _LINK_MODE:
            links.append(tracked[-1])
        elif tag in "hsS" and os.path.isfile(tracked[-1]):
            unwatched[name] = blob
    edited += _differing(top, unwatched)
    paths = tuple(f"{top}/{name}" for name in sorted(set(edited)))
    return Status(
        top, commit, paths, tuple(untracked), tuple(ignored), tuple(tracked), tuple(links)
    )


def _differing(top: str, blobs: dict[str, str]) -> Iterator[str]:
    """Files marked assume-unchanged or skip-worktree, which `git status` does not look at."""
    names = list(blobs)
    for start in range(0, len(names), 500):
        batch = names[start : start + 500]
        hashes = git(top, "hash-object", "--", *batch).split()
        yield from (name for name, now in zip(batch, hashes, strict=True) if now != blobs[name])


def ignored_among(folder: str, paths: Sequence[str]) -> list[str]:
    """Those of these absolute paths that are in a folder, and that git ignores there."""
    inside = [path for path in paths if is_inside(path, folder)]
    if inside and top_of(folder):
        found = list(_ignored_among(folder, inside))
        return found if found and not is_ignored(folder) else []
    return []


def _ignored_among(folder: str, inside: Sequence[str]) -> Iterator[str]:
    # Git refuses to answer for a path in a submodule, so each is asked in its own repository.
    by_top: dict[str, list[str]] = {}
    for path in inside:
        by_top.setdefault(top_of(os.path.dirname(path)) or folder, []).append(path)
    for top, own in by_top.items():
        if top != folder and is_inside(top, folder) and any(ignored_among(folder, [top])):
            yield from own
            continue
        for start in range(0, len(own), 200):
            command = ("-c", "core.quotePath=false", "check-ignore", "--")
            ran = try_git(top, *command, *own[start : start + 200], **WITH_MAGIC)
            yield from os.fsdecode(ran.stdout).splitlines()


def is_tracked(path: str) -> bool:
    return bool(top_of(path) and try_git_paths(os.path.dirname(path), "ls-files", "--", path))


def tracked_litter(folder: str, names: Sequence[str]) -> list[str]:
    """The files in git that are named as a file manager's litter is, at these names or anywhere."""
    if names:
        found = try_git_paths(folder, "ls-files", "--", *names)
    else:
        globs = ("*.DS_Store", "*Thumbs.db", "*desktop.ini", "._*", "*/._*")
        found = try_git_paths(folder, "ls-files", "--", *globs, **WITH_MAGIC)
    return [path for path in found if any(map(is_litter, path.split("/")))]
