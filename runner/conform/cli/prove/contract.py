"""`conform contract`."""

import click

from conform.cli import options
from conform.cli.prove.progress import ProofConsole
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.prove.contract import check_contract


@click.command("contract")
@click.option("--base", metavar="REV", required=True, help="The branch that this one will join.")
@options.markdown_report
@options.running
@options.reports
@in_session
def contract_command(session: Session, base: str) -> None:
    """Check that each fix since the base has a witness, and its class a variant and a mutant."""
    changes, candidates = check_contract(session.engine, base, ProofConsole(session))
    fixes = count(len(changes.fixes), "fix", "fixes")
    proofs = count(sum(each.verdict == "proves" for each in candidates), "entry", "entries")
    unproven = sum(each.code == "unproven-fix" for each in session.report.findings)
    outcome = f"{unproven} unproven" if unproven else f"{proofs} as proof"
    session.conclude(f"{fixes} since {changes.base[:12]}, {outcome}")
