"""The projects are other people's, and any of them may be missing or hostile."""

import os
import signal
import subprocess
import sys
import time

import pytest

from forks import MAIN
from support import CONFORM, environment, git, tree
from sweeping import beside_base, causes, listed, many, plant, starts


def repository(project, files):
    top = project.root.parent / "theirs"
    for name, text in files.items():
        project.write(f"../theirs/{name}", text)
    git(top, "init", "-q")
    git(top, "add", "-A")
    git(top, "commit", "-qm", "First")
    return top, git(top, "rev-parse", "HEAD")


@pytest.mark.parametrize("length", [40, 8])
def test_a_url_is_fetched_once_at_its_commit_and_nothing_of_it_runs(project, length):
    ran_it = project.root.parent / "ran"
    hook = f"#!/bin/sh\ntouch {ran_it}\n"
    attributes = "*.x filter=theirs eol=crlf export-ignore\n"
    top, commit = repository(project, {"a.x": "odd\n", ".gitattributes": attributes})
    project.write("../theirs/a.x", "later\n")
    git(top, "commit", "-qam", "Second")
    for name in ("post-checkout", "post-index-change", "reference-transaction"):
        project.write(f"../theirs/.git/hooks/{name}", hook)
        project.write(f"../hooks/{name}", hook)
    settings = (
        f'[filter "theirs"]\nsmudge = touch {ran_it}\n[core]\nhooksPath = {project.root}/../hooks\n'
    )
    env = {"GIT_CONFIG_GLOBAL": project.write("../gitconfig", settings)}
    plant(project, {}, word="strange", projects=f"file://{top}@{commit[:length]}")
    first = beside_base(project, env=env)
    assert (
        first.report["details"]["causes"][0]["example"]["new"] == "a.x:1: warning: strange `odd`\n"
    )
    top.rename(top.with_name("gone"))
    assert causes(beside_base(project)) == causes(first) == {"`odd` → `strange`": ["theirs/a.x"]}
    assert not ran_it.exists()


@pytest.mark.parametrize(
    "missing", ["../nowhere", "../none/*", "file://me:secret@/nowhere@0123abc"]
)
def test_a_project_that_cannot_be_had_leaves_no_verdict_and_the_hits_of_others(project, missing):
    plant(project, {"p/a.x": "odd"}, projects=["../code/p", missing])
    ran = beside_base(project)
    assert (ran.exit, ran.codes()) == (3, ["not-swept"]) and "secret" not in ran.output
    plant(project, {}, word="strange", projects=["../code/p", missing])
    ran = beside_base(project)
    assert (ran.exit, list(ran.statuses)) == (1, ["p/a.x"])


@pytest.mark.parametrize(
    ("keys", "status", "says"),
    [
        ({"match": "*.nothing"}, 3, "no file was swept"),
        ({"projects": "https://example.invalid/a/b"}, 2, "names no commit"),
        ({"step": {"args": "--files={files}"}}, 2, "within a word"),
        ({"step": {"cwd": "in"}}, 2, "can have no"),
        ({"step": [{"run": "no-such-program {files}"}]}, 3, "not on PATH"),
        ({"step": [{"run": "true {files}"}]}, 3, "no step started the subject"),
    ],
)
def test_a_sweep_that_measures_nothing_is_never_green(project, keys, status, says):
    plant(project, many(2), **keys)
    ran = project.conform("sweep")
    assert ran.exit == status and says in ran.output


def test_no_link_leads_a_write_out_of_the_copy(project):
    plant(
        project,
        many(1) | {"p/data": "a", "secret": "b"},
        here="for l in out in abs; do echo x >$l; done",
    )
    top = (project.root / "../code").resolve()
    for name, target in {"out": "../secret", "in": "data", "abs": top / "p/data"}.items():
        (top / "p" / name).symlink_to(target)
    os.mkfifo(top / "p/pipe.x")
    before = tree(top)
    ran = project.conform("sweep")
    assert (ran.exit, listed(ran, "links"), tree(top)) == (0, ["p/out"], before)


def test_two_projects_with_one_name_stay_apart_and_packages_are_not_swept(project):
    files = {"a/src/f.x": "odd", "b/src/f.x": "odd", "b/src/node_modules/g.x": "odd"}
    plant(project, files, word="strange", projects="../code/*/src")
    assert list(beside_base(project).statuses) == ["a-src/f.x", "b-src/f.x"]


def test_more_files_than_fit_in_one_start_take_several(project):
    plant(project, {f"p/{'n' * 240}/{'m' * 240}{n}.x": "" for n in range(1100)}, here="exit 0")
    assert project.conform("sweep").exit == 0
    counts = [int(line.split()[0]) for line in starts(project, "tool")]
    assert (len(counts), sum(counts)) == (2, 1100)


def test_after_an_interrupt_the_hits_so_far_are_shown(project):
    waiting = project.root.parent / "waiting"
    hang = f"holds hang && {{ touch {waiting}; sleep 60; }}"
    plant(project, {"a/f.x": "odd", "b/f.x": "hang"}, here=hang, word="strange")
    command = [CONFORM, "sweep", "-j2", "--base-command", project.root / "old"]
    with subprocess.Popen(
        command, cwd=project.root, env=environment(**project.env), stdout=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stdout if line.startswith("swept"))
        while not waiting.exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "`odd` → `strange`" in process.stdout.read()
    assert process.returncode == 130 and not list(project.temp.iterdir())


def test_a_project_that_does_not_fit_on_the_disk_loses_no_hit_of_another(project):
    plant(project, {"a/f.x": "odd", "b/f.x": "x" * 200_000, "c/f.x": "odd"}, word="strange")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    project.command = (sys.executable, "-c", f"{limit}; {MAIN}")
    ran = beside_base(project, report=False)
    assert ran.exit == 1 and "error[io-error]: b: " in ran.stdout
    assert "2 hits in 2 files" in ran.stdout
