"""`conform debug`: an entry's failing step, in its sandbox but on the user's terminal."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from conform.corpus.loading import MAY_LACK, Loaded, as_far_as_read, load
from conform.corpus.stores.store import Found
from conform.engine.engine import Engine
from conform.engine.pool import Workplace, sandbox_settings
from conform.engine.skips import skipped_entry
from conform.engine.steps import run_steps
from conform.engine.variants.run import run_variant
from conform.engine.variants.runs import VariantRun, planned_runs
from conform.execute.debugging import Attachment, Detached
from conform.model.entry import Entry
from conform.model.findings import Fault, Finding, fault
from conform.model.plan import Plan
from conform.model.results import Result
from conform.model.step import last_subject_step
from conform.model.subject import Subjects
from conform.system.attached import as_a_worker
from conform.system.environment import search_path
from conform.system.programs import find_program


def debug(
    engine: Engine, wrapper: Sequence[str], starting: Callable[[Sequence[str], str], None]
) -> tuple[str, int]:
    """Returns the step's name and its status. Nothing is judged."""
    found = engine.select_one()
    entries = [_runnable(load(engine.project, each)) for each in found]
    if wrapper:
        if not (program := find_program(wrapper[0], search_path())):
            raise fault("bad-usage", f"--with names `{wrapper[0]}`, which is no program")
        wrapper = (program, *wrapper[1:])
    subjects = engine.prepare(found)
    entry, run, step = _failing_step(engine, found, entries, subjects)
    if skipped := skipped_entry(entry, subjects, skips_fail=False):
        raise fault("all-skipped", f"{entry.id} {skipped.reason}", entry.path)
    with (
        sandbox_settings(engine.project, engine.request) as settings,
        as_a_worker(deny_network=settings.spec.network == "deny") as keyboard,
    ):
        settings = replace(
            settings, attachment=Attachment(step, keyboard, tuple(wrapper), starting)
        )
        place = Workplace(settings, may_wait=True)
        try:
            with place.cleanup:
                place.lock(entry.locks)
                if run:
                    with run_variant(entry, run, subjects, settings) as ran:
                        findings = ran.findings
                else:
                    findings = tuple(run_steps(Plan(entry, subjects), settings).findings())
        except Detached as end:
            return step, end.status
    raise Fault(*findings or [Finding("not-started", f"step `{step}` did not run", entry.path)])


def _runnable(loaded: Loaded) -> Entry:
    """An entry that is being written may still lack its golden or its provenance."""
    entry, findings = as_far_as_read(loaded), Result.of(loaded).findings
    if entry and entry.steps and all(each.code in MAY_LACK for each in findings):
        return entry
    raise Fault(*findings)


def _failing_step(
    engine: Engine, found: Sequence[Found], entries: Sequence[Entry], subjects: Subjects
) -> tuple[Entry, VariantRun | None, str]:
    """The first that fails or, if none does, the last that runs the subject."""
    wanted, first = engine.request.variants, entries[0]
    has_choice = len(entries) > 1 or len(first.steps) > 1 or first.variants
    runner = engine.runner.asking(ignores_gaps=True)
    results = runner.results(found, subjects, "finding the failing step") if has_choice else {}
    for entry in (entry for entry in entries if entry.id in results):
        runs = planned_runs(entry, wanted)
        for each in results[entry.id].findings:
            if each.step:
                own = (run for run in runs if (run.variant, run.seed) == (each.variant, each.seed))
                return entry, next(own, None), each.step
    runs = planned_runs(first, wanted) if wanted.name else []
    return first, next(iter(runs), None), str(last_subject_step(first.steps).name)
