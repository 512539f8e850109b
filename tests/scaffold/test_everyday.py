"""From a bug's input to its witness in four commands, with each build system."""

import shlex
import shutil

import pytest

from blessing import bless
from scaffold.starting import QUICK_NODE, without_corpus
from support import SH, TOP, Project

C = """#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    int number = 0;
    if (!strcmp(words[1], "--version")) return puts("calc 1") < 0;
    if (fscanf(fopen(words[1], "r"), "%d", &number) != 1) return 1;
    if (number == LIMIT) return fputs("division by zero\\n", stderr) < 0 ? 1 : 2;
    return printf("%d\\n", number) < 0;
}
"""
GO = """package main
import "os"
func main() {
    if os.Args[1] == "--version" { os.Stdout.WriteString("calc 1\\n"); return }
    text, _ := os.ReadFile(os.Args[1])
    if string(text) == "LIMIT\\n" { println("division by zero"); os.Exit(2) }
}
"""
RUST = """fn main() {
    let word = std::env::args().nth(1).unwrap();
    if word == "--version" { return println!("calc 1"); }
    if std::fs::read_to_string(word).unwrap() == "LIMIT\\n" {
        eprintln!("division by zero");
        std::process::exit(2);
    }
}
"""
NODE = """const word = process.argv[2];
if (word === "--version") console.log("calc 1");
else if (require("fs").readFileSync(word, "utf8") === "LIMIT\\n") {
  console.error("division by zero"); process.exit(2);
}
"""
PYTHON = """import sys
def main():
    if sys.argv[1] == "--version":
        return print("calc 1")
    if open(sys.argv[1]).read() == "LIMIT\\n":
        print("division by zero", file=sys.stderr)
        return 2
"""
SHELL = """#!/bin/sh
read -r number <"$1"
[ "$number" != LIMIT ] || { echo "division by zero" >&2; exit 2; }
"""
# With no manifest, `init` takes the program that is named as the project's folder.
SCRIPT = {"project": SHELL}
PROJECTS = {
    "make": {"Makefile": "all: calc\ncalc: main.c\n\t$(CC) -o $@ main.c\n", "main.c": C},
    "cmake": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\n"
        # These spare each new build folder the trials of the compiler.
        "set(CMAKE_C_COMPILER_ID_RUN ON)\nset(CMAKE_C_COMPILER_FORCED ON)\n"
        "project(calc C)\nadd_subdirectory(src)\n",
        "src/CMakeLists.txt": "add_executable(${PROJECT_NAME} main.c)\n",
        "src/main.c": C,
    },
    "meson": {"meson.build": "project('calc', 'c')\nexecutable('calc', 'main.c')\n", "main.c": C},
    "go": {"go.mod": "module example.com/calc\ngo 1.16\n", "cmd/calc/main.go": GO},
    "cargo": {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n'
        "[profile.dev]\ndebug = false\nincremental = false\n",
        "src/main.rs": RUST,
    },
    "npm": {
        "package.json": '{"name": "calc", "bin": "dist/cli.js", "scripts": {"test": "false", '
        '"assemble": "mkdir -p dist && cp cli.js dist"}}',
        "cli.js": NODE,
    },
    "python3": {"pyproject.toml": '[project.scripts]\ncalc = "calc:main"\n', "calc.py": PYTHON},
}


def with_limit(project, files, limit):
    for name, text in files.items():
        project.write(name, text.replace("LIMIT", limit))


def fixed(project, files=SCRIPT, *, is_committed=False):
    """A project whose bug is fixed, with the bug's input beside it."""
    (project.root / "conform.toml").unlink()
    project.write(".gitignore", "/calc\ntarget\ndist\nCargo.lock\n__pycache__\n")
    with_limit(project, files, "-1")
    project.commit("Start")
    with_limit(project, files, "0")
    if is_committed:
        project.commit("Fix division")
    project.write("bug.calc", "0\n")


def readme_commands():
    block = (TOP / "README.md").read_text().partition("## Start")[2].split("```")[1]
    return [shlex.split(line, comments=True)[1:] for line in block.splitlines()[1:]]


def add_zero(project):
    init, new, review, _ = readme_commands()
    assert project.conform(*init, report=False).exit == 0
    assert project.conform(*new, report=False).stdout.endswith("conform run zero --bless\n")
    assert review == ["run", "--bless", "zero"]
    assert bless(project, "zero", allow=("--allow", "new,exit")).exit == 0


@pytest.mark.parametrize(
    "system", [pytest.param(name, marks=pytest.mark.needs(name, "git")) for name in PROJECTS]
)
def test_the_readmes_four_commands_give_a_witness(project, system):
    project.env |= QUICK_NODE
    fixed(project, PROJECTS[system])
    add_zero(project)
    entry = project.read("conformance/corpus/zero.txtar").decode()
    assert "-- golden/main.exit --\n2\n-- golden/main.stderr --\ndivision by zero\n" in entry
    ran = project.conform(*readme_commands()[-1])
    assert (ran.exit, ran.report["details"]["fix"]) == (0, None)
    assert "the base is HEAD" in ran.stdout
    assert project.git("status", "--short", "-uall").count("??") < 12


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("template"))
    fixed(project, is_committed=True)
    add_zero(project)
    return project.root


@pytest.fixture
def with_zero(project, template):
    """A project whose fix is committed, and whose blessed entry is not yet."""
    shutil.rmtree(project.root)
    shutil.copytree(template, project.root)
    return project


def test_with_a_committed_fix_only_the_subjects_own_files_are_changes(with_zero):
    project = with_zero
    fix = project.git("rev-parse", "HEAD")
    project.write(".gitignore", "__pycache__\n")
    project.git("add", "conformance")
    ran = project.conform("witness", "zero")
    assert (ran.exit, ran.report["details"]["fix"]) == (0, fix)
    project.git("commit", "-qam", "Add its entry")
    ran = project.conform("witness", "zero")
    assert (ran.exit, ran.codes()) == (1, ["not-a-witness"])
    assert f"--fix {fix[:12]}" in ran.findings()[0]["help"]


@pytest.mark.parametrize("revision", [("--base", ""), ("--fix", "")])
def test_an_empty_revision_is_not_taken_for_none(project, revision):
    project.entry("a", "echo a", "a\n")
    assert project.conform("witness", "a", *revision).codes() == ["bad-usage"]


def test_the_contract_that_init_writes_asks_only_for_a_witness(with_zero):
    project = with_zero
    project.git("reset", "-q", "HEAD^")
    project.commit("Fix division")
    assert project.conform("contract", "--base", "HEAD^").exit == 0
    config = project.read("conformance/conform.toml")
    project.write("conformance/conform.toml", config.replace(b'require = "witness"', b""))
    assert project.conform("contract", "--base", "HEAD^").codes() == ["unproven-fix"]


def test_one_run_of_the_contract_says_all_that_an_entry_lacks(with_zero):
    project = with_zero
    project.commit("Fix nothing")
    assert project.conform("contract", "--base", "HEAD^").codes() == ["unproven-fix"]
    config = project.read("conformance/conform.toml")
    project.write("conformance/conform.toml", config.replace(b'"witness"', b'"class"'))
    why = project.conform("contract", "--base", "HEAD^").report["details"]["candidates"][0]["why"]
    assert "no `class:`" in why and "passes on the base" in why


def test_a_folder_becomes_a_folder_and_its_main_file_is_the_input(project):
    fixed(project)
    project.conform("init", report=False)
    project.write("report/a-library.calc", "1\n")
    project.write("report/main.calc", "0\n")
    about = ("--guards", "#1", "--method", "by hand", "--refuses", '"division by zero"')
    assert project.conform("new", "zero", "--from", "report", *about, report=False).exit == 0
    names = {path.name for path in (project.root / "conformance/corpus/zero").iterdir()}
    assert names == {"README.md", "a-library.calc", "main.calc", "refuses.txt"}
    assert project.run().statuses == {"zero": "passed"}
    project.write("conformance/corpus/zero/main.other", "")
    assert project.run().codes() == ["bad-entry"]


def test_arguments_may_name_the_standard_input(project):
    project.write("bug.sh", "echo from stdin\n")
    about = ("--guards", "#1", "--method", "by hand", "--args", "-s < bug.sh")
    project.conform("new", "a", "--from", "bug.sh", *about, report=False)
    assert bless(project).exit == 0
    assert b"-- golden/main.stdout --\nfrom stdin\n" in project.read("corpus/a.txtar")


def test_paths_in_a_message_start_where_the_user_stands(project):
    without_corpus(project)
    with_limit(project, SCRIPT, "0")
    project.conform("init", report=False)
    project.write("conformance/corpus/two words/in.calc", "1\n")
    project.write("conformance/corpus/two words/refuses.txt", "`corpus/x`\n")
    for words in (("run",), ("-C", "conformance", "run"), ("run", "-C", "conformance")):
        output = project.conform(*words, report=False).output
        assert ": 'conformance/corpus/two words/README.md' is missing" in output
        assert "``corpus/x`` is no code" in output


ZERO = """guards: #1
method: by hand
-- bug.calc --
0
-- golden/main.exit --
2
-- golden/main.stderr --
division by zero
"""


@pytest.mark.needs("cmake")
def test_a_changed_default_of_the_build_is_tested_at_once(project):
    fixed(project, PROJECTS["cmake"])
    lines = PROJECTS["cmake"]["src/CMakeLists.txt"] + 'set(AT 0 CACHE STRING "")\n'
    lines += "target_compile_definitions(calc PRIVATE LIMIT=${AT})\n"
    project.write("src/CMakeLists.txt", lines)
    project.write("src/main.c", C)
    without_corpus(project)
    assert project.conform("init", report=False).exit == 0
    project.write("conformance/corpus/zero.txtar", ZERO)
    assert project.run().statuses == {"zero": "passed"}
    project.write("src/CMakeLists.txt", lines.replace("AT 0", "AT 1"))
    assert "wrong-exit" in project.run().codes()


def test_a_script_runs_as_its_installed_form_does(project):
    without_corpus(project)
    project.write("pyproject.toml", '[project.scripts]\ncalc = "calc.main:main"\n')
    project.write("calc/__init__.py", "from .main import main\n")
    project.write("calc/__main__.py", "from .main import main\nmain()\n")
    project.write("calc/main.py", PYTHON.replace("LIMIT", "0"))
    project.write("bug.calc", "0\n")
    project.write(".gitignore", "*.so\n")
    project.commit()
    add_zero(project)
    assert b"main.exit --\n2\n" in project.read("conformance/corpus/zero.txtar")
    project.write("calc/fast.so", "")
    assert project.run().codes() == ["not-built"]


# A step, and what it prints.
NAMINGS = {
    "in-words": (
        "args = '-c \"echo $0 $1\" --in={file} {file}:{line}'",
        "--in=d/a b {file}:{line}",
    ),
    "from-a-folder": ("args = '-c \"echo $0\" {file}'\ncwd = 'd'", "a b"),
    "in-a-script": ("""shell = '$CONFORM_SUBJECT -c "cat" <{file}; cat "{file}"|cat'""", "x\nx"),
}


def test_the_input_file_wherever_a_step_names_it(project):
    for name, (step, printed) in NAMINGS.items():
        toml = f"[[step]]\nname = 'main'\n{step}"
        project.entry(name, stdout=f"{printed}\n", toml=toml, files={"d/a b": "x\n"})
    ran = project.run()
    assert (ran.exit, ran.statuses) == (0, dict.fromkeys(NAMINGS, "passed"))
    for name in NAMINGS:
        project.write(f"corpus/{name}/lint.cfg", "")
    ran = project.run()
    assert {name: ran.codes(name) for name in NAMINGS} == {name: ["bad-entry"] for name in NAMINGS}


def test_flags_alone_are_followed_by_the_file(project):
    project.config(SH + "[[step]]\nname = 'main'\nargs = '{file}'")
    project.write("bug.sh", "echo $-\n")
    about = ("--guards", "#1", "--method", "by hand", "--args=-u")
    project.conform("new", "a", "--from", "bug.sh", *about, report=False)
    assert bless(project).exit == 0
    assert "u" in project.read("corpus/a.txtar").decode().split("main.stdout --\n")[1].split()[0]
