"""Faults that a [cases] table has by itself."""

import re
from collections.abc import Iterator
from itertools import chain

from conform.common.text import some
from conform.model.findings import Finding
from conform.model.goldens import EXIT, golden_file, golden_name_of
from conform.model.layout import REFUSES
from conform.model.schema.cases import FROM, Cases


def cases_faults(spec: Cases, has_configs: bool, path: str) -> Iterator[Finding]:
    problems = [*_glob_problems(spec), *_golden_problems(spec, has_configs)]
    problems += _cutting_problems(spec)
    return (Finding("bad-entry", f"{path}: [cases] {each}", path) for each in problems)


def _glob_problems(spec: Cases) -> Iterator[str]:
    if not spec.match or any(g.split("/")[0] == "" or ".." in g.split("/") for g in spec.match):
        yield "needs globs in `match` that are relative to `from`, with no `..`"
    elif len(kinds := {glob.endswith("/") for glob in spec.match}) > 1:
        yield "has a `match` for both files and folders; give each its own group"
    elif True in kinds and (spec.is_cut or spec.dialect):
        yield "takes folders, so it can have no `split`, `members` or `dialect`"
    for glob in (*spec.match, *spec.exclude):
        if re.search(r"\{\w*[,}]", glob):
            yield f"has braces in `{glob}`, where they are plain text; list each glob"


def _golden_problems(spec: Cases, has_configs: bool) -> Iterator[str]:
    for key, templates in spec.golden.items():
        if problem := golden_key_problem(key):
            yield problem
        if len({"{config}" in each for each in templates}) != len(templates) or not templates:
            yield f"needs for `{key}` one path, or one with `{{config}}` and one without"
    further = spec.further or ()
    for text in chain(*spec.golden.values(), further):
        known = ["file", "stem"]
        if text in further and text.startswith(FROM):
            known.append("from")
        if has_configs and text not in further:
            known.append("config")
        for name in set(re.findall(r"\{(\w+)\}", text)) - set(known):
            allowed = some(f"{{{placeholder}}}" for placeholder in known)
            yield f"has `{{{name}}}` in `{text}`, where it can have {allowed}"
    yield from _conflicts(spec)


def _conflicts(spec: Cases) -> Iterator[str]:
    if spec.dialect and (spec.is_cut or spec.golden):
        yield "has a `dialect`, whose files hold their own answers, so no `golden` or `members`"
    if spec.dialect and (spec.cwd or spec.unstated != "rejected"):
        yield "has a `dialect`, whose files run by their own rules, so no `cwd` or `unstated`"
    if spec.unstated == "unchanged" and spec.match and spec.match[0].endswith("/"):
        yield "takes folders, which no step can print `unchanged`"


def golden_key_problem(key: str) -> str:
    target = golden_name_of(golden_file(key)).target
    is_known = target.is_stream or target.is_file or target == EXIT or key.endswith(REFUSES)
    if is_known and {"", ".", ".."}.isdisjoint(key.split("/")):
        return ""
    kinds = "STEP.stdout, STEP.stderr, STEP.exit, STEP.files/PATH or refuses.txt"
    return f"has the golden `{key}`; it can be {kinds}, in quotes"


def _cutting_problems(spec: Cases) -> Iterator[str]:
    if spec.split:
        for group in sorted(spec.split.groupindex.keys() - {"name", "codes"}):
            yield f"names the group `{group}` in `split`, where it can have `name` and `codes`"
    for name in (spec.main or "", *spec.members.values(), *spec.include.values()):
        if match := re.search(r"\{(?:file|stem|config)\}", name):
            yield f"has `{match[0]}` in the name `{name}`, where it is plain text"
    for key in ("main", "include", "trim", "marker", "comment", "escape"):
        if getattr(spec, key) and not spec.is_cut:
            yield f"has `{key}`, which needs `split` or `members`"
    for pattern, name in spec.members.items():
        try:
            re.compile(pattern).sub(name, "")
        except (re.error, IndexError, OverflowError) as error:
            yield f"has a bad pattern or name in `members`, `{pattern}`: {error}"
    for pattern in spec.include:
        try:
            if not re.compile(pattern).groups:
                yield f"needs a group for the file's path in `include`, `{pattern}`"
        except (re.error, OverflowError) as error:
            yield f"has a bad pattern in `include`, `{pattern}`: {error}"
