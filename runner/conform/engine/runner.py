"""Running entries on a subject. Every use case asks this service, and it has no report."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine import dispatch, pool
from conform.engine.pool import Answer, Item, Workplace
from conform.engine.progress import Progress
from conform.engine.request import Request, VariantFilter
from conform.engine.worker import Worker
from conform.model.plan import Layout
from conform.model.results import Result
from conform.model.subject import Subjects


class Runner(NamedTuple):
    project: Project
    request: Request
    progress: Progress

    def asking(self, **changes: object) -> "Runner":
        """The same service, with some fields of its request changed."""
        return self._replace(request=replace(self.request, **changes))

    def answers(
        self, work: Callable[[Item, Workplace], Answer], queue: deque[Item]
    ) -> Generator[tuple[Item, Answer | None], None, None]:
        """Do any work in the workers, each with a sandbox."""
        return pool.answers(self.project, self.request, work, queue)

    def results(
        self,
        found: Sequence[Found],
        subjects: Subjects,
        doing: str,
        *,
        variants: VariantFilter | None = None,
        layout: Layout = "plain",
    ) -> dict[str, Result]:
        """Run entries for a use case's own ends. The results are neither shown nor reported."""
        if not found:
            return {}
        request = replace(self.request, warm=False, for_proof=True, artifacts=None)
        request = replace(request, variants=variants or request.variants)
        running = dispatch.run_entries(Worker(self.project, subjects, request, layout), found)
        results = {}
        with self.progress.counting(len(found), doing), closing(running):
            for result in running:
                results[result.id] = result
                self.progress.advance()
        return {each.id: results[each.id] for each in found}
