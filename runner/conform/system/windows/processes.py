"""The processes of one entry. Each step has a Job Object."""

import _winapi
import msvcrt
import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack

from conform.system.signals import signal_number, uninterrupted
from conform.system.supervision import EMPTY_PIPE, BaseSupervisor, Capture, Child, Ending
from conform.system.windows.api import program_of
from conform.system.windows.starting import Process
from conform.system.windows.statuses import portable_status

_SERVERS = re.compile(r"\b(?:mspdbsrv|vctip)\.exe$", re.IGNORECASE)
"""MSVC leaves these running on purpose, so they are no leak."""
_PIPE_BYTES = 1 << 20
_POLL_MILLISECONDS = 5
"""Windows cannot wait for an unnamed pipe, so output is looked for this often."""


class Supervisor(BaseSupervisor):
    def __init__(self) -> None:
        super().__init__()
        self._processes: dict[Child, Process] = {}

    def spawn(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        stdin: str | None,
        captures: Sequence[Capture],
        fork: Callable[[Sequence[int]], int | None] | None = None,
    ) -> Child:
        streams, ends = {}, []
        with ExitStack() as stack, uninterrupted():
            for capture in captures:
                reader, writer = (
                    msvcrt.open_osfhandle(each, os.O_NOINHERIT)
                    for each in _winapi.CreatePipe(None, _PIPE_BYTES)
                )
                self._readers[reader], streams[reader] = None, capture
                ends.append(writer)
                stack.callback(os.close, writer)
            is_pipe = stdin == EMPTY_PIPE
            source = (
                subprocess.PIPE if is_pipe else stack.enter_context(open(stdin or os.devnull, "rb"))
            )
            process = Process(argv, env, cwd=cwd, stdin=source, stdout=ends[0], stderr=ends[-1])
            if process.popen.stdin:
                process.popen.stdin.close()
            child = self.watch(Child(process.popen.pid, streams))
            self._processes[child] = process
            return child

    def stop(self, child: Child, name: str, grace: float) -> Ending:
        """With no signal to send, it is killed, and counts as if that signal had ended it."""
        self._reap()
        was_running = child.status is None
        self.kill(child)
        if was_running:
            child.status = -signal_number(name)
        return "flooded" if child.flooded else "stopped" if was_running else "exited"

    def kill(self, child: Child) -> None:
        self._processes[child].kill()
        self._reap()
        self._drain(child)

    def has_processes(self) -> bool:
        return any(each.job.processes() for each in self._processes.values())

    def close(self) -> None:
        while self._processes:
            with uninterrupted():
                process = self._processes.popitem()[1]
                process.kill()
                process.job.close()
        self._close_streams()

    def _running(self) -> list[str]:
        pids = (pid for each in self._processes.values() for pid in each.job.processes())
        return [name for name in map(program_of, pids) if not _SERVERS.search(name)]

    def _pump(self, deadline: float) -> bool:
        if time.monotonic() >= deadline:
            return False
        for descriptor in (ready := self._readable(list(self._readers))):
            self._read(descriptor)
        running = [each.handle for child, each in self._processes.items() if child.status is None]
        if running and not ready:
            _winapi.WaitForSingleObject(running[-1], _POLL_MILLISECONDS)
        elif not ready:
            time.sleep(_POLL_MILLISECONDS / 1000)
        self._reap()
        return True

    def _reap(self) -> None:
        for child, process in self._processes.items():
            if child.status is None and (status := process.popen.poll()) is not None:
                child.status = portable_status(status)

    def _readable(self, descriptors: list[int]) -> list[int]:
        return list(filter(_is_readable, descriptors))


def _is_readable(descriptor: int) -> bool:
    """Whether a pipe holds something, or has ended."""
    try:
        return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0])
    except BrokenPipeError:
        return True
