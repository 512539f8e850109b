"""`conform run`."""

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.engine.run import run
from conform.model.schema.variants import MOST_SEEDS

# Options that mean nothing without another, and options that exclude others.
_NEEDS = {
    "timings": "shard",
    "seed": "variant",
    "accept": "bless",
    "reason": "bless",
    "allow": "bless",
    "from": "bless",
}
_CONFLICTS = {
    "no_variants": "variant seeds",
    "bless": "no_variants variant cache shard keep fail_fast warm repeat artifacts",
    "cache": "keep variant network repeat",
    "failed": "shard",
}


# For --help: the options by job. The rest are listed last.
_JOBS = {
    "Choose entries": "classes guards excluded configs failed shard timings",
    "Choose variants": "no_variants variant seed seeds",
    "Save time": "jobs no_build fail_fast cache warm",
    "Look into a failure": "keep repeat timeout_scale subject_command",
    "Change goldens": "bless accept reason allow offers",
    "Report": "quiet json junit html artifacts",
}


class _Run(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {p.name: row for p in self.get_params(ctx) if (row := p.get_help_record(ctx))}
        sections = {job: [rows.pop(name) for name in names.split()] for job, names in _JOBS.items()}
        for job, own in (sections | {"Other options": list(rows.values())}).items():
            with formatter.section(job):
                formatter.write_dl(own)


@click.command("run", cls=_Run)
@options.selection
@options.running
@options.subject_command
@click.option("-x", "--fail-fast", is_flag=True, help="Stop at the first failure.")
@click.option("-q", "--quiet", is_flag=True, help="Print no line for an entry that passes.")
@click.option("--keep", is_flag=True, help="Leave the scratch copies, and print the commands.")
@click.option("--cache", is_flag=True, help="Pass over entries whose inputs have not changed.")
@options.warm
@click.option("--timings", metavar="REPORT", help="With --shard, make shards even in these times.")
@options.repeat
@click.option(
    "--artifacts",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Keep failures' output and new goldens here.",
)
@click.option("--allow-skips", is_flag=True, help="With CI set, let a program be missing.")
@click.option("--network", type=click.Choice(["deny", "proxy"]), help="Overrides [sandbox].")
@click.option("--no-variants", is_flag=True, help="A quick, partial pass without variants.")
@options.one_variant
@click.option("--seeds", metavar="N", type=click.IntRange(1, MOST_SEEDS), help="At least N seeds.")
@click.option("--bless", is_flag=True, help="Review changes to goldens, and record them.")
@click.option("--accept", metavar="DIGEST", help="With --bless, write the reviewed changes.")
@click.option("--reason", metavar="WHY", help="With --bless, why the new output is right.")
@click.option("--allow", metavar="KINDS", multiple=True, help="Any of new,pinned,empty,codes,exit.")
@click.option(
    "--from",
    "offers",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="With --bless, review what --artifacts kept.",
)
@options.reports
@in_session
def run_command(
    session: Session,
    bless: bool,
    accept: str | None,
    reason: str | None,
    allow: tuple[str, ...],
    offers: str | None,
) -> None:
    """Build the subject, and hold each entry against its golden.

    ENTRY is an id, a group, a path or a glob.
    """
    _check_combination(click.get_current_context())
    if bless:
        from conform.bless.acceptance import Approval
        from conform.cli.bless import run_bless

        labels = frozenset(label.strip() for text in allow for label in text.split(",")) - {""}
        run_bless(session, Approval(accept, reason, labels), offers)
    elif artifacts := session.engine.request.artifacts:
        from conform.bless.offers import run_and_offer
        from conform.corpus.claims import is_in_a_corpus

        if is_in_a_corpus(artifacts):
            raise click.UsageError("the artefacts would become part of the corpus")
        run_and_offer(session.engine, artifacts)
    else:
        run(session.engine)


def _check_combination(context: click.Context) -> None:
    given = {name for name, value in context.params.items() if value or value == ""}
    if "offers" in given:
        given.add("from")
    for name in sorted(given):
        flag = f"--{name.replace('_', '-')}"
        if _NEEDS.get(name, name) not in given:
            raise click.UsageError(f"{flag} goes with --{_NEEDS[name]}")
        for other in given.intersection(_CONFLICTS.get(name, "").split()):
            raise click.UsageError(f"{flag} cannot go with --{other.replace('_', '-')}")
