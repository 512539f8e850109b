"""Turning what a step printed into new goldens and codes."""

from collections.abc import Iterator

from msgspec.structs import replace

from conform.bless.codes import with_codes
from conform.common.content import Content
from conform.corpus.refuses import REFUSES
from conform.findings import Finding
from conform.judge.compare import Comparison, comparisons, mismatch, updated
from conform.judge.output import normalized
from conform.judge.refusal import diagnostics, refusal_at, unpaired
from conform.judge.step import goldens_for
from conform.model import Entry, Observation, Refuses
from conform.schema.steps import Step
from conform.variants.claim import VALUE, spelling

Taken = dict[str, bytes | None]
"""New bytes by path in the entry."""


class _Taker:
    """Reviews each step: takes what a bless may mend, and lets the other findings stand."""

    mendable: tuple[str, ...] = ("golden-mismatch",)

    def __init__(
        self, entry: Entry, prefix: str, *, is_first: bool, value: str | None = None
    ) -> None:
        self._entry, self._prefix, self._is_first, self._value = entry, prefix, is_first, value
        self._new: Taken = {}
        self._silent = ""

    def taken(self) -> Taken:
        """A subject that prints nothing at all gets an empty first golden."""
        if self._is_first and self._silent and not self._new:
            return {self._prefix + self._silent: b""}
        return self._new

    def __call__(self, step: Step, seen: Observation, findings: list[Finding]) -> list[Finding]:
        if any(finding.code not in self.mendable for finding in findings):
            return findings
        refuses = refusal_at(self._entry, step, seen)
        if step.stdout not in ("json", "ignore") and not (refuses or seen.stdout.size):
            self._silent = f"{step.name}.stdout"
        try:
            if refuses:
                self._take_codes(refuses, seen)
            for each in self._failing(step, seen, refuses, findings):
                self._new[self._prefix + each.name] = self._new_golden(each, step, seen)
        except ValueError as error:
            why = f"cannot be blessed: {error}"
            return [replace(each, help=why) for each in findings] or [Finding("no-golden", why)]
        return []

    def _take_codes(self, refuses: Refuses, seen: Observation) -> None:
        """A variant's codes are in a TOML file, which no bless writes."""

    def _failing(
        self, step: Step, seen: Observation, refuses: Refuses | None, findings: list[Finding]
    ) -> Iterator[Comparison]:
        if any(finding.path.startswith("$CONFORM_GOLDEN") for finding in findings):
            raise ValueError("the variant's `rewrite` writes this golden")
        places = {finding.path for finding in findings}
        if self._is_first:
            # A stream that only a `lacks` or a default speaks of may be the first golden.
            step = replace(step, expect=(), ran=None)
        goldens = goldens_for(self._entry, refuses)
        for each in comparisons(step, seen, goldens, only_goldens=bool(refuses)):
            if (
                each.golden.path in places
                if each.golden
                else mismatch(each, self._entry, step, seen)
            ):
                yield each

    def _new_golden(self, each: Comparison, step: Step, seen: Observation) -> bytes:
        if each.actual is None:
            raise ValueError(f"{each.what} was not written; if that is right, delete its golden")
        actual = normalized(each.actual, seen, self._entry.normalizers)
        old = each.golden.content.read() if each.golden else b""
        if not self._value:
            return updated(old, actual, each.mode, step.tolerance)
        mark, value = VALUE.encode(), spelling(self._value, each.mode)
        return updated(old.replace(mark, value), actual, each.mode, step.tolerance).replace(
            value, mark
        )


class VariantTaker(_Taker):
    def __init__(self, claimed: Entry, name: str, value: str | None, *, is_first: bool) -> None:
        super().__init__(claimed, f"golden/@{name}/", is_first=is_first, value=value)


class EntryTaker(_Taker):
    mendable = ("golden-mismatch", "missing-code", "extra-code")

    def __init__(self, entry: Entry, root: str, *, is_first: bool) -> None:
        super().__init__(entry, "golden/", is_first=is_first)
        self._root = root

    def _take_codes(self, refuses: Refuses, seen: Observation) -> None:
        dialect = self._entry.refusal
        printed = diagnostics(dialect, seen)
        if not printed:
            raise ValueError("the subject printed no diagnostic")
        missing, extra = unpaired(refuses.codes, printed, dialect)
        if dialect.repeats == "ignore":
            missing = [each for each in refuses.codes if each in missing]
        if (refuses.further or dialect.further == "allow") and len(missing) < len(refuses.codes):
            # Further codes stay unlisted, but a listed one that moved is followed.
            moved = {each.code.lower() for each in missing}
            extra = [each for each in extra if each.code.lower() in moved]
        if missing or extra:
            old = Content.of_file(f"{self._root}/{refuses.path}").read()
            self._new[REFUSES] = with_codes(old, missing, extra)
