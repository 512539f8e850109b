"""One command from start to exit status. Whatever ends it, every report tells the same story."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

import click
from msgspec.structs import replace

from conform.cli.outputs import Outputs
from conform.common.environment import in_ci
from conform.common.files import digest
from conform.common.signals import Interrupted
from conform.common.text import suggestion
from conform.corpus.entry import load_entry
from conform.corpus.project import Project, find_root
from conform.corpus.selection import in_shard, narrow, select
from conform.findings import Finding, fault, from_exception
from conform.history import History
from conform.job import Options, default_jobs
from conform.model import Site, Subjects
from conform.prepare import Preparer, needed_subjects
from conform.report import text
from conform.report.console import on_github, open_console
from conform.results import new_report
from conform.variants.plan import Choice, plan


class Session:
    def __init__(self, context: click.Context) -> None:
        self.params = context.params
        self.start: str | None = context.find_root().params["start"]
        self.report = new_report(context.info_name or "")
        self._usage_help = f"see `{context.command_path} --help`"
        self.outputs = Outputs(self.params)
        stream = sys.stderr if "-" in self.outputs.paths.values() else sys.stdout
        self.console = open_console(stream, quiet=self.params.get("quiet", False))
        self.summary: Callable[[], str | None] = lambda: text.summary(self.report)
        """The last line, unless the command ends early."""

    @cached_property
    def project(self) -> Project:
        root, repeated = find_root(self.start or "."), []
        if command := self.params.get("subject_command"):
            repeated += ["--subject-command", shlex.join(command)]
        if network := self.params.get("network"):
            repeated += ["--network", network]
        before = ("-C", self.start) if self.start else ()
        self.console.context = text.Context(os.path.relpath(root), before, tuple(repeated))
        project = Project(root)
        if network:
            sandbox = replace(project.config.sandbox, network=network)
            project.config = replace(project.config, sandbox=sandbox)
        return project

    @cached_property
    def history(self) -> History:
        return History(self.project.root)

    def select(self) -> list[Site]:
        params = self.params
        sites = select(self.project, params.get("selectors", ()), self.start or ".")
        sites = narrow(self.project, sites, params.get("classes", ()), params.get("guards", ()))
        if params.get("failed") and not self.history.past:
            self.note("no earlier run is on record, so --failed selects everything")
        elif params.get("failed"):
            sites = list(filter(self.history.failed, sites))
            if not sites:
                raise fault(
                    "no-match", "none of these entries failed last time", help="drop --failed"
                )
        if params.get("variant"):
            sites = self._with_variant(sites)
        if shard := params.get("shard"):
            self.report.shard = "{}/{}".format(*shard)
            self.report.selection = digest(sorted(site.id for site in sites))
            sites = in_shard(sites, *shard)
        self.report.selected = len(sites)
        return sites

    def _with_variant(self, sites: list[Site]) -> list[Site]:
        choice = self.options.variants
        entries = {site: load_entry(self.project, site) for site in sites}
        having = {site for site, entry in entries.items() if plan(entry, choice)}
        if not having:
            names = {each.name for entry in entries.values() for each in entry.variants}
            lack = f"a variant `{choice.name}`"
            lack += (
                f" with seed {choice.seed}"
                if choice.name in names
                else suggestion(choice.name or "", names)
            )
            advice = "`conform list --json -` shows each entry's variants"
            raise fault("no-match", f"no selected entry has {lack}", help=advice)
        return [site for site, entry in entries.items() if entry.faults or site in having]

    def subjects_for(self, sites: list[Site]) -> Subjects:
        params, project = self.params, self.project
        preparer = Preparer(project, self.console.busy, should_build=not params["no_build"])
        names = () if params.get("no_variants") else needed_subjects(project, sites)
        try:
            subjects = preparer.subjects(names, params.get("subject_command"))
        finally:
            self.report.subject = preparer.identity
        self.console.say(f"subject: {text.subject_line(subjects.main.identity)}")
        return subjects

    @property
    def options(self) -> Options:
        params = self.params
        return Options(
            jobs=params["jobs"] or default_jobs(),
            keep=params.get("keep", False),
            may_stop_early=params.get("fail_fast", False),
            skips_fail=in_ci() and not params.get("allow_skips"),
            variants=Choice(
                enabled=not params.get("no_variants"),
                name=params.get("variant"),
                seed=params.get("seed"),
                seeds=params.get("seeds") or 0,
            ),
        )

    def note(self, message: str) -> None:
        self.report.notes.append(message)
        self.console.say(f"note: {message}")

    def add(self, *findings: Finding) -> None:
        self.report.findings += findings
        self.console.findings(findings)

    def conduct(self, body: Callable[["Session"], None]) -> int:
        report, started, signalled = self.report, time.monotonic(), 0
        fatal: tuple[Finding, ...] = ()
        try:
            self.outputs.clear(self.params.get("reports") or ())
            body(self)
        except Interrupted as interrupt:
            signalled = interrupt.number
            fatal = (Finding("interrupted", f"ended by {signal.Signals(signalled).name}"),)
        except click.ClickException as error:
            fatal = (Finding("bad-usage", error.format_message(), help=self._usage_help),)
        except Exception as error:
            fatal = from_exception(error)
        report.seconds = report.seconds or round(time.monotonic() - started, 3)
        report.error = next(iter(fatal), report.error)
        shown = len(report.findings)
        report.findings += fatal
        report.settle()
        if signalled:
            report.exit = 128 + signalled
        self.outputs.write(report, self.console.context)
        errors = open_console(sys.stderr) if report.findings[shown:] else self.console
        errors.context = self.console.context
        errors.findings(report.findings[shown:])
        if on_github() and report.command not in ("list", "init", "new"):
            from conform.report import github

            github.publish(report, self.console)
        last = (text.summary(report) if report.entries else None) if fatal else self.summary()
        if last:
            self.console.say(last)
        return report.exit


def in_session(body: Callable[[Session], None]) -> Callable[..., int]:
    @wraps(body)
    def command(**_: Any) -> int:
        return Session(click.get_current_context()).conduct(body)

    return command
