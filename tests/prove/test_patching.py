"""`mutants --from` and `--refresh`."""

import tomllib

import pytest

from prove import calc
from support import Project

DRIFTED = calc.TOOL.replace("case $1 in", "case ${1:-} in")


SOURCE, NOTES = ("changeset.py", "lib/changes.py", "lib/news/a.py"), ("CHANGES", "tests/data")


def fixed(project):
    """The fix changes the tool, other files of its source, and notes."""
    calc.registered(project, calc.VERSION)
    project.write("classes.toml", "# Ours.\n" + calc.table(mutants=None))
    for tool, message in ((calc.BUGGY, "Start"), (calc.TOOL, "Fix doubling")):
        for name in ("tool", *SOURCE, *NOTES):
            project.write(name, tool)
        calc.commit(project, message)
    return project.git("rev-parse", "HEAD")


@pytest.fixture(scope="module")
def reversal(tmp_path_factory):
    """The project, git's index before the run, the run, and where the patch belongs."""
    project = Project(tmp_path_factory.mktemp("reversal"))
    fix = fixed(project)
    project.write("tests/data", "newer\n")
    calc.commit_tracked(project)
    project.write("tool", DRIFTED)
    index = project.read(".git/index")
    ran = project.conform("mutants", "--from", fix, "sums.doubling")
    return project, index, ran, f"mutants/sums.doubling/{fix[:12]}.patch"


def test_a_fix_is_reversed_through_later_changes(reversal):
    project, index, ran, path = reversal
    assert (ran.exit, ran.report["details"]["mutants"][0]["verdict"]) == (0, "caught")
    text = project.read("classes.toml").decode()
    assert text.startswith("# Ours.")
    assert tomllib.loads(text)["class"][0]["mutants"] == [path]
    assert (project.read("tool").decode(), project.read(".git/index")) == (DRIFTED, index)


def test_a_fix_that_was_rewritten_makes_nothing(project):
    fix = fixed(project)
    project.write("tool", calc.TOOL.replace(calc.RIGHT, "$2 + $2"))
    before = calc.everything(project)
    ran = project.conform("mutants", "--from", fix, "sums.doubling")
    assert (ran.exit, ran.codes(), calc.everything(project)) == (3, ["stale-mutant"], before)


def test_refresh_carries_a_patch_forward_or_names_the_line_that_is_gone(project):
    calc.registered(project, calc.VERSION)
    project.write("triple.patch", "Why.\n" + calc.patch())
    calc.commit(project)
    project.write("tool", DRIFTED)
    calc.commit(project)
    assert project.conform("mutants").codes() == ["stale-mutant"]
    ran = project.conform("mutants", "--refresh")
    assert (ran.exit, ran.report["details"]["mutants"][0]["verdict"]) == (0, "caught")
    patch = project.read("triple.patch")
    assert patch.startswith(b"Why.\ndiff --git")
    project.write("tool", DRIFTED.replace(calc.RIGHT, "$2 + $2"))
    ran = project.conform("mutants", "--refresh")
    assert (ran.exit, ran.codes()) == (3, ["stale-mutant"])
    assert "tool no longer has `double) echo $(($2 * 2)) ;;`" in ran.stdout
    assert project.read("triple.patch") == patch


def test_source_files_with_the_names_of_notes_are_reversed_and_the_rest_is_named(reversal):
    project, _, ran, path = reversal
    patch = project.read(path).decode()
    assert [name for name in (*SOURCE, *NOTES) if f"b/{name}" in patch] == list(SOURCE)
    assert "no part of the subject: CHANGES, tests/data" in ran.output


@pytest.mark.parametrize("is_moved", [False, True])
def test_refresh_follows_a_line_whose_neighbours_have_changed(project, is_moved):
    calc.registered(project, calc.VERSION)
    calc.commit(project)
    today = calc.TOOL.replace("calc 1", "calc 2").replace("\ndouble", "\n  double")
    project.write("rules" if is_moved else "tool", today.replace("negate)", "minus|negate)"))
    if is_moved:
        project.write("tool", '#!/bin/sh\n. "${0%/*}/rules"\n')
    calc.commit(project)
    assert project.conform("mutants", "--refresh").exit == 0
    assert b"\n+  double) echo $(($2 * 3)) ;;\n" in project.read("triple.patch")
