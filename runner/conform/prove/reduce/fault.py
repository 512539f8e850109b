"""The fault that a smaller input must still show, and the test of one input."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from conform.common.content import TooLarge
from conform.common.text import decode, some
from conform.corpus.loading import MAY_LACK, as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.stores.store import Store
from conform.engine.pool import Workplace
from conform.engine.steps import Execution, Tolerated, run_steps
from conform.engine.symptoms import symptoms_of
from conform.judge.output import normalized, normalizers_for
from conform.model import mismatches as m
from conform.model.causes import BREAKDOWNS, Symptom
from conform.model.findings import Fault
from conform.model.goldens import STREAMS, file_target
from conform.model.plan import Plan
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.model.tree import Blob

_WRONG_ANSWERS: Tolerated = (m.WrongAnswer,)
"""A smaller input has another answer, so these do not keep later steps from running."""
_FAILURES = (*BREAKDOWNS, "misused", "not-started")
_UNMET = ("missing-code", "extra-code")
_PLACE = re.compile(r"(?<=\w)(?::\d+)+|\bline \d+|(?<=\w)\(\d+,\d+\)|^ *\d+ *(?=\|)")


class Sign(Struct, frozen=True, order=True):
    """One thing that a run shows."""

    side: Literal["here", "base"]
    symptom: Symptom

    def __str__(self) -> str:
        if self.side == "base":
            return f"on the base, {self.symptom}"
        is_compared = self.symptom.code in ("prints", "exits")
        return f"here, {self.symptom}" if is_compared else str(self.symptom)


class SameFault(Struct, frozen=True):
    """An input shows the fault if it has one of `any_of`, and no sign that is new."""

    any_of: frozenset[Sign]
    known: frozenset[Sign]

    def is_met(self, signs: frozenset[Sign]) -> bool:
        breakdowns = {each for each in signs if each.symptom.code in BREAKDOWNS}
        # Beside a crash, it does not matter what else the subject says.
        relevant = breakdowns if min(self.any_of).symptom.code in BREAKDOWNS else signs
        return bool(signs & self.any_of) and relevant <= self.known

    def __str__(self) -> str:
        return some(map(str, sorted(self.any_of)), 2)


class Tester(Struct, frozen=True):
    """Runs versions of one entry. Workers inherit it."""

    project: Project
    store: Store
    here: Subjects
    base: Subjects | None
    may_lack: frozenset[str] = MAY_LACK
    banners: frozenset[str] = frozenset()
    """The lines, with numbers blanked, by which the two sides differ even on an empty input."""

    def signs(self, changes: Mapping[str, Blob | None], place: Workplace) -> frozenset[Sign]:
        """None at all for an input that makes the entry malformed."""
        try:
            loaded = load(self.project, self.store.edited(changes))
            codes = {each.code for each in Result.of(loaded).findings}
            entry = as_far_as_read(loaded)
            if entry is None or not codes <= {*self.may_lack, "orphan-golden"}:
                return frozenset()
            place.lock(entry.locks)
            ours = run_steps(Plan(entry, self.here), place.settings, _WRONG_ANSWERS)
            if self.base is None:
                return frozenset(_signs_alone(ours))
            theirs = run_steps(Plan(entry, self.base), place.settings, _WRONG_ANSWERS)
            return frozenset(_disagreements(ours, theirs, self.banners))
        except (Fault, TooLarge):
            return frozenset()


def wanted_from(signs: frozenset[Sign]) -> SameFault | None:
    """The plainest fault among them: a crash or a hang, then an annotation, then a difference."""
    for codes in (BREAKDOWNS, _UNMET):
        if found := [each for each in signs if each.symptom.code in codes]:
            return SameFault(frozenset([min(found)]), signs)
    for code in ("prints", "exits"):
        if found := [each for each in signs if each.symptom.code == code]:
            return SameFault(frozenset(found), signs)
    return None


def banners_in(signs: Iterable[Sign]) -> frozenset[str]:
    """`signs` are those of an empty input."""
    return frozenset(_blanked(sign.symptom.what) for sign in signs if sign.symptom.code == "prints")


def _blanked(line: str) -> str:
    """A summary has counts, and a plural that goes with them."""
    return re.sub(r"\d+(?:( \w+?)s?\b)?", r"N\1", _PLACE.sub("", line.rstrip("\r\n")))


def _signs_alone(execution: Execution) -> Iterator[Sign]:
    symptoms = symptoms_of(execution)
    return (Sign("here", symptom) for symptom in symptoms if symptom.code in (*_FAILURES, *_UNMET))


def _disagreements(ours: Execution, theirs: Execution, banners: Container[str]) -> Iterator[Sign]:
    here, base = symptoms_of(ours), symptoms_of(theirs)
    signs = [Sign("here", one) for one in here] + [Sign("base", one) for one in base]
    if broken := [sign for sign in signs if sign.symptom.code in _FAILURES]:
        # What both do is no disagreement.
        if _failures(here) != _failures(base):
            yield from broken
        return
    # Annotations that one side meets, it must go on meeting.
    for sign in signs:
        if sign.symptom.code in _UNMET:
            yield Sign(sign.side, Symptom("unmet", sign.symptom.step, sign.symptom.code))
    yield from _differences(ours, theirs, banners)


def _failures(symptoms: frozenset[Symptom]) -> set[Symptom]:
    return {symptom.in_any_revision() for symptom in symptoms if symptom.code in _FAILURES}


def _differences(ours: Execution, theirs: Execution, banners: Container[str]) -> list[Sign]:
    """Those of the plainest kind in which the two sides differ."""
    outputs = [
        [(step, line) for step, line in _output(side) if _blanked(line) not in banners]
        for side in (ours, theirs)
    ]
    for here, base in (
        map(_lines, outputs),
        map(_failed_assertions, (ours, theirs)),
        map(_statuses, (ours, theirs)),
    ):
        if here != base:
            return [Sign("here", s) for s in here - base] + [Sign("base", s) for s in base - here]
    if outputs[0] == outputs[1]:
        return []
    what = "the same lines, with another order, place or line end"
    return [Sign("here", Symptom("prints", "", what))]


def _output(execution: Execution) -> Iterator[tuple[str, str]]:
    """Each line that an entry could check, with its step."""
    entry = execution.plan.entry
    for result in execution.steps:
        for target in (*STREAMS, *map(file_target, result.seen.files)):
            if result.step.mode(target) != "ignore" and (content := result.seen.content(target)):
                text = decode(
                    normalized(content, result.seen, normalizers_for(entry, target, content))
                )
                if script := result.step.script:
                    text = text.replace(script.separator, "status")
                yield from ((str(result.step.name), line) for line in text.splitlines(True))


def _lines(output: Iterable[tuple[str, str]]) -> Counter[Symptom]:
    """Places in the input are left out, since they change as lines go."""
    lines = ((step, line.rstrip("\r\n")) for step, line in output)
    return Counter(Symptom("prints", step, _PLACE.sub("", line)) for step, line in lines)


def _failed_assertions(execution: Execution) -> Counter[Symptom]:
    """They can show a difference in a stream or a file that is not compared."""
    return Counter(
        Symptom("prints", str(result.step.name), f"what fails assertion {number}")
        for result in execution.steps
        for number, expect in enumerate(result.step.expect, 1)
        if any(isinstance(x, m.AssertionFails) and x.expect == expect for x in result.mismatches)
    )


def _statuses(execution: Execution) -> Counter[Symptom]:
    return Counter(
        Symptom("exits", str(each.step.name), str(each.seen.status)) for each in execution.steps
    )
