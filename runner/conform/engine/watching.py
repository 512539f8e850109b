"""Which changes to files call for another run. What a run itself writes does not.

A save during a run abandons it. Files that git ignores and editors' backups start no run. A file
that first appears during a run, or changes in two builds in a row, is taken for a product until it
is saved between runs.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from conform.common.environment import placeholders
from conform.common.files import is_inside, upward, walk
from conform.corpus.project import Project
from conform.model.findings import Fault
from conform.model.forms import Forms
from conform.model.layout import CORPUS, DATA_FOLDERS, GROUP_FILE, SETTINGS_FILES, corpus_path
from conform.subject.build import source_of
from conform.subject.files import is_noise, named_paths, source_files
from conform.subject.git.status import ignored_among, is_tracked
from conform.system.files import changed_at, is_own_output
from conform.system.paths import realpath

Phase = Literal["building", "running", "idle"]
_EDITOR_LITTER = re.compile(r"\.#.*|#.*#|.*(?:~|\.sw[a-x]|\.tmp|___jb_\w+___)|4913|\.blessing")
_ROUNDS_TO_LEARN = {"building": 2, "running": 3}
"""A file that changes in this many rounds in a row is taken for the round's own work."""


class Watched:
    """The folders of a project, and what has been learnt about the files in them."""

    def __init__(self, root: str, forms: Forms) -> None:
        self._forms = forms
        self._root = root
        self.folders, self.builds = [root], False
        self._ours: list[str] = []
        self._named: set[str] = set()
        self._sources: set[str] = set()
        self._products: set[str] = set()
        self._gone: set[str] = set()
        self._streaks = Counter[str]()
        self._in_this_round: set[str] = set()
        self.read_settings()
        self._present = {path for each in self.folders for path in source_files(each)}

    def read_settings(self) -> None:
        """While conform.toml is broken, the folders stay those that it last gave."""
        root = self._root
        self._ours += (f"{root}/{name}" for name in (*DATA_FOLDERS, *SETTINGS_FILES))
        with suppress(Fault, OSError):
            project = Project(root, self._forms)
            specs = [project.config.subject, *project.config.subjects.values()]
            groups = (
                os.path.dirname(name)
                for name, _ in walk(f"{root}/{CORPUS}")
                if name.endswith(GROUP_FILE)
            )
            tops = [suite.top for each in groups if (suite := project.suite(corpus_path(each)))]
            sources = {source_of(spec, root): spec for spec in specs}
            linked = map(realpath, self._ours)
            found = set(filter(os.path.isdir, (root, *sources, *tops, *linked)))
            self.folders = sorted(f for f in found if found.isdisjoint(list(upward(f))[1:]))
            self.builds = any(spec.build for spec in specs)
            self._named = {
                path
                for spec in specs
                for path in named_paths(
                    (*spec.command, *spec.env.values()), placeholders(source_of(spec, root), root)
                )
            }

    def changed_since(self, seconds: float) -> set[str]:
        """The files that have been written since a time, or have gone."""
        present = {path for folder in self.folders for path in source_files(folder)} | self._named
        changed = {path for path in self._present - self._gone if not os.path.lexists(path)}
        for path in present:
            with suppress(OSError):
                if changed_at(os.lstat(path)) / 1e9 >= seconds:
                    changed.add(path)
        return changed

    def start_round(self) -> None:
        self._streaks = Counter({path: self._streaks[path] + 1 for path in self._in_this_round})
        self._in_this_round = set()

    def edits(self, changes: Iterable[tuple[str, Phase]]) -> list[str]:
        """Of the paths that have changed, each in some phase, those that the user has."""
        phases = {path: phase for path, phase in changes if not self._is_noise(path)}
        ignored = self._ignored([path for path in phases if not self._is_ours(path)])
        return sorted(
            p for p, phase in phases.items() if p not in ignored and self._is_edit(p, phase)
        )

    def _is_ours(self, path: str) -> bool:
        return any(is_inside(path, each) for each in self._ours)

    def _is_noise(self, path: str) -> bool:
        if not (os.path.lexists(path) or path in self._present or self._is_ours(path)):
            return True
        is_litter = is_noise(path) or _EDITOR_LITTER.fullmatch(os.path.basename(path))
        return (
            bool(is_litter)
            or is_own_output(path)
            or (os.path.isdir(path) and not self._is_ours(path))
        )

    def _ignored(self, paths: list[str]) -> set[str]:
        """What git ignores. A program that is built by other means counts all the same."""
        found = {path for folder in self.folders for path in ignored_among(folder, paths)}
        return found if self.builds else found - self._named

    def _is_edit(self, path: str, phase: Phase) -> bool:
        is_new = path not in self._present
        self._present.add(path)
        if os.path.lexists(path):
            self._gone.discard(path)
        else:
            self._gone.add(path)
        if phase == "idle" or self._is_ours(path):
            self._sources.add(path)
        if path in self._sources:
            return True
        self._in_this_round.add(path)
        is_made = phase == "building" and path in self._named and not is_tracked(path)
        keeps_changing = self._streaks[path] + 1 >= _ROUNDS_TO_LEARN[phase]
        if is_new or is_made or (keeps_changing and not (phase == "running" and is_tracked(path))):
            self._products.add(path)
        return path not in self._products
