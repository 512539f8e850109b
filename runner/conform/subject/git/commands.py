"""Questions to git. None of them writes to the user's repository."""

import os

from conform.common.files import upward
from conform.model.findings import Output, fault
from conform.subject.environment import user_environment
from conform.system.commands import Completed, run_command

# Without these, git would refresh the user's index, and fetch into a partial clone.
_READ_ONLY_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "none"}
WITH_MAGIC = {"GIT_LITERAL_PATHSPECS": "0"}
"""For a command whose paths are patterns."""
_READ_ONLY_OPTIONS = ("-c", "diff.autoRefreshIndex=false")


def try_git(folder: str, *arguments: str, **variables: str) -> Completed:
    env = user_environment() | _READ_ONLY_VARIABLES | {"GIT_LITERAL_PATHSPECS": "1"} | variables
    return run_command(["git", *_READ_ONLY_OPTIONS, *arguments], folder, env)


def git(folder: str, *arguments: str, **variables: str) -> str:
    """What a git command prints. It must succeed."""
    ran = try_git(folder, *arguments, **variables)
    if ran.status:
        raise fault("bad-revision", f"`git {arguments[0]}` failed", detail=(Output(ran.stderr),))
    return os.fsdecode(ran.stdout).removesuffix("\n")


def git_paths(folder: str, command: str, *arguments: str, **variables: str) -> list[str]:
    return git(folder, command, "-z", *arguments, **variables).split("\0")[:-1]


def try_git_paths(folder: str, command: str, *arguments: str, **variables: str) -> list[str]:
    """The list is empty if git fails."""
    ran = try_git(folder, command, "-z", *arguments, **variables)
    return os.fsdecode(ran.stdout).split("\0")[:-1]


def is_ignored(folder: str) -> bool:
    # This command alone refuses to run with literal paths.
    return not try_git(folder, "check-ignore", "-q", ".", **WITH_MAGIC).status


def top_of(folder: str) -> str | None:
    """The working tree that a folder is in, found without starting git."""
    return next((each for each in upward(folder) if os.path.lexists(f"{each}/.git")), None)
