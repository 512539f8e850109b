"""Which commits of a branch are fixes, and so need a proof."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conform.common import globs
from conform.common.files import is_inside
from conform.common.text import is_placeholder
from conform.model.layout import DATA_FOLDERS, SETTINGS_FILES
from conform.model.schema.files import Contract
from conform.subject.git.commands import git, git_paths
from conform.subject.git.patches import local_changes

_STARTS_WITH_FIX = re.compile(r"\Afix\b", re.IGNORECASE)
_FIX = re.compile(
    # A subject such as `Fixed`, `[parser] Fix`, `Issue #7: fixes`, `ABC-7 Fix`, `[FIX]` or `BUG:`.
    r"\A(?:\[[^\]\n]{1,40}\]:? *|(?:[^:\n\x22]|::){1,60}: +|(?:#|[A-Z]+-)\d+[ -]+){0,4}"
    r"[\[(]{0,2}(?:bug ?|hot)?fix(?:e[sd]|ing)?\b|\A\[?bug[]:]"
    # One such as `parser crash fixed (#7)`.
    r"|\A(?!revert\b)[^\n]* fixed\.?(?: \(#\d+\))?(?:\n|\Z)"
    # The trailers of Launchpad and of Linux.
    r"|\n(?:(?:closes|partial|fixes)-bug: *#?\d|fixes: [0-9a-f]{8,40}\b)"
    # The words by which GitHub and GitLab close an issue.
    r"|\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)):? +(?:issues? +)?"
    r"(?:[\w./-]*#\d|GH-\d|(?-i:[A-Z][A-Z0-9_]+-\d)|https?://\S+/(?:issues|work_items)/\d)",
    re.IGNORECASE,
)
_WAIVER = re.compile(r"^Conform-Waiver:[ \t]*(\S.*)", re.IGNORECASE | re.MULTILINE)


class Commit(NamedTuple):
    id: str
    parents: list[str]
    line: str
    """Its short hash and its subject."""
    message: str


class Fixes(NamedTuple):
    commits: list[Commit]
    waived: dict[str, str]
    """Those that a trailer excuses, with its reason."""
    elsewhere: list[str]
    """Those that touch none of the contract's `paths`."""


def commits_since(folder: str, base: str) -> list[Commit]:
    options = ("--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%h %s%n%B")
    commits = []
    for row in git_paths(folder, "log", *options, f"{base}..HEAD", "--"):
        ids, line, message = row.split("\n", 2)
        commits.append(Commit(ids.split()[0], ids.split()[1:], line, message))
    return commits


def fixes_among(commits: list[Commit], source: str, contract: Contract) -> Fixes:
    pattern = contract.fix or _FIX
    named = {each.id for each in commits if pattern.search(each.message)}
    fixes = Fixes([], {}, [])
    for commit in commits:
        # A merge's body holds its pull request's title. It speaks for the commits that it brings.
        title = commit.message.partition("\n\n")[2] if commit.parents[1:] else ""
        is_named = commit.id in named or pattern.search(title)
        if not is_named:
            continue
        if contract.paths and not _touches(source, commit, contract):
            fixes.elsewhere.append(commit.line)
            continue
        is_echo = commit.parents[1:] and not _STARTS_WITH_FIX.search(commit.message)
        if is_echo and not named.isdisjoint(_merged(source, commit)):
            continue
        if (waiver := _WAIVER.search(commit.message)) and not is_placeholder(waiver[1]):
            fixes.waived[commit.line] = waiver[1].strip()
        else:
            fixes.commits.append(commit)
    return fixes


def _merged(folder: str, merge: Commit) -> list[str]:
    return git(folder, "rev-list", *merge.parents[1:], f"^{merge.parents[0]}", "--").split()


def _touches(source: str, commit: Commit, contract: Contract) -> bool:
    return any(globs.matches_any(path, contract.paths) for path in _changed_paths(source, commit))


def _changed_paths(folder: str, commit: Commit) -> list[str]:
    sides = [commit.parents[0], commit.id] if commit.parents else ["--root", commit.id]
    options = ("-r", "--name-only", "--relative", "--no-commit-id")
    return git_paths(folder, "diff-tree", *options, *sides)


def idle_globs(source: str, contract: Contract) -> Iterator[str]:
    """The `paths` that match no tracked file, and so would excuse every fix."""
    tracked = git_paths(source, "ls-files") if contract.paths else []
    return (glob for glob in contract.paths if not any(globs.matches(p, glob) for p in tracked))


def is_only_change(top: str, root: str, commits: list[Commit], fixes: Fixes) -> bool:
    """Whether the one fix is all that has changed the subject since the base."""
    ours = [f"{root}/{name}" for name in (*DATA_FOLDERS, *SETTINGS_FILES, "mutants")]

    def has_others(paths: Iterable[str]) -> bool:
        return any(not any(is_inside(path, own) for own in ours) for path in paths)

    others = [commit for commit in commits if commit not in fixes.commits]
    changed = (f"{top}/{name}" for commit in others for name in _changed_paths(top, commit))
    return len(fixes.commits) == 1 and not (
        has_others(changed) or has_others(local_changes(top, root))
    )
