"""Questions to git. None of them writes to the user's repository."""

import os

from conform.common.text import quoted
from conform.findings import fault
from conform.subject.commands import Ran, run_command

# A git hook sets these, and they would point every command at the user's own index.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def try_git(folder: str, *arguments: str, ceiling: str = "") -> Ran:
    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
    if ceiling:
        env["GIT_CEILING_DIRECTORIES"] = ceiling
    return run_command(["git", *arguments], folder, env)


def git(folder: str, *arguments: str) -> str:
    ran = try_git(folder, *arguments)
    if ran.status:
        raise fault("bad-revision", f"`git {arguments[0]}` failed", detail=quoted(ran.stderr))
    return os.fsdecode(ran.stdout).removesuffix("\n")


def git_paths(folder: str, *arguments: str) -> list[str]:
    return git(folder, arguments[0], "-z", *arguments[1:]).split("\0")[:-1]


def top_of(folder: str) -> str | None:
    """The working tree that a folder is in, found without starting git."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == "/":
            return None
        folder = os.path.dirname(folder)
    return folder


def state_of(folder: str) -> tuple[str, bool]:
    """The commit, empty if there is none, and whether anything differs from it."""
    if top_of(folder) is None:
        return "", False
    status = try_git(folder, "status", "--porcelain=v2", "--branch", "--no-ahead-behind").stdout
    lines = os.fsdecode(status).splitlines()
    commit = next((line.split()[2] for line in lines if line.startswith("# branch.oid ")), "")
    return commit.replace("(initial)", ""), any(not line.startswith("#") for line in lines)
