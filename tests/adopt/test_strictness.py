"""Each style of annotations is as strict as the runner that it comes from."""

import json
import subprocess

import pytest

from adopt.test_styles import PLAIN, plant
from support import Project

PRINTER = (
    "#!/bin/sh\nsaid=${0%/*}/said$CHANGE\ncat $said.1; cat $said.2 >&2; exit $(cat $said.status)\n"
)
E, N = "error: wrong", "note: why"
MYPY_CASE = "[case a]\nx  # E: wrong  # N: why\nimport m\n[file m.py]\ny  # E: a \\# b\n[out]\nmain:2: note: last\n"
MYPY_SAID = f"main:2: note: last\ntmp/m.py:1: error: a # b\nmain:1: {E}\nmain:1: {N}\n"
LOX = "a // expect: 1\nb // expect runtime error: No.\n"
PYLINT = {
    "a.py": "x  # [no-name, too-wide]\n",
    "a.txt": 'no-name:1:0:None:None::"Not ""x"": here":HIGH\ntoo-wide:1:2:1:4:f:Wide:HIGH\n',
}
PYLINT_SAID = 'no-name:1:0::::Not "x": here:HIGH\ntoo-wide:1:2:1:4:f:Wide:HIGH\n'
TYPING = "x  # E: any words\ny  # E?\nz  # E[one]\nw  # E[one]\n# v  # E\n"
TYPING_SAID = f"a.py:1: {E}\na.py:1: {E}\na.py:2: {N}\na.py:3: {E}\n"
RUST = "//@ edition: 2021\nx //~ ERROR wrong [E0308]\n//~| NOTE why\n//~? WARN unused\n"
RUST_SAID = "warning: unused flag\n\nerror[E0308]: wrong\n --> a.rs:2:1\n  = note: why\n  = help: fix\n\nerror: aborting due to 1 previous error\n"
# The style, its files, the right stdout, stderr and status, and changes that its runner would fail.
STYLES = {
    "mypy": (
        {"check-a.test": MYPY_CASE},
        (MYPY_SAID, "", 1),
        [
            ("wrong", "wrong now"),
            (f"{E}\nmain:1: {N}", f"{N}\nmain:1: {E}"),
            ("last\n", "last\njunk\n"),
            ("main:2", "main:3"),
        ],
    ),
    "typing": (
        {"a.py": TYPING},
        (TYPING_SAID, "", 1),
        [("a.py:3", "a.py:5"), (f"a.py:2: {N}", f"a.py:4: {E}"), ("a.py:1", "a.py:2")],
    ),
    "rustc": (
        {"a.rs": RUST},
        ("", RUST_SAID, 1),
        [
            ("E0308", "E0309"),
            ("help: fix", "note: more"),
            ("warning: unused flag", ""),
            ("error: abort", "error: other\nerror: abort"),
        ],
    ),
    "expect": (
        {"a.lox": LOX},
        ("1\n", "No.\n[line 2] in script\n", 70),
        [("No.", "No. Never."), ("line 2", "line 1"), ("No.\n", "junk\nNo.\n")],
    ),
    "pylint": (
        PYLINT,
        (PYLINT_SAID, "", 0),
        [("Wide", "Wider"), (":1:2:", ":1:3:"), ("no-name", "no-member")],
    ),
}


def say(project, stdout, stderr, status, change=""):
    for name, text in (("1", stdout), ("2", stderr), ("status", str(status))):
        project.write(f"said{change}.{name}", text.encode())


@pytest.mark.parametrize("style", STYLES)
def test_the_right_subject_passes_and_each_broken_one_fails(project, style):
    files, (stdout, stderr, status), changes = STYLES[style]
    plant(project, PRINTER, files)
    say(project, stdout, stderr, status)
    ran = project.conform("adopt", "suite")
    assert (ran.exit, ran.report["details"]["style"]) == (0, style)
    configs = ""
    for number, (old, new) in enumerate(changes):
        say(project, stdout.replace(old, new), stderr.replace(old, new), status, number)
        configs += f"[[config]]\nname = 'change{number}'\nenv.CHANGE = '{number}'\n"
    project.config(f"{PLAIN}{configs}[[config]]\nname = 'right'\n")
    (case,) = ran.statuses
    failed = {f"{case}@change{number}": "failed" for number in range(len(changes))}
    assert project.run().statuses == failed | {f"{case}@right": "passed"}


@pytest.mark.parametrize(
    ("style", "name", "text", "mark"),
    [
        ("mypy", "a.test", "[case a]\nx\n[out2]\n", "[out2]"),
        ("mypy", "a.test", "[case a]\nx\n[file m.py.2]\n", "[file m.py.2]"),
        ("mypy", "a.py", "# flags2: --strict\nx  # E: a\n", "# flags2"),
        ("rustc", "a.rs", "//@ run-pass\nx //~ WARN a\n", "//@ run-pass"),
        ("rustc", "a.rs", "x //[old]~ ERROR a\n", "//[old]~"),
        ("rustc", "a.rs", "x //~ SUGGESTION a\n", "//~ SUGGESTION"),
        ("expect", "a.wren", "// stdin: a\nx // expect: a\n", "// stdin:"),
        ("pylint", "a.py", "x  # [no-name]\ny  # >=3.12: [too-new]\n", "# >=3.12"),
    ],
)
def test_a_mark_that_is_not_carried_over_rejects_its_case_by_name(project, style, name, text, mark):
    plant(project, "#!/bin/sh\n", {name: text})
    ran = project.conform("adopt", "suite", "--style", style)
    assert set(ran.statuses.values()) == {"rejected"} and mark in ran.stdout


RUST_PROGRAMS = [
    'fn main() {\n    let x: i32 = "a";\n}\n',
    "fn main() {\n    let s = String::new();\n    let t = s;\n    drop((s, t));\n}\n",
    "fn main() {\n    let mut v = vec![1];\n    let a = &v;\n    v.push(2);\n    drop(a);\n}\n",
    "struct S;\nstruct S {\n    a: u8,\n}\nfn main() {\n    let v: Vec<u8> = Some(1);\n}\n",
    "fn f(_: u8) {}\nfn main() {\n    f();\n    let _ = if true {\n        1\n    } else {\n        'a'\n    };\n}\n",
]


def marks_from_json(diagnostic, parent=None):
    """The line, the kind and the text of each mark, by the rules that compiletest has for JSON."""
    spans = [span for span in diagnostic["spans"] if span["file_name"] == "a.rs"]
    line = next((span["line_start"] for span in spans if span["is_primary"]), parent)
    if line:
        yield line, diagnostic["level"].upper(), diagnostic["message"].partition("\n")[0]
    yield from ((span["line_start"], "NOTE", span["label"]) for span in spans if span["label"])
    for child in diagnostic["children"]:
        yield from marks_from_json(child, line)


def annotated(program, folder):
    """Its lines, and then a mark for everything that rustc's JSON has."""
    (folder / "a.rs").write_text(program)
    command = ["rustc", "--emit=metadata", "-Aunused", "--error-format=json", "a.rs"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    lines, last = program.splitlines(), program.count("\n")
    marks = [mark for line in said.splitlines() for mark in marks_from_json(json.loads(line))]
    assert {"ERROR", "NOTE"} <= {kind for _, kind, _ in marks}
    for number, (line, kind, text) in enumerate(marks, last + 1):
        lines.append(f"//~{'^' * (number - line)} {kind} {text}")
    return lines


@pytest.fixture(scope="module")
def under_rustc(tmp_path_factory):
    """The adoption, and a run of the programs that have several notes, each less its first."""
    folder = tmp_path_factory.mktemp("rustc")
    project = Project(folder)
    project.config('format = 2\n[subject]\ncommand = "rustc"\ninstalled = true\n')
    cases = {f"suite/p{n}.rs": annotated(text, folder) for n, text in enumerate(RUST_PROGRAMS)}
    for name, lines in cases.items():
        project.write(name, "\n".join([*lines, ""]).encode())
    adopted = project.conform("adopt", "suite", "--args", "--emit=metadata -Aunused {file}")
    shortened = []
    for name, lines in cases.items():
        notes = [line for line in lines if " NOTE " in line]
        if len(notes) > 1:
            project.write(name, "\n".join([*lines, ""]).replace(notes[0], "").encode())
            shortened.append(name)
    return adopted, shortened, project.run(*shortened)


@pytest.mark.needs("rustc")
@pytest.mark.parametrize("name", [f"suite/p{n}.rs" for n in range(len(RUST_PROGRAMS))])
def test_rustcs_notes_and_helps_are_where_its_json_has_them(under_rustc, name):
    adopted, shortened, ran = under_rustc
    assert (adopted.exit, adopted.statuses[name]) == (0, "passed")
    if name in shortened:
        assert ran.codes() == ran.codes(name) == ["extra-code"]
