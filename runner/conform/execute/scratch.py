"""Scratch folders, and fresh copies of packages in them."""

import errno
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial

from conform.common.files import upward, walk
from conform.model.findings import fault
from conform.model.plan import RESERVED_PREFIX, TEMP, WORK, Plan
from conform.model.step import ScratchPath
from conform.model.tree import FOLDER_MODE, Blob, Tree
from conform.system import linux, signals
from conform.system.environment import allows_programs, cache_folder, temporary_folder
from conform.system.files import (
    copy_file,
    discard_tree,
    is_plain_folder,
    make_link,
    remove_tree,
    write_atomically,
    write_new_file,
)
from conform.system.paths import scandir

HOME, LAUNCHERS, INPUTS = (RESERVED_PREFIX + name for name in ("home", "launchers", "inputs"))
_LETTERS = "0123456789abcdefghijklmnopqrstuvwxyz"
_MOST_TRIES = 1000
_SKELETON = (HOME, TEMP, WORK)
_SPARES: dict[tuple[str, bool], list[str]] = {}
"""This process's emptied scratch folders, by run folder and by whether they are for warm starts."""

_TWIN = f"conform-{os.urandom(8).hex()}"
"""The name of this process's folder on another file system, where the run's own will not do."""


@contextmanager
def run_folder(*, keep: bool) -> Iterator[str]:
    """A new folder for all the scratch copies of one run. With `keep`, only an empty one goes."""
    folders = []
    try:
        try:
            with signals.uninterrupted():
                folders.append(
                    _with_new_name(f"{temporary_folder()}/cf-", partial(os.mkdir, mode=0o700))
                )
        except OSError as error:
            message = f"cannot make a scratch folder in {temporary_folder()}: {error.strerror}"
            raise fault("io-error", message, help="point TMPDIR at a writable folder") from None
        folders += [_in_memory(folders[0]), _for_programs(folders[0])]
        yield folders[0]
    finally:
        with signals.uninterrupted():
            for each in set(folders):
                with suppress(OSError):
                    (os.rmdir if keep else remove_tree)(each)


def _with_new_name(start: str, make: Callable[[str], None]) -> str:
    """Make something at a short, random path.

    All such names have one length and start with a digit. So output that pads a path is the same
    in every run, and no tool takes the folder for a package only now and then.
    """
    for _ in range(_MOST_TRIES):
        first, *rest = os.urandom(4)
        path = start + str(first % 10) + "".join([_LETTERS[byte % len(_LETTERS)] for byte in rest])
        try:
            make(path)
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
                raise
        else:
            return path
    raise OSError(0, "too many scratch folders are kept", os.path.dirname(start))


def _in_memory(folder: str) -> str:
    """The run folder's twin on a file system whose order of listing can be chosen, if any."""
    memory = linux.memory_folder()
    return f"{memory}/{_TWIN}" if memory else folder


@cache
def _for_programs(folder: str) -> str:
    """The run folder or, if it is mounted `noexec`, a twin from which launchers can start."""
    return folder if allows_programs(folder) else f"{cache_folder()}/conform/{_TWIN}"


def temp_problem() -> str:
    """How the place of TMPDIR may change what steps do. Empty if it is a plain folder."""
    folder = temporary_folder()
    if os.path.isdir(folder) and not allows_programs(folder):
        return f"TMPDIR ({folder}) is mounted noexec, so no program of a package can start"
    for above in upward(folder):
        if os.path.lexists(f"{above}/.git"):
            return f"TMPDIR ({folder}) is inside the repository {above}, which steps can see"
    return ""


def overwrite(path: str, data: bytes) -> None:
    """Write a file of a scratch copy and keep its mode, even a read-only one."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, data, f"{path}.conform-new", durable=False)


def lay_out(tree: Tree, target: str, *, is_made: bool = False) -> None:
    """Write a tree into a new folder, with its modes, empty folders and links."""
    if not is_made:
        os.mkdir(target)
    for name in tree.folders:
        os.mkdir(f"{target}/{name}")
    added = 0 if tree.is_from_steps else stat.S_IWUSR
    for name, source in tree.files.items():
        if isinstance(source, Blob):
            write_new_file(f"{target}/{name}", source.data, source.mode)
        else:
            copy_file(source, f"{target}/{name}", added)
    for name, link in tree.links.items():
        make_link(link, f"{target}/{name}")
    for name, times in tree.times.items():
        os.utime(f"{target}/{name}", ns=(times, times))
    # Last and innermost first, since a mode may forbid writing.
    for name, mode in reversed(list(tree.folders.items())):
        if mode | added != FOLDER_MODE:
            os.chmod(f"{target}/{name}", mode | added)


class Scratch:
    """One folder that holds the package, its fixtures, HOME and TMPDIR."""

    def __init__(self, run_folder: str, plan: Plan) -> None:
        """Makes its empty folders, which the caller must `remove`."""
        self._plan, self._run_folder = plan, run_folder
        self._spares = _SPARES.setdefault((run_folder, plan.may_be_warm), [])
        self.top = self._take_spare() if self._spares and plan.layout == "plain" else ""
        self.top = self.top or _in_folder(
            _in_memory(run_folder) if plan.layout == "file-order" else run_folder
        )
        """What is removed at the end. Some layouts put `folder` deeper inside it."""
        self.folder, work = self.top, WORK
        if plan.layout == "elsewhere":
            self.folder += "/elsewhere"
        elif plan.layout == "relocate":
            self.folder, work = f"{self.top}/moved to/an\u00f6ther place", "renamed root"
        self.real_work = f"{self.folder}/{work}"
        self.work = (
            f"{self.folder}/linked-root" if plan.layout == "symlink-root" else self.real_work
        )
        """The package's path as the steps see it."""
        self.around = self.folder
        """The path of `folder` as scripts see it, since they start beside the package."""
        if plan.layout == "symlink-root":
            self.around += f"/{RESERVED_PREFIX}linked"
        self.home, self.temp = f"{self.folder}/{HOME}", f"{self.folder}/{TEMP}"
        runnable = _for_programs(run_folder)
        self.launchers = (
            f"{self.folder}/{LAUNCHERS}"
            if runnable == run_folder
            else f"{runnable}/{os.path.basename(self.top)}"
        )

    def path_of(self, place: ScratchPath) -> str:
        base = self.work if place.base == "package" else self.around
        return f"{base}/{place.path}" if place.path else base

    def _take_spare(self) -> str:
        """It gets a new name, unless a warm server has seen the old one. Empty if it has gone."""
        spare = self._spares.pop()
        with suppress(FileNotFoundError):
            if self._plan.may_be_warm:
                return spare if os.path.isdir(spare) else ""
            return _with_new_name(f"{self._run_folder}/", partial(os.rename, spare))
        return ""

    def fill(self) -> None:
        entry = self._plan.entry
        if self.folder != self.top:
            os.makedirs(self.folder)
            for name in _SKELETON:
                os.rename(
                    f"{self.top}/{name}",
                    self.real_work if name == WORK else f"{self.folder}/{name}",
                )
        if self._plan.workspace:
            self._plan.workspace.lend(self.real_work)
        else:
            lay_out(entry.package, self.real_work, is_made=True)
        for name, tree in entry.fixtures.items():
            lay_out(tree, f"{self.folder}/{name}")
        if self._plan.layout == "symlink-root":
            make_link(WORK, self.work)
            if any(step.script for step in entry.steps):
                make_link(".", self.around)
        elif self._plan.layout == "file-order":
            self._reverse_listings(entry.package)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """During the block, an empty scratch folder stands at this one's path."""
        aside = _with_new_name(f"{self._run_folder}/", partial(os.rename, self.top))
        try:
            os.rename(_in_folder(self._run_folder), self.top)
            yield
        finally:
            remove_tree(self.top)
            os.rename(aside, self.top)

    def is_empty(self) -> bool:
        return sum(1 for _ in walk(self.top)) == len(_SKELETON)

    def _reverse_listings(self, package: Tree) -> None:
        """Make each folder list its names in the opposite order to that of a plain copy."""
        plain = _in_folder(self._run_folder)
        try:
            lay_out(package, f"{plain}/{WORK}", is_made=True)
            for folder in ("", *package.folders):
                usual = os.listdir(f"{plain}/{WORK}/{folder}")
                _reorder(f"{self.real_work}/{folder}", usual, f"{self.top}/moving")
        finally:
            remove_tree(plain)

    def remove(self) -> None:
        """Making folders is slow on a disk, so an emptied one is kept for the next entry."""
        if self._plan.workspace:
            self._plan.workspace.take_back(self.real_work)
            os.makedirs(self.real_work, exist_ok=True)
        if self._plan.layout == "plain" and _emptied(self.top):
            self._spares += [] if self.top in self._spares else [self.top]
        else:
            discard_tree(self.top)
        if not self.launchers.startswith(self.top):
            remove_tree(self.launchers)


def _in_folder(parent: str) -> str:
    """A new scratch folder. It is whole before it has its name, so no rename can replace it."""
    aside = f"{parent}/{os.getpid()}-new"
    # The parent may be a twin, or an earlier subject may have removed the run's folder.
    os.makedirs(parent, 0o700, exist_ok=True)
    for name in _SKELETON:
        os.makedirs(f"{aside}/{name}", exist_ok=True)
    return _with_new_name(f"{parent}/", partial(os.rename, aside))


def _emptied(top: str) -> bool:
    """Remove all but its own folders. False if one of those is not as it was made."""
    try:
        folders = [top, *(f"{top}/{name}" for name in _SKELETON)]
        if not all(map(is_plain_folder, folders)):
            return False
        for folder in folders:
            for item in list(scandir(folder)):
                if not item.is_dir(follow_symlinks=False):
                    os.unlink(item.path)
                elif folder != top or item.name not in _SKELETON:
                    remove_tree(item.path)
    except OSError:
        return False
    return True


def discard_spares() -> None:
    for spares in _SPARES.values():
        while spares:
            remove_tree(spares.pop())


def _reorder(folder: str, usual: Sequence[str], aside: str) -> None:
    """Make a folder list its names backwards, and make later names in the alphabet older."""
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
