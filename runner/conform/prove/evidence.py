"""Whether failing against a base or a mutant says anything about a bug.

A control shows that a base works apart from the bug. Other entries that pass here are tried there,
from other classes first, until one passes or nine have failed. If fewer than three failed, it is
enough that the subject's `version` works, unless the base alone fails them with emptied files too.
The same count is made within the entry's configuration; for one of `[subjects]`, one failure with
no pass is enough.

With no `version` and no other entry, `--version` is tried. If the subject does not know that, the
base must turn it down in the same words, and must also act alike when the entry's files are empty.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import some
from conform.model.codes import OBSERVED
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.prove import usage_errors
from conform.prove.inputs import other_inputs
from conform.prove.prover import PLAIN_COPY, Prover
from conform.prove.signs_of_life import acts_alike, fails_on_nothing
from conform.subject.build import usual_version
from conform.system.programs import COULD_NOT_START

_BY_THE_SUBJECT = {*OBSERVED, "flaky"} - {"not-started", "misused", "worker-died", "subject-unused"}
"""The findings that show what a subject did, and not that it never got to work."""
_BATCH, _MOST_CONTROLS = 3, 9
REPEATS = 2
"""How many more times a result must come again before a proof rests on it."""

COMES_AND_GOES = "make the entry repeatable or, if the bug comes and goes, raise `--repeat`"
_ADD_A_CONTROL = (
    "add and bless any input that already worked, with `conform new ENTRY --from FILE "
    "--feature TEXT --method TEXT`; or give "
    "[subject] in conform.toml a `version`, which is any arguments that make it exit with 0"
)
_BREAKS_ALL = (
    "choose a base that works apart from the bug, or add an entry that passes there; if the bug "
    "itself breaks every input, your entries guard it already, and in a contract its commit can "
    "say `Conform-Waiver: it broke every entry`"
)
_TOO_MANY_FAILURES = 3
"""Printing a version does not vouch for a subject that fails this many unrelated entries."""


class Controls(Struct, frozen=True):
    """How a base or a mutant fares apart from the bug: on other entries, and on `version`."""

    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    version: bool | None = None
    unvouched: tuple[str, ...] = ()
    """The tried entries in whose own configuration, or with whose own subjects, it fails all."""
    empty_input: bool = False
    """With no other control, whether it does as the subject does with an empty input."""
    fails_empty_input: bool = False
    """Whether it also fails the other entries when their files are empty."""

    @property
    def vouch(self) -> bool:
        """Whether they show that it works in general."""
        if self.passed or self.empty_input:
            return True
        is_broken = self.fails_empty_input or len(self.failed) >= _TOO_MANY_FAILURES
        return bool(self.version) and not is_broken

    @property
    def exist(self) -> bool:
        return bool(self.passed or self.failed or self.empty_input) or self.version is not None

    def __str__(self) -> str:
        if self.empty_input:
            return "does as the subject does with an empty input, and with `--version`"
        passed, failed = list(self.passed), list(self.failed)
        if self.version is not None:
            (passed if self.version else failed).insert(0, "its version")
        outcomes = (("passes", passed), ("fails", failed))
        parts = [f"{verb} {some(names)}" for verb, names in outcomes if names]
        return "; ".join(parts) + (", even with an empty input" if self.fails_empty_input else "")


class ControlsProgress(Protocol):
    def controls(self, what: str, controls: Controls) -> None: ...


def run_controls(
    prover: Prover, other: Subjects, tried: Mapping[str, Result], last: Collection[str] = ()
) -> Controls:
    """Run unrelated entries on `other` until one passes, in each setting that an entry fails in.

    `tried` is what the entries under test gave there. Those in `last` are tried last.
    """
    failing = {name: each.entry for name, each in tried.items() if each.status != "passed"}
    if not failing:
        return Controls()
    outcomes = dict.fromkeys(_passing_beside(failing.values(), tried), True)
    candidates = sorted(_candidates(prover.entries, tried), key=lambda name: name in last)
    settings = {name: _setting(prover.entries[name]) for name in (*tried, *candidates)}
    unvouched: list[str] = []
    for setting in dict.fromkeys(settings[name] for name in failing):
        own = {name: passes for name, passes in outcomes.items() if settings[name] == setting}
        if not own:
            own = _until_one_passes(
                prover, other, [n for n in candidates if settings[n] == setting]
            )
            outcomes |= own
        if setting.is_broken(own):
            unvouched += (name for name in failing if settings[name] == setting)
    if not any(outcomes.values()) and len(outcomes) < _MOST_CONTROLS:
        outcomes |= _until_one_passes(prover, other, [n for n in candidates if n not in outcomes])
    return _with_version(prover, other, failing, outcomes, unvouched)


def _passing_beside(failing: Collection[str], tried: Mapping[str, Result]) -> list[str]:
    """The tried entries that pass are controls already."""
    return [name for name, each in tried.items() if each.entry not in failing and each.ran_subject]


def _with_version(
    prover: Prover,
    other: Subjects,
    failing: Collection[str],
    outcomes: Mapping[str, bool],
    unvouched: Collection[str],
) -> Controls:
    """The outcomes of control entries, with the signs of life that need no entry."""
    passed = [name for name, passes in outcomes.items() if passes]
    failed = [name for name, passes in outcomes.items() if not passes]
    ours, theirs = prover.subjects.main, other.main
    versions = ours.identity.version, theirs.identity.version
    pass_env = prover.project.config.sandbox.pass_env
    if not (ours.spec.version or outcomes):
        versions = usual_version(ours, pass_env), usual_version(theirs, pass_env)
    works = _version_works(*versions)
    if works is None and not outcomes:
        entries = (prover.entries[name] for name in failing)
        if all(acts_alike(entry, ours, theirs, pass_env) for entry in entries):
            return Controls(empty_input=True)
    controls = Controls(tuple(passed[:_BATCH]), tuple(failed), works, tuple(unvouched))
    if failed and not passed and controls.vouch:
        entries = (prover.entries[name] for name in failed)
        is_broken = all(fails_on_nothing(entry, ours, theirs, pass_env) for entry in entries)
        return replace(controls, fails_empty_input=is_broken)
    return controls


class _Setting(NamedTuple):
    """What may be broken as a whole, while the rest works."""

    config: str | None
    subjects: frozenset[str | None]
    """None stands for the main one."""

    def is_broken(self, outcomes: Mapping[str, bool]) -> bool:
        """The version is the main subject's, so it excuses no failure of another."""
        enough = _TOO_MANY_FAILURES if self.subjects == {None} else 1
        return len(outcomes) >= enough and not any(outcomes.values())


def _setting(entry: Entry) -> _Setting:
    return _Setting(entry.config, frozenset(step.subject or entry.subject for step in entry.steps))


def _until_one_passes(prover: Prover, other: Subjects, candidates: list[str]) -> dict[str, bool]:
    """Whether each that was tried passes on `other`. Only those that pass here are tried."""
    outcomes: dict[str, bool] = {}
    while candidates and not any(outcomes.values()) and len(outcomes) < _MOST_CONTROLS:
        batch, candidates = candidates[:_BATCH], candidates[_BATCH:]
        here = prover.run(batch, prover.subjects, "running controls here", variants=False)
        sound = [name for name in batch if here[name].status == "passed" and here[name].ran_subject]
        there = prover.run(sound, other, "running controls", variants=False)
        outcomes |= {name: result.status == "passed" for name, result in there.items()}
    return outcomes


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


class _Objection(NamedTuple):
    problem: str
    detail: Detail = ()
    advice: str = ""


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
            found[name] = _no_evidence(what, first, result)
    return found


def _no_evidence(what: str, objection: _Objection, result: Result) -> Finding:
    problem, detail, advice = objection
    return Finding("no-evidence", f"{what} {problem}", result.path, detail=detail, help=advice)


def _doubts_from_repeating(
    prover: Prover, other: Subjects, what: str, tried: Mapping[str, Result]
) -> dict[str, Finding]:
    """One sample proves nothing: it must fail there three times in all, and never here."""
    found, wary = dict[str, Finding](), usage_errors.wary_of_usage_errors(other)
    failures = {name: _failures(each) for name, each in tried.items()}
    unsure = list(tried)
    for _ in range(REPEATS):
        for name, result in prover.run(unsure, wary, "running again").items():
            failures[name] += _failures(result)
            for each in (each for each in result.findings if each.code == "misused"):
                found[name] = _no_evidence(what, _no_answer(each), result)
        steady = [name for name in tried if name not in found]
        for name, result in prover.run(steady, prover.subjects, "running again").items():
            if result.findings:
                found[name] = _unsteady("it passed here, but not again", result)
        unsure = [name for name in tried if failures[name] <= REPEATS and name not in found]
    for name in unsure:
        found[name] = _unsteady(f"it failed on {what}, but not again", tried[name])
    return found


def _unsteady(message: str, result: Result) -> Finding:
    return Finding("no-evidence", message, result.path, help=COMES_AND_GOES)


def _no_answer(finding: Finding) -> _Objection:
    advice = usage_errors.ADVICE if finding.code == "misused" else ""
    return _Objection(f"gave no answer ({finding.code}: {finding.message})", finding.detail, advice)


def _failures(result: Result) -> int:
    is_by_the_subject = any(each.code in _BY_THE_SUBJECT for each in result.findings)
    return max(result.failures, 1) if is_by_the_subject else 0


def _objections(
    prover: Prover, other: Subjects, result: Result, controls: Controls
) -> Iterator[_Objection]:
    findings = result.findings or result.known_findings
    for each in findings:
        if each.code not in _BY_THE_SUBJECT:
            yield _no_answer(each)
    if not findings:
        yield _Objection(f"gave no answer ({result.reason})")
    advice = _ADD_A_CONTROL if controls.version is None else ""
    if not controls.exist:
        lack = "add `version`, or another entry, as a control"
        if prover.subjects.main.spec.version:
            lack = "`version` is no control, since the subject itself fails with those arguments"
        yield _Objection(f"may be broken in general: {lack}", advice=advice)
    elif not controls.vouch:
        lack = "fails too many controls" if controls.version else "passes no control"
        yield _Objection(f"{lack}: it {controls}", findings[0].detail, advice or _BREAKS_ALL)
    elif result.id in controls.unvouched:
        yield _Objection(f"passes no control with this configuration and subject: it {controls}")
    for each in findings:
        if each.status in COULD_NOT_START and not controls.passed:
            yield _Objection(f"does not start: it {each.message}", each.detail)
    for problem in other_inputs(prover.entries[result.id], prover.project, prover.subjects, other):
        yield _Objection(problem)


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
