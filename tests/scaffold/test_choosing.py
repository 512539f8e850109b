"""Which preset and which program `init` chooses, and when it asks."""

import json
import random
import tomllib

import pytest

from conform.scaffold.projects.choosing import KINDS
from scaffold.starting import without_corpus

BUILD = "conformance/.conform/build"
SCRIPT = "#!/bin/sh\n"
PROGRAMS = {
    "a generator that the program needs": (
        {"makefile": "a.out: t.o\n\tcc t.o\nt.c: gen\n\t./gen\ngen: gen.c\n\tcc gen.c -o gen\n"},
        "a.out",
    ),
    "variables and conditions": (
        {
            "Makefile": "NAME = lox\nifeq ($(OS),Windows_NT)\nEXE = .exe\nendif\nOUT := bin\n"
            ".PHONY: all\nall: $(OUT) \\\n $(OUT)/$(NAME)$(EXE) lib.a # calc\n$(OUT):\n\tmkdir $@\n"
            "$(OUT)/$(NAME)$(EXE): $(patsubst %.c,%.o,a.c)\n\t$(CC) -o $@ $^\n"
        },
        "bin/lox",
    ),
    "a goal that links by itself": ({"Makefile": "all:\r\n\tcc -o calc a.c\r\n"}, "calc"),
    "a first goal that only helps": (
        {"Makefile": "help:\n\t@echo make build\nbuild:\n\t$(CC) -o bin/calc a.c\n"},
        "bin/calc",
    ),
    "make's own rule": ({"Makefile": "\ufeffcalc: a.o b.o\nclean:\n\trm calc\n"}, "calc"),
    "an inner makefile": (
        {"Makefile": "all:\n\t$(MAKE) -C src\n", "src/Makefile": "lua: a.o\n"},
        "src/lua",
    ),
    "a test beside the program": (
        {"Makefile": "all: run-tests calc\ncalc run-tests: a.o\n"},
        "calc",
    ),
    "a manifest that is only for tools": (
        {"pyproject.toml": "[tool.ruff]\n", "package.json": "{}", "Makefile": "calc: a.o\n"},
        "calc",
    ),
    "a renamed and installed target": (
        {
            "CMakeLists.txt": "project(p)\nset(CMAKE_RUNTIME_OUTPUT_DIRECTORY\n"
            '  "${CMAKE_BINARY_DIR}/bin")\n# add_executable(old)\nADD_EXECUTABLE(cli a.c)\n'
            'add_executable(gen b.c)\nset_target_properties(cli PROPERTIES OUTPUT_NAME "calc")\n'
            "install(TARGETS cli)\n",
            "Makefile": "other: a.o\n",
        },
        f"{BUILD}/bin/calc",
    ),
    "an installed executable of a subfolder": (
        {
            "meson.build": "project('calc', 'c')\nexecutable('boot', files('a.c'))\nsubdir('src')\n",
            "src/meson.build": "executable(meson.project_name(), files('a.c'),\n install : true)\n",
        },
        f"{BUILD}/src/calc",
    ),
    "a module with a major version": (
        {
            "go.mod": "module example.com/calc/v2\n",
            "main.go": "package main\n",
            "tools/gen.go": "//go:build ignore\npackage main\n",
        },
        f"{BUILD}/calc",
    ),
    "a member of a workspace": (
        {
            "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n',
            "crates/core/Cargo.toml": '[package]\nname = "core"\n',
            "crates/cli/Cargo.toml": '[package]\nname = "calc"\n',
            "crates/cli/src/main.rs": "",
        },
        "target/debug/calc",
    ),
}


def init(project, files, *options):
    (project.root / "conform.toml").unlink(missing_ok=True)
    for name, text in files.items():
        project.write(name, text)
    return project.conform("init", *options, report=False)


def subject(project):
    return tomllib.loads(project.read("conformance/conform.toml").decode())["subject"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_program_comes_from_the_manifest(project, name):
    files, path = PROGRAMS[name]
    without_corpus(project)
    assert init(project, files).exit == 0
    found = subject(project)
    assert (found["command"], found["names"]) == ([f"{{source}}/{path}"], [path.split("/")[-1]])


def test_it_runs_nothing_of_the_makefile(project):
    without_corpus(project)
    init(project, {"Makefile": "X := $(shell touch ran)\ncalc: a.o\n"})
    assert not (project.root / "ran").exists()


def test_with_two_programs_it_asks_and_writes_nothing(project):
    ran = init(project, {"Makefile": "all: lex bin/calc\nlex bin/calc: a.o\n"})
    assert ran.exit == 2 and "lex, bin/calc" in ran.output and "--program" in ran.output
    assert not (project.root / "conformance").exists()
    assert init(project, {}, "--program", "./bin/calc").exit == 0
    assert subject(project)["command"] == ["{source}/bin/calc"]


def test_an_ignored_executable_is_taken_and_made_by_name(project):
    without_corpus(project)
    project.write(".gitignore", "out\n.venv\n")
    project.commit()
    files = {"Makefile": "help:\n\t@echo hi\nout/calc: a.o\n"}
    built = dict.fromkeys(("out/calc", "out/libcalc.so", ".venv/bin/pip"), SCRIPT)
    assert init(project, files | built).exit == 0
    assert subject(project)["build"] == [["make", "out/calc"]]


def test_a_program_in_a_build_folder_is_built_there(project):
    without_corpus(project)
    files = {"CMakeLists.txt": "", "out/debug/CMakeCache.txt": ""}
    assert init(project, files, "--program", "out/debug/bin/calc").exit == 0
    assert subject(project)["build"][-1] == ["cmake", "--build", "out/debug"]


@pytest.mark.parametrize(
    "options", [("--program", "../calc"), ("--program", "none"), ("--preset=gcc", "--program=a")]
)
def test_a_program_that_cannot_be_meant_is_refused(project, options):
    assert init(project, {"a": SCRIPT}, *options).exit == 2
    assert not (project.root / "conformance").exists()


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"lint": "tsc --noEmit", "make": "tsc", "prepare": "husky"}, ["make"]),
        ({"a": "tsc", "b": "rollup -c", "all": "npm run a && npm run b"}, ["all"]),
        ({"demo": "vite build", "try": "node dist/cli.js", "emit": "cp a dist"}, ["emit"]),
        ({"build:release": "node build.js", "release": "tsc && np"}, ["build:release"]),
        ({"prepare": "sh it.sh", "format": "prettier"}, ["prepare"]),
    ],
)
def test_a_build_script_is_known_by_what_it_does(project, scripts, expected):
    without_corpus(project)
    init(project, {"package.json": json.dumps({"bin": "dist/cli.js", "scripts": scripts})})
    assert subject(project)["build"] == [["npm", "run", name] for name in expected]


@pytest.mark.needs("node")
def test_a_built_script_that_nothing_builds_is_never_tested(project):
    without_corpus(project)
    project.write(".gitignore", "dist\n")
    project.commit()
    manifest = {"bin": "dist/cli.js", "dependencies": {"a": "1"}}
    init(project, {"package.json": json.dumps(manifest), "dist/cli.js": "console.log(1)"})
    project.write(
        "conformance/corpus/a.txtar",
        "guards: #1\nmethod: m\n-- a --\n-- golden/main.stdout --\n1\n",
    )
    assert project.run().codes() == ["not-built"]


def test_a_damaged_manifest_never_breaks_its_reader(tmp_path):
    chance = random.Random(1)
    for number, (files, _) in enumerate(PROGRAMS.values()):
        top = tmp_path / str(number)
        for _ in range(40):
            for name, text in files.items():
                start, end = sorted(chance.choices(range(len(text) + 1), k=2))
                (top / name).parent.mkdir(parents=True, exist_ok=True)
                # Some file systems wait for the disk when a file is overwritten.
                (top / name).unlink(missing_ok=True)
                (top / name).write_text(
                    text[:start] + chance.choice("$(){}'\"#\\\n\0") + text[end:]
                )
            for kind in KINDS.values():
                assert all(program.name for program in kind.programs(top))
