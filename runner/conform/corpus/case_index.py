"""Cases in place by their ids and paths, so that naming many does not list them all for each."""

import posixpath
from functools import cached_property

from conform.common.files import upward
from conform.corpus.discovery import discover, group_with_cases
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.system.paths import normpath


class CaseIndex:
    """It holds for one selection, since files may come and go between two."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_id: dict[str, dict[str, list[Found]]] = {}

    def at_id(self, below: str) -> list[Found]:
        """All that is at an id, or below it."""
        if not below or (group := group_with_cases(self._project, below)) is None:
            return list(discover(self._project, below))
        if group not in self._by_id:
            index = self._by_id[group] = {}
            for found in discover(self._project, group):
                for name in upward(found.id):
                    index.setdefault(name, []).append(found)
        return list(self._by_id[group].get(below, ()))

    def at_path(self, path: str) -> list[Found]:
        """The cases that lie at or below a real path, that hold it, or whose golden it is."""
        inside, own = self._by_path
        holding = (case for above in upward(posixpath.dirname(path)) for case in own.get(above, ()))
        return list({case.id: case for case in (*inside.get(path, ()), *holding)}.values())

    @cached_property
    def _by_path(self) -> tuple[dict[str, list[Found]], dict[str, list[Found]]]:
        """The cases that each path selects, and those whose own path it is."""
        from conform.corpus.stores.case import CaseStore

        inside, own = dict[str, list[Found]](), dict[str, list[Found]]()
        for case in discover(self._project):
            if isinstance(case, CaseStore):
                suite = case.suite
                own.setdefault(path := f"{suite.top}/{case.name}", []).append(case)
                goldens = suite.golden_paths(suite.case_of(case.name)).values()
                for name in (*upward(path), *(normpath(f"{suite.top}/{g}") for g in goldens)):
                    inside.setdefault(name, []).append(case)
        return inside, own
