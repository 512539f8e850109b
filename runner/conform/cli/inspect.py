"""Commands that run nothing: `check`, `list` and `explain`."""

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import count, suggestion
from conform.engine.listing import describe
from conform.engine.run import check
from conform.model.codes import CODES
from conform.model.entry import Rejection
from conform.model.findings import fault


@click.command("check")
@options.selection
@options.strict
@options.json_report
@in_session
def check_command(session: Session) -> None:
    """Validate the configuration and the entries. Nothing is built or run."""
    check(session.engine)
    results = session.report.entries
    rejected = len({each.entry for each in results if each.status == "rejected"})
    well_formed = count(len({each.entry for each in results}) - rejected, "entry", "entries")
    session.conclude(f"{well_formed} well-formed, {rejected} rejected")


@click.command("list")
@options.selection
@click.option("-l", "--long", is_flag=True, help="Also say what each entry is for.")
@options.json_report
@in_session
def list_command(session: Session, long: bool) -> None:
    """List entries, one id a line, whether or not they are well-formed."""
    selected, rows = session.engine.select(probing=False), []
    found = [each for each in selected if not isinstance(each, Rejection) or each.is_entry]
    session.summary = lambda: None
    if long or session.outputs.paths:
        rows = [describe(session.engine.project, each) for each in found]
        session.report.details["entries"] = rows
    if not long:
        session.console.say(*(each.id for each in found))
        return
    width = max((len(row.id) for row in rows), default=0)
    for row in rows:
        why = row.provenance.guards or row.provenance.feature
        session.console.say(f"{row.id:<{width}}  {row.state:<8}  {why}")


def _complete_codes(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    return [code for code in CODES if code.startswith(typed)]


@click.command("explain")
@click.argument("code", required=False, shell_complete=_complete_codes)
def explain_command(code: str | None) -> None:
    """Explain a finding's code, or list all codes."""
    if code is None:
        for name, each in CODES.items():
            click.echo(f"{name:<19} {each.meaning.partition('. ')[0].rstrip('.')}.")
        return
    name = code.lower().removeprefix("error").strip("[]:")
    if name not in CODES:
        message = f"`{code}` is no finding code{suggestion(name, CODES)}"
        raise fault("bad-usage", message, help="`conform explain` lists them")
    each = CODES[name]
    status = "a warning" if each.is_warning else f"exit status {each.exit}"
    click.echo(f"{name} ({status})\n\n{each.meaning}\n\nhelp: {each.help}")
