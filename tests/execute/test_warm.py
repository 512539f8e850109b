"""A warm start is the same as a cold one, or it is not used, or the run says so."""

import shutil
import signal
import sys

import pytest

from blessing import bless
from corpus.cases import step
from processes import is_alive, linux_only, pids_in, start, wait_for
from support import Project

pytestmark = linux_only
TOOL = "import sys\n\ndef main():\n    exec(open(sys.argv[1]).read(), {'__name__': 'case'})\n"
TOOL += "class Box: pass\n"
ENTER = "import tool.core\ntool.core.main()\n"
QUICK = "['{python}', '-S', '-m', 'tool']"
"""Without `site`, Python starts sooner. The other commands have it."""
COMMANDS = {
    "module": QUICK,
    "flags": "['{python}', '-P', '-X', 'utf8', '-m', 'tool']",
    "script": "['{source}/run']",
    "text": "['{python}', '-c', 'import tool.core; tool.core.main()']",
}
DEPEND_ON_THE_COMMAND = ("arguments", "exception", "main")


def set_up(project, imported="", command="module", more=""):
    project.write("src/tool/__init__.py", "")
    project.write("src/tool/core.py", TOOL + imported)
    project.write("src/tool/__main__.py", ENTER)
    project.write("run", f"#!{sys.executable}\n{ENTER}")
    subject = f"command = {COMMANDS[command]}\nenv.PYTHONPATH = '{{source}}/src'"
    project.config(
        f"format = 2\n[subject]\n{subject}\npreload = 'tool.core'\n{step(args='case.py')}{more}"
    )


def entry(project, name, code, stdout=None, *keys, files=None):
    toml = step(*keys, args="case.py") if keys else None
    project.entry(name, stdout=stdout, toml=toml, files={"case.py": code} | (files or {}))


BEHAVIOURS = {
    "arguments": "import sys; print(sys.argv, sys.orig_argv[1:], sys.path[0], sys.flags)",
    "variables": "import os; print(sorted(os.environ.items()), os.getcwd(), os.umask(0))",
    "main": "import __main__ as m; print(getattr(m, '__file__', 0), sorted(vars(m)))",
    "descriptors": "import os; print(os.listdir('/proc/self/fd'), os.getpgrp() == os.getpid())",
    "streams": "import sys; print(repr(sys.stdin.read()), sys.stdout, sys.stdout.line_buffering)",
    "buffering": "import os; print('held'); os.write(1, b'first\\n')",
    "unflushed": "import os; print('lost'); os.write(1, b'kept\\n'); os._exit(0)",
    "atexit": "import atexit; atexit.register(print, 'last'); print('first')",
    "finaliser": "import tool.core as c; c.kept = type('P', (), {'__del__': lambda _: print('gone')})()",
    "open-file": "import tool.core as c; c.kept = open('/dev/stdout', 'a'); c.kept.write('late')",
    "file-in-a-class": "import tool.core as c; c.Box.f = open('/dev/stdout', 'a'); c.Box.f.write('late')",
    "generator-in-a-class": (
        "import os, tool.core as c\ndef g(write=os.write):\n try: yield\n finally: write(1, b'gone')\n"
        "c.Box.kept = g(); next(c.Box.kept)"
    ),
    "thread": "import threading; threading.Timer(0.05, print, ['late']).start()",
    "temporary": "import tempfile, os; print(tempfile.gettempdir(), os.path.expanduser('~'))",
    "signals": "import signal as s; print([s.getsignal(n) for n in (2, 13, 15, 17)])",
    "message": "raise SystemExit('why')",
    "status": "print(1); raise SystemExit(7)",
    "exception": "1 / 0",
}
MISBEHAVIOURS = {
    "crashed": "import os; os.abort()",
    "timed-out": "import time; time.sleep(60)",
    "too-much-output": "while True: print('x' * 999)",
    "leaked-process": "import os, time; os.fork() or (os.setsid(), time.sleep(60))",
    "worker-died": "import os; os.kill(os.getppid(), 9)",
}


ANY_END = "[defaults]\nexit = [0, 1, 7]\ncrash_reports = false"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A corpus of every behaviour, with the goldens of a cold start as a module."""
    project = Project(tmp_path_factory.mktemp("recorded"))
    set_up(project, more=ANY_END)
    for name, code in BEHAVIOURS.items():
        entry(project, name, code)
    entry(project, "input", BEHAVIOURS["streams"], None, "input = 'text'", "stderr = 'stdout'")
    assert bless(project).exit == 0
    return project.root / "corpus"


@pytest.mark.parametrize("command", COMMANDS)
def test_it_passes_the_goldens_that_a_cold_start_recorded(project, recorded, command):
    set_up(project, command=command, more=ANY_END)
    shutil.copytree(recorded, project.root / "corpus")
    if command != "module":
        assert bless(project, *DEPEND_ON_THE_COMMAND).exit == 0
    ran = project.run("--warm")
    assert ran.exit == 0 and [e["id"] for e in ran.report["entries"] if not e["warm"]] == ["input"]


@pytest.mark.parametrize("flag", ["--warm", "--no-warm"])
def test_misbehaviour_is_caught_both_ways(project, flag):
    set_up(project, more="[defaults]\nmax_output = 100000")
    for code, text in MISBEHAVIOURS.items():
        entry(project, code, text, "", *(["timeout = 0.2"] if code == "timed-out" else []))
    entry(project, "z", "print(1)", "1\n")
    ran = project.run("--warm", flag)
    assert [ran.codes(code) for code in (*MISBEHAVIOURS, "z")] == [
        *([c] for c in MISBEHAVIOURS),
        [],
    ]
    assert ran.entry("z")["warm"] == (flag == "--warm")


def test_a_denied_network_is_denied_to_it(project):
    set_up(project)
    entry(
        project,
        "a",
        "import socket; print(socket.if_nameindex()[0][1], len(socket.if_nameindex()) < 99)",
        "lo True\n",
    )
    entry(
        project,
        "b",
        "import os; print(os.readlink('/proc/self/ns/net') == os.readlink(f'/proc/{os.getppid()}/ns/net'))",
        "True\n",
    )
    ran = project.run("--warm", "--network", "deny")
    if ran.codes() == ["no-isolation"]:
        pytest.skip("needs network namespaces")
    assert ran.exit == 0 and ran.entry("b")["warm"]


@pytest.mark.parametrize(
    "imported",
    [
        "import os; seen = os.path.exists('flag')",
        "import os; seen = 'flag' in os.listdir()",
        "import pathlib; seen = pathlib.Path('flag').exists()",
        "try: seen = bool(open('flag').close() or 1)\nexcept OSError: seen = False",
        "import os; seen = not os.system('test -e flag')",
    ],
)
def test_an_import_that_looks_at_its_folder_never_gives_a_false_pass(project, imported):
    set_up(project, imported)
    for number in range(6):
        files = {"flag": ""} if number % 3 == 2 else {}
        entry(
            project, f"e{number:02}", "import tool.core as c; print(c.seen)", "False\n", files=files
        )
    ran = project.run("--warm", "-j1")
    assert [name for name in ran.statuses if ran.codes(name)] == ["e02", "e05"]


@pytest.mark.parametrize(
    ("imported", "why"),
    [
        (
            "import threading, time; threading.Thread(target=time.sleep, args=[9], daemon=True).start()",
            "thread",
        ),
        ("verbose = '-v' in sys.argv", "arguments"),
        ("log = open(__file__)", "file open"),
        ("open('made', 'w').close()", "writes"),
    ],
)
def test_what_a_fork_cannot_keep_starts_cold_and_says_why(project, imported, why):
    set_up(project, imported)
    entry(project, "a", "print(1)", "1\n")
    ran = project.run("--warm")
    assert (ran.exit, ran.entry("a")["warm"]) == (0, False) and why in ran.report["notes"][0]


def test_a_step_with_its_own_variables_or_a_shadowing_file_starts_cold(project):
    set_up(project, "import os, colorsys; mode = os.environ.get('MODE')")
    entry(project, "a", "import tool.core as c; print(c.mode)", "None\n")
    entry(project, "env", "import tool.core as c; print(c.mode)", "x\n", "env.MODE = 'x'")
    entry(project, "shadow", "", "mine\n", files={"colorsys.py": "print('mine')"})
    ran = project.run("--warm", "-j1")
    assert ran.exit == 0 and [each["warm"] for each in ran.report["entries"]] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("golden", ["True\n", "False\n"])
def test_a_difference_is_never_green(project, golden):
    set_up(project, "import os; pid = os.getpid()")
    entry(project, "a", "import os, tool.core as c; print(c.pid == os.getpid())", golden)
    assert "warm-differs" in project.run("--warm").codes()


def test_an_edit_or_a_dead_server_is_never_served_stale(project):
    set_up(project, "import os; word, server = 'old', os.getpid()")
    source = project.root / "src/tool/core.py"
    show = "import os, tool.core as c; print(c.word)"
    entry(project, "a", f"{show}; c.server == os.getpid() or os.kill(c.server, 9)", "old\n")
    entry(project, "b", f"{show}; open({str(source)!r}, 'a').write('\\nword = \"newer\"')", "old\n")
    entry(project, "c", show, "newer\n")
    ran = project.run("--warm", "-j1")
    assert ran.statuses["a"] == ran.statuses["c"] == "passed" and ran.entry("c")["warm"]


def test_only_the_flag_starts_warm_and_a_warm_pass_is_not_cached(project):
    set_up(project)
    project.write(".gitignore", "__pycache__")
    entry(project, "a", "print(1)", "1\n")
    assert not project.conform("run").entry("a")["warm"]
    assert "1 started warm" in project.conform("run", "--warm", "--cache").stdout
    assert not project.conform("run", "--cache").entry("a")["cached"]
    assert project.conform("run", "--cache").entry("a")["cached"]


def test_ctrl_c_leaves_neither_server_nor_step(tmp_path):
    project, pids = Project(tmp_path), tmp_path / "pids"
    set_up(project, "import os; server = os.getpid()")
    note = f"open({str(pids)!r}, 'w').write(f'{{c.server}} {{os.getpid()}}')"
    entry(project, "a", f"import os, time, tool.core as c; {note}; time.sleep(60)", "")
    with start(project, "run", "--warm") as running:
        wait_for(lambda: len(pids_in(pids)) == 2)
        running.send_signal(signal.SIGINT)
    assert not any(map(is_alive, pids_in(pids))) and not list(project.temp.iterdir())


@pytest.mark.parametrize("name", ["argv", "orig_argv"])
def test_a_list_of_arguments_that_the_imports_kept_has_the_steps_own(project, name):
    set_up(project, f"def last(words=sys.{name}): return words[-1]\n")
    for each in "ab":
        entry(project, each, "import tool.core; print(tool.core.last())", "case.py\n")
    ran = project.run("--warm", "-j1")
    assert ran.exit == 0 and "2 started warm" in ran.stdout


@pytest.mark.parametrize(
    "how", ["import extra", "import importlib; importlib.import_module('extra')"]
)
def test_a_package_that_has_what_an_import_missed_starts_cold(project, how):
    set_up(project, f"try:\n    {how}\nexcept ImportError: pass\n")
    entry(project, "a", "print(1)", "1\n")
    entry(project, "b", "print(1)", "1\n", files={"extra.py": "print('wrong')"})
    assert project.run("--warm", "-j1").statuses == {"a": "passed", "b": "failed"}
