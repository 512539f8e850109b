"""Line ends, silent aborts, long paths and MSVC's server."""

import pytest

from windows.machine import STEP

pytestmark = pytest.mark.windows


def printing(data):
    return f"import sys; sys.stdout.buffer.write({data!r})"


def test_crlf_reads_as_lf_unless_a_cr_is_what_is_tested(project):
    def asserting(check):
        return f"{STEP}stdout = 'ignore'\nexpect = [{{ contains = 'a' }}, {{ {check} }}]"

    entries = {
        "text": (b"a\r\n", b"a\n", None, "passed"),
        "binary": (b"\0\r\n", b"\0\n", None, "failed"),
        "lone": (b"a\rb\n", b"a\nb\n", None, "failed"),
        "strict": (b"a\r\n", b"a\n", STEP + "crlf_as_lf = false", "failed"),
        "wants-crlf": (b"a\n", b"a\r\n", None, "failed"),
        "lacks": (b"a\r\n", None, asserting('lacks = "\\r"'), "failed"),
        "lacks-match": (b"a\r\n", None, asserting("lacks_match = '\\r'"), "failed"),
        "contains": (b"a\r\n", None, asserting('contains = "\\r\\n"'), "passed"),
        "equals": (b"a\r\n", None, asserting('equals = "a\\n"'), "passed"),
        "same-as-crlf": (b"a\n", None, asserting("same_as = 'crlf'"), "failed"),
        "same-as-lf": (b"a\r\n", None, asserting("same_as = 'lf'"), "passed"),
    }
    for name, (printed, golden, toml, _) in entries.items():
        project.entry(
            name, printing(printed), golden, toml=toml, files={"crlf": b"a\r\n", "lf": b"a\n"}
        )
    ran = project.run()
    assert ran.statuses == {name: entry[-1] for name, entry in entries.items()}
    assert "crlf_as_lf" in ran.findings("strict")[0]["help"]


def test_the_status_of_abort_passes_only_where_it_is_named(project):
    for name, status, allowed in (
        ("abort", 3, "'nonzero'"),
        ("named", 3, "3"),
        ("other", 2, "'nonzero'"),
    ):
        project.entry(
            name, f"print('hi'); raise SystemExit({status})", "hi\n", toml=f"{STEP}exit = {allowed}"
        )
    ran = project.run()
    assert (ran.codes("abort"), ran.codes("named"), ran.codes("other")) == (["crashed"], [], [])


def test_a_long_path_does_not_escape(project):
    script = (
        "import os; print('hi'); deep = '\\\\\\\\?\\\\' + os.path.join(os.getcwd(), *['d' * 60] * 6)\n"
        "os.makedirs(deep); open(deep + '\\\\core', 'w').close()"
    )
    project.entry("absent", script, "hi\n", toml=STEP + "absent = '**/core'")
    project.entry("writes", script, "hi\n", toml=STEP + "writes = []")
    ran = project.run()
    assert ran.codes("absent") == ran.codes("writes") == ["unexpected-file"]


def test_each_step_has_its_own_server_for_debug_files_which_is_no_leak(project):
    script = (
        "import os, shutil, subprocess, sys; shutil.copy(sys.executable, sys.argv[1])\n"
        "subprocess.Popen([os.path.abspath(sys.argv[1]), '-S', '-c', 'import time; time.sleep(60)'], env=dict(os.environ, PYTHONHOME=sys.prefix, PATH=sys.prefix))\n"
        "print(os.environ['_MSPDBSRV_ENDPOINT_'])"
    )
    steps = [
        "[[step]]\nname = 'one'\nargs = 'main.py mspdbsrv.exe'\nsave = 'one'\n",
        "[[step]]\nname = 'two'\nargs = ['-c', \"import os; print(os.environ['_MSPDBSRV_ENDPOINT_'])\"]\n",
        "expect = [{ matches = '\\w{32}' }, { differs_from = 'one' }]",
    ]
    project.entry("server", script, toml="".join(steps))
    project.entry("other", script, toml="".join(steps).replace("mspdbsrv.exe", "other.exe"))
    ran = project.run()
    assert (ran.codes("server"), ran.codes("other")) == ([], ["leaked-process"])
