"""One self-contained page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

import jinja2

from conform.common.text import clip, visible
from conform.report import text
from conform.results import Report, Result

MOST_CARDS = 300
"""Further failures are rows of the table, with their first finding."""
_MOST_FINDINGS = 20
_BARS = 12
_ORDER = {"failed": 0, "rejected": 1, "gap": 2, "skipped": 3, "passed": 4}


class Row(NamedTuple):
    kind: str
    left: str | None
    right: str | None


def side_by_side(detail: str) -> Iterator[Row]:
    """Pairs each run of removed lines with the added lines that follow it."""
    for is_change, lines in groupby(detail.split("\n"), key=lambda line: line[:1] in ("-", "+")):
        run = list(lines)
        if is_change:
            sides = ([line[1:] for line in run if line[0] == mark] for mark in "-+")
            yield from (Row("change", *pair) for pair in zip_longest(*sides))
        else:
            yield from (
                Row("same", x[1:], x[1:]) if x[:1] == " " else Row("note", x, None) for x in run
            )


def _table_row(result: Result) -> list[object]:
    about = result.provenance
    first = result.faults[0] if result.faults else None
    remarks = [f"error[{first.code}]: {clip(first.message)}"] if first else []
    return [
        result.id,
        result.label,
        result.seconds,
        result.golden or "",
        visible(about.guards or about.feature),
        visible(about.method),
        list(map(visible, about.classes)),
        "; ".join(remarks + text.remarks(result)),
    ]


def _time_by_group(results: list[Result]) -> list[tuple[str, float]]:
    seconds: dict[str, float] = {}
    for result in results:
        group = result.id.partition("/")[0] + "/" if "/" in result.id else "(no group)"
        seconds[group] = seconds.get(group, 0) + result.seconds
    return sorted(seconds.items(), key=lambda pair: -pair[1])


def _duration(seconds: float) -> str:
    return f"{seconds:.3f} s" if seconds < 10 else f"{seconds:,.1f} s"


def render(report: Report, context: text.Context) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"side_by_side": side_by_side, "visible": visible, "duration": _duration}
    results = sorted(report.entries, key=lambda result: (not result.fails, _ORDER[result.status]))
    statuses = {result.id: result.status for result in results}
    slowest = sorted(results, key=lambda result: -result.seconds)[:_BARS]
    page = environment.get_template("report.html").render(
        report=report,
        text=text,
        context=context,
        failures=[result for result in results if result.fails],
        most_cards=MOST_CARDS,
        most_bars=_BARS,
        tally=Counter(result.label for result in results),
        most_findings=_MOST_FINDINGS,
        rows=[_table_row(result) for result in results],
        class_counts={
            each.id: Counter(statuses[name] for name in each.entries if name in statuses)
            for each in report.classes
        },
        groups=_time_by_group(results),
        slowest=[(result.id, result.seconds) for result in slowest],
        total_seconds=sum(result.seconds for result in results),
    )
    # GitHub obeys `##[command]` and lines that start with `::`, and a report may be in its log.
    return re.sub(r"(?m)^( *)::", r"\1&#58;:", page).replace("##[", "##&#91;").encode()
