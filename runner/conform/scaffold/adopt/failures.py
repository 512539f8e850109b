"""The cases that still fail, by cause, each with the key that would mend it."""

import re
from collections.abc import Iterable, Iterator

from conform.common.text import clip, count
from conform.model.findings import Finding
from conform.model.results import Result
from conform.report.excerpts import lines_of

_MOST_CAUSES = 6
_MENDS = {
    "no-golden": "record it with `conform run --bless`, or `exclude` it in [cases]",
    "wrong-exit": "if that status is right, give it as `exit` in [entries]",
    "golden-mismatch": "check `args`, `stdin`, `env` and `with`; for a filter, add [[normalize]]",
    "missing-code": "check `args` in [[step]], and `pattern` in [refusal]",
    "extra-code": "check `args` in [[step]], and `with` in [cases]",
    "timed-out": "set `timeout` in [defaults], or `exclude` it in [cases]",
    "subject-unused": "add to `names` in conform.toml, or `exclude` it in [cases]",
}
_MARK = re.compile(r"`(\W*\w[\w-]*).*` cannot be read|no pattern reads `(\W*[A-Za-z_-]+)")
_NOT_FOUND = re.compile(r"([\w.+-]+): (?:command )?not found$")
_UNREAD = "add an [[annotation]] or a member that reads it, or `exclude` it in [cases]"


def _telling(result: Result) -> Finding:
    """A wrong status beside a wrong answer is only a sign of that."""
    others = (finding for finding in result.findings if finding.code != "wrong-exit")
    return next(others, result.findings[0])


def _example(result: Result) -> str:
    """With the subject's own complaint, if it has one."""
    first, said = result.findings[0], ""
    if first.code == "wrong-exit":
        lines = (line.text.strip() for line in lines_of(first.detail) if line.kind != "heading")
        said = next(filter(None, lines), "")
    return clip(f"{result.id}: {said or _telling(result).message}", 150)


def _cause(first: Finding) -> tuple[str, str]:
    """What is wrong, and what would mend it."""
    if mark := _MARK.search(first.message):
        return f"nothing reads `{(mark[1] or mark[2]).strip()}`", _UNREAD
    return first.code, _MENDS.get(first.code) or first.help or f"see `conform explain {first.code}`"


def _missing_program(result: Result) -> tuple[str, str] | None:
    if match := _NOT_FOUND.search(_example(result)):
        return f"`{match[1]}` is not found", "if it is yours, add it to [subjects] with `names`"
    return None


def failure_lines(results: Iterable[Result]) -> Iterator[str]:
    causes: dict[tuple[str, str], list[Result]] = {}
    for result in (result for result in results if result.findings):
        cause = _missing_program(result) or _cause(_telling(result))
        causes.setdefault(cause, []).append(result)
    ranked = sorted(causes.items(), key=lambda item: -len(item[1]))
    for (what, mend), failures in ranked[:_MOST_CAUSES]:
        yield f"{count(len(failures), 'case')}, {what}: {mend}"
        yield f"  {_example(failures[0])}"
    if rest := sum(len(failures) for _, failures in ranked[_MOST_CAUSES:]):
        yield f"{rest} more with other causes; `conform run` shows each"
