"""Starting conform as a fork, which spares each test the time of the imports.

A fork is a process of its own, and runs the same `main`. Under `pytest --cold`, every start is a
real one; .ci/run runs the tests in both ways.
"""

import os
import pickle
import shlex
import signal
import socket
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

CONFORM = str(Path(sys.executable).with_name("conform"))
MAIN = "from conform.cli.main import main; main()"
READ_AT_THE_START = ("PYTHON", "LANG", "LC_", "CONFORM_AS_", "COVERAGE", "TZ")
SECONDS = 600
STAND_IN = ("sh", "-c", 'exec 7>&1 8>&2 >&9 <&9; echo $$; read status; exit "$status"', "conform")
"""It holds its streams as 7 and 8, names its process on 9, and ends with the status that it gets."""
is_wanted = False


def run(command, *, cwd, env, imports=()):
    """As `subprocess.run`, with no input and both streams as text.

    With `imports`, the fork is of another Python, which has imported those modules.
    """
    code, arguments = _code_of([str(word) for word in command])
    if code and _may_fork(env):
        with TemporaryFile("a+b") as out, TemporaryFile("a+b") as err:
            status = _run_fork(code, arguments, cwd, env, (out, err), imports)
            return subprocess.CompletedProcess(arguments, status, _text_of(out), _text_of(err))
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


def shell(script, *, cwd, env):
    """The status and the output of `sh -ec`. Its `conform` commands run in turn, with no input."""
    alias = f"alias conform={shlex.quote(shlex.join(STAND_IN))}" if _may_fork(env) else ""
    command = ["sh", "-ec", f"exec 9<&0 </dev/null\n{alias}\n{script}"]
    ours, theirs = socket.socketpair()
    ours.settimeout(SECONDS)
    # Each fork opens the file anew, so all writers must append.
    with TemporaryDirectory() as folder, open(Path(folder, "output"), "a+b") as out:
        with theirs:
            sh = subprocess.Popen(command, cwd=cwd, env=env, stdin=theirs, stdout=out, stderr=out)
        with sh, ours, ours.makefile() as stand_ins:
            for pid in stand_ins:
                ours.sendall(b"%d\n" % _run_in_place_of(Path("/proc", pid.strip())))
        return sh.returncode, _text_of(out)


def _run_in_place_of(process):
    """Run conform with the arguments, folder, variables and streams that the shell gave to this."""
    words, variables = (
        os.fsdecode((process / name).read_bytes()).split("\0")[:-1]
        for name in ("cmdline", "environ")
    )
    env = dict(each.split("=", 1) for each in variables)
    assert _may_fork(env), "the script sets a variable that only a real start would read"
    arguments = [CONFORM, *words[len(STAND_IN) :]]
    if "--cache" in arguments or "--shard" in arguments:
        # A fork starts so soon that these would count a new file as touched during the run.
        time.sleep(0.06)
    with open(process / "fd/7", "ab") as out, open(process / "fd/8", "ab") as err:
        status = _run_fork(MAIN, arguments, os.readlink(process / "cwd"), env, (out, err))
    return status if status >= 0 else 128 - status


def _may_fork(env):
    return is_wanted and _start_variables(env) == _start_variables(os.environ)


def _code_of(command):
    if command[0] == CONFORM:
        return MAIN, command
    if command[:2] == [sys.executable, "-c"]:
        return command[2], ["-c", *command[3:]]
    return None, command


def _start_variables(env):
    return {name: text for name, text in env.items() if name.startswith(READ_AT_THE_START)}


@cache
def _server(*imports):
    """It ends when this process does, since its socket then closes."""
    ours, theirs = socket.socketpair()
    script = Path(__file__).with_name("fork_server.py")
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", script, str(theirs.fileno()), *imports],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
    ours.settimeout(SECONDS)
    return process, ours, ours.makefile("rb")


def _run_fork(code, arguments, cwd, env, streams, imports=()):
    _, channel, answers = _server(*imports)
    with TemporaryFile() as request:
        pickle.dump((code, arguments, cwd, env), request)
        request.seek(0)
        socket.send_fds(channel, [b"!"], [each.fileno() for each in (request, *streams)])
        pid = int(answers.readline())
        try:
            return int(answers.readline())
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            _server.cache_clear()
            raise


def _text_of(file):
    file.seek(0)
    return file.read().decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
