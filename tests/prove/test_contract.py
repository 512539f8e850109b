"""Each fix needs a witness, in a class that has a variant and a caught mutant."""

import shutil
from functools import partial

import pytest

from prove import calc
from prove.calc import BUGGY, VARIANT, VERSION
from support import Project, conform

pytestmark = pytest.mark.needs("git")
CLASS = "sums.doubling"


@pytest.fixture(scope="module")
def with_one_fix(tmp_path_factory):
    """Puts a project in a folder. It has one fix since `base`, with all that this needs."""
    first = Project(tmp_path_factory.mktemp("fix"))
    first.write("tool", BUGGY)
    calc.commit(first, "Fix something before the base")
    first.git("tag", "base")
    calc.registered(first, VERSION)
    calc.commit(first, "fix(sums): double")
    return partial(calc.copy, first)


@pytest.fixture
def project(with_one_fix, tmp_path):
    return with_one_fix(tmp_path)


def contract(project, base="base"):
    return project.conform("contract", "--base", base)


def unproven(ran):
    """The subject of each commit that has no proof."""
    found = (each["message"] for each in ran.findings() if each["code"] == "unproven-fix")
    return [message.split("`")[1].partition(" ")[2] for message in found]


@pytest.fixture(scope="module")
def proven(with_one_fix, tmp_path_factory):
    """The one fix has its proof, among much that must not spoil it. Gives the base's hash too."""
    project = with_one_fix(tmp_path_factory.mktemp("proven"))
    project.git("checkout", "-q", "-b", "upstream", "base")
    project.write("tool", calc.TOOL)
    calc.commit_tracked(project, "Fix it upstream too")
    project.git("checkout", "-q", "main")
    for subject in ("Fixture for sums", "fixup! Work", "Work\n\nFix in the body", "Prefix it"):
        calc.commit_tracked(project, subject)
    project.write("new", "#!/bin/sh\necho -4\n")
    calc.configure(project, '[subjects.new]\ncommand = ["{source}/new"]')
    calc.entry(project, "feature", "negate 4", -4, '[[variant]]\nname = "new"\nsubject = "new"')
    return contract(project, "upstream"), project.git("rev-parse", "base")


def test_a_commit_that_only_looks_like_a_fix_needs_no_entry(proven):
    ran, _ = proven
    assert (ran.exit, len(ran.report["details"]["changes"]["fixes"])) == (0, 1)


def test_a_base_that_moved_on_is_taken_where_this_branch_left_it(proven):
    ran, base = proven
    assert (ran.exit, ran.report["details"]["changes"]["base"]) == (0, base)


def test_a_feature_s_entry_beside_the_fix_need_not_work_on_the_base(proven):
    ran, _ = proven
    assert (ran.exit, ran.statuses["feature"]) == (0, "passed")


@pytest.fixture(scope="module")
def four_fixes(with_one_fix, tmp_path_factory):
    """Two mend a bug, one of the base and one of the branch. The other two change nothing."""
    project = with_one_fix(tmp_path_factory.mktemp("fixes"))
    project.write("tool", calc.TOOL.replace("0 - $2", "1 - $2"))
    calc.commit_tracked(project)
    calc.commit_tracked(project, "FIX nothing")
    project.write("tool", calc.TOOL)
    calc.entry(project, "minus", "negate 5", -5, bug_class=CLASS)
    calc.commit(project, "Fix negation")
    project.git("checkout", "-q", "-b", "topic")
    calc.commit_tracked(project)
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Fix by a merge", "topic")
    return contract(project)


def test_each_fix_needs_an_entry_of_its_own(four_fixes):
    assert (four_fixes.exit, four_fixes.codes()) == (1, ["unproven-fix"])
    assert "FIX nothing` changes the result of no" in four_fixes.stdout


def test_a_merge_that_says_fix_counts(four_fixes):
    assert "Fix by a merge" in unproven(four_fixes)


def test_a_bug_that_the_branch_brought_has_its_witness_at_the_fix(four_fixes):
    assert unproven(four_fixes) == ["FIX nothing", "Fix by a merge"]
    assert "minus  proves" in four_fixes.stdout and four_fixes.stdout.endswith(", 2 unproven\n")


@pytest.mark.parametrize(("first", "status"), [(3, 0), (2, 3)])
def test_a_base_that_does_not_know_a_new_command(tmp_path, first, status):
    """`half` first gives this answer, and then is fixed. No fix is about `third`."""
    project = Project(tmp_path / "own")
    old = calc.knowing({"*": "echo usage: calc; exit 2"}, BUGGY)
    calc.history(project, old, VERSION + "[contract]\nrequire = 'witness'")
    for answer, subject in ((first, "Add division"), (2, "Fix halving")):
        project.write("tool", calc.knowing({"half": f"echo {answer}", "third": "echo 1"}))
        calc.commit_tracked(project, subject)
    calc.entry(project, "half", "half 4", 2)
    calc.entry(project, "third", "third 3", 1)
    assert contract(project).exit == status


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
def lacking(with_one_fix, tmp_path_factory):
    project = with_one_fix(tmp_path_factory.mktemp("lacking"))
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


def test_an_entry_that_was_only_touched_is_no_proof(tmp_path):
    project = Project(tmp_path)
    project.write("tool", BUGGY)
    calc.configure(project, VERSION + "[contract]\nrequire = 'witness'")
    calc.guard(project)
    calc.commit(project, "Break it")
    project.write("tool", calc.TOOL)
    calc.commit_tracked(project, "Fix it again")
    project.write("corpus/double/README.md", project.read("corpus/double/README.md"))
    assert contract(project, "HEAD~1").codes() == ["unproven-fix"]
    calc.entry(project, "double", "double 5", 10)
    assert contract(project, "HEAD~1").exit == 0


def test_a_skipped_entry_or_variant_leaves_no_verdict_even_with_a_proof(project):
    calc.configure(project, '[subjects.peer]\ninstalled = true\ncommand = "no-such-program"')
    calc.guard(project, "double", VARIANT + '[[variant]]\nname = "peer"\noracle = "peer"', CLASS)
    calc.guard(project, "skipped", bug_class=CLASS)
    steps = project.read("corpus/skipped/entry.toml").decode()
    project.write("corpus/skipped/entry.toml", 'requires = "no-such-program"\n' + steps)
    ran = contract(project)
    assert (ran.exit, ran.codes(), "double  proves" in ran.stdout) == (3, ["no-evidence"], True)
    assert [each["message"].partition(" could run")[0] for each in ran.findings()] == [
        "not all of double",
        "not all of skipped",
    ]


def break_the_base(project):
    calc.configure(project, 'build = ["test -d corpus"]')


def outdate_the_mutant(project):
    project.write("triple.patch", calc.patch(path="gone"))


@pytest.mark.parametrize("spoil", [break_the_base, outdate_the_mutant])
def test_a_check_that_ran_only_in_part_has_no_verdict(project, spoil):
    spoil(project)
    assert contract(project).exit == 3


def test_which_fix_an_entry_proves_is_unknown_where_the_base_does_not_build(project):
    break_the_base(project)
    calc.commit_tracked(project, "Fix another")
    ran = contract(project)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def test_a_shallow_clone_cannot_count_the_fixes(project, tmp_path):
    calc.commit_tracked(project, "Work")
    clone = tmp_path / "clone"
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), clone)
    project.git("fetch", "-q", "--depth=1", "origin", "tag", "base", cwd=clone)
    ran = conform("contract", "--base", "base", cwd=clone, env=project.env)
    assert (ran.exit, "--unshallow" in ran.output) == (3, True)


def test_a_base_that_is_head_itself_is_remarked_on(project):
    ran = contract(project, "main")
    assert (ran.exit, "no fix to count" in ran.report["notes"][0]) == (0, True)
