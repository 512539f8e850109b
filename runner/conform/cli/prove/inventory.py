"""`conform inventory`."""

import click

from conform.cli import options
from conform.cli.prove.shared import conclude, open_bench, record
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.findings import fault
from conform.model import CONFIG
from conform.prove.exemptions import compare_with_base
from conform.prove.inventory import Audit
from conform.report import proofs
from conform.subject.revisions import commit_of, repository_of


@click.command("inventory")
@click.option("--base", metavar="REV", help="Also fail on an exemption that this revision lacks.")
@click.option("--no-run", is_flag=True, help="Only check that every item is claimed; run no entry.")
@options.running
@options.subject_command
@options.reports
@in_session
def inventory_command(session: Session) -> None:
    """Check that every flag, setting and code has a probe or an exemption."""
    project, report, params = session.project, session.report, session.params
    if not project.config.inventory:
        advice = "add one with a `name`, `args` that make the subject list items, and a `pattern`"
        raise fault("bad-config", f"{CONFIG} has no [[inventory]]", CONFIG, help=advice)
    if params["base"] is not None:
        _compare(session, commit_of(repository_of(project.root), params["base"]))
    if params["no_run"]:
        report.partial = True
        session.note("probes were counted, not run")
    audit = Audit(open_bench(session, [] if params["no_run"] else None))
    audit.conduct(run_entries=not params["no_run"])
    report.details["items"] = audit.items
    record(session, audit.results)
    session.add(*audit.findings)
    for inventory in project.config.inventory:
        own = (each for each in audit.items if each.item.startswith(f"{inventory.name}:"))
        statuses = proofs.tally(each.status for each in own)
        session.console.say(f"{inventory.name}: {statuses or 'not listed'}")
    statuses = proofs.tally(each.status for each in audit.items) or "none"
    errors = f"; {count(number, 'error')}" if (number := len(list(report.faults()))) else ""
    conclude(session, f"{count(len(audit.items), 'item')}: {statuses}{errors}")


def _compare(session: Session, base: str) -> None:
    findings, notes = compare_with_base(session.project, base)
    for note in notes:
        session.note(note)
    session.add(*findings)
