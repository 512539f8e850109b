"""Whether failing against a base or a mutant says anything about a bug."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from conform.common.content import Content
from conform.common.files import is_inside
from conform.common.text import some
from conform.corpus.project import Project
from conform.model.codes import OBSERVED
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.prove.prover import PLAIN_COPY, Prover
from conform.subject.build import usual_version
from conform.subject.dependencies import dependencies
from conform.subject.files import every_file, named_paths
from conform.system.programs import COULD_NOT_START

_BY_THE_SUBJECT = {*OBSERVED, "flaky"} - {"not-started", "misused", "worker-died", "subject-unused"}
"""The findings that show what a subject did, and not that it never got to work."""
_BATCH, _MOST_CONTROLS = 3, 9
REPEATS = 2
"""How many more times a result must come again before a proof rests on it."""

COMES_AND_GOES = "make the entry repeatable or, if the bug comes and goes, raise `--repeat`"
_TOO_MANY_FAILURES = 3
"""Printing a version does not vouch for a subject that fails this many unrelated entries."""


class Controls(Struct, frozen=True):
    """How a base or a mutant fares apart from the bug: on other entries, and on `version`."""

    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    version: bool | None = None

    @property
    def vouch(self) -> bool:
        """Whether they show that it works in general."""
        if self.passed:
            return True
        return bool(self.version) and len(self.failed) < _TOO_MANY_FAILURES

    @property
    def exist(self) -> bool:
        return bool(self.passed or self.failed) or self.version is not None

    def __str__(self) -> str:
        passed, failed = list(self.passed), list(self.failed)
        if self.version is not None:
            (passed if self.version else failed).insert(0, "its version")
        outcomes = (("passes", passed), ("fails", failed))
        parts = [f"{verb} {some(names)}" for verb, names in outcomes if names]
        return "; ".join(parts)


class ControlsProgress(Protocol):
    def controls(self, what: str, controls: Controls) -> None: ...


def run_controls(
    prover: Prover, other: Subjects, tried: Mapping[str, Result], last: Collection[str] = ()
) -> Controls:
    """Run unrelated entries on `other` until one passes.

    `tried` is what the entries under test gave there. Those in `last` are tried last.
    """
    failing = {result.entry for result in tried.values() if result.status != "passed"}
    if not failing:
        return Controls()
    passed = [
        name for name, each in tried.items() if each.entry not in failing and each.ran_subject
    ]
    failed: list[str] = []
    candidates = sorted(_candidates(prover.entries, tried), key=lambda name: name in last)
    while candidates and not passed and len(failed) < _MOST_CONTROLS:
        batch, candidates = candidates[:_BATCH], candidates[_BATCH:]
        here = prover.run(batch, prover.subjects, "running controls here", variants=False)
        sound = [name for name in batch if here[name].status == "passed" and here[name].ran_subject]
        there = prover.run(sound, other, "running controls", variants=False)
        for name, result in there.items():
            (passed if result.status == "passed" else failed).append(name)
    ours, theirs = prover.subjects.main, other.main
    versions = ours.identity.version, theirs.identity.version
    if not (ours.spec.version or passed or failed):
        pass_env = prover.project.config.sandbox.pass_env
        versions = usual_version(ours, pass_env), usual_version(theirs, pass_env)
    return Controls(tuple(passed[:_BATCH]), tuple(failed), _version_works(*versions))


def _version_works(ours: str | None, theirs: str | None) -> bool | None:
    if ours is None:
        return None
    # A program that does nothing also exits with 0.
    return bool(theirs) or theirs == ours


def _candidates(entries: Mapping[str, Entry], tried: Collection[str]) -> list[str]:
    """Possible controls. Those of other classes come first, taken from each group in turn."""
    classes = {each for name in tried for each in entries[name].provenance.classes}
    tried_entries = {entries[name].entry for name in tried}
    ranked, seen_in_group = [], Counter[str]()
    for name, entry in entries.items():
        if entry.entry in tried_entries or entry.gap:
            continue
        group = name.rpartition("/")[0]
        seen_in_group[group] += 1
        related = not classes.isdisjoint(entry.provenance.classes)
        is_script = not any(step.is_subject for step in entry.steps)
        ranked.append((is_script, related, seen_in_group[group], name))
    return [name for *_, name in sorted(ranked)]


def doubts(
    prover: Prover, other: Subjects, what: str, tried: Mapping[str, Result], controls: Controls
) -> dict[str, Finding]:
    """For each entry whose failure against `other` proves nothing, why it does not."""
    found = first_doubts(prover, other, what, tried, controls)
    failing = {n: each for n, each in tried.items() if each.status != "passed" and n not in found}
    return found | _doubts_from_repeating(prover, other, what, failing)


def first_doubts(
    prover: Prover, other: Subjects, what: str, tried: Mapping[str, Result], controls: Controls
) -> dict[str, Finding]:
    """Those that show without another run."""
    found = {}
    for name, result in tried.items():
        objections = _objections(prover, other, result, controls)
        if result.status != "passed" and (first := next(objections, None)):
            problem, detail = first
            found[name] = Finding("no-evidence", f"{what} {problem}", result.path, detail=detail)
    return found


def _doubts_from_repeating(
    prover: Prover, other: Subjects, what: str, tried: Mapping[str, Result]
) -> dict[str, Finding]:
    """One sample proves nothing: it must fail there three times in all, and never here."""
    messages = dict[str, str]()
    failures = {name: _failures(each) for name, each in tried.items()}
    for _ in range(REPEATS):
        unsure = [name for name in tried if failures[name] <= REPEATS and name not in messages]
        for name, result in prover.run(unsure, other, "running again").items():
            failures[name] += _failures(result)
        steady = [name for name in tried if name not in messages]
        for name, result in prover.run(steady, prover.subjects, "running again").items():
            if result.findings:
                messages[name] = "it passed here, but not again"
    rare = {n: f"it failed on {what}, but not again" for n in tried if failures[n] <= REPEATS}
    return {
        name: Finding("no-evidence", message, tried[name].path, help=COMES_AND_GOES)
        for name, message in (rare | messages).items()
    }


def _failures(result: Result) -> int:
    is_by_the_subject = any(each.code in _BY_THE_SUBJECT for each in result.findings)
    return max(result.failures, 1) if is_by_the_subject else 0


def _objections(
    prover: Prover, other: Subjects, result: Result, controls: Controls
) -> Iterator[tuple[str, Detail]]:
    findings = result.findings or result.known_findings
    for each in findings:
        if each.code not in _BY_THE_SUBJECT:
            yield f"gave no answer ({each.code}: {each.message})", each.detail
    if not findings:
        yield f"gave no answer ({result.reason})", ()
    if not controls.exist:
        yield "may be broken in general: add `version`, or another entry, as a control", ()
    elif not controls.vouch:
        lack = "fails too many controls" if controls.version else "passes no control"
        yield f"{lack}: it {controls}", findings[0].detail
    for each in findings:
        if each.status in COULD_NOT_START and not controls.passed:
            yield f"does not start: it {each.message}", each.detail
    for word in _lacking_files(prover.entries[result.id], prover.project, prover.subjects, other):
        yield word, ()


def _lacking_files(
    entry: Entry, project: Project, here: Subjects, other: Subjects
) -> Iterator[str]:
    """How the other checkout differs in the files below {source} that the entry depends on."""
    ours, theirs = (each.main.source for each in (here, other))
    if ours == theirs:
        return
    needs = dependencies(entry, project.fixture_steps, other.main)
    if needs.unknown == "source":
        yield "may differ in any file that a step reaches through {source} itself"
    specs = [each.spec for each in (other.main, *other.named.values()) if each]
    own = set(
        named_paths((word for spec in specs for word in spec.command), other.main.placeholders)
    )
    for path in sorted(path for path in needs.paths if is_inside(path, theirs)):
        inner = path.removeprefix(theirs)
        # A folder in a variable may be the subject's own data, to which a fix can add a file.
        files = every_file(ours + inner) if path in needs.read_by_scripts else [ours + inner]
        for file in (file.removeprefix(ours) for file in files if os.path.exists(file)):
            if not os.path.exists(theirs + file):
                yield f"has no {{source}}{file}, which a step needs"
        if path not in own and _are_other_scripts(path, ours + inner):
            yield f"has another {{source}}{inner}, which a step runs and which is no subject"


def _are_other_scripts(*paths: str) -> bool:
    if not all(map(os.path.isfile, paths)):
        return False
    old, new = map(Content.of_file, paths)
    return not (old.same_as(new) or old.holds_any([b"\0"]))


def doubts_from_copying(
    prover: Prover, ids: Sequence[str], *, like_a_base: bool = False
) -> dict[str, Finding]:
    """Like `doubts`, for entries that need an ignored file and so fail in any other checkout."""
    if not ids:
        return {}
    message = f"it also fails against {PLAIN_COPY}, which has no ignored files"
    if like_a_base:
        message += " and has been through git's filters"
    advice = "commit the files that the subject needs, or have `build` make them"
    found = {}
    for name, result in prover.in_plain_copy(ids, like_a_base=like_a_base).items():
        if result.status != "passed":
            detail = result.findings[0].detail if result.findings else ()
            found[name] = Finding("no-evidence", message, result.path, detail=detail, help=advice)
    return found


def skipped_part(result: Result) -> str:
    """Why the entry, or one of its variants, could not run. Empty if all did."""
    return result.reason or next((each.reason for each in result.variants if each.missing), "")
