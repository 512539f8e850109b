"""Answers in the newer forms that nothing would check, and edits that would harm a suite."""

import pytest

from blessing import bless
from forms import lint
from forms.suites import CONFIG, codes_in, install, one_suite, with_suites
from scaffold import small_mypy
from support import README, Project, tree

CRAM, SOURCES = 'match = "*.t"\ndialect = "cram"\n', 'match = "*.x"\n'
SPLIT = "match = '*.test'\nsplit = '^\\[case (?P<name>\\w+)\\]$'\nmain = 'main.x'\n"
SESSION = "  $ lint --version\n  lint 1\n"


BESIDE_A_TRANSCRIPT = {
    "golden": ("[entries.'*']\ngolden.'session.stdout' = 'x'", SESSION, "bad-entry"),
    "annotation": ("[[annotation]]\ncomment = '//'", SESSION + "//~ stdout: x\n", "bad-entry"),
    "step": ("[[step]]\nname = 'a'\nrun = 'false'", SESSION, "unread-setting"),
    "variant": ("[[variant]]\nname = 'v'\ntransform = 'crlf'", SESSION, "inert-variant"),
}
MISTYPED = {"indented": " [case a]\nsay x\n", "capital": "[Case a]\nsay x #~ stdout: y\n"}
COMMENTS = {
    "hiding": ("#~^ error[E9]", ["bad-entry"]),
    "hiding-indented": ("  #~^ error[E9]", ["bad-entry"]),
    "remark": ("# a remark", []),
    "commented-out": ("# bad #~ error[E9]", []),
}
WITH_A_LATER_STATUS = """
step = [{ name = 'main', args = 'main.x' }, { name = 'then', run = 'true' }]
annotation = [{ means = 'exit', pattern = '#% exit: (?P<text>.*)', step = 'then' }]
"""
WITH_FILES = "[[step]]\nname = 'main'\nargs = 'new.x'\nfiles.'new.x' = 'top #~ error[E1]'"


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    suites = {}
    for name, (more, text, _) in BESIDE_A_TRANSCRIPT.items():
        suites[name] = CRAM + more, {"a.t": text}
    for name, lost in MISTYPED.items():
        suites[name] = SPLIT, {"all.test": lost + "[case b]\nsay x #~ stdout: x\n"}
    for name, (line, _) in COMMENTS.items():
        text = f"[case a]\nbad #~ error[E1]\ntop\n{line}\n"
        suites[name] = SPLIT + "comment = '^ *#'", {"all.test": text}
    project = with_suites(tmp_path_factory, suites)
    files = {"main.x": "bad #~ error\n#% exit: 3\n"}
    project.entry("later-status", toml=WITH_A_LATER_STATUS, files=files)
    project.entry("step-files", stdout="", toml=WITH_FILES, files={"main.x": "top\n"})
    return project.run()


@pytest.mark.parametrize("name", BESIDE_A_TRANSCRIPT)
def test_a_transcript_takes_no_other_answer_step_or_change(ran, name):
    assert codes_in(ran, name) == [BESIDE_A_TRANSCRIPT[name][2]]


@pytest.mark.parametrize("name", MISTYPED)
def test_a_case_with_a_mistyped_header_is_not_lost(ran, name):
    assert codes_in(ran, name) == ["bad-entry"]


@pytest.mark.parametrize("name", COMMENTS)
def test_a_comment_of_a_cut_file_hides_no_annotation(ran, name):
    assert codes_in(ran, name) == COMMENTS[name][1]


def test_a_status_is_checked_though_an_earlier_step_refuses(ran):
    assert codes_in(ran, "later-status") == ["wrong-exit"]


def test_bless_leaves_a_file_that_cases_share(project):
    files = {"a.x": "say a #~ stdout: a\n", "b.x": "#~ clean\n", "lib/c.x": "top #~ error\n"}
    one_suite(project, SOURCES + "with = 'lib/*'", files)
    ran = project.run("--bless", "g/a.x")
    assert ran.report["details"]["digest"] is None
    assert "suite/lib/c.x is shared, and g/b.x did not run" in ran.stdout


def test_bless_writes_no_annotation_into_a_string(project):
    string = 'bad = """one\nbad two\n"""\n'
    one_suite(project, SOURCES, {"a.x": f"top\n{string}"})
    assert bless(project).exit == project.run().exit == 0
    above = "#~vv error[E1]: a bad line\n" * 2
    assert project.read("suite/a.x").decode() == f"top\n{above}{string}"


def test_an_unpacked_archive_of_only_folders_stays_an_entry(project):
    install(project)
    group = (
        "provenance = { guards = '#7', method = 'rules' }\nstep = [{ name = 's', args = 'd/a.x' }]"
    )
    project.write("corpus/g/group.toml", group)
    project.write("corpus/g/a.txtar", "-- d/a.x --\nbad #~ error\n")
    project.conform("unpack", "g/a", report=False)
    assert "corpus/g/a/d/a.x" in tree(project.root)
    assert project.run().statuses == {"g/a": "passed"}


def test_the_contract_lists_an_answer_that_was_weakened_by_hand(tmp_path_factory):
    suites = {"t": (CRAM, {"a.t": SESSION}), "x": (SOURCES, {"a.x": "bad #~ error[E1]\n"})}
    project = with_suites(tmp_path_factory, suites)
    base = project.commit()
    project.write("suite-t/a.t", SESSION.replace("lint 1", "* (glob)"))
    project.write("suite-x/a.x", "bad #~ error\n")
    project.commit()
    changes = project.conform("contract", "--base", base).report["details"]["changes"]
    assert changes["edited"] == ["t/a.t/a.t", "x/a.x/a.x"]


def test_adopt_keeps_the_step_that_runs_a_compiled_case(project):
    (project.root / "conform.toml").unlink()
    project.conform("init", "--preset", "gcc", report=False)
    source = 'int puts(const char *);\nint main(void) { puts("1"); } //~ stdout: '
    project.write("t/right.c", source + "1\n")
    project.write("t/wrong.c", source + "2\n")
    assert project.conform("adopt", "t").statuses == {"t/right.c": "passed", "t/wrong.c": "failed"}


@pytest.mark.parametrize("preset", ["mypy", "ruff"])
def test_clean_is_enough_under_a_preset(project, preset):
    (project.root / "conform.toml").unlink()
    small_mypy.on_path(project)
    project.conform("init", "--preset", preset, report=False)
    project.write("conformance/corpus/a.txtar", README + "-- main.py --\nx = 1\n#~ clean\n")
    assert project.run().statuses == {"a": "passed"}


HOLDERS = {
    "whole": (SOURCES, {"a.x": "#~ clean\n"}),
    "cut": (SPLIT, {"a.test": "[case a]\n#~ clean\n"}),
}
HELPERS = {"annotated": ("top #~ error[E1]\n", ["unread-file"]), "plain": ("top # a remark\n", [])}


@pytest.fixture(scope="module")
def with_further_files(tmp_path_factory):
    """A run whose rule has no `paths`."""
    suites = {
        f"{holder}-{helper}": (table + "with = 'lib/*'", {**files, "lib/helper.x": text})
        for holder, (table, files) in HOLDERS.items()
        for helper, (text, _) in HELPERS.items()
    }
    suites["cases"] = SOURCES + "with = '*.x'", {"a.x": "#~ clean\n", "b.x": "bad #~ error\n"}
    project = with_suites(tmp_path_factory, suites)
    project.config(CONFIG.replace('paths = "*.x"\n', ""))
    return project.run()


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("helper", HELPERS)
def test_an_annotation_in_a_further_file(with_further_files, holder, helper):
    assert codes_in(with_further_files, f"{holder}-{helper}") == HELPERS[helper][1]


def test_a_further_file_that_is_a_case_has_its_annotations_read(with_further_files):
    assert codes_in(with_further_files, "cases") == []


def test_an_annotation_in_the_files_of_a_step(ran):
    assert codes_in(ran, "step-files") == ["unread-setting"]


WHOLE_FILE = {
    "error": ("main.x: error[E7]: a second module", ["extra-code"]),
    "warning": ("main.x:Warning: it is old", ["extra-code"]),
    "heading": ("main.x: In function 'f':", []),
    "foreign": ("other.x: error: no file of the package", []),
}


@pytest.fixture(scope="module")
def with_further_lines(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("whole-file"))
    install(project, tool=lint.TOOL.replace("awk -v", "cat said >&2\nawk -v"))
    for name, (line, _) in WHOLE_FILE.items():
        project.entry(name, files={"main.x": "bad #~ error[E1]\n", "said": f"{line}\n"})
    return project.run()


@pytest.mark.parametrize("name", WHOLE_FILE)
def test_a_diagnostic_for_a_whole_file(with_further_lines, name):
    assert codes_in(with_further_lines, name) == WHOLE_FILE[name][1]


STEPS_ONLY = """
[[config]]
name = "old"
[[config]]
name = "new"
step = [{ name = "main", args = "main.x --new" }]
"""


OWN_STEPS = {
    "refuses": ("", {"main.x": "bad\n", "refuses.txt": "E1\n"}),
    "step": ("step = [{ name = 'main', args = 'main.x' }]\n", {"main.x": "bad #~ error\n"}),
}


def test_a_configuration_whose_steps_an_entry_does_not_take(project):
    install(project)
    project.config(CONFIG.replace("[refusal]", "[refusal]\nargs = 'main.x'") + STEPS_ONLY)
    project.entry("inherits", files={"main.x": "bad #~ error\n"})
    for name, (toml, files) in OWN_STEPS.items():
        project.entry(name, toml=toml, files=files)
    ran = project.run(*OWN_STEPS)
    assert ran.codes() == ["unread-setting"]
    for name, (toml, files) in OWN_STEPS.items():
        assert (ran.statuses[f"{name}@old"], ran.statuses[f"{name}@new"]) == ("passed", "rejected")
        project.entry(name, toml=toml + "configs = 'old'", files=files)
    assert project.run().exit == 0
