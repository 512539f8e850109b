"""Reading the history of a repository."""

from conform.subject.git.commands import git, try_git
from conform.subject.git.revisions import missing_history


def parents_of(top: str, commit: str) -> list[str]:
    return git(top, "rev-parse", f"{commit}^@").split()


def parent_of(top: str, commit: str) -> str:
    """For a merge, the branch that it was merged into."""
    if not (parents := parents_of(top, commit)):
        raise missing_history(top, f"a parent of {commit[:12]}")
    return parents[0]


def subject_of(top: str, commit: str) -> str:
    options = ("-1", "--no-show-signature", "--encoding=UTF-8", "--format=%s")
    return git(top, "log", *options, commit, "--")


def distance(top: str, one: str, other: str) -> int:
    """How many commits only one of the two has."""
    return int(git(top, "rev-list", "--count", f"{one}...{other}", "--"))


def line_between(top: str, old: str, new: str) -> list[str]:
    """Commits from `old` to `new`, each a parent of the next, and the first if it can be."""
    rows = git(top, "rev-list", "--ancestry-path", "--parents", f"{old}..{new}", "--").splitlines()
    parents = {commit: rest for commit, *rest in map(str.split, rows)}
    if new != old and new not in parents:
        raise missing_history(top, f"a line of commits from {old[:12]} to {new[:12]}")
    line = [new]
    while line[-1] != old:
        line.append(next(each for each in parents[line[-1]] if each in parents or each == old))
    return line[::-1]


def merge_base(top: str, one: str, other: str) -> str:
    """Empty if they have none."""
    return try_git(top, "merge-base", one, other).stdout.decode().strip()
