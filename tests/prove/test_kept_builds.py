"""A revision's build is used again, but only if it finished and is still whole."""

import os
import signal

import pytest

from conform.subject.git.kept import KeptBuild
from conform.subject.git.revisions import parts_of
from processes import is_alive, pids_in, start, wait_for
from prove import calc

pytestmark = pytest.mark.needs("git")
WITNESS = ("witness", "double", "--base", "base")


def kept(project):
    return [
        path for path in project.env["XDG_CACHE_HOME"].glob("conform/builds/*/*") if path.is_dir()
    ]


def test_a_build_is_reused_until_it_is_damaged_or_its_commands_change(project):
    build, builds = calc.counted_build(project)
    calc.history(project)
    calc.configure(project, build, '["{source}/built"]')
    first, second = project.conform(*WITNESS), project.conform(*WITNESS)
    # One build is of the base, and one of the unchanged copy.
    assert (first.exit, second.exit, builds()) == (0, 0, 2)
    assert second.report["details"]["base"] == first.report["details"]["base"]
    (kept(project)[0] / "built").unlink()
    assert (project.conform(*WITNESS).exit, builds()) == (0, 3)
    calc.configure(project, build.replace("cp tool", "cp -f tool"), '["{source}/built"]')
    assert (project.conform(*WITNESS).exit, builds()) == (0, 5)


def test_an_interrupt_ends_the_build_and_leaves_nothing_to_reuse(project, tmp_path):
    pids = tmp_path / "pids"
    script = f"test -d corpus || test -s {pids} || {{ sleep 600 & echo $$ $! > {pids}; wait; }}"
    calc.history(project, config=f'build = [["sh", "-c", "{script}"]]')
    process = start(project, *WITNESS)
    wait_for(lambda: pids_in(pids))
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate()
    assert process.returncode == 130
    assert "building the subject from the base" in output
    wait_for(lambda: not any(map(is_alive, pids_in(pids))))
    assert kept(project) == []
    again = project.conform(*WITNESS)
    assert (again.exit, "reusing" in again.stdout) == (0, False)


def test_the_sixteen_latest_are_kept_and_any_in_use(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.env["XDG_CACHE_HOME"]))
    parts = parts_of(str(project.root), project.commit())
    first, *others = (KeptBuild(str(project.root), parts, recipe) for recipe in range(19))

    def build(checkout):
        os.mkdir(checkout.folder)
        checkout.mark_built()

    with first:
        build(first)
        for checkout in others:
            with checkout:
                build(checkout)
        assert set(map(str, kept(project))) == {each.folder for each in (first, *others[-16:])}
