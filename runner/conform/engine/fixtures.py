"""Prepared fixtures. The first worker that needs one makes it, and the others wait.

One is made only if a selected entry needs it, once a run on each machine, and once for each
subject. Entries get its files with their times. Of `[defaults]` its steps take only `env`, `unset`
and `timeout`, and they cannot have `when`, `tree` or `subject`.
"""

import os
import pickle
import shutil

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.files import digest
from conform.corpus.package import scan_scratch
from conform.corpus.project import Project
from conform.corpus.steps import scaled
from conform.engine.steps import run_steps
from conform.execute.sandbox import SandboxSettings
from conform.model.entry import Entry, Places, Provenance
from conform.model.findings import Fault, Finding, fault
from conform.model.forms import with_checks
from conform.model.layout import CONFIG
from conform.model.plan import Plan
from conform.model.tree import Tree
from conform.system.files import remove_tree, write_atomically
from conform.system.locks import locked_folder


class PreparedFixtures:
    """They lie in a folder that lasts as long as the command, or as a pytest session."""

    def __init__(self, project: Project, folder: str) -> None:
        self._project, self._folder = project, folder
        self._trees: dict[str, Tree] = {}

    def completed(self, plan: Plan, settings: SandboxSettings) -> Plan:
        """The plan with each prepared fixture as the plan's own subject leaves it."""
        if not (fixtures := dict(plan.entry.fixtures)):
            return plan
        for name in fixtures.keys() & self._project.fixture_steps.keys():
            subject = plan.subject
            key = digest(
                name,
                subject.argv(""),
                subject.env(""),
                subject.source,
                sorted(fixtures[name].contents().items()),
            )[:16]
            if key not in self._trees:
                self._trees[key] = self._made(name, f"{self._folder}/{key}", plan, settings)
            fixtures[name] = self._trees[key]
        return replace(plan, entry=replace(plan.entry, fixtures=fixtures))

    def _made(self, name: str, place: str, plan: Plan, settings: SandboxSettings) -> Tree:
        os.makedirs(place, exist_ok=True)
        with locked_folder(place):
            if not os.path.exists(f"{place}/findings"):
                findings = self._make(name, f"{place}/files", plan, settings)
                write_atomically(
                    f"{place}/findings", pickle.dumps(findings), f"{place}/new", durable=False
                )
        if findings := pickle.loads(Content.of_file(f"{place}/findings").read()):
            raise Fault(*findings)
        try:
            tree = scan_scratch(place, "files")
        except Fault as error:
            message = f"[fixture.{name}] cannot be copied: {error.findings[0].message}"
            raise fault("fixture-failed", message, CONFIG) from None
        times = {
            each: os.stat(f"{place}/files/{each}").st_mtime_ns
            for each in (*tree.files, *tree.folders)
        }
        return replace(tree, times=times)

    def _make(self, name: str, target: str, plan: Plan, settings: SandboxSettings) -> list[Finding]:
        project = self._project
        steps = tuple(scaled(each, project.timeout_scale) for each in project.fixture_steps[name])
        places = Places(lambda _: CONFIG)
        entry = Entry(name, CONFIG, plan.entry.fixtures[name], Provenance(), places, steps)
        own = Plan(with_checks(entry, project.forms), plan.subjects, stand_in=plan.subject)
        execution = run_steps(own, replace(settings, keep=True, attachment=None))
        (copy,) = execution.kept
        try:
            remove_tree(target)
            shutil.move(copy.folder, target)
        finally:
            remove_tree(os.path.dirname(copy.folder))
        return [
            Finding(
                "fixture-failed",
                f"[fixture.{name}], step {each.step}: {each.message}",
                CONFIG,
                detail=each.detail,
            )
            for each in execution.findings()
            if each.code != "subject-unused"
        ]
