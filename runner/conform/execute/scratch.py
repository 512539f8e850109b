"""Scratch folders, and fresh copies of packages in them."""

import os
from collections.abc import Sequence
from itertools import count

from conform.common.files import remove_tree
from conform.execute import linux
from conform.model import HOME, TEMP, WORK, Entry, Tree

_CHUNK = 1 << 20
_numbers = count(1)


def copy_tree(tree: Tree, target: str) -> None:
    """Keeps modes, empty folders and links. A worker's umask is 022."""
    os.mkdir(target)
    for name in tree.folders:
        os.mkdir(f"{target}/{name}")
    for name in tree.files:
        _copy_file(f"{tree.folder}/{name}", f"{target}/{name}")
    for name in tree.links:
        os.symlink(os.readlink(f"{tree.folder}/{name}"), f"{target}/{name}")
    for name in reversed(tree.folders):
        if (mode := os.stat(f"{tree.folder}/{name}").st_mode & 0o777) != 0o755:
            os.chmod(f"{target}/{name}", mode)


def _copy_file(source: str, target: str) -> None:
    """Half the system calls of `shutil.copy`, which shows in a run of small entries."""
    reader = os.open(source, os.O_RDONLY)
    try:
        status = os.fstat(reader)
        mode, left = status.st_mode & 0o777, status.st_size
        writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            while left > 0 and (
                chunk := os.pread(reader, min(left, _CHUNK), status.st_size - left)
            ):
                left -= os.write(writer, chunk)
            if mode & 0o022:
                os.fchmod(writer, mode)
        finally:
            os.close(writer)
    finally:
        os.close(reader)


def scratch_roots(run_folder: str) -> list[str]:
    """Everywhere that a run may have put scratch folders."""
    memory = linux.memory_folder()
    return [run_folder, *([f"{memory}/{os.path.basename(run_folder)}"] if memory else [])]


class Scratch:
    """One folder with the package, its fixtures, HOME and TMPDIR."""

    def __init__(self, run_folder: str, entry: Entry) -> None:
        self._entry = entry
        if entry.layout == "file-order":
            run_folder = scratch_roots(run_folder)[-1]
        self.top = self.folder = f"{run_folder}/{os.getpid()}-{next(_numbers)}"
        name = WORK
        if entry.layout == "elsewhere":
            self.folder += "/elsewhere"
        elif entry.layout == "relocate":
            self.folder, name = f"{self.top}/moved to/an\u00f6ther place", "renamed root"
        self.real_work = self.work = f"{self.folder}/{name}"
        self.home, self.temp = f"{self.folder}/{HOME}", f"{self.folder}/{TEMP}"

    def fill(self) -> None:
        entry = self._entry
        try:
            os.mkdir(self.folder)
        except FileNotFoundError:
            # It is a deeper layout, or an earlier subject removed the run's folder.
            os.makedirs(os.path.dirname(self.top), 0o700, exist_ok=True)
            os.makedirs(self.folder)
        os.mkdir(self.home)
        os.mkdir(self.temp)
        copy_tree(entry.package, self.real_work)
        for name, tree in entry.fixtures.items():
            copy_tree(tree, f"{self.folder}/{name}")
        if entry.layout == "symlink-root":
            self.work = f"{self.folder}/linked-root"
            os.symlink(WORK, self.work)
        elif entry.layout == "file-order":
            for folder in ("", *entry.package.folders):
                usual = os.listdir(f"{entry.package.folder}/{folder}")
                _reorder(f"{self.real_work}/{folder}", usual, f"{self.top}/moving")

    def remove(self) -> None:
        """HOME and TMPDIR are mostly empty, and then need no listing."""
        try:
            for folder in (self.home, self.temp):
                os.rmdir(folder)
            remove_tree(self.real_work)
            os.rmdir(self.top)
        except OSError:
            remove_tree(self.top)


def _reorder(folder: str, usual: Sequence[str], aside: str) -> None:
    """Make a folder list its names backwards, and age them against the alphabet."""
    mode = os.stat(folder).st_mode
    os.chmod(folder, 0o700)
    for order in (usual, usual[::-1]):
        for name in order:
            os.rename(f"{folder}/{name}", aside)
            os.rename(aside, f"{folder}/{name}")
        if os.listdir(folder) == usual[::-1]:
            break
    newest = os.stat(folder).st_mtime
    for age, name in enumerate(sorted(usual)):
        os.utime(f"{folder}/{name}", (newest - age, newest - age), follow_symlinks=False)
    os.chmod(folder, mode)
