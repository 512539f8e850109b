"""Workers as forks, which inherit all that exists when they start."""

import gc
import os
import selectors
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from conform.system import linux, signals
from conform.system.posix.pipes import Connection, Selector, pipe

MOST_WORKERS = 256


class WorkerProcesses:
    """The worker processes of one pool. Each calls `serve` with its ends of two pipes."""

    def __init__(
        self,
        serve: Callable[[Connection, Connection], None],
        *,
        deny_network: bool,
        if_orphaned: Callable[[], None],
    ) -> None:
        self._serve, self._deny_network, self._if_orphaned = serve, deny_network, if_orphaned
        self._pids: set[int] = set()
        self._selector = Selector()
        self._earlier_children = set(linux.children())
        linux.adopt_orphans(True)

    def start(self) -> tuple[int, Connection, Connection]:
        """A new worker's id, where it takes items, and where it answers."""
        (their_items, items), (answers, their_answers) = pipe(), pipe()
        pid = os.fork()
        if pid == 0:
            self._live(their_items.fileno(), their_answers.fileno())
        self._pids.add(pid)
        their_items.close()
        their_answers.close()
        self._selector.register(answers, selectors.EVENT_READ, pid)
        return pid, items, answers

    def answering(self) -> list[int]:
        """Wait a little for workers that have something to say, or have died."""
        if not (events := self._selector.select(1)):
            # A subject may have stopped its parent with a signal.
            for pid in self._pids:
                os.kill(pid, signal.SIGCONT)
        return [key.data for key, _ in events]

    def keep(self, pid: int) -> bool:
        """Whether an idle worker is kept for the next pool. A fork is too cheap for that."""
        return False

    def interrupt(self, pid: int) -> None:
        os.kill(pid, signal.SIGTERM)

    def kill(self, pid: int, answers: Connection) -> None:
        """End a worker, and all that it started."""
        self._selector.unregister(answers)
        self._pids.remove(pid)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        linux.kill_children(self._earlier_children | self._pids)

    def close(self) -> None:
        linux.adopt_orphans(False)

    def _live(self, *pipes: int) -> NoReturn:
        """The whole life of a worker. It ends with an exception, such as the end of its input."""
        parent = os.getppid()
        try:
            ends: list[Connection] = [Connection(each) for each in _detach(*pipes)]
            if self._deny_network:
                linux.leave_network()
            linux.adopt_orphans(True)
            linux.end_with_parent()
            self._serve(*ends)
        finally:
            with suppress(BaseException):
                if os.getppid() != parent:
                    self._if_orphaned()
            os._exit(0)


def _detach(*pipes: int) -> list[int]:
    """Drop the main process's descriptors, signal settings and umask, so no subject inherits them.

    Returns the new numbers of the pipes, which stay open.
    """
    import fcntl

    # Collecting an inherited file object would close a number that has since been reused.
    gc.freeze()
    os.setsid()
    os.umask(0o022)
    # Descriptors may be scarce, and even listing the inherited ones takes one.
    os.close(0)
    for number in {int(name) for name in os.listdir("/dev/fd")} - set(pipes):
        with suppress(OSError):
            os.close(number)
    high = [fcntl.fcntl(end, fcntl.F_DUPFD, 3 + len(pipes)) for end in pipes]
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.set_inheritable(os.dup2(null, standard), True)
    kept = [os.dup2(end, 3 + index, inheritable=False) for index, end in enumerate(high)]
    os.closerange(3 + len(kept), max(*high, *pipes) + 1)
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signals.do_nothing)
    signals.raise_on_signals()
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return kept
