"""A mutant is caught, survives, or gives no verdict."""

import pytest

from prove import calc
from prove.calc import TOOL, VERSION
from support import Project, tree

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


def with_mutants(project, patches):
    for name, text in patches.items():
        project.write(name, text)
    project.write("classes.toml", calc.table(mutants=list(patches)))


def test_each_mutant_has_its_own_verdict_and_only_its_class_can_catch_it(project):
    patches = {
        "triple.patch": calc.patch(),
        "other.patch": calc.patch("0 - $2", "1 - $2"),
        "stale.patch": calc.patch().replace("calc 1", "calc 0"),
        "broken.patch": calc.patch("case $1 in", "case case"),
    }
    with_mutants(project, patches)
    calc.control(project)
    calc.commit(project)
    ran = project.conform("mutants")
    assert verdicts(ran) == ["caught", "survived", "no verdict", "no verdict"]
    assert (ran.exit, ran.codes()) == (1, ["mutant-survived", "no-evidence", "stale-mutant"])


def test_a_stale_mutant_is_never_a_catch(project):
    with_mutants(project, {"empty.patch": "", "for-another-file.patch": calc.patch(path="gone")})
    ran = project.conform("mutants")
    assert (ran.exit, [each["code"] for each in ran.findings()]) == (3, ["stale-mutant"] * 2)


def test_a_mutant_that_does_not_build_is_never_a_catch(project):
    calc.configure(project, "build = ['grep -qF \"* 2\" tool']")
    ran = project.conform("mutants")
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def move_to_a_sub_folder(project, *paths, config=""):
    """There is a mutant for each way to spell the tool's path."""
    (project.root / "tool").unlink()
    project.write("sub/tool", TOOL)
    with_mutants(project, {f"{n}.patch": calc.patch(path=path) for n, path in enumerate(paths)})
    calc.configure(project, f'source = "sub"\n{config}')


@pytest.fixture(scope="module")
def uncommitted(tmp_path_factory):
    """The mutants of a subject in a sub-folder, where files were edited, added and deleted."""
    project = Project(tmp_path_factory.mktemp("uncommitted"))
    calc.registered(project)
    build = "test -f untracked && test ! -f deleted && git rev-parse HEAD"
    move_to_a_sub_folder(project, "tool", "sub/tool", config=f'build = [["sh", "-c", "{build}"]]')
    project.write("sub/tool", "#!/bin/sh\n")
    deleted = project.write("sub/deleted", "")
    calc.commit(project)
    deleted.unlink()
    project.write("sub/tool", TOOL)
    project.write("sub/untracked", "")
    return project.conform("mutants")


def test_the_mutant_is_of_the_checkout_as_it_stands(uncommitted):
    assert uncommitted.exit == 0


def test_a_subject_in_a_sub_folder(uncommitted):
    assert verdicts(uncommitted) == ["caught", "caught"]


def test_a_subject_in_a_sub_folder_that_git_ignores(project):
    move_to_a_sub_folder(project, "tool")
    project.write(".gitignore", "sub")
    calc.commit(project)
    ran = project.conform("mutants")
    assert (ran.exit, verdicts(ran)) == (0, ["caught"])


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
