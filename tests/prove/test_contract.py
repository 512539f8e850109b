"""Each fix needs a witness, in a class that has a variant and a caught mutant."""

import shutil

import pytest

from prove import calc
from prove.calc import BUGGY, VARIANT, VERSION
from support import Project, conform

pytestmark = pytest.mark.needs("git")
CLASS = "sums.doubling"


def with_one_fix(project):
    """One fix since `base`, with all that it needs."""
    project.write("tool", BUGGY)
    project.commit("Fix something before the base")
    project.git("tag", "base")
    calc.registered(project, VERSION)
    project.commit("fix(sums): double")
    return project


@pytest.fixture
def project(project):
    return with_one_fix(project)


def contract(project, base="base"):
    return project.conform("contract", "--base", base)


def test_each_fix_needs_an_entry_of_its_own(project):
    for subject in ("Fixture for sums", "fixup! Work", "Work\n\nFix in the body", "Prefix it"):
        project.commit(subject)
    assert contract(project).exit == 0
    project.commit("FIX another")
    ran = contract(project)
    assert (ran.exit, ran.codes()) == (1, ["unproven-fix"])
    calc.entry(project, "again", "double 5", 10, bug_class=CLASS)
    assert "FIX another` changes the result of no" in contract(project).stdout


def test_a_bug_that_the_branch_brought_has_its_witness_at_the_fix(project):
    project.write("tool", calc.TOOL.replace("0 - $2", "1 - $2"))
    project.commit("Work")
    project.commit("Fix nothing")
    project.write("tool", calc.TOOL)
    calc.entry(project, "minus", "negate 5", -5, bug_class=CLASS)
    project.commit("Fix negation")
    ran = contract(project)
    (finding,) = ran.findings()
    assert (finding["code"], "Fix nothing" in finding["message"]) == ("unproven-fix", True)
    assert "minus  proves" in ran.stdout and ran.stdout.endswith(", 1 unproven\n")


def with_a_new_command(project, answer):
    project.write("tool", calc.TOOL.replace("esac", f"half) echo {answer} ;;\nesac"))


@pytest.mark.parametrize(
    ("first", "second", "status"), [(2, "Tidy", 0), (3, "Fix halving", 0), (2, "Fix halving", 3)]
)
def test_a_base_that_does_not_know_a_new_command(tmp_path, first, second, status):
    project = Project(tmp_path / "own")
    old = BUGGY.replace("esac", "*) echo usage: calc; exit 2 ;;\nesac")
    calc.history(project, old, VERSION + "[contract]\nrequire = 'witness'")
    for answer, subject in ((first, "Add halving"), (2, second)):
        with_a_new_command(project, answer)
        project.commit(subject)
    calc.entry(project, "half", "half 4", 2)
    assert contract(project).exit == status


def test_a_merge_that_says_fix_counts(project):
    project.git("checkout", "-q", "-b", "topic")
    project.commit("Work")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Fix another", "topic")
    assert contract(project).codes() == ["unproven-fix"]


def test_a_base_that_moved_on_is_taken_where_this_branch_left_it(project):
    project.git("checkout", "-q", "-b", "upstream", "base")
    project.write("tool", calc.TOOL)
    project.commit("Fix it upstream too")
    project.git("checkout", "-q", "main")
    assert contract(project, "upstream").exit == 0


LACKS = {
    "passes on the base": {"args": "double 0", "answer": 0},
    "does not pass here": {"answer": 9},
    "no `class:`": {"bug_class": None},
    "no variant": {"more": ""},
    "no mutant": {"table": {"mutants": None}},
    "`invariant`": {"table": {"invariant": None}},
    "survives": {"table": {"mutants": '["harmless.patch"]'}},
}
"""How each entry, or the table of its own class, differs from one that proves the fix."""
NAMES = {lack: f"e{number}" for number, lack in enumerate(LACKS)}


@pytest.fixture(scope="module")
def lacking(tmp_path_factory):
    project = with_one_fix(Project(tmp_path_factory.mktemp("lacking")))
    shutil.rmtree(project.root / "corpus/double")
    project.write("harmless.patch", calc.patch("0 - $2", "1 - $2"))
    tables = []
    for lack, name in NAMES.items():
        keys = {"args": "double 4", "answer": 8, "more": VARIANT, "bug_class": f"sums.{name}"}
        keys |= LACKS[lack]
        tables.append(calc.table(id=f'"sums.{name}"', **keys.pop("table", {})))
        calc.entry(project, name, **keys)
    project.write("classes.toml", "".join(tables))
    return contract(project)


@pytest.mark.parametrize("lack", LACKS)
def test_each_missing_ingredient_is_named(lacking, lack):
    assert (lacking.exit, "unproven-fix" in lacking.codes()) == (1, True)
    assert lack in lacking.stdout.partition(f"{NAMES[lack]}  falls short: ")[2].partition("\n")[0]


def test_an_entry_that_was_only_touched_is_no_proof(project):
    project.write("tool", BUGGY)
    project.commit("Break it")
    project.write("tool", calc.TOOL)
    project.commit("Fix it again")
    project.write("corpus/double/README.md", project.read("corpus/double/README.md"))
    assert contract(project, "HEAD~1").codes() == ["unproven-fix"]
    calc.entry(project, "double", "double 5", 10, VARIANT, CLASS)
    assert contract(project, "HEAD~1").exit == 0


def skip_an_entry(project):
    calc.guard(project, "skipped", bug_class=CLASS)
    steps = project.read("corpus/skipped/entry.toml").decode()
    project.write("corpus/skipped/entry.toml", 'requires = "no-such-program"\n' + steps)


def skip_a_variant(project):
    calc.configure(project, '[subjects.peer]\ninstalled = true\ncommand = "no-such-program"')
    calc.guard(project, "double", VARIANT + '[[variant]]\nname = "peer"\noracle = "peer"', CLASS)


def break_the_base(project):
    calc.configure(project, 'build = ["test -d corpus"]')


def outdate_the_mutant(project):
    project.write("triple.patch", calc.patch(path="gone"))


@pytest.mark.parametrize(
    "spoil", [skip_an_entry, skip_a_variant, break_the_base, outdate_the_mutant]
)
def test_a_check_that_ran_only_in_part_has_no_verdict(project, spoil):
    spoil(project)
    assert contract(project).exit == 3


def test_which_fix_an_entry_proves_is_unknown_where_the_base_does_not_build(project):
    break_the_base(project)
    project.commit("Fix another")
    ran = contract(project)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def test_a_feature_s_entry_beside_the_fix_need_not_work_on_the_base(project):
    project.write("new", "#!/bin/sh\necho -4\n")
    calc.configure(project, '[subjects.new]\ncommand = ["{source}/new"]')
    calc.entry(project, "feature", "negate 4", -4, '[[variant]]\nname = "new"\nsubject = "new"')
    assert contract(project).exit == 0


def test_a_shallow_clone_cannot_count_the_fixes(project, tmp_path):
    project.commit("Work")
    clone = tmp_path / "clone"
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), clone)
    project.git("fetch", "-q", "--depth=1", "origin", "tag", "base", cwd=clone)
    ran = conform("contract", "--base", "base", cwd=clone, env=project.env)
    assert (ran.exit, "--unshallow" in ran.output) == (3, True)


def test_a_base_that_is_head_itself_is_remarked_on(project):
    ran = contract(project, "main")
    assert (ran.exit, "no fix to count" in ran.report["notes"][0]) == (0, True)
