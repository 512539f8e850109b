"""Copying a reproducer into a new entry."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from conform.common.files import is_inside, is_litter
from conform.corpus import package
from conform.model.findings import fault
from conform.model.layout import ENTRY_FILES, GROUP_FILE, is_readme
from conform.system.paths import realpath


def copy_in(sources: Sequence[Path], folder: Path, root: str) -> None:
    """Copy files, and folders' contents. A named link is followed; one in a folder stays a link."""
    folder.mkdir()
    for source in sources:
        if is_inside(root, realpath(source)):
            message = f"{source} holds the corpus itself; name the reproducer's files"
            raise fault("bad-usage", message)
        if source.is_dir():
            _copy_contents(source, folder)
        else:
            _copy(source, folder / source.name, keep_link=False)


def _copy_contents(source: Path, folder: Path) -> None:
    for path in source.iterdir():
        if path.name != ".git" and not is_litter(path.name):
            _copy(path, folder / path.name, keep_link=True)


def _copy(source: Path, target: Path, *, keep_link: bool) -> None:
    if os.path.lexists(target):
        raise fault("bad-usage", f"two of the files to copy in are both called {target.name}")
    if keep_link and source.is_symlink():
        target.symlink_to(source.readlink())
    elif source.is_dir():
        target.mkdir()
        _copy_contents(source, target)
    elif source.is_file():
        shutil.copy(source, target)
    else:
        raise fault("bad-usage", f"{source} is no file or folder")


def needs_own_folder(folder: Path) -> bool:
    """Whether conform would take some of these files for its own."""
    tree = package.scan(str(folder.parent), folder.name)
    return (
        any(name in (*ENTRY_FILES, GROUP_FILE) or is_readme(name) for name in tree.names())
        or any(package.lookalikes(tree, str))
        or any(package.hidden_entries(tree, str, None, needs_readme=False))
    )


def main_file(args: Iterable[str]) -> str | None:
    """The main.EXT that arguments name. By convention, steps that need one file read that."""
    pairs = pairwise(["", *args])
    inputs = (word for before, word in pairs if not before.startswith(("-o", "--out")))
    return next((word for word in inputs if re.fullmatch(r"main\.\w+", word)), None)


def rename_to_main(sources: Sequence[Path], folder: Path, main: str) -> str | None:
    """Give the reproducer the name that its steps read, and return its old name.

    A folder's files keep their names, since they may refer to one another.
    """
    names = [source.name for source in sources if source.is_file()]
    fitting = [name for name in names if Path(name).suffix == Path(main).suffix]
    if len(sources) == 1:
        # A script often has no suffix.
        fitting = fitting or [name for name in names if "." not in name]
    if len(fitting) != 1 or os.path.lexists(folder / main):
        return None
    (folder / fitting[0]).rename(folder / main)
    return fitting[0]


def first_file(folder: Path) -> list[str]:
    """A guess at the subject's arguments: main.EXT if there is one."""
    names = sorted(path.name for path in folder.iterdir() if path.is_file())
    names = [name for name in names if name[0] != "." and not is_readme(name)]
    name = main_file(names) or next(iter(names), None)
    return [f"./{name}" if name[0] == "-" else name] if name else []
