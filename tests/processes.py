"""Watching the processes that a test starts."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

import forks
from support import CONFORM, environment

linux_only = pytest.mark.linux
PYTEST_ON_SOCKETS = """
import gc, os, sys
gc.disable()
import pytest, xdist.plugin, xdist.remote
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
socketserver.execmodel = get_execmodel("thread")
options, workers = ["-pxdist.plugin", "--dist=load"], []
for root in {roots}:
    with socketserver.bind_and_listen(("127.0.0.1", 0), socketserver.execmodel) as listener:
        if not (pid := os.fork()):
            try:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                os.environ["WORKER"] = str(os.getpid())
                listener.settimeout(120)
                socketserver.startserver(listener)
            finally:
                os._exit(0)
        workers.append(pid)
        options.append("--tx=socket=127.0.0.1:%d//chdir=%s" % (listener.getsockname()[1], root))
status = pytest.main([*sys.argv[1:], *options])
for pid in workers:
    os.waitpid(pid, 0)
raise SystemExit(status)
"""


def is_alive(pid):
    try:
        os.kill(pid, 0)
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except ProcessLookupError:
        return False
    except FileNotFoundError:
        return sys.platform != "linux"


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def pids_in(path):
    return [int(word) for word in path.read_text().split()] if path.exists() else []


def start(project, *arguments, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True} | options
    env = environment(**project.env)
    return subprocess.Popen(
        [CONFORM, *arguments], cwd=project.root, env=env, stderr=subprocess.STDOUT, **options
    )


def on_terminal(project, *arguments):
    env = environment(**project.env, TERM="xterm")
    return pexpect.spawn(
        CONFORM, list(arguments), cwd=project.root, env=env, encoding="utf-8", timeout=120
    )


def exit_of(terminal):
    terminal.expect(pexpect.EOF)
    return terminal.wait()


def peak_mebibytes(project, *arguments):
    """The exit status, and the most memory that conform or any of its workers held."""
    # A process starts out with the peak of its parent, so a small one stands in between.
    measure = (
        "import resource, subprocess, sys;"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-IS", "-c", measure, CONFORM, *arguments]
    said = subprocess.check_output(command, cwd=project.root, env=environment(**project.env))
    status, peak = map(int, said.split())
    return status, peak >> (20 if sys.platform == "darwin" else 10)


def pytest_on_sockets(roots):
    """Code for pytest with a worker in each folder. A worker is a fork behind a loopback socket."""
    return PYTEST_ON_SOCKETS.format(roots=[str(root) for root in roots])


def status_under_xdist(project, workers):
    """The exit status of pytest on the corpus, with only the plugins that it needs."""
    plugins = ("conform.pytest.entry_point", "no:cacheprovider")
    plugins += ("no:debugging", "no:unraisableexception")
    main = pytest_on_sockets([project.root] * workers)
    env = environment(**project.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    command = [sys.executable, "-c", main, *(f"-p{each}" for each in plugins), "--assert=plain"]
    done = forks.run(command, cwd=project.root, env=env)
    print(done.stdout + done.stderr)
    return done.returncode


def without_privileges():
    """A prefix after which root, too, is bound by file modes and needs a user namespace."""
    return ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
