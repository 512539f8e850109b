"""Whether failing against a base or a mutant says anything about a bug."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from conform.common.content import Content
from conform.common.files import is_inside
from conform.common.text import some
from conform.engine.engine import Engine
from conform.model.codes import OBSERVED
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.prove.prover import PLAIN_COPY, Prover
from conform.subject.files import named_paths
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
        if self.passed or (self.version is None and not self.failed):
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
        return "; ".join(parts) or "no control: there is no `version` and no other passing entry"


class ControlsProgress(Protocol):
    def controls(self, what: str, controls: Controls) -> None: ...


def report_controls(
    engine: Engine, what: str, controls: Controls, progress: ControlsProgress
) -> None:
    """Show the controls. If there are none, that is a note, which goes into every report."""
    if controls.exist:
        progress.controls(what, controls)
    else:
        engine.note(f"{what} has {controls}")


def run_controls(
    prover: Prover, other: Subjects, tried: Mapping[str, Result], last: Collection[str] = ()
) -> Controls:
    """Run unrelated entries on `other` until one passes.

    `tried` is what the entries under test gave there. Those in `last` are tried last.
    """
    passed = [name for name, each in tried.items() if each.status == "passed" and each.ran_subject]
    failed: list[str] = []
    candidates = sorted(_candidates(prover.entries, tried), key=lambda name: name in last)
    while candidates and not passed and len(failed) < _MOST_CONTROLS:
        batch, candidates = candidates[:_BATCH], candidates[_BATCH:]
        here = prover.run(batch, prover.subjects, "running controls here", variants=False)
        sound = [name for name in batch if here[name].status == "passed" and here[name].ran_subject]
        there = prover.run(sound, other, "running controls", variants=False)
        for name, result in there.items():
            (passed if result.status == "passed" else failed).append(name)
    return Controls(tuple(passed[:_BATCH]), tuple(failed), _version_works(prover.subjects, other))


def _version_works(here: Subjects, other: Subjects) -> bool | None:
    ours, theirs = here.main.identity.version, other.main.identity.version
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
    if not controls.vouch:
        lack = "fails too many controls" if controls.version else "passes no control"
        yield f"{lack}: it {controls}", findings[0].detail
    for each in findings:
        if each.status in COULD_NOT_START and not controls.passed:
            yield f"does not start: it {each.message}", each.detail
    for word in _lacking_files(prover.entries[result.id], prover.subjects, other):
        yield word, ()


def _lacking_files(entry: Entry, here: Subjects, other: Subjects) -> Iterator[str]:
    """How the other checkout differs in the files below {source} that steps name."""
    ours, theirs = (each.main.source for each in (here, other))
    words = [word for step in entry.steps for word in (*step.command_words, *step.env.values())]
    words += [text for variant in entry.variants for text in variant.env.values()]
    specs = [each.spec for each in (other.main, *other.named.values()) if each]
    commands = (word for spec in specs for word in spec.command)
    own = set(named_paths(commands, other.main.placeholders))
    for path in sorted(set(named_paths(words, other.main.placeholders))):
        inner = path.removeprefix(theirs)
        if is_inside(path, theirs) and not os.path.exists(path) and os.path.exists(ours + inner):
            yield f"has no {{source}}{inner}, which a step needs"
        elif path not in own and _are_other_scripts(path, ours + inner):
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
