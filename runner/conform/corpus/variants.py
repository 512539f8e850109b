"""Which variants an entry has, and whether each could prove anything."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.common import globs
from conform.common.text import suggestion
from conform.corpus.checks import BAD, Problem, expect_problems, states_an_answer
from conform.model.diagnostics import Refuses
from conform.model.entry import Entry
from conform.model.findings import Fault, Finding
from conform.model.goldens import GAP_OVERLAY, overlay_folder
from conform.model.layout import corpus_path
from conform.model.schema.values import InnerPath
from conform.model.schema.variants import FILE_TRANSFORMS, Variant
from conform.model.step import last_step
from conform.system.paths import normpath

INERT = "inert-variant"


def is_for(variant: Variant, path: str, entry: str, classes: Collection[str]) -> bool:
    """Whether a variant in the file `path` is for an entry. Its globs may be relative to there."""
    within = corpus_path(entry).removeprefix(os.path.dirname(path) + "/") if "/" in path else entry
    named = globs.matches_any(entry, variant.entries) or globs.matches_any(within, variant.entries)
    return (named or not variant.entries) and (
        not variant.classes or any(each in classes for each in variant.classes)
    )


def with_likes(variants: Sequence[Variant]) -> tuple[Variant, ...]:
    """Give each variant that is `like` another the claim of that other."""
    by_name = {str(variant.name): variant for variant in variants}
    return tuple(
        replace(each, outcome="different", refuses=to.refuses, exit=to.exit, expect=to.expect)
        if (to := by_name.get(each.like or ""))
        else each
        for each in variants
    )


def variant_faults(
    entry: Entry,
    variants: Sequence[tuple[str, Variant]],
    subjects: Collection[str],
    configs: Iterable[str],
    own: Collection[Variant],
) -> Iterator[Finding]:
    from conform.corpus.refuses import refuses_of

    by_name = {str(variant.name): variant for _, variant in variants}
    seen = {GAP_OVERLAY, *map(str.lower, configs)}
    for path, variant in variants:
        try:
            refuses_of(variant, path)
        except Fault as error:
            yield from error.findings
            continue
        problems = [
            *_step_problems(variant, entry),
            *_subject_problems(variant, subjects),
            *_file_problems(variant, entry),
            *_repeat_problems(variant),
        ]
        if variant.like is None:
            problems += _claim_problems(variant, entry)
        else:
            problems += _like_problems(variant, by_name.get(variant.like))
        if variant.name.lower() in seen:
            problems.append((BAD, "needs a name of its own, other than `gap` or a configuration's"))
        if variant in own and (variant.entries or variant.classes):
            problems.append((BAD, "is in entry.toml, where `entries` and `class` mean nothing"))
        seen.add(variant.name.lower())
        for code, problem in problems:
            message = f"{path}: variant `{variant.name}` {problem}"
            yield Finding(code, message, path, variant=variant.name)


def _step_problems(v: Variant, entry: Entry) -> Iterator[Problem]:
    has_args = v.args is not None or bool(v.extra_args)
    if not any((has_args, v.env, v.files, v.subject, v.transform, v.rewrite, v.oracle)):
        yield INERT, "changes nothing"
    if v.args is not None and v.extra_args:
        yield BAD, "has both `args` and `extra_args`"
    names = [*(step.name for step in entry.steps), *entry.left_out]
    if v.steps and not any((has_args, v.env, v.transform == "locale")):
        yield BAD, "has `steps`, which limits only arguments and variables"
    for name in v.steps:
        if name not in names:
            yield BAD, f"names `{name}`, which is no step{suggestion(name, names)}"
    reached = [step for step in entry.steps if v.reaches(step) and (v.steps or not step.always)]
    if (has_args and not any(step.takes_args for step in reached)) or (v.env and not reached):
        yield INERT, "changes no step that runs"


def _subject_problems(v: Variant, subjects: Collection[str]) -> Iterator[Problem]:
    for named in filter(None, (v.subject, v.oracle)):
        if named not in subjects:
            yield BAD, f"names `{named}`, which is not in [subjects]{suggestion(named, subjects)}"
    if v.oracle and v.oracle == v.subject:
        yield INERT, "compares a subject with itself"


def _file_problems(v: Variant, entry: Entry) -> Iterator[Problem]:
    for path in v.files:
        try:
            InnerPath.parse(path)
        except ValueError as error:
            yield BAD, f"has a bad name in `files`: {error}"
    for path in overwritten(entry, map(normpath, v.files)):
        reason = "which a step's `files` overwrites before the subject starts"
        yield INERT, f"changes `{path}`, {reason}"
    if v.paths and v.transform not in FILE_TRANSFORMS:
        yield BAD, "has `paths`, but no transform that changes files"
    if (v.transform == "comments") != bool(v.prefix):
        yield BAD, 'needs `transform = "comments"` and `prefix` together'


def _repeat_problems(v: Variant) -> Iterator[Problem]:
    if v.seeds and not v.rewrite:
        yield BAD, "has `seeds`, but no `rewrite`"
    if v.values is not None:
        words = (*(v.args or ()), *v.extra_args, *v.env.values())
        if not v.values or not any("{value}" in word for word in words):
            yield INERT, "needs some `values`, and `{value}` in its arguments or `env`"
        if any("\0" in value for value in v.values):
            yield BAD, "has a value with a NUL character, which no argument can hold"


def overwritten(entry: Entry, paths: Iterable[str]) -> list[str]:
    """Those of these files of the package that `files` replaces before a subject can see them."""
    written = set[str]()
    for step in entry.steps:
        written |= step.files.keys()
        if step.takes_args or not any(each.takes_args for each in entry.steps):
            break
    return [path for path in paths if path in written]


def _has_own_claim(v: Variant) -> bool:
    return bool(v.refuses is not None or v.exit or v.expect)


def _like_problems(v: Variant, other: Variant | None) -> Iterator[Problem]:
    if other is None or not other.has_own_goldens:
        yield BAD, f"is like `{v.like}`, which is no `different` variant with its own goldens"
    if _has_own_claim(v) or v.oracle or v.outcome == "refused":
        yield BAD, "is `like` another, so it can make no claim of its own"


def _claim_problems(v: Variant, entry: Entry) -> Iterator[Problem]:
    if v.outcome == "same" and (_has_own_claim(v) or v.covers):
        keys = "`refuses`, `exit`, `expect` or `covers`"
        yield BAD, f"needs an `outcome` other than `same` for {keys}"
    if v.outcome == "refused" and (v.oracle or v.expect or (v.exit and 0 in v.exit)):
        yield BAD, "must be refused, so it can have no `oracle`, `expect` or exit status 0"
    is_about_codes = (v.refuses or v.outcome == "refused") and not _listed(v).has_only_messages
    if is_about_codes and entry.refusal.pattern is None:
        yield BAD, "is about a refusal, but there is no [refusal] with a `pattern`"
    if v.spelled and not v.covers:
        yield BAD, "has `spelled`, but `covers` nothing"
    if entry.steps:
        for expect in v.expect:
            yield from expect_problems(expect, last_step(entry.steps))
    if lacks_own_golden(entry, v):
        yield "no-golden", f"has no golden of its own in {entry.place(overlay_folder(v.name))}/"


def lacks_own_golden(entry: Entry, variant: Variant) -> bool:
    """Whether a `different` variant states no answer, and has no `rewrite` that could write one."""
    has_golden = (
        entry.overlays.get(variant.name)
        or not _listed(variant).is_empty
        or any(map(states_an_answer, variant.expect))
    )
    return variant.has_own_goldens and not (has_golden or variant.rewrite)


def _listed(variant: Variant) -> Refuses:
    """A malformed list has a finding of its own, and counts as empty here."""
    from conform.corpus.refuses import refuses_of

    with suppress(Fault):
        return refuses_of(variant)
    return Refuses(())
