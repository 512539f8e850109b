"""A witness passes here, and fails on the base because of what the subject did."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.findings import Finding
from conform.model import Subjects
from conform.prove.bench import Bench, sites_of
from conform.prove.evidence import Controls, doubts, doubts_from_copying, run_controls
from conform.results import Result


class Testimony(Struct, frozen=True):
    id: str
    witness: bool
    here: Result
    base: Result | None
    """None where it does not pass here, and so was not tried."""
    findings: tuple[Finding, ...]

    @property
    def result(self) -> Result:
        if self.witness or self.here.status == "rejected":
            return self.here
        return replace(self.here, status="failed", findings=self.findings)


def unfit(here: Result) -> Testimony:
    """Of an entry that does not pass here."""
    path, findings = f"corpus/{here.id}", here.findings
    if here.status == "skipped":
        advice = "run it where it has what it requires"
        message = f"it is skipped here: {here.reason}"
        findings = (Finding("no-evidence", message, path, help=advice),)
    elif here.status == "gap":
        advice = "fix the bug and remove its [gap] table"
        findings = (Finding("not-a-witness", "it is a known failure here", path, help=advice),)
    return Testimony(here.id, False, here, None, findings)


def testify(
    bench: Bench, ids: Sequence[str], base: Subjects, last: Collection[str] = ()
) -> tuple[list[Testimony], Controls]:
    """For entries that pass here. Those in `last` are the last to be tried as controls."""
    there = bench.run(sites_of(ids), base, "running on the base")
    controls = run_controls(bench, base, there, last)
    objections = doubts(bench, base, "the base", there, controls)
    for name, result in there.items():
        if result.status == "passed":
            message = "it passes on the base too"
            objections[name] = Finding("not-a-witness", message, f"corpus/{name}")
    if _is_cheap_to_copy(bench, base):
        objections |= doubts_from_copying(bench, [name for name in ids if name not in objections])
    testimonies = []
    for name in ids:
        findings = (objections[name],) if name in objections else ()
        testimonies.append(
            Testimony(name, not findings, bench.results[name], there[name], findings)
        )
    return testimonies, controls


def _is_cheap_to_copy(bench: Bench, base: Subjects) -> bool:
    """Both sides come from the source, and need no build. One that does makes its own files."""
    spec = bench.project.config.subject
    ours, theirs = bench.subjects.main, base.main
    return not spec.build and ours.spec == spec and ours.placeholders != theirs.placeholders
