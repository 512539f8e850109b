"""Starting a program in a Job Object, with its arguments as text."""

import _winapi
import errno
import os
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import Any

from conform.system.windows.api import Job

_SUSPENDED = 4
_KILL_SECONDS = 5


def command_for(
    argv: Sequence[str], env: Mapping[str, str]
) -> tuple[str | list[str], dict[str, str]]:
    """What to give `Popen`. Of variables whose names differ only in case, the last counts."""
    program, variables = os.path.normpath(argv[0]), {n.upper(): text for n, text in env.items()}
    # MSVC's compilers would share one server, which the end of any one job would kill.
    variables["_MSPDBSRV_ENDPOINT_"] = os.urandom(16).hex()
    if not program.lower().endswith((".cmd", ".bat")):
        return [program, *argv[1:]], variables
    line = " ".join(map(_for_batch_file, [program, *argv[1:]]))
    if re.search(r"[\r\n%]", line):
        # The file could read these as code, however they are quoted.
        raise OSError(errno.EINVAL, "a .cmd or .bat file cannot be given a `%` or a line end")
    shell = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    return f'"{shell}" /d /v:off /s /c "{line}"', variables


def _for_batch_file(word: str) -> str:
    if re.fullmatch(r"[\w#$*+./:?@\\-]+", word):
        return word
    # A doubled quote is text both to cmd and to the program that the file starts.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


class Process:
    """A started program, with the job that holds all of its descendants."""

    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], flags: int = 0, **options: Any
    ) -> None:
        command, variables = command_for(argv, env)
        # Ctrl-C at the console must reach conform alone, which then ends things in order.
        flags |= _SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        self.popen = subprocess.Popen(command, env=variables, creationflags=flags, **options)
        self.handle: int = self.popen._handle  # type: ignore[attr-defined]
        try:
            self.job = Job()
            self.job.start(self.handle)
        except OSError:
            self.popen.kill()
            raise

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended. Unlike `Popen.wait`, Ctrl-C ends the waiting."""
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        while self.popen.poll() is None and time.monotonic() < deadline:
            _winapi.WaitForSingleObject(self.handle, 50)
        return self.popen.returncode is not None

    def kill(self) -> None:
        """End the whole job. Its files can be removed only once its processes are gone."""
        self.job.kill()
        self.popen.wait()
        deadline = time.monotonic() + _KILL_SECONDS
        while self.job.processes() and time.monotonic() < deadline:
            time.sleep(0.005)
