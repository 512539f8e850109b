"""What makes an entry a witness, and what is no evidence."""

import pytest

from prove import calc
from prove.calc import BUGGY, TOOL, VERSION

pytestmark = pytest.mark.needs("git")
BROKEN = "#!/bin/sh\nexit 1\n"


def witness(project, *entries):
    return project.conform("witness", *entries or ["double"], "--base", "base")


def test_an_entry_that_the_base_never_had_is_a_witness(project):
    calc.history(project)
    ran = witness(project)
    assert (ran.exit, ran.statuses) == (0, {"double": "passed"})
    assert "here: passed" in ran.stdout
    assert "base: failed (golden-mismatch)" in ran.stdout
    assert "+12" in ran.stdout
    assert "error[" not in ran.output
    assert "controls: the base passes its version" in ran.stdout


@pytest.mark.parametrize("bug", ["exit 5", "kill -SEGV $$", "exec sleep 600"])
def test_a_wrong_status_a_crash_and_a_hang_all_count(project, bug):
    calc.history(project, TOOL.replace("echo $(($2 * 2))", bug), VERSION)
    if "sleep" in bug:
        calc.guard(project, more="timeout = 2\n")
    assert witness(project).exit == 0


def test_each_entry_has_its_own_verdict(project):
    calc.history(project)
    calc.control(project)
    calc.entry(project, "wrong", "double 4", 12)
    calc.entry(
        project, "known", "double 4", 9, '[gap]\nreference="#9"\nfindings=["golden-mismatch"]'
    )
    calc.guard(project, "malformed", "colour = 1\n")
    ran = witness(project, "*")
    assert ran.exit == 1
    assert {name: ran.codes(name) for name in ran.statuses} == {
        "double": [],
        "negate": ["not-a-witness"],
        "wrong": ["golden-mismatch"],
        "known": ["not-a-witness"],
        "malformed": ["bad-entry"],
    }
    assert "1 of 5" in ran.stdout


@pytest.mark.parametrize(
    ("old", "config"),
    [
        pytest.param(BUGGY, """build = [["grep", "-qF", "* 2", "tool"]]""", id="does not build"),
        pytest.param("not executable\n", "", id="is no program"),
        pytest.param("#!/no/such/shell\n", "", id="does not start"),
        pytest.param("#!/bin/sh\nexec ./missing\n", "", id="its wrapper does not start"),
        pytest.param("#!/bin/sh\necho usage: calc\n", "misuse = ['^usage: ']", id="is misused"),
        pytest.param(BROKEN, VERSION, id="fails its version"),
        pytest.param("#!/bin/sh\n", VERSION, id="does nothing"),
    ],
)
def test_a_base_is_no_evidence_if_it(project, old, config):
    calc.history(project, old, config)
    ran = witness(project)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def test_another_entry_is_a_control(project):
    calc.history(project)
    calc.control(project)
    calc.entry(project, "fails-here", "negate 1", 1)
    ran = witness(project)
    assert (ran.exit, ran.report["notes"]) == (0, [])
    assert "controls: the base passes negate\n" in ran.stdout


def test_an_entry_that_never_runs_the_subject_is_no_control(project):
    calc.history(project, BROKEN)
    calc.control(project)
    project.entry("bystander", stdout="hi\n", toml='[[step]]\nname = "main"\nrun = "echo hi"')
    assert witness(project, "double", "bystander").codes("double") == ["no-evidence"]


def test_a_version_does_not_vouch_for_a_base_that_fails_everything(project):
    calc.history(project, "#!/bin/sh\necho calc 1\n", VERSION)
    for name in "abc":
        calc.control(project, name)
    assert witness(project).exit == 3


def test_failing_here_outranks_a_base_that_does_not_build(project):
    calc.history(project, config="""build = [["grep", "-qF", "* 2", "tool"]]""")
    calc.entry(project, "wrong", "double 4", 9)
    ran = witness(project, "double", "wrong")
    assert (ran.exit, ran.codes()) == (1, ["golden-mismatch", "no-evidence"])


def test_a_skipped_entry_is_no_witness(project):
    calc.history(project)
    steps = project.read("corpus/double/entry.toml").decode()
    project.write("corpus/double/entry.toml", 'requires = "no-such-program"\n' + steps)
    assert witness(project).exit == 3


def test_a_script_that_the_base_lacks_is_not_the_subject_s_failure(project):
    calc.history(project, TOOL, VERSION)
    project.write("check.sh", '"$CONFORM_SUBJECT" double 4\n')
    project.entry("double", toml='[[step]]\nname = "main"\nrun = "sh {source}/check.sh"')
    assert witness(project).codes() == ["no-evidence"]


def test_nor_is_an_ignored_file_that_only_this_checkout_has(project):
    reader = TOOL.replace("$2 * 2", "$2 * $(cat ${0%/*}/factor)")
    project.write(".gitignore", "factor\n")
    project.write("factor", "2\n")
    calc.history(project, reader, VERSION)
    project.write("tool", reader)
    ran = witness(project)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])
    assert "ignored files" in ran.output


def test_an_oracle_is_a_golden_and_so_comes_from_the_working_tree(project):
    project.write("oracle", BUGGY)
    calc.history(project, TOOL, '[subjects.table]\ncommand = ["{source}/oracle"]')
    project.write("oracle", TOOL)
    calc.guard(project, more='[[variant]]\nname = "agrees"\noracle = "table"')
    assert witness(project).codes() == ["not-a-witness"]


def test_a_second_back_end_is_taken_from_the_base(project):
    project.write("second", BUGGY)
    calc.history(project, TOOL, '[subjects.second]\ncommand = ["{source}/second"]')
    project.write("second", TOOL)
    calc.guard(project, more='[[variant]]\nname = "second"\nsubject = "second"')
    assert witness(project).exit == 0


@pytest.mark.parametrize(("command", "status"), [("./old", 0), ("./tool", 1), ("./missing", 3)])
def test_a_command_as_the_base_needs_no_git(project, command, status):
    calc.registered(project)
    project.write("old", BUGGY)
    assert project.conform("witness", "double", "--base-command", command).exit == status


@pytest.mark.parametrize("words", ["double --base a --base-command b", "no --base HEAD"])
def test_bad_usage(project, words):
    calc.history(project)
    assert project.conform("witness", *words.split()).exit == 2


def test_an_installed_subject_has_no_other_revision(project):
    project.entry("double", "echo 8", "8\n")
    project.commit()
    ran = project.conform("witness", "double", "--base", "HEAD")
    assert ran.exit == 2
    assert "--base-command" in ran.output
