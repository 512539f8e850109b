"""From what a run observed to the new answers that would make it pass."""

from msgspec.structs import replace

from conform.engine.steps import Execution
from conform.judge.step import step_run
from conform.model.checks import Answers, Declined, Recording
from conform.model.findings import Fault, Finding
from conform.model.goldens import EXIT, STDOUT, GoldenName, golden_name_of
from conform.model.mismatches import SourceDiffers
from conform.model.tree import Blob


def new_answers(execution: Execution, recording: Recording) -> Answers:
    """Raises a Fault if a step's output cannot be blessed."""
    entry, new, silent = execution.plan.entry, Answers(), None
    for result in execution.steps:
        step, run = result.step, step_run(entry, result.step, result.seen)
        is_quiet = not (run.refuses or run.seen.stdout.size or step.always)
        if step.stdout not in ("json", "ignore") and is_quiet:
            silent = GoldenName(step.name, STDOUT)
        try:
            for check in entry.checks:
                new |= check.propose(run, result.mismatches, recording)
        except ValueError as error:
            findings = execution.findings_of(result)
            if not findings:
                findings = [Finding("no-golden", _why(error), entry.path, step=str(step.name))]
            elif not isinstance(error, Declined) or error.args:
                findings = [replace(finding, help=_why(error)) for finding in findings]
            raise Fault(*findings) from None
    if recording.is_first and silent and all(golden_name_of(file).target == EXIT for file in new):
        # A subject that prints nothing at all gets an empty first golden.
        return new | {silent.file(recording.overlay): Blob(b"")}
    return new


def _why(error: ValueError) -> str:
    return f"cannot be blessed: {error}"


def source_differences(execution: Execution) -> tuple[SourceDiffers, ...]:
    """What the run asks of the files in its package."""
    mismatches = (mismatch for result in execution.steps for mismatch in result.mismatches)
    return tuple(mismatch for mismatch in mismatches if isinstance(mismatch, SourceDiffers))
