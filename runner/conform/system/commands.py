"""Running a command to its end, outside any sandbox: a build, git, or a version query."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from conform.system.programs import is_shortage
from conform.system.signals import uninterrupted


class Completed(NamedTuple):
    """A command that has ended."""

    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> bytes:
        return self.stdout + self.stderr


def run_command(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    timeout: float | None = None,
    *,
    watched: bool = False,
) -> Completed:
    """Run a command with no input. One that cannot start has the status 127.

    With a time-out, whatever it leaves running is killed. Without one, it may leave a daemon.
    One that is `watched` ends even if conform itself is killed.
    """
    import tempfile

    if sys.platform == "win32":
        from conform.system.windows.commands import Running
    else:
        from conform.system.posix.commands import Running
    with ExitStack() as stack:
        # A build daemon would hold pipes open for ever, so the output goes to files.
        stdout, stderr = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        # A signal must not arrive between the start and the promise to end it.
        with uninterrupted():
            try:
                running = Running(
                    command, cwd, env, stdout.fileno(), stderr.fileno(), watched=watched
                )
            except OSError as error:
                if is_shortage(error):
                    raise
                reason = f"{error.filename or command[0]}: {error.strerror}\n"
                return Completed(127, b"", os.fsencode(reason))
            stack.callback(running.end, with_daemons=bool(timeout))
        if not running.wait(timeout):
            stderr.write(b"conform ended it after %d seconds\n" % (timeout or 0))
        status = running.end(with_daemons=bool(timeout))
        stdout.seek(0)
        stderr.seek(0)
        return Completed(status, stdout.read(), stderr.read())


def run_logged(
    command: Sequence[str], cwd: str, env: Mapping[str, str], log: str, goes_on: Callable[[], bool]
) -> int | None:
    """Run a command with its output in a file, and kill whatever it leaves running.

    `goes_on` is asked a few times a second. If it says no, the status is None.
    """
    if sys.platform == "win32":
        from conform.system.windows.commands import Running
    else:
        from conform.system.posix.commands import Running
    with open(log, "ab") as file, ExitStack() as stack:
        with uninterrupted():
            running = Running(command, cwd, env, file.fileno(), file.fileno(), watched=True)
            stack.callback(running.end, with_daemons=True)
        while not running.wait(0.2):
            if not goes_on():
                return None
        return running.end(with_daemons=True)
