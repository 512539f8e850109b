"""The gate: every command that runs entries runs them through here.

    Site --load--> Entry --execute--> Observation --judge--> findings --> Result

Workers do the arrows (job.py, attempt.py). This file hands out the work and gathers it.
"""

from collections import deque
from collections.abc import Generator, Iterable

from msgspec.structs import replace

from conform.corpus.project import Project
from conform.execute.workers import Pool
from conform.findings import Finding
from conform.job import Job, Options, Task, failure
from conform.judge.gaps import judge_gap
from conform.model import Site, Subjects
from conform.results import Result
from conform.variants.tally import Tally

WORKER_DIED = Finding("worker-died", "the worker that ran this entry was killed")


def run(
    project: Project, sites: Iterable[Site], subjects: Subjects, options: Options
) -> Generator[Result, None, None]:
    """Yields each entry's result when it is final. Closing the generator ends all that runs."""
    queue = deque(map(Task, sites))
    tallies: dict[str, Tally] = {}
    job = Job(project, subjects, options)
    sandbox, ahead = project.config.sandbox, not options.may_stop_early
    with Pool(job, options.jobs, sandbox, keep=options.keep, ahead=ahead) as pool:
        for task, answer in pool.answers(queue):
            outcome = answer or failure(task, (WORKER_DIED,))
            result: Result | None = outcome.result
            if options.cache and outcome.cache_key:
                options.cache.expect(task.site.id, outcome.cache_key)
            if outcome.trials:
                # The entry holds as it stands. Its variants go to every worker, ahead of the rest.
                tallies[task.site.id] = Tally(outcome.result, outcome.trials)
                queue.extendleft(Task(task.site, trial) for trial in reversed(outcome.trials))
                continue
            if task.trial:
                result = tallies[task.site.id].add(task.trial, outcome.result)
            if result:
                tallies.pop(result.id, None)
                yield _concluded(result, options)


def _concluded(result: Result, options: Options) -> Result:
    result = judge_gap(result, one_run=options.variants.name is not None)
    missing = [each for each in result.variants if each.missing and options.skips_fail]
    if not missing:
        return result
    path = f"corpus/{result.id}"
    skips = (Finding("skipped-in-ci", each.reason, path, variant=each.name) for each in missing)
    return replace(result, status="failed", findings=(*result.faults, *skips))
