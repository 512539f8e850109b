"""Joining the runs of an entry's variants into the entry's result."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from conform.results import Result, VariantResult
from conform.variants.plan import Trial

MOST_FAILURES = 20
"""Of one variant. Past that, further seeds tell a reader nothing new."""


class Tally:
    def __init__(self, result: Result, trials: Sequence[Trial]) -> None:
        self._result = result
        self._order = {trial: index for index, trial in enumerate(trials)}
        self._runs = Counter(trial.variant for trial in trials)
        self._waiting = len(trials)
        self._seconds = result.seconds
        self._noteworthy: list[tuple[Trial, Result]] = []

    def add(self, trial: Trial, outcome: Result) -> Result | None:
        """The entry's result, once this was its last trial."""
        self._waiting -= 1
        self._seconds += outcome.seconds
        if outcome.findings or outcome.kept:
            self._noteworthy.append((trial, outcome))
        return None if self._waiting else self._joined()

    def _joined(self) -> Result:
        result, failures = self._result, Counter[str]()
        findings, kept = list(result.findings), list(result.kept)
        for trial, outcome in sorted(self._noteworthy, key=lambda pair: self._order[pair[0]]):
            failures[trial.variant] += bool(outcome.findings)
            kept += outcome.kept
            if failures[trial.variant] <= MOST_FAILURES:
                findings += outcome.findings
        ran = [
            VariantResult(name, "failed" if failures[name] else "passed", runs, failures[name])
            for name, runs in self._runs.items()
        ]
        return replace(
            result,
            status="failed" if findings else "passed",
            seconds=round(self._seconds, 4),
            findings=tuple(findings),
            variants=(*ran, *result.variants),
            kept=tuple(kept),
        )
