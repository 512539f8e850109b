"""Run order, `--failed`, `--fail-fast` and the state folder."""

import shutil

import pytest

from prove import calc
from support import Project


def logged(project, name, script="echo a"):
    project.entry(name, f"echo {name} >>{project.temp}/log; {script}", "a\n")


def order(project, *options):
    log = project.temp / "log"
    log.write_text("")
    project.run("-j1", *options)
    return log.read_text().split()


def test_failures_run_first_then_new_entries_then_the_slowest(project):
    logged(project, "a-quick")
    logged(project, "b-slow", "sleep 1; echo a")
    logged(project, "d-fails", "echo b")
    assert order(project) == ["a-quick", "b-slow", "d-fails"]
    logged(project, "b-slow")
    logged(project, "c-new")
    assert order(project) == ["d-fails", "c-new", "b-slow", "a-quick"]


def test_failed_selects_what_has_not_passed_since(project):
    logged(project, "a")
    logged(project, "b", "echo b")
    logged(project, "c", "echo b")
    assert order(project, "--failed") == ["a", "b", "c"]
    project.run("a")
    logged(project, "b")
    assert sorted(order(project, "--failed")) == ["b", "c"]
    logged(project, "c")
    assert order(project, "--failed") == ["c"]
    ran = project.run("--failed")
    assert (ran.exit, ran.codes()) == (2, ["no-match"])


def test_a_partial_pass_or_a_skip_does_not_clear_a_failure(project):
    variant = '[[variant]]\nname = "v"\nenv = { X = "1" }\n'
    project.entry("a", "echo a$X", "a\n", toml=variant)
    assert [project.run().exit, project.run("--no-variants").exit] == [1, 0]
    project.entry("a", toml='requires = ["no-such"]\n' + variant)
    project.run()
    project.entry("a", toml=variant)
    assert project.run("--failed").statuses == {"a": "failed"}


def test_fail_fast_stops_and_says_what_did_not_run(project):
    for name, answer in zip("abcd", "abab", strict=True):
        logged(project, name, f"echo {answer}")
    ran = project.run("-j1", "--fail-fast")
    assert (ran.exit, ran.statuses) == (1, {"a": "passed", "b": "failed"})
    assert (ran.report["selected"], ran.report["partial"]) == (4, True)
    assert "2 not run" in ran.stdout
    assert order(project, "--fail-fast") == ["b"]


def test_a_run_keeps_what_another_recorded_meanwhile(project):
    project.entry("inner", "echo b", "a\n")
    project.entry("outer", f"conform -C {project.root} run inner >/dev/null; echo a", "a\n")
    assert project.run("outer").exit == 0
    assert project.run("--failed").statuses == {"inner": "failed"}


def test_the_state_folder_ignores_itself(project):
    logged(project, "a")
    calc.commit(project)
    for _ in range(2):
        project.run("--cache")
        assert project.git("status", "--porcelain", "--ignored") == "!! .conform/"
        (project.root / ".conform/.gitignore").write_text("")


FILES, NESTED = ("history", "passes"), b"\x81\xa1a\x94\xc2\x00\xa0" + b"\x91" * 1_000_000
DAMAGE = {
    "lost": shutil.rmtree,
    "truncated": lambda state: [
        (state / n).write_bytes((state / n).read_bytes()[:9]) for n in FILES
    ],
    "bottomless": lambda state: [(state / n).write_bytes(NESTED) for n in FILES],
    # Permissions do not stop root, so something else is put in the way.
    "unwritable": lambda state: (shutil.rmtree(state), state.touch()),
}


@pytest.fixture(scope="module")
def saved_state(tmp_path_factory):
    """A project, and the state that its first run left."""
    project = Project(tmp_path_factory.mktemp("state"))
    logged(project, "a")
    logged(project, "b", "echo b")
    project.run("--cache")
    return project, (project.root / ".conform").rename(project.root.parent / "saved")


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_state_only_costs_time(saved_state, damage, tmp_path):
    project, saved = saved_state
    state = project.root / ".conform"
    if state.exists():
        state.rename(tmp_path / "used")
    DAMAGE[damage](shutil.copytree(saved, state))
    ran = project.run("--cache", "--failed")
    assert (ran.statuses, ran.codes()) == ({"a": "passed", "b": "failed"}, ["golden-mismatch"])
    assert not ran.entry("a")["cached"]


def test_fail_fast_starts_nothing_after_the_failure(project, tmp_path):
    for number in range(60):
        script = f"echo {number} >> {tmp_path}/ran; echo {'no' if number == 5 else 'hi'}"
        project.entry(f"e{number:02}", script, "hi\n")
    assert project.run("-j1", "--fail-fast").exit == 1
    assert (tmp_path / "ran").read_text().split() == list("012345")
