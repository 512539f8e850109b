"""Turning what a step printed into new goldens and codes."""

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
from conform.schema.steps import STREAMS, Step
from conform.variants.claim import VALUE, spelling


class Taker:
    """Reviews each step: takes what a bless may mend, and lets the other findings stand."""

    def __init__(
        self, entry: Entry, folder: str, prefix: str, is_first: bool, value: str | None = None
    ) -> None:
        self._entry, self._folder, self._prefix = entry, folder, prefix
        self._is_first, self._value = is_first, value
        self._new: dict[str, bytes | None] = {}
        self._silent: str | None = None

    def taken(self) -> dict[str, bytes | None]:
        if self._is_first and not self._new and self._silent:
            return {self._prefix + self._silent: b""}
        return self._new

    def __call__(self, step: Step, seen: Observation, findings: list[Finding]) -> list[Finding]:
        entry = self._entry
        refuses = refusal_at(entry, step, seen)
        # A variant's codes are in a TOML file, which no bless writes.
        mendable = {"golden-mismatch", *(("missing-code", "extra-code") if self._folder else ())}
        if any(finding.code not in mendable for finding in findings):
            return findings
        if step.stdout not in ("json", "ignore") and not (refuses or seen.stdout.size):
            self._silent = f"{step.name}.stdout"
        try:
            if refuses and self._folder and (findings or not refuses.codes):
                self._take_codes(refuses, seen)
            compared = list(
                comparisons(step, seen, goldens_for(entry, refuses), only_goldens=bool(refuses))
            )
            if self._is_first and not (refuses or step.ready):
                compared += self._unasked(step, seen, {each.name for each in compared})
            for each in compared:
                if findings or self._is_first:
                    self._take(each, step, seen, findings)
        except ValueError as error:
            message = f"cannot be blessed: {error}"
            return [replace(each, help=message) for each in findings] or [
                Finding("no-golden", message)
            ]
        return []

    def _unasked(self, step: Step, seen: Observation, known: set[str]) -> list[Comparison]:
        """An entry's first golden may be of a stream that only a `lacks` or a default speaks of."""
        return [
            Comparison(name, stream, step.mode(stream), None, seen.stream(stream))
            for stream in STREAMS
            if (name := f"{step.name}.{stream}") not in known
            and self._folder
            and step.mode(stream) != "ignore"
            and not (stream == "stdout" and step.save)
        ]

    def _take(
        self, each: Comparison, step: Step, seen: Observation, findings: list[Finding]
    ) -> None:
        if each.golden and not any(finding.path == each.golden.path for finding in findings):
            if any(finding.path.startswith("$") for finding in findings):
                raise ValueError("the variant's `rewrite` writes this golden")
            return
        if not mismatch(each, self._entry, step, seen):
            return
        if each.actual is None:
            raise ValueError(f"{each.what} was not written; if that is right, delete its golden")
        actual = normalized(each.actual, seen, self._entry.normalizers)
        old = each.golden.content.read() if each.golden else b""
        value = spelling(self._value, each.mode) if self._value else b""
        new = updated(
            old.replace(VALUE.encode(), value) if value else old, actual, each.mode, step.tolerance
        )
        self._new[self._prefix + each.name] = new.replace(value, VALUE.encode()) if value else new

    def _take_codes(self, refuses: Refuses, seen: Observation) -> None:
        dialect = self._entry.refusal
        printed = diagnostics(dialect, seen)
        if not printed:
            raise ValueError("the subject printed no diagnostic")
        missing, extra = unpaired(refuses.codes, printed, dialect)
        further = refuses.further or dialect.further == "allow"
        if further and len(missing) < len(refuses.codes):
            extra = [
                each for each in extra if each.code.lower() in {m.code.lower() for m in missing}
            ]
        if missing or extra:
            old = Content.of_file(f"{self._folder}/{REFUSES}").read()
            repeats = [each for each in refuses.codes if each in missing]
            self._new[REFUSES] = with_codes(
                old, repeats if dialect.repeats == "ignore" else missing, extra
            )
