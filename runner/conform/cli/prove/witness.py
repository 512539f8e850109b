"""`conform witness`."""

from contextlib import nullcontext

import click

from conform.cli import options
from conform.cli.prove.shared import conclude, open_bench, show_controls
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.prove.bench import Bench, own_source
from conform.prove.witness import Testimony, testify, unfit
from conform.report import proofs, text
from conform.subject.revisions import commit_of, repository_of


@click.command("witness")
@options.required_entries
@click.option("--base", metavar="REV", help="The revision that has the bug.")
@click.option(
    "--base-command",
    metavar="CMD",
    callback=options.parse_command,
    help="Or a program that has it.",
)
@options.running
@options.subject_command
@options.reports
@in_session
def witness_command(session: Session) -> None:
    """Prove that entries fail on a base and pass here."""
    revision = session.params["base"]
    if (revision is None) == (session.params["base_command"] is None):
        raise click.UsageError("give either --base or --base-command")
    sites, commit = session.select(), ""
    if revision is not None:
        commit = commit_of(repository_of(own_source(session.project)), revision)
    bench = open_bench(session, sites)
    here = bench.here(sites).values()
    # Failing here is a verdict, whatever may be wrong with the base.
    testimonies = _show(session, [unfit(each) for each in here if each.status != "passed"])
    if sound := [each.id for each in here if each.status == "passed"]:
        testimonies += _show(session, _on_base(session, bench, commit, sound))
    session.report.details["witnesses"] = testimonies
    proven = sum(each.witness for each in testimonies)
    entries = count(len(sites), "entry is a witness", "entries are witnesses")
    conclude(session, f"{proven} of {entries}")


def _on_base(session: Session, bench: Bench, commit: str, ids: list[str]) -> list[Testimony]:
    command = session.params["base_command"]
    env = session.project.config.subject.env
    if command and (names := [name for name, value in env.items() if "{source}" in value]):
        session.note(f"--base-command also gets {', '.join(names)}, leading into this checkout")
    opened = nullcontext(bench.with_command(command)) if command else bench.at_commit(commit, ids)
    with opened as base:
        session.console.say(f"base: {text.subject_line(base.main.identity)}")
        testimonies, controls = testify(bench, ids, base)
    session.report.details |= {"base": base.main.identity, "controls": controls}
    show_controls(session, "the base", controls)
    return testimonies


def _show(session: Session, testimonies: list[Testimony]) -> list[Testimony]:
    for each in testimonies:
        lines = list(proofs.side_by_side(each.here, each.base, each.witness))
        if not each.witness:
            # Where it passes here, `conform run` would repeat nothing.
            lines += text.failure_lines(each.result, session.console.context, repeat=not each.base)
        session.console.show(lines)
        session.report.entries.append(each.result)
    return testimonies
