"""Whether the checkout has every file of the selected entries."""

import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from conform.common import globs
from conform.common.files import is_inside
from conform.corpus.discovery import suites
from conform.corpus.loading import as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine.git_files import focus_on
from conform.engine.request import Selection
from conform.model.findings import fault
from conform.model.layout import ARCHIVE, CORPUS, FIXTURES, GROUP_FILE, id_at
from conform.subject.git.absent import absent_files
from conform.subject.git.commands import top_of
from conform.system.paths import realpath, relpath

if TYPE_CHECKING:
    from conform.corpus.cases.suite import Suite


def require_whole(project: Project, found: Collection[Found], wanted: Selection) -> None:
    corpus, fixtures = (realpath(f"{project.root}/{name}") for name in (CORPUS, FIXTURES))
    in_place = suites(found) if wanted.selectors else project.suites_met
    folders = {project.root, corpus, fixtures, *(suite.top for suite in in_place)}
    # Git is asked once about all that lies beside conform.toml.
    beside = {
        f for f in folders if is_inside(f, project.root) and top_of(f) == top_of(project.root)
    }
    focus = focus_on(project.root, found)
    only = [fixtures, *(f"{focus.folder}/{name}" for name in focus.names)] if focus else []
    asked = sorted(folders - beside | {project.root})
    absent = {pair for folder in asked for pair in absent_files(folder, only)}
    for path, why in sorted(absent):
        is_needed = (
            _is_in_corpus(relpath(path, corpus), found, wanted)
            or (is_inside(path, fixtures) and _is_used(relpath(path, fixtures), project, found))
            or any(_is_in_suite(path, suite, found, wanted) for suite in in_place)
        )
        if is_needed:
            shown = relpath(path, project.root)
            raise fault("incomplete-checkout", f"{shown} {why}", shown)


def _is_in_corpus(name: str, found: Collection[Found], wanted: Selection) -> bool:
    if name.startswith(".."):
        return False
    owner = name.removesuffix(ARCHIVE).removesuffix(GROUP_FILE).rstrip("/")
    if owner in ("", ".") or _may_select(owner, wanted):
        return True
    return any(is_inside(owner, each.entry) or is_inside(each.entry, owner) for each in found)


def _may_select(name: str, wanted: Selection) -> bool:
    """Whether an entry with this id, or one below it, would have been selected."""
    for selector in wanted.selectors:
        glob = selector.rstrip("/").rpartition(f"{CORPUS}/")[2]
        if glob in (".", CORPUS) or globs.matches(name, glob) or globs.may_be_inside(name, glob):
            return True
    return not wanted.selectors


def _is_used(name: str, project: Project, found: Collection[Found]) -> bool:
    entries = filter(None, (as_far_as_read(load(project, each)) for each in found))
    return any(name.partition("/")[0] in (".", *entry.fixtures) for entry in entries)


def _is_in_suite(path: str, suite: "Suite", found: Collection[Found], wanted: Selection) -> bool:
    if not is_inside(path, suite.top):
        return is_inside(suite.top, path)
    name = relpath(path, suite.top)
    is_case = name == "." or any(map(suite.would_take, _with_folders(name)))
    may_hold_cases = any(globs.may_be_inside(name, glob) for glob in suite.spec.match)
    # Of the absent paths, only a submodule is a folder.
    is_case = is_case or (may_hold_cases and os.path.isdir(path))
    if is_case and _may_select(id_at(f"{suite.group}/{name}"), wanted):
        return True
    from conform.corpus.stores.case import CaseStore

    cases = (each for each in found if isinstance(each, CaseStore) and each.suite is suite)
    return any(suite.is_file_of(case.name, name) for case in cases)


def _with_folders(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition("/")[0]
