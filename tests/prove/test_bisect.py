"""`bisect` and `witness --fix`, on histories with merges, broken commits and rewordings."""

import pytest

from prove import calc

REWORDED = calc.TOOL.replace("double) echo", "double) echo =")


def commits(project, *tools, config=""):
    """One commit for each tool. The entry is in the working tree alone."""
    calc.configure(project, calc.VERSION + config)
    made = []
    for number, tool in enumerate(tools):
        project.write("tool", f"{tool}# {number}\n")
        made.append(project.commit(f"Change {number}"))
    calc.guard(project)
    return made


def found(project, old, *more):
    ran = project.conform("bisect", "double", f"{old}..HEAD", *more)
    return ran.exit, ran.report["details"].get("commit")


@pytest.mark.parametrize(("first", "then"), [(calc.BUGGY, calc.TOOL), (calc.TOOL, calc.BUGGY)])
def test_it_finds_a_change_either_way_and_touches_nothing(project, first, then):
    made = commits(project, *[first] * 7, *[then] * 5)
    calc.control(project)
    before = calc.everything(project)
    ran = project.conform("bisect", "double", f"{made[0]}..")
    assert (ran.exit, ran.report["details"]["commit"]) == (0, made[7])
    assert ran.stdout.endswith("Change 7\n") and len(ran.report["details"]["tried"]) <= 6
    assert calc.everything(project) == before


def test_it_reuses_its_builds(project):
    line, builds = calc.counted_build(project)
    made = commits(project, calc.BUGGY, calc.BUGGY, calc.TOOL, config=line)
    assert found(project, made[0]) == (0, made[2])
    first = builds()
    assert found(project, made[0]) == (0, made[2]) and builds() == first


def test_it_passes_over_broken_commits(project):
    failing, absent = "#!/bin/sh\nexit 1\n", "#!/no/such/shell\n"
    made = commits(project, calc.BUGGY, calc.TOOL, failing, absent, failing, calc.TOOL)
    calc.control(project)
    ran = project.conform("bisect", "double", f"{made[0]}..HEAD")
    assert (ran.exit, ran.report["details"]["commit"]) == (0, made[1])
    assert {made[2], made[3]} <= ran.report["details"]["tried"].keys()


def test_broken_commits_at_the_change_leave_a_range(project):
    made = commits(project, calc.BUGGY, *["#!/bin/sh\nexit 1\n"] * 2, calc.TOOL, calc.TOOL)
    calc.control(project)
    ran = project.conform("bisect", "double", f"{made[0]}..HEAD")
    details = ran.report["details"]
    assert (ran.exit, details["commit"], details["candidates"]) == (3, None, made[1:4])


def test_ends_that_agree_and_bad_ranges(project):
    made = commits(project, calc.TOOL, calc.TOOL)
    calc.control(project)
    assert project.conform("bisect", "double", f"{made[0]}..HEAD").codes() == ["ends-agree"]
    assert project.conform("bisect", "double", f"HEAD..{made[0]}").codes() == ["bad-revision"]
    assert project.conform("bisect", "double", "HEAD").exit == 2
    assert project.conform("bisect", "*", "HEAD~..HEAD").exit == 2


def test_a_known_failure_is_bisected_by_its_answer(project):
    made = commits(project, calc.TOOL, calc.BUGGY, calc.BUGGY)
    calc.guard(project, more='[gap]\nreference = "#7"\nfindings = ["golden-mismatch"]\n')
    assert found(project, made[0]) == (0, made[1])


@pytest.mark.parametrize("culprit", ["side", "merge"])
def test_it_follows_a_merge(project, culprit):
    (start,) = commits(project, calc.BUGGY)
    project.commit("Add entries")
    project.git("checkout", "-qb", "side")
    project.commit("Before")
    project.write("tool" if culprit == "side" else "notes", calc.TOOL)
    side = project.commit("On the side")
    project.commit("After")
    project.git("checkout", "-q", "main")
    project.commit("Meanwhile")
    project.git("merge", "-q", "--no-ff", "--no-commit", "side")
    project.write("tool", calc.TOOL)
    merge = project.commit("Merge")
    project.commit("Later")
    assert found(project, start) == (0, side if culprit == "side" else merge)


def sometimes(project):
    """A tool that is wrong on every fourth start."""
    log = project.root.parent / "starts"
    return calc.TOOL.replace(calc.RIGHT, f"$2 * 2 + ($(echo >>{log}; wc -l <{log}) % 4 == 1)")


def test_a_bug_that_comes_and_goes_needs_repeat(project):
    made = commits(project, *[sometimes(project)] * 2, calc.TOOL)
    calc.control(project)
    assert found(project, made[0])[0] == 3
    assert found(project, made[0], "--repeat", "4", "-j1") == (0, made[2])
    assert project.conform("witness", "double", "--fix", made[2]).exit != 0
    assert project.conform("witness", "double", "--fix", made[2], "--repeat", "4", "-j1").exit == 0


def test_a_later_rewording_makes_no_witness_of_a_fix(project):
    made = commits(project, calc.TOOL, calc.TOOL, REWORDED)
    calc.entry(project, "double", "double 4", "= 8")
    loose = project.conform("witness", "double", "--base", f"{made[1]}^")
    assert loose.exit == 0 and "is not the parent" in loose.report["notes"][0]
    assert project.conform("witness", "double", "--fix", made[1]).codes() == ["not-a-witness"]


def test_a_fix_is_witnessed_through_a_later_rewording(project):
    made = commits(project, calc.BUGGY, calc.TOOL, REWORDED)
    calc.control(project)
    calc.entry(project, "double", "double 4", "= 8")
    ran = project.conform("witness", "double", "--fix", made[1])
    assert (ran.exit, ran.report["details"]["fix"]) == (0, made[1])


def test_output_that_always_varies_is_no_change_at_the_fix(project):
    noisy = calc.TOOL.replace(calc.RIGHT, "$$")
    made = commits(project, noisy, noisy, calc.TOOL)
    calc.control(project)
    assert project.conform("witness", "double", "--fix", made[1]).codes() == ["no-evidence"]


CRASHING = calc.TOOL.replace("double) echo", "double) kill -SEGV $$; echo")


@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_commit_where_it_fails_for_another_reason_is_not_blamed(project, is_reversed):
    tools = [calc.TOOL, calc.TOOL, *[REWORDED] * 4, calc.TOOL, CRASHING, CRASHING]
    made = commits(project, *(tools[::-1] if is_reversed else tools))
    assert found(project, made[0]) == (0, made[2 if is_reversed else 7])


def test_one_wrong_answer_is_told_from_another(project):
    made = commits(project, calc.TOOL, *[REWORDED] * 5, calc.BUGGY, calc.BUGGY)
    ran = project.conform("bisect", "double", f"{made[0]}..HEAD")
    assert (ran.exit, ran.report["details"]["commit"]) == (0, made[6])
    assert "fails otherwise" in ran.stdout


def test_a_crash_that_may_hide_the_sought_failure_leaves_no_verdict(project):
    made = commits(project, calc.TOOL, *[CRASHING] * 3, calc.BUGGY, calc.BUGGY)
    calc.control(project)
    assert found(project, made[0]) == (3, None)
