"""`conform contract`."""

import click

from conform.cli import options
from conform.cli.prove.shared import conclude, open_bench, record, show_controls
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.corpus.project import Project
from conform.findings import Finding, fault
from conform.prove.bench import load_entries
from conform.prove.changes import Changes, changes_since, fork_point
from conform.prove.contract import Hearing
from conform.report import proofs
from conform.subject.build import source_of
from conform.subject.revisions import commit_of, repository_of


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
    project, revision = session.project, session.params["base"]
    top = _repository(project)
    base = fork_point(top, commit_of(top, revision))
    if base == commit_of(top, "HEAD"):
        session.note(f"HEAD has no commit that `{revision}` lacks, so there is no fix to count")
    entries = load_entries(project)
    changes = changes_since(project.root, base, entries)
    session.report.details |= {"changes": changes, "sections": {}}
    lists = (changes.fixes, changes.blessed, changes.edited, changes.removed, changes.gaps)
    _show(session, proofs.review_sections(*lists))
    if not entries:
        session.add(Finding("empty-corpus", "corpus/ holds no entry", "corpus"))
    proven = _hear(session, changes) if changes.fixes else 0
    fixes = count(len(changes.fixes), "fix", "fixes")
    conclude(session, f"{fixes} since {base[:12]}, {count(proven, 'entry', 'entries')} as proof")


def _repository(project: Project) -> str:
    top = repository_of(project.root)
    if repository_of(source_of(project.config.subject, project.root)) != top:
        message = "the corpus and the subject are in different repositories"
        raise fault("bad-revision", message, help="use `conform witness`")
    return top


def _hear(session: Session, changes: Changes) -> int:
    """How many entries prove a fix."""
    bench = open_bench(session)
    hearing = Hearing(bench, changes)
    try:
        hearing.hold()
    finally:
        record(session, bench.results.values())
    if hearing.controls:
        show_controls(session, "the base", hearing.controls)
    session.report.details["candidates"] = hearing.candidates
    rows = [(each.id, f"{each.verdict}: {each.why}") for each in hearing.candidates]
    _show(session, {"Added or changed entries": rows})
    session.add(*hearing.findings)
    return sum(each.verdict == "proves" for each in hearing.candidates)


def _show(session: Session, sections: proofs.Sections) -> None:
    session.report.details["sections"] |= sections
    session.console.say(*proofs.section_lines(sections))
