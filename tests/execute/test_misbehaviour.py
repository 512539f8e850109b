"""A subject that misbehaves costs one entry, and nothing else."""

import json
import signal
import subprocess
import sys

import pytest

from processes import (
    is_alive,
    linux_only,
    peak_mebibytes,
    pids_in,
    start,
    wait_for,
    without_privileges,
)
from support import CONFORM, MAIN_STEP, SH, Project, environment, tree

pytestmark = linux_only
NOTE = 'echo $! >> "$PIDS"'
# Each script prints the golden's text first, so that only the misbehaviour can fail it.
CASES = {
    "ignores-sigterm": ('trap "" TERM; echo $$ >> "$PIDS"; while :; do sleep 1; done', "timed-out"),
    "closes-its-pipes-and-hangs": ("exec sleep 600 >&- 2>&-", "timed-out"),
    "stops-itself": ("kill -STOP $$", "timed-out"),
    "leaves-its-group": (
        f"exec {sys.executable} -Sc 'import os, time; os.setpgid(0, os.getppid()); time.sleep(600)'",
        "timed-out",
    ),
    "child-on-pipes": (f"sleep 600 & {NOTE}", "leaked-process"),
    "setsid-daemon": (f"setsid sleep 600 >/dev/null 2>&1 & {NOTE}", "leaked-process"),
    "daemon-with-children": (
        f"mkfifo up; setsid sh -c 'setsid sleep 600 & {NOTE}; echo >up; wait' & read _ <up",
        "leaked-process",
    ),
    "flood": ("yes", "too-much-output"),
    "flood-on-stderr": ("yes >&2", "too-much-output"),
    "nul-and-latin1": (r"printf 'a\0b\351\n'", "golden-mismatch"),
    "segfault": ("kill -SEGV $$", "crashed"),
    "kills-its-group": ("kill -TERM 0", "crashed"),
    "kills-the-worker": (f"setsid sleep 600 & {NOTE}; kill -KILL $PPID; sleep 600", "worker-died"),
    "ends-the-worker": ("kill -TERM $PPID; sleep 600", "worker-died"),
    "stops-the-worker": ("kill -STOP $PPID", None),
    "reads-stdin": ("cat", None),
    "opens-the-terminal": ("(: </dev/tty) 2>/dev/null && echo has one; true", None),
    "deletes-its-input": ('rm -rf "$PWD" "$HOME" "$TMPDIR"', None),
    "deletes-the-scratch": ('rm -rf "$(dirname "$PWD")"', None),
    "links-its-folder-to-the-corpus": ('cd ..; rm -r work; ln -s "$CORPUS" work', None),
    "overwrites-its-input": ("echo junk > data.txt", None),
    "locks-its-input": ("mkdir -p a/b; touch a/b/c; chmod 0 a/b/c a/b a data.txt .", None),
    "digs-deep": ("mkdir -p $(printf 'deeper/%.0s' $(seq 1500))", None),
    "leaves-a-pipe": ("mkfifo pipe", None),
}
LIMITS = {"flood-on-stderr": "max_output = 2_000_000"}
"""The other flood runs into the default limit."""


@pytest.fixture(scope="module")
def aftermath(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("misbehaviour"))
    pids = project.root.parent / "pids"
    project.config(f'{SH}env = {{ PIDS = "{pids}", CORPUS = "{{root}}" }}\n{MAIN_STEP}')
    for name, (script, code) in CASES.items():
        limit = "timeout = 1" if code == "timed-out" else LIMITS.get(name)
        toml = limit and MAIN_STEP + limit
        project.entry(name, f"echo hi\n{script}", "hi\n", toml=toml, files={"data.txt": "data\n"})
        project.entry(f"{name}-neighbour", "echo hi", "hi\n")
    before = tree(project.root)
    return project, project.run("-j2"), before, pids_in(pids)


@pytest.mark.parametrize("name", CASES)
def test_it_costs_one_entry(aftermath, name):
    ran, code = aftermath[1], CASES[name][1]
    assert ran.codes(name) == ([code] if code else [])
    assert ran.statuses[f"{name}-neighbour"] == "passed"


def test_nothing_is_left_and_the_corpus_is_not_written_to(aftermath):
    project, ran, before, pids = aftermath
    assert ran.exit == 1
    assert len(pids) == 5
    assert not any(map(is_alive, pids))
    assert list(project.temp.iterdir()) == []
    assert tree(project.root) == before


def test_bytes_that_are_not_text_are_spelt_out(aftermath):
    assert "+a\\x00b\\xe9" in aftermath[1].stdout
    assert "SIGSEGV" in aftermath[1].stdout


@pytest.mark.needs("setpriv")
def test_a_locked_scratch_is_removed_without_privileges(project):
    script = "echo hi; mkdir -p a/b r/s; touch a/b/c r/f; chmod 0 a/b/c a/b a; chmod 500 r . .."
    project.entry("locks", script, "hi\n")
    command = [*without_privileges(), CONFORM, "run"]
    assert subprocess.call(command, cwd=project.root, env=environment(**project.env)) == 0
    assert list(project.temp.iterdir()) == []


@pytest.mark.parametrize(
    ("mode", "repeats", "others"),
    [("exact", 0, 400_000), ("wildcard", 50_000, 70_000), ("unordered", 50_000, 70_000)],
)
def test_the_diff_of_very_many_different_lines_is_bounded(project, mode, repeats, others):
    # Each mode finds the causes of its first 50,000 lines in one way, which is quick for repeats.
    golden = "old 0\n" * repeats + "".join(f"old {number}\n" for number in range(others))
    script = f"yes 0 | head -n {repeats}; seq {others}"
    project.entry("big", script, golden, toml=f'{MAIN_STEP}stdout = "{mode}"')
    ran = project.run()
    assert ran.codes() == ["golden-mismatch"]
    assert "-old 0\n" in ran.stdout
    assert len(ran.stdout.splitlines()) < 100


def test_a_flood_stays_under_400_mebibytes(project):
    project.config(f'{SH}crash = ["internal error"]\n{MAIN_STEP}')
    project.entry("endless", "yes >&2 & yes", "y\n")
    just_under = "yes 😀 | head -c 66000000"
    project.entry("just-under", f"{just_under}; {just_under} >&2", "y\n")
    project.entry("one-line", "head -c 66000000 /dev/zero | tr '\\0' '\\377'", "y\n")
    status, peak = peak_mebibytes(project, "run", "-j1")
    assert status == 1
    assert peak < 400


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_scratch(project, tmp_path, number):
    pids, report = tmp_path / "pids", tmp_path / "report.json"
    script = f'trap "" TERM INT; setsid sleep 600 & echo $! $$ $PPID >> {pids}; sleep 600'
    for name in "abc":
        project.entry(name, script, "hi\n")
    with start(project, "run", "-j2", "--json", report) as running:
        wait_for(lambda: len(pids_in(pids)) == 6)
        running.send_signal(number)
        output = running.communicate()[0]
    if number == signal.SIGKILL:
        wait_for(lambda: not any(map(is_alive, pids_in(pids))))
    else:
        assert running.returncode == json.loads(report.read_text())["exit"] == 128 + number
        assert "error[interrupted]" in output
    assert not any(map(is_alive, pids_in(pids)))
    assert list(project.temp.iterdir()) == []


def test_an_interrupted_build_leaves_no_process(project, tmp_path):
    pids = tmp_path / "pids"
    script = f"sleep 600 & echo $! $$ > {pids}; kill -TERM $PPID; wait"
    project.config(f'{SH}build = [["sh", "-c", "{script}"]]\n{MAIN_STEP}')
    project.entry("one", "echo hi", "hi\n")
    assert project.run().exit == 143
    assert len(pids_in(pids)) == 2
    wait_for(lambda: not any(map(is_alive, pids_in(pids))))


def test_a_process_that_conform_did_not_start_is_spared(project, tmp_path):
    project.entry("one", "kill -KILL $PPID", "hi\n")
    script = f"sleep 30 >/dev/null & echo $! > {tmp_path}/pid; exec {CONFORM} run"
    status = subprocess.call(["sh", "-c", script], cwd=project.root, env=environment())
    (bystander,) = pids_in(tmp_path / "pid")
    assert status == 1
    assert is_alive(bystander)
    subprocess.check_call(["kill", str(bystander)])


def test_a_reader_that_leaves_early_does_not_change_the_status(project):
    for number in range(3):
        project.entry(f"entry-{number}", "echo wrong", "right\n")
    with start(project, "run") as running:
        running.stdout.close()
        assert running.wait() == 1


def test_a_killed_worker_loses_none_of_the_entries_that_were_sent_ahead(project, tmp_path):
    odd = {60: "kill -KILL $PPID", 120: "sleep 0.1"}
    for number in range(200):
        script = f"echo {number} >> {tmp_path}/ran; echo hi; {odd.get(number, '')}"
        project.entry(f"e{number:03}", script, "hi\n")
    ran = project.run("-j2")
    assert [name for name, status in ran.statuses.items() if status != "passed"] == ["e060"]
    assert sorted(pids_in(tmp_path / "ran")) == list(range(200))


def test_removing_the_whole_run_folder_costs_no_other_entry(project):
    project.entry("a", 'echo hi; rm -r "$(dirname "$(dirname "$PWD")")"', "hi\n")
    project.entry("b", "echo hi", "hi\n")
    assert project.run("-j1").exit == 0


def test_a_version_command_leaves_no_process(project, tmp_path):
    project.config(f'{SH}version = ["-c", "sleep 600 & echo $! > {tmp_path}/pid"]\n{MAIN_STEP}')
    project.entry("one", "echo hi", "hi\n")
    assert project.run().exit == 0
    wait_for(lambda: not is_alive(*pids_in(tmp_path / "pid")))
