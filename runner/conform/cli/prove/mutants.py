"""`conform mutants`."""

import click

from conform.cli import options
from conform.cli.prove.shared import conclude, open_bench, record, show_controls
from conform.cli.session import Session, in_session
from conform.common.text import count, some, suggestion
from conform.findings import fault
from conform.prove import classes
from conform.prove.mutants import Mutant, against_nothing, try_mutant
from conform.report import proofs


@click.command("mutants")
@click.argument("selectors", metavar="[CLASS]...", nargs=-1)
@click.option(
    "--null",
    is_flag=True,
    help="Instead, try entries against a subject that does nothing. Name entries, not classes.",
)
@options.running
@options.reports
@in_session
def mutants_command(session: Session) -> None:
    """Put each class's bugs back, and see its entries catch them."""
    if session.params["null"]:
        _try_nothing(session)
    else:
        _try_patches(session, _chosen_classes(session))


def _try_nothing(session: Session) -> None:
    sites = session.select()
    results = against_nothing(open_bench(session, sites), sites)
    record(session, results)
    caught = sum(result.status == "passed" for result in results)
    entries = count(len(sites), "entry fails", "entries fail")
    conclude(session, f"{caught} of {entries} against a subject that does nothing")


def _chosen_classes(session: Session) -> set[str]:
    wanted, registered = session.params["selectors"], session.project.classes
    able = {each.id for each in registered if each.mutants}
    for name in wanted:
        if name not in able:
            message = f"no class `{name}` has a mutant{suggestion(name, able)}"
            raise fault("no-match", message, help="`conform classes` lists them")
    if not able:
        advice = f"add `mutants` to a class in {classes.REGISTRY}"
        raise fault("no-match", "no class has a mutant", help=advice)
    if not wanted and (bare := [each.id for each in registered if not each.mutants]):
        session.note(f"no mutant to try for {some(bare)}")
    return set(wanted) or able


def _try_patches(session: Session, chosen: set[str]) -> None:
    bench, report = open_bench(session), session.report
    every = classes.summaries(session.project, bench.entries.values())
    report.classes = [about for about in every if about.id in chosen]
    mutants: list[Mutant] = []
    report.details["mutants"] = mutants
    try:
        for about in report.classes:
            for patch in about.mutants:
                mutants.append(try_mutant(bench, about, patch))
                _show(session, mutants[-1])
    finally:
        record(session, bench.results.values())
        record(session, classes.rejected_members(bench.entries.values(), chosen))
    verdicts = proofs.tally(each.verdict for each in mutants)
    failing = sum(result.fails for result in report.entries)
    here = f"; {count(failing, 'entry does', 'entries do')} not pass here" if failing else ""
    conclude(session, f"{count(len(mutants), 'mutant')}: {verdicts}{here}")


def _show(session: Session, mutant: Mutant) -> None:
    session.console.say(f"{mutant.verdict:<10} {mutant.patch}  ({mutant.class_id})")
    if mutant.caught_by:
        session.console.show(proofs.how_it_fails(mutant.caught_by[0]))
        show_controls(session, mutant.patch, mutant.controls)
    session.add(*mutant.findings)
