"""Crash reports, as the real programs print them."""

import subprocess

import pytest

from support import MAIN_STEP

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
    for name, code in UNDEFINED.items():
        source = f'int main(int c, char **v) {{\n#line 7 "table.gen"\n{code} return n - n; }}'
        command = ["cc", "-x", "c", "-", "-fsanitize=undefined", "-o", tmp_path / name]
        if subprocess.run(command, input=source, text=True).returncode:
            pytest.skip("needs a C compiler with UBSan")
        refusing(project, name, tmp_path / name)
    refusing(project, "interpreter", "echo main.lox:7:1: runtime error: division by zero >&2")
    ran = project.run()
    assert {name: ran.codes(name) for name in ran.statuses} == {
        "interpreter": [],
        **{name: ["crashed"] for name in UNDEFINED},
    }


@pytest.mark.needs("java", "javac")
@pytest.mark.parametrize("flag", ["-g:none", "-g:source", "-g:lines"])
def test_java_with_less_debug_information(project, tmp_path, flag):
    source = tmp_path / "M.java"
    source.write_text(
        "class M { public static void main(String[] a) { new Error().printStackTrace(); } }"
    )
    subprocess.run(
        ["javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", flag, source], check=True
    )
    refusing(project, "a", f"java -cp {tmp_path} M")
    assert project.run().codes() == ["crashed"]


def test_a_release_build_of_gcc(project):
    """GCC 12.2 prints this line for an internal error that follows another error."""
    project.entry(
        "a",
        "echo hi; echo 'main.c:1: confused by earlier errors, bailing out' >&2",
        "hi\n",
        toml=MAIN_STEP + "stderr = 'ignore'",
    )
    assert project.run().codes() == ["crashed"]
