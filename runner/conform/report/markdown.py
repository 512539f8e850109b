"""A summary for a pull request or a CI step. Users' text appears only inside code marks."""

import re
from collections.abc import Iterator

from conform.common.text import clip, count, visible
from conform.model.results import Report
from conform.report import sweeps, text
from conform.report.causes import grouped

MOST_BYTES = 60_000
"""A pull request's comment holds 65,536 characters."""
_MOST_ROWS = 200


def _marks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def code(content: str) -> str:
    content = clip(visible(content), 500)
    marks = _marks(content, 1)
    return f"{marks} {content} {marks}" if "`" in content else f"`{content or ' '}`"


def without_log_commands(content: str) -> str:
    """Spell out the bracket of `##[command]`, which GitHub obeys anywhere in a log."""
    return content.replace("##[", "##\\x5b")


def _fenced(lines: list[str]) -> str:
    body = "\n".join(lines)
    return f"{_marks(body, 3)}text\n{body}\n{_marks(body, 3)}"


def _causes(report: Report, context: text.Context) -> Iterator[str]:
    """A table of all comes before the examples, since those may not fit."""
    groups = grouped(report.entries)
    rows = [
        f"- {code(clip(group.cause.text, 150))}: {sweeps.size_of(report, group)}"
        for group in groups
    ]
    for start in range(0, len(rows), _MOST_ROWS // 10):
        yield "\n".join(rows[start : start + _MOST_ROWS // 10])
    for group in groups:
        lines = list(sweeps.example_lines(report, group, context))
        yield f"### {code(group.cause.text)}\n\n{_fenced(lines)}"


def _sections(report: Report) -> Iterator[str]:
    for title, rows in report.details.get("sections", {}).items():
        lines = [f"- {code(name)}" + (f": {code(why)}" if why else "") for name, why in rows]
        yield f"### {title} ({len(rows)})"
        for start in range(0, len(lines), _MOST_ROWS):
            yield "\n".join(lines[start : start + _MOST_ROWS])


def _blocks(report: Report, context: text.Context) -> Iterator[str]:
    yield f"## conform {report.command}: {text.verdict(report)}"
    if report.shard:
        yield f"Shard {code(report.shard)}"
    if report.entries or report.command == "sweep":
        yield text.summary(report).partition(": ")[2]
    if report.subject:
        yield f"Subject: {code(text.subject_line(report.subject))}"
    yield from (f"Note: {code(note)}" for note in report.notes)
    for finding in report.findings:
        yield _fenced(list(text.finding_lines(finding, context)))
    if report.command == "sweep":
        yield from _causes(report, context)
    yield from _sections(report)
    for result in report.entries:
        if result.findings and report.command != "sweep":
            lines = list(text.failure_lines(result, context))
            yield f"### {result.status} {code(result.id)}\n\n{_fenced(lines)}"
    for warning in report.warnings:
        yield f"Warning {code(warning.code)}: {code(text.headline(warning))}"
    unproven = [result for result in report.entries if result.status in ("gap", "skipped")]
    for start in range(0, len(unproven), _MOST_ROWS):
        lines = [text.status_line(result) for result in unproven[start : start + _MOST_ROWS]]
        yield _fenced(lines) if start else f"### Gaps and skips\n\n{_fenced(lines)}"


def render(report: Report, context: text.Context, most_bytes: int = MOST_BYTES) -> bytes:
    kept, size, left_out = [], 0, 0
    for block in _blocks(report, context):
        data = without_log_commands(block).encode()
        if size + len(data) > most_bytes - 200:
            left_out += 1
        else:
            kept.append(data)
            size += len(data) + 2
    if left_out:
        kept.append(f"{count(left_out, 'part')} did not fit here; the log has everything.".encode())
    return b"\n\n".join(kept) + b"\n"
