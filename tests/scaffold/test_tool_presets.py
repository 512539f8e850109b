"""Each tool's preset against the real tool: one corpus and one run for each."""

import os
import re
import shutil

import pytest

from scaffold import small_mypy
from scaffold.starting import without_corpus
from support import README, Project, conform


@pytest.fixture
def try_preset(project):
    """Cases are id: (files, the finding codes that it must give)."""

    def run(preset, cases, env=None):
        top = project.root
        without_corpus(project)
        assert project.conform("init", "--preset", preset, report=False, env=env).exit == 0
        for name, (files, _) in cases.items():
            for path, text in ({"README.md": README} | files).items():
                project.write(f"conformance/corpus/{name}/{path}", text)
        ran = conform("run", cwd=top, env=project.env | (env or {}))
        assert {name: ran.codes(name) for name in cases} == {
            name: codes for name, (_, codes) in cases.items()
        }
        assert re.search(r"\d", ran.report["subject"]["version"])

    return run


def standing_in(folder, program, name):
    """Variables under which `name` is another program."""
    (folder / "bin").mkdir()
    (folder / "bin" / name).symlink_to(os.path.realpath(shutil.which(program)))
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def refused(codes, files, extra_args=None):
    toml = {"entry.toml": f"extra_args = '{extra_args}'\n"} if extra_args else {}
    return {"refuses.txt": codes} | files | toml


def own_step(args, codes="uncoded", files=None):
    return refused(
        codes, {"entry.toml": f"[[step]]\nname = 'main'\nargs = '{args}'\n"} | (files or {})
    )


def test_mypy(try_preset, project):
    small_mypy.on_path(project)
    bad = 'x: int = "a"\n'
    quoting = (
        "from typing import Literal\n"
        'x: Literal["a.py:1: error: b  [misc]"] = 1\n'
        "reveal_type(x)\n"
        'y: int = "a"  # type: ignore[misc]\n'
    )
    try_preset("mypy", {
        "passes": ({
            "any-name.py": "x = 1\n",
            "golden/check.stdout": "Success: no issues found in 1 source file\n",
        }, []),
        # Exactly these codes, so `misc` does not count in a name, a message, a note or the source.
        "quoted": (refused("assignment@[misc].py:2 assignment@[misc].py:4 assignment@a:b.py:1", {
            "[misc].py": quoting,
            "a:b.py": bad,
            "mypy.ini": "[mypy]\npretty = True\nshow_column_numbers = True\n",
        }), []),
        "syntax": (refused("syntax@a.py:1 ...", {"a.py": "def (:\n"}), []),
        "no-code": (refused("uncoded", {"a.py": "", "a/__init__.py": ""}, "a.py a"), []),
        "bad-flag": (refused("uncoded", {"a.py": bad}, "--bogus"), ["misused"]),
        "no-file": (own_step("gone.py"), ["misused"]),
        "no-files": (refused("uncoded", {}), ["misused"]),
        "crash": (refused("uncoded", {
            "a.py": "len('')\n",
            "mypy.ini": "[mypy]\nplugins = plugin.py\n",
            "plugin.py": "from mypy.plugin import Plugin\n"
            "class Broken(Plugin):\n    def get_function_hook(self, name): raise KeyError\n"
            "def plugin(version): return Broken\n",
        }, "--exclude plugin.py"), ["crashed"]),
    })  # fmt: skip


def test_ruff(try_preset):
    unused = {"bug.py": "import os\n"}
    try_preset("ruff", {
        "passes": ({"any.py": "x = 1\n", "golden/check.stdout": "All checks passed!\n"}, []),
        "refused": (refused("F401@bug.py:1", unused), []),
        "own-step": (own_step("check --select F401 bug.py", "F401@bug.py:1", unused), []),
        "own-rules": (refused("E401", {
            "a.py": "import os, re\n", "ruff.toml": "lint.select = ['E401']\n"
        }), []),
        "syntax": (refused("invalid-syntax@a.py:1 ...", {"a.py": "def (:\n"}), []),
        "quoted": (refused("F821", {"E501 x.py": "print(E501)  # a.py:1:1: E501 \n"}), []),
        "only-quoted": (refused("E501 ...", {"E501 x.py": "print(E501)\n"}), ["missing-code"]),
        "bad-flag": (refused("F401", unused, "--bogus"), ["misused"]),
        "bad-rule": (refused("F401", unused, "--select ZZ9"), ["misused"]),
        "no-file": (refused("F401 ...", unused, "gone.py"), ["misused"]),
        "no-files": ({"golden/check.stdout": "All checks passed!\n"}, ["misused"]),
    })  # fmt: skip


@pytest.mark.needs("rustc")
def test_rustc(try_preset):
    bad = {"main.rs": 'fn main() {\n    let _: i32 = "a.rs:1:1: error[E0499]: b";\n}\n'}
    try_preset("rustc", {
        "passes": ({
            "main.rs": 'fn main() { println!("{}", 6 * 7); }\n', "golden/run.stdout": "42\n"
        }, []),
        "refused": (refused("E0308@main.rs:2", bad), []),
        "long-layout": (own_step("main.rs", "E0308", bad), []),
        "no-code": (refused("uncoded@main.rs:1", {
            "main.rs": 'compile_error!("error[E0499]: internal compiler error");\nfn main() {}\n'
        }), []),
        "only-a-name": (refused("E0499 ...", {
            "main.rs": '#[path = "error[E0499].rs"] mod a;\nfn main() {}\n',
            "error[E0499].rs": 'const A: i32 = "";\n',
        }), ["missing-code"]),
        "bad-flag": (refused("uncoded", bad, "--bogus"), ["misused"]),
        "bad-option": (refused("uncoded", bad, "-C bogus"), ["misused"]),
        "no-file": (refused("uncoded", {"other.rs": ""}), ["misused"]),
        "crash": (refused("E0308", bad | {
            "entry.toml": "[[step]]\nname = 'main'\nenv = { RUSTC_BOOTSTRAP = '1' }\n"
            "args = '-Ztreat-err-as-bug main.rs'\n"
        }), ["crashed"]),
    })  # fmt: skip


@pytest.mark.parametrize(
    "program",
    [pytest.param(name, marks=pytest.mark.needs(name, "node")) for name in ("tsc", "tsc7")],
)
def test_tsc(try_preset, tmp_path, program):
    try_preset("tsc", {
        "beside-a-tsconfig": (refused("TS2322", {
            "main.ts": 'const a: number = "";\n', "tsconfig.json": "{}"
        }), []),
        "passes": ({
            "main.ts": 'import { n } from "./other";\nconsole.log(n * 7);\n',
            "other.ts": "export const n: number = 6;\n",
            "golden/run.stdout": "42\n",
        }, []),
        "quoted": (refused("TS2322@main.ts:2 TS2322@TS1005.ts:1", {
            "main.ts": 'import "./TS1005";\nconst a: "a.ts(1,1): error TS1005: b" = 1;\n',
            "TS1005.ts": 'export const b: number = "";\n',
        }), []),
        "bad-flag": (refused("TS2322", {"main.ts": ""}, "--bogus"), ["misused"]),
        "no-file": (refused("TS2322", {"other.ts": ""}), ["misused"]),
    }, standing_in(tmp_path, program, "tsc"))  # fmt: skip


@pytest.mark.parametrize(
    "program", [pytest.param(name, marks=pytest.mark.needs(name)) for name in ("gcc", "clang")]
)
def test_gcc(try_preset, tmp_path, program):
    # Before release 17 clang quotes a line with no `|` in front, so only its indent shows it.
    unused = {"main.c": "int main(void) {\n  int u; // a.c:1:1: error: b [-Werror=shadow]\n}\n"}
    try_preset("gcc", {
        "passes": ({
            "main.c": '#include <stdio.h>\nint main(void) { printf("%d\\n", 6 * 7); }\n',
            "golden/run.stdout": "42\n",
        }, []),
        "quoted": (refused("unused-variable@main.c:2", unused), []),
        "valued": (refused("format=" if program == "gcc" else "format", {
            "main.c": '#include <stdio.h>\nint main(void) { printf("%s", 1); }\n'
        }), []),
        "no-code": (refused("uncoded@main.c:1", {"main.c": "int main(void) { return y; }\n"}), []),
        "fatal": (refused("uncoded@main.c:1", {"main.c": '#include "gone.h"\n'}), []),
        "only-a-name": (refused("shadow ...", {
            "main.c": '#include "[-Werror=shadow]"\n', "[-Werror=shadow]": "int a = y;\n"
        }), ["missing-code"]),
        "bad-flag": (refused("uncoded", unused, "--bogus"), ["misused"]),
        "bad-warning": (refused("uncoded", unused, "-Werror=bogus"), ["misused"]),
        "no-file": (refused("uncoded", {"other.c": ""}), ["misused"]),
    }, standing_in(tmp_path, program, "gcc"))  # fmt: skip


@pytest.mark.needs("shellcheck")
def test_shellcheck(try_preset):
    unquoted = "#!/bin/sh\necho $1 # a.sh:1:1: error: b [SC2034]\n"
    bad = {"main.sh": unquoted}
    try_preset("shellcheck", {
        "passes": ({"main.sh": '#!/bin/sh\necho "$1"\n', "golden/check.stdout": ""}, []),
        "quoted": (refused("SC2086@main.sh:2", bad), []),
        "named": (own_step("[SC2034]", "SC2034 ...", {"[SC2034]": unquoted}), ["missing-code"]),
        "bad-flag": (refused("SC2086", bad, "--bogus"), ["misused"]),
        "bad-shell": (refused("SC2086", bad, "--shell=zz"), ["misused"]),
        "no-file": (refused("SC2086", {"other.sh": unquoted}), ["misused"]),
    })  # fmt: skip


OX = """#!/bin/sh
[ "$1" = --version ] && exec echo ox 0
[ -f ox.toml ] || exit 1
case "$*" in
"build .") [ ! -f codes ] ;;
"check . --codes") cat codes; exit 1 ;;
"test .") echo "$(cat tests/* | grep -c '^assert true') passed"; ! grep -q false tests/* ;;
"run-scenario .") ! grep -q false demo.toml ;;
*) echo "usage: ox" >&2; exit 2 ;;
esac
"""


def test_ox_with_a_stand_in(try_preset, project):
    folder = project.write("bin/ox", OX).parent
    cases = {
        "tests": ({"tests/a.ar": "assert true\n"}, []),
        "scenario": ({"demo.toml": "expect = true\n"}, []),
        "further": (refused("OE1317", {"codes": "OE0631\nOE1317\n"}), ["extra-code"]),
        "no-build": ({"tests/a.ar": "assert true\n", "codes": ""}, ["wrong-exit"]),
        "bad-test": ({"tests/a.ar": "assert true\nassert false\n"}, ["wrong-exit"]),
        "none-ran": ({"tests/a.ar": "  assert true\n"}, ["nothing-ran"]),
        "bad-scenario": ({"demo.toml": "expect = false\n"}, ["wrong-exit"]),
        "expects-nothing": ({"demo.toml": "# expect = true\n"}, ["no-golden"]),
        "only-builds": ({}, ["no-golden"]),
        "quoted": (
            refused("OE1317", {"codes": "OE0631\nin OE1317.ar\n"}),
            ["extra-code", "missing-code"],
        ),
        "bad-flag": (refused("OE1317", {"codes": "OE1317\n"}, "--bogus"), ["misused"]),
    }
    packages = {name: (files | {"ox.toml": ""}, codes) for name, (files, codes) in cases.items()}
    try_preset("ox", packages, env={"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"})
    assert b"untried" in project.read("conformance/conform.toml")


@pytest.fixture(scope="module")
def ox_config(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ox"))
    without_corpus(project)
    assert project.conform("init", "--preset", "ox", report=False).exit == 0
    return project.read("conformance/conform.toml")


@pytest.mark.parametrize(
    ("other", "status"), [("notes.toml", 0), ("Demo.toml", 1), ("demos.toml", 1), ("demo.tml", 1)]
)
def test_ox_with_only_refusals_objects_only_to_a_misspelt_scenario(
    project, ox_config, other, status
):
    folder = project.write("bin/ox", OX).parent
    env = project.env | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    project.config(ox_config)
    files = {"README.md": README, "ox.toml": "", "codes": "OE1317\n", other: ""}
    for name, text in refused("OE1317", files).items():
        project.write(f"corpus/only/{name}", text)
    ran = conform("run", cwd=project.root, env=env)
    assert (ran.exit, ran.codes("only")) == (status, [])
