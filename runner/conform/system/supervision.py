"""Watching the processes of one entry, as far as that is alike on every system."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

Ending = Literal["exited", "stopped", "not-stopped", "timed-out", "flooded"]
"""How a process ended: by itself, on request, or killed for ignoring that or passing a limit."""

EMPTY_PIPE = "|"
"""For `stdin`, in place of a path."""
_READ = 1 << 16
_MOST_PIPE_READS = 64
"""This many reads empty a pipe or a terminal, yet end if a child keeps filling it."""
_MOST_LATE = 1 << 20
_LEAK_GRACE = 0.25


class Capture:
    """What a process prints on one stream, up to a limit: in memory, or in the file `spool`."""

    def __init__(self, limit: int, spool: str = "") -> None:
        self.limit, self.spool, self.size = limit, spool, 0
        self.data = bytearray()
        if spool:
            open(spool, "wb").close()

    def add(self, chunk: bytes) -> None:
        if not self.flooded:
            self.size += len(chunk)
            if self.spool:
                with open(self.spool, "ab") as file:
                    file.write(chunk)
            else:
                self.data += chunk

    @property
    def flooded(self) -> bool:
        return self.size > self.limit


class Child:
    """A process that leads a process group, or a Job Object, of its own."""

    def __init__(self, pid: int, streams: dict[int, Capture], *, is_fork: bool = False) -> None:
        self.pid, self.streams, self.is_fork = pid, streams, is_fork
        self.status: int | None = None
        """None while it runs, and negative if a signal or an exception ended it."""

    @property
    def flooded(self) -> bool:
        return any(capture.flooded for capture in self.streams.values())


class BaseSupervisor(ABC):
    """Owns the processes of one entry.

    It reads every open stream while it waits, so a daemon never blocks on a full pipe.
    """

    def __init__(self) -> None:
        self._children: dict[int, Child] = {}
        self._readers: dict[int, Capture | None] = {}
        self.late = bytearray()
        """The end of what was printed by processes that outlived their step."""

    @abstractmethod
    def spawn(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        stdin: str | None,
        captures: Sequence[Capture],
        fork: Callable[[Sequence[int]], int | None] | None = None,
    ) -> Child:
        """With one capture, stdout and stderr are one pipe. `fork` is tried before a spawn."""

    @abstractmethod
    def stop(self, child: Child, name: str, grace: float) -> Ending:
        """End a background process and its group with a signal and, after `grace`, by force."""

    @abstractmethod
    def kill(self, child: Child) -> None: ...

    @abstractmethod
    def has_processes(self) -> bool: ...

    @abstractmethod
    def close(self) -> None:
        """Kill all that still runs."""

    @abstractmethod
    def _pump(self, deadline: float) -> bool:
        """Wait for one event. False once the deadline has passed."""

    @abstractmethod
    def _readable(self, descriptors: list[int]) -> list[int]:
        """Those that can be read with no wait."""

    @abstractmethod
    def _running(self) -> list[str]:
        """A description of each process."""

    def watch(self, child: Child) -> Child:
        """Take over reaping the process and closing its descriptors."""
        self._children[child.pid] = child
        self._readers.update(child.streams)
        return child

    def wait(
        self, child: Child, deadline: float, until: Callable[[], bool] | None = None
    ) -> Ending | None:
        """How the child ended, or None once `until` holds. A child past a limit is killed."""
        while child.status is None and not child.flooded:
            if until and until():
                return None
            if not self._pump(deadline):
                self.kill(child)
                return "timed-out"
        if child.flooded:
            self.kill(child)
            return "flooded"
        self._drain(child)
        if child.flooded:
            return "flooded"
        return None if until and until() else "exited"

    def is_read_out(self, child: Child) -> bool:
        """Whether every process that could write to the child's streams has closed them."""
        return all(self._readers.get(each) is not to for each, to in child.streams.items())

    def release(self, child: Child) -> None:
        """Whatever the child's own children print from now on is `late`."""
        for descriptor, capture in child.streams.items():
            if self._readers.get(descriptor) is capture:
                self._readers[descriptor] = None

    def survivors(self) -> list[str]:
        """Describe the processes that still run, after a moment for dying ones to end."""
        deadline = time.monotonic() + _LEAK_GRACE
        while self.has_processes():
            if not self._pump(deadline):
                return self._running()
        return []

    def read_late(self) -> bytes:
        if self._readers:
            for descriptor in self._readable(list(self._readers)):
                self._read(descriptor)
        return bytes(self.late)

    def _read(self, descriptor: int) -> None:
        try:
            chunk = os.read(descriptor, _READ)
        except BlockingIOError:
            return
        except OSError:  # A terminal says EIO where a pipe says end of file.
            chunk = b""
        if not chunk:
            del self._readers[descriptor]
            os.close(descriptor)
        elif capture := self._readers[descriptor]:
            capture.add(chunk)
        else:
            self.late += chunk
            del self.late[:-_MOST_LATE]

    def _close_streams(self) -> None:
        while self._readers:
            os.close(self._readers.popitem()[0])

    def _drain(self, child: Child) -> None:
        for _ in range(_MOST_PIPE_READS):
            own = [each for each, to in child.streams.items() if self._readers.get(each) is to]
            ready = own and self._readable(own)
            if not ready:
                return
            for descriptor in ready:
                self._read(descriptor)
