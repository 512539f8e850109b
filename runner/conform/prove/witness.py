"""A witness passes here, and fails on the base because of what the subject did."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.findings import Finding
from conform.model import Site, Subjects
from conform.prove.bench import Bench
from conform.prove.evidence import Controls, behaviour, no_evidence, run_controls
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
        status = (
            "passed" if self.witness else "rejected" if self.here.status == "rejected" else "failed"
        )
        return replace(self.here, status=status, findings=self.findings)


def testify(
    bench: Bench, sites: Sequence[Site], base: Subjects
) -> tuple[list[Testimony], Controls]:
    here = bench.here(sites)
    sound = [site for site in sites if here[site.id].status == "passed"]
    there = bench.run(sound, base, "running on the base")
    controls = run_controls(bench, base, there) if there else Controls()
    testimonies = []
    for site in sites:
        findings = objections(here[site.id], there.get(site.id), controls)
        testimonies.append(
            Testimony(site.id, not findings, here[site.id], there.get(site.id), findings)
        )
    return testimonies, controls


def objections(here: Result, base: Result | None, controls: Controls) -> tuple[Finding, ...]:
    path = f"corpus/{here.id}"
    if here.status == "skipped":
        return (Finding("no-evidence", f"it is skipped here: {here.reason}", path),)
    if here.status == "gap":
        advice = "fix the bug and remove its [gap] table"
        return (Finding("not-a-witness", "it is a known failure here", path, help=advice),)
    if base is None:
        return here.findings
    if behaviour(base) == "passes":
        return (Finding("not-a-witness", "it passes on the base too", path),)
    doubt = no_evidence("the base", base, controls)
    return (doubt,) if doubt else ()
