"""Answers in the newer forms that nothing would check, and edits that would harm a suite."""

import pytest

from blessing import bless
from forms import lint
from support import README, tree

CRAM, SOURCES = 'match = "*.t"\ndialect = "cram"\n', 'match = "*.x"\n'
SPLIT = "match = '*.test'\nsplit = '^\\[case (?P<name>\\w+)\\]$'\nmain = 'main.x'\n"
SESSION = "  $ lint --version\n  lint 1\n"


@pytest.mark.parametrize(
    ("more", "text", "code"),
    [
        ("[entries.'*']\ngolden.'session.stdout' = 'x'", SESSION, "bad-entry"),
        ("[[annotation]]\ncomment = '//'", SESSION + "//~ stdout: x\n", "bad-entry"),
        ("[[step]]\nname = 'a'\nrun = 'false'", SESSION, "unread-setting"),
        ("[[variant]]\nname = 'v'\ntransform = 'crlf'", SESSION, "inert-variant"),
    ],
)
def test_a_transcript_takes_no_other_answer_step_or_change(project, more, text, code):
    lint.suite(project, CRAM + more, {"a.t": text})
    assert project.run().codes() == [code]


@pytest.mark.parametrize("lost", [" [case a]\nsay x\n", "[Case a]\nsay x #~ stdout: y\n"])
def test_a_case_with_a_mistyped_header_is_not_lost(project, lost):
    lint.suite(project, SPLIT, {"all.test": lost + "[case b]\nsay x #~ stdout: x\n"})
    assert project.run().codes() == ["bad-entry"]


def test_a_status_is_checked_though_an_earlier_step_refuses(project):
    steps = "step = [{ name = 'main', args = 'main.x' }, { name = 'then', run = 'true' }]\n"
    lint.set_up(project)
    files = {"main.x": "bad #~ error\n#% exit: 3\n"}
    rule = "annotation = [{ means = 'exit', pattern = '#% exit: (?P<text>.*)', step = 'then' }]"
    project.entry("a", toml=steps + rule, files=files)
    assert project.run().codes() == ["wrong-exit"]


def test_bless_leaves_a_file_that_cases_share(project):
    files = {"a.x": "say a #~ stdout: a\n", "b.x": "#~ clean\n", "lib/c.x": "top #~ error\n"}
    lint.suite(project, SOURCES + "with = 'lib/*'", files)
    ran = project.run("--bless", "g/a.x")
    assert ran.report["details"]["digest"] is None
    assert "suite/lib/c.x is shared, and g/b.x did not run" in ran.stdout


def test_bless_writes_no_annotation_into_a_string(project):
    string = 'bad = """one\nbad two\n"""\n'
    lint.suite(project, SOURCES, {"a.x": f"top\n{string}"})
    assert bless(project).exit == project.run().exit == 0
    above = "#~vv error[E1]: a bad line\n" * 2
    assert project.read("suite/a.x").decode() == f"top\n{above}{string}"


def test_an_unpacked_archive_of_only_folders_stays_an_entry(project):
    lint.set_up(project)
    group = (
        "provenance = { guards = '#7', method = 'rules' }\nstep = [{ name = 's', args = 'd/a.x' }]"
    )
    project.write("corpus/g/group.toml", group)
    project.write("corpus/g/a.txtar", "-- d/a.x --\nbad #~ error\n")
    project.conform("unpack", "g/a", report=False)
    assert "corpus/g/a/d/a.x" in tree(project.root)
    assert project.run().statuses == {"g/a": "passed"}


@pytest.mark.parametrize(
    ("table", "name", "text", "old", "new"),
    [
        (CRAM, "a.t", SESSION, "lint 1", "* (glob)"),
        (SOURCES, "a.x", "bad #~ error[E1]\n", "error[E1]", "error"),
    ],
)
def test_the_contract_lists_an_answer_that_was_weakened_by_hand(
    project, table, name, text, old, new
):
    lint.suite(project, table, {name: text})
    base = project.commit()
    project.write(f"suite/{name}", text.replace(old, new))
    project.commit()
    changes = project.conform("contract", "--base", base).report["details"]["changes"]
    assert changes["edited"] == [f"g/{name}/{name}"]


def test_adopt_keeps_the_step_that_runs_a_compiled_case(project):
    (project.root / "conform.toml").unlink()
    project.conform("init", "--preset", "gcc", report=False)
    source = '#include <stdio.h>\nint main(void) { puts("1"); } //~ stdout: '
    project.write("t/right.c", source + "1\n")
    project.write("t/wrong.c", source + "2\n")
    assert project.conform("adopt", "t").statuses == {"t/right.c": "passed", "t/wrong.c": "failed"}


@pytest.mark.parametrize("preset", ["mypy", "ruff"])
def test_clean_is_enough_under_a_preset(project, preset):
    (project.root / "conform.toml").unlink()
    project.conform("init", "--preset", preset, report=False)
    project.write("conformance/corpus/a.txtar", README + "-- main.py --\nx = 1\n#~ clean\n")
    assert project.run().statuses == {"a": "passed"}


def read_by_default(project):
    project.config(lint.CONFIG.replace('paths = "*.x"\n', ""))


@pytest.mark.parametrize("table", [SOURCES, SPLIT])
@pytest.mark.parametrize(
    ("helper", "codes"), [("top #~ error[E1]\n", ["unread-file"]), ("top # a remark\n", [])]
)
def test_an_annotation_in_a_further_file(project, table, helper, codes):
    files = {"a.x": "#~ clean\n"} if table == SOURCES else {"a.test": "[case a]\n#~ clean\n"}
    lint.suite(project, table + "with = 'lib/*'", {**files, "lib/helper.x": helper})
    read_by_default(project)
    assert project.run().codes() == codes


def test_a_further_file_that_is_a_case_has_its_annotations_read(project):
    lint.suite(project, SOURCES + "with = '*.x'", {"a.x": "#~ clean\n", "b.x": "bad #~ error\n"})
    read_by_default(project)
    assert project.run().exit == 0


def test_an_annotation_in_the_files_of_a_step(project):
    lint.set_up(project)
    step = "[[step]]\nname = 'main'\nargs = 'new.x'\nfiles.'new.x' = 'top #~ error[E1]'"
    project.entry("a", stdout="", toml=step, files={"main.x": "top\n"})
    assert project.run().codes() == ["unread-setting"]


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("#~^ error[E9]", ["bad-entry"]),
        ("  #~^ error[E9]", ["bad-entry"]),
        ("# a remark", []),
        ("# bad #~ error[E9]", []),
    ],
)
def test_a_comment_of_a_cut_file_hides_no_annotation(project, line, codes):
    text = f"[case a]\nbad #~ error[E1]\ntop\n{line}\n"
    lint.suite(project, SPLIT + "comment = '^ *#'", {"all.test": text})
    assert project.run().codes() == codes


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("main.x: error[E7]: a second module", ["extra-code"]),
        ("main.x:Warning: it is old", ["extra-code"]),
        ("main.x: In function 'f':", []),
        ("other.x: error: no file of the package", []),
    ],
)
def test_a_diagnostic_for_a_whole_file(project, line, codes):
    lint.set_up(project, tool=lint.TOOL.replace("awk -v", f'echo "{line}" >&2\nawk -v'))
    project.entry("a", files={"main.x": "bad #~ error[E1]\n"})
    assert project.run().codes() == codes


STEPS_ONLY = """
[[config]]
name = "old"
[[config]]
name = "new"
step = [{ name = "main", args = "main.x --new" }]
"""


@pytest.mark.parametrize(
    ("toml", "files"),
    [
        ("", {"main.x": "bad\n", "refuses.txt": "E1\n"}),
        ("step = [{ name = 'main', args = 'main.x' }]\n", {"main.x": "bad #~ error\n"}),
    ],
)
def test_a_configuration_whose_steps_an_entry_does_not_take(project, toml, files):
    lint.set_up(project)
    project.config(lint.CONFIG.replace("[refusal]", "[refusal]\nargs = 'main.x'") + STEPS_ONLY)
    project.entry("inherits", files={"main.x": "bad #~ error\n"})
    project.entry("a", toml=toml, files=files)
    ran = project.run("a")
    assert (ran.statuses, ran.codes()) == (
        {"a@old": "passed", "a@new": "rejected"},
        ["unread-setting"],
    )
    project.entry("a", toml=toml + "configs = 'old'", files=files)
    assert project.run().exit == 0
