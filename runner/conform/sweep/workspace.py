"""One copy of a project that serves many runs. After each it is made fresh again."""

import os
import posixpath
import stat
import tempfile
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conform.common.files import is_inside, walk
from conform.corpus.cases.strays import is_made_by_tools
from conform.execute.scratch import lay_out
from conform.model.tree import FOLDER_MODE, Tree
from conform.system.files import remove_file, remove_tree
from conform.system.paths import scandir, slashed

_LONG_AGO = 946_684_800 * 10**9
"""Every file has this time, so that any write changes it, however coarse the clock."""
_Stamp = tuple[int, ...]
Written = dict[str, str | None]
"""For each file that a run made or changed, where it is kept now. None if it was removed."""


def _stamp(path: str) -> _Stamp:
    try:
        found = os.lstat(path)
    except OSError:
        return ()
    if stat.S_ISDIR(found.st_mode):
        return (found.st_mode,)
    return found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


class Workspace:
    """It is lent to one scratch folder at a time, which is far quicker than a copy for each."""

    def __init__(self, tree: Tree, parent: str) -> None:
        self.tree = tree
        self.written: Written = {}
        """By the last run."""
        self.near: str | None = None
        """If set, only this file and what comes or goes beside it or at the top is looked at."""
        self._folder = slashed(tempfile.mkdtemp(dir=parent, prefix="sweep-"))
        self._top, self._kept = f"{self._folder}/files", 0
        self._stamps: dict[str, dict[str, _Stamp]] = {}
        try:
            self._lay_out()
        except BaseException:
            self.remove()
            raise

    def remove(self) -> None:
        remove_tree(self._folder)

    def lend(self, place: str) -> None:
        os.rmdir(place)
        os.rename(self._top, place)

    def take_back(self, place: str) -> None:
        if os.path.lexists(self._top):
            return
        if not _is_folder(place):
            self.written = dict.fromkeys(self.tree.files)
            self._lay_out()
            return
        os.chmod(place, FOLDER_MODE)
        os.rename(place, self._top)
        self.written = self._made_fresh(list(self._changed(self.near)))

    def was_touched_elsewhere(self) -> bool:
        """Whether a run changed a file that `near` did not cover. All is fresh afterwards."""
        changed = list(self._changed(None))
        self._made_fresh(changed)
        return bool(changed)

    def forget_written(self) -> None:
        for item in list(scandir(self._folder)):
            if item.name != "files":
                (remove_tree if item.is_dir(follow_symlinks=False) else remove_file)(item.path)

    def _lay_out(self) -> None:
        remove_tree(self._top)
        times = dict.fromkeys([*self.tree.files, *self.tree.folders, "."], _LONG_AGO)
        lay_out(replace(self.tree, times=times), self._top)
        self._stamps = {folder: {} for folder in ("", *self.tree.folders)}
        self._note(self.tree.names())

    def _note(self, names: Iterable[str]) -> None:
        for name in names:
            self._stamps[posixpath.dirname(name)][name] = _stamp(f"{self._top}/{name}")

    def _changed(self, near: str | None) -> Iterator[str]:
        folders: Iterable[str] = self._stamps
        if near is not None:
            own = posixpath.dirname(near)
            folders = [each for each in {"", own} if self._has_other_names(each)]
            if own not in folders and _stamp(f"{self._top}/{near}") != self._stamps[own][near]:
                yield near
        for folder in folders:
            known, start = self._stamps[folder], f"{folder}/" if folder else ""
            if _is_folder(path := f"{self._top}/{folder}") and os.access(path, os.R_OK | os.X_OK):
                present = (start + item.name for item in scandir(path))
                names = {*present, *known}
                yield from (n for n in names if _stamp(f"{self._top}/{n}") != known.get(n))

    def _has_other_names(self, folder: str) -> bool:
        path = f"{self._top}/{folder}"
        return not os.path.isdir(path) or os.stat(path).st_mtime_ns != _LONG_AGO

    def _made_fresh(self, changed: list[str]) -> Written:
        written = {name: path for each in sorted(changed) for name, path in self._taken_out(each)}
        if any(name in self.tree.folders or name in self.tree.links for name in changed):
            self._lay_out()
            return written
        files = {name: self.tree.files[name] for name in changed if name in self.tree.files}
        times = dict.fromkeys(
            [*files, *(posixpath.dirname(name) or "." for name in changed)], _LONG_AGO
        )
        lay_out(Tree(files, times=times), self._top, is_made=True)
        self._note(files)
        return written

    def _taken_out(self, name: str) -> Iterator[tuple[str, str | None]]:
        """The files at a changed path, once they are moved away. A tool's cache is passed over."""
        path = f"{self._top}/{name}"
        if name in self.tree.folders and _is_folder(path):
            return
        if name in self.tree.folders:
            yield from ((file, None) for file in self.tree.files if is_inside(file, name))
        if not os.path.lexists(path):
            if name not in self.tree.folders:
                yield name, None
            return
        self._kept += 1
        os.rename(path, kept := f"{self._folder}/{self._kept}")
        if not _is_folder(kept):
            yield name, kept
        elif not (name.endswith("__pycache__") or is_made_by_tools(kept)):
            inside = (pair for pair in walk(kept) if not pair[1].is_dir(follow_symlinks=False))
            yield from ((f"{name}/{inner}", item.path) for inner, item in inside)
