"""`conform new`."""

import os
import tomllib

import pytest

from support import SH, tree

ABOUT = ["--guards", "bug #7", "--method", "by the rules"]
REFUSAL = "[refusal]\nargs = 'main.sh'\npattern = '^(?P<code>E\\d) (?P<path>.+):(?P<line>\\d)$'\n"


@pytest.fixture
def new(project):
    project.write("bug.sh", "echo hello\n")
    return lambda *arguments: project.conform("new", *arguments, report=False)


def left(ran):
    return [line[4:] for line in ran.stdout.splitlines() if line.startswith("  - ")]


def test_rejected_until_filled_in(project, new):
    files, readme, answer = left(new("a/b"))
    assert "corpus/a/b/main.sh" in files and "corpus/a/b/README.md" in readme
    assert "golden/main.stdout" in answer
    project.write("corpus/a/b/main.sh", "echo hello\n")
    assert project.run().codes() == ["no-golden", "no-provenance"]
    project.write("corpus/a/b/golden/main.stdout", "hello\n")
    assert project.run().codes() == ["no-provenance"]
    text = project.read("corpus/a/b/README.md").decode()
    project.write("corpus/a/b/README.md", text.replace("TODO: ", ""))
    assert project.run().statuses == {"a/b": "passed"}


def test_every_option_and_nothing_left(project, new):
    project.config(SH + REFUSAL)
    project.write("classes.toml", '[[class]]\nid = "a.b"\n[[class]]\nid = "a.c"\n')
    project.write("bug.sh", "echo E1 $0:1; echo E2 x:1; echo E3 x:1; exit 1\n")
    ran = new(
        *("conformance/corpus/e/", "--from", "bug.sh", "--guards", "bug\n#7", "--feature", "codes"),
        *("--method", "by the rules", "--class", "a.b", "--class", "a.c"),
        *("--refuses", "E1@bug.sh:1,E2", "--refuses", "E3"),
    )
    assert not left(ran) and "copied bug.sh as main.sh" in ran.stdout
    assert project.read("corpus/e/refuses.txt") == b"E1@main.sh:1\nE2\nE3\n"
    assert project.read("corpus/e/README.md").decode().splitlines()[2:] == [
        "- feature: codes",
        "- guards: bug #7",
        "- method: by the rules",
        "- class: a.b, a.c",
    ]
    assert project.run("--class", "a.c").statuses == {"e": "passed"}


def test_a_step_of_its_own(project, new):
    def args(name):
        return tomllib.loads(project.read(f"corpus/{name}/entry.toml").decode())["step"][0]["args"]

    assert len(left(new("given", "--args", """-c 'echo "\\é"'""", *ABOUT))) == 1
    assert args("given") == ["-c", 'echo "\\é"']


def test_with_no_step_anywhere_the_subject_gets_the_file(project, new):
    project.config(SH)
    project.write("-odd.sh", "echo odd\n")
    new("odd/", "--from", "./-odd.sh", *ABOUT)
    assert set(tree(project.root / "corpus/odd")) == {"README.md", "-odd.sh"}
    project.write("corpus/odd/golden/main.stdout", "odd\n")
    assert project.run().statuses == {"odd": "passed"}
    project.write("corpus/odd/-odd.sh", "echo even\n")
    assert project.run().codes() == ["golden-mismatch"]
    assert "corpus/none has no file for {file}" in left(new("none"))


def test_only_an_evident_reproducer_is_renamed(project, new):
    project.write("other.sh", "")
    project.write("script", "")
    ran = new("two/", "--from", "bug.sh", "--from", "other.sh")
    assert "corpus/two/main.sh" in left(ran)[0]
    new("bare/", "--from", "script")
    names = {"two/README.md", "two/bug.sh", "two/other.sh", "bare/README.md", "bare/main.sh"}
    assert set(tree(project.root / "corpus")) == names
    assert "main.sh" not in new("output", "--from", "bug.sh", "--args", "-o main.sh bug.sh").stdout


def test_a_folder_keeps_modes_and_links_but_not_git(project, new):
    for name in ("main.sh", "deep/tool", ".git/HEAD", "deep/.git/HEAD"):
        project.write(f"from/{name}", "#!/bin/sh\n")
    (project.root / "from/link").symlink_to("deep")
    new("e", "--from", "from")
    entry = project.root / "corpus/e"
    assert set(tree(entry)) == {"README.md", "main.sh", "deep/tool"}
    assert os.readlink(entry / "link") == "deep" and os.access(entry / "deep/tool", os.X_OK)


def test_files_that_conform_would_read_go_in_a_package(project, new):
    names = ["README.md", "golden/a", "group.toml", "goldens/a", "docs/README.md"]
    for number, name in enumerate(names):
        project.write(f"from{number}/{name}", "feature: its own\n")
        project.write(f"from{number}/main.sh", f"cat {name}\n")
        new(f"{number}/", "--from", f"from{number}", *ABOUT)
        project.write(f"corpus/{number}/golden/main.stdout", "feature: its own\n")
    assert project.run().statuses == dict.fromkeys("01234", "passed")


def test_odd_names(project, new):
    names = ["a b/ü 名", "-dash", "{{ x }}'$(y)", "method: known"]
    for name in names:
        assert new("--from", "bug.sh", "--guards", "bug #7", "--", name).exit == 0
    ran = project.run()
    assert {name: ran.codes(name) for name in ran.statuses} == {
        name: ["no-golden", "no-provenance"] for name in names
    }


def test_groups(project, new):
    project.write("corpus/prose/README.md", "Entries about enums.\n")
    assert new("prose/e").exit == 0
    project.write("corpus/suite/group.toml", '[provenance]\nmethod = "m"\nfeature = "f"\n')
    assert len(left(new("suite/e/", "--from", "bug.sh"))) == 1
    assert b"TODO" not in project.read("corpus/suite/e/README.md")


def test_other_faults_are_left_to_do(new):
    todo = "\n".join(left(new("e", "--from", "bug.sh", "--class", "a.b", "--refuses", "E1")))
    assert "unknown class `a.b`" in todo and "[refusal]" in todo


BAD_IDS = ["", "../out", "/g", "g/.e", "g/golden", "g/group.toml", "g/a\nb", "g/" + "x" * 256]
BAD_OPTIONS = [
    ["--from", "gone"],
    ["--from", "."],
    ["--from", "pipes"],
    ["--from", "bug.sh", "--from", "bug.sh"],
    ["--refuses", "E1;E2"],
    ["--refuses", ","],
    ["--args", "'open"],
]


@pytest.mark.parametrize(
    ("code", "arguments"),
    [("bad-usage", [name]) for name in BAD_IDS]
    + [("bad-usage", ["g/e", *options]) for options in BAD_OPTIONS]
    + [("already-exists", [name]) for name in ("old", "old/inner")],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_input_leaves_nothing(project, new, code, arguments):
    project.entry("old", "echo", "\n")
    os.mkfifo(project.write("pipes/file", "").with_name("pipe"))
    before = set(project.root.parent.rglob("*")), tree(project.root)
    ran = new(*arguments)
    assert ran.exit == 2 and ran.stderr.startswith(f"error[{code}]")
    assert (set(project.root.parent.rglob("*")), tree(project.root)) == before
