"""`bisect` and `witness --fix`, on histories with merges, broken commits and rewordings."""

import pytest

from prove import calc
from support import Project

REWORDED = calc.TOOL.replace("double) echo", "double) echo =")


def commits(project, *tools, config=""):
    """One commit for each tool. The entry is in the working tree alone."""
    calc.configure(project, calc.VERSION + config)
    for number, tool in enumerate(tools):
        project.write("tool", f"{tool}# {number}\n")
        (calc.commit_tracked if number else calc.commit)(project, f"Change {number}")
    calc.guard(project)
    return project.git("rev-list", "--reverse", "HEAD").split()


def found(project, old, *more):
    ran = project.conform("bisect", "double", f"{old}..HEAD", *more)
    return ran.exit, ran.report["details"].get("commit")


def test_it_finds_a_fix_by_halving_and_touches_nothing(project):
    made = commits(project, *[calc.BUGGY] * 7, *[calc.TOOL] * 5)
    before = calc.everything(project)
    ran = project.conform("bisect", "double", f"{made[0]}..")
    assert (ran.exit, ran.report["details"]["commit"]) == (0, made[7])
    assert ran.stdout.endswith("Change 7\n") and len(ran.report["details"]["tried"]) <= 6
    assert calc.everything(project) == before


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


@pytest.mark.parametrize("culprit", ["side", "merge"])
def test_it_follows_a_merge(project, culprit):
    (start,) = commits(project, calc.BUGGY)
    calc.commit(project, "Add entries")
    project.git("checkout", "-qb", "side")
    calc.commit_tracked(project, "Before")
    project.write("tool" if culprit == "side" else "notes", calc.TOOL)
    side = project.commit("On the side")
    calc.commit_tracked(project, "After")
    project.git("checkout", "-q", "main")
    calc.commit_tracked(project, "Meanwhile")
    project.git("merge", "-q", "--no-ff", "--no-commit", "side")
    project.write("tool", calc.TOOL)
    merge = project.commit("Merge")
    calc.commit_tracked(project, "Later")
    assert found(project, start) == (0, side if culprit == "side" else merge)


def sometimes(project):
    """A tool that is wrong on every fourth start."""
    log = project.root.parent / "starts"
    return calc.TOOL.replace(calc.RIGHT, f"$2 * 2 + ($(echo >>{log}; wc -l <{log}) % 4 == 1)")


REPEAT = ("--repeat", "4", "-j1")


@pytest.fixture(scope="module")
def coming_and_going(tmp_path_factory):
    """The project, its fix, and two bisections, each with the number of builds so far."""
    project = Project(tmp_path_factory.mktemp("sometimes"))
    line, builds = calc.counted_build(project)
    made = commits(project, *[sometimes(project)] * 2, calc.TOOL, config=line)
    bisections = [(found(project, made[0], *more), builds()) for more in ((), REPEAT)]
    return project, made[2], bisections


def test_a_bug_that_comes_and_goes_needs_repeat(coming_and_going):
    project, fix, ((once, _), (repeated, _)) = coming_and_going
    assert (once[0], repeated) == (3, (0, fix))
    assert project.conform("witness", "double", "--fix", fix).exit != 0
    assert project.conform("witness", "double", "--fix", fix, *REPEAT).exit == 0


def test_it_reuses_its_builds(coming_and_going):
    _, fix, ((_, first), (again, second)) = coming_and_going
    assert (again, first, second) == ((0, fix), 3, 3)


ANSWERS = {
    "reworded": ("8", "8", "= 8"),
    "mended": ("12", "8", "= 8"),
    "noisy": ("$$", "$$", "8"),
}
"""What each command prints before the fix, at the fix, and today."""


@pytest.fixture(scope="module")
def around_a_fix(tmp_path_factory):
    """The project, its fix, and the witnesses of that fix."""
    project = Project(tmp_path_factory.mktemp("fix"))
    tools = ({name: f"echo {says[n]}" for name, says in ANSWERS.items()} for n in range(3))
    _, fix, _ = commits(project, *map(calc.knowing, tools))
    for name, (*_, today) in ANSWERS.items():
        calc.entry(project, name, name, today)
    return project, fix, project.conform("witness", *ANSWERS, "--fix", fix)


def test_a_later_rewording_makes_no_witness_of_a_fix(around_a_fix):
    project, fix, ran = around_a_fix
    loose = project.conform("witness", "reworded", "--base", f"{fix}^")
    assert loose.exit == 0 and "is not the parent" in loose.report["notes"][0]
    assert ran.codes("reworded") == ["not-a-witness"]


def test_a_fix_is_witnessed_through_a_later_rewording(around_a_fix):
    _, fix, ran = around_a_fix
    details = ran.report["details"]
    assert (ran.statuses["mended"], ran.report["findings"], details["fix"]) == ("passed", [], fix)
    assert [each["id"] for each in details["witnesses"] if each["witness"]] == ["mended"]


def test_output_that_always_varies_is_no_change_at_the_fix(around_a_fix):
    *_, ran = around_a_fix
    assert ran.codes("noisy") == ["no-evidence"]


CRASHING = calc.TOOL.replace("double) echo", "double) kill -SEGV $$; echo")


@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_commit_where_it_fails_for_another_reason_is_not_blamed(project, is_reversed):
    tools = [calc.TOOL, calc.TOOL, REWORDED, calc.TOOL, CRASHING]
    made = commits(project, *(tools[::-1] if is_reversed else tools))
    assert found(project, made[0]) == (0, made[1 if is_reversed else 4])


def test_a_known_failure_is_bisected_by_its_answer_which_is_told_from_another(project):
    made = commits(project, calc.TOOL, REWORDED, calc.BUGGY, calc.BUGGY)
    calc.guard(project, more='[gap]\nreference = "#7"\nfindings = ["golden-mismatch"]\n')
    ran = project.conform("bisect", "double", f"{made[0]}..HEAD")
    assert (ran.exit, ran.report["details"]["commit"]) == (0, made[2])
    assert "fails otherwise" in ran.stdout


def test_a_crash_that_may_hide_the_sought_failure_leaves_no_verdict(project):
    made = commits(project, calc.TOOL, CRASHING, calc.BUGGY)
    assert found(project, made[0]) == (3, None)
