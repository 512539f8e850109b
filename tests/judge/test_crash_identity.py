"""Two crashes of one runtime are told apart, and one crash is known again in a smaller input."""

import subprocess
import sys

import pytest

from conform.judge.causes.crashes import crash_difference

C = """#include <assert.h>
#include <stdlib.h>
void a(char *p, int n) { BODY; }
void b(char *p, int n) { BODY; }
int main(int n, char **v) { (v[1][0] == 'a' ? a : b)(malloc(1), atoi(v[2])); }
"""
PYTHON = "import sys\ndef a(): BODY\ndef b(): BODY\nglobals()[sys.argv[1]]()\n"
NODE = "function a() { null.x }\nfunction b() { null.x }\n(process.argv[2] == 'a' ? a : b)()\n"
RUST = """fn main() { let v: Vec<String> = std::env::args().collect(); let n: usize = v[2].parse().unwrap();
if v[1] == "a" { v[n].len() }
else { v[n].len() }; }
"""
WRAPPED = """import sys
def a(): [][0]
def b(): [][0]
def guard():
    try: globals()[sys.argv[1]]()
    except IndexError as error: raise RuntimeError("internal") from error
def main(): guard()
main()
"""
GO = """package main
import ("os"; "strconv"; "strings")
var _ = strings.Repeat
func a(n int) { BODY }
func b(n int) { BODY }
func main() { n, _ := strconv.Atoi(os.Args[2]); if os.Args[1] == "a" { a(n) } else { b(n) } }
"""
JAVA = """import java.util.*;
public class T {
  static void a(int n) { BODY; }
  static void b(int n) { BODY; }
  public static void main(String[] v) { int n = Integer.parseInt(v[1]); if (v[0].equals("a")) a(n); else b(n); }
}
"""
GO_BODIES = (
    "println(make([]int, n)[n])",
    "println(make([]int, n)[:n+3])",
    'println(strings.Repeat("x", -n))',
)
JAVA_BODIES = ("new ArrayList<>(Collections.nCopies(n, 1)).get(n)", '"abc".substring(n, 2 * n)')
GO_BUILT = "go build -o go-t t.go && ./go-t"
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
RUN_PYTHON = f"{sys.executable} -S t.py"
# What comes before `&&` in a command runs only once.
CASES = [
    *(
        pytest.param("t.go", GO.replace("BODY", body), command, marks=pytest.mark.needs("go"))
        for body, command in zip(GO_BODIES, ("go run t.go", GO_BUILT, GO_BUILT), strict=True)
    ),
    (
        "t.py",
        PYTHON.replace("BODY", "__import__('json').loads('[' + '1,' * int(sys.argv[2]))"),
        RUN_PYTHON,
    ),
    pytest.param(
        "t.c",
        "#include <string.h>\n" + C.replace("BODY", "memset(p, 0, n)"),
        "gcc -g -fsanitize=address t.c && ./a.out",
        marks=pytest.mark.needs("gcc", "gdb"),
    ),
    pytest.param(
        "t.js",
        NODE.replace("null.x", "require('fs').readFileSync(null)"),
        "node t.js",
        marks=pytest.mark.needs("node"),
    ),
    pytest.param(
        "t.rs",
        "fn a(n: usize) { drop(&vec![0; n][..n + 1]) }\nfn b(n: usize) { drop(&vec![0; n][..n + 1]) }\n"
        + RUST.replace("v[n].len()", "a(n)", 1).replace("v[n].len()", "b(n)"),
        "rustc -g -Awarnings t.rs && RUST_BACKTRACE=1 ./t",
        marks=pytest.mark.needs("rustc"),
    ),
    ("t.py", WRAPPED, RUN_PYTHON),
    pytest.param(
        "t.js",
        NODE.replace("(process", "try { (process").rstrip()
        + " } catch (cause) { throw new Error('internal', { cause }) }",
        "node t.js",
        marks=pytest.mark.needs("node"),
    ),
    (
        "t.py",
        PYTHON.replace("BODY", "raise ValueError(f'main.x:{sys.argv[2]}: no')"),
        RUN_PYTHON,
    ),
    (
        "t.py",
        "import sys\ndef a(): a()\ndef b(): b()\nglobals()[sys.argv[1]]()",
        RUN_PYTHON,
    ),
    ("t.c", C.replace("BODY", "assert(!n)"), "cc t.c && ./a.out"),
    pytest.param(
        "t.c",
        C.replace("BODY", "p[n] = 1"),
        "gcc -g -fsanitize=address t.c && ./a.out",
        marks=pytest.mark.needs("gcc", "gdb"),
    ),
    pytest.param("t.js", NODE, "node t.js", marks=pytest.mark.needs("node")),
    pytest.param("t.rs", RUST, "rustc -Awarnings t.rs && ./t", marks=pytest.mark.needs("rustc")),
]


@pytest.mark.parametrize(("name", "source", "command"), CASES, ids=range(len(CASES)))
def test_real_reports(tmp_path, name, source, command):
    (tmp_path / name).write_text(source)
    build, _, start = command.rpartition(" && ")
    subprocess.run(build, shell=True, cwd=tmp_path, check=True)
    check_identities(tmp_path, start)


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    """A folder with the class T0 for the first of the bodies, and so on."""
    folder = tmp_path_factory.mktemp("classes")
    for number, body in enumerate(JAVA_BODIES):
        source = JAVA.replace("class T", f"class T{number}").replace("BODY", body)
        (folder / f"T{number}.java").write_text(source)
    options = (f"-J{each}" for each in QUICK_JVM)
    subprocess.run(["javac", *options, *folder.glob("*.java")], check=True)
    return folder


@pytest.mark.needs("java", "javac")
@pytest.mark.parametrize("number", range(len(JAVA_BODIES)))
def test_real_reports_of_java(classes, number):
    check_identities(classes, f"java {' '.join(QUICK_JVM)} T{number}")


def test_empty_lines_before_a_report_take_no_long_time():
    report = "Error: no\n    at a (t.js:1:2)\n"
    # A search that went on from each of these lines would take many minutes.
    padded = "\n" * 150_000 + report
    assert crash_difference("", "", padded, []) == crash_difference("", "", report, [])


def check_identities(folder, start):
    def identity(arguments):
        done = subprocess.run(
            f"{start} {arguments}", shell=True, cwd=folder, capture_output=True, text=True
        )
        assert done.returncode and done.stderr
        return crash_difference("", done.stdout, done.stderr, ["main.x"])

    one, smaller, other = identity("a 5"), identity("a 7"), identity("b 5")
    assert one.exact == smaller.exact != other.exact
    assert one.cause == smaller.cause
    # With no trace, Rust names only a file and a line.
    assert one.cause != other.cause or start == "./t"
