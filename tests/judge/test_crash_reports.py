"""Real runtimes crash with the status of a refusal, on a stream that the entry ignores."""

import shutil
import subprocess
import sys

import pytest

from support import SH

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


def case(file, text, build, start, *programs):
    return pytest.param(file, text, build, start, marks=needs(*programs), id=f"{file}:{text[:20]}")


@pytest.mark.parametrize(
    ("file", "text", "build", "start"),
    [
        case("a.py", "1 / 0", "", f"{sys.executable} -S a.py"),
        case("a.py", "raise ExceptionGroup('a', [OSError()])", "", f"{sys.executable} -S a.py"),
        case("a.rs", "fn main() { panic!() }", "rustc a.rs", "./a", "rustc"),
        case("a.go", GO, "go build -o a a.go", "./a", "go"),
        case("A.java", JAVA, "", "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC A.java", "java"),
        case("a.js", "null.x", "", "node a.js", "node"),
        case("a.js", "throw 'text'", "", "node a.js", "node"),
        case("a.c", OVERFLOW, "gcc -fsanitize=address -o a a.c", "./a", "gcc"),
        case("a.c", SHIFT, "gcc -fsanitize=undefined -o a a.c", "./a", "gcc"),
    ],
)
def test_a_crash_is_no_refusal(project, file, text, build, start):
    project.config(SH + IGNORING)
    program, *rest = start.split()
    script = f"echo error E1; {shutil.which(program) or program} {' '.join(rest)}; exit 1"
    folder = project.entry("crashes", script, files={file: text, "refuses.txt": "E1"})
    project.entry("refuses", "echo error E1; echo failed >&2; exit 1", files={"refuses.txt": "E1"})
    if build:
        subprocess.run(build.split(), cwd=folder, check=True)
    ran = project.run()
    assert (ran.codes("crashes"), ran.codes("refuses")) == (["crashed"], [])


def test_a_report_is_found_after_much_output_and_across_blocks(project):
    project.config(SH + IGNORING)
    lines = ("x" * 299_999 + "\n") * 7
    noises = {"late": "x" * 9_000_000 + "\n", "split": lines[: (2 << 20) - 10]}
    script = "echo error E1; cat noise >&2; echo ' Traceback (most recent call last):' >&2; exit 1"
    for name, noise in noises.items():
        project.entry(name, script, files={"noise": noise, "refuses.txt": "E1"})
    ran = project.run()
    assert ran.codes("late") == ran.codes("split") == ["crashed"]
