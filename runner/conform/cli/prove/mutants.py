"""`conform mutants`."""

import click

from conform.cli import options
from conform.cli.prove.progress import ProofConsole
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.prove import patching
from conform.prove.damage import try_output_damage
from conform.prove.mutants import try_mutants, try_null_subject
from conform.report import damages, proofs


@click.command("mutants")
@click.argument("selectors", metavar="[CLASS]...", nargs=-1)
@click.option(
    "--null",
    is_flag=True,
    help="Instead, try entries against a subject that does nothing. Name entries, not classes.",
)
@click.option(
    "--output",
    is_flag=True,
    help="Instead, damage the subject's output, and list what goes unnoticed. Name entries.",
)
@click.option("--from", "fix", metavar="REV", help="Make a mutant of CLASS by reversing this fix.")
@click.option("--refresh", is_flag=True, help="First carry stale patches forward by a merge.")
@options.running
@options.reports
@in_session
def mutants_command(
    session: Session,
    selectors: tuple[str, ...],
    null: bool,
    output: bool,
    fix: str | None,
    refresh: bool,
) -> None:
    """Put each class's bugs back, and see its entries catch them."""
    if null + output + refresh + (fix is not None) > 1:
        raise click.UsageError("give only one of --null, --output, --from and --refresh")
    if fix is not None and len(selectors) != 1:
        raise click.UsageError("--from takes one CLASS")
    if output:
        _damage_output(session)
        return
    engine, made = session.engine, None
    if fix is not None:
        made = engine.report.details["made"] = patching.mutant_from(engine, fix, selectors[0])
        session.console.say(
            f"wrote {session.console.context.path(made)}, and added it to its class"
        )
        del engine.project.classes
    elif refresh:
        engine.report.details["refreshed"] = patching.refresh(engine, selectors)
    elif null:
        results = try_null_subject(session.engine)
        caught = sum(result.status == "passed" for result in results)
        entries = count(len(results), "entry fails", "entries fail")
        session.conclude(f"{caught} of {entries} against a subject that does nothing")
        return
    mutants = try_mutants(session.engine, selectors, ProofConsole(session), made)
    verdicts = proofs.tally(each.verdict for each in mutants)
    failing = sum(bool(result.findings) for result in session.report.entries)
    here = f"; {count(failing, 'entry does', 'entries do')} not pass here" if failing else ""
    session.conclude(f"{count(len(mutants), 'mutant')}: {verdicts}{here}")


def _damage_output(session: Session) -> None:
    groups = try_output_damage(session.engine)
    rows = {}
    for group, entries in groups.items():
        lines = list(damages.missed_lines(entries)) or ["every damage was noticed"]
        rows[group or "the corpus's top"] = [(line, "") for line in lines]
    session.console.say(*proofs.section_lines(rows))
    noticed = [kinds for entries in groups.values() for kinds in entries.values()]
    tried, caught = sum(map(len, noticed)), sum(sum(kinds.values()) for kinds in noticed)
    total = count(len(noticed), "entry", "entries")
    session.conclude(f"{caught} of {count(tried, 'damage')} noticed, in {total}")
