"""A sweep's causes, each with its smallest example and the command that reduces it."""

from collections.abc import Iterator
from typing import Any

from conform.common.text import count, shell_line, some, visible, visible_lines
from conform.model.findings import Detail, Finding
from conform.model.results import Report
from conform.model.sweeps import BASE_TOO
from conform.report import text
from conform.report.causes import Group, example_of, grouped

_MOST_WHOLE, _MOST_BRIEF, _MOST_ROWS = 40, 100, 10


def counts(report: Report) -> str:
    projects = report.details.get("projects", {})
    groups = grouped(report.entries)
    hits = count(sum(group.hits for group in groups), "hit")
    errors = f", and {count(len(report.findings), 'error')}" if report.findings else ""
    swept = sum(projects.values())
    files = f"{count(swept, 'file')} of {count(len(projects), 'project')}"
    if not groups:
        return f"{files}{errors}" if errors else f"no hit in {files}"
    with_hits = len({name for group in groups for name in group.entries}.difference(projects))
    share = f"{with_hits} of " if 0 < with_hits < swept else ""
    return f"{hits} with {count(len(groups), 'cause')} in {share}{files}{errors}"


def reduce_command(report: Report, group: Group, context: text.Context) -> str:
    options = [*report.details.get("options", ()), "--reduce", group.cause.id]
    return shell_line(
        ["conform", *context.before, "sweep", *options, "--to", f"swept/{group.cause.id}"]
    )


def place_of(group: Group) -> str:
    line = group.example.line
    return f"{group.example_in}:{line}" if line else group.example_in


def size_of(report: Report, group: Group) -> str:
    """A hit that is about no one file is its project's."""
    projects = sum(name in report.details.get("projects", ()) for name in group.entries)
    numbers = {"file": len(group.entries) - projects, "project": projects}
    places = " and ".join(count(number, noun) for noun, number in numbers.items() if number)
    return f"{count(group.hits, 'hit')} in {places}"


def example_lines(report: Report, group: Group, context: text.Context) -> Iterator[str]:
    yield f"  --> {place_of(group)}"
    if group.example.source.strip():
        yield f"   >  {visible(group.example.source.expandtabs())}"
    yield from text.detail_lines(_shown(group))
    example = next((each for each in report.entries if each.id == group.example_in), None)
    if example and any(BASE_TOO in finding.message for finding in example.findings):
        yield "  the base fails there too, in another way"
    if others := [name for name in group.entries if name != group.example_in]:
        yield f"  also in: {some(others, 3)}"
    yield f"  reduce: {reduce_command(report, group, context)}"


def _shown(group: Group) -> Detail:
    return example_of(group.example)[:24]


def sweep_lines(report: Report, context: text.Context) -> Iterator[str]:
    groups = grouped(report.entries)
    for index, group in enumerate(groups[: _MOST_WHOLE + _MOST_BRIEF]):
        cause = group.cause
        yield f"{cause.kind}[{cause.id}]: {cause.text}  ({size_of(report, group)})"
        if index < _MOST_WHOLE:
            yield from (*example_lines(report, group, context), "")
    if rest := groups[_MOST_WHOLE + _MOST_BRIEF :]:
        yield f"and {count(len(rest), 'commoner cause')}, which --html and --json list"
    if any(finding.code == "sweep-hit" for finding in report.all_findings()):
        yield from text.finding_lines(
            Finding("sweep-hit", "the base (-) and the subject (+) differ"), context
        )
    for title, rows in report.details.get("sections", {}).items():
        yield f"{title} ({len(rows)}):"
        yield from (visible(f"  {name}  {why}".rstrip()) for name, why in rows[:_MOST_ROWS])
        if rows[_MOST_ROWS:]:
            yield f"  and {len(rows) - _MOST_ROWS} more, which --html and --json list"


def published(report: Report) -> list[dict[str, Any]]:
    """`details.causes` of its JSON report."""
    causes = []
    for group in grouped(report.entries):
        example, cause = group.example, group.cause
        old, new = (each and visible_lines(each) for each in (example.old, example.new))
        place = {"file": group.example_in, "line": example.line, "source": visible(example.source)}
        causes.append(
            {"id": cause.id, "kind": cause.kind, "text": cause.text, "hits": group.hits}
            | {"files": group.entries, "example": place | {"old": old, "new": new}}
        )
    return causes
