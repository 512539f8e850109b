"""Other revisions, checked out beside the user's repository and never inside it.

It is checked out below `$XDG_CACHE_HOME/conform/builds/`, which is safe to delete, with your
objects, tags, filters and submodules. Nothing is fetched. Today's `build` runs there, and must make
any file that git ignores. It must write only below its own folder: `pip install -e .` or a shared
target folder would replace your own build. `[subjects]` are built there too, but an `oracle` stays
as it is in your checkout.

A build is reused for the same commit, commands, `{root}` files that they name, compilers and
variables such as `CFLAGS`. One that failed is never reused.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from conform.common.files import is_inside
from conform.common.text import some
from conform.model.findings import Fault, Output, fault
from conform.subject.git.commands import git, git_paths, top_of, try_git
from conform.system.paths import joinpath, normpath, relpath, temporary_directory

_SUBMODULE_MODE = "160000"
_CHECKOUT_SETTINGS = r"^(core\.(autocrlf|eol|symlinks|attributesfile)$|filter\.|lfs\.)"
# For running git inside a git folder, whose own working tree may be gone.
_IN_GIT_FOLDER = {"GIT_DIR": ".", "GIT_WORK_TREE": "."}


class Part(NamedTuple):
    """One commit of a revision: the repository's own, or that of a submodule at `path`."""

    path: str
    git_folder: str
    """The git folder that has its objects."""
    commit: str
    settings: tuple[tuple[str, str], ...] = ()
    """The user's settings that decide which bytes a checkout writes."""


def repository_of(folder: str) -> str:
    if top := top_of(folder):
        return top
    advice = "for a witness outside git, use --base-command"
    raise fault("bad-revision", f"{folder} is not in a git repository", help=advice)


def is_shallow(top: str) -> bool:
    return git(top, "rev-parse", "--is-shallow-repository") == "true"


def missing_history(top: str, what: str) -> Fault:
    if is_shallow(top):
        advice = "run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`"
        return fault("bad-revision", f"this shallow clone does not have {what}", help=advice)
    return fault("bad-revision", f"git does not have {what}", help="check the name, or fetch it")


def commit_of(top: str, revision: str) -> str:
    name, suffixes = revision, ["^{commit}"]
    if ":" in revision:
        # It takes two steps, because `:/text` would take a suffix as part of its text.
        suffixes.insert(0, "")
    for suffix in suffixes:
        ran = try_git(top, "rev-parse", "-q", "--verify", "--end-of-options", name + suffix)
        name = ran.stdout.decode().strip()
        if ran.status or not name.isalnum():
            raise missing_history(top, f"the revision `{revision}`")
    return name


@cache
def git_folder_of(top: str) -> str:
    return joinpath(top, git(top, "rev-parse", "--git-common-dir"))


def parts_of(top: str, commit: str) -> list[Part]:
    return list(_with_submodules(top, _part(top, ".", git_folder_of(top), commit)))


def _part(top: str, path: str, git_folder: str, commit: str) -> Part:
    query = ("config", "-z", "--get-regexp", _CHECKOUT_SETTINGS)
    if os.path.lexists(f"{top}/{path}/.git"):
        ran = try_git(f"{top}/{path}", *query)
    else:
        ran = try_git(git_folder, *query, **_IN_GIT_FOLDER)
    rows = (row.partition("\n") for row in os.fsdecode(ran.stdout).split("\0")[:-1])
    settings = {"lfs.storage": "lfs"} | {key: value if end else "true" for key, end, value in rows}
    settings["lfs.storage"] = joinpath(git_folder, settings["lfs.storage"])
    return Part(path, git_folder, commit, tuple(settings.items()))


def _is_at_or_in(path: str, folder: str) -> bool:
    return folder == "." or is_inside(path, folder)


def _with_submodules(top: str, part: Part, wanted: Sequence[str] = (".",)) -> Iterator[Part]:
    """Those submodules count that hold one of the `wanted` paths, or lie in one."""
    yield part
    for row in git_paths(part.git_folder, "ls-tree", "-r", part.commit, **_IN_GIT_FOLDER):
        about, _, inner = row.partition("\t")
        mode, _, commit = about.split()
        if mode != _SUBMODULE_MODE:
            continue
        path = normpath(f"{part.path}/{inner}")
        local = f"{top}/{path}"
        if not any(_is_at_or_in(path, each) or is_inside(each, path) for each in wanted):
            continue
        # One that the user's checkout leaves empty stays empty, so that the two are alike.
        if os.path.isdir(local) and not os.listdir(local):
            continue
        git_folders = [git_folder_of(local)] if os.path.lexists(f"{local}/.git") else []
        for name in _submodule_names(part, inner):
            git_folders.append(f"{part.git_folder}/modules/{name}")
        git_folder = next((each for each in git_folders if _has_commit(each, commit)), None)
        if git_folder is None:
            message = f"git does not have commit {commit[:12]} of the submodule {path}"
            raise fault("bad-revision", message, help="fetch the submodule's whole history")
        yield from _with_submodules(top, _part(top, path, git_folder, commit), wanted)


def _submodule_names(part: Part, path: str) -> list[str]:
    """The names of the submodule at a path. Git keeps a moved or removed one under its name."""
    query = ("--blob", f"{part.commit}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    listed = os.fsdecode(try_git(part.git_folder, "config", "-z", *query, **_IN_GIT_FOLDER).stdout)
    settings = (each.partition("\n") for each in listed.split("\0"))
    keys = (key for key, _, value in settings if value == path)
    return [key.removeprefix("submodule.").removesuffix(".path") for key in keys]


def _has_commit(git_folder: str, commit: str) -> bool:
    ran = try_git(git_folder, "cat-file", "-e", f"{commit}^{{commit}}", **_IN_GIT_FOLDER)
    return not ran.status


def borrow(git_folder: str, target: str) -> None:
    """Make a repository that reads another's objects. `git worktree` would write to that other."""
    hashes, tags = _hashes_and_tags(git_folder)
    os.makedirs(target, exist_ok=True)
    options = ("-q", "--template=", f"--object-format={hashes}")
    git(target, "init", *options, GIT_DEFAULT_REF_FORMAT="files")
    borrowed = {"objects/info/alternates": f"{git_folder}/objects", "packed-refs": tags}
    with suppress(FileNotFoundError), open(f"{git_folder}/shallow") as shallow:
        borrowed["shallow"] = shallow.read().strip()
    for name, text in borrowed.items():
        with open(f"{target}/.git/{name}", "wb") as file:
            file.write(os.fsencode(text + "\n" if text else ""))
    with open(f"{target}/.git/config", "a") as config:
        config.write(f"[core]\n\thooksPath = {os.devnull}\n")


@cache
def _hashes_and_tags(git_folder: str) -> tuple[str, str]:
    """Builds ask `git describe` for their version, so the tags come along."""
    hashes = git(git_folder, "rev-parse", "--show-object-format", **_IN_GIT_FOLDER)
    query = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    return hashes, git(git_folder, *query, **_IN_GIT_FOLDER)


def check_out(part: Part, target: str, only: Sequence[str] = ()) -> None:
    borrow(part.git_folder, target)
    for key, value in part.settings:
        git(target, "config", key, value)
    # Git's own attributes file, and the keys of filters that keep theirs beside it.
    for name in ("info", "git-crypt", "crypt"):
        if os.path.isdir(f"{part.git_folder}/{name}"):
            skipped = shutil.ignore_patterns("sparse-checkout", "refs", "grafts")
            shutil.copytree(f"{part.git_folder}/{name}", f"{target}/.git/{name}", ignore=skipped)
    wanted = git_paths(target, "ls-tree", "-r", "--name-only", part.commit, "--", *only)
    if not only:
        what = ["--detach", part.commit]
    elif present := git_paths(target, "ls-tree", "--name-only", part.commit, "--", *only):
        what = [part.commit, "--", *present]
    else:
        return
    ran = try_git(target, "checkout", "-q", "--no-recurse-submodules", *what)
    # Git exits with 0 even where a partial clone lacks a file's contents.
    lacking = [path for path in wanted if not os.path.lexists(f"{target}/{path}")]
    if ran.status or lacking:
        raise fault(
            "bad-revision",
            f"git cannot check out all of {part.commit[:12]}: {some(lacking, 3) or 'it failed'}",
            detail=(Output(ran.stderr),),
            help="in a partial clone, check that revision out once, or clone with no `--filter`",
        )


@contextmanager
def exported(folder: str, commit: str, names: Sequence[str]) -> Iterator[str]:
    """A temporary copy of some names in a folder, as they were at a commit."""
    top = repository_of(folder)
    inner = relpath(folder, top)
    with temporary_directory() as target:
        paths = [normpath(f"{inner}/{name}") for name in names]
        for part in _with_submodules(top, _part(top, ".", git_folder_of(top), commit), paths):
            inside = [relpath(path, part.path) for path in paths if _is_at_or_in(path, part.path)]
            is_whole = any(_is_at_or_in(part.path, path) for path in paths)
            check_out(part, normpath(f"{target}/{part.path}"), () if is_whole else inside)
        yield normpath(f"{target}/{inner}")
