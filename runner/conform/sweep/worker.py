"""In a worker process: sweeping one share of a project's files."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conform.common.content import TooLarge
from conform.corpus.project import Project
from conform.corpus.sweeps import takes_files, takes_one_file
from conform.engine.pool import Workplace
from conform.model.findings import Finding, from_exception
from conform.sweep.batches import Batch, Sides
from conform.sweep.hits import Swept, Tally
from conform.sweep.projects import Target, tree_of
from conform.sweep.workspace import Workspace
from conform.system.programs import MOST_ARGUMENTS

_IN_A_SHARE = 50
"""Where each file has a start of its own, a worker takes so many at a time."""


class Share(NamedTuple):
    target: Target
    files: Sequence[str]


def shares_of(project: Project, target: Target, files: Sequence[str]) -> Iterator[Share]:
    """They depend on the files alone, so that every machine makes the same batches."""
    steps = project.sweep_steps[target.sweep.name]
    start = size = 0
    for index, name in enumerate(files):
        # An argument also takes a pointer, an end and perhaps `./`.
        size += len(os.fsencode(name)) + 12
        if takes_one_file(steps):
            is_full = index - start >= _IN_A_SHARE
        else:
            is_full = size > MOST_ARGUMENTS and takes_files(steps)
        if is_full:
            yield Share(target, files[start:index])
            start, size = index, len(os.fsencode(name)) + 12
    if files:
        yield Share(target, files[start:])


class Sweeper:
    """Workers inherit it. Each keeps its copy of a project for the next share of that."""

    def __init__(self, project: Project, sides: Sides) -> None:
        self._project, self._sides = project, sides
        self._latest: tuple[str, Workspace] | None = None

    def sweep(self, share: Share, place: Workplace) -> Swept:
        """Never raises. What was found before an error is kept."""
        tally = None
        try:
            workspace = self._workspace(share.target, place)
            is_each_alone = takes_one_file(self._project.sweep_steps[share.target.sweep.name])
            tally = Tally(share.target, workspace.tree)
            self._sweep(share, workspace, place, tally, is_quick=is_each_alone)
            if is_each_alone and workspace.was_touched_elsewhere():
                tally = Tally(share.target, workspace.tree)
                self._sweep(share, workspace, place, tally, is_quick=False)
            workspace.forget_written()
            return tally.result()
        except Exception as error:
            self._discard()
            findings = from_exception(error)
            if isinstance(error, TooLarge):
                findings = (Finding("not-swept", f"too large to compare: {error}"),)
            return tally.result(findings) if tally else Swept(findings=findings)

    def _sweep(
        self, share: Share, workspace: Workspace, place: Workplace, tally: Tally, *, is_quick: bool
    ) -> None:
        """If `is_quick`, the whole copy is not looked through after each start."""
        name = str(share.target.sweep.name)
        batch = Batch(self._project, name, self._sides, workspace, place.settings, tally)
        if not takes_one_file(self._project.sweep_steps[name]):
            workspace.near = None
            batch.sweep(share.files)
            return
        for file in share.files:
            workspace.near = file if is_quick else None
            batch.sweep([file])
            place.settings.spool.clear()

    def _workspace(self, target: Target, place: Workplace) -> Workspace:
        if self._latest is None or self._latest[0] != target.folder:
            self._discard()
            tree, _ = tree_of(target.folder)
            self._latest = target.folder, Workspace(tree, place.settings.run_folder)
        return self._latest[1]

    def _discard(self) -> None:
        if self._latest:
            self._latest[1].remove()
        self._latest = None
