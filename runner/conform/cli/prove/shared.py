"""What the proof commands do alike."""

from collections.abc import Iterable
from contextlib import closing

import click

from conform.cli.session import Session
from conform.corpus.discovery import discover
from conform.model import Site
from conform.prove.bench import Bench
from conform.prove.evidence import Controls
from conform.report import text
from conform.results import Result


def open_bench(session: Session, sites: list[Site] | None = None) -> Bench:
    """With the subjects that `sites` need, or that the whole corpus does."""
    project = session.project
    subjects = session.subjects_for(list(discover(project.root)) if sites is None else sites)
    bench = Bench(project, subjects, session.options, session.console)
    return click.get_current_context().with_resource(closing(bench))


def record(session: Session, results: Iterable[Result]) -> None:
    for result in results:
        session.report.entries.append(result)
        if result.status != "passed":
            session.console.result(result)
    session.report.selected = len(session.report.entries)


def show_controls(session: Session, what: str, controls: Controls) -> None:
    """The lack of any goes into every report."""
    if controls.exist:
        session.console.say(f"controls: {what} {controls}")
    else:
        session.note(f"{what} has {controls}")


def conclude(session: Session, summary: str) -> None:
    session.summary = lambda: f"{text.verdict(session.report)}: {summary}"
