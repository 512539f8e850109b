"""Crash reports, as the real programs print them."""

import subprocess

import pytest

from support import MAIN_STEP, Project

UNDEFINED = {
    "overflow": "int n = 2147483647; n += c;",
    "shift": "int n = 1 << (c + 40);",
    "index": "int a[1] = {0}; int n = a[c];",
    "bool": "_Bool b; *(char *)&b = c + 4; int n = b;",
    "alignment": "char a[16] = {0}; int n = *(int *)((long)a | c);",
    "array": "int a[c - 1]; int n = sizeof a;",
}


def refusing(project, name, command):
    toml = f'[[step]]\nname = "main"\nargs = ["-c", "{command}; echo refused; exit 1"]\nexit = 1\nstderr = "ignore"'
    project.entry(name, stdout="refused\n", toml=toml)


def test_ubsan_in_a_file_of_any_name(project, tmp_path):
    # The program's argument picks the fault, and `c` is 1 in each.
    source = '#include <string.h>\nint main(int c, char **v) { c--;\n#line 7 "table.gen"\n'
    for name, code in UNDEFINED.items():
        source += f'if (!strcmp(v[1], "{name}")) {{ {code} return n - n; }}\n'
        refusing(project, name, f"{tmp_path}/faults {name}")
    command = ["cc", "-x", "c", "-", "-fsanitize=undefined", "-o", tmp_path / "faults"]
    if subprocess.run(command, input=source + "}", text=True).returncode:
        pytest.skip("needs a C compiler with UBSan")
    refusing(project, "interpreter", "echo main.lox:7:1: runtime error: division by zero >&2")
    ran = project.run()
    assert {name: ran.codes(name) for name in ran.statuses} == {
        "interpreter": [],
        **{name: ["crashed"] for name in UNDEFINED},
    }


FLAGS = ("-g:none", "-g:source", "-g:lines")
JAVA = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
TRACE = "class M { public static void main(String[] a) { new Error().printStackTrace(); } }"
COMPILE = """class Compile { public static void main(String[] flags) {
  for (String flag : flags)
    if (com.sun.tools.javac.Main.compile(new String[] {flag, "-d", flag.substring(3), "M.java"}) != 0)
      System.exit(1);
} }"""
"""It runs javac with each flag, in one JVM."""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    (folder / "M.java").write_text(TRACE)
    (folder / "Compile.java").write_text(COMPILE)
    subprocess.run([*JAVA.split(), "Compile.java", *FLAGS], cwd=folder, check=True)
    project = Project(folder)
    for flag in FLAGS:
        refusing(project, flag[3:], f"{JAVA} -cp {folder / flag[3:]} M")
    return project.run()


@pytest.mark.needs("java", "javac")
@pytest.mark.parametrize("flag", FLAGS)
def test_java_with_less_debug_information(traced, flag):
    assert traced.codes(flag[3:]) == ["crashed"]


def test_a_release_build_of_gcc(project):
    """GCC 12.2 prints this line for an internal error that follows another error."""
    project.entry(
        "a",
        "echo hi; echo 'main.c:1: confused by earlier errors, bailing out' >&2",
        "hi\n",
        toml=MAIN_STEP + "stderr = 'ignore'",
    )
    assert project.run().codes() == ["crashed"]
