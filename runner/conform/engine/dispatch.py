"""In the main process: handing entries and variant runs to workers, and gathering the results."""

from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing

from conform.corpus.stores.store import Found
from conform.engine.gaps import judge_gap
from conform.engine.pool import Workplace, answers
from conform.engine.repeats import joined
from conform.engine.request import Request
from conform.engine.skips import with_skipped_variants_failing
from conform.engine.variants.results import VariantResults
from conform.engine.variants.runs import VariantRun
from conform.engine.worker import Outcome, Worker, failure
from conform.model.findings import Finding
from conform.model.results import Result

_Run = tuple[int, VariantRun | None]
"""An entry's place in the list, and one run of a variant or None for the entry's own run."""

WORKER_DIED = Finding("worker-died", "the worker that ran this entry was killed")


def run_entries(worker: Worker, found: Sequence[Found]) -> Generator[Result, None, None]:
    """Yield each entry's result when it is final. Closing the generator ends all that runs."""
    times, runs = worker.request.repeat, dict[str, list[Result]]()
    with closing(_run_each(worker, [each for each in found for _ in range(times)])) as arriving:
        for result in arriving:
            runs.setdefault(result.id, []).append(result)
            if len(runs[result.id]) == times:
                own = runs.pop(result.id)
                yield joined(own) if times > 1 else result


def _run_each(worker: Worker, found: Sequence[Found]) -> Generator[Result, None, None]:

    def work(run: _Run, place: Workplace) -> Outcome:
        return worker.run(found[run[0]], run[1], place)

    def prepare(runs: list[_Run]) -> None:
        worker.load_ahead([found[index] for index, variant in runs if variant is None])

    queue = deque[_Run]((index, None) for index in range(len(found)))
    waiting: dict[int, VariantResults] = {}
    with closing(answers(worker.project, worker.request, work, queue, prepare)) as arriving:
        for (index, variant_run), answer in arriving:
            outcome = answer or Outcome(failure(found[index], [WORKER_DIED], variant_run))
            if worker.cache and outcome.cache_record:
                worker.cache.expect(found[index].id, outcome.cache_record)
            if worker.inputs and answer:
                worker.inputs.record_stamp(found[index].id, outcome.stamp)
            if outcome.variant_runs:
                # The entry itself passes. Its variants go to every worker, ahead of the rest.
                waiting[index] = VariantResults(outcome.result, outcome.variant_runs)
                queue.extendleft((index, each) for each in reversed(outcome.variant_runs))
            elif variant_run is None:
                yield _final(outcome.result, worker.request)
            elif waiting[index].add(variant_run, outcome.result):
                yield _final(waiting.pop(index).joined(), worker.request)


def _final(result: Result, request: Request) -> Result:
    result = judge_gap(result, only_variant=request.variants.name)
    return with_skipped_variants_failing(result) if request.skips_fail else result
