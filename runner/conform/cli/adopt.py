"""`conform adopt`."""

from typing import get_args

import click
import msgspec

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.report.proofs import section_lines
from conform.scaffold.adopt.adopt import adopt
from conform.scaffold.adopt.survey import AdoptOptions, Style


@click.command("adopt")
@click.argument("path", type=click.Path(exists=True, file_okay=False))
@click.option("--group", metavar="NAME", help="The new group; by default the folder's name.")
@click.option(
    "--style", type=click.Choice(get_args(Style)), help="How the suite states its answers."
)
@click.option("--match", metavar="GLOB", help="Which files are the cases.")
@click.option("--golden", metavar="PATH", help="Where a case's output is, such as '{stem}.html'.")
@click.option(
    "--args",
    metavar="ARGS",
    callback=options.parse_words,
    help="The subject's arguments, such as 'run {file}'.",
)
@options.running
@options.reports
@in_session
def adopt_command(
    session: Session,
    path: str,
    group: str | None,
    style: Style | None,
    match: str | None,
    golden: str | None,
    args: tuple[str, ...] | None,
) -> None:
    """Write a group that runs an existing suite where it is, and run it."""
    console, engine = session.console, session.engine
    console.quiet = True
    if golden and golden.startswith(".") and "/" not in golden:
        golden = "{stem}" + golden
    wanted = AdoptOptions(path, group, style, match, golden, args)
    adopted = adopt(engine, wanted, lambda file: console.say(f"wrote {console.context.path(file)}"))
    session.report.details = msgspec.structs.asdict(adopted)
    guessed = adopted.guessed if style else [f"the style is {adopted.style}", *adopted.guessed]
    sections = {"Guessed": guessed, "Not carried over": adopted.not_carried_over}
    if any(result.status == "passed" for result in engine.report.entries):
        sections["Pass against a subject that does nothing"] = adopted.null_survivors
    rows = {title: [(line, "") for line in lines] for title, lines in sections.items()}
    console.say(*section_lines(rows))
