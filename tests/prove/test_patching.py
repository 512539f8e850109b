"""`mutants --from` and `--refresh`."""

import tomllib

import pytest

from prove import calc

DRIFTED = calc.TOOL.replace("case $1 in", "case ${1:-} in")


def fixed(project):
    calc.registered(project, calc.VERSION)
    project.write("classes.toml", "# Ours.\n" + calc.table(mutants=None))
    project.write("tool", calc.BUGGY)
    project.write("tests/data", "old\n")
    project.commit("Start")
    project.write("tool", calc.TOOL)
    project.write("tests/data", "new\n")
    return project.commit("Fix doubling")


def test_a_fix_is_reversed_through_later_changes(project):
    fix = fixed(project)
    project.write("tests/data", "newer\n")
    project.commit()
    project.write("tool", DRIFTED)
    index = project.read(".git/index")
    ran = project.conform("mutants", "--from", fix, "sums.doubling")
    assert (ran.exit, ran.report["details"]["mutants"][0]["verdict"]) == (0, "caught")
    text = project.read("classes.toml").decode()
    assert text.startswith("# Ours.")
    assert tomllib.loads(text)["class"][0]["mutants"] == [f"mutants/sums.doubling/{fix[:12]}.patch"]
    assert (project.read("tool").decode(), project.read(".git/index")) == (DRIFTED, index)


def test_a_fix_that_was_rewritten_makes_nothing(project):
    fix = fixed(project)
    project.write("tool", calc.TOOL.replace(calc.RIGHT, "$2 + $2"))
    before = calc.everything(project)
    ran = project.conform("mutants", "--from", fix, "sums.doubling")
    assert (ran.exit, ran.codes(), calc.everything(project)) == (3, ["stale-mutant"], before)


def test_refresh_carries_a_patch_forward_or_leaves_it(project):
    calc.registered(project, calc.VERSION)
    project.write("triple.patch", "Why.\n" + calc.patch())
    project.commit()
    project.write("tool", DRIFTED)
    project.commit()
    assert project.conform("mutants").codes() == ["stale-mutant"]
    assert project.conform("mutants", "--refresh").exit == project.conform("mutants").exit == 0
    patch = project.read("triple.patch")
    assert patch.startswith(b"Why.\ndiff --git")
    project.write("tool", DRIFTED.replace(calc.RIGHT, "$2 + $2"))
    assert project.conform("mutants", "--refresh").codes() == ["stale-mutant"]
    assert project.read("triple.patch") == patch


def test_source_files_with_the_names_of_notes_are_reversed_and_the_rest_is_named(project):
    calc.registered(project, calc.VERSION)
    source, notes = ("changeset.py", "lib/changes.py", "lib/news/a.py"), ("CHANGES", "tests/data")
    for tool in (calc.BUGGY, calc.TOOL):
        for name in ("tool", *source, *notes):
            project.write(name, tool)
        fix = project.commit()
    ran = project.conform("mutants", "--from", fix, "sums.doubling")
    patch = project.read(f"mutants/sums.doubling/{fix[:12]}.patch").decode()
    assert [name for name in (*source, *notes) if f"b/{name}" in patch] == list(source)
    assert "no part of the subject: CHANGES, tests/data" in ran.stdout + ran.stderr


@pytest.mark.parametrize("is_moved", [False, True])
def test_refresh_follows_a_line_whose_neighbours_have_changed(project, is_moved):
    calc.registered(project, calc.VERSION)
    project.commit()
    today = calc.TOOL.replace("calc 1", "calc 2").replace("\ndouble", "\n  double")
    project.write("rules" if is_moved else "tool", today.replace("negate)", "minus|negate)"))
    if is_moved:
        project.write("tool", '#!/bin/sh\n. "${0%/*}/rules"\n')
    project.commit()
    assert project.conform("mutants", "--refresh").exit == 0
    assert b"\n+  double) echo $(($2 * 3)) ;;\n" in project.read("triple.patch")


def test_refresh_names_the_line_that_is_gone(project):
    calc.registered(project, calc.VERSION)
    project.commit()
    project.write("tool", calc.TOOL.replace(calc.RIGHT, "$2 + $2"))
    ran = project.conform("mutants", "--refresh")
    assert ran.exit == 3 and "tool no longer has `double) echo $(($2 * 2)) ;;`" in ran.stdout
