"""`conform classes`."""

import click

from conform.cli import options
from conform.cli.prove.shared import conclude, record
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.findings import Finding
from conform.prove import classes
from conform.prove.bench import load_entries
from conform.report import proofs


@click.command("classes")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options.json_report
@in_session
def classes_command(session: Session) -> None:
    """List the bug classes that mention every WORD, and check the whole registry."""
    project, report, words = session.project, session.report, session.params["words"]
    entries = load_entries(project)
    every = classes.summaries(project, entries.values())
    report.classes = [each for each in every if classes.mentions(each, words)]
    for summary in report.classes:
        session.console.say(*proofs.class_lines(summary))
    session.add(*(finding for _, finding in classes.class_faults(project, entries)))
    record(session, classes.rejected_members(entries.values()))
    if words and not report.classes:
        advice = f"if the bug is of a new kind, register it in {classes.REGISTRY}"
        session.add(Finding("no-match", f"no class mentions `{' '.join(words)}`", help=advice))
    elif not every:
        session.note(f"no class is registered in {classes.REGISTRY}")
    share = f"{len(report.classes)} of " if words else ""
    errors = f", {count(number, 'error')}" if (number := len(list(report.faults()))) else ""
    conclude(session, f"{share}{count(len(every), 'class', 'classes')}{errors}")
