"""Running the commands around a run: builds, git, and questions to the subject."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple


class Ran(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> bytes:
        return self.stdout + self.stderr


def run_command(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Ran:
    """One that cannot start has status 127. An interrupt ends it and all that it started."""
    import subprocess
    import tempfile

    # Files, not pipes: a build daemon may keep them open for ever.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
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
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        stdout.seek(0)
        stderr.seek(0)
        return Ran(process.returncode, stdout.read(64 << 20), stderr.read(64 << 20))
