"""Which changed files are the subject's, and not the corpus's or conform's own."""

from collections.abc import Iterable

from conform.common.files import is_inside, upward
from conform.corpus.discovery import discover, suites
from conform.corpus.project import Project
from conform.model.findings import fault
from conform.model.layout import DATA_FOLDERS, SETTINGS_FILES, STATE
from conform.prove.checkouts import own_source
from conform.subject.git.commands import git_paths
from conform.subject.git.history import parents_of
from conform.subject.git.revisions import repository_of
from conform.subject.git.status import status_of

_OWN_NAMES = (*DATA_FOLDERS, *SETTINGS_FILES, STATE, "mutants", ".schemas")
_MOST_COMMITS = 10
_FOR_GIT_AND_CI = frozenset((".gitignore", ".gitattributes", ".github", ".gitlab-ci.yml"))


def in_subject(project: Project, paths: Iterable[str]) -> list[str]:
    """Those of these absolute paths that lie in the source, and are no part of the corpus."""
    source = own_source(project)
    ours = {f"{project.root}/{name}" for name in _OWN_NAMES}
    for suite in suites(discover(project)):
        ours.update(suite.own_paths())
        ours.update(
            f"{suite.top}/{path}" for case in suite.cases for path in suite.included_by(case)
        )
    return [
        path
        for path in paths
        if is_inside(path, source)
        if ours.isdisjoint(upward(path))
        if _FOR_GIT_AND_CI.isdisjoint(path.removeprefix(source).split("/"))
    ]


def uncommitted_changes(project: Project) -> list[str]:
    """An untracked file is none, since a bug's input and a build's products lie about too."""
    status = status_of(repository_of(own_source(project)))
    if status is None or status.error:
        raise fault("bad-revision", f"git failed: {status.error if status else project.root}")
    return in_subject(project, status.edited)


def last_change(project: Project, commit: str) -> str:
    """The newest of a commit and its last few first parents that changes the subject."""
    top = repository_of(own_source(project))
    for _ in range(_MOST_COMMITS):
        if not (parents := parents_of(top, commit)):
            break
        names = git_paths(top, "diff-tree", "-r", "--name-only", parents[0], commit)
        if in_subject(project, (f"{top}/{name}" for name in names)):
            break
        commit = parents[0]
    return commit
