"""Workers for one run, and the `locks` that keep some of its entries apart."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from conform.corpus.project import Project
from conform.engine.request import Request
from conform.execute.sandbox import SandboxSettings
from conform.execute.scratch import discard_spares, run_folder
from conform.model.findings import fault
from conform.model.layout import CONFIG
from conform.system import linux
from conform.system.environment import processor_count
from conform.system.locks import NamedLock
from conform.system.workers import Pool

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class _LockHeld(BaseException):
    """A lock is held, so the worker hands its item back and takes another."""


class Workplace:
    """What a worker has while it works on one item."""

    def __init__(self, settings: SandboxSettings, *, may_wait: bool) -> None:
        self.settings, self._may_wait = settings, may_wait
        self.held: list[str] = []
        self.cleanup = ExitStack()

    def lock(self, names: Iterable[str]) -> None:
        """Hold these locks until the item is done. Taking them in order rules out a deadlock."""
        for name in sorted(set(names)):
            try:
                self.cleanup.callback(NamedLock(name, wait=self._may_wait).close)
            except BlockingIOError:
                raise _LockHeld(name) from None
            self.held.append(name)


class _Reply(NamedTuple, Generic[Answer]):
    answer: Answer | None
    released: list[str]
    awaited: str | None = None


@contextmanager
def sandbox_settings(project: Project, request: Request) -> Iterator[SandboxSettings]:
    spec = project.config.sandbox
    spec = replace(spec, network=request.network or spec.network)
    if spec.network == "deny" and (obstacle := linux.network_obstacle()):
        raise fault("no-isolation", f"cannot deny the network: {obstacle}", CONFIG)
    with run_folder(keep=request.keep) as folder:
        settings = SandboxSettings.of(folder, spec, keep=request.keep)
        if request.fixtures_folder:
            from conform.engine.fixtures import PreparedFixtures

            fixtures = PreparedFixtures(project, request.fixtures_folder)
            settings = replace(settings, with_fixtures=fixtures.completed)
        yield settings


def answers(
    project: Project,
    request: Request,
    work: Callable[[Item, Workplace], Answer],
    queue: deque[Item],
    prepare: Callable[[list[Item]], None] = lambda _: None,
) -> Generator[tuple[Item, Answer | None], None, None]:
    """Each item with its answer, or None if its worker died.

    The queue may grow meanwhile. Closing the generator ends all that runs.
    """
    with sandbox_settings(project, request) as settings:

        def tidy_up() -> None:
            discard_spares()
            os.rmdir(settings.run_folder)

        def reply(item: Item | _Blocking[Item]) -> _Reply[Answer]:
            place = Workplace(settings, may_wait=isinstance(item, _Blocking))
            try:
                return _Reply(work(_unwrapped(item), place), place.held)
            except _LockHeld as held:
                return _Reply(None, place.held, held.args[0])
            finally:
                place.cleanup.close()
                settings.spool.clear()

        with Pool(
            reply,
            request.jobs or processor_count(),
            deny_network=settings.spec.network == "deny",
            # Under --fail-fast no entry may start before the results so far have been seen.
            send_ahead=not request.fail_fast,
            if_orphaned=tidy_up,
            prepare=lambda batch: prepare([_unwrapped(item) for item in batch]),
        ) as pool:
            yield from _around_locks(pool, queue)


class _Blocking(NamedTuple, Generic[Item]):
    """An item that may wait for its locks, since there is nothing else to do."""

    item: Item


def _unwrapped(item: Item | _Blocking[Item]) -> Item:
    return item.item if isinstance(item, _Blocking) else item


def _around_locks(
    pool: Pool[Any, _Reply[Answer]], queue: deque[Any]
) -> Iterator[tuple[Any, Answer | None]]:
    """Set aside each item whose lock is held, until an answer says that it is free."""
    parked: dict[str, deque[Any]] = {}
    while queue:
        for item, reply in pool.answers(queue):
            if reply is None:
                yield _unwrapped(item), None
                continue
            for name in reply.released:
                if parked.get(name):
                    queue.appendleft(parked[name].popleft())
            if reply.awaited is not None:
                parked.setdefault(reply.awaited, deque()).append(item)
            else:
                yield _unwrapped(item), reply.answer
        # What is left waits for another run on this machine, or missed its turn.
        queue += (_Blocking(items.popleft()) for items in parked.values() if items)
