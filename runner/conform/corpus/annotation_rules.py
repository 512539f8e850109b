"""Faults of an [[annotation]] table."""

import re
from collections.abc import Iterator, Sequence

from conform.common.text import suggestion
from conform.corpus.checks import matches_anything
from conform.model.findings import Finding
from conform.model.schema.cases import AnnotationRule
from conform.model.schema.values import Regex

_DIAGNOSTIC_GROUPS = (
    "level",
    "code",
    "message",
    "up",
    "down",
    "same",
    "line",
    "optional",
    "one_of",
    "some_of",
    "config",
)
_WRITE_FIELDS = ("level", "code", "message", "text", "up", "line", "config")


def rule_faults(rules: Sequence[AnnotationRule], path: str) -> Iterator[Finding]:
    for rule in rules:
        for problem in _rule_problems(rule):
            yield Finding("bad-entry", f"{path}: an [[annotation]] {problem}", path)


def _rule_problems(rule: AnnotationRule) -> Iterator[str]:
    if rule.pattern and rule.comment is None:
        yield from _pattern_problems(rule, rule.pattern)
    elif rule.pattern or not (rule.comment or "").strip():
        yield "needs either a `comment` or a `pattern`"
    elif rule.means != "diagnostic" or rule.level or rule.exit or rule.write:
        yield "has a `comment`, so it can have no `means`, `level`, `exit` or `write`"


def _pattern_problems(rule: AnnotationRule, pattern: Regex) -> Iterator[str]:
    is_diagnostic = rule.means == "diagnostic"
    known = _DIAGNOSTIC_GROUPS if is_diagnostic else ("text", "config")
    for name in pattern.groupindex:
        if name not in known:
            yield f"names the group `{name}`; for `{rule.means}` they are {', '.join(known)}"
    is_complete = rule.means in ("diagnostic", "clean") or (rule.means == "exit" and rule.exit)
    if not is_complete and "text" not in pattern.groupindex:
        yield f"needs a group `(?P<text>...)` for `{rule.means}`"
    if matches_anything(pattern):
        yield "has a `pattern` that matches anything"
    if rule.level and not is_diagnostic:
        yield "has a `level`, which is for diagnostics"
    for name in set(re.findall(r"\{(\w+)\}", rule.write or "")) - set(_WRITE_FIELDS):
        yield f"has `{{{name}}}` in `write`{suggestion(name, _WRITE_FIELDS)}"
