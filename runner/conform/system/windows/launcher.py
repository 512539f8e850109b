"""The counterpart of ../posix/launcher.py, with the same log."""

import os
import signal
import subprocess
import sys

from conform.system.windows.starting import command_for
from conform.system.windows.statuses import portable_status


def _record(log: str, event: str) -> None:
    if log:
        # Windows soon gives a process's id to another.
        os.makedirs(f"{log}/{event}-{os.urandom(4).hex()}")


def keep(search_paths: dict[str, str]) -> None:
    for name, folders in search_paths.items():
        if folders not in (now := os.environ.get(name, "")):
            os.environ[name] = os.pathsep.join(filter(None, (folders, now)))


def main(log: str, label: str, *rest: str) -> int:
    variables, command = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    for name, is_set, value in (each.partition("=") for each in variables):
        os.environ.pop(name, None)
        if is_set:
            os.environ[name] = value
    _record(log, f"{label}-started-0")
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        line, env = command_for(command, os.environ)
        status = subprocess.call(line, env=env, close_fds=False)
    except OSError as error:
        sys.stderr.write(f"{command[0]}: {error.strerror}\n")
        return 126
    if (crash := -portable_status(status)) > 0:
        _record(log, f"{label}-died-{crash}")
    # Python takes the status as a signed number.
    return status - (status >> 31 << 32)
