"""A Python that has imported all of conform, and forks for each command that forks.py asks for.

If modules are named after its socket, it imports those instead.
"""

import atexit
import gc
import importlib
import os
import pickle
import pkgutil
import socket
import stat
import sys
import traceback

import msgspec

import conform
from conform.common.languages import lexers_for
from conform.model.schema.files import FILES
from conform.report import html
from conform.report.json_report import ReportJson
from conform.scaffold.schemas import schema_text

LIBRARIES = (
    *("ctypes", "encodings.ascii", "encodings.unicode_escape", "encodings.utf_8_sig"),
    *("click.shell_completion", "difflib", "jinja2", "pexpect", "pygments.lexers"),
    *("subprocess", "tempfile", "tomli_w", "tomlkit"),
)
OF_OTHER_PROCESSES = ("__main__", ".windows", ".pytest", "watch_", "rich_")


def import_everything():
    for name in LIBRARIES:
        importlib.import_module(name)
    for module in pkgutil.walk_packages(conform.__path__, "conform."):
        if not any(part in module.name for part in OF_OTHER_PROCESSES):
            importlib.import_module(module.name)


def compile_everything():
    """What each start would compile on first use: patterns, tables, schemas, lexers and the page."""
    for each in gc.get_objects():
        if type(each).__name__ == "_Deferred":
            each.search  # noqa: B018
    for kind in (*FILES.values(), ReportJson):
        msgspec.json.Decoder(kind)
    for kind in FILES:
        schema_text(kind)
    for name in ("a.c", "a.py", "a.sh"):
        for kind in lexers_for(name):
            kind()
    html._template()


def keep_to_one_core():
    """The other cores are busy with other tests, so further workers would only cost time."""
    cores = sorted(os.sched_getaffinity(0))
    number = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    os.sched_setaffinity(0, [cores[number % len(cores)]])


def become(code, arguments, folder, variables, streams):
    """Do as `python -c CODE` would."""
    for number, stream in enumerate(streams, 1):
        os.dup2(stream, number)
        os.close(stream)
    for name, number in (("stdout", 1), ("stderr", 2)):
        # The inherited object would try to seek in a pipe.
        if stat.S_ISFIFO(os.fstat(number).st_mode):
            setattr(sys, name, os.fdopen(number, "w", buffering=1, closefd=False))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv[:] = arguments
    status = 0
    try:
        exec(code, {"__name__": "__main__"})
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def serve(channel):
    while (message := socket.recv_fds(channel, 1, 3))[0]:
        request, *streams = message[1]
        if not (pid := os.fork()):
            channel.close()
            with open(request, "rb") as file:
                wanted = pickle.load(file)
            become(*wanted, streams)
        for number in message[1]:
            os.close(number)
        channel.sendall(b"%d\n" % pid)
        channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


if __name__ == "__main__":
    for name in sys.argv[2:]:
        importlib.import_module(name)
    if not sys.argv[2:]:
        import_everything()
        compile_everything()
    keep_to_one_core()
    gc.collect()
    gc.freeze()
    serve(socket.socket(fileno=int(sys.argv[1])))
