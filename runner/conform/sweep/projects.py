"""The projects of a sweep: where they are, what they are called, and which files they have."""

import glob
import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conform.common import globs
from conform.common.environment import expand, placeholders
from conform.common.files import is_inside
from conform.common.text import visible
from conform.corpus.cases.strays import is_made_by_tools
from conform.corpus.project import Project
from conform.model.schema.files import Sweep
from conform.model.tree import FOLDER_MODE, Blob, Tree
from conform.sweep.fetching import Remote, remote_in
from conform.system.paths import joinpath, normpath, realpath, relpath, scandir, slashed

_NEVER = frozenset({".git", ".hg", ".conform", "__pycache__"})
_PACKAGES = "node_modules"
"""A tool may need to read these, but they are not the project's own."""


class Target(NamedTuple):
    """One project of one sweep."""

    name: str
    sweep: Sweep
    folder: str
    remote: Remote | None = None

    def name_of(self, file: str | None) -> str:
        """What reports call one of its files, or the project as a whole."""
        return self.name if file is None else f"{self.name}/{visible(file)}"


def targets_of(project: Project, sweeps: Sequence[Sweep]) -> list[Target]:
    """A glob that finds no folder stands for itself, so that it is reported as a missing one."""
    targets = []
    for sweep in sweeps:
        places = dict(pair for text in sweep.projects for pair in _places(project, text))
        start = f"{sweep.name}/" if project.config.sweep[1:] else ""
        paths = [
            remote.shown.removesuffix(".git") if remote else at for at, remote in places.items()
        ]
        for name, (folder, remote) in zip(_short_names(paths), places.items(), strict=True):
            targets.append(Target(start + visible(name), sweep, folder, remote))
    return sorted(targets, key=lambda target: target.name)


def _places(project: Project, text: str) -> Iterator[tuple[str, Remote | None]]:
    values = placeholders(project.source, project.root)
    if remote := remote_in(expand(text, values)):
        yield remote.folder, remote
        return
    if text.startswith("~/"):
        text = "{home}" + text[1:]
    plain = normpath(joinpath(project.root, expand(text, values)))
    escaped = {name: glob.escape(value) for name, value in values.items()}
    pattern = joinpath(glob.escape(project.root), expand(text, escaped))
    found = [] if os.path.isdir(plain) else filter(os.path.isdir, glob.glob(pattern))
    for folder in sorted(normpath(slashed(path)) for path in found) or [plain]:
        yield folder, None


def _short_names(paths: Sequence[str]) -> list[str]:
    """The last part of each, or the last two where that is not enough, and then a number."""
    parts = [path.rstrip("/").replace(":", "/").split("/") for path in paths]
    lasts = Counter(each[-1] for each in parts)
    names, times = [], Counter[str]()
    for each in parts:
        name = each[-1] if lasts[each[-1]] == 1 else "-".join(each[-2:])
        times[name] += 1
        names.append(name if times[name] == 1 else f"{name}-{times[name]}")
    return names


def tree_of(folder: str) -> tuple[Tree, list[str]]:
    """Its files, and the links that are left out since they lead out of it. Raises OSError."""
    top, files, folders, links, outward = realpath(folder), dict[str, str | Blob](), {}, {}, []
    pending = [""]
    while pending:
        above = pending.pop()
        for item in sorted(scandir(f"{top}/{above}"), key=lambda item: item.name):
            name, path = above + item.name, f"{top}/{above}{item.name}"
            if item.name in _NEVER:
                continue
            if item.is_symlink():
                # An absolute link would lead back into the project itself.
                if is_inside(real := realpath(path), top):
                    links[name] = relpath(real, posixpath.dirname(path))
                else:
                    outward.append(name)
            elif item.is_file():
                files[name] = path
            elif item.is_dir() and (item.name == _PACKAGES or not is_made_by_tools(path)):
                folders[name] = FOLDER_MODE
                pending.append(f"{name}/")
    return Tree(dict(sorted(files.items())), dict(sorted(folders.items())), links), sorted(outward)


def selected(tree: Tree, sweep: Sweep) -> list[str]:
    names = (name for name in tree.files if _PACKAGES not in name.split("/"))
    return [name for name in names if globs.names(name, sweep.match)]
