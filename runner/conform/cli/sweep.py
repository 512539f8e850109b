"""`conform sweep`."""

import shlex
import time

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import count
from conform.model.schema.files import Sweep
from conform.model.sweeps import Progressed
from conform.prove.reduce.reduce import Size
from conform.report.text import detail_lines
from conform.sweep.batches import Sides
from conform.sweep.reducing import reduce_cause
from conform.sweep.sweep import Sweeping, chosen_sweeps, sides_for

_PAUSE = 2
"""Seconds between two lines of progress."""


@click.command("sweep")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.base
@click.option("--reduce", "cause", metavar="CAUSE", help="Shrink an example of this cause.")
@click.option("--to", "entry", metavar="NEW", help="The id of the entry that --reduce writes.")
@options.shard
@options.running
@options.subject_command
@options.json_report
@options.html_report
@options.markdown_report
@in_session
def sweep_command(
    session: Session,
    names: tuple[str, ...],
    base: str | None,
    base_command: tuple[str, ...] | None,
    cause: str | None,
    entry: str | None,
) -> None:
    """Run the subject over real projects, to find crashes and differences from a base."""
    if base is not None and base_command is not None:
        raise click.UsageError("give either --base or --base-command")
    if (cause is None) != (entry is None):
        raise click.UsageError("--reduce and --to go together")
    engine, console = session.engine, session.console
    sweeps, repeated = chosen_sweeps(engine, names), [*names, *console.context.after]
    if base is not None:
        repeated += ["--base", base]
    elif base_command is not None:
        repeated += ["--base-command", shlex.join(base_command)]
    session.report.details["options"] = repeated

    def done(project: Progressed) -> None:
        counts = f"{count(project.files, 'file')}, {count(project.hits, 'hit')}"
        console.say(f"swept    {project.name}  ({counts}; {project.left} to go)")

    sweeping = None if cause else Sweeping(engine, sweeps, done)
    with sides_for(engine, sweeps, base_command or base) as sides:
        if sweeping:
            sweeping.run(sides)
        else:
            _reduce(session, sweeps, sides, cause or "", (entry or "").rstrip("/"))


def _reduce(session: Session, sweeps: list[Sweep], sides: Sides, cause: str, entry: str) -> None:
    console, shown = session.console, 0.0

    def show(size: Size) -> None:
        nonlocal shown
        if time.monotonic() - shown > _PAUSE:
            console.say(f"reduced to {size}")
            shown = time.monotonic()

    done = reduce_cause(session.engine, sweeps, sides, cause, entry, show)
    path = console.context.path(done.path)
    session.report.details["reduction"] = {
        "entry": entry,
        "path": done.path,
        "before": done.before,
        "after": done.after,
    }
    console.say(f"the cause: {done.cause.text}")
    for side in done.said:
        console.show([f"{side.who}:", *detail_lines(side.detail)])
    bless = console.context.command("run", ["--bless"], [entry])
    console.say(f"wrote {path}, with no golden. Once the subject is right, record it: {bless}")
    session.conclude(f"from {done.before} of {done.origin} to {done.after}")
