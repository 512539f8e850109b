"""Grouping failures by finding and by like change, to show whether there is one cause or many."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conform.common.text import clip, count, some, visible
from conform.judge.crash_identity import crash_identity
from conform.model.findings import Finding
from conform.model.results import Result
from conform.report.excerpts import lines_of
from conform.report.words import line_pairs, word_changes

_LEAST_FAILURES, _MOST_LISTED, _MOST_CHANGES = 4, 12, 3
_WORDING = re.compile(r"^missing | was printed, but is not annotated")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+")


class Cause(NamedTuple):
    codes: str
    change: str
    """What its failures have in common beside their codes."""
    results: list[Result]


def causes(results: Iterable[Result]) -> list[Cause]:
    """The rarest come first: one odd failure is easily lost among hundreds that are alike."""
    groups: dict[tuple[str, tuple[str, ...]], list[Result]] = {}
    for result in (each for each in results if each.findings):
        codes = ", ".join(sorted({each.code for each in result.findings}))
        parts = sorted(set(_all_parts(result)))
        groups.setdefault((codes, tuple(parts)), []).append(result)
    found = [Cause(codes, _summary(parts), own) for (codes, parts), own in groups.items()]
    totals = Counter(each.codes for each in found for _ in each.results)
    return sorted(
        found, key=lambda each: (len(each.results), totals[each.codes], each.results[0].id)
    )


def _summary(parts: tuple[str, ...]) -> str:
    more = f"; and {len(parts) - _MOST_CHANGES} more" if len(parts) > _MOST_CHANGES else ""
    return "; ".join(clip(each, 120) for each in parts[:_MOST_CHANGES]) + more


def _all_parts(result: Result) -> Iterator[str]:
    """An annotation and the diagnostic printed in its place are one change."""
    by_line: dict[object, list[Finding]] = {}
    for each in result.findings:
        by_line.setdefault((each.step, each.path, each.line), []).append(each)
    for own in by_line.values():
        if own[0].line and [each.code for each in own] == ["missing-code", "extra-code"]:
            was, now = (visible(_WORDING.sub("", each.message)) for each in own)
            yield from _changed_words(was, now)
        else:
            yield from (part for each in own for part in _parts(each, result))


def _parts(finding: Finding, result: Result) -> Iterator[str]:
    """The words that change or, with no diff, the message less the entry's own name."""
    lines = lines_of(finding.detail)
    if "Traceback" in finding.message:
        text = "\n".join(each.text for each in lines)
        yield crash_identity("Traceback", "", text, ())
        return
    if not any(each.kind in ("old", "new") for each in lines):
        message = finding.message
        for own in filter(None, (finding.path, result.path)):
            message = message.replace(own, "…")
        yield visible(re.sub(r"(?<=\w):\d+", "", message))
        return
    for old, new in line_pairs(lines):
        was, now = (None if index is None else lines[index].text for index in (old, new))
        if old == new:
            if was and was.startswith("… and"):
                yield "further differences, which may not be alike"
        elif was is None or now is None:
            yield _NUMBER.sub("N", f"adds `{now}`" if was is None else f"drops `{was}`")
        else:
            yield from _changed_words(was, now)


def _changed_words(was: str, now: str) -> Iterator[str]:
    for each in word_changes(was, now):
        gone, come = was[slice(*each.old)], now[slice(*each.new)]
        if gone and come:
            yield f"`{gone}` → `{come}`"
        else:
            yield f"drops `{gone}`" if gone else f"adds `{come}`"


def cause_lines(results: Iterable[Result]) -> Iterator[str]:
    """Nothing for a few failures, which are read one by one."""
    found = causes(results)
    if (total := sum(len(each.results) for each in found)) < _LEAST_FAILURES:
        return
    yield f"{total} failures of {count(len(found), 'kind')}, the rarest first:"
    # Where there are too many to list, both the rarest and the commonest are.
    middle = found[_MOST_LISTED:-_MOST_LISTED]
    for index, cause in enumerate(found):
        if not _MOST_LISTED <= index < len(found) - _MOST_LISTED:
            names = some((each.id for each in cause.results), 2)
            yield f"{len(cause.results):>6}  {cause.codes}: {cause.change}  ({names})"
        elif index == _MOST_LISTED:
            codes = some(dict.fromkeys(each.codes for each in middle))
            rest = sum(len(each.results) for each in middle)
            yield f"{rest:>6}  in {len(middle)} further kinds of {codes}"
    yield ""
