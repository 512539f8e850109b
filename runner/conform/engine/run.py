"""`conform run` and `conform check`, from the request to the filled report."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from conform.common.text import count
from conform.corpus.loading import load
from conform.corpus.stores.store import Found
from conform.engine import dispatch
from conform.engine.engine import Engine
from conform.engine.git_files import git_files
from conform.engine.history import state_folder
from conform.engine.worker import Worker
from conform.model.codes import NO_VERDICT
from conform.model.entry import Rejection
from conform.model.findings import Fault, Finding, exit_status
from conform.model.results import Result
from conform.model.subject import Subjects

if TYPE_CHECKING:
    from conform.engine.cache import ResultCache

_NO_CACHE = ", so no pass is cached; if that is expected, have git ignore it"


def run(engine: Engine) -> tuple[list[Found], Subjects]:
    """Select the entries, build the subject, and hold each entry against its golden."""
    found = engine.select()
    try:
        _run_selected(engine, found, subjects := engine.prepare(found))
        return found, subjects
    except Fault as error:
        # With no subject to run, a malformed entry is still a verdict, if all its files are here.
        if exit_status(error.findings) == NO_VERDICT and error.code != "incomplete-checkout":
            loaded = (load(engine.project, each) for each in found)
            engine.record(Result.of(each) for each in loaded if isinstance(each, Rejection))
        raise
    finally:
        if engine.report.entries:
            engine.save_history()


def check(engine: Engine) -> None:
    """Validate the configuration and the selected entries. Nothing is built or run."""
    found = engine.select(probing=False)
    engine.project.git_files = git_files(engine.project.root, found)
    from conform.corpus.portability import NameCheck

    names = NameCheck()
    for loaded in (load(engine.project, each) for each in found):
        engine.record([Result.of(loaded)])
        engine.add(*names.faults(loaded))
    # Reading these two raises their faults.
    _ = engine.project.classes, engine.project.exemptions


def _run_selected(engine: Engine, found: Sequence[Found], subjects: Subjects) -> None:
    project, request, report, inputs = engine.project, engine.request, engine.report, engine.inputs
    cache = _open_cache(engine, subjects) if request.cache else None
    identity = report.subject = (
        inputs.for_merge(subjects.main, engine.other_sources())
        if report.shard
        else subjects.main.identity
    )
    if report.shard and identity.git_error:
        engine.add(Finding("git-error", f"git failed: {identity.git_error}"))
    if request.variants.partial:
        report.partial = True
        engine.note("a partial run: not every entry and variant is tried")
    worker = Worker(
        project, subjects, request, "plain", inputs if cache or report.shard else None, cache
    )
    if request.artifacts:
        from conform.engine.artifacts import clear_artifacts

        clear_artifacts(request.artifacts, (each.id for each in found))
    _collect(engine, worker, found)
    for reason in sorted({each.why_cold for each in report.entries} - {""}):
        engine.note(f"the subject had no warm start: {reason}")
    report.subject, touched = inputs.at_the_end(identity, subjects.main)
    _close_cache(engine, cache, touched)
    if request.report_files and project.classes:
        members = {result.id for result in report.entries if result.provenance.classes}
        from conform.corpus.classes import summaries

        report.classes = summaries(project, (load(project, e) for e in found if e.id in members))


def _close_cache(engine: Engine, cache: "ResultCache | None", touched: list[str]) -> None:
    """Record the passes, unless an input changed during the run."""
    if cache:
        touched = cache.touched() or touched
    if touched:
        remark = _NO_CACHE if cache else ""
        engine.note(f"{engine.inputs.shown(touched)} changed during the run{remark}")
    elif cache and not engine.request.variants.partial:
        cache.record(engine.report.entries)


def _open_cache(engine: Engine, subjects: Subjects) -> "ResultCache | None":
    inputs = engine.inputs
    if touched := [path for each in inputs.sources.values() for path in each.touched_in_build]:
        engine.note(f"{inputs.shown(sorted(set(touched)))} changed during the build{_NO_CACHE}")
        return None
    with suppress(OSError):
        state_folder(engine.project.root)
    from conform.engine.cache import ResultCache

    return ResultCache(engine.project, subjects, engine.request, inputs)


def _results(
    engine: Engine, worker: Worker, found: Sequence[Found]
) -> Generator[Result, None, None]:
    waiting, history = [], engine.history
    # What git says of an entry's files is among its faults, which only loading it shows.
    cache = None if any(engine.project.git_files) else worker.cache
    for each in found:
        if cache and not history.failed(each.id) and (result := cache.unchanged(each)):
            yield result
        else:
            waiting.append(each)
    if waiting:
        if worker.cache:
            worker.cache.forget(each.id for each in waiting if history.failed(each.id))
        yield from dispatch.run_entries(worker, history.ordered(waiting))


def _collect(engine: Engine, worker: Worker, found: Sequence[Found]) -> None:
    """Report each result as it comes, until all are in or --fail-fast ends the run."""
    report, progress = engine.report, engine.progress
    results = _results(engine, worker, found)
    with progress.counting(len(found), "running"), closing(results):
        for result in results:
            report.entries.append(result)
            progress.result(result)
            progress.advance(failed=bool(result.findings))
            if result.findings and engine.request.fail_fast:
                break
    if left := len(found) - len(report.entries):
        report.partial = True
        engine.note(f"--fail-fast left {count(left, 'entry', 'entries')} unrun")
