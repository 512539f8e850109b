"""Starting conform as a fork, which spares each test the time of the imports.

A fork is a process of its own, and runs the same `main`. Under `pytest --cold`, every start is a
real one; .ci/run runs the tests in both ways.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

MAIN = "from conform.cli.main import main; main()"
READ_AT_THE_START = ("PYTHON", "LANG", "LC_", "CONFORM_AS_", "COVERAGE", "TZ")
SECONDS = 600
is_wanted = False


def run(command, *, cwd, env):
    """As `subprocess.run`, with no input and both streams as text."""
    code, arguments = _code_of([str(word) for word in command])
    if code and is_wanted and _start_variables(env) == _start_variables(os.environ):
        return _run_fork(code, arguments, cwd, env)
    return subprocess.run(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=SECONDS,
    )


def _code_of(command):
    if command[0] == str(Path(sys.executable).with_name("conform")):
        return MAIN, command
    if command[:2] == [sys.executable, "-c"]:
        return command[2], ["-c", *command[3:]]
    return None, command


def _start_variables(env):
    return {name: text for name, text in env.items() if name.startswith(READ_AT_THE_START)}


@cache
def _server():
    """It ends when this process does, since its socket then closes."""
    ours, theirs = socket.socketpair()
    script = Path(__file__).with_name("fork_server.py")
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", script, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
    ours.settimeout(SECONDS)
    return process, ours, ours.makefile("rb")


def _run_fork(code, arguments, cwd, env):
    _, channel, answers = _server()
    with TemporaryFile() as request, TemporaryFile("a+b") as out, TemporaryFile("a+b") as err:
        pickle.dump((code, arguments, cwd, env), request)
        request.seek(0)
        socket.send_fds(channel, [b"!"], [request.fileno(), out.fileno(), err.fileno()])
        pid = int(answers.readline())
        try:
            status = int(answers.readline())
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            _server.cache_clear()
            raise
        return subprocess.CompletedProcess(arguments, status, _text_of(out), _text_of(err))


def _text_of(file):
    file.seek(0)
    return file.read().decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
