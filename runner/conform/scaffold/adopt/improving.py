"""Choosing among drafts, and changing one for as long as more of its cases come right."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from conform.common.text import count
from conform.model.schema.values import REFUSING
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.loosenings import loosenings
from conform.scaffold.adopt.mends import Mend, mends
from conform.scaffold.adopt.survey import Survey
from conform.scaffold.adopt.trials import Rank, Trial, Trials, Tried

_SAMPLE, _SCREENED, _MOST_MENDS = 24, 8, 12
_MOST_SECONDS_FOR_ALL = 120
"""If all the cases would take longer, and none has a status to learn, the sample must do."""
Item = TypeVar("Item")
_Mends = Callable[[Survey, Draft, Tried], Iterator[Mend]]


class Improved(NamedTuple):
    draft: Draft
    tried: Tried

    @property
    def answered(self) -> int:
        """How many of the tried cases printed an answer that they state."""
        trials = self.tried.trials.values()
        return sum(trial.has_answer and trial.rank > Rank.WRONG for trial in trials)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    return list(items[:: math.ceil(len(items) / most) or 1])


class Improver:
    def __init__(self, survey: Survey, trials: Trials) -> None:
        self._survey, self._trials = survey, trials

    def best_of(self, drafts: Sequence[Draft]) -> Improved:
        """The first of those that do best, once each has been improved."""
        best: Improved | None = None
        for draft in drafts:
            improved = self._improved(draft)
            if best is None or self._worth(improved) > self._worth(best):
                best = improved
            if best.answered and not best.tried.failing:
                break
        assert best is not None
        return best

    def _worth(self, improved: Improved) -> tuple[bool, float]:
        trials = improved.tried.trials.values()
        return bool(improved.answered), sum(_score(improved.draft, trial) for trial in trials)

    def _improved(self, draft: Draft) -> Improved:
        keys, started = self._trials.keys(draft), time.monotonic()
        sample = spread(keys, _SAMPLE)
        tried = self._trials.of(draft, sample)
        seconds_for_all = (time.monotonic() - started) * len(keys) / (len(sample) or 1)
        improved = self._climbed(Improved(draft, tried), mends)[0]
        is_hopeless = draft.needs_proof and not improved.answered
        is_affordable = draft.learns_statuses or seconds_for_all < _MOST_SECONDS_FOR_ALL
        if len(keys) == len(sample) or is_hopeless or not is_affordable:
            return improved
        everything = self._trials.of(improved.draft, self._trials.keys(improved.draft))
        return self._climbed(Improved(improved.draft, everything), mends)[0]

    def _climbed(
        self, improved: Improved, source: _Mends
    ) -> tuple[Improved, list[tuple[str, int]]]:
        """The result, and the line of each mend that was taken, with the cases that it won."""
        taken = []
        for _ in range(_MOST_MENDS):
            for mend in source(self._survey, *improved):
                if better := self._with(mend, improved):
                    taken.append((mend.line, _passing(better) - _passing(improved)))
                    improved = better
                    break
            else:
                break
        return improved, taken

    def _with(self, mend: Mend, old: Improved) -> Improved | None:
        """The mended draft, if some cases do better in it and none that passed now fails."""
        before = old.tried.trials
        failing = [key for key, trial in before.items() if _score(old.draft, trial) < Rank.PASSED]
        # A case that took too long would make every trial slow.
        failing = [key for key in failing if "timed-out" not in before[key].codes]
        hopeful = [key for key in failing if mend.may_help(before[key])]
        screened = self._trials.of(mend.draft, spread(hopeful, _SCREENED))
        if not any(
            _score(mend.draft, trial) > _score(old.draft, before[key])
            for key, trial in screened.trials.items()
        ):
            return None
        passing = [key for key in before if _score(old.draft, before[key]) == Rank.PASSED]
        checked = self._trials.of(mend.draft, spread(passing, _SAMPLE)).trials
        if any(_score(mend.draft, trial) < Rank.PASSED for trial in checked.values()):
            return None
        rest = self._trials.of(mend.draft, [key for key in failing if key not in screened.trials])
        trials = before | screened.trials | checked | rest.trials
        kept = {key: trials[key] for key in self._trials.keys(mend.draft) if key in trials}
        return Improved(mend.draft, Tried(screened.suite, kept))

    def advice(self, improved: Improved) -> list[str]:
        """Lines that would let more cases pass by checking less. They are tried, never written."""
        taken = self._climbed(improved, loosenings)[1]
        # A line that wins nothing may still be needed by a later one.
        while taken and not taken[-1][1]:
            taken.pop()
        wins = ("more case passes", "more cases pass")
        return [f"{line}  # {count(gain, *wins)}" for line, gain in taken]


def _score(draft: Draft, trial: Trial) -> float:
    if trial.rank == Rank.NEAR:
        return Rank.NEAR + 1 / (2 + trial.flaws)
    return Rank.PASSED if _has_status_to_learn(draft, trial) else trial.rank


def _passing(improved: Improved) -> int:
    return sum(_score(improved.draft, one) == Rank.PASSED for one in improved.tried.trials.values())


def _has_status_to_learn(draft: Draft, trial: Trial) -> bool:
    """A crash has another rank, and a status from 126 up is a shell's."""
    is_stated = trial.states_status or not draft.learns_statuses
    is_right = trial.rank == Rank.OTHER_STATUS or (trial.rank == Rank.NEAR and trial.has_answer)
    return is_right and trial.status in REFUSING and not is_stated


def with_statuses(improved: Improved) -> Draft:
    """The draft, with the status of each case that printed its answer."""
    draft, trials = improved.draft, list(improved.tried.trials.values())
    # Where no case prints its answer, a status may only mean that the subject was started wrongly.
    learnt = [one for one in trials if _has_status_to_learn(draft, one) and improved.answered]
    if not learnt:
        return draft
    statuses = ", ".join(map(str, sorted({trial.status or 0 for trial in learnt})))
    cases = count(len(learnt), "case exits", "cases exit")
    draft = draft.changed(
        f"the suite states no status, so today's is kept: {cases} with {statuses}"
    )
    names = _names(trials, improved.tried.suite.top)
    draft.by_case["recorded"] = dict.fromkeys(names.values(), False)
    is_subject_step = draft.step is not None and learnt[0].step == draft.step["name"]
    key = "exit" if is_subject_step else "golden"
    draft.by_case[key] = dict.fromkeys(names.values(), 0 if is_subject_step else {})
    for trial in learnt:
        value = trial.status if is_subject_step else {f"{trial.step}.exit": f"{trial.status}\n"}
        draft.by_case[key][names[trial.path]] = value
        draft.by_case["recorded"][names[trial.path]] = True
    return draft


def _names(trials: Iterable[Trial], top: str) -> dict[str, str]:
    """A trial may be from before `from` was raised."""
    return {trial.path: trial.path.removeprefix(f"{top}/") for trial in trials}
