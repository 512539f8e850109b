"""The files of a reproducer, for a new entry."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from conform.common.files import is_inside, is_litter
from conform.common.text import some
from conform.corpus import input_file, package
from conform.model.findings import fault
from conform.model.layout import ENTRY_FILES, GROUP_FILE, is_readme
from conform.model.tree import FOLDER_MODE, Blob, Tree
from conform.subject.git.commands import top_of
from conform.system.paths import realpath, relpath, scandir, slashed
from conform.writer.ignored import git_ignored

_ANY_NAME = "reproducer"
"""A name that git ignores only where it ignores every name."""


def gather(sources: Sequence[Path], root: str, note: Callable[[str], None]) -> Tree:
    """These files, and these folders' contents.

    A link that is named is followed, and one in a folder stays a link.
    """
    files, folders, links = dict[str, str | Blob](), dict[str, int](), dict[str, str]()
    for source in sources:
        if is_inside(root, realpath(source)):
            message = f"{source} holds the corpus itself; name the reproducer's files"
            raise fault("bad-usage", message)
        tree = (
            _contents(source, note)
            if source.is_dir()
            else Tree({source.name: checked_file(source)})
        )
        if twice := sorted({*files, *folders, *links}.intersection(tree.names())):
            raise fault("bad-usage", f"two of the files to copy in are both called {twice[0]}")
        files |= tree.files
        folders |= tree.folders
        links |= tree.links
    return Tree(dict(sorted(files.items())), dict(sorted(folders.items())), links)


def checked_file(source: Path) -> str:
    """The real path of a file that may be copied in."""
    if not source.is_file():
        raise fault("bad-usage", f"{source} is no file or folder")
    if _kept_from_git([realpath(source)], os.path.dirname(realpath(source))):
        advice = "if it holds no secret, copy it to a name that git takes"
        raise fault("ignored-file", f"git ignores {source}, so it is not copied", help=advice)
    return realpath(source)


def _contents(source: Path, note: Callable[[str], None]) -> Tree:
    top, left_out = realpath(source), list[str]()
    files, folders, links = dict[str, str | Blob](), dict[str, int](), dict[str, str]()
    # Git is asked once for each depth, and a folder that it ignores is not entered.
    level = [top]
    while items := [item for folder in level for item in scandir(folder) if _is_wanted(item.name)]:
        ignored, level = set(_kept_from_git([item.path for item in items], top)), []
        for item in items:
            name = relpath(item.path, top)
            if item.path in ignored:
                left_out.append(name)
            elif item.is_symlink():
                links[name] = slashed(os.readlink(item))
            elif item.is_dir():
                folders[name] = FOLDER_MODE
                level.append(item.path)
            elif item.is_file():
                files[name] = item.path
            else:
                raise fault("bad-usage", f"{source / name} is no file or folder")
    if left_out:
        note(f"git ignores these in {source}, so they are left out: {some(sorted(left_out))}")
    return Tree(files, folders, links)


def _is_wanted(name: str) -> bool:
    return name != ".git" and not is_litter(name)


def _kept_from_git(paths: Sequence[str], folder: str) -> list[str]:
    """Those that git ignores. In a scratch folder that it ignores as a whole, none is special."""
    ignored = git_ignored(paths)
    is_scratch = ignored and top_of(folder) != folder and git_ignored([f"{folder}/{_ANY_NAME}"])
    return [] if is_scratch else ignored


def needs_own_folder(tree: Tree) -> bool:
    """Whether conform would take some of these files for its own."""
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


def name_of_main(sources: Sequence[Path], tree: Tree, main: str) -> str | None:
    """The file that should take the name which the steps read.

    A folder's files keep their names, since they may refer to one another.
    """
    names = [source.name for source in sources if source.is_file()]
    fitting = [name for name in names if Path(name).suffix == Path(main).suffix]
    if len(sources) == 1:
        # A script often has no suffix.
        fitting = fitting or [name for name in names if "." not in name]
    return fitting[0] if len(fitting) == 1 and main not in tree.names() else None


def first_file(tree: Tree) -> list[str]:
    """A guess at the subject's arguments: main.EXT if there is one."""
    return [input_file.as_argument(name) for name in input_file.candidates(tree)[:1]]
