"""Tracked files that a checkout does not really have."""

import os
from collections.abc import Iterator, Sequence

from conform.common.content import Content
from conform.common.files import upward, walk
from conform.subject.git.commands import WITH_MAGIC, top_of, try_git, try_git_paths
from conform.system.paths import joinpath, relpath

_SUBMODULE_MODE = "160000"
_ATTRIBUTES = ".gitattributes"
_POINTER = b"version https://git-lfs.github.com/spec/"


def absent_files(folder: str, only: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Each such path in or above a folder, which need not exist, with the reason.

    If `only` these paths matter, a pointer elsewhere may be missed.
    """
    if (top := top_of(folder)) is None:
        return
    inner = relpath(folder, top)
    in_lfs = []
    if _may_use_lfs(top, only):
        pathspec = f":(literal,attr:filter=lfs){inner}"
        in_lfs = try_git_paths(top, "ls-files", "--", pathspec, **WITH_MAGIC)
    for path in (f"{top}/{name}" for name in in_lfs):
        if os.path.isfile(path) and Content.of_file(path).head(len(_POINTER)) == _POINTER:
            yield path, "is a Git LFS pointer"
    if not (os.path.exists(f"{top}/.gitmodules") or _may_be_sparse(top)):
        return
    # A submodule may also hold the folder.
    for row in try_git_paths(top, "ls-files", "-t", "--stage", "--", inner.partition("/")[0]):
        about, _, name = row.partition("\t")
        (tag, mode, *_), path = about.split(), f"{top}/{name}"
        if mode == _SUBMODULE_MODE and os.path.lexists(f"{path}/.git"):
            if path.startswith(f"{folder}/"):
                yield from absent_files(path)
        elif mode == _SUBMODULE_MODE and not (os.path.isdir(path) and os.listdir(path)):
            yield path, "is an empty submodule"
        elif tag == "S" and not os.path.lexists(path):
            yield path, "is left out of this sparse checkout"


def _may_use_lfs(top: str, only: Sequence[str]) -> bool:
    """Asking git for the attributes of every file takes several times as long as this."""
    if only:
        files = [f"{folder}/{_ATTRIBUTES}" for path in only for folder in upward(path)]
        files += (item.path for path in only for _, item in walk(path) if item.name == _ATTRIBUTES)
    else:
        names = try_git_paths(top, "ls-files", "--", f"*{_ATTRIBUTES}", **WITH_MAGIC)
        files = [f"{top}/{name}" for name in names]
    present = filter(os.path.isfile, {*files, f"{top}/.git/info/attributes"})
    return any(Content.of_file(path).holds_any([b"filter=lfs"]) for path in present)


def _may_be_sparse(top: str) -> bool:
    path = ".git/info/sparse-checkout"
    if not os.path.isdir(f"{top}/.git"):
        path = os.fsdecode(try_git(top, "rev-parse", "--git-path", "info/sparse-checkout").stdout)
    return os.path.exists(joinpath(top, path.strip()))
