"""Faults of an [[annotation]] table."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from conform.common.globs import fits_file
from conform.common.text import suggestion
from conform.corpus.checks import matches_anything
from conform.model.checks import statements_of
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.forms import Forms, with_checks
from conform.model.schema.cases import AnnotationRule
from conform.model.schema.values import InnerPaths, Regex
from conform.model.schema.variants import Variant
from conform.model.tree import Blob, Tree

_DIAGNOSTIC_GROUPS = (
    "level",
    "code",
    "message",
    "up",
    "down",
    "same",
    "line",
    "offset",
    "column",
    "path",
    "placeless",
    "optional",
    "one_of",
    "some_of",
    "config",
)
_WRITE_FIELDS = ("level", "code", "message", "text", "up", "line", "column", "config")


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
    if rule.means != "diagnostic" and (rule.ordered or rule.match != "contains"):
        yield "has `match` or `ordered`, which are for diagnostics"
    for pattern, text in rule.replace.items():
        try:
            re.sub(pattern, text, "")
        except (re.error, IndexError, OverflowError) as error:
            yield f"has a bad pattern or text in `replace`, `{pattern}`: {error}"


def _pattern_problems(rule: AnnotationRule, pattern: Regex) -> Iterator[str]:
    is_diagnostic = rule.means == "diagnostic"
    known = _DIAGNOSTIC_GROUPS if is_diagnostic else ("text", "config")
    for name in pattern.groupindex:
        if name not in known:
            yield f"names the group `{name}`; for `{rule.means}` they are {', '.join(known)}"
    needs_no_text = rule.means in ("diagnostic", "clean", "nothing")
    is_complete = needs_no_text or (rule.means == "exit" and rule.exit)
    if not is_complete and "text" not in pattern.groupindex:
        yield f"needs a group `(?P<text>...)` for `{rule.means}`"
    if matches_anything(pattern) and not rule.paths:
        yield "has a `pattern` that matches anything"
    if rule.level and not is_diagnostic:
        yield "has a `level`, which is for diagnostics"
    for name in set(re.findall(r"\{(\w+)\}", rule.write or "")) - set(_WRITE_FIELDS):
        yield f"has `{{{name}}}` in `write`{suggestion(name, _WRITE_FIELDS)}"


def idle_paths(
    rule: AnnotationRule, entries: Callable[[], Iterable[Entry]], forms: Forms, path: str
) -> Iterator[Finding]:
    """A glob that fits no file may be for one that comes later, unless an annotation is unread."""
    for glob in rule.paths:
        if any(_fits_a_file(entry, glob) for entry in entries()):
            continue
        wider = replace(rule, paths=InnerPaths(["**"]))
        unread = (name for entry in entries() for name in _unread(entry, wider, forms))
        if rule.is_selective and (file := next(unread, None)):
            idle = f"[[annotation]] has `{glob}` in `paths`, which fits no file"
            yield Finding("unread-setting", f"{path}: {idle}, and {file} is not read", path)


def lost_with(rule: AnnotationRule, entry: Entry, forms: Forms, path: str) -> Iterator[Finding]:
    """For a rule that an earlier [entries] table gave the entry, and a later one took away."""
    if file := next(_unread(entry, rule, forms), None):
        problem = f"its `annotation` replaces an earlier table's, so one in {file} is not read"
        yield Finding("unread-setting", f"{path}: {problem}", path, help="list both rules there")


def _fits_a_file(entry: Entry, glob: str) -> bool:
    start = f"{entry.case.folder}/" if entry.case else ""
    return any(fits_file(name.removeprefix(start), glob) for name in entry.package.files)


def _unread(entry: Entry, rule: AnnotationRule, forms: Forms) -> Iterator[str]:
    """The files in which this rule would find something more than the entry's own rules do."""
    read = {(statement.file, statement.line) for statement in statements_of(entry)}
    wider = replace(entry, rules=(rule,), checks=())
    for statement in statements_of(with_checks(wider, forms)):
        if (statement.file, statement.line) not in read:
            yield entry.source_place(statement.file)


def unread_in_files(entry: Entry, variant: Variant, forms: Forms, path: str) -> Iterator[Finding]:
    """Annotations are read before a variant applies, so none that it adds is checked."""
    if file := _with_new_annotation(entry, variant.files, forms):
        problem = f"variant `{variant.name}` adds an annotation to {file}, where nothing reads it"
        advice = "state it with the variant's `refuses`, `expect` or goldens"
        yield Finding("unread-setting", f"{path}: {problem}", path, help=advice)


def unread_in_step_files(entry: Entry, forms: Forms, path: str) -> Iterator[Finding]:
    for step in entry.steps:
        if step.own and (file := _with_new_annotation(entry, step.files, forms)):
            problem = f"step `{step.name}` writes an annotation to {file}, where nothing reads it"
            advice = "state it with the step's `expect` or goldens"
            yield Finding("unread-setting", f"{path}: {problem}", path, help=advice)


def _with_new_annotation(entry: Entry, files: Mapping[str, str], forms: Forms) -> str | None:
    """The first of these files that states an answer which the package does not."""
    if not (files and entry.rules):
        return None
    package = Tree.of({name: Blob(text.encode()) for name, text in files.items()})
    case = entry.case and replace(entry.case, own_files=tuple(package.files), dialect=None)
    changed = with_checks(replace(entry, package=package, case=case, checks=()), forms)
    known = {(statement.file, statement.text) for statement in statements_of(entry)}
    answers = (added for added in statements_of(changed) if added.role == "answer")
    return next((added.file for added in answers if (added.file, added.text) not in known), None)
