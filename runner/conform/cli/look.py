"""Commands that run nothing: `check`, `list` and `explain`."""

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import count, suggestion
from conform.corpus.entry import load_entry
from conform.findings import CODES, fault
from conform.job import passing
from conform.report.text import counts, verdict


@click.command("check")
@options.selection
@options.json_report
@in_session
def check_command(session: Session) -> None:
    """Validate the configuration and the entries. Nothing is built or run."""
    report, project = session.report, session.project
    for site in session.select():
        entry = load_entry(project, site)
        result = entry.rejection() if entry.faults else passing(entry)
        if entry.faults:
            session.console.result(result)
        report.entries.append(result)
    # Reading these two raises their faults.
    _ = project.classes, project.exemptions
    rejected = counts(report)["rejected"]
    well_formed = count(report.selected - rejected, "entry", "entries")
    session.summary = lambda: f"{verdict(report)}: {well_formed} well-formed, {rejected} rejected"


@click.command("list")
@options.selection
@click.option("-l", "--long", is_flag=True, help="Also say what each entry is for.")
@options.json_report
@in_session
def list_command(session: Session) -> None:
    """List entries, one id a line, whether or not they are well-formed."""
    sites, rows = session.select(), []
    session.summary = lambda: None
    if not (session.params["long"] or session.outputs.paths):
        session.console.say(*(site.id for site in sites))
        return
    width = max((len(site.id) for site in sites), default=0)
    for site in sites:
        entry = load_entry(session.project, site)
        state = "rejected" if entry.faults else "gap" if entry.gap else entry.origin
        why = entry.provenance.guards or entry.provenance.feature
        rows.append(
            {
                "id": entry.id,
                "state": state,
                "provenance": entry.provenance,
                "steps": [step.name for step in entry.steps],
                "variants": [variant.name for variant in entry.variants],
            }
        )
        long = session.params["long"]
        session.console.say(f"{site.id:<{width}}  {state:<8}  {why}" if long else site.id)
    session.report.details["entries"] = rows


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
    click.echo(f"{name} (exit status {each.exit})\n\n{each.meaning}\n\nhelp: {each.help}")
