"""`conform run`."""

from contextlib import closing

import click
from msgspec.structs import replace

from conform import gate
from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.corpus.entry import load_entry
from conform.findings import NO_VERDICT, Fault, exit_status
from conform.model import Site, Subjects
from conform.schema.variants import MOST_SEEDS

_NEEDS = {"seed": "variant", "accept": "bless", "reason": "bless", "allow": "bless"}
_CONFLICTS = {
    "no_variants": ("variant", "seeds"),
    "bless": ("no_variants", "variant", "cache", "shard", "keep", "fail_fast"),
    "cache": ("keep", "variant", "network"),
    "failed": ("shard",),
}


@click.command("run")
@options.selection
@options.running
@options.subject_command
@click.option("-x", "--fail-fast", is_flag=True, help="Stop at the first failure.")
@click.option("-q", "--quiet", is_flag=True, help="Print no line for an entry that passes.")
@click.option("--keep", is_flag=True, help="Leave the scratch copies, and print the commands.")
@click.option("--cache", is_flag=True, help="Pass over entries whose inputs have not changed.")
@click.option("--allow-skips", is_flag=True, help="With CI set, let a program be missing.")
@click.option("--network", type=click.Choice(["deny", "proxy"]), help="Overrides [sandbox].")
@click.option("--no-variants", is_flag=True, help="A quick, partial pass without variants.")
@click.option("--variant", metavar="NAME", help="Run only this variant.")
@click.option("--seed", metavar="N", type=click.IntRange(1), help="With --variant, only this run.")
@click.option("--seeds", metavar="N", type=click.IntRange(1, MOST_SEEDS), help="At least N seeds.")
@click.option("--bless", is_flag=True, help="Review changes to goldens, and record them.")
@click.option("--accept", metavar="DIGEST", help="With --bless, write the reviewed changes.")
@click.option("--reason", metavar="WHY", help="With --bless, why the new output is right.")
@click.option("--allow", metavar="KINDS", multiple=True, help="Any of new,pinned,empty,codes.")
@options.reports
@in_session
def run_command(session: Session) -> None:
    """Build the subject, and hold each entry against its golden.

    ENTRY is an id, a group, a path or a glob.
    """
    _check_combination(session)
    if session.params["bless"]:
        from conform.cli.bless import bless

        bless(session)
    else:
        sites = session.select()
        # A malformed registry must not fail only the runs that write a report.
        _ = session.project.classes
        try:
            _run(session, sites, session.subjects_for(sites))
        except Fault as error:
            if exit_status(error.findings) == NO_VERDICT:
                _report_rejected(session, sites)
            raise


def _report_rejected(session: Session, sites: list[Site]) -> None:
    """With no subject to run, a malformed entry is still a verdict."""
    for entry in (load_entry(session.project, site) for site in sites):
        if entry.faults:
            session.report.entries.append(entry.rejection())
            session.console.result(entry.rejection())


def _check_combination(session: Session) -> None:
    given = {name for name, value in session.params.items() if value or value == ""}
    for name in sorted(given):
        flag = f"--{name.replace('_', '-')}"
        if _NEEDS.get(name, name) not in given:
            raise click.UsageError(f"{flag} goes with --{_NEEDS[name]}")
        for other in given.intersection(_CONFLICTS.get(name, ())):
            raise click.UsageError(f"{flag} cannot go with --{other.replace('_', '-')}")


def _run(session: Session, sites: list[Site], subjects: Subjects) -> None:
    report, console, project = session.report, session.console, session.project
    settings, cache = session.options, None
    if session.params["cache"]:
        from conform.cache import ResultCache

        seeds, outputs = settings.variants.seeds, session.outputs.paths.values()
        cache = ResultCache(project, subjects, session.history, seeds, outputs)
    if report.shard:
        from conform.subject.fingerprint import uncommitted_changes

        report.subject = replace(subjects.main.identity, changes=uncommitted_changes(subjects.main))
    if settings.variants.partial:
        report.partial = True
        session.note("a partial run: not every entry and variant is tried")
    results = gate.run(
        project, session.history.ordered(sites), subjects, replace(settings, cache=cache)
    )
    with console.progress(len(sites)), closing(results):
        for result in results:
            report.entries.append(result)
            console.result(result)
            console.advance(result)
            if result.fails and session.params["fail_fast"]:
                break
    if left := len(sites) - len(report.entries):
        report.partial = True
        session.note(f"--fail-fast left {count(left, 'entry', 'entries')} unrun")
    keys = cache.proven(report.entries) if cache else {}
    session.history.save(report.entries, keys, partial=settings.variants.partial)
    if session.outputs.paths and project.classes:
        from conform.prove.classes import summaries

        members = (Site(result.id) for result in report.entries if result.provenance.classes)
        report.classes = summaries(project, (load_entry(project, site) for site in members))
