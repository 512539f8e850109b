"""What a command gets: the lock, real paths, and changes that stand or fall together.

For every command that writes:

- Each byte that a change does not show stays, and so do the mode and the owner of its file.
- A file that was saved meanwhile is left as it is, and the command stops with `stale-review`.
- On a full disk, or beside another conform, each entry is wholly old or wholly new. After a kill
  each file is, and the next write takes the unfinished one back.
- A file that several cases read changes only if they all ran, and all pass with the change.
- A file that git ignores is never copied to where git would take it, and nothing is deleted that
  was not carried over.
- A report is never written over a case, a golden or a setting.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from conform.common.text import some
from conform.model.edits import DiskChange, FileChange
from conform.model.findings import fault
from conform.model.tree import Tree
from conform.system.locks import locked_folder
from conform.system.paths import joinpath, normpath, realpath, relpath
from conform.system.signals import uninterrupted
from conform.writer.commit import clean_up, commit, is_as_expected, stale
from conform.writer.ignored import git_ignored


@contextmanager
def writing(root: str, note: Callable[[str], None]) -> Iterator["Writer"]:
    """The writer of the corpus at `root`. Until the block ends, no other conform writes there."""
    with locked_folder(root):
        with uninterrupted():
            if undone := clean_up(root):
                note(f"an earlier write was cut short, so its changes to {some(undone)} are undone")
        yield Writer(root, note)


def take_back_killed_write(root: str, note: Callable[[str], None]) -> None:
    """A command that reads for a long time before it writes does this first."""
    with writing(root, note):
        pass


class Writer:
    def __init__(self, root: str, note: Callable[[str], None]) -> None:
        self._root, self._note = root, note

    def real(self, path: str) -> str:
        """Where a path, absolute or from the root, leads. If a link takes it elsewhere, say so."""
        named = normpath(joinpath(self._root, path))
        if (real := realpath(named)) != named:
            self._note(f"{self._shown(named)} leads through a link, to {real}")
        return real

    def vacant(self, path: str) -> str:
        """The real path for something new."""
        if os.path.lexists(named := joinpath(self._root, path)):
            shown = self._shown(named)
            raise fault("already-exists", f"{shown} exists already", shown)
        return self.real(path)

    def edit(self, path: str, edited: Callable[[bytes], bytes]) -> FileChange:
        """The change that gives a file the bytes which `edited` makes of its present ones."""
        real = self.real(path)
        old = Path(real).read_bytes()
        return FileChange(real, old, edited(old))

    def check(self, changes: Iterable[DiskChange]) -> None:
        """Raise a Fault unless every path holds what its first change takes for the old state."""
        seen = set()
        for change in changes:
            if change.path not in seen and not is_as_expected(change):
                raise stale(self._root, change.path)
            seen.add(change.path)

    def write(self, changes: Sequence[DiskChange], *, carried: Collection[str] = ()) -> None:
        """Make all the changes in this order or, if it raises, none.

        `carried` are the files on disk whose bytes the new ones hold.
        """
        self.check(changes)
        self._check_ignored(changes, carried)
        with uninterrupted():
            try:
                commit(self._root, [change for change in changes if not _is_idle(change)])
            finally:
                # What cannot be cleaned up now stays in the journal, for the next write.
                with suppress(OSError):
                    clean_up(self._root)

    def _check_ignored(self, changes: Sequence[DiskChange], carried: Collection[str]) -> None:
        if not (ignored := git_ignored(carried)):
            return
        targets = {path for change in changes for path in _new_files(change)}
        if tracked := sorted(targets.difference(git_ignored(targets))):
            names = [self._shown(path) for path in ignored]
            message = f"git ignores {some(names)}, and would not ignore {self._shown(tracked[0])}"
            raise fault("ignored-file", message, names[0])

    def _shown(self, path: str) -> str:
        return relpath(path, self._root)


def _is_idle(change: DiskChange) -> bool:
    return isinstance(change, FileChange) and change.old == change.new and change.mode is None


def _new_files(change: DiskChange) -> list[str]:
    if isinstance(change.new, Tree):
        return [f"{change.path}/{name}" for name in change.new.files]
    return [change.path] if change.old is None else []
