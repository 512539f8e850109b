"""Inherited settings that reach no entry. These show only in the corpus as a whole."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conform.common import globs
from conform.common.files import is_inside
from conform.common.text import is_near, some
from conform.corpus.annotation_rules import idle_paths
from conform.corpus.discovery import discover, suites
from conform.corpus.loading import as_far_as_read, load, provenance_of
from conform.corpus.project import Project
from conform.corpus.settings import Settings
from conform.corpus.stores.store import Found
from conform.corpus.unread_keys import UNREAD, idle_targets, reads_tolerance
from conform.corpus.validation import when_files
from conform.corpus.variants import is_for
from conform.model.checks import dialects_of
from conform.model.entry import Entry, Rejection
from conform.model.findings import Finding
from conform.model.layout import CONFIG, corpus_path, id_at
from conform.model.schema.values import Texts
from conform.model.schema.variants import Variant
from conform.model.step import Step

if TYPE_CHECKING:
    from conform.corpus.cases.suite import Suite


def unused_settings(project: Project, everything: Sequence[Found], group: str = "") -> list[Found]:
    """Reject each file that has such a setting. `everything` is the corpus, or all of a `group`."""
    faults = list(_Search(project, everything, group).faults())
    return [
        Rejection(id_at(path), path, tuple(f for f in faults if f.path == path), is_entry=False)
        for path in dict.fromkeys(each.path for each in faults)
    ]


class _Search:
    def __init__(self, project: Project, everything: Sequence[Found], group: str) -> None:
        self._project, self._everything, self._group = project, everything, group

    def faults(self) -> Iterator[Finding]:
        return (finding for finding in self._faults() if self._is_judged(finding.path))

    def _is_judged(self, path: str) -> bool:
        """A file above the group reaches other entries too, which are not at hand."""
        return not self._group or is_inside(path, corpus_path(self._group))

    def _faults(self) -> Iterator[Finding]:
        stores = (each for each in self._everything if not isinstance(each, Rejection))
        groups = sorted({each.group for each in stores})
        settings = list(map(self._project.settings, groups))
        yield from self._idle_tables(settings)
        for suite in suites(self._everything):
            yield from self._suite_faults(suite)
        yield from self._idle_runs(settings)
        yield from self._idle_subjects(settings)
        yield from self._idle_normalizers(settings)
        yield from self._idle_defaults(settings)
        yield from self._idle_rules(settings)

    def _idle_tables(self, settings: Sequence[Settings]) -> Iterator[Finding]:
        tables = {(r.path, r.glob): r for each in settings for r in each.entries.all}
        used = set[tuple[str, str]]()
        if tables:
            for found in self._everything:
                rules = self._project.settings(_group_of(found)).entries.selecting(found.entry)
                used.update((rule.path, rule.glob) for rule in rules)
        for key, rule in tables.items():
            if key not in used:
                message = f"{rule.path}: [entries] has `{rule.glob}`, which selects no entry"
                yield Finding("bad-entry", message, rule.path, help="globs start at the group")
        for name in self._project.fixture_steps:
            if not any(name in each.fixtures for each in self._entries(CONFIG)):
                yield Finding(UNREAD, f"{CONFIG}: no entry has `{name}` in its `fixtures`", CONFIG)

    def _suite_faults(self, suite: "Suite") -> Iterator[Finding]:
        path = suite.settings_path
        has_steps = suite.spec.dialect and self._project.settings(suite.group).steps_path == path
        if has_steps and all(map(_has_steps_from_source, self._entries(path))):
            yield Finding(UNREAD, f"{path}: transcripts take no [[step]]", path)
        from conform.corpus.cases.finding import idle_further_globs

        for glob in idle_further_globs(suite):
            yield Finding(UNREAD, f"{path}: `with` has `{glob}`, which fits no file", path)
        if self._is_judged(path):
            yield from self._unread_files(suite, path)

    def _unread_files(self, suite: "Suite", path: str) -> Iterator[Finding]:
        from conform.corpus.cases.strays import STRAY_ADVICE, stray_cases, unread_further_files

        # Other groups may read them, but those are found only where it matters.
        if not (any(stray_cases(suite, ())) or any(unread_further_files(suite, ()))):
            return
        everything = discover(self._project) if self._group else self._everything
        others = [other for other in suites(everything) if other.group != suite.group]
        if strays := list(map(suite.shown, stray_cases(suite, others))):
            message = f"{path}: {some(strays)} looks like a test, but is no case of any group"
            yield Finding("unread-file", message, path, help=STRAY_ADVICE)
        if further := list(unread_further_files(suite, others)):
            message = f"{path}: `with` adds {some(further)}, whose annotations nothing reads"
            advice = "name all the files to read in the `paths` of [[annotation]]"
            yield Finding("unread-file", message, path, help=advice)

    def _idle_runs(self, settings: Sequence[Settings]) -> Iterator[Finding]:
        variants = {(path, v.name): v for each in settings for path, v in each.variants}
        for (path, _), variant in variants.items():
            yield from self._variant_faults(path, variant)
        steps = {(each.steps_path, s.name): s for each in settings for s in each.steps if s.when}
        for (path, name), step in steps.items():
            if self._never_fits(path, step):
                yield Finding(UNREAD, f"{path}: the `when` of step `{name}` fits no entry", path)

    def _idle_subjects(self, settings: Sequence[Settings]) -> Iterator[Finding]:
        configs = {(c.path, name): c.table for own in settings for name, c in own.configs.items()}
        for (path, name), config in configs.items():
            steps = (step for entry in self._entries(path) for step in entry.steps)
            if config.subject and not config.step and _name_other_subjects(steps, config.subject):
                lack = (
                    f"configuration `{name}` tests `{config.subject}`, but each step names another"
                )
                yield Finding(UNREAD, f"{path}: {lack}", path, help="drop a step's `subject`")

    def _idle_normalizers(self, settings: Sequence[Settings]) -> Iterator[Finding]:
        for path, normalizer in dict.fromkeys(n for each in settings for n in each.normalizers):
            for idle in idle_targets(normalizer, self._entries(path)):
                message = f"{path}: a normaliser is `in` `{idle}`, which no entry compares"
                yield Finding(UNREAD, message, path)

    def _idle_defaults(self, settings: Sequence[Settings]) -> Iterator[Finding]:
        given = {(path, key): own for own in settings for key, path in own.default_paths.items()}
        for (path, key), own in given.items():
            usual = getattr(Step(), key, None)
            if own.defaults.get(key, usual) == usual:
                continue
            steps = (step for entry in self._entries(path) for step in entry.steps)
            if key == "tolerance" and not any(map(reads_tolerance, steps)):
                message = f"{path}: [defaults] has a `tolerance`, but no step compares numbers"
                yield Finding(UNREAD, message, path)
            elif key != "tolerance" and self._is_never_taken(path, key, usual):
                yield Finding(UNREAD, f"{path}: [defaults] has `{key}`, which no step takes", path)

    def _is_never_taken(self, path: str, key: str, usual: object) -> bool:
        has_steps = False
        for step in (step for entry in self._entries(path) for step in entry.steps):
            # A case's steps start in its folder, whatever the default.
            if getattr(step, key) != usual and not (key == "cwd" and step.script):
                return False
            has_steps = True
        return has_steps

    def _idle_rules(self, settings: Sequence[Settings]) -> Iterator[Finding]:
        pairs = (pair for own in settings for pair in zip(own.rule_paths, own.rules, strict=True))
        rules = {(path, id(rule)): rule for path, rule in pairs}
        for (path, _), rule in rules.items():
            yield from idle_paths(rule, partial(self._entries, path), self._project.forms, path)

    def _within(self, path: str) -> Iterator[Found]:
        below = id_at(os.path.dirname(path))
        if not self._is_judged(path):
            return iter(())
        return (each for each in self._everything if not below or each.id.startswith(f"{below}/"))

    def _entries(self, path: str) -> Iterator[Entry]:
        """The entries below a file. They are loaded lazily, since the first is often enough."""
        return filter(None, (as_far_as_read(load(self._project, e)) for e in self._within(path)))

    def _never_fits(self, path: str, step: Step) -> bool:
        """A step with `asserts` is for packages that may come later, so only a near miss counts."""
        wanted = {
            part for glob in step.when or () for part in glob.split("/") if not globs.is_glob(part)
        }
        is_slip = False
        for package in (each.package for each in self._entries(path)):
            if when_files(step, package):
                return False
            names = {part for name in package.files for part in name.split("/")} - wanted
            is_slip = is_slip or any(_is_slip(name, part) for name in names for part in wanted)
        return is_slip or not step.asserts

    def _variant_faults(self, path: str, variant: Variant) -> Iterator[Finding]:
        # Each glob and class must reach an entry, or a misspelt one would hide behind the rest.
        parts = {each: replace(variant, entries=Texts([each])) for each in variant.entries}
        parts |= {each: replace(variant, classes=Texts([each])) for each in variant.classes}
        for named, part in parts.items():
            if not any(self._reaches(part, path, each) for each in self._within(path)):
                message = f"{path}: variant `{variant.name}` is for no entry under `{named}`"
                advice = "correct its `entries` or `class`"
                yield Finding("inert-variant", message, path, variant=variant.name, help=advice)

    def _reaches(self, variant: Variant, path: str, found: Found) -> bool:
        about = provenance_of(self._project, found) if variant.classes else None
        return is_for(variant, path, found.entry, about.classes if about else ())


def _is_slip(name: str, wanted: str) -> bool:
    """A shared suffix alone makes no slip: ox.toml is none for demo.toml."""
    stem, wanted_stem = os.path.splitext(name)[0], os.path.splitext(wanted)[0]
    return is_near(name, wanted) and is_near(stem, wanted_stem)


def _name_other_subjects(steps: Iterable[Step], subject: str) -> bool:
    """Whether there are steps, and each starts a subject of its own that is not this one."""
    has_steps = False
    for step in steps:
        if step.subject in (None, subject):
            return False
        has_steps = True
    return has_steps


def _has_steps_from_source(entry: Entry) -> bool:
    return any(dialect.gives_steps for dialect in dialects_of(entry))


def _group_of(found: Found) -> str:
    return (
        os.path.dirname(corpus_path(found.entry)) if isinstance(found, Rejection) else found.group
    )
