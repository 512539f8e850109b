"""Differences that the subject did not make prove nothing."""

import pytest

from prove import calc
from support import MAIN_STEP, SH, Project

FROM_SOURCE = 'format = 2\n[subject]\ncommand = ["{source}/tool"]\n'


def test_a_program_that_prints_its_own_path_is_no_witness_against_its_copy(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    for name in ("tool", "../old/copy"):
        project.write(name, '#!/bin/sh\necho "$0: error"\n')
    project.entry("e", "", "[SOURCE]/tool: error\n")
    assert project.conform("witness", "e", "--base-command", "../old/copy").codes() == [
        "not-a-witness"
    ]


@pytest.mark.needs("git")
def test_a_file_that_came_with_the_entry_makes_no_witness(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    project.write("tool", '#!/bin/sh\ncat "$DATA"\n')
    calc.commit(project)
    project.write("data.txt", "hi\n")
    project.entry("e", "", "hi\n", toml=MAIN_STEP + 'env = { DATA = "{source}/data.txt" }')
    ran = project.conform("witness", "e", "--base", "HEAD")
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def test_a_skip_in_ci_does_not_catch_the_null_subject(project):
    project.config(
        f'{SH}[subjects.absent]\ninstalled = true\ncommand = "no-such-program"\n{MAIN_STEP}'
    )
    project.entry("e", "true", "", toml='[[variant]]\nname = "v"\nsubject = "absent"')
    assert project.conform("mutants", "--null", env={"CI": "true"}).codes() == ["null-survivor"]


def test_shards_of_a_built_and_a_replaced_subject_do_not_merge(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    for name in ("tool", "../old/tool"):
        project.write(name, "#!/bin/sh\necho hi\n")
    project.entry("e", "", "hi\n")
    project.conform("run", "--shard", "1/2", "--json", "../1.json", report=False)
    replaced = ("--subject-command", "../old/tool")
    project.conform("run", "--shard", "2/2", "--json", "../2.json", *replaced, report=False)
    assert "kinds of subject" in project.conform("merge", "../1.json", "../2.json").stdout


USAGE_ERRORS = (
    "usage: tool [-h] FILE",
    "tool: error: unrecognized arguments: --strict",
    "tool: invalid option -- '-strict'",
    "error: unexpected argument '--strict' found",
    "Error: No such option: --strict",
    "flag provided but not defined: -strict",
)


def against_a_base_that_says(project, answers, config=""):
    """There is an entry for each thing that the base says, with the right answer to it."""
    project.config(f'{FROM_SOURCE}version = "-V"\n{config}{MAIN_STEP}')
    project.write("tool", '#!/bin/sh\n[ "$1" = -V ] || cat right\n')
    project.write("../old", '#!/bin/sh\n[ "$1" = -V ] && echo 1 && exit\ncat said; exit 2\n')
    for number, (said, right) in enumerate(answers.items()):
        project.entry(f"e{number}", "", right, files={"said": f"{said}\n", "right": right})
    return project.conform("witness", "*", "--base-command", "../old")


ANSWERS = dict.fromkeys(USAGE_ERRORS, "right\n") | {
    "usage: tool": "usage: tool FILE\n",
    "a.c:1: unknown option in pragma": "right\n",
}


@pytest.fixture(scope="module")
def misused(tmp_path_factory):
    return against_a_base_that_says(Project(tmp_path_factory.mktemp("misused")), ANSWERS)


def is_witness(ran, said):
    name = f"e{list(ANSWERS).index(said)}"
    (tried,) = (each for each in ran.report["details"]["witnesses"] if each["id"] == name)
    return tried["witness"] and ran.statuses[name] == "passed"


@pytest.mark.parametrize("said", USAGE_ERRORS)
def test_a_base_that_does_not_know_the_arguments_is_no_evidence(misused, said):
    (finding,) = misused.findings(f"e{USAGE_ERRORS.index(said)}")
    assert (misused.exit, finding["code"]) == (3, "no-evidence")
    assert "misused" in finding["message"] and said in misused.output


def test_a_misuse_of_ones_own_leaves_the_usual_words_in_force(project):
    answers = {USAGE_ERRORS[2]: "right\n"}
    assert against_a_base_that_says(project, answers, "misuse = ['^oops']\n").exit == 3


def test_a_usage_error_may_be_the_bug(project):
    answers = {USAGE_ERRORS[0]: "right\n"}
    assert against_a_base_that_says(project, answers, "misuse = []\n").exit == 0


def test_a_usage_text_that_the_golden_has_is_an_answer(misused):
    assert is_witness(misused, "usage: tool")


def test_a_diagnostic_about_an_option_in_the_input_is_an_answer(misused):
    assert is_witness(misused, "a.c:1: unknown option in pragma")


def test_a_version_that_fails_is_named_as_no_control(project):
    project.config(f'{FROM_SOURCE}version = "-V"\n{MAIN_STEP}')
    project.write("tool", '#!/bin/sh\n[ "$1" != -V ] && echo right\n')
    project.write("../old", "#!/bin/sh\necho wrong\n")
    project.entry("e", "", "right\n")
    ran = project.conform("witness", "e", "--base-command", "../old")
    assert ran.exit == 3 and "the subject itself fails with those arguments" in ran.output


@pytest.mark.needs("git")
def test_a_base_whose_program_lies_elsewhere_is_told_so(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    base = project.commit()
    project.write("tool", "#!/bin/sh\necho hi\n")
    project.entry("e", "", "hi\n")
    ran = project.conform("witness", "e", "--base", base)
    assert (ran.exit, "builds the program elsewhere" in ran.output) == (3, True)


@pytest.mark.parametrize(("fails", "status"), [("true", 3), ("[ -s $1 ]", 0)])
def test_a_version_does_not_outweigh_a_control_that_fails_with_no_input(project, fails, status):
    project.config(f'{FROM_SOURCE}version = "-V"\n{MAIN_STEP}')
    version = '#!/bin/sh\n[ "$1" = -V ] && echo 1 && exit\n'
    project.write("tool", f"{version}cat $1\n")
    project.write("../old", f"{version}if {fails}; then echo cannot load; exit 1; fi\n")
    for name in ("bug", "plain"):
        project.entry(name, f"{name}\n", f"{name}\n")
    ran = project.conform("witness", "bug", "--base-command", "../old")
    assert (ran.exit, "breaks every input" in ran.output) == (status, status == 3)
