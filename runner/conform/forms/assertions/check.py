"""Assertions as a check.

With `at`, the value must exist, and `same_as` reads the other file at the same pointer. The subject
may not change a file that `same_as` or `differs_from` names. `writes` fails a step that changes
anything else in or beside the package. `ran` needs one match with a count of at least one. Reports
list the steps that `when` left out.
"""

from collections.abc import Iterable, Iterator

from conform.common.text import encode
from conform.corpus.checks import VACUOUS, expect_problems
from conform.corpus.validation import has_own_check
from conform.forms.assertions.failures import Failure, NotTheSame, WrongText
from conform.forms.assertions.judging import check_expect
from conform.forms.assertions.wording import assertion_finding
from conform.judge.output import find_all
from conform.model.causes import Difference
from conform.model.checks import Alarm, Check, StepRun
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.mismatches import AssertionFails, Mismatch, NothingRan
from conform.model.observation import Observation
from conform.model.schema.steps import Expect
from conform.model.schema.values import Regex


class Failed(AssertionFails, frozen=True):
    how: Failure

    def findings(self, entry: Entry, output: Detail) -> list[Finding]:
        return [assertion_finding(self.how)]

    def differences(self, entry: Entry, seen: Observation) -> Iterable[Difference]:
        """Only an assertion that states a whole text has one to compare."""
        from conform.judge.causes.lines import text_differences

        match self.how:
            case WrongText(Expect(equals=str(text)), actual):
                return text_differences(encode(text), actual)
            case NotTheSame(_, bytes(expected), bytes(actual)):
                return text_differences(expected, actual)
        return ()


class Assertions(Check, frozen=True):
    def states_an_answer(self, entry: Entry) -> bool:
        return has_own_check(entry) and not _are_all_vacuous(entry)

    def judge(self, run: StepRun) -> Iterator[Mismatch]:
        expects, ran = run.step.expect, run.step.ran
        if run.refuses and run.refuses.instead:
            expects, ran = run.refuses.instead.expect.get(run.step.name, ()), None
        for expect in expects:
            if failure := check_expect(expect, run.entry, run.step, run.seen):
                yield Failed(expect, failure)
        if ran and not _ran_a_test(ran, run.seen):
            yield NothingRan(ran.pattern)

    def spells_out(self, run: StepRun, alarm: Alarm) -> bool:
        # Matching the line is not enough: the program's own name, or `\w+`, does that by chance.
        words = alarm.words.lower()
        for text in _texts_about(run, alarm):
            if alarm.pattern.search(text) or (words and words in text.lower()):
                return True
        return False


def _texts_about(run: StepRun, alarm: Alarm) -> Iterator[str]:
    """The texts and the patterns of a step that may be about this message."""
    expects = [expect for expect in run.step.expect if expect.target == alarm.stream]
    for expect in expects:
        for text in (expect.equals, expect.contains):
            if isinstance(text, str) and alarm.is_crash:
                # The same words in another message, such as an interpreter's own, excuse nothing.
                parts = text.split("\n")
                yield from (p for p in parts if p in alarm.line or alarm.pattern.search(p))
            elif isinstance(text, str):
                yield text
    patterns = [expect.matches for expect in expects]
    patterns += [turn.expect for turn in run.step.dialogue or ()]
    for pattern in patterns:
        if pattern and pattern.search(alarm.line):
            yield pattern.pattern.removeprefix("^")


def _are_all_vacuous(entry: Entry) -> bool:
    vacuous = [
        any(code == VACUOUS for code, _ in expect_problems(expect, step))
        for step in entry.steps
        for expect in step.expect
        if not expect.forbids
    ]
    return bool(vacuous) and all(vacuous)


def _ran_a_test(pattern: Regex, seen: Observation) -> bool:
    streams = (seen.stdout, seen.stderr)
    counts = (match[1] or "" for each in streams for match in find_all(pattern, each, seen))
    return any(count.isdecimal() and count.strip("0") for count in counts)
