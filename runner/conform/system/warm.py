"""Starting a Python program as a fork of a process that has imported its modules."""

import marshal
import os
import re
import signal
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from conform.system import linux
from conform.system.programs import find_program
from conform.system.signals import uninterrupted

_PYTHON = re.compile(r"python(3[\d.]*)?")
_PLAIN_FLAGS = re.compile(r"-[BbEIOPRSdqsu]+|-[WX].+")
_SECONDS = 300
_MOST_REQUEST_BYTES = 1 << 16


class NoWarmStart(Exception):
    """Its text says why."""


class PythonCommand(NamedTuple):
    python: list[str]
    """The interpreter with its options."""
    kind: str
    """`-m`, `-c` or `script`."""
    target: str
    args: list[str]


def python_command(argv: Sequence[str], path: str) -> PythonCommand:
    if not linux.IS_LINUX:
        raise NoWarmStart("only Linux has one")
    words = list(argv)
    if not _PYTHON.fullmatch(os.path.basename(words[0])):
        with open(words[0], "rb") as file:
            first = os.fsdecode(file.readline(1000))
        start = first[2:].split() if first.startswith("#!") else []
        if start[1:] and os.path.basename(start[0]) == "env":
            start = [find_program(start[1], path) or "", *start[2:]]
        if not (start and _PYTHON.fullmatch(os.path.basename(start[0]))):
            raise NoWarmStart("its command is neither Python nor a Python script")
        words = start + words
    python, rest = words[:1], words[1:]
    while rest and (_PLAIN_FLAGS.fullmatch(rest[0]) or rest[0] in ("-W", "-X")):
        size = 2 if rest[0] in ("-W", "-X") else 1
        python, rest = python + rest[:size], rest[size:]
    if rest[1:] and rest[0] in ("-m", "-c"):
        return PythonCommand(python, rest[0], rest[1], rest[2:])
    if rest and os.path.isabs(rest[0]) and os.path.isfile(rest[0]):
        return PythonCommand(python, "script", rest[0], rest[1:])
    raise NoWarmStart("its command names no module or script")


def _server_command(command: PythonCommand, modules: Sequence[str], scratch: str) -> list[str]:
    is_script = command.kind == "script"
    named = [command.target] if is_script else [command.kind, command.target]
    setup = {
        "kind": command.kind,
        "target": str(command.target),
        "first": str(named[0]),
        "folder": os.path.dirname(os.path.realpath(command.target)) if is_script else "",
        "command": [*command.python, *named],
        "modules": list(modules),
        "scratch": scratch,
    }
    with open(f"{os.path.dirname(__file__)}/warm_server.py", encoding="utf-8") as file:
        source = f"{file.read()}\nmain({setup!a})"
    code = f"exec(compile({source!a}, 'conform', 'exec'), {{'__name__': 'conform'}})"
    return [*command.python, "-c", code]


class WarmServer:
    """A child of this worker. `facts` are what warm_server.py says of its imports."""

    def __init__(
        self,
        command: PythonCommand,
        modules: Sequence[str],
        scratch: str,
        cwd: str,
        env: Mapping[str, str],
    ) -> None:
        self._args = command.args
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(_SECONDS)
        printed, output = os.pipe()
        os.set_blocking(printed, False)
        try:
            argv = _server_command(command, modules, scratch)
            self._start(argv, cwd, env, (output, output, theirs.fileno()))
            theirs.close()
            self.facts: dict[str, Any] = marshal.loads(self._receive(self._number()))
            with suppress(BlockingIOError):
                if os.read(printed, 1):
                    self.facts["obstacle"] = self.facts["obstacle"] or "prints"
        except (OSError, EOFError):
            self.close()
            raise NoWarmStart("its Python ended or hung while it imported `preload`") from None
        finally:
            theirs.close()
            os.close(printed)
            os.close(output)

    def _start(
        self, argv: list[str], cwd: str, env: Mapping[str, str], streams: Sequence[int]
    ) -> None:
        actions = [(os.POSIX_SPAWN_DUP2, old, new) for new, old in enumerate(streams, 1)]
        os.chdir(cwd)
        try:
            with uninterrupted():
                self.pid = os.posix_spawn(argv[0], argv, env, file_actions=actions, setpgroup=0)
                linux.HELPERS.add(self.pid)
        finally:
            os.chdir("/")

    def _receive(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._channel.recv(size - len(data))):
                raise EOFError
            data += more
        return data

    def _number(self) -> int:
        return int.from_bytes(self._receive(4), "big")

    def fork(self, args: Sequence[str], cwd: str, streams: Sequence[int]) -> int | None:
        """The pid of a new child of this worker, or None if it must start cold."""
        request = marshal.dumps({"args": [*map(str, (*self._args, *args))], "cwd": cwd}, 4)
        if len(request) > _MOST_REQUEST_BYTES:
            return None
        try:
            # The subject may have stopped it with a signal.
            os.kill(self.pid, signal.SIGCONT)
            socket.send_fds(self._channel, [request], streams)
            return self._number()
        except (OSError, EOFError):
            self.close()
            return None

    @property
    def is_open(self) -> bool:
        return self._channel.fileno() >= 0

    def close(self) -> None:
        self._channel.close()
        # A pid that has been reaped may be another process's by now.
        if (pid := getattr(self, "pid", 0)) in linux.HELPERS:
            linux.HELPERS.discard(pid)
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
