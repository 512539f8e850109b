"""What an entry sees, background steps, and what may be left behind."""

import os
import subprocess
from pathlib import Path

import pytest

from processes import is_alive, linux_only, pids_in
from support import CONFORM, MAIN_STEP, SH, environment


def test_only_the_fixed_variables_and_pass_env_arrive(project):
    project.config(SH.replace('["sh"]', '["env"]') + '[sandbox]\npass_env = ["LET_IN"]\n')
    step = '[[step]]\nname = "main"\nargs = []\nstdout = "unordered"'
    locale = "C.UTF-8" if os.uname().sysname == "Linux" else "en_US.UTF-8"
    golden = (
        "HOME=[WORK]/../conform-home\nTMPDIR=[WORK]/../conform-tmp\nPATH=/usr/bin:/bin\n"
        f"LANG={locale}\nLC_ALL={locale}\nTZ=UTC\nNO_COLOR=1\nLET_IN=yes\n"
    )
    project.entry("env", stdout=golden, toml=step)
    assert project.run(env={"LET_IN": "yes", "SECRET": "no", "PATH": "/usr/bin:/bin"}).exit == 0


def test_each_entry_has_a_fresh_copy_with_modes_links_and_empty_folders(project):
    script = """
        find . | sort; ls -A "$HOME" "$TMPDIR" | grep -c left; readlink link
        ls -ld tool secret empty | cut -c1-10; touch left "$HOME/left" "$TMPDIR/left"
    """
    golden = ".\n./empty\n./link\n./main.sh\n./secret\n./tool\n0\ntool\n"
    for name in ("one", "two"):
        files = {"tool": "#!/bin/sh\n", "secret": "x", ".DS_Store": "x"}
        modes = "drwx--x--x\n-rw-rw----\n-rwxr-xr-x\n"
        folder = project.entry(name, script, golden + modes, files=files)
        (folder / "empty").mkdir(0o711)
        (folder / "secret").chmod(0o660)
        (folder / "link").symlink_to("tool")
    assert project.run("-j1").exit == 0


@linux_only
def test_nothing_of_the_caller_is_inherited(project):
    script = "umask; grep -E 'SigBlk' /proc/self/status; yes | head -1; ls /proc/self/fd"
    project.entry("clean", script, "0022\nSigBlk:\t0000000000000000\ny\n0\n1\n2\n3\n")
    command = f"umask 077; trap '' PIPE; exec {CONFORM} run 7</dev/null"
    assert subprocess.call(["sh", "-c", command], cwd=project.root, env=environment()) == 0


def test_an_unusable_temporary_folder_is_no_verdict(project):
    project.entry("one", "echo hi", "hi\n")
    ran = project.run(env={"TMPDIR": project.temp / "missing"})
    assert (ran.exit, ran.codes()) == (3, ["io-error"])


def test_entries_run_side_by_side(project, tmp_path):
    for own, other in ("ab", "ba"):
        script = (
            f"touch {tmp_path}/{own}; until [ -e {tmp_path}/{other} ]; do sleep .01; done; echo met"
        )
        project.entry(own, script, "met\n")
    assert project.run("-j2").exit == 0


def background(server, client="echo hi", more=""):
    toml = f"""
        [[step]]
        name = "server"
        args = "server.sh"
        ready = '^listening$'
        {more}
        [[step]]
        name = "main"
        args = "main.sh"
    """
    return {"script": client, "stdout": "hi\n", "toml": toml, "files": {"server.sh": server}}


def test_background_steps(project, tmp_path):
    pids = tmp_path / "pids"
    hold = f"sleep 600 & echo $! $$ >> {pids}; echo listening; wait"
    after_ready = "echo listening; until [ -e go ]; do sleep .01; done"
    wait = "touch go; until [ -e done ]; do sleep .01; done; echo hi"
    wait_for_exit = "touch go; while kill -0 $(cat pid) 2>/dev/null; do sleep .01; done; echo hi"
    project.config(f'{SH}crash = ["panic"]')
    project.entry("serves", **background(f"echo hi > served; {hold}", "cat served"))
    project.entry("on-stderr", **background("echo listening >&2; sleep 600"))
    project.entry("stubborn", **background(f"trap '' TERM; {hold}"))
    project.entry("chatty", **background(f"{after_ready}; seq 200000; touch done; sleep 600", wait))
    project.entry("never-ready", **background("echo starting; sleep 600", more="timeout = 1"))
    project.entry("exits-first", **background("echo cannot bind"))
    project.entry(
        "panics-later", **background(f"{after_ready}; echo panic; touch done; sleep 600", wait)
    )
    project.entry(
        "dies-later", **background(f"echo $$ > pid; {after_ready}; kill -SEGV $$", wait_for_exit)
    )
    project.entry(
        "fails-later", **background(f"echo $$ > pid; {after_ready}; exit 4", wait_for_exit)
    )
    project.entry("asserted", **background(hold, more='expect = [{ contains = "request" }]'))
    ran = project.run()
    assert {name: ran.codes(name) for name in ran.statuses} == {
        "serves": [],
        "on-stderr": [],
        "stubborn": ["not-stopped"],
        "chatty": [],
        "never-ready": ["timed-out"],
        "exits-first": ["not-started"],
        "panics-later": ["crashed"],
        "dies-later": ["crashed"],
        "fails-later": ["wrong-exit"],
        "asserted": ["expect-failed"],
    }
    assert "waiting for `^listening$`" in ran.stdout
    assert "cannot bind" in ran.stdout
    assert not any(map(is_alive, pids_in(pids)))


def test_a_daemon_may_live_from_step_to_step(project):
    toml = f'[[step]]\nname = "start"\nargs = "start.sh"\n{MAIN_STEP}'
    daemon = "(until [ -e go ]; do sleep .01; done; seq 100000; echo hi > done; exec sleep 600) &"
    stop = """
        touch go; until [ -s done ]; do sleep .01; done; cat done
        kill $(cat pid); while kill -0 $(cat pid) 2>/dev/null; do sleep .01; done
    """
    project.entry("daemon", stop, "hi\n", toml=toml, files={"start.sh": f"{daemon} echo $! > pid"})
    assert project.run().exit == 0


def test_leaks_are_findings_only_where_asked_but_always_cleaned_up(project, tmp_path):
    project.config(f'{SH}[sandbox]\nleaks = ["temp"]\n{MAIN_STEP}')
    project.entry("process", f"echo hi; sleep 600 & echo $! > {tmp_path}/pid", "hi\n")
    project.entry("temp", 'echo hi; mkdir "$TMPDIR/cache"; touch "$TMPDIR/cache/left.o"', "hi\n")
    project.entry("tidy", 'echo hi; touch "$TMPDIR/x" "$HOME/x"; rm "$TMPDIR/x"', "hi\n")
    ran = project.run()
    assert ran.statuses == {"process": "passed", "temp": "failed", "tidy": "passed"}
    assert ran.codes() == ["leaked-temp"]
    assert "cache/left.o" in ran.stdout
    assert not is_alive(int(Path(tmp_path, "pid").read_text()))
    assert list(project.temp.iterdir()) == []


@pytest.mark.parametrize(
    "mess",
    ["touch ~/x $TMPDIR/x ../x; mkdir -p d/e", "chmod 500 ~", "rmdir ~; ln -s / ~", "rm -r $PWD"],
)
def test_the_next_entry_on_a_worker_finds_nothing_of_the_last(project, mess):
    project.entry("a", f"{mess}; echo hi", "hi\n")
    listing = "./conform-home d755\n./work d755\n./work/main.sh f644\n./.t d755\n"
    expected = "".join(sorted(listing.splitlines(keepends=True)))
    project.entry("b", "cd ..; find . -mindepth 1 -printf '%p %y%m\\n' | LC_ALL=C sort", expected)
    assert project.run("-j1").statuses["b"] == "passed"
