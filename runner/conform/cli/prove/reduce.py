"""`conform reduce`."""

import os
import time

import click

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import clip, count
from conform.judge.causes.crashes import NO_TRACE
from conform.model.findings import fault
from conform.prove.reduce.reduce import Reduction, find_fault, reduce, testers
from conform.prove.reduce.script import write_script
from conform.system.paths import relpath

_PAUSE = 2
"""Seconds between two lines of progress."""


@click.command("reduce")
@options.one_entry
@click.option("--to", "name", metavar="NEW", help="The id of the small entry.")
@click.option("--script", metavar="FILE", help="Write the test for Shrink Ray or C-Vise.")
@options.base
@options.config
@options.running
@options.subject_command
@options.json_report
@in_session
def reduce_command(
    session: Session,
    name: str | None,
    script: str | None,
    base: str | None,
    base_command: tuple[str, ...] | None,
) -> None:
    """Make a new entry with the fewest files and lines that show the same fault.

    The fault is a crash, a hang or an unmet annotation or, with a base, a disagreement with that.
    """
    if name is None and script is None:
        raise click.UsageError("give --to, --script or both")
    if base is not None and base_command is not None:
        raise click.UsageError("give either --base or --base-command")
    if script is not None and os.path.lexists(script):
        raise fault("already-exists", f"{script} exists already")
    engine, console, shown = session.engine, session.console, 0.0

    def show(state: Reduction) -> None:
        nonlocal shown
        if time.monotonic() - shown > _PAUSE:
            console.say(f"{console.context.path(state.path or '')}: {state.after}")
            shown = time.monotonic()

    with testers(engine, base_command or base) as choices:
        tester, wanted = find_fault(engine, choices)
        console.say(f"the fault: {clip(str(wanted), 600)}")
        if any(each.symptom.what.endswith(NO_TRACE) for each in wanted.any_of):
            engine.note("with no stack trace, another crash that looks the same would be kept too")
        if script is not None:
            written = write_script(script, engine, tester, wanted, base_command or base)
            session.conclude(f"wrote {relpath(written)}")
        if name is not None:
            done = reduce(engine, tester, wanted, name.rstrip("/"), show)
            command = console.context.command("run", entries=[done.entry or name])
            console.say(f"any goldens are still the original's, so review them: {command}")
            session.conclude(
                f"from {done.before} to {done.after} in {count(done.tries, 'try', 'tries')}"
            )
