"""Joining the runs of an entry's variants into the entry's result."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from conform.engine.variants.runs import VariantRun
from conform.model.results import Result, VariantResult

MOST_FAILURES = 20
"""How many failing runs of one variant are reported, beside each that fails in a new way."""


class VariantResults:
    """The results so far of one entry's variant runs, which come back in any order."""

    def __init__(self, result: Result, runs: Sequence[VariantRun]) -> None:
        self._result = result
        self._order = {run: index for index, run in enumerate(runs)}
        self._counts = Counter(run.variant for run in runs)
        self._waiting = len(runs)
        self._seconds = result.seconds
        self._noteworthy: list[tuple[VariantRun, Result]] = []

    def add(self, run: VariantRun, outcome: Result) -> bool:
        """Take one run's result. Returns whether it was the last."""
        self._waiting -= 1
        self._seconds += outcome.seconds
        if outcome.warm and not self._result.warm:
            self._result = replace(self._result, warm=True)
        if outcome.findings or outcome.kept:
            self._noteworthy.append((run, outcome))
        return not self._waiting

    def joined(self) -> Result:
        result, failures = self._result, Counter[str]()
        findings, kept = list(result.findings), list(result.kept)
        kinds = set[tuple[str, str]]()
        for run, outcome in sorted(self._noteworthy, key=lambda pair: self._order[pair[0]]):
            failures[run.variant] += bool(outcome.findings)
            kept += outcome.kept
            new = {(run.variant, each.code) for each in outcome.findings} - kinds
            if new or failures[run.variant] <= MOST_FAILURES:
                findings += outcome.findings
            kinds |= new
        ran = [
            VariantResult(name, "failed" if failures[name] else "passed", total, failures[name])
            for name, total in self._counts.items()
        ]
        return replace(
            result,
            seconds=round(self._seconds, 4),
            findings=tuple(findings),
            variants=(*ran, *result.variants),
            kept=tuple(kept),
            symptoms=result.symptoms.union(*(each.symptoms for _, each in self._noteworthy)),
        )
