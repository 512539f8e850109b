"""`always` steps, `locks`, and what outlives a step."""

import signal
from contextlib import ExitStack

import pytest

from corpus.cases import step
from processes import start, status_under_xdist, wait_for
from support import MAIN_STEP, SH, Project


def tidy(project, line="", *keys):
    mark = project.root.parent / "tidied"
    head = f"[[step]]\nname = 'tidy'\nalways = true\nshell = '{line} touch {mark}'"
    return "\n".join([head, *keys, ""]), mark


@pytest.mark.parametrize(
    ("script", "seconds", "code"),
    [("exit 3", 30, "wrong-exit"), ("exec sleep 60", 0.1, "timed-out")],
)
def test_clean_up_runs_after_a_failure_and_cannot_hide_it(project, script, seconds, code):
    clean_up, mark = tidy(project)
    skipped = f"[[step]]\nname = 'more'\nrun = 'mkdir {mark}'\n"
    project.entry("a", script, "", toml=step(f"timeout = {seconds}") + skipped + clean_up)
    assert project.run().codes() == [code]
    assert mark.is_file()


def test_clean_up_has_its_own_time_out_and_can_fail_the_entry(project):
    clean_up, _ = tidy(project, "sleep 60;", "timeout = 0.2")
    project.entry("fails", "exit 3", "", toml=step() + clean_up)
    project.entry("passes", "echo hi", "hi\n", toml=step() + clean_up)
    ran = project.run()
    assert [each["code"] for each in ran.findings("fails")] == ["wrong-exit", "timed-out"]
    assert ran.codes("passes") == ["timed-out"]


@pytest.fixture(scope="module")
def interrupted(tmp_path_factory):
    """Two runs that get Ctrl-C in different steps. They wait side by side."""
    runs = {}
    with ExitStack() as stack:
        for during in ("main", "tidy"):
            project = Project(tmp_path_factory.mktemp(during))
            began = project.root.parent / "began"
            clean_up, mark = tidy(project, f"touch {began}; sleep 4;")
            script = f"touch {began}; sleep 600" if during == "main" else "echo hi"
            project.entry("a", script, "hi\n", toml=step("timeout = 600") + clean_up)
            running = stack.enter_context(start(project, "run"))
            wait_for(began.exists)
            running.send_signal(signal.SIGINT)
            runs[during] = project, running, mark
        return {
            during: (running.wait(), mark.exists(), list(project.temp.iterdir()))
            for during, (project, running, mark) in runs.items()
        }


@pytest.mark.parametrize("during", ["main", "tidy"])
def test_slow_clean_up_runs_to_its_end_after_ctrl_c(interrupted, during):
    status, is_tidied, leftovers = interrupted[during]
    assert status == 130
    assert is_tidied and not leftovers


def exclusive(project, name, *locks):
    """An entry that fails if another is inside any of its locks."""
    held = " ".join(str(project.root.parent / each) for each in locks)
    variant = "variant = [{ name = 'v', transform = 'relocate' }]"
    script = f"mkdir {held} && sleep 0.03 && rmdir {held} && echo hi"
    project.entry(name, script, "hi\n", toml=f"locks = {list(locks)}\n{variant}")


@pytest.fixture
def locking(project):
    for number, locks in enumerate(["x", "y", "xy", "yx", "xz", "zy"] * 2):
        exclusive(project, f"e{number}", *locks)
    return project


def test_entries_that_share_a_lock_never_meet(locking):
    with start(locking, "run", "-j3") as other:
        assert locking.run("-j6").exit == 0
        assert other.wait() == 0
    assert not list(locking.temp.iterdir())


def test_locks_hold_under_xdist(locking):
    assert status_under_xdist(locking, 2) == 0


def test_a_worker_does_not_wait_while_there_is_other_work(project):
    done = project.root.parent / "done"
    for name in "abc":
        script = f"until [ -e {done} ]; do sleep 0.02; done; echo hi"
        project.entry(name, script, "hi\n", toml="locks = 'port'")
    project.entry("z", f"touch {done}; echo hi", "hi\n")
    assert project.run("-j2").exit == 0


def test_a_dead_worker_frees_its_lock(project):
    project.entry("a", "sleep 0.2; kill -9 $PPID", "hi\n", toml="locks = 'port'")
    project.entry("b", "echo hi", "hi\n", toml="locks = 'port'")
    assert project.run("-j2").statuses == {"a": "failed", "b": "passed"}


def test_a_daemons_crash_report_counts_after_its_step_has_ended(project):
    project.config(SH + MAIN_STEP)
    late = "until [ -e go ]; do sleep 0.01; done; echo 'Fatal Python error: x' >&2; touch gone"
    then = "[[step]]\nname = 'b'\nshell = 'touch go; until [ -e gone ]; do sleep 0.01; done'"
    project.entry("a", f"({late}) & echo hi", "hi\n", toml=step() + then)
    assert project.run().codes() == ["crashed"]


SERVER = """
import signal, sys, time
got = []
signal.signal(signal.SIGTERM, lambda *_: got.append(1))
print("up", flush=True)
while not got:
    time.sleep(0.01)
time.sleep(0.3)
sys.exit(int(sys.argv[1]) + len(got) - 1)
"""


@pytest.mark.parametrize(
    ("line", "codes"),
    [("exec {} 0", []), ("{} 0; :", []), ("{} 3; :", ["wrong-exit"])],
)
def test_a_server_in_a_script_gets_one_signal_and_its_status_counts(project, line, codes):
    project.config("format = 2\nsubject = { installed = true, command = '{python}' }")
    line = line.format("$CONFORM_SUBJECT -S s.py")
    keys = f"name = 'main'\nshell = '{line}'\nready = 'up'\ngrace = 30"
    project.entry("a", stdout="up\n", toml=f"[[step]]\n{keys}", files={"s.py": SERVER})
    assert project.run().codes() == codes
