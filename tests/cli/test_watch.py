"""`conform watch`."""

import os
from contextlib import contextmanager

import pexpect
import pytest

from processes import pids_in, wait_for
from prove import calc
from support import CONFORM, environment

IDLE = "watching for changes"


@contextmanager
def watching(project):
    env = environment(**project.env, TERM="dumb")
    child = pexpect.spawn(
        CONFORM, ["watch"], cwd=project.root, env=env, encoding="utf-8", timeout=40
    )
    try:
        yield child
        child.sendintr()
        child.expect(pexpect.EOF)
        assert child.wait() == 130 and not list(project.temp.iterdir())
    finally:
        child.close(force=True)


def sees(child, *texts):
    for text in texts:
        child.expect_exact(text)


@pytest.mark.parametrize("in_git", [False, True])
def test_it_follows_edits_survives_faults_and_ignores_its_own_products(project, in_git):
    config = 'build = [["sh", "-c", "sh -n tool && cp tool built && date +%N >>log"]]\n'
    project.write("tool", calc.TOOL)
    calc.configure(project, config, '["{source}/built"]')
    calc.guard(project)
    if in_git:
        project.commit()
    settings = project.read("conform.toml")
    # git is never asked about conform.toml, so these edits are made only once.
    of_settings = [("conform.toml", "[", "bad-config"), ("conform.toml", settings, "build-failed")]
    edits = [
        ("tool", calc.BUGGY, "golden-mismatch"),
        ("tool", "#!/bin/sh\nif", "build-failed"),
        *([] if in_git else of_settings),
        ("tool", calc.TOOL, "ok: 1 passed"),
        ("corpus/double/golden/main.stdout", "9\n", "golden-mismatch"),
    ]
    with watching(project) as child:
        sees(child, "ok: 1 passed", IDLE)
        for path, text, outcome in edits:
            assert child.expect([pexpect.TIMEOUT, "changed"], timeout=0.6) == 0
            project.write(path, text)
            sees(child, f"{path} changed", outcome, IDLE)
    assert project.read("log").count(b"\n") == 4


def test_it_abandons_a_run_that_is_out_of_date(project, tmp_path):
    project.entry(
        "a",
        f"echo $$ >{tmp_path}/started; exec sleep 600",
        "hi\n",
        toml='[[step]]\nname = "main"\nargs = "main.sh"\ntimeout = 600',
    )
    with watching(project) as child:
        wait_for(lambda: pids_in(tmp_path / "started"))
        (pid,) = pids_in(tmp_path / "started")
        project.entry("a", "echo hi")
        sees(child, "abandoned", "ok: 1 passed")
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_tracked_file_that_the_build_rewrites_does_not_make_it_loop(project):
    project.write("tool", calc.TOOL)
    project.write("stamp", "0")
    calc.configure(project, 'build = [["sh", "-c", "date +%N >stamp"]]\n')
    calc.guard(project)
    project.commit()
    with watching(project) as child:
        sees(child, "stamp changed", "ok: 1 passed", IDLE)
        assert child.expect([pexpect.TIMEOUT, "changed"], timeout=1) == 0


@pytest.mark.linux
def test_an_edit_beside_a_name_that_is_not_utf8_is_not_lost(project):
    project.write(".gitignore", "target\n")
    project.write("target/old", "")
    calc.history(project)
    with watching(project) as child:
        sees(child, "ok: 1 passed", IDLE)
        assert child.expect([pexpect.TIMEOUT, "changed"], timeout=0.6) == 0
        project.write(os.fsdecode(b"target/caf\xe9"), "")
        project.write("tool", calc.BUGGY)
        sees(child, "tool changed", "golden-mismatch", IDLE)
