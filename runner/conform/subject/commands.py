"""Running the commands around a run: builds, git, and questions to the subject."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

# Git sets these for a hook. They would lead any git, even a build's, to the user's own index.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)


class Ran(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> bytes:
        return self.stdout + self.stderr


def user_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def run_command(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Ran:
    """One that cannot start has status 127. Only one with no time-out may leave a daemon."""
    import subprocess
    import tempfile

    # Files, not pipes: a build daemon may keep them open for ever.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=user_environment() if env is None else env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            return Ran(127, b"", os.fsencode(f"{error.filename or command[0]}: {error.strerror}\n"))
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            stderr.write(b"conform ended it after %d seconds\n" % (timeout or 0))
        finally:
            if timeout or process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        stdout.seek(0)
        stderr.seek(0)
        return Ran(process.returncode, stdout.read(64 << 20), stderr.read(64 << 20))
