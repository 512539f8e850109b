"""Asking git about the corpus's own files, for the loader to report."""

import os
from collections.abc import Collection

from conform.corpus.discovery import suites
from conform.corpus.project import GitFiles
from conform.corpus.stores.store import Found
from conform.model.layout import ARCHIVE, CORPUS, DATA_FOLDERS, GROUP_FILE
from conform.subject.files import is_noise
from conform.subject.git.commands import top_of
from conform.subject.git.status import Focus, Status, status_of, tracked_litter
from conform.system.paths import realpath

_MOST_NAMED = 100
"""Git is asked about each of this many entries, and otherwise about the whole corpus."""


def focus_on(root: str, found: Collection[Found]) -> Focus | None:
    """The entries and the group files above them, if they are few."""
    if not 0 < len(found) <= _MOST_NAMED or suites(found) or not os.path.isdir(f"{root}/{CORPUS}"):
        return None
    paths = set[str]()
    for names in (each.entry.split("/") for each in found):
        paths.update(("/".join(names), "/".join(names) + ARCHIVE))
        paths.update("/".join([*names[:depth], GROUP_FILE]) for depth in range(len(names)))
    return Focus(realpath(f"{root}/{CORPUS}"), sorted(paths))


def git_files(root: str, found: Collection[Found], known: Status | None = None) -> GitFiles:
    """`known` is what git has said already of one working tree."""
    ignored, litter, focus = list[str](), list[str](), focus_on(root, found)
    statuses: dict[str | None, Status | None] = {known.top: known} if known else {}

    def ignored_in(folder: str) -> list[str]:
        if (top := top_of(folder)) not in statuses:
            statuses[top] = status_of(folder, [folder], focus)
        return status.ignored_in(folder) if (status := statuses[top]) else []

    for name in DATA_FOLDERS:
        folder = realpath(f"{root}/{name}")
        if os.path.isdir(folder) and top_of(folder):
            wanted = focus.names if focus and name == CORPUS else ()
            ignored += (f"{name}/{path}" for path in ignored_in(folder) if not is_noise(path))
            litter += (f"{name}/{path}" for path in tracked_litter(folder, wanted))
    for suite in (each for each in suites(found) if not each.is_in_corpus):
        ignored += map(suite.shown, ignored_in(suite.top))
    return GitFiles(sorted(ignored), sorted(litter))
