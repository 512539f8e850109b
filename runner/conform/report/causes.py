"""Grouping failures by cause. The console, the page and the JSON report all show these groups."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from conform.common.text import clip, count, some
from conform.model.causes import BREAKDOWNS, Cause, Hits
from conform.model.findings import Detail, Finding, Line
from conform.model.results import Result

_LEAST_FAILURES, _MOST_LISTED = 4, 20
_ORDER = {"crash": -1, "count": 1}
"""A count in a summary only follows from other causes."""


class Group(Struct):
    """The failures that show one cause. A failure may be in several groups."""

    cause: Cause
    example: Hits
    example_in: str
    """The shortest of their first places, and the result that has it."""
    hits: int = 0
    entries: list[str] = []


def hits_of(result: Result) -> list[Hits]:
    return [hits for finding in result.findings for hits in _hits_of(finding, result)]


def _hits_of(finding: Finding, result: Result) -> Iterable[Hits]:
    """A finding with no values to compare is known by its message, less its entry's own name."""
    if finding.causes is not None:
        return finding.causes
    message = finding.message
    for own in filter(None, (finding.path, result.path, result.entry)):
        if own in message:
            message = re.sub(rf"(?<![\w/-]){re.escape(own)}(?![\w-])", "…", message)
    text = finding.code + ": " + re.sub(r":(?<=[\w…]:)\d+", "", message)
    return [Hits(Cause.of("crash" if finding.code in BREAKDOWNS else "other", text), 1)]


def grouped(results: Iterable[Result]) -> list[Group]:
    """Crashes come first, and then the rarest, since one odd failure is lost among hundreds."""
    groups: dict[str, Group] = {}
    for result in sorted(results, key=lambda result: result.id):
        for hits in hits_of(result):
            if (group := groups.get(hits.cause.id)) is None:
                group = groups[hits.cause.id] = Group(hits.cause, hits, result.id)
            elif _size(hits) < _size(group.example):
                group.cause, group.example, group.example_in = hits.cause, hits, result.id
            group.hits += hits.count
            if group.entries[-1:] != [result.id]:
                group.entries.append(result.id)
    return sorted(
        groups.values(),
        key=lambda group: (_ORDER.get(group.cause.kind, 0), len(group.entries), group.entries[0]),
    )


def _size(hits: Hits) -> tuple[int, int]:
    return hits.size, len(hits.old or "") + len(hits.new or "")


def example_of(hits: Hits) -> Detail:
    """The place that a cause shows as a diff. A line that has only moved is neither old nor new."""
    old, new = (
        None if text is None else text.removesuffix("\n").split("\n")
        for text in (hits.old, hits.new)
    )
    if hits.old == hits.new or hits.cause.kind in ("crash", "other"):
        return tuple(Line("note", line) for line in new or ())
    return (*(Line("old", line) for line in old or ()), *(Line("new", line) for line in new or ()))


def published(results: Iterable[Result]) -> list[dict[str, Any]]:
    """`details.causes` of the JSON report."""
    return [
        {
            "id": group.cause.id,
            "kind": group.cause.kind,
            "text": group.cause.text,
            "hits": group.hits,
            "entries": group.entries,
        }
        for group in grouped(results)
    ]


def cause_lines(results: Iterable[Result]) -> Iterator[str]:
    """Nothing for a few failures, which are read one by one."""
    failures = [result for result in results if result.findings]
    if len(failures) < _LEAST_FAILURES:
        return
    groups = grouped(failures)
    causes = count(len(groups), "cause")
    yield f"{len(failures)} failures with {causes}, crashes and the rarest first:"
    # Where there are too many to list, both the rarest and the commonest are.
    middle = groups[_MOST_LISTED:-_MOST_LISTED]
    for index, group in enumerate(groups):
        if not _MOST_LISTED <= index < len(groups) - _MOST_LISTED:
            text, names = clip(group.cause.text, 200), some(group.entries, 2)
            yield f"{len(group.entries):>6}  {text}  ({names})"
        elif index == _MOST_LISTED:
            rest = len({name for each in middle for name in each.entries})
            further = count(len(middle), "further cause")
            yield f"{rest:>6}  with {further}, which --html and --json list"
    listed = groups[:_MOST_LISTED] + groups[-_MOST_LISTED:]
    if any(re.search(r"\b[_N]\b", group.cause.text) for group in listed):
        yield f"{'':>6}  (_ stands for any name, and N for any number)"
    yield ""
