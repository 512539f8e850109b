"""One command from start to exit status. Whatever ends it, every report tells the same story."""

import shlex
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, wraps
from inspect import signature
from typing import Any

import click
from msgspec.structs import replace

from conform.cli.console import on_github
from conform.cli.open_console import open_console
from conform.cli.outputs import RENDERERS, Outputs
from conform.cli.request import request_from
from conform.common.text import count
from conform.corpus.project import Project, find_root
from conform.engine.engine import Engine
from conform.forms.table import FORMS
from conform.model.findings import Finding, from_exception
from conform.model.results import Report
from conform.report import text
from conform.system.paths import relpath
from conform.system.signals import Interrupted, signal_name


class Session:
    """The console, the report and the engine of one command."""

    def __init__(self, context: click.Context) -> None:
        self._context, self._cleanup = context, ExitStack()
        self.start: str | None = context.find_root().params["start"]
        """The folder that `-C` names."""
        self.report = Report(context.info_name or "")
        self.outputs = Outputs({kind: context.params.get(kind) for kind in RENDERERS})
        stream = sys.stderr if "-" in self.outputs.paths.values() else sys.stdout
        self.console = open_console(stream, quiet=context.params.get("quiet", False))
        self.console.when_built = context.obj
        self.summary: Callable[[], str | None] = lambda: text.summary(self.report)
        """The last line, unless the command ends early."""

    @cached_property
    def engine(self) -> Engine:
        """Loads the project on first use, so that a command can do without one."""
        request = request_from(self._context.params, self.start, tuple(self.outputs.paths.values()))
        root, repeated = find_root(self.start or "."), []
        if request.subject_command:
            repeated += ["--subject-command", shlex.join(request.subject_command)]
        if self._context.params.get("strict"):
            repeated += ["--strict"]
        if request.warm:
            repeated.append("--warm")
        if request.repeat > 1:
            repeated += ["--repeat", str(request.repeat)]
        if request.network:
            repeated += ["--network", request.network]
        if request.timeout_scale != 1:
            repeated += ["--timeout-scale", f"{request.timeout_scale:g}"]
        before = ("-C", self.start) if self.start else ()
        self.console.context = text.Context(relpath(root), before, tuple(repeated))
        project = Project(root, FORMS, timeout_scale=request.timeout_scale)
        engine = Engine(project, request, self.report, self.console)
        self._cleanup.enter_context(engine.cleanup)
        return engine

    def conclude(self, summary: str) -> None:
        """End with the verdict and this text, instead of the usual counts."""
        warnings = len(self.report.warnings)
        summary += f", {count(warnings, 'warning')}" if warnings else ""
        self.summary = lambda: f"{text.verdict(self.report)}: {summary}"

    def run(self, body: Callable[[], None]) -> int:
        """Run a command's body, write every report, and return the exit status."""
        report, started, signalled = self.report, time.monotonic(), 0
        fatal: tuple[Finding, ...] = ()
        try:
            params = self._context.params
            inputs = [*(params.get("reports") or ()), *filter(None, [params.get("timings")])]
            for note in self.outputs.clear(inputs, self.start or "."):
                self.console.note(note)
            with self._cleanup:
                body()
        except Interrupted as interrupt:
            signalled = interrupt.number
            fatal = (Finding("interrupted", f"ended by {signal_name(signalled)}"),)
        except click.ClickException as error:
            fatal = (Finding("bad-usage", error.format_message()),)
        except Exception as error:
            fatal = from_exception(error)
        fatal = tuple(map(self._with_usage_help, fatal))
        report.seconds = report.seconds or round(time.monotonic() - started, 3)
        report.error = next(iter(fatal), report.error)
        shown = len(report.findings)
        report.findings += fatal
        report.settle()
        if signalled:
            report.exit = 128 + signalled
        self.outputs.write(report, self.console.context)
        # A round of `watch` that is out of date has nothing more to say.
        if not (signalled and self.console.when_built):
            self._print_ending(report.findings[shown:], ended_early=bool(fatal))
        return report.exit

    def _with_usage_help(self, finding: Finding) -> Finding:
        advice = finding.help or f"see `{self._context.command_path} --help`"
        return replace(finding, help=advice) if finding.code == "bad-usage" else finding

    def _print_ending(self, unshown: list[Finding], *, ended_early: bool) -> None:
        report, console = self.report, self.console
        for warning in report.warnings:
            console.show(text.finding_lines(warning, console.context, level="warning"))
        if unshown:
            errors = open_console(sys.stderr)
            errors.context = console.context
            errors.findings(unshown)
        if on_github() and report.command not in ("list", "init", "new", "pack", "unpack"):
            from conform.report import github

            console.write(github.annotations(report, console.context))
            github.write_summary(report, console.context)
        is_run = report.command == "run" and not self._context.params.get("bless")
        if is_run and any(result.findings for result in report.entries):
            from conform.report.causes import cause_lines

            console.show(cause_lines(report.entries))
        if report.command == "sweep":
            from conform.report.sweeps import sweep_lines

            console.show(sweep_lines(report, console.context))
        last = (text.summary(report) if report.entries else None) if ended_early else self.summary()
        if last:
            console.say(last)


def in_session(body: Callable[..., None]) -> Callable[..., int]:
    """Run a command in a session. It is given the session, and the options that it names."""
    names = list(signature(body).parameters)[1:]

    @wraps(body)
    def command(**params: Any) -> int:
        session = Session(click.get_current_context())
        return session.run(lambda: body(session, **{name: params[name] for name in names}))

    return command
