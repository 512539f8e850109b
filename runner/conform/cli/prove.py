"""`conform witness`, `classes`, `mutants`, `contract` and `inventory`."""

from collections import Counter
from contextlib import nullcontext

import click

from conform.cli import options
from conform.cli.run import gate_options, prepared
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.corpus.discovery import discover
from conform.corpus.entry import load_entry
from conform.findings import Fault, fault
from conform.model import Entry, Site
from conform.prove import classes
from conform.prove.bench import Bench
from conform.prove.changes import changes_since, fork_point
from conform.prove.contract import Hearing
from conform.prove.inventory import Audit, new_exemptions
from conform.prove.mutants import Mutant, against_nothing, try_mutant
from conform.prove.witness import testify
from conform.report import proofs, text
from conform.results import Result
from conform.subject.build import source_of
from conform.subject.revisions import commit_of, repository_of


def _bench(session: Session, sites: list[Site] | None = None) -> Bench:
    every = list(discover(session.project.root)) if sites is None else sites
    return Bench(session.project, prepared(session, every), gate_options(session), session.console)


def _entries(session: Session) -> dict[str, Entry]:
    return {site.id: load_entry(session.project, site) for site in discover(session.project.root)}


def _record(session: Session, results: list[Result]) -> None:
    session.report.entries += results
    session.report.selected = len(session.report.entries)
    for result in results:
        if result.status != "passed":
            session.console.result(result)


def _close(session: Session, summary: str) -> None:
    session.summary = lambda: f"{text.verdict(session.report)}: {summary}"


def _tallied(words: list[str]) -> str:
    return ", ".join(f"{number} {word}" for word, number in Counter(words).items())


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
    revision, command = session.params["base"], session.params["base_command"]
    if (revision is None) == (command is None):
        raise click.UsageError("give either --base or --base-command")
    sites, project, commit = session.select(), session.project, ""
    if revision is not None:
        source = source_of(project.config.subject, project.root)
        commit = commit_of(repository_of(source), revision)
    bench = _bench(session, sites)
    try:
        with (
            nullcontext(bench.with_command(command)) if command else bench.at_commit(commit) as base
        ):
            session.console.say(f"base: {text.subject_line(base.main.identity)}")
            testimonies, controls = testify(bench, sites, base)
    except Fault:
        # Failing here is a verdict, whatever is wrong with the base.
        _record(session, [result for result in bench.here(sites).values() if result.fails])
        raise
    session.report.details = {
        "base": base.main.identity,
        "controls": controls,
        "witnesses": testimonies,
    }
    session.console.say(f"controls: {controls}")
    for each in testimonies:
        session.console.show(proofs.side_by_side(each.here, each.base, each.witness))
    _record(session, [each.result for each in testimonies])
    proven = sum(each.witness for each in testimonies)
    _close(
        session, f"{proven} of {count(len(sites), 'entry is a witness', 'entries are witnesses')}"
    )


@click.command("classes")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options.json_report
@in_session
def classes_command(session: Session) -> None:
    """List the bug classes that mention every WORD, and check the whole registry."""
    project, words, entries = session.project, session.params["words"], _entries(session)
    found = [
        each
        for each in classes.summaries(project, entries.values())
        if classes.mentions(each, words)
    ]
    session.report.classes = found
    for summary in found:
        session.console.say(*proofs.class_lines(summary))
    session.add(*(finding for _, finding in classes.class_faults(project, entries)))
    for entry in entries.values():
        if entry.faults and entry.provenance.classes:
            _record(session, [Result(entry.id, "rejected", findings=entry.faults)])
    if words and not found:
        message = f"no class mentions `{' '.join(words)}`"
        raise fault(
            "no-match", message, help="if the bug is of a new kind, register it in classes.toml"
        )
    _close(session, count(len(found), "class", "classes"))


@click.command("mutants")
@click.argument("selectors", metavar="[CLASS]...", nargs=-1)
@click.option(
    "--null",
    is_flag=True,
    help="Instead, try entries against a subject that does nothing.",
)
@options.running
@options.reports
@in_session
def mutants_command(session: Session) -> None:
    """Put each class's bugs back, and see its entries catch them."""
    if session.params["null"]:
        sites = session.select()
        results = against_nothing(_bench(session, sites), sites)
        _record(session, results)
        caught = sum(result.status == "passed" for result in results)
        share = f"{caught} of {count(len(sites), 'entry fails', 'entries fail')}"
        _close(session, f"{share} against a subject that does nothing")
        return
    wanted, project = session.params["selectors"], session.project
    for name in set(wanted) - {each.id for each in project.classes if each.mutants}:
        raise fault(
            "no-match", f"no class `{name}` has a mutant", help="`conform classes` lists them"
        )
    if not any(each.mutants for each in project.classes):
        raise fault(
            "no-match", "no class has a mutant", help="add `mutants` to a class in classes.toml"
        )
    bench = _bench(session)
    mutants: list[Mutant] = []
    session.report.details["mutants"] = mutants
    for about in classes.summaries(project, bench.entries.values()):
        if about.mutants and (about.id in wanted or not wanted):
            session.report.classes.append(about)
            for patch in about.mutants:
                mutants.append(mutant := try_mutant(bench, about, patch))
                session.console.say(f"{mutant.verdict:<8} {patch}  ({about.id})")
                for result in mutant.caught_by[:1]:
                    session.console.show(proofs.how_it_fails(result))
                if mutant.caught_by:
                    session.console.say(f"  controls: {mutant.controls}")
                session.add(*mutant.findings)
    members = sorted({name for about in session.report.classes for name in about.entries})
    _record(session, list(bench.here([Site(name) for name in members]).values()))
    _close(
        session, f"{count(len(mutants), 'mutant')}: {_tallied([each.verdict for each in mutants])}"
    )


@click.command("contract")
@click.option("--base", metavar="REV", required=True, help="The branch that this one will join.")
@click.option(
    "--markdown", metavar="FILE", help="Write a summary for a pull request; - is standard output."
)
@options.running
@options.reports
@in_session
def contract_command(session: Session) -> None:
    """Check that each fix since the base has a witness, in a class with a variant and a mutant."""
    project, report = session.project, session.report
    top = repository_of(project.root)
    if repository_of(source_of(project.config.subject, project.root)) != top:
        raise fault(
            "bad-revision",
            "the corpus and the subject are in different repositories",
            help="use `conform witness`",
        )
    base = fork_point(top, commit_of(top, session.params["base"]))
    changes = changes_since(project.root, base, _entries(session))
    sections = report.details["sections"] = proofs.review_sections(
        changes.fixes, changes.blessed, changes.edited, changes.removed, changes.gaps
    )
    report.details["changes"] = changes
    session.console.say(*proofs.section_lines(sections))
    proven = 0
    if changes.fixes:
        hearing = Hearing(_bench(session), changes)
        try:
            hearing.hold()
        finally:
            _record(session, hearing.results)
        rows = [(each.id, f"{each.verdict}: {each.why}") for each in hearing.candidates]
        sections["Added or changed entries"] = rows
        report.details["candidates"] = hearing.candidates
        session.console.say(*proofs.section_lines({"Added or changed entries": rows}))
        session.add(*hearing.findings)
        proven = sum(each.verdict == "proves" for each in hearing.candidates)
    _close(
        session, f"{count(len(changes.fixes), 'fix', 'fixes')} since {base[:12]}, {proven} proven"
    )


@click.command("inventory")
@click.option("--base", metavar="REV", help="Also fail on an exemption that this revision lacks.")
@click.option("--no-run", is_flag=True, help="Only check that every item is claimed; run no entry.")
@options.running
@options.subject_command
@options.reports
@in_session
def inventory_command(session: Session) -> None:
    """Check that every flag, setting and code has a probe or an exemption."""
    project, params = session.project, session.params
    if not project.config.inventory:
        raise fault("bad-config", "conform.toml has no [[inventory]]", "conform.toml")
    if params["base"] is not None:
        base = commit_of(repository_of(project.root), params["base"])
        session.add(*new_exemptions(project.root, base, project.exemptions))
    if params["no_run"]:
        session.report.partial = True
        session.note("probes were counted, not run")
    audit = Audit(_bench(session, [] if params["no_run"] else None))
    audit.conduct(run_entries=not params["no_run"])
    session.report.details["items"] = audit.items
    _record(session, audit.results)
    session.add(*audit.findings)
    for inventory in project.config.inventory:
        statuses = [
            each.status for each in audit.items if each.item.startswith(f"{inventory.name}:")
        ]
        session.console.say(f"{inventory.name}: {_tallied(list(statuses)) or 'not listed'}")
    tally = _tallied([each.status for each in audit.items]) or "none"
    _close(session, f"{count(len(audit.items), 'item')}: {tally}")
