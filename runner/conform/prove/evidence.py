"""Whether failing against a base or a mutant says anything about a bug."""

from collections.abc import Collection, Mapping
from typing import Literal

from msgspec import Struct

from conform.common.text import some
from conform.findings import OBSERVED, Finding
from conform.model import Subjects
from conform.prove.bench import Bench, sites_of
from conform.results import Result

_NOT_THE_SUBJECT = {"not-started", "misused", "worker-died"}
_BATCH, _MOST_CONTROLS = 3, 9
_TOO_MANY_FAILURES = 3
"""Printing a version does not vouch for a subject that fails this many unrelated entries."""

Behaviour = Literal["fails", "passes", "unknown"]


class Controls(Struct, frozen=True):
    """What shows that a base works apart from the bug."""

    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    version: bool | None = None

    @property
    def vouch(self) -> bool:
        if self.passed or (self.version is None and not self.failed):
            return True
        return bool(self.version) and len(self.failed) < _TOO_MANY_FAILURES

    def __str__(self) -> str:
        passed = ["its version"] * (self.version is True) + list(self.passed)
        failed = ["its version"] * (self.version is False) + list(self.failed)
        parts = [
            f"{verb} {some(names)}"
            for verb, names in (("passes", passed), ("fails", failed))
            if names
        ]
        return "; ".join(parts) or "no control: there is no `version` and no other passing entry"


def behaviour(result: Result) -> Behaviour:
    codes = {finding.code for finding in result.findings}
    if result.status == "passed":
        return "passes"
    by_subject = codes and codes <= OBSERVED.keys() - _NOT_THE_SUBJECT
    return "fails" if result.status == "failed" and by_subject else "unknown"


def run_controls(bench: Bench, other: Subjects, tried: Mapping[str, Result]) -> Controls:
    """`tried` is what the entries under test gave against `other`."""
    has_version = bench.subjects.main.identity.version is not None
    version = other.main.identity.version is not None if has_version else None
    passed = [name for name, result in tried.items() if result.status == "passed"][:_BATCH]
    failed: list[str] = []
    candidates = _candidates(bench, tried)
    while candidates and not passed and len(failed) < _MOST_CONTROLS:
        batch, candidates = sites_of(candidates[:_BATCH]), candidates[_BATCH:]
        here = bench.run(batch, bench.subjects, "running controls here", variants=False)
        sound = [site for site in batch if here[site.id].status == "passed"]
        there = bench.run(sound, other, "running controls", variants=False)
        for site in sound:
            (passed if there[site.id].status == "passed" else failed).append(site.id)
    return Controls(tuple(passed), tuple(failed), version)


def _candidates(bench: Bench, tried: Collection[str]) -> list[str]:
    """Entries that use the subject: first those of other classes, and one a group at a time."""
    entries = bench.entries
    classes = {each for name in tried for each in entries[name].provenance.classes}
    ranked, seen_in_group = [], dict[str, int]()
    for name, entry in entries.items():
        words = [word for step in entry.steps for word in step.run or ["CONFORM_SUBJECT"]]
        if (
            name not in tried
            and not (entry.faults or entry.gap)
            and "CONFORM_SUBJECT" in " ".join(words)
        ):
            group = name.rpartition("/")[0]
            seen_in_group[group] = seen_in_group.get(group, 0) + 1
            ranked.append(
                (not classes.isdisjoint(entry.provenance.classes), seen_in_group[group], name)
            )
    return [name for *_, name in sorted(ranked)]


def no_evidence(what: str, result: Result, controls: Controls) -> Finding | None:
    """Why a result that is not a pass proves nothing, if it does not."""
    path = f"corpus/{result.id}"
    if behaviour(result) == "unknown":
        odd = [
            each for each in result.findings if each.code not in OBSERVED.keys() - _NOT_THE_SUBJECT
        ]
        reason = f"{odd[0].code}: {odd[0].message}" if odd else result.reason
        detail = odd[0].detail if odd else ""
        return Finding("no-evidence", f"{what} gave no answer ({reason})", path, detail=detail)
    if not controls.vouch:
        return Finding("no-evidence", f"{what} passes no control: it {controls}", path)
    return None
