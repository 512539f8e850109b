"""Known failures: they must keep failing, and in the same way."""

from collections.abc import Iterator

from msgspec.structs import replace

from conform.findings import FAILED, Finding, exit_status
from conform.judge.compare import comparisons, mismatch
from conform.model import Entry, Observation, step_of
from conform.results import Result
from conform.schema.steps import Step


def drift(entry: Entry, step: Step, seen: Observation) -> Iterator[Finding]:
    """How a step's output differs from the wrong output that golden/@gap/ pins."""
    for each in comparisons(step, seen, entry.overlays.get("gap", {}), only_goldens=True):
        if finding := mismatch(each, entry, step, seen):
            message = f"the known wrong output has changed: {finding.message}"
            yield replace(finding, code="gap-changed", message=message, step=step.name, help="")


def unread_pins(entry: Entry, ran: set[str]) -> Iterator[Finding]:
    for name, golden in entry.overlays.get("gap", {}).items():
        if step_of(name) not in ran:
            yield Finding("gap-changed", "the step of this golden no longer runs", golden.path)


def judge_gap(result: Result, *, one_run: bool) -> Result:
    """`one_run` is for a repeat of one seed, which need not be the one that fails."""
    if result.gap is None or result.status not in ("passed", "failed"):
        return result
    path = f"corpus/{result.id}/entry.toml"
    expected, codes = set(result.gap.findings), {finding.code for finding in result.findings}
    # A variant that was left out may be the one that fails.
    entry_failed = any(finding.variant is None for finding in result.findings)
    left_out = one_run or any(each.status == "skipped" for each in result.variants)
    unsure = left_out and not entry_failed
    if codes == expected or (unsure and codes <= expected):
        return replace(result, status="gap")
    if codes <= {"gap-changed"}:
        message = f"the known failure ({result.gap.reference}) passes now"
        return replace(result, status="failed", findings=(Finding("gap-closed", message, path),))
    if "gap-changed" in codes or exit_status(result.findings) != FAILED:
        return result
    message = f"it fails with {', '.join(sorted(codes))}, not {', '.join(sorted(expected))}"
    return replace(result, findings=(*result.findings, Finding("gap-changed", message, path)))
