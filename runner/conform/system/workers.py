"""A pool of long-lived worker processes. One that dies loses only the item that it held."""

import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Generic, Self, TypeVar

from conform.system import signals

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection

    from conform.system.windows.workers import MOST_WORKERS, WorkerProcesses
else:
    from conform.system.posix.pipes import Connection
    from conform.system.posix.workers import MOST_WORKERS, WorkerProcesses

Item = TypeVar("Item")
Answer = TypeVar("Answer")
_AHEAD = 32
"""How many quick items a worker may hold. Not waiting for each saves a tenth of a quick run."""
_QUICK_SECONDS = 0.02
_NAP_SECONDS = 0.008
_SURE_TO_FIT = 4000
"""This many bytes can always be written to an empty pipe without waiting."""
_CLEAN_UP_SECONDS = 3.0
_OWN_ANSWERS: list[Connection] = []
"""In a worker, where it answers."""
_NEEDS_TIME = b"T"
"""How a message that is no answer starts. Seconds follow."""


def ask_for_time(seconds: float) -> None:
    """In a worker: if the pool is closed within so many seconds, have it wait for them."""
    for answers in _OWN_ANSWERS:
        with suppress(OSError):
            answers.send_bytes(_NEEDS_TIME + str(seconds).encode())


def _nothing() -> None:
    pass


class _Worker(Generic[Item]):
    """The main process's view of one worker."""

    def __init__(self, pid: int, items: Connection, answers: Connection) -> None:
        self.pid, self.items, self.answers = pid, items, answers
        self.held: deque[Item] = deque()
        """Sent and not yet answered, oldest first."""
        self.last_answer = time.monotonic()
        self.capacity = 1
        self.needs_until = 0.0

    def receive(self) -> bytes | None:
        """Its next answer, or None if it only asked for time."""
        message = self.answers.recv_bytes()
        asks = message.startswith(_NEEDS_TIME)
        self.needs_until = time.monotonic() + float(message[1:]) if asks else 0
        return None if asks else message

    def wind_down(self, since: float) -> None:
        """Wait for it to end, after it was told to at the time `since`."""
        with suppress(EOFError, OSError):
            while self.answers.poll(
                max(0.0, max(since, self.needs_until) + _CLEAN_UP_SECONDS - time.monotonic())
            ):
                self.receive()


class Pool(Generic[Item, Answer]):
    """Calls `work` on items in workers, which have a copy of all that `work` refers to."""

    def __init__(
        self,
        work: Callable[[Item], Answer],
        size: int,
        *,
        deny_network: bool,
        send_ahead: bool,
        if_orphaned: Callable[[], None] = _nothing,
        prepare: Callable[[Sequence[Item]], None] | None = None,
    ) -> None:
        """A worker calls `if_orphaned` on its way out if the main process was killed.

        It gives `prepare` each batch of items before it works on them.
        """
        self._size = min(size, MOST_WORKERS)
        self._ahead = _AHEAD if send_ahead else 1
        self._processes = WorkerProcesses(
            partial(_serve, work, prepare), deny_network=deny_network, if_orphaned=if_orphaned
        )
        self._workers: dict[int, _Worker[Item]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """End the workers, giving them a moment to clean up, and kill all that they started."""
        with signals.uninterrupted():
            for worker in list(self._workers.values()):
                if not worker.held and self._processes.keep(worker.pid):
                    del self._workers[worker.pid]
                    continue
                worker.items.close()
                if worker.held:
                    self._processes.interrupt(worker.pid)
            told = time.monotonic()
            for worker in list(self._workers.values()):
                worker.wind_down(told)
                self._forget(worker)
            self._processes.close()

    def answers(self, queue: deque[Item]) -> Iterator[tuple[Item, Answer | None]]:
        """Each item with its answer, or None if its worker died. The queue may grow meanwhile."""
        while True:
            self._hand_out(queue)
            if not any(worker.held for worker in self._workers.values()):
                return
            if all(len(worker.held) > _AHEAD // 2 for worker in self._workers.values()):
                # They have enough to do, and several answers are read faster than each alone.
                time.sleep(_NAP_SECONDS)
            for pid in self._processes.answering():
                worker = self._workers[pid]
                yield from self._receive(worker, queue)
                while worker.held and pid in self._workers and worker.answers.poll(0):
                    yield from self._receive(worker, queue)

    def _hand_out(self, queue: deque[Item]) -> None:
        for worker in self._workers.values():
            self._fill(worker, queue)
        while queue and len(self._workers) < self._size:
            self._fill(self._start(), queue)

    def _fill(self, worker: _Worker[Item], queue: deque[Item]) -> None:
        # The last items go one at a time, to whichever worker is free.
        capacity = worker.capacity if len(queue) > _AHEAD * self._size else 1
        if queue and len(worker.held) <= capacity // 2:
            batch = list(islice(queue, capacity - len(worker.held)))
            message = pickle.dumps(batch)
            # A busy worker reads nothing, so a long message to it could block both sides.
            if not worker.held or len(message) <= _SURE_TO_FIT:
                worker.held += [queue.popleft() for _ in batch]
                with suppress(BrokenPipeError):
                    worker.items.send_bytes(message)

    def _receive(
        self, worker: _Worker[Item], queue: deque[Item]
    ) -> Iterator[tuple[Item, Answer | None]]:
        try:
            if (message := worker.receive()) is None:
                return
            answer, handed_back = pickle.loads(message)
        except (EOFError, OSError):
            self._forget(worker)
            answer, handed_back = None, len(worker.held) - 1
        now = time.monotonic()
        worker.capacity = self._ahead if now - worker.last_answer < _QUICK_SECONDS else 1
        worker.last_answer = now
        if worker.held:
            item = worker.held.popleft()
            queue.extendleft(reversed([worker.held.popleft() for _ in range(handed_back)]))
            yield item, answer

    def _forget(self, worker: _Worker[Item]) -> None:
        """Drop a worker, and kill it and what it had started."""
        with signals.uninterrupted():
            del self._workers[worker.pid]
            self._processes.kill(worker.pid, worker.answers)
            worker.items.close()
            worker.answers.close()

    def _start(self) -> _Worker[Item]:
        with signals.uninterrupted():
            worker = _Worker[Item](*self._processes.start())
            self._workers[worker.pid] = worker
        return worker


def _serve(
    work: Callable[[Item], Answer],
    prepare: Callable[[Sequence[Item]], None] | None,
    items: Connection,
    answers: Connection,
) -> None:
    """In a worker, until an empty batch comes.

    After a slow item the rest go back, so that a row of slow ones is shared out.
    """
    _OWN_ANSWERS[:] = [answers]
    while batch := pickle.loads(items.recv_bytes()):
        if prepare:
            prepare(batch)
        for done, item in enumerate(batch, 1):
            started = time.monotonic()
            answer = work(item)
            was_slow = time.monotonic() - started > _QUICK_SECONDS
            answers.send_bytes(pickle.dumps((answer, len(batch) - done if was_slow else 0)))
            if was_slow:
                break
