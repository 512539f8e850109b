"""`conform adopt`."""

from pathlib import Path
from typing import get_args

import click
import msgspec

from conform.cli import options
from conform.cli.session import Session, in_session
from conform.common.text import count, shell_line, some
from conform.corpus.project import find_root
from conform.model.findings import Fault
from conform.report.proofs import section_lines
from conform.scaffold.adopt.adopt import Adopted, adopt
from conform.scaffold.adopt.survey import AdoptOptions, Style
from conform.scaffold.init import init
from conform.system.paths import slashed

_MOST_LINES = 8
"""A section of the summary has no more. The JSON report has all."""


@click.command("adopt")
@click.argument("path", type=click.Path(exists=True, file_okay=False))
@click.option("--runner", metavar="COMMAND", help="What runs the suite today, such as 'make test'.")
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
    runner: str | None,
    group: str | None,
    style: Style | None,
    match: str | None,
    golden: str | None,
    args: tuple[str, ...] | None,
) -> None:
    """Write a group that runs an existing suite where it is, and run it."""
    if runner is not None and (args is not None or not runner.strip()):
        raise click.UsageError("--runner takes a command, which shows the arguments; drop --args")
    console = session.console
    console.quiet = True
    _init_if_needed(session)
    if golden and golden.startswith(".") and "/" not in golden:
        golden = "{stem}" + golden
    wanted = AdoptOptions(path, group, style, match, golden, args, runner)
    adopted = adopt(
        session.engine, wanted, lambda file: console.say(f"wrote {console.context.path(file)}")
    )
    session.report.details = msgspec.structs.asdict(adopted)
    console.say(*section_lines(_sections(adopted, is_style_given=bool(style))))


def _init_if_needed(session: Session) -> None:
    try:
        find_root(session.start or ".")
    except Fault:
        scaffold = init(Path(session.start or "."), None, session.console.note)
        for path, is_new in scaffold.paths.items():
            session.console.say(f"{'wrote' if is_new else 'kept'} {slashed(path)}")
        if (program := scaffold.choice.program) and program.build:
            built = " && ".join(map(shell_line, program.build))
            session.console.say(f"guessed the build `{built}`; conform.toml can name another")


def _sections(adopted: Adopted, *, is_style_given: bool) -> dict[str, list[tuple[str, str]]]:
    guessed = (
        adopted.guessed if is_style_given else [f"the style is {adopted.style}", *adopted.guessed]
    )
    sections = {
        "Guessed": _cut(guessed, _MOST_LINES + 2),
        "Not carried over": _cut(adopted.not_carried_over),
    }
    if adopted.failures:
        sections["Not passing"] = adopted.failures
    if adopted.looser:
        sections["Tried and not written, since each checks less"] = _cut(adopted.looser)
    if sample := adopted.damage["status"]["tried"]:
        missed = list(adopted.missed)
        if survivors := adopted.null_survivors:
            cases = count(len(survivors), "case passes", "cases pass")
            missed.append(
                f"of all, {cases} against a subject that does nothing: {some(survivors, 1)}"
            )
        sections[f"Damage to the output that a sample of {sample} misses"] = missed
    return {title: [(line, "") for line in lines] for title, lines in sections.items()}


def _cut(lines: list[str], most: int = _MOST_LINES) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"and {len(lines) - most + 1} more, which --json has"]
