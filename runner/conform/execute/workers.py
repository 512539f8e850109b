"""Long-lived forked workers. One that dies costs the task that it held, and nothing else."""

import gc
import os
import pickle
import select
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Generic, NoReturn, Self, TypeVar

from conform.common import signals
from conform.common.environment import temporary_folder
from conform.common.files import remove_tree
from conform.execute import linux
from conform.execute.scratch import scratch_roots
from conform.findings import fault
from conform.schema.files import SandboxSpec

Task = TypeVar("Task")
Answer = TypeVar("Answer")
_QUICK_SECONDS = 0.02
_AHEAD = 16
"""Quick tasks are sent ahead, so that a worker never waits for the next one."""
_SURE_TO_FIT = 4096
_CLEAN_UP_SECONDS = 3.0


class _Worker(Generic[Task]):
    def __init__(self, pid: int, tasks: int, answers: int) -> None:
        self.pid, self.tasks, self.answers = pid, tasks, answers
        self.held: deque[Task] = deque()
        self.unread = bytearray()
        self.last_answer = time.monotonic()
        self.capacity = 1


class Pool(Generic[Task, Answer]):
    """Workers inherit all that exists when they start, so only tasks and answers are sent."""

    def __init__(
        self,
        work: Callable[[Task, str], Answer],
        jobs: int,
        sandbox: SandboxSpec,
        *,
        keep: bool = False,
        ahead: bool = True,
    ) -> None:
        self._work, self._jobs, self._keep = work, jobs, keep
        self._ahead = _AHEAD if ahead else 1
        self._deny_network = sandbox.network == "deny"
        self._workers: dict[int, _Worker[Task]] = {}
        self._poll = select.poll()
        self._folder = f"{temporary_folder()}/conform-{os.urandom(5).hex()}"

    def __enter__(self) -> Self:
        self._strangers = set(linux.children())
        if self._deny_network:
            _check_isolation()
        try:
            os.mkdir(self._folder, 0o700)
        except OSError as error:
            message = f"cannot make a scratch folder in {temporary_folder()}: {error.strerror}"
            raise fault("io-error", message, help="point TMPDIR at a writable folder") from None
        linux.adopt_orphans(True)
        return self

    def __exit__(self, *_: object) -> None:
        with signals.uninterrupted():
            for worker in self._workers.values():
                os.close(worker.tasks)
                if worker.held:
                    os.kill(worker.pid, signal.SIGTERM)
            deadline = time.monotonic() + _CLEAN_UP_SECONDS
            for worker in self._workers.values():
                while _readable(worker.answers, deadline) and os.read(worker.answers, 1 << 16):
                    pass
                _bury(worker)
            linux.kill_children(self._strangers)
            linux.adopt_orphans(False)
            remove = os.rmdir if self._keep else remove_tree
            for folder in scratch_roots(self._folder):
                with suppress(OSError):
                    remove(folder)

    def answers(self, queue: deque[Task]) -> Iterator[tuple[Task, Answer | None]]:
        """None where the worker died. The caller may add to the queue as it goes."""
        while True:
            self._hand_out(queue)
            if not any(worker.held for worker in self._workers.values()):
                return
            events = self._poll.poll(1000)
            if not events:
                # A subject may have stopped its parent.
                for worker in self._workers.values():
                    os.kill(worker.pid, signal.SIGCONT)
            for descriptor, _ in events:
                yield from self._receive(self._workers[descriptor], queue)

    def _hand_out(self, queue: deque[Task]) -> None:
        for worker in self._workers.values():
            self._fill(worker, queue)
        while queue and len(self._workers) < self._jobs:
            self._fill(self._start(), queue)

    def _fill(self, worker: _Worker[Task], queue: deque[Task]) -> None:
        # The last tasks go to whichever worker is free.
        capacity = worker.capacity if len(queue) > _AHEAD * self._jobs else 1
        if queue and len(worker.held) <= capacity // 2:
            batch = list(islice(queue, capacity - len(worker.held)))
            message = _packed(batch)
            # A busy worker reads nothing, and may itself be waiting for us to read.
            if not worker.held or len(message) <= _SURE_TO_FIT:
                worker.held += [queue.popleft() for _ in batch]
                with suppress(BrokenPipeError):
                    _send(worker.tasks, message)

    def _receive(
        self, worker: _Worker[Task], queue: deque[Task]
    ) -> Iterator[tuple[Task, Answer | None]]:
        chunk = os.read(worker.answers, 1 << 16)
        if not chunk:
            self._forget(worker)
            if worker.held:
                lost = worker.held.popleft()
                queue.extendleft(reversed(worker.held))
                yield lost, None
            return
        now = time.monotonic()
        worker.capacity = self._ahead if now - worker.last_answer < _QUICK_SECONDS else 1
        worker.last_answer = now
        worker.unread += chunk
        for answer, handed_back in _messages(worker.unread):
            task = worker.held.popleft()
            queue.extendleft(reversed([worker.held.popleft() for _ in range(handed_back)]))
            yield task, answer

    def _forget(self, worker: _Worker[Task]) -> None:
        """What a dead worker had started is ours now."""
        with signals.uninterrupted():
            self._poll.unregister(worker.answers)
            del self._workers[worker.answers]
            os.close(worker.tasks)
            _bury(worker)
        linux.kill_children(self._strangers | {each.pid for each in self._workers.values()})

    def _start(self) -> _Worker[Task]:
        (task_reader, tasks), (answers, answer_writer) = os.pipe(), os.pipe()
        with signals.uninterrupted():
            pid = os.fork()
            if pid == 0:
                self._serve(task_reader, answer_writer)
            self._workers[answers] = _Worker(pid, tasks, answers)
        os.close(task_reader)
        os.close(answer_writer)
        self._poll.register(answers, select.POLLIN)
        return self._workers[answers]

    def _serve(self, tasks: int, answers: int) -> NoReturn:
        parent = os.getppid()
        try:
            tasks, answers = _detach(tasks, answers)
            if self._deny_network:
                linux.leave_network()
            linux.adopt_orphans(True)
            linux.end_with_parent()
            unread = bytearray()
            while chunk := os.read(tasks, 1 << 16):
                unread += chunk
                for batch in _messages(unread):
                    self._work_through(batch, answers)
        finally:
            with suppress(BaseException):
                if os.getppid() != parent:
                    os.rmdir(self._folder)
            os._exit(0)

    def _work_through(self, batch: list[Task], answers: int) -> None:
        """After a slow task the rest go back, or one worker could hoard a row of slow ones."""
        for done, task in enumerate(batch, 1):
            started = time.monotonic()
            answer = self._work(task, self._folder)
            was_slow = time.monotonic() - started > _QUICK_SECONDS
            _send(answers, _packed((answer, len(batch) - done if was_slow else 0)))
            if was_slow:
                return


def _detach(*pipes: int) -> list[int]:
    """Leave nothing of the caller's for a subject to inherit: descriptors, signals or umask."""
    import fcntl

    # Collecting what was inherited would copy every page of it.
    gc.freeze()
    gc.set_threshold(700)
    os.setsid()
    os.umask(0o022)
    high = [fcntl.fcntl(pipe, fcntl.F_DUPFD, max(*pipes, 8) + 1) for pipe in pipes]
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    kept = [os.dup2(pipe, 3 + index, inheritable=False) for index, pipe in enumerate(high)]
    os.closerange(3 + len(kept), max(int(name) for name in os.listdir("/dev/fd")) + 1)
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signals.do_nothing)
    signals.raise_on_signals()
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return kept


def _check_isolation() -> None:
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            linux.leave_network()
            status = 0
        except OSError as error:
            status = error.errno or 1
        finally:
            os._exit(status)
    if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
        reason = os.strerror(status) if linux.IS_LINUX else "only Linux has network namespaces"
        raise fault("no-isolation", f"cannot deny the network: {reason}", "conform.toml")


def _bury(worker: _Worker[Task]) -> None:
    os.close(worker.answers)
    os.kill(worker.pid, signal.SIGKILL)
    os.waitpid(worker.pid, 0)


def _readable(descriptor: int, deadline: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(max(0.0, deadline - time.monotonic()) * 1000))


def _packed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(8) + data


def _send(descriptor: int, message: bytes) -> None:
    rest = memoryview(message)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _messages(unread: bytearray) -> Iterator[Any]:
    """Takes each whole message off the front of a buffer."""
    while len(unread) >= 8 and len(unread) >= (end := 8 + int.from_bytes(unread[:8])):
        message = pickle.loads(unread[8:end])
        del unread[:end]
        yield message
