"""The cases that still fail, by cause, each with the key that would mend it."""

import re
from collections.abc import Iterable, Iterator

from conform.common.text import clip, count
from conform.model.findings import Finding
from conform.model.results import Result

_MOST_CAUSES = 6
_MENDS = {
    "no-golden": "record it with `conform run --bless`, or `exclude` it in [cases]",
    "wrong-exit": "if that status is right, give it as `exit` in [entries]",
    "golden-mismatch": "check `args`, `stdin` and `env` in [[step]], and `with` in [cases]",
    "missing-code": "check `args` in [[step]], and `pattern` in [refusal]",
    "extra-code": "check `args` in [[step]], and `with` in [cases]",
    "timed-out": "set `timeout` in [defaults], or `exclude` it in [cases]",
    "subject-unused": "add to `names` in conform.toml, or `exclude` it in [cases]",
}
_MARK = re.compile(r"`(\W*\w[\w-]*).*` cannot be read|no pattern reads `(\W*[A-Za-z_-]+)")
_UNREAD = "add an [[annotation]] or a member that reads it, or `exclude` it in [cases]"


def _cause(result: Result) -> tuple[str, str]:
    """What is wrong, and what would mend it."""
    first = result.findings[0]
    if mark := _MARK.search(first.message):
        return f"nothing reads `{(mark[1] or mark[2]).strip()}`", _UNREAD
    return first.code, _MENDS.get(first.code) or first.help or f"see `conform explain {first.code}`"


def failure_lines(results: Iterable[Result]) -> Iterator[str]:
    causes: dict[tuple[str, str], list[tuple[str, Finding]]] = {}
    for result in (result for result in results if result.findings):
        causes.setdefault(_cause(result), []).append((result.id, result.findings[0]))
    ranked = sorted(causes.items(), key=lambda item: -len(item[1]))
    for (what, mend), failures in ranked[:_MOST_CAUSES]:
        name, finding = failures[0]
        yield f"{count(len(failures), 'case')}, {what}: {mend}"
        yield f"  {name}: {clip(finding.message, 110)}"
    if rest := sum(len(failures) for _, failures in ranked[_MOST_CAUSES:]):
        yield f"{rest} more with other causes; `conform run` shows each"
