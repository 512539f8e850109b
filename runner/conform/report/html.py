"""One self-contained page."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from conform.common.text import clip, count, visible, visible_lines
from conform.common.words import Span
from conform.model.findings import Detail
from conform.model.results import Report, Result
from conform.report import sweeps, text
from conform.report.causes import example_of, grouped
from conform.report.excerpts import as_text, lines_of
from conform.report.marks import line_pairs, marks

_MOST_EAGER = 500
"""Past this many failures, a browser with scripts builds each card's body only as it is opened."""
_MOST_FINDINGS, _MOST_OPEN_CAUSES = 20, 40
_BARS = 12
_ORDER = {"failed": 0, "rejected": 1, "gap": 2, "skipped": 3, "passed": 4}
_CODE = re.compile(r"(?<![^\s(])`(.+?)`(?![^\s.,;:)])")
_ADDRESS = re.compile(r"""(https?://[^\s<>"'`]*[^\s<>"'`.,;:!?)\]])""")


class Row(NamedTuple):
    """One row of a side-by-side diff. None is a side that has no line there."""

    kind: Literal["change", "same", "note"]
    left: Markup | None
    right: Markup | None


def side_by_side(detail: Detail) -> Iterator[Row]:
    lines = lines_of(detail)
    changed = marks(lines)
    for old, new in line_pairs(lines):
        left, right = (
            None if n is None else _marked(lines[n].text, changed.get(n, [])) for n in (old, new)
        )
        if old is None or old != new:
            yield Row("change", left, right)
        elif lines[old].kind == "same":
            yield Row("same", left, right)
        else:
            yield Row("note", Markup.escape(as_text((lines[old],))[0]), None)


def _marked(line: str, spans: list[Span]) -> Markup:
    edges = [0, *(edge for span in spans for edge in span), len(line)]
    parts = (line[start:end] for start, end in pairwise(edges))
    return Markup().join(
        Markup("<mark>{}</mark>").format(each) if n % 2 else each for n, each in enumerate(parts)
    )


def _linked(words: str) -> Markup:
    """Text in which each http(s) address is a link."""
    link = Markup('<a href="{0}" rel="noreferrer">{0}</a>')
    parts = _ADDRESS.split(visible(words))
    return Markup().join(link.format(each) if n % 2 else each for n, each in enumerate(parts))


def _prose(words: str) -> Markup:
    """A message, with what it has in back-ticks as code."""
    parts = _CODE.split(visible(words))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(each) if n % 2 else each for n, each in enumerate(parts))


def _failed_variants(result: Result) -> list[str]:
    return list(dict.fromkeys(each.variant for each in result.findings if each.variant))


def _table_row(result: Result, causes: list[int]) -> list[object]:
    about = result.provenance
    first = result.findings[0] if result.findings else None
    remarks = [f"error[{first.code}]: {clip(text.headline(first))}"] if first else []
    known = (line for each in result.known_findings for line in (each.code, *as_text(each.detail)))
    return [
        result.id,
        result.label,
        result.seconds,
        result.golden or "",
        visible(about.guards or about.feature),
        visible(about.method),
        list(map(visible, about.classes)),
        "; ".join(remarks + text.remarks(result)),
        causes,
        _group_of(result),
        " ".join(known),
    ]


def _group_of(result: Result) -> str:
    return result.id.partition("/")[0] + "/" if "/" in result.id else "(no group)"


def _time_by_group(report: Report) -> list[tuple[str, str, float]]:
    """Each bar's name, its link and its seconds."""
    seconds: dict[str, float] = {}
    for result in report.entries:
        seconds[_group_of(result)] = seconds.get(_group_of(result), 0) + result.seconds
    bars = [(name, f"#group={quote(name)}&sort=time", each) for name, each in seconds.items()]
    if report.subject and report.subject.built:
        bars.append(("(the build)", "", report.build_seconds))
    return sorted(bars, key=lambda bar: -bar[-1])


def _anchor(entry: str) -> str:
    return f"entry={quote(entry)}"


def _duration(seconds: float) -> str:
    return f"{seconds:.3f} s" if seconds < 10 else f"{seconds:,.1f} s"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "side_by_side": side_by_side,
        "as_text": as_text,
        "visible": visible,
        "duration": _duration,
        "linked": _linked,
        "anchor": _anchor,
        "prose": _prose,
        "example": example_of,
        "failed_variants": _failed_variants,
        "visible_lines": visible_lines,
        "counted": count,
        "clip": clip,
    }
    return environment.get_template("report.html")


def render(report: Report, context: text.Context) -> bytes:
    groups, causes_of = grouped(report.entries), dict[str, list[int]]()
    for number, group in enumerate(groups):
        for name in group.entries:
            causes_of.setdefault(name, []).append(number)
    failures = [result for result in report.entries if result.findings]
    failures.sort(key=lambda result: causes_of.setdefault(result.id, [])[:1])
    others = (each for each in report.entries if not each.findings)
    results = [*failures, *sorted(others, key=lambda result: _ORDER[result.status])]
    # An entry with several results counts by the worst.
    statuses = {result.entry: result.status for result in reversed(results)}
    slowest = sorted(results, key=lambda result: -result.seconds)[:_BARS]
    page = _template().render(
        report=report,
        text=text,
        sweeps=sweeps,
        is_sweep=report.command == "sweep",
        context=context,
        causes=groups,
        causes_of=causes_of,
        most_open_causes=_MOST_OPEN_CAUSES,
        failures=failures,
        is_lazy=len(failures) > _MOST_EAGER,
        most_bars=_BARS,
        tally=Counter(result.label for result in results),
        most_findings=_MOST_FINDINGS,
        rows=[_table_row(result, causes_of.get(result.id, [])) for result in results],
        class_counts={
            each.id: Counter(statuses[name] for name in each.entries if name in statuses)
            for each in report.classes
        },
        groups=_time_by_group(report),
        slowest=[(each.id, f"#{_anchor(each.id)}", each.seconds) for each in slowest],
        total_seconds=sum(result.seconds for result in results),
    )
    # GitHub obeys `##[command]` and lines that start with `::`, and a report may be in its log.
    return re.sub(r"(?m)^( *)::", r"\1&#58;:", page).replace("##[", "##&#91;").encode()
