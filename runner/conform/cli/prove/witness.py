"""`conform witness`."""

import click

from conform.cli import options
from conform.cli.prove.progress import ProofConsole
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.prove.witness import witness


@click.command("witness")
@options.required_entries
@click.option("--fix", metavar="REV", help="The commit that fixed the bug.")
@options.base
@options.repeat
@options.config
@options.running
@options.subject_command
@options.reports
@in_session
def witness_command(
    session: Session, base: str | None, base_command: tuple[str, ...] | None, fix: str | None
) -> None:
    """Prove that entries fail on a base and pass here.

    With no base, the fix is the subject's uncommitted changes, or else HEAD.
    """
    if sum(each is not None for each in (base, base_command, fix)) > 1:
        raise click.UsageError("give only one of --base, --base-command and --fix")
    if "" in (base, fix):
        raise click.UsageError("the revision is empty")
    results = witness(session.engine, base_command or base or "", ProofConsole(session), fix)
    entries = count(
        len({each.here.entry for each in results}), "entry is a witness", "entries are witnesses"
    )
    failing = {each.here.entry for each in results if each.findings or each.here.findings}
    proven = {each.here.entry for each in results if each.witness} - failing
    session.conclude(f"{len(proven)} of {entries}")
