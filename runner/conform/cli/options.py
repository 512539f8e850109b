"""Options that several commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from conform.model.schema.values import Command, Words
from conform.system.environment import as_typed

F = TypeVar("F", bound=Callable[..., Any])


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _parser(
    kind: type[Words],
) -> Callable[[click.Context, click.Parameter, str | None], Words | None]:
    def parse(_: click.Context, __: click.Parameter, text: str | None) -> Words | None:
        try:
            return None if text is None else kind.parse(as_typed(text))
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return parse


parse_command, parse_words = _parser(Command), _parser(Words)


def _parse_shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise click.BadParameter(f"`{text}` is not K/N with K from 1 to N")
    return int(match[1]), int(match[2])


def _complete_entries(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from conform.corpus.discovery import discover
    from conform.corpus.project import Project, find_root
    from conform.forms.table import FORMS
    from conform.model.findings import Fault

    try:
        project = Project(find_root(context.find_root().params.get("start") or "."), FORMS)
        return [each.id for each in discover(project) if each.id.startswith(typed)]
    except (Fault, OSError):
        return []


def entries(function: F, *, required: bool = False) -> F:
    metavar = "ENTRY..." if required else "[ENTRY]..."
    return click.argument(
        "selectors", metavar=metavar, nargs=-1, required=required, shell_complete=_complete_entries
    )(function)


def required_entries(function: F) -> F:
    return entries(function, required=True)


def config(function: F) -> F:
    about = "Only this configuration."
    return click.option("--config", "configs", metavar="NAME", multiple=True, help=about)(function)


def _parse_scale(_: click.Context, __: click.Parameter, scale: float | None) -> float | None:
    if scale is not None and not 0.001 <= scale <= 1000:
        raise click.BadParameter(f"{scale:g} is not a number from 0.001 to 1000")
    return scale


def shard(function: F) -> F:
    about = "Only share K of N."
    return click.option("--shard", metavar="K/N", callback=_parse_shard, help=about)(function)


def selection(function: F) -> F:
    return _together(
        entries,
        click.option(
            "--class", "classes", metavar="ID", multiple=True, help="Only this bug class."
        ),
        click.option(
            "--guards", metavar="TEXT", multiple=True, help="Only if `guards:` says this."
        ),
        click.option(
            "--exclude", "excluded", metavar="GLOB", multiple=True, help="Not these entries."
        ),
        config,
        click.option("--failed", is_flag=True, help="Only those that failed last time."),
        shard,
    )(function)


def json_report(function: F) -> F:
    about = "Write a JSON report; - is standard output."
    return click.option("--json", metavar="FILE", help=about)(function)


def html_report(function: F) -> F:
    about = "Write a self-contained HTML report."
    return click.option("--html", metavar="FILE", help=about)(function)


def markdown_report(function: F) -> F:
    about = "Write a summary for a pull request; - is standard output."
    return click.option("--markdown", metavar="FILE", help=about)(function)


def reports(function: F) -> F:
    return _together(
        json_report,
        click.option("--junit", metavar="FILE", help="Write a JUnit XML report."),
        html_report,
    )(function)


def strict(function: F) -> F:
    about = "Fail on warnings too. Or set CONFORM_STRICT=1."
    return click.option("--strict", is_flag=True, help=about)(function)


def running(function: F) -> F:
    jobs = click.IntRange(1, 256)
    return _together(
        click.option(
            "-j", "--jobs", metavar="N", type=jobs, help="Workers; by default one a core."
        ),
        click.option("--no-build", is_flag=True, help="Test the subject as it was last built."),
        click.option(
            "--timeout-scale",
            metavar="X",
            type=float,
            callback=_parse_scale,
            help="Multiply every time-out by this.",
        ),
        strict,
    )(function)


def warm(function: F) -> F:
    about = "Start steps as forks, after `preload`. That is quick, but proves less."
    return click.option("--warm/--no-warm", default=False, help=about)(function)


def repeat(function: F) -> F:
    about = "Run each entry N times, for a bug that comes and goes."
    option = click.option("--repeat", metavar="N", type=click.IntRange(1, 100_000), help=about)
    return option(function)


def base(function: F) -> F:
    return _together(
        click.option("--base", metavar="REV", help="A revision to compare with."),
        click.option("--base-command", metavar="CMD", callback=parse_command, help="Or a program."),
    )(function)


def one_variant(function: F) -> F:
    return _together(
        click.option("--variant", metavar="NAME", help="Run only this variant."),
        click.option(
            "--seed", metavar="N", type=click.IntRange(1), help="With --variant, only this run."
        ),
    )(function)


def one_entry(function: F) -> F:
    return click.argument("selector", metavar="ENTRY", shell_complete=_complete_entries)(function)


def subject_command(function: F) -> F:
    about = "Test this command instead of the subject, and build nothing."
    option = click.option("--subject-command", metavar="CMD", callback=parse_command, help=about)
    return option(function)
