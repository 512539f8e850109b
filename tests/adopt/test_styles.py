"""`conform adopt`, on a small suite of each style."""

import pytest

from forms import lint
from support import tree

PLAIN = 'format = 2\n[subject]\ncommand = "{source}/lint"\n'
MYPY = lint.TOOL.replace("[E1]", "").replace("warning[W1]", "note")
RUSTC = lint.TOOL.replace('NR ": ', 'NR ":1: ').replace("E1", "E0001")
LOX = """#!/bin/sh
awk '/^say/ { print $2 } /^bad/ { print "[line " NR "] Error: bad" >"/dev/stderr"; exit 65 }' "$1"
"""
PAIR = {"x": "say hi\n", "out": "hi\n"}
STYLES = {
    "pairs": ("pairs", lint.TOOL, {"d/a.x": "say hi\n", "d/a.out": "hi\n"}),
    "alike-folders": (
        "pairs",
        lint.TOOL,
        {f"{d}/{n}.{end}": text for d in "de" for n in "ab" for end, text in PAIR.items()},
    ),
    "on-stdin": ("pairs", "#!/bin/sh\nexec cut -c5-", {"a.x": "say hi\n", "a.x.expected": "hi\n"}),
    "turnt": (
        "turnt",
        lint.TOOL,
        {
            "turnt.toml": 'command = "lint {filename} | sed -f up.sed {args}"\n',
            "up.sed": "s/h/H/\n",
            "d/a.x": "say hi\nbad\n# ARGS: -e s/i/I/\n",
            "d/a.out": "HI\n",
        },
    ),
    "cram": ("cram", lint.TOOL, {"a.t": "  $ echo say hi >f\n  $ lint f\n  hi\n"}),
    "built-in": ("built-in", lint.TOOL, {"a.x": "bad #~ error[E1]\nsay hi #~ stdout: hi\n"}),
    "rustc": (
        "rustc",
        RUSTC,
        {"a.rs": "bad\n//~^ ERROR bad\nodd //~ WARN odd\nbad //~ ERROR E0001\n"},
    ),
    "mypy": ("mypy", MYPY, {"a.py": "bad  # E: a bad line\nodd  # N: an odd line\n"}),
    "expect": ("expect", LOX, {"a.lox": "say hi // expect: hi\nbad // Error: bad\n"}),
    "examples": (
        "examples",
        lint.TOOL,
        {
            f"{n}/{name}": text
            for n in "ab"
            for name, text in (("main.x", "say hi\n"), ("expected.txt", "hi\n"))
        },
    ),
}


def plant(project, tool, files):
    project.config(PLAIN)
    project.write("lint", tool)
    for name, text in files.items():
        project.write(f"suite/{name}", text)


@pytest.mark.parametrize("name", STYLES)
def test_one_command_gives_a_group_that_passes_and_catches_a_bug(project, name):
    style, tool, files = STYLES[name]
    plant(project, tool, files)
    before = tree(project.root / "suite")
    ran = project.conform("adopt", "suite")
    assert (ran.exit, ran.report["details"]["style"]) == (0, style)
    assert ran.report["details"]["null_survivors"] == []
    assert tree(project.root / "suite") == before
    assert project.run().exit == 0
    project.write("lint", tool.replace("$2", "$1").replace("/^odd/", "/^b/").replace("c5", "c4"))
    assert set(project.run().statuses.values()) == {"failed"}


def test_it_lists_what_is_lost_and_what_passes_with_no_subject(project):
    files = {"a.x": "fine\n", "a.out": "", "a.fixed": "", "b.x": "say hi\n", "b.out": "hi\n"}
    plant(project, lint.TOOL, files)
    ran = project.conform("adopt", "suite")
    assert "nothing reads {stem}.fixed" in ran.stdout
    assert "1 case passes against a subject that does nothing: suite/a.x" in ran.stdout


@pytest.mark.parametrize(
    ("files", "option"),
    [
        ({"a.md": "", "a.html": ""}, "--golden '{stem}.html'"),
        ({"a.x": "", "a.out": "", "b.y": "", "b.out": ""}, "--match"),
        ({"a.x": "#~ clean\n", "b.t": "  $ lint\n"}, "--style"),
        ({"a.t": "  $ other x\n"}, "names"),
        ({"turnt.toml": "command = 1"}, "correct it"),
    ],
)
def test_where_it_cannot_tell_it_writes_nothing_and_names_the_option(project, files, option):
    plant(project, lint.TOOL, files)
    before = tree(project.root)
    ran = project.conform("adopt", "suite")
    assert (ran.exit, ran.codes()) == (2, ["cannot-adopt"])
    assert option in ran.output and tree(project.root) == before
