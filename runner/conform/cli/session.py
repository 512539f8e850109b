"""One command from start to exit status. Whatever ends it, every report tells the same story."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Callable
from functools import cached_property, wraps
from importlib import import_module
from typing import Any

import click
from msgspec.structs import replace

from conform.common.signals import Interrupted
from conform.corpus.project import Project, find_project
from conform.corpus.selection import in_shard, narrow, select
from conform.findings import Finding, exit_status, fault, from_exception
from conform.history import History
from conform.model import Site
from conform.report import text
from conform.report.console import on_github, open_console
from conform.results import new_report

RENDERERS = {"json": "json_report", "junit": "junit", "html": "html", "markdown": "markdown"}


class Session:
    def __init__(self, context: click.Context) -> None:
        self.params = context.params
        self.start: str | None = context.find_root().params["start"]
        self.report = new_report(context.info_name or "")
        self.outputs = {kind: self.params[kind] for kind in RENDERERS if self.params.get(kind)}
        stream = sys.stderr if "-" in self.outputs.values() else sys.stdout
        self.console = open_console(stream, quiet=self.params.get("quiet", False))
        self.summary: Callable[[], str | None] = lambda: text.summary(self.report)
        """The last line, unless the command ends early."""

    @cached_property
    def project(self) -> Project:
        project = find_project(self.start or ".")
        repeated = []
        if command := self.params.get("subject_command"):
            repeated += ["--subject-command", shlex.join(command)]
        if network := self.params.get("network"):
            sandbox = replace(project.config.sandbox, network=network)
            project.config = replace(project.config, sandbox=sandbox)
            repeated += ["--network", network]
        self.console.context = text.Context(
            os.path.relpath(project.root),
            ("-C", self.start) if self.start else (),
            tuple(repeated),
        )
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
            from conform.common.files import digest

            self.report.shard = "{}/{}".format(*shard)
            self.report.selection = digest(sorted(site.id for site in sites))
            sites = in_shard(sites, *shard)
        self.report.selected = len(sites)
        return sites

    def _with_variant(self, sites: list[Site]) -> list[Site]:
        from conform.corpus.entry import load_entry
        from conform.variants.plan import Choice, plan

        choice = Choice(name=self.params["variant"], seed=self.params["seed"])
        loaded = ((site, load_entry(self.project, site)) for site in sites)
        sites = [site for site, entry in loaded if entry.faults or plan(entry, choice)]
        if not sites:
            seed = "" if choice.seed is None else f" with seed {choice.seed}"
            raise fault("no-match", f"no selected entry has a variant `{choice.name}`{seed}")
        return sites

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
            self._clear_outputs()
            body(self)
        except Interrupted as interrupt:
            signalled = interrupt.number
            fatal = (Finding("interrupted", f"ended by {signal.Signals(signalled).name}"),)
        except click.ClickException as error:
            fatal = (Finding("bad-usage", error.format_message()),)
        except Exception as error:
            fatal = from_exception(error)
        report.seconds = report.seconds or round(time.monotonic() - started, 3)
        report.error = next(iter(fatal), report.error)
        shown = len(report.findings)
        report.findings += fatal
        report.settle()
        if signalled:
            report.exit = 128 + signalled
        self._write_reports()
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

    def _clear_outputs(self) -> None:
        """Fail before the run rather than after it, and leave no earlier green report behind."""
        if len(set(self.outputs.values())) < len(self.outputs):
            self.outputs.clear()
            raise fault("bad-usage", "two reports cannot go to one place")
        inputs = {os.path.realpath(path) for path in self.params.get("reports", ())}
        for kind, path in list(self.outputs.items()):
            if path == "-" or os.path.realpath(path) in inputs:
                continue
            folder = os.path.dirname(path) or "."
            try:
                os.makedirs(folder, exist_ok=True)
                if os.path.isfile(path) and not os.path.islink(path):
                    os.truncate(path, 0)
                writable = os.access(path if os.path.exists(path) else folder, os.W_OK)
            except OSError:
                writable = False
            if os.path.isdir(path) or not writable:
                del self.outputs[kind]
                raise fault("bad-usage", f"cannot write the --{kind} report to {path}")

    def _write_reports(self) -> None:
        """Standard output last: if a file fails, the others are written again to say so."""
        for kind, path in sorted(self.outputs.items(), key=lambda item: item[1] == "-"):
            renderer = import_module(f"conform.report.{RENDERERS[kind]}")
            data = renderer.render(self.report, self.console.context)
            try:
                with open(os.dup(1) if path == "-" else path, "wb") as file:
                    file.write(data)
            except OSError as error:
                del self.outputs[kind]
                message = f"cannot write the --{kind} report to {path}: {error.strerror}"
                self.report.findings.append(Finding("io-error", message))
                self.report.exit = self.report.exit or exit_status(self.report.findings)
                self._write_reports()
                return


def in_session(body: Callable[[Session], None]) -> Callable[..., int]:
    @wraps(body)
    def command(**_: Any) -> int:
        return Session(click.get_current_context()).conduct(body)

    return command
