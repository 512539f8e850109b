"""A mutant is caught, survives, or gives no verdict."""

import pytest

from prove import calc
from prove.calc import TOOL, VERSION
from support import tree

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def project(project):
    calc.registered(project, VERSION)
    return project


def verdicts(ran):
    return [each["verdict"] for each in ran.report["details"]["mutants"]]


def test_caught_outside_git(project):
    before = tree(project.root)
    ran = project.conform("mutants")
    assert (ran.exit, verdicts(ran)) == (0, ["caught"])
    assert "+12" in ran.stdout
    assert tree(project.root) == before


def test_each_mutant_has_its_own_verdict_and_only_its_class_can_catch_it(project):
    patches = {
        "triple.patch": calc.patch(),
        "other.patch": calc.patch("0 - $2", "1 - $2"),
        "stale.patch": calc.patch().replace("calc 1", "calc 0"),
        "broken.patch": calc.patch("case $1 in", "case case"),
    }
    for name, text in patches.items():
        project.write(name, text)
    project.write("classes.toml", calc.table(mutants=list(patches)))
    calc.control(project)
    calc.commit(project)
    ran = project.conform("mutants")
    assert verdicts(ran) == ["caught", "survived", "no verdict", "no verdict"]
    assert (ran.exit, ran.codes()) == (1, ["mutant-survived", "no-evidence", "stale-mutant"])


@pytest.mark.parametrize(
    ("patch", "config", "code"),
    [
        pytest.param("", "", "stale-mutant", id="empty"),
        pytest.param(calc.patch(path="gone"), "", "stale-mutant", id="for another file"),
        pytest.param(
            calc.patch(), "build = ['grep -qF \"* 2\" tool']", "no-evidence", id="unbuilt"
        ),
    ],
)
def test_a_stale_or_broken_mutant_is_never_a_catch(project, patch, config, code):
    calc.configure(project, config)
    project.write("triple.patch", patch)
    ran = project.conform("mutants")
    assert (ran.exit, ran.codes()) == (3, [code])


def test_the_mutant_is_of_the_checkout_as_it_stands(project):
    project.write("tool", "#!/bin/sh\n")
    project.write("deleted", "")
    calc.commit(project)
    (project.root / "deleted").unlink()
    project.write("tool", TOOL)
    project.write("untracked", "")
    build = "test -f untracked && test ! -f deleted && git rev-parse HEAD"
    calc.configure(project, f'build = [["sh", "-c", "{build}"]]')
    assert project.conform("mutants").exit == 0


@pytest.mark.parametrize(("paths", "ignored"), [(["tool", "sub/tool"], ""), (["tool"], "sub")])
def test_a_subject_in_a_sub_folder(project, paths, ignored):
    (project.root / "tool").unlink()
    project.write("sub/tool", TOOL)
    project.write(".gitignore", ignored)
    patches = {f"{number}.patch": calc.patch(path=path) for number, path in enumerate(paths)}
    for name, text in patches.items():
        project.write(name, text)
    project.write("classes.toml", calc.table(mutants=list(patches)))
    calc.configure(project, 'source = "sub"')
    calc.commit(project)
    ran = project.conform("mutants")
    assert (ran.exit, verdicts(ran)) == (0, ["caught"] * len(paths))


@pytest.mark.needs("make")
def test_a_program_that_was_copied_along_is_built_again(project):
    project.write("Makefile", "work: tool\n\tcp tool work\n")
    calc.configure(project, 'build = ["make"]', '["{source}/work"]')
    assert project.conform("mutants").exit == 0


def test_failing_for_want_of_an_ignored_file_is_no_catch(project):
    calc.configure(project, 'env = { FACTOR = "{source}/factor" }\n' + VERSION)
    project.write("tool", TOOL.replace("$2 * 2", "$2 * $(cat $FACTOR)"))
    project.write("factor", "2\n")
    project.write(".gitignore", "factor\n")
    project.write("triple.patch", "--- /dev/null\n+++ b/harmless\n@@ -0,0 +1 @@\n+text\n")
    calc.commit(project)
    ran = project.conform("mutants")
    assert (ran.exit, verdicts(ran)) == (3, ["no verdict"])


def test_an_entry_that_fails_anyway_catches_nothing(project):
    calc.entry(project, "double", "double 4", 9, bug_class="sums.doubling")
    ran = project.conform("mutants")
    assert (ran.exit, verdicts(ran)) == (1, ["no verdict"])


def test_a_malformed_member_is_not_passed_over(project):
    calc.guard(project, "malformed", "colour = 1", "sums.doubling")
    ran = project.conform("mutants")
    assert (ran.exit, ran.codes()) == (1, ["bad-entry"])


def test_it_has_not_survived_an_entry_that_could_not_run(project):
    steps = project.read("corpus/double/entry.toml").decode()
    project.write("corpus/double/entry.toml", 'requires = "no-such-program"\n' + steps)
    calc.entry(project, "zero", "double 0", 0, bug_class="sums.doubling")
    assert project.conform("mutants").exit == 3


@pytest.mark.parametrize(
    ("mutants", "words", "code"),
    [(None, [], "no-match"), ('"triple.patch"', ["a.b"], "no-match"), ('"lost"', [], "bad-class")],
)
def test_nothing_to_try_is_no_success(project, mutants, words, code):
    project.write("classes.toml", calc.table(mutants=mutants))
    assert project.conform("mutants", *words).codes() == [code]


def test_null_lists_the_entries_that_need_no_subject(project):
    project.entry("silent", stdout="", toml='[[step]]\nname = "main"\nargs = "nothing"')
    ran = project.conform("mutants", "--null")
    assert (ran.exit, ran.codes("silent"), ran.codes("double")) == (1, ["null-survivor"], [])
    assert project.conform("mutants", "--null", "double").exit == 0
