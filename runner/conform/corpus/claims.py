"""Which paths belong to a corpus, wherever its suites lie, so that no report goes there."""

import os
from collections.abc import Iterator
from contextlib import suppress

from conform.common.files import is_inside, upward
from conform.corpus.cases.finding import claimed_by
from conform.corpus.cases.suite import Suite
from conform.corpus.project import Project, find_root
from conform.model.findings import Fault, Finding
from conform.model.forms import Forms
from conform.model.layout import CONFIG, CORPUS, DATA_FOLDERS, GOLDEN, GROUP_FILE, SETTINGS_FILES
from conform.system.paths import realpath, relpath, scandir

_OWN = (*SETTINGS_FILES, *DATA_FOLDERS)


def is_in_a_corpus(path: str) -> bool:
    parts = map(os.path.split, upward(path))
    return any(name in _OWN and os.path.exists(f"{folder}/{CONFIG}") for folder, name in parts)


def why_claimed(path: str, start: str, forms: Forms, *, is_named_as_report: bool) -> str:
    """Why no report may go to a real path. Empty if one may.

    The corpora are those that a command would find from `start`, and from the path's own folder.
    """
    if is_in_a_corpus(path):
        return "it would become part of the corpus"
    roots = set()
    for folder in (start, os.path.dirname(path)):
        with suppress(Fault):
            roots.add(find_root(folder))
    is_precious = not is_named_as_report and os.path.isfile(path) and os.path.getsize(path) > 0
    for root in roots:
        if any(is_inside(path, realpath(f"{root}/{name}")) for name in _OWN):
            return "it would become part of the corpus"
        try:
            for suite in _suites(Project(root, forms)):
                if _has(suite, path, counts_input=is_precious):
                    return f"it would be a case, a golden or an input of {suite.settings_path}"
        except (Fault, OSError):
            if is_precious:
                return "the corpus cannot be read, so this may be a case or a golden"
    return ""


def _suites(project: Project) -> Iterator[Suite]:
    """Every suite, at less cost than finding every entry. An unreadable group is a Fault, last."""
    groups, faults = [CORPUS], list[Finding]()
    while groups:
        group = groups.pop()
        folder = f"{project.root}/{group}"
        if os.access(f"{folder}/{GROUP_FILE}", os.F_OK):
            if suite := project.suite(group):
                yield suite
            faults += project.settings(group).faults
        elif os.access(f"{folder}/{GOLDEN}", os.F_OK):
            continue
        with suppress(OSError):
            inner = (item.name for item in scandir(folder) if item.is_dir(follow_symlinks=False))
            groups += [f"{group}/{name}" for name in inner if not name.startswith(".")]
    if faults:
        raise Fault(*faults)


def _has(suite: Suite, path: str, *, counts_input: bool) -> bool:
    """`with` may take a whole folder, and so an earlier report, which is no input worth keeping."""
    if not is_inside(path, suite.top):
        return False
    if suite.would_take(relpath(path, suite.top)) and not suite.takes_folders:
        return True
    own = claimed_by(suite) if counts_input else suite.own_paths()
    return not set(map(realpath, own)).isdisjoint(upward(path))
