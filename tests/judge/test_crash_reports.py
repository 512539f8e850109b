"""Real runtimes crash with the status of a refusal, on a stream that the entry ignores."""

import shutil
import subprocess
import sys

import pytest

from support import SH, Project

needs = pytest.mark.needs
IGNORING = """
[refusal]
args = "main.sh"
pattern = '^error (?P<code>E1)$'
[defaults]
stderr = "ignore"
timeout = 300
"""
OVERFLOW = "#include <stdlib.h>\nint main() { char *p = malloc(1); return p[9]; }"
SHIFT = "int main(int n, char **v) { return 1 << (n + 40); }"
GO = "package main\nfunc main() { var m map[int]int; m[0] = 1 }"
JAVA = "class A { public static void main(String[] a) { throw new Error(); } }"
PYTHON = f"{sys.executable} -S a.py"
# The file, its text, the commands that build and start it, and the programs that those need.
CASES = {
    "python": ("a.py", "1 / 0", "", PYTHON),
    "python-group": ("a.py", "raise ExceptionGroup('a', [OSError()])", "", PYTHON),
    "rust": ("a.rs", "fn main() { panic!() }", "rustc a.rs", "./a", "rustc"),
    "go": ("a.go", GO, "go build -o a a.go", "./a", "go"),
    "java": ("A.java", JAVA, "", "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC A.java", "java"),
    "node": ("a.js", "null.x", "", "node a.js", "node"),
    "node-text": ("a.js", "throw 'text'", "", "node a.js", "node"),
    "asan": ("a.c", OVERFLOW, "gcc -fsanitize=address -o a a.c", "./a", "gcc"),
    "ubsan": ("a.c", SHIFT, "gcc -fsanitize=undefined -o a a.c", "./a", "gcc"),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("runtimes"))
    project.config(SH + IGNORING)
    for name, (file, text, build, start, *programs) in CASES.items():
        if not all(map(shutil.which, programs)):
            continue
        program, *rest = start.split()
        script = f"echo error E1; {shutil.which(program) or program} {' '.join(rest)}; exit 1"
        folder = project.entry(name, script, files={file: text, "refuses.txt": "E1"})
        if build:
            subprocess.run(build.split(), cwd=folder, check=True)
    project.entry("refuses", "echo error E1; echo failed >&2; exit 1", files={"refuses.txt": "E1"})
    return project.run()


@pytest.mark.parametrize("name", [pytest.param(n, marks=needs(*c[4:])) for n, c in CASES.items()])
def test_a_crash_is_no_refusal(ran, name):
    assert (ran.codes(name), ran.codes("refuses")) == (["crashed"], [])


def test_a_report_is_found_after_much_output_and_across_blocks(project):
    project.config(SH + IGNORING)
    lines = (" " + "x" * 299_998 + "\n") * 7
    noises = {"late": "xx " * 3_000_000 + "\n", "split": lines[: (2 << 20) - 10]}
    script = "echo error E1; cat noise >&2; echo ' Traceback (most recent call last):' >&2; exit 1"
    for name, noise in noises.items():
        project.entry(name, script, files={"noise": noise, "refuses.txt": "E1"})
    ran = project.run()
    assert ran.codes("late") == ran.codes("split") == ["crashed"]
