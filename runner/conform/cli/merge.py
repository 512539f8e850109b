"""`conform merge`."""

from contextlib import suppress

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.engine.merge import merge
from conform.model.findings import Fault


@click.command("merge")
@click.argument("reports", metavar="REPORT...", nargs=-1, required=True)
@options.reports
@options.markdown_report
@in_session
def merge_command(session: Session, reports: tuple[str, ...]) -> None:
    """Join shards' JSON reports, and prove that every entry ran exactly once on one source."""
    with suppress(Fault):
        # A checkout is not needed, but with one, places are printed from the current folder.
        _ = session.engine
    merge(reports, session.report)
    session.console.say(*(f"note: {note}" for note in session.report.notes))
    for result in session.report.entries:
        if result.status != "passed" and session.report.command == "run":
            session.console.result(result)
    session.console.findings(session.report.findings)
